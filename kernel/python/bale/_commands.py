"""Whole runs, stored files, and the other commands."""

import os
from typing import Any

from . import _core
from ._datasets import Dataset
from ._fractals import Density, Drawing
from ._messages import ArgumentError, Progress, showing
from ._requests import DATA, Path, check_names, is_text, report, request
from ._runs import Run

_COMMANDS = ("run", "plan", "dataset", "measure", "info", "verify", "export", "merge")
_IN_MEMORY = (
    "set turtles steps every keep fields no_frames init seed precision store backend native threads digest points entry"
)
_SMALL_FILE = 1 << 28


def command(name: str, /, *operands: Path, progress: Progress = None, **options: Any) -> dict[str, Any]:
    """Runs one of the program's commands in this process, and returns what it prints with `--json`.

    command("export", "walk.vtkhdf", output="walk.png", trails=100)
    """
    if name not in _COMMANDS:
        raise ArgumentError(f"'{name}' is not one of the commands {', '.join(_COMMANDS)}")
    if (
        name in ("run", "dataset")
        and operands
        and is_text(operands[0])
        and not {"output", "no_output"} & options.keys()
    ):
        raise ArgumentError("a model that is given as text needs an 'output', or 'no_output'")
    return report(name, operands, options, progress)


def open(path: Path) -> Any:
    """A file that bale wrote, as a Run, a Drawing, a Density or a Dataset."""
    info = report("info", [os.path.abspath(path)], {})
    if info["kind"] == "swarm":
        return Run({}, None, info)
    return {"fractal": Drawing, "density": Density, "dataset": Dataset._of_file}[info["kind"]](info)


def run(model: Path, /, *, output: Path | None = None, progress: Progress = None, **options: Any) -> Any:
    """Runs a model, given as a path or as text, with the options of `bale run`.

    A swarm or an IFS gives a Run. With an `output`, any model is stored, and this returns what `open` does.
    `tables`, `grids` and `meshes` map the names of a model's files to arrays, and `starts` stands for `init`.
    """
    if output is not None:
        report("run", [model], {**options, "output": output}, progress)
        result = open(output)
        if isinstance(result, Run) and os.path.getsize(output) < _SMALL_FILE and not result.info["merged_shards"]:
            for name in ("step", *result.fields):  # so that it outlasts its file
                result[name]
        return result
    check_names(options, [*DATA, *_IN_MEMORY.split()], ", which needs an 'output', or bale.Fractal")
    with showing(progress) as show:
        arrays, statistics, counts = _core.run(request("run", [model], options), show)
    fields = [name for name in arrays if name not in ("step", "time")]
    return Run(
        arrays,
        statistics,
        {
            **counts,
            "frames": len(arrays["step"]),
            "fields": fields,
            "digest": f"{counts['digest']:016x}" if options.get("digest") else None,
        },
    )
