"""All that is known of the picked point."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from danet.analysis.matching import places_in
from danet.data.classes import UNLABELLED

from ..services.studio import Studio
from ..state.camera import vector
from ..state.checkpoints import checkpoint_title, titles
from ..state.fields import has_attention
from ..state.look import class_names
from ..state.neighbours import NEIGHBOUR_COLORS, neighbours_of
from ..state.scoring import scored_result
from ..views.close_up import CloseUp
from ..widgets.live import LivePanel
from ..widgets.parts import Choice, boxed, button, column, row, scrolling, text_label
from .field_controls import StageChoice
from .probabilities import ProbabilityBars

_FACTS = ("In the file", "Upright", "Colour", "KDE density", "Attention", "True class", "Imported")
_LIKELIEST = 3
_CLOSE_UP = 16  # camera distance, in radii of the neighbourhood


class Inspector(LivePanel):
    def __init__(self, studio: Studio, parent: QWidget | None = None) -> None:
        super().__init__(studio, parent, "picked", "fields", "pane", "neighbours", "theme")
        self._empty = text_label("Click a point in a 3D view to inspect it.", "muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._title = text_label(role="title")
        self.facts = {name: text_label() for name in _FACTS}
        self._form = QFormLayout(horizontalSpacing=12, verticalSpacing=3)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for name, value in self.facts.items():
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            caption = text_label(name, "muted")
            caption.setWordWrap(False)
            self._form.addRow(caption, value)

        self.stage = StageChoice(studio)
        self.coloring = Choice("Neighbours", lambda key: studio.update(neighbours=key))
        self._about_neighbours = text_label(role="note")
        self.close_up = CloseUp(studio)
        self.zoom_button = button("Zoom In", self._zoom_in)
        controls = row(self.stage, self.coloring, self.zoom_button)
        controls.setStretch(0, 3)
        controls.setStretch(1, 5)
        heading = text_label("Neighbours that the network pooled", "heading")
        self._neighbours = boxed(
            column(heading, controls, self.close_up, self._about_neighbours, spacing=4)
        )
        self.probabilities: dict[str, ProbabilityBars] = {}
        self._bars = column(spacing=10)
        parts = (self._title, self._form, self._bars, self._neighbours, None)
        self._details = scrolling(boxed(column(*parts, spacing=10, margins=(10, 8))))
        self.setLayout(column(self._empty, self._details))

    def refresh(self) -> None:
        state = self.studio.state
        self._empty.setVisible(state.picked is None)
        self._details.setVisible(state.picked is not None)
        if state.picked is None:
            return
        self._title.setText(f"Point {state.picked:,}")
        facts = self._facts(state.picked)
        for name, value in self.facts.items():
            value.setText(facts.get(name, ""))
            self._form.setRowVisible(value, name in facts)
        self._show_neighbours()
        weighed = [name for name, result in state.results.items() if result.has_probabilities]
        for gone in self.probabilities.keys() - weighed:
            self.probabilities.pop(gone).deleteLater()
        for checkpoint, title in titles(weighed).items():
            if checkpoint not in self.probabilities:
                self.probabilities[checkpoint] = ProbabilityBars(self.studio, _LIKELIEST)
                self._bars.addWidget(self.probabilities[checkpoint])
            result = state.results[checkpoint]
            self.probabilities[checkpoint].show_chances(
                f"Probabilities under {title}",
                result.classes,
                result.probabilities(np.array([state.picked]))[0],
                self._remarks(checkpoint, state.picked),
            )

    def _remarks(self, checkpoint: str, point: int) -> dict[int, str]:
        """On each of the checkpoint's classes that counts as the point's true one."""
        state = self.studio.state
        truth, classes = state.truth, scored_result(state, checkpoint).classes
        if truth is None or truth.classes is None or truth.values[point] == UNLABELLED:
            return {}
        names, true = (
            state.results[checkpoint].classes.names,
            class_names(truth)[truth.values[point]],
        )
        right = np.flatnonzero(places_in(classes, truth.classes) == truth.values[point]).tolist()
        return {
            i: "true" if names[i].casefold() == true.casefold() else f"as {true}" for i in right
        }

    def _facts(self, point: int) -> dict[str, str]:
        state = self.studio.state
        scan = state.opened.scan
        density = self.studio.field("density")
        facts = {
            "In the file": _triple(scan.subset(np.array([point])).xyz[0]),
            "Upright": f"{_triple(state.opened.positions[point])} m",
            "KDE density": f"{density.values[point]:,.0f} {density.unit}" if density else "…",
        }
        if scan.colors is not None:
            facts["Colour"] = "R {}, G {}, B {}".format(*scan.colors[point])
        if attention := self.studio.field("attention"):
            which = attention.name.removeprefix("Attention, ")
            facts["Attention"] = f"{attention.values[point]:.3f} ({which})"
        if state.truth:
            facts["True class"] = class_names(state.truth)[state.truth.values[point]]
        if given := [
            f"{result.classes.names[result.prediction[point]]} ({checkpoint_title(name)})"
            for name, result in state.results.items()
            if not result.has_probabilities
        ]:
            facts["Imported"] = "\n".join(given)
        return facts

    def _show_neighbours(self) -> None:
        state = self.studio.state
        trace = state.result.trace if state.result else None
        self._neighbours.setVisible(trace is not None and trace.has_neighbourhoods)
        self.coloring.offer([*NEIGHBOUR_COLORS.items(), ("off", "Not drawn")], state.neighbours)
        found = neighbours_of(state, state.pane.checkpoint)
        self.zoom_button.setEnabled(found is not None)
        self.close_up.show_neighbours(found)
        about = (
            has_attention(state, state.pane.checkpoint) if state.neighbours == "attention" else ""
        )
        if found:
            about = (
                f"The {len(found.group.positions)} neighbours of this stage’s nearest centre lie "
                f"within {100 * found.radius:.0f}\u00a0cm of it. The ring is the picked point."
            )
        self._about_neighbours.setText(about or "")

    def _zoom_in(self) -> None:
        state = self.studio.state
        if found := neighbours_of(state, state.pane.checkpoint):
            distance = max(_CLOSE_UP * found.radius, 0.1)
            camera = replace(state.camera, focus=vector(found.group.centre), distance=distance)
            self.studio.update(camera=camera)


def _triple(values: np.ndarray) -> str:
    return ", ".join(f"{value:z.3f}" for value in values.tolist())
