"""The status bar: the running job with its Cancel, the selection, and how to use the mouse."""

import math

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from ..services.running import LOADING_NETWORK
from ..services.studio import Studio
from ..widgets.parts import ElidedLabel, boxed, button, row

_HINTS = {
    "orbit": "Drag to turn, right-drag to move, scroll to zoom, click a point to inspect it",
    "box": "Drag a box to select. Shift adds, Ctrl takes away, right-drag moves",
    "lasso": "Draw around points to select. Shift adds, Ctrl takes away, right-drag moves",
    "brush": "Paint over points to select. Shift adds, Ctrl takes away, Shift-right-drag turns",
    "object": "Click an object to select it. Shift adds, Ctrl takes away, drag turns",
    "plane": "Click a flat surface to select it. Shift adds, Ctrl takes away, drag turns",
    "measure": "Click two points to measure between them",
}
_PAINT_HINT = "Ctrl erases, right-drag moves, Shift-right-drag turns, Esc stops labelling"
_SLOW_START = "(The network is still loading; the first start takes longest.)"
_USUAL_START = 6000  # milliseconds
_REMARK_STAYS = 8000  # milliseconds


class StatusBar(QStatusBar):
    def __init__(self, studio: Studio) -> None:
        super().__init__(sizeGripEnabled=False)
        self._studio = studio
        self._remark = ""
        self._remark_timer = QTimer(self, singleShot=True, interval=_REMARK_STAYS)
        self._remark_timer.timeout.connect(self._forget_remark)
        self._slow_start = False
        QTimer.singleShot(_USUAL_START, self, self._explain_slow_start)
        self.text = ElidedLabel(role="muted")
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedWidth(180)
        self.cancel_button = button("Cancel", studio.cancel_job, "link")
        self.clear_button = button("Clear Selection", lambda: studio.select(None), "link")
        parts = (self.text, self.progress, self.cancel_button, self.clear_button)
        layout = row(*parts, spacing=10, margins=(8, 0))
        layout.setStretchFactor(self.text, 1)
        self.addPermanentWidget(boxed(layout), 1)
        self.setFixedHeight(self.fontMetrics().height() + 12)
        studio.jobs.changed.connect(self._refresh)
        studio.noticed.connect(self._show_remark)
        studio.watch(self._forget_remark, "selection", "measured", "tool", "room", "paint")
        self._refresh()

    def _explain_slow_start(self) -> None:
        self._slow_start = True
        self._refresh()

    def _show_remark(self, text: str) -> None:
        self._remark = text
        self._remark_timer.start()
        self._refresh()

    def _forget_remark(self) -> None:
        self._remark = ""
        self._refresh()

    def _refresh(self) -> None:
        state, jobs = self._studio.state, self._studio.jobs.shown
        text = self._remark
        if jobs:
            job = jobs[-1]
            text = (
                f"{job.title}: {job.step[0].lower()}{job.step[1:]}…"
                if job.step
                else f"{job.title}…"
            )
            self.progress.setValue(round(1000 * job.share))
        elif not text and len(state.measured) == 2 and state.tool == "measure":
            start, end = state.opened.positions[list(state.measured)]
            x, y, z = abs(end - start).tolist()
            text = f"{math.hypot(x, y, z):.3f} m apart: {x:.3f} in X, {y:.3f} in Y, {z:.3f} in Z"
        elif not text and state.selection:
            count, share = state.selection.count, state.selection.count / len(state.opened)
            text = f"{count:,} points selected ({share:.1%}): {state.selection.description}"
        if self._slow_start and self._studio.jobs.running(LOADING_NETWORK):
            text = f"{text} {_SLOW_START}".strip()
        hint = _PAINT_HINT if state.painting else _HINTS[state.tool]
        self.text.setText(text or (hint if state.room else ""))
        self.progress.setVisible(bool(jobs))
        self.cancel_button.setVisible(bool(jobs))
        self.clear_button.setVisible(not jobs and state.selection is not None)
