"""The checkpoint with its terms, and the primary button."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from ..services.studio import Studio
from ..state.checkpoints import terms_of
from ..widgets.card import CardView, CheckpointChoice
from ..widgets.parts import button, column, icon_button, popover, row, scrolling, text_label


class SegmentPanel(QWidget):
    def __init__(self, studio: Studio, segment: QAction, options: QMenu) -> None:
        super().__init__()
        self._studio, self._segment = studio, segment
        self.choice = CheckpointChoice(studio.choose_checkpoint)
        self.card = CardView()
        self.card.setContentsMargins(10, 8, 10, 8)
        sheet = scrolling(self.card)
        sheet.setFixedSize(360, 420)
        about = icon_button("information-outline", "This checkpoint’s card", popover(self, sheet))
        self.terms = text_label(role="note")
        self.button = button("Segment", segment.trigger, "primary")
        more = icon_button("tune-variant", "Device and thoroughness", options)
        picker = row(self.choice, about, more, spacing=2)
        picker.setStretchFactor(self.choice, 1)
        self.setLayout(column(picker, self.terms, self.button))
        studio.watch(self._show_checkpoint, "checkpoints", "pane")
        segment.changed.connect(self._show_button)
        self._shown = ""
        self._show_checkpoint()
        self._show_button()

    def _show_checkpoint(self) -> None:
        state = self._studio.state
        checkpoint = state.pane.checkpoint
        self.choice.offer_checkpoints(state.checkpoints, checkpoint)
        if checkpoint != self._shown:
            self._shown = checkpoint
            self.card.show_card(checkpoint)
            self.terms.setText(terms_of(checkpoint))
        self.terms.setVisible(bool(self.terms.text()))

    def _show_button(self) -> None:
        self.button.setText(self._segment.text())
        self.button.setEnabled(self._segment.isEnabled())
        self.button.setToolTip(self._segment.toolTip())
