"""Runs the command under a real mpirun. BALE_MPI_BUILD names its build."""

import os
import subprocess
from pathlib import Path

# CI runs as root, and has fewer cores than the tests have ranks.
MPIRUN = ["mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


def program():
    return Path(os.environ["BALE_MPI_BUILD"]) / "bale"


def on_ranks(count, *arguments):
    return [*MPIRUN, "-n", str(count), program(), *map(str, arguments)]


def launch(command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stderr
    return done
