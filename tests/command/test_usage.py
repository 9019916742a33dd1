"""Arguments, messages and exit statuses."""

import os
import pty
import re
import subprocess
from pathlib import Path

import h5py
import pytest


def test_help_and_version(bale):
    assert re.fullmatch(r"bale \d+\.\d+\.\d+\n", bale("--version").stdout)
    assert "--turtles N" in bale("run", "--help").stdout
    assert "--turtles" not in bale("info", "-h").stdout
    assert "Usage" in bale(status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("rnu walk.turtle", "did you mean 'run'"),
        ("walk.turtle", "bale run walk.turtle"),
        ("run", "model is missing"),
        ("run walk.turtle out.vtkhdf", "follows -o"),
        ("run walk.turtle --turtels 5", "did you mean '--turtles'"),
        ("run walk.turtle --turt 5", "unknown option"),
        ("run walk.turtle --steps", "--steps needs a value"),
        ("run walk.turtle --turtles 0", "at least 1"),
        ("run walk.turtle --turtles 1.5", "whole number"),
        ("run walk.turtle --steps -1", "whole number"),
        ("run walk.turtle --every nan", "whole number"),
        ("run walk.turtle --seed 18446744073709551616", "too large"),
        ("run walk.turtle --threads 99999", "threads must be"),
        ("run walk.turtle --parts 1e6", "parts must be"),
        ("run walk.turtle --precision f16", "f32 or f64"),
        ("run walk.turtle --backend gpu", "'gpu'"),
        ("run walk.turtle --set woble=1", "did you mean 'wobble'"),
        ("run walk.turtle --set wobble", "NAME=VALUE"),
        ("run walk.turtle --set wobble=0,5", "such as 0.5"),
        ("run walk.turtle --set drift=1", "is a vector"),
        ("run walk.turtle --fields sped", "did you mean 'speed'"),
        ("info walk.vtkhdf --steps 3", "does not apply"),
        ("export walk.vtkhdf", "export needs -o"),
    ],
)
def test_bad_usage(bale, arguments, words):
    assert words in bale(*arguments.split(), status=2).stderr
    assert os.listdir() == ["walk.turtle"]


def test_a_fault_in_a_model_starts_with_its_place(bale):
    Path("bad.turtle").write_text("var speed = 1\nstep { fd sped }\n")
    assert bale("run", "bad.turtle", status=1).stderr.startswith("bad.turtle:2:11: error:")


def test_unreadable_inputs(bale):
    Path("wide.turtle").write_text("step { fd 1 }", encoding="utf-16")
    h5py.File("foreign.h5", "w").close()
    bale("run", "walk.turtle")
    Path("cut.vtkhdf").write_bytes(Path("walk.vtkhdf").read_bytes()[:9000])
    with h5py.File("walk.vtkhdf", "r+") as file:
        file["bale"].attrs["format_version"] = 3
    for command, name, words in [
        ("run", "none.turtle", "No such file"),
        ("run", ".", "Is a directory"),
        ("run", "wide.turtle", "UTF-16"),
        ("info", "none.vtkhdf", "No such file"),
        ("info", "walk.turtle", "not an HDF5 file"),
        ("info", "foreign.h5", "not the output of a bale run"),
        ("info", "cut.vtkhdf", "truncated"),
        ("info", "walk.vtkhdf", "format version 3"),
    ]:
        message = bale(command, name, status=1).stderr
        assert words in message and message.count("\n") == 1


def test_a_back_end_that_the_processor_lacks(bale):
    lacking = "avx2" if "neon" in bale.backends() else "neon"
    assert f"cannot run the {lacking} back end" in bale("run", "walk.turtle", "--backend", lacking, status=1).stderr


def test_json_reports_the_work_of_live_turtles(bale):
    Path("stops.turtle").write_text("steps 5\nstep { if step > id { stop } }")
    report = bale.json("run", "stops.turtle", "--turtles=1e1", "--no-output", "--threads", 3, "--backend", "portable")
    assert report["turtle_steps"] == 1 + 2 + 3 + 4 + 6 * 5
    assert (report["backend"], report["precision"], report["threads"]) == ("portable", "f64", 3)
    assert report["version"] and report["cpu"] and report["seconds"] > 0
    assert not list(Path().glob("*.vtkhdf"))


def test_warnings_outlast_quiet(bale):
    Path("m.turtle").write_text("turtles 300\nvar x = log(id - 2)\nstep { fd 1 / mod(id, 100); lt pi }")
    done = bale("run", "m.turtle", "--quiet")
    assert "3 of 300 turtles ended with a position or a frame that is not finite" in done.stderr
    assert "3 of 300 turtles ended with a var, such as 'x'," in done.stderr
    assert "m.turtle:3:32: warning" in done.stderr
    assert bale("run", "walk.turtle", "--quiet").stderr == ""


@pytest.mark.parametrize(("word", "option", "most"), [("id", "--turtles", 2**24 + 1), ("step", "--steps", 2**24)])
def test_f32_warns_of_inexact_counts(bale, word, option, most):
    Path("m.turtle").write_text(f"step {{ fd {word} }}\nprecision f32")
    assert bale("plan", "m.turtle", option, most).stderr == ""
    assert f"m.turtle:1:11: warning: '{word}'" in bale("plan", "m.turtle", option, most + 1).stderr
    assert bale("plan", "m.turtle", option, most + 1, "--precision", "f64").stderr == ""


def test_a_terminal_gets_a_progress_bar(bale):
    reader, terminal = pty.openpty()
    Path("m.turtle").write_text("steps 1e12\nstep { lt uniform(0, 1) }")
    with subprocess.Popen(bale.command("run", "m.turtle", "--no-output"), stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"left" not in shown:
            shown += os.read(reader, 200)
        process.kill()
    os.close(reader)
    assert re.search(rb"\[-+\] +0% .* turtle-steps/s +\d+:\d\d:\d\d left", shown)


@pytest.mark.parametrize("word", ["sinh", "log2", "atanh", "sqr", "exp2", "cot", "sinc"])
def test_no_hint_offers_other_mathematics(bale, word):
    for name, text in [("m.turtle", "var x = %s(1)"), ("m.l", "axiom: F(%s(1))")]:
        Path(name).write_text(text % word)
        assert "did you mean" not in bale("run", name, status=1).stderr
        Path(name).write_text(text % "sqtr")
        assert "did you mean 'sqrt'" in bale("run", name, status=1).stderr
