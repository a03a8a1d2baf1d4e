"""What held-out scans put on a checkpoint's card: its temperature and its scores."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import add

import numpy as np
from scipy.special import softmax

from danet.analysis.scorecard import Scorecard, calibration_of, pool, score
from danet.checkpoint import Checkpoint
from danet.classes import UNLABELLED
from danet.geometry.orientation import Orientation, find_orientation
from danet.inference import segment
from danet.io import read_scan
from danet.progress import Progress, part, silent
from danet.scan import Scan
from danet.segmentation import Segmentation
from danet.training import nyu
from danet.training.data import Orient, Source, resolved
from danet.training.preparation import labelled_scan

_POINTS_A_SCAN = 10_000
_FACTORS = np.geomspace(1 / 3, 3, 61)


def assessed(
    checkpoint: Checkpoint,
    calibrate: Sequence[Source],
    validate: Mapping[str, Sequence[Source]],
    orient: Orient = find_orientation,
    device: str = "auto",
    progress: Progress = silent,
) -> Checkpoint:
    """`checkpoint` with the temperature that `calibrate` gives, and a score for each named set."""
    if calibrate:
        results = _results(checkpoint, calibrate, orient, device, progress)
        factor = _best_factor(results)
        checkpoint = checkpoint.with_card(temperature=checkpoint.card.temperature * factor)
    scores = {
        name: scored(checkpoint, sources, orient, device, progress).summary()
        for name, sources in validate.items()
    }
    return checkpoint.with_card(scores=checkpoint.card.scores | scores)


def scored(
    checkpoint: Checkpoint,
    sources: Sequence[Source],
    orient: Orient = find_orientation,
    device: str = "auto",
    progress: Progress = silent,
) -> Scorecard:
    """The scores of all the points of labelled scans, or of NYU views, together."""
    results = _results(checkpoint, sources, orient, device, progress)
    return pool([score(scan, result) for scan, result in results])


def _results(
    checkpoint: Checkpoint,
    sources: Sequence[Source],
    orient: Orient,
    device: str,
    progress: Progress,
) -> Iterator[tuple[Scan, Segmentation]]:
    found = resolved(sources)
    for number, source in enumerate(found):
        share = part(progress, number / len(found), (number + 1) / len(found))
        scan = source if isinstance(source, Scan) else read_scan(source, share)
        if scan.labels is None and nyu.FIELD in scan.fields:
            scan, orientation = nyu.with_truth(scan), Orientation()
        else:
            orientation = orient(labelled_scan(scan, silent))
        yield (
            scan,
            segment(scan, checkpoint, device=device, orientation=orientation, even_if_no_room=True),
        )


def _best_factor(results: Iterator[tuple[Scan, Segmentation]]) -> float:
    """By how much the temperature must rise for confidence to be the chance of being right."""
    by_scan = []
    for scan, result in results:
        assert scan.labels is not None
        known = np.flatnonzero(scan.labels != UNLABELLED)
        points = known[:: len(known) // _POINTS_A_SCAN + 1]
        logits = np.log(result.probabilities(points) + 1e-30)
        truth = result.classes, scan.labels[points], scan.classes
        by_scan.append([calibration_of(softmax(logits / f, axis=1), *truth) for f in _FACTORS])
    errors = [reduce(add, column).error for column in zip(*by_scan, strict=True)]
    return float(_FACTORS[np.argmin(errors)])
