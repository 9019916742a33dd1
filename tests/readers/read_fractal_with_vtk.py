"""read_fractal_with_vtk.py FILE PIECES OUT.npz: saves what vtkHDFReader gives, part after part, and its tubes."""

import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkTubeFilter
from vtkmodules.vtkIOHDF import vtkHDFReader


def parts_of(data):
    if not data.IsA("vtkPartitionedDataSet"):
        return [data]
    return [part for part in map(data.GetPartition, range(data.GetNumberOfPartitions())) if part]


def arrays_of(part):
    """Each array, under its name in the file."""
    yield "NumberOfPoints", [part.GetNumberOfPoints()]
    yield "Points", vtk_to_numpy(part.GetPoints().GetData())
    for name, cells in [("Lines", part.GetLines()), ("Polygons", part.GetPolys())]:
        yield f"{name}/Offsets", vtk_to_numpy(cells.GetOffsetsArray())
        yield f"{name}/Connectivity", vtk_to_numpy(cells.GetConnectivityArray())
    for name, data in [("PointData", part.GetPointData()), ("CellData", part.GetCellData())]:
        for array in map(data.GetArray, range(data.GetNumberOfArrays())):
            yield f"{name}/{array.GetName()}", vtk_to_numpy(array)


def tubes_of(part):
    """A ring of eight points around each point of each line."""
    tube = vtkTubeFilter()
    tube.SetInputData(part)
    tube.SetNumberOfSides(8)
    tube.SetVaryRadiusToVaryRadiusByAbsoluteScalar()
    tube.SetInputArrayToProcess(0, 0, 0, 0, "radius")
    tube.Update()
    yield "rings", vtk_to_numpy(tube.GetOutput().GetPoints().GetData()).reshape(-1, 8, 3)
    yield "strips", [tube.GetOutput().GetNumberOfStrips()]


reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
pieces = int(sys.argv[2])
found: dict[str, list[np.ndarray]] = {}
for piece in range(pieces):
    assert reader.UpdatePiece(piece, pieces, 0)
    for part in parts_of(reader.GetOutputDataObject(0)):
        assert part.IsA("vtkPolyData")
        if part.GetNumberOfPoints():
            for name, array in [*arrays_of(part), *(tubes_of(part) if part.GetPointData().HasArray("radius") else [])]:
                found.setdefault(name, []).append(np.array(array))
np.savez(sys.argv[3], **{name: np.concatenate(arrays) for name, arrays in found.items()})
