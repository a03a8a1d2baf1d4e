"""The settings of the active pane's field: bandwidth, scale, level, stage and channel."""

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from ..services.studio import Studio
from ..state.fields import kind_of, stage_and_channel
from ..state.snapshot import BANDWIDTHS
from ..widgets.parts import Choice, LogSlider, boxed, column, row, text_label

_UNEVEN = 20  # the 99th percentile over the median


class StageChoice(Choice):
    def __init__(self, studio: Studio) -> None:
        super().__init__("Encoder stage", lambda stage: studio.update(stage=stage, channel=None))
        self._studio = studio
        studio.watch(self._refresh, "stage", "results", "pane")
        self._refresh()

    def _refresh(self) -> None:
        state = self._studio.state
        count = state.result.stage_count if state.result else 0
        self.offer(((n, f"Stage {n}") for n in range(1, count + 1)), min(state.stage, count))


class FieldControls(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.slider = LogSlider("Bandwidth", BANDWIDTHS, lambda to: studio.update(bandwidth=to))
        self.bandwidth = QDoubleSpinBox(decimals=3, singleStep=0.01, suffix=" m")
        self.bandwidth.setAccessibleName("Bandwidth")
        self.bandwidth.setRange(*BANDWIDTHS)
        self.bandwidth.setKeyboardTracking(False)
        self.bandwidth.valueChanged.connect(lambda to: studio.update(bandwidth=to))
        self.log = QCheckBox("Log scale")
        self.log.clicked.connect(self._choose_scale)
        self.level = Choice("Level", lambda level: studio.update(level=level))
        self.stage = StageChoice(studio)
        self.channel = Choice("Channel", lambda channel: studio.update(channel=channel))
        self.channel.setToolTip("The channels that vary most over this scan come first")

        bandwidth = boxed(column(row(text_label("Bandwidth σ"), self.bandwidth), self.slider))
        self._by_setting = {
            "bandwidth": bandwidth,
            "level": self.level,
            "stage": self.stage,
            "channel": self.channel,
        }
        self._heading = text_label(role="heading")
        attention = row(self.stage, self.channel)
        attention.setStretch(0, 2)
        attention.setStretch(1, 3)
        self.setLayout(column(self._heading, bandwidth, self.level, self.log, attention))
        studio.watch(self._refresh, "pane", "fields")
        studio.watch(self._note_room, "room")
        studio.watch(self._suit_scale, "pane", "fields")
        self._scale_is_open = False
        self.hide()

    def _choose_scale(self, log: bool) -> None:
        self._scale_is_open = False
        self._studio.update(log_density=log)

    def _note_room(self) -> None:
        """A workspace or a folder that already shows density keeps its scale."""
        self._scale_is_open = self._studio.state.pane.field != "density"

    def _suit_scale(self) -> None:
        """The clump at a tripod's foot would leave all else in one colour on a linear scale."""
        studio = self._studio
        if (
            self._scale_is_open
            and studio.state.pane.field == "density"
            and (field := studio.field())
        ):
            sample = field.values[studio.state.opened.sample(5000)]
            median, high = np.percentile(sample, (50, 99)).tolist()
            self._choose_scale(studio.state.log_density or high > _UNEVEN * median)

    def _refresh(self) -> None:
        state = self._studio.state
        kind = kind_of(state.pane.field)
        missing = kind.missing(state, state.pane.checkpoint)
        used = set() if missing else self._by_setting.keys() & kind.uses
        self.setVisible(bool(used))
        self._heading.setText(kind.title)
        for name, control in self._by_setting.items():
            control.setVisible(name in used)
        self.log.setVisible(kind.density)
        self.log.setChecked(state.log_density)
        self.slider.show_number(state.bandwidth)
        with QSignalBlocker(self.bandwidth):
            self.bandwidth.setValue(state.bandwidth)
        if "level" in used:
            last = state.results[state.pane.checkpoint].stage_count
            self.level.offer(((n, f"Level {n}") for n in range(last + 1)), min(state.level, last))
        if state.result and "channel" in used:
            stage, channel = stage_and_channel(state, state.pane.checkpoint)
            titles = (
                (n, f"Channel {n}") for n in state.result.channels_by_variation(stage).tolist()
            )
            self.channel.offer([(None, "Mean"), *titles], channel)
