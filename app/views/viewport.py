"""A pane's GL widget. It draws a share of the points at once, and the rest once all is still."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer, Signal
from pyvistaqt import QtInteractor

from ..services.studio import Studio
from ..state.look import Look
from ..state.picking import frontmost
from .scene import Scene, dot_size, whole_pixels

_STILL_AFTER = 180  # milliseconds
_GL_RENDERER = 0x1F01
_SOFTWARE_NAMES = ("llvmpipe", "softpipe", "swrast", "software", "basic render")


@dataclass(frozen=True)
class Budget:
    moving: int  # points in a frame of all panes together
    still: int  # points a pane; of more, each pixel's frontmost are drawn, this many a step
    shades_while_turning: bool


SOFTWARE = Budget(moving=100_000, still=60_000, shades_while_turning=False)
HARDWARE = Budget(moving=3_000_000, still=6_000_000, shades_while_turning=True)


class Viewport(QtInteractor):
    """The mouse belongs to the overlay above it, so VTK's own interaction never runs."""

    has_steps = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(multi_samples=0, lighting="none", auto_update=False)
        self.setAcceptDrops(False)
        self._studio = studio
        self._scene = Scene(self.renderer)
        self.budget = SOFTWARE
        self._job = f"frontmost {id(self)}"
        self._look: Look | None = None
        self._sampled: tuple[Look, int] | None = None  # what the scene holds, if that is a share
        self._camera = studio.state.camera
        self.steps: list[Callable[[], None]] = []  # of drawing; its grid runs one at a time
        self.settled = True  # the picture is in full detail
        self._still = QTimer(self, singleShot=True, interval=_STILL_AFTER)
        self._still.timeout.connect(self.refine)

    @property
    def extent(self) -> tuple[int, int]:
        return self.width(), self.height()

    @property
    def share_is_due(self) -> bool:
        return self.steps[:1] == [self._draw_share]

    def appear(self) -> None:
        """Make the GL context. The next step compiles the shaders, by drawing one point unseen."""
        self.show()
        self.steps.insert(0, partial(self._draw_part, np.zeros(1, int), first=True, last=False))

    def show_look(self, look: Look) -> None:
        """Draw again, because the look or the camera has changed."""
        self._start_anew(look)
        before, self._camera = self._camera, self._studio.state.camera
        if self._camera != before and self.isValid():
            self._load_share(self.budget.shades_while_turning)
            self.update()
        else:
            self._queue(self._draw_share)

    def refine(self) -> None:
        """Go over to full detail."""
        look, camera, most = self._look, self._camera, self.budget.still
        assert look
        self._still.stop()

        def draw(points: np.ndarray) -> None:
            for start in range(0, max(len(points), 1), most):
                first, last = start == 0, start + most >= len(points)
                self._queue(partial(self._draw_part, points[start : start + most], first, last))

        if len(look.room) <= most:
            draw(look.visible())
        else:
            ratio = self.devicePixelRatioF()
            pixels = round(self.width() * ratio), round(self.height() * ratio)
            dot = whole_pixels(ratio * self._dot())
            self._studio.jobs.start(self._job, lambda _: frontmost(look, camera, pixels, dot), draw)

    def _start_anew(self, look: Look) -> None:
        self._look, self.settled = look, False
        self.steps.clear()
        if self._studio.jobs.running(self._job):
            self._studio.jobs.cancel(self._job)
        self._still.start()

    def _queue(self, step: Callable[[], None]) -> None:
        self.steps.append(step)
        self.has_steps.emit()

    def _load_share(self, shaded: bool) -> None:
        look = self._look
        assert look
        most = min(self.budget.moving, self.budget.still) if shaded else self.budget.moving
        count = min(len(look.room), most // len(self._studio.state.panes))
        if self._sampled != (look, count):
            self._sampled = look, count
            self._scene.show(look, look.visible(look.room.sample(count)))
        self._aim(self._dot(count / len(look.room)), shaded)

    def _draw_share(self) -> None:
        self._load_share(shaded=True)
        self.renderer.GetRenderWindow().Render()

    def _draw_part(self, points: np.ndarray, first: bool, last: bool) -> None:
        assert self._look
        self._scene.show(self._look, points)
        self._aim(self._dot(), True, first, last)
        self.renderer.GetRenderWindow().Render()
        self._sampled, self.settled = None, last

    def _aim(self, dot: float, shaded: bool, first: bool = True, last: bool = True) -> None:
        """A picture's parts are drawn over each other, and seen once the last is."""
        shaded &= self._studio.state.eye_dome
        self._scene.aim(self._camera, self.extent, dot, shaded, self.devicePixelRatioF())
        self.renderer.SetErase(first)
        self.renderer.GetRenderWindow().SetSwapBuffers(last)

    def _dot(self, share: float = 1.0) -> float:
        assert self._look
        return dot_size(self._look, self._camera, self.extent, self._studio.state.point_size, share)

    def initializeGL(self) -> None:
        super().initializeGL()
        name = str(self.context().functions().glGetString(_GL_RENDERER)).lower()
        self.budget = SOFTWARE if any(part in name for part in _SOFTWARE_NAMES) else HARDWARE

    def resizeGL(self, width: int, height: int) -> None:
        if self._look and self._scene.is_aimed:
            self._start_anew(self._look)
            self._load_share(self.budget.shades_while_turning)
        super().resizeGL(width, height)

    def shut(self) -> None:
        self._still.stop()
        self._studio.jobs.cancel(self._job)
        self._look = None
        if self.isValid():
            self.GetRenderWindow().MakeCurrent()
            self._scene.release()
        self.close()
