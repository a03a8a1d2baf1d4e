"""Equal bins over a field's values. Charts draw in bins, so bin `i` spans `i` to `i + 1`."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from danet.data.fields import Field

from .style import GAP, widest

_SAMPLE = 50_000
_TAIL_PERCENT = 0.1
_SHORT = EngFormatter(sep="")


@dataclass(frozen=True)
class Bins:
    """With `log`, `low` and `width` are in powers of ten. The end bins take in the tails."""

    name: str
    unit: str
    low: float
    width: float
    count: int
    log: bool

    @classmethod
    def over(cls, field: Field, count: int, log: bool = False) -> "Bins":
        sample = field.values[:: max(1, len(field.values) // _SAMPLE)].astype(np.float64)
        sample = sample[np.isfinite(sample)]
        log = log and bool((sample > 0).any())
        if log:
            sample = np.log10(sample[sample > 0])
        tails = (_TAIL_PERCENT, 100 - _TAIL_PERCENT)
        low, high = np.percentile(sample, tails, method="nearest") if len(sample) else (0, 0)
        if low == high:
            # One value fills the middle bin, and any strays the two beside it.
            width = abs(low) / 10 or 1
            low, count = low - 1.5 * width, 3
        elif not log and (sample == sample.round()).all():
            # Whole numbers need whole bins, or some bins hold one more value than the others.
            width = math.ceil((high - low + 1) / count)
            low, count = low - 0.5, math.ceil((high - low + 1) / width)
        else:
            width = (high - low) / count
        return cls(field.name, field.unit, float(low), float(width), count, log)

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def edges(self) -> np.ndarray:
        edges = self.low + self.width * np.arange(self.count + 1)
        return 10**edges if self.log else edges

    def bounds(self) -> tuple[list[float | None], list[float | None]]:
        """Where each bin starts and ends, for a table; the two open ends are None."""
        inner = self.edges[1:-1].tolist()
        return [None, *inner], [*inner, None]

    def index(self, values: np.ndarray) -> np.ndarray:
        """Each value's bin, or -1 for NaN."""
        values = values.astype(np.result_type(values, np.float32), copy=False)
        with np.errstate(divide="ignore", over="ignore"):
            scaled = np.log10(np.maximum(values, 0)) if self.log else values.copy()
            scaled -= self.low
            scaled /= self.width
        return np.fmax(scaled.clip(0, self.count - 1, out=scaled), -1, out=scaled).astype(np.int16)

    def describe(self, bins: range) -> str:
        """The values in those bins, in words."""
        edges, first, last = self.edges, bins[0], bins[-1]
        digits = max(0, 1 - math.floor(math.log10(edges[first + 1] - edges[first])))
        low, high = (f"{edge:z,.{digits}f}" for edge in edges[[first, last + 1]])
        if last == self.count - 1:
            span = f"from {low}" if first else "of any value"
        else:
            span = f"{low} to {high}" if first else f"below {high}"
        return f"{self.name.partition(',')[0]} {span} {self.unit}".strip()

    def ticks(self, length: float) -> tuple[np.ndarray, list[str]]:
        """Round values that fit side by side in `length`: their places in bins, and labels."""
        low, high = self.edges[[0, -1]]
        choices = [round_ticks(low, high, most) for most in (8, 6, 4, 2)]
        if self.log and high > 5 * low:
            powers = 10.0 ** np.arange(math.floor(self.low), math.log10(high) + 1)
            fills = ((1, 1.5, 2, 3, 5, 7), (1, 2, 3, 5), (1, 2, 5), (1, 3), (1,))
            choices = [np.outer(powers, steps).ravel() for steps in fills]
            choices += [powers[::2], powers[::5]]
        for values in choices:
            values = values[(low <= values) & (values <= high)]
            places = ((np.log10(values) if self.log else values) - self.low) / self.width
            labels = short_numbers(values)
            if (np.diff(places) * length / self.count > widest(labels) + 2 * GAP).all():
                break
        return places, labels


def short_numbers(values: np.ndarray) -> list[str]:
    """Tick labels: 0.25, 300, 20k, 1.5M."""
    short = [_SHORT(value) if abs(value) >= 1000 else f"{value:zg}" for value in values]
    if (
        len(values) > 1
        and 1e-5 < (steps := np.diff(values))[0] < 1
        and np.allclose(steps, steps[0])
    ):
        decimals = math.ceil(-math.log10(steps[0]) - 1e-6)
        short = [f"{value:z.{decimals}f}" for value in values]
    labels = short if len(set(short)) == len(short) else [f"{value:.14g}" for value in values]
    return [label.replace("-", "−") for label in labels]


def round_ticks(low: float, high: float, count: int = 5) -> np.ndarray:
    ticks = MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high)
    return np.array([tick for tick in ticks if low <= tick <= high])
