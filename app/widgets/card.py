"""A checkpoint's card: what it is, what it learned from, its terms and its scores."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from danet.analysis.tables import Cell, Percent, Table, cell_text
from danet.data.classes import grouped
from danet.data.names import readable
from danet.errors import DanetError
from danet.models.card import Card, read_card

from ..state.checkpoints import checkpoint_title, imported_source, terms_of, titles
from .parts import Choice, Item, boxed, column, plain_tip, text_label

_METRICS = {
    "miou": "mIoU",
    "mean_accuracy": "Mean\naccuracy",
    "overall_accuracy": "Overall\naccuracy",
}
_PARTS = {"density": "Density", "attention": "Attention", "color": "Colour"}


class CardView(QWidget):
    def __init__(self, checkpoint: str = "") -> None:
        super().__init__()
        self._title, self._summary = text_label(role="title"), text_label()
        self._body = QWidget()
        self._layout = column(self._title, self._summary, self._body, None, spacing=2)
        self.setLayout(self._layout)
        self.show_card(checkpoint)

    def show_card(self, checkpoint: str) -> None:
        summary = ""
        sections: dict[str, str | Table] = {}
        try:
            if source := imported_source(checkpoint):
                summary, sections = "Another method’s labels.", {"Source": readable(str(source))}
            elif checkpoint:
                card = read_card(checkpoint)
                summary, sections = card.summary, _describe(card)
        except DanetError as error:
            summary = str(error)
        self._title.setText(checkpoint_title(checkpoint))
        self._summary.setText(summary)
        parts: list[Item] = []
        for title, content in sections.items():
            if content.rows if isinstance(content, Table) else content:
                heading = text_label(title, "heading")
                heading.setContentsMargins(0, 8, 0, 0)
                parts += [heading, _grid(content) if isinstance(content, Table) else _text(content)]
        old, self._body = self._body, boxed(column(*parts, spacing=2))
        self._layout.replaceWidget(old, self._body)
        old.hide()
        old.deleteLater()


class CheckpointChoice(Choice):
    """Each checkpoint carries its terms as a tool tip."""

    def __init__(self, chosen: Callable[[str], object]) -> None:
        super().__init__("Checkpoint", chosen)

    def offer_checkpoints(self, checkpoints: Sequence[str], current: str) -> None:
        stale = self.values != list(checkpoints)
        self.offer(titles(checkpoints).items(), current)
        for index, checkpoint in enumerate(checkpoints if stale else ()):
            self.setItemData(index, plain_tip(terms_of(checkpoint)), Qt.ItemDataRole.ToolTipRole)
        self.setToolTip(self.currentData(Qt.ItemDataRole.ToolTipRole) or "")


def _text(text: str, role: str = "") -> QLabel:
    label = text_label(text, role)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def _grid(table: Table) -> QGridLayout:
    """Names wrap; numbers keep their width."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(1)
    grid.setColumnStretch(0, 1)
    for row, cells in enumerate((table.header, *table.rows)):
        for place, cell in enumerate(cells):
            label = _text(cell_text(cell), "" if row else "note")
            side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
            label.setAlignment(side | Qt.AlignmentFlag.AlignBottom)
            label.setWordWrap(not place)
            grid.addWidget(label, row, place)
    return grid


def _describe(card: Card) -> dict[str, str | Table]:
    shape = card.architecture
    network = (
        f"{card.parameters:,} parameters",
        f"{len(shape.stages)} stage{'s' * (len(shape.stages) > 1)}",
        "with density" if shape.use_density else "no density input",
        "with IAM" if shape.use_iam else "no IAM",
    )
    metrics = [key for key in _METRICS if any(key in found for found in card.scores.values())]
    scores: list[tuple[Cell, ...]] = [
        (name, *(Percent(found.get(key, math.nan)) for key in metrics))
        for name, found in card.scores.items()
    ]
    worth = [(_PARTS.get(part, part), Percent(lost)) for part, lost in card.worth.items()]
    return {
        "Terms": card.terms,
        "Scores, %": Table(("Measured on", *map(_METRICS.__getitem__, metrics)), scores),
        "What each part is worth": Table(("Without", "mIoU lost"), worth),
        "Trained on": card.training_data,
        "Known failures": card.known_failures,
        "Network": ", ".join(network),
        "Classes": _class_lines(card),
    }


def _class_lines(card: Card) -> str:
    if card.task != "rooms":
        return ", ".join(card.classes.names)
    groups = grouped(card.classes.names)
    return "\n".join(f"{group}: {', '.join(names)}" for group, names in groups.items())
