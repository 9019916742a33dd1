"""Opens any output of bale in ParaView, with tubes, glyphs or a surface. Run it with pvpython."""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from paraview import servermanager, simple  # type: ignore

MOST_TUBED = 2_000_000  # points; more are shown as plain lines
MOST_GLYPHS = 20_000
USUAL_COLORS = ["color", "depth", "index", "time"]
BUILT_IN = ["id", "heading"]


def run_bale(*arguments: str | Path, **options: Any) -> int:
    built = Path(__file__).resolve().parent.parent / "build/bale"
    program = os.environ.get("BALE") or (str(built) if built.exists() else shutil.which("bale"))
    if not program:
        sys.exit("bale is needed to export a view of this; put it on the PATH, or name it in BALE")
    return subprocess.call([program, *arguments], **options)


def export(path: Path, output: Path, *options: str) -> Path:
    if run_bale("export", path, "-o", output, "--quiet", *options) != 0:
        sys.exit(1)
    return output


def readable(path: Path, folder: Path, sample: int) -> Path:
    if path.is_dir() or path.suffix == ".h5":
        return export(path, folder / "sample.hdf", "--sample", str(sample))
    if path.suffix != ".vtkhdf" or servermanager.vtkSMProxyManager.GetVersionMajor() >= 6:
        return path
    if run_bale("info", path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) != 0:
        (folder / "link.hdf").symlink_to(path)  # an export, which lacks only the older extension
        return folder / "link.hdf"
    view = export(path, folder / "view.hdf")
    return series if (series := folder / "view.hdf.series").exists() else view


def names_of(arrays: Any) -> list[str]:
    return [array.GetName() for array in arrays]


def size_of(source: Any) -> float:
    bounds = source.GetDataInformation().GetBounds()
    return math.dist(bounds[0::2], bounds[1::2]) or 1


def tubes(surface: Any, is_swarm: bool) -> Any:
    count = surface.GetDataInformation().GetNumberOfPoints()
    if count > MOST_TUBED:
        return None
    tube = simple.Tube(Input=surface, NumberofSides=8, Radius=size_of(surface) / max(8 * math.sqrt(count), 200))
    if not is_swarm and "radius" in names_of(surface.PointData) and surface.PointData["radius"].GetRange()[1] > 0:
        tube.Scalars = ["POINTS", "radius"]
        tube.VaryRadius = "By Absolute Scalar"
    return tube


def arrows(surface: Any) -> Any:
    count = surface.GetDataInformation().GetNumberOfPoints()
    if count > MOST_GLYPHS or "heading" not in names_of(surface.PointData):
        return None
    glyph = simple.Glyph(Input=surface, GlyphType="Cone", GlyphMode="All Points")
    glyph.OrientationArray = ["POINTS", "heading"]
    glyph.ScaleArray = ["POINTS", "No scale array"]
    glyph.ScaleFactor = size_of(surface) / max(math.sqrt(count), 30)
    return glyph


def has_lines(surface: Any, time: float) -> bool:
    """Tube makes nothing of vertices."""
    probe = simple.Tube(Input=surface, NumberofSides=3)
    probe.UpdatePipeline(time)
    found = bool(probe.GetDataInformation().GetNumberOfCells())
    simple.Delete(probe)
    return found


def layers_of(source: Any, time: float) -> list[Any]:
    if "mask" in names_of(source.PointData):
        return [simple.Contour(Input=source, ContourBy=["POINTS", "mask"], Isosurfaces=[0.5], ComputeScalars=0)]
    surface = simple.ExtractSurface(Input=source)
    surface.UpdatePipeline(time)
    names = names_of(surface.PointData)
    if ("id" in names and "time" not in names) or not has_lines(surface, time):
        return [arrows(surface) or surface]
    return [layer for layer in (surface, tubes(surface, "id" in names)) if layer]  # Tube drops polygons


def choose_color(source: Any, wanted: str | None) -> tuple[str, str] | None:
    arrays = {name: ("POINTS", name) for name in names_of(source.PointData) if name != "mask"}
    arrays |= {name: ("CELLS", name) for name in names_of(source.CellData)}
    if wanted and wanted not in arrays:
        sys.exit(f"there is no '{wanted}' to colour by, only: {', '.join(arrays)}")
    for name in [wanted] if wanted else [*USUAL_COLORS, *sorted(arrays.keys() - set(BUILT_IN)), "id"]:
        if name in arrays:
            low, high = (source.PointData if arrays[name][0] == "POINTS" else source.CellData)[name].GetRange()
            if wanted or low < high:
                return arrays[name]
    return None


def show(path: Path, wanted_color: str | None) -> Any:
    source = simple.OpenDataFile(str(path))
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    view = simple.GetActiveViewOrCreate("RenderView")
    view.ViewSize = [1024, 1024]
    scene.GoToLast()
    source.UpdatePipeline(view.ViewTime)
    color = choose_color(source, wanted_color)
    for layer in layers_of(source, view.ViewTime):
        display = simple.Show(layer, view)
        if color:
            simple.ColorBy(display, color)
            simple.GetColorTransferFunction(color[1]).ApplyPreset("Viridis (matplotlib)", True)
            display.RescaleTransferFunctionToDataRange(False, True)
            display.SetScalarBarVisibility(view, True)
    simple.ResetCamera(view)
    return view


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="of a run or an export, or a dataset's folder")
    parser.add_argument("--color", help="a stored field")
    parser.add_argument("--sample", type=int, default=0, help="of a dataset")
    parser.add_argument("--png", help="save a picture, and open no window")
    arguments = parser.parse_args()
    if not arguments.file.exists():
        sys.exit(f"there is no {arguments.file}")
    with tempfile.TemporaryDirectory() as folder:
        view = show(readable(arguments.file.resolve(), Path(folder), arguments.sample), arguments.color)
        if arguments.png:
            simple.SaveScreenshot(arguments.png, view)
        else:
            simple.Interact(view)


if __name__ == "__main__":
    main()
