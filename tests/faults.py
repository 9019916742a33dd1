"""Kills runs at random moments, and resumes them. BALE_FAULT_ROUNDS sets the rounds for each kind of run."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

from contents import verified

ROUNDS = int(os.environ.get("BALE_FAULT_ROUNDS", 1))
# Each takes about half a second, and a sanitized build gets the smaller size.
RUNS = [
    ("swarm.turtle --fields speed --turtles", 250_000, 60_000),
    ("swarm.turtle --compress --every 3 --turtles", 70_000, 10_000),
    ("swarm.turtle --no-frames --turtles", 900_000, 50_000),
    ("world.turtle --turtles", 60_000, 6_000),
    ("world.turtle --no-frames --compress --turtles", 120_000, 12_000),
    ("walk.turtle --turtles 300 --every 4000 --steps", 300_000, 20_000),
    ("leaves.l --fields parent -n", 20, 16),
    ("leaves.l --compress --parts 5 -n", 19, 17),
    ("tree.l --fields index -n", 20, 17),
    ("bent.l --compress -n", 21, 18),
    ("context.l -n", 21, 18),
    ("maps.csv --compress --points", 3_000_000, 400_000),
    ("dataset leaves.l --vary depth=3..7 --geometry --image 16 --parts 2 --count", 2000, 200),
    ("dataset --search 3d --classes 150 --min-variance 0.05 --points 2000 --count", 5000, 500),
    ("curve.l --detail 6 -n", 26, 22),
    ("tree.l --growth -n", 19, 16),
    ("bent.l --density 40 -n", 23, 19),
]
RUNS = [f"{words} {small if os.environ.get('BALE_SANITIZED') else usual}" for words, usual, small in RUNS]


def session_members(session):
    members = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            state, _, _, own_session = Path(f"/proc/{name}/stat").read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(own_session) == session and state != "Z":
            members.append(int(name))
    return members


def kill_session(process):
    """A launcher puts each rank in a process group of its own."""
    while members := session_members(process.pid):
        for member in members:
            try:
                os.kill(member, signal.SIGKILL)
            except ProcessLookupError:
                continue
    process.wait()


def survive_kills(bale, run, command_for):
    """command_for(chance) gives the start of a command."""
    is_dataset = run.startswith("dataset")
    words = run.split() if is_dataset else ["run", *run.split()]
    name, shards = ("dataset.h5", "dataset.h5.shards") if is_dataset else ("m.vtkhdf", "m.shards")
    os.mkdir("whole")
    began = time.monotonic()
    digest = bale.json(*words, "-o", "whole" if is_dataset else f"whole/{name}")["digest"]
    seconds = time.monotonic() - began
    shutil.rmtree("whole")
    kills = 0
    for number in range(ROUNDS):
        chance = random.Random(f"{run} {number}")
        folder = Path(f"round{number}")
        folder.mkdir()
        for attempt in range(1000):
            command = [
                *command_for(chance),
                *words,
                "-o",
                folder if is_dataset else folder / name,
                "--resume",
                "--quiet",
            ]
            command += ["--checkpoint", chance.choice(["0", "0.02", "0.1"]), "--threads", chance.choice("123")]
            process = subprocess.Popen(
                command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
            )
            while process.poll() is None and not list(folder.iterdir()):
                time.sleep(0.002)
            try:
                process.wait(chance.uniform(0, seconds * (0.4 + 0.15 * attempt)))
            except subprocess.TimeoutExpired:
                kill_session(process)
            message = process.communicate()[1]
            assert process.returncode in (0, -signal.SIGKILL), message
            if process.returncode == 0:
                break
            kills += 1
        assert verified(bale, folder / name) == digest
        assert {path.name for path in folder.iterdir()} <= {name, shards}
        shutil.rmtree(folder)
    print(f"{ROUNDS} rounds, {kills} kills")


def with_limit(size):
    """For preexec_fn: the disk is full once a file has that size."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
