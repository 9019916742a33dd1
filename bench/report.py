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
from pathlib import Path

UNITS = """\
Rates are medians, in millions of items a second. An item is a turtle-step, a segment, a module, a row or a query,
and in jobs that are limited by memory or the disk, a byte. A job's first variant is its baseline.
`FMAs` is how many of one core's f32 multiply-adds fit into the time that one thread takes for an item."""
FUNCTION_UNITS = """\
Millions of rows a second, on 32,768 rows for each thread, which are beyond the nearest cache.
The reference here is the function's definition in long double, which is made to be exact and not to be fast."""
FUNCTION = "function_"
REFERENCE = "reference/f64/threads:1"


@dataclass
class Results:
    machine: str
    rates: dict[str, dict[str, float]]  # by job and variant, with the baseline first


def load(folder: Path) -> Results:
    results = json.loads((folder / "results.json").read_text())
    runs = [run for run in results["benchmarks"] if run["run_type"] == "iteration"]
    samples: dict[str, list[float]] = {}
    for run in sorted(runs, key=lambda run: int(run["family_index"])):
        name = re.sub("/(min_time:[^/]*|manual_time)", "", run["run_name"])
        samples.setdefault(name, []).append(run["items_per_second"])
    if (folder / "rivals.json").exists():
        samples |= json.loads((folder / "rivals.json").read_text())
    rates: dict[str, dict[str, float]] = {}
    for name, found in samples.items():
        job, variant = name.split("/", 1)
        rates.setdefault(job, {})[variant] = statistics.median(found)
    context = results["context"]
    machine = f"{context['processor']}, {context['num_cpus']} cores, {context['compiler']}, bale {context['bale']}"
    return Results(machine, rates)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def ratio(rate: float, other: float | None) -> str:
    return f"{number(rate / other)}x" if other else ""


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])


def threads_of(variant: str) -> int:
    return int(variant.rpartition(":")[2]) if "threads:" in variant else 1


def rows_of(job: str, rates: dict[str, float], fma: float | None) -> Iterable[list[str]]:
    baseline = next(iter(rates.values()))
    reference = rates.get(REFERENCE)
    for variant, rate in rates.items():
        computes = fma and (reference or "_in_l" in job)
        cost = number(fma * threads_of(variant) / rate) if fma and computes else ""
        yield [job, variant, number(rate / 1e6), ratio(rate, baseline), ratio(rate, reference), cost]


def function_table(functions: dict[str, dict[str, float]], fma: float | None) -> str:
    """A row for each, since there are so many."""
    variants = list(dict.fromkeys(variant for rates in functions.values() for variant in rates))
    rows = []
    for job, rates in functions.items():
        best = max((rate for variant, rate in rates.items() if threads_of(variant) == 1), default=0)
        cells = [number(rates[variant] / 1e6) if variant in rates else "" for variant in variants]
        cost = number(fma / best) if fma and best else ""
        rows.append([job.removeprefix(FUNCTION), *cells, ratio(best, rates.get(REFERENCE)), cost])
    return table(["Function", *variants, "One thread's best to the reference", "Its FMAs"], rows)


def report(results: Results) -> str:
    fma = results.rates.get("limit_fma", {}).get("f32")
    functions = {job: rates for job, rates in results.rates.items() if job.startswith(FUNCTION)}
    rows = [row for job, rates in results.rates.items() if job not in functions for row in rows_of(job, rates, fma)]
    parts = ["# bale's benchmarks", results.machine, UNITS]
    if rows:
        parts.append(table(["Job", "Variant", "Rate", "To the baseline", "To the reference", "FMAs"], rows))
    if functions:
        parts += ["## Every batch function", FUNCTION_UNITS, function_table(functions, fma)]
    return "\n\n".join(parts) + "\n"


def draw_chart(results: Results, path: Path) -> None:
    """The engines in f32, as ratios to plain C."""
    from matplotlib.figure import Figure  # type: ignore

    jobs = {job: rates for job, rates in results.rates.items() if "plain_c/f32" in rates}
    variants = list(dict.fromkeys(variant for rates in jobs.values() for variant in rates if "/f32/" in variant))
    figure = Figure(figsize=(9, 2 + 0.4 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    for variant in variants:
        ratios = {job: rates[variant] / rates["plain_c/f32"] for job, rates in jobs.items() if variant in rates}
        axes.plot(list(ratios.values()), list(ratios), "o", label=variant)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="Times as fast as plain C on one thread", title=results.machine)
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    if variants:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=120)


def best_of(rates: dict[str, float]) -> dict[str, float]:
    """Back ends and core counts differ between machines, so each also has its fastest."""
    engines = {variant: rate for variant, rate in rates.items() if "/f32/threads:" in variant}
    if not engines:
        return rates
    alone = max(rate for variant, rate in engines.items() if threads_of(variant) == 1)
    return rates | {"fastest on one thread": alone, "fastest on all": max(engines.values())}


def comparison(first: Results, second: Results) -> str:
    rows = []
    for job, rates in first.rates.items():
        others = best_of(second.rates.get(job, {}))
        for variant, rate in best_of(rates).items():
            if other := others.get(variant):
                rows.append([job, variant, number(rate / 1e6), number(other / 1e6), ratio(other, rate)])
    return f"A: {first.machine}\n\nB: {second.machine}\n\n{table(['Job', 'Variant', 'A', 'B', 'B to A'], rows)}"


def main(arguments: list[str]) -> None:
    match arguments:
        case ["show", folder]:
            results = load(Path(folder))
            Path(folder, "report.md").write_text(report(results))
            draw_chart(results, Path(folder, "chart.png"))
        case ["compare", first, second]:
            print(comparison(load(Path(first)), load(Path(second))))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"cannot make the report from those results: {error}")
