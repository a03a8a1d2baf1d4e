"""The density test: thin a scan step by step, and see what each checkpoint keeps of its score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import danet
from danet.analysis.matching import distinct, why_no_truth
from danet.analysis.scorecard import score
from danet.analysis.tables import Percent, Table, number
from danet.analysis.thinning import Thinning, as_cloud, keep_share, thinning_keys
from danet.data.scan import Scan
from danet.progress import Progress, part, silent, titled

if TYPE_CHECKING:
    from danet.geometry.orientation import Orientation
    from danet.models.checkpoint import Checkpoint

SHARES = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32, 1 / 64)


@dataclass(frozen=True, eq=False)
class DensityCurves:
    """`values[checkpoint, step]` is the `measure`, 0 to 1, on the points kept at that step."""

    thinning: Thinning
    measure: str  # "mIoU", or without truth "Agreement" with the full scan's result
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


def density_test(
    scan: Scan,
    checkpoints: Sequence["Checkpoint"],
    thinning: Thinning = Thinning.UNIFORM,
    *,
    device: str = "auto",
    orientation: "Orientation | None" = None,
    thorough: bool = False,
    even_if_no_room: bool = False,
    progress: Progress = silent,
) -> DensityCurves:
    """Run each checkpoint on ever fewer points.

    The full scan's orientation is kept throughout, so that only the density changes.
    """
    from danet.geometry.orientation import find_orientation

    orientation = orientation or find_orientation(scan)
    names = distinct([checkpoint.name for checkpoint in checkpoints])
    has_truth = not any(why_no_truth(scan, checkpoint.classes) for checkpoint in checkpoints)
    cloud = as_cloud(scan, orientation.metres_per_unit)
    keys = thinning_keys(orientation.apply(cloud.positions), thinning)
    kept = [keep_share(keys, share) for share in SHARES]

    values = np.empty((len(checkpoints), len(SHARES)))
    for done, (i, step) in enumerate(np.ndindex(values.shape)):
        thinned = cloud.subset(kept[step]) if step else cloud
        this_run = part(progress, done / values.size, (done + 1) / values.size)
        result = danet.segment(
            thinned,
            checkpoints[i],
            device=device,
            orientation=orientation,
            thorough=thorough,
            even_if_no_room=even_if_no_room,
            progress=titled(this_run, f"{names[i]}, {len(thinned):,} points"),
        )
        if step == 0:
            full = result.prediction
        if has_truth:
            values[i, step] = score(thinned, result, kept[step] < len(scan)).scores.miou
        else:
            values[i, step] = np.mean(result.prediction == full[kept[step]])
    measure = "mIoU" if has_truth else "Agreement"
    return DensityCurves(thinning, measure, names, SHARES, list(map(len, kept)), values)
