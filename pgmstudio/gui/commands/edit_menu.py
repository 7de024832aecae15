"""The Edit menu. Cut, copy, paste and delete go to the dock that has the focus, or else to the diagram."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.groups import count_text
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.spacing import switch_view
from pgmstudio.formats.files import DAGITTY
from pgmstudio.gui import analyses, clipboard, figure_jobs, picture
from pgmstudio.gui.commands.group_commands import has_parts
from pgmstudio.gui.commands.record import Command, Menu, Standard, always, has_document, has_nodes
from pgmstudio.gui.commands.repeat_menu import instance_values
from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.docks.factorisation.dock import Factorisation
from pgmstudio.gui.docks.outline import Outline
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.results import Results
from pgmstudio.gui.document import Document
from pgmstudio.gui.workers import Job
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.parts import Clipping, everything, missing_parents
from pgmstudio.model.edits.regions import place_region
from pgmstudio.model.errors import PGMError, listed
from pgmstudio.model.grouping import hiding_of, title_of, with_contents
from pgmstudio.model.looks import Selection

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow

Run = Callable[["MainWindow"], object]
PASTE_STEP = 32


def _routed(verb: str, on_diagram: Run) -> Run:
    def run(window: MainWindow) -> None:
        widget = QApplication.focusWidget()
        while widget is not None and not isinstance(widget, Outline):
            if callable(getattr(widget, verb, None)):  # a page may call its button so
                getattr(widget, verb)()
                return
            if isinstance(widget, Panel):
                return  # a key pressed in a dock must not delete a node
            widget = widget.parentWidget()
        on_diagram(window)

    return run


def _selected_part(window: MainWindow) -> Clipping:
    model, selection = window.document.model, window.document.selection
    inside = Selection(tuple(name for region in selection.regions for name in model.members(region)))
    held = set(with_contents(model.looks, selection).nodes)
    for plate in model.plates.keys() & hiding_of(model).regions:
        if held.issuperset(model.members(plate)):  # with its frame it is pasted as a plate of its own
            model = place_region(model, plate, Diagram(model).regions[plate].bounds)
            inside |= Selection(regions=(plate,))
    return edits.extract(model, selection | inside, window.document.priors)


def _copy(window: MainWindow) -> None:
    if has_parts(1)(window) or window.document.selection.regions:
        clipboard.put_clipping(_selected_part(window), window.workspace.analyses)


def _delete(window: MainWindow, title: str = "Delete") -> None:
    document = window.document
    looks, box_of = document.model.looks, hiding_of(document.drawn).box_of
    unseen = [member for member in with_contents(looks, document.selection).members if member in box_of]
    if document.edit(title, lambda model: edits.remove(model, document.selection, document.priors)) and unseen:
        boxes = listed([title_of(looks, box) for box in dict.fromkeys(box_of[member] for member in unseen)], 4)
        document.noticed.emit(f"This removes {count_text(unseen)} inside {boxes}. Undo brings that back.")


def _cut(window: MainWindow) -> None:
    _copy(window)
    _delete(window, "Cut")


def _travel(window: MainWindow, step: Callable[[Document], object]) -> None:
    """Undo or redo. A diagram that was all in view stays so."""
    window.banner.hide()  # it told of another step
    canvas = window.canvas
    was_in_view = canvas.shows_all()
    step(window.document)
    if was_in_view and not canvas.shows_all():
        canvas.fit()


def _paste(window: MainWindow) -> None:
    document, workspace, undos = window.document, window.workspace, window.document.history.undos

    def take(result: tuple[Model, list[str]] | PGMError) -> None:
        if isinstance(result, PGMError):
            workspace.failed.emit(f"The DAGitty text cannot be pasted: {result}")
        elif document.is_undone_since(undos):
            workspace.hinted.emit("The paste was dropped, because a step was undone meanwhile.")
        elif document is workspace.current:
            workspace.settling.emit()
            part, losses = result
            if document.model.variables or document.model.looks.notes:
                insert(window, Clipping(switch_view(part, document.model.looks.view)), "Paste")
            elif document.edit(
                "Paste", lambda model: replace(model, variables=part.variables, marks=part.marks, looks=part.looks)
            ):
                window.canvas.fit()
            if losses:
                workspace.noticed.emit("\n".join(losses))

    if (clipping := clipboard.take_clipping()) is not None:
        insert(window, clipping, "Paste")
    elif re.search(DAGITTY.signature, text := clipboard.text().replace("\r\n", "\n")):
        workspace.long_jobs.submit(Job("Pasting", analyses.dagitty_for_display, (text,), take))
    elif document.project.variables.in_plates and "\n" in text.strip():
        instance_values(window).paste_table(next(iter(document.selection.regions), None))
    else:
        workspace.hinted.emit(
            "The clipboard holds neither nodes nor DAGitty text. To paste numbers, click a cell first."
        )


def _copy_dagitty(window: MainWindow) -> None:
    data, losses = DAGITTY.write(window.document.model)
    clipboard.put_text(data.decode())
    window.workspace.hinted.emit(" ".join(["Copied the graph as DAGitty text.", *losses]))


def insert(window: MainWindow, clipping: Clipping, title: str) -> None:
    """Where it was if that is in view, or else in the middle; moved right until it covers no node."""
    window.document.look_round(None)
    part = edits.looks.with_looks(clipping.model, view=window.document.model.looks.view)
    canvas, shapes = window.canvas, Shown(part, has_arrows=bool(part.variables.in_time))
    if (bounds := shapes.bounds(everything(clipping.model) - Selection(clipping.stubs))) is None:
        return
    dx = dy = 0.0
    if not any(layer.touching(canvas.visible()) for layer in (shapes.nodes, shapes.notes, shapes.boxes)):
        dx, dy = (canvas.centre()[0] - (bounds[0] + bounds[2]) / 2, canvas.centre()[1] - (bounds[1] + bounds[3]) / 2)
    layers = canvas.diagram.nodes, canvas.diagram.notes, canvas.diagram.boxes
    while covered := [
        layer.bounds[row, 2]
        for layer in layers
        for row in layer.rows_touching((bounds[0] + dx, bounds[1] + dy, bounds[2] + dx, bounds[3] + dy))
    ]:
        dx = float(max(covered)) + PASTE_STEP - bounds[0]
    missing = missing_parents(window.document.committed, clipping)
    try:
        joined, added = edits.paste(window.document.committed, clipping, (round(dx), round(dy)))
    except PGMError as error:
        window.workspace.failed.emit(str(error))
        return
    if not window.document.edit(title, lambda _: joined):
        return
    window.workspace.reveal(hiding_of(joined).seen(added))
    if missing:
        has_formulas = any(own.mentions for name in added.nodes if (own := joined.variables[name].distribution))
        window.workspace.noticed.emit(
            f"This project lacks {listed(missing)}, so the pasted tables are averaged over that."
            + " Formulas that name it are kept, and wait until you put them right." * has_formulas
        )


def _copy_picture(window: MainWindow) -> None:
    is_whole = not picture.is_about_selection(window.document, window.workspace.emphasis)
    subject = picture.shown_subject(window.document, window.workspace.emphasis, is_whole)
    figure_jobs.copy(window.workspace, f"Copied the {'diagram' if is_whole else 'selection'} as a picture.", subject)


def _find(window: MainWindow) -> None:
    def go(name: str) -> None:
        window.workspace.reveal(Selection(nodes=(name,)))
        window.canvas.setFocus()

    variables = window.document.model.variables.values()
    entries = [Entry(v.name, v.label or ", ".join(v.states[:8]), partial(go, v.name)) for v in variables]
    Picker(window, "Find a node", entries)


EDIT = Menu(
    "&Edit",
    [
        Command(
            "undo",
            "Undo",
            lambda w: _travel(w, Document.undo),
            (Standard.Undo,),
            "undo",
            lambda w: has_document(w) and (w.document.history.done or w.document.proposal),
        ),
        Command(
            "redo",
            "Redo",
            lambda w: _travel(w, Document.redo),
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            "redo",
            lambda w: has_document(w) and w.document.history.undone,
        ),
        None,
        Command("cut", "Cut", _routed("cut", _cut), (Standard.Cut,), "content-cut"),
        Command("copy", "Copy", _routed("copy", _copy), (Standard.Copy,), "content-copy"),
        Command("paste", "Paste", _routed("paste", _paste), (Standard.Paste,), "content-paste"),
        Command(
            "duplicate",
            "Duplicate",
            lambda w: insert(w, _selected_part(w), "Duplicate"),
            ("Ctrl+D",),
            "content-duplicate",
            has_parts(1),
        ),
        Command("delete", "Delete", _routed("delete", _delete), ("Del", "Backspace"), "trash-can-outline"),
        Command(
            "select-all",
            "Select all",
            _routed("select_all", lambda w: w.document.select(everything(w.document.drawn))),
            (Standard.SelectAll,),
        ),
        None,
        Command(
            "copy-picture", "Copy diagram as picture", _copy_picture, ("Ctrl+Shift+C",), "image-outline", has_nodes
        ),
        Command("copy-dagitty", "Copy as DAGitty text", _copy_dagitty, enabled=has_nodes),
        Command(
            "copy-latex",
            "Copy factorisation as LaTeX",
            lambda w: w.docks[Factorisation].copy_latex(),
            enabled=has_nodes,
        ),
        Command("copy-results", "Copy results", lambda w: w.docks[Results].copy(), enabled=has_nodes),
        None,
        Command("find", "Find node…", _find, (Standard.Find,), "magnify", has_nodes),
        Command(
            "commands",
            "Command palette…",
            lambda w: Picker(w, "Type a command", w.commands.entries()),
            ("Ctrl+K", "Ctrl+Shift+P"),
            "console-line",
            always,
        ),
    ],
)
