"""Rows of numbers in text, parsed by Arrow in blocks on every core."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from danet.data.scan import check_count
from danet.errors import DanetError
from danet.io.columns import CHUNK, cut_off
from danet.progress import Progress

NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)"
_SPREADSHEET_ERRORS = ("#N/A", "#VALUE!", "#DIV/0!", "#REF!", "#NUM!", "#NAME?")
MISSING = ("", "NA", "N/A", "n/a", "null", "NULL", "None", "-", "-nan(ind)", *_SPREADSHEET_ERRORS)
_BLOCK = 1 << 20
_MAX_SKIPPED = 100_000
_NO_ROWS = np.empty(0)


@dataclass(frozen=True)
class Layout:
    """How the rows are written. A space as `separator` stands for any run of spaces and tabs."""

    width: int
    separator: str = " "
    decimal: str = "."
    words: frozenset[int] = frozenset()  # the columns that hold text


@dataclass(frozen=True)
class Rows:
    """The good rows of a block of text, by column."""

    columns: list[Any]  # NumPy arrays of numbers, Arrow arrays of text
    line_count: int
    skipped: dict[int, bytes]  # by line of the block, from 0


def blocks(file: BinaryIO, lines: int | None = None) -> Iterator[bytes]:
    """Whole lines, a block at a time: to the end, or just `lines` lines that are not empty."""
    while lines != 0 and (block := file.read(_BLOCK)):
        whole = len(block)
        if whole == _BLOCK:
            block = block[: block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1 or whole]
        if lines is not None:
            codes = np.frombuffer(block + b"\n", np.uint8)
            ends = np.flatnonzero(codes == ord("\n"))
            lengths = np.diff(ends, prepend=-1) - 1 - (codes[ends - 1] == ord("\r"))
            ends = ends[lengths > 0][:lines]
            lines -= len(ends)
            if lines == 0:
                block = block[: ends[-1] + 1]
        file.seek(len(block) - whole, 1)
        yield block


def parse_blocks(
    source: Iterable[bytes], layout: Layout, size: int, progress: Progress
) -> Iterator[Rows]:
    """Parse each block, in order. `size` is their length in all."""
    workers = min(pa.cpu_count(), 8)
    waiting: deque[Future[Rows]] = deque()
    done = 0
    with ThreadPoolExecutor(workers) as pool:
        for block in source:
            progress(min(done / max(size, 1), 1), "Reading")
            done += len(block)
            waiting.append(pool.submit(_parse, block, layout))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def join(parts: Iterable[Rows], first_line: int = 1) -> Rows:
    """Consecutive blocks as one, with skipped lines numbered from `first_line`."""
    skipped: dict[int, bytes] = {}
    pieces, line, count = [], first_line, 0
    for part in parts:
        pieces.append(part.columns)
        skipped |= {line + at: text for at, text in part.skipped.items()}
        line += part.line_count
        count += len(part.columns[0])
        check_count(count or 1)
        if len(skipped) > _MAX_SKIPPED:
            raise _too_many(skipped, next(iter(skipped)))
    if not count:
        return Rows([_NO_ROWS], line - first_line, skipped)
    pieces = [piece for piece in pieces if piece[0] is not _NO_ROWS]
    columns = []
    while pieces[0]:  # a column at a time, freeing its pieces
        column = [piece.pop(0) for piece in pieces]
        numbers = isinstance(column[0], np.ndarray)
        columns.append(np.concatenate(column) if numbers else pa.concat_arrays(column))
        if count > CHUNK * 8:  # Arrow would keep the pieces' memory for itself
            pa.default_memory_pool().release_unused()
    return Rows(columns, line - first_line, skipped)


def read_exactly(
    file: BinaryIO, width: int, count: int, size: int, progress: Progress
) -> list[np.ndarray]:
    """The next `count` rows of `width` numbers, as a header has promised them."""
    if count * width * 2 - 1 > size:
        raise DanetError(f"it is cut off: it is too short for the {count:,} points it promises")
    rows = join(parse_blocks(blocks(file, count), Layout(width), size, progress))
    held = len(rows.columns[0])
    if held + len(rows.skipped) < count:
        raise cut_off(count, held)
    if rows.skipped:
        line, text = next(iter(rows.skipped.items()))
        raise DanetError(f"row {line:,} is cut off or is not {width} numbers: {quote(text)}")
    return rows.columns


def ragged_rows(file: BinaryIO, count: int, what: str) -> tuple[np.ndarray, np.ndarray]:
    """The next `count` rows of any width: all their numbers, and where each row starts and ends."""
    values, bounds = ragged(b"".join(blocks(file, count)))
    if len(bounds) <= count:
        raise cut_off(count, len(bounds) - 1, what)
    return values, bounds


def ragged(text: bytes) -> tuple[np.ndarray, np.ndarray]:
    """As `ragged_rows`, of all rows in `text`."""
    import pyarrow.compute as pc

    lines = pc.ascii_trim_whitespace(_lines(text).cast(pa.string()))
    cells = pc.ascii_split_whitespace(lines.filter(pc.not_equal(lines, "")))
    return cells.flatten().cast(pa.float64()).to_numpy(), cells.offsets.to_numpy()


def quote(line: bytes) -> str:
    return repr(line[:80].decode(errors="replace").strip())


def report_skipped(skipped: Mapping[int, bytes], kept: int, where: str = "") -> list[str]:
    """A note on the rows that could not be read, or a refusal if they are more than a few."""
    if not skipped:
        return []
    # A stray control byte, as published S3DIS has, says nothing against the other rows.
    faulty = [n for n, text in skipped.items() if not re.search(rb"[\0-\x08\x0e-\x1f]", text)]
    if len(faulty) > max(2, kept / 100) or len(skipped) > kept:
        raise _too_many(skipped, (faulty or list(skipped))[0], where)
    lines = ", ".join(map(str, list(skipped)[:20])) + (" and more" if len(skipped) > 20 else "")
    plural = "s" * (len(skipped) > 1)
    return [f"Skipped {len(skipped):,} unreadable row{plural}{where}: line{plural} {lines}."]


def _too_many(skipped: Mapping[int, bytes], line: int, where: str = "") -> DanetError:
    return DanetError(
        f"{len(skipped):,} of its rows{where} are not plain numbers in the same columns as the "
        f"rest, such as line {line}: {quote(skipped[line])}"
    )


def _parse(block: bytes, layout: Layout) -> Rows:
    """Clean text goes straight to Arrow; the rest is tidied, and then sifted, only if it must."""
    if rows := _parse_clean(block, layout):
        return rows
    text = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if layout.separator == " ":
        text = _single_spaced(text)
        if rows := _parse_clean(text, layout):
            return rows
    rows = _parse_sifted(text, layout)
    last = rows.skipped.get(rows.line_count - 1, b"")
    if block[-1:] not in b"\r\n" and re.fullmatch(rb'[-+.,;|"eE\d\s]+', last):
        raise DanetError(f"it is cut off in its last row: {quote(last)}")
    return rows


def _parse_clean(block: bytes, layout: Layout) -> Rows | None:
    try:
        table = _table(block, layout)
    except pa.ArrowInvalid:
        return None
    # A gap may be a doubled space or a row of bare separators, and so not a missing value.
    gaps = [column.null_count for column in table.columns if column.type == pa.float64()]
    if not len(table) or any(gaps if layout.separator == " " else gaps[:1]):
        return None
    line_count = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))
    return Rows(_arrays(table), int(line_count) or len(table), {})


def _parse_sifted(block: bytes, layout: Layout) -> Rows:
    import pyarrow.compute as pc

    gap = f"\\x{ord(layout.separator):02x}"
    number = f"(?i:{NUMBER})".replace(r"\.", f"[{layout.decimal}]")
    value = "|".join([number, *map(re.escape, MISSING)])
    numeric, words = f'(?: *(?:{number}) *|{value}|"(?:{value})")', f'(?:"(?:[^"]|"")*"|[^"{gap}]*)'
    row = gap.join(words if i in layout.words else numeric for i in range(layout.width))
    if layout.separator == " ":
        row = row.replace(" *", "")
    lines = _lines(block)
    empty = pc.match_substring_regex(lines, f'^[\\s"\\x1a{gap}]*$')
    good = pc.and_not(pc.match_substring_regex(lines, f"^{row}$"), empty)
    comment = pc.match_substring_regex(lines, r"^\s*(#|//|```)")
    bad = pc.indices_nonzero(pc.invert(pc.or_(good, pc.or_(empty, comment))))
    kept = pa.ListArray.from_arrays([0, pc.sum(good).as_py()], lines.filter(good))
    text = pc.binary_join(kept, b"\n")[0].as_py()
    columns = _arrays(_table(text, layout)) if text else [_NO_ROWS] * layout.width
    skipped = dict(zip(bad.to_pylist(), lines.take(bad).to_pylist(), strict=True))
    return Rows(columns, len(lines), skipped)


def _lines(block: bytes) -> pa.Array:
    import pyarrow.compute as pc

    return pc.split_pattern(pa.array([block.removesuffix(b"\n")]), b"\n").flatten()


def _single_spaced(block: bytes) -> bytes:
    codes = np.frombuffer(b"\n" + block.replace(b"\t", b" ").removesuffix(b"\n") + b"\n", np.uint8)
    space, start = codes[1:] == ord(" "), codes[:-1] == ord("\n")
    surplus = space & (start | (codes[:-1] == ord(" ")))
    return codes[1:][~surplus].tobytes().replace(b" \n", b"\n")


def _table(text: bytes, layout: Layout) -> pa.Table:
    types = {
        str(i): pa.binary() if i in layout.words else pa.float64() for i in range(layout.width)
    }
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(text) + 1),
        csv.ParseOptions(delimiter=layout.separator),
        csv.ConvertOptions(column_types=types, decimal_point=layout.decimal, null_values=MISSING),
    )


def _arrays(table: pa.Table) -> list[Any]:
    return [
        _narrowed(column.to_numpy()) if column.type == pa.float64() else column.combine_chunks()
        for column in table.columns
    ]


def _narrowed(values: np.ndarray) -> np.ndarray:
    """Whole numbers in a small integer type: colours then take an eighth of the memory."""
    if values[0].is_integer():
        for dtype in (np.uint8, np.int32):
            with np.errstate(invalid="ignore"):
                small = values.astype(dtype)
            if np.array_equal(small, values):
                return small
    return values


def write_rows(file: BinaryIO, columns: Mapping[str, np.ndarray], separator: str) -> None:
    """Each number in the fewest digits that read back as the same value."""
    options = csv.WriteOptions(include_header=False, delimiter=separator)
    csv.write_csv(pa.table(columns), file, options)
