"""A cloud in a VTK renderer. Everything else in a picture is painted over it by Qt."""

import math

import numpy as np
import pyvista
from PySide6.QtCore import QRect
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper
from vtkmodules.vtkRenderingOpenGL2 import vtkEDLShading, vtkRenderStepsPass

from ..state.camera import Box, Camera, vector
from ..state.look import Look

# Eye-dome shading darkens by a step in depth over the scene's size. Telling it that the scene is
# this many dots across makes it equally strong at every zoom and resolution.
_SHADED_SCENE = 1800
_LARGEST_DOT = 24  # pixels


def dot_size(
    look: Look, camera: Camera, size: tuple[int, int], factor: float, share: float = 1.0
) -> float:
    """`factor` times the width in pixels at which a `share` of the points close into surfaces."""
    spacings = 2.7 if share == 1 else 2.1  # a moving picture may have pinholes
    closing = spacings * look.room.spacing / share**0.5 / camera.metres_per_pixel(size)
    return factor * min(max(closing, 1.6), _LARGEST_DOT)


def whole_pixels(dot: float) -> int:
    """Mostly upwards, since eye-dome lighting turns every pinhole into a black speck."""
    return math.ceil(dot - 0.15)


class Scene:
    def __init__(self, renderer: pyvista.Renderer) -> None:
        self._renderer = renderer
        self._cloud, self._yardstick = _actor(), _actor()
        renderer.GetCullers().RemoveAllItems()
        # Two points, one behind the eye and one past the far plane: never seen, but measured.
        self._ends = pyvista.PolyData(np.zeros((2, 3)))
        self._yardstick.GetMapper().SetInputDataObject(self._ends)
        renderer.AddActor(self._cloud)
        renderer.AddActor(self._yardstick)
        self._eye_dome = vtkEDLShading()
        self._eye_dome.SetDelegatePass(vtkRenderStepsPass())
        self._extent = Box((0, 0, 0), (1, 1, 1))
        self.is_aimed = False

    def show(self, look: Look, points: np.ndarray) -> None:
        self._extent = look.room.extent
        self._renderer.set_background(look.theme.canvas)
        cloud = pyvista.PolyData()
        if len(points):
            cloud = pyvista.PolyData(look.room.positions.take(points, axis=0))
            cloud.point_data["colors"] = look.colors(points)
        self._cloud.GetMapper().SetInputDataObject(cloud)

    def aim(
        self,
        camera: Camera,
        size: tuple[int, int],
        dot: float,
        eye_dome: bool,
        ratio: float,
        tile: QRect | None = None,
    ) -> None:
        """`size` and `dot` are in pixels, each of which is `ratio` of the picture's own.

        `tile` is the part of the picture to draw, in its own pixels.
        """
        self.is_aimed = True
        _, up, back = camera.axes
        depths = (camera.eye - self._extent.corners) @ back
        eye = camera.eye
        if camera.orthographic:
            # Nothing may be behind the eye, and the shading assumes that depth is nearly linear.
            retreat = 20 * (np.ptp(depths) + 1e-3) - depths.min()
            eye, depths = eye + retreat * back, depths + retreat
        far = max(depths.max(), camera.distance) * 1.001
        near = min(max(depths.min() * 0.999, camera.distance / 100), far / 1.002)

        pixel = camera.metres_per_pixel(size)
        half_height = pixel * size[1] / 2
        view = self._renderer.GetActiveCamera()
        if tile:
            half_height = pixel * tile.height() / ratio / 2
            view.SetWindowCenter(
                1 + (2 * tile.x() - round(size[0] * ratio)) / tile.width(),
                -1 - (2 * tile.y() - round(size[1] * ratio)) / tile.height(),
            )
        view.SetPosition(vector(eye))
        view.SetFocalPoint(vector(eye - back * camera.distance))
        view.SetViewUp(vector(up))
        view.SetViewAngle(2 * math.degrees(math.atan(half_height / camera.distance)))
        view.SetParallelProjection(camera.orthographic)
        view.SetParallelScale(half_height)
        view.SetClippingRange(near, far)
        length = max(_SHADED_SCENE * pixel * max(dot, 2) / ratio, 2.2 * far)
        self._ends.points = eye + np.outer([0.5, -0.5], back * length)
        self._cloud.GetProperty().SetPointSize(whole_pixels(dot * ratio))
        self._renderer.SetPass(self._eye_dome if eye_dome else None)

    def release(self) -> None:
        """Free the shading's GL objects while their context still lives."""
        self._renderer.SetPass(None)
        self._eye_dome.ReleaseGraphicsResources(self._renderer.GetRenderWindow())


def _actor() -> vtkActor:
    mapper = vtkPolyDataMapper()
    mapper.SetInputData(pyvista.PolyData())
    mapper.SetColorModeToDirectScalars()
    actor = vtkActor()
    actor.SetMapper(mapper)
    actor.ForceOpaqueOn()
    actor.GetProperty().LightingOff()
    return actor
