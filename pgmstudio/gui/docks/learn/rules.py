"""What is known before a search: rules on arrows and tiers, listed here and drawn on the canvas."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QMenu

from pgmstudio.gui import theme
from pgmstudio.gui.docks.pages import controls
from pgmstudio.gui.docks.panel import Panel, Role, RowList
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import RULE_TONES, Emphasis, Line, Tone
from pgmstudio.gui.widgets import column, on_trigger, tool_button, tooltip, with_menu
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import listed
from pgmstudio.model.learning import Learning, Rule

RULES: tuple[Rule, ...] = ("required", "forbidden")
Way = Literal["in", "out"]
PLACEHOLDER = (
    "No rules yet. Draw arrows that must or must not be there, or select nodes and give them a rule or a tier."
)


class Entry(NamedTuple):
    text: str
    remove: Callable[[Model], Model]


def closed(learning: Learning, way: Way) -> tuple[str, ...]:
    return learning.roots if way == "in" else learning.leaves


def entries(learning: Learning) -> list[Entry]:
    ways: tuple[tuple[Way, str], ...] = ("in", "into"), ("out", "out of")
    tiers = {tier: [n for n, t in learning.tiers.items() if t == tier] for tier in sorted({*learning.tiers.values()})}
    return [
        *(
            Entry(f"{a} → {b} is {rule}", partial(edits.constrain_arrow, parent=a, child=b, rule=None))
            for rule in RULES
            for a, b in getattr(learning, rule)
        ),
        *(
            Entry(f"No arrows {word} {name}", partial(edits.constrain_nodes, names=name, way=way, forbid=False))
            for way, word in ways
            for name in closed(learning, way)
        ),
        *(Entry(f"Tier {t}: {listed(ns)}", partial(edits.set_tier, names=ns, tier=None)) for t, ns in tiers.items()),
        *(Entry(f"{n} is locked", partial(edits.set_locked, names=n, locked=False)) for n in learning.locked),
    ]


def drawn(learning: Learning) -> Emphasis:
    words: dict[str, list[str]] = {name: [f"tier {tier}"] for name, tier in learning.tiers.items()}
    for names, text in ((learning.roots, "no arrows in"), (learning.leaves, "no arrows out")):
        for name in names:
            words.setdefault(name, []).append(text)
    lines = [Line(a, b, RULE_TONES[rule], True) for rule in RULES for a, b in getattr(learning, rule)]
    return Emphasis(tags={name: (", ".join(each), Tone.EXTRA) for name, each in words.items()}, lines=lines)


def forbid_for_selection(document: Document, way: Way) -> None:
    """Or allow again, if the rule is there."""
    names = document.selection.nodes
    is_there = set(closed(document.model.learning, way)).issuperset(names)
    document.edit("Change rule", lambda model: edits.constrain_nodes(model, names, way, not is_there))


class Rules(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._entries: list[Entry] = []
        self.require, self.forbid = (
            tool_button(
                icon,
                f"Drag from one node to another for an arrow that is {rule}",
                partial(workspace.rule_requested.emit, rule),
                text,
            )
            for rule, icon, text in zip(RULES, ("arrow-top-right", "cancel"), ("Require", "Forbid"), strict=True)
        )
        menu = QMenu(self)
        self.for_nodes = with_menu(tool_button("", "Rules for the selected nodes", None, "Selected nodes"), menu)
        menu.aboutToShow.connect(partial(self._fill, menu))
        self.list = RowList("Rules", ("", ""), PLACEHOLDER)
        self.list.fix_column(1, 30)
        self.list.clicked.connect(self._remove)
        self.setLayout(column(controls(self.require, self.forbid, self.for_nodes, None), self.list, spacing=0))

    def refresh(self, document: Document) -> None:
        shown = self._entries = entries(document.model.learning)

        def cell(position: int, part: int, role: int) -> object:
            if role == Role.ToolTipRole:
                return "Remove this rule" if part else tooltip(shown[position].text)
            if part:
                return theme.quick_icon("close", "muted") if role == Role.DecorationRole else None
            return shown[position].text if role == Role.DisplayRole else None

        self.list.show_rows(len(shown), cell)
        self.for_nodes.setEnabled(bool(document.selection.nodes))
        self.emphasise(drawn(document.model.learning))

    def _remove(self, index: QModelIndex) -> None:
        if index.column():
            self.document.edit("Remove rule", self._entries[index.row()].remove)

    def _fill(self, menu: QMenu) -> None:
        document = self.document
        learning, names = document.model.learning, document.selection.nodes

        def add(title: str, is_on: bool, run: Callable[[], object]) -> None:
            action = on_trigger(menu.addAction(title), run)
            action.setCheckable(True)
            action.setChecked(is_on)

        menu.clear()
        ways: tuple[Way, ...] = "in", "out"
        for way in ways:
            add(f"No arrows {way}", {*closed(learning, way)} >= {*names}, partial(forbid_for_selection, document, way))
        menu.addSeparator()
        for tier in (None, *range(1, max(3, max(learning.tiers.values(), default=0) + 2))):
            change = partial(edits.set_tier, names=names, tier=tier)
            is_on = all(learning.tiers.get(name) == tier for name in names)
            add(f"Tier {tier}" if tier else "No tier", is_on, partial(document.edit, "Set tier", change))
