"""A dataset's samples, made on demand or read from its folder."""

import copy
import hashlib
import operator
import os
import pathlib
import warnings
from collections.abc import Iterator
from typing import Any

from . import _core
from ._messages import ArgumentError, BaleWarning, FileError, Progress
from ._requests import DATA, OPTIONS, Path, check_names, files_lock, is_text, report, request, stored

_SETTINGS = [*DATA[:3], *(name.replace("-", "_") for name, (_, shapes_samples) in OPTIONS.items() if shapes_samples)]
_PATHS = ("table", "view")


def _hash_of(path: Path) -> bytes:
    return hashlib.sha256(pathlib.Path(path).read_bytes()).digest()


class Dataset:
    """Sample i is a dict of arrays, and the same as `bale dataset` would store with those options.

    It can be pickled, and threads or processes may share it, so any data loader takes it.
    With `search` it has no model.
    """

    def __init__(self, model: Path | None = None, /, *, count: int, **options: Any) -> None:
        check_names(options, _SETTINGS, ", which is for its save()")
        if count != int(count) or not 0 < count < 2**63:
            raise ArgumentError(f"'count' must be a whole number from 1, not {count}")
        self._count = int(count)
        self._info: dict[str, Any] | None = None
        self._operands = [] if model is None else [model if is_text(model) else os.path.abspath(model)]
        self._options = {
            name: os.path.abspath(value) if name in _PATHS and value is not None else copy.deepcopy(value)
            for name, value in options.items()
        }
        self._sampler = _core.new_sampler(request("dataset", self._operands, self._options))
        paths = [*self._operands, *(self._options.get(name) for name in _PATHS)]
        self._files = {path: _hash_of(path) for path in paths if path and os.path.isfile(path)}

    def _check_files(self) -> None:
        """Another process reads them again, and must make the same samples."""
        for path, known in self._files.items():
            if _hash_of(path) != known:
                raise FileError(f"{path} has changed since this dataset was made")

    @classmethod
    def _of_file(cls, info: dict[str, Any]) -> "Dataset":
        dataset = cls.__new__(cls)
        dataset._count, dataset._info = info["samples"], info
        return dataset

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> dict[str, Any]:
        if not -self._count <= operator.index(index) < self._count:
            raise IndexError(f"there is no sample {index} among {self._count}")
        index = operator.index(index) % self._count
        if self._info is None:
            arrays = _core.sample(self._sampler, index)
        else:
            with files_lock():
                arrays = _core.read_sample(stored(self._info), index)
        # torch can batch a uint64 as an array, but not as a scalar.
        return {name: array if array.ndim or array.dtype == "uint64" else array[()] for name, array in arrays.items()}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self[index] for index in range(self._count))

    def save(self, folder: Path, /, *, progress: Progress = None, **options: Any) -> None:
        """Stores all the samples, as `bale dataset` does."""
        if self._info is not None:
            raise ArgumentError(f"this dataset is stored already, as {self._info['file']}")
        self._check_files()
        report(
            "dataset", self._operands, {**self._options, "count": self._count, "output": folder, **options}, progress
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_sampler"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._info is None:
            self._check_files()
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", BaleWarning)  # the original has given them
                self._sampler = _core.new_sampler(request("dataset", self._operands, self._options))

    def __repr__(self) -> str:
        return f"<bale.Dataset: {self._count} samples>"
