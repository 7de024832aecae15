"""What the selected node can influence, and its relatives."""

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.influence import Given
from pgmstudio.gui import analyses
from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.inquiry import Inquiry, Working
from pgmstudio.gui.widgets import column
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import PGMError, listed
from pgmstudio.model.unrolling.undrawn import may_hide_findings

MEANINGS = {
    "Can influence": "Under the other findings, a finding on {} can move the posteriors of these nodes alone.",
    "Markov blanket": "Once these nodes are observed, nothing else says anything about {}.",
    "Ancestors": "Arrows lead from these nodes to {}.",
    "Descendants": "Arrows lead from {} to these nodes.",
}
AMONG_DRAWN = "This speaks of the drawn nodes only."


class OneNode(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._kind = 0
        self._influenced: set[str] | PGMError = set()
        self._inquiry = Inquiry(self, workspace.analyses, self._receive)
        self.kinds = RowList(
            "Sets of nodes", ("", ""), "Select a node to see its relatives, and what it can influence."
        )
        self.kinds.rows.numeric = (1,)
        self.kinds.fix_column(1, 60)
        self.meaning = Prose("The nodes")
        self.setLayout(column(side_by_side((self.kinds, 1), (self.meaning, 2))))
        self.kinds.selectionModel().currentRowChanged.connect(self._choose)

    def _choose(self) -> None:
        if (position := self.kinds.currentIndex().row()) not in (-1, self._kind):
            self._kind = position
            self.catch_up()

    def refresh(self, document: Document) -> None:
        model, name = document.model, document.node
        self.meaning.setVisible(name is not None)
        if name is not None and may_hide_findings(model):
            self._inquiry.ask(analyses.influenced_by, document.question, name)
            self._receive(Working("Working…") if self._inquiry.is_pending else self._influenced)
        else:
            self._inquiry.settle(
                set() if name is None else Given.of(model.variables, model.evidence).influenced([name])
            )

    def _receive(self, influenced: set[str] | PGMError) -> None:
        self._influenced = influenced
        if not self.is_shown:
            return
        model, name = self.document.model, self.document.node
        if name is None:
            self.kinds.show_texts([])
            self.meaning.say()
            self.emphasise(None)
            return
        dag, titles = Dag.of(model.variables), list(MEANINGS)
        known = set() if isinstance(influenced, PGMError) else influenced.intersection(model.variables)
        related = (known, dag.markov_blanket(name), dag.with_ancestors([name]), dag.with_descendants([name]))
        sets = [nodes - dag.hidden - {name} for nodes in related]
        counts = ["–" if isinstance(influenced, PGMError) else str(len(sets[0])), *(str(len(s)) for s in sets[1:])]
        self.kinds.show_texts(list(zip(titles, counts, strict=True)))
        self.kinds.selectRow(self._kind)
        names = dag.in_order(sets[self._kind])
        found = str(influenced) if counts[self._kind] == "–" else listed(names, 40) or "There are none."
        scope = [AMONG_DRAWN] * self.document.is_unrolled
        self.meaning.say(MEANINGS[titles[self._kind]].format(name), (found, "text"), *scope)
        self.emphasise(Emphasis(dict.fromkeys(names, Tone.OPEN)))
