"""Geometry on the caller's arrays, with no copy.

Vectors have the shape (n, 3), or (3,) for one that is the same in every row. Arrays are all float32 or all float64,
with any strides. `out` may be one of the inputs. Angles are in degrees.
"""

from __future__ import annotations  # which keeps help() short

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._messages import ArgumentError
from ._requests import Array, doubles


def dot(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    return _core.batch("dot", (a, b), out)[0]


def cross(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    return _core.batch("cross", (a, b), out)[0]


def length(a: ArrayLike, *, out: Array | None = None) -> Array:
    return _core.batch("length", (a,), out)[0]


def distance(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    return _core.batch("distance", (a, b), out)[0]


def normalize(a: ArrayLike, *, out: Array | None = None) -> Array:
    """Zero gives zero."""
    return _core.batch("normalize", (a,), out)[0]


def direction_to(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    """The unit vector from a toward b."""
    return _core.batch("direction_to", (a, b), out)[0]


def project(a: ArrayLike, onto: ArrayLike, *, out: Array | None = None) -> Array:
    """The part of a that lies along `onto`."""
    return _core.batch("project", (a, onto), out)[0]


def bounce(a: ArrayLike, normal: ArrayLike, *, out: Array | None = None) -> Array:
    """Reverses the part of a that lies along the normal."""
    return _core.batch("bounce", (a, normal), out)[0]


def angle(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    """From 0 to 180."""
    return _core.batch("angle", (a, b), out)[0]


def signed_angle(a: ArrayLike, b: ArrayLike, axis: ArrayLike, *, out: Array | None = None) -> Array:
    """Negative where a turns toward b clockwise, as seen from the tip of the axis."""
    return _core.batch("signed_angle", (a, b, axis), out)[0]


def triangle_normal(a: ArrayLike, b: ArrayLike, c: ArrayLike, *, out: Array | None = None) -> Array:
    return _core.batch("triangle_normal", (a, b, c), out)[0]


def triangle_area(a: ArrayLike, b: ArrayLike, c: ArrayLike, *, out: Array | None = None) -> Array:
    return _core.batch("triangle_area", (a, b, c), out)[0]


class Shape:
    """A convex shape, from `box`, `sphere` or `hull`."""

    def __init__(self, kind: str, numbers: Array) -> None:
        self._kind, self._numbers = kind, numbers
        self._shape = _core.shape(kind[0], numbers)

    def __reduce__(self) -> tuple[type, tuple[str, Array]]:
        return Shape, (self._kind, self._numbers)

    def __repr__(self) -> str:
        return f"<bale.Shape: a {self._kind}>"


def _point(name: str, values: ArrayLike) -> Array:
    point = doubles(name, values)
    if point.shape != (3,):
        raise ArgumentError(f"'{name}' must have the shape (3,), not {point.shape}")
    return point


def box(low: ArrayLike, high: ArrayLike) -> Shape:
    return Shape("box", np.append(_point("low", low), _point("high", high)))


def sphere(centre: ArrayLike, radius: float) -> Shape:
    return Shape("sphere", np.append(_point("centre", centre), float(radius)))


def hull(vertices: ArrayLike) -> Shape:
    """The convex hull of any points. It prepares them for queries, so keep it."""
    points = doubles("vertices", vertices)
    if points.shape[1:] != (3,):
        raise ArgumentError(f"'vertices' must have the shape (n, 3), not {points.shape}")
    return Shape("hull", points.copy())


def _prepared(shape: Shape | ArrayLike) -> object:
    return (shape if isinstance(shape, Shape) else hull(shape))._shape


def support(shape: Shape | ArrayLike, directions: ArrayLike, *, out: Array | None = None) -> Array:
    """The farthest point along each direction, of a shape or of some vertices."""
    return _core.batch("support", (directions,), out, _prepared(shape))[0]


class Separation(NamedTuple):
    distance: Array  #: 0 where the shapes overlap
    on_a: Array  #: the nearest points; or where they overlap, one point that they share
    on_b: Array
    overlap: Array  #: true where they touch, too


def _pose(name: str, position: ArrayLike, rotation: ArrayLike | None) -> tuple[object, ...]:
    matrices = (
        np.eye(3)
        if rotation is None
        else np.asarray(rotation, np.float64 if isinstance(rotation, list | tuple) else None)
    )
    if matrices.ndim > 3 or matrices.shape[-2:] != (3, 3):
        raise ArgumentError(f"'{name}' must have the shape (n, 3, 3) or (3, 3), not {matrices.shape}")
    return position, matrices[..., 0], matrices[..., 1], matrices[..., 2]


def convex_distance(
    a: Shape | ArrayLike,
    b: Shape | ArrayLike,
    a_position: ArrayLike = (0, 0, 0),
    b_position: ArrayLike = (0, 0, 0),
    a_rotation: ArrayLike | None = None,
    b_rotation: ArrayLike | None = None,
) -> Separation:
    """For each row's poses, in which a shape's point p lies at `rotation @ p + position`."""
    poses = _pose("a_rotation", a_position, a_rotation) + _pose("b_rotation", b_position, b_rotation)
    gap, on_a, on_b, overlaps = _core.batch("convex_distance", poses, None, _prepared(a), _prepared(b))
    return Separation(gap, on_a, on_b, overlaps != 0)


def overlap(
    a: Shape | ArrayLike,
    b: Shape | ArrayLike,
    a_position: ArrayLike = (0, 0, 0),
    b_position: ArrayLike = (0, 0, 0),
    a_rotation: ArrayLike | None = None,
    b_rotation: ArrayLike | None = None,
) -> Array:
    """Only the `overlap` of `convex_distance`, which is faster."""
    poses = _pose("a_rotation", a_position, a_rotation) + _pose("b_rotation", b_position, b_rotation)
    return np.asarray(_core.batch("overlap", poses, None, _prepared(a), _prepared(b))[0] != 0)
