"""Views open in Debian's ParaView, and draw."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.parametrize(
    "options", ["--fields speed,quaternion", "--parts 3 --precision f64", "--keep 200 --parts 201"]
)
def test_every_frame_of_a_view_opens(bale, assert_reader_saw, options):
    os.mkdir("views")
    bale("run", "walk.turtle", *options.split())
    bale("export", "walk.vtkhdf", "-o", "views/walk.hdf")
    script = Path(__file__).with_name("read_with_paraview.py")
    command = ["xvfb-run", "-a", "pvpython", script, Path("views/walk.hdf.series").resolve(), "seen.npz", "seen.png"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "ERR" not in done.stdout + done.stderr, done.stdout + done.stderr
    seen = np.load("seen.npz")
    assert_reader_saw("walk.vtkhdf", seen)
    assert seen["drawn"] > 150
