"""I-maps: checking this graph against a distribution, and building the minimal graph for an order."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPushButton

from pgmstudio.engine.factor import Factor
from pgmstudio.engine.imap import CounterExample, is_judged_by_numbers, minimal_imap
from pgmstudio.figure.layout import routed
from pgmstudio.figure.parameter_counts import format_count
from pgmstudio.formats.factor_text import parse_factor
from pgmstudio.gui import analyses, clipboard
from pgmstudio.gui.dialogs.picker import Entry, Picker
from pgmstudio.gui.dialogs.prompts import ask_for_file
from pgmstudio.gui.docks.node_field import OrderList, Remembered
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Line, Tone
from pgmstudio.gui.inquiry import Inquiry
from pgmstudio.gui.widgets import column, label, tool_button
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.errors import PGMError, counted
from pgmstudio.model.frozen import FrozenMap

HOW = (
    "A graph is an I-map of a distribution if every independence that it implies holds there.",
    "A pasted joint table has a first row of names, a column for each node, and a last column of "
    "probabilities or counts.",
)


class IMapCheck(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._sources: dict[str, tuple[str, Document | Factor | Path]] = {}
        self.other, self.pasted = QPushButton("Another model…"), QPushButton("Paste a joint table")
        self.result = Prose("Result of the check")
        self.inquiry = Inquiry(self, workspace.analyses, self._show)
        self.setLayout(
            column(
                controls(label("Check this graph against", "heading"), self.other, self.pasted, None),
                self.result,
                spacing=0,
            )
        )
        self.other.clicked.connect(self._choose_model)
        self.pasted.clicked.connect(self.paste)

    def _choose_model(self) -> None:
        others = [document for document in self.workspace.documents if document is not self.document]
        entries = [
            Entry(document.name, "open project", partial(self._use, document.name, document)) for document in others
        ]
        Picker(self.window(), "Whose distribution?", [*entries, Entry("A file…", "", self._choose_file)], self.other)

    def _choose_file(self) -> None:
        if path := ask_for_file(self, "Check against", self.workspace.folder()):
            self._use(path.name, path)

    def paste(self) -> None:
        try:
            self._use("the pasted table", parse_factor(clipboard.text(), self.document.model.variables.states))
        except PGMError as error:
            self.inquiry.settle(error)

    def _use(self, name: str, source: Document | Factor | Path) -> None:
        self._sources[self.document.key] = name, source
        self.catch_up()

    def refresh(self, document: Document) -> None:
        if document.key not in self._sources:
            self.inquiry.settle(PGMError(""))
            return
        source = self._sources[document.key][1]
        distribution = Model(source.model.variables) if isinstance(source, Document) else source
        self.inquiry.ask(analyses.imap_verdict, Model(document.model.variables), distribution)

    def _show(self, result: CounterExample | PGMError | None) -> None:
        name = self._sources.get(self.workspace.current.key if self.workspace.current else "", ("",))[0]
        named: tuple[str, ...] = ()
        if isinstance(result, PGMError):
            self.result.say((str(result), "warning"), *HOW) if str(result) else self.result.say(*HOW)
        elif result is None:
            self.result.say(
                (f"This graph is an I-map of {name}.", "good"), "Every independence that it implies holds there."
            )
        else:
            self.result.say((f"This graph is not an I-map of {name}.", "danger"), str(result))
            named = result.independence.x + result.independence.y
        self.emphasise(Emphasis(dict.fromkeys(named, Tone.BIASING)))


class MinimalIMap(Panel):
    follows = ("content_changed",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._order = Remembered(workspace)
        self._result: Model | None = None
        self.backwards = tool_button(
            "swap-vertical", "Turn the order round", lambda: self._reorder(self.order.names[::-1])
        )
        self.order: OrderList = OrderList("Order", self.backwards)
        self.summary = Prose("The minimal I-map")
        self.open = QPushButton("Open as a project")
        self.inquiry = Inquiry(self, workspace.analyses, self._show)
        self.setLayout(column(side_by_side((self.order, 1), (column(self.summary, controls(self.open, None)), 2))))
        self.order.reordered.connect(self._reorder)
        self.open.clicked.connect(self._open)

    def _reorder(self, names: list[str]) -> None:
        self._order.set(names)
        self.catch_up()

    def refresh(self, document: Document) -> None:
        variables = document.model.variables
        order = list(dict.fromkeys([*self._order.get(), *topological_order(variables)]))
        self.order.show_names(order)
        if variables:
            self.inquiry.ask(minimal_imap, Model(variables), order)
        else:
            self.inquiry.settle(PGMError("Add some nodes, to see how many arrows each order of them needs."))
        self._point_out()

    def _show(self, result: Model | PGMError) -> None:
        self._result = None if isinstance(result, PGMError) else result
        self.open.setEnabled(self._result is not None)
        if isinstance(result, PGMError) or self.workspace.current is None:
            self.summary.say(str(result))
        else:
            variables = self.document.model.variables

            def size(model: Model) -> str:
                count = f" and {format_count(model.variables.parameter_count())} parameters"
                return counted(len(model.all_arrows), "arrow") + count * (len(variables.states) == len(variables))

            by_numbers = is_judged_by_numbers(self.document.model)
            self.summary.say(
                (f"This order needs {size(result)}.", "text"),
                f"The diagram has {size(self.document.model)}. Arrows that it lacks are drawn dashed.",
                "Each node takes as few parents from those before it as make it independent of the rest, "
                + (
                    "judging by the tables. Placeholder tables can hide a dependence."
                    if by_numbers
                    else "judging by the graph."
                ),
            )
        self._point_out()

    def _point_out(self) -> None:
        if self._result is None or self.workspace.current is None:
            self.emphasise(None)
            return
        own, arrows = set(self.document.model.arrows), self._result.arrows
        tags = {name: (str(number), Tone.PLAIN) for number, name in enumerate(self._result.variables, start=1)}
        lines = [Line(*arrow, has_head=True) for arrow in arrows if arrow not in own]
        self.emphasise(
            Emphasis({}, tags, {arrow: Tone.PLAIN for arrow in arrows if arrow in own}, lines, fades_arrows=True)
        )

    def _open(self) -> None:
        if self._result is not None and not self.inquiry.is_pending:
            looks = self.document.model.looks
            model = replace(self._result, looks=replace(looks, bends=FrozenMap(), notes=FrozenMap()))
            document = Document(routed(model), f"I-map of {Path(self.document.name).stem}")
            document.saved = None
            self.workspace.add(document)
