"""What a file holds."""

import ctypes
import os
from pathlib import Path

import h5py
import numpy as np
import pytest


def read(path, *names):
    with h5py.File(path) as file:
        return [file[name][()] for name in names]


def last_pose(bale, *options):
    bale("run", "walk.turtle", "--force", *options)
    return np.hstack([frames[-1] for frames in read("walk.vtkhdf", "turtles/position", "turtles/heading")])


# Frames that gather in memory, frames that fill what gathers, and frames that go straight to the file.
@pytest.mark.parametrize(("turtles", "steps", "every"), [(3, 10, 4), (5000, 50, 1), (150_001, 3, 2), (1, 0, 1)])
@pytest.mark.parametrize(("precision", "dtype"), [("f32", "f4"), ("f64", "f8")])
def test_each_frame_holds_the_state_after_its_step(bale, turtles, steps, every, precision, dtype):
    Path("m.turtle").write_text("timestep 0.5\nvar n = 0\nstep { move vec(id, 1, 0); n = step }")
    counts = ["--turtles", turtles, "--steps", steps, "--every", every, "--precision", precision]
    bale("run", "m.turtle", "--fields", "n", "--threads", 3, *counts)
    position, n, step, time, ids = read("m.vtkhdf", *(f"turtles/{x}" for x in ("position", "n", "step", "time", "id")))
    assert step.tolist() == [*range(0, steps, every), steps]
    assert np.array_equal(time, step / 2) and np.array_equal(ids, np.arange(turtles))
    assert position.dtype == n.dtype == dtype and position.shape == (len(step), turtles, 3)
    assert np.array_equal(position[..., 0], np.outer(step, ids)) and np.array_equal(position[..., 1], n)
    assert np.array_equal(n[:, -1], step)
    points, offsets = read("m.vtkhdf", "VTKHDF/Points", "VTKHDF/Steps/PointOffsets")
    assert np.array_equal(points, position.reshape(-1, 3)) and np.array_equal(offsets, turtles * np.arange(len(step)))


def test_extra_fields(bale):
    names = ["left", "up", "quaternion", "stopped", "travelled", "unwrapped", "speed"]
    bale("run", "walk.turtle", "--fields", ",".join(names), "--fields", "pos,id,Up")
    with h5py.File("walk.vtkhdf") as file:
        assert set(file["turtles"]) == {*names, "position", "heading", "id", "step", "time"}
        got = {name: dataset[-1] for name, dataset in file["turtles"].items()}
    w, axis = got["quaternion"][:, :1], got["quaternion"][:, 1:]
    for name, start in zip(("heading", "left", "up"), np.eye(3), strict=True):
        assert np.allclose(start + 2 * np.cross(axis, np.cross(axis, start) + w * start), got[name], atol=1e-5)
    moving = got["stopped"] == 0
    assert 850 < moving.sum() < 950
    assert np.allclose(got["travelled"][moving], 10 * (got["speed"][moving] + 0.25))
    assert np.array_equal(got["unwrapped"], got["position"])


def test_a_var_cannot_take_a_fixed_fields_place(bale):
    Path("m.turtle").write_text("var time = 1\nvar left = 7")
    assert "rename the var" in bale("run", "m.turtle", "--fields", "time", status=2).stderr
    bale("run", "m.turtle", "--fields", "left,stopped")
    assert [x.tolist() for x in read("m.vtkhdf", "turtles/left", "turtles/stopped")] == [[[7], [7]], [[0], [0]]]


def test_keep_stores_the_first_turtles_and_runs_them_all(bale):
    whole = bale.json("run", "walk.turtle", "-o", "whole.vtkhdf")
    some = bale.json("run", "walk.turtle", "-o", "some.vtkhdf", "--keep", 300)
    assert some["turtle_steps"] == whole["turtle_steps"]
    assert np.array_equal(
        *read("some.vtkhdf", "turtles/position"), read("whole.vtkhdf", "turtles/position")[0][:, :300]
    )
    assert bale.json("plan", "walk.turtle", "--keep", 5000)["kept"] == 1000


def test_parts_restart_their_cells(bale):
    bale("run", "walk.turtle", "--turtles", 5, "--parts", 2)
    found = read("walk.vtkhdf", "VTKHDF/NumberOfPoints", "VTKHDF/Vertices/Offsets", "VTKHDF/Vertices/Connectivity")
    assert [x.tolist() for x in found] == [[3, 2], [0, 1, 2, 3, 0, 1, 2], [0, 1, 2, 0, 1]]
    assert [bale.json("plan", "walk.turtle", "--turtles", n)["parts"] for n in (2**24, 2**24 + 1)] == [1, 2]


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_how_a_run_is_divided_or_stored_changes_no_bit(bale, precision):
    common = ["--precision", precision, "--steps", 150, "--every", 150]
    wanted = last_pose(bale, *common).tobytes()
    ways = [["--backend", name] for name in bale.backends()]
    ways += [["--threads", 1], ["--threads", 5], ["--every", 1], ["--every", 7], ["--fields", "travelled,up,speed"]]
    for way in ways:
        assert last_pose(bale, *common, *way).tobytes() == wanted, way
    assert last_pose(bale, *common, "--seed", 1).tobytes() != wanted


def test_a_turtle_takes_the_same_path_among_ten_as_among_a_million(bale):
    assert np.array_equal(last_pose(bale, "--turtles", 10), last_pose(bale, "--turtles", "1e6", "--keep", 10))


def test_the_reference_writes_nearly_the_same_file(bale):
    assert np.allclose(last_pose(bale), last_pose(bale, "--backend", "reference"), atol=1e-4)
    assert bale.json("info", "walk.vtkhdf")["engine"] == "reference"


def test_the_digest_follows_the_numbers_alone(bale):
    def digest(*options):
        return bale("run", "walk.turtle", "--turtles", 70000, "--digest", "--force", *options).stdout.strip()

    wanted = digest()
    assert bale.json("info", "walk.vtkhdf")["digest"] == wanted
    assert {digest("--no-output", "--threads", 1), digest("--parts", 3, "--threads", 7)} == {wanted}
    assert wanted not in {digest("--no-output", "--set", "wobble=30.001"), digest("--no-output", "--keep", 69999)}


@pytest.mark.parametrize("options", ["", "--precision f32", "--store f32"])
def test_every_nan_is_stored_alike(bale, options):
    Path("m.turtle").write_text("turtles 2\nvar x = select(id, sqrt(-id), -log(-1 - id))")
    bale("run", "m.turtle", "--fields", "x", *options.split())
    bits, wanted = ("u4", 0x7FC00000) if options else ("u8", 0x7FF8 << 48)
    assert set(read("m.vtkhdf", "turtles/x")[0].view(bits).flat) == {wanted}


def test_checksums_are_as_the_manual_defines_them(bale):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
    xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64

    def checksum(name, step, rows, first_id):
        seed = xxh3(name.encode(), len(name), step)
        seeds = ((seed + (first_id + i) * 0x9E3779B97F4A7C15) % 2**64 for i in range(len(rows)))
        return sum(xxh3(row.tobytes(), row.nbytes, seed) for row, seed in zip(rows, seeds, strict=True)) % 2**64

    for precision in ("f32", "f64"):
        options = ["--turtles", 65536 + 50, "--fields", "speed,quaternion", "--precision", precision]
        bale("run", "walk.turtle", "--force", *options)
        with h5py.File("walk.vtkhdf") as file:
            sums, about = file["bale/checksums"][()], file["bale"].attrs
            assert sums.shape == (4, 4, 2) and int(about["digest"], 16) == sum(sums.ravel().tolist()) % 2**64
            for index, name in enumerate(about["fields"].decode().split(",")):
                assert int(sums[1, index, 1]) == checksum(name, 4, file["turtles"][name][1, 65536:], 65536)


def test_info_tells_how_to_make_the_file_again(bale):
    Path("m.turtle").write_bytes(Path("walk.turtle").read_bytes() + b'# "caf\xe9" \\ \xc3\xa9\t\n')
    bale("run", "m.turtle", "--set", "drift=1,2,0.1", "--seed", 2**64 - 1, "--keep", 7, "--fields", "up")
    info = bale.json("info", "m.vtkhdf")
    assert info["parameters"] == {"wobble": 30, "drift": [1, 2, 0.1]}
    assert info["model"] == Path("m.turtle").read_text(encoding="utf-8", errors="replace")
    assert info["fields"] == ["position", "heading", "up"]
    wanted = dict(complete=True, format_version=2, seed=2**64 - 1, turtles=1000, kept=7, steps=10, every=4, frames=4)
    assert {key: info[key] for key in wanted} == wanted
    assert "drift=1,2,0.1 wobble=30" in bale("info", "m.vtkhdf", errors="replace").stdout


@pytest.mark.parametrize(
    "options", ["--turtles 2e5", "--parts 60000", "--turtles 10 --steps 9000 --every 1 --fields quaternion"]
)
def test_plan_foretells_the_size(bale, options):
    plan = bale.json("plan", "walk.turtle", *options.split())
    assert os.listdir() == ["walk.turtle"] and plan["fits"]
    bale("run", "walk.turtle", *options.split())
    assert os.path.getsize("walk.vtkhdf") == pytest.approx(plan["file_size"], rel=0.02)


def test_a_view_moves_with_its_file(bale):
    os.makedirs("100%b/views")
    bale("run", "walk.turtle", "-o", "100%b/50%b.vtkhdf")
    bale("export", "100%b/50%b.vtkhdf", "-o", "100%b/views/v.hdf")
    assert "exists already" in bale("export", "100%b/50%b.vtkhdf", "-o", "100%b/views/v.hdf", status=1).stderr
    os.rename("100%b", "moved")
    (frames,) = read("moved/50%b.vtkhdf", "turtles/position")
    assert np.array_equal(*read("moved/views/v.hdf", "VTKHDF/Points"), frames[-1])
    assert np.array_equal(*read("moved/views/v.hdf.frames/000001.hdf", "VTKHDF/Points"), frames[1])


@pytest.mark.skipif("BALE_SANITIZED" in os.environ, reason="the sanitizers take memory of their own")
def test_memory_does_not_grow_with_the_frames(bale):
    def peak(steps):
        command = bale.command("run", "walk.turtle", "--force", "-q", "--turtles", 3e5, "--every", 1, "--steps", steps)
        _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, command[0], command), 0)
        assert status == 0
        return 1024 * usage.ru_maxrss

    assert peak(50) < peak(2) + 20e6
