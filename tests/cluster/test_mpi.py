"""Ranks give what one process does, and end together."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from contents import DATASETS, MODELS, SELECTIONS, assert_same, verified, write_models
from faults import RUNS, session_members, survive_kills
from ranks import MPIRUN, launch, on_ranks, program

ENDLESS = ["walk.turtle", "--steps", "1e12", "--set", "wobble=1"]
RESULTS = {"digest", "means", "turtle_steps", "segments", "lines", "points", "polygons", "parts", "bounds", "length"}


@pytest.fixture(autouse=True)
def models(bale):
    write_models()
    Path("walk.turtle").write_text("turtles 3000\nparam wobble = 9\nstep { lt uniform(-wobble, wobble); fd 1 }")


def results(done, keys=RESULTS):
    return {key: done[key] for key in keys & done.keys()}


def run_json(count, *arguments):
    return json.loads(launch(on_ranks(count, "run", *arguments, "--json")).stdout)


@pytest.mark.parametrize(
    "run",
    [
        "swarm.turtle --fields speed --compress",
        "swarm.turtle --no-frames",
        "swarm.turtle --turtles 2",
        "world.turtle",
        "world.turtle --no-frames --compress",
        "maps.csv --points 3e5",
        *SELECTIONS[1:],
        *(f"{name} --fields parent" for name in MODELS if name.endswith(".l")),
    ],
)
def test_any_number_of_ranks_gives_the_same_file(bale, run):
    whole = bale.json("run", *run.split(), "-o", "whole.vtkhdf")
    for count in (1, 2, 3, 5):
        assert results(run_json(count, *run.split(), "-o", "m.vtkhdf", "--force")) == results(whole)
        assert_same("m.vtkhdf", "whole.vtkhdf")
        assert verified(bale, "m.vtkhdf") == whole["digest"]
        assert len(list(Path().glob("m.shards/*"))) == (count if count > 1 else 0)
    assert sorted(map(str, Path().glob("m.*"))) == ["m.shards", "m.vtkhdf"]
    unstored = run_json(3, *run.split(), "--no-output", "--digest")
    keys = RESULTS - {"lines", "points", "parts"}  # no line is mended
    assert results(unstored, keys) == results(whole, keys)


@pytest.mark.parametrize("words", DATASETS)
def test_ranks_give_the_same_dataset(bale, words):
    command = ["dataset", *words.split(), "--count", 11]
    digest = bale.json(*command, "-o", "whole")["digest"]
    assert json.loads(launch(on_ranks(3, *command, "-o", "d", "--json")).stdout)["digest"] == digest
    assert_same("d/dataset.h5", "whole/dataset.h5")
    assert verified(bale, "d") == digest


@pytest.mark.parametrize("run", RUNS[::2] + RUNS[-1:])
def test_kills_at_random_moments_change_nothing(bale, run):
    survive_kills(bale, run, lambda chance: on_ranks(chance.choice([2, 3, 5])))


def test_a_failure_on_one_rank_ends_all_with_one_message(bale):
    Path("m.turtle").write_text(
        "turtles 3000\nsteps 1e12\nwall sphere(vec(0, 0, 0), 9) bounce\n"
        "start { if id == 2999 { goto vec(99, 0, 0) } }\nstep { fd 1 }"
    )
    for options in ([], ["--no-output"]):
        message = launch(on_ranks(3, "run", "m.turtle", *options), status=1).stderr
        assert message.count("m.turtle:3:1: error") == 1 and "turtle 2999" in message
    assert not os.path.exists("m.vtkhdf")


@pytest.mark.parametrize(
    ("other", "status", "words"),
    [
        ("absent.turtle", 1, "cannot open absent.turtle"),
        ("walk.turtle --seed 1", 2, "do not all have the same model and options"),
        ("walk.turtle --digest", 2, "do not all have the same model and options"),
        ("walk.turtle --turtle 5", 2, "unknown option"),
    ],
)
def test_ranks_that_differ_are_refused(bale, other, status, words):
    command = [*on_ranks(2, "run", "walk.turtle"), ":", "-n", "1", program(), "run", *other.split()]
    assert launch(command, status).stderr.count(words) == 1
    assert not list(Path().glob("walk.*vtkhdf"))


@pytest.mark.parametrize("whom", ["mpirun", "the last rank"])
def test_a_signal_stops_every_rank(bale, whom):
    command = on_ranks(3, "run", *ENDLESS)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while len(list(Path().glob("walk.partial.shards/*.checkpoint"))) < 3:
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(process.pid if whom == "mpirun" else max(session_members(process.pid)), signal.SIGUSR1)
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 75 and message.count("--resume") == 1
    assert all(path.stat().st_size > 10_000 for path in Path().glob("walk.partial.shards/*.checkpoint"))
    assert "it has wobble = 1" in launch(on_ranks(2, "run", *ENDLESS[:3], "--resume"), status=1).stderr


def test_one_process_without_mpi_finishes_what_ranks_began(bale):
    run = [*RUNS[0].split(), "-o", "m.vtkhdf"]
    whole = bale.json("run", *run[:-1], "whole.vtkhdf")
    limit = os.path.getsize("whole.vtkhdf") // 5
    command = [*MPIRUN, "-n", "3", "prlimit", f"--fsize={limit}", program(), "run", *run]
    assert launch(command, status=1).stderr.count("File too large") == 1
    rest = bale.json("run", *run, "--resume")
    assert rest["turtle_steps"] < whole["turtle_steps"] and rest["means"] == whole["means"]
    assert verified(bale, "m.vtkhdf") == whole["digest"] and len(os.listdir("m.shards")) == 3
    assert run_json(2, *run, "--resume")["turtle_steps"] == 0


def test_force_spares_the_shard_that_a_run_starts_from(bale):
    run_json(2, "walk.turtle")
    shard = "walk.shards/0-of-2.vtkhdf"
    digest = verified(bale, shard)
    assert run_json(2, "walk.turtle", "--init", shard, "--force")["digest"] == verified(bale, "walk.vtkhdf")
    assert verified(bale, shard) == digest


def test_resuming_tells_its_own_shards_from_an_older_outputs(bale):
    older = run_json(2, "walk.turtle")["digest"]
    with subprocess.Popen(on_ranks(2, "run", *ENDLESS, "--force")) as process:
        while len(list(Path().glob("walk.partial.shards/*.checkpoint"))) < 2:
            time.sleep(0.01)
        process.send_signal(signal.SIGUSR1)
    shutil.rmtree("walk.partial.shards")
    with subprocess.Popen(on_ranks(2, "run", *ENDLESS, "--resume")) as process:
        while process.poll() is None and len(list(Path().glob("walk.partial.shards/*.checkpoint"))) < 2:
            time.sleep(0.01)
        process.send_signal(signal.SIGUSR1)
    assert process.returncode == 75 and verified(bale, "walk.vtkhdf") == older


def test_a_grammar_that_needs_the_string_says_so(bale):
    assert launch(on_ranks(2, "run", "context.l", "-n", 5)).stderr.count("every rank derives the whole string") == 1


def test_a_build_without_mpi_refuses_several_ranks(bale):
    assert "without MPI" in launch([*MPIRUN, "-n", "2", bale.program, "run", "walk.turtle"], status=1).stderr
    assert not list(Path().glob("*.vtkhdf"))


def test_the_library_takes_its_callers_communicator(bale):
    lines = launch([*MPIRUN, "-n", "4", program().with_name("split_world"), "swarm.turtle"]).stdout.splitlines()
    digests = [bale.json("run", "swarm.turtle", "--seed", seed, "--no-output", "--digest")["digest"] for seed in (0, 1)]
    assert sorted(lines) == [f"{seed} {digests[seed]}" for seed in (0, 0, 1, 1)]
    assert [verified(bale, f"{name}.vtkhdf") for name in ("even", "odd")] == digests
