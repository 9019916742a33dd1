"""The images of a dataset as a folder of PNGs, as a user would write it with h5py and Pillow."""

import subprocess
import tempfile
import time
from pathlib import Path

import h5py  # type: ignore
from PIL import Image  # type: ignore

# That of export_png in samples.c.
RECIPE = (
    "--search 2d --classes 10 --count 1000 --min-fill 0.2 --jitter 0.2 --image 362 --normalize axes --patch 3 --flips"
)


def export(dataset: Path, folder: Path) -> int:
    with h5py.File(dataset) as file:
        images = file["images"]
        for i, (split, label) in enumerate(zip(file["split"][:], file["class"][:], strict=True)):
            path = folder / f"{split}/{label}/{i}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(images[i, 0]).save(path, compress_level=1)  # its fastest that compresses
        return len(images)


def rates_of_pillow(bale: str, repetitions: int) -> list[float]:
    rates = []
    with tempfile.TemporaryDirectory(dir=".") as folder:
        subprocess.run([bale, "dataset", *RECIPE.split(), "-o", f"{folder}/set", "--quiet"], check=True)
        for repetition in range(repetitions):
            began = time.perf_counter()
            count = export(Path(folder, "set/dataset.h5"), Path(folder, str(repetition)))
            rates.append(count / (time.perf_counter() - began))
    return rates
