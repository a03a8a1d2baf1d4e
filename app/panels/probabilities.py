"""The likeliest classes as bars, for a picked point or a whole shape."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from danet.data.classes import ClassList

from ..services.studio import Studio
from ..state.checkpoints import for_shapes
from ..widgets.parts import ElidedLabel, column, text_label
from ..widgets.style import mix

_ROW = 19
_FOR_A_SHAPE = 5


class ProbabilityBars(QWidget):
    def __init__(self, studio: Studio, count: int) -> None:
        """Shows the `count` likeliest classes, and always one that is right."""
        super().__init__()
        self._studio, self._count = studio, count
        self._title = ElidedLabel(role="heading")
        self.remarks: dict[str, str] = {}
        self.rows: list[tuple[str, str, float]] = []
        self.setLayout(column(self._title, None))

    def show_chances(
        self, title: str, classes: ClassList, chances: np.ndarray, right: Mapping[int, str] = {}
    ) -> None:
        """`right` has a remark on each class that counts as the true one."""
        ranked = np.argsort(-chances, kind="stable").tolist()
        likeliest_right = next((index for index in ranked if index in right), None)
        self.rows = [
            (classes.names[index], classes.colors[index], float(chances[index]))
            for rank, index in enumerate(ranked)
            if rank < self._count or index == likeliest_right
        ]
        self.remarks = {classes.names[index]: f" ({remark})" for index, remark in right.items()}
        self._title.setText(title)
        self.setAccessibleName(", ".join(f"{name} {chance:.1%}" for name, _, chance in self.rows))
        self.setFixedHeight(_ROW * (len(self.rows) + 1))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, metrics = self._studio.state.theme, self.fontMetrics()
        left, right = min(140, self.width() * 2 // 5), metrics.horizontalAdvance("100.0%") + 8
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, (name, color, chance) in enumerate(self.rows, 1):
                area = QRectF(0, line * _ROW, self.width(), _ROW)
                mark = metrics.elidedText(
                    self.remarks.get(name, ""), Qt.TextElideMode.ElideRight, left * 2 // 3
                )
                room = left - 4 - metrics.horizontalAdvance(mark)
                painter.setPen(QColor(theme.text))
                painter.drawText(
                    area, middle, metrics.elidedText(name, Qt.TextElideMode.ElideRight, room) + mark
                )
                painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, f"{chance:.1%}")
                bar = area.adjusted(left, 5, -right, -5)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(mix(theme.panel, theme.text, 0.07)))
                painter.drawRoundedRect(bar, 2, 2)
                bar.setWidth(bar.width() * chance)
                painter.setBrush(QColor(color))
                painter.drawRoundedRect(bar, 2, 2)


class ShapeClasses(QWidget):
    """The active pane's classification, in the sidebar."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.bars, self.note = ProbabilityBars(studio, _FOR_A_SHAPE), text_label(role="note")
        self.setLayout(column(self.bars, self.note))
        studio.watch(self._refresh, "results", "pane", "theme")
        self.hide()

    def _refresh(self) -> None:
        state = self._studio.state
        result = state.result if for_shapes(state.pane.checkpoint) else None
        self.setVisible(result is not None)
        if result:
            # No point is drawn in these classes' colours, so the bars need none.
            classes = ClassList(result.classes.names, (state.theme.accent,) * len(result.classes))
            self.bars.show_chances("Likeliest classes", classes, result.mean_probabilities())
            self.note.setText(
                f"The whole scan as one object, {state.opened.orientation.up.upper()} up. "
                f"The checkpoint knows only {len(result.classes)} classes."
            )
