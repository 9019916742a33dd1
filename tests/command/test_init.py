"""--init, from text, from HDF5 columns and from an earlier run."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest

MODEL = "turtles 9\nsteps 0\nvar speed = 7\nvar wind = vec(1, 2, 3) * speed\n"
CLEAN = "x,y,z,heading_x,heading_y,heading_z,speed,wind_y\n1.5,0,0,0,3,0,2,-1\n5,5,5,0,0,-1e300,0.5,-2\n"


def first_frame(bale, init, model=MODEL, *options, fields="left,up,speed,wind"):
    Path("m.turtle").write_text(model)
    bale("run", "m.turtle", "--init", init, "--fields", fields, "--force", *options)
    with h5py.File("m.vtkhdf") as file:
        return {name: data[0].tolist() for name, data in file["turtles"].items() if data.ndim > 1}


def from_text(bale, text, *rest, **options):
    Path("t.csv").write_text(text, newline="")
    return first_frame(bale, "t.csv", *rest, **options)


@pytest.mark.parametrize("backend", ["auto", "reference"])
def test_columns_replace_initialisers(bale, backend):
    assert from_text(bale, CLEAN, MODEL, "--backend", backend) == {
        "position": [[1.5, 0, 0], [5, 5, 5]],
        "heading": [[0, 1, 0], [0, 0, -1]],
        "left": [[-1, 0, 0], [0, 1, 0]],
        "up": [[0, 0, 1], [1, 0, 0]],
        "speed": [2, 0.5],
        "wind": [[2, -1, 6], [0.5, -2, 1.5]],
    }


@pytest.mark.parametrize("backend", ["auto", "reference"])
def test_start_runs_but_for_what_the_table_sets(bale, backend):
    model = "steps 0\nstart { goto vec(7, 8, 9); face vec(0, 0, 1); let p = pos; goto 2 * p; fd 1 }"
    got = from_text(bale, "X,Y,heading_y\n1,2,5\n", model, "--backend", backend, fields="up")
    assert got["position"] == [[2, 5, 18]]


def test_up_need_only_lean_the_right_way(bale):
    got = from_text(bale, "heading_x,heading_y,heading_z,up_x,up_y,up_z\n2,0,0,9,-3,0\n")
    assert got["up"] == [[0, -1, 0]] and got["left"] == [[0, 0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").upper(),
        "Starts, of 3 May\n\n" + CLEAN.replace("x,y,z", '"X (mm)","Y (mm)","Z (mm)"') + ",,,\n",
        "# " + CLEAN.replace(",", " "),
        "".join(f"{index},{line}\n" for index, line in zip(["", 0, 1], CLEAN.split(), strict=True)),
        CLEAN.replace("x,y,z", "pos.x,Position_Y,posz").replace("\n1.5", "\nmm,mm,mm,,,,m/s,m/s\n# note\n1.5"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same(bale, text):
    clean = from_text(bale, CLEAN)
    inputs = bale.json("info", "m.vtkhdf")["inputs"]
    assert from_text(bale, text) == clean and bale.json("info", "m.vtkhdf")["inputs"] == inputs


def test_one_column_or_no_header(bale):
    assert from_text(bale, "speed\n2.5\nTRUE\n")["speed"] == [2.5, 1]
    assert from_text(bale, "1 2 3\n")["position"] == [[1, 2, 3]]


def test_hdf5_columns_vectors_and_records(bale):
    with h5py.File("columns.h5", "w") as file:
        file["Position"] = [[1.5, 0, 0], [5, 5, 5]]
        file["heading"] = np.array([[0, 3, 0], [0, 0, -1]], "i2")
        file["rest"] = np.array([(2, -1), (0.5, -2)], [("speed", "f4"), ("wind_y", ">i8")])
    assert first_frame(bale, "columns.h5") == from_text(bale, CLEAN)


def test_many_rows_reach_their_turtles_in_batches(bale):
    with h5py.File("columns.h5", "w") as file:
        file["pos"] = np.arange(3 * 140000).reshape(-1, 3)
    Path("m.turtle").write_text("mean error = abs(pos.y - 3 * id - 1)")
    means = bale.json("run", "m.turtle", "--init", "columns.h5", "--no-frames", "--threads", 1)["means"]
    assert means["error"] == {"mean": 0, "stderr": 0, "n": 140000, "not_finite": 0}


def test_an_earlier_run_is_taken_up_where_it_ended(bale):
    model = (
        "turtles 500\nsteps 9\nvar speed = uniform(1, 2)\nshape room = box(vec(-2, -2, -2), vec(2, 2, 2))\n"
        "wall room wrap\nstart { goto random_point(room); face random_direction() }\n"
        "step { fd speed; roll 5; if uniform(0, 1) < 0.05 { stop } }"
    )
    Path("a.turtle").write_text(model)
    fields = "up,speed,stopped,travelled,unwrapped"
    bale("run", "a.turtle", "--fields", fields)
    got = first_frame(bale, "a.vtkhdf", model, fields=fields)
    with h5py.File("a.vtkhdf") as file:
        for name, values in got.items():
            assert np.allclose(values, file["turtles"][name][-1], atol=1e-5 * (name in ("up", "heading", "unwrapped")))

    again = ["run", "m.turtle", "--init", "a.vtkhdf", "--force", "--quiet"]
    assert bale(*again, "--seed", 1).stderr == "" and "also had seed 0" in bale(*again).stderr
    bale("run", "a.turtle", "--force", "--keep", 7)
    Path("m.turtle").write_text(model + "\nstart { lt 5 }")
    warnings = bale(*again).stderr
    assert "lacks the fields up,stopped,speed" in warnings and "only 7 of" in warnings
    assert "m.turtle:8:9: warning: 'start' still runs" in warnings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,sped\n1,2\n", "t.csv has an unknown column 'sped'; did you mean 'speed'?"),
        ("a,b\n1,2\n", "unknown column 'a'"),
        ("x,remarks\n1,good\n2,3\n", "unknown column 'remarks'"),
        ("# vx,vy,vz\n1,2,3\n", "unknown column 'vx'"),
        ("0,1,2\n4,5,6\n", "may be a row, or the columns' numbers"),
        ("wind\n1\n", "that var is a vector"),
        ("x,y,z\n1,2,3\n\n4,5\n", "t.csv, row 4: its width is 2, but the table has 3"),
        ("x,y,z\n1,2\n4,5,6\n", "row 2: its width is 2"),
        ("x,y,z\n1,2,3,4\n", "row 2: its width is 4"),
        ("x,y,z\n1,,3\n", "row 2: y is empty"),
        ("x,y,z\n1,2,oops\n1,2,3\n", "row 2: z is 'oops'"),
        ("x,,z\n1,2,3\n", "column 2 has a value, but no name"),
        ("x,X\n1,2\n", "gives 'X' twice"),
        ("x\n1e39\n", "row 2: x is 1e+39, which f32 cannot hold"),
        ("heading_x,heading_y\n1,0\n0,0\n", "row 3: the heading is zero"),
        ("heading_x,up_x\n1,2\n", "row 2: up is zero, or along the heading"),
        ("up_z\n1\n", "no heading"),
        ("x,y,z\n", "has a header but no rows"),
        ("1,2\n", "no header says what they are"),
        ("", "has no rows"),
        ("x\n0\n# far\n99\n", "turtle 1 (t.csv, row 4) starts outside this wall"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(bale, text, words):
    Path("t.csv").write_text(text)
    Path("m.turtle").write_text(MODEL + "precision f32\nwall sphere(vec(0, 0, 0), 9) stop")
    assert words in bale("run", "m.turtle", "--init", "t.csv", status=1).stderr
    assert sorted(os.listdir()) == ["m.turtle", "t.csv", "walk.turtle"]


@pytest.mark.parametrize(
    ("datasets", "words"),
    [
        ({"x": [1, 2], "y": [1]}, "'y' has 1 rows, but 'x' has 2"),
        ({"x": [1, np.nan]}, "index 1: x is nan"),
        ({"x": ["a"]}, "not a column of numbers"),
        ({"x": np.zeros((2, 2))}, "not a column of numbers"),
        ({"x": np.zeros(0)}, "has no rows"),
        ({"inner/x": [1]}, "no datasets at its top level"),
    ],
)
def test_bad_hdf5_columns_are_refused(bale, datasets, words):
    with h5py.File("t.h5", "w") as file:
        file.update(datasets)
    assert words in bale("run", "walk.turtle", "--init", "t.h5", status=1).stderr


def test_the_table_sets_the_count_and_is_never_replaced(bale):
    Path("t.txt").write_text("x\n1\n2\n")
    assert bale.json("plan", "walk.turtle", "--init", "t.txt")["turtles"] == 2
    assert "2 rows of t.txt" in bale("run", "walk.turtle", "--init", "t.txt", "--turtles", 3, status=2).stderr
    assert "it is the input" in bale("run", "walk.turtle", "--init", "t.txt", "-o", "t.txt", "--force", status=1).stderr


def test_what_undoes_the_table_is_warned_of(bale):
    Path("t.csv").write_text("x,z,heading_x\n1,2,3\n")
    Path("m.turtle").write_text("var z = 0\nstart { fd 1; if 1 { goto vec(0, 0, 0) } }")
    warnings = bale("run", "m.turtle", "--init", "t.csv").stderr
    assert "call it pos_z" in warnings and "m.turtle:2:22: warning: 'start' still runs" in warnings


def test_a_run_in_f64_takes_up_one_in_f32(bale):
    Path("m.turtle").write_text(
        "turtles 99\nvar never = 1 / 0\nwall sphere(vec(0, 0, 0), 1) stop\nstep { face random_direction(); fd 2 }"
    )
    bale("run", "m.turtle", "--fields", "never", "-o", "a.vtkhdf")
    assert bale.json("run", "m.turtle", "--init", "a.vtkhdf", "--precision", "f64")["turtles"] == 99
