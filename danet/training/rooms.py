"""Labelled rooms held in memory, to cut training samples from."""

from bisect import bisect
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from danet.data.architecture import Preprocessing
from danet.data.classes import UNLABELLED
from danet.data.scan import Scan
from danet.geometry.orientation import Orientation
from danet.geometry.voxels import voxelise
from danet.runtime.cache import Arrays
from danet.training.augment import Points

_FINEST = 0.3  # of a voxel: finer detail does not survive thinning, so it is not kept
_MOST_REACH = 6.0  # metres from its centre to the side of a crop
_VOXELS_A_LANDMARK = 32


@dataclass(frozen=True, eq=False)
class PreparedRoom:
    """One storey of a scan: upright, on its floor and sorted by x."""

    points: Points
    points_a_voxel: float
    landmarks: np.ndarray  # (2, n): the x and y of some of its voxels

    def reach_for(self, voxels: int, centre: np.ndarray) -> float:
        """Half the side of the square around `centre` that holds about so many voxels."""
        gaps, rank = (
            abs(self.landmarks - centre[:2, None]).max(axis=0),
            voxels // _VOXELS_A_LANDMARK,
        )
        reach = np.partition(gaps, rank)[rank] if rank < len(gaps) else _MOST_REACH
        return float(np.clip(reach, 1, _MOST_REACH))

    def around(self, centre: np.ndarray, reach: float) -> Points:
        """The points within `reach` of `centre` along x and y, with it as their origin."""
        x, y = self.points.positions[:, 0], self.points.positions[:, 1]
        start, stop = (bisect(x, centre[0] + side) for side in (-reach, reach))
        near = self.points.subset(start + np.flatnonzero(abs(y[start:stop] - centre[1]) < reach))
        near.positions[:, 0] -= centre[0]
        near.positions[:, 1] -= centre[1]
        return near

    @cached_property
    def walls(self) -> np.ndarray:
        """The x and y of the outer walls, low and high, leaving out recesses."""
        return np.quantile(self.landmarks, (0.04, 0.96), axis=1)

    def next_door(
        self, centre: np.ndarray, reach: float, other: "PreparedRoom", rng: np.random.Generator
    ) -> Points:
        """As `around`, of `other` set behind the wall of this room that is nearest `centre`."""
        offsets = self.walls - centre[:2]
        side, axis = divmod(int(abs(offsets).argmin()), 2)
        outward, wall = 2 * side - 1, offsets[side, axis]
        anchor = rng.uniform(*other.walls)
        anchor[axis] = (
            other.walls[1 - side, axis] - wall - outward * rng.triangular(0.05, 0.12, 0.45)
        )
        points = other.around(anchor, reach)
        return points.subset(np.flatnonzero(outward * (points.positions[:, axis] - wall) > 0.04))

    def relabelled(self, table: np.ndarray) -> "PreparedRoom":
        return replace(self, points=replace(self.points, labels=table[self.points.labels]))


def rooms_of(
    scan: Scan,
    orientation: Orientation,
    settings: Preprocessing,
    objects: np.ndarray | None = None,
) -> list[PreparedRoom]:
    """The storeys of a scan that hold a label. `objects` numbers each point's, if known."""
    if scan.labels is None:
        return []
    positions = orientation.apply(scan.positions)
    objects = np.zeros(len(scan), np.int32) if objects is None else objects
    whole = Points(positions, scan.colors, scan.labels, objects)
    whole = whole.subset(voxelise(positions, _FINEST * settings.spacings[0]).one_from_each())
    floors = orientation.floor_under(whole.positions)
    whole.positions[:, 2] -= floors
    rooms = []
    for floor in np.unique(floors):
        on_it = np.flatnonzero(floors == floor)
        points = whole.subset(on_it[whole.positions[on_it, 0].argsort()])
        if (points.labels != UNLABELLED).any():
            voxels = voxelise(points.positions, settings.spacings[0])
            landmarks = points.positions[voxels.one_from_each()[::_VOXELS_A_LANDMARK], :2]
            rooms.append(PreparedRoom(points, float(voxels.counts.mean()), landmarks.T.copy()))
    return rooms


def as_arrays(rooms: list[PreparedRoom]) -> Arrays:
    arrays = {"points_a_voxel": np.array([room.points_a_voxel for room in rooms])}
    for number, room in enumerate(rooms):
        columns = vars(room.points) | {"landmarks": room.landmarks}
        arrays |= {f"{number}/{name}": each for name, each in columns.items() if each is not None}
    return arrays


def from_arrays(arrays: Arrays) -> list[PreparedRoom]:
    return [
        PreparedRoom(
            Points(
                arrays[f"{i}/positions"],
                arrays.get(f"{i}/colors"),
                arrays[f"{i}/labels"],
                arrays[f"{i}/objects"],
            ),
            crowding,
            arrays[f"{i}/landmarks"],
        )
        for i, crowding in enumerate(arrays["points_a_voxel"].tolist())
    ]
