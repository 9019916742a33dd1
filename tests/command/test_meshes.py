"""Meshes and sets in the files that people have, and the walls in a run's file."""

import itertools
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.image import imread

# An L-shaped prism of volume 3, whose ends are not convex.
OUTLINE = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
VERTICES = [(x, y, z) for z in (0, 1) for x, y in OUTLINE]
SIDES = [[k, (k + 1) % 6, (k + 1) % 6 + 6, k + 6] for k in range(6)]
FACES = [[2, 1, 0, 5, 4, 3], [8, 9, 10, 11, 6, 7], *SIDES]
TRIANGLES = [
    [f[0], f[k], f[k + 1]] for f in ([3, 2, 1, 0, 5, 4], [9, 10, 11, 6, 7, 8], *SIDES) for k in range(1, len(f) - 1)
]
FILLED = """\
turtles 4000
steps 20
wall mesh("m.mesh") bounce
start { goto random_point(free) }
step { move 3 * random_direction() }
"""


def obj(vertices=VERTICES, faces=FACES, corner=lambda i: i + 1):
    lines = ["# exported", "mtllib a.mtl", "o prism", *(f"v {x} {y} {z}" for x, y, z in vertices), "vn 0 0 1", "s off"]
    return "\n".join(lines + ["f " + " ".join(str(corner(i)) for i in face) for face in faces]).encode()


def ply(order, faces=FACES):
    form = {"": "ascii", "<": "binary_little_endian", ">": "binary_big_endian"}[order]
    header = (
        f"ply\nformat {form} 1.0\ncomment made here\nelement vertex 12\nproperty double x\nproperty uchar red\n"
        f"property float y\nproperty short z\nelement face {len(faces)}\nproperty list uchar int vertex_indices\n"
        "property float quality\nend_header\n"
    )
    rows = [("dBfh", [x, 255, y, z]) for x, y, z in VERTICES] + [(f"B{len(f)}if", [len(f), *f, 0.5]) for f in faces]
    body = [
        struct.pack(order + kinds, *row) if order else f"{' '.join(map(str, row))}\n".encode() for kinds, row in rows
    ]
    return header.encode() + b"".join(body)


def binary_stl():
    facets = [struct.pack("<12fH", 0, 0, 0, *(x for i in t for x in VERTICES[i]), 0) for t in TRIANGLES]
    return b"solid, as some programs start it".ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def text_stl():
    loops = ["".join("  vertex {:e} {:e} {:e}\n".format(*VERTICES[i]) for i in t) for t in TRIANGLES]
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid a b\n{facets}endsolid\n".encode()


FORMS = {
    "obj": obj(),
    "obj from Windows": b"\xef\xbb\xbf" + obj(corner=lambda i: f"{i + 1}//1").replace(b"\n", b"\r\n"),
    "obj counting back": obj(corner=lambda i: i - 12),
    "obj facing any way": obj(faces=[face[:: 1 if k % 3 else -1] for k, face in enumerate(FACES)]),
    "text ply": ply(""),
    "little ply": ply("<"),
    "big ply": ply(">"),
    "text stl": text_stl(),
    "binary stl": binary_stl(),
}


def run(bale, mesh, model=FILLED, *options, status=0):
    Path("m.mesh").write_bytes(mesh)
    Path("m.turtle").write_text(model)
    return bale("run", "m.turtle", "--quiet", *options, status=status).stderr


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_mesh_holds_turtles_evenly(bale, form):
    assert run(bale, FORMS[form]) == ""
    with h5py.File("m.vtkhdf") as file:
        for frame in file["turtles/position"]:
            counts = np.histogramdd(frame, bins=(2, 2, 1), range=[(0, 2), (0, 2), (0, 1)])[0].ravel()
            assert counts[:3].sum() == 4000 and np.all(np.abs(counts[:3] - 4000 / 3) < 130)


def test_a_mesh_far_away_keeps_its_digits(bale):
    far = [(x + 1e9, y, z) for x, y, z in VERTICES]
    assert run(bale, obj(far)) == ""
    with h5py.File("m.vtkhdf") as file:
        x = file["turtles/position"][-1, :, 0] - 1e9
    assert 0 < x.min() < 0.01 and 1.99 < x.max() < 2


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        (obj(faces=FACES[1:]), "is open: triangle"),
        (obj([(0.5, -1, 0.5), *VERTICES[1:3], (1, -2, 0.4), *VERTICES[4:]]), "crosses itself"),
        (obj(faces=[*FACES, [0, 1, 12]]), "face 8 has a vertex that does not exist"),
        (obj().replace(b"v 2 1 0", b"v 2 1,5 0"), "m.mesh, line 6: '1,5' is not a number"),
        (obj().replace(b"v 2 1 0", b"v 2 nan 0"), "vertex 2 is not finite"),
        (obj(faces=[]), "has no faces"),
        (ply("<")[:-9], "cut short"),
        (ply("").replace(b"vertex 12", b"vertex 4000000000"), "cut short"),
        (text_stl()[:-200], "cut short"),
        (binary_stl()[:-1], "wrong length"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mesh_is_refused_with_its_place(bale, mesh, cause):
    message = run(bale, mesh, status=1)
    assert cause in message and "m.mesh" in message and not list(Path().glob("*.vtkhdf"))


def test_a_free_space_with_no_volume_is_refused(bale):
    message = run(bale, obj(), FILLED + "obstacle sphere(vec(1, 1, 0), 3) bounce\n", status=1)
    assert "m.turtle:4:" in message and "no volume" in message


def boxes(*corners):
    """Each from its low corner and its high one."""
    vertices = [(x, y, z) for low, high in corners for x, y, z in itertools.product(*zip(low, high, strict=True))]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return obj(vertices, [[8 * k + i for i in face] for k in range(len(corners)) for face in faces])


PERIODIC = "wall box(vec(0, 0, 0), vec(4, 4, 4)) wrap\n"
EACH_ENGINE = pytest.mark.parametrize("engine", ["--precision f64", "--precision f32", "--backend reference"])


@EACH_ENGINE
@pytest.mark.parametrize(
    ("bodies", "crossings"),
    [
        ([((0, 0, 1), (2, 2, 3))], 2),
        ([((2, 0, 1), (4, 2, 3))], 2),
        ([((0, 0, 1), (4, 2, 3))], 1),
        ([((-1, 0, 1), (3, 2, 3))], 1),
        ([((1, 0, 1), (2, 2, 3)), ((2, 0, 1), (3, 2, 3))], 3),
        ([((1, 0, 1), (2, 2, 3)), ((2, 0.1, 1.1), (3, 1.9, 2.9))], 3),
    ],
)
def test_faces_on_a_seam_or_on_each_other_are_met_once(bale, bodies, crossings, engine):
    model = f"""{PERIODIC}turtles 99
        steps 10
        var n = 0
        wall mesh("m.mesh") pass {{ n += 1 }}
        start {{ goto vec(3.5, uniform(0.2, 1.8), uniform(1.2, 2.8)) }}
        step {{ fd 0.8 * sign(id - 49.5) }}"""
    assert run(bale, boxes(*bodies), model, "--fields", "n", *engine.split()) == ""
    with h5py.File("m.vtkhdf") as file:
        assert set(file["turtles/n"][-1]) == {2 * crossings}


@EACH_ENGINE
def test_no_turtle_wraps_into_a_mesh(bale, engine):
    model = f"""{PERIODIC}turtles 300
        steps 200
        wall mesh("m.mesh") pass {{ bounce }}
        mean within = inside(mesh("m.mesh"), pos)
        start {{ goto vec(3, 3, 3.5) }}
        step {{ move 0.6 * random_direction() }}"""
    assert run(bale, boxes(((0, 0, 1), (2, 2, 3))), model, *engine.split()) == ""
    with h5py.File("m.vtkhdf") as file:
        assert file["stats/within/mean"][-1] == 0


def test_bodies_that_overlap_or_tear_are_refused(bale):
    assert "crosses itself" in run(bale, boxes(((0, 0, 0), (2, 2, 2)), ((1, 0, 0), (3, 2, 2))), status=1)
    torn = PERIODIC + 'obstacle mesh("m.mesh") bounce'
    assert "wider along x" in run(bale, boxes(((-1, 1, 1), (3.5, 3, 3))), torn, status=1)


def test_a_changed_mesh_is_not_merged(bale):
    run(bale, obj(), FILLED, "--shard", "0/2")
    run(bale, obj([(2 * x, y, z) for x, y, z in VERTICES]), FILLED, "--shard", "1/2")
    assert "input" in bale("merge", "-o", "m.vtkhdf", "m.0-of-2.vtkhdf", "m.1-of-2.vtkhdf", status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z,radius\n1,2,3,0.5\n4,5,6,1.5\n",
        "R (um);Z;Centre_X;cy;kind\n0,5;3;1;2;a\n1,5;6;4;5;b\n",
        "1 2 3 .5\n4 5 6 1.5\n",
    ],
)
def test_a_set_has_the_rows_of_its_table(bale, text):
    Path("s.csv").write_text(text)
    run(bale, b"", 'shape s = spheres("s.csv")\nobstacle s bounce\nmean row = which(s, vec(4, 5, 7.4))\n')
    with h5py.File("m.vtkhdf") as file:
        assert file["stats/row/mean"][-1] == 1
        assert np.array_equal(file["walls/rounds"][:, 1:5], [[1, 2, 3, 0.5], [4, 5, 6, 1.5]])


def test_exported_walls_have_their_areas(bale):
    model = (
        FILLED + "obstacle sphere(vec(0.5, 0.5, 0.5), 0.25) bounce\n"
        "obstacle box(vec(1.2, 0.2, 0.2), vec(1.7, 0.6, 0.5)) stop\n"
    )
    run(bale, obj(), model, "--turtles", 9)
    bale("export", "m.vtkhdf", "--walls", "-o", "walls.csv")
    rows = np.genfromtxt("walls.csv", delimiter=",", names=True)
    areas = np.zeros(3)
    for cell in np.unique(rows["cell"]):
        own = rows[rows["cell"] == cell]
        points = np.c_[own["x"], own["y"], own["z"]]
        areas[int(own["wall"][0])] += np.linalg.norm(np.cross(points, np.roll(points, 1, 0)).sum(0)) / 2
    assert np.allclose(areas, [14, np.pi / 4, 0.94], rtol=0.01)


def test_a_picture_has_walls_if_asked(bale):
    run(bale, obj(), FILLED, "--turtles", 3)
    drawn = []
    for more in ([], ["--walls"]):
        bale("export", "m.vtkhdf", "-o", "m.png", "--image", 100, "--force", *more)
        picture = imread("m.png")
        drawn.append((picture != picture[0, 0]).any(axis=2).mean())
    assert drawn[0] + 0.1 < drawn[1]
