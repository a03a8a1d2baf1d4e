"""The Teach tab: first correct labels, then fine-tune on them."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from ..services.studio import Studio
from ..widgets.live import PANEL_MARGINS
from ..widgets.parts import button, column, row
from .correcting import CorrectingPanel
from .fine_tuning import FineTuningPanel


class TeachPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.fine_tuning = FineTuningPanel(studio)
        self.steps: dict[QWidget, QPushButton] = {}
        self._pages = QStackedWidget()

    def lay_out(self, actions: Mapping[str, QAction]) -> None:
        """Its buttons repeat the menus' actions, and the menus are made after the tabs."""
        self.correcting = CorrectingPanel(self._studio, actions)
        for page, title in ((self.correcting, "1  Correct"), (self.fine_tuning, "2  Fine-tune")):
            step = self.steps[page] = button(title, partial(self.turn_to, page))
            step.setCheckable(True)
            step.setAutoExclusive(True)
            self._pages.addWidget(page)
        steps = row(*self.steps.values(), spacing=4)
        self.setLayout(column(steps, self._pages, spacing=8, margins=PANEL_MARGINS))
        self.turn_to(self.correcting)

    def turn_to(self, page: QWidget) -> None:
        self.steps[page].setChecked(True)
        self._pages.setCurrentWidget(page)
