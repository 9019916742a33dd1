import h5py
import numpy as np
import pytest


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
