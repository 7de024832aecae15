"""What the selected node can influence, and its relatives."""

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.influence import Given
from pgmstudio.gui.docks.pages import side_by_side
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Tone
from pgmstudio.gui.widgets import column
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model.errors import listed

MEANINGS = {
    "Can influence": "Under the other findings, a finding on {} can move the posteriors of these nodes alone.",
    "Markov blanket": "Once these nodes are observed, nothing else says anything about {}.",
    "Ancestors": "Arrows lead from these nodes to {}.",
    "Descendants": "Arrows lead from {} to these nodes.",
}


class OneNode(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._kind = 0
        self.kinds = RowList("Sets of nodes", ("", ""), "Select one node.")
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
        if name is None:
            self.kinds.show_texts([])
            self.meaning.say()
            self.emphasise(None)
            return
        dag, titles = Dag.of(model.variables), list(MEANINGS)
        influenced = Given.of(model.variables, model.evidence).influenced([name])
        related = (influenced, dag.markov_blanket(name), dag.with_ancestors([name]), dag.with_descendants([name]))
        sets = [nodes - dag.hidden - {name} for nodes in related]
        self.kinds.show_texts([(title, str(len(nodes))) for title, nodes in zip(titles, sets, strict=True)])
        self.kinds.selectRow(self._kind)
        names = dag.in_order(sets[self._kind])
        self.meaning.say(MEANINGS[titles[self._kind]].format(name), (listed(names, 40) or "There are none.", "text"))
        self.emphasise(Emphasis(dict.fromkeys(names, Tone.OPEN)))
