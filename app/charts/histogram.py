"""The histogram of any field, stacked by class."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from danet.analysis.tables import Table
from danet.data.fields import Field

from ..state.look import NO_VALUE, NOTHING_HIDDEN, Hiding, class_names
from .binning import Bins, round_ticks, short_numbers
from .chart import HEADING, Cells, PointChart, selection_note, veil
from .plots import add_plot, set_x_bins
from .style import ChartStyle, add_legend

BIN_COUNT = 48
_MAGNIFICATIONS = (10, 100, 1000, 10_000, 100_000)


class Histogram(PointChart):
    picks = "columns"
    hint = "Drag across the bars to select. Shift adds."

    def __init__(
        self,
        field: Field,
        split: Field | None = None,
        log: bool = False,
        hiding: Hiding = NOTHING_HIDDEN,
    ) -> None:
        shown = hiding.shown()
        self.bins = Bins.over(field, BIN_COUNT, log)
        columns = self.bins.index(field.values)
        self.caption = "Points" if shown is None else "Shown points"
        self.names, self.colors = ["points"], []
        rows = np.zeros_like(columns)
        if split and split.classes:
            self.caption += f" by {split.name[:1].lower()}{split.name[1:]}"
            self.names = list(class_names(split))
            self.colors = [*split.classes.colors, NO_VALUE]
            rows = np.where(split.values < 0, len(split.classes), split.values)
        super().__init__(rows, columns, (len(self.names), self.bins.count), shown)
        self._listed = np.flatnonzero(self.counts.any(axis=1))

    def table(self, selection: np.ndarray | None = None) -> Table:
        header, columns = [f"From {self.bins.label}", "To"], [*self.bins.bounds()]
        for suffix, counts in self.groups(selection).items():
            header += [self.names[row] + suffix for row in self._listed]
            columns += counts[self._listed].tolist()
        return Table(header, list(zip(*columns, strict=True)))

    def _plot(self, figure: Figure, style: ChartStyle) -> Axes:
        top = HEADING
        if self.colors:
            names, colors = ([of[row] for row in self._listed] for of in (self.names, self.colors))
            top = add_legend(figure, top, names, colors)
        highest = 1.04 * max(self.counts.sum(axis=0).max(), 4)
        ticks = round_ticks(0, highest)
        axes = add_plot(figure, style, top, self.bins.label, (ticks, short_numbers(ticks)))
        set_x_bins(axes, self.bins)
        axes.set_ylim(0, highest)
        self._stack(axes, style, self.counts, zorder=1)
        return axes

    def draw_selection(self, axes: Axes, style: ChartStyle, counts: np.ndarray) -> list[Artist]:
        artists = [veil(axes, style)]
        # A few points from a lasso would be too low to see. Whole bins stay true to scale.
        bars, whole = counts.sum(axis=0), self.counts.sum(axis=0)
        room = whole.max() / max(bars.max(), 1) if ((bars > 0) & (bars < whole)).any() else 1
        factor = max((each for each in _MAGNIFICATIONS if each <= room), default=1)
        if factor > 1:
            artists.append(selection_note(axes, style, f"selected × {factor:,}"))
        return [*artists, self._stack(axes, style, counts * factor, zorder=4)]

    def _stack(self, axes: Axes, style: ChartStyle, counts: np.ndarray, zorder: int) -> Artist:
        x = np.arange(self.bins.count + 1).repeat(2)[1:-1]
        tops = counts.cumsum(axis=0).repeat(2, axis=1)
        # Each layer reaches down to the axis, behind the lower ones, so no seams show.
        layers = [[(0, 0), *zip(x, top, strict=True), (x[-1], 0)] for top in tops[::-1]]
        colors = self.colors[::-1] or [style.accent]
        stack = PolyCollection(layers, facecolors=colors, linewidths=0, zorder=zorder, snap=True)
        return axes.add_collection(stack, autolim=False)

    def name(self, cells: Cells) -> str:
        return self.bins.describe(cells[1])
