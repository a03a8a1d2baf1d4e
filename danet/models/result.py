"""What a model gave, for a scan's own points in their order."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from danet.data.classes import ClassList
from danet.data.fields import Field
from danet.data.scan import Scan
from danet.errors import DanetError
from danet.geometry.orientation import Orientation, find_orientation
from danet.models.trace import Neighbourhood, Trace
from danet.progress import Progress, silent

DENSITY_BANDWIDTH = 0.05  # metres


class Probabilities(NamedTuple):
    """Points share them: those of one voxel, or all those of a classified shape."""

    columns: np.ndarray  # (classes, groups)
    of_point: np.ndarray  # (points,) each point's column


@dataclass(frozen=True, eq=False)
class Result:
    """Encoder stages count from 1, and levels from 0: stage s pools level s − 1 into level s."""

    scan: Scan = field(repr=False)
    classes: ClassList
    prediction: np.ndarray  # (points,) int16, into `classes`
    confidence: np.ndarray | None = None  # (points,) float32: the predicted class's probability
    orientation: Orientation | None = None
    device: str = ""
    seconds: float | None = None
    chances: Probabilities | None = field(default=None, repr=False)
    trace: Trace | None = field(default=None, repr=False)

    @property
    def has_probabilities(self) -> bool:
        return self.chances is not None

    def probabilities(self, points: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(points, classes), for the points picked by indices, a mask or a slice."""
        columns, of_point = self._chances
        return columns.T[of_point[points]]

    def mean_probabilities(self) -> np.ndarray:
        """(classes,) over the whole scan, which for a classified shape are its own."""
        columns, of_point = self._chances
        shares = np.bincount(of_point, minlength=columns.shape[1]) / len(of_point)
        return np.einsum("cg,g->c", columns, shares.astype(np.float32))

    def top(self, count: int) -> list[tuple[str, float]]:
        """The classes of the highest `mean_probabilities`, with those, likeliest first."""
        means = self.mean_probabilities()
        ranked = np.argsort(-means, kind="stable")[:count]
        return [(self.classes.names[i], float(means[i])) for i in ranked]

    def fields(
        self,
        *,
        bandwidth: float = DENSITY_BANDWIDTH,
        stage: int = 1,
        channel: int | None = None,
        progress: Progress = silent,
    ) -> list[Field]:
        """Prediction, confidence, density and attention, as far as this result has them."""
        names = ["prediction", *["confidence"] * (self.confidence is not None), "density"]
        return [
            self.field(name, bandwidth=bandwidth, stage=stage, channel=channel, progress=progress)
            for name in names + ["attention"] * self.has_attention
        ]

    def field(
        self,
        name: str,
        *,
        bandwidth: float = DENSITY_BANDWIDTH,
        stage: int = 1,
        channel: int | None = None,
        progress: Progress = silent,
    ) -> Field:
        """One of `fields`."""
        if name == "prediction":
            return Field(name, self.prediction, classes=self.classes)
        if name == "confidence" and self.confidence is not None:
            return Field(name, self.confidence)
        if name == "density":
            orientation = self.orientation or find_orientation(self.scan)
            return density_field(self.scan, orientation, bandwidth, progress)
        if name == "attention":
            return Field(name, self.attention(stage, channel))
        raise DanetError(f"This result has no {name}.")

    @property
    def stage_count(self) -> int:
        return self.trace.stage_count if self.trace else 0

    @property
    def has_attention(self) -> bool:
        return self.trace is not None and self.trace.has_attention

    def attention(self, stage: int = 1, channel: int | None = None) -> np.ndarray:
        """IAM's `a_group` at each point, from 0 to 1: one channel, or the mean of all."""
        return self._trace.attention(stage, channel)

    def channels_by_variation(self, stage: int) -> np.ndarray:
        """The stage's channels, those whose attention varies most over the scan first."""
        return self._trace.channels_by_variation(stage)

    def local_attention(self, stage: int, channel: int | None = None) -> np.ndarray:
        """IAM's `a_local` over neighbour rank, (K,)."""
        return self._trace.local_attention(stage, channel)

    def network_density(self, level: int) -> np.ndarray:
        """The density that DAConv reads at a level. It has no unit: about 1 where all was seen."""
        return self._trace.network_density(level)

    def object_centres(self) -> np.ndarray:
        """(points, 3): where the network puts the centre of each point's object, upright.

        It means nothing on walls, floors, ceilings and clutter.
        """
        return self._trace.object_centres()

    def neighbourhood(self, point: int, stage: int) -> Neighbourhood:
        """The group of the stage's centre that lies nearest to a point of the scan."""
        return self._trace.neighbourhood(point, stage)

    @property
    def _chances(self) -> Probabilities:
        if self.chances is None:
            raise DanetError("These labels came without probabilities.")
        return self.chances

    @property
    def _trace(self) -> Trace:
        if self.trace is None:
            raise DanetError("DANet did not give these labels, so there is nothing to look into.")
        return self.trace


def density_field(
    scan: Scan, orientation: Orientation, bandwidth: float, progress: Progress = silent
) -> Field:
    """The KDE density that is shown and saved, at a `bandwidth` in metres."""
    from danet.geometry.density import density  # Numba is slow to import

    # Scaling the bandwidth and the result spares a copy of the points in metres.
    metres = orientation.metres_per_unit
    densities = density(scan.positions, bandwidth / metres, progress)
    densities /= np.float32(metres**3)
    return Field("density", densities, unit="points/m³")
