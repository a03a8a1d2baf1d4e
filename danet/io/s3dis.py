"""S3DIS rooms as published: `Annotations/<class>_<n>.txt`, beside a text file of the whole room."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from danet.classes import S3DIS_CLASSES, UNLABELLED, UNLABELLED_NAME
from danet.errors import DanetError
from danet.io.columns import AXES, CUSTOM_LABEL, RGB, Export, spans, to_scan
from danet.io.rows import Layout, blocks, join, parse_blocks, report_skipped, write_rows
from danet.names import unique_names
from danet.progress import Progress, part
from danet.scan import Scan, check_count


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
    parts = []
    try:
        for rows in parse_blocks(every_block(), Layout(6), size, progress):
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
    columns = dict(zip(AXES + RGB, join(parts).columns, strict=True))
    labels = np.array([_class_of(path) for path in owners], np.int16)
    return to_scan(columns | {"label": np.repeat(labels, counts)}, {"label": S3DIS_CLASSES}, notes)


def _class_of(path: Path) -> int:
    name, names = path.stem.rsplit("_", 1)[0].lower(), S3DIS_CLASSES.names
    if name == UNLABELLED_NAME:
        return UNLABELLED
    return names.index(name if name in names else "clutter")


def with_labels(scan: Scan, annotations: Path, progress: Progress) -> Scan:
    """A whole-room file's points, in their order, with the labels of the same annotated points."""
    import pyarrow.compute as pc

    def places(points: Scan) -> pa.Array:
        rows = pa.py_buffer(points.xyz + 0.0)  # adding zero makes -0.0 and 0.0 the same bytes
        return pa.Array.from_buffers(pa.binary(24), len(points), [None, rows])

    try:
        room = read(annotations, progress)
    except DanetError as error:
        return replace(scan, notes=(*scan.notes, f"No true labels: {error}."))
    found = pc.index_in(places(scan), places(room)).fill_null(-1).to_numpy()
    if room.labels is None or np.mean(found >= 0) < 0.5:
        return scan
    labels = np.append(room.labels, np.int16(UNLABELLED))[found]
    return replace(scan, labels=labels, classes=room.classes)


def is_only_a_room(folder: Path) -> bool:
    """Whether `folder` holds nothing but what `write` makes, so that replacing it loses nothing."""
    ours = {
        folder / "Annotations",
        folder / f"{folder.name}.txt",
        *folder.glob("Annotations/*.txt"),
    }
    return folder.is_dir() and all(path in ours for path in folder.rglob("*"))


def write(export: Export, folder: Path, room: str, progress: Progress) -> None:
    """One annotation file a class: the predicted class if there is one, else the true one."""
    name = next((n for n in ("prediction", "label", CUSTOM_LABEL) if n in export.legends), None)
    if name is None:
        raise DanetError("S3DIS annotations need classes; segment the scan first")
    labels = export.columns[name]
    names = [re.sub(r"\W", "_", word)[:60] for word in export.legends[name].names]
    names = unique_names([*names, UNLABELLED_NAME])
    (folder / "Annotations").mkdir(parents=True)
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
