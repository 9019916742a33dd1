"""Pictures, PLY, CSV and trails."""

from pathlib import Path

import numpy as np
import pytest
from contents import arrays_of, write_models
from matplotlib.image import imread

WRAPPING = """\
turtles 3
steps 25
every 1
var speed = 1 + 2 * id
wall box(vec(-5, -5, -5), vec(5, 5, 5)) wrap
step { fd speed * 1.3 }
"""


@pytest.fixture(autouse=True)
def models(bale):
    write_models()


def picture(bale, model, *options):
    Path("m.l" if "axiom" in model else "m.turtle").write_text(model)
    name = "m.l" if "axiom" in model else "m.turtle"
    depth = ["-n", 0] if "axiom" in model else []
    bale("run", name, *depth, "--no-output", "--png", "m.png", "--image", 100, "--light", "--force", *options)
    return imread("m.png")


def covered(image):
    return (image < 0.9).any(axis=2)


@pytest.mark.parametrize(
    "run", ["leaves.l -n 9", "tree.l -n 9", "context.l -n 9", "swarm.turtle", "maps.csv --points 2e5"]
)
def test_a_picture_is_the_same_with_or_without_a_file(bale, run):
    looks = ["--image", "90x60", "--camera", "40,20"]
    bale("run", *run.split(), *looks, "--no-output", "--png", "unstored.png", "--threads", 3)
    bale("run", *run.split(), *looks, "--png", "stored.png", "-o", "m.vtkhdf", "--threads", 1, "--parts", 3)
    bale("export", "m.vtkhdf", *looks, "-o", "exported.png")
    image = imread("stored.png")
    assert image.shape == (60, 90, 3) and len(np.unique(image.reshape(-1, 3), axis=0)) > 100
    assert np.array_equal(image, imread("exported.png")) and np.abs(image - imread("unstored.png")).mean() < 1e-4


def test_a_ball_is_round_smooth_and_lit_from_the_upper_left(bale):
    image = picture(bale, "step { }", "--radius", 2)
    assert covered(image).sum() == pytest.approx(np.pi * 47**2, rel=0.03)
    assert image[30, 35].sum() > image[50, 50].sum() > image[75, 75].sum()
    assert len(np.unique(image[:, 3, 1])) > 4


@pytest.mark.parametrize(("camera", "corner"), [("front", (3, 96)), ("top", (96, 96)), ("side", (3, 3))])
def test_the_camera_puts_each_axis_where_the_manual_says(bale, camera, corner):
    model = "turtles 2\nstart { goto id * vec(1, -1, 1) }\nstep { }"
    image = picture(bale, model, "--camera", camera, "--color", "id", "--radius", 0.02)
    red, _, blue = image[corner[0] + (1 if corner[0] < 50 else -1), corner[1] + (1 if corner[1] < 50 else -1)]
    assert red > blue + 0.1  # the last turtle is gold, and the first blue


def test_what_is_nearer_hides_what_is_behind(bale):
    model = "turtles 2\nstart { goto vec(0, 9 * id, 0) }\nstep { }"
    front, back = (picture(bale, model, "--camera", way, "--color", "id", "--radius", 1) for way in ("0,0", "180,0"))
    assert front[60, 60, 2] > front[60, 60, 0] and back[60, 60, 0] > back[60, 60, 2]


def test_a_concave_polygon_is_filled_and_faced(bale):
    mask = covered(picture(bale, "angle: 90\naxiom: /{.f.-f(0.5).-f(0.5).+f(0.5).-f(0.5).}\n"))
    assert mask.sum() == pytest.approx(0.75 * 94**2 + 4 * 94, rel=0.02)  # with the pixels that its edge touches


def read_ply(path):
    heading, _, body = Path(path).read_bytes().partition(b"end_header\n")
    types = {"float": "<f4", "double": "<f8", "int": "<i4"}
    found = {}
    for element in heading.decode().split("element ")[1:]:
        (name, count), *properties = map(str.split, element.splitlines())
        if name == "face":  # those of the models here all have as many corners
            record = np.dtype([("count", "u1"), ("corners", "<i4", body[0] if body else 3)])
        else:
            record = np.dtype([(field, types[kind]) for _, kind, field in properties])
        found[name] = np.frombuffer(body, record, int(count))
        body = body[found[name].nbytes :]
    assert not body
    return found


def positions(table):
    return np.stack([table[axis] for axis in "xyz"], axis=-1)


def test_a_ply_has_no_face_of_over_255_corners(bale):
    Path("m.l").write_text("angle: 60\nderivation length: 5\naxiom: {.f--f--f}\nf --> f+f--f+f\n")
    bale("run", "m.l", "--precision", "f64")
    bale("export", "m.vtkhdf", "-o", "m.ply")
    ply = read_ply("m.ply")
    a, b, c = positions(ply["vertex"])[ply["face"]["corners"]].transpose(1, 0, 2)
    snowflake = np.sqrt(3) / 4 * 243**2 * (8 - 3 * (4 / 9) ** 5) / 5
    assert np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2 == pytest.approx(snowflake, rel=1e-9)


def test_a_fractals_ply_and_csv_have_its_segments_and_polygons(bale):
    bale("run", "leaves.l", "-n", 13, "--fields", "index,parent")
    stored = {name.removeprefix("/VTKHDF/"): array for name, array in arrays_of("leaves.vtkhdf").items()}
    bale("export", "leaves.vtkhdf", "-o", "m.ply")
    ply = read_ply("m.ply")
    points, vertices = stored["Points"], positions(ply["vertex"])
    ends = np.setdiff1d(stored["Lines/Connectivity"], stored["Lines/Offsets"])
    assert np.array_equal(vertices[ply["edge"]["vertex1"]], points[ends - 1])
    assert np.array_equal(vertices[ply["edge"]["vertex2"]], points[ends])
    assert np.array_equal(ply["vertex"]["index"][ply["edge"]["vertex2"]], stored["PointData/index"][ends])
    assert np.array_equal(vertices[ply["face"]["corners"].ravel()], points[stored["Polygons/Connectivity"]])
    forks = (stored["CellData/parent"] >= 0).sum()
    assert forks > 1000 and len(vertices) == len(points) - forks
    bale("export", "leaves.vtkhdf", "-o", "m.csv")
    table = np.genfromtxt("m.csv", delimiter=",", names=True)
    assert np.array_equal(positions(table).astype("f4"), stored["Points"])
    assert np.array_equal(table["index"], stored["PointData/index"])
    assert table["closed"].sum() == ply["face"]["count"].sum()
    assert np.array_equal(table["parent"], stored["CellData/parent"][table["cell"].astype(int)])


def test_a_swarms_frame_is_exported_with_its_fields(bale):
    bale("run", "swarm.turtle", "--fields", "speed,quaternion", "--precision", "f64")
    stored = arrays_of("swarm.vtkhdf")
    bale("export", "swarm.vtkhdf", "-o", "m.ply")
    bale("export", "swarm.vtkhdf", "-o", "m.csv", "--frame", 2)
    for table, frame in [(read_ply("m.ply")["vertex"], -1), (np.genfromtxt("m.csv", delimiter=",", names=True), 2)]:
        assert np.array_equal(positions(table), stored["/turtles/position"][frame])
        assert np.array_equal(table["quaternion_w"], stored["/turtles/quaternion"][frame, :, 0])
        assert np.array_equal(table["speed"], stored["/turtles/speed"][frame]) and table["id"][-1] == 5002


@pytest.mark.parametrize(("turtles", "fields"), [(2, "speed"), (3, "unwrapped")])
def test_trails_are_broken_at_wraps(bale, turtles, fields):
    """The third turtle goes more than half way round in a frame, which only `unwrapped` can show."""
    Path("m.turtle").write_text(WRAPPING)
    bale("run", "m.turtle", "--fields", fields)
    bale("export", "m.vtkhdf", "--trails", turtles, "-o", "trails.vtkhdf")
    trails = arrays_of("trails.vtkhdf")
    paths = arrays_of("m.vtkhdf")["/turtles/position"][:, :turtles].swapaxes(0, 1).reshape(-1, 3)
    assert np.array_equal(trails["/VTKHDF/Points"], paths)
    assert np.array_equal(trails["/VTKHDF/PointData/time"], np.tile(np.arange(26), turtles))
    starts = {*range(0, len(paths) + 1, 26), *(np.diff(paths[:, 0]) < 0).nonzero()[0] + 1}
    assert list(trails["/VTKHDF/Offsets"]) == sorted(starts) and len(starts) > 10


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("export walk.vtkhdf -o m.stl", "must end with .png, .svg, .ply, .glb, .obj, .swc or .csv"),
        ("export walk.vtkhdf -o m.swc", "SWC holds only lines"),
        ("export walk.vtkhdf -o m.csv --tubes", "--tubes is only for PLY"),
        ("export walk.vtkhdf -o m.vtkhdf", "--trails"),
        ("export walk.vtkhdf -o m.png --color sped", "it has none, distance, x, y, z, id, heading_x"),
        ("export walk.vtkhdf -o m.png --frame 4", "they go from 0 to 3"),
        ("export walk.vtkhdf -o m.png --camera 30", "--camera takes"),
        ("export walk.vtkhdf -o m.png --image 9000", "from 1 to 8192"),
        ("export walk.vtkhdf -o m.ply --color id", "only for a picture"),
        ("run curve.l --png m.png --trails 3", "does not apply to an L-system"),
        ("export walk.vtkhdf -o m.png --radius 1e3 --frame 0 --trails 2", "and no --frame"),
        ("run swarm.turtle --png m.png --color speed", "--fields stores more"),
        ("run swarm.turtle --png m.png --frame 99", "there is no frame 99"),
        ("run swarm.turtle --png m.png --image 9000", "from 1 to 8192"),
        ("run swarm.turtle --png m.png --no-output --radius 1e3", "thousands of times over"),
        ("run curve.l --png m.png --color speed", "--color takes one of"),
        ("run curve.l -o m.png", "--png draws a picture"),
        ("run swarm.turtle --color id", "--color needs --png"),
        ("run swarm.turtle --png m.png --no-frames", "nothing to draw"),
    ],
)
def test_bad_usage_writes_nothing(bale, words, cause):
    bale("run", "walk.turtle")
    before = set(Path().iterdir())
    assert cause in bale(*words.split(), status=2).stderr and set(Path().iterdir()) == before


def test_a_picture_that_exists_stops_the_run_before_it_starts(bale):
    Path("m.png").write_text("mine")
    assert "--force" in bale("run", "walk.turtle", "--png", "m.png", "--resume", status=1).stderr
    assert Path("m.png").read_text() == "mine" and not Path("walk.vtkhdf").exists()


def test_a_run_that_is_drawn_with_no_file_reports_once(bale):
    run = ["run", "swarm.turtle", "--no-output"]
    assert bale(*run, "--png", "m.png", "--image", 9).stdout == bale(*run).stdout != ""


def test_a_var_never_takes_the_name_of_another_column(bale):
    Path("m.turtle").write_text("var x = 1\nvar heading_y = 2\nstep { }")
    bale("run", "m.turtle", "--fields", "x,heading_y", "--png", "m.png", "--image", 9)
    bale("export", "m.vtkhdf", "-o", "m.csv")
    assert Path("m.csv").read_text().startswith("x,y,z,id,heading_x,heading_y,heading_z,var_x,var_heading_y\n")


@pytest.mark.parametrize(("every", "words"), [(25, "trails are straight"), (5, "--fields unwrapped")])
def test_trails_that_may_mislead_are_warned_of(bale, every, words):
    Path("m.turtle").write_text(WRAPPING)
    assert words in bale("run", "m.turtle", "--every", every, "--trails", 1, "--png", "m.png", "--image", 9).stderr


def test_a_value_that_is_not_finite_has_no_colour(bale):
    red, green, blue = picture(bale, "var v = 0 / id\nstep { }", "--fields", "v", "--radius", 1)[50, 50]
    assert red == green == blue < 0.5


def test_points_that_are_not_finite_are_left_out(bale):
    assert covered(picture(bale, "turtles 3\nstart { goto vec(1 / id, 0, 0) }\nstep { }")).any()
