"""Times bench/models/walk.turtle in Numba, NumPy and JAX, in f32 on one core, and prints the rates as JSON.

Each is written as its own users would, and is run once before it is timed, so that compiling does not count.
"""

import json
import math
import os
import time
from collections.abc import Callable
from typing import Any

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before JAX starts its threads

import jax  # type: ignore  # noqa: E402
import numba  # type: ignore  # noqa: E402
import numpy as np  # noqa: E402

TURTLES, STEPS, REPETITIONS = 1 << 13, 1000, 5
LARGEST_TURN = math.radians(30)


def step(library: Any, state: Any, angles: Any) -> Any:
    """For arrays: each of the state's four is [3, turtle], so that every operation runs along the turtles."""
    position, heading, left, up = state
    cos, sin = library.cos(angles), library.sin(angles)
    heading, left = cos[0] * heading + sin[0] * left, cos[0] * left - sin[0] * heading
    heading, up = cos[1] * heading + sin[1] * up, cos[1] * up - sin[1] * heading
    return position + heading, heading, left, up


def first_state() -> Any:
    return tuple(np.repeat(np.eye(4, 3, -1, np.float32)[:, :, None], TURTLES, axis=2))


def walk_in_numpy() -> Any:
    chance = np.random.default_rng(1)
    state = first_state()
    for _ in range(STEPS):
        state = step(np, state, (chance.random((2, TURTLES), np.float32) - 0.5) * (2 * LARGEST_TURN))
    return state[0]


def scan_in_jax(key: Any) -> Any:
    def advance(state: Any, own_key: Any) -> Any:
        angles = jax.random.uniform(own_key, (2, TURTLES), minval=-LARGEST_TURN, maxval=LARGEST_TURN)
        return step(jax.numpy, state, angles), None

    return jax.lax.scan(advance, first_state(), jax.random.split(key, STEPS))[0][0]


def loop_in_numba() -> Any:
    """One turtle at a time, in scalars."""
    ends = np.empty((3, TURTLES), np.float32)
    zero, one = np.float32(0), np.float32(1)
    for turtle in range(TURTLES):
        x = y = z = hy = hz = lx = lz = ux = uy = zero
        hx = ly = uz = one
        for _ in range(STEPS):
            angle = np.float32(np.random.uniform(-LARGEST_TURN, LARGEST_TURN))
            c, s = np.cos(angle), np.sin(angle)
            hx, lx = c * hx + s * lx, c * lx - s * hx
            hy, ly = c * hy + s * ly, c * ly - s * hy
            hz, lz = c * hz + s * lz, c * lz - s * hz
            angle = np.float32(np.random.uniform(-LARGEST_TURN, LARGEST_TURN))
            c, s = np.cos(angle), np.sin(angle)
            hx, ux = c * hx + s * ux, c * ux - s * hx
            hy, uy = c * hy + s * uy, c * uy - s * hy
            hz, uz = c * hz + s * uz, c * uz - s * hz
            x, y, z = x + hx, y + hy, z + hz
        ends[0, turtle], ends[1, turtle], ends[2, turtle] = x, y, z
    return ends


def rates_of(walk: Callable[[], Any]) -> list[float]:
    keeps = (math.sin(LARGEST_TURN) / LARGEST_TURN) ** 2  # of the heading, on average, at each step
    spread = STEPS * (1 + keeps) / (1 - keeps)
    if abs(float((np.asarray(walk()) ** 2).sum(axis=0).mean()) / spread - 1) > 0.1:
        raise SystemExit("a rival's turtles did not spread as the walk's do")
    rates = []
    for _ in range(REPETITIONS):
        began = time.perf_counter()
        walk()
        rates.append(TURTLES * STEPS / (time.perf_counter() - began))
    return rates


if __name__ == "__main__":
    compiled = jax.jit(scan_in_jax)
    walks = {
        "numba": numba.njit(fastmath=True)(loop_in_numba),
        "numpy": walk_in_numpy,
        "jax": lambda: compiled(jax.random.key(1)).block_until_ready(),
    }
    print(json.dumps({f"walk/{name}/f32/threads:1": rates_of(walk) for name, walk in walks.items()}))
