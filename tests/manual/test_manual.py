"""The manual's commands and Python run, and what it points to exists. Other tests run its lone models and its C."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from manual import PAGES, blocks_of, pictures_on, run
from test_help import COMMANDS

STAND_INS = Path(__file__).with_name("stand_ins")

# Commands that build or install, or that need ParaView or MPI, and those that read their outputs.
SLOW = re.compile(r"scripts/|pip |cmake |micromamba |pkg-config|bale (info|verify) dragon")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def is_slow(block):
    return block.language == "sh" and SLOW.search(block.text)


def environment_for(bale):
    build = bale.program.parent
    path = f"{STAND_INS}:{os.environ['PATH']}"
    return os.environ | {"PATH": path, "BALE_BUILD": str(build), "PYTHONPATH": str(build / "python")}


@each([page for page in PAGES if any(block.language in ("sh", "python") for block in blocks_of(page))])
def test_a_pages_quick_examples_run_in_order(bale, page):
    os.symlink(ROOT / "data", "data")
    python = [sys.executable]
    if "BALE_SANITIZED" in os.environ:  # Python has no sanitizer's runtime, and frees little at its end
        runtime = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
        python = ["env", f"LD_PRELOAD={runtime}", "ASAN_OPTIONS=detect_leaks=0", *python]
    run([block for block in blocks_of(page) if not is_slow(block)], Path(), environment_for(bale), python)


def test_the_readme_shows_its_models_as_they_are():
    shown = re.findall(r"This is `(data/.*?)`:\n\n```\w+\n(.*?)```", PAGES[0].read_text(), re.S)
    assert len(shown) == 2 and all((ROOT / name).read_text() == text for name, text in shown)


def test_the_manual_has_every_option(bale):
    manual = "".join(page.read_text() for page in PAGES)
    shown = "".join(bale(command, "--help").stdout for command in COMMANDS)
    assert set(re.findall(r"--[a-z-]+", shown)) - set(re.findall(r"--[a-z-]+", manual)) == set()


def test_each_picture_is_made_by_its_page_and_all_are_small():
    stored = list((ROOT / "docs/pictures").iterdir())
    made = [name for page in PAGES for name in pictures_on(page) if any(name in b.text for b in blocks_of(page))]
    assert sorted(made) == sorted(picture.name for picture in stored)
    assert sum(picture.stat().st_size for picture in stored) < 3e6


@each(PAGES)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", re.sub("`.*?`", "", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall("^#+ (.*)", re.sub("```.*?```", "", target.read_text(), flags=re.S), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
