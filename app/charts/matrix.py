"""Class against class: the truth against a prediction, or one prediction against another."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection, QuadMesh
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from danet.analysis.metrics import ratio
from danet.analysis.tables import Table
from danet.data.fields import Field

from .chart import HEADING, Cells, PointChart, compact, held, in_common_classes, span_name
from .style import FONT_SIZE, GAP, LINE, ChartStyle, add_axes, fitted, size_of, widest

_LARGEST_CELL = 40.0
_LEAST_WRITTEN = 0.02
_SMALLEST_FIGURES = 4.5  # points; the mouse reads out cells that are too small for them


class ClassMatrix(PointChart):
    """Each cell is shaded by its share of its row."""

    picks = "cells"
    hint = "Click a cell to select its points. Shift adds."

    def __init__(
        self, down: Field, across: Field, first_name: str, second_name: str, of_truth: bool = True
    ) -> None:
        first, second, classes = in_common_classes(down, across, of_truth)
        in_rows = held(first, len(classes))
        rows, columns = (
            np.flatnonzero(in_rows),
            np.flatnonzero(in_rows | held(second, len(classes))),
        )
        # Classes without a row come last, which keeps the diagonal straight.
        columns = columns[np.argsort(~in_rows[columns], kind="stable")]
        super().__init__(
            compact(first, rows, len(classes)),
            compact(second, columns, len(classes)),
            (len(rows), len(columns)),
        )
        self.names = [classes.names[label] for label in columns]
        self._corner = f"{first_name} \\ {second_name}"
        self.caption = f"% of row: {first_name} ↓  {second_name} →"

    def table(self, selection: np.ndarray | None = None) -> Table:
        rows = [
            (name + suffix, *row)
            for suffix, counts in self.groups(selection).items()
            for name, row in zip(self.names, counts.tolist(), strict=False)
        ]
        return Table((self._corner, *self.names), rows)

    def _plot(self, figure: Figure, style: ChartStyle) -> Axes:
        (width, height), (rows, columns) = size_of(figure), self.shape
        names = [fitted(name, min(width, height) / 3.5) for name in self.names]
        left = widest(names[:rows]) + 2 * GAP
        cell_width = min((width - left - GAP) / columns, _LARGEST_CELL)
        slanted = cell_width > 1.5 * FONT_SIZE  # else the names would run into each other
        bottom = (0.72 if slanted else 1) * widest(names) + 3 * GAP
        cell_height = min((height - HEADING - bottom) / rows, max(cell_width, LINE))
        right, bottom = width - left - columns * cell_width, height - HEADING - rows * cell_height
        axes = add_axes(figure, left, HEADING, right, bottom)
        axes.set(xlim=(0, columns), ylim=(rows, 0))
        axes.set_axis_off()

        shares = np.nan_to_num(ratio(self.counts, self.counts.sum(axis=1, keepdims=True)))
        shades = LinearSegmentedColormap.from_list("", [style.background, style.accent])
        corners = np.stack(np.meshgrid(np.arange(columns + 1), np.arange(rows + 1)), axis=-1)
        # The root lets the small confusions show, which are the ones of interest.
        colors = shades(0.05 + 0.95 * np.sqrt(shares.ravel()))
        cells = QuadMesh(corners, facecolors=colors, edgecolors=style.background, linewidths=0.7)
        axes.add_collection(cells, autolim=False)

        size = min(FONT_SIZE, 0.95 * cell_height, 0.95 * cell_width)
        if size < FONT_SIZE / 2:
            return axes
        options: dict[str, Any] = {"size": size, "ha": "right", "va": "center_baseline"}
        for i, name in enumerate(names):
            if i < rows:
                axes.text(-GAP / cell_width, i + 0.5, name, **options)
            below, angle = rows + GAP / cell_height, 45 if slanted else 90
            axes.text(i + 0.5, below, name, rotation=angle, rotation_mode="anchor", **options)
        if (size := min(size - 1, cell_width / 2.1)) < _SMALLEST_FIGURES:
            return axes
        options |= {"size": size, "ha": "center"}
        for row, column in np.argwhere(shares >= _LEAST_WRITTEN):
            share = shares[row, column]
            color = style.background if share > 0.55 else style.text
            axes.text(column + 0.5, row + 0.5, f"{100 * share:.0f}", color=color, **options)
        return axes

    def draw_selection(self, axes: Axes, style: ChartStyle, counts: np.ndarray) -> list[Artist]:
        """Outlines, the bolder the more of the selection a cell holds."""
        cells = np.argwhere(counts)[:, ::-1]
        weight = np.sqrt(counts[counts > 0] / max(counts.max(), 1))
        outlines = PolyCollection(
            cells[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]),
            facecolors="none",
            edgecolors=[(style.text, 0.3 + 0.7 * each) for each in weight],
            linewidths=0.5 + 1.2 * weight,
            clip_on=False,
            zorder=4,
        )
        return [axes.add_collection(outlines, autolim=False)]

    def describe(self, cells: Cells) -> str:
        share = self.counts[np.ix_(*cells)].sum() / self.counts[cells[0]].sum()
        return f"{super().describe(cells)}, {share:.1%} of the row{'s' * (len(cells[0]) > 1)}"

    def name(self, cells: Cells) -> str:
        return " as ".join(span_name(self.names, span) for span in cells)
