"""Small makers of widgets, so that all parts of the window look alike and users' text stays text."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSizePolicy,
    QSpinBox,
    QTableWidget,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from pgmstudio.gui import theme

Box = TypeVar("Box", bound=QBoxLayout)
Object = TypeVar("Object", bound=QObject)
Part = QWidget | QLayout | None
"""None stands for a stretch."""


def configure(target: Object, **properties: object) -> Object:
    """Set Qt properties by name. Constructors take them too, but PySide's type stubs lack the inherited ones."""
    for name, value in properties.items():
        getattr(target, f"set{name[0].upper()}{name[1:]}")(value)
    return target


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    return made


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def scale_font(widget: QWidget, factor: float, bold: bool = True) -> None:
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setWeight(font.Weight.DemiBold if bold else font.Weight.Normal)
    widget.setFont(font)


def tooltip(text: str) -> str:
    """Qt reads a tooltip as HTML if it looks like HTML."""
    return f'<div style="white-space: pre-wrap">{html.escape(text)}</div>' if text else ""


def menu_text(text: str) -> str:
    """In menus, tabs and buttons, an ampersand would mark a shortcut."""
    return " ".join(text.split())[:80].replace("&", "&&")


def tool_button(icon: str, title: str, run: Callable[[], object] | None = None, text: str = "") -> QToolButton:
    button = QToolButton()
    if icon:
        button.setIcon(theme.icon(icon))
    button.setIconSize(QSize(17, 17))
    button.setToolTip(title)
    button.setAccessibleName(title)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if text:
        button.setText(text)
        style = Qt.ToolButtonStyle
        button.setToolButtonStyle(style.ToolButtonTextBesideIcon if icon else style.ToolButtonTextOnly)
    if run is not None:
        button.clicked.connect(lambda: run())
    return button


def end_hover(button: QWidget) -> None:
    """Qt does not tell a button that the pointer left it while a popup was open."""
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    button.update()


def with_menu(button: QToolButton, menu: QMenu) -> QToolButton:
    """A button with words also gets a chevron."""
    menu.aboutToHide.connect(lambda: end_hover(button))
    button.setProperty("role", "menu" if button.text() else "")
    return configure(button, menu=menu, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)


def passing_menu(parent: QWidget) -> QMenu:
    """One that is shown once, and deletes itself."""
    menu = QMenu(parent)
    menu.aboutToHide.connect(menu.deleteLater)
    return menu


def spinner(name: str, low: int, high: int, value: int, prefix: str = "", suffix: str = "") -> QSpinBox:
    made = QSpinBox(minimum=low, maximum=high, value=value, prefix=prefix, suffix=suffix)
    configure(made, accessibleName=name, toolTip=name, buttonSymbols=QSpinBox.ButtonSymbols.NoButtons)
    return configure(made, keyboardTracking=False, groupSeparatorShown=not prefix)


def seed_spinner() -> QSpinBox:
    return configure(spinner("The same seed gives the same result", 0, 2**31 - 1, 0, "seed "), maximumWidth=76)


def chooser(name: str, options: Mapping[str, object]) -> QComboBox:
    """Each text stands for a value, which `currentData` gives."""
    made = configure(QComboBox(), accessibleName=name, toolTip=name)
    for text, value in options.items():
        made.addItem(text, value)
    return made


def on_trigger(action: QAction, run: Callable[[], object]) -> QAction:
    action.triggered.connect(lambda: run())
    return action


def step_on_enter(table: QTableWidget) -> None:
    """Enter goes on to the cell below, as in the table editor."""

    def step(_: QWidget, hint: object) -> None:
        if hint == table.itemDelegate().EndEditHint.SubmitModelCache:
            table.setCurrentCell(min(table.currentRow() + 1, table.rowCount() - 1), table.currentColumn())

    table.itemDelegate().closeEditor.connect(step)


def row(*parts: Part, margin: int = 0, spacing: int = theme.SPACE // 2) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = theme.SPACE // 2) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def boxed(layout: QLayout, role: str = "") -> QWidget:
    widget = QWidget()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def centred(*widgets: QWidget) -> QWidget:
    """One below the other, in the middle of an empty dock."""
    return boxed(column(None, *(row(None, widget, None) for widget in widgets), None, spacing=8))


def _filled(box: Box, parts: tuple[Part, ...], margin: int, spacing: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part, isinstance(part, ElidedLabel) and isinstance(box, QHBoxLayout))
    return box


class ElidedLabel(QLabel):
    """One line that gives way, instead of making the window wider."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def say(self, text: str, role: str | None = None) -> None:
        """With all of the text as its tooltip."""
        self.setText(text)
        self.setToolTip(tooltip(text))
        if role is not None:
            set_role(self, role)

    def event(self, event: QEvent) -> bool:
        """What was cut off can be read in a tooltip."""
        if isinstance(event, QHelpEvent) and not self.toolTip() and self.sizeHint().width() > self.width():
            QToolTip.showText(event.globalPos(), tooltip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


def text_of(field: QLineEdit | QPlainTextEdit) -> str:
    return field.text() if isinstance(field, QLineEdit) else field.toPlainText()
