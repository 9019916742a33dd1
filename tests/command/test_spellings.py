"""L-systems as books and web pages write them mean the same as a clean file, or draw a message."""

from pathlib import Path

import pytest
from drawing import Drawing

CLEAN = "axiom: X\nangle: 25\nX --> F[+X][-X]\nF --> FF\n"


def run(bale, text, **options):
    Path("m.l").write_text(text)
    return bale("run", "m.l", "-n", 3, "--force", "--quiet", "--digest", **options)


@pytest.mark.parametrize(
    "text",
    [
        "variables : X F\nconstants : + \u2212 [ ]\nstart : X\n"
        + "rules : (X \u2192 F[+X][\u2212X]), (F \u2192 FF)\nangle : 25\u00b0",
        "Start: X\nAngle: 25\nRules:\n  (X -> F[+X][-X]),\n  (F -> FF)",
        "axiom = X\nX = F[+X][-X]\nF = FF\nangle = 25",
        "angle=25\naxiom=X\n  X=F[+X][-X]\n    F=FF",
        "axiom: X\nangle: 25\nrules: X=F[+X][-X], F=FF,",
        "axiom: X\nangle: 25\nX -> F[+X][-X]; F -> FF",
        "axiom: X\nangle: 25\nX => F[+X][-X]\nF \u2014> FF",
        "axiom: X\nangle: 25\n1. X -> F[+X][-X]\n2) F -> FF",
        "axiom: X\nangle: 25\nRule 1: X = F[+X][-X]\nrule2: F = FF",
        "axiom: X // a bud, then a leaf\nangle: 25\nX -> F[+X][-X]  # forks -> grows \u2014 twice\nF -> FF //growth",
    ],
)
def test_every_spelling_draws_the_same(bale, text):
    wanted = run(bale, CLEAN).stdout
    for saved in (text, text.replace("\n", "\r\n")):
        done = run(bale, saved)
        assert (done.stdout, done.stderr) == (wanted, "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("axiom: F+F", "m.l:1:9: warning: nothing sets the angle, so this turns by 45"),
        ("axiom: F+(pi/2)F", "angles are in degrees"),
        ("angle: pi/3\naxiom: F+F", "angles are in degrees"),
        ('axiom: F"F', "'\"' scales the step in some programs"),
        ("axiom: F>F", "'>' scales the step"),
        ("axiom: F\nX --> FF", "nothing makes 'X'"),
        ("axiom: F[leaf]", "m.l:1:11: warning: each letter of this word is a symbol"),
        ("axiom: F\nF=F+F // TURN LEFT", "each letter of this word"),
        ("axiom: F\nF -> F+F ; Generator", "each letter of this word"),
        ("axiom: FX\nF=F+F X=FF", "this '=' is a symbol that does nothing"),
        ("axiom: F\nA=FB\nB=FA", "nothing makes 'A'"),
        ("Lsystem: 1\naxiom: F(trunc(2.7))", "cpfg's rounds"),
        ("Lsystem: 1\naxiom: ;(300)F", "cpfg takes 256 from it"),
        ("Lsystem: 1\ntropism: 1, 0, 0\naxiom: @Ts(0.2)F", "cpfg would set it to 0"),
    ],
)
def test_what_may_not_be_meant_is_warned_of(bale, text, words):
    assert words in run(bale, text).stderr


def test_an_angle_from_the_command_is_no_default(bale):
    Path("m.l").write_text("axiom: F+F")
    assert bale("run", "m.l", "--angle", 60, "--quiet").stderr == ""
    assert bale("dataset", "m.l", "--vary", "angle=1:90", "--count", 2, "--quiet").stderr == ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("axiom: F\u2014F", "m.l:1:9: error: an editor may have made this long dash"),
        ("F+F+F\nF -> FF", "write  axiom: F+F+F"),
        ("axiom: XF\nX -> F F -> FF", "needs a comma"),
        ('Premise: FFFA\nRule 1: A=!"[B]////[B]', "Houdini"),
        ("Axiom: A\nproduction:\nA --> FA", "L-Py"),
        ("axiom = F\niterations = 4", "write 'derivation length'"),
    ],
)
def test_what_cannot_be_followed_is_refused(bale, text, words):
    assert words in run(bale, text, status=1).stderr


def test_widths_in_pixels_make_no_tubes(bale):
    assert "pixels" in run(bale, "initial line width: 2 pixels\naxiom: F#(5)F").stderr
    assert "radius" not in Drawing("m.vtkhdf").point_data


def test_a_view_file_that_is_silent_means_pixels(bale):
    Path("m.v").write_text("angle increment: 30\n")
    assert "pixels" in run(bale, "axiom: F#(5)F").stderr
    assert "radius" not in Drawing("m.vtkhdf").point_data


@pytest.mark.parametrize("how", ["--method instancing", "--method batches", "--method string", "--backend reference"])
def test_a_width_stops_at_nothing(bale, how):
    # Long enough to be drawn in many pieces, each of which starts from the width that the last one left.
    Path("m.l").write_text("line width increment: 1\naxiom: A#F!(-5)#F\nA --> A!A\nderivation length: 20\n")
    bale("run", "m.l", "-o", "m.vtkhdf", *how.split())
    assert list(Drawing("m.vtkhdf").point_data["radius"]) == [0.5, 0.5, 0.5]


def test_a_remainder_is_of_whole_numbers(bale):
    Path("m.l").write_text("axiom: A(5.5 % 2, -5.5 % 2.9)")
    assert bale("expand", "m.l").stdout.strip() == "A(1,-1)"
