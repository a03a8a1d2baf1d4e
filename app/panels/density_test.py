"""Runs the density test on the open scan with the panes' checkpoints, and plots it."""

from dataclasses import replace

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from danet.analysis.density_test import DensityCurves, density_test
from danet.analysis.thinning import Thinning
from danet.models.card import Card
from danet.progress import Progress

from ..charts.plan import ChartPlan
from ..charts.view import ChartView
from ..services.running import model_of, options_of
from ..services.studio import Studio
from ..state.checkpoints import card_of, for_shapes, imported_source, titles
from ..state.scoring import replaced, scored_model
from ..state.snapshot import State, labelled_scan
from ..widgets.live import PANEL_MARGINS, LivePanel
from ..widgets.parts import Choice, button, column, row, text_label
from ..widgets.saving import export_button

_JOB = "density test"
_WAYS = {Thinning.UNIFORM: "Thin uniformly", Thinning.RANGE: "Thin with range"}


class DensityTestPanel(LivePanel):
    def __init__(self, studio: Studio, parent: QWidget | None = None) -> None:
        super().__init__(studio, parent, "compared")
        self.curves: dict[Thinning, DensityCurves] = {}
        self._cards: dict[str, Card | None] = {}  # of the checkpoints that were tested
        studio.jobs.changed.connect(self._show_button)

        self.thinning = Thinning.UNIFORM
        self.chooser = Choice("How to thin", self._choose)
        self.chooser.offer(_WAYS.items(), self.thinning)
        self.run_button = button("Run", self._run_or_cancel)
        self.export_action = QAction("Export Density Test…", self, enabled=False)
        self.export_action.triggered.connect(self.export)
        self.view = ChartView(studio)
        # After the view, which empties itself.
        studio.watch(self._forget, "room", "truth", "thorough")
        studio.watch(self._forget_replaced, "results")
        self.note = text_label("", "muted")

        top = row(self.chooser, self.run_button, export_button(self.export_action))
        top.setStretch(0, 1)
        layout = column(top, self.note, self.view, margins=PANEL_MARGINS)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        state = self.studio.state
        names = ", ".join(titles(_tested(state)).values())
        lost = "at random" if self.thinning is Thinning.UNIFORM else "far from a corner first"
        self.note.setText(f"Reruns {names} as the points are halved six times, dropped {lost}.")
        self.chooser.setEnabled(not state.of_shapes)
        if state.of_shapes:
            self.thinning = Thinning.UNIFORM
            self.chooser.offer(_WAYS.items(), self.thinning)
            self.note.setText(f"Reruns {names} on 1,024 down to 64 points, drawn at random.")
        if not names:
            self.note.setText("Imported labels cannot be made again from fewer points.")
        self._show_button()
        if curves := self.curves.get(self.thinning):
            from ..charts.curves import DensityPlot

            self.view.show_plan(lambda look_up: ChartPlan(DensityPlot, (curves,)))
        else:
            self.view.show_message(
                "Click Run to see how well each checkpoint does with fewer points."
                if state.room
                else "Open a scan first."
            )

    def export(self) -> None:
        self.refresh()
        self.view.export(f"density-test-{self.thinning}")

    def _choose(self, thinning: Thinning) -> None:
        self.thinning = thinning
        self.refresh()

    def _show_button(self) -> None:
        self.run_button.setText("Cancel" if self.studio.jobs.running(_JOB) else "Run")
        self.export_action.setEnabled(self.thinning in self.curves)
        self.run_button.setEnabled(bool(self.studio.state.room and _tested(self.studio.state)))

    def _run_or_cancel(self) -> None:
        if self.studio.jobs.running(_JOB):
            self.studio.jobs.cancel(_JOB)
            return
        self._forget_replaced()
        state, thinning = self.studio.state, self.thinning
        self._cards |= {name: card_of(name) for name in _tested(state)}

        def run(progress: Progress) -> DensityCurves:
            room = state.opened
            models = [
                scored_model(model_of(state, name), state.vocabulary, room.scan)
                for name in _tested(state)
            ]
            # The window's warning stands beside the result.
            options = replace(options_of(state, room.orientation), even_if_no_room=True)
            return density_test(labelled_scan(state), models, thinning, options, progress=progress)

        self.studio.jobs.start(_JOB, run, self._keep, title="Density test")

    def _keep(self, curves: DensityCurves) -> None:
        self.curves[curves.thinning] = curves
        self.refresh_if_seen()

    def _forget_replaced(self) -> None:
        if replaced(self._cards):
            self._forget()

    def _forget(self) -> None:
        self.curves.clear()
        self._cards.clear()
        self.studio.jobs.cancel(_JOB)
        self.refresh_if_seen()


def _tested(state: State) -> list[str]:
    """Those that can be run again, and share the measure that the panel is laid out for."""
    rerun = (name for name in state.compared if not imported_source(name))
    return [name for name in rerun if for_shapes(name) == state.of_shapes]
