"""What an L-system draws, and densities."""

import importlib
import os
import pathlib
import tempfile
import warnings
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._messages import ArgumentError, BaleWarning, Progress
from ._requests import Array, Path, check_names, files_lock, is_text, report, request, stored

_OPTIONS = "depth angle seed set entry view dialect method range window detail fields precision backend threads"


def _picture(command: str, operand: Path, options: dict[str, Any], output: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", BaleWarning)
        path = pathlib.Path(folder, "picture.png")
        report(command, [operand], {**options, output: path, "image": 512}, False)
        return path.read_bytes()


class Drawing:
    """Points, and cells that each have a run of them: lines, and polygons. They are made or read when first used."""

    def __init__(self, info: dict[str, Any]) -> None:
        self.info = info  #: what `bale info` says of a file, or `bale plan` of a model

    def _load(self) -> dict[str, Array]:
        with files_lock():
            return _core.read_drawing(stored(self.info))

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return self._load()

    @property
    def points(self) -> Array:
        """[point, 3]"""
        return self._arrays["position"]

    @property
    def radius(self) -> Array | None:
        """[point], or None if the model has no widths."""
        return self._arrays.get("radius")

    @cached_property
    def offsets(self) -> Array:
        """Cell i has the points from offsets[i] up to offsets[i + 1]."""
        return np.append(self._arrays["starts"], len(self.points))

    @cached_property
    def lines(self) -> Array:
        """[segment, 2]: the two points of each segment."""
        has_next = np.repeat(~self["is_polygon"], np.diff(self.offsets))
        has_next[self.offsets[1:][self.offsets[1:] > 0] - 1] = False
        return np.flatnonzero(has_next)[:, None] + np.arange(2)

    @cached_property
    def polygons(self) -> list[Array]:
        """The points of each. One with a single point is a sphere."""
        return [np.arange(self.offsets[i], self.offsets[i + 1]) for i in np.flatnonzero(self["is_polygon"])]

    def __getitem__(self, name: str) -> Array:
        """By point: radius and index. By cell: depth, color, parent and is_polygon."""
        return self._arrays[name]

    def to_pyvista(self) -> Any:
        """A PolyData with the fields. It needs PyVista, which bale does not install."""
        sizes, is_polygon = np.diff(self.offsets), self["is_polygon"]
        cells = np.insert(np.arange(len(self.points)), self.offsets[:-1], sizes)
        in_polygon = np.repeat(is_polygon, sizes + 1)
        parts = {"lines": cells[~in_polygon], "faces": cells[in_polygon]}
        mesh = importlib.import_module("pyvista").PolyData(
            self.points, **{kind: part for kind, part in parts.items() if len(part)}
        )
        for name, values in self._arrays.items():
            if name in ("radius", "index"):
                mesh.point_data[name] = values
            elif name in ("depth", "color", "parent"):
                mesh.cell_data[name] = values[np.argsort(is_polygon, kind="stable")]
        return mesh

    def _repr_png_(self) -> bytes:
        return _picture("export", self.info["file"], {}, "output")

    def __repr__(self) -> str:
        return f"<bale.{type(self).__name__}: {self.info['segments']} segments and {self.info['polygons']} polygons>"


class Fractal(Drawing):
    """An L-system, given as a path or as text, with the options of `bale run` that shape it."""

    def __init__(self, model: Path, /, **options: Any) -> None:
        check_names(options, _OPTIONS.split(), ", which is for its save()")
        self._model = model if is_text(model) else os.path.abspath(model)
        self._options = options
        super().__init__(report("plan", [model], {**options, "no_output": True}))
        if "method" not in self.info:
            raise ArgumentError(
                f"{'this text' if is_text(model) else model} is not an L-system; bale.run takes any model"
            )

    def _load(self) -> dict[str, Array]:
        return _core.draw(request("plan", [self._model], self._options))

    def save(self, path: Path, /, *, progress: Progress = None, **options: Any) -> None:
        """Stores it as `bale run` does, or by the extension as `bale export` does. It need not fit in memory."""
        if os.fspath(path).endswith((".svg", ".ply", ".glb", ".obj", ".swc", ".csv")):
            with tempfile.TemporaryDirectory(dir=pathlib.Path(path).parent) as folder:
                whole = pathlib.Path(folder, "fractal.vtkhdf")
                self.save(whole, progress=progress)
                report("export", [whole], {**options, "output": path}, progress)
            return
        target = {"png": path, "no_output": True} if os.fspath(path).endswith(".png") else {"output": path}
        report("run", [self._model], {**self._options, **target, **options}, progress)

    def _repr_png_(self) -> bytes:
        return _picture("run", self._model, {**self._options, "no_output": True}, "png")


class Density:
    """A stored volume. `values[z, y, x]` is the length of line, or the count of points, in each voxel."""

    def __init__(self, info: dict[str, Any]) -> None:
        self.info = info
        self.corner: list[float] = info["corner"]  #: the low one, of the first voxel
        self.voxel_size: float = info["voxel_size"]

    @cached_property
    def values(self) -> Array:
        with files_lock():
            return _core.read_density(stored(self.info))["values"]

    def _repr_png_(self) -> bytes:
        return _picture("export", self.info["file"], {}, "output")
