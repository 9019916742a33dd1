"""Fused kernels."""

import operator
from typing import Any, Literal

from . import _core
from ._messages import ArgumentError
from ._requests import Guard

_NATIVE = ("auto", "on", "off")


class Kernel:
    """Statements of the model language, run in one pass over the arrays that a call names, which change in place.

    push = Kernel("v += dt * cross(v, B); x += dt * v")
    push(x=x, v=v, B=(0, 0, 1), dt=0.01)

    The first call with new types or layouts compiles it, which takes about a second unless the cache has it.
    """

    def __init__(self, statements: str, /, *, threads: int = 0, native: Literal["auto", "on", "off"] = "auto") -> None:
        if native not in _NATIVE:
            raise ArgumentError(f"'native' must be auto, on or off, not {native!r}")
        self.__setstate__((statements, operator.index(threads), native))

    def __call__(self, /, **arguments: Any) -> None:
        with self._guard:
            _core.run_kernel(self._kernel, arguments, self._state[1])

    def __getstate__(self) -> tuple[str, int, str]:
        return self._state

    def __setstate__(self, state: tuple[str, int, str]) -> None:
        self._state = state
        self._kernel = _core.new_kernel(state[0], _NATIVE.index(state[2]))
        self._guard = Guard("a kernel")

    def __repr__(self) -> str:
        return f"bale.Kernel({self._state[0]!r})"
