"""Reads a fractal's file with h5py, joining its parts."""

from pathlib import Path

import h5py
import numpy as np


class Drawing:
    """Cells are lists of indices into points. The cell arrays are split into line_data and polygon_data."""

    def __init__(self, path):
        with h5py.File(path) as file:
            root = file["VTKHDF"]
            self.attrs = dict(file["bale"].attrs)
            self.part_sizes = root["NumberOfPoints"][()]
            self.points = root["Points"][()]
            self.lines, self.polygons = self.cells(root["Lines"]), self.cells(root["Polygons"])
            self.point_data = {name: array[()] for name, array in root.get("PointData", {}).items()}
            counts = np.column_stack([root["Lines/NumberOfCells"], root["Polygons/NumberOfCells"]])
            is_line = np.repeat(np.tile([True, False], len(counts)), counts.ravel())
            cell_data = {name: array[()] for name, array in root.get("CellData", {}).items()}
            self.line_data = {name: array[is_line] for name, array in cell_data.items()}
            self.polygon_data = {name: array[~is_line] for name, array in cell_data.items()}

    def cells(self, group):
        offsets = np.split(group["Offsets"][int("Steps" in group.parent) :], np.cumsum(group["NumberOfCells"][()] + 1))
        ids = np.split(group["Connectivity"][()], np.cumsum(group["NumberOfConnectivityIds"]))
        first_points = np.cumsum(self.part_sizes) - self.part_sizes
        return [
            ids[part][start:end] + first
            for part, first in enumerate(first_points)
            for start, end in zip(offsets[part][:-1], offsets[part][1:], strict=True)
        ]

    @property
    def ends(self):
        """[segment, 2] indices into points."""
        return np.concatenate([np.column_stack([line[:-1], line[1:]]) for line in self.lines])

    @property
    def segments(self):
        """[segment, 2, 3]"""
        return self.points[self.ends]

    def by_segment(self, name):
        return np.repeat(self.line_data[name], [len(line) - 1 for line in self.lines])


def draw(bale, model, *options):
    """Runs a model, given by its path or its text, which must raise no warning."""
    if isinstance(model, str):
        Path("m.l").write_text(model)
        model = "m.l"
    assert bale("run", model, "-o", "m.vtkhdf", "--force", "--quiet", *options).stderr == ""
    return Drawing("m.vtkhdf")
