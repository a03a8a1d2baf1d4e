"""Asking where to save a chart or a table."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton

from danet.analysis.tables import Table
from danet.errors import DanetError

from .dialogs import ask_where_to_save
from .live import LivePanel
from .parts import tool_button
from .style import icon


def export_button(action: QAction) -> QToolButton:
    action.setIcon(icon("export-variant"))
    return tool_button(action)


def save_table(panel: LivePanel, table: Table, name: str) -> None:
    save_as(panel, name, (".csv",), table.write_csv)


def save_as(
    panel: LivePanel, name: str, suffixes: Sequence[str], write: Callable[[Path], None]
) -> None:
    room = panel.studio.state.room
    kinds = {suffix[1:].upper(): suffix for suffix in suffixes}
    path = ask_where_to_save(panel, "Export", f"{room.scan.name}-{name}" if room else name, kinds)
    if path is None:
        return
    panel.studio.saving.emit()
    try:
        write(path)
        panel.studio.noticed.emit(f"Saved {path}")
    except DanetError as error:
        panel.studio.failed.emit(str(error))
