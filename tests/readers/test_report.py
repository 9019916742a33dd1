"""The benchmarks' report, from a real measurement. No time is judged."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

import pytest


def report(bale, *arguments):
    return subprocess.run([sys.executable, bale.root / "bench/report.py", *arguments], capture_output=True, text=True)


def cells_of(text, *first):
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    (row,) = [row[len(first) :] for row in rows if row[: len(first)] == list(first)]
    return row


def test_the_report_gives_the_medians_and_their_ratios(bale):
    Path("a").mkdir()
    options = ["filter=^helix/(vector_c/f32|portable/f32)|function_dot/", "min_time=0.001", "repetitions=3"]
    options += ["out=a/results.json", "context=processor=Abacus"]
    measure = [bale.program.with_name("bale_bench"), *(f"--benchmark_{option}" for option in options)]
    subprocess.run(measure, check=True, capture_output=True)
    runs = [run for run in json.loads(Path("a/results.json").read_text())["benchmarks"] if "aggregate_name" not in run]
    rival, portable, dot = (
        statistics.median(run["items_per_second"] for run in runs if run["name"].startswith(name))
        for name in ("helix/vector_c", "helix/portable", "function_dot/portable/f32")
    )

    assert report(bale, "show", "a").returncode == 0
    text = Path("a/report.md").read_text()
    rate, _, ratio, *_ = cells_of(text, "helix", "portable/f32/threads:1")
    assert float(rate.replace(",", "")) == pytest.approx(portable / 1e6, rel=0.01)
    assert float(ratio.removesuffix("x")) == pytest.approx(portable / rival, rel=0.01)
    assert float(cells_of(text, "dot")[1].replace(",", "")) == pytest.approx(dot / 1e6, rel=0.01)
    assert "Abacus" in text and Path("a/chart.png").read_bytes().startswith(b"\x89PNG")

    Path("a/rivals.json").write_text(json.dumps({"helix/numba/f32": [4 * rival], "helix/jax/f64": [9 * rival]}))
    assert report(bale, "show", "a").returncode == 0
    name, _, alone, _ = cells_of(Path("a/report.md").read_text(), "helix", "f32")
    assert name == "numba" and float(alone.split("(")[1][:-2]) == pytest.approx(portable / rival / 4, rel=0.01)

    results = json.loads(Path("a/results.json").read_text())
    for run in results["benchmarks"]:
        run["items_per_second"] *= 2
    Path("b").mkdir()
    Path("b/results.json").write_text(json.dumps(results))
    assert cells_of(report(bale, "compare", "a", "b").stdout, "helix", "fastest f32 on one thread")[2] == "2x"


def test_missing_results_are_named(bale):
    done = report(bale, "compare", "nowhere", "nowhere")
    assert done.returncode == 1 and "nowhere/results.json" in done.stderr and "Traceback" not in done.stderr
