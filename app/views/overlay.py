"""The clear sheet over a viewport: it carries the marks and takes the mouse."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QCursor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from ..services.editor import palette
from ..services.growing import GROWING_TOOLS, grow
from ..services.studio import Studio
from ..state.camera import vector
from ..state.look import Look
from ..state.picking import draw_stroke, point_at, points_inside, points_under
from ..state.shapes import verdict
from .marks import Marks
from .scene import dot_size

_ZOOM_A_NOTCH = 1.2
_SHORT_KEY = 4  # classes
_MARKED = ("picked", "measured", "neighbours", "stage", "paint", "tool", "active_pane")
_Button, _Key = Qt.MouseButton, Qt.KeyboardModifier


class Overlay(QWidget):
    def __init__(self, studio: Studio, index: int) -> None:
        super().__init__(accessibleName=f"3D view {index + 1}")
        self._studio, self._index = studio, index
        self.look: Look | None = None
        self.notice = ""
        self._trail: list[QPointF] = []  # of the mouse, since its button went down
        self._dragging = self._outlining = False
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        studio.watch(self.update, *_MARKED)
        studio.watch(self._show_tool, "tool", "brush")
        self._show_tool()

    @property
    def extent(self) -> tuple[int, int]:
        return self.width(), self.height()

    def paintEvent(self, event: QPaintEvent) -> None:
        state = self._studio.state
        if self.look is None:
            return
        with QPainter(self) as painter:
            marks = Marks(painter, state, self.extent)
            checkpoint, classes = state.panes[self._index].checkpoint, self.look.field.classes
            marks.everything(self.look, checkpoint)
            if classes and len(classes) <= _SHORT_KEY and self._index != state.active_pane:
                marks.key(classes)  # the sidebar's legend is the active pane's
            if self.notice:
                marks.notice(self.notice)
            elif state.painting and self._index == state.active_pane:
                marks.notice(f"Labelling as {state.painting}")
            elif text := verdict(state, checkpoint):
                marks.notice(text)
            if self._outlining and self._trail and state.tool == "brush":
                ink = QColor(state.theme.accent)
                ink.setAlpha(90)
                draw_stroke(painter, self._trail, state.brush, ink)
            elif self._outlining and self._dragging:
                marks.outline(self._outline())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._index == 0:
            self._studio.set_pane_aspect(max(self.width(), 1) / max(self.height(), 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._studio.update(active_pane=self._index)
        self._trail, self._dragging = [event.position()], False
        selecting = self._studio.state.tool in ("box", "lasso", "brush")
        self._outlining = selecting and event.button() == _Button.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._trail:
            return
        step = event.position() - self._trail[-1]
        if not self._dragging and step.manhattanLength() < QApplication.startDragDistance() / 2:
            return
        self._dragging = True
        self._trail.append(event.position())
        camera = self._studio.state.camera
        if self._outlining:
            self.update()
        elif (event.buttons() == _Button.LeftButton) != bool(
            event.modifiers() & _Key.ShiftModifier
        ):
            self._studio.update(camera=camera.dragged(step.x(), step.y()))
        else:
            self._studio.update(camera=camera.panned(step.x(), step.y(), self.extent))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (
            self._trail
            and self._outlining
            and (self._dragging or self._studio.state.tool == "brush")
        ):
            self._trail.append(event.position())
            self._select(event.modifiers())
        elif self._trail and not self._dragging and event.button() == _Button.LeftButton:
            self._click(event.modifiers(), self._point_at(event.position()))
        self._trail, self._dragging = [], False
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Turn about the point from now on."""
        if self._studio.state.tool == "orbit":
            self._turn_about(self._point_at(event.position()))
        self.mousePressEvent(event)
        self._dragging = self._studio.state.tool == "orbit"  # so that letting go is no click

    def _turn_about(self, point: int | None) -> None:
        state = self._studio.state
        if point is not None:
            focus = vector(state.opened.positions[point])
            self._studio.update(camera=replace(state.camera, focus=focus))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(_ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self._zoom(max(1 + event.value(), 0.1), event.position())
            return True
        return super().event(event)

    def _zoom(self, factor: float, at: QPointF) -> None:
        camera = self._studio.state.camera
        self._studio.update(camera=camera.zoomed(factor, at.x(), at.y(), self.extent))

    def _point_at(self, at: QPointF) -> int | None:
        assert self.look
        return point_at(self.look, self._studio.state.camera, self.extent, at, self._dot)

    @property
    def _dot(self) -> float:
        assert self.look
        state = self._studio.state
        return dot_size(self.look, state.camera, self.extent, state.point_size)

    def _click(self, keys: Qt.KeyboardModifier, point: int | None) -> None:
        assert self.look
        state = self._studio.state
        if state.tool in GROWING_TOOLS and point is not None:
            take = partial(_take, self._studio, state.painting, f"one {state.tool}", keys)
            grow(self._studio, self.look, point, take)
        elif self._outlining or state.tool in GROWING_TOOLS:
            self._studio.select(None)
        elif state.tool != "measure":
            self._studio.update(picked=point)
        elif point is None:
            self._studio.update(measured=())
        else:
            first = state.measured if len(state.measured) == 1 else ()
            self._studio.update(measured=(*first, point))

    def _outline(self) -> list[QPointF]:
        if self._studio.state.tool == "lasso":
            return self._trail
        return QPolygonF(QRectF(self._trail[0], self._trail[-1])).toList()

    def _select(self, keys: Qt.KeyboardModifier) -> None:
        assert self.look
        state = self._studio.state
        view = self.look, state.camera, self.extent
        if state.tool == "brush":
            mask, where = points_under(*view, self._trail, state.brush, self._dot), "under"
        else:
            mask, where = points_inside(*view, self._outline()), "inside"
        _take(self._studio, state.painting, f"{where} the {state.tool}", keys, mask)

    def _show_tool(self) -> None:
        state = self._studio.state
        if state.tool == "brush":
            self.setCursor(_ring(state.brush, self.devicePixelRatioF()))
        else:
            aiming = state.tool != "orbit"
            self.setCursor(Qt.CursorShape.CrossCursor if aiming else Qt.CursorShape.ArrowCursor)


def _take(
    studio: Studio, paint: str | None, description: str, keys: Qt.KeyboardModifier, mask: np.ndarray
) -> None:
    """Label the points that a tool has found, or else select them."""
    selection = studio.state.selection
    takes_away = keys & (_Key.ControlModifier | _Key.AltModifier)
    if paint and paint in palette(studio.state).names:
        studio.editor.label(np.flatnonzero(mask), None if takes_away else paint)
    elif selection and keys & _Key.ShiftModifier:
        studio.select(selection.mask | mask, "several parts")
    elif not takes_away:
        studio.select(mask, description)
    elif selection:
        studio.select(selection.mask & ~mask, "what is left")


def _ring(width: float, ratio: float) -> QCursor:
    side = round(width) + 4
    picture = QPixmap(round(side * ratio), round(side * ratio))
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for color, thickness in (("white", 3), ("black", 1)):
            painter.setPen(QPen(QColor(color), thickness))
            painter.drawEllipse(QPointF(side / 2, side / 2), width / 2, width / 2)
    return QCursor(picture, side // 2, side // 2)
