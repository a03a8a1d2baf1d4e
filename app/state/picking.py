"""From places in a pane's picture to the points that are drawn there."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from .camera import Camera
from .look import Look

Size = tuple[int, int]
_REACH = 8  # pixels by which a click may miss
_BRUSH_DEPTH = 0.03  # metres behind the front surface, besides its slant
_GLANCE = 48  # pixels a side
_CHUNK = 1 << 18  # points projected at a time, so that they stay in the processor's cache


def point_at(look: Look, camera: Camera, size: Size, at: QPointF, dot: float) -> int | None:
    """The frontmost point whose dot, `dot` pixels wide, covers `at`; else the closest nearby."""
    points = look.visible()
    reach = dot / 2 + _REACH + 1
    stencil = _blank(size)
    with QPainter(stencil) as painter:
        painter.fillRect(QRectF(at, at).adjusted(-reach, -reach, reach, reach), QColor("white"))
    points = points[_painted(stencil).take(_pixels(look, points, camera, size)[0])]
    x, y, depth = camera.project(look.room.positions.take(points, axis=0), size)
    miss = np.maximum(abs(x - at.x()), abs(y - at.y()))
    covering = np.flatnonzero(miss <= dot / 2 + 0.5)
    if len(covering):
        return int(points[covering[depth[covering].argmin()]])
    near = np.flatnonzero(miss <= dot / 2 + _REACH)
    return int(points[near[miss[near].argmin()]]) if len(near) else None


def points_inside(look: Look, camera: Camera, size: Size, outline: Sequence[QPointF]) -> np.ndarray:
    """A mask of the visible points within a polygon, those behind others included."""
    stencil = _blank(size)
    with QPainter(stencil) as painter:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawPolygon(outline, Qt.FillRule.WindingFill)
    points = look.visible()
    mask = np.zeros(len(look.room), bool)
    mask[points] = _painted(stencil).take(_pixels(look, points, camera, size)[0])
    return mask


def points_under(
    look: Look, camera: Camera, size: Size, stroke: Sequence[QPointF], width: float, dot: float
) -> np.ndarray:
    """A mask of the points under a brush's stroke, without those that others hide."""
    stencil = _blank(size)
    with QPainter(stencil) as painter:
        draw_stroke(painter, stroke, width, QColor("white"))
    points = look.visible()
    pixels, depths = _pixels(look, points, camera, size)
    under = np.flatnonzero(_painted(stencil).take(pixels))
    points, pixels, depths = points[under], pixels[under], depths[under]
    nearest = np.full(size[0] * size[1], np.inf, np.float32)
    np.minimum.at(nearest, pixels, depths)
    reach = round(dot) | 1  # a dot hides what is behind all of its pixels
    nearest = np.pad(nearest.reshape(size[::-1]), reach // 2 + 1, "edge")
    for axis in (0, 1):
        nearest = reduce(
            np.minimum, np.moveaxis(sliding_window_view(nearest, reach + 2, axis), 2, 0)
        )
    pixel = camera.metres_per_pixel(size) * (1 if camera.orthographic else depths / camera.distance)
    mask = np.zeros(len(look.room), bool)
    mask[points] = depths < nearest.take(pixels) + _BRUSH_DEPTH + 2 * (reach + 2) * pixel
    return mask


def share_in_sight(look: Look, camera: Camera, points: np.ndarray) -> float:
    """Roughly, the share of `points` that no other visible points hide."""
    size = (_GLANCE, _GLANCE)
    pixels, depths = _pixels(look, look.visible(look.room.sample(50_000)), camera, size)
    nearest = np.full(_GLANCE**2 + 1, np.inf, np.float32)
    np.minimum.at(nearest, pixels, depths)
    pixels, depths = _pixels(look, points, camera, size)
    return float(np.mean(depths < nearest.take(pixels) + 4 * camera.metres_per_pixel(size)))


def draw_stroke(painter: QPainter, stroke: Sequence[QPointF], width: float, ink: QColor) -> None:
    painter.setPen(QPen(ink, width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    # Qt draws nothing for a line without length, as a click makes.
    painter.drawPolyline([*stroke, stroke[-1] + QPointF(0.1, 0)])


def _blank(size: Size) -> QImage:
    stencil = QImage(*size, QImage.Format.Format_Grayscale8)
    stencil.fill(0)
    return stencil


def _painted(stencil: QImage) -> np.ndarray:
    """By flat pixel index, with a last entry for what is out of sight."""
    rows = np.frombuffer(stencil.constBits(), np.uint8).reshape(stencil.height(), -1)
    return np.append(rows[:, : stencil.width()].ravel() > 0, False)


def frontmost(look: Look, camera: Camera, size: Size, dot: int) -> np.ndarray:
    """The visible points that are nearest in their pixel. Drawing the rest would change nothing."""
    # A dot of even width is centred on a corner between pixels.
    shift = 0.5 * (dot % 2 == 0)
    points = look.visible()
    pixels, depths = _pixels(look, points, camera, size, shift)
    nearest = np.full(size[0] * size[1] + 1, np.inf, np.float32)
    np.minimum.at(nearest, pixels, depths)
    nearest[-1] = np.nan
    return points[depths == nearest.take(pixels)]


def _pixels(
    look: Look, points: np.ndarray, camera: Camera, size: Size, shift: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's flat pixel index, one past the last if it is out of sight, and its depth."""
    width, height = size
    pixels, depths = np.empty(len(points), np.intp), np.empty(len(points), np.float32)
    for start in range(0, len(points), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        x, y, depths[chunk] = camera.project(look.room.positions.take(points[chunk], axis=0), size)
        x, y = x + shift, y + shift
        seen = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        with np.errstate(invalid="ignore"):
            flat = y.astype(np.int32) * width + x.astype(np.int32)
        pixels[chunk] = np.where(seen, flat, width * height)
    return pixels, depths
