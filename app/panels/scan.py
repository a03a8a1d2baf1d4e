"""The open scan: its name, how it was read and stood upright, and the reader's notes."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from danet.io.true_labels import HOW_TO_NAME

from ..services.studio import Studio
from ..widgets.parts import ElidedLabel, column, plain_tip, row, text_label, tool_button


class ScanPanel(QWidget):
    def __init__(self, studio: Studio, adjust: QAction) -> None:
        super().__init__()
        self._studio = studio
        self.name = ElidedLabel(role="title")
        self.facts, self.notes = text_label(role="note"), text_label(role="warning note")
        self.setLayout(
            column(row(self.name, tool_button(adjust)), self.facts, self.notes, spacing=2)
        )
        studio.watch(self._refresh, "room")
        self._refresh()

    def _refresh(self) -> None:
        if (room := self._studio.state.room) is None:
            return
        scan, bounds = room.scan, room.bounds
        size = " × ".join(f"{b - a:,.1f}" for a, b in zip(bounds.low, bounds.high, strict=True))
        self.name.setText(scan.name)
        self.name.setToolTip(plain_tip(str(scan.path or "")))
        self.facts.setText(f"{len(room):,} points, {size} m\nRead as {room.orientation.describe()}")
        self.notes.setText(
            "\n".join(scan.notes).replace(HOW_TO_NAME, "with Class List in the Teach menu")
        )
        self.notes.setVisible(bool(scan.notes))
