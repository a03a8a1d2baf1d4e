"""A panel that follows the state, but works only while it is seen."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..services.studio import Studio

PANEL_MARGINS = (8, 8)


class LivePanel(QWidget):
    def __init__(self, studio: Studio, parent: QWidget | None, *watched: str) -> None:
        super().__init__(parent)
        self.studio = studio
        studio.watch(self.refresh_if_seen, *watched)

    def refresh(self) -> None:
        """Catch up with the state."""
        raise NotImplementedError

    def refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()
