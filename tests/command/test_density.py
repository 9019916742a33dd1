"""Volumes of length and of points, against brute force."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from contents import verified, write_models
from drawing import draw
from matplotlib.image import imread


@pytest.fixture(autouse=True)
def models(bale):
    write_models()


def density_of(bale, words):
    """The volume as [x, y, z], and the edges of its voxels."""
    bale("run", *words.split(), "-o", "d.vtkhdf", "--force")
    with h5py.File("d.vtkhdf") as file:
        grid = file["VTKHDF"].attrs
        size = grid["WholeExtent"][1::2] + 1
        (values,) = file["VTKHDF/PointData"].values()
        edges = [
            o + (np.arange(n + 1) - 0.5) * s for o, n, s in zip(grid["Origin"], size, grid["Spacing"], strict=True)
        ]
        return values[()].reshape(size[::-1]).T, edges


@pytest.mark.parametrize("window", ["", "--window -1.3,2.1,-0.7:2.2,4.3,0.9"])
@pytest.mark.parametrize("model", ["leaves.l -n 9 --angle 27", "tree.l -n 9 --angle 20", "context.l -n 8 --angle 33"])
def test_each_voxel_has_the_length_within_it(bale, model, window):
    segments = draw(bale, Path(model.split()[0]), *model.split()[1:], "--precision", "f64").segments
    found, edges = density_of(bale, f"{model} {window} --density 12")
    shares = (np.arange(500) + 0.5) / 500
    points = segments[:, None, 0] + shares[:, None] * np.diff(segments, axis=1)
    weights = np.repeat(np.linalg.norm(np.diff(segments, axis=1), axis=2) / 500, 500)
    is_inside = ((points >= [-1.3, 2.1, -0.7]) & (points <= [2.2, 4.3, 0.9])).all(axis=2).ravel() | (not window)
    wanted = np.histogramdd(points.reshape(-1, 3)[is_inside], edges, weights=weights[is_inside])[0]
    assert max(found.shape) == 12 and np.abs(found - wanted).sum() < 0.006 * wanted.sum()
    assert found.sum() == pytest.approx(wanted.sum(), rel=3e-3 if window else 1e-9)


@pytest.mark.parametrize("voxels", [3, 50])
def test_whole_subtrees_add_what_their_segments_do(bale, voxels):
    words = f"curve.l -n 20 --angle 87 --density {voxels} --method "
    instanced, streamed = (density_of(bale, words + method)[0] for method in ("instancing", "batches"))
    assert instanced == pytest.approx(streamed, abs=1e-4) and instanced.sum() == pytest.approx(2**20, rel=1e-10)


def test_a_huge_curve_fills_its_inside_evenly_and_so_does_a_window_of_it(bale):
    found, edges = density_of(bale, "curve.l -n 50 --density 40")
    assert found.sum() == pytest.approx(2**50, rel=1e-8)
    assert np.sort(found.ravel())[-30:] == pytest.approx(2 * np.diff(edges[0])[0] ** 2, rel=0.01)
    found, _ = density_of(bale, "curve.l -n 50 --density 5 --window -6e6,12e6,-1:-5999990,12000010,1")
    assert found.shape == (5, 5, 1) and found[:4, :4] == pytest.approx(8)


@pytest.mark.parametrize("window", ["", "--window 0.1,0.1,0:0.5,0.5,0"])
def test_an_ifs_has_the_count_of_its_points(bale, window):
    bale("run", "maps.csv", "--points", "3e5")
    with h5py.File("maps.vtkhdf") as file:
        points = file["turtles/position"][0].astype(float)
    found, edges = density_of(bale, f"maps.csv --points 3e5 --density 30 {window}")
    assert np.abs(found - np.histogramdd(points, edges)[0]).sum() <= 4 and found.dtype == np.int64
    assert found.sum() + bale.json("info", "d.vtkhdf")["outside"] == 3e5 and (window or found.sum() == 3e5)


def test_threads_that_share_a_volume_lose_nothing(bale):
    command = ["run", "tree.l", "-n", 19, "--density", 200, "--no-output", "--digest", "--threads"]
    assert bale.json(*command, 1)["digest"] == bale.json(*command, 9)["digest"]


def test_damage_is_found(bale):
    found, _ = density_of(bale, "tree.l -n 9 --density 9")
    with h5py.File("d.vtkhdf", "r+") as file:
        file["VTKHDF/PointData/length"][...] = found.T[::-1]
    assert "damaged" in bale("verify", "d.vtkhdf", status=1).stderr


def test_a_picture_sums_along_each_ray(bale):
    Path("m.l").write_text("angle: 90\naxiom: F(8)[^F(8)]-F(8)\n")
    bale(
        "run",
        "m.l",
        "--density",
        8,
        "--png",
        "m.png",
        "--camera",
        "front",
        "--colormap",
        "gray",
        "--image",
        80,
        "--window",
        "0,0,0:8,8,8",
        "--color-range",
        "0:10",
    )
    assert imread("m.png")[[5, 5, 45], [5, 45, 5], 0] == pytest.approx([1, 0.1, 0.1], abs=0.01)
    assert "no points or lines" in bale("export", "m.vtkhdf", "-o", "m.ply", status=2).stderr


def test_an_empty_window_gives_an_empty_volume_and_says_so(bale):
    assert "density is empty" in bale("run", "tree.l", "-n", 5, "--density", 4, "--window", "90,0,0:91,1,1").stderr
    assert verified(bale, "tree.vtkhdf") == 16 * "0"


def test_a_volume_too_large_is_refused_with_one_that_fits(bale):
    message = bale("run", "tree.l", "-n", 5, "--density", "1e5", status=1).stderr
    assert 100 < int(re.search(r"--density (\d+) would fit", message)[1]) < 1e5 and not list(Path().glob("*hdf*"))
