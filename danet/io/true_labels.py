"""Which field of a scan holds its true labels, and in which classes."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from danet.data.scan import Scan, is_whole
from danet.io import scannet
from danet.io.class_lists import PUBLISHED, SCANNET20_BY_NYU_ID, Numbering, some_of
from danet.io.columns import CUSTOM_LABEL, label_name
from danet.io.numbering import lies_as_s3dis

HOW_TO_NAME = "with --class-list s3dis, scannet20, nyu40 or a file"
_ADVICE = f"Name its classes {HOW_TO_NAME}."
_MOST_NUMBERS = 256
_POINTCEPT_20 = "segment20"


@dataclass(frozen=True)
class Labelling:
    """What a user has said of the true labels in some scans. The rest is found."""

    class_list: Numbering | None = None
    label_field: str | None = None


def usual_label_field(scan: Scan) -> str | None:
    return label_name(scan.fields) or (_POINTCEPT_20 if _POINTCEPT_20 in scan.fields else None)


def numbers_in(values: np.ndarray) -> dict[int, int]:
    """Each number and how often it occurs; nothing if `values` cannot be class numbers."""
    if len(np.unique(values[:: len(values) // 10_000 + 1])) > _MOST_NUMBERS:
        return {}
    numbers, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(numbers) > _MOST_NUMBERS or not is_whole(numbers):
        return {}
    return dict(zip(map(int, numbers), counts.tolist(), strict=True))


def as_numbered_in(path: Path | None, numbering: Numbering) -> Numbering:
    """ScanNet's own files number its twenty classes by their NYU40 ids."""
    if path and scannet.is_scene(path) and numbering == PUBLISHED.get(numbering.name):
        return SCANNET20_BY_NYU_ID.get(numbering.name, numbering)
    return numbering


def with_true_labels(scan: Scan, labelling: Labelling) -> Scan:
    """`scan`, with a field as its true labels; or else with a note on why that is only a field."""
    if (wanted := labelling.label_field) is None:
        name = usual_label_field(scan) if scan.labels is None else None
        return scan if name is None else _from_field(scan, name, labelling.class_list)
    name = _field_called(wanted, scan)
    if scan.labels is not None:
        if name is None and (label_name([wanted]) or wanted == CUSTOM_LABEL):
            return scan  # the reader has taken that field already
        fields = {"named_label": scan.labels, **scan.fields}
        classes = {"named_label": scan.classes, **scan.field_classes}
        scan = replace(scan, labels=None, fields=fields, field_classes=classes)
    if name is None:
        others = f", only {', '.join(scan.fields)}" if scan.fields else ""
        return _noted(scan, f"There is no field “{wanted}”{others}.")
    if name in scan.field_classes:
        labels = scan.fields[name].astype(np.int16)
        return _taken(replace(scan, labels=labels, classes=scan.field_classes[name]), name)
    return _from_field(scan, name, labelling.class_list)


def _field_called(wanted: str, scan: Scan) -> str | None:
    spelling = {name.casefold(): name for name in scan.fields}
    key = wanted.casefold().removeprefix("scalar_").removesuffix(".npy")
    return spelling.get(key) or (spelling.get("label") if key == "segment" else None)


def _from_field(scan: Scan, name: str, stated: Numbering | None) -> Scan:
    values, implied = scan.fields[name], "scannet20" if name == _POINTCEPT_20 else None
    if implied and stated and stated.name in PUBLISHED and not stated.name.startswith(implied):
        return _noted(scan, f"“{name}” is numbered as {implied}, not as {stated.name}. {_ADVICE}")
    numbering = as_numbered_in(scan.path, stated or PUBLISHED[implied or "s3dis"])
    labels, lacking = numbering.truth(values)
    if len(lacking):
        what = (
            f"“{name}” has values that {'its class list' if stated or implied else 'S3DIS'} lacks"
        )
        if numbering.complete:
            return _noted(scan, f"{what} ({some_of(lacking)}), so it is only a field. {_ADVICE}")
        scan = _noted(scan, f"{what}, so these have no class: {some_of(lacking)}.")
    if not (stated or implied or lies_as_s3dis(scan.positions, labels)):
        what = f"“{name}” does not lie as S3DIS's classes do (0 ceiling, 1 floor, 2 wall)"
        return _noted(scan, f"{what}, so it is only a field. {_ADVICE}")
    return _taken(replace(scan, labels=labels, classes=numbering.classes), name)


def _taken(scan: Scan, name: str) -> Scan:
    fields = {key: each for key, each in scan.fields.items() if key != name}
    classes = {key: each for key, each in scan.field_classes.items() if key != name}
    return replace(scan, fields=fields, field_classes=classes)


def _noted(scan: Scan, note: str) -> Scan:
    return replace(scan, notes=(*scan.notes, note))
