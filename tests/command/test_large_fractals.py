"""Windows, levels of detail, growth and box counts, and pictures of fractals that could never be stored."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from contents import SELECTIONS, assert_same, verified, write_models
from drawing import Drawing, draw
from matplotlib.image import imread

DRAGON = "angle: 90\naxiom: FX\nX --> X+YF+\nY --> -FX-Y\n"


@pytest.fixture(autouse=True)
def models(bale):
    write_models()
    Path("dragon.l").write_text(DRAGON)


def lit(name):
    picture = imread(name)
    return np.abs(picture - np.array([16, 18, 27]) / 255).max(axis=2) > 0.1


@pytest.mark.parametrize("words", SELECTIONS)
def test_no_division_of_the_work_changes_a_selection(bale, words):
    command = ["run", *words.split()]
    digest = bale.json(*command, "-o", "whole.vtkhdf", "--threads", 1)["digest"]
    for shard in range(3):
        bale(*command, "--shard", f"{shard}/3", "-o", f"{shard}.vtkhdf", "--threads", 3)
    bale("merge", "-o", "merged.vtkhdf", "2.vtkhdf", "0.vtkhdf", "1.vtkhdf")
    bale("merge", "--copy", "--compress", "-o", "copy.vtkhdf", "merged.vtkhdf")
    for name in ("merged.vtkhdf", "copy.vtkhdf"):
        assert_same(name, "whole.vtkhdf")
        assert verified(bale, name) == digest
    for backend in bale.backends()[1:]:
        assert bale.json(*command, "--no-output", "--digest", "--backend", backend)["digest"] == digest
    other = [*command, "-o", "whole.vtkhdf", "--resume", "--window", "-9,-9,-9:9,9,9"]
    assert "from another run" in bale(*other, status=1).stderr


def test_a_window_of_a_huge_curve_is_that_of_its_start(bale):
    window = ["--window", "-30.5,-20.5,0:30.5,20.5,0", "--fields", "index"]
    huge, small = (draw(bale, DRAGON, "-n", n, "--precision", "f64", *window) for n in (60, 20))
    assert len(small.segments) > 1000 and np.array_equal(huge.segments, small.segments)
    assert np.array_equal(huge.point_data["index"], small.point_data["index"])


@pytest.mark.parametrize(
    "rules, depth", [("axiom: F--F--F\nF --> F+F--F+F", 30), ("axiom: F+F+F+F+F+F+\nF --> +F-F-F+", 37)]
)
def test_a_huge_closed_curve_closes(bale, rules, depth):
    Path("closed.l").write_text(f"angle: 60\n{rules}\n")
    assert np.abs(bale.json("plan", "closed.l", "-n", depth)["end"]).max() < 1e-4


def test_a_mesh_far_from_the_origin_keeps_its_shape_in_gltf(bale):
    Path("far.l").write_text("angle: 90\naxiom: f(1e12)F+F\n")
    bale("run", "far.l", "--precision", "f64")
    bale("export", "far.vtkhdf", "-o", "far.glb")
    data = Path("far.glb").read_bytes()
    header = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    box = np.array([header["accessors"][0]["min"], header["accessors"][0]["max"]])
    assert np.allclose(box[:, :2], [[-0.5, -0.5], [0.5, 0.5]], atol=0.1)
    assert header["nodes"][0]["translation"][1] == pytest.approx(float(np.float32(1e12)) + 0.5, abs=0.1)


def test_a_run_does_not_write_over_what_an_export_made(bale):
    Path("poster.svg").write_text("<svg/>")
    assert "bale export makes .svg" in bale("run", "dragon.l", "-o", "poster.svg", "--force", status=2).stderr
    assert Path("poster.svg").read_text() == "<svg/>"


def test_a_shorter_series_leaves_no_frame_of_the_longer(bale):
    for depth in (5, 2):
        bale("run", "dragon.l", "-n", depth, "--growth", "--all-frames", "--image", 32, "--png", "f.png", "--force")
    assert len(list(Path().glob("f.*.png"))) == 3


@pytest.mark.parametrize("corners", ["0,0,0 1,1,0 1,0,1 0,1,1", "0,0,0 1,0,0 0,1,0 0,0,1"])
def test_the_boxes_of_an_ifs_line_up_with_its_parts(bale, corners):
    maps = "".join(f".5 0 0 0 .5 0 0 0 .5 {c.replace(',', ' ')} .25\n" for c in corners.split())
    Path("tetrahedron.ifs").write_text(f"t (3D) {{\n{maps}}}")
    assert bale.json("measure", "tetrahedron.ifs")["dimension"] == pytest.approx(2, abs=0.01)


def test_resuming_replaces_no_frame_that_the_run_did_not_draw(bale):
    Path("f.0002.png").write_text("precious")
    bale("run", "dragon.l", "-n", 3, "--growth", "--all-frames", "--png", "f.png", "--resume", status=1)
    assert Path("f.0002.png").read_text() == "precious"


def test_what_has_no_detail_left_is_not_given_a_dimension(bale):
    Path("tree.l").write_text("angle: 25\naxiom: A\nA --> F[+A][-A]\n")
    assert "try a smaller depth" in bale("measure", "tree.l", "-n", 45, status=2).stderr


def test_polygons_are_measured_only_down_to_their_size(bale):
    corners = "[A(s/2)][f(s/2)A(s/2)][+f(s/2)-A(s/2)]"
    Path("gasket.l").write_text(
        f"angle: 90\naxiom: A(1)\nA(s) --> {corners}\nhomomorphism\nA(s) --> {{.f(s).+f(s).+f(s).}}\n"
    )
    assert bale.json("measure", "gasket.l", "-n", 7)["box_sizes"][-1] == 2**-7


@pytest.mark.parametrize("name", ["none.vtkhdf", "none.csv", "none.png"])
def test_an_export_of_an_empty_window_says_so_once(bale, name):
    bale("run", "dragon.l", "-n", 6)
    assert bale("export", "dragon.vtkhdf", "--window", "90,90,0:99,99,0", "-o", name).stderr.count("nothing lies") == 1


def test_less_detail_is_one_line_through_points_of_the_curve(bale):
    whole, coarse = draw(bale, DRAGON, "-n", 16), draw(bale, DRAGON, "-n", 16, "--detail", 20, "--fields", "index")
    assert len(coarse.lines) == 1 and 200 < len(coarse.points) < 3000
    assert np.array_equal(coarse.points, whole.points[coarse.point_data["index"]])


def test_a_subtree_that_ends_where_it_starts_is_a_point(bale):
    model = "angle: 90\nderivation length: 1\naxiom: F(9)AF(9)\nA --> F+F+F+F+\n"
    assert draw(bale, model, "--detail", 2).points[:, 1].tolist() == [0, 9, 9, 18]


def test_polygons_alone_are_pruned_too(bale):
    carpet = "angle: 90\naxiom: A\nA --> [AfA+f-A]\nf --> ff\nhomomorphism\nA --> [{.g.+g.}]\n"
    assert len(draw(bale, carpet, "-n", 35, "--window", "-3.5,0,0:0,3.5,0").polygons) == 9
    assert 1000 < len(draw(bale, carpet, "-n", 35, "--detail", 2**28).segments) < 1e5


def test_a_stored_fractal_gives_the_same_window(bale):
    window = ["--window", "-3,2,-9:4,9,9"]
    bale("run", "leaves.l", "--parts", 3, "-o", "whole.vtkhdf")
    bale("export", "whole.vtkhdf", *window, "-o", "cut.vtkhdf")
    wanted = draw(bale, Path("leaves.l"), *window)
    with h5py.File("cut.vtkhdf") as file:
        found = file["VTKHDF/Points"][()]
        assert (file["VTKHDF/Types"][()] != 4).sum() == len(wanted.polygons) > 0
    assert np.array_equal(np.unique(found, axis=0), np.unique(wanted.points, axis=0))


@pytest.mark.parametrize("model", ["dragon.l -n 50", "tree.l"])
def test_an_empty_window_gives_an_empty_file_and_says_so(bale, model):
    command = ["run", *model.split(), "--window", "1e9,0,0:2e9,1,1", "--force"]
    assert "nothing in this window" in bale(*command, "-o", "m.vtkhdf").stderr
    assert verified(bale, "m.vtkhdf") and not Drawing("m.vtkhdf").lines
    assert "nothing lies in the window" in bale(*command, "--no-output", "--png", "m.png", "--image", 20).stderr
    assert not lit("m.png").any()


@pytest.mark.parametrize(
    "words", ["--detail 1", "--window -1e9,-1e9,0:1e9,1e9,0", "--detail 1 --no-output --png m.png"]
)
def test_too_much_is_refused_with_a_detail_that_fits(bale, words):
    message = bale("run", "dragon.l", "-n", 50, *words.split(), status=2).stderr
    detail = re.search(r"--detail (\S+) would fit", message)[1]
    planned = bale.json("plan", "dragon.l", "-n", 50, "--detail", detail)
    assert planned["estimate"] and (planned["fits"] or "--png" in words) and not list(Path().glob("dragon.*hdf"))


@pytest.mark.parametrize("model", ["leaves.l", "tree.l --angle 20", "context.l --angle 20", "dragon.l --detail 3"])
def test_each_step_of_a_growth_is_the_fractal_of_its_depth(bale, model):
    grown = draw(bale, Path(model.split()[0]), *model.split()[1:], "-n", 6, "--growth", "--fields", "index")
    bale("merge", "--copy", "m.vtkhdf", "-o", "copy.vtkhdf")
    assert verified(bale, "copy.vtkhdf") == grown.attrs["digest"].decode()
    assert_same("copy.vtkhdf", "m.vtkhdf")
    ends = np.cumsum(grown.part_sizes)
    for depth in range(1, 7):
        bale("run", *model.split(), "-n", depth, "--fields", "index", "-o", "one.vtkhdf", "--force")
        step = Drawing("one.vtkhdf")
        assert np.array_equal(grown.points[ends[depth - 1] : ends[depth]], step.points)
        for name, array in step.point_data.items():
            assert np.array_equal(grown.point_data[name][ends[depth - 1] : ends[depth]], array)
    bale("export", "m.vtkhdf", "--frame", 3, "-o", "3.csv")
    assert len(Path("3.csv").read_text().splitlines()) == 1 + grown.part_sizes[3]


def test_frames_share_a_camera(bale):
    Path("m.l").write_text("axiom: FA\nA --> FA\n")
    bale("run", "m.l", "-n", 3, "--growth", "--png", "m.png", "--all-frames", "--image", 200, "--camera", "front")
    heights = [np.flatnonzero(lit(f"m.000{i}.png").any(axis=1)) for i in range(4)]
    assert len({rows[-1] for rows in heights}) == 1 and np.diff([len(rows) for rows in heights]) == pytest.approx(
        47, abs=1
    )
    assert "m.0000.png" in bale("export", "m.vtkhdf", "--all-frames", "-o", "m.png", status=1).stderr
    bale("run", "walk.turtle", "--png", "w.png", "--all-frames", "--image", 99)
    areas = [lit(path).sum() for path in sorted(map(str, Path().glob("w.*.png")))]
    assert len(areas) == 4 and 0 < areas[0] < areas[1] < areas[3]


def test_a_picture_with_less_detail_looks_like_the_whole(bale):
    bale("run", "dragon.l", "-n", 18, "--png", "small.png", "--image", 200)
    for threads in (1, 3):
        bale(
            "run", "dragon.l", "-n", 50, "--no-output", "--png", f"{threads}.png", "--image", 200, "--threads", threads
        )
    assert Path("1.png").read_bytes() == Path("3.png").read_bytes()
    assert (lit("1.png") != lit("small.png")).sum() < 0.08 * lit("small.png").sum()


def test_a_large_plant_is_framed_as_its_file_is(bale):
    Path("m.l").write_text("axiom: A(1)\nA(s) --> F(s)[+(ran(60))A(s*0.8)]/(ran(360))-(20)A(s*0.8)\n")
    command = ["run", "m.l", "-n", 22, "--image", 100, "--camera", "front"]
    bale(*command, "--png", "stored.png")
    bale(*command, "--no-output", "--png", "drawn.png")
    assert (lit("drawn.png") != lit("stored.png")).sum() < 0.05 * lit("stored.png").sum()


def test_a_zoom_far_from_the_origin_stays_sharp(bale):
    """The curve comes again, after moves that f64 could add only to the nearest 64."""
    far = "f(1e9)+(31)f(3e17)+(180)f(3e17)+(149)"
    for name, axiom in [("near", "f(1e9)"), ("far", far)]:
        Path("m.l").write_text(DRAGON.replace("axiom: ", f"axiom: {axiom}"))
        window = "-20,999999980,0:20,1000000020,0"
        bale("run", "m.l", "-n", 30, "--no-output", "--png", f"{name}.png", "--image", 200, "--window", window)
    assert lit("near.png").mean() > 0.1 and (lit("near.png") != lit("far.png")).mean() < 0.002


@pytest.mark.parametrize("stored", [False, True])
def test_a_window_is_the_view(bale, stored):
    Path("m.l").write_text("angle: 90\naxiom: F(1e6)-F(9)\n")
    bale(
        "run",
        "m.l",
        *["--no-output"] * (not stored),
        "--png",
        "m.png",
        "--image",
        100,
        "--window",
        "-1,999997,-1:3,1000001,1",
        "--radius",
        0.04,
    )
    seen = lit("m.png")
    assert seen[25:, 24:26].all() and seen[24:26, 25:].all() and seen.sum() < 400


def test_colors_follow_the_map_the_range_and_the_logarithm(bale):
    Path("m.l").write_text("axiom: f(1)F(9)F(90)\n")

    def along(*options):
        bale("run", "m.l", "--png", "m.png", "--force", "--image", 106, "--color", "y", "--radius", 2, *options)
        return imread("m.png")[92:12:-1, 53]

    grey, fixed, log = (along("--colormap", "gray", *more) for more in ([], ["--color-range", "0:50"], ["--log"]))
    assert np.ptp(grey, axis=1).max() < 0.05 and (np.diff(grey[:, 0]) >= 0).all() and grey[-1, 0] > 2 * grey[0, 0]
    assert np.ptp(fixed[-1] - grey[-1]) < 0.05 and fixed[0, 0] > grey[0, 0] and log[0, 0] > 1.5 * grey[0, 0]
    red, _, blue = along("--colormap", "coolwarm").T
    assert blue[0] > red[0] and red[-1] > blue[-1]


def test_an_svg_has_the_lines_and_polygons_of_what_is_flat(bale):
    Path("m.l").write_text("angle: 90\naxiom: F(2)-F[{.f+f}]@O(0.5)\n")
    bale("run", "m.l")
    bale("export", "m.vtkhdf", "-o", "m.svg", "--color", "none")
    path, polygon, circle = ElementTree.parse("m.svg").getroot()[1]
    points = np.array(re.findall(r"[-\d.]+", path.get("d") + " " + polygon.get("points")), float).reshape(-1, 2)
    unit = 4 * float(circle.get("r"))
    assert (points - points[0]) / unit == pytest.approx(
        np.array([0, 0, 0, -2, 1, -2, 1, -2, 2, -2, 2, -3]).reshape(-1, 2), abs=0.01
    )
    bale("run", "tree.l", "-n", 5)
    assert "not flat" in bale("export", "tree.vtkhdf", "-o", "t.svg", status=2).stderr and not Path("t.svg").exists()


@pytest.mark.parametrize(
    ("model", "dimension"),
    [
        ("koch.l -n 9", np.log(4) / np.log(3)),
        ("koch.l -n 30", np.log(4) / np.log(3)),
        ("sierpinski.l -n 8", 2),
        ("hilbert3d.l -n 6", 3),
    ],
)
def test_known_dimensions_are_measured(bale, model, dimension):
    found = bale.json("measure", *f"{bale.root}/data/{model}".split())
    assert found["dimension"] == pytest.approx(dimension, abs=0.03)
    assert found["dimension_range"][0] <= found["dimension"] <= found["dimension_range"][1]
    assert set(found["fitted_sizes"]) <= set(found["box_sizes"])


@pytest.mark.parametrize("model", ["bent.l -n 9", "maps.csv --points 30000", "walk.turtle"])
def test_boxes_are_counted_as_by_brute_force_in_a_model_and_its_file(bale, model):
    bale("run", *model.split(), "-o", "m.vtkhdf")
    found = bale.json("measure", "m.vtkhdf")
    assert found == bale.json("measure", *model.split(), "--threads", 3)
    with h5py.File("m.vtkhdf") as file:
        points = file["turtles/position"][-1].astype(float) if "turtles" in file else None
    if points is None:
        points = np.linspace(*Drawing("m.vtkhdf").segments.astype(float).transpose(1, 0, 2), 2000).reshape(-1, 3)
    for size, count in zip(found["box_sizes"], found["box_counts"], strict=True):
        boxes = np.minimum(
            (points - points.min(axis=0)) // size, np.maximum(np.ceil(np.ptp(points, axis=0) / size) - 1, 0)
        )
        assert len(np.unique(boxes @ [1, 2**16, 2**32])) == pytest.approx(count, rel=0.005)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run dragon.l -n 9 --window 0,0,0:1,-1,1", "its y goes from 0 down to -1"),
        ("run dragon.l -n 9 --detail 0", "--detail takes a length"),
        ("run dragon.l -n 9 --detail 1 --fields parent", "cannot store each one's parent"),
        ("run dragon.l -n 9 --growth --shard 0/2", "one part for each depth"),
        ("run dragon.l -n 9 --growth --density 8", "takes no --fields, --parts or --growth"),
        ("run dragon.l -n 9 --png m.png --all-frames", "frames only with --growth"),
        ("run dragon.l -n 9 --png m.png --log --color-range 0:1", "must start above 0"),
        ("run dragon.l -n 9 --png m.png --colormap jet", "viridis, inferno"),
        ("run walk.turtle --window 0,0,0:1,1,1", "it needs --png"),
        ("run maps.csv --detail 1", "does not apply to an IFS"),
    ],
)
def test_bad_usage_names_the_cause_and_writes_nothing(bale, words, message):
    before = set(Path().iterdir())
    assert message in bale(*words.split(), status=2).stderr and set(Path().iterdir()) == before
