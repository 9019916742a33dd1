"""Batch geometry for millions of independent turtles: swarms, L-systems, datasets, and kernels on your own arrays."""

from ._commands import command, open, run
from ._core import version as __version__
from ._datasets import Dataset
from ._fractals import Density, Drawing, Fractal
from ._geometry import (
    Separation,
    Shape,
    angle,
    bounce,
    box,
    convex_distance,
    cross,
    direction_to,
    distance,
    dot,
    hull,
    length,
    normalize,
    overlap,
    project,
    signed_angle,
    sphere,
    support,
    triangle_area,
    triangle_normal,
)
from ._kernels import Kernel
from ._messages import ArgumentError, BaleWarning, Error, FileError, ModelError
from ._requests import Grid
from ._runs import Run, Statistic
from ._swarms import Swarm

__all__ = [
    "ArgumentError",
    "BaleWarning",
    "Dataset",
    "Density",
    "Drawing",
    "Error",
    "FileError",
    "Fractal",
    "Grid",
    "Kernel",
    "ModelError",
    "Run",
    "Separation",
    "Shape",
    "Statistic",
    "Swarm",
    "__version__",
    "angle",
    "bounce",
    "box",
    "command",
    "convex_distance",
    "cross",
    "direction_to",
    "distance",
    "dot",
    "hull",
    "length",
    "normalize",
    "open",
    "overlap",
    "project",
    "run",
    "signed_angle",
    "sphere",
    "support",
    "triangle_area",
    "triangle_normal",
]
