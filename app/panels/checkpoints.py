"""The shipped and the user's checkpoints, their cards, and the way to put them side by side."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from danet.errors import DanetError
from danet.models.card import SUFFIX, checkpoint_path

from ..services.studio import Studio
from ..state.checkpoints import check_usable, imported_source, shipped, terms_of, titles
from ..state.snapshot import MAX_PANES, without
from ..widgets.card import CardView
from ..widgets.dialogs import ask_what_to_open
from ..widgets.live import PANEL_MARGINS, LivePanel
from ..widgets.parts import button, column, plain_tip, row, scrolling, text_label
from .import_dialog import ask_for_labels

_ROWS_SHOWN = 6


class CheckpointsPanel(LivePanel):
    def __init__(self, studio: Studio, parent: QWidget | None = None) -> None:
        super().__init__(studio, parent, "checkpoints", "compared")
        self._listed: tuple[str, ...] = ()
        self._compared: tuple[str, ...] = ()
        self._ticked: list[str] = []  # in the order of ticking; the first is the baseline

        self._row_height = self.fontMetrics().height() + 12
        self.list = QListWidget()
        self.list.setAccessibleName("Checkpoints")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.currentRowChanged.connect(self._show_current)
        self.list.itemChanged.connect(self._tick)
        self.card = CardView()
        self.compare_button = button("Side by Side", lambda: studio.compare(self._ticked))
        self.compare_button.setToolTip("Differences are taken from the one that was ticked first")
        self.add_action = QAction("Add Checkpoint…", self)
        self.add_action.triggered.connect(self._ask_for_files)
        add_button = button("Add…", self._ask_for_files)
        self.import_action = QAction("Import Labels…", self)
        self.import_action.triggered.connect(lambda: ask_for_labels(studio, self.window()))
        self.import_button = button(
            "Import Another Method’s Labels…", self.import_action.trigger, "link"
        )
        studio.watch(self._enable_import, "room")
        self._enable_import()
        self.remove_button = button("Remove", self._remove)
        self.remove_button.setToolTip("Take it off the list; the file stays")

        buttons = row(self.compare_button, None, add_button, self.remove_button)
        advice = text_label("Tick two to four checkpoints to compare them.", "muted")
        parts = (advice, self.list, buttons, row(self.import_button, None), scrolling(self.card))
        self.setLayout(column(*parts, spacing=8, margins=PANEL_MARGINS))

    def refresh(self) -> None:
        state = self.studio.state
        current = self._current if self._current in state.checkpoints else state.pane.checkpoint
        if state.compared != self._compared:
            self._compared, self._ticked = state.compared, list(state.compared)
        self._listed = state.checkpoints
        self._ticked = [name for name in self._ticked if name in self._listed]
        with QSignalBlocker(self.list):
            self.list.clear()
            for name, title in titles(self._listed).items():
                item = QListWidgetItem(title, self.list)
                item.setToolTip(
                    plain_tip(f"{imported_source(name) or name}\n{terms_of(name)}".strip())
                )
                item.setSizeHint(QSize(0, self._row_height))
                ticked = name in self._ticked
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                if name == current:
                    self.list.setCurrentItem(item)
        rows = min(max(len(self._listed), 2), _ROWS_SHOWN)
        self.list.setFixedHeight(rows * self._row_height + 2 * self.list.frameWidth())
        self._show_current()
        self._show_button()

    def add_files(self, paths: Iterable[Path]) -> None:
        """List and tick each file that holds a checkpoint, and say what is wrong with the rest."""
        self.refresh()
        for path in paths:
            try:
                check_usable(path)
            except DanetError as error:
                self.studio.failed.emit(str(error))
                continue
            by_path = {checkpoint_path(name).resolve(): name for name in shipped()}
            name = by_path.get(path.resolve(), str(path.resolve()))
            if name not in self._ticked and len(self._ticked) < MAX_PANES:
                self._ticked.append(name)
            self.studio.update(checkpoints=tuple(dict.fromkeys((*self._listed, name))))
            self.refresh()
            self.list.setCurrentRow(self._listed.index(name))

    @property
    def _current(self) -> str:
        index = self.list.currentRow()
        return self._listed[index] if index >= 0 else ""

    def _enable_import(self) -> None:
        self.import_action.setEnabled(self.studio.state.room is not None)

    def _ask_for_files(self) -> None:
        filters = f"Checkpoints (*{SUFFIX});;All files (*)"
        self.add_files(ask_what_to_open(self, "Add Checkpoints", filters))

    def _tick(self, item: QListWidgetItem) -> None:
        name = self._listed[self.list.row(item)]
        self._ticked = [other for other in self._ticked if other != name]
        if item.checkState() == Qt.CheckState.Checked:
            self._ticked.append(name)
            self.list.setCurrentItem(item)  # its terms show as it is picked
        self._show_button()

    def _show_current(self) -> None:
        self.card.show_card(self._current)
        mine = self._current and self._current not in shipped()
        self.remove_button.setEnabled(bool(mine) and len(self._listed) > 1)

    def _show_button(self) -> None:
        self.compare_button.setEnabled(2 <= len(self._ticked) <= MAX_PANES)

    def _remove(self) -> None:
        state, gone = self.studio.state, self._current
        kept = tuple(name for name in state.checkpoints if name != gone)
        if gone in state.compared:
            self.studio.jobs.cancel("segment")
        self.studio.update(
            checkpoints=kept,
            class_lists=without(state.class_lists, gone),
            results=without(state.results, gone),
            panes=tuple(
                replace(pane, checkpoint=kept[0]) if pane.checkpoint == gone else pane
                for pane in state.panes
            ),
        )
