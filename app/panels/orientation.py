"""Where the user corrects what was found of a scan's units, vertical and floor."""

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QGridLayout,
    QWidget,
)

from danet.geometry.orientation import Axis, Units
from danet.geometry.orientation.find import MAX_TILT

from ..services.studio import Studio
from ..state.upright import Overrides
from ..widgets.parts import column, row, text_label


class OrientationDialog(QDialog):
    def __init__(self, studio: Studio, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Orientation")
        self._studio = studio
        room = studio.state.opened
        found = room.orientation

        self.units, self.up = QComboBox(), QComboBox()
        self.units.addItems([units.name.lower() for units in Units])
        self.units.setCurrentIndex(list(Units).index(found.units))
        self.up.addItems([axis.upper() for axis in Axis])
        self.up.setCurrentIndex(list(Axis).index(found.up))
        self.tilts = [_spin(lean, MAX_TILT, 2) for lean in found.tilt]
        for spin, axis in zip(self.tilts, "xy", strict=True):
            spin.setSuffix(f"° to {axis}")
        self.floor = _spin(found.floor, 1e10, 3)
        self.floor.setToolTip("The lowest floor’s coordinate on the up axis, in the file’s units")

        self.given: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(16)
        lines: tuple[tuple[str, str, list[QWidget]], ...] = (
            ("units", "Units", [self.units]),
            ("up", "Up axis", [self.up]),
            ("tilt", "Tilt", [*self.tilts]),
            ("floor", "Floor at", [self.floor]),
        )
        for line, (name, title, editors) in enumerate(lines):
            tick = self.given[name] = QCheckBox(title)
            tick.setChecked(getattr(room.overrides, name) is not None)
            for editor in editors:
                editor.setAccessibleName(title)
                editor.setEnabled(tick.isChecked())
                tick.toggled.connect(editor.setEnabled)
            grid.addWidget(tick, line, 0)
            grid.addLayout(row(*editors), line, 1)
        grid.setColumnStretch(1, 1)

        choices = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choices.Ok | choices.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._apply)
        about = "Tick what you want to set yourself. The rest is found from the scan."
        if studio.state.results:
            about += " After a change, segment again."
        self.setLayout(
            column(text_label(about, "muted"), grid, buttons, spacing=14, margins=(16, 14))
        )
        self.setMinimumWidth(400)

    def _apply(self) -> None:
        given = {name for name, tick in self.given.items() if tick.isChecked()}
        overrides = Overrides(
            units=list(Units)[self.units.currentIndex()] if "units" in given else None,
            up=list(Axis)[self.up.currentIndex()] if "up" in given else None,
            tilt=(self.tilts[0].value(), self.tilts[1].value()) if "tilt" in given else None,
            floor=self.floor.value() if "floor" in given else None,
        )
        if overrides != self._studio.state.opened.overrides:
            self._studio.reorient(overrides)


def _spin(value: float, limit: float, decimals: int) -> QDoubleSpinBox:
    spin = QDoubleSpinBox(decimals=decimals, minimum=-limit, maximum=limit, singleStep=0.1)
    spin.setValue(value)
    return spin
