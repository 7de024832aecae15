"""The list of gestures and keys, the manual, and the About box."""

from __future__ import annotations

import html
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLabel, QTextBrowser

from pgmstudio.formats.examples import RESOURCES
from pgmstudio.gui.dialogs.reader import MANUAL, Reader, manual_pages
from pgmstudio.gui.widgets import boxed, column, configure, label, row, scale_font
from pgmstudio.version import __version__

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow

GESTURES = {
    "Add a node": "Double-click the canvas, or drag from the palette",
    "Draw an arrow": "Drag from a node’s rim; let go on empty space for a new child",
    "A hidden common cause": "Shift-drag from a node’s rim to another node",
    "An arrow to the next slice": "Ctrl-drag from a rim; drag out and back for a loop; or drag from a ghost",
    "Join or leave a plate": "Drag the node in or out; the same for the time region",
    "Move or resize a plate": "Drag its edge or caption; drag a corner",
    "Bend an arrow": "Drag it",
    "Observe or retract": "Click a state, or press 1 to 9 on a selected node; 0 retracts",
    "Observe a number": "Click the density on its card, and type",
    "Exclude a state": "Shift-click it",
    "Intervene": "Alt-click a state, or Ctrl+Shift-click",
    "Select": "Click a node’s title, or drag a box; Shift adds",
    "Select the next node": "Ctrl or Alt with an arrow key; Shift adds",
    "Nudge": "Arrow keys; Shift for ten times as far",
    "Zoom": "Scroll, or pinch",
    "Pan": "Drag with Space or the middle button; two fingers; arrow keys with nothing selected",
    "Open or collapse a group": "Double-click its box or its title; Enter and Shift+Enter",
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
    page.setAccessibleName(dialog.windowTitle())
    page.document().setDocumentMargin(18)
    page.setHtml(table("On the canvas", GESTURES) + table("Commands", keys))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(page))
    dialog.resize(700, 560)
    dialog.show()


def show_manual(window: MainWindow) -> None:
    Reader(window, "Manual", manual_pages()).show()


def licence_pages() -> dict[str, Path]:
    """Only an installed program bundles others' code, and so has their licences."""
    bundled = sorted((RESOURCES / "licences").glob("*.txt"), key=lambda path: path.stem.casefold())
    ours_first = sorted(bundled, key=lambda path: not path.stem.startswith("PGM Studio"))
    return {path.stem: path for path in ours_first} or {"PGM Studio": MANUAL / "LICENSE"}


def show_about(window: MainWindow) -> None:
    logo, title = QLabel(), label(f"PGM Studio {__version__}")
    logo.setPixmap(window.windowIcon().pixmap(56))
    scale_font(title, 1.5)
    terms = (
        f"Free software under the MIT licence. It never uses the network. It is built on Qt {qVersion()} and PySide6, "
        "© The Qt Company and others, under the LGPL 3; you may replace those libraries."
    )
    heading = row(logo, column(title, label(terms, "muted", True), spacing=2), margin=16, spacing=14)
    heading.setStretch(1, 1)
    Reader(window, "About PGM Studio", licence_pages(), boxed(heading, "strip")).show()
