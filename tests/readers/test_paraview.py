"""Views open in Debian's ParaView, and draw."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.image import imread

POLY_LINE, POLYGON = 4, 7  # VTK's cell types


def pvpython(*arguments):
    display = str(100 + 10 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))  # so that workers do not race
    # The server would reset when ParaView closes its first connection, and could then refuse the second.
    server = ["xvfb-run", "-n", display, "-a", "-s", "-screen 0 1280x1024x24 -noreset"]
    done = subprocess.run([*server, "pvpython", *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "ERR" not in done.stdout + done.stderr, done.stdout + done.stderr


def read(script_name, path):
    pvpython(Path(__file__).with_name(script_name), Path(path).resolve(), "seen.npz", "seen.png")
    return np.load("seen.npz")


@pytest.mark.parametrize(
    ("commands", "shown"),
    [
        (["run walk.turtle --fields speed"], "walk.vtkhdf"),
        (["run walk.turtle", "export walk.vtkhdf --trails 50 -o trails.vtkhdf"], "trails.vtkhdf"),
        (["run data/bush.l -n 5"], "bush.vtkhdf"),
        (["run data/dumbbell.turtle --turtles 500 --steps 300"], "dumbbell.vtkhdf"),
        (["run data/skin.turtle --turtles 3000 --no-frames"], "skin.vtkhdf"),
        (["run data/pgse.turtle --turtles 9 --no-frames"], "pgse.vtkhdf"),
        (["dataset data/vessels.l -n 4 --count 2 --voxels 40 --partial-volume -o d"], "d"),
        (["run ball.l"], "ball.vtkhdf"),
        (["run data/dragon3d.l -n 20 --density 40"], "dragon3d.vtkhdf"),
        (["run data/dragon.l -n 20 --density 90"], "dragon.vtkhdf"),
        (["run data/dragon.l -n 24"], "dragon.vtkhdf"),
    ],
)
def test_the_script_shows_each_kind_of_output(bale, monkeypatch, commands, shown):
    monkeypatch.setenv("BALE", str(bale.program))
    os.symlink(bale.root / "data", "data")
    Path("ball.l").write_text("axiom: f@O(2)\n")
    for command in commands:
        bale(*command.split())
    pvpython(bale.root / "scripts/show.py", shown, "--png", "shown.png")
    middle = imread("shown.png")[100:-100, 200:-200]  # clear of the legend and the axes
    assert (middle != middle[0, 0]).any(axis=2).mean() > 0.01


@pytest.mark.parametrize(
    "options", ["--fields speed,quaternion", "--parts 3 --precision f64", "--keep 200 --parts 201"]
)
def test_every_frame_of_a_view_opens(bale, assert_reader_saw, options):
    os.mkdir("views")
    bale("run", "walk.turtle", *options.split())
    bale("export", "walk.vtkhdf", "-o", "views/walk.hdf")
    seen = read("read_with_paraview.py", "views/walk.hdf.series")
    assert_reader_saw("walk.vtkhdf", seen)
    assert seen["drawn"] > 150


def test_a_divided_swarms_view_opens(bale, assert_reader_saw, run_divided):
    bale("run", "walk.turtle", "-o", "whole.vtkhdf")
    run_divided("m.vtkhdf", "walk.turtle")
    bale("export", "m.vtkhdf", "-o", "m.hdf")
    assert_reader_saw("whole.vtkhdf", read("read_with_paraview.py", "m.hdf.series"))


@pytest.mark.parametrize(
    ("name", "options"),
    [("hilbert3d", "--precision f64"), ("bush", "--fields index,parent"), ("bush", "--parts 3")],
)
def test_a_fractals_view_opens(bale, name, options):
    bale("run", bale.root / f"data/{name}.l", "-o", "m.vtkhdf", *options.split())
    assert_view_shows(bale, "m.vtkhdf")


def test_a_divided_fractals_view_opens(bale, run_divided):
    bale("run", bale.root / "data/bush.l", "-o", "whole.vtkhdf")
    run_divided("m.vtkhdf", bale.root / "data/bush.l")
    assert_view_shows(bale, "whole.vtkhdf")


def read_whole(name):
    pvpython(Path(__file__).with_name("read_whole_with_vtk.py"), name, "1", "seen.npz")
    return np.load("seen.npz")


def test_a_mask_opens(check_mask):
    check_mask("m.hdf", read_whole)


def test_a_volume_opens(check_volume):
    check_volume("m.hdf", read_whole)


def test_a_density_opens(check_density):
    check_density("m.hdf", read_whole)


def test_the_script_shows_a_huge_model_and_writes_a_growths_frames(bale, monkeypatch):
    monkeypatch.setenv("BALE", str(bale.program))
    script = bale.root / "scripts/show.py"
    pvpython(script, bale.root / "data/dragon.l", "--png", "huge.png", "--most-points", "1e5", "-n", "50")
    bale("run", bale.root / "data/bush.l", "-n", 4, "--growth")
    pvpython(script, "bush.vtkhdf", "--movie", "bush.png")
    middles = [imread(name)[100:-100, 200:-200] for name in ["huge.png", *(f"bush.000{i}.png" for i in range(5))]]
    areas = [(middle != middle[0, 0]).any(axis=2).mean() for middle in middles]
    assert areas[0] > 0.1 and areas[2] < areas[3] < areas[4] < areas[5]


def test_the_script_says_when_there_is_nothing_to_show(bale, monkeypatch):
    monkeypatch.setenv("BALE", str(bale.program))
    bale("run", bale.root / "data/levy_walk.turtle", "--turtles", 9, "--no-frames")
    done = subprocess.run(
        ["pvpython", bale.root / "scripts/show.py", "levy_walk.vtkhdf"], capture_output=True, text=True
    )
    assert done.returncode == 1 and "no frames, volumes or walls" in done.stderr and "Traceback" not in done.stderr


def assert_view_shows(bale, wanted):
    os.mkdir("views")
    bale("export", "m.vtkhdf", "-o", "views/m.hdf")
    seen = read("read_fractal_with_paraview.py", "views/m.hdf")
    with h5py.File(wanted) as file:
        root = file["VTKHDF"]
        fields = [f"{kind}/{array}" for kind in ("PointData", "CellData") for array in root.get(kind, [])]
        for path in ["Points", *fields]:
            assert np.array_equal(seen[path], root[path]), path
        first_points = np.cumsum(root["NumberOfPoints"]) - root["NumberOfPoints"]
        sizes = np.diff(seen["offsets"])
        for kind, cells in [(POLY_LINE, root["Lines"]), (POLYGON, root["Polygons"])]:
            chosen = seen["types"] == kind
            wanted_sizes = np.diff(cells["Offsets"])  # offsets fall back to 0 at each part
            wanted_ids = cells["Connectivity"] + np.repeat(first_points, cells["NumberOfConnectivityIds"])
            assert np.array_equal(sizes[chosen], wanted_sizes[wanted_sizes > 0])
            assert np.array_equal(seen["connectivity"][np.repeat(chosen, sizes)], wanted_ids)
    assert seen["drawn"] > 2000
