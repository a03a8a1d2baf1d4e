"""Dresses the widgets in a Theme."""

from dataclasses import asdict
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from danet.runtime.resources import RESOURCES

from ..state.theme import DARK, LIGHT, THEMES, Theme

_LOOK = RESOURCES / "look"
# Icons keep these very objects and read them at each paint, so they follow the theme.
_INKS = {name: QColor() for name in ("text", "faint", "accent", "on_accent", "warning", "bad")}


def icon(name: str, ink: str = "text", rotated: int = 0) -> QIcon:
    """A Material Design icon."""
    on = _INKS["accent" if ink == "text" else ink]
    return qtawesome.icon(
        f"mdi6.{name}",
        color=_INKS[ink],
        color_on=on,
        color_on_active=on,
        color_disabled=_INKS["faint"],
        scale_factor=1.1,
        rotated=rotated,
    )


def program_icon() -> QIcon:
    return QIcon(str(_LOOK / "icon.svg"))


def theme_named(name: str) -> Theme:
    """Any name but a theme's follows the system."""
    dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return THEMES.get(name, DARK if dark else LIGHT)


def mix(first: str, second: str, share: float) -> str:
    """`first` with a `share` of `second`."""
    pairs = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def apply_theme(theme: Theme) -> None:
    colors = asdict(theme) | {
        "faint": mix(theme.muted, theme.panel, 0.45),
        "hover": mix(theme.panel, theme.text, 0.08),
        "tint": mix(theme.panel, theme.accent, 0.16),
        "accent_hover": mix(theme.accent, theme.text, 0.15),
        "warning_tint": mix(theme.panel, theme.warning, 0.14),
        "bad_tint": mix(theme.panel, theme.bad, 0.14),
        "stripe": mix(theme.panel, theme.text, 0.03),
    }
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.property("theme") == theme.name:
        return
    application.setProperty("theme", theme.name)
    for name, ink in _INKS.items():
        ink.setRgba(QColor(colors[name]).rgba())
    application.setStyle("Fusion")
    application.setPalette(_palette(colors))
    sheet = Template((_LOOK / "studio.qss").read_text("utf-8"))
    application.setStyleSheet(sheet.substitute(colors, look=_LOOK.as_posix()))


def _palette(colors: dict[str, str]) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors["control"]), QColor(colors["panel"]))
    texts = (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)
    for name, roles in {
        "text": texts,
        "control": (role.Base, role.ToolTipBase),
        "stripe": (role.AlternateBase,),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Link, role.Accent),
        "on_accent": (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colors[name]))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colors["faint"]))
    return palette
