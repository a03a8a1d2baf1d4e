"""Asking where to save a chart or a table."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolButton

from danet.analysis.tables import Table
from danet.errors import DanetError

from ..charts.catalogue import FIGURE_SUFFIXES
from ..style import icon
from .dialogs import ask_where_to_save
from .live import LivePanel
from .widgets import tool_button

if TYPE_CHECKING:
    from ..charts.view import ChartView


def export_button(action: QAction) -> QToolButton:
    action.setIcon(icon("export-variant"))
    return tool_button(action)


def save_chart(view: "ChartView", name: str) -> None:
    """Save the view's chart as a picture, in colours for paper, or its numbers as CSV."""
    chart, mask = view.finished_chart(), view.selected
    if chart is None:
        reason = "It is still being computed." if view.chart else view.message.text()
        view.studio.failed.emit(f"There is no chart to export. {reason}")
        return
    _save(view, name, (*FIGURE_SUFFIXES, ".csv"), lambda path: chart.save(path, mask))


def save_table(panel: LivePanel, table: Table, name: str) -> None:
    _save(panel, name, (".csv",), table.write_csv)


def _save(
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
