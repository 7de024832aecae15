"""The Model menu's commands for kinds of node, ties and potentials."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pgmstudio.gui.commands.record import Command, Condition, Menu, has_document, has_one_node
from pgmstudio.gui.dialogs.numbers import ask_for_state_numbers, ask_to_discretise
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.gui.kinds import KINDS, kind_of, with_kind
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.edits.fields import remove_potentials
from pgmstudio.model.variable import Variable

if TYPE_CHECKING:
    from pgmstudio.gui.main_window import MainWindow


def _node_is(test: Callable[[Variable], object]) -> Condition:
    return lambda w: has_one_node(w) and test(w.document.model.variables[w.node])


def _has_several(window: MainWindow) -> bool:
    return has_document(window) and len(window.document.selection.nodes) > 1


def _edit(title: str, change: Callable[[Model, tuple[str, ...]], Model], enabled: Condition) -> Command:
    def run(window: MainWindow) -> None:
        if window.document.edit(title, lambda model: change(model, window.document.selection.nodes)):
            window.docks.bring_up(TableEditor, focus=False)

    return Command(title.lower().replace(" ", "-"), title, run, enabled=enabled)


def _kind(kind: str) -> Command:
    def run(window: MainWindow) -> None:
        if window.document.edit("Change kind", lambda model: with_kind(model, window.node, kind)):
            window.docks.bring_up(TableEditor)

    return Command(
        f"kind-{kind.lower()}", kind, run, enabled=has_one_node, checked=_node_is(lambda v: kind_of(v) == kind)
    )


KIND_COMMANDS: list[Command | Menu | None] = [
    Menu("Kind", list(map(_kind, KINDS))),
    _edit(
        "Convert to a table",
        lambda m, names: edits.convert_to_table(m, names[0]),
        _node_is(lambda v: v.states and kind_of(v) not in ("", "Table")),
    ),
    Command(
        "discretise",
        "Discretise…",
        lambda w: ask_to_discretise(w, w.workspace, w.node),
        enabled=_node_is(lambda v: v.domain.length == 1 and not v.is_parameter),
    ),
    Command(
        "state-numbers",
        "Number the states…",
        lambda w: ask_for_state_numbers(w, w.workspace, w.node),
        enabled=_node_is(lambda v: v.states),
    ),
    Menu(
        "Several nodes",
        [
            _edit("Tie to the first selected", edits.tie, _has_several),
            _edit("Untie", lambda model, names: edits.untie(model, names[0]), _node_is(lambda v: v.tie)),
            None,
            _edit("Add a potential over them", edits.add_potential, _has_several),
            _edit(
                "Remove their potential",
                lambda m, names: remove_potentials(m, lambda scope: set(scope) == set(names)),
                _has_several,
            ),
        ],
    ),
]
