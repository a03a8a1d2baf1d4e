"""The active pane's classes in groups. A click hides one; a double click isolates it."""

from collections.abc import Collection
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from danet.data.classes import OTHER_GROUP, grouped
from danet.data.fields import Field

from ..services.studio import Studio
from ..state.look import class_entries, class_names, is_hidden
from ..widgets.parts import ElidedLabel, button, column, row
from .legend_list import ROW, LegendList, Line


class Legend(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._field: Field | None = None
        self.entries: list[tuple[str, str, int]] = []
        self._title = ElidedLabel(role="heading")
        self.show_all_button = button(
            "Show All", lambda: studio.update(hidden_classes=frozenset()), "link"
        )
        self.list = LegendList(studio)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._show_menu)
        self.list.clicked.connect(lambda index: self._toggle(self.list.lines[index.row()]))
        self.list.doubleClicked.connect(lambda index: self._isolate(self.list.lines[index.row()]))
        top = row(self._title, self.show_all_button)
        top.setStretch(0, 1)
        self._title.setFixedHeight(ROW)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        policy.setVerticalStretch(1)  # it takes what is left of the sidebar
        self.setSizePolicy(policy)
        self.setLayout(column(top, self.list, spacing=2))
        studio.watch(self._refresh, "pane", "fields", "hidden_classes", "theme")
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.list.currentRow() >= 0:
            self._toggle(self.list.lines[self.list.currentRow()])
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        state = self._studio.state
        fields = self._studio.fields.look(state.pane).hiding.fields if state.room else ()
        field = fields[0] if fields else None
        self.setVisible(field is not None)
        self.show_all_button.setVisible(bool(state.hidden_classes))
        self.list.viewport().update()
        if field is not self._field:
            self._fill(field)

    def _fill(self, field: Field | None) -> None:
        self._field, self.entries = field, class_entries(field) if field else []
        self._title.setText(field.name if field else "")
        lines = [Line(name, color, count, (name,)) for name, color, count in self.entries]
        self.list.show_lines(_under_headings(lines) if self._is_grouped else lines)

    @property
    def _is_grouped(self) -> bool:
        names = class_names(self._field) if self._field else ()
        return any(group != OTHER_GROUP for group in grouped(names))

    def _every_name(self) -> set[str]:
        """A room's classes are hidden in all panes, and some may have more of them than this."""
        assert self._field
        names, state = set(class_names(self._field)), self._studio.state
        if self._is_grouped:
            names.update(*(result.classes.names for result in state.results.values()))
            names.update(class_names(state.truth) if state.truth else ())
        return names

    def _names_of(self, line: Line) -> Collection[str]:
        if not line.is_heading:
            return line.classes
        return grouped(self._every_name())[line.title]

    def _toggle(self, line: Line) -> None:
        hidden, names = self._studio.state.hidden_classes, self._names_of(line)
        if line.is_hidden(hidden):
            self._studio.update(hidden_classes=_without(hidden, names))
        else:
            self._studio.update(hidden_classes=hidden.union(names))

    def _isolate(self, line: Line) -> None:
        self._studio.update(hidden_classes=_without(self._every_name(), self._names_of(line)))

    def _select(self, line: Line) -> None:
        assert self._field
        chosen = np.isin(class_names(self._field), line.classes)
        description = f"{self._field.name.lower()} {line.title}"
        self._studio.select(chosen.take(self._field.values), description)

    def _show_menu(self, at: QPoint) -> None:
        if (index := self.list.indexAt(at)).isValid():
            line = self.list.lines[index.row()]
            menu = QMenu(self)
            hidden = line.is_hidden(self._studio.state.hidden_classes)
            menu.addAction("Show" if hidden else "Hide", partial(self._toggle, line))
            menu.addAction("Show Alone", partial(self._isolate, line))
            menu.addAction("Select Its Points", partial(self._select, line))
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self.list.viewport().mapToGlobal(at))


def _under_headings(lines: list[Line]) -> list[Line]:
    listed = []
    for group, names in grouped(line.title for line in lines).items():
        members = [line for line in lines if line.title in names]
        listed += [Line(group, "", sum(line.points for line in members), tuple(names)), *members]
    return listed


def _without(names: Collection[str], others: Collection[str]) -> frozenset[str]:
    return frozenset(name for name in names if not is_hidden(name, others))
