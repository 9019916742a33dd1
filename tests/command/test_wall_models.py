"""Membranes, periodic cells and what a run says of them, over many turtles."""

from pathlib import Path

import numpy as np
import pytest
from contents import arrays_of

MEMBRANE = """turtles 2000
steps 200
wall box(vec(-1, -1, -1), vec(1, 1, 1)) bounce
wall plane(vec(0, 0, 0), vec(1, 0, 0)) pass { %s }
start { goto vec(-0.5, 0, 0) }
mean across = pos.x > 0
step { move 0.3 * random_direction() }
"""


def run(bale, text, *options, **how):
    Path("m.turtle").write_text(text)
    return bale("run", "m.turtle", "--force", *options, **how)


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("block", ["bounce", "redirect -hit_direction", "redirect bounce(hit_direction, hit_normal)"])
def test_a_membrane_holds_turtles_that_move(bale, block, precision):
    run(bale, MEMBRANE % block, "--precision", precision)
    assert arrays_of("m.vtkhdf")["/stats/across/mean"][-1] == 0


@pytest.mark.parametrize("backend", ["auto", "reference"])
@pytest.mark.parametrize("block", ["face bounce(heading, hit_normal)", "if dot(heading, hit_normal) > 0 { bounce }"])
def test_a_move_is_not_steered_by_an_unrelated_heading(bale, block, backend):
    message = run(bale, MEMBRANE % block, "--backend", backend, status=1).stderr
    assert all(word in message for word in ("m.turtle:4:", "hit_direction", "bounce", "redirect"))


@pytest.mark.parametrize(
    "more", ["param unused = 1", "mean x = pos.x", "mean noise = uniform(0, 1)", "tally t = 0, 1, 2"]
)
def test_a_further_line_changes_no_path(bale, more):
    text = MEMBRANE % "if uniform(0, 1) < 0.5 { bounce }"
    paths = []
    for model in (text, f"{more}\n{text}"):
        run(bale, model)
        paths.append(arrays_of("m.vtkhdf")["/turtles/position"])
    assert np.array_equal(*paths)


def test_turtles_that_goto_left_outside_are_counted(bale):
    text = "turtles 10\nwall sphere(vec(0, 0, 0), 2.5) bounce\nstep { goto vec(id, 0, 0) }"
    assert "7 of 10 turtles ended on the wrong side of a wall; goto" in run(bale, text, "--quiet").stderr


def test_turtles_that_are_still_running_are_counted(bale):
    text = "turtles 10\nsteps 4\nstep { if step > id { stop } }\n"
    assert "6 of 10 turtles were still running" in run(bale, text).stderr
    assert bale.json("run", "m.turtle", "--no-output")["running"] == 6
    assert "leaves out the 6 of 10" in run(bale, text + "mean t = time where stopped", "--quiet").stderr
    assert "running" not in run(bale, "step { fd 1 }").stderr


CELL = "wall box(vec(0, 0, 0), vec(1, 1, 1)) wrap\nstart { goto vec(0.5, 0.5, 0.5) }\n"


@pytest.mark.parametrize(
    ("shapes", "crossings"),
    [
        (["plane(vec(0, 0, 0), vec(1, 0, 0))"], 10),
        (["plane(vec(1, 0, 0), vec(1, 0, 0))"], 10),
        (["plane(vec(0, 0, 0), vec(1, 0, 0))", "plane(vec(1, 0, 0), vec(1, 0, 0))"], 10),
        (["box(vec(0, 0, 0), vec(1, 1, 1))"], 10),
        (["box(vec(0.25, 0, 0), vec(1.25, 1, 1))"], 10),
        (["box(vec(0, 0.2, 0.2), vec(0.25, 0.8, 0.8))"], 20),
        (["hull(vec(1, 0.1, 0.1), vec(1, 0.9, 0.1), vec(1, 0.5, 0.9), vec(0.7, 0.5, 0.4))"], 20),
    ],
)
def test_a_surface_on_a_face_that_wraps_is_met_both_ways(bale, shapes, crossings):
    walls = "".join(f"wall {shape} pass {{ n = n + 1 }}\n" for shape in shapes)
    text = f"{CELL}turtles 2\nvar n = 0\n{walls}step {{ move vec(10 - 20 * id, 0, 0) }}"
    for options in ([], ["--precision", "f32"], ["--backend", "reference"]):
        run(bale, text, "--fields", "n", *options)
        assert arrays_of("m.vtkhdf")["/turtles/n"][-1].tolist() == [crossings] * 2


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_a_membrane_on_a_face_that_wraps_holds(bale, precision):
    text = "turtles 2000\nsteps 200\nwall plane(vec(0, 0, 0), vec(1, 0, 0)) pass { bounce }\n"
    text += "mean out = abs(unwrapped.x - 0.5) > 0.51\nstep { move 0.3 * random_direction() }"
    run(bale, CELL + text, "--precision", precision)
    assert arrays_of("m.vtkhdf")["/stats/out/mean"][-1] == 0


def test_a_membrane_that_would_overlap_its_images_is_refused(bale):
    text = CELL + "wall sphere(vec(%s, 0.5, 0.5), 0.6) pass { bounce }\nstep { fd 1 }"
    assert "as wide as the box" in run(bale, text % 0, status=1).stderr
    run(bale, text % 0.5)
