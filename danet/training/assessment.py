"""What held-out scans put on a checkpoint's card: its temperature and its scores."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from operator import add

import numpy as np
from scipy.special import softmax

from danet.analysis.scorecard import Scorecard, calibration_of, pool, score
from danet.data.classes import UNLABELLED
from danet.data.scan import Scan
from danet.geometry.orientation import Orientation, find_orientation
from danet.inference import segment
from danet.models.checkpoint import Checkpoint
from danet.models.result import Result
from danet.training import nyu
from danet.training.data import Orient
from danet.training.preparation import labelled

_POINTS_A_SCAN = 10_000
_FACTORS = np.geomspace(1 / 3, 3, 61)


def calibrated(
    checkpoint: Checkpoint,
    scans: Iterable[Scan],
    orient: Orient = find_orientation,
    device: str = "auto",
) -> Checkpoint:
    """`checkpoint` with the temperature at which its confidence is the chance of being right."""
    by_scan = []
    for scan, result in _results(checkpoint, scans, orient, device):
        assert scan.labels is not None
        known = np.flatnonzero(scan.labels != UNLABELLED)
        points = known[:: len(known) // _POINTS_A_SCAN + 1]
        logits = np.log(result.probabilities(points) + 1e-30)
        truth = result.classes, scan.labels[points], scan.classes
        by_scan.append([calibration_of(softmax(logits / f, axis=1), *truth) for f in _FACTORS])
    errors = [reduce(add, column).error for column in zip(*by_scan, strict=True)]
    factor = float(_FACTORS[np.argmin(errors)])
    return checkpoint.with_card(temperature=checkpoint.card.temperature * factor)


def scored(
    checkpoint: Checkpoint,
    scans: Iterable[Scan],
    orient: Orient = find_orientation,
    device: str = "auto",
) -> Scorecard:
    """The scores of all the points of labelled scans, or of NYU views, together."""
    return pool([score(*each) for each in _results(checkpoint, scans, orient, device)])


def _results(
    checkpoint: Checkpoint, scans: Iterable[Scan], orient: Orient, device: str
) -> Iterator[tuple[Scan, Result]]:
    run = partial(segment, checkpoint=checkpoint, device=device, even_if_no_room=True)
    for scan in scans:
        orientation = Orientation() if _is_view(scan) else orient(scan)
        yield with_truth(scan), run(scan, orientation=orientation)


def with_truth(scan: Scan) -> Scan:
    """`scan` with the labels on which it is scored. One without any is refused."""
    return nyu.with_truth(scan) if _is_view(scan) else labelled(scan)


def _is_view(scan: Scan) -> bool:
    return scan.labels is None and nyu.FIELD in scan.fields
