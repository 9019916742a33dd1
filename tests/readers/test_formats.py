"""Each exported format, as the reader that its users have sees it."""

from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
import trimesh
import webdataset
from PIL import Image

SPLITS = ["train", "val", "test"]
TREE = (
    "#define class 0\n#define FORK 30\nderivation length: 4\naxiom: A(1)\n"
    "A(r) --> !(r)F(6*r)[+(FORK+class)A(r*0.7)]/(ran(360))[{.f-(90)f-(90)f}]A(r*0.8)\n"
)


def make(bale, words, model=TREE):
    Path("m.l").write_text(model)
    bale("dataset", "m.l", *words.split(), "-o", "d", "--force")
    return h5py.File("d/dataset.h5")


def path_of(d, i, folder, extension):
    return f"{folder}/{SPLITS[d['split'][i]]}/{d['class'][i]:02}/{i:03}.{extension}"


def test_pillow_reads_each_image_in_its_class_and_split(bale):
    d = make(bale, "--count 360 --classes 12 --image 50x40")
    bale("export", "d", "--as", "png", "-o", "out")
    assert len(list(Path("out").rglob("*.png"))) == 360
    for i, image in enumerate(d["images"]):
        assert np.array_equal(Image.open(path_of(d, i, "out", "png")), image[0]) and image.any()


@pytest.mark.parametrize("form", ["voxels", "centerlines"])
def test_nibabel_places_each_voxel_where_it_is(bale, form):
    d = make(bale, "--count 120 --classes 12 --voxels 20x30x10 --voxel-size 1,0.7,2.5 --partial-volume --centerlines")
    bale("export", "d", "--as", "nifti", "--form", form, "-o", "out")
    bale("export", "d", "--sample", 7, "--form", form, "-o", "7.nii")
    for i, path in [(7, "7.nii"), *((i, path_of(d, i, "out", "nii.gz")) for i in range(120))]:
        image = nibabel.load(path)
        assert np.array_equal(np.asanyarray(image.dataobj).T, d[form][i]) and image.get_data_dtype() == np.uint8
        affine = nibabel.affines.from_matvec(np.diag(d["spacing"][i]), d["origin"][i])
        assert np.allclose(image.get_sform(), affine) and np.allclose(image.get_qform(), affine)
    with open("7.nii", "rb") as file:
        assert nibabel.Nifti1Header.diagnose_binaryblock(file.read(348)) == ""


def test_webdataset_decodes_every_array(bale):
    words = "--count 1400 --classes 2 --vary FORK=20:40 --geometry --points 9 --surface --image 16 --voxels 8"
    d = make(bale, words)
    bale("export", "d", "--as", "tar", "-o", "out")
    assert len(list(Path("out").glob("train-*.tar"))) == 2
    seen = []
    for split, name in enumerate(SPLITS):
        shards = sorted(map(str, Path("out").glob(f"{name}-*.tar")))
        for sample in webdataset.WebDataset(shards, shardshuffle=False).decode("l8"):
            i, labels = int(sample["__key__"]), sample["json"]
            seen.append(i)
            assert sample["cls"] == d["class"][i] and labels["split"] == split and labels["seed"] == d["seed"][i]
            assert labels["params/FORK"] == d["params/FORK"][i] and labels["origin"] == list(d["origin"][i])
            assert np.array_equal(sample["png"], d["images"][i, 0])
            assert np.array_equal(sample["voxels.npy.gz"], d["voxels"][i])
            for array in ("points", "normals", "point_part", "point_cell"):
                assert np.array_equal(sample[f"{array}.npy"], d[array][i])
            assert np.array_equal(
                sample["geometry.points.npy"], d["geometry/points"][slice(*d["geometry/point_range"][i])]
            )
    assert sorted(seen) == list(range(1400))


@pytest.mark.parametrize("words", ["-o m.glb", "-o m.obj", "-o m.ply --tubes"])
@pytest.mark.parametrize(
    ("axiom", "volume", "area"),
    [
        ("&(25)+(15)!(6)F(0)!(2)F(8)", np.pi * 8 * 13 / 3, np.pi * (4 * np.hypot(8, 2) + 10)),
        ("!(6)F(0)!(0)F(4)", 12 * np.pi, 24 * np.pi),
        ("f@O(2)", 4 * np.pi / 3, 4 * np.pi),
        ("!(1)" + "F+(30)&(20)" * 9, 9 * np.pi / 4, 9.5 * np.pi),
    ],
)
def test_trimesh_finds_a_closed_solid_of_the_true_size(bale, words, axiom, volume, area):
    Path("m.l").write_text(f"axiom: {axiom}\n")
    bale("run", "m.l")
    bale("export", "m.vtkhdf", *words.split())
    mesh = trimesh.load(words.split()[1], force="mesh", process=False)
    assert mesh.is_watertight and mesh.is_winding_consistent and mesh.visual.kind
    assert mesh.volume == pytest.approx(volume, rel=0.01) and mesh.area == pytest.approx(area, rel=0.01)


def test_a_trees_mesh_mask_and_points_agree(bale):
    model = "axiom: !(4)F(10)[+(90)!(0.4)F(10)]!(2)F(10)f(3)[{.f(5)-(90)f(5)-(90)f(5)}]\n"
    d = make(bale, "--count 1 --geometry --voxels 400 --points 40000 --surface", model)
    bale("export", "d", "--sample", 0, "-o", "m.glb")
    bale("export", "d", "--sample", 0, "--form", "points", "-o", "points.ply")
    mesh = trimesh.load("m.glb", force="mesh", process=False)
    leaf = mesh.triangles_center[:, 1] > 22
    wood = trimesh.Trimesh(mesh.vertices, mesh.faces[~leaf], process=False)
    below_leaf = d["origin"][0, 1] + np.arange(400) * d["spacing"][0, 1] < 22
    assert d["voxels"][0][:, below_leaf].sum() * d["spacing"][0].prod() == pytest.approx(wood.volume, rel=0.01)
    caps_and_hidden = np.pi * (4 + 4 + 4 + 1 + 2 * 0.04 + 0.4 * 2)
    on_leaf = (d["point_part"][0] == 1).mean()
    assert mesh.area_faces[leaf].sum() == pytest.approx(25)
    assert 25 * (1 - on_leaf) / on_leaf == pytest.approx(wood.area - caps_and_hidden, rel=0.01)
    bale("export", "d", "--sample", 0, "--form", "points", "-o", "points.obj")
    normals = [line.split()[1:] for line in Path("points.obj").read_text().splitlines() if line.startswith("vn")]
    assert np.allclose(np.array(normals, float), d["normals"][0], atol=1e-4)
    cloud = trimesh.load("points.ply")
    assert np.array_equal(cloud.vertices, d["points"][0])
    assert np.array_equal(cloud.metadata["_ply_raw"]["vertex"]["data"]["ny"], d["normals"][0, :, 1])


def test_a_skeleton_is_one_tree_in_swc_and_in_ply(bale):
    d = make(bale, "--count 1")
    bale("export", "d", "-o", "m.swc")
    bale("export", "d", "-o", "m.ply")
    nodes = np.loadtxt("m.swc")
    ends = np.stack([nodes[nodes[1:, 6].astype(int) - 1, 2:5], nodes[1:, 2:5]], axis=1).astype("f4")
    assert np.array_equal(nodes[:, 0], np.arange(1, 17)) and (nodes[:, 6] < nodes[:, 0]).all()
    assert np.array_equal(ends.reshape(-1, 3), d["geometry/points"][:30])
    assert np.array_equal(nodes[1:, 5].astype("f4"), d["geometry/radius"][1:30:2])
    with open("m.ply", "rb") as file:
        raw = trimesh.exchange.ply.load_ply(file)["metadata"]["_ply_raw"]
    edges = raw["edge"]["data"]
    assert np.array_equal(edges["vertex1"] + 1, nodes[1:, 6]) and raw["face"]["length"] == 15
    assert np.array_equal(raw["vertex"]["data"]["radius"][:16], nodes[:, 5].astype("f4"))
