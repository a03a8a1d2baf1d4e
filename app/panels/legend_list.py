"""Lays out and paints the legend's lines: in two columns, where one would be too long."""

from collections.abc import Collection
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from ..services.studio import Studio
from ..state.look import is_hidden
from ..widgets.parts import plain_tip
from ..widgets.style import mix

ROW = 19
_INDENT, _MARGIN = 20, 3


class Line(NamedTuple):
    """A class, or the heading of a group of them."""

    title: str
    color: str  # a heading has none
    points: int
    classes: tuple[str, ...]

    @property
    def is_heading(self) -> bool:
        return not self.color

    def is_hidden(self, hidden: Collection[str]) -> bool:
        return all(is_hidden(name, hidden) for name in self.classes)


class LegendList(QListWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.has_one_column = True
        self.setObjectName("legend")
        self.setAccessibleName("Classes")
        self.setMouseTracking(True)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setItemDelegate(_Painter(studio, self))

    def sizeHint(self) -> QSize:
        return QSize(0, self.minimumHeight())

    minimumSizeHint = sizeHint

    def show_lines(self, lines: list[Line]) -> None:
        self.lines = lines
        self.clear()
        total = sum(line.points for line in lines if not line.is_heading)
        for line in lines:
            tip = f"{line.title}: {line.points:,} points, {line.points / total:.1%}"
            item = QListWidgetItem(line.title, self)
            item.setToolTip(plain_tip(f"{tip}\nClick to hide, double-click to show alone"))
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def _lay_out(self) -> None:
        """One column if the height allows; else two, and then lower rows."""
        whole, height = self.viewport().width() - 1, self.viewport().height()
        widths, rows, left = [], 0, 0
        for line in self.lines:
            needed = self.fontMetrics().horizontalAdvance(line.title) + _INDENT + _MARGIN
            widths.append(whole if line.is_heading or needed > whole // 2 else whole // 2)
            if widths[-1] > left:
                rows, left = rows + 1, whole
            left -= widths[-1]
        lowest = min(self.fontMetrics().height(), ROW)
        self.setMinimumHeight(rows * lowest)
        self.has_one_column = ROW * len(self.lines) <= height
        row = max(min(height // max(rows, 1), ROW), lowest)
        for at, width in enumerate(widths):
            self.item(at).setSizeHint(QSize(whole if self.has_one_column else width, row))
        self.doItemsLayout()


class _Painter(QStyledItemDelegate):
    def __init__(self, studio: Studio, legend: LegendList) -> None:
        super().__init__(legend)
        self._studio, self._legend = studio, legend

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        theme, line = self._studio.state.theme, self._legend.lines[index.row()]
        hidden = line.is_hidden(self._studio.state.hidden_classes)
        faint = mix(theme.muted, theme.panel, 0.4)
        area = QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(mix(theme.panel, theme.text, 0.08)))
            painter.drawRoundedRect(area, 4, 4)
        if line.is_heading:
            font = painter.font()
            font.setPixelSize(round(0.85 * painter.fontInfo().pixelSize()))
            painter.setFont(font)
        else:
            painter.setPen(QColor(line.color if hidden else mix(line.color, theme.text, 0.2)))
            painter.setBrush(QColor(theme.panel if hidden else line.color))
            painter.drawRoundedRect(
                QRectF(area.left() + 2.5, round(area.center().y()) - 5.5, 11, 11), 2.5, 2.5
            )
        area.adjust(2 if line.is_heading else _INDENT, 0, -_MARGIN, 0)
        middle, metrics = Qt.AlignmentFlag.AlignVCenter, painter.fontMetrics()
        painter.setPen(QColor(faint if hidden else theme.muted))
        if line.is_heading or self._legend.has_one_column:
            figure = f"{line.points:,}"
            painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, figure)
            area.adjust(0, 0, -metrics.horizontalAdvance(figure) - 8, 0)
        title = metrics.elidedText(line.title, Qt.TextElideMode.ElideRight, int(area.width()) + 1)
        painter.setPen(QColor(faint if hidden else theme.muted if line.is_heading else theme.text))
        painter.drawText(area, middle, title)
        if line.is_heading:
            left, y = area.left() + metrics.horizontalAdvance(title) + 8, area.center().y()
            painter.fillRect(QRectF(left, round(y), area.right() - left, 1), QColor(theme.line))
        painter.restore()
