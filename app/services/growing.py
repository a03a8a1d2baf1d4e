"""The regions that a click grows over, and the tour of the doubtful ones."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject

from danet.data.classes import UNLABELLED
from danet.progress import Progress

from ..state.camera import STANDARD_VIEWS, Box, Camera, vector
from ..state.cutaway import in_the_way
from ..state.look import Look
from ..state.picking import share_in_sight
from ..state.snapshot import Selection, State
from .studio import Studio

GROWING_TOOLS = ("object", "plane")
_SURROUNDINGS = 0.7  # metres that are shown around a region


def grow(studio: Studio, look: Look, point: int, take: Callable[[np.ndarray], object]) -> None:
    """Find the tool's object or plane at `point` among the shown points, and `take` its mask."""
    tool, room = studio.state.tool, look.room

    def find(progress: Progress) -> np.ndarray:
        allowed = _shown(look)
        if tool == "plane":
            return room.patches.plane_at(point, allowed)
        if look.field.classes:  # else a chair would be one with the table that it touches
            allowed &= look.field.values == look.field.values[point]
        return room.patches.object_at(point, allowed)

    def deliver(region: np.ndarray) -> None:
        if studio.state.room is room:
            take(region)

    title = f"Finding the {tool}"
    studio.jobs.start(f"grow {point}", find, deliver, title=title, failed=studio.noticed.emit)


class DoubtTour(QObject):
    """Goes to the largest doubtful region that is neither corrected nor visited."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio = studio
        self._visited: dict[str, np.ndarray] = {}  # by checkpoint
        studio.watch(self._start_anew, "results", "room")

    def _start_anew(self) -> None:
        self._visited.clear()

    def step(self) -> None:
        studio, state = self._studio, self._studio.state
        room, result = state.opened, state.result
        assert result
        confidence = result.confidence
        assert confidence is not None
        visited = self._visited.setdefault(state.pane.checkpoint, np.zeros(len(room), bool))
        look = replace(studio.fields.look(state.pane), cut=0)  # the camera will turn to face it

        def find(progress: Progress) -> tuple[np.ndarray, Camera] | None:
            allowed = _shown(look) & ~visited & (state.corrections.labels == UNLABELLED)
            region = room.patches.most_doubtful(result.prediction, confidence, allowed)
            return None if region is None else (region, _facing(look, state, region))

        def show(found: tuple[np.ndarray, Camera] | None) -> None:
            if studio.state.room is not room:
                return
            if found is None:
                studio.select(None)
                again = " The next is the first again." if visited.any() else ""
                studio.noticed.emit(f"No doubtful region is left.{again}")
                visited[:] = False
                return
            region, camera = found
            visited[region] = True
            name = result.classes.names[np.bincount(result.prediction[region]).argmax()]
            studio.update(camera=camera)
            studio.select(
                region,
                f"{name} at {confidence[region].mean():.0%} confidence. "
                "Choose its class, or press K to keep it",
            )

        studio.jobs.start("doubt", find, show, title="Finding a doubtful region")


def _shown(look: Look) -> np.ndarray:
    mask = np.zeros(len(look.room), bool)
    mask[look.visible()] = True
    return mask


def _facing(look: Look, state: State, region: np.ndarray) -> Camera:
    """From the middle of the room, so that the cutaway leaves the wall behind the region standing.

    Another direction is taken if it shows more of the region.
    """
    room, sample = look.room, Selection(region, "").sample
    box = Box.around(room.positions[region])
    x, y, _ = room.bounds.corners.mean(axis=0) - box.corners.mean(axis=0)
    inwards = math.degrees(math.atan2(y, x))
    low, high = np.subtract(box.low, _SURROUNDINGS), np.add(box.high, _SURROUNDINGS)
    corners = Box(vector(low), vector(high)).corners

    def in_sight(camera: Camera) -> float:
        cut = in_the_way(camera) if state.cutaway else 0
        return round(share_in_sight(replace(look, cut=cut), camera, sample), 1)

    cameras = (
        replace(state.camera, azimuth=inwards + turn, elevation=elevation).framing(corners)
        for elevation in (STANDARD_VIEWS["home"][1], 10, 65)
        for turn in (0, 45, -45)
    )
    return max(cameras, key=in_sight)
