"""Statistics in files, on the screen and as CSV."""

import csv
import os
import resource
from fractions import Fraction
from pathlib import Path

import h5py
import numpy as np
import pytest

MODEL = """\
turtles 40001
steps 150
every 2
timestep 0.5
var size = exponential(1)
wall sphere(vec(0, 0, 0), 6) stop { add exits, pos.z, size }
mean centre = pos
mean age = time where stopped
histogram spread = pos.x, -3, 5, 16, size where id > 9
tally exits = -6, 6, 3
step { face random_direction(); fd 0.7 }
"""


@pytest.fixture(autouse=True)
def model(bale):
    Path("m.turtle").write_text(MODEL)


def statistics(path):
    with h5py.File(path) as file:
        return {f"{name}/{part}": data[()] for name, group in file["stats"].items() for part, data in group.items()}


def test_they_are_those_of_the_stored_frames(bale):
    bale("run", "m.turtle", "--every", 30, "--fields", "size,stopped")
    stats = statistics("m.vtkhdf")
    with h5py.File("m.vtkhdf") as file:
        position, size, stopped = (file["turtles"][name][()].astype(float) for name in ("position", "size", "stopped"))
    assert np.allclose(stats["centre/mean"], position.mean(1), rtol=1e-9, atol=1e-15)
    assert np.allclose(stats["centre/stderr"], position.std(1, ddof=1) / np.sqrt(40001), rtol=1e-12)
    assert stats["centre/n"].shape == (6, 3) and np.array_equal(stats["age/n"], stopped.sum(1))
    assert np.isnan(stats["age/mean"][0]) and np.array_equal(stats["spread/edges"], np.linspace(-3, 5, 17))
    for frame in range(6):
        x, weight, out = position[frame, 10:, 0], size[frame], stopped[frame] == 1
        assert np.array_equal(stats["spread/counts"][frame], np.histogram(x, stats["spread/edges"])[0])
        assert np.allclose(stats["spread/sum"][frame], np.histogram(x, stats["spread/edges"], weights=weight[10:])[0])
        assert (stats["spread/below"][frame], stats["spread/above"][frame]) == ((x < -3).sum(), (x >= 5).sum())
        exits = np.histogram(position[frame, out, 2], stats["exits/edges"], weights=weight[out])[0]
        assert np.allclose(stats["exits/sum"][frame], exits)


@pytest.mark.parametrize(("precision", "words", "unit"), [("f32", 6, 149), ("f64", 34, 1074)])
def test_the_exact_sums_are_as_the_manual_says(bale, precision, words, unit):
    bale("run", "m.turtle", "--turtles", 999, "--every", 150, "--precision", precision)
    with h5py.File("m.vtkhdf") as file:
        row, y = file["stats/centre/exact"][-1, 1], [Fraction(float(v)) for v in file["turtles/position"][-1, :, 1]]
        mean = file["stats/centre/mean"][-1, 1]
    assert Fraction(int.from_bytes(row[:words].tobytes(), "little", signed=True), 2**unit) == sum(y)
    assert Fraction(int.from_bytes(row[words:].tobytes(), "little"), 4**unit) == sum(v * v for v in y)
    assert mean == float(sum(y) / 999)


@pytest.mark.parametrize("extra", ["", "mean luck = uniform(0, 1) * step"])
def test_no_way_of_running_changes_a_bit(bale, extra):
    Path("m.turtle").write_text(MODEL + extra)
    bale("run", "m.turtle", "--keep", 1, "--threads", 1)
    wanted = statistics("m.vtkhdf")
    digests = set()
    for options in (["--threads", 1], ["--threads", 5], ["--backend", bale.backends()[-1], "--threads", 2]):
        digests.add(bale.json("run", "m.turtle", "--no-frames", "--force", *options)["digest"])
        np.testing.assert_equal(statistics("m.vtkhdf"), wanted)
    assert (
        len(digests) == 1
        and bale.json("run", "m.turtle", "--no-frames", "--force", "--seed", 1)["digest"] not in digests
    )
    bale("run", "m.turtle", "--no-frames", "--force", "--every", 50)
    np.testing.assert_equal(statistics("m.vtkhdf"), {k: v if "edges" in k else v[::25] for k, v in wanted.items()})


def test_batches_add_up_to_the_whole(bale):
    options = ["--turtles", 300001, "--steps", 40, "--every", 13, "--threads", 1, "--force"]
    whole = bale.json("run", "m.turtle", "--keep", 1, *options)
    wanted = statistics("m.vtkhdf")
    assert bale.json("run", "m.turtle", "--no-frames", *options)["turtle_steps"] == whole["turtle_steps"]
    np.testing.assert_equal(statistics("m.vtkhdf"), wanted)


def test_bins_too_many_to_gather(bale):
    Path("m.turtle").write_text("turtles 1e5\nsteps 3\nevery 1\nhistogram h = id + step, 0, 1e5, 1e5, 2")
    bale("run", "m.turtle", "--no-frames")
    stats = statistics("m.vtkhdf")
    assert np.array_equal(stats["h/sum"], 2 * (np.arange(100000) >= np.arange(4)[:, None]))
    assert stats["h/above"].tolist() == [0, 1, 2, 3]


@pytest.mark.skipif("BALE_SANITIZED" in os.environ, reason="the sanitizer needs its own address space")
def test_no_frames_needs_no_memory_for_each_turtle(bale):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (128 << 20, 128 << 20))

    Path("m.turtle").write_text("turtles 3e7\nmean x = pos.x\nstep { fd 1.5 }")
    assert (
        bale("run", "m.turtle", "--no-frames", "--threads", 2, preexec_fn=limit).stdout
        == "x = 1.5 +/- 0  (n = 30000000)\n"
    )
    assert bale.json("plan", "m.turtle", "--no-frames", "--turtles", "1e15", "--threads", 256)["memory"] < 256e6


def test_a_file_of_statistics_alone(bale):
    report = bale.json("run", "m.turtle", "--no-frames")
    stats = statistics("m.vtkhdf")
    assert report["means"]["centre"]["mean"] == stats["centre/mean"][-1].tolist()
    assert report["means"]["age"]["stderr"] == stats["age/stderr"][-1]
    info = bale.json("info", "m.vtkhdf")
    assert info["complete"] and info["frames"] == 76 and info["kept"] == 0 and info["fields"] == []
    assert info["statistics"] == ["centre", "age", "spread", "exits"] and info["digest"] == report["digest"]
    assert "only statistics" in bale("export", "m.vtkhdf", "-o", "v.hdf", status=1).stderr
    assert "cannot go with it" in bale("run", "m.turtle", "--no-frames", "--keep", 1, status=2).stderr
    assert "this model has none" in bale("run", "walk.turtle", "--no-frames").stderr


def test_csv_has_every_number(bale):
    def columns(path):
        with open(path) as table:
            return {column[0]: np.array(column[1:], float) for column in zip(*csv.reader(table), strict=True)}

    bale("run", "m.turtle", "--no-frames", "--turtles", 500)
    Path("out.exits.csv").write_text("mine")
    assert "--force" in bale("export", "m.vtkhdf", "-o", "out.csv", status=1).stderr and not Path("out.csv").exists()
    bale("export", "m.vtkhdf", "-o", "out.csv", "--force")
    stats, means, bins = statistics("m.vtkhdf"), columns("out.csv"), columns("out.spread.csv")
    assert np.array_equal(means["time"], np.arange(76))
    np.testing.assert_equal(means["centre_y"], stats["centre/mean"][:, 1])
    np.testing.assert_equal(means["centre_z_stderr"], stats["centre/stderr"][:, 2])
    np.testing.assert_equal(means["age"], stats["age/mean"])
    np.testing.assert_equal(means["age_n"], stats["age/n"])
    np.testing.assert_equal(means["spread_below"], stats["spread/below"])
    np.testing.assert_equal(bins["count"], stats["spread/counts"].ravel())
    np.testing.assert_equal(bins["sum"], stats["spread/sum"].ravel())
    np.testing.assert_equal(bins["high"][-16:], stats["spread/edges"][1:])
    bale("run", "walk.turtle", "--no-frames")
    assert "holds no statistics" in bale("export", "walk.vtkhdf", "-o", "w.csv", status=1).stderr


def test_what_is_left_out_or_cut_short_is_reported(bale):
    Path("m.turtle").write_text(
        "turtles 3\nmean m = 1 / id\nwall box(vec(0, 0, 0), vec(0, 1, 1)) bounce\ntally idle = 0, 1, 1\nstep { fd id }"
    )
    done = bale("run", "m.turtle", "--json")
    assert "m.turtle:2:6: warning: values that are not finite were left out: as many as 1" in done.stderr
    assert "2 moves were cut short" in done.stderr and '"capped_moves": 2' in done.stdout
    assert "no 'add' names this tally" in done.stderr
