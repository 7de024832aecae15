"""The list of gestures and keys, and the About box."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser

from pgmstudio.gui.widgets import column, configure
from pgmstudio.version import __version__

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow

GESTURES = {
    "Add a node": "Double-click the canvas, or drag from the palette",
    "Draw an arrow": "Drag from a node’s rim; let go on empty space for a new child",
    "A hidden common cause": "Shift-drag from a node’s rim to another node",
    "Bend an arrow": "Drag it",
    "Observe or retract": "Click a state, or press 1 to 9 on a selected node; 0 retracts",
    "Observe a number": "Click the density on its card, and type",
    "Exclude a state": "Shift-click it",
    "Intervene": "Alt-click a state",
    "Select": "Click a node’s title, or drag a box; Shift adds",
    "Select the next node": "Ctrl or Alt with an arrow key; Shift adds",
    "Nudge": "Arrow keys; Shift for ten times as far",
    "Zoom": "Scroll, or pinch",
    "Pan": "Drag with Space or the middle button; two fingers; arrow keys with nothing selected",
    "Cancel a drag": "Escape",
}


def show_keys(window: MainWindow) -> None:
    def table(title: str, rows: dict[str, str]) -> str:
        cells = "".join(
            f"<tr><td width='190'>{html.escape(a)}</td><td>{html.escape(b)}</td></tr>" for a, b in rows.items()
        )
        return f"<h3>{title}</h3><table cellpadding='3'>{cells}</table>"

    commands, native = window.commands, QKeySequence.SequenceFormat.NativeText
    keys = {
        c.title.rstrip("…"): commands.actions[name].shortcut().toString(native)
        for name, c in commands.commands.items()
        if c.keys
    }
    dialog, page = configure(QDialog(window), windowTitle="Mouse and keyboard"), QTextBrowser()
    page.document().setDocumentMargin(18)
    page.setHtml(table("On the canvas", GESTURES) + table("Commands", keys))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(page))
    dialog.resize(700, 560)
    dialog.show()


def show_about(window: MainWindow) -> None:
    text = (
        f"<h3>PGM Studio {__version__}</h3><p>Free software under the MIT licence.</p><p>It uses Qt {qVersion()} "
        "under the LGPL 3.</p>"
    )
    QMessageBox.about(window, "About PGM Studio", text)
