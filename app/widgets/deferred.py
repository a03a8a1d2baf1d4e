"""Drawing that waits until the mouse and the keys have been heard."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class DeferredCall(QTimer):
    """Any number of requests within one pass of the event loop lead to one call."""

    def __init__(self, parent: QObject, call: Callable[[], object]) -> None:
        super().__init__(parent, singleShot=True, interval=2)
        self.timeout.connect(call)

    def request(self) -> None:
        if not self.isActive():
            self.start()


def is_drawing(window: QObject) -> bool:
    return any(call.isActive() for call in window.findChildren(DeferredCall))
