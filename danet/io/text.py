"""XYZ, PTS, CSV and TXT: one point a row."""

import codecs
import re
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow as pa

from danet.data.classes import S3DIS_CLASSES, UNLABELLED, UNLABELLED_NAME, ClassList
from danet.data.names import unique_names
from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io import colmap
from danet.io.class_lists import color_of
from danet.io.columns import AXES, RGB, Columns, Export, cut_off, spans, to_scan
from danet.io.dialect import Dialect, find_dialect
from danet.io.guess import name_columns
from danet.io.records import bytes_left
from danet.io.rows import (
    MISSING,
    Rows,
    blocks,
    join,
    parse_blocks,
    quote,
    report_skipped,
    write_rows,
)
from danet.progress import Progress, part

_REMEDY = "add a first line that names the columns, such as “x y z intensity r g b”"
_OPENING = 1 << 16
_MAX_CATEGORIES = 256


def read(path: Path, progress: Progress) -> Scan:
    with path.open("rb") as file:
        if re.match(rb"(#.*\n)*#\s*POINT3D_ID, X, Y, Z", file.read(1000)):
            return colmap.read_text(path, progress)
    dialect, rows = _read_rows(path, part(progress, 0, 0.9))
    notes = _check_rows(rows, dialect.count)
    words = dialect.layout.words
    if dialect.names is not None:
        names = unique_names([name or f"column_{i}" for i, name in enumerate(dialect.names, 1)])
        columns = dict(zip(names, rows.columns, strict=True))
    else:
        numbers = [c for i, c in enumerate(rows.columns) if i not in words and not _is_empty(c)]
        index = {"index": numbers.pop(0)} if dialect.indexed else {}
        columns = name_columns(numbers, _REMEDY, pts=path.suffix.lower() == ".pts") | index
        columns |= {f"text_{i + 1}": rows.columns[i] for i in sorted(words)}
    rows.columns.clear()

    legends = {}
    for name, values in list(columns.items()):
        if isinstance(values, np.ndarray):
            if name not in AXES and _is_empty(values):
                del columns[name]
        elif name in AXES:
            raise DanetError(f"its column {name} holds text, such as {values[0].as_py()!r:.40}")
        elif categories := _categories(values):
            columns[name], legends[name] = categories
        else:
            del columns[name]
            notes.append(f"Left out “{name}”, which holds free text.")
    _mark_unit_colors(columns)
    return to_scan(columns, legends, notes)


def _read_rows(path: Path, progress: Progress) -> tuple[Dialect, Rows]:
    with path.open("rb") as file:
        opening = file.read(_OPENING)
        if opening.count(0) > len(opening) / 4:
            raise DanetError("it is not UTF-8 text; if it is UTF-16, save it again as UTF-8")
        lines = opening.splitlines(keepends=True)[: -1 if len(opening) == _OPENING else None]
        dialect = find_dialect([line.rstrip(b"\r\n") for line in lines])
        start = sum(map(len, lines[: dialect.lines_above]))
        file.seek(start or len(opening) - len(opening.removeprefix(codecs.BOM_UTF8)))
        parts = parse_blocks(blocks(file), dialect.layout, bytes_left(file), progress)
        return dialect, join(parts, dialect.lines_above + 1)


def _check_rows(rows: Rows, count: int | None) -> list[str]:
    skipped, kept = rows.skipped, len(rows.columns[0])
    if count is not None:
        # A PTS file with several scans has a count line before each.
        counts = {line: int(text) for line, text in skipped.items() if text.strip().isdigit()}
        skipped = {line: text for line, text in skipped.items() if line not in counts}
        if (claimed := count + sum(counts.values())) > kept + len(skipped):
            raise cut_off(claimed, kept)
    notes = report_skipped(skipped, kept)
    check_count(kept)
    return notes


def _is_empty(values: np.ndarray) -> bool:
    return bool(np.isnan(values[0]) and np.isnan(values).all())


def _mark_unit_colors(columns: Columns) -> None:
    """Text has no types, and colours of only 0 and 1 are on the scale from 0 to 1."""
    names = [name for name in columns if name.lower() in (*RGB, "r", "g", "b")]
    if all(np.mean(columns[name] > 1) < 0.01 for name in names):
        columns.update({name: columns[name].astype(np.float32) for name in names})


def _categories(words: pa.Array) -> tuple[np.ndarray, ClassList] | None:
    """A column of a few repeated words as indices and their class list."""
    encoded = words.dictionary_encode()
    if len(encoded.dictionary) > _MAX_CATEGORIES:
        return None
    found = [_class_name(word) for word in encoded.dictionary.to_pylist()]
    # Each class gets the first of its shortest spellings.
    spelling = {_key(word): word for word in sorted(found, key=len)[::-1] if word}
    keys, classes = list(S3DIS_CLASSES.names), S3DIS_CLASSES
    if not spelling.keys() <= set(keys):
        keys = sorted(spelling)
        colors = tuple(color_of(key, i) for i, key in enumerate(keys))
        classes = ClassList(tuple(spelling[key] for key in keys), colors)
    table = [keys.index(_key(word)) if word else UNLABELLED for word in found]
    return np.array(table, np.int16)[encoded.indices.to_numpy()], classes


def _class_name(cell: bytes) -> str:
    """Empty for a cell that says the point has no class."""
    try:
        word = unicodedata.normalize("NFC", cell.decode().replace("\0", "").strip())
    except UnicodeDecodeError as error:
        raise DanetError(f"{quote(cell)} is not UTF-8; save the file again as UTF-8") from error
    return "" if word in MISSING or word.casefold() == UNLABELLED_NAME else word


def _key(word: str) -> str:
    """The same for spellings that differ in letter case, letter width or a closing full stop."""
    return re.sub(r"(?<=\w)\.$", "", unicodedata.normalize("NFKC", word).casefold())


def write(export: Export, path: Path, progress: Progress) -> None:
    # Export has made every name a plain word, so none can be a spreadsheet formula.
    with path.open("wb") as file:
        file.write(",".join(export.rows(slice(0))).encode() + b"\n")
        for span in spans(len(export.scan), progress, "Writing"):
            write_rows(file, export.rows(span), ",")
