"""A checkpoint's card: what it is, what it learned from, its terms and its scores."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from danet.card import Card, read_card
from danet.errors import DanetError

from ..state.checkpoints import checkpoint_title, terms_of, titles
from .widgets import Choice, column, plain_tip, text_label

_METRICS = {"miou": "mIoU", "mean_accuracy": "mean accuracy", "overall_accuracy": "accuracy"}
_SECTIONS = ("Terms", "Trained on", "Scores", "Known failures", "Network", "Classes")


class CardView(QWidget):
    def __init__(self, checkpoint: str = "") -> None:
        super().__init__()
        self._title, self._summary = text_label(role="title"), text_label()
        self._sections = {name: (text_label(name, "heading"), text_label()) for name in _SECTIONS}
        layout = column(self._title, self._summary, spacing=2)
        for heading, body in self._sections.values():
            heading.setContentsMargins(0, 8, 0, 0)
            body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            layout.addWidget(heading)
            layout.addWidget(body)
        layout.addStretch()
        self.setLayout(layout)
        self.show_card(checkpoint)

    def show_card(self, checkpoint: str) -> None:
        summary, texts = "", {}
        try:
            if checkpoint:
                card = read_card(checkpoint)
                summary, texts = card.summary, _describe(card)
        except DanetError as error:
            summary = str(error)
        self._title.setText(checkpoint_title(checkpoint))
        self._summary.setText(summary)
        for name, (heading, body) in self._sections.items():
            body.setText(texts.get(name, ""))
            heading.setVisible(bool(body.text()))
            body.setVisible(bool(body.text()))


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


def _describe(card: Card) -> dict[str, str]:
    shape = card.architecture
    network = (
        f"{card.parameters:,} parameters",
        f"{len(shape.stages)} stage{'s' * (len(shape.stages) > 1)}",
        "with density" if shape.use_density else "no density input",
        "with IAM" if shape.use_iam else "no IAM",
    )
    scores = (
        f"{name}: "
        + ", ".join(f"{100 * found[key]:.1f} {m}" for key, m in _METRICS.items() if key in found)
        for name, found in card.scores.items()
    )
    return {
        "Terms": card.terms,
        "Trained on": card.training_data,
        "Scores": "\n".join(scores),
        "Known failures": card.known_failures,
        "Network": ", ".join(network),
        "Classes": ", ".join(card.classes.names),
    }
