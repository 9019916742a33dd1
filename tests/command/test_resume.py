"""A run goes on after a signal, a kill or a full disk."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from contents import assert_same, verified, write_models
from faults import RUNS, survive_kills, with_limit

ENDLESS = ["walk.turtle", "--steps", "1e12", "--turtles", "5000"]


@pytest.fixture(autouse=True)
def models(bale):
    write_models()
    Path("walk.turtle").write_text("tally turns = -9, 9, 4\nstep { let a = uniform(-9, 9); add turns, a; lt a; fd 1 }")


def stop(bale, number, *arguments, once="*.partial.checkpoint"):
    """Sends a signal as soon as there is such a file."""
    with subprocess.Popen(bale.command("run", *arguments), stderr=subprocess.PIPE, text=True) as process:
        while not list(Path().glob(once)):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.002)
        process.send_signal(number)
        message = process.communicate(timeout=30)[1]
    assert process.returncode == 75 and "--resume" in message, message


@pytest.mark.slow
@pytest.mark.parametrize("run", RUNS)
def test_kills_at_random_moments_change_nothing(bale, run):
    survive_kills(bale, run, lambda _: [bale.program])


@pytest.mark.parametrize(
    ("number", "run", "work"),
    [
        (signal.SIGTERM, RUNS[0], "turtle_steps"),
        (signal.SIGUSR1, RUNS[2], "turtle_steps"),
        (signal.SIGINT, RUNS[7], "segments"),
    ],
)
def test_a_signal_loses_no_work(bale, number, run, work):
    whole = bale.json("run", *run.split(), "-o", "whole.vtkhdf")
    Path("m.vtkhdf").write_text("an earlier result")
    stop(bale, number, *run.split(), "-o", "m.vtkhdf", "--force", "--threads", 3)
    assert Path("m.vtkhdf").read_text() == "an earlier result"
    rest = bale.json("run", *run.split(), "-o", "m.vtkhdf", "--resume", "--threads", 1)
    again = bale.json("run", *run.split(), "-o", "m.vtkhdf", "--resume")
    assert 0 == again[work] < rest[work] <= whole[work]
    for key in {"digest", "means", "bounds", "points", "length"} & whole.keys():
        assert whole[key] == rest[key] == again[key]
    assert_same("m.vtkhdf", "whole.vtkhdf")
    assert not list(Path().glob("*partial*"))


@pytest.mark.slow
def test_a_counting_pass_can_be_stopped_too(bale):
    arguments = ["tree.l", "-n", 19 if os.environ.get("BALE_SANITIZED") else 22, "--threads", 1]
    stop(bale, signal.SIGTERM, *arguments, "--checkpoint", 0)
    assert os.path.getsize("tree.partial.vtkhdf") < 100
    wanted = bale.json("run", *arguments, "--no-output", "--digest")["digest"]
    assert bale.json("run", *arguments, "--resume")["digest"] == wanted
    os.remove("tree.vtkhdf")


@pytest.mark.slow
@pytest.mark.parametrize(("run", "limit"), [(RUNS[0], 0.6), (RUNS[1], 0.5), (RUNS[7], 0.5)])
def test_a_run_goes_on_after_a_full_disk(bale, run, limit):
    whole = bale.json("run", *run.split(), "-o", "whole.vtkhdf")
    size = int(limit * os.path.getsize("whole.vtkhdf"))
    interval = ["--checkpoint", 0, "--threads", 1] if ".l" in run else []
    message = bale("run", *run.split(), *interval, "-o", "m.vtkhdf", status=1, preexec_fn=with_limit(size)).stderr
    assert "File too large" in message and "--resume" in message
    rest = bale.json("run", *run.split(), "-o", "m.vtkhdf", "--resume")
    work = "segments" if ".l" in run else "turtle_steps"
    assert 0 < rest[work] < whole[work] and verified(bale, "m.vtkhdf") == whole["digest"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("--seed 3", "it has seed = 0, and this run has seed = 3"),
        ("--turtles 5001", "it has turtles = 5000, and this run has turtles = 5001"),
        ("--precision f32", "precision = f64"),
        ("--store f32", "store = f32"),
        ("--compress", "it has compress = no"),
        ("--shard 1/2 -o walk.vtkhdf", "shard = 1/2"),
        ("", "'step { fd 2 }' in line 2 of the model"),
    ],
)
def test_a_changed_run_is_refused_with_the_difference(bale, change, words):
    stop(bale, signal.SIGTERM, *ENDLESS)
    if not change:
        Path("walk.turtle").write_text("tally turns = -9, 9, 4\nstep { fd 2 }")
    before = {path: path.read_bytes() for path in Path().glob("*partial*")}
    for force in ([], ["--force"]):
        assert words in bale("run", *ENDLESS, *change.split(), "--resume", *force, status=1).stderr
    assert len(before) == 2 and {path: path.read_bytes() for path in Path().glob("*partial*")} == before


def test_resume_never_replaces_the_result_of_another_run(bale):
    digest = bale.json("run", "curve.l", "--resume")["digest"]
    assert "depth = 15, and this run has depth = 9" in bale("run", "curve.l", "-n", 9, "--resume", status=1).stderr
    assert verified(bale, "curve.vtkhdf") == digest and not list(Path().glob("*partial*"))


@pytest.mark.parametrize(
    ("name", "words"), [("checkpoint", "is damaged"), ("vtkhdf", "cut short"), (None, "has no checkpoint")]
)
def test_a_damaged_checkpoint_is_refused(bale, name, words):
    stop(bale, signal.SIGTERM, *ENDLESS)
    if name:
        os.truncate(f"walk.partial.{name}", 1000)
    else:
        os.remove("walk.partial.checkpoint")
    assert words in bale("run", *ENDLESS, "--resume", status=1).stderr
    bale("run", "walk.turtle", "--force")
    assert not list(Path().glob("*partial*"))
