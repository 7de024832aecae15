"""A message below the canvas. It interrupts and covers nothing, and stays until it is closed or outdated."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from pgmstudio.gui import clipboard, theme
from pgmstudio.gui.widgets import column, label, row, tool_button

MOST_LINES = 6


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.message = ""
        self._is_error = False
        self._about: object = None
        self._icon, self._text = QLabel(), label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        copy = tool_button("content-copy", "Copy the whole message", lambda: clipboard.put_text(self.message))
        layout = row(
            self._icon,
            self._text,
            column(row(copy, tool_button("close", "Close", self.hide), spacing=0), None),
            spacing=10,
        )
        layout.setContentsMargins(12, 8, 6, 8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.hide()

    def show_error(self, message: str) -> None:
        self._show(message, True)

    def show_notice(self, message: str, about: object = None) -> None:
        self._show(message, False, about)

    def hide_outdated(self, present: object) -> None:
        if self._about is not None and self._about is not present:
            self._about = None
            self.hide()

    def hide_error(self) -> None:
        if self._is_error:
            self.hide()

    def _show(self, message: str, is_error: bool, about: object = None) -> None:
        self._about = about
        self.message, self._is_error, lines = message, is_error, [line[:500] for line in message.splitlines()]
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = [f"… and {len(lines) - MOST_LINES + 1} more. Copy the message to read them all."]
        self._text.setText("\n".join(lines))
        icon = theme.icon("alert", "danger") if is_error else theme.icon("information-outline", "accent")
        self._icon.setPixmap(icon.pixmap(20))
        self.show()
