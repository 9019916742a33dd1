"""Walls, queries, and all else that only the scalar turtle follows. The numbers of cpfg's commands are cpfg's own."""

from pathlib import Path

import numpy as np
import pytest
from contents import make_dataset
from drawing import draw

BACKENDS = pytest.mark.parametrize("backend", ["auto", "reference"])
TREE = "angle: 25\nderivation length: 9\naxiom: A\nA --> F/(80)[+A]{.f(0.1).}-A\n"
CUBE = "".join(f"v {x} {y} {z}\n" for x in (-2, 2.5) for y in (-1, 4.5) for z in (-3, 1.5)) + (
    "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"
)
PATCH = """0 1 0 1 0 0
PRECISION S: 2 T: 3
CONTACT POINT X: 1 Y: 1 Z: 1
END POINT X: 3 Y: 5 Z: 7
HEADING X: 0 Y: 1 Z: 0
UP X: 0 Y: 0 Z: 1
SIZE: 4
Patch_1
TOP COLOR: 1 DIFFUSE: 0.00 BOTTOM COLOR: 1 DIFFUSE: 0.00
AL: ~ A: ~ AR: ~
L: ~ R: ~
BL: ~ B: ~ BR: ~
""" + "".join("  ".join(f"{1 + x} {1 + y} 1" for x in range(4)) + "\n" for y in range(4))


def exact(bale, model, backend="auto"):
    return draw(bale, model, "--precision", "f64", "--backend", backend)


def headings(drawing):
    """In radians, from +y toward +x."""
    steps = np.diff(drawing.segments, axis=1)[:, 0]
    return np.arctan2(steps[:, 0], steps[:, 1])


@BACKENDS
@pytest.mark.parametrize(
    ("lines", "axiom", "wanted"),
    [
        ("tropism: T: 1 0 0 E: 0.5\ntropism: T: -1 0 0 E: 0.2", "F", [0.3]),
        ("tropism: T: 1 0 0 A: 30 E: 0.5", "F", [0.4330]),
        ("tropism: T: 1 0 0 I: 2 E: 0.2", "F", [0.2]),
        ("tropism: T: 4 0 0 I: 2 E: 0.2", "F", [0.4]),
        ("Lsystem: 1\ntropism: T: 1 0 0 E: 3", "F", [2.046]),
        ("torque: T: 0 1 0\ntropism: T: 1 0 0 S: 0.1", "[@Ts(2, 0.3)F][@Ti(2)F][@Td(2, 0.2)F]F", [0.3, 0.1, -0.2, 0]),
        ("tropism direction: 1, 0, 0\ninitial elasticity: 0.5\ntropism: T: 1 0 0 E: 0.1", "FF", [0.1, 0.7017]),
    ],
)
def test_tropisms_turn_the_heading_as_in_cpfg(bale, backend, lines, axiom, wanted):
    assert headings(exact(bale, f"{lines}\naxiom: {axiom}\n", backend)) == pytest.approx(wanted, abs=5e-4)


@pytest.mark.parametrize(
    ("lines", "axiom", "answer"),
    [
        ("", "F(2)?P(9, 9, 9)", [0, 2, 0]),
        ("", "?L(9, 9, 9)", [-1, 0, 0]),
        ("", "?U(9, 9, 9)", [0, 0, -1]),
        ("", "F@M(3, 4)?P(9, 9, 9)", [3, 4, 0]),
        ("", "@R(0, 0, 2)?H(9, 9, 9)", [0, 0, 1]),
        ("", "/(30)@R(1, 0, 0)?U(9, 9, 9)", [0, 0, -1]),
        ("", "/(90)@Tf@R(0, 0, 0)?U(9, 9, 9)", [1, 0, 0]),
        ("", "@R(1, 0, 0, 0, 2, 0)?U(9, 9, 9)", [0, 1, 0]),
        ("torque: T: 1 0 0 E: 0.5", "F?U(9, 9, 9)", [-0.479, 0, -0.878]),
        ("tropism: T: 1 0 0 E: 0.2\ntorque: T: 0 1 0", "F/(90)F?U(9, 9, 9)", [0, 0, -1]),
        ("surface: s patch.s 2", "~s(3)?P(9, 9, 9)", [-3, 6, -9]),
        ("wall: sphere(vec(0, 0, 0), 1.5)", "FFF?P(9, 9, 9)", [0, 1.5, 0]),
        ("", "S?P(9, 9, 9)", [0, 5, 0]),
        ("environment display: before", "F?P(9, 9, 9)", [9, 9, 9]),
    ],
)
def test_a_query_is_filled_before_each_step(bale, lines, axiom, answer):
    Path("patch.s").write_text(PATCH)
    query = axiom[axiom.index("?") :][:2]
    rules = f"{query}(x, y, z) --> @M(x, y, z)G\nhomomorphism\nS --> F(5)\n"
    Path("m.l").write_text(f"{lines}\nderivation length: 1\naxiom: {axiom}\n{rules}")
    jump = bale("expand", "m.l").stdout.rpartition("@M(")[2].partition(")")[0]
    assert [float(number) for number in jump.split(",")] == pytest.approx(answer, abs=1e-3)


@BACKENDS
@pytest.mark.parametrize(
    ("shape", "depth_in"),
    [
        ("sphere(vec(0, 1, 0), SIZE)", lambda p: 4 - np.linalg.norm(p - [0, 1, 0], axis=-1)),
        ("box(vec(0, 0, -1), vec(SIZE, 5, 1))", lambda p: np.minimum(p - [0, 0, -1], [4, 5, 1] - p).min(axis=-1)),
        ("cylinder(vec(0, 0, 0), vec(0, 1, 0), 1.5)", lambda p: 1.5 - np.hypot(p[..., 0], p[..., 2])),
        ('mesh("cube.obj")', lambda p: np.minimum(p - [-2, -1, -3], [2.5, 4.5, 1.5] - p).min(axis=-1)),
        ('spheres("balls.csv")', lambda p: 3 - np.minimum(*(np.linalg.norm(p - [0, y, 0], axis=-1) for y in (0, 4)))),
    ],
)
def test_a_wall_cuts_the_free_tree_where_it_first_leaves(bale, backend, shape, depth_in):
    Path("cube.obj").write_text(CUBE)
    Path("balls.csv").write_text("x,y,z,radius\n0,0,0,3\n0,4,0,3\n")
    bare = TREE.replace("{.f(0.1).}", "")
    free = draw(bale, bare, "--precision", "f64", "--fields", "parent")
    walled = exact(bale, f"#define SIZE 4\nwall: {shape}\n{bare}", backend)
    wanted, is_whole = [], []
    for line, parent in zip(free.lines, free.line_data["parent"], strict=True):
        goes_on = parent < 0 or is_whole[parent]
        for start, end in zip(free.points[line[:-1]], free.points[line[1:]], strict=True):
            way = np.linspace(start, end, 2001)
            within = np.append(depth_in(way) > -1e-9, False).argmin()
            if goes_on and within > 1:
                wanted.append([start, way[within - 1]])
            goes_on &= within == len(way)
        is_whole.append(goes_on)
    assert 10 < len(wanted) < len(free.segments) and walled.segments == pytest.approx(np.array(wanted), abs=1e-3)
    assert depth_in(exact(bale, f"#define SIZE 4\nwall: {shape}\n{TREE}", backend).points).min() > -1e-9


def test_what_a_wall_drops_is_not_derived(bale):
    Path("m.l").write_text("wall: box(vec(-9, 0, -9), vec(9, 5.5, 9))\naxiom: A\nA --> F[+(1)A]-(1)A\n")
    assert bale.json("run", "m.l", "-n", 55)["segments"] == 2**6 - 1


def test_a_wall_may_differ_between_samples_and_its_file_is_an_input(bale):
    Path("cube.obj").write_text(CUBE)
    Path("m.l").write_text('wall: mesh("cube.obj")\naxiom: F(9)\n')
    bale("run", "m.l")
    assert "cube.obj" in bale.json("info", "m.vtkhdf")["inputs"]
    Path("m.l").write_text("#define R 1\nwall: sphere(vec(9, 0, 0), R)\naxiom: @M(9, 0, 0)F(99)\n")
    d = make_dataset(bale, "m.l --count 5 --vary R=1:5")
    assert d["geometry/points"][1::2, 1] == pytest.approx(d["params/R"])


@BACKENDS
def test_surfaces_spheres_and_discs_are_polygons(bale, backend):
    Path("patch.s").write_text(PATCH)
    Path("leaf.obj").write_text("v 0 0 0\nv 1 2 0\nv 0 2 3\nf 1 2 3\n")
    model = "surface: s patch.s 2\nsurface: l leaf.obj 2\naxiom: !(0.5)F[~s(1, 2, 3)]~l@O@c(4)^(90)f@o(6)\n"
    drawing = exact(bale, model, backend)
    *patch, leaf, sphere, disc, flat = (drawing.points[polygon] for polygon in drawing.polygons)
    assert np.shape(patch) == (6, 4, 3) and np.ptp(patch, axis=(0, 1)) == pytest.approx([1.5, 3, 0])
    assert leaf == pytest.approx(np.array([[0, 1, 0], [2, 5, 0], [0, 5, 6]]))
    assert sphere.tolist() == [[0, 1, 0]]
    assert np.linalg.norm(disc - sphere, axis=1) == pytest.approx(2) and not disc[:, 2].any()
    assert np.linalg.norm(flat - sphere, axis=1) == pytest.approx(3) and not flat[:, 2].any()
    assert [drawing.point_data["radius"][polygon[0]] for polygon in drawing.polygons[-4:]] == [0, 0.25, 2, 3]


@pytest.mark.parametrize(("cut", "expected"), [("SIZE: 4", "SIZE:"), ("4 4 1", "a number"), ("END", "END POINT")])
def test_a_broken_surface_is_shown_in_its_own_file(bale, cut, expected):
    Path("patch.s").write_text(PATCH.replace(cut, ""))
    Path("m.l").write_text("surface: s patch.s 1\naxiom: ~s\n")
    message = bale("run", "m.l", status=1).stderr
    assert message.startswith("patch.s:") and f"expected {expected}" in message


@BACKENDS
@pytest.mark.parametrize(("considered", "segments"), [("B", 1), ("B[]", 0)])
def test_cpfg_passes_over_brackets_that_are_not_considered(bale, backend, considered, segments):
    model = f"Lsystem: 1\nconsider: {considered}\nderivation length: 1\naxiom: G[A]B\nA > B --> F\n"
    assert len(exact(bale, model, backend).segments) == 1 + segments


def test_such_a_plant_is_the_same_however_it_is_divided(bale):
    lines = "wall: sphere(vec(0, 9, 0), 13)\ntropism: T: 0 -1 0 A: 20 E: 0.1\n"
    Path("m.l").write_text(lines + TREE.replace("-A", "@O(0.1)-A"))
    command = ["run", "m.l", "-n", 18]
    digest = bale.json(*command, "--threads", 1)["digest"]
    for shard in range(3):
        bale(*command, "--shard", f"{shard}/3", "-o", f"{shard}.vtkhdf")
    assert bale.json("merge", "0.vtkhdf", "1.vtkhdf", "2.vtkhdf", "-o", "all.vtkhdf")["digest"] == digest
