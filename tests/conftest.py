"""Runs the bale command in a scratch folder. BALE_BUILD names the build to test."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

os.environ["XDG_CACHE_HOME"] = str(ROOT / "build/cache")

WALK = """\
turtles 1000
steps 10
every 4
timestep 0.5
param wobble = 30
param drift = vec(0, 0, 0.25)
var speed = uniform(0.5, 1.5)
step { lt uniform(-wobble, wobble); ut normal(0, 9); fd speed; move drift; if uniform(0, 1) < 0.01 { stop } }
"""


class Bale:
    root = ROOT
    program = Path(os.environ.get("BALE_BUILD", ROOT / "build")) / "bale"

    def __call__(self, *arguments, status=0, **options):
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True, timeout=100, **options)
        assert done.returncode == status, done.stderr
        return done

    def command(self, *arguments):
        return [self.program, *map(str, arguments)]

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def backends(self):
        """Those that this processor runs. Any other failure is the test's."""
        found = []
        for name in ("portable", "avx2", "avx512", "neon"):
            done = subprocess.run(
                self.command("plan", "walk.turtle", "--backend", name), capture_output=True, text=True
            )
            if done.returncode == 0:
                found.append(name)
            else:
                assert done.returncode == 1 and f"cannot run the {name} back end" in done.stderr, done
        assert "portable" in found
        return found


@pytest.fixture
def bale(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("walk.turtle").write_text(WALK)
    return Bale()
