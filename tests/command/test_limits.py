"""Input past each limit is refused with its cause, within a cap on memory and time."""

import os
import resource
from pathlib import Path

import pytest

GIB = 1 << 30
HEAD = "derivation length: 1\naxiom: A\n"


def numbered(pattern, count):
    return "".join(pattern.format(k, k + 1) for k in range(count))


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if "BALE_SANITIZED" not in os.environ:  # which reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (2 * GIB, 2 * GIB))


CASES = {
    "file.turtle": ("#" + " " * 2**22, "at most 4 MiB"),
    "parentheses.turtle": ("step { fd " + "(" * 10**6, "1000 deep"),
    "blocks.turtle": ("step { " + "if 1 { " * 10**5, "1000 deep"),
    "signs.turtle": ("step { fd " + "-" * 10**6 + "1 }", "1000 deep"),
    "powers.turtle": ("step { fd " + "1^" * 10**6 + "1 }", "1000 deep"),
    "names.turtle": (numbered("param p{} = 1\n", 10**5), "10000 names"),
    "program.turtle": ("step { " + "lt uniform(0, 1); " * 200_000 + "}", "524288 instructions"),
    "statistics.turtle": (numbered("mean m{} = 1\n", 10**4), "256 statistics"),
    "bins.turtle": ("histogram h = 1, 0, 1, 1e12\nstep { }", "16777216"),
    "all_bins.turtle": (numbered("tally t{} = 0, 1, 2^24\n", 256) + "step { }", "2^26 bins in all"),
    "turtles.turtle": ("turtles 1e15\nstep { }", "memory"),
    "count.turtle": ("steps 1e300\nstep { }", "whole number"),
    "file.l": ("axiom: F\n/*" + " " * 2**22 + "*/", "4 MiB"),
    "parentheses.l": (HEAD + "A --> F" + "(" * 10**6, "1000 deep"),
    "conditions.l": ("#if 1\n" * 10**5, "1000 deep"),
    "macros.l": (numbered("#define M{} 1\n", 10**5), "1000 #defines"),
    "doubling.l": (HEAD + numbered("#define M{0} M{1} M{1}\n", 60) + "A --> M0", "16 MiB"),
    "arguments.l": (HEAD + numbered("#define M{0}(x) M{1}(x x)\n", 60) + "A --> M0(1)", "16 MiB"),
    "rules.l": (HEAD + "A --> F : 1\n" * 10**5, "30000 rules"),
    "string.l": ("derivation length: 60\naxiom: FF\nF > F --> " + "F" * 1000, "at most 2^27"),
    "segments.l": ("derivation length: 100\naxiom: F\nF --> FF", "largest depth"),
    "chance.l": ("derivation length: 100\naxiom: F\nF --> FF : 1\nF --> FFF : 1", "largest depth"),
    "steps.l": ("derivation length: 5000000\naxiom: F\nF --> F", "at most 4194304"),
    "maps.ifs": ("m {\n" + "0 0 0 0 0 0 1\n" * 10**5 + "}", "256 maps"),
    "wide.csv": ("1," * 10**6 + "1", "1000001 values"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_model_past_a_limit_is_refused(bale, name):
    text, cause = CASES[name]
    Path(name).write_text(text)
    assert cause in bale("run", name, "--threads", 1, status=1, preexec_fn=capped).stderr
    assert not list(Path().glob("*.vtkhdf"))


@pytest.mark.parametrize("use", ["angles t.csv", "run walk.turtle --init t.csv", "dataset walk.turtle --table t.csv"])
def test_a_table_past_its_limit_is_refused(bale, use):
    Path("t.csv").touch()
    os.truncate("t.csv", 5 * GIB)
    assert "at most 4 GiB" in bale(*use.split(), status=1, preexec_fn=capped).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--voxels 2000", "2^30"),
        ("--image 8000 --views 99", "2^30"),
        ("--points 1e10", "too large"),
        ("--classes 1e9", "too large"),
        ("--turtles 1e6 --steps 1e6 --every 1", "2 GB"),
    ],
)
def test_a_sample_past_a_limit_is_refused(bale, options, cause):
    assert cause in bale("dataset", "walk.turtle", "--count", 1, *options.split(), status=2, preexec_fn=capped).stderr
