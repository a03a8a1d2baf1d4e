"""The rooms of the open folder, with their scores under the panes' checkpoints."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from danet.analysis.matching import merge_classes
from danet.analysis.scorecard import MEASURES, Scorecard, comparison_table, pool
from danet.analysis.tables import Cell, Percent, Table, cell_text

from ..services.folder_scores import FolderScores
from ..services.studio import Studio
from ..state.checkpoints import titles
from ..widgets.live import PANEL_MARGINS, LivePanel
from ..widgets.parts import Choice, column, row, text_label, tool_button
from ..widgets.saving import export_button, save_table
from ..widgets.style import icon
from ..widgets.table_view import TableView

_POINTS = "points"


def short_names(paths: Sequence[PurePath]) -> list[str]:
    """Each path from the folder that holds them all. Paths on two drives have none."""
    if not paths:
        return []
    top = next((f for f in paths[0].parents if all(p.is_relative_to(f) for p in paths)), None)
    return [str(path.relative_to(top) if top else path) for path in paths]


class RoomsPanel(LivePanel):
    def __init__(self, studio: Studio, parent: QWidget | None = None) -> None:
        super().__init__(studio, parent, "room", "compared", "theme")
        self.scores = FolderScores(studio, self)
        self.scores.changed.connect(self.refresh_if_seen)
        self._asked_for: Path | None = None
        self._segment_it = False
        self._columns: list[tuple[str, str]] = []
        studio.watch(self._room_arrived, "room")
        studio.watch(self._folder_arrived, "folder")
        studio.jobs.changed.connect(self._enable)

        self.previous_action = QAction(icon("chevron-up"), "Previous Room", self)
        self.previous_action.setShortcut(QKeySequence.StandardKey.MoveToPreviousPage)
        self.previous_action.triggered.connect(lambda: self.step(-1))
        self.next_action = QAction(icon("chevron-down"), "Next Room", self)
        self.next_action.setShortcut(QKeySequence.StandardKey.MoveToNextPage)
        self.next_action.triggered.connect(lambda: self.step(1))
        self.export_action = QAction("Export Room Scores…", self)
        self.export_action.triggered.connect(self.export)
        self.score_button = QPushButton()
        self.score_button.clicked.connect(self._score_or_cancel)
        self.table = TableView("Rooms")
        self.table.setSortingEnabled(True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.clicked.connect(self._open_row)
        self.table.activated.connect(self._open_row)
        self.classes = TableView("The rooms together, by class")
        self.classes.setSelectionMode(TableView.SelectionMode.NoSelection)
        self.chooser = Choice("What to list", lambda page: self.refresh())
        self.chooser.offer(enumerate(("By room", "By class")), 0)
        self.chooser.setMinimumContentsLength(8)
        self.note = text_label("", "muted")

        steps = map(tool_button, (self.previous_action, self.next_action))
        top = row(*steps, self.score_button, None, self.chooser, export_button(self.export_action))
        self.setLayout(column(top, self.table, self.classes, self.note, margins=PANEL_MARGINS))
        self._enable()

    @property
    def folder(self) -> tuple[Path, ...]:
        return self.studio.state.folder

    def refresh(self) -> None:
        state = self.studio.state
        self.chooser.setEnabled(bool(self._scored))
        self.table.setVisible(bool(self.folder) and not self._by_class)
        self.classes.setVisible(self._by_class)
        if self._by_class:
            self._show_classes()
        self.note.setText(self._summary())
        self.note.setAlignment(
            Qt.AlignmentFlag.AlignLeft if self.folder else Qt.AlignmentFlag.AlignCenter
        )
        tips = [self.scores.problems.get(path, "") for path in self.folder]
        columns = {title: (name, "miou") for name, title in titles(state.compared).items()}
        if len(columns) == 1:
            columns = {"Points": ("", _POINTS), "mIoU %": (state.baseline, "miou")}
        sorted_by = self.table.horizontalHeader().sortIndicatorSection()
        self.table.show_table(self._table(columns), state.theme, tips=tips)
        self._keep_sorting(sorted_by, [("", "name"), *columns.values()])
        if (current := self._current) in self.folder:
            self.table.setCurrentIndex(self.table.view_index(self.folder.index(current)))
        else:
            self.table.clearSelection()

    def step(self, by: int) -> None:
        """Open the next (1) or previous (-1) room, in the list's order."""
        self.refresh()
        folder = self.folder
        at = self.table.currentIndex().row() + by if self._current in folder else 0
        self._open_row(self.table.model().index(at % len(folder), 0))

    def export(self) -> None:
        if self._by_class:
            save_table(self, comparison_table(self._pooled()), "classes")
            return
        scores = {
            f"{heading} % of {title}": (name, measure)
            for name, title in titles(self.studio.state.compared).items()
            for measure, heading in MEASURES.items()
        }
        save_table(self, self._table({"Points": ("", _POINTS)} | scores), "rooms")

    @property
    def _current(self) -> Path | None:
        """A room that failed to open still counts, so that stepping gets past it."""
        room = self.studio.state.room
        return self._asked_for or (room.scan.path if room else None)

    def _keep_sorting(self, at: int, columns: list[tuple[str, str]]) -> None:
        """By the same checkpoint's score, wherever its column has moved."""
        before, self._columns = self._columns, columns
        header = self.table.horizontalHeader()
        if before != columns and 0 < at < len(before):
            moved = columns.index(before[at]) if before[at] in columns else -1
            self.table.sortByColumn(moved, header.sortIndicatorOrder())

    def _table(self, columns: Mapping[str, tuple[str, str]]) -> Table:
        """Each room's row; `columns` gives each title's checkpoint and measure."""
        folder = self.folder
        suffix = folder[0].suffix if len({path.suffix for path in folder}) == 1 else ""
        rows = []
        for path, name in zip(folder, short_names([p.absolute() for p in folder]), strict=True):
            label = name.removesuffix(suffix)
            cells: list[Cell] = [f"{label} *" if self._trained_on(path) else label]
            for checkpoint, measure in columns.values():
                if measure == _POINTS:
                    cells.append(self.scores.points.get(path))
                elif card := self.scores.scorecards.get((path, checkpoint)):
                    cells.append(Percent(getattr(card.scores, measure)))
                else:
                    cells.append(float("nan") if path in self.scores.problems else None)
            rows.append(cells)
        return Table(("Room", *columns), rows)

    def _trained_on(self, path: Path) -> bool:
        return any((path, name) in self.scores.trained_on for name in self.studio.state.compared)

    @property
    def _scored(self) -> list[Path]:
        """The rooms that every pane's model has a score for, so that totals can be compared."""
        names, known = self.studio.state.compared, self.scores.scorecards
        return [path for path in self.folder if all((path, name) in known for name in names)]

    def _pooled(self) -> dict[str, Scorecard]:
        scored, known = self._scored, self.scores.scorecards
        names = titles(self.studio.state.compared) if scored else {}
        return {
            title: pool([known[path, name] for path in scored]) for name, title in names.items()
        }

    @property
    def _by_class(self) -> bool:
        return self.chooser.currentIndex() == 1 and bool(self._scored)

    def _show_classes(self) -> None:
        pooled = self._pooled()
        table, classes = comparison_table(pooled), merge_classes(c.classes for c in pooled.values())
        colors = dict(zip(classes.names, classes.colors, strict=True))
        swatches = [colors.get(str(cells[0]), "") for cells in table.rows]
        self.classes.show_table(table, self.studio.state.theme, swatches=swatches, bold_row=0)

    def _summary(self) -> str:
        folder = self.folder
        if not folder:
            return "Open a folder of rooms to step through them and score them."
        lines = []
        if pooled := self._pooled():
            totals = ", ".join(
                f"{title} {cell_text(Percent(each.scores.miou))}" for title, each in pooled.items()
            )
            lines.append(
                f"mIoU % of {len(self._scored)} of {len(folder)} rooms together: {totals}."
            )
        if any(map(self._trained_on, folder)):
            lines.append("* A checkpoint was trained on this room, which flatters its score.")
        if problems := [self.scores.problems[p] for p in folder if p in self.scores.problems]:
            lines.append(f"{len(problems)} cannot be scored. {problems[0]}")
        return "\n".join(lines) or "Click a room to open it."

    def _enable(self) -> None:
        for control in (self.previous_action, self.next_action, self.export_action):
            control.setEnabled(bool(self.folder))
        self.score_button.setEnabled(bool(self.folder))
        self.score_button.setText("Cancel" if self.scores.running else "Score All")

    def _score_or_cancel(self) -> None:
        if self.scores.running:
            self.scores.cancel()
        else:
            self.scores.score_all()

    def _open_row(self, index: QModelIndex) -> None:
        state = self.studio.state
        path = self.folder[self.table.table_row(index)]
        is_open = state.room is not None and path == state.room.scan.path
        if path == self._current and (is_open or self.studio.jobs.running("open")):
            return
        if not self.studio.may_leave():
            self.refresh()
            return
        self._asked_for = path
        self._segment_it = bool(state.results) or self.studio.jobs.running("segment")
        self.table.setCurrentIndex(index)
        self.studio.open(path)

    def _folder_arrived(self) -> None:
        self._asked_for = None
        self._enable()

    def _room_arrived(self) -> None:
        """Who steps on from a segmented room wants to see the next one segmented."""
        room, asked_for = self.studio.state.room, self._asked_for
        self._asked_for = None
        if room and room.scan.path == asked_for and self._segment_it:
            self.studio.segment()
        self.refresh_if_seen()
