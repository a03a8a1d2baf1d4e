"""The process around the window."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from ..services.studio import Studio
from ..state.checkpoints import shipped
from .process import Collector, tune_process
from .window import TITLE, MainWindow

_PATIENCE = 2.0  # seconds for a cancelled job to notice


def open_window(paths: Sequence[Path] = ()) -> MainWindow:
    tune_process()
    if QApplication.instance() is None:
        QApplication(["danet"]).setApplicationName(TITLE)
    window = MainWindow(Studio(shipped()))
    window.show()
    QApplication.processEvents()
    window.load_libraries()
    Collector(window)
    window.files.open(*paths)
    return window


def run_window(paths: Sequence[Path]) -> int:
    return run_until_closed(open_window(paths))


def run_until_closed(window: MainWindow) -> int:
    signal.signal(signal.SIGINT, lambda *_: window.close())  # seen at the collector's next run
    status = QApplication.exec()
    if not window.studio.jobs.stop(_PATIENCE):
        os._exit(status)  # An import or a compilation cannot be cancelled, and saves nothing.
    return status
