"""Convex distance, against the nearest point of the Minkowski difference by non-negative least squares."""

import itertools

import bale as bl
import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial.transform import Rotation

PAIRS = 40
CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)), float)


def nearest_in(points):
    """Of their hull, to the origin. The least squares of (P w, sum w - 1) over w >= 0 are in ratio to its weights."""
    scale = np.abs(points).max() or 1
    weights = nnls(np.vstack([points.T / scale, np.ones(len(points))]), [0, 0, 0, 1], maxiter=10**4)[0]
    return weights @ points / weights.sum()


def shapes(random):
    """Each is its shape, the vertices of its core, and its radius."""
    cloud, round_ = random.normal(size=(12, 3)), bl.normalize(random.normal(size=(64, 3)))
    cores = {
        "cloud": cloud + 2,
        "round": round_,
        "flat": cloud * (1, 1, 0),
        "rod": cloud[:2],
        "point": cloud[:1],
        "sliver": cloud * (1, 1e-3, 1e-6),
    }
    return {name: (bl.hull(core), core, 0) for name, core in cores.items()} | {
        "box": (bl.box((0, -2, -0.5), (2, 2, 0.5)), CORNERS * (1, 2, 0.5) + (1, 0, 0), 0),
        "square": (bl.box((-1, -1, 0), (1, 1, 0)), CORNERS * (1, 1, 0), 0),
        "ball": (bl.sphere((0, 1, 0), 0.75), np.array([[0.0, 1, 0]]), 0.75),
    }


NAMES = list(shapes(np.random.default_rng(0)))


def poses(kind, random, a, b):
    rotations = Rotation.random(2 * PAIRS, random).as_matrix().reshape(2, PAIRS, 3, 3)
    positions = random.normal(size=(2, PAIRS, 3)) * {"far": 1e4, "nested": 0.05}.get(kind, 2)
    if kind == "aligned":  # faces, edges and planes coincide
        rotations = np.broadcast_to(
            Rotation.create_group("O").as_matrix()[random.integers(24, size=(2, PAIRS))], rotations.shape
        )
        positions = np.round(positions)
    if kind == "coplanar":
        rotations[1] = rotations[0]
        positions[1] = positions[0] + np.einsum("nij,nj->ni", rotations[0], positions[1] * (1, 1, 0))
    if kind == "nested":
        positions -= [rotations[0] @ a[1].mean(axis=0), rotations[1] @ b[1].mean(axis=0)]
    for i in range(PAIRS if kind == "touching" else 0):  # and from just within to just apart
        positions[0, i] += 20
        gap = nearest_in(difference(a[1], b[1], positions[:, i], rotations[:, i]))
        wanted = a[2] + b[2] + random.choice([-1, 0, 1]) * 10.0 ** random.integers(-14, -2)
        positions[0, i] -= gap * (1 - wanted / np.linalg.norm(gap))
    return positions, np.array(rotations)


def difference(a, b, positions, rotations):
    placed = [
        core @ rotation.T + position for core, position, rotation in zip((a, b), positions, rotations, strict=True)
    ]
    return (placed[0][:, None] - placed[1]).reshape(-1, 3)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kind", ["apart", "touching", "nested", "aligned", "coplanar", "far"])
def test_distances_and_points_are_those_of_an_exact_method(kind, dtype):
    random = np.random.default_rng(list(kind.encode()))
    all_shapes = shapes(random)
    for names in itertools.combinations_with_replacement(NAMES, 2):
        if names == ("round", "round") and kind == "touching":
            continue  # the exact method takes too long
        a, b = (all_shapes[name] for name in names)
        positions, rotations = (part.astype(dtype) for part in poses(kind, random, a, b))
        found = bl.convex_distance(a[0], b[0], *positions, *rotations)
        overlaps = bl.overlap(a[0], b[0], *positions, *rotations)
        assert np.array_equal(found.overlap, found.distance == 0) and np.array_equal(overlaps, found.overlap)
        for i in range(PAIRS):
            points = difference(a[1], b[1], positions[:, i].astype(float), rotations[:, i].astype(float))
            tolerance = 32 * np.finfo(dtype).eps * (np.abs(points).max() + np.abs(positions[:, i]).max() + 2)
            wanted = max(np.linalg.norm(nearest_in(points)) - a[2] - b[2], 0)
            assert abs(found.distance[i] - wanted) <= tolerance, (names, i)
            assert abs(np.linalg.norm(found.on_a[i] - found.on_b[i]) - wanted) <= tolerance, (names, i)
            for k, (shape, point) in enumerate(((a, found.on_a[i]), (b, found.on_b[i]))):
                own = shape[1] @ rotations[k, i].astype(float).T + positions[k, i] - point
                assert np.linalg.norm(nearest_in(own)) <= shape[2] + (1e3 if "sliver" in names else 4) * tolerance, (
                    names,
                    i,
                    k,
                )


@pytest.mark.parametrize("size", [1e-30, 1e30])
def test_any_scale_will_do(size):
    cube = bl.box((0, 0, 0), (size, size, size))
    found = bl.convex_distance(cube, cube, np.array([[4, 5, 0.5], [0.5, 1, 0]], np.float32) * np.float32(size))
    assert found.distance / np.float32(size) == pytest.approx([5, 0], rel=1e-6)


def test_a_pose_that_is_not_finite_gives_nan_and_harms_no_other():
    ball, cloud = bl.sphere((0, 0, 0), 1), np.random.default_rng(0).normal(size=(2000, 3))
    found = bl.convex_distance(ball, cloud, np.array([[np.nan, 0, 0], [0, np.inf, 0], [50, 0, 0]]))
    assert np.isnan(found.distance[:2]).all() and np.isnan(found.on_b[:2]).all() and not found.overlap.any()
    assert found.distance[2] == pytest.approx(np.linalg.norm(nearest_in(cloud - (50, 0, 0))) - 1, rel=1e-13)


def test_the_word_is_the_same_on_every_back_end_and_in_the_reference(bale):
    texts = {
        "h": "hull(vec(2, 0, 0), vec(0, 1, 0), vec(-1, 0, 1), vec(0, -1, 0))",
        "b": "box(vec(0, -1, -1), vec(size, 1, 0))",
        "s": "sphere(vec(1, 0, 0), size)",
    }
    model = "turtles 300; var size = uniform(0.5, 1.5)\n"
    model += "start { goto 3 * random_direction(); rotate random_direction(), id }\n"
    model += "".join(f"var {i}{j} = convex_distance({texts[i]}, {texts[j]})\n" for i in texts for j in texts)
    swarms = {backend: bl.Swarm(model, backend=backend) for backend in (*bale.backends(), "reference")}
    for name in (i + j for i in texts for j in texts):
        assert all(np.array_equal(swarms[backend][name], swarms["portable"][name]) for backend in bale.backends())
        assert swarms["reference"][name] == pytest.approx(swarms["portable"][name], abs=1e-12)
    swarm, kite = swarms["portable"], [(2, 0, 0), (0, 1, 0), (-1, 0, 1), (0, -1, 0)]
    frames = np.stack([swarm["heading"], swarm["left"], swarm["up"]], axis=2)
    assert bl.convex_distance(kite, kite, swarm["position"], a_rotation=frames).distance == pytest.approx(
        swarm["hh"], abs=1e-12
    )
    assert 0 < np.mean(swarm["bb"] == 0) < 1 or 0 < np.mean(swarm["ss"] == 0) < 1


@pytest.mark.parametrize("matrix", [2 * np.eye(3), -np.eye(3), [np.eye(3), np.zeros((3, 3))]])
def test_a_matrix_that_is_no_rotation_is_refused(matrix):
    ball = bl.sphere((0, 0, 0), 1)
    with pytest.raises(bl.ArgumentError, match="the rotation of b"):
        bl.overlap(ball, ball, b_rotation=matrix)
