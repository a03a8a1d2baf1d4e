"""What Qt paints over a cloud, on screen and in exported pictures alike."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from danet.data.classes import ClassList
from danet.data.fields import Field

from ..state.camera import Box
from ..state.look import Look
from ..state.neighbours import Neighbours, neighbours_of
from ..state.scale import Scale
from ..state.snapshot import State

MARGIN = 10
_BAR_WIDTH, _BAR_HEIGHT = 190, 8
_CENTRED = Qt.AlignmentFlag.AlignCenter


def number(value: float, resolution: float | None = None) -> str:
    """Rounded to `resolution`, or else to three figures."""
    resolution = resolution or abs(value) / 100 or 1
    if not 1e-7 < resolution < 1e7:
        return f"{value:.3g}".replace("-", "−")
    decimals = -math.floor(math.log10(resolution))
    return f"{round(value, decimals):z,.{max(decimals, 0)}f}".replace("-", "−")


def length(metres: float) -> str:
    if metres < 0.01:
        return f"{metres * 1000:g} mm"
    return f"{metres * 100:g} cm" if metres < 1 else f"{metres:g} m"


class Marks:
    """Paints in a picture of `size`, in the state's camera and theme."""

    def __init__(self, painter: QPainter, state: State, size: tuple[int, int]) -> None:
        self._painter, self._state, self._size = painter, state, size
        self._theme = state.theme
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        self._line = painter.fontMetrics().height()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def everything(self, look: Look, checkpoint: str) -> None:
        state = self._state
        if state.clip_box:
            self._box(state.clip_box.within(look.room.bounds))
        bottom: float = self._size[1] - MARGIN
        if look.scale:
            bottom = self.color_bar(_titled(look.field), look.scale, bottom)
        if neighbours := neighbours_of(state, checkpoint):
            self.spokes(neighbours)
            self.color_bar(neighbours.values.name, neighbours.scale, bottom)
        if state.picked is not None:
            self.ring(look.room.positions[state.picked])
        if state.measured:
            self._measurement(look.room.positions[list(state.measured)])
        self._scale_bar()

    def notice(self, text: str) -> None:
        room = QRectF(2 * MARGIN, 1.6 * MARGIN, self._size[0] - 4 * MARGIN, self._size[1])
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        area = self._painter.boundingRect(room, flags, text)
        self._plate(area.adjusted(-10, -5, 10, 5), outlined=True)
        self._painter.drawText(room, flags, text)

    def key(self, classes: ClassList) -> None:
        """A short legend in the top left corner."""
        painter, line = self._painter, self._line
        width = max(map(painter.fontMetrics().horizontalAdvance, classes.names)) + line + 2
        self._plate(QRectF(MARGIN, MARGIN, width, line * len(classes)).adjusted(-5, -3, 5, 3))
        for place, (name, color) in enumerate(zip(classes.names, classes.colors, strict=True)):
            top = MARGIN + place * line
            painter.fillRect(QRectF(MARGIN, top + (line - 9) / 2, 9, 9), QColor(color))
            painter.drawText(QRectF(MARGIN + line, top, width, line), name)

    def outline(self, corners: Sequence[QPointF]) -> None:
        """A box or lasso that is being drawn."""
        fill = QColor(self._theme.accent)
        fill.setAlpha(40)
        self._painter.setPen(QPen(QColor(self._theme.accent), 1.5))
        self._painter.setBrush(fill)
        self._painter.drawPolygon(corners, Qt.FillRule.WindingFill)

    def _project(self, positions: np.ndarray) -> list[QPointF | None]:
        x, y, _ = self._state.camera.project(positions, self._size).tolist()
        return [
            QPointF(*at) if abs(at[0]) + abs(at[1]) < 1e6 else None for at in zip(x, y, strict=True)
        ]

    def _stroke(
        self, start: QPointF | None, end: QPointF | None, color: QColor, width: float
    ) -> None:
        if start is not None and end is not None:
            self._painter.setPen(QPen(color, width, c=Qt.PenCapStyle.RoundCap))
            self._painter.drawLine(QLineF(start, end))

    def _plate(self, area: QRectF, outlined: bool = False) -> None:
        """A backing that keeps text legible over the cloud. Leaves the pen set for that text."""
        backing = QColor(self._theme.panel if outlined else self._theme.canvas)
        backing.setAlpha(235 if outlined else 215)
        self._painter.setPen(QColor(self._theme.line) if outlined else QColor(0, 0, 0, 0))
        self._painter.setBrush(backing)
        self._painter.drawRoundedRect(area, 5, 5)
        self._painter.setPen(QColor(self._theme.text))

    def color_bar(self, title: str, scale: Scale, bottom: float) -> float:
        """Returns the height at which another can stand."""
        painter, line = self._painter, self._line
        title += ", log scale" if scale.log else ""
        metrics = painter.fontMetrics()
        width = min(max(_BAR_WIDTH, metrics.horizontalAdvance(title)), self._size[0] - 110)
        bar = QRectF(MARGIN, bottom - line - _BAR_HEIGHT, width, _BAR_HEIGHT)
        heading = QRectF(MARGIN, bar.top() - line - 2, width + 1, line)
        ticks = QRectF(MARGIN, bar.bottom() + 2, width, line)
        self._plate((heading | ticks).adjusted(-5, -3, 5, 2))
        painter.drawText(heading, metrics.elidedText(title, Qt.TextElideMode.ElideRight, width + 1))
        colors = scale.colors
        painter.drawImage(bar, QImage(colors.data, 256, 1, QImage.Format.Format_RGBA8888))
        middle = math.sqrt(scale.low * scale.high) if scale.log else (scale.low + scale.high) / 2
        step = None if scale.log else (scale.high - scale.low) / 20
        painter.setPen(QColor(self._theme.muted))
        painter.drawText(ticks, Qt.AlignmentFlag.AlignLeft, number(scale.low, step))
        painter.drawText(ticks, Qt.AlignmentFlag.AlignRight, number(scale.high, step))
        if 3.6 * metrics.horizontalAdvance(number(scale.high, step)) < width:
            painter.drawText(ticks, Qt.AlignmentFlag.AlignHCenter, number(middle, step))
        return heading.top() - MARGIN

    def _scale_bar(self) -> None:
        """True at the depth of the focus; in orthographic mode, everywhere."""
        camera = self._state.camera
        pixel = camera.metres_per_pixel(self._size)
        power = 10.0 ** math.floor(math.log10(76 * pixel))
        metres = max(step * power for step in (1, 2, 5) if step * power <= 76.01 * pixel)
        right, bottom = self._size[0] - MARGIN, self._size[1] - MARGIN
        text = length(metres) if camera.orthographic else f"≈ {length(metres)}"
        width = max(metres / pixel, self._painter.fontMetrics().horizontalAdvance(text))
        label = QRectF(right - width, bottom - self._line - 4, width, self._line)
        self._plate(label.adjusted(-5, -2, 5, 8))
        self._painter.drawText(label, _CENTRED, text)
        ink, left = QColor(self._theme.text), label.center().x() - metres / pixel / 2
        ends = QPointF(left, bottom), QPointF(left + metres / pixel, bottom)
        self._stroke(*ends, ink, 1.2)
        for end in ends:
            self._stroke(end, end - QPointF(0, 4), ink, 1.2)

    def _box(self, box: Box) -> None:
        corners = box.corners
        places = self._project(corners)
        ink = QColor(self._theme.accent)
        ink.setAlpha(130)
        for first, second in combinations(range(8), 2):
            if (first ^ second).bit_count() == 1:
                self._stroke(places[first], places[second], ink, 1)

    def ring(self, position: np.ndarray) -> None:
        if (at := self._project(position[None])[0]) is not None:
            self._painter.setBrush(Qt.BrushStyle.NoBrush)
            for color, width in ((self._theme.canvas, 3.5), (self._theme.text, 1.5)):
                self._painter.setPen(QPen(QColor(color), width))
                self._painter.drawEllipse(at, 9, 9)

    def spokes(self, neighbours: Neighbours) -> None:
        """The neighbours as beads in their colours, each joined to the centre."""
        group, camera = neighbours.group, self._state.camera
        colors = [QColor(*c) for c in neighbours.scale.color_of(neighbours.values.values).tolist()]
        (hub,), places = self._project(group.centre[None]), self._project(group.positions)
        bead = min(max(neighbours.radius / camera.metres_per_pixel(self._size) / 9, 1.5), 6)
        for place, color in zip(places, colors, strict=True):
            self._stroke(hub, place, QColor(255, 255, 255, 170), bead / 2)
            self._stroke(hub, place, color, bead / 4)
        self._painter.setPen(QPen(QColor("white"), bead / 5))
        for rank in np.argsort(group.positions @ camera.axes[2]).tolist():
            if (place := places[rank]) is not None:
                self._painter.setBrush(colors[rank])
                self._painter.drawEllipse(place, bead, bead)

    def dust(self, positions: np.ndarray) -> None:
        """A few thousand faint points, for context."""
        ink = QColor(self._theme.muted)
        ink.setAlpha(70)
        self._painter.setPen(QPen(ink, 2, c=Qt.PenCapStyle.RoundCap))
        x, y, _ = self._state.camera.project(positions, self._size).astype(np.float64)
        self._painter.drawPointsNp(x, y)

    def _measurement(self, ends: np.ndarray) -> None:
        places = self._project(ends)
        start, end = places[0], places[-1]
        self._stroke(start, end, QColor(self._theme.canvas), 4.5)
        self._stroke(start, end, QColor(self._theme.accent), 2)
        self._painter.setPen(QPen(QColor(self._theme.canvas), 1.5))
        self._painter.setBrush(QColor(self._theme.accent))
        for place in places:
            if place is not None:
                self._painter.drawEllipse(place, 4.5, 4.5)
        if len(ends) == 2 and start is not None and end is not None:
            text = f"{math.dist(*ends):.3f} m"
            label = self._painter.boundingRect(QRectF(), _CENTRED, text).adjusted(-7, -3, 7, 3)
            label.moveCenter((start + end) / 2 - QPointF(0, self._line))
            self._plate(label, outlined=True)
            self._painter.drawText(label, _CENTRED, text)


def _titled(field: Field) -> str:
    return f"{field.name} ({field.unit})" if field.unit else field.name
