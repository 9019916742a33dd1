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
