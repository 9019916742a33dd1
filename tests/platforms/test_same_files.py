"""Another build or processor writes the same numbers. BALE_OTHER is its command, and BALE_OTHER_BACKEND its best."""

import json
import os
import resource
import subprocess
from pathlib import Path

import pytest
from contents import DATASETS, SELECTIONS, assert_same, verified, write_models

DATA = Path(__file__).resolve().parents[2] / "data"


def other(*arguments, status=0, **options):
    command = [*os.environ["BALE_OTHER"].split(), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if status == 0 else None


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("path", sorted([*DATA.glob("*.turtle"), *DATA.glob("*.l")]), ids=lambda path: path.name)
def test_every_example_has_the_same_digest(bale, path, precision):
    size = ["--turtles", 300, "--steps", 100, "--every", 30] if path.suffix == ".turtle" else []
    run = ["run", path, *size, "--precision", precision, "--no-output", "--digest", "--threads", 1]
    theirs, ours = other(*run), bale.json(*run)
    assert theirs["backend"] == os.environ["BALE_OTHER_BACKEND"] and theirs["digest"] == ours["digest"]


@pytest.mark.parametrize("words", DATASETS)
def test_every_form_of_sample_has_the_same_digest(bale, words):
    write_models()
    run = ["dataset", *words.split(), "--count", 5, "--no-output", "--digest", "--threads", 1]
    assert other(*run)["digest"] == bale.json(*run)["digest"]


@pytest.mark.parametrize("words", SELECTIONS[1::2])
def test_every_selection_and_density_has_the_same_digest(bale, words):
    write_models()
    run = ["run", *words.split(), "-n", 14 if "tree" in words else 26, "--no-output", "--digest", "--threads", 1]
    assert other(*run)["digest"] == bale.json(*run)["digest"]


@pytest.mark.parametrize("model", ["swarm.turtle", "world.turtle", "leaves.l"])
def test_shards_from_both_merge(bale, model):
    write_models()
    digest = bale.json("run", model, "-o", "whole.vtkhdf")["digest"]
    bale("run", model, "--shard", "0/2", "-o", "0.vtkhdf")
    other("run", model, "--shard", "1/2", "-o", "1.vtkhdf", "--compress")
    other("merge", "-o", "m.vtkhdf", "0.vtkhdf", "1.vtkhdf")
    assert_same("m.vtkhdf", "whole.vtkhdf")
    assert other("verify", "m.vtkhdf")["digest"] == verified(bale, "m.vtkhdf") == digest


def test_it_goes_on_from_our_checkpoint(bale):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6_000_000, 6_000_000))

    write_models()
    run = ["run", "swarm.turtle", "--turtles", 25_000]
    whole = bale.json(*run, "-o", "whole.vtkhdf")
    bale(*run, status=1, preexec_fn=limit)
    rest = other(*run, "--resume")
    assert rest["turtle_steps"] < whole["turtle_steps"] and verified(bale, "swarm.vtkhdf") == whole["digest"]
