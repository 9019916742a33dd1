"""A swarm's frames and statistics."""

from collections.abc import Mapping
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from . import _core
from ._requests import Array, files_lock, stored


class Statistic(SimpleNamespace):
    """The arrays of a statistic, as a file has them: mean, stderr and n; or counts, sum, edges, below and above."""

    def __repr__(self) -> str:
        return f"<bale.Statistic with {', '.join(vars(self))}>"


class Run:
    """Each field, as `run.position` or `run["position"]`, is an array [frame, turtle, ...] read on first use."""

    def __init__(
        self, arrays: dict[str, Array], statistics: Mapping[str, dict[str, Array]] | None, info: dict[str, Any]
    ) -> None:
        self._arrays = arrays
        self._statistics = statistics
        self.info = info  #: what `bale info` says of a file
        self.fields: list[str] = info["fields"]
        self.digest: str | None = info["digest"]  #: with no file, only if `digest=True` asked for it

    def _read_statistics(self) -> Mapping[str, dict[str, Array]]:
        if self._statistics is None:
            with files_lock():
                arrays, self._statistics, _ = _core.read_frames(stored(self.info))
            self._arrays.update(arrays)
        return self._statistics

    def _read(self, name: str, first: int, count: int) -> Array:
        with files_lock():
            return _core.read_frames(stored(self.info), name, first, count)[0][name]

    @cached_property
    def stats(self) -> dict[str, Statistic]:
        return {name: Statistic(**arrays) for name, arrays in self._read_statistics().items()}

    def frame(self, index: int) -> dict[str, Array]:
        """The fields of one frame. It reads no other from a file."""
        index = range(self.info["frames"])[index]
        return {
            name: self._arrays[name][index] if name in self._arrays else self._read(name, index, 1)[0]
            for name in self.fields
        }

    def __getitem__(self, name: str) -> Array:
        if name in ("step", "time"):
            self._read_statistics()
        elif name not in self.fields:
            raise KeyError(f"this run has no field '{name}', only {self.fields}; see 'fields' and 'no_frames'")
        elif name not in self._arrays:
            self._arrays[name] = self._read(name, 0, self.info["frames"])
        return self._arrays[name]

    def __getattr__(self, name: str) -> Array:
        if name.startswith("_") or "info" not in vars(self):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), "step", "time", *self.fields]

    def __repr__(self) -> str:
        return f"<bale.Run: {self.info['frames']} frames of {', '.join(self.fields) or 'statistics'}>"
