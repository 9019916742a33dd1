"""Native code: its option, its cache, and what happens when the compiler or the cache lets it down."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

MODEL = """\
turtles 500
steps 20
param pull = 0.01
mean spread = dot(pos, pos)
step { move vec(normal(0, 1), sin(pos.x), 1) - pull * pos }
"""


def compiler(script):
    Path("compiler").write_text(f'#!/bin/sh\n[ "$1" = -dumpspecs ] && exit 1\necho >>"{Path.cwd()}/calls"\n{script}\n')
    Path("compiler").chmod(0o755)


def calls():
    return len(Path("calls").read_text()) if Path("calls").exists() else 0


def entries():
    return sorted(Path("cache/bale").glob("native-*"))


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def run(bale, monkeypatch):
    """With an empty cache, and a compiler that counts its calls."""
    Path("m.turtle").write_text(MODEL)
    compiler('exec cc "$@"')
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.cwd() / "cache"))
    monkeypatch.setenv("BALE_CC", str(Path.cwd() / "compiler"))
    return lambda native, *more: bale.json("run", "m.turtle", "--no-output", "--digest", "--native", native, *more)


def test_a_sweep_compiles_once_and_keeps_its_bits(bale, run):
    for pull in (0.01, 0.2):
        off, on = (run(native, "--set", f"pull={pull}", "--seed", round(100 * pull)) for native in ("off", "on"))
        assert (off["native"], on["native"]) == (False, True) and on["digest"] == off["digest"]
    sweep = ["dataset", "m.turtle", "--count", 5, "--vary", "pull=0:1", "--trajectories", "--no-output", "--digest"]
    off, on = (bale.json(*sweep, "--native", native) for native in ("off", "on"))
    assert (off["native"], on["native"]) == (False, True) and on["digest"] == off["digest"]
    assert calls() == 1
    assert [path.stat().st_mode & 0o077 for path in (Path("cache/bale"), *entries())] == [0, 0]


def test_a_run_changes_over_as_it_goes(bale, run):
    """The compiler waits for a file, which is made only once the run has asked for it."""
    compiler(f'until [ -e "{Path.cwd()}/go" ]; do sleep 0.01; done; exec cc "$@"')
    options = ["run", "m.turtle", "--steps", "1e12", "--threads", 1, "-o", "m.vtkhdf"]
    with subprocess.Popen(bale.command(*options), stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(calls)
            Path("go").touch()
            wait_until(lambda: "memfd:bale" in Path(f"/proc/{process.pid}/maps").read_text())
        finally:
            process.kill()
    steps = 2000
    while not (changed := run("auto", "--steps", steps))["native"]:
        steps *= 4
        assert steps < 1e7
    assert changed["digest"] == run("off", "--steps", steps)["digest"]


def test_short_samples_count_as_one_run(bale, run):
    sweep = ["dataset", "m.turtle", "--turtles", 1, "--steps", 2, "--trajectories", "--no-output", "--count"]
    count = 500
    while not bale.json(*sweep, count)["native"]:
        count *= 2
        assert count < 1e7


def test_a_failing_compiler_is_not_tried_for_each_sample(bale, run):
    compiler("exit 1")
    bale("dataset", "m.turtle", "--steps", 5000, "--trajectories", "--no-output", "--count", 20)
    wait_until(calls)
    assert calls() <= 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait_for_the_compiler(bale, run, number):
    compiler(f'until [ -e "{Path.cwd()}/go" ]; do sleep 0.01; done; exit 1')
    command = bale.command("run", "m.turtle", "--native", "on")
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        wait_until(calls)
        os.killpg(process.pid, number)
        assert b"cannot build" not in process.communicate(timeout=100)[1] and process.returncode == 75
    Path("go").touch()
    wait_until(lambda: not entries())


def test_a_process_that_cannot_load_an_entry_leaves_it(bale, run):
    run("on")
    Path("compiler").unlink()
    command = bale.command("run", "m.turtle", "--no-output", "--native", "on")
    done = subprocess.run(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (4, 4)))
    assert done.returncode != 0 and run("on")["native"]


def test_a_short_run_leaves_the_cache_alone(run):
    assert not run("auto", "--turtles", 1, "--steps", 1)["native"] and not Path("cache").exists()


def test_a_damaged_or_swapped_entry_is_built_again(run):
    wanted = run("on")["digest"]
    (entry,) = entries()
    sound = entry.read_bytes()
    run("on", "--precision", "f32")
    (other,) = set(entries()) - {entry}
    middle = len(sound) // 2
    flipped = sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1 :]
    for count, damaged in enumerate([flipped, sound[:middle], other.read_bytes()], 3):
        entry.write_bytes(damaged)
        assert run("on")["digest"] == wanted and calls() == count


@pytest.mark.parametrize(
    ("script", "reason"),
    [("echo out of order >&2; exit 1", "out of order"), ('echo rubbish >"$2"', "cannot load"), (None, "there is no")],
)
def test_without_a_working_compiler_only_on_fails(bale, run, script, reason):
    compiler(script) if script else Path("compiler").unlink()
    assert reason in bale("run", "m.turtle", "--native", "on", status=1).stderr and not list(Path().glob("m.*vtkhdf"))
    done = bale("run", "m.turtle", "--no-output", "--json", "--quiet", "--steps", 50000)
    assert not json.loads(done.stdout)["native"] and done.stderr == ""


def test_a_cache_that_others_can_write_is_not_used(bale, run):
    Path("cache/bale").mkdir(parents=True)
    Path("cache/bale").chmod(0o777)
    assert "others can write" in bale("run", "m.turtle", "--native", "on", status=1).stderr
    assert not run("auto", "--steps", 50000)["native"] and calls() == 0


def test_many_that_start_at_once_share_one_compilation(bale, run):
    command = bale.command("run", "m.turtle", "--no-output", "--digest", "--json", "--native", "on")
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(16)]
    assert {json.loads(process.communicate()[0])["digest"] for process in processes} == {run("off")["digest"]}
    assert calls() == 1 and len(entries()) == 1


def test_a_plan_fills_the_cache_for_nodes_with_no_compiler(bale, run):
    bale("plan", "m.turtle", "--native", "on")
    Path("compiler").unlink()
    assert {run("on", "--backend", backend)["digest"] for backend in bale.backends()} == {run("off")["digest"]}


def test_a_full_cache_drops_what_is_oldest(run):
    Path("cache/bale").mkdir(mode=0o700, parents=True)
    for age in range(600):
        Path(f"cache/bale/native-{age}").touch()
        os.utime(f"cache/bale/native-{age}", (1e9 - age, 1e9 - age))
    Path("cache/bale/mine").touch()
    run("on")
    names = {path.name for path in Path("cache/bale").iterdir()}
    assert len(entries()) < 512 and {"native-0", "mine"} <= names and "native-599" not in names


def test_no_text_of_the_model_or_its_paths_is_run(bale, run, monkeypatch):
    compiler(f'tee "{Path.cwd()}/source" | cc "$@"')
    cache = Path.cwd() / "not/yet/a b'\"$(touch made)`touch made`;"
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache))
    Path("m.turtle").write_text(MODEL.replace("pull", "telltale").replace("0.01", "0.0731937") + "# telltale\n")
    assert run("on")["native"] and list(cache.glob("bale/native-*")) and not Path("made").exists()
    assert b"telltale" not in Path("source").read_bytes() and b"731937" not in Path("source").read_bytes()


def test_a_long_model_is_compiled_only_in_part(run):
    compiler(f'tee "{Path.cwd()}/source" | cc "$@"')
    lines = "".join(f"a = a * 0.5 + sin(b + {i}); b = b - a / {i + 2}\n" for i in range(5000))
    Path("m.turtle").write_text(f"turtles 50\nsteps 2\nvar a = id\nvar b = 0\nstep {{\n{lines}fd a + b\n}}\n")
    assert run("on")["digest"] == run("off")["digest"]
    assert 0 < Path("source").read_text().count("sincos, 2") < 200
