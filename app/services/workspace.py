"""Workspaces: a small JSON file that names a scan and checkpoints, and says how they were shown.

It also holds the corrections of the scan's labels.
"""

import base64
import hashlib
import json
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError, model_validator

from danet.data.scan import Scan
from danet.editing.corrections import Corrections
from danet.editing.stored import StoredCorrections
from danet.errors import DanetError, FileError, FloorError
from danet.io import Labelling, Numbering, read_class_list
from danet.io.targets import saving
from danet.models.card import checkpoint_path
from danet.models.predictions import FIELD_PREFIX, saved_fields
from danet.progress import Progress, silent

from ..state.camera import Box, Camera
from ..state.checkpoints import (
    check_usable,
    checkpoint_title,
    imported_key,
    imported_source,
    shipped,
)
from ..state.snapshot import BANDWIDTHS, MAX_PANES, POINT_SIZES, Pane, Selection, State
from ..state.upright import Overrides, UprightScan

SUFFIX = ".danet"
VERSION = 3  # the first differs in how its scan was read, and the second had no imported labels
_MAX_BYTES = 64 << 20


class ScanMovedError(FileError):
    """A workspace's scan is no longer where it was."""

    def __init__(self, path: Path, place: str, was_folder: bool) -> None:
        super().__init__(path, f"its scan is no longer at {place}")
        self.was_folder = was_folder


class _Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class _Header(_Stored):
    format: Literal["DANet Studio workspace"]
    version: int


class _Place(_Stored):
    """The relative path comes first, so that a folder moved as a whole still opens."""

    relative: str
    absolute: str

    @classmethod
    def of(cls, path: Path, folder: Path) -> "_Place":
        path, folder = path.resolve(), folder.resolve()
        relative = Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path
        return cls(relative=relative.as_posix(), absolute=path.as_posix())

    def find(self, folder: Path) -> Path | None:
        places = (folder / self.relative, Path(self.absolute))
        return next((path.resolve() for path in places if os.path.exists(path)), None)  # noqa: PTH110


class _Checkpoint(_Stored):
    key: str
    place: _Place | None  # None for a shipped one, and for a field of the scan
    digest: str
    segmented: bool
    class_list: Numbering | None = None  # of imported labels


class _Settings(_Stored):
    """The attributes of State that are stored as they are. Older files lack the newer ones."""

    panes: Annotated[tuple[Pane, ...], Field(min_length=1, max_length=MAX_PANES)] = State.panes
    active_pane: NonNegativeInt = State.active_pane
    camera: Camera = Camera()
    clip_box: Box | None = State.clip_box
    cutaway: bool = State.cutaway
    hidden_classes: frozenset[str] = State.hidden_classes
    point_size: Annotated[float, Field(ge=POINT_SIZES[0], le=POINT_SIZES[1])] = State.point_size
    eye_dome: bool = State.eye_dome
    underlay: bool = State.underlay
    bandwidth: Annotated[float, Field(ge=BANDWIDTHS[0], le=BANDWIDTHS[1])] = State.bandwidth
    log_density: bool = State.log_density
    level: NonNegativeInt = State.level
    stage: Annotated[int, Field(ge=1)] = State.stage
    channel: NonNegativeInt | None = State.channel
    chart: str = State.chart
    chart_field: str = State.chart_field
    thorough: bool = State.thorough
    even_if_no_room: bool = State.even_if_no_room
    picked: NonNegativeInt | None = State.picked
    neighbours: str = State.neighbours
    measured: Annotated[tuple[NonNegativeInt, ...], Field(max_length=2)] = State.measured

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.active_pane >= len(self.panes) or self.camera.distance <= 0:
            raise ValueError("its active pane or its camera is impossible")
        return self


class _Workspace(_Header):
    scan: _Place
    scan_is_folder: bool
    digest: str
    overrides: Overrides
    is_object: bool
    folder: tuple[_Place, ...]
    checkpoints: tuple[_Checkpoint, ...]
    settings: _Settings
    selection: tuple[str, str] | None  # its description and its packed mask
    corrections: StoredCorrections | None
    labelling: Labelling | None = None  # which older files lack


@dataclass(frozen=True)
class Restored:
    room: UprightScan
    settings: dict[str, Any]  # for `Studio.show_room`
    segmented: list[str]  # the checkpoints to run again; results are not stored
    warnings: list[str]
    has_its_corrections: bool  # False if they no longer fit the scan


def save_workspace(state: State, path: Path) -> None:
    scan, selection = state.opened.scan, state.selection
    if scan.path is None:
        raise FileError(path, "the scan has no file of its own; export it first")
    room, corrections = state.opened, state.corrections
    imported = filter(imported_source, state.checkpoints)
    workspace = _Workspace(
        format="DANet Studio workspace",
        version=VERSION,
        scan=_Place.of(scan.path, path.parent),
        scan_is_folder=scan.path.is_dir(),
        digest=_scan_digest(room.digest, scan),
        overrides=room.overrides,
        is_object=room.is_object,
        labelling=state.labelling,
        folder=tuple(_Place.of(other, path.parent) for other in state.folder),
        checkpoints=tuple(
            _Checkpoint(
                key=key,
                place=_Place.of(file, path.parent) if (file := _file_of(key)) else None,
                class_list=state.class_lists.get(key),
                digest=_checkpoint_digest(key),
                segmented=key in state.results,
            )
            for key in dict.fromkeys((*state.compared, *state.results, *imported))
        ),
        settings=_Settings(**{name: getattr(state, name) for name in _Settings.model_fields}),
        selection=(selection.description, _pack(selection.mask)) if selection else None,
        corrections=None
        if corrections.is_empty
        else StoredCorrections.of(corrections, room.digest),
    )
    # Not pydantic's JSON, which refuses the file names that are not UTF-8.
    text = json.dumps(workspace.model_dump(), indent=2, default=sorted).encode()
    if len(text) > _MAX_BYTES:
        raise FileError(path, "there are too many corrections for a workspace; export the scan")
    with saving(path, "workspace", state.scan_paths) as draft:
        draft.write_bytes(text)


def holds_unseen_corrections(path: Path, state: State, base: Corrections) -> bool:
    """Whether saving `state`, which began as `base`, would replace work that it never had."""
    try:
        if not path.exists() or (stored := _read(path)).corrections is None:
            return False
        if (saved := _corrections_on(state.opened, stored)) is None:
            return True
    except (FileError, OSError, ValueError):
        return True  # it was readable when it was opened
    return not (saved.equals(base) or state.corrections.includes(saved))


def load_workspace(
    path: Path,
    checkpoints: tuple[str, ...],
    progress: Progress = silent,
    scan_path: Path | None = None,
) -> Restored:
    """`checkpoints` are those listed now. `scan_path` is where the scan went, if it has moved."""
    stored = _read(path)
    scan_path = scan_path or stored.scan.find(path.parent)
    if scan_path is None:
        raise ScanMovedError(path, stored.scan.absolute, stored.scan_is_folder)
    settings, warnings = dict(stored.settings), []
    settings["labelling"] = stored.labelling or Labelling()
    read = partial(UprightScan.read, scan_path, progress=progress, labelling=stored.labelling)
    try:
        room = read(stored.overrides)
    except FloorError as error:  # which version 1 could hold
        room = read(replace(stored.overrides, floor=None))
        warnings.append(f"{error} The floor was found anew.")
    if stored.is_object:
        room = room.as_object()
    is_unchanged = _scan_digest(room.digest, room.scan) == stored.digest
    if not is_unchanged and stored.labelling is None:  # only its digest tells what labels it had
        s3dis = Labelling(read_class_list("s3dis"))
        stated = read(room.overrides, labelling=s3dis).scan
        digests = [_scan_digest(room.digest, s) for s in (stated, replace(stated, labels=None))]
        is_unchanged = stored.digest in digests
        # The first version took such numbers as truth unasked.
        if stored.digest == digests[0] and stored.version > 1:
            room, settings["labelling"] = replace(room, scan=stated), s3dis
    if is_unchanged:
        settings |= _marks(stored, np.arange(len(room)), len(room), path)
    elif _is_of_former_points(stored, room):
        settings |= _marks(stored, room.former.sources, room.former.count, path)
    else:
        settings |= {"picked": None, "measured": ()}
        warnings.append(
            f"{scan_path.name} has changed since the workspace was saved, so results may differ "
            "and selected points are dropped."
        )

    try:
        corrections = _corrections_on(room, stored)
    except ValueError as error:
        raise FileError(path, "it is damaged (its corrections cannot be read)") from error
    if corrections:
        settings["corrections"] = corrections
    if not (fits := corrections is not None or stored.corrections is None):
        warnings.append("Its corrections are of other points; they stay in the workspace’s file.")

    keys = _find_checkpoints(stored.checkpoints, path.parent, room.scan, warnings.append)
    listed = (key for key in checkpoints if not imported_source(key))
    saved = (imported_key(FIELD_PREFIX + name) for name in saved_fields(room.scan))
    settings["checkpoints"] = tuple(dict.fromkeys((*listed, *saved, *keys.values())))
    settings["class_lists"] = {
        keys[one.key]: one.class_list
        for one in stored.checkpoints
        if one.class_list and one.key in keys
    }
    settings["panes"] = tuple(
        replace(pane, checkpoint=keys.get(pane.checkpoint, checkpoints[0]))
        for pane in stored.settings.panes
    )
    settings["folder"] = tuple(filter(None, (place.find(path.parent) for place in stored.folder)))
    if lost := len(stored.folder) - len(settings["folder"]):
        warnings.append(f"{lost} of the folder’s rooms are no longer there.")
    segmented = [keys[one.key] for one in stored.checkpoints if one.segmented and one.key in keys]
    return Restored(room, settings, segmented, warnings, fits)


def _is_of_former_points(stored: _Workspace, room: UprightScan) -> bool:
    """Whether the scan's file is the same, and only read otherwise than it was."""
    if stored.version > 1 or room.former.digest == room.digest:
        return False
    if stored.corrections:
        return stored.corrections.points == room.former.digest
    return stored.digest == _scan_digest(room.former.digest, room.scan)


def _corrections_on(room: UprightScan, stored: _Workspace) -> Corrections | None:
    """None if it has none of these points. Raises a ValueError if they are damaged."""
    if stored.corrections is None:
        return None
    if stored.corrections.points == room.digest:
        return stored.corrections.unpacked(len(room))
    is_former = _is_of_former_points(stored, room)
    return room.former.corrections(stored.corrections) if is_former else None


def _marks(stored: _Workspace, sources: np.ndarray, count: int, path: Path) -> dict[str, Any]:
    """The picked, measured and selected points. `sources` index the `count` that it knew."""

    def places(*points: int | None) -> tuple[int, ...]:
        found = (np.flatnonzero(sources == point) for point in points if point is not None)
        return tuple(int(each[0]) for each in found if len(each))

    marks: dict[str, Any] = {
        "picked": next(iter(places(stored.settings.picked)), None),
        "measured": places(*stored.settings.measured),
    }
    if stored.selection:
        description, packed = stored.selection
        marks["selection"] = Selection(_unpack(packed, count, path)[sources], description)
    return marks


def _read(path: Path) -> _Workspace:
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_MAX_BYTES))
        version = _Header.model_validate(content).version
    except OSError as error:
        raise FileError(path, f"it cannot be read ({error.strerror})") from error
    except (ValueError, RecursionError) as error:
        raise FileError(path, "it is cut off, or is no DANet Studio workspace") from error
    if version > VERSION:
        raise FileError(path, "a newer DANet Studio wrote it; update to open it")
    try:
        return _Workspace.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise FileError(path, f"it is damaged ({where}: {first['msg']})") from error


def _find_checkpoints(
    stored: tuple[_Checkpoint, ...], folder: Path, scan: Scan, warn: Callable[[str], None]
) -> dict[str, str]:
    """Today's key for each stored one that can still be read."""
    keys = {}
    for one in stored:
        found = one.place.find(folder) if one.place else None
        source = imported_source(one.key)
        key = one.key if found is None else imported_key(found) if source else str(found)
        what = f"The {'source of labels' if source else 'checkpoint'} {checkpoint_title(key)}"
        if not _is_usable(key, scan):
            warn(f"{what} is gone or damaged, so its panes use the default.")
            continue
        if _checkpoint_digest(key) != one.digest:
            warn(f"{what} has changed since the workspace was saved.")
        keys[one.key] = key
    return keys


def _scan_digest(points: str, scan: Scan) -> str:
    digest = hashlib.sha256(points.encode())
    for array in (scan.colors, scan.labels):
        digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _file_of(key: str) -> Path | None:
    source = imported_source(key) or (None if key in shipped() else Path(key))
    return source if isinstance(source, Path) else None


def _is_usable(key: str, scan: Scan) -> bool:
    if isinstance(source := imported_source(key), Path):
        return source.exists()
    if source:
        return source.removeprefix(FIELD_PREFIX) in scan.fields
    try:
        check_usable(key)
    except DanetError:
        return False
    return True


def _checkpoint_digest(key: str) -> str:
    """Empty for what is no file."""
    try:
        with (_file_of(key) or checkpoint_path(key)).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (DanetError, OSError):
        return ""


def _pack(mask: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(np.packbits(mask).data)).decode()


def _unpack(packed: str, count: int, path: Path) -> np.ndarray:
    try:
        bits = zlib.decompressobj().decompress(base64.b64decode(packed), count // 8 + 1)
    except (ValueError, zlib.error) as error:
        raise FileError(path, "it is damaged (its selection cannot be read)") from error
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=count).astype(bool)
