"""How a grammar with parameters, chance or context is drawn: its method, its seed, and the division of the work."""

from pathlib import Path

import numpy as np
import pytest
from drawing import draw

METHODS = ["instancing", "batches", "string"]
WEIGHTED = "angle: 45\nderivation length: 9\naxiom: A\nA --> F[+A]/(ran(360))A : 2\nA --> FA : 1\n"
HALVING = "angle: 45\n#define LEAST 1\nderivation length: 9\naxiom: A(8)\nA(l) : l >= LEAST --> F(l)[+A(l/2)]&A(l/2)\n"


def write(text):
    Path("m.l").write_text(text)
    return "m.l"


def digest(bale, *arguments):
    return bale.json("run", *arguments, "--no-output", "--digest")["digest"]


@pytest.mark.parametrize(
    ("rules", "method", "reason"),
    [
        ("A(x) --> F(x)[+A(x/2)]A(x/2)", "instancing", "recur"),
        ("Start: {g = ran(1);}\nA(x) --> F(g)[+A(x)]A(x)", "instancing", "recur"),
        ("A(x) --> F(ran(x))[+A(x)]A(x)", "batches", "chance"),
        ("A(x) --> FA(x) : 1\nA(x) --> F[+A(x)]A(x) : 1", "batches", "chance"),
        ("tropism: 0, -1, 0\nelasticity: 0.1\nA(x) --> F[+A(x)]A(x)", "batches", "tropism"),
        ("A(x) --> F$[+A(x)]A(x)", "batches", "$"),
        ("A(x) --> F(x)[+A(2*x)]A(2*x + 1)", "batches", "seldom recur"),
        ("F < A(x) --> F[A(x)]A(x)", "string", "context"),
        ("A(x) --> F[+F%F]A(x)", "string", "cut"),
        ("FA(x) --> F+FA(x)", "string", "several modules"),
        ("A(x) --> O+F(ran(x))CA(x)\nhomomorphism\nO --> [\nC --> ]", "string", "do not pair"),
    ],
)
def test_the_plan_names_the_first_method_that_the_grammar_allows(bale, rules, method, reason):
    model = write(f"derivation length: 16\naxiom: FA(1)\n{rules}\n")
    plan, run = bale.json("plan", model), bale.json("run", model, "--no-output")
    assert (plan["method"], plan["estimate"]) == (method, False) and reason in plan["reason"]
    assert all(plan[key] == run[key] for key in ("method", "reason", "segments", "lines", "points"))
    text = bale("plan", model).stdout
    assert method in text and plan["reason"] in text


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("shrub", "--method instancing", "chance"),
        ("monopodial", "--method instancing", "tropism"),
        ("signal", "--method batches", "context"),
        ("shrub", "--range 0:5", "instancing"),
    ],
)
def test_a_method_that_the_grammar_forbids_is_refused_with_the_reason(bale, name, options, words):
    assert words in bale("run", bale.root / f"data/{name}.l", *options.split(), status=2).stderr
    assert not list(Path().glob("*.vtkhdf"))


@pytest.mark.parametrize(("model", "methods"), [(HALVING, METHODS), (WEIGHTED, METHODS[1:])], ids=["plain", "chance"])
def test_every_method_derives_and_draws_what_the_reference_does(bale, model, methods):
    options = ["--precision", "f64", "--fields", "parent"]
    wanted = draw(bale, model, *options, "--backend", "reference")
    for method in methods:
        tree = draw(bale, model, *options, "--method", method)
        assert np.array_equal(tree.ends, wanted.ends) and np.abs(tree.points - wanted.points).max() < 1e-10, method
        assert np.array_equal(tree.line_data["parent"], wanted.line_data["parent"]), method
    (string,) = {bale("expand", "m.l", "--method", method).stdout for method in methods}
    assert string.count("F") == len(wanted.segments) > 10


def test_a_plan_too_large_to_count_is_an_estimate(bale):
    model = write("axiom: A\nA --> F(ran(1))[+A]A\n")
    plan = bale.json("plan", model, "-n", 40)
    assert plan["estimate"] and plan["segments"] == pytest.approx(2**40, rel=0.05)
    assert not {"length", "end", "bounds"} & set(plan)
    assert ["estimate", "yes"] in [line.split() for line in bale("plan", model, "-n", 40).stdout.splitlines()]


@pytest.mark.parametrize("name", ["shrub", "signal"])
def test_a_counted_plan_agrees_with_the_file(bale, name):
    model = bale.root / f"data/{name}.l"
    plan, plant = bale.json("plan", model, "--support", "1,2,3"), draw(bale, model)
    points, segments = plant.points, plant.segments
    assert [plan[key] for key in ("segments", "lines", "points")] == [len(segments), len(plant.lines), len(points)]
    assert plan["bounds"] == pytest.approx(np.column_stack([points.min(0), points.max(0)]).ravel(), abs=1e-5)
    assert plan["length"] == pytest.approx(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum(), rel=1e-4)
    assert np.dot(plan["support"], [1, 2, 3]) == pytest.approx((points @ [1, 2, 3]).max(), abs=1e-4)


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize(("name", "depth"), [("monopodial", 14), ("shrub", 15), ("fern", 20), ("signal", 4)])
def test_the_digest_does_not_depend_on_how_the_work_is_done(bale, name, depth, precision):
    model = [bale.root / f"data/{name}.l", "--precision", precision, "--fields", "index,parent", "-n"]
    ways = [["--threads", 1], ["--threads", 3], ["--parts", 5], *(["--backend", b] for b in bale.backends())]
    digests = {digest(bale, *model, depth, *way) for way in ways}
    assert digests == {bale.json("run", *model, depth, "--parts", 2)["digest"]}
    assert digest(bale, *model, depth - 1) not in digests


@pytest.mark.parametrize("method", METHODS[1:])
def test_empty_parts_leave_a_valid_file(bale, method):
    whole, split = (draw(bale, WEIGHTED, "--method", method, "--parts", parts) for parts in (1, 9))
    assert len(split.part_sizes) == 9 and split.part_sizes.min() == 0
    assert np.array_equal(split.segments, whole.segments)
    assert np.array_equal(split.by_segment("depth"), whole.by_segment("depth"))
    info = bale.json("info", "m.vtkhdf")
    assert (info["complete"], info["parts"], info["digest"]) == (True, 9, whole.attrs["digest"].decode())


@pytest.mark.parametrize("command", ["run --no-output --digest --quiet", "expand"])
def test_the_seed_comes_from_the_option_or_the_model_and_is_otherwise_0(bale, command):
    def result(head, *options):
        return bale(*command.split(), write(head + WEIGHTED), *options).stdout

    assert result("") == result("seed: 0\n") == result("seed: 7\n", "--seed", 0)
    assert result("seed: 7\n") == result("", "--seed", 7)
    assert len({result("", "--seed", seed) for seed in (0, 7, 2**32, 2**53)}) == 4


def test_the_seed_changes_nothing_without_chance(bale):
    assert digest(bale, write(HALVING), "--seed", 1) == digest(bale, "m.l", "--seed", 2)


def test_set_reaches_a_condition(bale):
    assert [len(draw(bale, HALVING, *options).segments) for options in ([], ["--set", "LEAST=0.25"])] == [15, 63]
    assert bale("expand", "m.l", "--set", "LEAST=5").stdout == "F(8)[+A(4)]&A(4)\n"


@pytest.mark.parametrize(
    ("name", "method"), [("dragon3d-logo", "instancing"), ("shrub", "batches"), ("signal", "string")]
)
def test_info_shows_the_seed_and_the_method(bale, name, method):
    run = bale.json("run", bale.root / f"data/{name}.l", "-n", 5, "--seed", 42, "-o", "m.vtkhdf")
    info = bale.json("info", "m.vtkhdf")
    assert (info["seed"], info["method"], info["digest"]) == (42, method, run["digest"])
    lines = [line.split() for line in bale("info", "m.vtkhdf").stdout.splitlines()]
    assert ["seed", "42"] in lines and ["method", method] in lines
