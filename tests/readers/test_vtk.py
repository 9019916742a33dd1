"""Files open in vtkHDFReader. VTK_PYTHON names a Python that has it."""

import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest


def read(path, pieces=1):
    script = Path(__file__).with_name("read_with_vtk.py")
    done = subprocess.run([os.environ["VTK_PYTHON"], script, path, str(pieces), "seen.npz"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return np.load("seen.npz")


@pytest.mark.parametrize(
    ("options", "pieces"),
    [
        ("--fields speed,quaternion,up", 1),
        ("--turtles 1e5 --precision f64", 1),
        ("--turtles 1e5 --parts 3 --fields speed", 2),
        ("--turtles 1 --parts 2", 2),
        ("--steps 0 --keep 9", 1),
    ],
)
def test_every_frame_opens(bale, assert_reader_saw, options, pieces):
    bale("run", "walk.turtle", *options.split())
    assert_reader_saw("walk.vtkhdf", read("walk.vtkhdf", pieces))


def test_an_unfinished_file_opens(bale, assert_reader_saw):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12_000_000, 12_000_000))

    bale("run", "walk.turtle", "--turtles", "1e5", "--every", 1, status=1, preexec_fn=limit)
    assert_reader_saw("walk.partial.vtkhdf", read("walk.partial.vtkhdf"))
