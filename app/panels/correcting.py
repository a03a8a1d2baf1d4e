"""The tools and classes to correct labels with."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLabel, QPushButton

from danet.analysis.tables import Table

from ..services.editor import palette
from ..services.studio import Studio
from ..state.snapshot import BRUSH_SIZES
from ..widgets.live import LivePanel
from ..widgets.parts import LogSlider, button, column, row, text_label, tool_button
from ..widgets.table_view import TableView

CLASS_KEYS = tuple(f"{modifier}{digit}" for modifier in ("", "Alt+") for digit in "1234567890")
_TOOLS = {
    "Lasso Select": "Lasso",
    "Brush": "Brush",
    "Grow over Object": "Object",
    "Grow over Plane": "Plane",
}


class CorrectingPanel(LivePanel):
    def __init__(self, studio: Studio, actions: Mapping[str, QAction]) -> None:
        watched = ("corrections", "results", "pane", "paint", "selection", "theme", "underlay")
        super().__init__(studio, None, *watched, "tool", "brush")
        studio.editor.saved.connect(self.refresh_if_seen)
        self._names: tuple[str, ...] = ()
        self._listed: object = None
        self.tools = {short: tool_button(actions[title]) for title, short in _TOOLS.items()}
        for title, short in _TOOLS.items():
            actions[title].setIconText(short)
            self.tools[short].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._brush = LogSlider("Brush size", BRUSH_SIZES, lambda to: studio.update(brush=to))
        brush = row(QLabel("Brush size"), self._brush)
        brush.setStretchFactor(self._brush, 1)
        self.advice, self.summary = text_label(role="note"), text_label(role="note")
        self.table = TableView("Classes to label with")
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.clicked.connect(self._choose)
        self.underlay = QCheckBox("Colour under labels")
        self.underlay.clicked.connect(lambda on: studio.update(underlay=on))
        self.next_button = _button_for(actions["Next Doubtful Region"], "Next Doubtful Region")
        self.add_button = _button_for(actions["New Class…"], "New Class…")
        self.change_button = _button_for(actions["Rename or Recolour Class…"], "Change…")
        history = (tool_button(actions[title]) for title in ("Undo", "Redo"))
        layout = column(
            row(*self.tools.values(), None, spacing=2),
            brush,
            self.advice,
            self.table,
            row(self.add_button, self.change_button, None, *history),
            row(self.next_button, None, self.underlay),
            self.summary,
        )
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        state = self.studio.state
        if state.room is None:
            return
        classes, corrections = palette(state), state.corrections
        if (listed := (classes, corrections.revision, state.theme)) != self._listed:
            self._listed, self._names = listed, classes.names
            keys = (*CLASS_KEYS, *[""] * len(classes))
            counts = [count or None for count in corrections.counts(classes).tolist()]
            rows = list(zip(classes.names, keys, counts, strict=False))
            table = Table(("Class", "Key", "Corrected"), rows)
            self.table.show_table(table, state.theme, swatches=classes.colors)
        if state.paint in self._names:
            self.table.setCurrentIndex(self.table.view_index(self._names.index(state.paint)))
        else:
            self.table.clearSelection()
        self._brush.show_number(state.brush)
        self.underlay.setChecked(state.underlay)
        self.underlay.setEnabled(state.room.scan.colors is not None)
        if state.selection:
            self.advice.setText("Click a class, or press its key, to give it to the selection.")
        elif state.painting:
            self.advice.setText("The tools now label. With Ctrl they erase, and Esc stops.")
        else:
            self.advice.setText("Pick a class and paint with it, or select points first.")
        count = len(corrections.points)
        unsaved = ", not saved yet" if self.studio.editor.unsaved else ""
        self.summary.setText(f"{f'{count:,}' if count else 'No'} points corrected{unsaved}.")

    def _choose(self, index: QModelIndex) -> None:
        self.studio.editor.choose(self._names[self.table.table_row(index)])
        self.refresh()


def _button_for(action: QAction, text: str) -> QPushButton:
    made = button(text, action.trigger)
    made.setToolTip(action.toolTip())
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made
