"""A run as other threads see it."""

from collections.abc import Sequence

import numpy as np

from danet.models.card import CurvePoint

_CURVE_POINTS = 100


class Watch:
    """Give one to `train`. Any thread may then read its `curve` or call `finish`."""

    def __init__(self) -> None:
        self.history: Sequence[tuple[float, float]] = ()  # each step's loss and accuracy
        self.finishing = False

    def finish(self) -> None:
        """End the run after the step in hand, and keep what it has learned."""
        self.finishing = True

    @property
    def curve(self) -> tuple[CurvePoint, ...]:
        history = np.array(self.history[:])
        parts = np.array_split(history, min(_CURVE_POINTS, len(history))) if len(history) else []
        ends = np.cumsum([len(part) for part in parts])
        return tuple(
            CurvePoint(step=end, loss=part[:, 0].mean(), accuracy=part[:, 1].mean())
            for end, part in zip(ends.tolist(), parts, strict=True)
        )
