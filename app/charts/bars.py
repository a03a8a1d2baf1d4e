"""One bar a class: its share of the points, or its IoU."""

from abc import abstractmethod
from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from danet.analysis.metrics import Scores, ratio
from danet.analysis.tables import Percent, Table, cell_text
from danet.data.classes import ClassList
from danet.data.fields import Field

from ..state.look import is_hidden
from .chart import (
    HEADING,
    Cells,
    PointChart,
    compact,
    held,
    in_common_classes,
    selection_note,
    span_name,
    veil,
)
from .style import FONT_SIZE, GAP, ChartStyle, add_axes, fitted, size_of, text_width, widest

_TALLEST_ROW = 24.0


class _ClassBars(PointChart):
    """Names, bars and values; a selection adds bars and a column of values of its own."""

    picks = "rows"
    hint = "Click a bar to select its points. Shift adds."
    header: tuple[str, str]
    names: list[str]
    colors: np.ndarray
    full_scale: float

    def _list(self, classes: ClassList, listed: np.ndarray) -> None:
        self.names = [classes.names[label] for label in listed]
        self.colors = to_rgba_array([classes.colors[label] for label in listed])

    @abstractmethod
    def _values(self, counts: np.ndarray) -> np.ndarray:
        """Each listed class's value among these points."""

    def _selected_lengths(self, counts: np.ndarray) -> np.ndarray:
        return self._values(counts)

    def table(self, selection: np.ndarray | None = None) -> Table:
        header, columns = ["Class"], [self.names]
        for suffix, counts in self.groups(selection).items():
            header += [title + suffix for title in self.header]
            columns += [counts.sum(axis=1).tolist(), list(map(Percent, self._values(counts)))]
        return Table(header, list(zip(*columns, strict=False)))

    def _plot(self, figure: Figure, style: ChartStyle) -> Axes:
        width, height = size_of(figure)
        names = [fitted(name, width / 3) for name in self.names]
        bottom = max(GAP, height - HEADING - _TALLEST_ROW * len(names))
        column = text_width("100.0") + 1.5 * GAP
        axes = add_axes(figure, widest(names) + 2.5 * GAP, HEADING, 2 * column + GAP, bottom)
        axes.set(xlim=(0, self.full_scale), ylim=(max(len(names), 1), 0))
        axes.set_axis_off()
        self._bars(axes, np.full(len(names), self.full_scale), to_rgba_array(style.grid, 0.35))
        self._bars(axes, self._values(self.counts), self.colors)
        _column(axes, names, 0, -GAP, style.text)
        _column(axes, _texts(self._values(self.counts)), 1, column, style.text)
        return axes

    def draw_selection(self, axes: Axes, style: ChartStyle, counts: np.ndarray) -> list[Artist]:
        texts = _texts(self._values(counts))
        texts = [text if row.any() else "" for text, row in zip(texts, counts, strict=False)]
        right = 2 * (text_width("100.0") + 1.5 * GAP)
        return [
            veil(axes, style),
            self._bars(axes, self._selected_lengths(counts), self.colors, zorder=4),
            selection_note(axes, style),
            *_column(axes, texts, 1, right, style.accent),
        ]

    def _bars(self, axes: Axes, lengths: np.ndarray, colors: np.ndarray, zorder: int = 1) -> Artist:
        corners = [
            [(0, row + 0.16), (length, row + 0.16), (length, row + 0.84), (0, row + 0.84)]
            for row, length in enumerate(np.nan_to_num(lengths))
        ]
        bars = PolyCollection(corners, facecolors=colors, linewidths=0, zorder=zorder)
        return axes.add_collection(bars, autolim=False)

    def name(self, cells: Cells) -> str:
        return span_name(self.names, cells[0])


class ClassShares(_ClassBars):
    header = ("Points", "Share %")

    def __init__(self, field: Field, hidden: Collection[str] = (), source: str = "") -> None:
        """The bars of the classes named in `hidden` are faint."""
        assert field.classes is not None
        listed = np.flatnonzero(held(field.values, len(field.classes)))
        rows = compact(field.values, listed, len(field.classes))
        super().__init__(rows, np.zeros_like(rows), (len(listed), 1))
        self._list(field.classes, listed)
        self.colors[[is_hidden(name, hidden) for name in self.names], 3] = 0.25
        self.full_scale = float(np.max(self._values(self.counts), initial=0.01))
        points = "points" if self.counts.sum() == len(rows) else "labelled points"
        self.caption = f"{field.name}, % of {points}" + (source and f" ({source})")

    def _values(self, counts: np.ndarray) -> np.ndarray:
        return ratio(counts[:, 0], counts.sum())

    def _selected_lengths(self, counts: np.ndarray) -> np.ndarray:
        """The selected part of each bar."""
        return ratio(counts[:, 0], self.counts.sum())


class ClassIoU(_ClassBars):
    header = ("True points", "IoU %")
    hint = "Click a bar to select the class’s true points."
    full_scale = 1.0

    def __init__(self, true: Field, predicted: Field, truth_name: str, source: str) -> None:
        truth, prediction, classes = in_common_classes(true, predicted)
        is_true = held(truth, len(classes))
        # Classes that are only predicted come last: they count in the scores but get no bar.
        order = np.argsort(~is_true, kind="stable")
        rows, columns = (compact(labels, order, len(classes)) for labels in (truth, prediction))
        super().__init__(rows, columns, (int(is_true.sum()), len(classes)))
        self._list(classes, np.flatnonzero(is_true))
        self._truth_name = truth_name
        self.caption = f"IoU %, mean {100 * self._values(self.counts).mean():.1f} ({source})"

    def name(self, cells: Cells) -> str:
        return f"{super().name(cells)} in the {self._truth_name}"

    def _values(self, counts: np.ndarray) -> np.ndarray:
        square = np.pad(counts, ((0, self.shape[1] - self.shape[0]), (0, 0)))
        return Scores(square).iou[: self.shape[0]]


def _texts(shares: np.ndarray) -> list[str]:
    return [cell_text(Percent(share)) for share in shares]


def _column(axes: Axes, texts: list[str], edge: int, offset: float, color: str) -> list[Artist]:
    """A text a row, ending `offset` from the left (0) or right (1) edge, if the rows have room."""
    width, height = size_of(axes)
    size, x = min(FONT_SIZE, 0.9 * height / max(len(texts), 1)), edge + offset / width
    options: dict[str, Any] = {"ha": "right", "va": "center_baseline", "color": color, "size": size}
    return [
        axes.text(x, row + 0.5, text, transform=axes.get_yaxis_transform(), **options)
        for row, text in enumerate(texts)
        if text and size >= FONT_SIZE / 2
    ]
