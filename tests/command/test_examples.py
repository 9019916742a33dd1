"""The models in data/ and in the docs."""

from pathlib import Path

import h5py
import numpy as np
from manual import PAGES, blocks_of


def last_frame(bale, name, *options):
    assert bale("run", bale.root / f"data/{name}.turtle", "--turtles", 20000, "--quiet", *options).stderr == ""
    with h5py.File(f"{name}.vtkhdf") as file:
        return {field: dataset[-1] for field, dataset in file["turtles"].items()}


def test_the_walk_forgets_its_heading_at_the_known_rate(bale):
    per_step = np.sinc(15 / 180) ** 2
    assert abs(last_frame(bale, "walk", "--steps", 50)["heading"][:, 0].mean() - per_step**50) < 0.018


def test_the_galaxys_stars_keep_their_orbits(bale):
    last = last_frame(bale, "galaxy", "--fields", "radius")
    assert np.median(np.abs(np.linalg.norm(last["position"], axis=1) / last["radius"] - 1)) < 0.02


def test_the_fountains_drops_land_at_the_range_of_a_projectile(bale):
    last = last_frame(bale, "fountain", "--fields", "stopped", "--set", "drag=0", "--steps", 600)
    assert last["stopped"].all() and not last["position"][:, 2].any()
    assert abs(np.linalg.norm(last["position"], axis=1).mean() - 12**2 * np.sin(np.radians(24)) / 9.81) < 0.06


def test_the_docs_models_run(bale):
    models = [block.text for page in PAGES for block in blocks_of(page) if block.language == "turtle"]
    assert models
    Path("data").symlink_to(bale.root / "data")
    for model in models:
        Path("m.turtle").write_text(model)
        assert bale("run", "m.turtle", "--turtles", 100, "--no-output", "--quiet").stderr == ""
