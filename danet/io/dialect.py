"""How a text file is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from danet.errors import DanetError
from danet.io.rows import MISSING, NUMBER, Layout, quote

_SPELLED = (
    r"{0}[ _](?:[mc]?m|ft)|{0}.?coord\w*|(point|pos(ition)?|coord\w*)[ _.]?{0}|points?[:_ ]{1}"
)
_ALIASES = {  # the likeliest first
    "x": ("x", _SPELLED.format("x", 0), "east(ing)?", "lon(gitude)?", "e"),
    "y": ("y", _SPELLED.format("y", 1), "north(ing)?", "lat(itude)?", "n"),
    "z": ("z", _SPELLED.format("z", 2), "elev(ation)?", "height", "alt(itude)?", "h"),
}
_NUMBERS = {mark: re.compile(NUMBER.replace(r"\.", f"[{mark}]"), re.I | re.A) for mark in ".,"}
_NUMBER_OF_ANY_STYLE = re.compile(r"[-+−(]?[.,]?\d[\d.,'\s]*[-)]?")
_SAMPLE_LINES = 200


@dataclass(frozen=True)
class Dialect:
    layout: Layout
    names: list[str] | None  # from the header, if there is one
    lines_above: int  # the first row of points
    count: int | None  # from a line that holds only the number of points
    indexed: bool = False  # without names: the first column only numbers the rows


def find_dialect(opening: list[bytes]) -> Dialect:
    lines = [line.decode("utf-8-sig", "replace") for line in opening[:_SAMPLE_LINES]]
    separator, decimal = max(
        ((separator, decimal) for decimal in ".," for separator in "\t;,| "),
        key=lambda style: _fit(lines, *style),
    )
    rows = [_cells(line, separator) for line in lines]
    numbers = [_count_numbers(row, decimal) for row in rows]
    full = [i for i, n in enumerate(numbers) if n >= 3 and not _is_comment(lines[i])]
    if not full:
        last = next((line for line in reversed(opening[:_SAMPLE_LINES]) if line.strip()), b"")
        raise DanetError(
            "it has no rows of three or more plain numbers (x, y and z, without units or "
            f"thousands separators), only such as {quote(last)}"
        )
    widths = Counter(len(rows[i]) for i in full)
    if separator == "\t" and len(widths) > 1 == len({len(lines[i].split()) for i in full}):
        # Tabs that are doubled to align columns are just space.
        return find_dialect([line.replace(b"\t", b" ") for line in opening])
    width = widths.most_common(1)[0][0]
    full = [i for i in full if len(rows[i]) == width]
    columns = list(zip(*(rows[i] for i in full), strict=True))
    words = frozenset(i for i, cells in enumerate(columns) if _are_words(cells, decimal))
    for cells in columns:
        _check_no_thousands(cells, decimal)

    # A damaged first row is still a row, to be reported like any other.
    start = full[0]
    while start and (_is_rowlike(rows[start - 1]) or not any(rows[start - 1])):
        start -= 1
    if len(full) > 1 and _numbers_the_columns(rows[full[0]], rows[full[1]], decimal):
        layout = Layout(width, separator, decimal, words)
        return Dialect(layout, None, full[0] + 1, None, indexed=not rows[full[0]][0])
    above = [line for line in lines[:start] if line.strip()]
    count = next((int(line) for line in above if re.fullmatch(r"\s*[0-9]{1,18}\s*", line)), None)
    numbered = len(set(columns[0])) == len(full) > 1 and all(map(str.isdecimal, columns[0]))
    names = _header(above, separator, width, numbered and any(columns[-1]))
    return Dialect(Layout(width, separator, decimal, words), names, start, count)


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    if '"' not in line:
        return line.split() if separator == " " else [c.strip() for c in line.split(separator)]
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _count_numbers(cells: list[str], decimal: str) -> int:
    return sum(map(bool, map(_NUMBERS[decimal].fullmatch, cells)))


def _fit(lines: list[str], separator: str, decimal: str) -> int:
    if separator != " " and not any(separator in line for line in lines):
        return -1
    counts = (_count_numbers(_cells(line, separator), decimal) for line in lines[-30:])
    return sum(count for count in counts if count >= 3)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "//"))


def _is_rowlike(cells: list[str]) -> bool:
    numbers = sum(map(bool, map(_NUMBER_OF_ANY_STYLE.fullmatch, cells)))
    return 2 * numbers > max(len(cells), 2) and cells[0] not in ("#", "//")


def _numbers_the_columns(row: list[str], below: list[str], decimal: str) -> bool:
    """Whether `row` is the header 0,1,2… that pandas gives columns without names."""
    cells = row if row[0] else row[1:]
    return cells == list(map(str, range(len(cells)))) and all(decimal in c for c in below[1:3])


def _are_words(cells: tuple[str, ...], decimal: str) -> bool:
    words = [
        not (_NUMBERS[decimal].fullmatch(cell) or _NUMBER_OF_ANY_STYLE.fullmatch(cell))
        for cell in cells
        if cell not in MISSING
    ]
    return 2 * sum(words) > len(words)


def _check_no_thousands(cells: tuple[str, ...], decimal: str) -> None:
    """Refuse a column such as 850, 975, 1,100, where the mark is unlikely to be a decimal one."""
    marked = [cell for cell in cells if decimal in cell]
    whole = [abs(int(cell)) for cell in cells if re.fullmatch(r"-?[0-9]{1,18}", cell)]
    groups = [re.fullmatch(r"-?([1-9][0-9]{0,2})[.,][0-9]{3}", cell) for cell in marked]
    leading = [int(group[1]) for group in groups if group]
    if whole and marked and all(groups) and max(100, 2 * max(leading)) <= max(whole) < 1000:
        raise DanetError(
            f"{marked[0]} may have a decimal mark or a thousands separator; "
            "save it without thousands separators"
        )


def _header(above: list[str], separator: str, width: int, numbered: bool) -> list[str] | None:
    """`numbered` says that rows may start with an index, which pandas and R give no name."""
    for line in reversed(above):
        text = re.sub(r"[\s_]*(\(.*?\)|\[.*?\])", "", line).lstrip("#/% ")  # units, comment marks
        text = re.sub(r"^\w+: ", "", text)
        options = [_with_axes(_cells(text, mark)) for mark in (separator, *",; ")]
        named = [names for names in options if names is not None]
        for names in named:
            if len(names) >= width and not any(names[width:]):
                return names[:width]
            if len(names) == width - 1 and numbered:
                return ["index", *names]
            if len(names) == width - 1 and separator != " ":  # rows that end in a separator
                return [*names, ""]
        if named and not _is_comment(line):
            raise DanetError(f"its header names {len(named[0])} columns, but its rows have {width}")
    cells = _cells(above[-1], separator) if above else []
    if (
        len(cells) == width
        and all(cells)
        and separator != " "
        and not set("".join(cells)) <= set("0123456789")
    ):
        raise DanetError(f"its header does not name x, y and z: {quote(above[-1].encode())}")
    return None


def _with_axes(cells: list[str]) -> list[str] | None:
    """The names with the coordinates' as x, y and z, if all three are there."""
    names = list(cells)
    for axis, aliases in _ALIASES.items():
        found = [i for a in aliases for i, name in enumerate(cells) if re.fullmatch(a, name, re.I)]
        if not found:
            return None
        names[found[0]] = axis
    return names


def holds_points(opening: list[bytes]) -> bool:
    """Whether these first lines are a scan's, and not those of some other table."""
    try:
        dialect = find_dialect(opening)
    except DanetError:
        return False
    return dialect.names is not None or not dialect.layout.words & {0, 1, 2}
