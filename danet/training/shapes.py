"""What a classifier or a part network learns from."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from danet.analysis.shape_scores import score_shapes, thinned
from danet.datasets.shapes import ShapeSet, read_shapes
from danet.errors import DanetError
from danet.models.card import Card
from danet.models.checkpoint import Checkpoint
from danet.models.room_inputs import Sample
from danet.models.shape_inputs import Shape, in_unit_ball, prepare_shape
from danet.models.shapes import predict
from danet.progress import Progress, part
from danet.training.loop import Batch, OnDevice, point_objective
from danet.training.recipe import Recipe, Shapes
from danet.training.training_set import TrainingSet

_SMOOTHING = 0.2
_MOST_MIXED = 0.6  # of a shape's points
_TEMPERATURES: list[float] = np.geomspace(0.4, 2, 33).round(3).tolist()


def shape_training_set(
    sources: Sequence[object], recipe: Recipe, card: Card, progress: Progress
) -> TrainingSet:
    """A data set's training shapes, less a slice on which the step to keep is chosen."""
    settings = recipe.shapes
    read = partial(read_shapes, sources, recipe.task, points=settings.points, up=settings.up)
    whole = read("train", progress=part(progress, 0, 0.8))
    test = read("test", progress=part(progress, 0.8, 1))
    if not whole.shapes:
        raise DanetError(f"{sources[0]}: none of its training shapes is there.")
    learned, held_out = _split(whole.shapes, settings.held_out)
    card = card.updated(
        task=recipe.task,
        classes=whole.classes,
        categories=whole.categories,
        shape_points=settings.points,
        training_data=f"{len(learned):,} shapes.",
    )
    classifies = recipe.task == "shapes"
    sets = {"Held-out training shapes": replace(whole, shapes=held_out), "Test shapes": test}
    return TrainingSet(
        card,
        ShapeBatches(learned, card, settings),
        checksum=zlib.crc32(b"".join(shape.points[0].tobytes() for shape in whole.shapes)),
        objective=_shape_objective if classifies else point_objective,
        validator=partial(_held_out_loss, card, held_out) if held_out else None,
        calibrate=partial(_temperature, card, held_out) if held_out and classifies else None,
        tests={name: partial(_summary, each) for name, each in sets.items() if each.shapes},
    )


def _split(shapes: Sequence[Shape], share: float) -> tuple[list[Shape], list[Shape]]:
    """The same `share` of each class is held out, whatever the run's seed."""
    labels, rng = np.array([shape.label for shape in shapes]), np.random.default_rng(0)
    held = np.zeros(len(shapes), bool)
    for label in np.unique(labels):
        own = rng.permutation(np.flatnonzero(labels == label))
        held[own[: int(share * len(own))]] = True
    return list(compress(shapes, ~held)), list(compress(shapes, held))


class ShapeBatches:
    """Shapes drawn at random, rare classes more often than their number has it."""

    def __init__(self, shapes: Sequence[Shape], card: Card, settings: Shapes) -> None:
        self.shapes, self.card, self.settings = shapes, card, settings
        labels = np.array([shape.label for shape in shapes])
        chances = np.bincount(labels)[labels] ** -settings.balance
        self.chances = chances / chances.sum()

    def __call__(self, rng: Generator) -> Batch:
        pairs = rng.choice(len(self.shapes), (self.settings.batch, 2), p=self.chances)
        return Batch.of([self._draw(self.shapes[i], self.shapes[j], rng) for i, j in pairs])

    def _draw(self, shape: Shape, other: Shape, rng: Generator) -> tuple[Sample, np.ndarray]:
        settings, count, own_share = self.settings, self.settings.points, 1.0
        if rng.random() < settings.mixed:
            points, own_share = _mixed(shape.points, other.points, rng)
            shape = Shape(points, shape.label)
        if rng.random() < settings.thinned:
            count = round(count * (settings.fewest_points / count) ** rng.random())
        shape = thinned(shape, count, int(rng.integers(1 << 62)))
        sample = prepare_shape(shape.points @ _distortion(settings, rng), self.card, shape.label)
        if shape.parts is not None:
            return sample, shape.parts[sample.order]
        shares = np.zeros((1, len(self.card.classes)), np.float32)
        shares[0, shape.label] += own_share
        shares[0, other.label] += 1 - own_share
        return sample, shares


def _mixed(own: np.ndarray, other: np.ndarray, rng: Generator) -> tuple[np.ndarray, float]:
    """`own` outside a ball and `other` within it, and the share of the points that are `own`."""
    own, other = in_unit_ball(own), in_unit_ball(other)
    centre = rng.choice(own)
    reach, other_reach = (np.square(points - centre).sum(axis=1) for points in (own, other))
    limit = np.quantile(reach, rng.uniform(0, _MOST_MIXED))
    own, other = own[reach >= limit], other[other_reach < limit]
    return np.concatenate([own, other]), len(own) / (len(own) + len(other))


def _distortion(settings: Shapes, rng: Generator) -> np.ndarray:
    """Stretching, mirroring and turning, as a matrix for rows of points."""
    scale = np.exp(rng.uniform(-settings.stretch, settings.stretch, 3))
    for axis in settings.mirrors:
        scale["xy".index(axis)] *= rng.choice((-1, 1))
    angle = 0.0
    if rng.random() < settings.turned:
        angle = np.pi / 2 * (rng.integers(4) if rng.random() < 0.5 else rng.uniform(0, 4))
    cos, sin = np.cos(angle), np.sin(angle)
    return (np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)]) * scale).T.astype(np.float32)


def _shape_objective(logits: Tensor, batch: OnDevice) -> tuple[Tensor, Tensor]:
    loss = nn.functional.cross_entropy(logits.float(), batch.labels, label_smoothing=_SMOOTHING)
    return loss, (logits.argmax(dim=1) == batch.labels.argmax(dim=1)).float().mean()


def _temperature(card: Card, shapes: Sequence[Shape], network: nn.Module) -> float:
    """Smoothed labels leave a classifier too modest. This undoes as much as `shapes` bear out."""
    logits = torch.stack(list(predict(network, card, shapes)))
    labels = torch.tensor([shape.label for shape in shapes])
    return min(_TEMPERATURES, key=lambda t: nn.functional.cross_entropy(logits / t, labels).item())


def _held_out_loss(card: Card, shapes: Sequence[Shape], network: nn.Module) -> float:
    """Cross-entropy, which on a few hundred shapes is far steadier than accuracy."""
    losses = [
        nn.functional.cross_entropy(
            logits, torch.tensor(shape.label if shape.parts is None else shape.parts).long()
        )
        for shape, logits in zip(shapes, predict(network, card, shapes), strict=True)
    ]
    return torch.stack(losses).mean().item()


def _summary(
    shapes: ShapeSet, checkpoint: Checkpoint, device: str, progress: Progress
) -> dict[str, float]:
    return score_shapes(shapes, checkpoint, device, progress).summary()
