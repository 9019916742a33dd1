"""pvpython read_with_paraview.py FILE OUT.npz OUT.png: saves what ParaView gives at each time, and a picture."""

import sys

import numpy as np
from paraview import servermanager, simple
from picture import pixels_drawn
from vtkmodules.util.numpy_support import vtk_to_numpy


def read_frame(source, time):
    source.UpdatePipeline(time)
    data = servermanager.Fetch(source)
    assert data.GetNumberOfCells() == data.GetNumberOfPoints()
    found = {name: data.GetPointData().GetArray(name) for name in source.PointData.keys()}  # noqa: SIM118
    found["position"] = data.GetPoints().GetData()
    return {name: vtk_to_numpy(array).copy() for name, array in found.items()}


source = simple.OpenDataFile(sys.argv[1])
times = list(source.TimestepValues)
frames = [read_frame(source, time) for time in times]

drawn = pixels_drawn(source, sys.argv[3], times[-1])
np.savez(sys.argv[2], time=times, drawn=drawn, **{name: [frame[name] for frame in frames] for name in frames[0]})
