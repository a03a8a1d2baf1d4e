"""The dock's chart, with its chooser."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ..charts.view import ChartView
from ..services.studio import Studio
from ..state.checkpoints import card_of, checkpoint_title
from ..state.fields import field_keys, kind_of
from ..state.snapshot import State
from ..widgets.live import PANEL_MARGINS, LivePanel
from ..widgets.parts import Choice, column, row, text_label
from ..widgets.saving import export_button

_JOB = "trained on"


class ChartPanel(LivePanel):
    def __init__(self, studio: Studio, parent: QWidget | None = None) -> None:
        watched = ("chart", "chart_field", "fields", "compared", "pane", "hidden_classes")
        super().__init__(studio, parent, *watched)
        self.chooser = Choice("Chart", self._choose_chart)
        self.field_chooser = Choice("The histogram’s field", self._choose_field)
        self.view = ChartView(studio)
        self.caution = text_label("", "warning note")
        self.export_action = QAction("Export Chart…", self)
        self.export_action.triggered.connect(self.export)
        self._chosen = ("", "")
        self._pane_field = studio.state.pane.field
        studio.watch(self._follow_pane, "pane", "fields")

        choosers = row(self.chooser, self.field_chooser, export_button(self.export_action))
        layout = column(choosers, self.view, self.caution, margins=PANEL_MARGINS)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        from ..charts.catalogue import CHARTS  # matplotlib loads behind the open window

        state = self.studio.state
        key = state.chart if state.chart in CHARTS else next(iter(CHARTS))
        self.chooser.offer(((key, kind.title) for key, kind in CHARTS.items()), key)
        self.field_chooser.setVisible(CHARTS[key].of_a_field)
        if CHARTS[key].of_a_field:
            fields = ((key, kind_of(key).title) for key in field_keys(state) if self._offers(key))
            self.field_chooser.offer(fields, state.chart_field)
        if (chosen := (key, state.chart_field if CHARTS[key].of_a_field else "")) != self._chosen:
            # Never leave another chart standing while this one's fields are computed.
            self._chosen = chosen
            self.view.forget()
        self.view.show_plan(lambda look_up: CHARTS[key].plan(state, look_up))
        if CHARTS[key].is_score:
            self.studio.jobs.start(_JOB, lambda _: _trained_on_remark(state), self._warn)
        else:
            self.studio.jobs.cancel(_JOB)
            self._warn("")

    def export(self) -> None:
        self.refresh()
        self.view.export(self.studio.state.chart)

    def _warn(self, remark: str) -> None:
        self.caution.setText(remark)
        self.caution.setVisible(bool(remark))

    def _offers(self, key: str) -> bool:
        state = self.studio.state
        usable = key != "rgb" and not kind_of(key).missing(state, state.pane.checkpoint)
        return usable or key == state.chart_field

    def _follow_pane(self) -> None:
        """The histogram turns to the numbers that the active pane turns to."""
        key = self.studio.state.pane.field
        if key != self._pane_field and (field := self.studio.field()):
            self._pane_field = key
            if field.classes is None and field.values.ndim == 1:
                self.studio.update(chart_field=key)

    def _choose_chart(self, key: str) -> None:
        self.studio.update(chart=key)

    def _choose_field(self, key: str) -> None:
        self.studio.update(chart_field=key)


def _trained_on_remark(state: State) -> str:
    card = card_of(state.pane.checkpoint) if state.result and state.truth else None
    record = card.training_on(state.opened.scan) if card else None
    return f"{checkpoint_title(state.pane.checkpoint)}: {record.remark}" if record else ""
