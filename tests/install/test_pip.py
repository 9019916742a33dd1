"""The Python package as pip installs it, into fresh environments outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from manual import blocks_of
from test_install import run

# The kernels that take longest to compile are left out. The bits must be the same without them.
SETTINGS = ["--config-settings=cmake.define.BALE_WIDEST=128", "--config-settings=build-dir=build"]

# After the manual's own examples.
CHECKS = """
import os
assert bale.__file__.startswith(os.path.abspath("venv")), bale.__file__
for model, made, name in (("walk", run.position, "position"), ("shrub", tree.points, "points")):
    assert np.array_equal(made, getattr(bale.open(f"by_command_{model}.vtkhdf"), name))
assert np.array_equal(samples[7]["points"], bale.open("by_command")[7]["points"])
"""

BESIDE_OTHERS = """
import h5py, pyvista, bale, numpy as np
for turn in range(2):
    run = bale.run("data/walk.turtle", turtles=100, output="w.vtkhdf", force=True)
    with h5py.File("w.vtkhdf") as file:
        assert np.array_equal(file["turtles/position"], bale.open("w.vtkhdf").position)
    assert np.array_equal(pyvista.read("w.vtkhdf").points, run.position[0])
bush = bale.Fractal("data/bush.l", depth=3)
bush.save("bush.vtkhdf")
made, read = bush.to_pyvista(), pyvista.read("bush.vtkhdf")
assert np.array_equal(made.points, read.points) and made.n_lines == read.n_lines > 0
assert np.array_equal(made.lines, read.lines) and np.array_equal(made.faces, read.faces)
assert sorted(made.array_names) == sorted(read.array_names)
assert all(np.array_equal(made[name], read[name]) for name in made.array_names)
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "kernel", folder / "kernel")
    for name in ("CMakeLists.txt", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    for words in ("init -b main", "add .", "-c user.name=test -c user.email= commit -m test"):
        run("git", *words.split(), cwd=folder)
    return folder


@pytest.fixture
def venv(bale, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("CCACHE_BASEDIR", "/")  # so that both builds have the same paths
    os.symlink(ROOT / "data", "data")
    subprocess.run([sys.executable, "-m", "venv", "venv"], check=True)


def assert_the_manuals_examples_run(bale):
    bale("run", "data/walk.turtle", "--turtles", "1e5", "--set", "wobble=20", "-o", "by_command_walk.vtkhdf")
    bale("run", "data/shrub.l", "--seed", 2, "-o", "by_command_shrub.vtkhdf")
    bale("dataset", "data/vessels.l", "--count", 8, "--points", 2048, "--vary", "SKEW=0.1:0.3", "-o", "by_command")
    examples = [block.text for block in blocks_of(ROOT / "docs/python.md") if block.language == "python"]
    run("venv/bin/python", "-W", "error", "-c", "\n".join([*examples, CHECKS]))
    assert run("venv/bin/bale", "verify", "by_command") == bale("verify", "by_command").stdout


def test_from_git_with_nothing_but_numpy(bale, source, venv):
    run("venv/bin/pip", "install", *SETTINGS, f"git+{source.as_uri()}")
    assert re.findall(r"^\w+", run("venv/bin/pip", "freeze"), re.M) == ["bale", "numpy"]
    assert_the_manuals_examples_run(bale)


def test_from_a_wheel_beside_h5py_and_vtk(bale, source, venv):
    run("venv/bin/pip", "wheel", "--no-deps", *SETTINGS, source)
    run("venv/bin/pip", "install", *Path().glob("bale-*.whl"), "h5py", "pyvista")
    assert_the_manuals_examples_run(bale)
    run("venv/bin/python", "-c", BESIDE_OTHERS)
    assert list(Path("venv").rglob("bale/py.typed"))
