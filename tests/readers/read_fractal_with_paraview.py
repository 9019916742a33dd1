"""pvpython read_fractal_with_paraview.py FILE OUT.npz OUT.png: saves what ParaView gives, and a picture."""

import sys

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader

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

view = simple.CreateRenderView(ViewSize=[400, 300], OrientationAxesVisibility=0)
simple.Show(source, view)
simple.ResetCamera(view)
simple.SaveScreenshot(sys.argv[3], view)
picture = vtkPNGReader()
picture.SetFileName(sys.argv[3])
picture.Update()
pixels = vtk_to_numpy(picture.GetOutput().GetPointData().GetScalars())
drawn = (pixels != pixels[0]).any(axis=1).sum()
np.savez(sys.argv[2], drawn=drawn, **{name: vtk_to_numpy(array) for name, array in found.items()})
