"""The moral graph and the equivalence class, drawn over the diagram."""

from PySide6.QtWidgets import QComboBox, QPushButton

from pgmstudio.graph.dag import Dag
from pgmstudio.graph.independences import marriages
from pgmstudio.graph.questions import reversible_arrows
from pgmstudio.gui.docks.pages import controls, side_by_side
from pgmstudio.gui.docks.panel import Panel, RowList
from pgmstudio.gui.docks.prose import Prose
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Emphasis, Line, Tone
from pgmstudio.gui.widgets import column, configure
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError, counted
from pgmstudio.model.looks import Arrow, Selection

GRAPHS = ("Equivalence class", "Moral graph")
MORAL = 1


class RelatedGraphs(Panel):
    follows = ("content_changed", "selection_changed")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._links: list[Arrow] = []
        self.kind = configure(QComboBox(), accessibleName="Which graph")
        self.kind.addItems(GRAPHS)
        self.reverse = QPushButton("Reverse the selected arrow")
        self.list = RowList("Links", placeholder="There are none.")
        self.meaning = Prose("What is shown")
        self.setLayout(
            column(controls(self.kind, self.reverse, None), side_by_side((self.list, 1), (self.meaning, 2)), spacing=0)
        )
        self.kind.currentIndexChanged.connect(self.catch_up)
        self.list.clicked.connect(lambda index: self._select(self._links[index.row()]))
        self.reverse.clicked.connect(lambda: reverse_selected(self.document))

    def _select(self, link: Arrow) -> None:
        self.workspace.reveal(Selection(link) if self.kind.currentIndex() == MORAL else Selection(arrows=(link,)))

    def refresh(self, document: Document) -> None:
        is_moral = self.kind.currentIndex() == MORAL
        self.reverse.setVisible(not is_moral)
        self.reverse.setEnabled(len(document.selection.arrows) == 1)
        try:
            self._links = (self._show_moral if is_moral else self._show_class)(document.model)
        except PGMError as error:
            self._links = []
            self.meaning.say(str(error))
            self.emphasise(None)
        self.list.show_texts([(f"{a} {'—' if is_moral else '→'} {b}",) for a, b in self._links])

    def _show_class(self, model: Model) -> list[Arrow]:
        arrows = reversible_arrows(model)
        some = f"{len(arrows):,} of {counted(len(model.arrows), 'arrow')}"
        self.meaning.say(
            (f"{some if arrows else 'No arrow'} can point the other way.", "text"),
            "Those that can are dashed. Graphs with the same neighbours and the same v\u2011structures imply the same "
            "independences, so no observations can tell them apart.",
            "Reversing any arrow keeps the joint distribution, adding arrows where it must.",
        )
        self.emphasise(Emphasis(arrows=dict.fromkeys(arrows, Tone.EXTRA)))
        return arrows

    def _show_moral(self, model: Model) -> list[Arrow]:
        added, bends = marriages(Dag.of(model.variables)), model.looks.bends
        self.meaning.say(
            (f"Moralising adds {counted(len(added), 'link')}.", "text"),
            "Parents that share a child are joined (dashed), and all directions are dropped. "
            "Each table then lies within a clique.",
        )
        lines = [Line(*arrow, Tone.PLAIN, bend=bends.get(arrow, 0)) for arrow in model.arrows]
        self.emphasise(Emphasis(lines=lines + [Line(*link) for link in added], fades_arrows=True))
        return added


def reverse_selected(document: Document) -> None:
    parent, child = document.selection.arrows[0]
    if document.edit("Reverse arrow", lambda model: edits.reverse_arrow(model, parent, child)):
        document.select(Selection(arrows=((child, parent),)))
