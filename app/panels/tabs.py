"""The charts and analyses beside the panes, one at a time."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QToolButton, QWidget

from ..services.studio import Studio
from ..widgets.parts import boxed, column, row
from ..widgets.style import icon
from .charts import ChartPanel
from .checkpoints import CheckpointsPanel
from .comparison import ComparisonPanel
from .density_test import DensityTestPanel
from .inspector import Inspector
from .rooms import RoomsPanel
from .teach import TeachPanel


class AnalysisTabs(QFrame):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.setObjectName("tabs")
        self._studio = studio
        self.charts = ChartPanel(studio)
        self.inspector = Inspector(studio)
        self.checkpoints = CheckpointsPanel(studio)
        self.comparison = ComparisonPanel(studio)
        self.density_test = DensityTestPanel(studio)
        self.rooms = RoomsPanel(studio)
        self.teach = TeachPanel(studio)
        self.buttons: dict[QWidget, QToolButton] = {}
        self._pages = QStackedWidget()
        for page, title, picture in (
            (self.charts, "Charts", "chart-bar"),
            (self.inspector, "Point", "target"),
            (self.checkpoints, "Checkpoints", "layers-triple-outline"),
            (self.comparison, "Compare", "compare-horizontal"),
            (self.density_test, "Density Test", "blur-linear"),
            (self.rooms, "Rooms", "folder-outline"),
            (self.teach, "Teach", "school-outline"),
        ):
            tab = QToolButton()
            tab.setText(title)
            tab.setIcon(icon(picture))
            tab.setCheckable(True)
            tab.setAutoExclusive(True)
            tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tab.setIconSize(QSize(18, 18))
            tab.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            tab.setMinimumWidth(40)
            tab.clicked.connect(lambda _=False, page=page: self.bring_up(page))
            self.buttons[page] = tab
            self._pages.addWidget(page)
        bar = boxed(row(*self.buttons.values(), spacing=0), "tabBar")
        self.setLayout(column(bar, self._pages, spacing=0))
        self.bring_up(self.charts)
        studio.watch(self._follow_pick, "picked")
        studio.watch(self._follow_folder, "folder")

    @property
    def current(self) -> QWidget | None:
        return self._pages.currentWidget()

    def bring_up(self, page: QWidget) -> None:
        self.buttons[page].setChecked(True)
        self._pages.setCurrentWidget(page)

    def reveal(self, page: QWidget) -> None:
        """Bring it up, even if the user has hidden the tabs."""
        self.show()
        self.bring_up(page)

    def _follow_pick(self) -> None:
        if self._studio.state.picked is not None:
            self.bring_up(self.inspector)
        elif self.current is self.inspector:
            self.bring_up(self.charts)

    def _follow_folder(self) -> None:
        if self._studio.state.folder:
            self.bring_up(self.rooms)
