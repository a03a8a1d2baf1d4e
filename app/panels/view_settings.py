"""The drop-down controls of the tool bar: the clip box and the size of points."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QWidget
from superqt import QRangeSlider

from ..services.studio import Studio
from ..state.camera import Box
from ..state.snapshot import POINT_SIZES
from ..widgets.parts import LogSlider, button, column, row, text_label

_STEPS = 500


class ClipBoxControls(QWidget):
    """A handle at the end of its slider clips nothing, not even strays beyond the room."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.sliders = [QRangeSlider(Qt.Orientation.Horizontal) for _ in "xyz"]
        self._spans = [text_label(role="muted") for _ in "xyz"]
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        for axis, (slider, span) in enumerate(zip(self.sliders, self._spans, strict=True)):
            slider.setAccessibleName(f"Clip along {'XYZ'[axis]}")
            slider.setRange(0, _STEPS)
            slider.setMinimumWidth(200)
            slider.valueChanged.connect(self._clip)
            span.setWordWrap(False)
            span.setFixedWidth(span.fontMetrics().horizontalAdvance("−00.00 to −00.00 m"))
            span.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for place, part in enumerate((text_label("XYZ"[axis]), slider, span)):
                grid.addWidget(part, axis, place)
        grid.setColumnMinimumWidth(0, 12)
        self.reset_button = button("Reset", lambda: studio.update(clip_box=None), "link")
        top = row(text_label("Clip box", "heading"), None, self.reset_button)
        self.setLayout(column(top, grid, margins=(10, 8)))
        studio.watch(self._refresh, "room", "clip_box")
        self._refresh()

    def _clip(self) -> None:
        room = self._studio.state.opened
        low, high = list(room.extent.low), list(room.extent.high)
        for axis, slider in enumerate(self.sliders):
            start, end = map(int, slider.value())
            first, step = self._scale(axis)
            low[axis] = first + start * step if start > 0 else low[axis]
            high[axis] = first + end * step if end < _STEPS else high[axis]
        box = Box((low[0], low[1], low[2]), (high[0], high[1], high[2]))
        self._studio.update(clip_box=None if box == room.extent else box)

    def _scale(self, axis: int) -> tuple[float, float]:
        """The metres at a slider's start, and in one of its steps."""
        bounds = self._studio.state.opened.bounds
        return bounds.low[axis], max(bounds.high[axis] - bounds.low[axis], 1e-6) / _STEPS

    def _refresh(self) -> None:
        state = self._studio.state
        if state.room is None:
            return
        box = state.clip_box or state.room.bounds
        self.reset_button.setEnabled(state.clip_box is not None)
        for axis, (slider, span) in enumerate(zip(self.sliders, self._spans, strict=True)):
            first, step = self._scale(axis)
            ends = box.low[axis], box.high[axis]
            start, end = (min(max(round((at - first) / step), 0), _STEPS) for at in ends)
            with QSignalBlocker(slider):
                slider.setValue((start, end if state.clip_box else _STEPS))
            span.setText(
                f"{first + start * step:z.2f} to {first + end * step:z.2f} m".replace("-", "−")
            )


class PointSizeControls(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.slider = LogSlider("Point size", POINT_SIZES, lambda to: studio.update(point_size=to))
        self.slider.setMinimumWidth(200)
        reset = button("Reset", lambda: studio.update(point_size=1.0), "link")
        top = row(text_label("Point size", "heading"), None, reset)
        self.setLayout(column(top, self.slider, margins=(10, 8)))
        studio.watch(self._refresh, "point_size")
        self._refresh()

    def _refresh(self) -> None:
        self.slider.show_number(self._studio.state.point_size)
