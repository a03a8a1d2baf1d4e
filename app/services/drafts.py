"""Unsaved corrections, kept on disk after every change so that a crash loses none."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict
from PySide6.QtCore import QLockFile

from danet.editing.corrections import Corrections
from danet.editing.stored import StoredCorrections
from danet.errors import DanetError, FileError
from danet.runtime.atomic import make_folder, replacing

from ..state.upright import UprightScan

_DIGEST = 24  # characters of it in a file's name


class _Header(BaseModel):
    model_config = ConfigDict(defer_build=True)

    version: Literal[1, 2]  # the first was the corrections alone


class _Stored(_Header):
    corrections: StoredCorrections
    base: StoredCorrections | None


@dataclass(frozen=True, eq=False)
class Draft:
    path: Path
    corrections: Corrections
    base: Corrections  # what was saved when these were made

    def goes_on_from(self, saved: Corrections) -> bool:
        """Whether it can replace `saved` and lose nothing that its maker had not seen."""
        return self.base.equals(saved) or self.corrections.includes(saved)


class Drafts:
    """One window's draft, and those that windows now gone have left.

    A draft is named after its scan's points, so the scan may be moved or renamed. Its window holds
    a lock on it.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own: tuple[Path, QLockFile] | None = None
        self._taken: list[Path] = []

    def keep(self, room: UprightScan, corrections: Corrections, base: Corrections) -> None:
        """Write this window's draft. Call `drop` before the first for another room."""
        taken = self._taken[:]
        make_folder(self._folder)
        if self._own is None:
            path = self._new_path(room)
            self._own = path, _lock_of(path)
        path, lock = self._own
        lock.tryLock(0)
        _write(path, room, corrections, base)
        self._remove(taken)

    def drop(self) -> None:
        """Remove this window's draft, and those that it took over."""
        self._remove(self._taken[:])
        if self._own:
            (path, lock), self._own = self._own, None
            path.unlink(missing_ok=True)
            lock.unlock()

    def take_over(self, draft: Draft) -> None:
        """Its file goes once this window's draft has been written or dropped."""
        self._taken.append(draft.path)

    def upgrade(self, room: UprightScan) -> None:
        """Move a draft of 0.1.0 onto the points of `room`, if its file was read otherwise then."""
        if not any(self._folder.glob(f"*-{'?' * _DIGEST}.json")):  # which spares reading it again
            return
        with suppress(DanetError, OSError, ValueError):  # the draft then stays as it is
            former = room.former
            path = self._folder / f"{former.count}-{former.digest[:_DIGEST]}.json"
            if former.digest != room.digest:
                moved = former.corrections(StoredCorrections.model_validate_json(path.read_bytes()))
                _write(self._new_path(room), room, moved, Corrections.none())
                path.unlink()

    def abandoned(self, room: UprightScan, warn: Callable[[str], object]) -> list[Draft]:
        """The drafts of `room` whose windows are gone, the newest first.

        One that cannot be read is set aside with a warning, so that it is met only once.
        """
        # The count comes first, which spares nearly every scan the digest.
        if not any(self._folder.glob(f"{len(room)}-*.json")):
            return []
        paths = filter(_is_abandoned, list(self._folder.glob(f"{_name_of(room)}*.json")))
        found = []
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns):
            try:
                found.append(_read(path, len(room)))
            except ValueError:
                aside = path.replace(path.with_suffix(".unreadable"))
                cause = "these unsaved corrections are damaged, or from a newer DANet Studio"
                warn(str(FileError(aside, cause)))
        return found

    def _new_path(self, room: UprightScan) -> Path:
        return self._folder / f"{_name_of(room)}-{secrets.token_hex(4)}.json"

    def _remove(self, taken: list[Path]) -> None:
        for path in taken:
            path.unlink(missing_ok=True)
            self._taken.remove(path)


def _name_of(room: UprightScan) -> str:
    return f"{len(room)}-{room.digest[:_DIGEST]}"


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only its process's end makes it stale, and no age
    return lock


def _is_abandoned(path: Path) -> bool:
    lock = _lock_of(path)
    is_free = lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError
    lock.unlock()
    return is_free


def _write(path: Path, room: UprightScan, corrections: Corrections, base: Corrections) -> None:
    stored = _Stored(
        version=2,
        corrections=StoredCorrections.of(corrections, room.digest),
        base=None if base.is_empty else StoredCorrections.of(base, room.digest),
    )
    with replacing(path) as draft:
        draft.write_text(stored.model_dump_json(), "utf-8")


def _read(path: Path, count: int) -> Draft:
    text, none = path.read_bytes(), Corrections.none(count)
    if _Header.model_validate_json(text).version == 1:
        return Draft(path, StoredCorrections.model_validate_json(text).unpacked(count), none)
    stored = _Stored.model_validate_json(text)
    base = stored.base.unpacked(count) if stored.base else none
    return Draft(path, stored.corrections.unpacked(count), base)
