"""Fine-tuning without forgetting: filled-in labels, rehearsed rooms, and a step back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from danet.analysis.matching import merge_classes
from danet.data.architecture import Preprocessing
from danet.data.classes import INDOOR_CLASSES, UNLABELLED, ClassList
from danet.data.scan import Scan
from danet.geometry.neighbours import nearest
from danet.geometry.orientation import Orientation
from danet.geometry.voxels import voxelise
from danet.inference import segment
from danet.models.checkpoint import Checkpoint
from danet.progress import Progress
from danet.training.crops import Crop, Crops
from danet.training.label_sets import LabelSets, meanings_of
from danet.training.loop import OnDevice, point_objective
from danet.training.recipe import Schedule
from danet.training.rehearsed_rooms import rehearsed_rooms
from danet.training.rooms import PreparedRoom, rooms_of

_REACH = 3.0  # metres
_REHEARSED = UNLABELLED - 1  # a rehearsed point's label is this less its class
_RULED_OUT = -20.0  # a score


def filled_in(
    parent: Checkpoint,
    sure: float,
    device: str,
    scan: Scan,
    orientation: Orientation,
    progress: Progress,
) -> Scan:
    """`scan` with the parent's sure answers around its labels, in the classes of both.

    Corrections alone are all exceptions, and a child that sees nothing else overshoots. Far from
    them nothing is filled in, so that in a large scan the crops stay where the news is.
    """
    assert scan.labels is not None
    unlabelled = np.flatnonzero(scan.labels == UNLABELLED)
    if not len(unlabelled):
        return scan
    result = segment(
        scan,
        parent,
        device=device,
        orientation=orientation,
        even_if_no_room=True,
        progress=progress,
    )
    labelled = scan.positions[scan.labels != UNLABELLED]
    reach = _REACH / orientation.metres_per_unit
    landmarks = voxelise(labelled, reach / 10).mean(labelled)
    near = nearest(landmarks, 1, scan.positions[unlabelled])[1][:, 0] < reach**2
    assert result.confidence is not None
    taken = unlabelled[near & (result.confidence[unlabelled] > sure)]
    classes = merge_classes([parent.classes, scan.classes])
    labels = scan.classes.translate(scan.labels, classes)
    labels[taken] = result.classes.translate(result.prediction[taken], classes)
    return replace(scan, labels=labels, classes=classes)


@contextmanager
def drawn_back(network: nn.Module, share: float) -> Iterator[None]:
    """On leaving, the weights go this share of the way back to what they were on entering.

    What the scans share with their building survives that; much of what was learned by heart, and
    of what was forgotten, does not.
    """
    before = [parameter.detach().to("cpu", copy=True) for parameter in network.parameters()]
    yield
    for parameter, old in zip(network.parameters(), before, strict=True):
        parameter.detach().lerp_(old, share)


def rooms_to_rehearse(sets: LabelSets, settings: Preprocessing) -> list[PreparedRoom]:
    """Rooms with every usual class among them. Nothing if `sets` has none of those."""
    rooms = []
    for scan in rehearsed_rooms():
        assert scan.labels is not None
        labels = sets.numbers(meanings_of(scan.classes))[scan.labels]
        objects = scan.fields["object"]
        rooms += rooms_of(replace(scan, labels=labels), Orientation(), settings, objects)
    return rooms


class Rehearsal(Crops):
    """Crops whose labels are marked for `rehearsing_objective`."""

    def draw(self, rng: np.random.Generator, schedule: Schedule) -> Crop:
        crop = super().draw(rng, schedule)
        marked = np.where(crop.labels == UNLABELLED, UNLABELLED, _REHEARSED - crop.labels)
        return crop._replace(labels=marked)


def rehearsing_objective(
    classes: ClassList, logits: Tensor, batch: OnDevice, sets: np.ndarray | None = None
) -> tuple[Tensor, Tensor]:
    """The usual loss, but rehearsed points are judged among the usual classes alone.

    Those rooms cannot say where a user's own class is not: their clutter may be of that class.
    """
    own = torch.from_numpy(classes.translate(np.arange(len(classes)), INDOOR_CLASSES) == UNLABELLED)
    rehearsed = batch.labels <= _REHEARSED
    logits = logits.masked_fill(rehearsed[:, None] & own.to(logits.device), _RULED_OUT)
    labels = torch.where(rehearsed, _REHEARSED - batch.labels, batch.labels)
    return point_objective(logits, batch._replace(labels=labels), sets)
