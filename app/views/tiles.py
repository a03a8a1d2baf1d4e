"""A cloud at print resolution, drawn tile by tile so that the main thread is never held long."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pyvista
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage

from danet.progress import Progress, part

from ..state.look import Look
from ..state.picking import Size, frontmost
from ..state.scale import rgba
from ..state.snapshot import State
from .scene import Scene, dot_size, whole_pixels

_TILE = 384  # pixels a side
_SHADING_REACH = 12  # pixels


class Tiler:
    def __init__(
        self,
        new_plotter: Callable[[int], pyvista.BasePlotter],
        on_main: Callable[[Callable[[], Any]], Any] = lambda call: call(),
    ) -> None:
        """`new_plotter` makes a square one. All that touches GL goes through `on_main`."""
        self._new_plotter, self._on_main = new_plotter, on_main
        self._plotter: pyvista.BasePlotter | None = None

    def render(
        self, looks: Sequence[Look], state: State, size: Size, ratio: float, progress: Progress
    ) -> list[QImage]:
        """Each look as in a pane of `size`, with `ratio` times the pixels each way."""
        dot = dot_size(looks[0], state.camera, size, state.point_size)
        pixels = width, height = round(size[0] * ratio), round(size[1] * ratio)
        rim = 2 * (whole_pixels(dot * ratio) // 4 + 1) + _SHADING_REACH  # even, as shading halves

        def draw(look: Look, points: np.ndarray, left: int, top: int) -> np.ndarray:
            assert self._plotter
            window = self._plotter.renderer.GetRenderWindow()
            tile = QRect(left, top, *window.GetSize())
            self._scene.show(look, points)
            self._scene.aim(state.camera, size, dot, state.eye_dome, ratio, tile)
            window.Render()
            return self._plotter.image[rim : rim + _TILE, rim : rim + _TILE, :3]

        clouds = []
        try:
            self._on_main(partial(self._open, _TILE + 2 * rim))
            for number, look in enumerate(looks):
                report = part(progress, number / len(looks), (number + 1) / len(looks))
                rgb = np.full((height, width, 3), rgba(look.theme.canvas)[0, :3])
                points = frontmost(look, state.camera, pixels, whole_pixels(dot * ratio))
                x, y, _ = state.camera.project(look.room.positions.take(points, axis=0), pixels)
                for top, left in product(range(0, height, _TILE), range(0, width, _TILE)):
                    report((top + _TILE * left / width) / (height + _TILE), "Drawing")
                    away = np.maximum(abs(x - left - _TILE / 2), abs(y - top - _TILE / 2))
                    if len(near := points[away < _TILE / 2 + rim]):
                        tile = self._on_main(partial(draw, look, near, left - rim, top - rim))
                        place = rgb[top : top + _TILE, left : left + _TILE]
                        place[:] = tile[: height - top, : width - left]
                cloud = QImage(rgb.data, width, height, 3 * width, QImage.Format.Format_RGB888)
                clouds.append(cloud.copy())
        finally:
            self._on_main(self._close)
        return clouds

    def _open(self, side: int) -> None:
        self._plotter = self._new_plotter(side)
        self._scene = Scene(self._plotter.renderer)

    def _close(self) -> None:
        if self._plotter:
            self._scene.release()
            self._plotter.close()
