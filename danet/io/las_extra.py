"""LAS extra bytes: their names, scales, no-data values and ranges."""

from collections.abc import Sequence
from dataclasses import dataclass

import laspy
import numpy as np
from laspy.vlrs.known import ExtraBytesStruct

from danet.data.names import unique_names
from danet.io.columns import Columns, Export

_RANGE_BITS = ExtraBytesStruct.MIN_BIT_MASK | ExtraBytesStruct.MAX_BIT_MASK


@dataclass(frozen=True)
class ExtraBytes:
    """One dimension to write. It has up to three columns if it is the source's."""

    name: str
    columns: list[str]
    stored: np.ndarray  # as the file will hold it
    source: ExtraBytesStruct | None = None


def extra_bytes_of(header: laspy.LasHeader) -> list[ExtraBytesStruct]:
    """The definitions of a header's extra bytes, but for those of no type."""
    records = header.vlrs.get("ExtraBytesVlr")[:1]
    return [each for record in records for each in record.extra_bytes_structs if each.data_type]


def column_names(name: str, width: int) -> list[str]:
    return [name] if width == 1 else [f"{name}_{i}" for i in range(width)]


def with_gaps(definition: ExtraBytesStruct, columns: Columns) -> Columns:
    """Those of its columns that hold the no-data value, with NaN in its place."""
    if definition.no_data is None:
        return {}
    names = column_names(definition.format_name(), definition.num_elements())
    scale, offset = _scaling(definition)
    marks = definition.no_data if scale is None else definition.no_data * scale + offset
    gaps = {name: columns[name] == mark for name, mark in zip(names, marks, strict=True)}
    return {name: np.where(gap, np.nan, columns[name]) for name, gap in gaps.items() if gap.any()}


def _scaling(definition: ExtraBytesStruct) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
    if definition.scale is None and definition.offset is None:
        return None, None
    ones = np.ones(definition.num_elements())
    return ones * (definition.scale or 1), ones * (definition.offset or 0)


def plan_extra_bytes(
    export: Export, header: laspy.LasHeader, columns: Sequence[str]
) -> list[ExtraBytes]:
    """Dimensions for `columns`: the source's own where they still fit, and new ones."""
    source = export.scan.las_header
    definitions = extra_bytes_of(source) if source else []
    kept = [each for d in definitions if (each := _as_in_source(export, d, columns))]
    done = {column for each in kept for column in each.columns}
    layout = header.point_format
    taken = {*layout.dimension_names, *layout.dtype().names, *laspy.point.dims.OLD_LASPY_NAMES}
    taken = {name.lower() for name in taken}
    new = [
        ExtraBytes("scalar_" * (name.lower() in taken) + name, [name], export.columns[name])
        for name in columns
        if name not in done
    ]
    names = unique_names(_shortened(each.name) for each in kept + new)
    return [
        ExtraBytes(n, e.columns, e.stored, e.source) for n, e in zip(names, kept + new, strict=True)
    ]


def _shortened(name: str) -> str:
    """A name has 32 bytes; a shortened one leaves room for a number that tells it apart."""
    word = name.encode()
    return word[: 32 if len(word) <= 32 else 28].decode(errors="ignore")


def _as_in_source(
    export: Export, definition: ExtraBytesStruct, wanted: Sequence[str]
) -> ExtraBytes | None:
    """None if its fields are gone, or now hold values that it cannot."""
    name, dtype = definition.format_name(), definition.dtype().base
    fields = column_names(name, definition.num_elements())
    columns = [export.renamed.get(field, "") for field in fields]
    if not set(columns) <= set(wanted):
        return None
    values = np.stack([export.columns[column] for column in columns], axis=1)
    scale, offset = _scaling(definition)
    exact = values if scale is None else (values - offset) / scale
    if definition.no_data is not None:
        exact = np.where(np.isnan(exact), definition.no_data, exact)
    with np.errstate(invalid="ignore"):
        rounds = exact.dtype.kind == "f" and dtype.kind != "f"
        stored = (exact.round() if rounds else exact).astype(dtype)
    if not np.allclose(stored, exact, rtol=0, atol=1e-3, equal_nan=True):
        return None
    if columns[0].startswith("input_") and not name.startswith("input_"):  # a result has its name
        name = f"input_{name}"
    return ExtraBytes(name, columns, stored if len(columns) > 1 else stored[:, 0], definition)


def declare_extra_bytes(header: laspy.LasHeader, planned: Sequence[ExtraBytes]) -> None:
    types = [np.dtype((each.stored.dtype, each.stored.shape[1:])) for each in planned]
    header.add_extra_dims(list(map(laspy.ExtraBytesParams, (each.name for each in planned), types)))
    definitions = extra_bytes_of(header)
    for i, each in enumerate(planned):
        definitions[i] = ExtraBytesStruct.from_buffer_copy(each.source or definitions[i])
        definitions[i].name = each.name.encode()
        definitions[i].options &= ~_RANGE_BITS  # laspy would take them from the first point alone
    if planned:
        header.vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs = definitions


def state_ranges(header: laspy.LasHeader, planned: Sequence[ExtraBytes]) -> None:
    """Each minimum and maximum: unscaled, of what is data, in the widest type of its kind."""
    for definition, each in zip(extra_bytes_of(header), planned, strict=True):
        held = [values[np.isfinite(values)] for values in np.atleast_2d(each.stored.T)]
        if definition.no_data is not None:
            held = [v[v != mark] for v, mark in zip(held, definition.no_data, strict=True)]
        if all(map(len, held)):
            widest = f"<{each.stored.dtype.kind}8"
            np.frombuffer(definition._min, widest)[: len(held)] = [v.min() for v in held]
            np.frombuffer(definition._max, widest)[: len(held)] = [v.max() for v in held]
            definition.options |= _RANGE_BITS
