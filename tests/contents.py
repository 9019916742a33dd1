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

LEAF = "[{.+f.--f.}]"
MODELS = {
    "swarm.turtle": SWARM,
    "curve.l": "derivation length: 15\nangle: 90\naxiom: FX\nX --> X+YF+\nY --> -FX-Y\n",
    "leaves.l": f"derivation length: 12\nangle: 25\naxiom: A\nA --> F!F[+A]{LEAF};/F[-A]F\n",
    "tree.l": f"derivation length: 16\naxiom: A(1)\nA(s) --> !(s)F(s)[+(ran(40))A(s*0.8)]{LEAF}/(ran(360))A(s*0.9)\n",
    "bent.l": "derivation length: 17\ntropism: 0,-1,0\nelasticity: 0.1\naxiom: A\nA --> F[+(20)A]/(70)&(9)A\n",
    "context.l": "derivation length: 17\nignore: +-\naxiom: FA\nF < A --> F[+FA]-FA\n",
}
TABLES = {"maps.csv": "0.5,0,0,0.5,0,0,1\n0.5,0.1,0,0.5,0.5,0,2\n0.5,0,-0.2,0.5,0.25,0.4,1\n"}
# Between them they have every form and every kind of model.
DATASETS = [
    "tree.l -n 6 --vary angle=20:40 --geometry --points 70 --image 24x16 --views 3 --voxels 12x10x8 --normalize sphere",
    "leaves.l --vary depth=2..6 --precision f64 --compress",
    "swarm.turtle --turtles 20 --trajectories --fields speed,heading --geometry --image 16 --radius 0.5",
    "--search 3d --classes 5 --min-variance 0.02 --points 700 --mix 0.2 --normalize range",
    "maps.csv --jitter 0.3 --iterations 3000 --points 50 --image 20 --voxels 9 --normalize axes",
]


def write_models():
    for name, text in (MODELS | TABLES).items():
        Path(name).write_text(text)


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
