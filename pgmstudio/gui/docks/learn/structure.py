"""Learning the arrows: the settings of the search, and a list of what it found."""

from dataclasses import replace

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QCheckBox, QWidget

from pgmstudio.gui import learning_jobs
from pgmstudio.gui.docks.learn.rules import Rules
from pgmstudio.gui.docks.learn.source import data_for
from pgmstudio.gui.docks.node_field import NodeField
from pgmstudio.gui.docks.pages import controls, options, side_by_side
from pgmstudio.gui.docks.panel import RowList
from pgmstudio.gui.docks.task import Task
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import chooser, column, seed_spinner, spinner
from pgmstudio.gui.workspace import Workspace
from pgmstudio.learning.structure.rules import CLASSIFIERS
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, counted
from pgmstudio.model.learning import Found, Search
from pgmstudio.model.looks import Selection

METHODS = {
    "Hill climbing": "hill-climbing",
    "PC-stable": "pc",
    "Chow-Liu tree": "chow-liu",
    "Naive Bayes": "naive-bayes",
    "TAN": "tan",
}
LEVELS = (0.001, 0.01, 0.05, 0.1)
Learnt = tuple[Model, list[str]]


def _merged(before: Model, now: Model, learnt: Model) -> Model | None:
    """With the findings and the looks that the user changed during the search. None if more than that changed."""
    if now is before:
        return learnt
    has_same_states = all(
        name in now.variables and now.variables[name].domain == v.domain for name, v in learnt.variables.items()
    )
    if now.variables is not before.variables or now.learning is not before.learning or not has_same_states:
        return None
    looks = learnt.looks if now.looks is before.looks else replace(now.looks, bends=learnt.looks.bends)
    return replace(now, variables=learnt.variables, learning=learnt.learning, looks=looks)


class Structure(Task[Learnt]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Learn")
        self._shown: tuple[str, Search | None] | None = None
        self._before, self._undos, self._found = Model(), 0, list[Found]()
        self.method = chooser("Method", METHODS)
        self.score = chooser("Score", {"BIC": "bic", "BDeu": "bdeu"})
        self.alpha = chooser("The level of each test", {f"level {level:g}": level for level in LEVELS})
        self.target = NodeField(workspace, "The target", "Target…", is_single=True)
        self.target.setMinimumWidth(130)
        self.parents = spinner("The most parents that a node may get", -1, 99, -1, "≤ ", " parents")
        self.parents.setSpecialValueText("no parent limit")
        self.tabu = spinner("How many steps may pass without a gain", 0, 999, 0, suffix=" steps")
        self.restarts = spinner("More searches, each from a disturbed best", 0, 999, 0)
        self.resamples = spinner("Bootstrap: each arrow's strength shows as its width", 0, 999, 0, suffix=" resamples")
        self.resamples.setSpecialValueText("none")
        self.seed, self.arrange = seed_spinner(), QCheckBox("Lay out")
        self.arrange.setToolTip("Place the nodes anew to suit the arrows")
        self.rules = Rules(workspace)
        self.list = RowList("Learnt arrows", ("Arrow", "Direction", "Strength"), "Press Learn to find the arrows.")
        self.list.rows.numeric = (2,)
        self.list.fix_column(1, 110)
        self.list.fix_column(2, 80)
        self.options = options(
            {"Tabu search": self.tabu, "Restarts": self.restarts, "Bootstrap": self.resamples, "Randomness": self.seed}
        )
        parts = self.method, self.score, self.alpha, self.target, self.parents, self.options, None, self.arrange
        found = column(controls(self.remark), self.list, spacing=0)
        self.setLayout(column(controls(self.button, *parts), side_by_side((self.rules, 4), (found, 5)), spacing=0))
        self._offer_settings()
        self.method.currentIndexChanged.connect(self._offer_settings)
        self.list.clicked.connect(self._go)

    def basis(self, document: Document) -> tuple[object, ...]:
        return ()  # the list is of the model itself

    def _show_settings(self, settings: Search) -> None:
        for box, value in ((self.method, settings.method), (self.score, settings.score), (self.alpha, settings.alpha)):
            if box.findData(value) < 0:
                box.addItem(f"level {value}", value)
            box.setCurrentIndex(box.findData(value))
        self.parents.setValue(-1 if settings.max_parents is None else settings.max_parents)
        for name in ("tabu", "restarts", "resamples", "seed"):
            getattr(self, name).setValue(min(getattr(settings, name), 2**31 - 1))
        self.target.set_names([settings.target] if settings.target else [])
        self._offer_settings()

    def _offer_settings(self) -> None:
        method = self.method.currentData()
        uses: dict[QWidget, bool] = {
            self.score: method in ("hill-climbing", "chow-liu"),
            self.alpha: method == "pc",
            self.target: method in CLASSIFIERS,
            self.parents: method == "hill-climbing",
            self.options: method != "naive-bayes",
        }
        for widget, is_used in uses.items():
            widget.setVisible(is_used)
        for widget in (self.tabu, self.restarts):
            widget.setEnabled(method == "hill-climbing")

    def start(self, document: Document) -> None:
        method, model = self.method.currentData(), document.proposed
        if method in CLASSIFIERS and not self.target.names:
            raise InvalidQuery("Choose the target first: the node that is to be predicted.")
        settings = (model.learning.search or Search()).but(
            method=method,
            score=self.score.currentData(),
            alpha=self.alpha.currentData(),
            target=self.target.names[0] if method in CLASSIFIERS else "",
            max_parents=self.parents.value() if method == "hill-climbing" and self.parents.value() >= 0 else None,
            **{name: getattr(self, name).value() for name in ("tabu", "restarts", "resamples", "seed")},
        )
        if data := data_for(self):
            self._before, self._undos = model, document.history.undos
            self.submit("Learning", learning_jobs.learn, model, data, settings, self.arrange.isChecked())

    def finish(self, document: Document, result: Learnt) -> None:
        (model, notes), before, now = result, self._before, document.proposed
        if document.is_undone_since(self._undos) or (merged := _merged(before, now, model)) is None:
            other = Document(model, f"{document.name} (learnt)")
            other.saved = None
            other.set_data(document.data)
            self.workspace.add(other)
            notes = ["The project changed meanwhile, so what was learnt has a tab of its own.", *notes]
        else:
            document.edit_project("Learn structure", lambda _: merged)
            if document is self.workspace.current and merged.looks.positions != now.looks.positions:
                self.workspace.fit_requested.emit()
        if notes:
            self.workspace.noticed.emit("\n".join(notes))

    def show_result(self, document: Document, result: Learnt | None) -> None:
        model = document.model
        if self._shown != (document.key, model.learning.search):
            self._shown = document.key, model.learning.search
            self._show_settings(model.learning.search or Search())
            self.arrange.setChecked(not model.arrows or model.learning.search is not None)
        self.target.show_names(self.target.names)
        found = [each for each in model.learning.found if model.variables.has_arrow((each.parent, each.child))]
        self._found = sorted(found, key=lambda each: -(each.strength or 0))
        self.list.show_texts(
            [
                (
                    f"{each.parent} → {each.child}",
                    "settled" if each.is_settled else "? not settled",
                    "" if each.strength is None else f"{each.strength:.0%}",
                )
                for each in self._found
            ]
        )
        self.list.horizontalHeader().setVisible(bool(found))
        self.list.setColumnHidden(2, all(each.strength is None for each in found))
        doubts = sum(not each.is_settled for each in found)
        if model.learning.search is not None:
            self.say(f"{counted(len(found), 'arrow')} learnt" + f"; {doubts:,} could point either way" * bool(doubts))
        idle = "The data calls for no arrow." if result and not found else "Press Learn to find the arrows."
        self.list.placeholder = "Searching…" if self.is_running else idle

    def _go(self, index: QModelIndex) -> None:
        each = self._found[index.row()]
        self.workspace.reveal(Selection(arrows=((each.parent, each.child),)))
