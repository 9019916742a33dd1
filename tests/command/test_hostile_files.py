"""Files that are cut short, foreign or tampered with, and text that would like to be something else."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from contents import write_models

ROUNDS = int(os.environ.get("BALE_FAULT_ROUNDS", 1))
USES = [
    "info {}",
    "verify {}",
    "merge {} -o out.vtkhdf",
    "merge {} --copy -o out.vtkhdf",
    *(f"export {{}} -o out.{extension}" for extension in ("png", "ply", "csv", "hdf")),
    "export {} --trails 2 -o out.vtkhdf",
    "export {} --stat hits -o out.vtkhdf",
    "export {} --walls -o out.ply",
    "run walk.turtle --init {} --no-output",
]
MAKERS = {
    "swarm": "run swarm.turtle --turtles 9 --fields speed -o dataset.h5",
    "world": "run world.turtle --turtles 9 -o dataset.h5",
    "fractal": "run leaves.l -n 4 --fields parent --parts 2 -o dataset.h5",
    "dataset": "dataset leaves.l -n 2 --count 2 --geometry --voxels 4 -o .",
}


def use(bale, words, path):
    """It may succeed, but must not crash or leave half an output."""
    small = ["--image", 8] if ".png" in words and "dataset" not in path else []
    done = subprocess.run(bale.command(*words.format(path).split(), *small), capture_output=True, timeout=60)
    message = done.stderr.decode(errors="replace")
    assert done.returncode in (0, 1, 2) and not re.search("a crash|Sanitizer|runtime error", message), (words, message)
    left = list(Path().glob("out*"))
    assert done.returncode == 0 or (message and not left), (words, message)
    for name in left:
        shutil.rmtree(name) if name.is_dir() else name.unlink()
    return done.returncode, message


def assert_all_refuse(bale, path):
    for words in USES:
        status, message = use(bale, words, path)
        assert status != 0 and path in message, (words, message)


def make(bale, kind):
    write_models()
    bale(*MAKERS[kind].split())
    return shutil.move("dataset.h5", f"{kind}.h5")


@pytest.mark.parametrize("kind", MAKERS)
def test_a_truncated_file_is_refused_by_name(bale, kind):
    path = make(bale, kind)
    for size in (os.path.getsize(path) - 1, 3000, 9):
        os.truncate(path, size)
        assert_all_refuse(bale, path)


@pytest.mark.parametrize("content", [{}, {"other/data": [1]}, {"bale": [1]}, {"bale/x": [1], "turtles/position": [1]}])
def test_a_foreign_file_is_refused_by_name(bale, content):
    with h5py.File("foreign.h5", "w") as file:
        file.update(content)
    assert_all_refuse(bale, "foreign.h5")


def test_a_digest_that_is_not_one_is_refused(bale):
    with h5py.File(make(bale, "swarm"), "r+") as file:
        file["bale"].attrs["digest"] = np.bytes_(b"none")
    assert_all_refuse(bale, "swarm.h5")


def tamper(file, chance):
    """Removes one attribute or array, or gives it another type, shape or value."""
    arrays = []
    file.visititems(lambda name, item: arrays.append(name) if isinstance(item, h5py.Dataset) else None)
    owner, names = chance.choice([(file["bale"].attrs, sorted(file["bale"].attrs)), (file, arrays)])
    name = chance.choice(names)
    old = np.asarray(owner[name] if owner is not file else owner[name][()])
    del owner[name]
    if old.dtype.kind == "S":
        choices = [np.bytes_(b""), np.bytes_(b"=1+1,\xff"), np.bytes_(b"position," * 300), 7]
    else:
        filled = [np.full(old.shape, value).astype(old.dtype) for value in (-1, 0, 3, 2**31 - 1, 2**62)]
        choices = [*filled, old.ravel()[:1], old[None], np.full(old.shape, np.nan), np.bytes_(b"text")]
    if (new := chance.choice([None, *choices])) is not None:
        owner[name] = new
    return name, new


@pytest.mark.parametrize("kind", MAKERS)
def test_a_file_that_was_tampered_with_crashes_nothing(bale, kind):
    whole = make(bale, kind)
    for seed in range(6 * ROUNDS):
        with h5py.File(shutil.copy(whole, f"bad_{whole}"), "r+") as file:
            print(seed, tamper(file, random.Random(seed)))
        for words in USES:
            use(bale, words, f"bad_{whole}")


def test_a_models_text_stays_text_in_json(bale):
    comment = '# "}, \\ \t \x01 \x7f </script> \u2028 é'
    name = 'a"\n,\\.turtle'
    Path(name).write_bytes(comment.encode() + b" \xff\nstep { }\n")
    assert bale.json("run", name)["output"] == name.replace("turtle", "vtkhdf")
    info = json.loads(bale("info", name.replace("turtle", "vtkhdf"), "--json").stdout)
    assert info["model_name"] == name and info["model"] == comment + " \ufffd\nstep { }\n"


@pytest.mark.parametrize(("listed", "group", "name"), [("fields", "turtles", "speed"), ("statistics", "stats", "msd")])
def test_a_name_that_would_be_a_formula_never_reaches_a_csv(bale, listed, group, name):
    with h5py.File(make(bale, "swarm"), "r+") as file:
        file["bale"].attrs[listed] = np.bytes_(file["bale"].attrs[listed].replace(name.encode(), b"=1+1"))
        file["bale"].attrs["complete"] = 0  # or its seal would be checked first
        file[group].move(name, "=1+1")
    frame = ["--frame", 0] if listed == "fields" else []
    assert "damaged" in bale("export", "swarm.h5", "-o", "m.csv", *frame, status=1).stderr
