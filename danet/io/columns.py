"""Between a Scan and the named columns that every format holds."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from danet.data.classes import S3DIS_CLASSES, UNLABELLED, ClassList
from danet.data.fields import Field
from danet.data.names import unique_names
from danet.data.scan import Scan, are_labels, check_count, is_whole
from danet.errors import DanetError
from danet.progress import Progress

Columns = dict[str, np.ndarray]

AXES = ("x", "y", "z")
RGB = ("red", "green", "blue")
NORMAL = ("nx", "ny", "nz")
_LABEL_NAMES = ("label", "class", "labels", "semantic_label")
LEFT_OUT = "left\nout"
"""A reader's column that is 1 for points that are no data."""
PREDICTION = "prediction"
CUSTOM_LABEL = "custom_label"
"""True labels of any class list but S3DIS's go by this name, so that they are not taken for
S3DIS's even after another program has dropped the class names."""

_COLOR_NAMES = (
    RGB,
    ("r", "g", "b"),
    ("diffuse_red", "diffuse_green", "diffuse_blue"),
    ("rf", "gf", "bf"),  # CloudCompare
    ("rgb:0", "rgb:1", "rgb:2"),  # ParaView
)
PACKED_COLOR = ("rgb", "rgba")
SPLAT_COLOR = ("f_dc_0", "f_dc_1", "f_dc_2")
SPLAT_GAIN = 0.2820948  # a colour is 0.5 and this times its term
_RESULT = {PREDICTION, "confidence", "density"}  # every saved result has these
_LEGEND_VERSION = 1
CHUNK = 1 << 18
"""Points read or written between two reports of progress."""


def spans(count: int, progress: Progress, step: str) -> Iterator[slice]:
    for start in range(0, count, CHUNK):
        progress(start / count, step)
        yield slice(start, min(start + CHUNK, count))


def cut_off(claimed: int, held: int, what: str = "points") -> DanetError:
    return DanetError(f"it is cut off: its header promises {claimed:,} {what}, it holds {held:,}")


def leaving_out(columns: Columns, unwanted: np.ndarray, why: str) -> list[str]:
    """Mark the points that `read_scan` is to leave out, and return a note on them."""
    if not (count := np.count_nonzero(unwanted)):
        return []
    columns[LEFT_OUT] = unwanted
    return [f"Left out {count:,} of {len(unwanted):,} points {why}."]


def to_scan(
    columns: Mapping[str, np.ndarray],
    legends: Mapping[str, ClassList] | None = None,
    notes: Sequence[str] = (),
    **details: Any,
) -> Scan:
    """Find coordinates, colour and labels by name; the other columns become fields.

    `legends` are the class lists of the columns that the file says are categorical.
    """
    names = unique_names([re.sub("^scalar_(?=.)", "", name, flags=re.I) for name in columns])
    rest = dict(zip(names, columns.values(), strict=True))
    spelling = {name.casefold(): name for name in rest}

    def take(wanted: Sequence[str]) -> np.ndarray | None:
        if not all(name in spelling for name in wanted):
            return None
        return np.stack([rest.pop(spelling[name]) for name in wanted], axis=1)

    if (xyz := take(AXES)) is None:
        raise DanetError(f"it has no x, y and z, only {', '.join(names[:12]) or 'nothing'}")
    check_count(len(xyz))

    colors = next((found for group in _COLOR_NAMES if (found := take(group)) is not None), None)
    packed = next((spelling[name] for name in PACKED_COLOR if name in spelling), None)
    if colors is None and packed and (colors := _unpacked(rest[packed])) is not None:
        del rest[packed]
    if colors is None and all(name in rest for name in SPLAT_COLOR):
        colors = (0.5 + SPLAT_GAIN * np.stack([rest[name] for name in SPLAT_COLOR], 1)).clip(0, 1)
    if colors is not None and not (colors[0].any() or colors.any()):
        colors = None

    legends = {k: v for k, v in (legends or {}).items() if k in rest}
    for name, classes in list(legends.items()):
        if are_labels(values := without_gaps(rest[name]), classes):
            rest[name] = values
        else:
            del legends[name]
    labels, classes = None, S3DIS_CLASSES
    if CUSTOM_LABEL in legends:
        labels, classes = rest.pop(CUSTOM_LABEL), legends.pop(CUSTOM_LABEL)
    elif (label := label_name(rest)) and label in legends:  # `numbering` judges bare numbers
        labels, classes = rest.pop(label), legends.pop(label)

    return Scan.from_points(
        xyz,
        colors,
        labels,
        classes=classes,
        fields=rest,
        field_classes=legends,
        notes=notes,
        copy=False,
        **details,
    )


def _unpacked(packed: np.ndarray) -> np.ndarray | None:
    """PCL's colour: the low three bytes of an integer, or of a float with that integer's bits."""
    if packed.itemsize < 4 and packed.any():
        return None
    if packed.dtype.kind == "f":
        # A float of this kind prints as 4.2108e+06, which is whole only by rounding.
        rounded = (packed % 100 == 0).all() and (packed[packed > 0] >= 1e6).all()
        integer = is_whole(packed) and np.abs(packed).max() < 1 << 32 and not rounded
        packed = packed if integer else packed.astype(np.float32).view(np.uint32)
    return (packed.astype(np.int64)[:, None] >> [16, 8, 0]).astype(np.uint8)


def label_name(names: Iterable[str]) -> str | None:
    """The one among `names` that true labels go by."""
    spelling = {name.casefold(): name for name in names}
    return next((spelling[name] for name in _LABEL_NAMES if name in spelling), None)


def without_gaps(labels: np.ndarray) -> np.ndarray:
    """An empty cell, or CloudCompare's NaN, is a point without a class."""
    return np.where(np.isnan(labels), UNLABELLED, labels) if labels.dtype.kind == "f" else labels


@dataclass(frozen=True)
class Export:
    """What a writer saves: a scan, and all its columns besides coordinates and colour."""

    scan: Scan
    columns: Columns
    legends: dict[str, ClassList]
    renamed: dict[str, str]  # the column of each of the scan's own fields

    @classmethod
    def of(cls, scan: Scan, added: Sequence[Field]) -> "Export":
        """A new result replaces an earlier one. Any other field whose name is taken stays."""
        taken = {field.name.casefold() for field in added}
        stale = {*_RESULT, "attention"} if taken & scan.fields.keys() >= _RESULT else set()
        own = {
            k: Field("input_" * (k.casefold() in taken) + k, v, classes=scan.field_classes.get(k))
            for k, v in scan.fields.items()
            if k not in stale
        }
        fields = [*own.values(), *added]
        if scan.labels is not None:
            name = "label" if scan.classes.names == S3DIS_CLASSES.names else CUSTOM_LABEL
            fields.insert(0, Field(name, scan.labels, classes=scan.classes))
        reserved = AXES + (RGB if scan.colors is not None else ())
        words = [re.sub(r"\W", "_", field.name).strip("_") or "field" for field in fields]
        names = unique_names([*reserved, *words])[len(reserved) :]
        columns, legends = {}, {}
        for name, field in zip(names, fields, strict=True):
            values = np.asarray(field.values)
            if values.shape != (len(scan),) or values.dtype.kind not in "biuf":
                raise DanetError(f"field {field.name!r} does not have one number a point")
            plain = {"b1": "u1", "f2": "f4"}.get(values.dtype.str[1:], values.dtype)
            columns[name] = values.astype(plain, copy=False)
            if field.classes is not None:
                legends[name] = field.classes
        renamed = dict(zip(own, names[scan.labels is not None :], strict=False))
        return cls(scan, columns, legends, renamed)

    def subset(self, chosen: np.ndarray) -> "Export":
        columns = {name: values[chosen] for name, values in self.columns.items()}
        bare = replace(self.scan, fields={}, labels=None)  # which `columns` hold already
        return replace(self, scan=bare.subset(chosen), columns=columns)

    def rows(self, span: slice | np.ndarray) -> Columns:
        """Every column of the points in `span`. Coordinates are float32 if that loses nothing."""
        scan = self.scan
        plain = scan.precise is None and not scan.origin.any() and (scan.stretch == 1).all()
        xyz = scan.positions[span] if plain else scan.coordinates(span)
        rows = dict(zip(AXES, xyz.T, strict=True))
        if scan.colors is not None:
            rows.update(zip(RGB, scan.colors[span].T, strict=True))
        return rows | {name: values[span] for name, values in self.columns.items()}


def legend_to_json(name: str, classes: ClassList) -> str:
    record = {"version": _LEGEND_VERSION, "field": name}
    return json.dumps(record | {"names": classes.names, "colors": classes.colors})


def legend_from_json(text: str | bytes) -> dict[str, ClassList]:
    try:
        record = json.loads(text)
        if record["version"] > _LEGEND_VERSION:
            raise DanetError("a newer version of DANet Studio wrote it; update to open it")
        names, colors = tuple(map(str, record["names"])), tuple(record["colors"])
        return {str(record["field"]): ClassList(names, colors)}
    except (ValueError, KeyError, TypeError) as error:
        raise DanetError("its list of class names is damaged") from error
