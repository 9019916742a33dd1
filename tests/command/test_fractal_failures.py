"""Bad L-systems, and requests that cannot be met."""

import re
from pathlib import Path

import pytest
from drawing import Drawing


@pytest.fixture(autouse=True)
def dragon(bale):
    Path("dragon.l").write_text((bale.root / "data/dragon.l").read_text())


def largest_depth(message):
    return int(re.search(r"the largest depth that fits is (\d+)", message)[1])


def test_an_output_that_cannot_fit_names_the_largest_depth_that_does(bale):
    message = bale("run", "dragon.l", "-n", 56, status=1).stderr
    assert "7.21e+16 segments" in message and not list(Path().glob("*.vtkhdf"))
    fits, too_large = (bale.json("plan", "dragon.l", "-n", largest_depth(message) + more) for more in (0, 1))
    # The free space may change between the commands.
    assert fits["file_size"] < 1.1 * fits["disk_free"] and too_large["file_size"] > 0.9 * too_large["disk_free"]
    assert not bale.json("plan", "dragon.l", "-n", 56)["fits"]


@pytest.mark.parametrize("command", ["plan", "run --no-output", "run --range 0:5"])
@pytest.mark.parametrize("depth", [63, 64, 5000])
def test_a_count_past_63_bits_names_the_largest_depth(bale, command, depth):
    message = bale(*command.split(), "dragon.l", "-n", depth, status=1).stderr
    assert "2^63" in message and largest_depth(message) == 62


def test_the_largest_count_is_exact(bale):
    assert bale.json("plan", bale.root / "data/hilbert2d.l", "-n", 31)["segments"] == 2**62 - 1


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("derivation length: 2\naxiom: A\nA --> F]F\n", "3:8", "']' closes no '['"),
        ("derivation length: 2\naxiom: F[F\n", "2:9", "'[' is never closed"),
        ("derivation length: 2\naxiom: F\ncolour: 3\n", "3:1", "unknown directive 'colour'"),
        ("derivation length: 2\n#frob x\naxiom: F\n", "2:1", "'#frob'"),
        ("axiom: F\nF --> FF\n", "1:1", "derivation length"),
    ],
)
def test_an_error_gives_its_line_and_column(bale, text, place, words):
    Path("m.l").write_text(text)
    for command in ("run", "plan"):
        message = bale(command, "m.l", status=1).stderr
        assert message.startswith(f"m.l:{place}: error:") and words in message
    assert not list(Path().glob("*.vtkhdf"))


def test_two_rolls_that_look_like_a_comment_are_pointed_out(bale):
    Path("m.l").write_text("dialect: logo\nangle: 9\naxiom: FD // twice\n")
    assert bale("plan", "m.l").stderr.startswith("m.l:3:11: warning:")


def test_a_model_that_draws_nothing_gives_an_empty_file(bale):
    Path("m.l").write_text("derivation length: 3\naxiom: A\nA --> f+A\n")
    assert "draws nothing" in bale("run", "m.l", "--quiet").stderr
    empty, info = Drawing("m.vtkhdf"), bale.json("info", "m.vtkhdf")
    assert empty.points.shape == (0, 3) and not empty.lines and not empty.polygons
    assert info["complete"] and info["segments"] == 0


def test_an_existing_file_is_kept(bale):
    Path("dragon.vtkhdf").write_text("precious")
    assert "--force" in bale("run", "dragon.l", status=1).stderr
    bale("run", "dragon.l", "--force", "-n", 56, status=1)
    assert Path("dragon.vtkhdf").read_text() == "precious"
    bale("run", "dragon.l", "--force", "-n", 3)
    assert len(Drawing("dragon.vtkhdf").segments) == 8


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--range 5:1e9", "65536 segments"),
        ("--range 9:5", "--range"),
        ("--turtles 5", "--turtles does not apply"),
        ("--set Q=1", "'Q'"),
        ("--support 0,0,0", "not zero"),
        ("--entry Koch", "takes no --entry"),
        ("--fields heading", "no field 'heading'"),
    ],
)
def test_bad_usage_is_explained(bale, options, words):
    assert words in bale("plan", "dragon.l", *options.split(), status=2).stderr
