"""pvpython read_fractal_with_paraview.py FILE OUT.npz OUT.png: saves what ParaView gives, and a picture."""

import sys

import numpy as np
from paraview import servermanager, simple
from picture import pixels_drawn
from vtkmodules.util.numpy_support import vtk_to_numpy

source = simple.OpenDataFile(sys.argv[1])
source.UpdatePipeline()
data = servermanager.Fetch(source)
found = {
    "Points": data.GetPoints().GetData(),
    "types": data.GetCellTypesArray(),
    "offsets": data.GetCells().GetOffsetsArray(),
    "connectivity": data.GetCells().GetConnectivityArray(),
}
for name, arrays in [("PointData", data.GetPointData()), ("CellData", data.GetCellData())]:
    found |= {f"{name}/{array.GetName()}": array for array in map(arrays.GetArray, range(arrays.GetNumberOfArrays()))}

drawn = pixels_drawn(source, sys.argv[3])
np.savez(sys.argv[2], drawn=drawn, **{name: vtk_to_numpy(array) for name, array in found.items()})
