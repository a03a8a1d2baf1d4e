"""File dialogs. They start beside what was last opened or saved."""

import os
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from danet.io import FORMATS

from ..services.preferences import last_folder, remember_folder
from ..services.workspace import SUFFIX as WORKSPACE_SUFFIX

Answer = QMessageBox.StandardButton
_OTHER_SPELLINGS = {".jpeg": ".jpg"}


def ask(parent: QWidget, text: str, answers: Answer, default: Answer) -> int:
    """A question with `answers` and Cancel."""
    kind = QMessageBox.Icon.Question
    box = QMessageBox(kind, "DANet Studio", text, answers | Answer.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = box.exec()
    box.deleteLater()
    return answer


def scan_filters() -> str:
    """For a dialog that opens scans and workspaces."""
    kinds = {kind.name: kind.suffixes for kind in FORMATS} | {"Workspace": (WORKSPACE_SUFFIX,)}
    everything = tuple(suffix for suffixes in kinds.values() for suffix in suffixes)
    kinds = {"Scans and workspaces": everything, **kinds, "All files": ("",)}
    return ";;".join(f"{name} (*{' *'.join(suffixes)})" for name, suffixes in kinds.items())


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each kind of file's suffix by its title. The answer ends in one of them.

    If it exists, the user has agreed to replace it.
    """
    filters = {f"{kind} (*{suffix})": suffix for kind, suffix in kinds.items()}
    dialog = QFileDialog(parent, title, last_folder(), acceptMode=QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.selectFile(name.replace(".", "_"))  # choosing a filter would cut it at its last dot
    # No default suffix: Qt adds it after some desktops have confirmed the name, and never to "2.1".
    try:
        while dialog.exec():
            path = typed = Path(dialog.selectedFiles()[0])
            suffix = typed.suffix.lower()
            if _OTHER_SPELLINGS.get(suffix, suffix) not in kinds.values():
                suffix = filters.get(dialog.selectedNameFilter(), next(iter(kinds.values())))
                path = typed.with_name(typed.name + suffix)
            if path == typed or not os.path.lexists(path) or _may_replace(parent, path):
                remember_folder(path)
                return path
        return None
    finally:
        dialog.deleteLater()


def _may_replace(parent: QWidget, path: Path) -> bool:
    text = f"{path.name} already exists. Replace it?"
    return ask(parent, text, Answer.Yes, Answer.Cancel) == Answer.Yes


def ask_what_to_open(parent: QWidget, title: str, filters: str) -> list[Path]:
    paths = list(map(Path, QFileDialog.getOpenFileNames(parent, title, last_folder(), filters)[0]))
    if paths:
        remember_folder(paths[0])
    return paths
