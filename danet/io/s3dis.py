"""S3DIS rooms as published: `Annotations/<class>_<n>.txt`, beside a text file of the whole room."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median_low

import numpy as np
import pyarrow as pa

from danet.data.classes import S3DIS_CLASSES, UNLABELLED, UNLABELLED_NAME, ClassList
from danet.data.names import unique_names
from danet.data.scan import Scan, check_count
from danet.errors import DanetError, FileError
from danet.io.columns import (
    AXES,
    CUSTOM_LABEL,
    PREDICTION,
    RGB,
    Export,
    legend_from_json,
    legend_to_json,
    spans,
    to_scan,
)
from danet.io.rows import Layout, blocks, join, parse_blocks, report_skipped, write_rows
from danet.progress import Progress, part

_LEGEND = "danet_classes.json"
"""In the Annotations that we write: their classes, and whether those are true or predicted."""
_LITTER = re.compile(r"\.DS_Store|\._.*|\.directory|\.localized|Thumbs\.db|desktop\.ini", re.I)


def read(annotations: Path, progress: Progress) -> Scan:
    files = sorted(annotations.glob("[!.]*.[tT][xX][tT]"))
    if not files:
        raise DanetError("its Annotations folder has no .txt files")
    owners: list[Path] = []  # of each block

    def every_block() -> Iterator[bytes]:
        for path in files:
            with path.open("rb") as file:
                for block in blocks(file):
                    owners.append(path)
                    yield block

    size = sum(path.stat().st_size for path in files)
    layout, names = _layout(max(files, key=lambda path: path.stat().st_size))
    parts = []
    try:
        for rows in parse_blocks(every_block(), layout, size, progress):
            parts.append(rows)
    except DanetError as error:
        raise DanetError(f"{owners[len(parts)].name}: {error}") from error

    counts, notes = [len(rows.columns[0]) for rows in parts], []
    for path in files:
        skipped: dict[int, bytes] = {}
        line, kept = 1, 0
        for i in (i for i, owner in enumerate(owners) if owner is path):
            skipped |= {line + at: text for at, text in parts[i].skipped.items()}
            line, kept = line + parts[i].line_count, kept + counts[i]
        notes += report_skipped(skipped, kept, f" in {path.name}")
    check_count(sum(counts))
    columns = dict(zip(names, join(parts).columns, strict=True))
    column, classes = _legend(annotations)
    labels, unknown = _labels_of(files, classes)
    if unknown:
        notes.append(
            f"These are of no known class, and count as clutter: {', '.join(unknown[:10])}."
        )
    labels_of_blocks = np.array([labels[path] for path in owners], np.int16)
    return to_scan(columns | {column: labels_of_blocks.repeat(counts)}, {column: classes}, notes)


def _layout(path: Path) -> tuple[Layout, list[str]]:
    """Six columns as published, or as many as `path` has: CloudCompare adds its fields."""
    with path.open("rb") as file:
        widths = [len(line.split()) for line in file.readlines(1 << 12)[:9] if line.strip()]
    width = max(median_low(widths or [6]), 3)
    names = AXES + RGB * (width >= 6)
    return Layout(width), [*names, *(f"column_{i + 1}" for i in range(len(names), width))]


def _labels_of(files: list[Path], classes: ClassList) -> tuple[dict[Path, int], list[str]]:
    """Each file's class, and the names of the files that are clutter for want of one."""
    stems = [stem.casefold() for stem in _file_stems(classes)]
    index = {stem: i for i, stem in enumerate(stems[:-1])} | {stems[-1]: UNLABELLED}
    other = index.get("clutter", UNLABELLED)
    index.setdefault("stairs", other)  # which the published rooms have
    labels, unknown = {}, []
    for path in files:
        # macOS may have taken an accent apart from its letter.
        name = unicodedata.normalize("NFC", path.stem).casefold()
        words = name.rsplit("_", 1)[0], re.sub(r"([\W\d_]|copy)+$", "", name)
        labels[path] = next((index[word] for word in words if word in index), other)
        if not index.keys() & words:
            unknown.append(path.name)
    return labels, unknown


def _legend(annotations: Path) -> tuple[str, ClassList]:
    """The column that the annotations stand for, and its classes."""
    if not (annotations / _LEGEND).exists():
        return "label", S3DIS_CLASSES
    return legend_from_json((annotations / _LEGEND).read_bytes()).popitem()


def _file_stems(classes: ClassList) -> list[str]:
    """What each class is called in file names, and last what no class is."""
    words = [re.sub(r"\W", "_", name)[:60] for name in classes.names]
    return unique_names([*words, UNLABELLED_NAME])


def with_labels(scan: Scan, annotations: Path, progress: Progress) -> Scan:
    """A whole-room file's points, in their order, with the labels of the same annotated points."""
    import pyarrow.compute as pc

    def places(points: Scan) -> pa.Array:
        rows = pa.py_buffer(points.xyz + 0.0)  # adding zero makes -0.0 and 0.0 the same bytes
        return pa.Array.from_buffers(pa.binary(24), len(points), [None, rows])

    scan = replace(scan, sidecars=(annotations,))
    try:
        room = read(annotations, progress)
    except DanetError as error:
        return replace(scan, notes=(*scan.notes, f"No true labels: {error}."))
    found = pc.index_in(places(scan), places(room)).fill_null(-1).to_numpy()
    if np.mean(found >= 0) < 0.5:
        return scan

    def carried(labels: np.ndarray) -> np.ndarray:
        return np.append(labels, np.int16(UNLABELLED))[found]

    if room.labels is not None:
        return replace(scan, labels=carried(room.labels), classes=room.classes)
    return replace(
        scan,
        fields={**scan.fields, **{name: carried(values) for name, values in room.fields.items()}},
        field_classes={**scan.field_classes, **room.field_classes},
    )


def check_replaceable(folder: Path, predicted: bool) -> None:
    """Refuse all but a room that `write` made, and a prediction in the place of true labels."""
    annotations = folder / "Annotations"
    held = {path for path in folder.rglob("*") if not _LITTER.fullmatch(path.name)}
    ours = {annotations, annotations / _LEGEND, folder / f"{folder.name}.txt"}
    if not folder.is_dir() or not held <= {*ours, *annotations.glob("*.txt")}:
        raise FileError(folder, "it holds more than an S3DIS room, so it is not replaced")
    if held <= {annotations}:
        return
    if annotations / _LEGEND not in held or not held <= {*ours, *annotations.glob("*_1.txt")}:
        raise FileError(folder, "this room may hold true annotations, so it is not replaced")
    if predicted and _legend(annotations)[0] != PREDICTION:
        raise FileError(folder, "this room holds true labels, which a prediction may not replace")


def write(export: Export, folder: Path, room: str, progress: Progress) -> None:
    """One annotation file a class: the predicted class if there is one, else the true one."""
    name = next((n for n in (PREDICTION, "label", CUSTOM_LABEL) if n in export.legends), None)
    if name is None:
        raise DanetError("S3DIS annotations need classes; segment the scan first")
    labels = export.columns[name]
    names = _file_stems(export.legends[name])
    (folder / "Annotations").mkdir(parents=True)
    (folder / "Annotations" / _LEGEND).write_text(legend_to_json(name, export.legends[name]))
    files = {folder / f"{room}.txt": np.arange(len(labels))}
    for label in np.unique(labels).astype(int):
        files[folder / "Annotations" / f"{names[label]}_1.txt"] = np.flatnonzero(labels == label)
    done, bare = 0.0, replace(export, columns={})
    for path, chosen in files.items():
        share = len(chosen) / len(labels) / 2
        with path.open("wb") as file:
            for span in spans(len(chosen), part(progress, done, done + share), "Writing"):
                rows = bare.rows(chosen[span])
                black = np.zeros(len(rows["x"]), np.uint8)
                write_rows(file, {key: rows.get(key, black) for key in AXES + RGB}, " ")
        done += share
