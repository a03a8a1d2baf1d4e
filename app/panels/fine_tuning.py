"""Starts a fine-tuning run, shows its curve, and opens the result beside its parent."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QProgressBar

from danet.analysis.matching import distinct
from danet.card import SUFFIX
from danet.training.watch import Watch

from ..charts.catalogue import Recipe
from ..charts.view import ChartView
from ..state.checkpoints import checkpoint_title, classifies, terms_of
from ..state.studio import Studio
from ..state.tuning import fine_tune
from .card import CheckpointChoice
from .dialogs import ask_what_to_open, ask_where_to_save, scan_filters
from .live import LivePanel
from .widgets import Choice, ElidedLabel, boxed, button, column, plain_tip, row, text_label

JOB = "fine-tune"  # without a title: the status bar stays free for the viewer
_REDRAW_EVERY = 1000  # milliseconds
_MEASURES = {"loss": "Loss", "accuracy": "Accuracy"}


class FineTuningPanel(LivePanel):
    finished = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, None, "checkpoints", "pane", "truth")
        self.others: list[Path] = []
        self.watch = Watch()
        self._parent, self._title, self._measure, self._outcome = "", "", "loss", ""
        self.parent_choice = CheckpointChoice(self._choose_parent)
        self._terms = text_label(role="note")
        self.minutes = QDoubleSpinBox(decimals=1, suffix=" min")
        self.minutes.setRange(0.5, 1440)
        self.minutes.setValue(3)
        self.sources = ElidedLabel()
        self.add_button = button("Add Scans or Workspaces…", self._ask_for_scans, "link")
        self._clear_button = button("Clear", partial(self._set_others, []), "link")
        form = QFormLayout(horizontalSpacing=10, verticalSpacing=4)
        form.setContentsMargins(0, 0, 0, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("Start from", self.parent_choice)
        form.addRow(self._terms)
        form.addRow("Time", self.minutes)
        form.addRow("Learn from", self.sources)
        form.addRow("", row(self.add_button, self._clear_button, None))
        self._settings = boxed(form)

        self.start_button = button("Fine-tune…", self.start)
        self.stop_button = button("Stop and Keep", self._stop)
        self.stop_button.setToolTip("End after this step, and save what it has learned so far")
        self.cancel_button = button("Discard", self._cancel)
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setAccessibleName("Fine-tuning")
        self.report = text_label(role="note")
        self._measure_choice = Choice("Curve", self._choose_measure)
        self._measure_choice.offer(_MEASURES.items(), self._measure)
        self._measure_choice.setMinimumContentsLength(7)
        self.view = ChartView(studio)
        buttons = (self.start_button, self.stop_button, self.cancel_button)
        controls = row(*buttons, None, self._measure_choice)
        layout = column(self._settings, controls, self.progress, self.report, self.view)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)
        self.start_button.hide()
        self._timer = QTimer(self, interval=_REDRAW_EVERY)
        self._timer.timeout.connect(self.refresh_if_seen)

    @property
    def running(self) -> bool:
        return self.studio.jobs.running(JOB)

    def refresh(self) -> None:
        state, job = self.studio.state, self.studio.jobs.find(JOB)
        parents = [name for name in state.checkpoints if not classifies(name)]
        wanted = (self._parent, state.pane.checkpoint, *parents)
        parent = next((name for name in wanted if name in parents), "")
        self.parent_choice.offer_checkpoints(parents, parent)
        self._terms.setText(terms_of(parent))
        sources = []
        if state.truth:
            count = np.count_nonzero(state.truth.values >= 0)
            sources.append(f"{count:,} labelled points")
        if self.others:
            sources.append(f"{len(self.others)} other file{'s' * (len(self.others) > 1)}")
        self.sources.setText(", ".join(sources) or "Nothing yet: correct some points")
        self.sources.setToolTip(plain_tip("\n".join(path.name for path in self.others)))
        self._clear_button.setVisible(bool(self.others))

        self._settings.setEnabled(job is None)
        if job:  # hide before showing: all three at once would widen the dock
            self.start_button.hide()
        self.start_button.setEnabled(bool(sources and parent))
        for control in (self.stop_button, self.cancel_button, self.progress):
            control.setVisible(job is not None)
        self.start_button.setVisible(job is None)
        self.stop_button.setEnabled(bool(self.watch.history) and not self.watch.finishing)
        self.progress.setValue(round(1000 * job.share) if job else 0)
        self.report.setText(job.step or "Starting…" if job else self._outcome)
        curve = self.watch.curve
        self._measure_choice.setVisible(len(curve) > 1)
        if len(curve) > 1:
            arguments = ({self._title: curve}, self._measure)
            self.view.show_recipe(lambda look_up: Recipe("curves.learning", arguments))
        else:
            self.view.show_message(
                "" if job else "The new checkpoint will open beside the one that it started from."
            )

    def start(self) -> None:
        self.refresh()
        state = self.studio.state
        listed = map(checkpoint_title, state.checkpoints)
        name = distinct([*listed, f"{state.opened.scan.name}-tuned"])[-1]
        output = ask_where_to_save(self, "Save the New Checkpoint", name, {"Checkpoint": SUFFIX})
        if output is None:
            return
        parent = str(self.parent_choice.values[self.parent_choice.currentIndex()])
        self._parent, self._title, self.watch = parent, checkpoint_title(str(output)), Watch()
        settings = (parent, tuple(self.others), output, self.minutes.value(), self.watch)
        self.studio.jobs.start(
            JOB,
            partial(fine_tune, self.studio.state, *settings),
            lambda _: self._show_result(parent, str(output.resolve())),
            failed=self._fail,
        )
        self._timer.start()
        self.refresh()

    def _show_result(self, parent: str, child: str) -> None:
        studio, state = self.studio, self.studio.state
        self._end(f"Saved {child} after {len(self.watch.history):,} steps.")
        self._parent = ""
        studio.update(
            checkpoints=tuple(dict.fromkeys((*state.checkpoints, parent, child))),
            results={name: result for name, result in state.results.items() if name != child},
            paint=None,
            tool="orbit",
        )
        studio.compare([parent, child])
        studio.update(active_pane=1)
        self.finished.emit()

    def _fail(self, message: str) -> None:
        self._end("It failed, and nothing was saved.")
        self.studio.failed.emit(message)

    def _stop(self) -> None:
        self.watch.finish()
        self.refresh()

    def _cancel(self) -> None:
        self.studio.jobs.cancel(JOB)
        self.watch = Watch()
        self._end("Discarded.")

    def _end(self, outcome: str) -> None:
        self._outcome = outcome
        self._timer.stop()
        self.refresh_if_seen()

    def _choose_parent(self, checkpoint: str) -> None:
        self._parent = checkpoint
        self.refresh()

    def _choose_measure(self, measure: str) -> None:
        self._measure = measure
        self.refresh()

    def _ask_for_scans(self) -> None:
        added = ask_what_to_open(self, "Add Labelled Scans or Workspaces", scan_filters())
        self._set_others([*self.others, *added])

    def _set_others(self, paths: list[Path]) -> None:
        self.others = list(dict.fromkeys(paths))
        self.refresh()
