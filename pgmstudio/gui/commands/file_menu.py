"""The File menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from pgmstudio.formats.files import PROJECT, WRITTEN, Format
from pgmstudio.gui import printing
from pgmstudio.gui.commands.record import Command, Menu, Standard, always, has_nodes
from pgmstudio.gui.dialogs.export_figure import ExportFigure
from pgmstudio.gui.dialogs.report import ExportReport
from pgmstudio.gui.docks.cases.dock import CaseTable
from pgmstudio.gui.docks.results import Results
from pgmstudio.gui.widgets import menu_text, on_trigger

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def fill_recent(window: MainWindow, menu: QMenu) -> None:
    menu.clear()
    for path in window.workspace.settings.recent:
        on_trigger(menu.addAction(menu_text(f"{path.name} — {path.parent}")), partial(window.storage.open, path))
    if menu.isEmpty():
        menu.addAction("No recent files").setEnabled(False)


def _export(chosen: Format) -> Command:
    title = f"{chosen.title} ({chosen.extensions[0]})…"
    return Command(
        f"export{chosen.key}{chosen.extensions[0]}",
        title,
        lambda w: w.storage.export(w.document, chosen),
        enabled=has_nodes,
    )


FILE = Menu(
    "&File",
    [
        Command("new", "New project", lambda w: w.storage.new(), (Standard.New,), "file-plus-outline", always),
        Command(
            "open", "Open…", lambda w: w.storage.choose_and_open(), (Standard.Open,), "folder-open-outline", always
        ),
        Menu("Open recent", []),
        Command("gallery", "Examples", lambda w: w.workspace.switch_to(None), (), "view-grid-outline", always),
        None,
        Command(
            "save", "Save", lambda w: w.storage.save(w.document, wait=False), (Standard.Save,), "content-save-outline"
        ),
        Command("save-as", "Save as…", lambda w: w.storage.save_as(w.document, wait=False), ("Ctrl+Shift+S",)),
        Menu(
            "Export",
            [
                *(_export(each) for each in WRITTEN if each is not PROJECT),
                Command("save-results", "Results (.csv)…", lambda w: w.docks[Results].save(), enabled=has_nodes),
            ],
        ),
        Command(
            "export-figure",
            "Export figure…",
            lambda w: ExportFigure(w, w.workspace, w.document).open(),
            ("Ctrl+Shift+X",),
            "file-image-outline",
            has_nodes,
        ),
        Command(
            "export-report",
            "Export report…",
            lambda w: ExportReport(w, w.workspace, w.document, w.docks[CaseTable].targets.names).open(),
            (),
            "file-document-outline",
            has_nodes,
        ),
        Command(
            "print",
            "Print…",
            lambda w: printing.ask_and_print(w, w.workspace, w.document),
            (Standard.Print,),
            "printer-outline",
            has_nodes,
        ),
        None,
        Command("close", "Close project", lambda w: w.storage.close(w.document), ("Ctrl+W", Standard.Close)),
        Command("quit", "Quit", lambda w: w.close(), ("Ctrl+Q",), enabled=always),
    ],
)
