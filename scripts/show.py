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
BYTES_PER_POINT = 1200  # that ParaView takes, with room to spare
POINTS_PER_BOX = 12  # that a detail of the box's size gives
MOST_GLYPHS = 20_000
USUAL_COLORS = ["color", "depth", "index", "time", "sum", "length", "count"]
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


def report_of(*arguments: str | Path) -> Any:
    done = run_bale(*arguments, "--json", stdout=subprocess.PIPE)
    return json.loads(done.stdout) if done.returncode == 0 else sys.exit(1)


def detail_for(most_points: float, *fractal: str | Path) -> list[str]:
    """From its box counts, which go on growing at the rate of its dimension."""
    boxes = report_of("measure", *fractal)
    room = most_points / POINTS_PER_BOX
    size, count = [box for box in zip(boxes["box_sizes"], boxes["box_counts"], strict=True) if box[1] <= max(room, 1)][
        -1
    ]
    detail = f"{size * (count / room) ** (1 / max(boxes['dimension_range'][1], 1)):.3g}"
    print(f"it has over {most_points:.2g} points, so it is shown with --detail {detail}", file=sys.stderr)
    return ["--detail", detail]


def run_model(model: Path, output: Path, options: list[str], most_points: float) -> Path:
    shapes = [word for word in options if word != "--growth"]
    takes_detail = model.suffix == ".l" and not any(word.startswith(("--detail", "--density")) for word in options)
    if takes_detail and report_of("plan", model, *shapes)["points"] > most_points:
        options = options + detail_for(most_points, model, *shapes)
    report_of("run", model, *options, "-o", output)
    return output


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
    if info["kind"] == "fractal" and not info["growth"] and info["points"] > arguments.most_points:
        return export(path, folder / "coarse.hdf", *detail_for(arguments.most_points, path)), None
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
    return set(names_of(source.PointData)) in ({"sum", "counts"}, {"length"}, {"count"})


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
    extent = source.GetDataInformation().GetExtent()
    is_flat = min(high - low for low, high in zip(extent[0::2], extent[1::2], strict=True)) <= 1
    display.SetRepresentationType("Surface" if is_flat and name != "sum" else "Volume")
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


def show(data: Path | None, walls: Path | None, wanted_color: str | None, size: int) -> Any:
    view = simple.GetActiveViewOrCreate("RenderView")
    view.ViewSize = [size, size]
    if data:
        show_data(data, view, wanted_color)
    if walls:
        display = simple.Show(simple.OpenDataFile(str(walls)), view)
        display.ColorArrayName = ["POINTS", ""]
        display.Opacity = WALL_OPACITY if data else 1
    simple.ResetCamera(view)
    return view


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "file", type=Path, help="of a run or an export, a dataset's folder, or a model with bale's options"
    )
    parser.add_argument("--color", help="a stored field")
    parser.add_argument("--sample", type=int, default=0, help="of a dataset")
    parser.add_argument("--stat", help="a volume, in place of the turtles")
    parser.add_argument("--no-walls", action="store_true")
    parser.add_argument("--png", help="save a picture, and open no window")
    parser.add_argument("--size", type=int, default=1024, help="of the window or the picture, in pixels")
    parser.add_argument("--movie", help="save every frame, as NAME.0000.png and so on for NAME.png")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    parser.add_argument(
        "--most-points",
        type=float,
        default=memory / BYTES_PER_POINT,
        help="of a fractal, past which it has less detail",
    )
    arguments, options = parser.parse_known_args()
    is_model = arguments.file.suffix in (".l", ".ifs", ".turtle")
    if options and not is_model:
        parser.error(f"unrecognized arguments: {' '.join(options)}")
    if not arguments.file.exists():
        sys.exit(f"there is no {arguments.file}")
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.file.resolve()
        if is_model:
            path = run_model(path, Path(folder, "run.vtkhdf"), options, arguments.most_points)
        data, walls = readable(path, Path(folder), arguments)
        if not data and not walls:
            sys.exit(
                f"{arguments.file} has no frames, volumes or walls to show; bale export writes its statistics as CSV"
            )
        view = show(data, walls, arguments.color, arguments.size)
        if arguments.png:
            simple.SaveScreenshot(arguments.png, view)
        if arguments.movie:
            simple.SaveAnimation(arguments.movie, view)
        if not arguments.png and not arguments.movie:
            simple.Interact(view)


if __name__ == "__main__":
    main()
