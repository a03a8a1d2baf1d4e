"""The fields that a saved result has, wherever it is saved from."""

from typing import TYPE_CHECKING

import numpy as np

from danet.data.fields import Field
from danet.data.scan import Scan
from danet.progress import Progress, silent

if TYPE_CHECKING:
    from danet.models.segmentation import Segmentation

DENSITY_BANDWIDTH = 0.05  # metres


def result_fields(
    scan: Scan, segmentation: "Segmentation", progress: Progress = silent
) -> list[Field]:
    """Prediction, confidence, density and, if the network has IAM, first-stage attention."""
    from danet.geometry.density import density

    # Scaling the bandwidth and the result spares a copy of the points in metres.
    metres = segmentation.orientation.metres_per_unit
    densities = density(scan.positions, DENSITY_BANDWIDTH / metres, progress)
    densities /= np.float32(metres**3)
    fields = [
        Field("prediction", segmentation.prediction, classes=segmentation.classes),
        Field("confidence", segmentation.confidence),
        Field("density", densities, unit="points/m³"),
    ]
    if segmentation.has_attention:
        fields.append(Field("attention", segmentation.attention()))
    return fields
