"""The swarms in Numba, written to vectorise.

LLVM leaves a loop scalar if it calls libm or Numba's random numbers. So a tile of turtles lies in columns, each turtle
has a xoshiro generator, and the sine and the logarithm are polynomials that are as exact as the precision.
"""

import math
from collections.abc import Callable
from typing import Any

import numba  # type: ignore
import numpy as np
from rival_models import HOME, Library, models_in

TILE = 64
inline: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(
    fastmath=True, error_model="numpy", forceinline=True
)


def polynomial(real: Any, coefficients: list[float]) -> Callable[..., Any]:
    first = coefficients[0]
    if len(coefficients) == 1:
        return inline(lambda x: real(first))
    rest = polynomial(real, coefficients[1:])
    return inline(lambda x: real(first) + x * rest(x))


def library_of(real: Any, word: Any) -> Library:
    terms, fraction, low_bits = (4, 23, 0) if real is np.float32 else (8, 52, 32)
    sine = polynomial(real, [(-1) ** k / math.factorial(2 * k + 1) for k in range(terms)])
    cosine = polynomial(real, [(-1) ** k / math.factorial(2 * k) for k in range(terms + 1)])
    area_tangent = polynomial(real, [2 / (2 * k + 1) for k in range(terms + terms // 4)])
    least_mantissa = real(math.sqrt(0.5)).view(word)

    @inline
    def sincos(turns: Any) -> Any:
        quarters = np.rint(real(4) * turns)
        x = (turns - real(0.25) * quarters) * real(math.tau)
        s, c, quadrant = x * sine(x * x), cosine(x * x), np.int32(quarters)
        s, c = (c, -s) if quadrant & 1 else (s, c)
        return (-s, -c) if quadrant & 2 else (s, c)

    @inline
    def log(x: Any) -> Any:
        offset = word(real(x).view(word) - least_mantissa)
        mantissa = word((offset & word((1 << fraction) - 1)) + least_mantissa).view(real)
        exponent = np.int32(offset >> word(low_bits)) >> np.int32(fraction - low_bits)
        ratio = (mantissa - real(1)) / (mantissa + real(1))
        return real(np.int32(exponent)) * real(math.log(2)) + ratio * area_tangent(ratio * ratio)

    return Library(real, sincos, log, np.sqrt, inline(lambda condition, a, b: a if condition else b), inline)


def generator_of(real: Any, word: Any) -> Callable[..., Any]:
    """Fills the first `count` rows of draws."""
    bits, fraction, first, shift, second = (32, 23, 7, 9, 11) if real is np.float32 else (64, 52, 23, 17, 45)
    one = real(1).view(word)

    @inline
    def rotate(x: Any, by: int) -> Any:
        return word(word(x << word(by)) | (x >> word(bits - by)))

    @inline
    def fill(random: Any, draws: Any, count: int) -> None:
        for row in range(count):
            for i in range(TILE):
                a, b, c, d = random[i], random[TILE + i], random[2 * TILE + i], random[3 * TILE + i]
                result = word(rotate(word(a + d), first) + a)
                c, d = word(c ^ a), word(d ^ b)
                random[i], random[TILE + i] = a ^ d, b ^ c
                random[2 * TILE + i], random[3 * TILE + i] = c ^ (b << word(shift)), rotate(d, second)
                draws[row * TILE + i] = word(one | (result >> word(bits - fraction))).view(real) - real(1)

    return fill


@inline
def load(tile: Any, at: int) -> Any:
    return tile[at], tile[at + TILE], tile[at + 2 * TILE]


@inline
def store(tile: Any, at: int, triple: Any) -> None:
    tile[at], tile[at + TILE], tile[at + 2 * TILE] = triple


def over_tile(function: Callable[..., Any]) -> Callable[..., Any]:
    @inline
    def apply(tile: Any, draws: Any, step: Any) -> None:
        for i in range(TILE):
            pose = load(tile, i), load(tile, 3 * TILE + i), load(tile, 6 * TILE + i), load(tile, 9 * TILE + i)
            state = pose + (load(tile, 12 * TILE + i), load(tile, 15 * TILE + i))  # noqa: RUF005
            new = function(state, load(draws, i) + (draws[3 * TILE + i],), step)  # noqa: RUF005
            store(tile, i, new[0])
            store(tile, 3 * TILE + i, new[1])
            store(tile, 6 * TILE + i, new[2])
            store(tile, 9 * TILE + i, new[3])
            store(tile, 12 * TILE + i, new[4])
            store(tile, 15 * TILE + i, new[5])

    return apply


def in_numba(job: str, real: Any, turtles: int, steps: int) -> Callable[[], Any]:
    word: Any = np.uint32 if real is np.float32 else np.uint64
    model = models_in(library_of(real, word))[job]
    start, advance, count, fill = over_tile(model.start), over_tile(model.step), model.draws, generator_of(real, word)
    home = np.repeat(np.array(HOME, real).ravel(), TILE)
    seeds = np.random.default_rng(1).integers(0, np.iinfo(word).max, (turtles // TILE, 4 * TILE), word)

    @inline
    def run(seeds: Any) -> Any:
        ends = np.empty((3, turtles), real)
        draws = np.empty(4 * TILE, real)
        for first in range(0, turtles, TILE):
            tile, random = home.copy(), seeds[first // TILE].copy()
            fill(random, draws, 4)
            start(tile, draws, real(0))
            for step in range(steps):
                fill(random, draws, count)
                advance(tile, draws, real(step))
            ends[:, first : first + TILE] = tile[: 3 * TILE].reshape(3, TILE)
        return ends

    return lambda: run(seeds)
