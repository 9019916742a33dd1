"""cpfg's graphical functions, which a model reads from files."""

from pathlib import Path

import numpy as np
import pytest
from drawing import draw

# A Bezier curve, on which y is the cube of x.
CUBE = "fver 1 1\nname: CUBE\nflip: off\npoints: 4\n0 0\n0.3333333333333333 0\n0.6666666666666666 0\n1 1\n"
# With its middle point three times, it is two straight lines.
ROOF = "name: ROOF\nsamples: 5\npoints: 3\n0 0 2\n0.5 2 3\n1 0 2\n"


@pytest.fixture(autouse=True)
def files(bale):
    Path("cube.func").write_text(CUBE)
    Path("all.fset").write_text(f"funcgalleryver 1 1\nitems: 2\n{CUBE}\n{ROOF}")


def values(bale, lines, number, places):
    axiom = "".join(f"A({number}, {x})" for x in places)
    Path("m.l").write_text(f"{lines}\nderivation length: 1\naxiom: {axiom}\nA(i, x) --> B(func(i, x))\n")
    return [float(part.rstrip(")\n")) for part in bale("expand", "m.l").stdout.split("B(")[1:]]


def test_a_function_has_the_values_of_cpfg(bale):
    assert values(bale, "function: cube.func", 1, [0.25, 1, 7]) == pytest.approx(
        [0.015625, 0.997073, 0.997073], abs=1e-6
    )
    assert values(bale, "function: cube.func 3", 1, [0.25]) == pytest.approx([0.0625], abs=1e-6)
    for unknown in (0, 2, -1):
        assert values(bale, "function: cube.func", unknown, [0.5, 1]) == [0, 0]


def test_a_set_names_its_functions(bale):
    Path("m.v").write_text("function: cube.func 9\nfunction set: all.fset\n")
    assert values(bale, "", "ROOF", [-1, 0.125, 0.5, 0.75]) == pytest.approx([0, 0.5, 2, 1], abs=0.005)
    assert values(bale, "", "CUBE", [0.3]) == values(bale, "", 2, [0.3]) != values(bale, "", 1, [0.3])


def test_a_file_as_people_save_it_gives_the_same(bale):
    Path("a folder").mkdir()
    Path("a folder/my cube.func").write_bytes(
        b"\xef\xbb\xbf" + CUBE.replace(" ", "\t").replace("\n", " \r\n\r\n").encode()
    )
    wanted = values(bale, "function: cube.func 50", 1, [0.4])
    assert values(bale, 'function: "a folder/my cube.func" 50 // a comment', 1, [0.4]) == wanted


@pytest.mark.parametrize("chance", ["", "*(1+ran(0.1))"])
def test_every_way_of_drawing_reads_the_same_values(bale, chance):
    Path("m.l").write_text(
        "function set: all.fset\nderivation length: 9\naxiom: F(func(ROOF, 0.2))A(0.1)\n"
        f"A(x) : func(CUBE, x) < 0.6 --> F(func(1 + (x > 0.3), x{chance}))[+(30)A(x + 0.1)]-(20)A(x + 0.125)\n"
    )
    wanted = draw(bale, Path("m.l"), "--backend", "reference", "--precision", "f64").segments
    assert len(wanted) > 50
    for method in ["instancing"] * (not chance) + ["batches", "string"]:
        assert np.allclose(
            draw(bale, Path("m.l"), "--method", method, "--precision", "f64").segments, wanted, rtol=0, atol=1e-6
        )


def test_a_changed_function_makes_another_run(bale):
    Path("m.l").write_text("function: cube.func\nderivation length: 0\naxiom: F(func(1, 0.5))\n")
    bale("run", "m.l")
    bale("dataset", "m.l", "--count", 2)
    assert CUBE in bale.json("info", "m.vtkhdf")["view"]
    Path("cube.func").write_text(ROOF)
    bale("run", "m.l", "--resume", status=1)
    bale("dataset", "m.l", "--count", 2, "--resume", status=1)


@pytest.mark.parametrize(
    ("line", "text", "words"),
    [
        ("function: none.func", "", "m.l:1:11: error: cannot open none.func"),
        ("function: f", "", "f:1:1: error: expected 'points:'"),
        ("function: f", "points: 4\n0 0\n1 1\n", "f:4:1: error: expected a point"),
        ("function: f", "points: 4\n0 0\n0,5 1\n", "f:3:1: error: expected a point"),
        ("function: f", "points: 4\n0 0\n0 nan\n", "f:3:1: error: expected a point"),
        ("function: f", "points: 2\n0 0\n1 1\n", "at least 4 points"),
        ("function: f", "points: 1e9\n", "from 1 to 1000"),
        ("function: f", "points: 1\n0 0 1e30\n", "at most 1000 points"),
        ("function: all.fset", "", "'function set:'"),
        ("function set: all.fset\nangle: RUFE", "", "m.l:2:8: error: unknown name 'RUFE'"),
    ],
)
def test_a_bad_function_is_named_with_its_place(bale, line, text, words):
    Path("f").write_text(text)
    Path("m.l").write_text(f"{line}\nderivation length: 0\naxiom: F(func(1, 0.5))\n")
    assert words in bale("run", "m.l", status=1).stderr and not list(Path().glob("*.vtkhdf"))


def test_a_function_that_is_not_used_need_not_exist(bale):
    Path("m.l").write_text("derivation length: 0\naxiom: F\n")
    Path("m.v").write_text("function: none.func\n")
    assert bale.json("run", "m.l")["segments"] == 1
