"""rivals.py BALE NAMES: times the rivals that are in Python on one core, and prints their rates as JSON.

It takes the jobs that have a benchmark among NAMES. A swarm is run once before it is timed, so that compiling does not
count, and must then have the spread that BALE gives for the model.
"""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before any library starts its threads
os.environ["DRJIT_LIBLLVM_PATH"] = str(next(Path(sys.prefix, "lib").glob("libLLVM.so.*")))

import drjit  # type: ignore  # noqa: E402
import jax  # type: ignore  # noqa: E402
import numpy as np  # noqa: E402
from rival_models import HOME, Library, models_in  # noqa: E402
from rival_numba import in_numba  # noqa: E402
from rival_pillow import rates_of_pillow  # noqa: E402

TURTLES, STEPS, REPETITIONS = 1 << 14, 500, 5
JOBS = ("walk", "helix", "tumble", "trap", "lorenz", "gyre")


def library_of(arrays: Any, real: Any) -> Library:
    def sincos(turns: Any) -> Any:
        radians = real(math.tau) * turns
        return arrays.sin(radians), arrays.cos(radians)

    return Library(real, sincos, arrays.log, arrays.sqrt, arrays.where)


def at_home(fill: Callable[[float], Any]) -> Any:
    return tuple(tuple(map(fill, triple)) for triple in HOME)


def in_numpy(job: str, real: Any, turtles: int, steps: int) -> Callable[[], Any]:
    model = models_in(library_of(np, real))[job]

    def run() -> Any:
        chance = np.random.default_rng(1)
        state = model.start(at_home(lambda x: np.full(turtles, x, real)), chance.random((4, turtles), real), real(0))
        for step in range(steps):
            state = model.step(state, chance.random((model.draws, turtles), real), real(step))
        return state[0]

    return run


def in_jax(job: str, real: Any, turtles: int, steps: int) -> Callable[[], Any]:
    model = models_in(library_of(jax.numpy, real))[job]

    def run(key: Any) -> Any:
        def advance(step: Any, state: Any) -> Any:
            draws = jax.random.uniform(jax.random.fold_in(key, step), (model.draws, turtles), real)
            return model.step(state, draws, step.astype(real))

        home = at_home(lambda x: jax.numpy.full(turtles, x, real))
        first = model.start(home, jax.random.uniform(key, (4, turtles), real), 0)
        return jax.lax.fori_loop(0, steps, advance, first)[0]

    compiled = jax.jit(run)
    return lambda: jax.block_until_ready(compiled(jax.random.key(1)))


def in_drjit(job: str, real: Any, turtles: int, steps: int) -> Callable[[], Any]:
    """As one kernel, with the loop over the steps inside it."""
    number = drjit.llvm.Float32 if real is np.float32 else drjit.llvm.Float64
    library = Library(number, lambda turns: drjit.sincos(math.tau * turns), drjit.log, drjit.sqrt, drjit.select)
    model = models_in(library)[job]

    def draw(generator: Any, count: int) -> list[Any]:
        return [generator.next_float32() if real is np.float32 else generator.next_float64() for _ in range(count)]

    def advance(step: Any, generator: Any, state: Any) -> Any:
        return step + 1, generator, model.step(state, draw(generator, model.draws), step)

    def run() -> Any:
        generator = drjit.llvm.PCG32(turtles)
        state = model.start(at_home(lambda x: drjit.full(number, x, turtles)), draw(generator, 4), 0)
        first = (drjit.zeros(number, turtles), generator, state)
        position = drjit.while_loop(first, lambda step, *_: step < steps, advance)[2][0]
        drjit.eval(position)
        drjit.sync_thread()
        return position

    return run


def spread_in_bale(bale: str, job: str) -> float:
    model = Path(__file__).with_name("models") / f"{job}.turtle"
    options = f"--turtles {4 * TURTLES} --steps {STEPS} --native off --no-output --quiet --json"
    return float(json.loads(subprocess.check_output([bale, "run", model, *options.split()]))["means"]["spread"]["mean"])


def rates_of(name: str, run: Callable[[], Any], wanted: float) -> list[float]:
    spread = float((np.array([np.array(column) for column in run()]) ** 2).sum(axis=0).mean())
    if not abs(spread / wanted - 1) < 0.05:
        sys.exit(f"{name} has a spread of {spread}, and the model {wanted}")
    rates = []
    for _ in range(REPETITIONS):
        began = time.perf_counter()
        run()
        rates.append(TURTLES * STEPS / (time.perf_counter() - began))
    return rates


def main(bale: str, names: str) -> None:
    jax.config.update("jax_enable_x64", True)
    drjit.set_thread_count(1)
    rates = {}
    for job in (job for job in JOBS if any(name.startswith(f"{job}/") for name in names.split())):
        wanted = spread_in_bale(bale, job)
        for rival, real in product((in_drjit, in_numba, in_numpy, in_jax), (np.float32, np.float64)):
            name = f"{job}/{rival.__name__.removeprefix('in_')}/f{8 * real().itemsize}"
            rates[name] = rates_of(name, rival(job, real, TURTLES, STEPS), wanted)
    if "export_png/" in names:
        rates["export_png/pillow"] = rates_of_pillow(bale, REPETITIONS)
    print(json.dumps(rates))


if __name__ == "__main__":
    main(*sys.argv[1:])
