"""Classify a shape, or label its parts."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np
import torch
from torch import nn

from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.geometry.neighbours import nearest
from danet.geometry.orientation import Axis
from danet.geometry.pyramid import Pyramid, stack
from danet.models.card import DEFAULT_CLASSIFIER, Card, Task
from danet.models.checkpoint import Checkpoint, load_checkpoint
from danet.models.device_choice import choose_device
from danet.models.room_inputs import Sample
from danet.models.shape_inputs import Shape, prepare_shape, shape_points, up_of, upright
from danet.nn.graph import Graph
from danet.progress import Progress, silent
from danet.runtime.devices import mixed_precision, upload, using

_SHAPES_A_PASS = 32


@dataclass(frozen=True, eq=False)
class Classification:
    classes: ClassList
    probabilities: np.ndarray  # (classes,)
    up: Axis  # as the scan was read
    seconds: float
    _scan: Scan
    _pyramid: Pyramid
    _positions: np.ndarray  # of level 0, upright, at the scan's scale

    @property
    def name(self) -> str:
        return self.top(1)[0][0]

    def top(self, count: int) -> list[tuple[str, float]]:
        """The likeliest classes with their probabilities, likeliest first."""
        ranked = np.argsort(-self.probabilities, kind="stable")[:count]
        return [(self.classes.names[i], float(self.probabilities[i])) for i in ranked]

    @property
    def level_count(self) -> int:
        return len(self._pyramid.levels)

    def network_density(self, level: int = 0) -> np.ndarray:
        """The density that DAConv is given on `level`, carried to each point of the scan."""
        if not 0 <= level < self.level_count:
            raise DanetError(f"There is no level {level}, only 0 to {self.level_count - 1}.")
        positions = self._positions
        for link in self._pyramid.links[:level]:
            positions = positions[link.centres]
        found, _ = nearest(positions, 1, upright(self._scan.positions, self.up))
        return np.exp(self._pyramid.levels[level].density)[found[:, 0]]


def classify(
    scan: Scan,
    checkpoint: Checkpoint | str | PathLike[str] = DEFAULT_CLASSIFIER,
    *,
    up: Axis | str | None = None,
    device: str = "auto",
) -> Classification:
    """The class of the one object that `scan` shows, as a mesh or cloud of any size or place."""
    checkpoint, target = loaded(checkpoint, "shapes"), choose_device(device)
    started, card, up = time.perf_counter(), checkpoint.card, up_of(scan, up)
    points = shape_points(scan, card.shape_points, up)
    sample = prepare_shape(points, card)
    with using(target):
        logits = run_network(checkpoint.network_on(target, "shapes"), [sample])[0]
    probabilities = (logits / card.temperature).softmax(dim=0).numpy()
    seconds = time.perf_counter() - started
    return Classification(
        card.classes, probabilities, up, seconds, scan, sample.pyramid, points[sample.order]
    )


def segment_parts(
    scan: Scan,
    category: str,
    checkpoint: Checkpoint | str | PathLike[str],
    *,
    up: Axis | str | None = None,
    device: str = "auto",
) -> np.ndarray:
    """Each point's part, as an index into the checkpoint's classes."""
    checkpoint = loaded(checkpoint, "parts")
    card, up = checkpoint.card, up_of(scan, up)
    known = [name.casefold() for name in card.categories]
    if category.casefold() not in known:
        raise DanetError(f"There is no category {category!r}, only {', '.join(card.categories)}.")
    shape = Shape(shape_points(scan, card.shape_points, up), known.index(category.casefold()))
    with using(target := choose_device(device)):
        logits = next(predict(checkpoint.network_on(target, "parts"), card, [shape]))
    found, _ = nearest(shape.points, 1, upright(scan.positions, up))
    return logits.argmax(dim=1).numpy().astype(np.int16)[found[:, 0]]


def loaded(checkpoint: Checkpoint | str | PathLike[str], task: Task | None) -> Checkpoint:
    if not isinstance(checkpoint, Checkpoint):
        checkpoint = load_checkpoint(checkpoint)
    checkpoint.card.check_task(checkpoint.name, task)
    return checkpoint


def predict(
    network: nn.Module, card: Card, shapes: Sequence[Shape], progress: Progress = silent
) -> Iterator[torch.Tensor]:
    """Each shape's logits: (classes,), or (its points, parts) with other categories' ruled out."""
    for start in range(0, len(shapes), _SHAPES_A_PASS):
        progress(start / len(shapes), f"Shape {start + 1:,} of {len(shapes):,}")
        batch = shapes[start : start + _SHAPES_A_PASS]
        samples = [prepare_shape(shape.points, card, shape.label) for shape in batch]
        logits = run_network(network, samples)
        if card.task == "shapes":
            yield from logits
            continue
        by_shape = logits.split([len(sample.order) for sample in samples])
        for shape, sample, own in zip(batch, samples, by_shape, strict=True):
            ruled_out = torch.full((len(card.classes),), -torch.inf)
            ruled_out[list(list(card.categories.values())[shape.label])] = 0
            found, _ = nearest(shape.points[sample.order], 1, shape.points)
            yield (own + ruled_out)[found[:, 0]]


def run_network(network: nn.Module, samples: Sequence[Sample]) -> torch.Tensor:
    device = next(network.parameters()).device
    (inputs,) = upload(device, np.concatenate([sample.inputs for sample in samples]))
    graph = Graph(stack([sample.pyramid for sample in samples]), device)
    with torch.inference_mode(), mixed_precision(device):
        return network(inputs, graph).float().cpu()
