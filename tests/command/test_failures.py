"""Nothing is lost when a run cannot go on."""

import json
import os
import resource
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

PARTIAL = "m.partial.vtkhdf"


def check_partial(bale, *options):
    """Its frames are those of a run that was asked for just so many. Returns their number."""
    info = bale.json("info", PARTIAL)
    frames = info["frames"]
    bale("run", "m.turtle", *options, "--steps", (frames - 1) * info["every"], "-o", "whole.vtkhdf", "--force")
    assert not info["complete"] and info["digest"] == bale.json("info", "whole.vtkhdf")["digest"]
    with h5py.File(PARTIAL) as partial, h5py.File("whole.vtkhdf") as whole:
        for name in [*(f"turtles/{name}" for name in whole["turtles"]), "VTKHDF/Steps/Values", "bale/checksums"]:
            assert np.array_equal(partial[name], whole[name]), name
        points = whole["VTKHDF/Points"]
        assert np.array_equal(partial["VTKHDF/Points"][len(points) - 9 : len(points)], points[-9:])
    return frames


def committed_frames(bale):
    done = subprocess.run(bale.command("info", PARTIAL, "--json"), capture_output=True)
    return json.loads(done.stdout)["frames"] if done.returncode == 0 else 0


@pytest.mark.parametrize(("turtles", "every"), [(500, 20_000), (60_000, 1000)])
def test_a_killed_run_keeps_its_committed_frames(bale, turtles, every):
    Path("m.turtle").write_text(f"turtles {turtles}\nevery {every}\nstep {{ lt uniform(-9, 9); fd 1 }}")
    Path("m.vtkhdf").write_text("an earlier result")
    with subprocess.Popen(
        bale.command("run", "m.turtle", "--steps", 30_000_000 // turtles * every, "--force", "--threads", 1)
    ) as process:
        try:
            while committed_frames(bale) < 2:
                assert process.poll() is None
                time.sleep(0.05)
            assert "another run is writing" in bale("run", "m.turtle", "--force", status=1).stderr
            time.sleep(0.2)
        finally:
            process.kill()
    assert check_partial(bale) >= 2
    assert Path("m.vtkhdf").read_text() == "an earlier result"
    os.remove("m.vtkhdf")
    assert "has not finished" in bale("run", "m.turtle", status=1).stderr
    bale("export", PARTIAL, "-o", "view.hdf")
    bale("export", PARTIAL, "--trails", 1, "-o", "trail.csv")
    assert set(np.diff(np.genfromtxt("trail.csv", delimiter=",", names=True)["time"])) == {every}


@pytest.mark.parametrize("turtles", [2000, 100_000])
def test_a_full_disk_leaves_the_finished_frames(bale, turtles):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000_000, 20_000_000))

    Path("m.turtle").write_text(f"turtles {turtles}\nevery 1\nstep {{ lt uniform(-9, 9); fd 1 }}")
    message = bale("run", "m.turtle", "--steps", 1000, status=1, preexec_fn=limit).stderr
    frames = check_partial(bale)
    assert frames * turtles * 48 > 14e6
    assert "File too large" in message and f"holds the first {frames} of 1001 frames" in message
    assert not os.path.exists("m.vtkhdf")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--turtles 1e13 --no-output", "need 1.22 PB of memory, but only"),
        ("--turtles 1e6 --steps 1e9 --every 1", "need 48 PB of disk space, but only"),
        ("--turtles 9e18 --steps 9e18 --every 1", "of memory"),
        ("-o nowhere/out.vtkhdf", "No such file or directory"),
        ("-o /dev/null --force", "a folder or a device"),
        ("-o walk.turtle --force", "it is the input"),
    ],
)
def test_a_run_that_cannot_finish_does_not_start(bale, options, words):
    assert words in bale("run", "walk.turtle", *options.split(), status=1).stderr
    assert os.listdir() == ["walk.turtle"]


def test_plan_answers_even_if_the_run_would_not_fit(bale):
    assert bale.json("plan", "walk.turtle", "--turtles", "1e13")["fits"] is False


def test_only_force_replaces_a_file(bale):
    Path("walk.vtkhdf").write_text("an earlier result")
    assert "--force" in bale("run", "walk.turtle", status=1).stderr
    assert Path("walk.vtkhdf").read_text() == "an earlier result"
    bale("run", "walk.turtle", "--force")
    assert sorted(os.listdir()) == ["walk.turtle", "walk.vtkhdf"] and bale.json("info", "walk.vtkhdf")["complete"]


def test_a_failure_at_the_first_write_harms_no_older_file(bale):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    bale("run", "walk.turtle")
    bale("export", "walk.vtkhdf", "-o", "v.hdf")
    Path("walk.partial.vtkhdf").write_text("the frames of a killed run")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    for command in ("run walk.turtle", "export walk.vtkhdf -o v.hdf"):
        assert "File too large" in bale(*command.split(), "--force", status=1, preexec_fn=limit).stderr
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
