"""Volumes, indexed means and frames by decade, in files, tables and datasets."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from contents import make_dataset, write_models

CLOUD = """\
turtles 20000
steps 100
every log 2
param pace = 1
histogram cloud = pos, cells(box(vec(-9, -8, -7), vec(9, 8, 7)), 6, 5, 4), pos.x
mean wave[k < 3] = cos(9 * k * pos.x)
mean msd = dot(pos, pos)
step { move pace * random_direction() }
"""


def test_statistics_are_those_of_the_frames(bale):
    Path("m.turtle").write_text(CLOUD)
    bale("run", "m.turtle")
    bale("export", "m.vtkhdf", "-o", "m.csv")
    table = np.genfromtxt("m.wave.csv", delimiter=",", names=True)
    with h5py.File("m.vtkhdf") as file:
        assert list(file["turtles/step"]) == [0, 1, 3, 10, 32, 100]
        cloud, wave = file["stats/cloud"], file["stats/wave"]
        edges = [cloud[f"edges_{axis}"][()] for axis in "zyx"]
        for frame, points in enumerate(file["turtles/position"]):
            counts = np.histogramdd(points[:, ::-1], edges)[0]
            assert np.array_equal(cloud["counts"][frame], counts) and cloud["outside"][frame] == 20000 - counts.sum()
            sums = np.histogramdd(points[:, ::-1], edges, weights=points[:, 0])[0]
            assert np.allclose(cloud["sum"][frame], sums, rtol=1e-12, atol=1e-9)
            assert np.allclose(wave["mean"][frame], np.cos(np.radians(np.outer(points[:, 0], [0, 9, 18]))).mean(axis=0))
        assert np.array_equal(table["mean"], wave["mean"][()].ravel()) and list(table["index"][:4]) == [0, 1, 2, 0]


def test_an_export_names_the_volumes_that_there_are(bale):
    write_models()
    bale("run", "world.turtle", "--turtles", 9)
    assert "hits, crowd" in bale("export", "world.vtkhdf", "--stat", "waves", "-o", "v.vtkhdf", status=1).stderr


def test_a_sample_has_the_statistics_of_its_run(bale):
    Path("m.turtle").write_text(CLOUD)
    arrays = make_dataset(bale, "m.turtle --turtles 50 --count 4 --vary pace=0.5:2 --no-frames")
    assert list(arrays["stats_step"][3]) == [0, 1, 3, 10, 32, 100]
    bale("run", "m.turtle", "--turtles", 50, "--seed", arrays["seed"][3], "--set", f"pace={arrays['params/pace'][3]!r}")
    with h5py.File("m.vtkhdf") as file:
        for name in ("cloud/sum", "cloud/counts", "wave/mean", "wave/stderr", "msd/mean", "msd/n"):
            assert np.array_equal(arrays[f"stats/{name}"][3], file[f"stats/{name}"]), name
    bale("export", "d", "-o", "sweep.csv")
    assert np.array_equal(
        np.genfromtxt("sweep.csv", delimiter=",", names=True)["msd_mean"], arrays["stats/msd/mean"][:, -1]
    )


def test_a_sweep_keeps_samples_whose_turtles_are_lost(bale):
    Path("m.turtle").write_text("param s = 1\nmean x = pos.x\nstep { fd sqrt(0.5 - s) }")
    arrays = make_dataset(bale, "m.turtle --count 20 --vary s=0:1 --no-frames")
    assert np.array_equal(arrays["stats/x/n"][:, -1], arrays["params/s"] <= 0.5) and arrays["params/s"].max() > 0.5
    bale("export", "d", "-o", "sweep.csv")
    assert "x_n" in Path("sweep.csv").read_text() and "null" not in Path("sweep.csv").read_text()


@pytest.mark.parametrize("turtles", [3, 3000])
def test_a_sweep_counts_turtles_that_ran_out_of_steps_or_of_their_flow(bale, turtles):
    Path("m.turtle").write_text(
        "steps 2\nmean x = pos.x\ndef f(p, t) = vec(sqrt(p.y), 0, 0)\n"
        "start { goto vec(0, mod(id, 3) - 1, 0) }\nstep { advect f; if id < 0 { stop } }"
    )
    sweep = ["dataset", "m.turtle", "--count", 5, "--turtles", turtles, "--no-frames", "--no-output"]
    done = bale.json(*sweep)
    assert (done["running"], done["left_flow"]) == (5 * turtles * 2 // 3, 5 * turtles // 3)
    assert "still running" in bale(*sweep).stderr
