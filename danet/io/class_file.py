"""A class list as people write it: a name a line, or a number and a name a line."""

import csv
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from danet.errors import DanetError

_MAX_BYTES = 1 << 20
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}([.,]0+)?")
_COLOR = re.compile(r"#[0-9a-fA-F]{6}")
_NUMBER_TITLE = re.compile(r"((class|label|category)[ _]?)?(id|number|no|code|value)|label", re.I)
_NAME_TITLE = re.compile(r"((class|label|category)[ _]?)?names?|class(es)?|category|labels?", re.I)
# Without a separator: "1 wall", "1: wall", "wall = 1", perhaps with a colour after it.
_SPACED = (
    re.compile(r"(-?[0-9]+)(?:\s*[:=)]\s*|\.?\s+(?:[-–]\s+)?)(.+?)(?:\s+(#\w{6})|(?:\s+\d+){3})?"),
    re.compile(r"(.+?)(?:\s*[:=]\s*|\s+)(-?[0-9]+)"),
)
_Rows = dict[int, list[str]]  # by line


class ClassFile(NamedTuple):
    names: dict[int, str]
    colors: dict[int, str]
    is_numbered: bool  # or else its names count from 0


def read_class_file(path: Path) -> ClassFile:
    lines = _lines(path)
    splits = [{at: _cells(line, mark) for at, line in lines.items()} for mark in "\t;,|"]
    spaced = {at: _words(line) for at, line in lines.items()}
    rows = max([*splits, spaced], key=_numbered_count)
    numbered = [at for at, row in rows.items() if _is_numbered(row)]
    # A few names may end in a number, as "level 2" does.
    plain = any(rows is not spaced or _NUMBER.fullmatch(rows[at][0]) for at in numbered)
    if plain or 2 * len(numbered) > len(rows):
        above = [row for at, row in rows.items() if at < numbered[0]]
        body = {at: row for at, row in rows.items() if at >= numbered[0]}
        return _by_number(body, above[-1] if above else [])
    return _in_order(max(splits, key=lambda rows: sum(map(len, rows.values()))))


def _lines(path: Path) -> dict[int, str]:
    """Those that are neither comments nor empty rows."""
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    try:
        text = unicodedata.normalize("NFC", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise DanetError("it is not UTF-8 text; save it again as UTF-8") from error
    if len(content) > _MAX_BYTES or re.search(r"[\x00-\x08\x0e-\x19\x1b-\x1f]", text):
        raise DanetError("it is no class list: that is a short UTF-8 text, with a class a line")
    lines = enumerate(text.replace("\x1a", "").splitlines(), 1)
    return {at: line for at, line in lines if not re.fullmatch(r'[\s,;|"]*|\s*(#|//).*', line)}


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise DanetError(f"it is no class list ({error})") from error
    return [cell.strip() for cell in row]


def _words(line: str) -> list[str]:
    found = next(filter(None, (form.fullmatch(line.strip()) for form in _SPACED)), None)
    return [word.strip("\"'") for word in found.groups() if word] if found else [line.strip()]


def _is_name(cell: str) -> bool:
    return bool(cell and not _NUMBER.fullmatch(cell) and not _COLOR.fullmatch(cell))


def _is_numbered(row: list[str]) -> bool:
    return len(row) > 1 and any(map(_NUMBER.fullmatch, row))


def _numbered_count(rows: _Rows) -> int:
    return sum(map(_is_numbered, rows.values()))


def _by_number(rows: _Rows, header: list[str]) -> ClassFile:
    sample = next((row for row in rows.values() if any(map(_is_name, row))), [])
    numbers = [i for i, cell in enumerate(sample) if _NUMBER.fullmatch(cell)]
    words = [i for i, cell in enumerate(sample) if _is_name(cell)]
    if not (numbers and words):
        raise DanetError("it has numbers, but no names beside them")
    name_at = _titled(words, header, _NAME_TITLE)[0]
    number_at, *others = _titled(numbers, header, _NUMBER_TITLE)
    if others and others[0] < name_at:
        raise DanetError("several columns may hold the numbers; head the right one “id”")
    listed = ClassFile({}, {}, True)
    for line, row in rows.items():
        cell, name = ((row[i] if i < len(row) else "") for i in (number_at, name_at))
        if not _NUMBER.fullmatch(cell):
            raise DanetError(f"line {line} has no whole number: “{' '.join(row).strip()[:40]}”")
        number = int(re.split("[.,]", cell)[0])
        if (first := listed.names.setdefault(number, name)).casefold() != name.casefold():
            raise DanetError(f"line {line} calls {number} “{name}”, which is already “{first}”")
        if color := next(filter(_COLOR.fullmatch, row), None):
            listed.colors[number] = color
    return listed


def _titled(columns: list[int], header: list[str], title: re.Pattern[str]) -> list[int]:
    """Those of `columns` that have such a title; or all, if none has."""
    return [i for i in columns if i < len(header) and title.fullmatch(header[i])] or columns


def _in_order(rows: _Rows) -> ClassFile:
    """A name a line, or all of them on one."""
    cells = [[cell for cell in row if cell] for row in rows.values()]
    if cells and any(map(_NAME_TITLE.fullmatch, cells[0])):
        del cells[0]
    if len(cells) == 1:
        cells = [[cell] for cell in cells[0]]
    for row in cells:
        if len(list(filter(_is_name, row))) != 1:
            raise DanetError(f"“{', '.join(row)[:40]}” is not one name, nor a number and a name")
    names = {at: next(filter(_is_name, row)) for at, row in enumerate(cells)}
    colors = {at: cell for at, row in enumerate(cells) for cell in row if _COLOR.fullmatch(cell)}
    return ClassFile(names, colors, False)
