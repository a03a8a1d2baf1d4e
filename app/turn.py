"""Drawing takes tens of milliseconds, so no two drawings may share a turn of the event loop."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

_ON_TIME = 0.008  # seconds
_MOST_DELAYS = 3  # a loop that is always busy must not starve the drawing


class Turn(QTimer):
    def __init__(self, parent: QObject, draw: Callable[[], object]) -> None:
        super().__init__(parent, singleShot=True, interval=2)
        self._draw = draw
        self._since, self._delays = 0.0, 0
        self.timeout.connect(self._take)

    def ask(self) -> None:
        """Draw once the mouse and keys have been heard."""
        if not self.isActive():
            self._since = time.monotonic()
            self.start()

    def _take(self) -> None:
        if time.monotonic() - self._since > _ON_TIME and self._delays < _MOST_DELAYS:
            self._delays += 1
            self.ask()
        else:
            self._delays = 0
            self._draw()


def is_drawing(window: QObject) -> bool:
    """Whether any part of `window` waits for its turn."""
    return any(turn.isActive() for turn in window.findChildren(Turn))
