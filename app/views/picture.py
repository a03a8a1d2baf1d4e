"""The panes as one picture for print, with their titles and legends."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QImage,
    QImageWriter,
    QPainter,
)

from danet.errors import DanetError, FileError
from danet.io.targets import saving
from danet.progress import Progress, silent

from ..services.studio import Studio
from ..state.checkpoints import titles
from ..state.fields import kind_of
from ..state.look import Look, class_entries, is_hidden
from ..state.picking import Size
from ..state.snapshot import Pane, State
from ..state.theme import Theme
from .marks import MARGIN, Marks
from .tiles import Tiler

PRINT_WIDTH = 3000  # pixels: 25 cm at 300 dots an inch
_LINE = 22  # pixels of a title, and of a row of the legend
_SWATCH = 11


def places(count: int) -> list[tuple[int, int]]:
    """The row and column of each pane."""
    return [divmod(index, 2) for index in range(count)]


def looks_to_print(studio: Studio, theme: Theme) -> list[Look]:
    for pane in studio.state.panes:
        if studio.field(pane.field, pane.checkpoint) is None:
            reason = studio.missing(pane.field, pane.checkpoint) or "It is still being computed."
            raise DanetError(f"{kind_of(pane.field).title} cannot be drawn. {reason}")
    return [replace(studio.fields.look(pane), theme=theme) for pane in studio.state.panes]


def draw_picture(
    state: State,
    looks: list[Look],
    pane_size: Size,
    width: int,
    tiler: Tiler,
    progress: Progress = silent,
) -> QImage:
    """Panes laid out at `pane_size`, then enlarged until the picture is `width` pixels wide."""
    theme = looks[0].theme
    state = replace(state, theme=theme)
    pane_size = _without_blank_rows(looks, state, pane_size)
    font = QGuiApplication.font()
    font.setPixelSize(12)
    cells = places(len(looks))
    across = pane_size[0] * min(len(looks), 2)
    legend_top = (pane_size[1] + _LINE) * (cells[-1][0] + 1)
    legend = _lay_out_legend(looks, QFontMetrics(font), across, legend_top)
    ratio = width / across
    height = legend[-1][2].bottom() + MARGIN if legend else legend_top

    picture = QImage(width, round(height * ratio), QImage.Format.Format_RGB32)
    picture.fill(QColor(theme.canvas))
    clouds = tiler.render(looks, state, pane_size, ratio, progress)
    with QPainter(picture) as painter:
        painter.scale(ratio, ratio)
        painter.setFont(font)
        for pane, look, cloud, (row, column) in zip(state.panes, looks, clouds, cells, strict=True):
            painter.save()
            painter.translate(column * pane_size[0], row * (pane_size[1] + _LINE) + _LINE)
            _paint_title(painter, state, pane, look, pane_size[0])
            painter.setClipRect(0, 0, *pane_size)
            painter.drawImage(QRectF(0, 0, *pane_size), cloud)
            Marks(painter, state, pane_size).everything(look, pane.checkpoint)
            painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for name, color, area in legend:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(color))
            top = area.center().y() - _SWATCH / 2
            painter.drawRoundedRect(QRectF(area.left(), top, _SWATCH, _SWATCH), 2, 2)
            painter.setPen(QColor(theme.text))
            painter.drawText(
                area.adjusted(_SWATCH + 5, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name
            )
    picture.setDotsPerMeterX(round(300 / 0.0254))
    picture.setDotsPerMeterY(round(300 / 0.0254))
    return picture


def save_picture(picture: QImage, path: Path, inputs: Sequence[Path | None]) -> None:
    """Through memory, since Qt cannot name every file and would not say why a write failed."""
    encoded, is_png = QBuffer(), path.suffix.lower() == ".png"
    writer = QImageWriter(encoded, b"png" if is_png else b"jpeg")
    writer.setQuality(-1 if is_png else 95)
    if not writer.write(picture):
        raise FileError(path, "the picture cannot be encoded")
    with saving(path, "picture", inputs) as draft:
        draft.write_bytes(encoded.data().data())


def _without_blank_rows(looks: list[Look], state: State, size: Size) -> Size:
    """A tall pane shrinks towards a square, which keeps its scale."""
    width, height = size
    reach = 0.0
    for look in looks:
        positions = look.room.positions[look.visible(look.room.sample(20_000))]
        rows = state.camera.project(positions, size)[1]
        reach = np.nanmax(abs(rows - height / 2), initial=reach)
    return width, int(min(max(2 * (reach + 3 * _LINE), width), height))


def _paint_title(painter: QPainter, state: State, pane: Pane, look: Look, width: int) -> None:
    title = look.field.name if look.field.classes else kind_of(pane.field).title
    if "checkpoint" in kind_of(pane.field).uses:
        title += f" · {titles(state.compared)[pane.checkpoint]}"
    painter.save()
    font = painter.font()
    font.setWeight(QFont.Weight.DemiBold)
    painter.setFont(font)
    painter.setPen(QColor(state.theme.text))
    area = QRectF(MARGIN, -_LINE, width - 2 * MARGIN, _LINE)
    text = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, Qt.AlignmentFlag.AlignBottom, text)
    painter.restore()


def _lay_out_legend(
    looks: list[Look], metrics: QFontMetrics, width: int, top: int
) -> list[tuple[str, str, QRectF]]:
    """The name, colour and place of each class that some pane shows, flowing in rows."""
    entries = dict.fromkeys(
        (name, color)
        for look in looks
        if look.field.classes
        for name, color, _ in class_entries(look.field)
        if not is_hidden(name, look.hiding.names)
    )
    legend, x, y = [], MARGIN, top
    for name, color in entries:
        needed = _SWATCH + 5 + metrics.horizontalAdvance(name) + 14
        if x > MARGIN and x + needed > width:
            x, y = MARGIN, y + _LINE
        legend.append((name, color, QRectF(x, y, needed, _LINE)))
        x += needed
    return legend
