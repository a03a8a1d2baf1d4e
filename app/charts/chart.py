"""What every chart can do, with or without a window."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from danet.analysis.matching import counted_together, merge_classes
from danet.analysis.metrics import count_codes, pair_codes
from danet.analysis.tables import Table
from danet.data.classes import ClassList
from danet.data.fields import Field
from danet.errors import FileError
from danet.io.targets import saving

from .plan import FIGURE_SUFFIXES
from .style import GAP, LINE, ChartStyle, fitted, size_of, write

Place = tuple[float, float]
Cells = tuple[range, range]

HEADING = LINE + 1.5 * GAP
PAPER = ChartStyle()


class Chart(ABC):
    caption = ""
    hint = ""  # what the mouse does

    def draw(self, figure: Figure, style: ChartStyle) -> Axes:
        """Fill `figure` anew, to suit its size. Call it inside `style.applied()`."""
        # Figure.clear would first reset each old axes, which costs as much as making one.
        for axes in figure.axes:
            figure.delaxes(axes)
        figure.clear()
        figure.set_facecolor(style.background)
        caption = fitted(self.caption, size_of(figure)[0] - 2 * GAP)
        write(figure, GAP, GAP + LINE / 2, caption, color=style.muted)
        return self._plot(figure, style)

    def counts_of(self, selection: np.ndarray) -> np.ndarray:
        """How many selected points lie in each cell, if the chart has cells."""
        return np.empty((0, 0), int)

    def draw_selection(self, axes: Axes, style: ChartStyle, counts: np.ndarray) -> list[Artist]:
        """Add what shows a selection, as `counts_of` gives it, on top of the chart; return it."""
        return []

    def save(
        self,
        path: Path,
        selection: np.ndarray | None = None,
        style: ChartStyle = PAPER,
        inches: tuple[float, float] = (4.8, 3.6),
        dpi: int = 300,
    ) -> None:
        """Write a PNG, SVG or PDF picture, or the numbers as CSV, by the suffix of `path`."""
        if path.suffix.lower() == ".csv":
            self.table(selection).write_csv(path)
            return
        if path.suffix.lower() not in FIGURE_SUFFIXES:
            raise FileError(path, f"a chart is saved as {', '.join(FIGURE_SUFFIXES)} or .csv")
        with style.applied(), saving(path, "picture") as draft:
            figure = Figure(inches)
            axes = self.draw(figure, style)
            if selection is not None:
                self.draw_selection(axes, style, self.counts_of(selection))
            figure.savefig(draft, dpi=dpi)

    @abstractmethod
    def table(self, selection: np.ndarray | None = None) -> Table:
        """The numbers that the chart shows."""

    @abstractmethod
    def _plot(self, figure: Figure, style: ChartStyle) -> Axes: ...


class PointChart(Chart):
    """A chart of how many points lie in each cell of a grid, which links it to the 3D views.

    Column `j` spans x from `j` to `j + 1`, and row `i` likewise in y. A gesture picks whole
    rows, whole columns or a box of cells, as `picks` says.
    """

    picks: Literal["rows", "columns", "cells"]

    def __init__(
        self,
        rows: np.ndarray,
        columns: np.ndarray,
        shape: tuple[int, int],
        shown: np.ndarray | None = None,
    ) -> None:
        """Each point's row and column; it is left out if either is negative or it is not shown."""
        self.shape = shape
        self._codes = pair_codes(rows, columns, shape[1])
        if shown is not None:
            self._codes[~shown] = -1
        self.counts = count_codes(self._codes, shape)

    def counts_of(self, selection: np.ndarray) -> np.ndarray:
        return count_codes(self._codes.compress(selection), self.shape)

    def groups(self, selection: np.ndarray | None) -> dict[str, np.ndarray]:
        """The counts of all points and of the selected ones, by the ending of a column's title."""
        if selection is None:
            return {"": self.counts}
        return {"": self.counts, ", selected": self.counts_of(selection)}

    def cells_between(self, start: Place, end: Place) -> Cells | None:
        """The rows and columns that a drag touches; a click is a drag that ends where it starts."""
        low, high = np.floor(np.sort([start, end], axis=0)).astype(int).tolist()
        rows = range(max(low[1], 0), min(high[1] + 1, self.shape[0]))
        columns = range(max(low[0], 0), min(high[0] + 1, self.shape[1]))
        rows = range(self.shape[0]) if self.picks == "columns" else rows
        columns = range(self.shape[1]) if self.picks == "rows" else columns
        return (rows, columns) if rows and columns else None

    def points_in(self, cells: Cells) -> np.ndarray:
        """A mask of the points in those cells."""
        chosen = np.zeros(self.shape, bool)
        chosen[np.ix_(*cells)] = True
        # The extra last entry is where code -1 lands.
        return np.append(chosen, False).take(self._codes)

    def describe(self, cells: Cells) -> str:
        return f"{self.counts[np.ix_(*cells)].sum():,} points: {self.name(cells)}"

    @abstractmethod
    def name(self, cells: Cells) -> str:
        """What the points in those cells have in common."""


def veil(axes: Axes, style: ChartStyle) -> Artist:
    """Fades what is drawn already, so that a selection needs no redrawing of it."""
    cover = Rectangle((0, 0), 1, 1, transform=axes.transAxes, color=style.background, lw=0)
    cover.set(alpha=0.72, zorder=3)
    return axes.add_artist(cover)


def selection_note(axes: Axes, style: ChartStyle, text: str = "selected") -> Artist:
    """A word in the selection's colour, at the right end of the caption's line."""
    width, height = size_of(axes.figure)
    return axes.text(
        1 - GAP / width,
        1 - (GAP + LINE / 2) / height,
        text,
        transform=axes.figure.transSubfigure,
        color=style.accent,
        bbox={"facecolor": style.background, "linewidth": 0, "pad": 2},
        ha="right",
        va="center_baseline",
    )


def span_name(names: list[str], span: range) -> str:
    return names[span[0]] if len(span) == 1 else f"{names[span[0]]} to {names[span[-1]]}"


def compact(labels: np.ndarray, listed: np.ndarray, class_count: int) -> np.ndarray:
    """`labels` as places in `listed`; every other label becomes -1."""
    places = np.full(class_count + 1, -1, np.int16)
    places[listed] = np.arange(len(listed))
    return places.take(labels)


def in_common_classes(
    first: Field, second: Field, first_is_truth: bool = True
) -> tuple[np.ndarray, np.ndarray, ClassList]:
    """Both fields' values, matched by the names that they count as."""
    assert first.classes
    assert second.classes
    ours, theirs = counted_together(first.classes, second.classes)
    ours = first.classes if first_is_truth else ours
    classes = merge_classes([ours, theirs])
    if ours == theirs == classes:
        return first.values, second.values, classes
    return ours.translate(first.values, classes), theirs.translate(second.values, classes), classes


def held(labels: np.ndarray, class_count: int) -> np.ndarray:
    """A mask of the classes that occur in `labels`."""
    return count_codes(labels, (class_count,)) > 0
