"""Whatever labels a scan."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from danet.data.classes import ClassList
from danet.data.scan import Scan
from danet.models.card import Card, Task
from danet.models.options import DEFAULTS, Options
from danet.models.result import Result
from danet.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A checkpoint, another method's saved labels, or a subclass of one's own."""

    name: str
    card: Card | None = field(repr=False)

    reruns: ClassVar[bool] = True
    """Whether it can label a thinned or altered copy of a scan, as saved labels cannot."""

    @property
    def task(self) -> Task:
        return self.card.task if self.card else "rooms"

    @property
    def classes(self) -> ClassList | None:
        """None where only a result tells."""
        return self.card.classes if self.card else None

    @abstractmethod
    def predict(
        self, scan: Scan, options: Options = DEFAULTS, progress: Progress = silent
    ) -> Result:
        """A class for each of the scan's points."""
