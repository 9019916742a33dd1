"""What a fractal's file holds, however the work is divided, and the notations that bale reads."""

from pathlib import Path

import numpy as np
import pytest
from drawing import draw

TWIG = "angle: 90\nderivation length: 0\naxiom: !(4)F !(2)F [+!(1)F ;F [-F]] F {.f+f+f}\n"

COLLECTION = """\
; Lines outside an entry are ignored.
comment { not an entry }
Koch { ; a comment
  Angle 6
  Axiom F
  F=F+F-
  F=-F+F
  }
Headings {
  Angle 4
  Axiom +FD\\90D-FGMF
  }
Scales {
  Angle 4
  Axiom F@2F[@I4F]@Q4F@IQ4F
  }
Mirror {
  Angle 4
  Axiom +F!+F[!+F]+F|F
  }
Colours {
  Angle 4
  Axiom FC3F<2F[>1F]F
  }
"""


@pytest.fixture
def bush(bale):
    return bale.root / "data/bush.l"


@pytest.fixture
def dragon(bale):
    return bale.root / "data/dragon.l"


def steps(drawing):
    return (drawing.segments[:, 1] - drawing.segments[:, 0]).tolist()


def test_a_curve_is_one_line_of_at_most_13_bytes_a_segment(bale, dragon):
    curve = draw(bale, dragon, "-n", 21)
    assert Path("m.vtkhdf").stat().st_size <= 13 * 2**21
    assert curve.points.dtype == np.float32 and not curve.point_data and not curve.line_data
    (line,) = curve.lines
    assert np.array_equal(line, np.arange(2**21 + 1))


def test_a_twig_has_its_lines_polygon_and_fields(bale):
    twig = draw(bale, TWIG, "--fields", "index,parent")
    assert [twig.points[line, :2].tolist() for line in twig.lines] == [
        [[0, 0], [0, 1], [0, 2]],
        [[0, 2], [-1, 2]],
        [[-1, 2], [-2, 2]],
        [[-2, 2], [-2, 3]],
        [[0, 2], [0, 3]],
    ]
    assert twig.point_data["radius"][twig.ends[:, 1]].tolist() == [2, 1, 0.5, 0.5, 0.5, 1]
    assert twig.point_data["index"][twig.ends].tolist() == [[k, k + 1] for k in range(6)]
    assert twig.line_data["depth"].tolist() == [0, 1, 1, 2, 0]
    assert twig.line_data["color"].tolist() == [128, 128, 129, 129, 128]
    assert twig.line_data["parent"].tolist() == [-1, 0, 1, 2, 0]
    (polygon,) = twig.polygons
    assert twig.points[polygon, :2].tolist() == [[0, 3], [0, 4], [-1, 4], [-1, 3]]


def test_each_branch_starts_on_its_parent(bale, bush):
    tree = draw(bale, bush, "-n", 6, "--fields", "parent")
    parents, depths = tree.line_data["parent"], tree.line_data["depth"]
    assert parents[0] == -1 and (parents[1:] >= 0).all() and np.array_equal(depths[parents[1:]] + 1, depths[1:])
    for line, parent in zip(tree.lines[1:], parents[1:], strict=True):
        assert np.allclose(tree.points[line[0]], tree.points[tree.lines[parent][-1]], rtol=0, atol=1e-5)


@pytest.mark.parametrize("name", ["dragon3d", "bush"])
def test_parts_hold_the_same_drawing(bale, name):
    whole, split = (draw(bale, bale.root / f"data/{name}.l", "--fields", "index", "--parts", n) for n in (1, 7))
    assert len(split.part_sizes) == 7 and split.part_sizes.min() > 0
    assert np.array_equal(split.segments, whole.segments)
    for field, values in whole.point_data.items():
        assert np.array_equal(split.point_data[field][split.ends], values[whole.ends]), field
    for field in whole.line_data:
        assert np.array_equal(split.by_segment(field), whole.by_segment(field)), field
    assert [split.points[p].tolist() for p in split.polygons] == [whole.points[p].tolist() for p in whole.polygons]


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize(("name", "depth"), [("dragon3d", 19), ("bush", 9), ("sierpinski", 7)])
def test_the_digest_does_not_depend_on_how_the_work_is_done(bale, name, depth, precision):
    run = ["run", bale.root / f"data/{name}.l", "--precision", precision, "--digest", "-n"]
    ways = [["--threads", 1], ["--threads", 3], ["--parts", 5], *(["--backend", b] for b in bale.backends())]
    digests = {bale.json(*run, depth, "--no-output", *way)["digest"] for way in ways}
    assert digests == {bale.json(*run, depth, "--parts", 2)["digest"]}
    assert bale.json(*run, depth - 1, "--no-output")["digest"] not in digests


def test_rules_too_many_to_keep_ready_change_no_bit(bale):
    random = np.random.default_rng(1)
    roots = "".join(f"F(0.37)[&({random.integers(1, 80)}){s}]+" for s in "AB" * 6 for _ in range(150))
    rules = [f"{s} --> {''.join(random.choice(list('+-&^FFFF'), 300))}F(0.3){s} : 1" for s in "A" * 8 + "B" * 14]
    Path("m.l").write_text("\n".join(["angle: 7", "derivation length: 4", f"axiom: {roots}", *rules]))
    run = ["run", "m.l", "--no-output", "--digest", "--precision", "f32", "--threads"]
    assert len({bale.json(*run, threads)["digest"] for threads in (1, 2, 3)}) == 1


def test_the_reference_draws_the_same_bush(bale, bush):
    fast, plain = (draw(bale, bush, "-n", 6, "--precision", "f64", "--backend", b) for b in ("auto", "reference"))
    assert np.abs(fast.points - plain.points).max() < 1e-10 and np.array_equal(fast.ends, plain.ends)


@pytest.mark.parametrize("name", ["dragon3d", "bush", "sierpinski"])
def test_a_range_is_a_slice_of_the_whole(bale, name):
    model = bale.root / f"data/{name}.l"
    whole = draw(bale, model, "--fields", "index")
    segments = whole.segments
    count = len(segments)
    for first, end in [(0, 1), (count - 1, count), *np.sort(np.random.default_rng(2).choice(count, (3, 2), False))]:
        window = draw(bale, model, "--fields", "index", "--range", f"{first}:{end}")
        assert np.array_equal(window.segments, segments[first:end])
        assert np.array_equal(window.point_data["index"][window.ends[:, 0]], np.arange(first, end))
        assert (window.attrs["first_segment"], window.attrs["all_segments"]) == (first, count)
        for field in whole.line_data:
            assert np.array_equal(window.by_segment(field), whole.by_segment(field)[first:end]), field


def test_expand_prints_the_rewritten_string(bale, dragon):
    string = "FX"
    for _ in range(15):
        string = string.translate({ord("X"): "X+YF+", ord("Y"): "-FX-Y"})
    assert bale("expand", dragon, "-n", 15).stdout == string + "\n"


def test_brackets_may_pair_across_rules(bale):
    head = "angle: 45\nderivation length: 5\naxiom: A\n"
    across = draw(bale, head + "A --> FO+AC-A\nhomomorphism\nO --> [\nC --> ]\n")
    within = draw(bale, head + "A --> F[+A]-A\n")
    assert len(within.segments) == 31 and np.allclose(across.segments, within.segments, rtol=0, atol=1e-6)


def test_info_tells_how_a_fractal_was_made(bale):
    model = bale.root / "data/dragon3d.l"
    run = bale.json("run", model, "-n", 9, "--set", "TWIST=12", "--range", "100:300", "--parts", 2, "--digest")
    info = bale.json("info", "dragon3d.vtkhdf")
    wanted = {"kind": "fractal", "complete": True, "dialect": "cpfg", "depth": 9, "angle": 45, "parts": 2}
    wanted |= {"segments": 200, "first_segment": 100, "all_segments": 512, "digest": run["digest"]}
    assert {key: info[key] for key in wanted} == wanted
    assert info["model"] == model.read_text() and info["parameters"] == {"TWIST": 12}


def test_the_angle_comes_from_the_option_the_model_or_the_view(bale):
    def turn(*options):
        x, y, _ = bale.json("plan", "m.l", *options)["end"]
        return round(np.degrees(np.arctan2(-x, y)), 9)

    Path("m.l").write_text("derivation length: 0\naxiom: +F\n")
    assert turn() == 45
    Path("m.v").write_text("angle increment: 10\n")
    Path("other.v").write_text("angle factor: 18\n")
    assert (turn(), turn("--view", "other.v")) == (10, 20)
    Path("m.l").write_text("angle: 30\nderivation length: 0\naxiom: +F\n")
    assert (turn("--view", "other.v"), turn("--angle", 40)) == (30, 40)


def test_set_overrides_a_define(bale):
    model = "#define N 2\n#define STEP 1\nderivation length: N\naxiom: A\nA --> F(2 * STEP) A\n"
    assert steps(draw(bale, model)) == [[0, 2, 0]] * 2
    assert steps(draw(bale, model, "--set", "N=3", "--set", "STEP=0.25")) == [[0, 0.5, 0]] * 3


def test_pasted_arrows_and_minus_signs_are_read(bale):
    head = "angle: 45\nderivation length: 3\naxiom: F\n"
    digests = {draw(bale, head + rule).attrs["digest"] for rule in ("F --> F-F", "F -> F-F", "F → F−F")}
    assert len(digests) == 1


def test_a_collections_entries_are_listed(bale):
    Path("m.l").write_text(COLLECTION)
    done = bale("run", "m.l", status=2)
    assert (done.stdout + done.stderr).split()[:5] == ["Koch", "Headings", "Scales", "Mirror", "Colours"]
    assert "--entry" in done.stderr
    assert "did you mean 'Mirror'" in bale("run", "m.l", "--entry", "miror", status=2).stderr


@pytest.mark.parametrize("text", [COLLECTION, COLLECTION.replace("\n", "\r\n") + "\x1a{"], ids=["unix", "dos"])
def test_fractint_appends_a_repeated_rule(bale, text):
    koch = draw(bale, bale.root / "data/koch.l", "-n", 3)
    assert np.allclose(draw(bale, text, "--entry", "KOCH", "-n", 3).points, koch.points, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    ("entry", "wanted"),
    [
        ("Headings", [1j, 1, 1j, 1, 1]),
        ("Scales", [1, 2, 0.5, 4, 2]),
        ("Mirror", [1j, 1, 1j, -1j, 1j]),
    ],
)
def test_fractint_moves(bale, entry, wanted):
    assert steps(draw(bale, COLLECTION, "--entry", entry)) == [[z.real, z.imag, 0] for z in wanted]


def test_fractint_colours(bale):
    assert draw(bale, COLLECTION, "--entry", "Colours").by_segment("color").tolist() == [15, 3, 5, 4, 5]
