"""Models that use most of what a run must carry, and the comparison of two files."""

from pathlib import Path

import h5py
import numpy as np

SWARM = """\
turtles 5003
steps 60
every 7
seed 5
var speed = uniform(0.5, 1.5)
tally exits = 0, 60, 12
wall sphere(vec(0, 0, 0), 25) stop { add exits, time, speed }
obstacle plane(vec(3, 0, 0), vec(1, 0, 0)) pass { speed = speed * 1.01 }
mean msd = dot(pos, pos)
mean place = pos where not stopped
histogram reach = length(pos), 0, 20, 16, speed
histogram ages = time, 0, 50, 5
start { face random_direction() }
step { roll uniform(0, 360); lt normal(0, 30); fd speed }
"""

# With each kind of data, and the statistics that have several dimensions.
WORLD = """\
turtles 3001
steps 30
every log 3
timestep 0.1
param pace = 0.3
table rates = [0.5, 1, 2]
grid flow = "flow.h5", "u", "v"
shape room = mesh("room.obj")
wall room bounce { add hits, pos, pos.z }
obstacle spheres("beads.csv") bounce
def kick(size) { while uniform(0, 1) < 0.5 { move size * random_direction() } }
start { goto random_point(free) }
var speed = rates[mod(id, 3)]
mean waves[k < 4] = cos(90 * k * pos.x) * heading
tally hits = cells(box(vec(-2, -2, -2), vec(2, 2, 2)), 9, 8, 7)
histogram crowd = pos, cells(box(vec(-1, -1, 0), vec(1, 1, 0)), 6, 5)
step { kick(pace * speed); advect flow }
"""

LEAF = "[{.+f.--f.}]"
MODELS = {
    "swarm.turtle": SWARM,
    "world.turtle": WORLD,
    "curve.l": "derivation length: 15\nangle: 90\naxiom: FX\nX --> X+YF+\nY --> -FX-Y\n",
    "leaves.l": f"derivation length: 12\nangle: 25\naxiom: A\nA --> F!F[+A]{LEAF};/F[-A]F\n",
    "tree.l": f"derivation length: 16\naxiom: A(1)\nA(s) --> !(s)F(s)[+(ran(40))A(s*0.8)]{LEAF}/(ran(360))A(s*0.9)\n",
    "bent.l": "derivation length: 17\ntropism: 0,-1,0\nelasticity: 0.1\naxiom: A\nA --> F[+(20)A]/(70)&(9)A\n",
    "organ.l": "wall: sphere(vec(0, 9, 0), 12)\ntorque: T: 0 -1 0 E: 0.1\nderivation length: 14\naxiom: A(1)\n"
    f"A(r) --> !(r)F(5*r)/(ran(360))[+(70)A(r*0.86)@O(0.4)]{LEAF}[-(60)A(r*0.8)]\n",
    "context.l": "derivation length: 17\nignore: +-\naxiom: FA\nF < A --> F[+FA]-FA\n",
}
TEXT_DATA = {
    "maps.csv": "0.5,0,0,0.5,0,0,1\n0.5,0.1,0,0.5,0.5,0,2\n0.5,0,-0.2,0.5,0.25,0.4,1\n",
    "beads.csv": "x,y,z,radius\n0.5,0,0,0.3\n-0.4,0.3,0.2,0.25\n0,0,-1,0.4\n",
    "room.obj": "v 2 0 0\nv 0 2 0\nv -2 0 0\nv 0 -2 0\nv 0 0 2\nv 0 0 -2\n"
    + "".join(f"f {1 + k} {1 + (k + 1) % 4} {tip}\n" for k in range(4) for tip in (5, 6)),
}
SELECTIONS = [
    "curve.l -n 40 --window -400,-300,0:500,600,0",
    "curve.l -n 40 --detail 4000 --fields index",
    "leaves.l -n 18 --window -9,4,-1:12,30,1 --detail 1.5",
    "tree.l -n 18 --window -1,3,-2:9,9,9 --detail 0.05",
    "curve.l -n 23 --density 150",
    "tree.l -n 18 --density 30 --window -1,3,-2:9,9,9",
    "maps.csv --points 5e5 --density 60",
]
# Between them they have every form and every kind of model.
DATASETS = [
    "tree.l -n 6 --vary angle=20:40 --geometry --points 70 --image 24x16 --views 3 --voxels 12x10x8 --normalize sphere",
    "organ.l -n 7 --clearance 0.1 --geometry --points 60 --surface --voxels 12 --partial-volume --centerlines",
    "leaves.l --vary depth=2..6 --precision f64 --compress",
    "swarm.turtle --turtles 20 --trajectories --fields speed,heading --geometry --image 16 --radius 0.5",
    "world.turtle --turtles 30 --vary pace=0.1:0.5 --no-frames",
    "--search 3d --classes 5 --min-variance 0.02 --points 700 --mix 0.2 --normalize range",
    "maps.csv --jitter 0.1 --iterations 500 --image 30 --patch 3 --flips --window -1,-1,-1:2,2,1",
    "maps.csv --jitter 0.3 --iterations 3000 --points 50 --image 20 --voxels 9 --normalize axes",
]


def write_models():
    for name, text in (MODELS | TEXT_DATA).items():
        Path(name).write_text(text)
    with h5py.File("flow.h5", "w") as file:  # which some turtles leave
        t, y, x = np.meshgrid([0, 1, 4], np.arange(-4, 5) / 2, np.arange(-3, 4) / 2, indexing="ij")
        file.update({"t": t[:, 0, 0], "y": y[0, :, 0], "x": x[0, 0], "u": -y * t / 4, "v": x})


def arrays_of(path):
    """Every array that a user reads."""
    found = {}

    def visit(group):
        for item in group.values():
            if item.name == "/bale":
                continue
            if isinstance(item, h5py.Group):
                visit(item)
            else:
                # A swarm's /VTKHDF is slow to read across frames, and /turtles has the same numbers.
                is_slow = "Steps" in item.file.get("VTKHDF", []) and "VTKHDF" in item.name
                found[item.name] = item[-9000:] if is_slow else np.asarray(item[()])

    with h5py.File(path) as file:
        visit(file)
    return found


def assert_same(path, wanted_path):
    found, wanted = arrays_of(path), arrays_of(wanted_path)
    assert found.keys() == wanted.keys()
    for name, array in wanted.items():
        assert found[name].dtype == array.dtype and found[name].shape == array.shape, name
        assert found[name].tobytes() == array.tobytes(), name


def verified(bale, path):
    return bale.json("verify", path)["digest"]


def make_dataset(bale, words, model=None):
    if model:
        Path("m.l").write_text(model)
    bale("dataset", *words.split(), "-o", "d", "--force")
    return {name[1:]: array for name, array in arrays_of("d/dataset.h5").items()}
