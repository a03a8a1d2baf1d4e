"""The picked point's neighbours, enlarged and seen from the panes' direction."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ..services.studio import Studio
from ..state.camera import Box, vector
from ..state.neighbours import Neighbours
from .marks import MARGIN, Marks

_DUST = 3000  # points of the scan that are drawn around the neighbours
_REACH = 1.5  # of those, in radii of the neighbourhood
_DISTANCE = 5.2  # of the camera, in the same


class CloseUp(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__(accessibleName="Neighbours", toolTip="Drag to turn")
        self._studio = studio
        self.neighbours: Neighbours | None = None
        self._around = np.empty((0, 3), np.float32)
        self._dragged_from = QPointF()
        self.setFixedHeight(220)
        studio.watch(self.update, "camera")

    def show_neighbours(self, neighbours: Neighbours | None) -> None:
        self.neighbours = neighbours
        self.setVisible(neighbours is not None)
        if neighbours:
            self._around = _around(self._studio.state.opened.positions, neighbours)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        state, found = self._studio.state, self.neighbours
        if found is None or state.picked is None:
            return
        size = self.width(), self.height()
        distance = _DISTANCE * max(found.radius, 1e-3)
        camera = replace(state.camera, focus=vector(found.group.centre), distance=distance)
        with QPainter(self) as painter:
            marks = Marks(painter, replace(state, camera=camera.panned(0, -18, size)), size)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(state.theme.canvas))
            painter.drawRoundedRect(self.rect(), 6, 6)
            marks.dust(self._around)
            marks.spokes(found)
            marks.ring(state.opened.positions[state.picked])
            marks.color_bar(found.values.name, found.scale, self.height() - MARGIN / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._dragged_from = event.position() - self._dragged_from, event.position()
        self._studio.update(camera=self._studio.state.camera.dragged(step.x(), step.y()))


def _around(positions: np.ndarray, neighbours: Neighbours) -> np.ndarray:
    centre, reach = neighbours.group.centre, _REACH * neighbours.radius
    near = positions[Box(vector(centre - reach), vector(centre + reach)).holds(positions)]
    near = near[np.linalg.norm(near - centre, axis=1) < reach]
    return near[:: len(near) // _DUST + 1].copy()
