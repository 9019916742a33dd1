"""A signal is answered in the midst of work that would take hours, and leaves nothing half made."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

LONG_STEP = "turtles 1000\nstep { repeat 2e9 { repeat 1e3 { lt uniform(-9, 9); fd 1 } } }"
ENDLESS_STEP = "turtles 1000\nstep { while id >= 0 { while pos.x < 1e300 { lt 1 } } }"


def interrupt(bale, number, words, once, after=0.0, **options):
    """Sends a signal when there is such a file. Returns the status and the message."""
    with subprocess.Popen(bale.command(*words.split()), stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            while not list(Path().glob(once)):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.001)
            time.sleep(after)
            process.send_signal(number)
            message = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    return process.returncode, message


@pytest.mark.parametrize(
    ("number", "words", "text"),
    [
        (signal.SIGHUP, "run m.turtle", LONG_STEP),
        (signal.SIGTERM, "run m.turtle --backend reference", LONG_STEP),
        *(
            (signal.SIGTERM, f"run m.turtle {way}", ENDLESS_STEP)
            for way in ("--native on", "--native off", "--backend reference")
        ),
        (signal.SIGINT, "run m.turtle", LONG_STEP.replace("step {", "start {")),
        (signal.SIGTERM, "dataset m.turtle --count 2 --turtles 1 --steps 1e7", LONG_STEP),
        (
            signal.SIGTERM,
            "run m.l",
            "derivation length: 100000\naxiom: FA\nF < A --> FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFA\n",
        ),
    ],
)
def test_long_work_is_given_up(bale, number, words, text):
    Path(words.split()[1]).write_text(text)
    for more in ("", " --resume"):
        status, message = interrupt(bale, number, words + more, "**/*.partial.lock", after=0.2)
        assert status == 75 and "--resume" in message, message


@pytest.mark.parametrize(
    "work", ["repeat long { lt normal(0, 9); goto pos + heading }", "face random_direction(); fd long / 2"]
)
def test_a_run_that_gave_up_a_step_ends_with_the_same_bits(bale, work):
    length = 1e5 if "BALE_SANITIZED" in os.environ else 1.2e6
    head = "turtles 256\nsteps 2\nevery 1\n" + "wall box(vec(-1, -1, -1), vec(1, 1, 1)) bounce\n" * ("fd" in work)
    Path("m.turtle").write_text(f"{head}step {{ let long = (step == 2) * {length}; {work} }}")
    status, _ = interrupt(bale, signal.SIGHUP, "run m.turtle --checkpoint 0", "*.checkpoint", after=0.1)
    assert status in (0, 75)  # a fast machine ends the step in time
    digest = bale.json("run", "m.turtle", "--no-output", "--digest")["digest"]
    assert bale.json("run", "m.turtle", "--resume")["digest"] == digest


def test_nohup_is_respected(bale):
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    words = "run walk.turtle --turtles 1e6"
    assert interrupt(bale, signal.SIGHUP, words, "*.partial.lock", preexec_fn=ignore)[0] == 0


@pytest.mark.parametrize("output", ["v.hdf", "v.csv --trails 3000"])
def test_a_stopped_export_leaves_the_old_one_whole(bale, output):
    def contents():
        return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}

    os.mkdir("out")
    Path("walk.turtle").write_text("turtles 3000\nstep { lt normal(0, 9); fd 1 }")
    for seed, steps in [(1, 3), (2, 400)]:
        bale("run", "walk.turtle", "--seed", seed, "--steps", steps, "--every", 1, "-o", f"{seed}.vtkhdf")
    bale(*f"export 1.vtkhdf -o out/{output}".split())
    before = contents()
    status, _ = interrupt(bale, signal.SIGINT, f"export 2.vtkhdf -o out/{output} --force", "out/**/*.partial")
    assert status == -signal.SIGINT and contents() == before


def test_a_stopped_merge_leaves_nothing(bale):
    bale("run", "walk.turtle", "--turtles", 3e5)
    before = sorted(os.listdir())
    status, message = interrupt(
        bale, signal.SIGINT, "merge --copy --compress walk.vtkhdf -o c.vtkhdf", "c.partial.vtkhdf"
    )
    assert status != 0 and "--resume" not in message and sorted(os.listdir()) == before
