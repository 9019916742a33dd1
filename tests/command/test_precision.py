"""Models in their users' own units give the right numbers, with no word about precision."""

from pathlib import Path

import numpy as np
import pytest
from contents import arrays_of, assert_same, make_dataset
from drawing import draw

FAR_WALK = "steps 1000\nstart { goto vec(500000, 5400000, 0); lt 45 }\nstep { fd 0.3 }\n"
FAR_SQUARE = "angle: 90\naxiom: f(3e7)+f(3e7)F+F+F+F\n"
FAR_TREE = "derivation length: 6\naxiom: f(1e8)+(90)f(1e8)A\n"


def run(bale, text, *options):
    Path("m.turtle").write_text(text)
    assert bale("run", "m.turtle", "--force", "--quiet", *options).stderr == ""
    return arrays_of("m.vtkhdf")


def lengths_of(drawing):
    return np.linalg.norm(np.diff(drawing.segments.astype(float), axis=1)[:, 0], axis=1)


def test_a_walk_in_map_coordinates(bale):
    end = run(bale, FAR_WALK)["/turtles/position"][-1, 0]
    assert np.allclose(end - (5e5, 5.4e6, 0), (300 / 2**0.5, 300 / 2**0.5, 0), rtol=0, atol=1e-5)


def test_an_electrons_energy(bale):
    found = run(bale, "param m = 9.109e-31\nvar p = m * 1e6\nmean energy = p ^ 2 / (2 * m)")
    assert found["/stats/energy/mean"][-1] == pytest.approx(4.5545e-19, rel=1e-12, abs=0)


def test_a_rare_event_is_rare(bale):
    text = "turtles 1e4\nsteps 1e4\nvar n = 0\nmean events = n\nstep { if uniform(0, 1) < 1e-10 { n = n + 1 } }"
    assert run(bale, text, "--no-frames")["/stats/events/mean"][-1] == 0


@pytest.mark.parametrize(("line", "options"), [("store f32\n", []), ("", ["--store", "f32"])])
def test_store_rounds_only_what_is_written(bale, line, options):
    text = FAR_WALK + "var v = uniform(0, 1)\nmean x = pos.x\nturtles 300\nevery 300\n"
    wide, narrow = run(bale, text, "--fields", "v,up"), run(bale, text + line, "--fields", "v,up", *options)
    for name in ("position", "v", "up"):
        assert narrow[f"/turtles/{name}"].tobytes() == wide[f"/turtles/{name}"].astype("f4").tobytes()
    assert np.array_equal(narrow["/stats/x/mean"], wide["/stats/x/mean"])
    assert bale.json("info", "m.vtkhdf").items() >= {"precision": "f64", "store": "f32"}.items()
    bale("verify", "m.vtkhdf")


@pytest.mark.parametrize(
    "text",
    [
        FAR_WALK,
        "steps 1000\nstart { goto vec(500000, 0, 0) }\nstep { fd 0.01 }\n",
        "steps 10\nstart { goto vec(1e6, 0, 0) }\nstep { move vec(normal(0, 0.1), 0, 0) }\n",
        "steps 3e6\nstep { fd 0.01 }\n",
    ],
)
def test_f32_says_when_it_distorts_moves(bale, text):
    Path("m.turtle").write_text(text + "precision f32")
    assert "use precision f64" in bale("run", "m.turtle", "--quiet").stderr


def test_f32_is_quiet_when_it_serves(bale):
    run(bale, "precision f32\nturtles 1000\nsteps 1000\nstep { lt uniform(-30, 30); fd exponential(1) }")


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_a_time_on_an_edge_is_in_the_bin_that_starts_there(bale, precision):
    text = "turtles 100\nsteps 100\ntimestep 0.01\nhistogram arrival = time, 0, 1, 100 where stopped\n"
    found = run(bale, text + "step { if step == id + 1 { stop } }", "--precision", precision)
    assert found["/stats/arrival/counts"][-1].tolist() == [0] + [1] * 99


@pytest.mark.parametrize(
    "text",
    [
        FAR_SQUARE,
        FAR_TREE + "A --> F[+(30)A]-(20)A\n",
        FAR_TREE + "A --> F[+(ran(40))A]-(20)A\n",
        FAR_TREE + "A --> F[+(30)A]-(20)A\nF < F --> F\n",
        "tropism: 0,-1,0\nelasticity: 0.1\n" + FAR_TREE + "A --> F[+(30)A]-(20)A\n",
    ],
)
def test_a_far_fractal_takes_f64(bale, text):
    drawing = draw(bale, text)
    assert drawing.points.dtype == "f8" and np.allclose(lengths_of(drawing), 1, rtol=0, atol=1e-6)
    for i in range(3):
        bale("run", "m.l", "--shard", f"{i}/3")
    bale("merge", "-o", "merged.vtkhdf", *Path().glob("m.?-of-3.vtkhdf"))
    assert bale.json("verify", "merged.vtkhdf")["digest"] == bale.json("info", "m.vtkhdf")["digest"]
    assert "f64" in bale("run", "m.l", "--precision", "f32", "--force", "--quiet").stderr


def test_a_fractal_that_f32_resolves_stays_f32(bale):
    assert draw(bale, FAR_SQUARE.replace("3e7", "3e3")).points.dtype == "f4"


def test_a_dataset_takes_f64_if_an_end_of_a_range_needs_it(bale):
    text = "#define D 1\nangle: 90\naxiom: f(D)F+F+F+F\n"
    assert make_dataset(bale, "m.l --count 3 --vary D=1:9", text)["geometry/points"].dtype == "f4"
    assert make_dataset(bale, "m.l --count 3 --vary D=1:1e8", text)["geometry/points"].dtype == "f8"


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_a_parameter_equals_what_it_was_given(bale, precision):
    rules = "A(t) : t >= W --> F(1)\nB(t) : t == 0.1 --> F(2)\nC(t) : t < W || t > W --> F(3)\n"
    text = "#define W 0.7\nderivation length: 1\naxiom: A(W)B(0.1)C(W)\n" + rules
    assert np.allclose(lengths_of(draw(bale, text, "--precision", precision)), [1, 2])


def test_a_block_computes_as_a_rule_does(bale):
    head = "#define H 1.1\nderivation length: 1\naxiom: A(H)\n"
    draw(bale, head + "Start: {h = H; v = h^3;}\nA(t) --> F(v)\n", "--precision", "f64")
    Path("m.vtkhdf").rename("block.vtkhdf")
    draw(bale, head + "Start: {h = H;}\nA(t) --> F(h^3)\n", "--precision", "f64")
    assert_same("m.vtkhdf", "block.vtkhdf")


def test_a_rare_rule_is_rare(bale):
    text = "derivation length: 25\naxiom: A\nA : ran(1) < 1e-12 --> F\nA --> AA\n"
    Path("m.l").write_text(text)
    assert bale.json("run", "m.l", "--no-output")["segments"] == 0
