"""read_with_vtk.py FILE PIECES OUT.npz: saves what vtkHDFReader, the reader in ParaView 6, gives at each time."""

import sys

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIOHDF import vtkHDFReader


def parts_of(data):
    if not data.IsA("vtkPartitionedDataSet"):
        return [data]
    return [part for part in map(data.GetPartition, range(data.GetNumberOfPartitions())) if part]


def read_frame(reader, time, pieces):
    found = {}
    for piece in range(pieces):
        assert reader.UpdateTimeStep(time, piece, pieces)
        for part in parts_of(reader.GetOutputDataObject(0)):
            if part.GetNumberOfPoints() == 0:
                continue
            assert part.GetNumberOfVerts() == part.GetNumberOfCells() == part.GetNumberOfPoints()
            arrays = map(part.GetPointData().GetArray, range(part.GetPointData().GetNumberOfArrays()))
            for name, array in [("position", part.GetPoints().GetData()), *((a.GetName(), a) for a in arrays)]:
                found.setdefault(name, []).append(vtk_to_numpy(array).copy())
    order = np.argsort(np.concatenate(found["id"]))
    return {name: np.concatenate(arrays)[order] for name, arrays in found.items()}


reader = vtkHDFReader()
reader.SetFileName(sys.argv[1])
reader.UpdateInformation()
times = reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) or [0.0]  # a single frame has no time
frames = [read_frame(reader, time, int(sys.argv[2])) for time in times]
np.savez(sys.argv[3], time=times, **{name: [frame[name] for frame in frames] for name in frames[0]})
