"""Opens any output of bale in ParaView, with tubes, glyphs, a surface or a volume. Run it with pvpython."""

import argparse
import json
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
USUAL_COLORS = ["color", "depth", "index", "time", "sum"]
DECADES_SHOWN = 4
WALL_OPACITY = 0.2
BUILT_IN = ["id", "heading"]
# A sphere is stored as a polygon of one vertex, which no filter of ParaView's picks out.
FIND_CENTRES = """
import numpy
from vtkmodules.util.numpy_support import vtk_to_numpy
source = inputs[0]
cells = source.VTKObject.GetPolys() if source.IsA("vtkPolyData") else source.VTKObject.GetCells()
offsets = vtk_to_numpy(cells.GetOffsetsArray())
lone = numpy.flatnonzero(numpy.diff(offsets) == 1)
points = vtk_to_numpy(cells.GetConnectivityArray())[offsets[lone]]
output.Points = source.Points[points]
for name in source.PointData.keys():
    output.PointData.append(source.PointData[name][points], name)
"""


def run_bale(*arguments: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    built = Path(__file__).resolve().parent.parent / "build/bale"
    program = os.environ.get("BALE") or (str(built) if built.exists() else shutil.which("bale"))
    if not program:
        sys.exit("bale is needed to export a view of this; put it on the PATH, or name it in BALE")
    return subprocess.run([program, *arguments], check=False, text=True, **options)


def export(path: Path, output: Path, *options: str) -> Path:
    if run_bale("export", path, "-o", output, "--quiet", *options).returncode != 0:
        sys.exit(1)
    return output


def export_if_there(path: Path, output: Path, *options: str) -> Path | None:
    return None if run_bale("export", path, "-o", output, *options, capture_output=True).returncode else output


def volume_of(path: Path, folder: Path, statistics: list[str]) -> Path | None:
    return next(filter(None, (export_if_there(path, folder / "volume.hdf", "--stat", s) for s in statistics)), None)


def readable(path: Path, folder: Path, arguments: argparse.Namespace) -> tuple[Path | None, Path | None]:
    """What ParaView can open of the data, and of the walls."""
    if path.is_dir() or path.suffix == ".h5":
        return export(path, folder / "sample.hdf", "--sample", str(arguments.sample)), None
    if path.suffix != ".vtkhdf":
        return path, None
    is_recent = servermanager.vtkSMProxyManager.GetVersionMajor() >= 6
    described = run_bale("info", path, "--json", capture_output=True)
    if described.returncode != 0:
        (folder / "link.hdf").symlink_to(path)  # an export, which lacks only the older extension
        return path if is_recent else folder / "link.hdf", None
    info = json.loads(described.stdout)
    walls = None if arguments.no_walls else export_if_there(path, folder / "walls.hdf", "--walls")
    if arguments.stat:
        return export(path, folder / "volume.hdf", "--stat", arguments.stat), walls
    if info.get("kept") == 0:
        return volume_of(path, folder, info["statistics"]), walls
    if is_recent:
        return path, walls
    view = export(path, folder / "view.hdf")
    return series if (series := folder / "view.hdf.series").exists() else view, walls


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


def spheres(surface: Any) -> Any:
    if "radius" not in names_of(surface.PointData) or surface.GetDataInformation().GetNumberOfPoints() > MOST_TUBED:
        return None
    centres = simple.ProgrammableFilter(Input=surface, OutputDataSetType="vtkPolyData", Script=FIND_CENTRES)
    centres.UpdatePipeline()
    if centres.GetDataInformation().GetNumberOfPoints() == 0:
        return None
    glyph = simple.Glyph(Input=centres, GlyphType="Sphere", GlyphMode="All Points", ScaleFactor=2)
    glyph.ScaleArray = ["POINTS", "radius"]
    glyph.GlyphType.ThetaResolution = glyph.GlyphType.PhiResolution = 16
    return glyph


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


def is_volume(source: Any) -> bool:
    return {"sum", "counts"} == set(names_of(source.PointData))


def layers_of(source: Any, time: float) -> list[Any]:
    if "mask" in names_of(source.PointData):
        half = max(source.PointData["mask"].GetRange()[1], 1) / 2
        return [simple.Contour(Input=source, ContourBy=["POINTS", "mask"], Isosurfaces=[half], ComputeScalars=0)]
    if is_volume(source):
        return [source]
    surface = simple.ExtractSurface(Input=source)
    surface.UpdatePipeline(time)
    names = names_of(surface.PointData)
    if "wall" in names or ("id" in names and "time" not in names):
        return [arrows(surface) or surface]
    lines = has_lines(surface, time) and tubes(surface, "id" in names)
    return [layer for layer in (surface, lines, "id" not in names and spheres(source)) if layer]  # Tube drops polygons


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


def show_volume(display: Any, source: Any, name: str) -> None:
    """On a logarithmic scale, since a few cells usually hold most of it."""
    low, high = source.PointData[name].GetRange()
    display.SetRepresentationType("Volume")
    if low >= 0 and high > 0:
        colors, opacity = simple.GetColorTransferFunction(name), simple.GetOpacityTransferFunction(name)
        least = high / 10**DECADES_SHOWN
        colors.RescaleTransferFunction(least, high)
        colors.MapControlPointsToLogSpace()
        colors.UseLogScale = 1
        opacity.Points = [x for k in range(DECADES_SHOWN + 1) for x in (least * 10**k, k / DECADES_SHOWN, 0.5, 0)]


def show_data(path: Path, view: Any, wanted_color: str | None) -> None:
    source = simple.OpenDataFile(str(path))
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.GoToLast()
    source.UpdatePipeline(view.ViewTime)
    color = choose_color(source, wanted_color)
    for layer in layers_of(source, view.ViewTime):
        display = simple.Show(layer, view)
        display.ColorArrayName = ["POINTS", ""]
        if color and color[1] in names_of(layer.PointData) + names_of(layer.CellData):
            simple.ColorBy(display, color)
            simple.GetColorTransferFunction(color[1]).ApplyPreset("Viridis (matplotlib)", True)
            display.RescaleTransferFunctionToDataRange(False, True)
            display.SetScalarBarVisibility(view, True)
        if color and is_volume(source):
            show_volume(display, source, color[1])


def show(data: Path | None, walls: Path | None, wanted_color: str | None) -> Any:
    view = simple.GetActiveViewOrCreate("RenderView")
    view.ViewSize = [1024, 1024]
    if data:
        show_data(data, view, wanted_color)
    if walls:
        display = simple.Show(simple.OpenDataFile(str(walls)), view)
        display.ColorArrayName = ["POINTS", ""]
        display.Opacity = WALL_OPACITY if data else 1
    simple.ResetCamera(view)
    return view


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="of a run or an export, or a dataset's folder")
    parser.add_argument("--color", help="a stored field")
    parser.add_argument("--sample", type=int, default=0, help="of a dataset")
    parser.add_argument("--stat", help="a volume, in place of the turtles")
    parser.add_argument("--no-walls", action="store_true")
    parser.add_argument("--png", help="save a picture, and open no window")
    arguments = parser.parse_args()
    if not arguments.file.exists():
        sys.exit(f"there is no {arguments.file}")
    with tempfile.TemporaryDirectory() as folder:
        data, walls = readable(arguments.file.resolve(), Path(folder), arguments)
        if not data and not walls:
            sys.exit(
                f"{arguments.file} has no frames, volumes or walls to show; bale export writes its statistics as CSV"
            )
        view = show(data, walls, arguments.color)
        if arguments.png:
            simple.SaveScreenshot(arguments.png, view)
        else:
            simple.Interact(view)


if __name__ == "__main__":
    main()
