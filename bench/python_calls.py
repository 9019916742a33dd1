"""Times the Python package beside NumPy and numexpr, on one thread. Run it with a Python that has all three."""

import os
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["NUMEXPR_MAX_THREADS"] = "1"

import bale  # noqa: E402
import numexpr  # type: ignore  # noqa: E402
import numpy as np  # noqa: E402

DT, TURNS = 1e-6, 7


def in_numpy(x: Any, v: Any, b: Any) -> None:
    v += DT * np.cross(v, b)
    x += DT * v


def in_numpy_by_parts(x: Any, v: Any, b: Any) -> None:
    turn = [v[:, j] * b[:, k] - v[:, k] * b[:, j] for j, k in ((1, 2), (2, 0), (0, 1))]
    for k, part in enumerate(turn):
        part *= DT
        v[:, k] += part
    x += DT * v


ACCELERATE = numexpr.NumExpr(
    "v + dt * (vj * bk - vk * bj)", [(name, np.float64) for name in ("v", "dt", "vj", "bk", "vk", "bj")]
)
ADVANCE = numexpr.NumExpr("x + dt * v", [(name, np.float64) for name in ("x", "dt", "v")])


def in_numexpr(x: Any, v: Any, b: Any) -> None:
    parts = [
        ACCELERATE(v[:, i], DT, v[:, j], b[:, k], v[:, k], b[:, j]) for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1))
    ]
    for k, part in enumerate(parts):
        v[:, k] = part
    ADVANCE(x, DT, v, out=x, ex_uses_vml=False)


def seconds(works: dict[str, Callable[[], object]], calls: int) -> dict[str, float]:
    """Medians, of turns that are taken in rotation."""
    turns = [[timeit.timeit(work, number=calls) / calls for work in works.values()] for _ in range(TURNS)]
    return dict(zip(works, np.median(turns, axis=0), strict=True))


def main() -> None:
    push = bale.Kernel("v += dt * cross(v, B); x += dt * v")
    print("Millions of rows a second, in f64, and bale's ratio to each")
    for rows, order in ((n, order) for n in (1000, 10**7) for order in "CF"):
        x, v, b = (np.array(np.random.default_rng(k).random((rows, 3)), order=order) for k in range(3))  # type: ignore
        works: dict[str, Callable[[], object]] = {"bale": partial(push, x=x, v=v, B=b, dt=DT)}
        works |= {rival.__name__[3:]: partial(rival, x, v, b) for rival in (in_numpy, in_numpy_by_parts, in_numexpr)}
        times = seconds(works, max(10**6 // rows, 1))
        figures = (f"{name} {rows / time / 1e6:.0f} ({time / times['bale']:.1f}x)" for name, time in times.items())
        print(f"{rows} rows, {'interleaved' if order == 'C' else 'as columns'}: {', '.join(figures)}")
    x, v, b = np.ones((3, 4, 3))
    swarm = bale.Swarm("step { fd 1 }", turtles=4)
    calls: dict[str, Callable[[], object]] = {
        "Kernel": partial(push, x=x, v=v, B=b, dt=DT),
        "cross": partial(bale.cross, x, v),
        "Swarm.step": swarm.step,
    }
    costs = (f"{name} {time * 1e6:.1f}" for name, time in seconds(calls, 10**4).items())
    print(f"Microseconds a call, on four rows: {', '.join(costs)}")


if __name__ == "__main__":
    main()
