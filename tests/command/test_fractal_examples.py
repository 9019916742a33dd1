"""The L-systems in data/ and in the docs, against what is known of them."""

import re
from pathlib import Path

import numpy as np
import pytest
from drawing import draw
from manual import PAGES, blocks_of

# The segment count at depth n, and a depth at which it passes 1e12.
EXAMPLES = {
    "koch": (lambda n: 4**n, 20),
    "dragon": (lambda n: 2**n, 40),
    "levy": (lambda n: 2**n, 40),
    "hilbert2d": (lambda n: 4**n - 1, 20),
    "hilbert3d": (lambda n: 8**n - 1, 14),
    "sierpinski": (lambda n: 6 * 4**n, 19),
    "bush": (lambda n: 1 + sum(3**forks * shoot_length(n - forks) for forks in range(1, n + 1)), 25),
    "dragon3d": (lambda n: 2**n, 40),
}


def shoot_length(age):
    s = t = 0
    for _ in range(age):
        s, t = 1 + t, s + t
    return 1 + s


def example(bale, name):
    return bale.root / f"data/{name}.l"


def draw_example(bale, name, depth, *options):
    return draw(bale, example(bale, name), "-n", depth, "--precision", "f64", *options)


def complex_points(drawing):
    assert not drawing.points[:, 2].any()
    return drawing.points[:, 0] + 1j * drawing.points[:, 1]


# These have their tests in test_plant_examples.py.
PLANTS = ["dragon3d-logo", "fern", "monopodial", "shrub", "signal", "sympodial", "vessels"]


def test_every_example_is_listed(bale):
    assert {path.stem for path in bale.root.glob("data/*.l")} == {*EXAMPLES, *PLANTS}


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_plan_agrees_with_the_drawing(bale, name):
    drawing = draw(bale, example(bale, name), "--precision", "f64")
    plan = bale.json("plan", example(bale, name), "--precision", "f64")
    points, segments = drawing.points, drawing.segments
    assert 1e4 <= len(segments) == plan["segments"] == EXAMPLES[name][0](plan["depth"]) <= 1e6
    assert np.allclose(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1), 1, rtol=0, atol=1e-9)
    assert [plan[key] for key in ("points", "lines", "polygons")] == [
        len(points),
        len(drawing.lines),
        len(drawing.polygons),
    ]
    assert plan["bounds"] == pytest.approx(np.column_stack([points.min(0), points.max(0)]).ravel(), abs=1e-9)
    assert plan["file_size"] == pytest.approx(Path("m.vtkhdf").stat().st_size, rel=0.2)
    if len(drawing.lines) == 1:
        assert plan["end"] == pytest.approx(points[-1], abs=1e-9)
    for direction in np.random.default_rng(1).normal(size=(4, 3)):
        support = bale.json("plan", example(bale, name), "--support", ",".join(map(str, direction)))["support"]
        assert direction @ support == pytest.approx((points @ direction).max(), abs=1e-9)
        assert np.linalg.norm(points - support, axis=1).min() < 1e-9


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_trillion_segments_are_planned_and_a_window_is_drawn(bale, name):
    count, depth = EXAMPLES[name]
    plan = bale.json("plan", example(bale, name), "-n", depth)
    assert plan["segments"] == count(depth) > 1e12
    window = draw_example(bale, name, depth, "--range", "1e12:1000000000500").segments
    low, high = np.reshape(plan["bounds"], (3, 2)).T
    assert len(window) == 500 and (window > low - 1e-3).all() and (window < high + 1e-3).all()
    assert np.allclose(np.linalg.norm(window[:, 1] - window[:, 0], axis=1), 1, rtol=0, atol=1e-5)


def test_the_koch_curve_is_four_copies_of_itself(bale):
    z, turn = np.array([0, 1 + 0j]), np.exp(1j * np.pi / 3)
    for _ in range(5):
        side, rest = z[-1], z[1:]
        z = np.concatenate([z, side + turn * rest, side * (1 + turn) + rest / turn, 2 * side + rest])
    assert np.abs(complex_points(draw_example(bale, "koch", 5)) - z).max() < 1e-10
    plan = bale.json("plan", example(bale, "koch"), "-n", 20)
    assert plan["end"] == pytest.approx([3**20, 0, 0], abs=1e-4)
    assert plan["bounds"] == pytest.approx([0, 3**20, 0, 3**20 / 12**0.5, 0, 0], abs=1e-4)


@pytest.mark.parametrize(("depth", "first"), [(12, 0), (40, 10**12), (62, 2**62 - 4096)])
def test_the_dragon_turns_as_folded_paper_does(bale, depth, first):
    z = complex_points(draw_example(bale, "dragon", depth, "--range", f"{first}:{first + 4096}"))
    quarter_turns = [(k ^ k >> 1).bit_count() for k in range(first, first + 4096)]  # the Gray code's ones
    assert np.array_equal(np.diff(z), np.array([1j, -1, -1j, 1])[np.array(quarter_turns) % 4])


def test_the_dragon_never_repeats_an_edge(bale):
    middles = draw_example(bale, "dragon", 14).segments.mean(axis=1)
    assert len(np.unique(middles, axis=0)) == 2**14


def test_the_levy_curve_turns_by_the_count_of_ones(bale):
    steps = np.diff(complex_points(draw_example(bale, "levy", 10)))
    eighths = np.array([2 + 10 - 2 * k.bit_count() for k in range(2**10)])
    assert np.abs(steps - np.exp(1j * np.pi / 4 * eighths)).max() < 1e-12


@pytest.mark.parametrize(("name", "dimensions", "depth"), [("hilbert2d", 2, 6), ("hilbert3d", 3, 4)])
def test_a_hilbert_curve_visits_each_lattice_point_once(bale, name, dimensions, depth):
    points = draw_example(bale, name, depth).points
    assert np.array_equal(points, points.round())
    cells = (points - points.min(axis=0)).astype(int)[:, :dimensions]
    assert len(np.unique(cells, axis=0)) == len(points) == 2 ** (dimensions * depth) and cells.max() == 2**depth - 1
    for level in range(1, depth):  # it fills each smaller box before it leaves
        boxes = (cells >> level).reshape(-1, 2 ** (dimensions * level), dimensions)
        assert (boxes == boxes[:, :1]).all()


def test_the_sierpinski_tetrahedron_has_its_corners_and_edges(bale):
    segments = draw_example(bale, "sierpinski", 4).segments
    axes = np.array([[0, 1, 0], [-(0.75**0.5), 0.5, 0], [-(12**-0.5), 0.5, -((2 / 3) ** 0.5)]])
    exact = segments @ np.linalg.inv(axes)
    lattice = exact.round().astype(int)
    assert np.abs(exact - lattice).max() < 1e-5  # the dihedral angle is a parameter, so f32
    assert len(np.unique(lattice.sum(axis=1), axis=0)) == 6 * 4**4
    assert len(np.unique(lattice.reshape(-1, 3), axis=0)) == 2 * 4**4 + 2
    i, j, k = lattice.reshape(4**4, 12, 3).min(axis=1).T
    assert not (i & j | j & k | k & i).any() and (i + j + k).max() == 15  # Pascal's pyramid, modulo 2


def test_the_bush_thins_and_changes_colour_at_each_fork(bale):
    bush = draw_example(bale, "bush", 5)
    forks = bush.by_segment("depth")
    assert np.array_equal(bush.by_segment("color"), forks)
    assert np.allclose(bush.point_data["radius"][bush.ends[:, 1]], (1.35 - 0.15 * forks) / 2)
    assert len(bush.polygons) == sum(3**n for n in range(1, 6)) and (bush.polygon_data["color"] == 16).all()


@pytest.mark.parametrize("twist", [30, 77])
def test_the_3d_dragon_leaves_the_plane_and_keeps_its_ends(bale, twist):
    points = draw_example(bale, "dragon3d", 12, "--set", f"TWIST={twist}").points
    assert points[-1] == pytest.approx([0, 64, 0], abs=1e-10)
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    assert spread[2] > 0.15 * spread[0]


def test_the_docs_lsystems_run(bale):
    models = [block.text for page in PAGES for block in blocks_of(page) if block.language == "lsystem"]
    assert models
    for model in models:
        Path("m.l").write_text(model)
        entries = re.findall(r"^(\w[^\s{:]*) *\{", model, re.M)  # of a Fractint collection
        for options in [("--entry", entry) for entry in entries] or [()]:
            assert bale("run", "m.l", "--no-output", "--quiet", *options).stderr == "", model
