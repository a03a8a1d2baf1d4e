"""A chart, or the reason why there is none, linked both ways with the selection."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from danet.data.fields import Field
from danet.errors import DanetError

from ..services.studio import Studio
from ..state.snapshot import Selection
from ..widgets.live import LivePanel
from ..widgets.parts import ElidedLabel, column, text_label
from ..widgets.saving import save_as
from .plan import FIGURE_SUFFIXES, ChartPlan, LookUp

if TYPE_CHECKING:
    from .canvas import ChartCanvas
    from .chart import Cells, Chart

    _Counted = tuple[Chart, np.ndarray | None] | DanetError


class _Computing(Exception):
    """A field that the chart needs is on its way."""


class ChartView(LivePanel):
    def __init__(self, studio: Studio, parent: QWidget | None = None) -> None:
        super().__init__(studio, parent, "selection", "theme")
        studio.watch(self._drop_old_room, "room")
        self.chart: Chart | None = None
        self.canvas: ChartCanvas | None = None
        self._plan: ChartPlan | None = None  # the chart's
        self._wanted: ChartPlan | None = None  # the same, once its points are counted
        self._job = f"chart {id(self)}"
        self._room = studio.state.room
        self._theme = studio.state.theme
        self._selection: Selection | None = None
        self._before_gesture: Selection | None = None
        self.message = text_label("", "muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(16)
        self.hint = ElidedLabel("", "muted")
        self._layout = column(spacing=2)
        self.setLayout(self._layout)
        self._layout.addWidget(self.message, 1)
        self._layout.addWidget(self.hint)

    @property
    def selected(self) -> np.ndarray | None:
        selection = self.studio.state.selection
        return selection.mask if selection else None

    def show_plan(self, make_plan: Callable[[LookUp], ChartPlan]) -> None:
        """Show the chart that `make_plan` plans, or the DanetError that it raises."""
        self._drop_old_room()
        plan = None
        try:
            plan = make_plan(self._look_up)
        except _Computing:
            pass
        except DanetError as error:
            self.show_message(str(error))
            return
        self._want(plan)
        # While a slider moves, the last chart is calmer than a flickering message.
        if self.chart is None and (plan is None or self._wanted):
            self._say("Computing…")

    def finished_chart(self) -> "Chart | None":
        """The chart of the last plan, and never an older one that still stands in for it."""
        self.refresh()
        self.studio.jobs.finish(self._job)
        return self.chart if self._wanted else None

    def export(self, name: str) -> None:
        """Save the chart as a picture, in colours for paper, or its numbers as CSV."""
        chart, mask = self.finished_chart(), self.selected
        if chart is None:
            reason = "It is still being computed." if self.chart else self.message.text()
            self.studio.failed.emit(f"There is no chart to export. {reason}")
        else:
            save_as(self, name, (*FIGURE_SUFFIXES, ".csv"), lambda path: chart.save(path, mask))

    def forget(self) -> None:
        self.chart = self._plan = self._wanted = None
        if self.studio.jobs.running(self._job):
            self.studio.jobs.cancel(self._job)

    def show_message(self, text: str) -> None:
        self.forget()
        self._say(text)

    def _say(self, text: str) -> None:
        if self.canvas:
            self.canvas.hide()  # first, or it would be drawn again to make room
        self.message.setText(text)
        self.message.show()
        self.hint.hide()

    def refresh(self) -> None:
        self._drop_old_room()
        self._want(self._wanted)

    def _want(self, plan: ChartPlan | None) -> None:
        """Count the points for it and for the selection, as far as that is not done already."""
        state, mask = self.studio.state, self.selected
        known = self.chart if plan == self._plan else None
        is_new = (plan, state.selection, state.theme) != (
            self._wanted,
            self._selection,
            self._theme,
        )
        self._wanted, self._selection, self._theme = plan, state.selection, state.theme

        def count() -> "_Counted":
            assert plan
            try:
                chart = known or plan.make()
            except DanetError as error:
                return error
            return chart, None if mask is None else chart.counts_of(mask)

        if plan and is_new:
            self.studio.jobs.start(self._job, lambda _: count(), partial(self._show, plan))

    def _drop_old_room(self) -> None:
        """Even while hidden, or the last scan would stay in memory."""
        if self.studio.state.room is not self._room:
            self._room = self.studio.state.room
            self.show_message("")
            if self.canvas:
                self.canvas.deleteLater()
            self.canvas = self._selection = self._before_gesture = None

    def _look_up(self, key: str, checkpoint: str) -> Field:
        if reason := self.studio.missing(key, checkpoint):
            raise DanetError(reason)
        if field := self.studio.field(key, checkpoint):
            return field
        raise _Computing

    def _show(self, plan: ChartPlan, counted: "_Counted") -> None:
        if isinstance(counted, DanetError):
            self.show_message(str(counted))
        else:
            self._plan = plan
            self._show_chart(*counted)

    def _show_chart(self, chart: "Chart", selected: np.ndarray | None) -> None:
        from .canvas import ChartCanvas
        from .style import ChartStyle

        style = ChartStyle.of(self._theme)
        if self.canvas and chart is self.chart and style == self.canvas.chart_style:
            self.canvas.show_selection(selected)
            return
        self.chart = chart
        if self.canvas is None:
            self.canvas = ChartCanvas(chart, style)
            self.canvas.pressed.connect(self._begin_gesture)
            self.canvas.picked.connect(self._select)
            self.canvas.pointed.connect(self._show_hint)
            self._layout.insertWidget(0, self.canvas, 1)
        self.canvas.show_chart(chart, style)
        self.canvas.show_selection(selected)
        self.canvas.setAccessibleName(chart.caption)
        self.message.hide()
        self.canvas.show()
        self.hint.setVisible(bool(chart.hint))
        self._show_hint("")

    def _show_hint(self, pointed: str) -> None:
        self.hint.setText(pointed or (self.chart.hint if self.chart else ""))

    def _begin_gesture(self) -> None:
        self._before_gesture = self.studio.state.selection

    def _select(self, cells: "Cells | None", adding: bool) -> None:
        from .chart import PointChart

        before, chart = self._before_gesture, self.chart
        if not isinstance(chart, PointChart) or (adding and not cells):
            return
        if not cells:
            self.studio.select(None)
            return
        mask, description = chart.points_in(cells), chart.name(cells)
        if before and adding:
            mask, description = mask | before.mask, f"{before.description}, and {description}"
        elif before and np.array_equal(mask, before.mask):
            mask[:] = False  # a second click deselects
        self.studio.select(mask, description, self)
