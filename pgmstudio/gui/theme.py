"""The one palette and spacing scale, in light and dark."""

from dataclasses import dataclass, fields
from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from pgmstudio.formats.examples import RESOURCES

SPACE = 8
ROW_HEIGHT = 26


@dataclass(frozen=True, eq=False)
class Theme:
    window: QColor
    panel: QColor
    canvas: QColor
    card: QColor
    track: QColor
    border: QColor
    line: QColor
    muted: QColor
    text: QColor
    accent: QColor
    on_accent: QColor
    tint: QColor
    bar: QColor
    shade: QColor
    forced: QColor
    good: QColor
    warning: QColor
    danger: QColor


def _theme(colors: str) -> Theme:
    return Theme(*(QColor(f"#{color}") for color in colors.split()))


#               window panel  canvas card   track  border line   muted  text
#               accent on it  tint   bar    shade  forced good   warn   danger
LIGHT = _theme("f3f4f7 ffffff f9fafc ffffff eff2f6 d8dce4 7b8597 5f6a7d 1b2230 "
               "2563eb ffffff e3ecfd b7cffb c5cbd6 7c3aed 15803d b45309 d02b27")  # fmt: skip
DARK = _theme("1b1e24 23272f 16181d 282d37 191c23 39404d 8590a3 9ba5b6 e7eaf0 "
              "74a5ff 0d1526 2a3956 39588f 566073 b794ff 5fd08a f0b35a ff7b76")  # fmt: skip

NODE_COLORS = {
    "Red": "#ef4444",
    "Orange": "#f97316",
    "Yellow": "#eab308",
    "Green": "#22c55e",
    "Teal": "#14b8a6",
    "Blue": "#3b82f6",
    "Purple": "#a855f7",
    "Grey": "#8b95a7",
}


_current = [LIGHT]
_ICON_COLORS = {field.name: QColor(getattr(LIGHT, field.name)) for field in fields(Theme)}
"""Icons hold these very objects, so changing them recolours every icon."""


def current() -> Theme:
    return _current[0]


def mix(base: QColor, other: QColor, share: float) -> QColor:
    pairs = (base.red(), other.red()), (base.green(), other.green()), (base.blue(), other.blue())
    red, green, blue = (round(a + share * (b - a)) for a, b in pairs)
    return QColor(red, green, blue)


def icon(name: str, color: str | None = None) -> QIcon:
    """A vector icon in the text's colour, or in one of the theme's. It follows a change of theme."""
    made: QIcon = qtawesome.icon(
        f"mdi6.{name}", color=_ICON_COLORS[color or "text"], color_disabled=_ICON_COLORS["shade"]
    )
    return made


def quick_icon(name: str, color: str) -> QIcon:
    """For long lists: drawn once for the present theme, where an ordinary icon calls into Python at each paint."""
    return _rendered(name, color, current())


@cache
def _rendered(name: str, color: str, theme: Theme) -> QIcon:
    made = QIcon()
    for size in (16, 24, 32, 48):
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
            made.addPixmap(icon(name, color).pixmap(QSize(size, size), 1), mode)
    return made


def apply(choice: str) -> None:
    """`choice` is light, dark or system."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = _current[0] = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    palette, role = QPalette(theme.card, theme.window), QPalette.ColorRole
    for color, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.panel, (role.Base, role.ToolTipBase)),
        (theme.track, (role.AlternateBase,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
        (mix(theme.line, theme.muted, 0.6), (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, color)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.line)
    app.setPalette(palette)
    palette.setColor(role.Button, theme.muted if theme is DARK else theme.card)  # or a dark handle would vanish
    app.setPalette(palette, "QSlider")  # type: ignore[arg-type]
    for name, color in _ICON_COLORS.items():
        color.setRgba(getattr(theme, name).rgba())
    colors = {field.name: getattr(theme, field.name).name() for field in fields(theme)}
    app.setStyleSheet(
        Template((RESOURCES / "style.qss").read_text(encoding="utf-8")).substitute(
            colors, resources=RESOURCES.as_posix(), hover=mix(theme.window, theme.text, 0.06).name()
        )
    )
