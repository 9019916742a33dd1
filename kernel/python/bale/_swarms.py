"""A swarm that is stepped from the caller's own loop."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._messages import ArgumentError, Progress, showing
from ._requests import DATA, Array, Guard, Path, check_names, doubles, files_lock, request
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
        self._guard = Guard("a swarm")
        self._size, _, _, self._widths = _core.describe_swarm(self._swarm)

    def step(self, steps: int = 1, /, *, progress: Progress = None) -> None:
        """Ctrl-C stops it between two steps, so that it can go on later."""
        if steps % 1 != 0:
            raise ArgumentError(f"'steps' must be a whole number, not {steps}")
        with self._guard, showing(progress) as show:
            _core.step_swarm(self._swarm, int(steps), show)

    def set(self, /, **parameters: float | Sequence[float]) -> None:
        """Changes params for the steps to come."""
        with self._guard:
            _core.set_swarm(self._swarm, request("run", ["swarm"], {"set": parameters}))

    def save(self, path: Path, /, *, fields: Sequence[str] = (), force: bool = False) -> None:
        """Writes the present frame, with position, heading and those fields."""
        with self._guard, files_lock():
            _core.save_swarm(
                self._swarm, request("run", ["swarm"], {"output": path, "fields": fields or None, "force": force})
            )

    @property
    def steps_done(self) -> int:
        with self._guard:
            return _core.describe_swarm(self._swarm)[1]

    @property
    def parameters(self) -> dict[str, Any]:
        with self._guard:
            return _core.describe_swarm(self._swarm)[2]

    @property
    def fields(self) -> list[str]:
        return list(self._widths)

    @property
    def stats(self) -> dict[str, Statistic]:
        """As in a Run, but with no axis for frames."""
        with self._guard:
            statistics = _core.swarm_statistics(self._swarm)
        return {
            name: Statistic(**{key: array if key.startswith("edges") else array[0] for key, array in arrays.items()})
            for name, arrays in statistics.items()
        }

    def _shape_of(self, field: str) -> tuple[int, ...]:
        if field not in self._widths:
            raise KeyError(
                f"this swarm has no field '{field}', only {self.fields}; 'fields' adds travelled and unwrapped"
            )
        return (self._size,) if self._widths[field] == 1 else (self._size, self._widths[field])

    def __getitem__(self, field: str) -> Array:
        """A read-only view, which shows later steps too. A field that is worked out, such as quaternion, is a copy."""
        shape = self._shape_of(field)
        with self._guard:
            if columns := _core.view_swarm(self._swarm, field):
                return np.asarray(_Columns(self._swarm, *columns))
            rows = np.empty(shape)
            _core.read_swarm(self._swarm, field, rows)
        rows.flags.writeable = False
        return rows

    def __setitem__(self, field: str, values: ArrayLike) -> None:
        shape, array = self._shape_of(field), doubles(field, values)
        if array.shape not in (shape, shape[1:], ()):
            raise ArgumentError(f"'{field}' must have the shape {shape}, not {array.shape}")
        with self._guard:
            _core.write_swarm(self._swarm, field, np.broadcast_to(array, shape).copy())

    def __reduce__(self) -> NoReturn:
        raise TypeError("a swarm cannot be copied or pickled; make another, with its fields as 'starts'")

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<bale.Swarm: {self._size} turtles after {self.steps_done} steps>"
