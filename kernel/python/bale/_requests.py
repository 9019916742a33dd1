"""Keyword arguments as the command's options, and arrays as a model's data. The library checks what they mean."""

import difflib
import json
import numbers
import os
import re
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._messages import ArgumentError, Progress, showing

Path = str | os.PathLike[str]
Array = NDArray[Any]

OPTIONS = _core.options()
DATA = ("tables", "grids", "meshes", "starts")


class _Files:
    """HDF5 may not be thread-safe, so one thread at a time has a file open."""

    lock = threading.RLock()


def files_lock() -> threading.RLock:
    return _Files.lock


# A child of a fork within HDF5 would find that library locked for good.
os.register_at_fork(
    before=lambda: _Files.lock.acquire(),
    after_in_parent=lambda: _Files.lock.release(),
    after_in_child=lambda: setattr(_Files, "lock", threading.RLock()),
)


class Guard:
    """Lets threads take turns with an object, and refuses a turn that would never come."""

    def __init__(self, what: str) -> None:
        self._what, self._lock = what, threading.Lock()
        self._user: tuple[int, int] | None = None

    def __enter__(self) -> None:
        own, user = (os.getpid(), threading.get_ident()), self._user
        if user and (user == own or user[0] != own[0]):
            raise RuntimeError(f"{self._what} cannot be used within its own call, or after a fork during one")
        self._lock.acquire()
        self._user = own

    def __exit__(self, *_: object) -> None:
        self._user = None
        self._lock.release()


@dataclass(frozen=True)
class Grid:
    """An array [t, z, y, x] or fewer, or a list of two or three for a vector. The coordinates default to 0, 1, 2..."""

    components: Array | Sequence[ArrayLike]
    coordinates: Sequence[ArrayLike] | None = None
    starts_with_time: bool = False


def doubles(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asanyarray(values).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"'{name}' must be an array of real numbers") from error
    return np.asarray(array.filled(np.nan) if isinstance(array, np.ma.MaskedArray) else array, order="C")  # type: ignore


def _columns(name: str, table: Any) -> list[tuple[str, Any]]:
    if isinstance(table, Mapping):
        return [(str(key), values) for key, values in table.items()]
    if any(isinstance(key, str) for key in getattr(table, "columns", ())):  # a DataFrame, read as its CSV would be
        return [(str(key), values) for key, values in table.items() if values.dtype.kind in "biuf"]
    if getattr(getattr(table, "dtype", None), "names", None):
        return [(key, table[key]) for key in table.dtype.names]
    array = doubles(name, table)
    if array.ndim not in (1, 2):
        raise ArgumentError(f"'{name}' must have one or two dimensions, not the shape {array.shape}")
    columns = np.atleast_2d(array.T)
    names = ("x", "y", "z", "radius") if len(columns) in (3, 4) else [f"column {k}" for k in range(len(columns))]
    return list(zip(names, columns, strict=False))


def _table(name: str, table: Any) -> tuple[Any, ...]:
    columns = []
    for key, values in _columns(name, table):
        array = doubles(f"{name}.{key}", values)
        if array.ndim != 1 and array.shape[1:] != (3,):
            raise ArgumentError(f"'{key}' in '{name}' must have the shape (n,) or (n, 3), not {array.shape}")
        parts = {key: array} if array.ndim == 1 else {f"{key}_{'xyz'[k]}": array[:, k].copy() for k in range(3)}
        columns += list(parts.items())
    if len({len(values) for _, values in columns}) > 1:
        raise ArgumentError(f"the columns of '{name}' must all have one length")
    return name, tuple(columns)


def _grid(name: str, grid: Grid | ArrayLike) -> tuple[Any, ...]:
    grid = grid if isinstance(grid, Grid) else Grid(grid if isinstance(grid, tuple) else [grid])
    parts = grid.components if isinstance(grid.components, list | tuple) else [grid.components]
    components = tuple(doubles(name, values) for values in parts)
    if not 1 <= len(components) <= 3 or len({array.shape for array in components}) > 1:
        raise ArgumentError(f"'{name}' must have one to three components, of one shape")
    shape = components[0].shape
    axes = tuple(
        doubles(name, axis) for axis in (map(np.arange, shape) if grid.coordinates is None else grid.coordinates)
    )
    if [axis.shape for axis in axes] != [(size,) for size in shape]:
        raise ArgumentError(f"the coordinates of '{name}' must have the lengths {shape}")
    return name, components, axes, grid.starts_with_time


def _mesh(name: str, mesh: Any) -> tuple[Any, ...]:
    vertices, triangles = (mesh.vertices, mesh.faces) if hasattr(mesh, "vertices") else mesh
    vertices, triangles = doubles(name, vertices), np.asarray(triangles)
    if vertices.shape[1:] != (3,) or triangles.shape[1:] != (3,) or triangles.dtype.kind not in "iu":
        raise ArgumentError(f"'{name}' must be vertices of the shape (n, 3), and integer triangles of the shape (m, 3)")
    if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(vertices):
        raise ArgumentError(f"the triangles of '{name}' must count its {len(vertices)} vertices from 0")
    return name, vertices, np.ascontiguousarray(triangles, np.uint32)


def _text_of(value: Any, separators: str) -> str:
    """Each level of a nested value takes the next separator."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.generic | np.ndarray):
        return _text_of(value.tolist(), separators)
    if isinstance(value, Sequence):
        return separators[0].join(_text_of(part, separators[1:] or ",") for part in value)
    if not isinstance(value, numbers.Real):
        raise TypeError(f"an option takes numbers, text or a path, not a {type(value).__name__}")
    return str(int(value) if isinstance(value, bool) else value)


def _span_of(span: Any) -> str:
    if isinstance(span, range) and span.step == 1:
        return f"{span.start}..{span.stop - 1}"
    if isinstance(span, range) or not isinstance(span, str) and np.shape(span)[:1] != (2,):
        raise ArgumentError(f"'vary' takes (low, high) or a range with a step of 1, not {span}; 'table' takes a list")
    return _text_of(span, ":,")


def _words(keyword: str, value: Any) -> list[str]:
    name = keyword.replace("_", "-")
    form = OPTIONS[name][0]
    if form is None:
        return [f"--{name}"] if value else []
    separators = ":," if ":" in form else "/" if "/" in form else "x" if form in ("SIZE", "XxYxZ") else ","
    if not isinstance(value, Mapping):
        return [f"--{name}={_text_of(value, separators)}"]
    return [
        f"--{name}={key}={_span_of(part) if name == 'vary' else _text_of(part, ',')}" for key, part in value.items()
    ]


def is_text(model: Path | None) -> bool:
    """A model's text has a line end, a brace or a colon, and no file has that name."""
    return (
        isinstance(model, str)
        and bool(re.search(r"[\n{:]|^\s*(var|param|turtles) ", model))
        and not os.path.exists(model)
    )


def check_names(options: Mapping[str, Any], allowed: Collection[str], why: str = "") -> None:
    for name in options:
        if name not in allowed:
            near = difflib.get_close_matches(name, allowed, 1)
            hint = why if why and name.replace("_", "-") in OPTIONS else f"; did you mean '{near[0]}'?" if near else ""
            raise TypeError(f"unexpected keyword argument '{name}'{hint}")


def request(command: str, operands: Sequence[Path], options: Mapping[str, Any]) -> tuple[Any, ...]:
    given = {name: value for name, value in options.items() if value is not None}
    check_names(
        given, [*DATA, *(name.replace("-", "_") for name in OPTIONS if name not in ("help", "version", "completion"))]
    )
    names, text = [os.fspath(operand) for operand in operands], None
    if operands and command in ("run", "plan", "dataset", "measure") and is_text(operands[0]):
        text = names[0]
        names[0] = "<text>.l" if re.search(r"(?im)^\s*axiom\b|-->", re.sub("#.*", "", text)) else "<text>.turtle"
    words = [word for name, value in given.items() if name not in DATA for word in _words(name, value)]
    return (
        tuple(map(os.fsencode, ["bale", command, *words, "--", *names])),
        text,
        *(
            tuple(read(*item) for item in given.get(kind, {}).items())
            for kind, read in zip(DATA, (_table, _grid, _mesh), strict=False)
        ),
        _table("starts", given["starts"]) if "starts" in given else None,
    )


def report(
    command: str, operands: Sequence[Path], options: Mapping[str, Any], progress: Progress = None
) -> dict[str, Any]:
    with files_lock(), showing(progress) as show:
        return dict(json.loads(_core.command(request(command, operands, {**options, "json": True}), show) or "{}"))


def stored(info: Mapping[str, Any]) -> tuple[bytes, str]:
    """A file as the extension reads it, which fails if it has been replaced."""
    return os.fsencode(info["file"]), info["digest"]
