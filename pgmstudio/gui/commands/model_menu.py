"""The Model menu, for nodes, arrows and tables, and the Evidence menu."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pgmstudio.engine.memory import budget, default_budget, format_bytes
from pgmstudio.figure.layout import with_detour
from pgmstudio.graph.dag import Dag
from pgmstudio.gui.canvas.stock import STOCK, vacant_spot
from pgmstudio.gui.commands.kind_commands import KIND_COMMANDS
from pgmstudio.gui.commands.record import Command, Menu, always, has_document, has_one_node
from pgmstudio.gui.commands.repeat_menu import SHADE
from pgmstudio.gui.dialogs.finding import ask_for_finding
from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.dialogs.prompts import ask_for_text
from pgmstudio.gui.dialogs.shape import ShapeDialog
from pgmstudio.gui.docks.case_bar import ask_to_save_case
from pgmstudio.gui.docks.independence.graphs import reverse_selected
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.looks import Selection, arrow_text, head_count

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def add_stock(window: MainWindow, title: str) -> None:
    STOCK[title].add(window.canvas, vacant_spot(window.canvas))


def _add_child(window: MainWindow) -> None:
    canvas, parent = window.canvas, window.node
    outline = canvas.diagram.nodes[parent]
    canvas.editor.add_node(vacant_spot(canvas, (outline.x, outline.y + outline.height + 60)), parent=parent)


def _add_arrow(window: MainWindow, two_headed: bool) -> None:
    document, source = window.document, window.node
    dag = Dag.within_slices(document.model.variables)
    reasons = dict.fromkeys(dag.with_ancestors([source]), "would make a cycle")
    reasons.update(dict.fromkeys(dag.children[source], "is already a child"))
    if two_headed:
        reasons = dict.fromkeys(document.model.variables[source].confounded_with, "already shares one")

    def add(model: Model, target: str) -> Model:
        if two_headed:
            return edits.add_two_headed(model, source, target)
        return with_detour(edits.add_arrow(model, source, target), window.canvas.diagram, (source, target))

    def connect(target: str) -> None:
        if document.edit("Add arrow", lambda model: add(model, target)):
            window.workspace.reveal(Selection(nodes=(target,)))

    others = [name for name in document.model.variables if name != source]
    entries = [
        Entry(name, reasons.get(name, ""), None if name in reasons else partial(connect, name)) for name in others
    ]
    Picker(window, f"Hidden common cause of {source} and…" if two_headed else f"Arrow from {source} to…", entries)


def _select_arrow(window: MainWindow) -> None:
    name = window.document.node
    arrows = [arrow for arrow in window.document.model.all_arrows if name is None or name in arrow]
    Picker(
        window,
        "Select an arrow",
        [Entry(arrow_text(a), "", partial(window.workspace.reveal, Selection(arrows=(a,)))) for a in arrows],
    )


def _rename(window: MainWindow) -> None:
    if window.document.node is not None:
        window.canvas.editor.rename(window.node)
    elif window.document.selection.notes:
        window.canvas.editor.edit_note(window.document.selection.notes[0])
    else:
        window.canvas.editor.rename_plate(window.document.selection.regions[0])


def _has_name(window: MainWindow) -> bool:
    selection = window.document.selection if has_document(window) else Selection()
    return 1 in (len(selection.nodes), len(selection.notes)) or (len(selection.regions) == 1 and all(selection.regions))


def _for_each_node(title: str, change: partial[Model], applies: Callable[[Model, str], bool]) -> Command:
    def run(window: MainWindow) -> None:
        def change_all(model: Model) -> Model:
            for name in window.document.selection.nodes:
                model = change(model, name)
            return model

        window.document.edit(title, change_all)

    def enabled(window: MainWindow) -> bool:
        return has_document(window) and any(applies(window.document.model, n) for n in window.document.selection.nodes)

    return Command(title.lower().replace(" ", "-"), title, run, enabled=enabled)


def _on_table(name: str, title: str, method: str) -> Command:
    return Command(name, title, lambda w: getattr(w.docks.bring_up(TableEditor), method)(), enabled=_has_table)


def _has_table(window: MainWindow) -> bool:
    return has_one_node(window) and window.document.model.variables[window.node].distribution is not None


def _set_budget(window: MainWindow) -> None:
    settings = window.workspace.settings
    prompt = (
        "The most memory for one exact answer, such as 4 GB.\nLeave it empty for half of this computer’s: "
        f"{format_bytes(default_budget())}."
    )
    text = ask_for_text(window, "Memory budget", prompt, format_bytes(settings.memory) if settings.memory else "")
    if text is not None:
        text += " GB" * text.strip()[-1:].isdigit()
        settings.set("memory", str(budget(text)) if text.strip() else "")
        window.answers.recompute()


def _has_one_arrow(window: MainWindow, two_headed: bool) -> bool:
    arrows = window.document.selection.arrows if has_document(window) else ()
    return len(arrows) == 1 and head_count(arrows[0]) == 1 + two_headed


def _reveal_cause(window: MainWindow) -> None:
    arrow = window.document.selection.arrows[0]
    spot = vacant_spot(window.canvas, window.canvas.diagram.arrows[arrow].control)
    window.document.edit("Make the cause a node", lambda model: edits.reveal_hidden_cause(model, *arrow, spot))


MODEL = Menu(
    "&Model",
    [
        Command("add-node", "Add node", lambda w: add_stock(w, "Node"), ("N",), "circle-outline", on_canvas=True),
        Command("add-child", "Add child", _add_child, ("C",), enabled=has_one_node, on_canvas=True),
        Command(
            "add-arrow",
            "Add arrow to…",
            lambda w: _add_arrow(w, False),
            ("A",),
            "arrow-top-right",
            has_one_node,
            on_canvas=True,
        ),
        Command(
            "add-two-headed",
            "Add hidden cause with…",
            lambda w: _add_arrow(w, True),
            ("H",),
            "arrow-top-right-bottom-left",
            has_one_node,
            on_canvas=True,
        ),
        Command("add-note", "Add note", lambda w: add_stock(w, "Note"), ("T",), "note-text-outline", on_canvas=True),
        Command(
            "insert-shape", "Insert textbook shape…", lambda w: ShapeDialog(w, w.workspace).open(), (), "shape-outline"
        ),
        None,
        Command("select-arrow", "Select arrow…", _select_arrow, ("Shift+A",), on_canvas=True),
        Command(
            "reverse",
            "Reverse arrow",
            lambda w: reverse_selected(w.document),
            ("R",),
            "swap-horizontal",
            lambda w: _has_one_arrow(w, False),
            on_canvas=True,
        ),
        Command(
            "reveal-cause", "Make the hidden cause a node", _reveal_cause, enabled=lambda w: _has_one_arrow(w, True)
        ),
        Command("rename", "Rename", _rename, ("F2",), "pencil-outline", _has_name, on_canvas=True),
        None,
        Command(
            "edit-table",
            "Edit table",
            lambda w: w.docks.bring_up(TableEditor),
            ("P",),
            "table",
            has_one_node,
            on_canvas=True,
        ),
        Menu(
            "Table",
            [
                _on_table("normalise", "Normalise", "normalise"),
                _on_table("uniform", "Uniform", "make_uniform"),
                _on_table("random", "Random", "make_random"),
                _on_table("fill", "Fill…", "fill"),
                _on_table("accept", "Accept placeholders", "accept"),
                _on_table("transpose", "Swap rows and columns", "transpose"),
                None,
                _for_each_node(
                    "Remove table", partial(edits.remove_table), lambda m, n: m.variables[n].distribution is not None
                ),
            ],
        ),
        *KIND_COMMANDS,
        None,
        Command("recompute", "Recompute", lambda w: w.answers.recompute(), ("F5",)),
        Command("memory", "Memory budget…", _set_budget, enabled=always),
    ],
)

EVIDENCE = Menu(
    "Ev&idence",
    [
        Command(
            "finding",
            "Enter finding…",
            lambda w: ask_for_finding(w, w.document, w.node),
            ("E",),
            "eye-outline",
            has_one_node,
            on_canvas=True,
        ),
        _for_each_node("Retract finding", partial(edits.set_finding, finding=None), lambda m, n: n in m.evidence),
        SHADE,
        None,
        Command("save-case", "Save findings as a case…", lambda w: ask_to_save_case(w, w.document)),
        Command(
            "clear-evidence",
            "Clear all evidence",
            lambda w: w.document.edit_project("Clear evidence", edits.clear_evidence),
            ("Ctrl+Shift+E",),
            "eraser",
            lambda w: has_document(w) and w.document.model.evidence,
        ),
    ],
)
