from pathlib import Path

import h5py
import numpy as np
import pytest
from ranks import launch, on_ranks


@pytest.fixture
def assert_reader_saw():
    """Holds what a reader saved to the file's own datasets."""

    def check(path, saved):
        with h5py.File(path) as file:
            for name, dataset in file["turtles"].items():
                if name != "step":
                    wanted = np.tile(dataset, (len(saved["time"]), 1)) if name == "id" else dataset[()]
                    assert np.array_equal(saved[name], wanted) and saved[name].dtype == wanted.dtype, name

    return check


@pytest.fixture(params=["2 ranks", "3 ranks", "5 ranks", "7 shards"])
def run_divided(request, bale):
    """Writes a file, with its work divided in each of several ways. Returns the path of its last shard."""
    count, how = request.param.split()

    def run(output, *arguments):
        if how == "ranks":
            launch(on_ranks(count, "run", *arguments, "-o", output, *["--compress"] * (count == "3")))
            return f"{output.removesuffix('.vtkhdf')}.shards/{int(count) - 1}-of-{count}.vtkhdf"
        shards = [f"shard{i}.vtkhdf" for i in range(int(count))]
        for i, shard in enumerate(shards):
            bale("run", *arguments, "--shard", f"{i}/{count}", "-o", shard)
        bale("merge", "-o", output, *shards)
        return shards[-1]

    return run


@pytest.fixture(params=["6x5x4", "6x5x1", "6x1x4", "6x1x1", "1x5x1", "1x1x1"])
def check_mask(request, bale):
    """Exports a mask of each shape, and holds what a reader makes of it to the dataset."""

    def check(name, read):
        bale("dataset", bale.root / "data/vessels.l", "-n", 3, "--count", 1, "--voxels", request.param, "-o", "d")
        bale("export", "d", "--sample", 0, "-o", name)
        seen = read(name)
        with h5py.File("d/dataset.h5") as file:
            mask = file["voxels"][0]
            x, y, z = np.rint((seen["places"] - file["origin"][0]) / file["spacing"][0]).astype(int).T
        assert len(set(zip(x, y, z, strict=True))) == mask.size and min(*x, *y, *z) == 0
        assert np.array_equal(seen["values"], mask[z, y, x]) and mask.any()

    return check


@pytest.fixture(params=["6, 5, 4", "6, 5", "6, 1, 4"])
def check_volume(request, bale):
    """The same for a volume. Each of its points must lie in the cell whose value it has."""

    def check(name, read):
        Path("m.turtle").write_text(
            "turtles 5000\nshape b = box(vec(-3, 1, 0), vec(3, 2, 8))\nstart { goto random_point(b) }\n"
            f"histogram h = pos, cells(b, {request.param}), id"
        )
        bale("run", "m.turtle", "--no-frames")
        bale("export", "m.vtkhdf", "--stat", "h", "-o", name)
        seen = read(name)
        with h5py.File("m.vtkhdf") as file:
            volume = file["stats/h"]
            x, y, z = (np.digitize(p, volume[f"edges_{k}"]) - 1 for k, p in zip("xyz", seen["places"].T, strict=True))
            assert len(set(zip(x, y, z, strict=True))) == volume["sum"][-1].size
            assert any(np.array_equal(seen["values"], volume[array][-1][z, y, x]) for array in ("counts", "sum"))

    return check


@pytest.fixture(params=["F-(90)F(2)&(90)F(3)", "F-(90)F(2)", "F&(90)F(2)", "F", "-(90)F"])
def check_density(request, bale):
    """The same for a density. Its centre of mass is that of its lines."""

    def check(name, read):
        Path("m.l").write_text(f"axiom: {request.param}\n")
        bale("run", "m.l")
        bale("run", "m.l", "--density", 30, "-o", "d.vtkhdf")
        if name != "d.vtkhdf":
            bale("export", "d.vtkhdf", "-o", name)
        seen = read(name)
        with h5py.File("m.vtkhdf") as file:
            points = file["VTKHDF/Points"][()]
        centre = np.average(
            (points[1:] + points[:-1]) / 2, axis=0, weights=np.linalg.norm(np.diff(points, axis=0), axis=1)
        )
        assert np.average(seen["places"], axis=0, weights=seen["values"]) == pytest.approx(centre, abs=0.06)

    return check
