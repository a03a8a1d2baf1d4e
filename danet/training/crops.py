"""The samples that training cuts from rooms, and the batches of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from danet.analysis.metrics import count_codes
from danet.data.architecture import Preprocessing
from danet.models.room_inputs import Sample, prepare, thin
from danet.training.augment import repaint, rescan, roughen, untorn
from danet.training.loop import Batch
from danet.training.recipe import Schedule
from danet.training.rooms import PreparedRoom

_PAINTED_AS_WALL = ("wall", "beam", "column")


class Crop(NamedTuple):
    sample: Sample
    labels: np.ndarray
    offsets: np.ndarray  # from each point of level 1 to its object's centre, or NaN


class Crops:
    """Draws augmented crops from some rooms, with rare classes at the centre more often."""

    def __init__(
        self, rooms: Sequence[PreparedRoom], names: Sequence[str], settings: Preprocessing
    ) -> None:
        """`names` are those of the rooms' labels."""
        self.rooms, self.settings = rooms, settings
        # Indexed by label; UNLABELLED lands on the last entry.
        own = [0 if name in _PAINTED_AS_WALL else 1 + i for i, name in enumerate(names)]
        self._finishes = np.array([*own, 0])
        self._glass = np.array([*names, ""]) == "window"
        self.counts = np.array([count_codes(room.points.labels, (len(names),)) for room in rooms])
        # Roots flatten the shares: dense rooms and large classes do not crowd out the rest, nor
        # does a class seen in one room get that room learned by heart.
        chances = self.counts**0.4
        chances /= chances.sum(axis=0) ** 0.5 + 1e-9
        self._bounds = chances.ravel().cumsum()

    def draw(self, rng: np.random.Generator, schedule: Schedule) -> Crop:
        """A sample of about `schedule.crop_points` voxels."""
        size = int(schedule.crop_points * rng.uniform(0.7, 1.3))
        drawn = self._bounds.searchsorted(rng.random() * self._bounds[-1], "right")
        number, label = divmod(int(drawn), self.counts.shape[1])
        room = self.rooms[number]
        anchor = room.points.positions[rng.choice(np.flatnonzero(room.points.labels == label))]
        centre = anchor + rng.normal(0, 0.3, 3).clip(-0.8, 0.8).astype(np.float32)
        reach = room.reach_for(int(1.2 * size), centre)
        points = room.around(centre, reach)
        if schedule.next_door and rng.random() < schedule.next_door:
            other = self.rooms[int(rng.integers(len(self.rooms)))]
            points = points.joined(room.next_door(centre, reach, other, rng))
        points = rescan(points, room.points_a_voxel, schedule, rng)
        cloud, voxels = thin(points.positions, points.colors, self.settings)
        rows, kept = voxels.one_from_each(), np.arange(len(cloud))
        if schedule.torn and rng.random() < schedule.torn:
            kept = untorn(cloud.positions, self._glass[points.labels[rows]], rng)
        if len(kept) > size:
            x, y = cloud.positions[kept, 0], cloud.positions[kept, 1]
            kept = kept[np.argpartition(x * x + y * y, size)[:size]]
        if len(kept) < len(cloud):
            cloud, rows = cloud.subset(kept), rows[kept]
        finishes = self._finishes[points.labels[rows]]
        sample = prepare(
            repaint(roughen(cloud, rng), finishes, schedule.colorless, rng), self.settings
        )
        rows = rows[sample.order]
        return Crop(sample, points.labels[rows], _offsets(sample, points.objects[rows]))


def _offsets(sample: Sample, objects: np.ndarray) -> np.ndarray:
    positions = sample.pyramid.levels[1].positions
    objects = objects[sample.pyramid.links[0].centres]
    sums = np.stack([np.bincount(objects, axis) for axis in positions.T], axis=1)
    centres = (sums / np.bincount(objects).clip(1)[:, None]).astype(np.float32)
    centres[0] = np.nan
    return centres[objects] - positions


class RoomBatches:
    """Batches of crops from several collections of rooms, each with its share of the crops."""

    def __init__(self, sources: Sequence[tuple[Crops, float]], schedule: Schedule) -> None:
        self.sources = [crops for crops, _ in sources]
        self.shares = np.array([share for _, share in sources]) / sum(s for _, s in sources)
        self.schedule = schedule

    def __call__(self, rng: np.random.Generator) -> Batch:
        drawn: list[Crop] = []
        crop, left = self.schedule.crop_points, self.schedule.batch_points
        while left > crop // 2 or not drawn:
            crops = self.sources[rng.choice(len(self.sources), p=self.shares)]
            drawn.append(crops.draw(rng, self.schedule))
            left -= max(len(drawn[-1].labels), crop // 8)
        offsets = np.concatenate([each.offsets for each in drawn])
        return Batch.of([(each.sample, each.labels) for each in drawn], offsets)
