"""File dialogs. They start beside what was last opened or saved."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from danet.io import FORMATS

from ..preferences import last_folder, remember_folder
from ..state.workspace import SUFFIX as WORKSPACE_SUFFIX


def scan_filters() -> str:
    """For a dialog that opens scans and workspaces."""
    kinds = {kind.name: kind.suffixes for kind in FORMATS} | {"Workspace": (WORKSPACE_SUFFIX,)}
    everything = tuple(suffix for suffixes in kinds.values() for suffix in suffixes)
    kinds = {"Scans and workspaces": everything, **kinds, "All files": ("",)}
    return ";;".join(f"{name} (*{' *'.join(suffixes)})" for name, suffixes in kinds.items())


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each kind of file's suffix by its title."""
    filters = {f"{kind} (*{suffix})": suffix for kind, suffix in kinds.items()}
    dialog = QFileDialog(parent, title, last_folder(), acceptMode=QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    # The dialog adds the suffix itself, so that it asks before replacing the file we will write.
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(name.replace(".", "_"))
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    if not chosen:
        return None
    remember_folder(path := Path(chosen[0]))
    return path


def ask_what_to_open(parent: QWidget, title: str, filters: str) -> list[Path]:
    paths = list(map(Path, QFileDialog.getOpenFileNames(parent, title, last_folder(), filters)[0]))
    if paths:
        remember_folder(paths[0])
    return paths
