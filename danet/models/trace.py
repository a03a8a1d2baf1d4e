"""What DANet did on its way to a result, carried to the scan's own points."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from danet.errors import DanetError

if TYPE_CHECKING:
    from danet.geometry.pyramid import Pyramid


@dataclass(frozen=True, eq=False)
class StageRecord:
    """What one encoder stage did in one tile. The attention is None without IAM."""

    weight: np.ndarray  # (N, K)
    group: np.ndarray | None  # (N, C)
    local: np.ndarray | None  # (K, C)


@dataclass(frozen=True, eq=False)
class TileRecord:
    """One run of the network, kept so that looking inside it needs no second run."""

    voxels: np.ndarray  # (n,) the voxel behind each point of level 0
    weights: np.ndarray  # (n,) this tile's share in those voxels' results
    floor: float  # the height that was taken off the pyramid's positions
    pyramid: "Pyramid"
    stages: tuple[StageRecord, ...]  # none for a shape
    offsets: np.ndarray | None = None  # from each point of level 1 to its object's centre


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The group that one centre of a stage pooled, in the upright frame, nearest first."""

    centre: np.ndarray  # (3,)
    positions: np.ndarray  # (K, 3)
    weight: np.ndarray  # (K,) the length of DAConv's w
    local_attention: np.ndarray | None  # (K,) the mean over channels


@dataclass(frozen=True, eq=False)
class Trace:
    """`Result` documents the methods that it passes on to this."""

    tiles: tuple[TileRecord, ...]
    voxel_of_point: np.ndarray
    voxel_count: int

    @property
    def stage_count(self) -> int:
        return len(self.tiles[0].pyramid.links)

    @property
    def has_neighbourhoods(self) -> bool:
        return bool(self.tiles[0].stages)

    @property
    def has_attention(self) -> bool:
        return self.has_neighbourhoods and self.tiles[0].stages[0].group is not None

    def channel_count(self, stage: int) -> int:
        """The stage's channels of attention, of which there are none without IAM."""
        return next(self._gates(stage))[0].shape[1] if self.has_attention else 0

    def attention(self, stage: int = 1, channel: int | None = None) -> np.ndarray:
        return self._at_points(stage, (_pick(group, channel) for group, _ in self._gates(stage)))

    def channels_by_variation(self, stage: int) -> np.ndarray:
        groups = np.concatenate([group for group, _ in self._gates(stage)])
        return np.argsort(-groups.std(axis=0), kind="stable")

    def local_attention(self, stage: int, channel: int | None = None) -> np.ndarray:
        curves, sizes = zip(*((local, len(g)) for g, local in self._gates(stage)), strict=True)
        return _pick(np.average(curves, axis=0, weights=sizes).astype(np.float32), channel)

    def network_density(self, level: int) -> np.ndarray:
        _check("level", level, 0, self.stage_count)
        densities = (np.exp(tile.pyramid.levels[level].density) for tile in self.tiles)
        return self._at_points(level, densities)

    def object_centres(self) -> np.ndarray:
        centres = []
        for tile in self.tiles:
            if tile.offsets is None:
                raise DanetError("This checkpoint was not trained to find objects' centres.")
            centres.append(tile.pyramid.levels[1].positions + tile.offsets + (0, 0, tile.floor))
        axes = [self._at_points(1, (each[:, axis] for each in centres)) for axis in range(3)]
        return np.stack(axes, axis=1)

    def neighbourhood(self, point: int, stage: int) -> Neighbourhood:
        _check("stage", stage, 1, self.stage_count)
        if not self.has_neighbourhoods:
            raise DanetError("A shape's neighbourhoods are not recorded.")
        voxel = self.voxel_of_point[point]
        tile = max(self.tiles, key=lambda tile: tile.weights[tile.voxels == voxel].sum())
        levels, record = tile.pyramid.levels, tile.stages[stage - 1]
        offsets = levels[stage].positions - levels[0].positions[tile.voxels == voxel]
        centre = np.square(offsets).sum(axis=1).argmin()
        fine = levels[stage - 1]
        group = fine.positions[fine.neighbours[tile.pyramid.links[stage - 1].centres[centre]]]
        group[:, 2] += tile.floor
        local = None if record.local is None else record.local.mean(axis=1)
        return Neighbourhood(group[0], group, record.weight[centre], local)

    def _gates(self, stage: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        _check("stage", stage, 1, self.stage_count)
        for tile in self.tiles:
            record = tile.stages[stage - 1] if tile.stages else None
            if record is None or record.group is None or record.local is None:
                raise DanetError("This checkpoint has no IAM, so there is no attention to show.")
            yield record.group, record.local

    def _at_points(self, level: int, values_by_tile: Iterator[np.ndarray]) -> np.ndarray:
        """Carry values from a level's points to the scan's, as the decoder carries features."""
        at_voxels = np.zeros(self.voxel_count, np.float32)
        for values, tile in zip(values_by_tile, self.tiles, strict=True):
            for link in reversed(tile.pyramid.links[:level]):
                values = np.einsum("ik,ik->i", values[link.parents], link.weights)
            at_voxels[tile.voxels] += values * tile.weights
        return at_voxels[self.voxel_of_point]


def _pick(gates: np.ndarray, channel: int | None) -> np.ndarray:
    if channel is None:
        return gates.mean(axis=1)
    _check("channel", channel, 0, gates.shape[1] - 1)
    return gates[:, channel]


def _check(what: str, number: int, first: int, last: int) -> None:
    if not first <= number <= last:
        raise DanetError(f"There is no {what} {number}: they run from {first} to {last}.")
