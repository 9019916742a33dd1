"""Fused kernels and batch functions on NumPy's arrays."""

import ctypes
import pickle
import threading

import bale as bl
import numpy as np
import pytest

PUSH = "v += dt * cross(v, B); x += dt * v"
GUARD = 77.0


def random(*shape, seed=0, dtype=np.float64):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


def laid_out(values, layout):
    """A view with those values, and the memory around it, which holds GUARD."""
    rows = len(values)
    memory = np.full(7 * rows + 9, GUARD, values.dtype)
    view = {
        "rows": lambda: memory[1 : 3 * rows + 1].reshape(rows, 3),
        "columns": lambda: memory[: 3 * rows + 3].reshape(3, rows + 1)[:, 1:].T,
        "members": lambda: memory[: 7 * rows].reshape(rows, 7)[:, 2:5],
        "backward": lambda: memory[: 6 * rows].reshape(rows, 6)[::-1, ::-2],
    }[layout]()
    view[:] = values
    return view, memory


LAYOUTS = ["rows", "columns", "members", "backward"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("native", ["on", "off"])
@pytest.mark.parametrize("layouts", [("rows",) * 3, ("columns",) * 3, ("members", "rows", "backward")])
def test_a_push_has_numpys_bits_and_touches_nothing_else(dtype, native, layouts):
    push = bl.Kernel(PUSH, native=native, threads=3)
    for rows in [*range(2, 36), 255, 257, 1000, 100_003]:
        x, v, b = (random(rows, 3, seed=k, dtype=dtype) for k in range(3))
        views = [laid_out(values, layout) for values, layout in zip((x, v, b), layouts, strict=True)]
        push(x=views[0][0], v=views[1][0], B=views[2][0], dt=1 / rows)
        v += dtype(1 / rows) * np.cross(v, b)
        x += dtype(1 / rows) * v
        for (view, memory), wanted in zip(views, (x, v, b), strict=True):
            assert np.array_equal(view, wanted) and np.sum(memory == GUARD) == memory.size - view.size


STATEMENTS = {
    "branches": "if a.x > 0 { a = -a; if n < 0 { n = exp(n) } } else { let t = n; t += 1; n = t * k }",
    "functions": "def f(p) { if p > 0 { return sqrt(p) }; return sin(p) }\nn = f(n) + f(a.y); a = normalize(a)",
    "one part": "a = vec(a.x, n, a.z)",
    "swap": "let t = a.x; a = vec(a.y, t, n); n = t",
    "a shared branch": "if k > 1 { n *= 2 } else { n *= 3 }",
    "loops": "repeat 2 + k { while abs(n) > 0.1 { n /= 2 }; a *= 2 }",
    "draws": "n += uniform(0, k) + id; if n > 100 { a += random_direction() }",
    "data": "table t = [1, k, 3]\nshape h = hull(vec(k, 0, 0), vec(0, 1, 1))\nn = t[mod(id, 3)]; a = support(h, a)",
}


@pytest.mark.parametrize("native", ["on", "off"])
@pytest.mark.parametrize("name", STATEMENTS)
def test_a_kernel_has_the_bits_of_a_swarm(name, native):
    *declarations, body = STATEMENTS[name].split("\n")
    a, n = random(700, 3), random(700, seed=1)
    model = "\n".join(["param k = 1; var a = vec(0, 0, 0); var n = 0", *declarations, f"step {{ {body} }}"])
    swarm = bl.Swarm(model, starts={"a": a, "n": n}, native="off")
    kernel = bl.Kernel(STATEMENTS[name], native=native)
    for k in (0.5, 2, 2):
        swarm.set(k=k)
        swarm.step()
        kernel(a=a, n=n, k=k)
        assert np.array_equal(a, swarm["a"]) and np.array_equal(n, swarm["n"])


@pytest.mark.parametrize("rows", [1, 3, 4])
@pytest.mark.parametrize("form", [tuple, np.array, lambda v: np.array(v, float), lambda v: np.array(v, np.float32)])
def test_three_numbers_are_a_vector_unless_they_must_be_a_column(rows, form):
    v, mass = np.ones((rows, 3)), np.arange(1.0, rows + 1)
    bl.Kernel("v += g / mass", native="off")(v=v, mass=mass, g=form([0, 1, 2]))
    assert np.array_equal(v, 1 + [0, 1, 2] / mass[:, None])


def test_three_numbers_that_could_be_either_are_refused():
    with pytest.raises(bl.ArgumentError, match="may be a column or one vector"):
        bl.Kernel("v += mass * g", native="off")(v=np.ones((3, 3)), mass=np.ones(3), g=np.ones(3))


def read_only(array):
    array.flags.writeable = False
    return array


BAD = {
    "'v' has 9 rows, but 'x' has 8": lambda x, v: {"v": np.ones((9, 3))},
    r"'B' must have the shape .*\(8, 2\)": lambda x, v: {"B": np.ones((8, 2))},
    "'B' must be numbers, or an array of float32 or float64, not int64": lambda x, v: {"B": np.ones((8, 3), int)},
    "'B' must be .*>f8": lambda x, v: {"B": np.ones((8, 3), ">f8")},
    "'B' is float32, but 'x' is float64": lambda x, v: {"B": np.ones((8, 3), np.float32)},
    "'dt' must be numbers": lambda x, v: {"dt": "fast"},
    "'dt' must be numbers.*not object": lambda x, v: {"dt": None},
    "'dt' must be numbers.*complex": lambda x, v: {"dt": 1j},
    "'x' is read-only": lambda x, v: {"x": read_only(x.copy())},
    "'x' is read-only, but": lambda x, v: {"x": x.tolist()},
    "'x' is assigned to, but overlaps 'v'": lambda x, v: {"x": v},
    "'v' is assigned to, but overlaps 'B'": lambda x, v: {"B": v[::-1]},
    "'x' is assigned to, but its numbers overlap": lambda x, v: {
        "x": np.lib.stride_tricks.as_strided(x, strides=(8, 8))
    },
    "'x' is given as one value": lambda x, v: {"x": (1, 2, 3)},
    "'cross' takes a vector and a vector": lambda x, v: {"B": 2},
    "'a b' cannot name": lambda x, v: {"a b": 2},
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_argument_is_named_and_changes_nothing(message):
    x, v = np.ones((2, 8, 3))
    with pytest.raises((TypeError, ValueError), match=message):
        bl.Kernel(PUSH, native="off")(**{"x": x, "v": v, "B": (0, 0, 1), "dt": 0.5, **BAD[message](x, v)})
    assert np.all(x == 1) and np.all(v == 1)


@pytest.mark.parametrize(
    "text, message, column",
    [
        ("x += rate", "no argument is called 'rate'", 6),
        ("x += time", "no argument is called 'time'", 6),
        ("y = x", "no argument is called 'y'", 1),
        ("x += 1; fd 1", "'fd' is for a swarm", 9),
        ("var y = 1", "'var' is for a swarm", 1),
        ("x = (1 +", "expected", 9),
        ("", "the kernel is empty", 1),
        ("table t = [1]\nx = t[x]", "reads row 1", 5),
    ],
)
def test_a_fault_in_the_text_has_its_place(text, message, column):
    with pytest.raises(bl.ModelError, match=message) as raised:
        bl.Kernel(text, native="off")(x=np.ones(4))
    assert raised.value.column == column and "^" in str(raised.value)


def test_members_of_one_array_do_not_overlap():
    particles = np.ones(50, [("tag", "u1"), ("x", "f8", 3), ("v", "f8", 3)])
    bl.Kernel("x += 2 * v", native="off")(x=particles["x"], v=particles["v"])
    assert np.all(particles["x"] == 3) and np.all(particles["v"] == 1) and np.all(particles["tag"] == 1)


def test_with_no_compiler_it_is_interpreted(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("BALE_CC", "no-such-compiler")
    x = np.ones(5)
    pickle.loads(pickle.dumps(bl.Kernel("x *= 2")))(x=x)
    with pytest.raises(bl.Error, match="no-such-compiler"):
        bl.Kernel("x *= 2", native="on")(x=x)
    assert np.all(x == 2)


def test_threads_share_a_kernel():
    double, arrays = bl.Kernel("x += 1", native="off"), np.zeros((4, 1000))
    threads = [threading.Thread(target=lambda x=x: [double(x=x) for _ in range(300)]) for x in arrays]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert np.all(arrays == 300)


FUNCTIONS = {"length": 1, "normalize": 1, "signed_angle": 3, "triangle_normal": 3, "triangle_area": 3}
FUNCTIONS |= dict.fromkeys(["dot", "cross", "distance", "direction_to", "project", "bounce", "angle"], 2)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_function_has_the_bits_of_its_word_in_any_layout(name, dtype):
    inputs = [random(531, 3, seed=k, dtype=dtype) for k in range(FUNCTIONS[name])]
    wanted = getattr(bl, name)(*inputs)
    word = np.empty_like(wanted)
    bl.Kernel(f"out = {name}({', '.join('abc'[: len(inputs)])})", native="off")(
        out=word, **dict(zip("abc", inputs, strict=False))
    )
    assert wanted.dtype == dtype and np.array_equal(word, wanted)
    for layout in LAYOUTS:
        views = [laid_out(values, layout)[0] for values in inputs]
        out = views[0] if wanted.ndim == 2 else np.empty(2 * 531, dtype)[::2]
        assert getattr(bl, name)(*views, out=out) is out and np.array_equal(out, wanted)


def test_one_vector_stands_for_every_row():
    a = random(3, 3)
    assert np.array_equal(bl.cross(a, (0, 0, 1)), np.cross(a, (0, 0, 1)))
    assert np.array_equal(bl.cross(np.broadcast_to(a[0], (5, 3)), a[1]), np.cross([a[0]] * 5, a[1]))
    assert bl.cross((1, 0, 0), [0, 1, 0]).tolist() == [0, 0, 1] and bl.length((3, 4, 0)) == 5
    assert bl.dot(np.empty((0, 3)), a[0]).shape == (0,)


def test_a_bad_output_or_row_changes_nothing():
    a = np.ones((10, 3))
    for out, message in [
        (a[1:], "'out' overlaps 'a'"),
        (read_only(a[1:].copy()), "'out' must be a NumPy array that can be written"),
        (a[1:, 0], "'out' must have"),
    ]:
        with pytest.raises(ValueError, match=message):
            bl.normalize(a[:-1], out=out)
    with pytest.raises(bl.ArgumentError, match="in row 9, the normal is zero"):
        bl.bounce(a, np.eye(10, 3)[[0] * 9 + [9]], out=a)
    assert np.all(a == 1)


@pytest.mark.parametrize("count", [5, 3000])
def test_support_is_the_farthest_vertex(count):
    vertices, directions = random(count, 3), random(100, 3, seed=1)
    wanted = vertices[np.argmax(directions @ vertices.T, axis=1)]
    assert np.array_equal(bl.support(vertices, directions), wanted)
    assert np.array_equal(bl.support(pickle.loads(pickle.dumps(bl.hull(vertices))), directions), wanted)


def test_other_buffers_and_broadcast_arrays_act_as_plain_arrays():
    x = (ctypes.c_double * 5)()
    bl.Kernel("x += 1", native="off")(x=x)
    assert list(x) == [1] * 5
    big, one, y = np.broadcast_to(np.float32(1e8), 5), np.broadcast_to(np.float32(1), 5), np.ones(5, np.float32)
    bl.Kernel("y = (a + b) - a", native="off")(y=y, a=big, b=one)
    assert not y.any()
    assert bl.length(np.broadcast_to(np.float32([1, 2, 3]), (5, 3))).dtype == np.float32


@pytest.mark.parametrize("wrong", [(None, 0, 1), b"abc", "abc", ("1", "2", "3"), np.ma.ones((2, 3)), (10**400, 0, 0)])
def test_what_is_not_plain_numbers_is_refused(wrong):
    with pytest.raises(TypeError, match="'a' must"):
        bl.cross(wrong, (1, 0, 0))
