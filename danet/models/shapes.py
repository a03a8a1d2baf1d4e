"""Running a network that classifies a shape, or labels its parts."""

import time
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import nn

from danet.data.scan import Scan
from danet.errors import DanetError
from danet.geometry.neighbours import nearest
from danet.geometry.orientation import Orientation
from danet.geometry.pyramid import stack
from danet.models.card import Card
from danet.models.networks import device_of, run_network
from danet.models.options import Options
from danet.models.result import Probabilities, Result
from danet.models.room_inputs import Sample
from danet.models.shape_inputs import Shape, prepare_shape, shape_points, up_of, upright
from danet.models.trace import TileRecord, Trace
from danet.progress import Progress, silent

_SHAPES_A_PASS = 32


def label_shape(
    network: nn.Module, card: Card, scan: Scan, options: Options, progress: Progress
) -> Result:
    """A classifier gives its one answer to every point."""
    started, category = time.perf_counter(), _category(card, options.category)
    up = up_of(scan, options.orientation.up if options.orientation else options.up)
    points = shape_points(scan, card.shape_points, up)
    sample = prepare_shape(points, card, category)
    (logits,) = _logits(network, card, [sample], [category])
    columns = (torch.atleast_2d(logits) / card.temperature).softmax(dim=1).numpy().T
    rows = nearest(points[sample.order], 1, upright(scan.positions, up))[0][:, 0]
    of_point = rows if card.categories else np.zeros_like(rows)
    count = len(sample.order)
    tile = TileRecord(np.arange(count), np.ones(count, np.float32), 0, sample.pyramid, stages=())
    return Result(
        scan,
        card.classes,
        columns.argmax(axis=0).astype(np.int16)[of_point],
        columns.max(axis=0)[of_point],
        options.orientation or Orientation(up=up),
        str(device_of(network)),
        time.perf_counter() - started,
        Probabilities(columns, of_point),
        Trace((tile,), rows, count),
    )


def predict(
    network: nn.Module, card: Card, shapes: Sequence[Shape], progress: Progress = silent
) -> Iterator[torch.Tensor]:
    """The logits of each shape of a data set: (classes,), or (its points, parts)."""
    for start in range(0, len(shapes), _SHAPES_A_PASS):
        progress(start / len(shapes), f"Shape {start + 1:,} of {len(shapes):,}")
        batch = shapes[start : start + _SHAPES_A_PASS]
        samples = [prepare_shape(shape.points, card, shape.label) for shape in batch]
        logits = _logits(network, card, samples, [shape.label for shape in batch])
        for shape, sample, own in zip(batch, samples, logits, strict=True):
            if card.categories:
                own = own[nearest(shape.points[sample.order], 1, shape.points)[0][:, 0]]
            yield own


def _logits(
    network: nn.Module, card: Card, samples: Sequence[Sample], categories: Sequence[int]
) -> list[torch.Tensor]:
    """For each sample (classes,), or (its rows, parts) with other categories' parts ruled out."""
    inputs = np.concatenate([sample.inputs for sample in samples])
    logits = run_network(network, inputs, stack([s.pyramid for s in samples])).float().cpu()
    if not card.categories:
        return list(logits)
    ruled_out = torch.full((len(card.categories), len(card.classes)), -torch.inf)
    for row, parts in zip(ruled_out, card.categories.values(), strict=True):
        row[list(parts)] = 0
    by_shape = logits.split([len(sample.order) for sample in samples])
    return [own + ruled_out[category] for own, category in zip(by_shape, categories, strict=True)]


def _category(card: Card, name: str | None) -> int:
    if not card.categories:
        return 0
    known = [category.casefold() for category in card.categories]
    if name is None or name.casefold() not in known:
        raise DanetError(f"There is no category {name!r}, only {', '.join(card.categories)}.")
    return known.index(name.casefold())
