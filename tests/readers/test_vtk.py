"""Files open in vtkHDFReader. VTK_PYTHON names a Python that has it."""

import os
import resource
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest


def read(path, pieces=1, script_name="read_with_vtk.py"):
    script = Path(__file__).with_name(script_name)
    done = subprocess.run([os.environ["VTK_PYTHON"], script, path, str(pieces), "seen.npz"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return np.load("seen.npz")


@pytest.mark.parametrize(
    ("options", "pieces"),
    [
        ("--fields speed,quaternion,up", 1),
        ("--turtles 1e5 --precision f64", 1),
        ("--turtles 1e5 --parts 3 --fields speed", 2),
        ("--turtles 1 --parts 2", 2),
        ("--steps 0 --keep 9", 1),
    ],
)
def test_every_frame_opens(bale, assert_reader_saw, options, pieces):
    bale("run", "walk.turtle", *options.split())
    assert_reader_saw("walk.vtkhdf", read("walk.vtkhdf", pieces))


def test_a_divided_swarm_and_its_shards_open(bale, assert_reader_saw, run_divided):
    arguments = ["walk.turtle", "--fields", "speed", "--turtles", 20_000]
    bale("run", *arguments, "-o", "whole.vtkhdf")
    shard = run_divided("m.vtkhdf", *arguments)
    assert_reader_saw("whole.vtkhdf", read("m.vtkhdf"))
    assert_reader_saw(shard, read(shard))


def test_an_unfinished_file_opens(bale, assert_reader_saw):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000_000, 12_000_000))

    bale("run", "walk.turtle", "--turtles", "1e5", "--every", 1, status=1, preexec_fn=limit)
    assert_reader_saw("walk.partial.vtkhdf", read("walk.partial.vtkhdf"))


def test_an_empty_shard_opens(bale):
    bale("run", "walk.turtle", "--turtles", 1, "--shard", "0/3", "-o", "a.vtkhdf")
    bale("run", "walk.turtle", "--turtles", 1, "--shard", "2/3", "-o", "b.vtkhdf")
    assert 0 in [read(name, 1, "read_whole_with_vtk.py")["count"] for name in ("a.vtkhdf", "b.vtkhdf")]


def test_a_mask_opens(check_mask):
    check_mask("m.vtkhdf", lambda name: read(name, 1, "read_whole_with_vtk.py"))


def read_fractal(path, pieces=1):
    return read(path, pieces, "read_fractal_with_vtk.py")


@pytest.mark.parametrize(
    ("name", "options", "pieces"),
    [
        ("dragon", "-n 21", 1),
        ("dragon", "-n 40 --range 1e12:1000000001000 --precision f64 --fields index", 1),
        ("dragon", "-n 50 --detail 1e5 --fields index", 1),
        ("bush", "--window -9,9,-9:9,99,9 --detail 0.5", 1),
        ("hilbert3d", "--parts 3", 3),
        ("sierpinski", "--fields parent", 1),
        ("bush", "--fields index,parent", 1),
        ("bush", "--fields index,parent --parts 5 --precision f64", 1),
    ],
)
def test_a_fractal_opens(bale, name, options, pieces):
    bale("run", bale.root / f"data/{name}.l", "-o", "m.vtkhdf", *options.split())
    assert_saw_fractal("m.vtkhdf", read_fractal("m.vtkhdf", pieces))


@pytest.mark.parametrize("parts", [1, 210])
def test_a_divided_fractal_and_its_shards_open(bale, run_divided, parts):
    arguments = [bale.root / "data/bush.l", "--fields", "index,parent", "--parts", parts]
    bale("run", *arguments, "-o", "whole.vtkhdf")
    shard = run_divided("m.vtkhdf", *arguments)
    assert_saw_fractal("whole.vtkhdf", read_fractal("m.vtkhdf"))
    assert_saw_fractal(shard, read_fractal(shard))


def assert_saw_fractal(wanted, seen):
    with h5py.File(wanted) as file:
        root = file["VTKHDF"]
        cells = [f"{kind}/{array}" for kind in ("Lines", "Polygons") for array in ("Offsets", "Connectivity")]
        fields = [f"{kind}/{array}" for kind in ("PointData", "CellData") for array in root.get(kind, [])]
        for path in ["NumberOfPoints", "Points", *cells, *fields]:
            assert np.array_equal(seen[path], root[path]), path
        assert all(seen[path].dtype == root[path].dtype for path in ["Points", *fields])


def test_an_empty_fractal_opens(bale):
    Path("m.l").write_text("derivation length: 2\naxiom: A\nA --> fA\n")
    bale("run", "m.l")
    assert not read_fractal("m.vtkhdf").files


def test_tubes_are_connected_and_tapered(bale):
    bale("run", bale.root / "data/bush.l", "-n", 6, "--fields", "parent")
    seen = read_fractal("bush.vtkhdf")
    ids, offsets, rings = seen["Lines/Connectivity"], seen["Lines/Offsets"], seen["rings"]
    first, last = offsets[:-1], offsets[1:] - 1
    assert len(rings) == len(ids) and seen["strips"] == 8 * len(first)  # one unbroken tube a branch
    centres = rings.mean(axis=1)
    radii = np.linalg.norm(rings - centres[:, None], axis=2).mean(axis=1)
    assert np.allclose(centres, seen["Points"][ids], rtol=0, atol=1e-4)
    assert np.allclose(radii, seen["PointData/radius"][ids], rtol=0, atol=1e-4)
    fork = last[seen["CellData/parent"][1 : len(first)]]
    assert np.allclose(centres[first[1:]], centres[fork], rtol=0, atol=1e-4)
    assert np.allclose(radii[fork] - radii[last[1:]], 0.075, rtol=0, atol=1e-4)


def test_a_volume_opens(check_volume):
    check_volume("v.vtkhdf", lambda name: read(name, script_name="read_whole_with_vtk.py"))


def test_a_density_opens(check_density):
    check_density("d.vtkhdf", lambda name: read(name, script_name="read_whole_with_vtk.py"))


@pytest.mark.parametrize("rules", ["A --> !(2)F[+A]{.f+f};A", "A --> FB\nB --> {.f+f}C\nC --> F[+F]A\nF -->"])
def test_each_step_of_a_growth_opens(bale, rules):
    Path("bush.l").write_text(f"axiom: A\n{rules}\n")
    command = ["run", "bush.l", "--fields", "index,parent", "--force", "-n"]
    bale(*command, 5, "--growth", "--compress", "-o", "m.vtkhdf")
    seen = read("m.vtkhdf", script_name="read_growth_with_vtk.py")
    for depth in range(1, 6):
        bale(*command, depth)
        step = {name[2:]: seen[name] for name in seen if name.startswith(f"{depth}/")}
        assert_saw_fractal("bush.vtkhdf", step | {"NumberOfPoints": [len(step["Points"])]})


def test_walls_open(bale):
    bale("run", bale.root / "data/dumbbell.turtle", "--turtles", 1, "--steps", 1)
    bale("export", "dumbbell.vtkhdf", "--walls", "-o", "walls.vtkhdf")
    assert read("walls.vtkhdf", script_name="read_whole_with_vtk.py")["count"] == 3 * 44
