"""Tables as plain data, for the terminal, the window and spreadsheets alike."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from danet.io.targets import saving

Cell = str | int | float | None
"""None is a cell left empty, and NaN a value that is not defined."""

CHANGE = "Δ"
"""The title of a column of differences, which belongs to the column before it."""

_FORMULA_STARTS = ("=", "+", "-", "@")


class Percent(float):
    """A share from 0 to 1 that people read in percent."""


class Change(Percent):
    """A difference of two shares, read with its sign."""


class Size(int):
    """A count of which people read only the first three digits."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def as_text(self) -> str:
        """Aligned columns: the first to the left, the numbers to the right."""
        lines = [self.header, *([cell_text(cell) for cell in row] for row in self.rows)]
        first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
        return "\n".join(
            "  ".join([title.ljust(first), *map(str.rjust, cells, others)]).rstrip()
            for title, *cells in lines
        )

    def write_csv(self, path: Path) -> None:
        """Write every digit, shares in percent, and no text that a spreadsheet would run."""
        # Excel reads UTF-8 only behind a byte order mark.
        with (
            saving(path, "table") as draft,
            draft.open("w", newline="", encoding="utf-8-sig") as file,
        ):
            csv.writer(file).writerows(map(_csv_cell, row) for row in (self.header, *self.rows))


def with_changes(title: str, shares: list[float]) -> list[Cell]:
    changes = [Change(share - shares[0]) for share in shares]
    return interleave(title, [Percent(share) for share in shares], changes)


def interleave(title: str, cells: Sequence[Cell], changes: Sequence[Cell] = ()) -> list[Cell]:
    """The title and the baseline's cell, then each other cell followed by its change."""
    pairs = zip_longest(cells[1:], changes[1:])
    return [title, cells[0], *(cell for pair in pairs for cell in pair)]


def is_missing(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def number(value: float) -> float | None:
    """`value` for JSON, which has no NaN."""
    return None if math.isnan(value) else float(value)


def cell_text(cell: Cell) -> str:
    """The cell as people read it."""
    if is_missing(cell):
        return "" if cell is None else "–"
    if isinstance(cell, Change):
        return f"{100 * cell:+z.1f}"
    if isinstance(cell, Percent):
        return f"{100 * cell:z.1f}"
    if isinstance(cell, Size) and cell >= 1000:
        return f"{cell / 1e6:.3g}M" if cell >= 999_500 else f"{cell / 1e3:.3g}k"
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def _csv_cell(cell: Cell) -> Cell:
    if is_missing(cell):
        return None
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return 100 * cell if isinstance(cell, Percent) else cell
