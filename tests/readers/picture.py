"""Renders a source in ParaView."""

from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader


def pixels_drawn(source, path, time=0):
    """Saves a picture, and counts the pixels that are not background."""
    view = simple.CreateRenderView(ViewSize=[400, 300], OrientationAxesVisibility=0)
    simple.Show(source, view)
    view.ViewTime = time
    simple.ResetCamera(view)
    simple.SaveScreenshot(path, view)
    picture = vtkPNGReader()
    picture.SetFileName(path)
    picture.Update()
    pixels = vtk_to_numpy(picture.GetOutput().GetPointData().GetScalars())
    return (pixels != pixels[0]).any(axis=1).sum()
