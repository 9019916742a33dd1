"""The help offers only what works, and the completion offers what the help does."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

COMMANDS = ["run", "plan", "dataset", "export", "measure", "info", "verify", "merge", "expand", "angles"]

INPUTS = {
    "m.turtle": "turtles 3; steps 2; param a = 1; param class = 0; wall sphere(vec(0, 0, 0), 9) bounce\n"
    "histogram cloud = pos, cells(box(-vec(1, 1, 1), vec(1, 1, 1)), 2, 2, 2)\nstep { move a * random_direction() }",
    "m.l": "#define a 1\n#define class 0\nderivation length: 4\nangle: 60\naxiom: F(a)F\nF --> F+F--F+F",
    "m.ifs": "one {\n.5 0 0 .5 0 0 1\n.5 0 0 .5 1 0 1\n.5 0 0 .5 0 1 1\n}\n"
    "two {\n.5 0 0 .5 0 0 1\n.5 0 0 .5 2 0 1\n.5 0 0 .5 0 1 1\n}",
    "f.l": "one {\nAngle 6\nAxiom F\nF=F+F--F+F\n}",
    "m.v": "",
    "rows.csv": "a\n1\n",
    "points.csv": "x,y,z\n0,0,0\n1,0,0\n1,1,0\n",
}
# What each heading's options are tried on.
MODELS = {
    "For a swarm": ["m.turtle"],
    "For an L-system": ["m.l"],
    "For an iterated function system": ["m.ifs --entry one --points 999"],
    "For a search": ["--search 2d --classes 2 --points 999"],
}
FILES = {"For a swarm": ["s.h5"], "For an L-system": ["l.h5"], "For an iterated function system": ["m.ifs --entry one"]}
VALUES = {
    "A,B": "up", "A,B,C": "50,25,25", "A,E": "30,20", "A:B": "0:2", "I": "1", "I/N": "0/2", "LO:HI": "2:3",
    "NAME=LO:HI": "a=0.9:1", "NAME=VALUE": "a=1", "X,Y,Z": "1,0,0", "X,Y,Z:X,Y,Z": "-9,-9,-9:9,9,9", "color": "x",
    "entry": "one", "init": "points.csv", "jitter": "0.1", "min-fill": "0", "min-variance": "0", "mix": "0.2",
    "output": "other", "png": "p.png", "stat": "cloud", "table": "rows.csv", "view": "m.v", "depth": "4",
    "iterations": "999",
}  # fmt: skip


def offers(bale, command):
    """Each heading, option and value, with the options that its words say it goes with."""
    for heading, text in re.findall(r"^(\w.*):\n((?: .*\n)+)", bale(command, "--help").stdout, re.M):
        for name, value, words in re.findall(r"^  .{4}--([a-z-]+) ?(\S*)((?:.*\n)(?: {9}.*\n)*)", text, re.M):
            yield heading, name, value, re.findall(r"--(png|image|voxels|points|copy)\b", heading + words)


def attempts(command, heading, name):
    if command == "export":
        if heading == "For a dataset":
            return ["set -o out --as tar" if name in ("as", "count") else "set --sample 0 -o out.hdf"]
        output = {"stat": "out.vtkhdf", "tubes": "out.ply", "entry": "out.csv"}.get(name, "out.png")
        return [f"{file} -o {output}" for file in FILES.get(heading, ["l.h5"] if name == "tubes" else ["s.h5", "l.h5"])]
    others = {"info": "s.h5", "verify": "s.h5", "merge": "s.h5 -o out.h5", "expand": "m.l", "angles": "points.csv"}
    if command in others:
        return [others[command]]
    every = [model for [model] in MODELS.values()][: 4 if command == "dataset" else 3]
    models = MODELS.get(heading, every)
    return [f"{model.replace(' --entry one', '')} --count 4" for model in models] if command == "dataset" else models


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_each_option_that_its_help_offers(bale, command):
    for name, text in INPUTS.items():
        Path(name).write_text(text)
    bale("run", "m.turtle", "-o", "s.h5")
    bale("run", "m.l", "--growth", "-o", "l.h5")
    bale("dataset", "m.l", "--count=2", "--geometry", "--points=9", "--image=9", "--voxels=9", "--centerlines", "-oset")
    inputs, refused = set(os.listdir()), []
    for heading, name, value, partners in offers(bale, command):
        given = [] if not value else [value.split("|")[0] if "|" in value else VALUES.get(name, VALUES.get(value, "2"))]
        given = ["index"] if name == "fields" and "L-system" in heading else given
        beside = {"png": "--png p.png", "copy": "--copy"}
        given = ["other.png"] if (command, name) == ("export", "output") else given
        more = " ".join(beside.get(partner, f"--{partner} 9") for partner in partners[:1]).split()
        more += ["--growth", "--png", "p.png"] * ((command, heading) == ("run", "For an L-system") and "frame" in name)
        more += ["--radius", "0.1"] * (name == "surface")
        for words in attempts(command, heading, name):
            words = words.replace("m.l", "f.l") if name == "entry" else words
            line = [command, *words.split(), *more, f"--{name}", *given]
            line += ["--image=9"] * any(word.endswith(".png") for word in line)
            done = subprocess.run(bale.command(*line), capture_output=True, text=True)
            if done.returncode != 0:
                refused.append(f"{' '.join(line)}: {done.stderr}")
            for made in set(os.listdir()) - inputs:
                (shutil.rmtree if os.path.isdir(made) else os.remove)(made)
    assert not refused, "".join(refused)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_the_help_fits_a_terminal_and_its_examples_run(bale, command):
    text = bale(*command.split(), "--help").stdout
    assert max(map(len, text.splitlines())) < 80
    assert command or re.findall(r"^  (\w+)  ", text, re.M) == COMMANDS
    shutil.copytree(ROOT / "data", ".", dirs_exist_ok=True, ignore=lambda *_: ["walk.turtle"])
    Path("chain.csv").write_text(INPUTS["points.csv"])
    before = {
        "export": "bale run bush.l -n 3; bale dataset vessels.l --count 2 --voxels 9",
        "info": "bale run walk.turtle",
        "verify": "bale run walk.turtle",
        "merge": "for i in {0..7}; do bale run walk.turtle --shard $i/8; done",
    }
    script = before.get(command, "").replace("--voxels", "-o vessels --voxels")
    examples = "\n".join(re.findall("^  (bale .*)", text, re.M)).replace("1e6", "9").replace("100", "10")
    assert examples
    subprocess.run(["bash", "-ec", f'bale() {{ {bale.program} "$@"; }}\n{script}\n{examples}'], check=True)


def completions(bale, line):
    words = line.split(" ")
    script = f'eval "$({bale.program} --completion)"; COMP_WORDS=("$@") COMP_CWORD={len(words) - 1}; _bale'
    script += '; echo "${COMPREPLY[@]}"'
    return subprocess.check_output(["bash", "-uc", f"COMPREPLY=(); {script}", "bash", *words], text=True).split()


def test_completion_has_the_commands_their_options_and_the_choices(bale):
    assert completions(bale, "bale ex") == ["export", "expand"]
    assert completions(bale, "bale run m.l --precision ") == ["f32", "f64"]
    assert completions(bale, "bale export --colormap v") == ["viridis"]
    assert completions(bale, "bale export --as = n") == ["nifti"]  # as bash splits --as=n
    assert completions(bale, "bale run m") == completions(bale, "bale run -o ") == []
    for command in COMMANDS:
        assert set(completions(bale, f"bale {command} -")) == {f"--{name}" for _, name, *_ in offers(bale, command)}


def test_every_choice_that_the_help_lists_is_one(bale):
    choices = {(name, value) for command in COMMANDS for _, name, value, _ in offers(bale, command) if "|" in value}
    for name, value in choices:
        for choice in value.split("|"):
            bale(f"--{name}", choice, "--version")
