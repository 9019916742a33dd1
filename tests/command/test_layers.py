"""The folders of kernel/ are as docs/architecture.md has them, and includes point one way."""

import re

from conftest import ROOT

KERNEL = ROOT / "kernel"
BESIDE = [{"swarm", "lsystem", "ifs"}, {"render", "store"}]
# Libraries that stay behind one folder.
OWNERS = {
    "simde/": {"simd"},
    "hdf5.h": {"store"},
    "mpi.h": {"include"},
    "png.h": {"export"},
    "libqhull": {"geom"},
}


def sources():
    return [(path, path.relative_to(KERNEL).parts[0], path.read_text()) for path in KERNEL.rglob("*.[ch]")]


def test_includes_point_one_way():
    order = re.findall(r"^\| `(\w+)/(?:bale/)?` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    order = order[: order.index("install") + 1]
    assert set(order) == {path.name for path in KERNEL.iterdir() if path.is_dir()}
    for path, own, text in sources():
        beside = next((row for row in BESIDE if own in row), set()) - {own}
        if path.name == "wall.c":  # an L-system's wall is one of a swarm's shapes
            beside -= {"swarm"}
        for header in re.findall(r'#include "(.*)"', text):
            assert header.split("/")[0] in set(order[: order.index(own) + 1]) - beside, f"{path} includes {header}"
        for library, owners in OWNERS.items():
            assert f"#include <{library}" not in text or own in owners, f"{path} includes {library}"


def test_what_lies_behind_an_interface_stays_there():
    for path, own, text in sources():
        assert own == "store" or not re.search(r"\bH5[A-Z]+[a-z]\w*\(", text), f"{path} calls HDF5"
        assert own in ("kinds", "python") or '#include "kinds/' not in text, path
        for method in ("lsystem/instancing", "lsystem/batched"):
            assert path.parent == KERNEL / method or f'#include "{method}/' not in text, path


def test_no_folder_is_crowded():
    for folder in {path.parent for path, _, _ in sources()}:
        assert sum(path.is_file() for path in folder.iterdir()) <= 30, folder


def test_only_the_command_prints():
    for path, own, text in sources():
        if own not in ("cli", "install"):
            assert not re.search(r"\b(std(out|err)(, |\))|printf\(|puts\(|exit\()", text), path
