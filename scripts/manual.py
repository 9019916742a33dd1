"""Runs the examples of the manual's pages. As a program, it remakes the pictures that they show."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


class Block(NamedTuple):
    language: str
    text: str

    def as_shell(self) -> str:
        """A model is saved if its first line is a comment with a file's name."""
        if named := re.match(r"(?:#|/\*) (\w+\.(?:turtle|l))(?: \*/)?\n", self.text):
            return f"cat >{named[1]} <<'END'\n{self.text}END\n"
        return self.text if self.language == "sh" else ""


def blocks_of(page: Path) -> list[Block]:
    return [Block(*found) for found in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M)]


def pictures_on(page: Path) -> list[str]:
    return re.findall(r"pictures/([\w.]+)\)", page.read_text())


def run(blocks: Sequence[Block], folder: Path, environment: Mapping[str, str], python: Sequence[str]) -> None:
    """The commands go in order through one shell, and then the Python through one interpreter."""
    commands = "".join(block.as_shell() for block in blocks)
    program = "\n".join(block.text for block in blocks if block.language == "python")
    subprocess.run(
        ["bash", "-euo", "pipefail", "-c", commands], check=True, cwd=folder, env=environment, stdin=subprocess.DEVNULL
    )
    strict = [
        "-W",
        "error",
        "-W",
        "ignore:::pyparsing.core",
        "-W",
        "ignore:Forward defined",
    ]  # matplotlib sets those off
    subprocess.run([*python, *strict, "-c", program], check=True, cwd=folder, env=environment)


def remake_pictures(page: Path) -> None:
    names = pictures_on(page)
    blocks = [block for block in blocks_of(page) if not re.search("scripts/(run|test)|import bale", block.text)]
    last = max(i for i, block in enumerate(blocks) if any(name in block.text for name in names))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("build", "data", "scripts"):
            (folder / name).symlink_to(ROOT / name)
        run(blocks[: last + 1], folder, os.environ | {"PATH": f"{ROOT}/build:{os.environ['PATH']}"}, [sys.executable])
        for name in names:
            (made,) = [*folder.glob(name), *folder.glob(f"quick/{name}")]
            shutil.copyfile(made, ROOT / "docs/pictures" / name)


if __name__ == "__main__":
    illustrated = [page for page in PAGES if pictures_on(page)]
    for page in [Path(name).resolve() for name in sys.argv[1:]] or illustrated:
        if page not in illustrated:
            sys.exit(f"{page} is not a page of the manual that has pictures")
        remake_pictures(page)
