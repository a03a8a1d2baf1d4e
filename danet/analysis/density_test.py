"""The density test: thin a scan step by step, and see what each model keeps of its score."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from danet.analysis.matching import why_no_truth
from danet.analysis.scorecard import score
from danet.analysis.tables import Percent, Table, number
from danet.analysis.thinning import (
    POINT_COUNTS,
    Thinning,
    as_cloud,
    keep_share,
    random_points,
    thinning_keys,
)
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.models.checkpoint_file import ModelSource, open_models
from danet.models.model import Model
from danet.models.options import DEFAULTS, Options, ScanSource
from danet.models.result import Result
from danet.progress import Progress, each_with_share, silent, titled

SHARES = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64)
_SHAPE_DRAWS = 8


@dataclass(frozen=True, eq=False)
class DensityCurves:
    """`values[model, step]` is the `measure`, 0 to 1, on the points kept at that step."""

    thinning: Thinning
    measure: str  # "mIoU", "Agreement" with the full scan's result, or its "Probability"
    names: Sequence[str]
    shares: Sequence[float]
    points: Sequence[int]
    values: np.ndarray

    def table(self) -> Table:
        steps = zip(self.shares, self.points, self.values.T, strict=True)
        return Table(
            ("Kept %", "Points", *(f"{self.measure} % of {name}" for name in self.names)),
            [(Percent(share), points, *map(Percent, values)) for share, points, values in steps],
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "thinning": self.thinning,
            "measure": self.measure.lower(),
            "shares": list(self.shares),
            "points": list(self.points),
            "values": [[number(value) for value in curve] for curve in self.values],
        }


class _Plan(NamedTuple):
    cloud: Scan
    options: Options
    shares: Sequence[float]
    draws: list[list[np.ndarray]]  # at each step, one or more choices of the cloud's points
    measure: str
    value: Callable[[Result, Result, np.ndarray], float]  # of a result, the full one, and the draw


def density_test(
    scan: ScanSource,
    checkpoints: Iterable[ModelSource],
    thinning: Thinning | str = Thinning.UNIFORM,
    options: Options = DEFAULTS,
    *,
    progress: Progress = silent,
    **keywords: Any,
) -> DensityCurves:
    """Run each checkpoint on ever fewer points. The keywords are those of `Options`.

    The full scan's orientation is kept throughout, so that only the density changes. Classifiers
    get points drawn at random, whatever the `thinning`.
    """
    models, options = open_models(checkpoints, None), replace(options, **keywords)
    check_reruns(models)
    scan = options.read(scan)
    if models[0].task == "shapes":
        thinning, plan = Thinning.UNIFORM, _shape_plan(scan, options)
    else:
        thinning, plan = Thinning(thinning), _room_plan(scan, models, Thinning(thinning), options)
    values = np.empty((len(models), len(plan.draws)))
    for (i, step), share in each_with_share(list(np.ndindex(values.shape)), progress):
        found = []
        for kept in plan.draws[step]:
            title = f"{models[i].name}, {len(kept):,} points"
            share(0, title)
            thinned = plan.cloud.subset(kept) if step else plan.cloud
            result = models[i].predict(thinned, plan.options, titled(share, title))
            if step == 0:
                full = result
            found.append(plan.value(result, full, kept))
        values[i, step] = np.mean(found)
    names, points = [model.name for model in models], [len(each[0]) for each in plan.draws]
    return DensityCurves(thinning, plan.measure, names, plan.shares, points, values)


def check_reruns(models: Iterable[Model]) -> None:
    for model in models:
        if not model.reruns:
            raise DanetError(f"{model.name} is saved labels, which cannot be run on other points.")


def _room_plan(scan: Scan, models: list[Model], thinning: Thinning, options: Options) -> _Plan:
    orientation = options.orient(scan)
    cloud = as_cloud(scan, orientation.metres_per_unit)
    keys = thinning_keys(orientation.apply(cloud.positions), thinning)
    has_truth = not any(why_no_truth(scan, model.classes) for model in models)

    def value(result: Result, full: Result, kept: np.ndarray) -> float:
        if has_truth:
            return score(result.scan, result, kept < len(scan), calibrate=False).scores.miou
        return float(np.mean(result.prediction == full.prediction[kept]))

    draws = [[keep_share(keys, share)] for share in SHARES]
    measure = "mIoU" if has_truth else "Agreement"
    return _Plan(cloud, replace(options, orientation=orientation), SHARES, draws, measure, value)


def _shape_plan(scan: Scan, options: Options) -> _Plan:
    from danet.models.shape_inputs import shape_points, up_of  # Numba is slow to import

    def value(result: Result, full: Result, kept: np.ndarray) -> float:
        return float(result.mean_probabilities()[full.prediction[0]])

    up = up_of(scan, options.orientation.up if options.orientation else options.up)
    cloud = Scan(shape_points(scan, POINT_COUNTS[0], up))
    draws = [[np.arange(len(cloud))]] + [
        [random_points(len(cloud), count, seed) for seed in range(_SHAPE_DRAWS)]
        for count in POINT_COUNTS
        if count < len(cloud)
    ]
    shares = [len(each[0]) / len(cloud) for each in draws]
    return _Plan(cloud, Options(options.device), shares, draws, "Probability", value)
