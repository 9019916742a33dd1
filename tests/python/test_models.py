"""Runs, swarms, fractals and datasets from Python, which must have the bits of the command's."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import bale as bl
import h5py
import numpy as np
import pytest
from drawing import Drawing

MEASURED = """turtles 500; steps 6; every 2; param rate = 0.1; param twice = 2 * rate; var age = 0
step { fd twice; lt normal(0, 40); ut 20; age += 1; add seen, pos, age; if uniform(0, 1) < rate { stop } }
mean msd = dot(pos, pos); mean where = pos; mean power[k < 3] = age ^ k
histogram ages = age, 0, 8, 4; tally seen = cells(box(vec(-1, -1, -1), vec(1, 1, 1)), 2, 3, 4)
"""


def test_a_run_is_the_commands_in_memory_and_from_its_file(bale):
    Path("m.turtle").write_text(MEASURED)
    digest = bale.json("run", "m.turtle", "--set", "rate=0.2", "--fields", "age,quaternion", "--keep", 400)["digest"]
    options = {"set": {"rate": 0.2}, "fields": ["age", "quaternion"], "keep": 4e2}
    runs = [
        bl.run(MEASURED, digest=True, **options),
        bl.run(Path("m.turtle"), output="own.vtkhdf", **options),
        bl.open("m.vtkhdf"),
    ]
    Path("own.vtkhdf").unlink()
    with h5py.File("m.vtkhdf") as file:
        for run in runs:
            assert run.digest == digest and np.array_equal(run.frame(-2)["age"], file["turtles/age"][-2])
            for name in ("position", "heading", "age", "quaternion", "step", "time"):
                assert np.array_equal(getattr(run, name), file["turtles"][name])
            assert list(run.stats) == ["msd", "where", "power", "ages", "seen"]
            for name, statistic in run.stats.items():
                assert set(file["stats"][name]) - set(vars(statistic)) <= {"exact", "entries", "index", "magnitude"}
                for key, array in vars(statistic).items():
                    assert np.array_equal(array, file["stats"][name][key], equal_nan=True), (name, key)
    assert np.array_equal(pickle.loads(pickle.dumps(runs[0])).position, runs[0].position)


def test_a_file_that_was_replaced_is_not_read_as_the_old_one(bale):
    bale("run", "walk.turtle")
    run = bl.open("walk.vtkhdf")
    bale("run", "walk.turtle", "--seed", 1, "--force")
    with pytest.raises(bl.FileError, match="has changed"):
        run.frame(0)


def test_arrays_stand_for_a_models_files(bale):
    model = """table t = "layers"; table m = "matrix"; grid g = "wind"
        obstacle spheres("balls") bounce; wall mesh("cage") bounce
        var speed = 0; step { goto pos + g(pos) * speed + vec(t.depth[1], m[1, 4], 0) }"""
    corners = np.vstack([np.eye(3) * 900, [[0, 0, 0]]]) - 100
    run = bl.run(
        model,
        tables={"layers": {"depth": [5, 6]}, "matrix": np.arange(10).reshape(2, 5), "balls": [[50, 50, 50, 1]]},
        grids={"wind": bl.Grid([[0, 0], [0, 0], [0, 8]], coordinates=[[0, 4]])},
        meshes={"cage": (corners, [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])},
        starts={"position": [[1, 0, 0], [2, 0, 0]], "speed": [1, 3]},
    )
    assert run.position[-1].tolist() == [[7, 9, 2], [8, 9, 12]]


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"turtels": 5}, TypeError, "did you mean 'turtles'"),
        ({"png": "a.png"}, TypeError, "'png', which needs an 'output'"),
        ({"turtles": 2.5}, bl.ArgumentError, "'turtles'"),
        ({"set": {"woble": 1}}, bl.ArgumentError, "did you mean 'wobble'"),
        ({"turtles": 1e6, "steps": 1e7, "every": 1}, MemoryError, "give it an output"),
        ({"starts": {"x": [1, 2], "y": [1]}}, bl.ArgumentError, "'starts' must all have one length"),
        ({"starts": {"x": ["a"]}}, TypeError, "'starts.x'"),
        ({"output": "walk.turtle", "force": True}, bl.Error, "walk.turtle"),
        ({"output": "nowhere/a.vtkhdf"}, bl.FileError, "nowhere"),
    ],
)
def test_a_bad_option_is_named(bale, options, error, message):
    with pytest.raises(error, match=message):
        bl.run("walk.turtle", **options)


def test_errors_have_their_caret_and_warnings_are_pythons():
    with pytest.raises(bl.ModelError, match=r"did you mean 'heading'\?\n    step { move heding }\n {16}\^~+") as raised:
        bl.run("turtles 2\nstep { move heding }")
    assert (raised.value.line, raised.value.column) == (2, 13)
    for make in (
        bl.run,
        bl.Swarm,
        lambda text: bl.Dataset(text, count=1, points=2),
        lambda text: bl.command("plan", text),
    ):
        with pytest.warns(bl.BaleWarning, match="angles are in degrees") as caught:
            make("step { lt pi / 2; fd 1 }")
        assert [warning.filename for warning in caught] == [__file__]


def test_progress_reaches_the_end_and_may_stop_a_run():
    seen = []
    bl.run(MEASURED, progress=lambda done, planned: seen.append(done / planned))
    assert seen == sorted(seen) and seen[-1] == 1
    with pytest.raises(ZeroDivisionError):
        bl.run("step { lt 1; fd 1 }", steps=1e13, progress=lambda done, planned: 1 / 0)


def press_ctrl_c_during(work):
    """The timer's thread can send it only if the work has released the GIL."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        work()


ENDLESS = {
    "run": lambda: bl.run("step { while 1 { fd 1 } }"),
    "start": lambda: bl.Swarm("start { while 1 { fd 1 } }"),
    "kernel": lambda: bl.Kernel("while x > 0 { x += 1 }", native="off")(x=np.ones(10**5)),
    "sample": lambda: bl.Dataset("step { while 1 { fd 1 } }", count=1, points=2)[0],
    "fractal": lambda: bl.command("run", "axiom: F\nF --> F+F-F", depth=38, no_output=True),
}


@pytest.mark.parametrize("name", ENDLESS)
@pytest.mark.filterwarnings("ignore::bale.BaleWarning")
def test_ctrl_c_ends_any_work(name):
    press_ctrl_c_during(ENDLESS[name])


def test_a_run_that_ctrl_c_stopped_can_be_resumed(bale):
    options = {"turtles": 100, "steps": 50, "every": 10, "output": "a.vtkhdf"}

    def press(done, planned):
        time.sleep(0.6)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bl.run("walk.turtle", progress=press, **options)
    assert bl.run("walk.turtle", resume=True, **options).digest == bl.run("walk.turtle", force=True, **options).digest


def test_a_swarm_goes_on_after_ctrl_c_unless_its_step_was_endless():
    model = "turtles 3000; step { lt uniform(0, 9); fd 1 }"
    swarm, unbroken = bl.Swarm(model), bl.Swarm(model)
    press_ctrl_c_during(lambda: swarm.step(1e12))
    swarm.step(3)
    unbroken.step(swarm.steps_done)
    assert swarm.steps_done > 3 and np.array_equal(swarm["position"], unbroken["position"])
    endless = bl.Swarm("step { while 1 { fd 1 } }")
    press_ctrl_c_during(endless.step)
    with pytest.raises(bl.Error, match="cannot go on"):
        endless.step()


def test_a_view_is_in_order_follows_the_steps_and_outlasts_its_swarm():
    wanted = bl.run(MEASURED, turtles=40_000, fields="stopped,quaternion")
    swarm = bl.Swarm(MEASURED, turtles=40_000)
    swarm.step(4)
    view = swarm["position"]
    assert np.array_equal(view, wanted.position[2]) and np.shares_memory(view, swarm["position"])
    swarm.step(2)
    assert np.array_equal(swarm["quaternion"], wanted.quaternion[3]) and np.array_equal(
        swarm["stopped"], wanted.stopped[3]
    )
    assert swarm.stats["msd"].mean == wanted.stats["msd"].mean[3]
    assert np.array_equal(swarm.stats["seen"].sum, wanted.stats["seen"].sum[3])
    del swarm
    gc.collect()
    bl.Swarm(MEASURED, turtles=40_000)
    assert np.array_equal(view, wanted.position[3]) and not view.flags.writeable


@pytest.mark.parametrize("backend", ["auto", "reference"])
def test_params_change_between_steps_with_all_that_follows_from_them(backend):
    model = (
        "param a = 1; param b = 2 * a; param side = 9; table t = [b]; wall box(vec(-1, -1, -1), vec(side, 1, 1)) bounce"
    )
    swarm = bl.Swarm(
        model + "; param dt = 1; timestep dt; param n = 2; histogram h = pos.x, 0, 9, n; step { fd t[0] }",
        backend=backend,
    )
    swarm.step()
    swarm.set(a=2)
    swarm.step()
    assert swarm["position"][0, 0] == 6 and swarm.parameters == {"a": 2, "b": 4, "side": 9, "dt": 1, "n": 2}
    for change, message in [
        ({"side": 5}, "1 turtle on the wrong side"),
        ({"dt": 2}, "timestep"),
        ({"n": 3}, "bins of 'h'"),
        ({"c": 1}, "no param 'c'"),
    ]:
        with pytest.raises(bl.ArgumentError, match=message):
            swarm.set(a=100, **change)
    swarm.set(side=7)
    swarm.step()
    assert swarm["position"][0, 0] == pytest.approx(4) and swarm.parameters["b"] == 4


def test_a_frame_is_saved_as_a_file_like_any_other(bale):
    swarm = bl.Swarm(MEASURED, starts=np.zeros((70_000, 3)))
    swarm.step(5)
    swarm["age"] = 2
    swarm.save("frame.vtkhdf", fields=["age", "up", "stopped"])
    with pytest.raises(bl.FileError, match="exists"):
        swarm.save("frame.vtkhdf")
    bale("verify", "frame.vtkhdf")
    bale("merge", "--copy", "frame.vtkhdf", "-o", "copy.vtkhdf")
    run = bl.open("copy.vtkhdf")
    assert run.step.tolist() == [5] and np.array_equal(run.position[0], swarm["position"]) and np.all(run.age == 2)
    assert np.array_equal(run.stats["seen"].counts[0], swarm.stats["seen"].counts)
    assert np.array_equal(bl.run(MEASURED, init="frame.vtkhdf", seed=1).position[0], swarm["position"])
    assert swarm.fields == ["position", "heading", "left", "up", "quaternion", "stopped", "unwrapped", "age"]


@pytest.mark.parametrize(
    "model, options",
    [
        ("shrub.l", {"seed": 2}),
        ("bush.l", {"depth": 4}),
        ("dragon.l", {"depth": 50, "window": ((-9, -9, 0), (9, 9, 0))}),
    ],
)
def test_a_fractal_is_the_commands(bale, model, options):
    fractal = bl.Fractal(bale.root / "data" / model, fields=["index"], **options)
    fractal.save("a.vtkhdf")
    fractal.save("parts.vtkhdf", parts=3)
    stored = Drawing("a.vtkhdf")
    for drawing in (fractal, bl.open("a.vtkhdf")):
        assert np.array_equal(drawing.points, stored.points) and np.array_equal(
            drawing["index"], stored.point_data["index"]
        )
        assert drawing._repr_png_().startswith(b"\x89PNG")
    for drawing in (fractal, bl.open("parts.vtkhdf")):
        assert np.array_equal(drawing.points[drawing.lines], stored.segments)
        assert len(drawing.polygons) == fractal.info["polygons"]
    assert np.array_equal(fractal.radius, stored.point_data.get("radius"))


def test_a_fractal_too_large_to_hold_is_still_pictured_measured_and_summed(bale):
    dragon = bl.Fractal(bale.root / "data/dragon.l", depth=40)
    with pytest.raises(MemoryError, match="'window' or 'detail'"):
        len(dragon.points)
    dragon.save("dragon.png", image=(64, 32), camera="front")
    dragon.save("dragon.vtkhdf", density=16)
    assert bl.open("dragon.vtkhdf").values.sum() == pytest.approx(2**40)
    assert bl.command("measure", bale.root / "data/koch.l", depth=8)["dimension"] == pytest.approx(1.26, abs=0.05)


def test_an_ifs_gives_its_points(bale):
    bale("run", bale.root / "data/shapes.ifs", "--entry", "frond", "--points", 500)
    run = bl.run(bale.root / "data/shapes.ifs", entry="frond", points=500)
    assert np.array_equal(run.position, bl.open("frond.vtkhdf").position)


def work_in_a_worker(samples):
    assert bl.run(MEASURED, turtles=10**5, threads=2, keep=1).step[-1] == 6
    return samples[7]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_samples_are_the_stored_ones_in_any_process(bale, method):
    model = bale.root / "data/vessels.l"
    bale(
        "dataset",
        model,
        "--count",
        9,
        "--points",
        64,
        "--geometry",
        "--image",
        "8x6",
        "--vary",
        "SKEW=0.1:0.3",
        "--vary",
        "depth=3..5",
    )
    samples = bl.Dataset(
        model, count=9, points=64, geometry=True, image=(8, 6), vary={"SKEW": (0.1, 0.3), "depth": range(3, 6)}
    )
    bl.run(MEASURED, turtles=10**5, threads=2)  # so that this process has OpenMP's threads
    with multiprocessing.get_context(method).Pool(1) as pool:
        made, stored = pool.map_async(work_in_a_worker, [samples, bl.open("vessels.dataset")]).get(60)
    assert list(made) == list(stored) and all(np.array_equal(made[name], stored[name]) for name in made)
    with h5py.File("vessels.dataset/dataset.h5") as file:
        assert np.array_equal([sample["points"] for sample in samples], file["points"])
    assert len(samples) == 9 and np.array_equal(samples[-2]["images"], made["images"])


def test_data_that_the_model_does_not_name_is_refused(bale):
    with pytest.raises(bl.ArgumentError, match='names no file "flow"'):
        bl.Swarm(bale.root / "data/tracers.turtle", grids={"flow": bl.Grid(np.ones((2, 2)))})
    swarm = bl.Swarm('# a --> b\ngrid g = "g"\nvar a = g(vec(1, 1, 1))', grids={"g": bl.Grid(np.full((3, 3, 3), 7))})
    assert swarm["a"][0] == 7


def test_a_copy_of_a_dataset_has_its_samples_or_is_refused(bale):
    Path("m.turtle").write_text('param p = 0\ntable t = "t"\nstep { fd t[0] }')
    lengths = np.ones(1)
    samples = bl.Dataset("m.turtle", count=2, tables={"t": lengths})
    lengths[0] = 9
    assert pickle.loads(pickle.dumps(samples))[0]["trajectories"][0, -1, 0] == 1
    assert not any(isinstance(value, np.uint64) for value in samples[0].values())
    for span in (range(0, 10, 5), [1, 2, 3]):
        with pytest.raises(bl.ArgumentError, match="'vary' takes"):
            bl.Dataset("m.turtle", count=2, vary={"p": span})
    Path("m.turtle").write_text('table t = "t"\nstep { bk t[0] }')
    with pytest.raises(bl.FileError, match="has changed"):
        pickle.loads(pickle.dumps(samples))


def test_a_fork_waits_for_a_thread_that_has_a_file_open(bale):
    bale("run", "walk.turtle")
    done = threading.Event()

    def read():
        while not done.is_set():
            bl.open("walk.vtkhdf").frame(0)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        for _ in range(10):
            child = multiprocessing.get_context("fork").Process(target=bl.open, args=["walk.vtkhdf"], daemon=True)
            child.start()
            child.join(30)
            assert child.exitcode == 0
    finally:
        done.set()
        reader.join()


def test_a_fractal_is_saved_in_the_format_of_its_name(bale):
    bale("run", bale.root / "data/koch.l", "-n", 2)
    bale("export", "koch.vtkhdf", "-o", "a.svg")
    bl.Fractal(bale.root / "data/koch.l", depth=2).save("b.svg")
    assert Path("a.svg").read_text() == Path("b.svg").read_text()
    assert sorted(os.listdir()) == ["a.svg", "b.svg", "koch.vtkhdf", "walk.turtle"]
