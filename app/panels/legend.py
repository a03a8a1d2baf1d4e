"""The active pane's classes with their counts. A click hides one; a double click isolates it."""

from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from danet.fields import Field

from ..state.fields import kind_of
from ..state.look import class_entries, class_names, is_hidden, look_of
from ..state.studio import Studio
from ..style import mix
from .widgets import ElidedLabel, button, column, plain_tip, row

_ROW = 20


class Legend(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._room = studio.state.room
        self._field: Field | None = None
        self._wanted: Field | None = None  # `_field`, once its points are counted
        self.entries: list[tuple[str, str, int]] = []
        self._title = ElidedLabel(role="heading")
        self.show_all_button = button(
            "Show All", lambda: studio.update(hidden_classes=frozenset()), "link"
        )
        self.list = QListWidget()
        self.list.setObjectName("legend")
        self.list.setAccessibleName("Classes")
        self.list.setMouseTracking(True)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSizeAdjustPolicy(QAbstractItemView.SizeAdjustPolicy.AdjustToContents)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setItemDelegate(_Painter(studio, self))
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._show_menu)
        self.list.clicked.connect(lambda index: self._toggle(self.entries[index.row()][0]))
        self.list.doubleClicked.connect(lambda index: self._isolate(self.entries[index.row()][0]))
        top = row(self._title, self.show_all_button)
        top.setStretch(0, 1)
        self._title.setMinimumHeight(_ROW)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(column(top, self.list, spacing=2))
        studio.watch(self._refresh, "pane", "fields", "hidden_classes", "theme")
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.list.currentRow() >= 0:
            self._toggle(self.entries[self.list.currentRow()][0])
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        studio, state = self._studio, self._studio.state
        if state.room is not self._room:
            self._room, self._wanted = state.room, None
            studio.jobs.cancel("legend")
            self._fill(None, [])
        elif kind_of(state.pane.field).sweeps and not (studio.field() or studio.missing()):
            return  # like the pane, it keeps what it shows until the field is there
        fields = look_of(self._studio, state.pane).hiding.fields if state.room else ()
        field = fields[0] if fields else None
        self.setVisible(field is not None)
        self.show_all_button.setVisible(bool(state.hidden_classes))
        self.list.viewport().update()
        if field is not self._wanted:
            self._wanted = field
            self._studio.sweep(
                "legend", lambda: class_entries(field) if field else [], partial(self._fill, field)
            )

    def _fill(self, field: Field | None, entries: list[tuple[str, str, int]]) -> None:
        self._field, self.entries = field, entries
        self.list.clear()
        self._title.setText(field.name if field else "")
        for name, _, count in entries:
            tip = f"{name}: {count:,} points, {count / len(self._studio.state.opened):.1%}"
            item = QListWidgetItem(name, self.list)
            item.setToolTip(plain_tip(f"{tip}\nClick to hide, double-click to show alone"))
        self.list.setFixedHeight(_ROW * len(entries) + 2)

    def _toggle(self, name: str) -> None:
        hidden = self._studio.state.hidden_classes
        alike = {other for other in hidden if is_hidden(name, [other])}
        self._studio.update(hidden_classes=hidden ^ (alike or {name}))

    def _isolate(self, name: str) -> None:
        assert self._field
        self._studio.update(hidden_classes=frozenset(class_names(self._field)) - {name})

    def _select(self, name: str) -> None:
        assert self._field
        assert self._field.classes
        names = self._field.classes.names
        mask = self._field.values == (names.index(name) if name in names else -1)
        self._studio.select(mask, f"{self._field.name.lower()} {name}")

    def _show_menu(self, at: QPoint) -> None:
        if (index := self.list.indexAt(at)).isValid():
            name = self.entries[index.row()][0]
            menu = QMenu(self)
            hidden = is_hidden(name, self._studio.state.hidden_classes)
            menu.addAction("Show" if hidden else "Hide", partial(self._toggle, name))
            menu.addAction("Show Alone", partial(self._isolate, name))
            menu.addAction("Select Its Points", partial(self._select, name))
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self.list.viewport().mapToGlobal(at))


class _Painter(QStyledItemDelegate):
    def __init__(self, studio: Studio, legend: Legend) -> None:
        super().__init__(legend)
        self._studio, self._legend = studio, legend

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(0, _ROW)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        theme = self._studio.state.theme
        name, color, count = self._legend.entries[index.row()]
        hidden = is_hidden(name, self._studio.state.hidden_classes)
        faint = QColor(mix(theme.muted, theme.panel, 0.4))
        area = QRectF(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(mix(theme.panel, theme.text, 0.08)))
            painter.drawRoundedRect(area, 4, 4)
        painter.setPen(QPen(QColor(color if hidden else mix(color, theme.text, 0.2)), 1))
        painter.setBrush(QColor(theme.panel if hidden else color))
        painter.drawRoundedRect(QRectF(area.left() + 2.5, area.top() + 4.5, 11, 11), 2.5, 2.5)
        area.adjust(22, 0, -3, 0)
        middle, figure = Qt.AlignmentFlag.AlignVCenter, f"{count:,}"
        painter.setPen(faint if hidden else QColor(theme.muted))
        painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, figure)
        room = int(area.width()) - option.fontMetrics.horizontalAdvance(figure) - 8
        painter.setPen(faint if hidden else QColor(theme.text))
        painter.drawText(
            area, middle, option.fontMetrics.elidedText(name, Qt.TextElideMode.ElideRight, room)
        )
        painter.restore()
