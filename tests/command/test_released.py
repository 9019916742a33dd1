"""What a release has written or computed, which every later version must read and repeat.

Never change tests/released to make these pass. Its README says when a digest may change, and what a new format adds.
"""

import json
import lzma
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import ROOT
from contents import arrays_of, verified

FOLDERS = sorted((ROOT / "tests/released").glob("format*"))


def listed(name):
    lines = [
        (folder, *line.split(maxsplit=1)) for folder in FOLDERS for line in (folder / name).read_text().splitlines()
    ]
    return pytest.mark.parametrize(("folder", "digest", "words"), lines, ids=[words for _, _, words in lines])


def unpack(folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    for packed in Path().glob("*.xz"):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))


def output_of(words):
    name = words.split()[-1]
    return Path(name, "dataset.h5") if words.startswith("dataset") else Path(name)


def upgraded(folder, words):
    """The command after the steps that docs/changelog.md asks for."""
    was_f32 = folder.name == "format1" and ".turtle" in words and "--precision" not in words
    words += " --precision f32" * was_f32
    words += " --candidate-points 2e5" * (folder.name == "format1" and "--search 2d" in words)
    return words.split()


@listed("digests.txt")
def test_a_seed_keeps_its_result(bale, folder, digest, words):
    unpack(folder)
    assert bale.json(*upgraded(folder, words), "--no-output", "--digest")["digest"] == digest


@listed("outputs.txt")
def test_an_output_opens_whole(bale, folder, digest, words):
    unpack(folder)
    old = output_of(words)
    assert verified(bale, old) == bale.json("info", old)["digest"] == digest
    bale("export", old, "-o", "m.png")
    bale("merge", "--copy", old, "-o", "copy.vtkhdf")
    assert verified(bale, "copy.vtkhdf") == digest
    stored = arrays_of(old)
    if not words.startswith("merge"):
        bale(*upgraded(folder, words), "--force")
        fresh = arrays_of(old)
        for name, array in stored.items():
            assert array.shape == fresh[name].shape, name
            if folder.name == "format1" and "tree.l" in words and name == "/geometry/points":  # batches round anew
                assert np.allclose(array, fresh[name], rtol=0, atol=1e-6)
            elif name == "/geometry/radius" and "tree.l" in words:  # a branch now starts with its own
                assert ((array == fresh[name]) | (np.roll(array, -1) == fresh[name])).all()
            elif folder.name != "format1" or "tree.l" not in words or name != "/bale/checksums":
                assert array.tobytes() == np.asarray(fresh[name]).tobytes(), name


@listed("checkpoints.txt")
def test_a_checkpoint_is_resumed(bale, folder, digest, words):
    unpack(folder)
    assert "has not finished" in bale(*words.split(), status=1).stderr
    assert bale.json(*words.split(), "--resume")["digest"] == verified(bale, output_of(words)) == digest


def test_of_format_1_a_string_goes_on_and_batches_begin_again(bale):
    unpack(FOLDERS[0])
    string = bale("run", "context.l", "-n", 16, "-o", "stopped_context.vtkhdf", "--resume", "--json")
    whole = bale.json("info", "stopped_context.vtkhdf")["segments"]
    assert "begun again" not in string.stderr and 0 < json.loads(string.stdout)["segments"] < whole
    assert "begun again" in bale("run", "lattice.l", "-o", "stopped_lattice.vtkhdf", "--resume").stderr


def test_a_file_of_an_unknown_kind_is_refused(bale):
    unpack(FOLDERS[-1])
    with h5py.File("maps.vtkhdf", "r+") as file:
        file["bale"].attrs["kind"] = np.bytes_("mesh")
    assert "a kind of work that bale" in bale("info", "maps.vtkhdf", status=1).stderr


def test_a_job_that_always_forces_keeps_what_it_has_finished(bale):
    unpack(FOLDERS[0])
    command = ["run", "swarm.turtle", "--fields", "speed", "-o", "swarm.vtkhdf", "--resume"]
    assert bale.json(*command)["turtle_steps"] == 0
    assert "--precision f32 keeps it" in bale(*command, "--force", status=1).stderr
    assert bale.json(*command, "--force", "--precision", "f32")["turtle_steps"] == 0
