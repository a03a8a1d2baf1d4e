"""One 3D pane: its choice of field and checkpoint, its viewport, and the overlay."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QGridLayout, QWidget

from ..services.studio import Studio
from ..state.fields import field_keys, kind_of
from ..widgets.card import CheckpointChoice
from ..widgets.parts import Choice, boxed, column, plain_tip, row, set_style_property
from .overlay import Overlay
from .viewport import Viewport


class PaneView(QWidget):
    """Its grid tells it when to follow the state, since the grid knows whether it still exists."""

    def __init__(self, studio: Studio, index: int) -> None:
        super().__init__()
        self._studio, self._index = studio, index
        self._shown_key = ""
        self.field_choice = Choice("Colour by", self._choose_field)
        self.field_choice.setToolTip("What this pane’s points are coloured by")
        self.checkpoint_choice = CheckpointChoice(self._choose_checkpoint)
        for choice in (self.field_choice, self.checkpoint_choice):
            choice.setMaximumWidth(180)
        choices = row(spacing=4, margins=(5, 3))
        choices.addWidget(self.field_choice, 5)
        choices.addWidget(self.checkpoint_choice, 4)
        choices.addStretch(1)
        self._header = boxed(choices, "paneHeader")

        self.viewport, self.overlay = Viewport(studio), Overlay(studio, index)
        self.viewport.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.overlay.setMinimumSize(140, 100)
        self.viewport.hide()  # until its first step: making a GL context is a step of its own
        stack = QGridLayout()
        stack.addWidget(self.viewport, 0, 0)
        stack.addWidget(self.overlay, 0, 0)
        layout = column(self._header, stack, spacing=0)
        layout.setStretchFactor(stack, 1)
        self.setLayout(layout)

    def show_choices(self) -> None:
        state = self._studio.state
        pane, several = state.panes[self._index], len(state.panes) > 1
        keys = list(dict.fromkeys((*field_keys(state), pane.field)))
        self.field_choice.offer(((key, kind_of(key).title) for key in keys), pane.field)
        model = self.field_choice.model()
        assert isinstance(model, QStandardItemModel)
        for position, key in enumerate(keys):
            reason = kind_of(key).missing(state, pane.checkpoint)
            model.item(position).setEnabled(not reason)
            model.item(position).setToolTip(plain_tip(reason or ""))
        self.checkpoint_choice.offer_checkpoints(state.checkpoints, pane.checkpoint)
        self.checkpoint_choice.setVisible(several)
        set_style_property(self._header, "active", several and self._index == state.active_pane)

    def show_cloud(self, moved: bool) -> None:
        studio, old = self._studio, self.overlay.look
        pane = studio.state.panes[self._index]
        look = studio.fields.look(pane)
        notice = studio.missing(pane.field, pane.checkpoint)
        if notice is None and studio.field(pane.field, pane.checkpoint) is None:
            notice = f"Computing {kind_of(pane.field).title}…"
            if old and old.room is look.room and self._shown_key == pane.field:
                # While a slider moves, the last values are a better stand-in than plain colour.
                notice = None
                hiding = replace(look.hiding, fields=old.hiding.fields)
                look = replace(look, field=old.field, scale=old.scale, hiding=hiding)
        self._shown_key = "" if notice else pane.field
        self.overlay.look, self.overlay.notice = look, notice or ""
        self.overlay.update()
        if moved or look != old:
            self.viewport.show_look(look)

    def _choose_field(self, key: str) -> None:
        self._studio.update(active_pane=self._index)
        self._studio.set_pane(field=key)

    def _choose_checkpoint(self, checkpoint: str) -> None:
        self._studio.update(active_pane=self._index)
        self._studio.choose_checkpoint(checkpoint)
