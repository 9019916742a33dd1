"""The commands and the Python that the manual shows. Its models and its C are run by other tests."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PAGES

# Stands for build/bale, and makes the large runs small.
SMALLER = """\
#!/bin/sh
case $* in
run*.turtle*) set -- "$@" --turtles 200 ;;
*--search*) set -- "$@" --classes 2 --count 6 ;;
dataset*) set -- "$@" --count 6 ;;
esac
exec {} "$@"
"""


def bale_commands(block):
    lines = block.replace("\\\n", "").splitlines()
    return "\n".join(line for line in lines if re.match(r"(for .*; do )?build/bale ", line))


def examples_on(page):
    text = page.read_text()
    commands = "\n".join(map(bale_commands, re.findall(r"```sh\n(.*?)```", text, re.S)))
    return commands.strip(), "\n".join(re.findall(r"```python\n(.*?)```", text, re.S))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples_on(page))], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(bale, page):
    os.mkdir("build")
    os.symlink(bale.root / "data", "data")
    Path("build/bale").write_text(SMALLER.format(bale.program))
    Path("build/bale").chmod(0o755)
    Path("tree.l").write_text(re.search(r"```lsystem\n(.*?)```", (bale.root / "docs/lsystems.md").read_text(), re.S)[1])
    commands, python = examples_on(page)
    subprocess.run(["bash", "-ec", commands], check=True)
    environment = os.environ | {"PYTHONPATH": str(bale.program.with_name("python"))}
    if "BALE_SANITIZED" in os.environ:  # Python has no sanitizer's runtime, and frees little at its end
        runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
        environment |= {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}
    subprocess.run([sys.executable, "-W", "error", "-c", python], check=True, env=environment)


def test_the_manual_has_every_option(bale):
    manual = "".join(page.read_text() for page in PAGES)
    shown = bale("--help").stdout + bale("dataset", "--help").stdout
    assert set(re.findall(r"--[a-z-]+", shown)) <= set(re.findall(r"--[a-z-]+", manual))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", re.sub("`.*?`", "", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall("^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
