"""What the program remembers from one start to the next."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from PySide6.QtCore import QSettings

from danet.data.names import readable

_RECENT_KEPT = 10
_QUOTED = "file:"  # marks a path that is not UTF-8, whose other bytes Qt would drop


def settings() -> QSettings:
    """The number in the file's name is the version of its layout."""
    scope = QSettings.Scope.UserScope
    return QSettings(QSettings.Format.IniFormat, scope, "danet-studio", "preferences-1")


def drafts_folder() -> Path:
    """Beside the preferences, and not in a cache that may be emptied."""
    return Path(settings().fileName()).parent / "unsaved-corrections"


def remembered_paths(key: str) -> list[str]:
    stored = settings().value(key, [], list)
    return [
        os.fsdecode(unquote_to_bytes(text.removeprefix(_QUOTED)))
        if text.startswith(_QUOTED)
        else text
        for text in map(str, stored if isinstance(stored, list) else [])
    ]


def remember_paths(key: str, paths: Iterable[str]) -> None:
    texts = [p if readable(p) == p else _QUOTED + quote(os.fsencode(p)) for p in paths]
    settings().setValue(key, texts)


def recent_paths() -> list[Path]:
    return list(map(Path, remembered_paths("recent")))


def remember_path(path: Path) -> None:
    paths = dict.fromkeys((path.resolve(), *recent_paths()))
    remember_paths("recent", list(map(str, paths))[:_RECENT_KEPT])
    remember_folder(path)


def remember_folder(path: Path) -> None:
    settings().setValue("folder", str(path.resolve().parent))


def last_folder() -> str:
    """Where file dialogs start: beside what was last opened or saved."""
    return str(settings().value("folder", str(Path.home())))
