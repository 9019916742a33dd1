"""A dataset's samples in folders and as single files. tests/readers/test_formats.py reads what those hold."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from contents import arrays_of, verified
from matplotlib.image import imread

MODEL = (
    "#define class 0\nderivation length: 4\naxiom: A(1)\n"
    "A(r) --> !(r)F(6*r)[+(20+9*class)A(r*0.7)]/(ran(360))A(r*0.8)\n"
)
FORMS = "--geometry --points 50 --surface --image 40x30 --voxels 12 --centerlines"


def make(bale, words=FORMS, folder="d"):
    Path("m.l").write_text(MODEL)
    bale("dataset", "m.l", "--count", 45, "--classes", 3, *words.split(), "-o", folder)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("kind", ["png", "tar", "nifti", "swc", "ply", "glb", "obj"])
def test_no_division_of_the_work_changes_a_folder(bale, kind):
    make(bale)
    make(bale, FORMS + " --parts 4 --compress", "parts")
    bale("export", "d", "--as", kind, "-o", "one", "--threads", 1)
    bale("export", "parts", "--as", kind, "-o", "many/", "--threads", 3)
    assert len(files_in("one")) == (3 if kind == "tar" else 45) and files_in("one") == files_in("many")


def test_a_range_of_samples_can_be_exported(bale):
    make(bale, "--image 8 --views 2 --parts 4")
    warning = bale("export", "d", "--as", "png", "--sample", 10, "--count", 2, "-o", "out").stderr
    assert sorted(Path(name).name for name in files_in("out")) == ["10_0.png", "10_1.png", "11_0.png", "11_1.png"]
    assert "allow_empty" in warning and all(len(list(split.iterdir())) == 3 for split in Path("out").glob("[!.]*"))


def test_a_stored_image_comes_out_at_full_size(bale):
    make(bale, "--image 300x210")
    bale("export", "d", "--sample", 7, "-o", "7.png")
    assert np.array_equal(np.rint(255 * imread("7.png")), arrays_of("d/dataset.h5")["/images"][7, 0])


@pytest.mark.parametrize("form", ["geometry", "points", "voxels"])
def test_an_exported_sample_is_a_dataset_of_its_own(bale, form):
    make(bale, FORMS + " --parts 2")
    bale("export", "d", "--sample", 30, "--form", form, "-o", "s.vtkhdf")
    assert verified(bale, "s.vtkhdf") and bale.json("info", "s.vtkhdf")["first_sample"] == 30
    for ending in ("png", "ply", "glb", "nii", "tar", "hdf"):
        bale("export", "s.vtkhdf", "-o", f"again.{ending}")
        bale("export", "d", "--sample", 30, "-o", f"first.{ending}")
        assert ending == "hdf" or Path(f"again.{ending}").read_bytes() == Path(f"first.{ending}").read_bytes()


def test_an_exported_mesh_serves_as_a_wall_and_as_a_surface(bale):
    Path("ball.l").write_text("axiom: @O(8)\n")
    bale("dataset", "ball.l", "--count", 1, "-o", "ball")
    for name in ("ball.obj", "ball.ply"):
        bale("export", "ball", "--tubes", "-o", name)
        Path("m.l").write_text(f'wall: mesh("{name}")\nsurface: b {name}\naxiom: ~bF(9)\n')
        report = bale.json("run", "m.l", "--no-output")
        assert report["length"] == pytest.approx(4, rel=0.03) and report["polygons"] == 224


def test_only_an_earlier_export_is_replaced(bale):
    make(bale)
    os.mkdir("out")
    bale("export", "d", "--as", "png", "-o", "out")
    assert "--force" in bale("export", "d", "--as", "tar", "-o", "out", status=1).stderr
    bale("export", "d", "--as", "tar", "-o", "out", "--force")
    assert sorted(files_in("out")) == ["test-000000.tar", "train-000000.tar", "val-000000.tar"]
    Path("out/train-000001.tar").write_text("mine")
    os.makedirs("scans/train/0")
    Path("scans/train/0/00.png").write_text("mine")
    before = files_in(".")
    for folder, message in [
        ("out", "have changed"),
        ("d", "no export"),
        ("scans", "no export"),
        ("m.l", "a folder is needed"),
    ]:
        assert message in bale("export", "d", "--as", "png", "-o", folder, "--force", status=1).stderr
    assert files_in(".") == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--as png -o out", "has no images; a dataset that is made with --image has"),
        ("--as nifti -o out", "--voxels"),
        ("--as swc -o out", "--geometry"),
        ("--as jpeg -o out", "--as takes png, tar"),
        ("--as ply --form voxels -o out", "--form takes one of"),
        ("--as ply --sample 45 -o out", "samples 0 to 44"),
        ("--as glb --color speed -o out", "has no 'speed'"),
        ("--as ply -o .", "names no folder of its own"),
        ("--sample 0 -o out.nii.gz", "--voxels"),
        ("-o out.tar", "--as tar"),
        ("-o out.png --light", "one --sample"),
    ],
)
def test_a_bad_export_names_the_cause_and_leaves_nothing(bale, words, message):
    make(bale, "--points 9")
    before = sorted(os.listdir())
    assert message in bale("export", "d", *words.split(), status=2).stderr
    assert sorted(os.listdir()) == before


@pytest.mark.parametrize("kind", ["glb", "tar"])
def test_a_full_disk_leaves_the_older_folder(bale, kind):
    make(bale)
    bale("export", "d", "--as", "png", "-o", "out")
    before = sorted(os.listdir()), files_in("out")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    assert (
        "cannot write out"
        in bale("export", "d", "--as", kind, "-o", "out", "--force", status=1, preexec_fn=limit).stderr
    )
    assert (sorted(os.listdir()), files_in("out")) == before
