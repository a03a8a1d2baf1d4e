"""The density test for one shape."""

from collections.abc import Sequence

import numpy as np

from danet.analysis.density_test import DensityCurves
from danet.analysis.matching import distinct
from danet.analysis.shape_scores import POINT_COUNTS, thinned
from danet.analysis.thinning import Thinning
from danet.data.scan import Scan
from danet.geometry.orientation import Axis
from danet.models.checkpoint import Checkpoint
from danet.models.shape_inputs import Shape, shape_points, up_of
from danet.models.shapes import classify
from danet.progress import Progress, silent

_DRAWS = 8


def density_test(
    scan: Scan,
    checkpoints: Sequence[Checkpoint],
    *,
    up: Axis | str | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> DensityCurves:
    """How likely each checkpoint finds its answer for the whole shape, on ever fewer points.

    Each value is a mean over several random draws of the points.
    """
    whole = Shape(shape_points(scan, POINT_COUNTS[0], up_of(scan, up)), 0)
    counts = [len(whole.points), *(n for n in POINT_COUNTS if n < len(whole.points))]
    values = np.empty((len(checkpoints), len(counts)))
    for done, (i, step) in enumerate(np.ndindex(values.shape)):
        progress(done / values.size, f"{checkpoints[i].name}, {counts[step]:,} points")
        draws = (thinned(whole, counts[step], seed) for seed in range(_DRAWS if step else 1))
        results = [classify(Scan(draw.points), checkpoints[i], device=device) for draw in draws]
        if step == 0:
            answer = results[0].probabilities.argmax()
        values[i, step] = np.mean([result.probabilities[answer] for result in results])
    names = distinct([checkpoint.name for checkpoint in checkpoints])
    shares = [count / counts[0] for count in counts]
    return DensityCurves(Thinning.UNIFORM, "Probability", names, shares, counts, values)
