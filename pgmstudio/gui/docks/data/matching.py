"""The Match page: each node's column, and the values that fit none of its states."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QPushButton

from pgmstudio.formats.data.words import quoted
from pgmstudio.gui import data_edits, theme
from pgmstudio.gui.choosers import offer, picker
from pgmstudio.gui.data_views import NodeView
from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.docks.data.page import DataPage
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Index, Role, RowList, text_data
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import ElidedLabel, boxed, column, label, row, scale_font
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.domains import DEFAULT_STATES
from pgmstudio.model.errors import counted
from pgmstudio.model.looks import Selection


def _verdict(view: NodeView) -> tuple[str, str, str]:
    """Words, an icon and its colour."""
    if view.problem:
        return view.problem, "alert", "danger"
    if not view.column:
        return (
            f"No data. Is it {view.suggestions[0]}?" if view.suggestions else "No data: hidden",
            "eye-off-outline",
            "warning",
        )
    if view.faults:
        return f"{counted(view.faults, 'cell')} not understood", "alert", "danger"
    return "All values fit" + f"; {view.gaps:,} missing" * bool(view.gaps), "check-circle", "good"


class Match(DataPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.nodes = RowList("Nodes and their columns", ("Node", "Column", "Values"))
        self.nodes.fix_column(2, 205)
        self.title, self.source = ElidedLabel(), picker("The node’s column")
        scale_font(self.title, 1)
        self.strays = RowList("Values that are no state", ("Value", "Rows", "Means"))
        self.strays.fix_column(1, 72)
        self.strays.rows.numeric = (1,)
        self.all_missing, self.own_states = QPushButton("Take as missing"), QPushButton("Take as states")
        self.all_missing.setToolTip("Take every value here that is not understood as missing")
        self.own_states.setToolTip("Give the node the states, or the numbers, that its column holds")
        self.all_missing.clicked.connect(self._give_up)
        self.own_states.clicked.connect(self._take_states)
        self.all_states = QPushButton()
        self.all_states.setToolTip("These nodes have no numbers to lose, and their columns hold other values")
        self.all_states.clicked.connect(lambda: self.editor.take_states(self._sketched()))
        self._footer = boxed(controls(self.all_states, None))
        sources = row(label("Column", "muted"), self.source, spacing=6)
        sources.setStretch(1, 1)
        self._side = boxed(
            column(self.title, sources, self.strays, row(self.all_missing, self.own_states, None), margin=8)
        )
        body = side_by_side((column(self.nodes, self._footer, spacing=0), 3), (self._side, 2))
        self.setLayout(column(body))
        self.nodes.selectionModel().currentRowChanged.connect(self._show_node)
        self.nodes.clicked.connect(lambda index: workspace.reveal(Selection((self.survey.nodes[index.row()].name,))))
        self.source.activated.connect(self._bind)
        self.strays.clicked.connect(self._pick_meaning)
        self.setFocusProxy(self.nodes)

    @property
    def node(self) -> NodeView | None:
        at = self.nodes.currentIndex().row()
        return self.survey.nodes[at] if 0 <= at < len(self.survey.nodes) else None

    def refresh(self, document: Document) -> None:
        views = self.survey.nodes

        def cell(at: int, part: int, role: int) -> object:
            words, icon, color = _verdict(views[at])
            text = (views[at].name, views[at].column or "—", words)[part]
            if role == Role.DecorationRole:
                return theme.quick_icon(icon, color) if part == 2 else None
            return text_data(text, role)

        self.nodes.placeholder = self.remark or "There are no nodes to match yet. Make some on the Columns page."
        self.nodes.show_rows(len(views), cell)
        if views and self.node is None:
            needy = [at for at, view in enumerate(views) if view.faults or view.problem]
            self.nodes.selectRow((needy or [at for at, view in enumerate(views) if not view.column] or [0])[0])
        sketched = self._sketched()
        self.all_states.setText(f"Take the states of {counted(len(sketched), 'node')} from the data")
        self._footer.setVisible(bool(sketched))
        self._show_node()

    def _sketched(self) -> list[str]:
        """Nodes whose states were never chosen, and do not fit."""
        project = self.document.project
        faulty = [project.variables[v.name] for v in self.survey.nodes if v.faults and v.name in project.variables]
        blank = [v.name for v in faulty if v.distribution is None and v.states == DEFAULT_STATES]
        return [name for name in blank if not project.learning.binding(name).column]

    def _take_states(self) -> None:
        if self.node is not None:
            self.editor.take_states([self.node.name])

    def _show_node(self) -> None:
        view = self.node
        self._side.setVisible(view is not None)
        if view is None:
            return

        def cell(at: int, part: int, role: int) -> object:
            stray = view.strays[at]
            guess = f"{stray.suggestion}?" if stray.suggestion else "Choose…"
            meaning = guess if stray.meaning is None else stray.meaning or "missing"
            if role == Role.ForegroundRole and part == 2:
                return theme.current().accent
            if role == Role.DecorationRole and part == 0:
                return theme.quick_icon(*(("alert", "danger") if stray.meaning is None else ("check", "good")))
            text = (stray.text, f"{stray.rows:,}", meaning)[part]
            return text_data(text, role)

        self.title.setText(view.name)
        names = dict.fromkeys([*view.suggestions, *(each.name for each in self.survey.columns)])
        options = [*((name, name) for name in names), ("The one of its name, if any", "")]
        offer(self.source, options, view.column)
        if not view.column:
            self.source.setCurrentIndex(-1)
        self.source.setPlaceholderText("Choose a column…")
        fine = "Every value is understood." if view.column else "No column has its name. Fitting treats it as hidden."
        self.strays.placeholder = view.problem or fine
        self.strays.show_rows(len(view.strays), cell)
        self.strays.horizontalHeader().setVisible(bool(view.strays))
        self.all_missing.setVisible(any(stray.meaning is None for stray in view.strays))
        variable = self.document.project.variables.get(view.name)
        has_names = variable is not None and variable.states and not variable.discrete.intervals
        self.own_states.setVisible(bool(view.faults and has_names))

    def _edit(self, title: str, change: Callable[..., Any], *arguments: object) -> None:
        if (view := self.node) is not None:
            self.document.edit_project(title, lambda model: change(model, view.name, *arguments))

    def _bind(self) -> None:
        self._edit("Match a column", data_edits.with_column, self.source.currentData())

    def _give_up(self) -> None:
        texts = [stray.text for stray in self.node.strays if stray.meaning is None] if self.node else []
        self._edit("Match values", data_edits.with_meanings, dict.fromkeys(texts, ""))

    def _pick_meaning(self, index: Index) -> None:
        if (view := self.node) is None or view.name not in self.document.project.variables:
            return
        stray = view.strays[index.row()]

        def entry(title: str, detail: str, meaning: str | None) -> Entry:
            return Entry(
                title, detail, lambda: self._edit("Match a value", data_edits.with_meanings, {stray.text: meaning})
            )

        states = sorted(self.document.project.variables[view.name].states, key=lambda each: each != stray.suggestion)
        entries = [
            entry(state, "the likeliest state" if state == stray.suggestion else "state", state) for state in states
        ]
        entries.append(entry("Missing", "as if the cell were blank", ""))
        entries += [entry("Nothing", "forget this match", None)] * (stray.meaning is not None)
        Picker(self.window(), f"{quoted(stray.text)} means…", entries)
