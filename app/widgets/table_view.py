"""Shows a Table: text as text, numbers to the right, gains and losses in colour."""

import re
from collections.abc import Sequence

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    QSortFilterProxyModel,
    Qt,
)
from PySide6.QtGui import (
    QColor,
    QIcon,
    QPainter,
    QPixmap,
    QResizeEvent,
    QStandardItem,
    QStandardItemModel,
)
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from danet.analysis.scorecard import STRAYS
from danet.analysis.tables import CHANGE, Cell, Change, Table, cell_text, is_missing

from ..state.theme import Theme
from .parts import plain_tip

_VALUE = Qt.ItemDataRole.UserRole
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_VISIBLE_CHANGE = 0.0005
_PADDING = 12  # pixels beside a title
_SWATCH = 11


class _Sorted(QSortFilterProxyModel):
    """Names in natural order, numbers by value, and missing values last either way."""

    def lessThan(
        self, left: QModelIndex | QPersistentModelIndex, right: QModelIndex | QPersistentModelIndex
    ) -> bool:
        first, second = left.data(_VALUE), right.data(_VALUE)
        if first is None or second is None:
            last = first if self.sortOrder() == Qt.SortOrder.DescendingOrder else second
            return last is None and first is not second
        if isinstance(first, str):
            return _natural(first) < _natural(second)
        return first < second


class _Header(QHeaderView):
    """A column's title also spans its column of differences, which saves width."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setSectionsClickable(True)
        self.setHighlightSections(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        if self._is_change(index):
            index -= 1
            rect = rect.adjusted(-self.sectionSize(index), 0, 0, 0)
        elif self._is_change(index + 1):
            rect = rect.adjusted(0, 0, self.sectionSize(index + 1), 0)
        super().paintSection(painter, rect, index)

    def _is_change(self, index: int) -> bool:
        return index > 1 and self.model().headerData(index, self.orientation()) == CHANGE


class TableView(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.table = Table((), ())
        self._items = QStandardItemModel(self)
        self._sorted = _Sorted(self)
        self._sorted.setSourceModel(self._items)
        self.setHorizontalHeader(_Header())
        self.setModel(self._sorted)
        self.setAccessibleName(name)
        self._sorted.layoutChanged.connect(self._fit_columns)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.setIconSize(QSize(_SWATCH, _SWATCH))

    def show_table(
        self,
        table: Table,
        theme: Theme,
        *,
        swatches: Sequence[str] = (),
        bold_row: int | None = None,
        tips: Sequence[str] = (),
    ) -> None:
        """`swatches` and `tips` go with the first rows. The order and the scrolling are kept."""
        self.table = table
        self._sorted.setDynamicSortFilter(False)
        self._items.setRowCount(len(table.rows))
        self._items.setColumnCount(len(table.header))
        for column, title in enumerate(table.header):
            heading = _item(title, title, column)
            if CHANGE in table.header[column + 1 : column + 2]:
                heading.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self._items.setHorizontalHeaderItem(column, heading)
        bold = self.font()
        bold.setBold(True)
        for row, cells in enumerate(table.rows):
            for column, cell in enumerate(cells):
                item = _cell_item(cell, column, theme)
                if row == bold_row:
                    item.setFont(bold)
                if cells[0] == STRAYS:
                    item.setForeground(QColor(theme.muted))
                if row < len(tips) and tips[row]:
                    item.setToolTip(plain_tip(tips[row]))
                self._items.setItem(row, column, item)
        for row, color in enumerate(swatches):
            if color:
                self._items.item(row).setIcon(swatch(color))
        self._sorted.setDynamicSortFilter(True)
        self._fit_columns()

    def table_row(self, index: QModelIndex) -> int:
        """The row of `table` behind an index of the view."""
        return self._sorted.mapToSource(index).row()

    def view_index(self, row: int, column: int = 0) -> QModelIndex:
        return self._sorted.mapFromSource(self._items.index(row, column))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Numbers are never cut. Short names get their room next, then titles, then long names."""
        if not self.table.header:
            return
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        widths = [self.sizeHintForColumn(i) + 2 for i in range(header.count())]
        names, widths[0] = widths[0], min(widths[0], 8 * metrics.height())
        for i, title in enumerate(self.table.header):
            spanned = widths[i + 1] if CHANGE in self.table.header[i + 1 : i + 2] else 0
            wanted = min(metrics.horizontalAdvance(title), 5 * metrics.height()) + _PADDING
            lacking = wanted - spanned - widths[i]
            widths[i] += max(min(lacking, self.viewport().width() - sum(widths)), 0)
        spare = max(self.viewport().width() - sum(widths), 0)
        share = max(spare - max(names - widths[0], 0), 0) // len(widths)
        widths = [width + share for width in widths]
        widths[0] += spare - share * len(widths)
        for i, width in enumerate(widths):
            self.setColumnWidth(i, width)


def _natural(text: str) -> list[str | int]:
    parts = re.split(r"(\d+)", text.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def swatch(color: str) -> QIcon:
    """One that a selected row does not tint."""
    square = QPixmap(4 * _SWATCH, 4 * _SWATCH)
    square.fill(QColor(color))
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)
    return icon


def _item(text: str, tip: str, column: int) -> QStandardItem:
    item = QStandardItem(text)
    item.setTextAlignment(_RIGHT if column else _LEFT)
    if tip:
        item.setToolTip(plain_tip(tip))
    return item


def _cell_item(cell: Cell, column: int, theme: Theme) -> QStandardItem:
    item = _item(cell_text(cell), cell if isinstance(cell, str) else "", column)
    if cell is not None and not is_missing(cell):
        item.setData(cell if isinstance(cell, str) else float(cell), _VALUE)
    if isinstance(cell, Change) and abs(cell) >= _VISIBLE_CHANGE:
        item.setForeground(QColor(theme.good if cell > 0 else theme.bad))
    return item
