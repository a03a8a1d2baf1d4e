"""The one source of chance."""

import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class Dice:
    """Seeded draws. Dice of one seed and different purposes are independent."""

    def __init__(self, seed: int, purpose: str) -> None:
        # Python keeps the stream of `random()` the same in every version, but not its other draws.
        self._next = random.Random(f"{seed} {purpose}").random
        self.arrays = np.random.default_rng(self.whole(0, 2**50))

    def __call__(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def around(self, reach: float) -> float:
        """Within `reach` of zero, and more often near it."""
        return reach * (self._next() - self._next())

    def chance(self, probability: float) -> bool:
        return self._next() < probability

    def whole(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return low + int((high - low + 1) * self._next())

    def times(self, low: float, high: float) -> range:
        """A loop of random length, whose mean is midway between the bounds."""
        return range(int(self(low, high) + self._next()))

    def sign(self) -> int:
        return self.pick((-1, 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.whole(0, len(options) - 1)]

    def weighted(self, weights: Mapping[T, float]) -> T:
        ends = np.cumsum(list(weights.values()))
        return list(weights)[int(np.searchsorted(ends, self(0, ends[-1])))]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return sorted(options, key=lambda _: self._next())
