"""Damage to a file is caught."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from contents import verified, write_models

RUNS = [
    "swarm.turtle --fields speed",
    "swarm.turtle --compress",
    "world.turtle",
    "leaves.l --fields parent,index --parts 3",
    "leaves.l --compress",
]


def first_byte_of_each_dataset(path):
    places = {}

    def visit(name, item):
        if isinstance(item, h5py.Dataset) and item.id.get_storage_size() > 0:
            places[name] = item.id.get_chunk_info(0).byte_offset if item.chunks else item.id.get_offset()

    with h5py.File(path) as file:
        file.visititems(visit)
    return {name: place for name, place in places.items() if name not in ("bale/shards", "bale/view")}


def flip(path, place):
    with open(path, "r+b") as file:
        file.seek(place)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ 4]))


@pytest.mark.parametrize("run", RUNS)
def test_a_flipped_bit_in_any_dataset_is_caught(bale, run):
    write_models()
    digest = bale.json("run", *run.split(), "-o", "m.vtkhdf")["digest"]
    places = first_byte_of_each_dataset("m.vtkhdf")
    assert len(places) > 10
    for place in [*places.values(), 60]:
        flip("m.vtkhdf", place)
        assert "m.vtkhdf" in bale("verify", "m.vtkhdf", status=1).stderr
        flip("m.vtkhdf", place)
    assert verified(bale, "m.vtkhdf") == digest


def test_the_start_of_a_cut_line_is_checked_too(bale):
    write_models()
    bale("run", "curve.l", "--parts", 2)
    with h5py.File("curve.vtkhdf", "r+") as file:
        file["VTKHDF/Points"][file["VTKHDF/NumberOfPoints"][0]] += np.float32(1)
    assert "damaged" in bale("verify", "curve.vtkhdf", status=1).stderr


def test_a_damaged_or_truncated_shard_is_named(bale):
    shards = [f"walk.{i}-of-2.vtkhdf" for i in range(2)]
    for i in range(2):
        bale("run", "walk.turtle", "--shard", f"{i}/2")
    bale("merge", "-o", "m.vtkhdf", *shards)
    with h5py.File(shards[1], "r+") as file:
        file["turtles/heading"][2, 7, 0] = 5
    assert f"{shards[1]} is damaged: in frame 2, 'heading'" in bale("verify", "m.vtkhdf", status=1).stderr
    assert "damaged" in bale("merge", "--copy", "-o", "copy.vtkhdf", *shards, status=1).stderr
    assert not list(Path().glob("copy*"))
    os.truncate(shards[0], os.path.getsize(shards[0]) - 1)
    for command, path in [("verify", "m.vtkhdf"), ("info", "m.vtkhdf"), ("verify", shards[0])]:
        assert f"{shards[0]} is truncated" in bale(command, path, status=1).stderr
