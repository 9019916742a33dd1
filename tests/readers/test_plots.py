"""The manual's recipes for plotting statistics."""

import re
import subprocess
import sys
from pathlib import Path


def test_the_manual_draws_its_plot(bale):
    bale("run", bale.root / "data/run_and_tumble.turtle", "--turtles", 1000, "--no-frames")
    (script,) = re.findall(r"```python\n(.*?)```", (bale.root / "docs/statistics.md").read_text(), re.S)
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)
    assert Path("run_and_tumble.png").read_bytes().startswith(b"\x89PNG")
