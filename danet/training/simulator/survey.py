"""The steps that all virtual scanners share: measuring, photographing and fusing."""

from typing import NamedTuple

import numpy as np

from danet.training.simulator.dice import Dice
from danet.training.simulator.kernels import local_mean, noise
from danet.training.simulator.rays import Tracer, dot
from danet.training.simulator.room import Room
from danet.training.simulator.sampling import Hits, Sight, along_rays, over_surfaces
from danet.training.simulator.scene import TABLE, Surfaces, triangulate
from danet.training.simulator.shading import shade


class Capture(NamedTuple):
    points: np.ndarray
    colors: np.ndarray  # with 1 as white
    labels: np.ndarray
    objects: np.ndarray

    def only(self, chosen: np.ndarray) -> "Capture":
        return Capture(*(column[chosen] for column in self))


class Survey:
    """One room before one scanner. `density` is in points a square metre, on average."""

    def __init__(self, room: Room, dice: Dice, density: float) -> None:
        self.room, self.dice, self.density = room, dice, density
        self.surfaces: Surfaces = triangulate(room.pen.scene)
        self.tracer = Tracer(self.surfaces.triangles)

    def noise(self, points: np.ndarray, size: float) -> np.ndarray:
        return noise(points / np.float32(size), self.dice.whole(0, 9999))

    def returned(self, hits: Hits, harshness: float = 1) -> np.ndarray:
        """Which points are not lost, in patches, to dark, shiny or clear surfaces."""
        loss = self.surfaces.materials["loss"][hits.faces] * np.float32(harshness)
        return 0.5 + 0.5 * self.noise(hits.points, self.dice(0.15, 0.5)) >= loss

    def photograph(self, hits: Hits) -> Capture:
        colors = shade(self.room, self.surfaces, self.tracer, hits, self.dice)
        return Capture(
            hits.points, colors, self.surfaces.labels[hits.faces], self.surfaces.objects[hits.faces]
        )

    def reconstruct(
        self, places: np.ndarray, sight: Sight, cell: float, rough: float, erosion: float
    ) -> Capture:
        """Points on a mesh fused at the resolution `cell`: rounded, lumpy, without thin parts."""
        dice = self.dice
        hits = over_surfaces(self.surfaces, self.tracer, dice, places, sight, self.density)
        hits = hits.only(self.returned(hits))
        points, colors, labels, objects = self.photograph(hits)
        lumps = self.surfaces.materials["lumps"][hits.faces] * np.float32(rough)
        # Furniture comes out worse than the building does, and a little swollen.
        lumps += np.float32(0.003 * rough) * (labels > TABLE)
        bumps = self.noise(points, 0.07) + self.noise(points, 0.2) + 0.35
        points = points + hits.normals * (lumps * bumps)[:, None]
        mean, support = local_mean(points, np.hstack([points, colors]), cell)
        # In these units a flat surface has a support of 0.5 to 1, and a thin part less.
        support = support / (self.density * cell**2)
        whole = support > erosion * (1 + 0.6 * bumps)
        # Moving points along the surface too would gather them in clumps.
        pull = mean[:, :3] - points
        points += (
            0.2 * pull
            + np.float32(dice(0.5, 0.8)) * dot(pull, hits.normals)[:, None] * hits.normals
        )
        colors += np.float32(dice(0.2, 0.8)) * (mean[:, 3:] - colors)
        return Capture(points, colors, labels, objects).only(whole)

    def measure(
        self, starts: np.ndarray, directions: np.ndarray, reach: float, error: float
    ) -> Capture:
        """One range a ray, wrong by about `error` metres, and by much more now and then."""
        arrays = self.dice.arrays
        hits, landed = along_rays(self.surfaces, self.tracer, starts, directions, reach)
        kept = self.returned(hits, self.dice(1, 3))
        points, colors, labels, objects = self.photograph(hits.only(kept))
        spread = np.where(arrays.random(len(points)) < self.dice(0, 0.003), 0.06, error)
        errors = (spread * arrays.standard_normal(len(points))).astype(np.float32)
        colors += np.float32(self.dice(0, 0.03)) * arrays.standard_normal(colors.shape, np.float32)
        return Capture(points + directions[landed][kept] * errors[:, None], colors, labels, objects)

    def warp(self, capture: Capture, amount: float) -> Capture:
        """Bend the room slightly, as errors of registration do."""
        drift = np.stack([self.noise(capture.points, 1.7) for _ in range(3)], axis=1)
        return capture._replace(points=capture.points + np.float32(amount) * drift)

    def ray_count(self) -> int:
        return int(self.density * surface_area(self.room))


def surface_area(room: Room) -> float:
    """Of floor, ceiling and walls."""
    return 2 * room.outline.area + room.outline.length * room.height
