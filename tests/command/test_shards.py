"""--shard, merge and --compress."""

import os
import resource
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from contents import MODELS, assert_same, verified, write_models
from drawing import Drawing


@pytest.fixture(autouse=True)
def models(bale):
    write_models()


def make_shards(bale, model, count, *options, folder="."):
    paths = [f"{folder}/s{i}.vtkhdf" for i in range(count)]
    for i, path in enumerate(paths):
        bale("run", model, *options, "--shard", f"{i}/{count}", "-o", path, "--force", "--threads", 1 + i % 3)
    return paths


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("swarm.turtle", "--fields speed,stopped,quaternion"),
        ("swarm.turtle", "--keep 1500 --precision f64 --parts 3"),
        ("swarm.turtle", "--no-frames"),
        ("swarm.turtle", "--turtles 4"),
        ("world.turtle", "--fields speed"),
        ("world.turtle", "--no-frames --precision f32 --turtles 5"),
        ("curve.l", "--range 1001:30000 --fields index"),
        ("curve.l", "-n 2"),
        ("leaves.l", "--range 77:9000 --fields parent"),
        ("leaves.l", "-n 7 --backend reference --fields parent"),
        *((name, "--fields parent,index") for name in MODELS if name.endswith(".l")),
    ],
)
def test_seven_shards_give_the_whole_run(bale, model, options):
    digest = bale.json("run", model, *options.split(), "-o", "whole.vtkhdf")["digest"]
    shards = make_shards(bale, model, 7, *options.split())
    for name, more in {"merged": [], "copy": ["--copy"], "packed": ["--copy", "--compress"]}.items():
        bale("merge", "-o", f"{name}.vtkhdf", *more, *reversed(shards))
        assert_same(f"{name}.vtkhdf", "whole.vtkhdf")
        assert verified(bale, f"{name}.vtkhdf") == digest
    for shard in shards:
        os.remove(shard)
    assert verified(bale, "copy.vtkhdf") == verified(bale, "whole.vtkhdf") == digest
    assert not list(Path().glob("*partial*"))


@pytest.mark.parametrize("model", ["leaves.l", "tree.l"])
def test_a_merged_fractal_in_parts_is_the_run_in_as_many(bale, model):
    digest = bale.json("run", model, "--parts", 6, "--fields", "parent", "-o", "whole.vtkhdf")["digest"]
    bale("merge", "-o", "m.vtkhdf", *make_shards(bale, model, 3, "--parts", 6, "--fields", "parent"))
    bale("merge", "-o", "copy.vtkhdf", "--copy", "m.vtkhdf")
    for path in ("m.vtkhdf", "copy.vtkhdf"):
        assert_same(path, "whole.vtkhdf")
        assert verified(bale, path) == digest


@pytest.mark.parametrize("model", MODELS)
def test_compression_changes_only_the_size(bale, model):
    digest = bale.json("run", model, "-o", "plain.vtkhdf", "--parts", 3)["digest"]
    bale("run", model, "-o", "packed.vtkhdf", "--parts", 3, "--compress", "--threads", 3)
    assert_same("packed.vtkhdf", "plain.vtkhdf")
    assert verified(bale, "packed.vtkhdf") == digest
    assert os.path.getsize("packed.vtkhdf") < os.path.getsize("plain.vtkhdf")
    with h5py.File("packed.vtkhdf") as file:
        data = file.get("turtles/position") or file["VTKHDF/Points"]
        assert data.compression == "gzip" and data.shuffle


def test_shards_of_a_table_take_their_own_rows(bale):
    Path("t.csv").write_text("x,y,z\n" + "".join(f"{i},0,{-i}\n" for i in range(10)))
    bale("run", "walk.turtle", "--init", "t.csv", "-o", "whole.vtkhdf")
    bale("merge", "-o", "m.vtkhdf", *make_shards(bale, "walk.turtle", 3, "--init", "t.csv"))
    assert_same("m.vtkhdf", "whole.vtkhdf")


def test_a_merged_file_moves_with_its_shards_and_misses_one(bale):
    os.makedirs("a/100% s")
    bale("run", "walk.turtle", "-o", "whole.vtkhdf")
    bale("merge", "-o", "a/m.vtkhdf", *make_shards(bale, "walk.turtle", 4, folder="a/100% s"))
    assert os.path.getsize("a/m.vtkhdf") < os.path.getsize("whole.vtkhdf") / 3
    shutil.move("a", "b")
    assert_same("b/m.vtkhdf", "whole.vtkhdf")
    assert bale.json("info", "b/m.vtkhdf")["merged_shards"] == 4
    os.remove("b/100% s/s1.vtkhdf")
    with h5py.File("b/m.vtkhdf") as file:
        assert np.array_equal(np.isnan(file["turtles/position"][-1, :, 0]), np.arange(1000) // 250 == 1)
    for command in ("verify", "info", "export -o v.hdf", "run walk.turtle --init"):
        assert "s1.vtkhdf, which is missing" in bale(*command.split(), "b/m.vtkhdf", status=1).stderr
    bale("run", "walk.turtle", "--shard", "1/4", "--seed", 9, "-o", "b/100% s/s1.vtkhdf")
    assert "replaced by another" in bale("verify", "b/m.vtkhdf", status=1).stderr


@pytest.mark.parametrize("change", ["--parts 4", "--fields index"])
def test_a_shard_that_was_made_again_must_be_laid_out_alike(bale, change):
    shards = make_shards(bale, "curve.l", 2)
    bale("merge", "-o", "m.vtkhdf", *shards)
    again = ["run", "curve.l", "--shard", "0/2", "-o", shards[0], "--force"]
    assert "it is a shard of m.vtkhdf" in bale(*again, *change.split(), status=1).stderr
    os.remove(shards[0])
    bale(*again, *change.split())
    assert "replaced by another" in bale("verify", "m.vtkhdf", status=1).stderr
    os.remove(shards[0])
    bale(*again, "--compress")
    bale(*again, "--compress")
    bale("verify", "m.vtkhdf")


@pytest.mark.parametrize(
    ("last", "words"),
    [
        (None, "of 3 shards, 1 is missing: number 2"),
        ("--shard 1/3", "shard 1 is there twice"),
        ("--shard 2/4", "s0.vtkhdf is one of 3, and x.vtkhdf is one of 4"),
        ("--shard 2/3 --seed 8", "s0.vtkhdf has seed = 0, and x.vtkhdf has seed = 8"),
        ("--shard 2/3 --set wobble=1", "wobble = 30, and x.vtkhdf has wobble = 1"),
        ("--shard 2/3 --fields up", "fields = position heading up"),
    ],
)
def test_merge_refuses_a_wrong_set(bale, last, words):
    shards = make_shards(bale, "walk.turtle", 3)[:2]
    if last:
        bale("run", "walk.turtle", *last.split(), "-o", "x.vtkhdf")
        shards.append("x.vtkhdf")
    before = sorted(os.listdir())
    for more in ([], ["--copy"]):
        assert words in bale("merge", "-o", "m.vtkhdf", *more, *shards, status=1).stderr
    assert sorted(os.listdir()) == before


def test_merge_refuses_shards_of_a_fractal_that_do_not_meet(bale):
    for shard in range(2):
        bale("run", "tree.l", "--shard", f"{shard}/2", "-o", f"{shard}.vtkhdf")
    with h5py.File("1.vtkhdf", "r+") as file:
        file["bale"].attrs.modify("first_segment", file["bale"].attrs["first_segment"] - 1)
    assert "does not start where" in bale("merge", "0.vtkhdf", "1.vtkhdf", "-o", "m.vtkhdf", status=1).stderr
    assert not os.path.exists("m.vtkhdf")


def test_a_tree_with_one_long_axis_is_shared_evenly(bale):
    Path("axis.l").write_text(
        "derivation length: 400\naxiom: A\nA --> F[+(ran(90))B(0)]A\nB(n) : n < 15 --> F[+(ran(30))B(n+1)]B(n+1)"
    )
    shares = [bale.json("run", "axis.l", "--shard", f"{i}/3", "--no-output")["segments"] for i in range(3)]
    assert max(shares) < 1.2 * min(shares)


def test_merge_refuses_an_unfinished_shard_and_never_replaces_one(bale):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8_000_000, 8_000_000))

    options = ["walk.turtle", "--turtles", 200_000, "--shard"]
    bale("run", *options, "0/2")
    bale("run", *options, "1/2", status=1, preexec_fn=limit)
    shards = ["walk.0-of-2.vtkhdf", "walk.1-of-2.partial.vtkhdf"]
    assert "has not finished" in bale("merge", "-o", "m.vtkhdf", *shards, status=1).stderr
    assert "it is the input" in bale("merge", "-o", shards[0], "--force", *shards, status=1).stderr
    bale("run", *options, "1/2", "--resume")
    bale("merge", "-o", "m.vtkhdf", *Path().glob("*-of-2.vtkhdf"))
    assert "a shard of m.vtkhdf" in bale("merge", "-o", shards[0], "--force", "--copy", "m.vtkhdf", status=1).stderr


@pytest.mark.parametrize("model", ["walk.turtle", "curve.l"])
def test_more_shards_than_open_files_are_warned_of_and_can_be_copied(bale, model):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    digest = bale.json("run", model, "-o", "whole.vtkhdf")["digest"]
    shards = make_shards(bale, model, 40)
    assert "ulimit -n" in bale("merge", "-o", "m.vtkhdf", *shards, preexec_fn=limit).stderr
    assert bale("verify", "m.vtkhdf", preexec_fn=limit).stdout.strip() == digest
    bale("merge", "-o", "copy.vtkhdf", "--copy", *shards, preexec_fn=limit)
    assert_same("copy.vtkhdf", "whole.vtkhdf")


def test_ids_past_32_bits(bale):
    Path("m.turtle").write_text("turtles 1e10\nprecision f64\nstep { fd id; lt uniform(0, 90) }\nmean m = id")
    done = bale.json("run", "m.turtle", "--shard", "49999/50000", "-o", "m.vtkhdf")
    ids = np.arange(10**10 - 200_000, 10**10)
    with h5py.File("m.vtkhdf") as file:
        assert np.array_equal(file["turtles/id"], ids) and np.array_equal(file["turtles/position"][1, :, 0], ids)
    assert done["means"]["m"]["mean"] == ids.mean() and verified(bale, "m.vtkhdf") == done["digest"]


def test_the_last_shard_of_a_huge_fractal_is_that_range(bale):
    common = ["curve.l", "-n", 34, "--precision", "f64", "--fields", "index"]
    done = bale.json("run", *common, "--shard", "65535/65536", "-o", "s.vtkhdf")
    wanted = bale.json("run", *common, "--range", f"{2**34 - 2**18}:{2**34}", "--no-output", "--digest")
    assert verified(bale, "s.vtkhdf") == done["digest"] == wanted["digest"]
    assert Drawing("s.vtkhdf").point_data["index"][-1] == 2**34


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run walk.turtle --shard 3/3", "count from 0"),
        ("run walk.turtle --shard 3", "such as 0/8"),
        ("run curve.l --shard 0/0", "at least 1"),
        ("run curve.l --checkpoint soon", "seconds"),
        ("merge a.vtkhdf", "needs -o"),
        ("merge -o m.vtkhdf --compress a.vtkhdf", "unless --copy"),
    ],
)
def test_bad_usage(bale, command, words):
    assert words in bale(*command.split(), status=2).stderr


def test_a_build_without_mpi_refuses_several_ranks(bale):
    launched = os.environ | {"OMPI_COMM_WORLD_SIZE": "2"}
    assert "without MPI" in bale("run", "walk.turtle", status=1, env=launched).stderr
    assert not list(Path().glob("*.vtkhdf"))
    bale("run", "walk.turtle", "--shard", "1/2", env=launched)
