"""One to four linked panes."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFrame, QGridLayout
from pyvistaqt import QtInteractor

from danet.progress import Progress

from ..services.studio import Studio
from ..state.theme import LIGHT
from ..widgets.deferred import DeferredCall
from .pane import PaneView
from .picture import PRINT_WIDTH, draw_picture, looks_to_print, places
from .tiles import Tiler

_CHOICES = ("panes", "active_pane", "checkpoints", "fields")
_LOOK = (
    "panes",
    "fields",
    "hidden_classes",
    "clip_box",
    "cutaway",
    "selection",
    "theme",
    "underlay",
)
_AIM = ("camera", "point_size", "eye_dome")


class PaneGrid(QFrame):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.setObjectName("grid")
        self._studio = studio
        self.panes: list[PaneView] = []
        self._arranged = 0  # panes
        self._cells = QGridLayout(self)
        self._cells.setSpacing(1)
        self._cells.setContentsMargins(0, 0, 0, 0)
        self._redraw = DeferredCall(self, self._draw_a_step)
        studio.changed.connect(self._follow)
        self._follow({"panes"})

    @property
    def settled(self) -> bool:
        return not self._redraw.isActive() and all(pane.viewport.settled for pane in self.panes)

    def picture(self) -> Callable[[Progress], QImage]:
        """A job that draws the panes as they are framed now, at print resolution and on white."""
        studio, size = self._studio, self.panes[0].overlay.extent
        looks, tiler = (
            looks_to_print(studio, LIGHT),
            Tiler(self._unseen_plotter, studio.jobs.on_main),
        )
        return partial(draw_picture, studio.state, looks, size, PRINT_WIDTH, tiler)

    def _unseen_plotter(self, side: int) -> QtInteractor:
        """Unlike a window of VTK's own, this gets its GL context the same way as the panes."""
        plotter = QtInteractor(multi_samples=0, lighting="none", auto_update=False)
        plotter.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plotter.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        plotter.resize(*2 * [math.ceil(side / plotter.devicePixelRatioF())])
        plotter.show()
        plotter.grabFramebuffer()
        return plotter

    def shut(self) -> None:
        """VTK must let go of each GL context before Qt destroys it."""
        self._studio.changed.disconnect(self._follow)
        self._set_count(0)

    def _follow(self, names: set[str]) -> None:
        self._set_count(len(self._studio.state.panes))
        for pane in self.panes:
            if not names.isdisjoint(_CHOICES):
                pane.show_choices()
            if not names.isdisjoint((*_LOOK, *_AIM)):
                pane.show_cloud(moved=not names.isdisjoint(_AIM))

    def _draw_a_step(self) -> None:
        """Panes' shares go together: they divide one frame's points and pixels among them."""
        waiting = [pane.viewport for pane in self.panes if pane.viewport.steps]
        if self._arranged != len(self.panes) or any(pane.isHidden() for pane in self.panes):
            self._arrange()
        elif hidden := [viewport for viewport in waiting if viewport.isHidden()]:
            hidden[0].appear()
        else:
            for viewport in [each for each in waiting if each.share_is_due] or waiting[:1]:
                viewport.steps.pop(0)()
        if any(pane.viewport.steps for pane in self.panes):
            self._redraw.request()

    def _set_count(self, count: int) -> None:
        if count == len(self.panes):
            return
        while len(self.panes) > count:
            pane = self.panes.pop()
            pane.hide()
            pane.viewport.shut()
            self._cells.removeWidget(pane)
            pane.deleteLater()
        while len(self.panes) < count:
            pane = PaneView(self._studio, len(self.panes))
            pane.setParent(self)
            pane.hide()
            pane.viewport.has_steps.connect(self._redraw.request)
            self.panes.append(pane)
        self._redraw.request()

    def _arrange(self) -> None:
        """A step of its own, since Qt draws a pane at once when its size changes."""
        count = self._arranged = len(self.panes)
        for pane, (row, column) in zip(self.panes, places(count), strict=True):
            self._cells.removeWidget(pane)
            self._cells.addWidget(pane, row, column, 1, 2 if (count, row) == (3, 1) else 1)
        for line in (0, 1):
            self._cells.setColumnStretch(line, count > line)
            self._cells.setRowStretch(line, count > 2 * line)
        for pane in self.panes:
            pane.show()
