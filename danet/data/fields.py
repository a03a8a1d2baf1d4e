"""Anything that colours a cloud. Views, legends, charts and exporters know only this."""

from dataclasses import dataclass

import numpy as np

from danet.data.classes import ClassList


@dataclass(frozen=True, eq=False)
class Field:
    """One value a point: indices into `classes` if it has them, else numbers in `unit`."""

    name: str
    values: np.ndarray
    unit: str = ""
    classes: ClassList | None = None
