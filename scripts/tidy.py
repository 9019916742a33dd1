#!/usr/bin/env python3
"""scripts/tidy.py BUILD [PATTERN]: clang-tidy on a build's sources, or on those whose paths match.

One that has passed is not read again until it, a header that it includes, its flags or the linter's settings change.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = ROOT / "build/tidy"


def inputs_of(entry: dict[str, str]) -> bytes:
    """Its flags, and the text of all its files but the system's."""
    words = shlex.split(entry["command"])
    del words[words.index("-o") : words.index("-o") + 2]
    rule = subprocess.run([*words, "-MM"], cwd=entry["directory"], capture_output=True, text=True, check=True).stdout
    files = shlex.split(rule.replace("\\\n", " "))[1:]
    return entry["command"].encode() + b"".join(Path(entry["directory"], file).read_bytes() for file in files)


def check(build: str, file: str, entries: list[dict[str, str]], settings: bytes) -> bool:
    stamp = PASSED / hashlib.sha256(settings + b"".join(map(inputs_of, entries))).hexdigest()
    if not stamp.exists():
        result = subprocess.run(["clang-tidy", "--quiet", "-p", build, file], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, file=sys.stderr)
            return False
        stamp.touch()
    return True


def main(build: str, pattern: str = "") -> int:
    settings = subprocess.check_output(["clang-tidy", "--version"])
    settings += b"".join(path.read_bytes() for path in [ROOT / ".clang-tidy", *sorted(ROOT.glob("*/.clang-tidy"))])
    by_file: dict[str, list[dict[str, str]]] = {}
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        if re.search(pattern, entry["file"]) and not Path(entry["file"]).is_relative_to(ROOT / "build"):
            by_file.setdefault(entry["file"], []).append(entry)
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passes = list(pool.map(lambda file: check(build, file, by_file[file], settings), by_file))
    return 0 if passes and all(passes) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
