"""Running a room network: from a scan as it was read to a class for each of its points."""

import time
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from danet.data.scan import Scan
from danet.errors import NotARoomError, OutOfMemoryError
from danet.geometry.backend import geometry_on
from danet.geometry.orientation import Orientation
from danet.geometry.tiles import Tile, cut_into_tiles
from danet.geometry.voxels import by_cell
from danet.io.mesh import with_surface
from danet.models.card import Card
from danet.models.networks import device_of, run_network
from danet.models.options import Options
from danet.models.result import Probabilities, Result
from danet.models.room_inputs import Cloud, Sample, prepare, thin
from danet.models.trace import StageRecord, TileRecord, Trace
from danet.nn.layers import StageTrace
from danet.progress import Progress, part
from danet.runtime.devices import upload, using

TILE_VOXELS = 250_000
_SMALLEST_TILE = 15_000
_MESH_SPACING = 0.015  # metres between the samples on a mesh's faces
# The further passes of `thorough`: quarter turns, whether mirrored, and scale.
_VIEWS = ((1, 0, 0.95), (2, 0, 1.05), (3, 0, 1), (0, 1, 1.05), (1, 1, 1), (2, 1, 0.95), (3, 1, 1))


def label_room(
    network: nn.Module, card: Card, scan: Scan, options: Options, progress: Progress
) -> Result:
    started = time.perf_counter()
    progress(0.0, "Standing the scan upright")
    orientation = options.orient(scan)
    if orientation.doubt and not options.even_if_no_room:
        raise NotARoomError(f"{scan.name}: {orientation.doubt}")
    return _Runner(network, card, options).segment(scan, orientation, started, progress)


class _Runner:
    def __init__(self, network: nn.Module, card: Card, options: Options) -> None:
        self.network, self.card, self.device = network, card, device_of(network)
        self.geometry = geometry_on(self.device)
        self.views, self.without = _VIEWS if options.thorough else (), options.without

    def segment(
        self, scan: Scan, orientation: Orientation, started: float, progress: Progress
    ) -> Result:
        progress(0.05, "Thinning")
        surface = with_surface(scan, _MESH_SPACING / orientation.metres_per_unit)
        colors = None if "color" in self.without else surface.colors
        cloud, of_point = self._thin(orientation.apply(surface.positions), colors)
        floors = orientation.floor_under(cloud.positions)

        most, running = TILE_VOXELS, part(progress, 0.15, 0.97)
        while True:
            try:
                with using(self.device):
                    probabilities, tiles = self._run(cloud, floors, most, running)
                break
            except OutOfMemoryError:
                if (most := min(most, len(cloud)) // 2) < _SMALLEST_TILE:
                    raise

        progress(0.97, "Labelling every point")
        confidence, prediction = probabilities.max(dim=0)
        of_point = of_point[: len(scan)]
        (rows,) = upload(self.device, of_point)
        return Result(
            scan=scan,
            classes=self.card.classes,
            orientation=orientation,
            device=str(self.device),
            prediction=_at_points(prediction.short(), rows),
            confidence=_at_points(confidence.clamp(max=1), rows),
            chances=Probabilities(_array(probabilities), of_point),
            trace=Trace(tiles, of_point, len(cloud)),
            seconds=time.perf_counter() - started,
        )

    def _thin(self, positions: np.ndarray, colors: np.ndarray | None) -> tuple[Cloud, np.ndarray]:
        """The voxels, in an order that the points' does not change, and each point's voxel."""
        settings = self.card.preprocessing
        try:
            with using(self.device):
                cloud, voxels = thin(positions, colors, settings, self.geometry)
        except OutOfMemoryError:
            cloud, voxels = thin(positions, colors, settings)
        order = by_cell(cloud.positions, settings.spacings[0])
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order), dtype=np.int32)
        return cloud.subset(order), places.take(voxels.of_point)

    def _run(
        self, cloud: Cloud, floors: np.ndarray, most: int, progress: Progress
    ) -> tuple[Tensor, tuple[TileRecord, ...]]:
        """Probabilities (classes, voxels). Each storey is tiled alone, on its own floor."""
        tiles = [
            (tile, float(floor))
            for floor in np.unique(floors)
            for tile in cut_into_tiles(cloud.positions, np.flatnonzero(floors == floor), most)
        ]
        votes = torch.zeros(len(self.card.classes), len(cloud), device=self.device)
        records = []
        for number, (tile, floor) in enumerate(tiles):
            share = part(progress, number / len(tiles), (number + 1) / len(tiles))
            records.append(self._run_tile(cloud.subset(tile.points), tile, floor, votes, share))
        return votes, tuple(records)

    def _run_tile(
        self, cloud: Cloud, tile: Tile, floor: float, votes: Tensor, progress: Progress
    ) -> TileRecord:
        passes, settings = 1 + len(self.views), self.card.preprocessing
        cloud.positions[:, 2] -= floor
        progress(0.0, "Finding neighbours")
        sample = prepare(cloud, settings, self.geometry)
        progress(0.3 / passes, "Running DANet")
        traces: list[StageTrace] = []
        offsets: list[Tensor] = []
        self._vote(sample, tile, votes, traces, offsets)
        for done, view in enumerate(self.views, 1):
            progress(done / passes, f"Running DANet, pass {done + 1} of {passes}")
            turned = replace(cloud, positions=_seen_from(cloud.positions, *view))
            self._vote(prepare(turned, settings, self.geometry), tile, votes)
        voxels, weights = tile.points[sample.order].astype(np.int32), tile.weights[sample.order]
        stages = tuple(map(_record, traces))
        return TileRecord(voxels, weights, floor, sample.pyramid, stages, *map(_array, offsets))

    def _vote(
        self,
        sample: Sample,
        tile: Tile,
        votes: Tensor,
        traces: list[StageTrace] | None = None,
        offsets: list[Tensor] | None = None,
    ) -> None:
        """Add one pass's share of the tile's probabilities to `votes`."""
        if "density" in self.without:
            for level in sample.pyramid.levels:
                level.density[:] = level.density.mean()
        shares = tile.weights[sample.order] / (1 + len(self.views))
        voxels, weights = upload(self.device, tile.points[sample.order], shares)
        mean = "attention" in self.without
        logits = run_network(
            self.network, sample.inputs, sample.pyramid, traces, offsets, mean_attention=mean
        )
        chances = (logits.T.contiguous().float() / self.card.temperature).softmax(dim=0)
        votes.scatter_add_(1, voxels.expand_as(chances), chances * weights)


def _seen_from(positions: np.ndarray, turns: int, mirrored: int, scale: float) -> np.ndarray:
    plan = (positions[:, 0] + 1j * positions[:, 1]) * (1j**turns * scale)
    return np.column_stack([plan.real, -plan.imag if mirrored else plan.imag, positions[:, 2]])


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.float().cpu().numpy()


def _at_points(at_voxels: Tensor, of_point: Tensor) -> np.ndarray:
    return at_voxels.index_select(0, of_point).cpu().numpy()


def _record(trace: StageTrace) -> StageRecord:
    if trace.attention is None:
        return StageRecord(_array(trace.weight), None, None)
    group, local = trace.attention
    return StageRecord(_array(trace.weight), _array(group), _array(local[0]))
