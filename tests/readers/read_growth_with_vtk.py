"""read_growth_with_vtk.py FILE 1 OUT.npz: saves the points, cells and fields that vtkHDFReader gives at each time."""

import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIOHDF import vtkHDFReader

reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
reader.UpdateInformation()
found = {}
for time in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()):
    assert reader.UpdateTimeStep(time)
    data = reader.GetOutputDataObject(0)
    data = data.GetPartition(0) if data.IsA("vtkPartitionedDataSet") else data
    if not data or data.GetNumberOfPoints() == 0:
        continue
    arrays = {"Points": data.GetPoints().GetData()}
    for kind, cells in [("Lines", data.GetLines()), ("Polygons", data.GetPolys())]:
        arrays |= {f"{kind}/Offsets": cells.GetOffsetsArray(), f"{kind}/Connectivity": cells.GetConnectivityArray()}
    for kind, fields in [("PointData", data.GetPointData()), ("CellData", data.GetCellData())]:
        arrays |= {f"{kind}/{a.GetName()}": a for a in map(fields.GetArray, range(fields.GetNumberOfArrays()))}
    found |= {f"{time:.0f}/{name}": vtk_to_numpy(array).copy() for name, array in arrays.items()}
np.savez(sys.argv[3], **found)
