"""From upright points to what the network takes: one path for training and inference."""

from dataclasses import dataclass

import numpy as np

from danet.data.architecture import Preprocessing
from danet.geometry.backend import ON_CPU, Geometry
from danet.geometry.normals import NORMAL_COLUMNS, normal_products
from danet.geometry.pyramid import Pyramid, build_pyramid
from danet.geometry.voxels import Voxels

INPUTS = 6
_MID_HEIGHT, _HEIGHT_RANGE = 1.4, (-0.5, 4.5)
_MID_NORMAL = np.array([2, 2, 2, 0, 0, 0], np.float32) / 3


@dataclass(frozen=True, eq=False)
class Cloud:
    """Voxel centroids in metres, with Z up and the floor at z = 0."""

    positions: np.ndarray  # (n, 3) float32
    colors: np.ndarray | None  # (n, 3) float32, 0 to 255
    counts: np.ndarray  # (n,) scan points in each voxel

    def __len__(self) -> int:
        return len(self.positions)

    def subset(self, chosen: np.ndarray) -> "Cloud":
        colors = None if self.colors is None else self.colors.take(chosen, axis=0)
        return Cloud(self.positions.take(chosen, axis=0), colors, self.counts[chosen])


@dataclass(frozen=True, eq=False)
class Sample:
    pyramid: Pyramid
    inputs: np.ndarray  # colour, a flag for its absence, height, a constant and perhaps normals
    order: np.ndarray  # (n,) the cloud's point behind each row


def input_count(settings: Preprocessing) -> int:
    return INPUTS + NORMAL_COLUMNS * settings.normals


def thin(
    positions: np.ndarray,
    colors: np.ndarray | None,
    settings: Preprocessing,
    geometry: Geometry = ON_CPU,
) -> tuple[Cloud, Voxels]:
    values = [positions] if colors is None else [positions, colors]
    voxels, means = geometry.average_voxels(settings.spacings[0], *values)
    return Cloud(means[0], None if colors is None else means[1], voxels.counts), voxels


def prepare(cloud: Cloud, settings: Preprocessing, geometry: Geometry = ON_CPU) -> Sample:
    pyramid, order = build_pyramid(cloud.positions, cloud.counts, settings, geometry)
    inputs = np.zeros((len(cloud), input_count(settings)), np.float32)
    if cloud.colors is None:
        inputs[:, 3] = 1
    else:
        inputs[:, :3] = cloud.colors.take(order, axis=0) / 64 - 2
    level = pyramid.levels[0]
    inputs[:, 4] = level.positions[:, 2].clip(*_HEIGHT_RANGE) - _MID_HEIGHT
    inputs[:, 5] = 1  # lets the stem's DAConv answer to shape alone
    if settings.normals:
        inputs[:, INPUTS:] = 2 * normal_products(level.positions, level.neighbours) - _MID_NORMAL
    return Sample(pyramid, inputs, order)
