"""The main window: it puts the parts together and owns their lifetime."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget

from danet.progress import Progress

from ..panels.field_controls import FieldControls
from ..panels.legend import Legend
from ..panels.probabilities import ShapeClasses
from ..panels.recovery import RecoveryBanner
from ..panels.scan import ScanPanel
from ..panels.segment import SegmentPanel
from ..panels.status import StatusBar
from ..panels.tabs import AnalysisTabs
from ..panels.welcome import Welcome
from ..services.preferences import remember_paths, remembered_paths, settings
from ..services.running import LOADING_NETWORK
from ..services.studio import Studio
from ..state.checkpoints import checkpoint_title, for_shapes, imported_source, shipped
from ..widgets.banner import Banner
from ..widgets.parts import boxed, column, rule, scrolling
from ..widgets.style import apply_theme, program_icon, theme_named
from . import preload
from .files import Files
from .menus import Menus

if TYPE_CHECKING:
    from ..views.grid import PaneGrid

TITLE = "DANet Studio"
_SIZE = (1440, 860)
_SIDEBAR_WIDTH, _TABS_WIDTH = 226, 372


class MainWindow(QMainWindow):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.setWindowTitle(TITLE)
        self.setWindowIcon(program_icon())
        self.setAcceptDrops(True)
        self.studio = studio
        self._grid: PaneGrid | None = None
        studio.update(theme_choice=str(settings().value("theme", "system")))
        self._follow_system_theme()
        apply_theme(studio.state.theme)
        added = (name for name in remembered_paths("checkpoints") if Path(name).is_file())
        studio.update(checkpoints=tuple(dict.fromkeys((*studio.state.checkpoints, *added))))

        self.banner, self.recovery, self.doubt = Banner(), RecoveryBanner(studio), Banner()
        self.status = StatusBar(studio)
        self.tabs = AnalysisTabs(studio)
        self.files = Files(self, studio, self.banner)
        self.menus = Menus(self, studio, self.files, self.tabs)
        self.welcome = Welcome(self.files.ask_for_scan, self.files.ask_for_folder, self.files.open)
        self.scan_panel = ScanPanel(studio, self.menus.actions["Adjust Orientation…"])
        self.segment_panel = SegmentPanel(studio, self.menus.actions["Segment"], self.menus.options)
        self.field_controls, self.legend = FieldControls(studio), Legend(studio)
        self.shape_classes = ShapeClasses(studio)
        parts = (
            self.scan_panel,
            self.segment_panel,
            rule(),
            self.shape_classes,
            self.field_controls,
            self.legend,
            None,
        )
        self.sidebar = scrolling(boxed(column(*parts, spacing=10, margins=(10, 8)), "sidebar"))
        self.sidebar.setMinimumWidth(_SIDEBAR_WIDTH)

        self._workbench = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._workbench.addWidget(self.sidebar)
        self._workbench.addWidget(self.tabs)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._workbench)
        # A window's first GL widget makes Qt destroy and rebuild it, which must not be seen.
        self._pages.addWidget(QOpenGLWidget())
        centre = column(self.banner, self.recovery, self.doubt, self._pages, spacing=0)
        centre.setStretchFactor(self._pages, 1)
        self.setCentralWidget(boxed(centre))
        self.addToolBar(self.menus.toolbar)
        self.menus.toolbar.hide()
        self.setStatusBar(self.status)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        geometry = settings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            screen = QGuiApplication.primaryScreen().availableSize()
            self.resize(min(_SIZE[0], screen.width()), min(_SIZE[1], screen.height()))

        self.files.checkpoints_opened.connect(self._add_checkpoints)
        self.menus.segmenting.connect(self.banner.hide)
        self.menus.view_export_asked.connect(self.export_view)
        self.menus.sidebar_toggled.connect(lambda: self.sidebar.setVisible(self.sidebar.isHidden()))
        studio.watch(self._remember_theme, "theme_choice")
        studio.failed.connect(self.banner.tell)
        studio.warned.connect(self._warn)
        studio.saving.connect(self.banner.hide_error)
        studio.watch(self.banner.hide, "room")
        studio.watch(self._show_room, "room")
        studio.watch(self._show_doubt, "compared")
        studio.watch(self._apply_theme, "theme")
        studio.watch(self._remember_checkpoints, "checkpoints")
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    @property
    def grid(self) -> "PaneGrid":
        """Built with the first room, by when VTK has loaded behind the window."""
        if self._grid is None:
            from ..views.grid import PaneGrid

            self._grid = PaneGrid(self.studio)
            self._workbench.insertWidget(1, self._grid)
            self._workbench.setStretchFactor(1, 1)
            middle = self.width() - _SIDEBAR_WIDTH - _TABS_WIDTH - 2
            self._workbench.setSizes([_SIDEBAR_WIDTH, middle, _TABS_WIDTH])
        return self._grid

    def load_libraries(self) -> None:
        """Fetch VTK, matplotlib and torch in the background, so that none is waited for later."""

        def is_opening() -> bool:
            return self.studio.jobs.running("open") or bool(self._grid and not self._grid.settled)

        def network(progress: Progress) -> dict[str, str | None]:
            # A scan goes first, since importing torch halts the window for a moment.
            while self.studio.jobs.on_main(is_opening):
                time.sleep(0.02)
            return preload.network(progress)

        def list_gpus(gpus: dict[str, str | None]) -> None:
            self.studio.update(gpus=gpus)
            if faults := " ".join(filter(None, gpus.values())):
                self.studio.noticed.emit(faults + " Using the CPU instead." * all(gpus.values()))

        def load_network(_: None) -> None:
            self._show_room()
            self.studio.jobs.start(LOADING_NETWORK, network, list_gpus)

        self.studio.jobs.start(preload.LOADING_VIEWS, preload.views, load_network)

    def export_view(self) -> None:
        self.files.export_view(self.grid.picture)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.files.open(*(Path(url.toLocalFile()) for url in urls if url.isLocalFile()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        tuning = self.tabs.teach.fine_tuning
        if self.files.closes_after_saving() or not (tuning.may_close() and self.studio.may_leave()):
            event.ignore()
            return
        self.studio.editor.drop_draft()
        settings().setValue("geometry", self.saveGeometry())
        self.studio.jobs.stop(patience=0)
        if self._grid and self._grid.panes:
            self._grid.shut()
        super().closeEvent(event)

    def _show_room(self) -> None:
        room = self.studio.state.room
        if room is None or self.studio.jobs.running(preload.LOADING_VIEWS):
            return
        self.grid.show()
        self._pages.setCurrentWidget(self._workbench)
        self.menus.toolbar.show()
        self.setWindowTitle(f"{room.scan.name} – {TITLE}".replace("[*]", "[*][*]"))
        self._show_doubt()

    def _show_doubt(self) -> None:
        state = self.studio.state
        self.doubt.hide()
        if state.room and state.room.orientation.doubt and not state.of_shapes:
            text = f"{state.room.orientation.doubt} Its classes may mean nothing."
            if classifier := next(filter(for_shapes, state.checkpoints), None):
                text += f" For a single object, choose {checkpoint_title(classifier)}."
            self.doubt.tell(
                text,
                "warning",
                ("Adjust Orientation…", self.menus.actions["Adjust Orientation…"].trigger),
            )

    def _add_checkpoints(self, paths: list[Path]) -> None:
        self.tabs.checkpoints.add_files(paths)
        self.tabs.reveal(self.tabs.checkpoints)

    def _remember_theme(self) -> None:
        settings().setValue("theme", self.studio.state.theme_choice)
        self._follow_system_theme()

    def _warn(self, message: str) -> None:
        self.banner.tell(message, "warning")

    def _follow_system_theme(self) -> None:
        self.studio.update(theme=theme_named(self.studio.state.theme_choice))

    def _apply_theme(self) -> None:
        apply_theme(self.studio.state.theme)

    def _remember_checkpoints(self) -> None:
        added = [
            name
            for name in self.studio.state.checkpoints
            if name not in shipped() and not imported_source(name)
        ]
        remember_paths("checkpoints", added)
