"""What a dataset holds, against NumPy and known answers."""

import csv
import os
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
from contents import DATASETS, arrays_of, assert_same, make_dataset, verified, write_models


@pytest.fixture(autouse=True)
def models(bale):
    write_models()


@pytest.mark.parametrize("words", DATASETS)
def test_no_division_of_the_work_changes_a_sample(bale, words):
    command = ["dataset", *words.split(), "--count", 23]
    digest = bale.json(*command, "-o", "whole", "--threads", 1)["digest"]
    assert bale.json(*command, "-o", "parts", "--threads", 3, "--parts", 4)["digest"] == digest
    for shard in range(3):
        bale(*command, "-o", "shards", "--shard", f"{shard}/3")
    bale("merge", "shards")
    os.mkdir("copy")
    bale("merge", "--copy", "shards/dataset.h5", "-o", "copy/dataset.h5")
    for folder in ("parts", "shards", "copy"):
        assert_same(f"{folder}/dataset.h5", "whole/dataset.h5")
        assert verified(bale, folder) == digest
    for backend in bale.backends():
        assert bale.json(*command, "--no-output", "--digest", "--backend", backend)["digest"] == digest
    larger = arrays_of("whole/dataset.h5")
    for name, array in make_dataset(bale, f"{words} --count 9").items():
        assert np.array_equal(array, larger[f"/{name}"][: len(array)] if array.ndim else larger[f"/{name}"]), name


@pytest.mark.parametrize(
    "words", [words for words in DATASETS if "--no-frames" not in words and "--flips" not in words]
)
def test_every_dataset_has_a_sheet_a_sample_and_labels(bale, words):
    stored = make_dataset(bale, f"{words} --count 7")
    for name in ("sheet.png", "labels.csv"):
        bale("export", "d", "-o", name)
    assert struct.unpack(">II", Path("sheet.png").read_bytes()[16:24]) == (592, 592)
    rows = list(csv.DictReader(Path("labels.csv").read_text().splitlines()))
    assert [int(row["seed"]) for row in rows] == list(stored["seed"])
    bale("export", "d", "--sample", 6, "-o", "one.vtkhdf")
    first = stored.get("geometry/point_range", np.zeros((7, 2), int))[6, 0]
    wanted = stored["geometry/points"][first:] if first else stored["points"][6]
    assert np.array_equal(arrays_of("one.vtkhdf")["/VTKHDF/Points"], wanted)


def test_a_samples_seed_and_parameters_draw_it_in_a_run(bale):
    d = make_dataset(bale, f"{bale.root}/data/vessels.l --count 3 --set LEAST=0.2 --vary SKEW=0:0.2")
    settings = ["--seed", d["seed"][2], "--set", "LEAST=0.2", "--set", f"SKEW={d['params/SKEW'][2].item()!r}"]
    bale("run", bale.root / "data/vessels.l", *settings, "--fields", "parent")
    run = arrays_of("vessels.vtkhdf")
    points, cells = slice(*d["geometry/point_range"][2]), slice(*d["geometry/cell_range"][2])
    assert np.array_equal(d["geometry/points"][points], run["/VTKHDF/Points"])
    assert np.array_equal(d["geometry/radius"][points], run["/VTKHDF/PointData/radius"])
    assert np.array_equal(d["geometry/parent"][cells], run["/VTKHDF/CellData/parent"])
    assert np.array_equal(d["geometry/starts"][cells], run["/VTKHDF/Lines/Offsets"][:-1])


def test_tracks_that_share_lanes_are_those_of_runs(bale):
    Path("track.turtle").write_text("param p = 9; steps 20; every 1\nstep { lt uniform(-p, p); fd exponential(p) }")
    d = make_dataset(bale, "track.turtle --turtles 2 --count 70 --vary p=5:40 --threads 1")
    for i in (0, 1, 33, 69):
        settings = ["--seed", d["seed"][i], "--set", f"p={d['params/p'][i].item()!r}"]
        bale("run", "track.turtle", "--turtles", 2, *settings, "--force")
        run = arrays_of("track.vtkhdf")["/VTKHDF/Points"].reshape(21, 2, 3)
        assert np.array_equal(d["trajectories"][i], run.swapaxes(0, 1))


def test_a_table_gives_parameters_and_classes_to_trajectories(bale):
    Path("rows.csv").write_text("wobble,drift_x,drift_y,drift_z,class\n5,0,0,0,0\n50,1,2,3,2\n")
    d = make_dataset(bale, "walk.turtle --turtles 4 --table rows.csv --count 5 --fields speed")
    assert list(d["class"]) == [0, 2, 0, 2, 0] and list(d["params/drift"][3]) == [1, 2, 3]
    bale(*f"run walk.turtle --turtles 4 --seed {d['seed'][3]} --set wobble=50 --set drift=1,2,3 --fields speed".split())
    run = arrays_of("walk.vtkhdf")
    assert np.array_equal(d["trajectories"][3], run["/turtles/position"].swapaxes(0, 1))
    assert np.array_equal(d["fields/speed"][3], run["/turtles/speed"].T)


def test_labels_have_their_ranges_and_exact_splits(bale):
    model = "#define class 0\n#define A 1\n#define B 1\nderivation length: 0\naxiom: F(A + 10 * class)\n"
    d = make_dataset(bale, "m.l --count 600 --classes 3 --vary A=2:3 --vary B=1..4 --split 70,20,10", model)
    assert np.allclose(d["geometry/points"][1::2, 1], d["params/A"] + 10 * (np.arange(600) % 3))
    assert 2 <= d["params/A"].min() < 2.02 < 2.98 < d["params/A"].max() < 3 and set(d["params/B"]) == {1, 2, 3, 4}
    for label in range(3):
        assert list(np.bincount(d["split"][d["class"] == label])) == [140, 40, 20]


@pytest.mark.parametrize("classes", [1, 20])
def test_no_row_of_a_table_stays_in_one_split(bale, classes):
    Path("rows.csv").write_text("Class,WOBBLE\n" + "".join(f"{row % classes},{row}\n" for row in range(20)))
    splits = make_dataset(bale, "walk.turtle --turtles 1 --table rows.csv --count 2000")["split"].reshape(100, 20)
    assert all(list(np.bincount(row)) == [80, 10, 10] for row in splits.T)


def test_samples_that_do_not_differ_are_warned_of(bale):
    assert "all alike" in bale("dataset", "curve.l", "-n", 3, "--count", 9, "--no-output").stderr
    assert "warning" not in bale("dataset", "tree.l", "-n", 3, "--count", 9, "--angle", 45).stderr


def test_a_short_thick_line_is_not_lost(bale):
    model = "derivation length: 0\naxiom: F(0.5)\n"
    assert make_dataset(bale, "m.l --count 1 --voxels 8 --voxel-size 1 --radius 0.9", model)["voxels"].any()


def test_points_are_even_by_length(bale):
    d = make_dataset(
        bale, "m.l --count 1 --points 8", "derivation length: 0\nangle: 90\naxiom: F(3) f(7) -F(0.5) F(0.5)\n"
    )
    wanted = [(0, y, 0) for y in np.arange(0.25, 3, 0.5)] + [(0.25, 10, 0), (0.75, 10, 0)]
    assert np.allclose(d["points"][0], wanted)


@pytest.mark.parametrize("spacing", ["0.25", "0.2,0.25,0.4"])
def test_a_cylinder_has_its_volume(bale, spacing):
    model = "#define A 0\nderivation length: 0\naxiom: +(A) &(2 * A) !(8) F(20)\n"
    d = make_dataset(
        bale, f"m.l --count 4 --vary A=10:80 --voxels 130x110x100 --voxel-size {spacing} --geometry", model
    )
    for mask, origin, sides, ends in zip(
        d["voxels"], d["origin"], d["spacing"], d["geometry/points"].reshape(-1, 2, 3), strict=True
    ):
        assert mask.sum() * sides.prod() == pytest.approx(np.pi * 4**2 * 20, rel=0.003)
        assert np.allclose(origin + sides * np.argwhere(mask).mean(axis=0)[::-1], ends.mean(axis=0), atol=0.02)
    assert not d["clipped"].any()


def test_clipped_branches_are_counted(bale):
    Path("m.l").write_text("derivation length: 0\nangle: 90\naxiom: f(-9) F(8) [+F(20)] [-F(20)] [F(1)]\n")
    done = bale("dataset", "m.l", "--count", 2, "--voxels", 16, "--voxel-size", 1, "-o", "d")
    assert "4 branches reach outside" in done.stderr and list(arrays_of("d/dataset.h5")["/clipped"]) == [2, 2]


def test_a_lines_image_has_its_area_in_each_view(bale):
    model = "derivation length: 0\naxiom: -(90) !(2) F(10)\n"
    images = make_dataset(bale, "m.l --count 1 --image 160x40 --views 4 --pixel-size 0.1", model)["images"][0]
    areas = images.sum(axis=(1, 2)) / 255 * 0.1**2
    assert np.allclose(areas, [20, np.pi, 20, np.pi], rtol=0.01)


@pytest.mark.parametrize(
    ("how", "measure"),
    [
        ("centre", lambda p: 1 + p.max(axis=0) + p.min(axis=0)),
        ("box", lambda p: np.abs(p).max()),
        ("sphere", lambda p: np.linalg.norm(p, axis=1).max()),
        ("axes", lambda p: p.max(axis=0)),
        ("range", lambda p: 1 + p.mean(axis=0)),
    ],
)
def test_normalising_can_be_undone(bale, how, measure):
    drawn = make_dataset(bale, "tree.l -n 5 --count 1")["geometry/points"]
    d = make_dataset(bale, f"tree.l -n 5 --count 1 --normalize {how}")
    assert np.allclose(measure(d["geometry/points"]), 1, atol=1e-5)
    assert np.allclose(d["geometry/points"] / d["scale"] + d["shift"], drawn, atol=1e-5)


def test_a_rejected_sample_is_drawn_again_and_counted(bale):
    d = make_dataset(bale, "m.l --count 400", "derivation length: 1\naxiom: A\nA --> F : 1\nA --> f : 1\n")
    empty = d["rejections"][:, 1].sum()
    assert len(d["geometry/points"]) == 800 and 300 < empty < 500
    assert bale.json("info", "d")["rejected_samples"]["empty"] == empty


@pytest.mark.parametrize("name", ["points", "params/angle", "geometry/parent", "voxels"])
def test_verify_finds_a_changed_number(bale, name):
    make_dataset(bale, f"{DATASETS[0]} --count 5")
    with h5py.File("d/dataset.h5", "r+") as file:
        file[name][3] += 1
    assert "d/dataset.h5" in bale("verify", "d", status=1).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("walk.turtle --vary woble=0:1", "no param 'woble'; did you mean 'wobble'?"),
        ("walk.turtle --vary wobble=2:1", "the range is reversed"),
        ("walk.turtle --vary drift=0:1", "'drift' is a vector"),
        ("walk.turtle --vary wobble=0:1 --set wobble=2", "given twice"),
        ("walk.turtle --table short.csv", "short.csv, row 3"),
        ("kinds.l --classes 2", "an #if reads 'class'"),
        ("kinds.l --set class=1", "the class is set by --classes"),
        ("maps.csv --set a=0.5 --set a=0.5", "'a' is given twice"),
        ("walk.turtle --classes 3", "its classes would not differ"),
        ("walk.turtle --split 80,10,5", "add up to 100"),
        ("walk.turtle --mix 0.1", "--mix does not apply to a swarm"),
        ("tree.l -n 3 --voxels 5x5", "--voxels takes a size"),
        ("tree.l -n 3 --min-fill 0.9", "failed --min-fill"),
        ("eight.csv", "there are 8 values, and no header"),
        ("--search 2d", "--search needs --classes"),
        ("--search 3d --classes 9 --points 300 --min-variance 0.99", "none of the 10000 candidates"),
        ("--search 2d --classes 9 --candidate-points 300 --min-fill 0.2", "nothing can pass --min-fill"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing(bale, words, cause):
    Path("short.csv").write_text("wobble,class\n1,0\n2\n")
    Path("kinds.l").write_text("#define class 0\n#if class\n#endif\nderivation length: 0\naxiom: F\n")
    Path("eight.csv").write_text("1,0,0,1,0,0,1,1\n")
    done = bale(
        "dataset", *words.split(), "--count", 3, "-o", "d", status=1 if ".csv" in words and "--set" not in words else 2
    )
    assert cause in done.stderr and not Path("d").exists()


def test_a_dataset_is_replaced_only_by_force(bale):
    make_dataset(bale, "maps.csv --count 2")
    digest = verified(bale, "d")
    assert "--force" in bale("dataset", "maps.csv", "--count", 3, "-o", "d", status=1).stderr
    bale("dataset", "maps.csv", "--count", 3, "--seed", 1, "-o", "d", "--resume", status=1)
    assert verified(bale, "d") == digest


KOCH = "angle: 60\naxiom: F\nF --> F+F--F+F\n"


@pytest.mark.parametrize(
    ("words", "model"),
    [
        ("--vary depth=1..4", KOCH),
        ("-n 2 --table rows.csv", KOCH),
        ("--table rows.csv --vary depth=1..2", KOCH),
        ("-n 2", "angle: 60\naxiom: F\nF --> F+F : 1\nF --> F-F : 1\n"),
        ("-n 0 --table rows.csv", KOCH),
        ("-n 9", "angle: 60\naxiom: A\nA --> F : 1\nA --> +F : 1\nA --> -F : 1\nF --> F+F--F+F\n"),
        ("-n 2 --vary UNUSED=0:1", "#define UNUSED 0\n" + KOCH),
    ],
)
def test_equal_samples_share_a_split(bale, words, model):
    Path("rows.csv").write_text("angle\n" + "\n".join(str(50 + i % 20) for i in range(30)))
    found = make_dataset(bale, f"m.l --count 60 {words}", model)
    splits = {}
    for (first, end), split in zip(found["geometry/point_range"], found["split"], strict=True):
        splits.setdefault(found["geometry/points"][first:end].tobytes(), set()).add(split)
    assert len(splits) < 45 and all(len(seen) == 1 for seen in splits.values())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.turtle", "step { lt pi / uniform(1, 2); fd 1 }"),
        ("m.turtle", "wall sphere(vec(0, 0, 0), 1) stop\nstep { goto vec(2, uniform(0, 1), 0) }"),
        ("m.turtle", "precision f32\nstart { goto vec(1e6, 0, 0) }\nstep { fd uniform(0, 0.1) }"),
        ("m.l", "derivation length: 1\naxiom: FA(1)\nA(x,y) --> F\n"),
    ],
)
def test_a_dataset_warns_as_a_run_does(bale, name, text):
    Path(name).write_text(text)
    warnings = [line for line in bale("run", name, "--quiet").stderr.splitlines() if "warning" in line]
    given = bale("dataset", name, "--count", 1, "--quiet").stderr
    assert warnings and all(line.split("warning:")[1][:22] in given for line in warnings)


def test_a_large_cloud_is_within_the_limit(bale):
    assert bale.json("dataset", "curve.l", "-n", 2, "--count", 1, "--points", "5e7", "--no-output")["samples"] == 1
