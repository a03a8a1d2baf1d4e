"""The panes' checkpoints in numbers: scores with differences, and agreement."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from danet.analysis.comparison import Comparison, Entry
from danet.analysis.scorecard import MEASURES

from ..charts.view import ChartView
from ..services.studio import Studio
from ..state.checkpoints import card_of, checkpoint_title, for_shapes, titles
from ..state.scoring import scored_result
from ..state.shapes import probability_table
from ..state.snapshot import State, labelled_scan
from ..widgets.live import PANEL_MARGINS, LivePanel
from ..widgets.parts import Choice, column, row, text_label
from ..widgets.saving import export_button, save_table
from ..widgets.table_view import TableView

_CLASSES, _AGREEMENT = range(2)
_JOB = "comparison"


class ComparisonPanel(LivePanel):
    def __init__(self, studio: Studio, parent: QWidget | None = None) -> None:
        watched = ("room", "truth", "vocabulary", "results", "compared", "theme")
        super().__init__(studio, parent, *watched, "selection")
        self.comparison: Comparison | None = None
        self._inputs: object = None
        self._checkpoints: list[str] = []
        self._pair = (0, 1)
        self._had_truth = True
        studio.watch(self._drop_old_room, "room")

        self.chooser = Choice("What to compare", lambda page: self._show_page())
        self.chooser.offer(enumerate(("By class", "Agreement")), _CLASSES)
        self.export_action = QAction("Export Comparison…", self)
        self.export_action.triggered.connect(self.export)
        self.table = TableView("Comparison by class")
        self.table.clicked.connect(self._select_row)
        self.table.activated.connect(self._select_row)
        self.pairs = TableView("Agreement of each pair")
        self.pairs.setSelectionBehavior(TableView.SelectionBehavior.SelectItems)
        self.pairs.clicked.connect(self._select_pair)
        self.pairs.activated.connect(self._select_pair)
        self.matrix = ChartView(studio)
        self.note, self.caution = text_label("", "muted"), text_label("", "warning")

        top = row(self.chooser, export_button(self.export_action))
        parts = (top, self.table, self.pairs, self.matrix, self.caution, self.note)
        self.setLayout(column(*parts, margins=PANEL_MARGINS))

    def refresh(self) -> None:
        state = self.studio.state
        if not state.selection or state.selection.source is not self:
            self.table.clearSelection()
            self.pairs.clearSelection()
        results = [state.results.get(name) for name in state.compared]
        inputs = (state.room, state.truth, state.vocabulary, state.compared, results, state.theme)
        if inputs == self._inputs:
            return
        self._inputs = inputs
        checkpoints = [
            name for name in state.compared if name in state.results and not for_shapes(name)
        ]
        self.studio.jobs.start(
            _JOB, lambda _: _comparison(state, checkpoints), partial(self._show, checkpoints)
        )

    def _show(self, checkpoints: list[str], comparison: Comparison | None) -> None:
        state, self.comparison = self.studio.state, comparison
        if checkpoints != self._checkpoints:
            self._checkpoints, self._pair = checkpoints, (0, 1)
        if self.comparison:
            self._fill(self.comparison)
        elif self._of_shapes:
            table, colors = probability_table(state)
            self.table.show_table(table, state.theme, swatches=colors)
        self._show_page()

    def export(self) -> None:
        self.refresh()
        self.studio.jobs.finish(_JOB)
        if self._of_shapes:
            save_table(self, self.table.table, "classes")
        elif self.comparison is None:
            self.studio.failed.emit(f"There is no comparison to export. {self.note.text()}")
        elif self._page == _AGREEMENT:
            self.matrix.export("agreement")
        else:
            save_table(self, self.comparison.table(), "comparison")

    @property
    def _of_shapes(self) -> bool:
        state = self.studio.state
        return (
            self.comparison is None
            and state.of_shapes
            and not state.results.keys().isdisjoint(state.compared)
        )

    @property
    def _page(self) -> int:
        return self.chooser.currentIndex() if len(self._checkpoints) > 1 else _CLASSES

    def _drop_old_room(self) -> None:
        self.studio.jobs.cancel(_JOB)
        self._inputs = None
        self._show([], None)
        self.refresh_if_seen()

    def _fill(self, comparison: Comparison) -> None:
        theme, table = self.studio.state.theme, comparison.table()
        classes, colors = comparison.class_rows, comparison.classes.colors
        swatches = [colors[classes[at]] if at in classes else "" for at in range(len(table.rows))]
        bold_row = 0 if comparison.has_truth else None
        self.table.show_table(table, theme, swatches=swatches, bold_row=bold_row)
        self.pairs.show_table(comparison.agreement_table(), theme)
        rows = (
            self.pairs.verticalHeader().length() + self.pairs.horizontalHeader().sizeHint().height()
        )
        self.pairs.setFixedHeight(rows + self.pairs.rowHeight(0) // 2 + 2 * self.pairs.frameWidth())
        if comparison.has_truth != self._had_truth:
            self._had_truth = comparison.has_truth
            self.chooser.setCurrentIndex(_CLASSES if comparison.has_truth else _AGREEMENT)

    def _show_page(self) -> None:
        agreement = self._page == _AGREEMENT
        self.chooser.setEnabled(len(self._checkpoints) > 1)
        filled = bool(self.comparison) or self._of_shapes
        self.table.setVisible(filled and not agreement)
        self.pairs.setVisible(agreement)
        self.matrix.setVisible(agreement)
        basis = self.comparison.basis if self.comparison else ()
        self.note.setText(" ".join([*basis, self._advice()]))
        self.caution.setText("\n".join(self.comparison.notes if self.comparison else ()))
        self.caution.setVisible(bool(self.caution.text()) and not agreement)
        self.note.setVisible(not agreement)
        self.note.setAlignment(
            Qt.AlignmentFlag.AlignLeft if filled else Qt.AlignmentFlag.AlignCenter
        )
        if agreement:
            from ..charts.catalogue import agreement_plan

            first, second = (self._checkpoints[i] for i in self._pair)
            self.matrix.show_plan(lambda look_up: agreement_plan(self.studio.state, first, second))

    def _advice(self) -> str:
        state = self.studio.state
        waiting = [t for name, t in titles(state.compared).items() if name not in state.results]
        if state.room is None:
            return "Open a scan first."
        if waiting:
            return f"No result yet from {', '.join(waiting)}. Click {state.run_verb}."
        if len(state.compared) == 1:
            return "To compare, tick two or more under Checkpoints, or import labels there."
        baseline = checkpoint_title(state.baseline)
        if self._of_shapes:
            return f"Differences are from {baseline}."
        if any(map(for_shapes, state.compared)):
            return "A checkpoint that classifies shapes is left out of a comparison of rooms."
        return f"Differences are from {baseline}. Click a row to see its points."

    def _select_row(self, index: QModelIndex) -> None:
        comparison, at = self.comparison, self.table.table_row(index)
        if comparison is None:  # a shape's classes have no points
            return
        label, title = comparison.class_rows.get(at), comparison.table().rows[at][0]
        if label is not None:
            where = "in the truth" if comparison.is_true(label) else "by any checkpoint"
            self._select(comparison.points_of_class(label), f"{title} {where}")
        elif title in MEASURES.values():
            # Columns run: titles, the baseline, then each other entry and its difference.
            entry = index.column() // 2
            predicted, truth = comparison.predictions[entry], comparison.truth
            name = comparison.entries[entry].name
            self._select((predicted != truth) & (truth >= 0), f"errors of {name}")
        elif title == "Agreement":
            self._select(comparison.disagrees, "the checkpoints disagree")
        else:
            self.table.clearSelection()

    def _select_pair(self, index: QModelIndex) -> None:
        comparison, pair = self.comparison, (self.pairs.table_row(index), index.column() - 1)
        assert comparison
        if pair[1] < 0 or pair[0] == pair[1]:
            self.pairs.clearSelection()
            return
        self._pair = pair
        self._show_page()
        names = " and ".join(comparison.entries[i].name for i in pair)
        self._select(comparison.differ(*pair), f"{names} disagree")

    def _select(self, mask: np.ndarray, description: str) -> None:
        self.studio.select(mask, description, self)


def _comparison(state: State, checkpoints: list[str]) -> Comparison | None:
    if not checkpoints:
        return None
    entries = [
        Entry(title, scored_result(state, name), card_of(name))
        for name, title in titles(checkpoints).items()
    ]
    comparison = Comparison(labelled_scan(state), entries)
    _ = comparison.table(), comparison.notes  # it counts when first asked, and keeps the counts
    return comparison
