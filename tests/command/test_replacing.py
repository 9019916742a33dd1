"""No command changes what a finished file reads, and each reads the shards that it has checked."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from contents import verified, write_models
from faults import with_limit


def merge_two(bale, folder, length):
    os.makedirs(folder, exist_ok=True)
    Path(folder, "m.turtle").write_text(f"turtles 4\nstep {{ fd {length} }}")
    for i in range(2):
        bale("run", "m.turtle", "--shard", f"{i}/2", "-o", f"s{i}.vtkhdf", cwd=folder)
    bale("merge", "-o", "all.vtkhdf", "s0.vtkhdf", "s1.vtkhdf", cwd=folder)


def last_x(bale, path, **how):
    bale("export", path, "--frame", -1, "-o", Path("rows.csv").resolve(), "--force", **how)
    return np.genfromtxt("rows.csv", delimiter=",", names=True)["x"].tolist()


def test_a_link_leads_to_the_right_shards(bale):
    merge_two(bale, "a", 1)
    merge_two(bale, "b", 2)
    os.symlink("../a/all.vtkhdf", "b/latest.vtkhdf")
    assert last_x(bale, "latest.vtkhdf", cwd="b") == [1] * 4
    assert last_x(bale, "a/all.vtkhdf", env=os.environ | {"HDF5_VDS_PREFIX": str(Path("b").resolve())}) == [1] * 4
    bale("merge", "--copy", "latest.vtkhdf", "-o", "copy.vtkhdf", cwd="b")
    assert last_x(bale, "b/copy.vtkhdf") == [1] * 4


def test_a_locked_shard_is_read(bale):
    merge_two(bale, ".", 1)
    with open("s1.vtkhdf") as shard:
        fcntl.flock(shard, fcntl.LOCK_EX)
        assert last_x(bale, "all.vtkhdf") == [1] * 4


@pytest.mark.parametrize(
    "words",
    [
        "export all.vtkhdf --trails 3 -o s1.vtkhdf",
        "run m.turtle --init all.vtkhdf -o s0.vtkhdf",
        "run m.turtle --seed 1 --shard 0/2 -o s0.vtkhdf",
        "run m.turtle -o s0.vtkhdf",
        "merge --copy all.vtkhdf -o s0.vtkhdf",
    ],
)
def test_force_spares_a_merged_files_shards(bale, words):
    merge_two(bale, ".", 1)
    assert "a shard of all.vtkhdf" in bale(*words.split(), "--force", status=1).stderr
    bale("verify", "all.vtkhdf")


@pytest.mark.parametrize("way", ["renamed", "copied", "merged again", "own file"])
def test_force_spares_a_folder_of_shards_that_is_not_only_the_outputs(bale, way):
    write_models()
    command = ["dataset", "tree.l", "-n", 3, "--count", 4, "--parts", 2, "-o", "d", "--force"]
    digest = bale.json(*command)["digest"]
    if way == "own file":
        Path("d/dataset.h5.shards/0-of-9.h5").write_text("mine")
    elif way == "merged again":
        os.mkdir("results")
        bale("merge", "-o", kept := "results/all.h5", *Path("d/dataset.h5.shards").iterdir())
    else:
        Path(kept := "d/dataset.h5.bak").write_bytes(Path("d/dataset.h5").read_bytes())
    if way == "renamed":
        os.remove("d/dataset.h5")
    for seed in (1, 2):
        assert bale.json(*command, "--seed", seed)["digest"] == verified(bale, "d") != digest
    if way == "own file":
        assert Path("d/dataset.h5.shards/0-of-9.h5").read_text() == "mine"
    else:
        assert verified(bale, kept) == digest
    assert len(list(Path("d").glob("*shards"))) == 2


def test_a_reader_does_not_keep_a_run_from_going_on(bale):
    arguments = ["run", "walk.turtle", "--turtles", 1e5, "--every", 1]
    digest = bale.json(*arguments, "--no-output", "--digest")["digest"]
    bale(*arguments, status=1, preexec_fn=with_limit(20_000_000))
    with open("walk.partial.vtkhdf") as partial:
        fcntl.lockf(partial, fcntl.LOCK_SH)  # which is what HDF5's lock becomes on NFS
        assert bale.json(*arguments, "--resume")["digest"] == digest


HOST = """
import ctypes, sys, h5py
library = ctypes.CDLL(sys.argv[1])
with h5py.File("all.vtkhdf"), h5py.File("s0.vtkhdf"):
    if sys.argv[2] == "old handler":
        assert library.H5Eset_auto1(None, None) == 0
    info = ctypes.c_void_p()
    sys.exit(library.bale_file_read_info(b"all.vtkhdf", ctypes.byref(info)))
"""


@pytest.mark.skipif("BALE_SANITIZED" in os.environ, reason="Python has no sanitizer's runtime")
@pytest.mark.parametrize("host", ["open file", "old handler"])
def test_the_library_shares_hdf5_with_its_host(bale, host):
    merge_two(bale, ".", 1)
    subprocess.run([sys.executable, "-c", HOST, bale.program.with_name("libbale.so"), host], check=True)
