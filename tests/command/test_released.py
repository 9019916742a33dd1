"""What a release has written or computed, which every later version must read and repeat.

Never change tests/released to make these pass. Its README says how a new format adds to it.
"""

import ctypes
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
            assert array.shape == fresh[name].shape and array.tobytes() == np.asarray(fresh[name]).tobytes(), name


@listed("checkpoints.txt")
def test_a_checkpoint_is_resumed(bale, folder, digest, words):
    unpack(folder)
    assert "has not finished" in bale(*words.split(), status=1).stderr
    assert bale.json(*words.split(), "--resume")["digest"] == verified(bale, output_of(words)) == digest


def test_the_counting_pass_of_format_1_is_not_done_again(bale):
    unpack(FOLDERS[0])
    command = ["run", "tree.l", "-n", 21, "-o", "stopped_tree.vtkhdf", "--resume"]
    # Doubling what the checkpoint has as the first chunk's length must show in the sum.
    path = Path("stopped_tree.partial.checkpoint")
    saved = bytearray(path.read_bytes())
    length = np.frombuffer(saved, "<f8", 1, 64 + int.from_bytes(saved[24:32], "little") + 56)
    extra = length[0]
    length *= 2
    xxhash = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxhash.restype = ctypes.c_uint64
    path.write_bytes(saved[:-8] + xxhash(bytes(saved[:-8]), ctypes.c_size_t(len(saved) - 8)).to_bytes(8, "little"))
    whole = bale.json("run", "tree.l", "-n", 21, "--no-output")["length"]
    assert extra > 0 and bale.json(*command)["length"] == pytest.approx(whole + extra)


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
