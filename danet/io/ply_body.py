"""The rows of one PLY element, from bytes or from text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from danet.errors import DanetError
from danet.io.columns import Columns, cut_off
from danet.io.mesh import triangles
from danet.io.ply_header import Element, Property
from danet.io.records import as_declared, bytes_left, read_records
from danet.progress import Progress, silent

_CORNERS = ("vertex_indices", "vertex_index")
_LONGEST_LINE = 1 << 16


@dataclass(frozen=True)
class Table:
    columns: Columns  # the properties that are not lists
    faces: np.ndarray | None = None  # its polygons, cut into triangles
    polygon_of: np.ndarray | None = None  # each triangle's row, if the rows have other properties


def read_binary(file: BinaryIO, element: Element, progress: Progress) -> Table:
    shortest = sum((each.length or each.dtype).itemsize for each in element.properties)
    if element.count * shortest > bytes_left(file):
        raise cut_off(element.count, bytes_left(file) // shortest, element.rows)
    if all(each.length is None for each in element.properties):
        layout = np.dtype([(each.name, each.dtype) for each in element.properties])
        return Table(read_records(file, layout, element.count, progress))
    start = file.tell()
    data = read_records(file, np.dtype([("byte", "u1")]), bytes_left(file), silent)["byte"]

    def view(dtype: np.dtype) -> np.ndarray:
        """The number that starts at each byte."""
        return np.ndarray(max(len(data) - dtype.itemsize + 1, 0), dtype, data, strides=1)

    bounds = _even_bounds(element, view, len(data))
    if bounds is None:
        from danet.io.ply_lists import uneven_bounds

        bounds = uneven_bounds(element, data)
    file.seek(start + int(bounds[-1]))
    return _unpack(element, bounds, view, progress, is_text=False)


def _even_bounds(
    element: Element, view: Callable[[np.dtype], np.ndarray], size: int
) -> np.ndarray | None:
    """Where each row starts and the last ends, if all lists are as long as the first row's."""
    at, counts = 0, []
    for each in element.properties:
        values = 1
        if each.length:
            counts.append(view(each.length)[at:])
            if not len(counts[-1]) or (values := int(counts[-1][0])) < 0:
                return None
            at += each.length.itemsize
        at += values * each.dtype.itemsize
    end = at * element.count
    if end > size or any((each[:end:at] != each[0]).any() for each in counts):
        return None
    return np.arange(0, end + 1, at)


def read_text(file: BinaryIO, element: Element, progress: Progress) -> Table:
    from danet.io.rows import ragged_rows, read_exactly

    properties, width = element.properties, len(element.properties)
    has_lists = any(each.length for each in properties)
    lines = 1 if has_lists else _lines_a_row(file, width)
    if has_lists or lines > 1:
        progress(0, "Reading")
        values, bounds = ragged_rows(file, element.count * lines, element.rows)
        if lines > 1 and (np.diff(bounds[::lines]) != width).any():
            raise DanetError(f"one of its {element.rows} is not {width} numbers")
        table = _unpack(element, bounds[::lines], lambda _: values, progress, is_text=True)
    else:
        texts = read_exactly(file, width, element.count, bytes_left(file), progress)
        table = Table({each.name: text for each, text in zip(properties, texts, strict=True)})
    for each in properties:
        if not each.length:
            table.columns[each.name] = as_declared(each.name, table.columns[each.name], each.dtype)
    return table


def _lines_a_row(file: BinaryIO, width: int) -> int:
    """One, but RealSense puts a point's colour on a line of its own."""
    start = file.tell()
    counts: list[int] = []
    while sum(counts) < width and (line := file.readline(_LONGEST_LINE)):
        if count := len(line.split()):
            counts.append(count)
    file.seek(start)
    return len(counts) if sum(counts) == width else 1


def _unpack(
    element: Element,
    bounds: np.ndarray,
    view: Callable[[np.dtype], np.ndarray],
    progress: Progress,
    is_text: bool,
) -> Table:
    """Step through all rows at once, a property at a time. `bounds` count numbers or bytes."""
    at, ends = bounds[:-1].astype(np.int64), bounds[1:]
    columns, faces, polygon_of = {}, None, None

    def width(dtype: np.dtype) -> int:
        return 1 if is_text else dtype.itemsize

    def check_fits(each: Property, size: int | np.ndarray) -> None:
        # Binary rows were measured by these very sizes.
        if np.min(size) < 0 or (is_text and (size > ends - at).any()):
            raise DanetError(f"one of its {element.rows} is cut off at {each.name}")

    for done, each in enumerate(element.properties):
        progress(done / len(element.properties), "Reading")
        first = each.length or each.dtype
        check_fits(each, width(first))
        values = view(first)[at]
        at += width(first)
        if each.length is None:
            columns[each.name] = values
            continue
        sizes, step = values.astype(np.int64), width(each.dtype)
        check_fits(each, length := sizes * step)
        if each.name in _CORNERS:
            faces = triangles(view(each.dtype), at, sizes, step)
            if len(element.properties) > 1:
                polygon_of = np.repeat(np.arange(len(at)), np.maximum(sizes - 2, 0))
        at += length
    return Table(columns, faces, polygon_of)
