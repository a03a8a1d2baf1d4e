"""Labelled rooms held in memory, and the training samples cut from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from danet.analysis.metrics import count_codes
from danet.architecture import Preprocessing
from danet.classes import UNLABELLED, ClassList
from danet.geometry.orientation import Orientation
from danet.geometry.voxels import voxelise
from danet.sample import Sample, prepare, thin
from danet.scan import Scan
from danet.training.augment import Points, repaint, rescan, roughen
from danet.training.loop import Batch
from danet.training.recipe import Schedule

_FINEST = 0.3  # of a voxel: finer detail does not survive thinning, so it is not kept
_REACH = 4.5  # metres from its centre within which a crop is looked for
_PAINTED_AS_WALL = ("wall", "beam", "column")


@dataclass(frozen=True, eq=False)
class Room:
    """One storey of a scan: upright, on its floor, sorted by x, in the network's classes."""

    points: Points
    points_a_voxel: float

    def around(self, centre: np.ndarray) -> Points:
        """The points within reach of `centre` in plan, with it as their origin."""
        x, y = self.points.positions[:, 0], self.points.positions[:, 1]
        start, stop = np.searchsorted(x, centre[0] + np.array([-_REACH, _REACH], np.float32))
        near = self.points.subset(start + np.flatnonzero(abs(y[start:stop] - centre[1]) < _REACH))
        near.positions[:, :2] -= centre[:2]
        return near

    @cached_property
    def walls(self) -> np.ndarray:
        """The x and y of the outer walls, low and high, leaving out recesses."""
        return np.quantile(self.points.positions[::10, :2], (0.04, 0.96), axis=0)

    def next_door(self, centre: np.ndarray, other: "Room", rng: np.random.Generator) -> Points:
        """As `around`, of `other` set behind the wall of this room that is nearest `centre`."""
        offsets = self.walls - centre[:2]
        side, axis = divmod(int(abs(offsets).argmin()), 2)
        outward, wall = 2 * side - 1, offsets[side, axis]
        anchor = rng.uniform(*other.walls)
        anchor[axis] = (
            other.walls[1 - side, axis] - wall - outward * rng.triangular(0.05, 0.12, 0.45)
        )
        points = other.around(anchor)
        return points.subset(np.flatnonzero(outward * (points.positions[:, axis] - wall) > 0.04))


def rooms_of(
    scan: Scan, orientation: Orientation, classes: ClassList, settings: Preprocessing
) -> list[Room]:
    """The storeys of a scan that hold a label of `classes`."""
    if scan.labels is None:
        return []
    positions = orientation.apply(scan.positions)
    whole = Points(positions, scan.colors, scan.classes.translate(scan.labels, classes))
    whole = whole.subset(voxelise(positions, _FINEST * settings.spacings[0]).one_from_each())
    floors = orientation.floor_under(whole.positions)
    whole.positions[:, 2] -= floors
    rooms = []
    for floor in np.unique(floors):
        on_it = np.flatnonzero(floors == floor)
        points = whole.subset(on_it[whole.positions[on_it, 0].argsort()])
        if (points.labels != UNLABELLED).any():
            crowding = float(voxelise(points.positions, settings.spacings[0]).counts.mean())
            rooms.append(Room(points, crowding))
    return rooms


class Crops:
    """Draws augmented crops from some rooms, with rare classes at the centre more often."""

    def __init__(self, rooms: Sequence[Room], classes: ClassList, settings: Preprocessing) -> None:
        self.rooms, self.settings = rooms, settings
        # Indexed by label; UNLABELLED lands on the last entry.
        own = [0 if name in _PAINTED_AS_WALL else 1 + i for i, name in enumerate(classes.names)]
        self._finishes = np.array([*own, 0])
        self.counts = np.array([count_codes(room.points.labels, (len(classes),)) for room in rooms])
        # Roots flatten the shares: dense rooms and large classes do not crowd out the rest, nor
        # does a class seen in one room get that room learned by heart.
        chances = self.counts**0.4
        chances /= chances.sum(axis=0) ** 0.5 + 1e-9
        self._chances = chances.ravel() / chances.sum()

    def draw(self, rng: np.random.Generator, schedule: Schedule) -> tuple[Sample, np.ndarray]:
        """A sample of about `schedule.crop_points` voxels, and its labels."""
        size = int(schedule.crop_points * rng.uniform(0.7, 1.3))
        number, label = divmod(
            rng.choice(len(self._chances), p=self._chances), self.counts.shape[1]
        )
        room = self.rooms[number]
        centre = room.points.positions[rng.choice(np.flatnonzero(room.points.labels == label))]
        points = room.around(centre)
        if schedule.next_door and rng.random() < schedule.next_door:
            other = self.rooms[int(rng.integers(len(self.rooms)))]
            points = points.joined(room.next_door(centre, other, rng))
        points = rescan(points, room.points_a_voxel, schedule, rng)
        cloud, voxels = thin(points.positions, points.colors, self.settings)
        labels = points.labels[voxels.one_from_each()]
        if len(cloud) > size:
            # Measured from a little to the side, so that the class is not always dead centre.
            x, y = cloud.positions[:, 0] - rng.normal(0, 0.4), cloud.positions[:, 1]
            kept = np.argpartition(x * x + y * y, size)[:size]
            cloud, labels = cloud.subset(kept), labels[kept]
        cloud = repaint(roughen(cloud, rng), self._finishes[labels], schedule.colorless, rng)
        sample = prepare(cloud, self.settings)
        return sample, labels[sample.order]


class RoomBatches:
    """Batches of crops from several collections of rooms, each with its share of the crops."""

    def __init__(self, sources: Sequence[tuple[Crops, float]], schedule: Schedule) -> None:
        self.sources = [crops for crops, _ in sources]
        self.shares = np.array([share for _, share in sources]) / sum(s for _, s in sources)
        self.schedule = schedule

    def __call__(self, rng: np.random.Generator) -> Batch:
        drawn: list[tuple[Sample, np.ndarray]] = []
        crop, left = self.schedule.crop_points, self.schedule.batch_points
        while left > crop // 2 or not drawn:
            crops = self.sources[rng.choice(len(self.sources), p=self.shares)]
            drawn.append(crops.draw(rng, self.schedule))
            left -= max(len(drawn[-1][1]), crop // 8)
        return Batch.of(drawn)
