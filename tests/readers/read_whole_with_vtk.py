"""read_whole_with_vtk.py FILE 1 OUT.npz: saves the count of points, and an image's values with their places.

It runs in VTK's Python and in pvpython.
"""

import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOHDF import vtkHDFReader

reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
reader.Update()
data = reader.GetOutputDataObject(0)
found = {"count": data.GetNumberOfPoints()}
if data.IsA("vtkImageData"):
    found["values"] = vtk_to_numpy(data.GetPointData().GetArray(0))
    found["places"] = np.empty((data.GetNumberOfPoints(), 3))
    for place, index in zip(found["places"], np.ndindex(data.GetDimensions()[::-1]), strict=True):
        data.TransformIndexToPhysicalPoint(index[::-1], place)
np.savez(sys.argv[3], **found)
