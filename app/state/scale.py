"""How a continuous field's values map to colours, for panes, colour bars and charts."""

from dataclasses import dataclass

import numpy as np

from danet.data.fields import Field

from .fields import kind_of
from .snapshot import State

NO_VALUE = "#8c8c8c"  # unlabelled points, and values that are not numbers
_SAMPLE = 50_000  # values that decide a range
_ROBUST = (1, 99)  # percentiles


def rgba(*colors: str) -> np.ndarray:
    return np.array([[*bytes.fromhex(color[1:]), 255] for color in colors], np.uint8)


def look_up(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`table[rows]` for RGBA bytes, moved as whole words."""
    return table.view(np.uint32).take(rows)[:, None].view(np.uint8)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    log: bool
    colormap: str  # matplotlib's name

    def share(self, values: np.ndarray) -> np.ndarray:
        """Where values lie between `low` (0) and `high` (1); not clipped."""
        if self.log:
            values = np.log(np.maximum(values, self.low / 2), dtype=np.float32)
        low, high = np.log([self.low, self.high]).tolist() if self.log else (self.low, self.high)
        return (values - low) / (high - low)

    @property
    def colors(self) -> np.ndarray:
        """(256, 4) RGBA bytes, from low to high."""
        from matplotlib import colormaps

        return colormaps[self.colormap](np.linspace(0, 1, 256), bytes=True)

    def color_of(self, values: np.ndarray) -> np.ndarray:
        """RGBA bytes for each value; grey for those that are not numbers."""
        steps = np.nan_to_num((256 * self.share(values)).clip(0, 255), copy=False, nan=-1)
        return look_up(np.vstack([self.colors, rgba(NO_VALUE)]), steps.astype(np.int16))


def scale_of(state: State, key: str, *fields: Field) -> Scale:
    """One range for `fields`, all of the kind `key`, that stray values do not stretch."""
    kind = kind_of(key)
    if kind.limits:
        return Scale(*kind.limits, False, kind.colormap)
    sample = np.concatenate([f.values[:: len(f.values) // _SAMPLE + 1] for f in fields])
    sample = sample[np.isfinite(sample)].astype(np.float64)
    low, high = np.percentile(sample, _ROBUST).tolist() if len(sample) else (0.0, 1.0)
    if kind.centred:
        high = max(-low, high) or 1.0
        low = -high
    if high <= low:
        high = low + (abs(low) or 1.0)
    return Scale(low, high, kind.density and state.log_density and low > 0, kind.colormap)
