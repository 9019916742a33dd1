"""Includes point one way: a folder of kernel/ uses only those above it in the architecture's table."""

import re

from conftest import ROOT

BESIDE = [{"swarm", "fractal", "ifs"}, {"render", "io"}]
# Libraries that stay behind one folder.
OWNERS = {
    "simde/": {"simd"},
    "hdf5.h": {"io"},
    "mpi.h": {"include", "job", "cli"},
    "png.h": {"io"},
    "libqhull": {"geom"},
}


def test_includes_point_one_way():
    order = re.findall(r"^\| `(\w+)/(?:bale/)?` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert set(order) == {path.name for path in (ROOT / "kernel").iterdir() if path.is_dir()}
    for path in (ROOT / "kernel").rglob("*.[ch]"):
        own = path.relative_to(ROOT / "kernel").parts[0]
        beside = next((row for row in BESIDE if own in row), set()) - {own}
        text = path.read_text()
        for header in re.findall(r'#include "(.*)"', text):
            assert header.split("/")[0] in set(order[: order.index(own) + 1]) - beside, f"{path} includes {header}"
        for library, owners in OWNERS.items():
            assert f"#include <{library}" not in text or own in owners, f"{path} includes {library}"


def test_only_the_command_prints():
    for path in (ROOT / "kernel").rglob("*.c"):
        if path.parent.name not in ("cli", "install"):
            assert not re.search(r"\b(std(out|err)[,)]|printf\(|puts\(|exit\()", path.read_text()), path
