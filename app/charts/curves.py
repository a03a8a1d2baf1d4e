"""Curves that belong to checkpoints, not to points."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from danet.analysis.density_test import DensityCurves
from danet.analysis.tables import Table
from danet.errors import DanetError
from danet.models.card import CurvePoint
from danet.models.result import Result

from ..state.checkpoints import card_of
from .binning import round_ticks, short_numbers
from .chart import HEADING, Chart
from .plots import Ticks, add_plot
from .style import ChartStyle, add_legend

# Okabe and Ito's colours, with a marker each for print in grey.
_COLORS = ("#2b8fd8", "#e69f00", "#009e73", "#cc79a7")
_MARKERS = "osD^"
_MOST_MARKS = 40
_MEASURES = {
    "mIoU": "mIoU %",
    "Agreement": "Agreement % with the full scan’s result",
    "Probability": "Probability % of the whole shape’s class",
}


class Curves(Chart):
    """Named lines, each given as its x and y."""

    def __init__(
        self,
        caption: str,
        x_label: str,
        y_label: str,
        lines: Mapping[str, tuple[np.ndarray, np.ndarray]],
    ) -> None:
        self.caption, self.x_label, self.y_label, self.lines = caption, x_label, y_label, lines

    def table(self, selection: np.ndarray | None = None) -> Table:
        rows = [
            (name, *point)
            for name, (x, y) in self.lines.items()
            for point in zip(x.tolist(), y.tolist(), strict=True)
        ]
        return Table(("Checkpoint", self.x_label, self.y_label), rows)

    def _plot(self, figure: Figure, style: ChartStyle) -> Axes:
        colors = [color for _, color in zip(self.lines, cycle(_COLORS))]
        top = add_legend(figure, HEADING, list(self.lines), colors)
        x, y = (np.concatenate(values) for values in zip(*self.lines.values(), strict=True))
        limits = self._y_limits(y)
        ticks = round_ticks(*limits, 6)
        axes = add_plot(figure, style, top, self.x_label, (ticks, short_numbers(ticks)))
        for line, color, marker in zip(self.lines.values(), colors, cycle(_MARKERS)):
            axes.plot(*line, color=color, marker=marker if len(line[0]) <= _MOST_MARKS else "")
        axes.set_xticks(*self._x_ticks(x))
        axes.set(xlim=_padded(x), ylim=limits)
        return axes

    def _y_limits(self, y: np.ndarray) -> tuple[float, float]:
        return _padded(y)

    def _x_ticks(self, x: np.ndarray) -> Ticks:
        ticks = round_ticks(*_padded(x))
        ticks = ticks[ticks == ticks.round()]
        return ticks, short_numbers(ticks)


class DensityPlot(Curves):
    """The density test. Each step to the right halves the points."""

    def __init__(self, curves: DensityCurves) -> None:
        self._curves = curves
        halvings = -np.log2(curves.shares)
        measure = _MEASURES[curves.measure]
        how = "uniformly" if curves.thinning == "uniform" else "with range"
        lines = zip(curves.names, 100 * curves.values, strict=True)
        super().__init__(
            measure,
            f"Share of the points, thinned {how}",
            measure,
            {name: (halvings, values) for name, values in lines},
        )

    def table(self, selection: np.ndarray | None = None) -> Table:
        return self._curves.table()

    def _y_limits(self, y: np.ndarray) -> tuple[float, float]:
        return 0, 103

    def _x_ticks(self, x: np.ndarray) -> Ticks:
        steps = np.unique(x)
        return steps, [f"1/{2**step:.3g}" if step else "all" for step in steps]


def training(checkpoints: Mapping[str, str], measure: str) -> Curves:
    """The "loss" or "accuracy" of each checkpoint, given with its title, over its training."""
    curves = {
        title: card.curve if (card := card_of(key)) else () for key, title in checkpoints.items()
    }
    return learning(curves, measure)


def learning(curves: Mapping[str, Sequence[CurvePoint]], measure: str) -> Curves:
    label, factor = ("Accuracy %", 100) if measure == "accuracy" else ("Loss", 1)
    lines = {
        title: (
            np.array([point.step for point in curve]),
            factor * np.array([getattr(point, measure) for point in curve]),
        )
        for title, curve in curves.items()
        if curve
    }
    if not lines:
        raise DanetError(f"No training curve was kept for {' or '.join(curves)}.")
    return Curves(f"{label} on the training batches", "Step", label, lines)


def local_attention(results: Mapping[str, Result], stage: int, channel: int | None) -> Curves:
    curves = {title: result.local_attention(stage, channel) for title, result in results.items()}
    lines = {title: (np.arange(1, len(curve) + 1), curve) for title, curve in curves.items()}
    label = f"Local attention, stage {stage}, {'mean' if channel is None else f'channel {channel}'}"
    return Curves(label, "Neighbour rank, nearest first", label, lines)


def _padded(values: np.ndarray) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    margin = 0.04 * (high - low) or 0.5
    return low - margin, high + margin
