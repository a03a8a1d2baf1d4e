"""Starts a fine-tuning run, shows its curve, and opens the result beside its parent."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QProgressBar

from danet.data.names import distinct
from danet.errors import DanetError
from danet.models.card import SUFFIX
from danet.training.watch import Watch

from ..charts.plan import ChartPlan
from ..charts.view import ChartView
from ..services.fine_tuning import (
    OtherRunError,
    check_output,
    drop_unfinished_run,
    fine_tune,
    unfinished_run,
)
from ..services.studio import Studio
from ..state.checkpoints import checkpoint_title, for_shapes, imported_source, terms_of
from ..state.snapshot import State, without
from ..widgets.card import CheckpointChoice
from ..widgets.dialogs import Answer, ask, ask_what_to_open, ask_where_to_save, scan_filters
from ..widgets.live import LivePanel
from ..widgets.parts import Choice, ElidedLabel, boxed, button, column, plain_tip, row, text_label

if TYPE_CHECKING:
    from danet.models.checkpoint import UnsavedCheckpoint

JOB = "fine-tune"  # without a title: the status bar stays free for the viewer
_REDRAW_EVERY = 1000  # milliseconds
_MEASURES = {"loss": "Loss", "accuracy": "Accuracy"}


class FineTuningPanel(LivePanel):
    finished = Signal()
    needs_saving = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, None, "checkpoints", "pane", "truth")
        self.others: list[Path] = []
        self.watch = Watch()
        self.unsaved: UnsavedCheckpoint | None = None  # a result that could not be written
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
        self.save_button = button("Save As…", self._save_elsewhere)
        self.cancel_button = button("Discard", self._cancel)
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setAccessibleName("Fine-tuning")
        self.report = text_label(role="note")
        self._measure_choice = Choice("Curve", self._choose_measure)
        self._measure_choice.offer(_MEASURES.items(), self._measure)
        self._measure_choice.setMinimumContentsLength(7)
        self.view = ChartView(studio)
        buttons = (self.start_button, self.stop_button, self.save_button, self.cancel_button)
        controls = row(*buttons, None, self._measure_choice)
        layout = column(self._settings, controls, self.progress, self.report, self.view)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)
        self.start_button.hide()
        self.save_button.hide()
        self._timer = QTimer(self, interval=_REDRAW_EVERY)
        self._timer.timeout.connect(self.refresh_if_seen)

    @property
    def running(self) -> bool:
        return self.studio.jobs.running(JOB)

    def may_close(self) -> bool:
        """Whether no run would be lost, or the user gives it up."""
        if not (self.running or self.unsaved):
            return True
        stage = "is still running" if self.running else "has not been saved"
        text = f"Fine-tuning {stage}. Discard what it has learned?"
        return ask(self.window(), text, Answer.Discard, Answer.Cancel) == Answer.Discard

    def refresh(self) -> None:
        state, job = self.studio.state, self.studio.jobs.find(JOB)
        parents = [
            name for name in state.checkpoints if not (for_shapes(name) or imported_source(name))
        ]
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

        is_free = job is None and self.unsaved is None
        self._settings.setEnabled(is_free)
        self.start_button.setEnabled(bool(sources and parent))
        shown = {
            self.start_button: is_free,
            self.stop_button: job is not None,
            self.save_button: self.unsaved is not None,
            self.cancel_button: not is_free,
            self.progress: job is not None,
        }
        # Hide before showing: all the buttons at once would widen the dock.
        for control in sorted(shown, key=shown.__getitem__):
            control.setVisible(shown[control])
        self.stop_button.setEnabled(bool(self.watch.history) and not self.watch.finishing)
        self.progress.setValue(round(1000 * job.share) if job else 0)
        self.report.setText(job.step or "Starting…" if job else self._outcome)
        curve = self.watch.curve
        self._measure_choice.setVisible(len(curve) > 1)
        if len(curve) > 1:
            from ..charts.curves import learning

            arguments = ({self._title: curve}, self._measure)
            self.view.show_plan(lambda look_up: ChartPlan(learning, arguments))
        else:
            self.view.show_message(
                "" if job else "The new checkpoint will open beside the one that it started from."
            )

    def start(self) -> None:
        self.refresh()
        state = self.studio.state
        listed = map(checkpoint_title, state.checkpoints)
        name = distinct([*listed, f"{state.opened.scan.name}-tuned"])[-1]
        if output := self._ask_for_output(name):
            self._parent = str(self.parent_choice.values[self.parent_choice.currentIndex()])
            self._run(self.studio.state, output)

    def _ask_for_output(self, name: str) -> Path | None:
        return ask_where_to_save(self, "Save the New Checkpoint", name, {"Checkpoint": SUFFIX})

    def _run(self, state: State, output: Path) -> None:
        def end(outcome: "UnsavedCheckpoint | OtherRunError | None") -> None:
            if outcome is None:
                self._show_result(output)
            elif isinstance(outcome, OtherRunError):
                self._end("")
                if self._may_start_anew(output):
                    self._run(state, output)
            else:
                self.unsaved = outcome
                self._offer_another_place(str(outcome))

        self._title, self.watch = checkpoint_title(str(output)), Watch()
        settings = (self._parent, tuple(self.others), output, self.minutes.value(), self.watch)
        self.studio.saving.emit()
        if unfinished_run(output).exists():
            self.studio.noticed.emit(f"Going on with the unfinished run of {output.name}")
        self.studio.jobs.start(JOB, partial(fine_tune, state, *settings), end, failed=self._fail)
        self._timer.start()
        self.refresh()

    def _may_start_anew(self, output: Path) -> bool:
        path = unfinished_run(output)
        text = (
            f"The unfinished run {path.name} cannot go on: it had other labels or settings, or it "
            "is damaged. Discard it and start anew?"
        )
        if ask(self, text, Answer.Discard, Answer.Cancel) != Answer.Discard:
            return False
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            self.studio.failed.emit(f"{path}: it cannot be removed ({error.strerror})")
            return False
        return True

    def _offer_another_place(self, message: str) -> None:
        self._end("It has finished, but is not saved yet. Save it somewhere else.")
        self.studio.failed.emit(message)
        self.needs_saving.emit()

    def _save_elsewhere(self) -> None:
        assert self.unsaved
        if (output := self._ask_for_output(self._title)) is None:
            return
        self.studio.saving.emit()
        try:
            check_output(output, self._parent)
            self.unsaved.checkpoint.save(output)
        except DanetError as error:
            self._offer_another_place(str(error))
            return
        self._drop_unsaved()
        self._show_result(output)

    def _drop_unsaved(self) -> None:
        if self.unsaved:
            drop_unfinished_run(Path(self.unsaved.path))
        self.unsaved = None

    def _show_result(self, output: Path) -> None:
        parent, child = self._parent, str(output.resolve())
        studio, state = self.studio, self.studio.state
        self._end(f"Saved {child} after {len(self.watch.history):,} steps.")
        self._parent = ""
        studio.update(
            checkpoints=tuple(dict.fromkeys((*state.checkpoints, parent, child))),
            results=without(state.results, child),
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
        self._drop_unsaved()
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
