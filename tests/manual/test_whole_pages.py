"""The pages that build, install, or use ParaView or Slurm, with all their commands."""

import os
import subprocess
import sys
from pathlib import Path

from conftest import ROOT
from manual import PAGES, blocks_of, run
from test_manual import each, environment_for, is_slow

BENCH = f"""#!/bin/sh
case $* in
compare*) ;;
*--only*) {ROOT}/scripts/bench "$@" --list && set -- "$@" --only ^lorenz/portable --repetitions 1 || exit ;;
*) set -- "$@" --only ^lorenz/portable --repetitions 1 ;;
esac
exec {ROOT}/scripts/bench "$@"
"""


def mirror_the_checkout():
    """The scripts build in the real checkout, since the compiler's cache knows its paths."""
    os.mkdir("scripts")
    for name in ["CMakeLists.txt", "README.md", "build", "data", "docs", "kernel", "scripts/show.py", "scripts/slurm"]:
        os.symlink(ROOT / name, name)
    stand_ins = {name: f'#!/bin/sh\nexec flock {ROOT}/build {ROOT}/scripts/{name} "$@"' for name in ("build", "run")}
    for name, text in (stand_ins | {"bench": BENCH, "test": "#!/bin/sh\n# This is what is running."}).items():
        Path("scripts", name).write_text(text)
        Path("scripts", name).chmod(0o755)


@each([page for page in PAGES if any(map(is_slow, blocks_of(page)))])
def test_all_of_a_pages_examples_run_in_order(bale, page):
    mirror_the_checkout()
    blocks, environment, python = blocks_of(page), environment_for(bale), sys.executable
    if page.name == "install.md":
        Path("main.c").write_text(blocks_of(ROOT / "docs/c-api.md")[0].text)
        Path("narrow.cmake").write_text('set(BALE_WIDEST 128 CACHE STRING "the rest take minutes to compile")')
        environment |= {"HOME": str(Path.cwd()), "CMAKE_TOOLCHAIN_FILE": str(Path("narrow.cmake").resolve())}
    if page.name == "python.md":
        subprocess.run([python, "-m", "venv", "venv"], check=True)
        python = str(Path("venv/bin/python").absolute())
        environment |= {"PATH": f"{Path(python).parent}:{environment['PATH']}", "PYTHONPATH": ""}
        environment["CC"] = "cc"  # which the cache knows, unlike the name that Python has for it
        blocks = [block._replace(text=block.text.replace("install . ", f"install {ROOT} ")) for block in blocks]
    run(blocks, Path(), environment, [python])
