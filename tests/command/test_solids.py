"""A sample's solids in each of its forms, against known areas and volumes; and its crossings, window and patches."""

from pathlib import Path

import numpy as np
import pytest
from contents import make_dataset
from drawing import draw
from matplotlib.image import imread

TWIG = "axiom: !(4)F(10)[+(90)!(0.5)F(10)]F(10)\n"
# A cone of radii 3 and 1 and length 8, which leans.
CONE = "axiom: &(25)+(15)!(6)F(0)!(2)F(8)\n"
CONE_VOLUME, CONE_SIDE = np.pi * 8 * 13 / 3, np.pi * 4 * np.hypot(8, 2)
TANGLE = (
    "derivation length: 8\naxiom: A(1)\n"
    "A(r) --> !(r)F(9*r)/(ran(360))[+(70+ran(40))A(r*0.86)@O(0.1)][-(70+ran(40))A(r*0.81)]\n"
)


def volume(d, array="voxels", full=1):
    return d[array][0].sum(dtype=float) / full * d["spacing"][0].prod()


@pytest.mark.parametrize("method", ["instancing", "batches", "string"])
def test_a_branch_starts_with_its_own_radius_and_an_axis_tapers(bale, method):
    drawing = draw(bale, "axiom: !(4)F[+(9)!(1)F[[!(0.5)F]!(3)F]]!(2)F\n", "--method", method)
    assert drawing.point_data["radius"].tolist() == [2, 2, 0.5, 0.5, 0.25, 0.25, 1.5, 1.5, 2, 1]


@pytest.mark.parametrize(
    ("model", "wanted"),
    [
        (CONE, CONE_VOLUME),
        (TWIG, np.pi * (80 + 0.25**2 * 8)),
        ("axiom: f(3)@O(2)\n", 4 * np.pi / 3),
        ("initial line width: 2\naxiom: &(20)F(5)+(90)F(5)\n", 10 * np.pi + np.pi / 3 - 4 / 3),
    ],
)
def test_a_mask_has_the_volume_of_its_solids(bale, model, wanted):
    assert volume(make_dataset(bale, "m.l --count 1 --voxels 250", model)) == pytest.approx(wanted, rel=0.01)
    coarse = make_dataset(bale, "m.l --count 1 --voxels 24 --partial-volume", model)
    assert volume(coarse, full=255) == pytest.approx(wanted, rel=0.01)
    assert len(np.unique(coarse["voxels"])) > 10


def test_a_partial_volume_is_the_same_in_slabs(bale):
    words = "m.l --count 1 --partial-volume --voxel-size 0.25 --voxels "
    whole, in_slabs = (make_dataset(bale, words + size, CONE)["voxels"][0] for size in ("60", "1020x1020x60"))
    assert whole.any() and np.array_equal(whole, in_slabs[:, 480:540, 480:540])


def test_points_on_a_cone_are_even_and_have_its_normals(bale):
    model = CONE.replace("&(25)+(15)", "") + "\n"
    d = make_dataset(bale, "m.l --count 1 --points 50000 --surface", model.replace("F(8)", "F(8)f(9)@O(4)f(9)@c(6)"))
    points, normals, parts = d["points"][0], d["normals"][0], d["point_part"][0]
    assert (parts == 0).mean() == pytest.approx(CONE_SIDE / (CONE_SIDE + 25 * np.pi), rel=0.01)
    (x, y, z), on_side = points[parts == 0].T, normals[parts == 0]
    assert np.hypot(x, z) == pytest.approx(3 - y / 4, abs=1e-5)
    assert (y < 4).mean() == pytest.approx(5 / 8, abs=1e-3) and abs(np.arctan2(x, z).mean()) < 0.03
    outward = np.column_stack([x, np.hypot(x, z) / 4, z])
    assert on_side == pytest.approx(outward / np.linalg.norm(outward, axis=1)[:, None], abs=1e-5)
    on_sphere = d["point_cell"][0] == 1
    assert points[on_sphere] == pytest.approx([0, 17, 0] + 2 * normals[on_sphere], abs=1e-5)
    assert set(parts[d["point_cell"][0] > 0]) == {2}


def test_no_point_is_within_a_solid_and_a_joint_has_its_share(bale):
    d = make_dataset(bale, "m.l --count 1 --points 50000 --surface", TWIG)
    assert np.hypot(*d["points"][0, :, ::2].T).min() > 1.999
    assert (d["point_cell"] == 1).mean() == pytest.approx(4 / 84, rel=0.03)
    x, y, _ = make_dataset(bale, "m.l --count 1 --points 50000 --surface", "axiom: !(2)F(5)+(90)F(5)\n")["points"][0].T
    assert ((x > 0) & (y > 5)).mean() == pytest.approx(np.pi / (21 * np.pi - 4), rel=0.03)


def test_a_leaf_is_filled_in_every_form(bale):
    model = "angle: 90\naxiom: {.f(4)+f(4)+f(2)+f(2)-f(2)+f(2)}\n"  # three quarters of a square
    words = "m.l --count 1 --points 9000 --surface --image 400 --voxels 400x400x3 --window -5,-1,-1:1,5,1"
    d = make_dataset(bale, words, model)
    assert d["images"].sum() / 255 * (6 / 400) ** 2 == pytest.approx(12, rel=0.015)
    assert d["voxels"][0].sum(axis=(1, 2)) * (6 / 400) ** 2 == pytest.approx([0, 12, 0], rel=0.015)
    x, y, _ = d["points"][0].T
    assert np.histogram2d(x, y, 2)[0].ravel() == pytest.approx([0, 3000, 3000, 3000], rel=0.05, abs=9)
    assert (d["point_part"] == 1).all() and (np.abs(d["normals"][0, :, 2]) == 1).all()


@pytest.mark.parametrize("tilt", [0, 40, 75, 90])
def test_a_cone_has_one_outline_in_a_mask_an_image_and_a_picture(bale, tilt):
    model = f"axiom: +(20)&({tilt})!(6)F(0)!(2)F(4)!(2)F(4)\n"
    d = make_dataset(bale, "m.l --count 1 --image 200 --voxels 200 --window -8,-5,-10:8,11,6", model)
    shadow = d["voxels"][0].any(axis=0)[::-1]
    assert np.abs(d["images"][0, 0] / 255 - shadow).sum() < 0.03 * shadow.sum()
    assert d["images"].sum() / 255 == pytest.approx(shadow.sum(), rel=0.02)  # voxels miss a sharp rim
    bale("run", "m.l", "--png", "m.png", "--camera", "front", "--image", 400, "--light", "--force")
    seen = imread("m.png").min(axis=2) < 0.9
    fullness = [mask.sum() / mask.any(axis=0).sum() / mask.any(axis=1).sum() for mask in (seen, shadow)]
    assert fullness[0] == pytest.approx(fullness[1], rel=0.03)


def test_centerlines_are_thin_and_lie_in_the_mask(bale):
    d = make_dataset(bale, "m.l --count 3 --voxels 64 --centerlines --points 999", TANGLE)
    assert (d["centerlines"] <= d["voxels"]).all()
    d = make_dataset(bale, "m.l --count 1 --voxels 40 --centerlines --window -9.9,0,-5.1:10.1,20,4.9", TWIG)
    assert d["centerlines"].sum() == pytest.approx(40 + 20, abs=2)


def gaps(d, sample):
    """Between the surfaces of each two segments that share no point, by brute force."""
    points, radii = (d[f"geometry/{name}"][slice(*d["geometry/point_range"][sample])] for name in ("points", "radius"))
    cells = slice(*d["geometry/cell_range"][sample])
    starts = d["geometry/starts"][cells][d["geometry/closed"][cells] == 0]
    along = np.linspace(points[starts], points[starts + 1], 24, axis=1)
    step = along[:, -1] - along[:, 0]
    offsets = along[:, None] - along[None, :, :1]
    shares = np.clip((offsets * step[None, :, None]).sum(-1) / (step**2).sum(-1)[None, :, None], 0, 1)
    distances = np.linalg.norm(offsets - shares[..., None] * step[None, :, None], axis=-1).min(-1)
    ends = along[:, [0, -1]]
    shares_point = (ends[:, None, :, None] == ends[None, :, None]).all(-1).any((2, 3))
    return np.where(shares_point, np.inf, np.minimum(distances, distances.T) - radii[starts] - radii[starts, None])


def test_crossings_are_counted_and_a_clearance_leaves_none(bale):
    free = make_dataset(bale, "m.l --count 6", TANGLE)
    counted = np.array([[np.tril(gaps(free, i) < most).any(axis=1).sum() for most in (0, 0.02)] for i in range(6)])
    assert (
        counted.sum() > 40 and (counted[:, 0] <= free["crossings"]).all() and (free["crossings"] <= counted[:, 1]).all()
    )
    pruned = make_dataset(bale, "m.l --count 6 --clearance 0.5", TANGLE)
    assert min(gaps(pruned, i).min() for i in range(6)) >= 0.5 and not pruned["crossings"].any()
    assert 0.5 < len(pruned["geometry/points"]) / len(free["geometry/points"]) < 1


def test_the_thinner_is_pruned_with_all_that_grows_from_it(bale):
    thin, thick = "[+(90)!(0.2)F(2)@O(0.3)-(90)F(4)-(90)F(4)[+(9)F@O]{.f+(9)f}]", "F(9)@O(1)"
    d = make_dataset(bale, "m.l --count 1 --clearance 0", f"axiom: !(1)F{thin}{thick}\n")
    assert d["geometry/points"][:, :2].tolist() == [
        [0, 0],
        [0, 1],
        [0, 1],
        [-2, 1],
        [-2, 5],
        [0, 1],
        [0, 10],
        [-2, 1],
        [0, 10],
    ]
    assert d["geometry/parent"].tolist() == [-1, 0, 0, -1, -1]


def test_short_segments_and_narrow_forks_are_no_crossings(bale):
    model = "angle: 10\nderivation length: 1\naxiom: !(2)S[+S][-S]\nS --> " + "F(0.2)&(1)" * 60
    assert make_dataset(bale, "m.l --count 1", model)["crossings"] == 0
    assert len(make_dataset(bale, "m.l --count 1 --clearance 0.3", model)["geometry/points"]) == 183


@pytest.mark.parametrize(
    ("axiom", "clearance", "crossings", "segments"),
    [
        ("!(1.2)F[F[F[F[F]]]]", 1, 0, 5),
        ("!(2)F(5)[+(0.5)F(100)][-(0.5)F(100)]", 0.5, 1, 2),
        ("!(0.4)F(3)[+(90)F(2)-(90)F(2)-(90)!(0.3)F(4)]F(6)", 2, 1, 4),
    ],
)
def test_crossings_follow_the_shape_and_not_how_it_is_written(bale, axiom, clearance, crossings, segments):
    assert make_dataset(bale, "m.l --count 1", f"axiom: {axiom}\n")["crossings"] == crossings
    pruned = make_dataset(bale, f"m.l --count 1 --clearance {clearance}")
    assert len(pruned["geometry/points"]) - len(pruned["geometry/starts"]) == segments


@pytest.mark.parametrize(("how", "norm"), [("box", np.inf), ("sphere", 2)])
def test_surface_points_are_normalised_and_in_no_order(bale, how, norm):
    d = make_dataset(bale, f"m.l --count 1 --points 9000 --surface --normalize {how}", "axiom: !(2)F(9)@O(6)\n")
    assert 0.85 < np.linalg.norm(d["points"][0], norm, axis=1).max() < 1.000001
    assert d["point_part"][0, :1000].mean() == pytest.approx(d["point_part"].mean(), abs=0.1)


def test_a_window_is_the_same_for_every_sample(bale):
    d = make_dataset(bale, "m.l --count 4 --voxels 10x20x5 --image 30x10 --window -1,0,-1:1,2,4", TANGLE)
    assert (d["spacing"] == [0.2, 0.1, 1]).all() and np.allclose(d["origin"], [-0.9, 0.05, -0.5])
    assert (d["image_centre"] == [0, 1, 1.5]).all() and (d["pixel_size"] == 0.2).all() and d["clipped"].all()


def test_patches_have_fractaldbs_brightness_and_flips_share_a_split(bale):
    words = "--search 2d --classes 12 --count 96 --min-fill 0.2 --jitter 0.2 --image 362 --normalize axes --patch 3"
    d = make_dataset(bale, words + " --flips --split 50,50,0")
    images = d["images"].reshape(2, 4, 12, 362, 362)
    assert set(np.unique(images)) == {0, 127} and 21 < images.mean() < 31
    for flip, axes in enumerate([(), -2, -1, (-2, -1)]):
        assert np.array_equal(images[:, flip], np.flip(images[:, 0], axes))
    assert (d["flip"].reshape(2, 4, 12) == np.arange(4)[:, None]).all()
    for name in ("class", "split", "seed"):
        assert not np.diff(d[name].reshape(2, 4, 12), axis=1).any()
    assert np.array_equal(make_dataset(bale, words)["images"][:24], images[:, 0].reshape(24, 1, 362, 362))


@pytest.mark.parametrize("command", ["run m.l", "run m.l --no-output --png m.png", "dataset m.l --count 1"])
def test_widths_that_dwarf_lengths_are_warned_of(bale, command):
    Path("m.l").write_text(
        "derivation length: 6\naxiom: A(1, 10)\nA(l, w) --> !(w)F(l)[+(30)A(l*0.6, w*0.7)]A(l*0.9, w*0.7)\n"
    )
    assert "a line is 10 wide" in bale(*command.split()).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--surface", "--surface needs --points"),
        ("--points 9 --surface", "the lines have no width"),
        ("--centerlines", "--centerlines needs --voxels"),
        ("--window 0,0,0:1,1,1", "--window needs --image or --voxels"),
        ("--voxels 8 --window 0,2,0:1,1,1", "its y goes from 2 down to 1"),
        ("--voxels 8 --window 0,0,0:1,1,0", "side along z"),
        ("--voxels 8 --voxel-size 1 --window 0,0,0:1,1,1", "cannot go with it"),
        ("--clearance -1", "a distance from 0"),
        ("--image 8 --patch 3", "--patch does not apply to an L-system"),
    ],
)
def test_bad_settings_name_the_cause_and_leave_nothing(bale, words, message):
    Path("m.l").write_text("axiom: F\n")
    assert message in bale("dataset", "m.l", "--count", 1, *words.split(), "-o", "d", status=2).stderr
    assert not Path("d").exists()
