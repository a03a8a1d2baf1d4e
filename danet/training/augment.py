"""Random changes that stand in for other buildings, other light and other scanners."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from danet.geometry.transform import transformed
from danet.models.room_inputs import Cloud
from danet.training.recipe import Schedule

_SPARSEST, _DENSE = 0.15, 2.0  # points kept by thinning, for each voxel of the full scan


@dataclass(frozen=True, eq=False)
class Points:
    positions: np.ndarray  # (n, 3) float32 metres, the floor at z = 0
    colors: np.ndarray | None  # (n, 3) uint8
    labels: np.ndarray  # (n,) int16
    objects: np.ndarray  # (n,) int32; 0 for none, or where they are not known

    def subset(self, chosen: np.ndarray) -> "Points":
        columns: list[Any] = [c if c is None else c.take(chosen, 0) for c in vars(self).values()]
        return Points(*columns)

    def joined(self, other: "Points") -> "Points":
        colors = None
        if self.colors is not None and other.colors is not None:
            colors = np.concatenate([self.colors, other.colors])
        positions = np.concatenate([self.positions, other.positions])
        theirs = other.objects + self.objects.max(initial=0) * (other.objects > 0)
        labels, objects = map(np.concatenate, ([self.labels, other.labels], [self.objects, theirs]))
        return Points(positions, colors, labels, objects)


def rescan(points: Points, points_a_voxel: float, schedule: Schedule, rng: Generator) -> Points:
    """The place as another scan might show it: sparser, incomplete, turned and resized."""
    x, y, z = points.positions.T
    chance = np.ones(len(z), np.float32)
    style = rng.random()
    if style < schedule.sparse * 2 / 3:
        chance *= np.exp(rng.uniform(np.log(_SPARSEST), np.log(_DENSE))) / points_a_voxel
    elif style < schedule.sparse:
        east, north = rng.uniform(-3, 3, 2).tolist()
        squared_range = (x - east) ** 2 + (y - north) ** 2 + (z - rng.uniform(0, 2)) ** 2
        chance *= (
            rng.uniform(*schedule.falloff) / (squared_range + 0.1) / max(points_a_voxel / 2, 1)
        )
    if rng.random() < 0.2:
        top = float(np.quantile(z[::50], 0.97))
        chance *= z < (top - 0.06 if rng.random() < 0.6 else max(rng.uniform(0.7, 1) * top, 1.8))
        if rng.random() < 0.3:
            chance *= z > 0.03
    if chance.min() < 1:
        kept = np.flatnonzero(rng.random(len(z), np.float32) < chance)
        points = points.subset(kept) if len(kept) > 200 else points

    # Segment lines the walls up with x and y, so most rooms arrive that way.
    yaw = rng.uniform(0, 360) if rng.random() < 0.3 else 90 * rng.integers(4) + rng.normal(0, 1)
    turn = Rotation.from_euler("zxy", [yaw, *rng.normal(0, 0.3, 2)], degrees=True).as_matrix()
    scale = np.exp(rng.uniform(-0.08, 0.08) + rng.uniform(-1, 1, 3) * (0.12, 0.12, 0.04))
    scale[0] *= rng.choice((-1, 1))
    matrix = np.eye(4)
    matrix[:3, :3], matrix[2, 3] = turn * scale, rng.normal(0, 0.02)
    return replace(points, positions=transformed(points.positions, matrix))


def untorn(positions: np.ndarray, glass: np.ndarray, rng: Generator) -> np.ndarray:
    """The points left where a fused scan has ragged holes: a few anywhere, and many in `glass`."""
    waves = rng.normal(0, 1, (3, 6)) * (2, 2, 4, 4, 9, 20)
    phases = positions @ waves.astype(np.float32) + rng.uniform(0, 7, 6).astype(np.float32)
    height = np.sin(phases) @ np.array([0.8, 0.8, 0.6, 0.6, 0.3, 0.2], np.float32)  # SD near 1
    kept = np.flatnonzero(height < np.where(glass, rng.uniform(-1, 1), rng.uniform(1, 2.5)))
    return kept if len(kept) > 200 else np.arange(len(positions))


def roughen(cloud: Cloud, rng: Generator) -> Cloud:
    """Drift in the registration, and noise in the range."""
    positions = cloud.positions
    if rng.random() < 0.4:
        phases = positions @ rng.normal(0, 1.5, (3, 3)).astype(np.float32) + rng.uniform(0, 7)
        positions = positions + np.sin(phases) * rng.uniform(0, 0.02)
    if rng.random() < 0.3:
        noise = rng.standard_normal(positions.shape, np.float32)
        positions = positions + noise * rng.uniform(0, 0.007)
    return replace(cloud, positions=positions)


def repaint(cloud: Cloud, finishes: np.ndarray, colorless: float, rng: Generator) -> Cloud:
    """Other paint, light and camera, or no colour. Points of one finish are painted alike."""
    if cloud.colors is None or rng.random() < colorless:
        return replace(cloud, colors=None)
    colors = cloud.colors / 255
    if rng.random() < 0.4:
        count = finishes.max() + 1
        paint = rng.normal(0, 0.3, (count, 1)) + rng.normal(0, 0.13, (count, 3))
        paint *= rng.random((count, 1)) < 0.5
        # A power keeps black and white, so shading survives and nothing clips.
        colors = colors ** np.exp(1.5 * paint).astype(np.float32)[finishes]
    hue = rng.uniform(-np.pi, np.pi) if rng.random() < 0.15 else rng.normal(0, 0.12)
    grey = np.full((3, 3), 1 / 3)
    chroma = Rotation.from_rotvec(np.full(3, hue / 3**0.5)).as_matrix() - grey
    gain = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.04, 3))
    colors = colors @ ((grey + chroma * np.exp(rng.normal(0, 0.3))) * gain).astype(np.float32)
    light = np.sin(
        cloud.positions @ rng.normal(0, 1, (3, 1)).astype(np.float32) + rng.uniform(0, 7)
    )
    colors *= 1 + light * rng.uniform(0, 0.15)
    middle = float(colors.mean())
    colors = (colors - middle) * float(np.exp(rng.normal(0, 0.2))) + middle
    if rng.random() < 0.3:
        colors += rng.standard_normal(colors.shape, np.float32) * rng.uniform(0, 0.025)
    return replace(cloud, colors=colors.clip(0, 1) * 255)
