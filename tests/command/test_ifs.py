"""Iterated function systems: their files, known answers, and the search for classes."""

from pathlib import Path

import numpy as np
import pytest
from contents import arrays_of, assert_same, make_dataset, verified, write_models


def points_of(bale, *arguments):
    bale("run", *arguments, "-o", "m.vtkhdf", "--force")
    return arrays_of("m.vtkhdf")["/turtles/position"][0]


def test_the_tetrahedron_fills_four_to_the_k_cells(bale):
    points = points_of(bale, bale.root / "data/shapes.ifs", "--entry", "tetrahedron", "--precision", "f64")
    for k in range(1, 8):
        assert len(np.unique((points * 2**k).astype(int) @ [1, 2**k, 4**k])) == 4**k


@pytest.mark.parametrize("entry", ["spiral", "frond"])
def test_an_entry_and_its_table_draw_the_same(bale, entry):
    collection = [bale.root / "data/shapes.ifs", "--entry", entry]
    bale("export", *collection, "-o", "m.csv")
    assert np.loadtxt("m.csv", delimiter=",").shape[1] == (7 if entry == "spiral" else 13)
    assert np.array_equal(points_of(bale, "m.csv", "--points", 999), points_of(bale, *collection, "--points", 999))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", "\ufeffa;b;c;d;e;f;p\r\n0,5;0;0;0,5;0;0;1\r\n0,5;0;0;0,5;1;2;3\r\n\r\n"),
        ("m.csv", "5.0e-01 0 0 .5 0 0 0.25\n0.5 0 0 0.5 +1 2 0.75"),
        ("m.csv", "P,A,B,E,C,D,F\n1,0.5,0,0,0,0.5,0\n3,0.5,0,1,0,0.5,2\n"),
        ("m.csv", "prob,m00,m01,tx,m10,m11,ty\n1,0.5,0,0,0,0.5,0\n3,0.5,0,1,0,0.5,2\n"),
        ("m.csv", "w,a,b,c,d,e,f,p,part\nf1,0.5,0,0,0.5,0,0,1,stem\nf2,0.5,0,0,0.5,1,2,3,leaf\n"),
        ("m.csv", ",0,1,2,3,4,5,6\n0,0.5,0,0,0.5,0,0,1\n1,0.5,0,0,0.5,1,2,3\n"),
        ("m.ifs", "m { .5 0 0 .5 0 0 1\n1 0 0 1 9 9 -0.1\n.5 0 0 .5 1 2 3 }"),
        ("m.ifs", "; {old}\r\nm{ .5\xa00 0 .5\r\n 0 0 1 ; first\r\n .5,0,0,.5,1,2,3 }\r\n\x1a"),
    ],
)
def test_maps_are_read_as_people_save_them(bale, name, text):
    Path("clean.csv").write_text("0.5,0,0,0.5,0,0,1\n0.5,0,0,0.5,1,2,3\n")
    Path(name).write_bytes(text.encode())
    assert np.array_equal(points_of(bale, name, "--points", 99), points_of(bale, "clean.csv", "--points", 99))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("m.ifs", "m { .5 0 0 .5 0 0\n .5 0 0 .5 1 1 1 }", "m.ifs:2:2: error: each map has 7 numbers"),
        ("m.ifs", "m { .5 0 0 1/2 0 0 1 }", "m.ifs:1:12: error: this is not a plain, finite number"),
        ("m.ifs", "m { }", "has no maps"),
        ("m.csv", "1,0,0,1,0,0,1\n1,0,0,1,0,0\n", "row 2"),
        ("m.csv", "1,0,0,1,0,0,-1\n", "negative"),
        ("m.csv", "a,b,c,d,e,e,p\n1,0,0,1,0,0,1\n", "row 1: a map has the columns a to f"),
        ("m.csv", "a,b,c,d,e,f\n1,0,0,1,0,0\n", "row 1: a map has the columns a to f"),
        ("m.csv", "4,0,0,4,1,0,1\n", "diverges"),
    ],
)
def test_bad_maps_are_refused(bale, name, text, cause):
    Path(name).write_text(text)
    assert cause in bale("run", name, status=1).stderr and not list(Path().glob("*.vtkhdf"))


def test_shards_of_points_merge(bale):
    write_models()
    run = ["run", "maps.csv", "--points", 300_001]
    digest = bale.json(*run, "-o", "whole.vtkhdf")["digest"]
    for shard in range(3):
        bale(*run, "--shard", f"{shard}/3", "--threads", shard + 1, "-o", f"{shard}.vtkhdf")
    bale("merge", "-o", "m.vtkhdf", "0.vtkhdf", "1.vtkhdf", "2.vtkhdf")
    assert_same("m.vtkhdf", "whole.vtkhdf")
    assert verified(bale, "m.vtkhdf") == digest


def test_the_search_keeps_the_published_share_and_its_classes_can_be_read_back(bale):
    recipe = ["--classes", 150, "--count", 150, "--points", 10000, "--normalize", "range"]
    found = bale.json("dataset", "--search", "3d", "--min-variance", 0.05, *recipe, "-o", "found")
    assert 0.009 < 150 / (150 + sum(found["rejected_classes"].values())) < 0.015
    stored = arrays_of("found/dataset.h5")
    assert np.median(stored["/points"].var(axis=1).min(axis=1)) > 0.05
    assert set(np.diff(stored["/classes/map_range"]).flat) <= set(range(2, 8))
    maps = stored["/classes/maps"][slice(*stored["/classes/map_range"][0])]
    sizes = np.abs(np.linalg.det(maps[:, :9].reshape(-1, 3, 3)))
    assert np.allclose(maps[:, 12], sizes / sizes.sum())
    bale("export", "found", "-o", "found.csv")
    assert bale.json("dataset", "found.classes", *recipe, "-o", "read")["digest"] == found["digest"]


def test_a_search_with_no_filter_keeps_nothing_that_runs_away(bale):
    search = ["dataset", "--search", "3d", "--points", 1000, "--count", 300, "-o", "d", "--force"]
    for classes in (60, 3):
        bale(*search, "--classes", classes)
        assert np.abs(arrays_of("d/dataset.h5")["/points"]).max() <= 1e4
        bale("export", "d", "-o", "d.csv", "--force")
        assert len(list(Path("d.classes").iterdir())) == classes


def test_instances_scale_their_maps_and_mix_classes(bale):
    Path("m.ifs").write_text("one { 0 0 0 0 1 0 1 }\ntwo { 0 0 0 0 2 0 1 }\nthree { 0 0 0 0 3 0 1 }")
    bale("dataset", "m.ifs", "--count", 30, "--points", 10, "--mix", 0.2, "--vary", "e=1:2", "-o", "d")
    d = arrays_of("d/dataset.h5")
    assert np.allclose(d["/points"][:, :8, 0].T, (d["/class"] + 1) * d["/params/e"])
    assert (d["/mixed_class"] + 1 == d["/points"][:, 8:, 0].T).all() and (d["/mixed_class"] != d["/class"]).all()


@pytest.mark.parametrize("scale", [0.95, 0.99, 0.999])
def test_slow_maps_reach_their_attractor(bale, scale):
    rest = 100 * (1 - scale)
    Path("m.csv").write_text(f"{scale},0,0,{scale},1,{rest},1\n{scale},0,0,{scale},-1,{rest},1\n")
    assert np.allclose(points_of(bale, "m.csv", "--points", 2e5)[:, 1], 100, rtol=0, atol=0.01)
    assert np.allclose(make_dataset(bale, "m.csv --count 2 --points 99")["points"][..., 1], 100, rtol=0, atol=0.01)


def test_a_rare_map_is_taken_as_often_as_it_should_be(bale):
    Path("m.csv").write_text("0.5,0,0,0,0,0,1\n0.5,0,0,0,0.5,0,1\n0.5,0,0,0,0,100,1e-5\n")
    assert 8 <= (points_of(bale, "m.csv", "--points", 4e6)[:, 1] == 100).sum() <= 35  # 20 are expected


def test_a_far_attractor_takes_f64(bale):
    Path("m.csv").write_text("0.5,0,0,0.5,5e7,0,1\n0.5,0,0,0.5,50000000.5,0,1\n")
    x = points_of(bale, "m.csv", "--points", 1e4)[:, 0] - 1e8
    assert 0 <= x.min() < 0.01 and 0.99 < x.max() <= 1 and len(set(x)) > 9900
    assert make_dataset(bale, "m.csv --count 1 --points 9")["points"].dtype == "f8"


def test_slow_maps_do_not_add_up_their_rounding(bale):
    Path("m.csv").write_text("0.9999,0,0,0,0.003,0,1\n0.9999,0,0,0,0.0031,0,1\n")
    assert points_of(bale, "m.csv", "--points", 1e5)[:, 0].mean() == pytest.approx(30.5, abs=0.002)


def test_a_thin_attractor_that_lies_aslant_is_reached(bale):
    rows = ["0.745,-0.245,-0.245,0.745,0.495,0.505", "0.745,-0.245,-0.245,0.745,-0.505,-0.495"]
    rows += ["-0.245,0.745,0.745,-0.245,-0.495,1.495", "-0.245,0.745,0.745,-0.245,-1.495,0.495"]
    Path("m.csv").write_text("".join(f"{row},1\n" for row in rows))
    assert np.allclose(points_of(bale, "m.csv", "--points", 1e4) @ [-1, 1, 0], 1, rtol=0, atol=1e-3)


def test_classes_in_folders_take_weights_with_no_header(bale):
    for i in range(2):
        Path(f"classes/part{i}").mkdir(parents=True)
        Path(f"classes/part{i}/0000{i}.csv").write_text("0.5,0,0,0.5,0,0,0.5\n0.5,0,0,0.5,1,1,0.5\n")
    Path("weights.csv").write_text("0.7,1,1,1,1,1\n1,1,1,1.3,1,1\n")
    found = make_dataset(bale, "classes --table weights.csv --points 100")
    assert found["class"].tolist() == [0, 1, 0, 1] and found["params/d"].tolist() == [1, 1, 1.3, 1.3]


def test_the_search_by_min_fill_keeps_fractal_dbs_share(bale):
    words = ["--search", "2d", "--min-fill", 0.2, "--classes", 40, "--count", 40, "--points", 9, "--no-output"]
    assert 0.017 < 40 / (40 + sum(bale.json("dataset", *words)["rejected_classes"].values())) < 0.036


@pytest.mark.parametrize("header", ["map,a,b,c,d,e,f", "r,s,theta,phi,e,f,p", "xx,yx,xy,yy,x0,y0,p"])
def test_a_column_of_a_map_is_not_guessed(bale, header):
    Path("m.csv").write_text(f"{header}\n1,0.5,0,0,0.5,0,0.5\n2,0.5,0,0,0.5,1,0.5\n")
    assert "a map has the columns a to f and p" in bale("run", "m.csv", status=1).stderr
