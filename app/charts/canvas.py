"""Shows a chart in Qt and turns the mouse into cells."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent

# isort: split
# matplotlib takes the Qt binding that is already imported.
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg

from ..widgets.deferred import DeferredCall
from .chart import Cells, Chart, Place, PointChart
from .style import ChartStyle

_DRAG_PAUSE = 80  # milliseconds that a drag rests before the 3D views follow it


class ChartCanvas(FigureCanvasQTAgg):
    """The chart is drawn once and kept as pixels; each selection is painted over a copy."""

    pressed = Signal()
    picked = Signal(object, bool)  # cells, or None for a click beside them; whether to add
    pointed = Signal(str)  # what is under the mouse

    def __init__(self, chart: Chart, style: ChartStyle) -> None:
        with style.applied():
            super().__init__(Figure((3.2, 2.4), dpi=100))
        self.chart = chart
        self.axes: Axes | None = None
        self.chart_style = style
        self._selected: np.ndarray | None = None  # counts
        self._unselected: object = None  # pixels; None while a whole draw is due
        self._start: Place | None = None
        self._cells: Cells | None = None
        self._adding = False
        self._redraw = DeferredCall(self, self._draw_if_due)
        self._pause = QTimer(self, singleShot=True, interval=_DRAG_PAUSE)
        self._pause.timeout.connect(self._announce)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumSize(200, 150)

    def show_chart(self, chart: Chart, style: ChartStyle) -> None:
        self._pause.stop()
        self.chart, self.chart_style = chart, style
        self.axes = self._start = self._cells = self._unselected = None
        self._redraw.request()

    def show_selection(self, counts: np.ndarray | None) -> None:
        self._selected = counts
        if self._unselected is not None:
            self.restore_region(self._unselected)
            self._draw_selection()

    def draw_idle(self) -> None:
        self._unselected = None
        if self.axes:  # resized, and drawn only if it is still seen by then
            self.update()
        else:
            self._redraw.request()

    def _draw_if_due(self) -> None:
        if self._unselected is None:
            self.draw()

    def draw(self) -> None:
        with self.chart_style.applied():
            self.axes = self.chart.draw(self.figure, self.chart_style)
            super().draw()
        self._unselected = self.copy_from_bbox(self.figure.bbox)
        self._draw_selection()

    def _draw_selection(self) -> None:
        if self.axes and self._selected is not None:
            with self.chart_style.applied():
                for artist in self.chart.draw_selection(
                    self.axes, self.chart_style, self._selected
                ):
                    self.axes.draw_artist(artist)
                    artist.remove()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.axes:
            self._draw_if_due()
        super().paintEvent(event)
        if self._cells and self.axes:
            color = QColor(self.chart_style.accent)
            with QPainter(self) as painter:
                painter.setPen(color if self._start else Qt.PenStyle.NoPen)
                color.setAlpha(40)
                painter.setBrush(color)
                painter.drawRect(self._rectangle(self.axes, self._cells))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._start = self._place(event)
            self._adding = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self.pressed.emit()
            self._point(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._point(event) and self._start:
            self._pause.start()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._start:
            self._pause.stop()
            self._point(event)
            self._announce()
            self._start = None
            self._show_cells(None)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._start:
            self._show_cells(None)

    def _announce(self) -> None:
        self.picked.emit(self._cells, self._adding)

    def _place(self, event: QMouseEvent) -> Place | None:
        """The mouse in the chart's cells, if it has any."""
        if not (self.axes and isinstance(self.chart, PointChart)):
            return None
        x, y = self.axes.transData.inverted().transform(self.mouseEventCoords(event))
        return x, y

    def _point(self, event: QMouseEvent) -> bool:
        """Mark the cells under the mouse or the drag. True if they are other ones than before."""
        place, cells = self._place(event), None
        if place and isinstance(self.chart, PointChart):
            cells = self.chart.cells_between(self._start or place, place)
        changed = cells != self._cells
        if changed:
            self._show_cells(cells)
        return changed

    def _show_cells(self, cells: Cells | None) -> None:
        self._cells = cells
        shape = Qt.CursorShape.PointingHandCursor if cells else Qt.CursorShape.ArrowCursor
        self.setCursor(shape)
        chart = self.chart
        self.pointed.emit(chart.describe(cells) if cells and isinstance(chart, PointChart) else "")
        self.update()

    def _rectangle(self, axes: Axes, cells: Cells) -> QRectF:
        assert isinstance(self.chart, PointChart)
        rows, columns = cells
        corners = axes.transData.transform([(columns.start, rows.start), (columns.stop, rows.stop)])
        if self.chart.picks == "rows":
            corners[:, 0] = self.figure.bbox.intervalx
        if self.chart.picks == "columns":
            corners[:, 1] = axes.bbox.intervaly
        corners[:, 1] = self.figure.bbox.height - corners[:, 1]
        return QRectF(
            *(QPointF(*corner) for corner in corners / self.device_pixel_ratio)
        ).normalized()
