"""The particle models in data/, each against the answer that theory gives."""

import math

import h5py
import numpy as np
from scipy.special import j1


class Run:
    def __init__(self, bale, name, turtles, *options):
        model = bale.root / f"data/{name}.turtle"
        assert bale("run", model, "--turtles", turtles, "--no-frames", "--force", "--quiet", *options).stderr == ""
        with h5py.File(f"{name}.vtkhdf") as file:
            self.time = file["turtles/time"][()]
            self.stats = {key: {part: data[()] for part, data in group.items()} for key, group in file["stats"].items()}

    def agrees(self, name, theory, bias=0.0, frames=slice(None)):
        """Within four standard errors, and the bias that a finite step brings."""
        mean, error = self.stats[name]["mean"][frames], self.stats[name]["stderr"][frames]
        assert np.all(np.abs(mean - theory) <= 4 * error + bias + 1e-6), (mean, theory)
        return True


def test_active_brownian_particles_forget_their_heading(bale):
    run = Run(bale, "active_brownian", 20000)
    assert run.agrees("memory", np.exp(-2 * run.time))


def test_run_and_tumble_spreads_as_a_persistent_walk(bale):
    run = Run(bale, "run_and_tumble", 10000)
    assert run.agrees("msd", 2 * 20**2 * (run.time - 1 + np.exp(-run.time)))


def test_the_worm_like_chain_has_kratky_and_porods_size(bale):
    run = Run(bale, "worm_chain", 20000)
    assert run.agrees("end_to_end", 2 * 50 * run.time - 2 * 50**2 * (1 - np.exp(-run.time / 50)), bias=0.05)


def test_the_levy_walk_obeys_its_renewal_equation(bale):
    run = Run(bale, "levy_walk", 30000, "--steps", 200)
    longer = np.r_[1, np.arange(1, 201) ** -1.5]
    msd = np.zeros(201)
    for t in range(1, 201):
        k = np.arange(1, t + 1)
        msd[t] = longer[t] * t**2 + np.sum((longer[k - 1] - longer[k]) * (k**2 + msd[t - k]))
    assert run.agrees("msd", msd[::50]) and run.agrees("ballistic", longer[50::50], frames=slice(1, None))


def test_the_slab_reflects_and_transmits_as_van_de_hulst_found(bale):
    run = Run(bale, "photon_slab", 400000)
    assert run.agrees("reflected", 0.09739, frames=-1) and run.agrees("transmitted", 0.66096, frames=-1)
    assert run.stats["depth"]["counts"][-1].sum() == round(400000 * run.stats["absorbed"]["mean"][-1])


def test_the_sheet_of_glass_reflects_by_fresnels_equations(bale):
    run = Run(bale, "fresnel_layer", 100000)
    outside = np.radians(60)
    inside = np.arcsin(np.sin(outside) / 1.5)
    one_face = np.array([f(outside - inside) / f(outside + inside) for f in (np.sin, np.tan)]) ** 2
    sheet = np.mean(2 * one_face / (1 + one_face))
    assert run.agrees("reflected", sheet, frames=-1) and run.agrees("transmitted", 1 - sheet, frames=-1)


def test_the_mri_signal_tends_to_the_pores_form_factor(bale):
    run = Run(bale, "mri_pore", 20000)
    x = 2 * np.pi * 0.08 * 5
    assert run.agrees("signal", (3 * (np.sin(x) - x * np.cos(x)) / x**3) ** 2, frames=slice(20, None))


def test_first_passage_follows_smoluchowskis_law(bale):
    run = Run(bale, "first_passage", 20000)
    assert run.agrees("caught", [math.erfc(1 / math.sqrt(4 * t)) / 2 for t in run.time[2:]], frames=slice(2, None))


def test_the_balls_settle_in_the_time_of_a_geometric_series(bale):
    run = Run(bale, "bouncing_balls", 500)
    assert run.stats["settling"]["n"][-1] == 500 and run.agrees("settling", 1, bias=0.01, frames=-1)


def test_pursuit_takes_the_classical_time_and_longer_with_a_narrow_view(bale):
    ideal = Run(bale, "pursuit", 5000, "--set", "field_of_view=360", "--set", "agility=1e9")
    assert ideal.stats["caught"]["mean"][-1] == 1 and ideal.agrees("chase", 10 * 2 / 3, bias=0.02, frames=-1)
    assert Run(bale, "pursuit", 2000).stats["chase"]["mean"][-1] > 8


def test_layered_skin_reflects_and_transmits_as_published(bale):
    run = Run(bale, "skin", 50000)
    assert run.agrees("reflected", 0.2375, 3e-4, -1) and run.agrees("transmitted", 0.0965, 3e-4, -1)
    absorbed = 1 - (0.37 / 2.37) ** 2 - 0.2375 - 0.0965
    assert 0.85 * absorbed < run.stats["absorbed"]["sum"][-1].sum() / 50000 < absorbed  # the rest lies beside the box


def test_the_signal_among_axons_is_free_along_them_and_restricted_within(bale):
    run = Run(bale, "pgse", 20000)
    b = np.array([0, 0.25, 0.5, 1, 2, 4])
    assert run.agrees("along", np.exp(-2 * b), frames=-1)
    radii = np.genfromtxt(bale.root / "data/axons.csv", delimiter=",", names=True)["radius"]
    qr = np.outer(np.sqrt(np.maximum(b, 1e-9) / (5 - 0.05 / 3)), radii)
    narrow_pulses = np.average((2 * j1(qr) / qr) ** 2, axis=1, weights=radii**2)
    assert run.agrees("across_within", narrow_pulses, 0.25 * (1 - narrow_pulses), -1)


def test_diffusion_fills_the_dumbbell_evenly(bale):
    run = Run(bale, "dumbbell", 3000)
    assert run.agrees("escaped", 4 / 5.5, 0.003, -1) and run.stats["density"]["counts"][-1].sum() == 3000


def test_tracers_keep_their_stream_function(bale):
    assert Run(bale, "tracers", 2000).stats["drift"]["mean"].max() < 2e-3
