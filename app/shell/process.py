"""All that the window changes in its process."""

import atexit
import ctypes
import gc
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication, QSurfaceFormat

from danet.runtime.process import keep_freed_memory, let_idle_threads_sleep

_EVERY = 100  # milliseconds
_FULL_EVERY = 100  # runs


def tune_process() -> None:
    os.environ["QT_API"] = "pyside6"  # for the libraries that could use another binding
    # Each call into Qt releases the interpreter's lock, and a busy job keeps it this long.
    sys.setswitchinterval(0.0002)
    keep_freed_memory()
    let_idle_threads_sleep()
    prepare_gl()


def prepare_gl() -> None:
    """The context that VTK needs must be the default before the first window exists."""
    # Linked after Mesa, Triton takes Mesa's LLVM for its own and crashes the program. torch's
    # optimisers import it wherever it is installed, and so does our CUDA kernel.
    if sys.platform == "linux" and (triton := find_spec("triton")) and triton.origin:
        with suppress(OSError):  # then its import fails too, which is harmless
            ctypes.CDLL(str(Path(triton.origin).parent / "_C" / "libtriton.so"))
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setVersion(3, 2)
    surface.setDepthBufferSize(8)
    surface.setAlphaBufferSize(8)
    QSurfaceFormat.setDefaultFormat(surface)


class Collector(QTimer):
    """Runs Python's cycle collector on the main thread: in another, a freed widget would crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_EVERY)
        self._runs = self._modules = 0
        gc.disable()
        gc.freeze()
        atexit.register(gc.unfreeze)  # or Triton reports what it could not free
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        if QGuiApplication.mouseButtons():
            return  # not in the middle of a drag
        self._runs += 1
        imported, self._modules = len(sys.modules) != self._modules, len(sys.modules)
        gc.collect(2 if self._runs % _FULL_EVERY == 0 else 0)
        if imported:
            gc.freeze()
