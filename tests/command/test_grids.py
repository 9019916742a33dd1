"""Grids in netCDF and HDF5 files, and in bale's own."""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from manual import blocks_of
from netCDF4 import Dataset
from scipy.interpolate import RegularGridInterpolator

AXES = {"time": [0.0, 6, 18], "level": [500.0], "lat": [60.0, 45, 40, 10], "lon": [0.0, 10, 20, 30, 40]}
VALUES = np.random.default_rng(1).integers(-999, 999, (2, 3, 1, 4, 5)) / 4 + 100
SAMPLES = """\
turtles 40000
steps 0
grid g = "g.nc", "u", "v"
start { goto random_point(box(vec(-2, 8, -9), vec(42, 62, 9))) }
var when = uniform(-1, 19)
var value = g(pos, when)
"""


def write_netcdf(form="NETCDF4", kind="f8", axes=AXES, values=VALUES, **attributes):
    with Dataset("g.nc", "w", format=form) as file:
        for name, nodes in axes.items():
            file.createDimension(name, None if name == "time" else len(nodes))
            file.createVariable(name, "f4", [name])[:] = nodes
        for name, array in zip("uv", values, strict=True):
            variable = file.createVariable(name, kind, list(axes), fill_value=-32000, zlib=form == "NETCDF4")
            variable.setncatts(attributes)
            variable[:] = array


def write_hdf5():
    with h5py.File("g.nc", "w") as file:
        file.update(
            {"t": AXES["time"], "y": AXES["lat"], "x": AXES["lon"], "u": VALUES[0], "v": VALUES[1].astype(">f4")}
        )


def assert_interpolates(bale, values):
    Path("m.turtle").write_text(SAMPLES)
    assert "HDF5" not in bale("run", "m.turtle", "--fields", "when,value", "--threads", 4).stderr
    with h5py.File("m.vtkhdf") as file:
        (x, y, _), when, found = (file[f"turtles/{name}"][0].T for name in ("position", "when", "value"))
    nodes = (AXES["time"], AXES["lat"][::-1], AXES["lon"])
    wanted = [RegularGridInterpolator(nodes, v[:, 0, ::-1], bounds_error=False)((when, y, x)) for v in values]
    assert np.allclose(found[:2], wanted, rtol=0, atol=1e-11, equal_nan=True) and 0.1 < np.isnan(wanted).mean() < 0.6


@pytest.mark.parametrize(
    "write",
    [
        write_netcdf,
        write_hdf5,
        lambda: write_netcdf(
            axes={name: AXES[name] for name in ("time", "lon", "level", "lat")}, values=VALUES.transpose(0, 1, 4, 2, 3)
        ),
        lambda: write_netcdf("NETCDF3_CLASSIC", "f4"),
        lambda: write_netcdf("NETCDF3_64BIT_OFFSET", "i2", scale_factor=0.25, add_offset=100.0),
    ],
)
def test_every_form_of_a_grid_is_interpolated(bale, write):
    write()
    assert_interpolates(bale, VALUES)


def test_beside_a_missing_value_there_is_none(bale):
    values = np.ma.array(VALUES)
    values[:, 1, 0, 2, 3] = np.ma.masked
    write_netcdf(kind="i2", values=values, scale_factor=0.25)
    assert_interpolates(bale, values.filled(np.nan))


def read_at(bale, points, words=""):
    Path("m.turtle").write_text(
        f'turtles {len(points)}\ntable x = {points}\ngrid g = "g.nc", "u" {words}\nvar v = g(vec(x[id], 0, 0))'
    )
    bale("run", "m.turtle", "--fields", "v", "--force")
    with h5py.File("m.vtkhdf") as file:
        return file["turtles/v"][-1]


def test_the_nearest_value_fills_its_voxel(bale):
    with h5py.File("g.nc", "w") as file:
        file.update({"X": [0.5, 1.5, 2.5], "u": [True, False, True]})
    assert np.array_equal(read_at(bale, [-0.01, 0, 1.1, 3, 3.01], "nearest"), [np.nan, 1, 0, 1, np.nan], equal_nan=True)


def test_packed_numbers_may_have_an_unpacked_range_and_be_unwritten(bale):
    with Dataset("g.nc", "w") as file:
        file.createDimension("x", 3)
        u = file.createVariable("u", "i2", ["x"])
        u.set_auto_maskandscale(False)
        u.setncatts({"scale_factor": 0.5, "add_offset": 1000.0, "valid_range": np.float32([-125, 160])})
        u[:2] = [-1990, 0]
    assert np.array_equal(read_at(bale, [0, 1, 2], "nearest"), [5, np.nan, np.nan], equal_nan=True)
    with Dataset("g.nc", "a") as file:
        file["u"].delncattr("valid_range")
    assert np.array_equal(read_at(bale, [0, 1, 2], "nearest"), [5, 1000, np.nan], equal_nan=True)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_tracers_run_to_the_last_time_and_no_further(bale, precision):
    with h5py.File("g.h5", "w") as file:
        file.update({"t": [0, 7], "x": [0, 9], "u": np.ones((2, 2)), "v": np.zeros((2, 2))})
    Path("m.turtle").write_text('timestep 0.07\ngrid g = "g.h5", "u", "v"\nstep { advect g }')
    run = ["run", "m.turtle", "--no-output", "--precision", precision, "--steps"]
    assert bale.json(*run, 100)["left_flow"] == 0 and "g.h5 covers x 0 to 9, t 0 to 7" in bale(*run, 101).stderr
    Path("m.turtle").write_text('grid g = "g.h5", "u"\nvar u = g(pos)')
    assert "needs a time" in bale(*run, 1, status=1).stderr


def test_the_manuals_winds_carry_a_tracer_round_the_equator(bale):
    axes = {"time": [1086960, 1096960], "lat": [9, -9], "lon": range(360)}
    write_netcdf(axes=axes, values=[111195 / 3600, 0])
    (text,) = [block.text for block in blocks_of(bale.root / "docs/jobs/tracers.md") if block.language == "text"]
    Path("m.turtle").write_text(text.replace("era5", "g").replace('10"', '"') + "steps 800\nmean x = pos.x")
    assert bale.json("run", "m.turtle")["means"]["x"]["mean"] == pytest.approx(400)


def curve():
    with Dataset("g.nc", "a") as file:
        file.renameVariable("lon", "columns")
        file.createVariable("longitude", "f4", ["lat", "lon"])[:] = 1
        file["u"].coordinates = "longitude"


@pytest.mark.parametrize(
    ("damage", "old", "new", "cause"),
    [
        (None, '"v"', '"V"', "no variable 'V'; it has: time, level, lat, lon, u, v"),
        (write_hdf5, '"v"', '"w"', "no variable 'w'; it has: t, u, v, x, y"),
        (None, '"v"', '"lat"', "different grids"),
        (None, ", when)", ")", "needs a time"),
        (curve, "", "", "not rectilinear: its coordinate 'longitude'"),
        (lambda: write_netcdf(axes=AXES | {"lon": [340, 350, 0, 10, 20]}), "", "", "along x must all rise or all fall"),
        (lambda: os.truncate("g.nc", 900), "", "", "cut short"),
        (lambda: Path("g.nc").write_text("x,y\n1,2\n" * 9), "", "", "neither netCDF nor HDF5"),
    ],
)
def test_a_bad_grid_is_refused_with_its_place(bale, damage, old, new, cause):
    write_netcdf("NETCDF3_CLASSIC")
    if damage:
        damage()
    Path("m.turtle").write_text(SAMPLES.replace(old, new))
    message = bale("run", "m.turtle", status=1).stderr
    assert cause in message and "m.turtle:" in message and "g.nc" in message


def test_tracers_run_backward_to_where_they_began(bale):
    text = (bale.root / "data/tracers.turtle").read_text().replace("vortices", f"{bale.root}/data/vortices")
    Path("on.turtle").write_text(text)
    Path("back.turtle").write_text(text.replace("timestep 0.1", "timestep -0.1"))
    bale("run", "on.turtle", "--turtles", 200, "--steps", 50)
    bale("run", "back.turtle", "--init", "on.vtkhdf", "--steps", 50)
    with h5py.File("on.vtkhdf") as on, h5py.File("back.vtkhdf") as back:
        assert np.allclose(back["turtles/position"][-1], on["turtles/position"][0], rtol=0, atol=1e-3)
        assert back["turtles/time"][-1] == -5 and np.all(np.diff(back["VTKHDF/Steps/Values"]) > 0)


def test_turtles_that_leave_a_flow_stop_and_are_counted(bale):
    Path("m.turtle").write_text(
        "turtles 10\nsteps 4\ndef f(p, t) = vec(1, sqrt(6.5 - p.x) * 0, 0)\nstart { fd id }\nstep { advect f }"
    )
    done = bale("run", "m.turtle", "--json")
    assert '"left_flow": 7' in done.stdout and "7 of 10 turtles stopped" in done.stderr
    assert h5py.File("m.vtkhdf")["bale"].attrs["left_flow"] == 7


def test_a_volume_of_one_run_is_a_grid_of_the_next(bale):
    Path("a.turtle").write_text(
        "turtles 8\nhistogram h = vec(id, 0, 0), cells(box(vec(0, 0, 0), vec(8, 1, 1)), 4, 1, 1), id\n"
    )
    Path("b.turtle").write_text('grid g = "a.vtkhdf", "h"\nmean m[k < 5] = g(vec(2 * k, 0.5, 0.5))\n')
    bale("run", "a.turtle")
    bale("run", "b.turtle")
    with h5py.File("b.vtkhdf") as file:
        assert list(file["stats/m/mean"][-1]) == [1, 3, 7, 11, 13]


@pytest.mark.skipif("BALE_SANITIZED" in os.environ, reason="a sanitizer keeps memory that was freed")
@pytest.mark.parametrize("options", [[], ["--no-frames"]])
def test_only_the_slices_in_use_are_held(bale, options):
    with h5py.File("g.h5", "w") as file:  # of 1 GB, which is never written
        file.create_dataset("u", (256, 1024, 1024), "f4", chunks=(1, 1024, 1024), fillvalue=0.5)
    model = 'turtles 3e4\nsteps 255\ngrid g = "g.h5", "u"\nmean x = pos.x\nstep { fd g(pos, time) }'
    Path("m.turtle").write_text(model)
    process = subprocess.Popen(bale.command("run", "m.turtle", "--native", "off", "--threads", 3, *options))
    _, status, usage = os.wait4(process.pid, 0)
    with h5py.File("m.vtkhdf") as file:
        assert status == 0 and file["stats/x/mean"][-1] == 127.5 and usage.ru_maxrss < 400_000
