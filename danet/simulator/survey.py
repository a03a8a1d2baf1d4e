"""The steps that all virtual scanners share: tracing, photographing and bending."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from danet.simulator.dice import Dice
from danet.simulator.kernels import noise
from danet.simulator.premises import Premises
from danet.simulator.rays import Tracer, dot
from danet.simulator.room import Room
from danet.simulator.sampling import Hits
from danet.simulator.scene import OUTSIDE
from danet.simulator.shading import shade

_BOUNCES = 4


class Capture(NamedTuple):
    points: np.ndarray
    colors: np.ndarray  # with 1 as white; without columns if the scanner has no camera
    labels: np.ndarray
    objects: np.ndarray
    rooms: np.ndarray

    def only(self, chosen: np.ndarray) -> "Capture":
        rows = np.flatnonzero(chosen)
        return Capture(*(column.take(rows, axis=0) for column in self))


class Mirrors(Enum):
    """What a scanner makes of a mirror."""

    FLAT = auto()
    HOLE = auto()
    GHOST = auto()  # the reflected room, behind the wall


class Echoes(NamedTuple):
    """What each of some rays met."""

    ranges: np.ndarray  # the length of its whole path; infinite if nothing came back
    hits: Hits  # where it truly ended
    slants: np.ndarray  # the cosine of the angle at which it arrived
    mirrored: np.ndarray
    glazed: np.ndarray  # whether the first thing in its way was glass or a mirror

    def take(self, rows: np.ndarray) -> "Echoes":
        return Echoes(
            self.ranges[rows],
            self.hits.take(rows),
            self.slants[rows],
            self.mirrored[rows],
            self.glazed[rows],
        )


class Survey:
    """A building before one scanner, which takes `detail` times its usual count of points."""

    def __init__(self, premises: Premises, dice: Dice, detail: float = 1) -> None:
        self.premises, self.rooms, self.dice, self.detail = premises, premises.rooms, dice, detail
        self.surfaces = premises.surfaces()
        self.tracer = Tracer(self.surfaces.triangles)
        self.area = sum(map(surface_area, self.rooms))
        # Points a square metre. Large buildings get fewer, but still fill voxels of 4 cm.
        self.density = detail * float(np.clip(150_000 / self.area, 1000, 1700))
        self.density = min(self.density, detail * 650_000 / self.area)
        self._glass_seed = dice.whole(0, 9999)

    def noise(self, points: np.ndarray, size: float) -> np.ndarray:
        return noise(points / np.float32(size), self.dice.whole(0, 9999))

    def material(self, name: str, faces: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.surfaces.materials[name]).take(faces, axis=0)

    def returned(self, hits: Hits, harshness: float = 1) -> np.ndarray:
        """Which points are not lost, in patches, to dark, shiny or clear surfaces."""
        loss = self.material("loss", hits.faces) * np.float32(harshness)
        kept, rows = np.ones(len(loss), bool), np.flatnonzero(loss)
        patches = self.noise(hits.points.take(rows, axis=0), self.dice(0.15, 0.5))
        kept[rows] = 0.5 + 0.5 * patches >= loss[rows]
        return kept

    def trace(
        self,
        starts: np.ndarray,
        directions: np.ndarray,
        passing: float = 0,
        mirrors: Mirrors = Mirrors.FLAT,
        patch: float = 0.3,
    ) -> Echoes:
        """Follow rays. About the share `passing` of glass, in patches, lets them through."""
        faces, ranges = self.tracer.first_hit(starts, directions)
        points = starts + directions * np.minimum(ranges, np.float32(1e3))[:, None]
        materials = self.surfaces.materials
        special = np.append((materials["clear"] > 0) | (materials["mirror"] > 0), False)
        glazed, mirrored = special[faces], np.zeros(len(faces), bool)
        rows, directions = np.flatnonzero(glazed), directions.copy()
        for _ in range(_BOUNCES):
            met = materials[faces[rows]]
            luck = 0.5 + 0.5 * noise(points[rows] / np.float32(patch), self._glass_seed)
            bounced = (met["mirror"] > 0) & (mirrors != Mirrors.FLAT)
            onward = bounced | (luck < passing * met["clear"])
            turned, rows = rows[bounced], rows[onward]
            if not len(rows):
                break
            normals = self.surfaces.normals[faces[turned]]
            directions[turned] -= 2 * dot(directions[turned], normals)[:, None] * normals
            mirrored[turned] = True
            points[rows] += np.float32(0.002) * directions[rows]
            faces[rows], further = self.tracer.first_hit(points[rows], directions[rows])
            further = np.minimum(further, np.float32(1e3))
            ranges[rows] += further + np.float32(0.002)
            points[rows] += directions[rows] * further[:, None]
            rows = rows[special[faces[rows]]]
        ranges[(faces < 0) | (mirrored & (mirrors == Mirrors.HOLE))] = np.inf
        normals = self.surfaces.normals.take(faces, axis=0)
        facing = -dot(normals, directions)
        normals *= np.sign(facing)[:, None]
        return Echoes(ranges, Hits(points, faces, normals), np.abs(facing), mirrored, glazed)

    def photograph(self, hits: Hits) -> np.ndarray:
        return shade(self.rooms, self.surfaces, self.tracer, hits, self.dice)

    def capture(
        self,
        points: np.ndarray,
        colors: np.ndarray,
        faces: np.ndarray,
        mirrored: np.ndarray | None = None,
    ) -> Capture:
        """Label the points. What a mirror shows lies outside the room, and is no object."""
        surfaces = self.surfaces
        labels, objects = surfaces.labels[faces], surfaces.objects[faces]
        if mirrored is not None:
            labels[mirrored], objects[mirrored] = OUTSIDE, 0
        points = points.astype(np.float32, copy=False)
        return Capture(points, colors, labels, objects, surfaces.rooms[faces])

    def warp(self, capture: Capture, amount: float) -> Capture:
        """Bend the scan slightly, as errors of registration do."""
        drift = np.stack([self.noise(capture.points, 1.7) for _ in range(3)], axis=1)
        return capture._replace(points=capture.points + np.float32(amount) * drift)


def surface_area(room: Room) -> float:
    """Of floor, ceiling and walls."""
    return 2 * room.outline.area + room.outline.length * room.height
