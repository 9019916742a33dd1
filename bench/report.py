"""Turns Google Benchmark's JSON into a table and a chart.

report.py show FOLDER            reads FOLDER/results.json, and writes report.md and chart.png beside it
report.py compare FOLDER OTHER   prints how two machines' results compare
"""

import json
import re
import statistics
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

UNITS = """\
Rates are medians, in millions of items a second, and the spread is the range of the repetitions as a share of that.
An item is a turtle-step, a segment, a module, a point, a row, a query, a pair, a pixel or a sample, unless the job says
bytes. A variant is a rival, or bale's back end, precision and threads. Its baseline is the fastest rival in the same
precision, or else the job's first variant. docs/performance.md says what each job and rival is.

`FMAs` is how many of one core's f32 multiply-adds fit into the time that one thread takes for an item, and `Bytes` is
how many its memcpy reads and writes in that time. A cell is empty if what it needs was not measured."""
FUNCTION_UNITS = """\
Millions of rows a second, on 32,768 rows for each thread, which are beyond the nearest cache. Each is timed so briefly
that a core which is taken away for a moment spoils a figure for several threads.
The reference here is the function's definition in long double, which is made to be exact and not to be fast."""
FUNCTION = "function_"
ENGINE = re.compile(r"(portable|avx\d+|neon)/")
RIVAL = re.compile(r"(plain_c|vector_c\w*|embree|libccd\w*|drjit|numba|numpy|jax)/|pillow")
REFERENCE = "reference/f64/threads:1"


@dataclass
class Results:
    machine: str
    rates: dict[str, dict[str, float]]  # by job and variant
    baselines: dict[str, str]  # by job
    spreads: dict[str, float]  # by job/variant


def load(folder: Path) -> Results:
    try:
        results = json.loads((folder / "results.json").read_text())
    except json.JSONDecodeError as error:
        raise ValueError(f"{folder / 'results.json'}: {error}") from error
    runs = [run for run in results["benchmarks"] if run["run_type"] == "iteration"]
    samples: dict[str, list[float]] = {}
    baselines = {}
    for run in sorted(runs, key=lambda run: int(run["family_index"])):
        name = re.sub("/(min_time:[^/]*|manual_time)", "", run["run_name"])
        samples.setdefault(name, []).append(run["items_per_second"])
        if run.get("label") == "baseline":
            job, variant = name.split("/", 1)
            baselines[job] = variant
    if (folder / "rivals.json").exists():
        samples |= json.loads((folder / "rivals.json").read_text())
    rates: dict[str, dict[str, float]] = {}
    for name, found in samples.items():
        job, variant = name.split("/", 1)
        rates.setdefault(job, {})[variant] = statistics.median(found)
    spreads = {name: (max(found) - min(found)) / statistics.median(found) for name, found in samples.items()}
    context = results["context"]
    machine = f"{context['processor']}, {context['num_cpus']} cores, {context['compiler']}, bale {context['bale']}"
    return Results(machine, rates, baselines, spreads)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratio(rate: float, other: float | None) -> str:
    return f"{number(rate / other)}x" if other else ""


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def threads_of(variant: str) -> int:
    return int(variant.rpartition(":")[2]) if "threads:" in variant else 1


def costs(rate: float, limits: list[float | None]) -> list[str]:
    return [number(limit / rate) if limit and rate else "" for limit in limits]


def precision_of(variant: str) -> str:
    return "f64" if "/f64" in variant else "f32"


def fastest(rates: dict[str, float], precision: str) -> dict[str, float]:
    """bale's best, since back ends and core counts differ between machines."""
    engines = {name: rate for name, rate in rates.items() if ENGINE.match(name) and precision_of(name) == precision}
    alone = [rate for variant, rate in engines.items() if threads_of(variant) == 1]
    if not alone:
        return {}
    return {f"fastest {precision} on one thread": max(alone), f"fastest {precision} on all": max(engines.values())}


def fastest_rival(rates: dict[str, float], precision: str) -> str:
    """Empty if there is none."""
    rivals = [name for name in rates if RIVAL.match(name) and precision_of(name) == precision]
    return max(rivals, key=rates.__getitem__, default="")


def summary_rows(results: Results) -> Iterable[list[str]]:
    for (job, rates), precision in product(results.rates.items(), ("f32", "f64")):
        if (rival := fastest_rival(rates, precision)) and (best := fastest(rates, precision)):
            cells = (f"{number(rate / 1e6)} ({ratio(rate, rates[rival])})" for rate in best.values())
            yield [job, precision, rival.partition("/")[0], number(rates[rival] / 1e6), *cells]


def rows_of(results: Results, job: str, limits: list[float | None]) -> Iterable[list[str]]:
    rates = results.rates[job]
    counts_bytes = re.search("_memory$|_array$|_file$|^output$", job)
    for variant, rate in rates.items():
        baseline = fastest_rival(rates, precision_of(variant)) or results.baselines.get(job, "")
        others = [rates.get(baseline), rates.get(REFERENCE)]
        cost = costs(0 if counts_bytes or job == "limit_fma" else rate / threads_of(variant), limits)
        figures = [number(rate / 1e6), f"{results.spreads[f'{job}/{variant}']:.0%}"]
        yield [f"{job} (bytes)" if counts_bytes else job, variant, *figures, *(ratio(rate, x) for x in others), *cost]


def function_table(functions: dict[str, dict[str, float]], limits: list[float | None]) -> str:
    """A row for each, since there are so many."""
    variants = list(dict.fromkeys(variant for rates in functions.values() for variant in rates))
    rows = []
    for job, rates in functions.items():
        best = max((rate for variant, rate in rates.items() if threads_of(variant) == 1), default=0)
        cells = [number(rates[variant] / 1e6) if variant in rates else "" for variant in variants]
        rows.append([job.removeprefix(FUNCTION), *cells, ratio(best, rates.get(REFERENCE)), *costs(best, limits)])
    return table(["Function", *variants, "One thread's best to the reference", "FMAs", "Bytes"], rows)


def report(results: Results) -> str:
    limits = [results.rates.get("limit_fma", {}).get("f32"), results.rates.get("limit_memory", {}).get("memcpy")]
    functions = {job: rates for job, rates in results.rates.items() if job.startswith(FUNCTION)}
    rows = [row for job in results.rates if job not in functions for row in rows_of(results, job, limits)]
    parts = ["# bale's benchmarks", results.machine]
    if summary := list(summary_rows(results)):
        parts += ["Millions of items a second, and the ratio to the fastest rival on one thread."]
        parts += [table(["Job", "Precision", "Rival", "Its rate", "bale on one thread", "bale on all"], summary)]
    heading = ["Job", "Variant", "Rate", "Spread", "To the baseline", "To the reference", "FMAs", "Bytes"]
    parts += ["## Every job", UNITS, table(heading, rows)]
    if functions:
        parts += ["## Every batch function", FUNCTION_UNITS, function_table(functions, limits)]
    return "\n\n".join(parts) + "\n"


def draw_chart(results: Results, path: Path) -> None:
    """The engines, as ratios to the fastest rival."""
    from matplotlib.figure import Figure  # type: ignore

    variants: dict[str, dict[str, float]] = {}
    for job, rates in results.rates.items():
        for variant in filter(ENGINE.match, rates):
            if rival := fastest_rival(rates, precision_of(variant)):
                variants.setdefault(variant, {})[job] = rates[variant] / rates[rival]
    figure = Figure(figsize=(9, 2 + 0.4 * max(map(len, variants.values()), default=0)), layout="constrained")
    axes = figure.subplots()
    for variant, ratios in variants.items():
        axes.plot(list(ratios.values()), list(ratios), "o" if precision_of(variant) == "f32" else "s", label=variant)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="Times as fast as the fastest rival on one thread", title=results.machine)
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    if variants:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=120)


def comparison(folders: list[str]) -> str:
    first, second = (load(Path(folder)) for folder in folders)
    rows = []
    for job, rates in first.rates.items():
        others = second.rates.get(job, {})
        others = others | fastest(others, "f32") | fastest(others, "f64")
        for variant, rate in (rates | fastest(rates, "f32") | fastest(rates, "f64")).items():
            if other := others.get(variant):
                rows.append([job, variant, number(rate / 1e6), number(other / 1e6), ratio(other, rate)])
    if not rows:
        raise ValueError("the two have no benchmark in common")
    parts = [f"A is {folders[0]}: {first.machine}", f"B is {folders[1]}: {second.machine}"]
    return "\n\n".join([*parts, "Millions of items a second.", table(["Job", "Variant", "A", "B", "B to A"], rows)])


def main(arguments: list[str]) -> None:
    match arguments:
        case ["show", folder]:
            results = load(Path(folder))
            Path(folder, "report.md").write_text(report(results))
            draw_chart(results, Path(folder, "chart.png"))
        case ["compare", first, second]:
            print(comparison([first, second]))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"cannot make the report from those results: {error}")
