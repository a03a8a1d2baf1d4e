"""Someone at the window: mouse events go to the window itself, and Qt routes them from there."""

from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from app.state.scale import rgba
from app.widgets.deferred import is_drawing

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NO_KEY = Qt.KeyboardModifier.NoModifier
Answer = QMessageBox.StandardButton


class User:
    def __init__(self, window, qtbot):
        self.window, self.studio, self.qtbot = window, window.studio, qtbot

    @property
    def state(self):
        return self.studio.state

    def wait(self):
        """Until no job runs and every pane is in full detail."""
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: self.studio.jobs.idle, timeout=300_000)
        self.qtbot.waitUntil(self._is_still, timeout=30_000)
        QApplication.processEvents()

    def _is_still(self):
        """Hurries the panes, which would first wait to see whether the camera moves on."""
        for pane in self.window.grid.panes if self.state.room else ():
            if pane.viewport._still.isActive():
                pane.viewport.refine()
        still = not self.state.room or self.window.grid.settled
        return self.studio.jobs.idle and still and not is_drawing(self.window)

    def open(self, *paths):
        self.window.files.open(*paths)
        self.wait()

    def choose(self, title):
        """A menu entry."""
        action = self.window.menus.actions[title]
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def press(self, key, keys=NO_KEY):
        if not self.window.isActiveWindow():  # without a window manager, nothing makes it so
            self.window.activateWindow()
            self.qtbot.waitUntil(self.window.isActiveWindow)
        QTest.keyClick(self.window.windowHandle(), key, keys)
        self.wait()

    def pick(self, combo, title):
        combo.showPopup()
        view = combo.view()
        at = view.visualRect(combo.model().index(combo.findText(title), 0)).center()
        QTest.mouseClick(view.viewport(), LEFT, pos=at)
        combo.hidePopup()
        self.wait()

    def _target(self, widget, at):
        assert widget.isVisible()
        at = widget.rect().center() if at is None else QPoint(*map(round, at))
        return widget.window().windowHandle(), widget.mapTo(widget.window(), at)

    def click(self, widget, at=None, wait=True, twice=False):
        handle, place = self._target(widget, at)
        (QTest.mouseDClick if twice else QTest.mouseClick)(handle, LEFT, NO_KEY, place)
        if wait:
            self.wait()

    def drag(self, widget, *path, button=LEFT, keys=NO_KEY):
        handle, places = self._target(widget, None)[0], [self._target(widget, p)[1] for p in path]
        QTest.mousePress(handle, button, keys, places[0])
        for place in places[1:]:
            QTest.mouseMove(handle, place)
        QTest.mouseRelease(handle, button, keys, places[-1])
        self.wait()

    def click_class(self, name, twice=False):
        legend = self.window.legend.list
        (item,) = legend.findItems(name, Qt.MatchFlag.MatchExactly)
        self.click(legend.viewport(), legend.visualItemRect(item).center().toTuple(), twice=twice)

    def overlay(self, pane=0):
        return self.window.grid.panes[pane].overlay

    def sees(self, pane=0):
        """The pane's rendered picture, (rows, columns, 3)."""
        self.wait()
        return pixels(self.window.grid.panes[pane].viewport.grabFramebuffer())

    def on_screen(self, positions, pane=0):
        """Where VTK's own camera puts `positions`, (n, 2) pixels from the top left."""
        viewport = self.window.grid.panes[pane].viewport
        width, height = viewport.extent
        camera = viewport.renderer.GetActiveCamera()
        matrix = camera.GetCompositeProjectionTransformMatrix(width / height, -1, 1)
        matrix = np.array([[matrix.GetElement(i, j) for j in range(4)] for i in range(4)])
        x, y, _, w = matrix @ np.column_stack([positions, np.ones(len(positions))]).T
        return np.column_stack([(1 + x / w) * width / 2, (1 - y / w) * height / 2])


def answer(button, then=lambda: None):
    """Click `button` in the question that opens next."""

    def click():
        QApplication.activeModalWidget().button(button).click()
        then()

    QTimer.singleShot(0, click)


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    flat = np.frombuffer(image.constBits(), np.uint8)
    return flat.reshape(image.height(), image.width(), 4)[..., :3].copy()


def showing(picture, color):
    """How many pixels have `color`, or a shade of it as eye-dome lighting makes."""
    color, seen = rgba(color)[0, :3].astype(np.float32), picture.reshape(-1, 3).astype(np.float32)
    shade = seen @ color / (color @ color)
    exact = abs(seen - shade[:, None] * color).max(axis=1) < 1.5
    return int(np.count_nonzero(exact & (shade > 0.6) & (shade < 1.01)))


@contextmanager
def answering(*answers):
    """Give each dialog that opens the next answer: a button, or a path to type into a file dialog.

    Yields the texts of the questions. A dialog too many is cancelled, and fails the test.
    """
    waiting, asked = list(answers), []

    def attend():
        if (dialog := QApplication.activeModalWidget()) is None:
            return
        given = waiting.pop(0) if waiting else None
        if isinstance(dialog, QMessageBox) and isinstance(given, Answer):
            asked.append(dialog.text())
            dialog.button(given).click()
        elif isinstance(dialog, QFileDialog) and isinstance(given, Path):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(given))
            QTimer.singleShot(0, dialog.accept)  # which may ask in its turn
        else:
            waiting.append(f"no answer for a {type(dialog).__name__}")
            dialog.reject()

    timer = QTimer(interval=20, timeout=attend)
    timer.start()
    try:
        yield asked
    finally:
        timer.stop()
    assert not waiting
