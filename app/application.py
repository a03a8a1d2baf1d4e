"""The process around the window."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from danet.runtime.process import keep_freed_memory, let_idle_threads_sleep

from .collector import Collector
from .preload import link
from .state.checkpoints import shipped
from .state.studio import Studio
from .window import TITLE, MainWindow

_PATIENCE = 2.0  # seconds for a cancelled job to notice


def prepare_gl() -> None:
    """The context that VTK needs must be the default before the first window exists."""
    # Linked after Mesa, Triton takes Mesa's LLVM for its own and crashes the program. torch's
    # optimisers import it wherever it is installed, and so does our CUDA kernel.
    link("triton", "_C/libtriton.so")
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setVersion(3, 2)
    surface.setDepthBufferSize(8)
    surface.setAlphaBufferSize(8)
    QSurfaceFormat.setDefaultFormat(surface)


def open_window(paths: Sequence[Path] = ()) -> MainWindow:
    os.environ["QT_API"] = "pyside6"  # for the libraries that could use another binding
    # Each call into Qt lets go of the interpreter's lock, and a busy job keeps it this long.
    sys.setswitchinterval(0.0002)
    keep_freed_memory()
    let_idle_threads_sleep()
    prepare_gl()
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
    window = open_window(paths)
    signal.signal(signal.SIGINT, lambda *_: window.close())  # seen at the collector's next turn
    status = QApplication.exec()
    if not window.studio.jobs.stop(_PATIENCE):
        os._exit(status)  # An import or a compilation cannot be cancelled, and saves nothing.
    return status
