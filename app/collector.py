"""Python's cycle collector, moved to the main thread and spared the libraries' million objects."""

import atexit
import gc
import sys

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication

_EVERY = 100  # milliseconds
_FULL_EVERY = 100  # turns


class Collector(QTimer):
    """Left alone, it would halt the window for 0.2 s at a time, and free widgets in any thread."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_EVERY)
        self._turns = self._modules = 0
        gc.disable()
        gc.freeze()
        atexit.register(gc.unfreeze)  # or Triton reports what it could not free
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        if QGuiApplication.mouseButtons():
            return  # not in the middle of a drag
        self._turns += 1
        imported, self._modules = len(sys.modules) != self._modules, len(sys.modules)
        gc.collect(2 if self._turns % _FULL_EVERY == 0 else 0)
        if imported:
            gc.freeze()
