"""The L-systems in data/ with parameters, chance or context, against what is known of them."""

import numpy as np
import pytest
from drawing import draw

UP = np.array([0, 1, 0])
UNCONFINED = ["--set", "ORGAN=1000", "--set", "SPREAD=1", "--set", "SKEW=0.25"]


def grow(bale, name, *options):
    return draw(bale, bale.root / f"data/{name}.l", "--precision", "f64", "--fields", "parent", *options)


def steps(drawing):
    segments = drawing.segments
    return segments[:, 1] - segments[:, 0]


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def angles(a, b):
    return np.arctan2(lengths(np.cross(a, b)), (a * b).sum(axis=-1))


def end_radii(drawing):
    return drawing.point_data["radius"][[line[-1] for line in drawing.lines]]


def forks(drawing):
    """The lines that meet at each fork of a binary tree: the parent, and its first and second child."""
    parents = drawing.line_data["parent"]
    first, second = np.argsort(parents, kind="stable")[1:].reshape(-1, 2).T
    assert len(first) > 1000 and np.array_equal(parents[first], parents[second])
    return parents[first], first, second


@pytest.mark.parametrize("seed", [0, 5])
def test_the_vessels_obey_murrays_law_at_every_fork(bale, seed):
    tree = grow(bale, "vessels", "--seed", seed, "--set", "LEAST=0.06", *UNCONFINED)
    parent, first, second = forks(tree)
    radii, step = end_radii(tree), steps(tree)[1:]  # the first line has two segments
    r, a, b = radii[parent], radii[first], radii[second]
    assert np.allclose(a**3 + b**3, r**3, rtol=1e-6, atol=0)
    assert np.allclose(lengths(step)[1:], 11 * radii[1:], rtol=1e-6, atol=0)
    # At the angles of least work, pulls of r^2 along the three vessels are in balance.
    pull = step * (radii**2 / lengths(step))[:, None]
    assert (lengths(pull[first] + pull[second] - pull[parent]) < 1e-5 * r**2).all()
    # No fork this wide can be stopped by LEAST, so its share is uniform.
    shares = ((a / r) ** 3)[r > 0.06 / 0.25 ** (1 / 3)]
    assert np.quantile(shares, [0, 0.25, 0.5, 0.75, 1]) == pytest.approx(np.linspace(0.5, 0.75, 5), abs=0.02)


def test_the_vessels_fill_their_organ(bale):
    points = grow(bale, "vessels").points
    places = np.random.default_rng(0).uniform(-20, 20, (2000, 3))
    distances = lengths(places[lengths(places) < 20, None] - points).min(axis=1)
    assert lengths(points).max() == pytest.approx(20) and np.quantile(distances, 0.9) < 6


def test_the_vessels_are_finished_at_the_least_radius(bale):
    tree, later = (grow(bale, "vessels", "--set", "LEAST=0.1", *UNCONFINED, "-n", depth) for depth in (40, 400))
    assert np.array_equal(tree.points, later.points)
    tips = np.delete(end_radii(tree), tree.line_data["parent"][1:])
    assert tips.min() >= 0.1 and tips.max() < 0.1 / 0.25 ** (1 / 3)
    assert (tips**3).sum() == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize("strong", [0.6, 0.8])
def test_the_sympodial_tree_obeys_leonardos_rule(bale, strong):
    tree = grow(bale, "sympodial", "-n", 11, "--set", f"STRONG={strong}", "--set", "LIFT=0")
    assert len(tree.lines) == 2**11 - 1
    parent, first, second = forks(tree)
    areas = end_radii(tree) ** 2
    assert np.allclose(areas[first] + areas[second], areas[parent], rtol=1e-6, atol=0)
    assert np.allclose(areas[first], strong * areas[parent], rtol=1e-6, atol=0)
    chords = np.array([tree.points[line[-1]] - tree.points[line[0]] for line in tree.lines])
    assert np.allclose(np.degrees(angles(chords[first], chords[second])), 66)
    assert np.allclose(np.degrees(angles(chords[first], chords[parent])), 66 * (1 - strong))


@pytest.mark.parametrize("lift", [0.035, -0.1])
def test_tropism_turns_each_segment_toward_the_light_by_the_sine_of_its_lean(bale, lift):
    tree = grow(bale, "sympodial", "-n", 8, "--set", f"LIFT={lift}")
    shoots = np.diff(tree.points[np.array(tree.lines[1:])], axis=1)
    before, after = shoots[:, :-1], shoots[:, 1:]
    lean = angles(before, UP)
    assert np.allclose(angles(after, UP), lean - lift * np.sin(lean), rtol=0, atol=1e-7)
    assert np.allclose(np.cross(before, after) @ UP, 0, atol=1e-12)


def test_the_firs_trunk_runs_straight_to_the_top_with_five_boughs_a_year(bale):
    fir = grow(bale, "monopodial", "-n", 9)
    depths = fir.by_segment("depth")
    trunk = fir.segments[depths == 0]
    assert np.abs(trunk[..., [0, 2]]).max() < 1e-9
    assert trunk[-1, 1, 1] == fir.points[:, 1].max() == pytest.approx(1.7 + sum(0.97**year for year in range(9)))
    on_trunk = (depths == 1) & (lengths(fir.segments[:, 0, [0, 2]]) < 1e-9)
    assert on_trunk.sum() == 5 * 8
    rise = np.radians(66)
    assert np.allclose(angles(steps(fir)[on_trunk], UP), rise + 0.045 * np.sin(rise))


def test_the_firs_sprays_are_level(bale):
    fir = grow(bale, "monopodial", "-n", 7, "--set", "DROOP=0")
    parents, depths = fir.line_data["parent"], fir.line_data["depth"]
    headings = np.array([fir.points[line[1]] - fir.points[line[0]] for line in fir.lines])
    headings /= lengths(headings)[:, None]
    shoots = (depths > 1) & (depths > depths[parents])
    assert depths.max() >= 3
    # A turn toward a level left keeps just the cosine of the heading's climb.
    assert np.allclose(headings[shoots] @ UP, np.cos(np.radians(48)) * (headings[parents[shoots]] @ UP))


def test_the_shrubs_buds_follow_their_weights(bale):
    shrub = grow(bale, "shrub", "--set", "STEMS=60", "-n", 72, "--set", "DEATH=9", "--set", "WOBBLE=0")
    ages = shrub.by_segment("color")
    shoots = np.bincount(ages.astype(int)) / 2
    # A bud leaves (5*2 + 2*3 + 2*1) / 9 = 2 more. From age 3 on, half of the buds die first.
    assert shoots[0] == 60 and shoots[2] / shoots[0] == pytest.approx(4, rel=0.15)
    assert shoots[4:12].sum() / shoots[3:11].sum() == pytest.approx(1, rel=0.1)


def test_a_greater_depth_grows_the_same_shrub_further(bale):
    young, old = (grow(bale, "shrub", "-n", depth).segments.reshape(-1, 6) for depth in (6, 7))
    assert 100 < len(young) < len(old)
    assert lengths(young[:, None] - old).min(axis=1).max() < 1e-9


def frond(size, least):
    """The stalks and leaves of the fern's A(size)."""
    if size <= least:
        return np.array([0, 1])
    return [2, 0] + 2 * frond(0.24 * size, least) + frond(0.92 * size, least)


@pytest.mark.parametrize(("fronds", "least"), [(9, 0.25), (1, 0.04)])
def test_the_fern_has_a_flat_hexagonal_leaf_at_each_tip(bale, fronds, least):
    fern = grow(bale, "fern", "--set", f"FRONDS={fronds}", "--set", f"LEAF={least}")
    assert [len(fern.segments), len(fern.polygons)] == (fronds * (frond(1, least) + [2, 0])).tolist()
    assert (fern.line_data["color"] == 0).all() and (fern.polygon_data["color"] == 1).all()
    leaves = fern.points[np.array(fern.polygons)]
    sides = np.diff(leaves, axis=1)
    sizes = lengths(sides[:, 0]) / 2
    assert 0.24 * least < sizes.min() and sizes.max() <= least
    assert np.allclose(lengths(sides) / sizes[:, None], [2, 2, 3, 3, 2])
    assert np.allclose(np.degrees(angles(sides[:, :-1], sides[:, 1:])), [24, 16, 148, 16])
    assert np.linalg.svd(sides, compute_uv=False)[:, 2].max() < 1e-12
    joints = fern.segments[:, 1]
    assert lengths(leaves[:, None, 0] - joints).min(axis=1).max() < 1e-9


@pytest.mark.parametrize("depth", [1, 2, 7, 12, 20])
def test_the_signal_climbs_one_internode_a_step(bale, depth):
    plant = grow(bale, "signal", "--set", "HEIGHT=12", "-n", depth)
    heights = {(0, 0, 0): 0}
    for start, end in plant.segments.tolist():
        heights[tuple(end)] = heights[tuple(start)] + 1
    height = np.array(list(heights.values())[1:])
    assert np.bincount(height)[1:].tolist() == [3 ** (k // 3) for k in range(12)]
    assert np.array_equal(plant.by_segment("color"), np.maximum(depth + 1 - height, 0))


@pytest.mark.parametrize("twist", [30, 77])
def test_the_logo_dragon_is_the_3d_dragon_turned_a_quarter(bale, twist):
    cpfg, logo = (grow(bale, name, "-n", 11, "--set", f"TWIST={twist}") for name in ("dragon3d", "dragon3d-logo"))
    x, y, z = cpfg.points.T
    assert len(x) == 2**11 + 1 and np.allclose(logo.points, np.column_stack([y, -x, z]), rtol=0, atol=1e-9)
