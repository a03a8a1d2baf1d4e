"""Attention and accuracy against density."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from danet.analysis.metrics import ratio
from danet.analysis.tables import Percent, Table, cell_text
from danet.data.fields import Field

from ..state.look import NOTHING_HIDDEN, Hiding
from .binning import Bins, round_ticks, short_numbers
from .chart import HEADING, Cells, PointChart, selection_note, veil
from .plots import add_plot, set_x_bins
from .style import GAP, LINE, ChartStyle, add_legend, size_of, text_width

FEWEST_POINTS = 20
"""A bin with fewer gets no mark on a curve: its value would be noise."""


class DensityAttention(PointChart):
    picks = "cells"
    hint = "Drag a box to select. Shift adds."

    def __init__(
        self,
        density: Field,
        attention: Field,
        source: str,
        log: bool = True,
        hiding: Hiding = NOTHING_HIDDEN,
    ) -> None:
        shown = hiding.shown()
        self.x, self.y = Bins.over(density, 40, log), Bins.over(attention, 30)
        rows, columns = self.y.index(attention.values), self.x.index(density.values)
        super().__init__(rows, columns, (self.y.count, self.x.count), shown)
        self.caption = f"{attention.name}{'' if shown is None else ', shown points'} ({source})"
        self._most = max(self.counts.max(), 10)

    def table(self, selection: np.ndarray | None = None) -> Table:
        rows, columns = np.nonzero(self.counts)
        header = [f"From {self.x.label}", "To", f"From {self.y.label}", "To"]
        data = [[bound[i] for i in columns] for bound in self.x.bounds()]
        data += [[bound[i] for i in rows] for bound in self.y.bounds()]
        for suffix, counts in self.groups(selection).items():
            header.append(f"Points{suffix}")
            data.append(counts[rows, columns].tolist())
        return Table(header, list(zip(*data, strict=True)))

    def _plot(self, figure: Figure, style: ChartStyle) -> Axes:
        # Tick labels are spaced by their width, which is about twice their height.
        y_ticks = self.y.ticks(1.3 * size_of(figure)[1])
        key = 3 * GAP + 6 + text_width("100k")
        axes = add_plot(figure, style, HEADING, self.x.label, y_ticks, right=key)
        set_x_bins(axes, self.x)
        axes.set_ylim(0, self.y.count)
        self._cells(axes, self.counts, zorder=1)
        self._key(axes, style)
        return axes

    def draw_selection(self, axes: Axes, style: ChartStyle, counts: np.ndarray) -> list[Artist]:
        return [veil(axes, style), self._cells(axes, counts, zorder=4)]

    def _cells(self, axes: Axes, counts: np.ndarray, zorder: int) -> Artist:
        shade = np.log(np.where(counts > 0, counts, np.nan)) / np.log(self._most)
        mesh = _mesh(np.arange(self.x.count + 1), np.arange(self.y.count + 1), shade)
        mesh.set_zorder(zorder)
        return axes.add_collection(mesh, autolim=False)

    def _key(self, axes: Axes, style: ChartStyle) -> None:
        """A colour bar of points a cell, without the cost of a second axes."""
        point = 1 / size_of(axes)[0]
        left, right = 1 + 1.5 * GAP * point, 1 + (1.5 * GAP + 6) * point
        height = 1 - 1.5 * LINE / size_of(axes)[1]
        steps = np.linspace(0, 1, 65)
        bar = _mesh(np.array([left, right]), height * steps, steps[:-1, None])
        bar.set(transform=axes.transAxes, clip_on=False)
        axes.add_collection(bar, autolim=False)
        options: dict[str, Any] = {"color": style.muted, "transform": axes.transAxes}
        axes.text(left, 1, "points", va="top", **options)
        powers = 10.0 ** np.arange(int(np.log10(self._most)) + 1)
        for power, label in zip(powers, short_numbers(powers), strict=True):
            axes.text(
                right + 2 * point,
                height * np.log(power) / np.log(self._most),
                label,
                va="center_baseline",
                **options,
            )

    def name(self, cells: Cells) -> str:
        return f"{self.x.describe(cells[1])}, {self.y.describe(cells[0])}"


class AccuracyDensity(PointChart):
    """Row 0 holds the points that are right, and row 1 those that are wrong."""

    picks = "columns"
    hint = "Drag across the curve to select. Shift adds."

    def __init__(
        self,
        density: Field,
        errors: Field,
        source: str,
        log: bool = True,
        hiding: Hiding = NOTHING_HIDDEN,
    ) -> None:
        shown = hiding.shown()
        self.bins = Bins.over(density, 24, log)
        super().__init__(
            errors.values, self.bins.index(density.values), (2, self.bins.count), shown
        )
        self.caption = f"Accuracy %{'' if shown is None else ' of shown points'} ({source})"

    def table(self, selection: np.ndarray | None = None) -> Table:
        header, columns = [f"From {self.bins.label}", "To"], [*self.bins.bounds()]
        for suffix, counts in self.groups(selection).items():
            header += [f"Points{suffix}", f"Accuracy %{suffix}"]
            columns += [counts.sum(axis=0).tolist(), list(map(Percent, _accuracy(counts)))]
        return Table(header, list(zip(*columns, strict=True)))

    def _plot(self, figure: Figure, style: ChartStyle) -> Axes:
        top = add_legend(
            figure, HEADING, ["accuracy", "points in the bin"], [style.text, style.grid]
        )
        ticks = round_ticks(0, 100)
        axes = add_plot(figure, style, top, self.bins.label, (ticks, short_numbers(ticks)))
        set_x_bins(axes, self.bins)
        axes.set_ylim(0, 103)
        self._curve(axes, self.counts, style.text, style.grid, zorder=1)
        return axes

    def draw_selection(self, axes: Axes, style: ChartStyle, counts: np.ndarray) -> list[Artist]:
        faint = (style.accent, 0.4)
        curve = self._curve(axes, counts, style.accent, faint, zorder=4)
        return [*curve, selection_note(axes, style)]

    def _curve(
        self,
        axes: Axes,
        counts: np.ndarray,
        color: str,
        bar_color: str | tuple[str, float],
        zorder: int,
    ) -> list[Artist]:
        points = counts.sum(axis=0)
        heights = 35 * points / max(self.counts.sum(axis=0).max(), 1)
        accuracy = np.where(points >= FEWEST_POINTS, 100 * _accuracy(counts), np.nan)
        return [
            axes.stairs(heights, fill=True, color=bar_color, linewidth=0, zorder=zorder),
            *axes.plot(
                np.arange(len(points)) + 0.5, accuracy, "o-", color=color, zorder=zorder + 1
            ),
        ]

    def name(self, cells: Cells) -> str:
        return self.bins.describe(cells[1])

    def describe(self, cells: Cells) -> str:
        accuracy = Percent(_accuracy(self.counts[:, cells[1]].sum(axis=1)))
        return f"{cell_text(accuracy)}% right of {super().describe(cells)}"


def _accuracy(counts: np.ndarray) -> np.ndarray:
    return ratio(counts[0], counts.sum(axis=0))


def _mesh(x: np.ndarray, y: np.ndarray, shade: np.ndarray) -> QuadMesh:
    """Cells coloured by `shade`, 0 to 1; NaN leaves a cell clear."""
    corners = np.stack(np.meshgrid(x, y), axis=-1)
    colors = colormaps["viridis"](shade.ravel())
    return QuadMesh(corners, facecolors=colors, antialiased=False, linewidths=0, rasterized=True)
