"""Keyword arguments as the command's options, and arrays as a model's data. The library checks what they mean."""

import difflib
import json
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


os.register_at_fork(after_in_child=lambda: setattr(_Files, "lock", threading.RLock()))


@dataclass(frozen=True)
class Grid:
    """One to three components of one shape, [t, z, y, x] or fewer. The coordinates are 0, 1, 2, ... unless given."""

    components: Sequence[ArrayLike]
    coordinates: Sequence[ArrayLike] | None = None
    starts_with_time: bool = False


def doubles(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asanyarray(values).astype(np.float64, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"'{name}' must be an array of real numbers") from error
    return np.asarray(array.filled(np.nan) if isinstance(array, np.ma.MaskedArray) else array, order="C")  # type: ignore


def _columns(name: str, table: Any) -> list[tuple[str, Any]]:
    if hasattr(table, "items"):
        return [(str(key), values) for key, values in table.items()]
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
    components = tuple(doubles(name, values) for values in grid.components)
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
    return str(int(value) if isinstance(value, bool) else value)


def _words(keyword: str, value: Any) -> list[str]:
    name = keyword.replace("_", "-")
    form = OPTIONS[name][0]
    if form is None:
        return [f"--{name}"] if value else []
    separators = ":," if ":" in form else "/" if "/" in form else "x" if form in ("SIZE", "XxYxZ") else ","
    if not isinstance(value, Mapping):
        return [f"--{name}={_text_of(value, separators)}"]
    whole = {
        key: f"{part.start}..{part.stop - 1}"
        for key, part in value.items()
        if isinstance(part, range) and part.step == 1
    }
    return [f"--{name}={key}={whole.get(key) or _text_of(part, separators)}" for key, part in value.items()]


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
    check_names(given, [*DATA, *(name.replace("-", "_") for name in OPTIONS if name not in ("help", "version"))])
    names, text = [os.fspath(operand) for operand in operands], None
    if operands and is_text(operands[0]):
        text = names[0]
        names[0] = "<text>.l" if re.search(r"(?im)^\s*axiom\b|-->", text) else "<text>.turtle"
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
