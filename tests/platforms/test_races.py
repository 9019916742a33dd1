"""Every kind of work on several threads, in a build with ThreadSanitizer."""

from pathlib import Path

import pytest
from contents import DATASETS, MODELS, SELECTIONS, write_models

RUNS = [
    "swarm.turtle --turtles 20000 --steps 9 --fields speed",
    "swarm.turtle --turtles 20000 --steps 9 --compress",
    "swarm.turtle --turtles 40000 --steps 9 --no-frames",
    "swarm.turtle --steps 9 --no-output --png m.png --image 40",
    "world.turtle --turtles 9000 --steps 9",
    "world.turtle --turtles 9000 --steps 9 --no-frames",
    *(f"{name} --fields parent --parts 2" for name in MODELS if name.endswith(".l")),
    "leaves.l --compress --png m.png --image 40",
    "maps.csv --points 3e5",
    *SELECTIONS,
    "curve.l -n 30 --no-output --png m.png --image 400",
    "tree.l -n 9 --growth",
]


@pytest.mark.parametrize(
    "words", [*(f"run {run}" for run in RUNS), *(f"dataset {words} --count 9" for words in DATASETS)]
)
def test_threads_do_not_race(bale, words):
    write_models()
    assert "ThreadSanitizer" not in bale(*words.split(), "--threads", 3, "--checkpoint", 0.05).stderr


@pytest.mark.parametrize("text", ["derivation length: 2\naxiom: F\n", "a {\nangle 4\naxiom F\n}\n"])
def test_a_grammar_with_no_rules_does_no_arithmetic_on_null(bale, text):
    Path("m.l").write_text(text)
    assert bale.json("run", "m.l")["segments"] == 1
