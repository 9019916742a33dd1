"""The swarms of bench/models, written once for any library whose numbers have the usual operators.

A turtle's state is six triples: its position, its three axes, and two that a model may keep for itself. A start or a
step takes the state, four uniform draws and the step's number, and returns the new state.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

HOME = ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0), (0, 0, 0))


@dataclass
class Library:
    real: Callable[..., Any]  # makes a constant
    sincos: Callable[..., Any]  # of turns
    log: Callable[..., Any]
    sqrt: Callable[..., Any]
    select: Callable[..., Any]
    inline: Callable[..., Any] = lambda function: function


@dataclass
class Model:
    start: Callable[..., Any]
    step: Callable[..., Any]
    draws: int  # in a step


def models_in(library: Library) -> dict[str, Model]:
    real, sincos, log, sqrt, select = library.real, library.sincos, library.log, library.sqrt, library.select
    inline: Callable[[Callable[..., Any]], Callable[..., Any]] = library.inline

    @inline
    def along(p: Any, h: Any, v: Any) -> Any:
        return p[0] + h * v[0], p[1] + h * v[1], p[2] + h * v[2]

    @inline
    def swing(a: Any, b: Any, s: Any, c: Any) -> Any:
        return along((c * a[0], c * a[1], c * a[2]), s, b), along((c * b[0], c * b[1], c * b[2]), -s, a)

    @inline
    def placed(state: Any, position: Any) -> Any:
        return position, state[1], state[2], state[3], state[4], state[5]

    @inline
    def normal_radius(draw: Any) -> Any:
        return sqrt(real(-2) * log(real(1) - draw))

    @inline
    def stay(state: Any, draws: Any, step: Any) -> Any:
        return state

    @inline
    def walk(state: Any, draws: Any, step: Any) -> Any:
        s, c = sincos((draws[0] - real(0.5)) * real(1 / 6))
        heading, left = swing(state[1], state[2], s, c)
        s, c = sincos((draws[1] - real(0.5)) * real(1 / 6))
        turned, up = swing(heading, state[3], s, c)
        return along(state[0], real(1), turned), turned, left, up, state[4], state[5]

    @inline
    def start_helix(state: Any, draws: Any, step: Any) -> Any:
        bend = sincos(real(1 / 360) + real(19 / 360) * draws[0])
        twist = sincos(real(1 / 360) + real(19 / 360) * draws[1])
        speed = real(0.5) + draws[2]
        return state[0], state[1], state[2], state[3], (bend[0], bend[1], speed), (twist[0], twist[1], speed)

    @inline
    def helix(state: Any, draws: Any, step: Any) -> Any:
        heading, left = swing(state[1], state[2], state[4][0], state[4][1])
        rolled, up = swing(left, state[3], state[5][0], state[5][1])
        return along(state[0], state[4][2], heading), heading, rolled, up, state[4], state[5]

    @inline
    def tumble(state: Any, draws: Any, step: Any) -> Any:
        takes = select(draws[0] < real(0.1), real(1), real(0))
        s, c = sincos(takes * draws[1])
        left, up = swing(state[2], state[3], s, c)
        s, c = sincos(takes * (real(68 / 360) + real(0.1) * normal_radius(draws[2]) * sincos(draws[3])[1]))
        heading, turned = swing(state[1], left, s, c)
        return along(state[0], real(1), state[1]), heading, turned, up, state[4], state[5]

    @inline
    def trap(state: Any, draws: Any, step: Any) -> Any:
        radius = real(0.1) * normal_radius(draws[0])
        s, c = sincos(draws[1])
        kick = radius * c, radius * s, real(0.1) * normal_radius(draws[2]) * sincos(draws[3])[1]
        return placed(state, along(kick, real(0.99), state[0]))

    def runge_kutta(flow: Callable[..., Any], h: float) -> Callable[..., Any]:
        @inline
        def advance(state: Any, draws: Any, step: Any) -> Any:
            p, time = state[0], step * real(h)
            a = flow(p, time)
            b = flow(along(p, real(h / 2), a), time + real(h / 2))
            c = flow(along(p, real(h / 2), b), time + real(h / 2))
            d = flow(along(p, real(h), c), time + real(h))
            return placed(state, along(p, real(h / 6), along(along(along(a, real(2), b), real(2), c), real(1), d)))

        return advance

    @inline
    def start_lorenz(state: Any, draws: Any, step: Any) -> Any:
        return placed(state, along((real(-10), real(-10), real(10)), real(20), draws))

    @inline
    def lorenz(p: Any, time: Any) -> Any:
        return real(10) * (p[1] - p[0]), p[0] * (real(28) - p[2]) - p[1], p[0] * p[1] - real(8 / 3) * p[2]

    @inline
    def start_gyre(state: Any, draws: Any, step: Any) -> Any:
        return placed(state, (real(2) * draws[0], draws[1], state[0][2]))

    @inline
    def gyre(p: Any, time: Any) -> Any:
        a = real(0.25) * sincos(real(0.1) * time)[0]
        b, speed = real(1) - real(2) * a, real(0.1 * math.pi)
        sin_f, cos_f = sincos(real(0.5) * (a * p[0] + b) * p[0])
        sin_y, cos_y = sincos(real(0.5) * p[1])
        return -speed * sin_f * cos_y, speed * cos_f * sin_y * (real(2) * a * p[0] + b), real(0)

    return {
        "walk": Model(stay, walk, 2),
        "helix": Model(start_helix, helix, 0),
        "tumble": Model(stay, tumble, 4),
        "trap": Model(stay, trap, 4),
        "lorenz": Model(start_lorenz, runge_kutta(lorenz, 0.002), 0),
        "gyre": Model(start_gyre, runge_kutta(gyre, 0.02), 0),
    }
