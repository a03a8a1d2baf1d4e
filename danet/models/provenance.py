"""Knowing a scan again, so that scores on training points can be marked."""

from typing import Self

import numpy as np

from danet.data.architecture import Settings
from danet.data.classes import UNLABELLED
from danet.data.scan import Scan


class TrainedScan(Settings):
    """A scan that a checkpoint learned from. Neither its place nor its size is recorded."""

    name: str
    points: int
    labelled: int
    proportions: tuple[float, float]

    @classmethod
    def of(cls, scan: Scan) -> Self:
        labelled = 0 if scan.labels is None else int((scan.labels != UNLABELLED).sum())
        return cls(
            name=scan.name, points=len(scan), labelled=labelled, proportions=_proportions(scan)
        )

    def is_of(self, scan: Scan) -> bool:
        """Whether `scan` has the same points, in whatever order, units, pose or file."""
        return len(scan) == self.points and np.allclose(
            _proportions(scan), self.proportions, rtol=0, atol=2e-5
        )

    @property
    def remark(self) -> str:
        share = self.labelled / max(self.points, 1)
        extent = "" if share > 0.99 else f"{max(share, 0.01):.0%} of the points of "
        return f"the checkpoint was trained on {extent}this scan, so its scores here flatter it"


def _proportions(scan: Scan) -> tuple[float, float]:
    """The shares of the variance along the two lesser principal axes."""
    moments = np.zeros((4, 4))
    for start in range(0, len(scan), 1 << 16):
        block = scan.positions[start : start + (1 << 16)]
        rows = np.ones((4, len(block)))
        rows[:3] = block.T
        rows[:3] -= scan.positions[0, :, None]
        moments += rows @ rows.T
    mean = moments[3, :3] / len(scan)
    variances = np.linalg.eigvalsh(moments[:3, :3] / len(scan) - np.outer(mean, mean))
    least, middle, _ = (variances / (variances.sum() or 1)).round(7).tolist()
    return least, middle
