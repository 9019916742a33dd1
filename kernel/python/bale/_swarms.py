"""A swarm that is stepped from the caller's own loop."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._messages import ArgumentError, Progress, showing
from ._requests import DATA, Array, Path, check_names, doubles, files_lock, request
from ._runs import Statistic

_OPTIONS = (*DATA, "set", "turtles", "seed", "precision", "store", "fields", "backend", "native", "threads")


class _Columns:
    """An array that is made from this keeps the swarm alive."""

    def __init__(
        self, swarm: object, address: int, shape: tuple[int, ...], strides: tuple[int, ...], size: int
    ) -> None:
        self.swarm = swarm
        self.__array_interface__ = {
            "version": 3,
            "data": (address, True),
            "shape": shape,
            "strides": strides,
            "typestr": f"=f{size}",
        }


class Swarm:
    """Turtles that run a model, given as a path or as text. `fields` may ask for `travelled` and `unwrapped`."""

    def __init__(self, model: Path, /, **options: Any) -> None:
        check_names(options, _OPTIONS, ", which is for bale.run")
        self._swarm = _core.new_swarm(request("run", [model], options))
        self._lock = threading.RLock()
        self._is_busy = False
        self._size, _, _, self._widths = _core.describe_swarm(self._swarm)

    @contextmanager
    def _held(self) -> Iterator[object]:
        with self._lock:
            if self._is_busy:
                raise RuntimeError("a swarm cannot be used within its own step")
            try:
                self._is_busy = True
                yield self._swarm
            finally:
                self._is_busy = False

    def step(self, steps: int = 1, /, *, progress: Progress = None) -> None:
        """Ctrl-C stops it between two steps, so that it can go on later."""
        if steps != int(steps):
            raise ArgumentError(f"'steps' must be a whole number, not {steps}")
        with self._held() as swarm, showing(progress) as show:
            _core.step_swarm(swarm, int(steps), show)

    def set(self, /, **parameters: float | Sequence[float]) -> None:
        """Changes params for the steps to come."""
        with self._held() as swarm:
            _core.set_swarm(swarm, request("run", ["swarm"], {"set": parameters}))

    def save(self, path: Path, /, *, fields: Sequence[str] = (), force: bool = False) -> None:
        """Writes the present frame, with position, heading and those fields."""
        with self._held() as swarm, files_lock():
            _core.save_swarm(
                swarm, request("run", ["swarm"], {"output": path, "fields": fields or None, "force": force})
            )

    @property
    def steps_done(self) -> int:
        with self._held() as swarm:
            return _core.describe_swarm(swarm)[1]

    @property
    def parameters(self) -> dict[str, Any]:
        with self._held() as swarm:
            return _core.describe_swarm(swarm)[2]

    @property
    def fields(self) -> list[str]:
        return list(self._widths)

    @property
    def stats(self) -> dict[str, Statistic]:
        """As in a Run, but with no axis for frames."""
        with self._held() as swarm:
            statistics = _core.swarm_statistics(swarm)
        return {
            name: Statistic(**{key: array if key.startswith("edges") else array[0] for key, array in arrays.items()})
            for name, arrays in statistics.items()
        }

    def _shape_of(self, field: str) -> tuple[int, ...]:
        if field not in self._widths:
            raise KeyError(f"this swarm has no field '{field}', only {self.fields}")
        return (self._size,) if self._widths[field] == 1 else (self._size, self._widths[field])

    def __getitem__(self, field: str) -> Array:
        """A read-only view, which shows later steps too. A field that is worked out, such as quaternion, is a copy."""
        shape = self._shape_of(field)
        with self._held() as swarm:
            if columns := _core.view_swarm(swarm, field):
                return np.asarray(_Columns(swarm, *columns))
            rows = np.empty(shape)
            _core.read_swarm(swarm, field, rows)
        rows.flags.writeable = False
        return rows

    def __setitem__(self, field: str, values: ArrayLike) -> None:
        shape, array = self._shape_of(field), doubles(field, values)
        if array.shape not in (shape, shape[1:], ()):
            raise ArgumentError(f"'{field}' must have the shape {shape}, not {array.shape}")
        with self._held() as swarm:
            _core.write_swarm(swarm, field, np.broadcast_to(array, shape).copy())

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<bale.Swarm: {self._size} turtles after {self.steps_done} steps>"
