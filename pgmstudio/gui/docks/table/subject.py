"""What the table dock shows for the selection, and the controls that choose among the possibilities."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from pgmstudio.gui.document import Document
from pgmstudio.gui.kinds import CHANCE, KINDS, UTILITIES, kind_of, kind_of_numbers, with_kind
from pgmstudio.gui.widgets import configure, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.edits.transitions import is_chain
from pgmstudio.model.errors import PGMError, listed
from pgmstudio.model.variables import Scope, Variables

MOST_DERIVED_ROWS, MOST_CHOICES = 65_536, 200
FOR_ALL_SLICES = ("Fixed parameter", "Random field", CHANCE, "Decision", *UTILITIES.values())


class Subject(NamedTuple):
    variables: Variables
    owner: str | Scope = ""
    distribution: Distribution | None = None
    title: str = ""
    is_derived: bool = False
    step: int | None = None
    """The initial slice that it is the distribution of."""


def _owners(document: Document) -> list[str | Scope]:
    """A node's own numbers come first, then the potentials over all that is selected."""
    selection = document.selection
    names = {*selection.nodes, *(end for arrow in selection.arrows for end in arrow)}
    scopes = sorted((s for s in document.model.variables.potentials if names and names.issubset(s)), key=len)
    return [*filter(None, [document.node]), *scopes[:MOST_CHOICES]]


def _potential_title(owner: str | Scope) -> str:
    return f"ψ({owner if isinstance(owner, str) else ', '.join(owner)})"


class SubjectBar(QWidget):
    def __init__(self, workspace: Workspace, refresh: Callable[[], None]) -> None:
        super().__init__()
        self._owners: list[str | Scope] = []
        self.potentials = configure(QComboBox(), accessibleName="Potential", maximumWidth=200)
        self.potentials.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.spread = configure(QComboBox(), accessibleName="How the spread is typed")
        self.spread.addItems(["Type variances", "Type standard deviations"])
        self.as_table = configure(QCheckBox("Show as a table"), toolTip="The table that this amounts to")
        self.forms = configure(QComboBox(), accessibleName="Slices")
        self.forms.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.kinds = configure(QComboBox(), accessibleName="Kind in this slice", maximumWidth=110)
        self.kinds.addItems([kind for kind in KINDS if kind not in FOR_ALL_SLICES])
        self.as_diagram = configure(QCheckBox("State diagram"), checked=True)
        self.setLayout(row(self.forms, self.kinds, self.potentials, self.spread, self.as_table, self.as_diagram))
        self.kinds.textActivated.connect(lambda kind: self._set_kind(workspace, kind))
        self.kinds.activated.connect(lambda _: refresh())
        for signal in (
            self.forms.activated,
            self.as_diagram.clicked,
            self.potentials.activated,
            self.spread.activated,
            self.as_table.clicked,
        ):
            signal.connect(lambda _: workspace.settling.emit())
            signal.connect(lambda _: refresh())

    @property
    def takes_sd(self) -> bool:
        return self.spread.currentIndex() == 1

    @property
    def step(self) -> int | None:
        return None if self.forms.currentIndex() < 1 else self.forms.currentIndex() - 1

    def _set_kind(self, workspace: Workspace, kind: str) -> None:
        if (document := workspace.current) is not None and (name := document.node):
            document.edit("Change kind", lambda model: with_kind(model, name, kind, self.step))

    def _offer_forms(self, document: Document) -> None:
        count = len(document.model.variables[document.node].initial) if document.node else 0
        if self.forms.count() != count + 1:
            self.forms.clear()
            self.forms.addItems([f"Transition, t ≥ {count}", *(f"Initial, t = {step}" for step in range(count))])
        self.forms.setVisible(count > 0)
        self.kinds.setVisible(self.step is not None)

    def choose(self, document: Document) -> Subject:
        variables, owners = document.model.variables, _owners(document)
        if owners != self._owners:
            self._owners = owners
            self.potentials.clear()
            self.potentials.addItems(list(map(_potential_title, owners)))
            self.as_table.setChecked(False)
            self.forms.setCurrentIndex(0)
        self._offer_forms(document)
        owner = owners[self.potentials.currentIndex()] if owners else ()
        whole, step = variables, self.step
        self.as_diagram.setVisible(isinstance(owner, str) and step is None and is_chain(whole[owner]))
        if isinstance(owner, str):
            variables = whole.family(owner, step)
            self.kinds.setCurrentIndex(self.kinds.findText(kind_of_numbers(variables[owner])))
        own = variables[owner].distribution if isinstance(owner, str) else variables.potentials.get(owner)
        is_own = isinstance(owner, str) and not variables[owner].is_in_field
        self.potentials.setVisible(len(owners) > 1)
        self.spread.setVisible(isinstance(own, Gaussian) and own.outputs == 1)
        has_table = (
            isinstance(owner, str) and is_own and not isinstance(own, Table | None) and _makes_table(variables, owner)
        )
        self.as_table.setVisible(has_table)
        if not isinstance(owner, str) or not is_own:
            return Subject(variables, owner, own, _potential_title(owner))
        variable = variables[owner]
        given = f" | {', '.join(variable.parents)}" if variable.parents else ""
        title = owner if variable.is_parameter else f"P({owner}{given})"
        if variable.role == "utility":
            title = f"{owner}({', '.join(variable.parents)})"
        title += "" if isinstance(own, Table) else f"   ·   {kind_of(variable)}"
        title += (
            f"   ·   shared with {listed(others, 3)}" if (others := whole.tied_with(owner)) and step is None else ""
        )
        if has_table and self.as_table.isChecked():
            with suppress(PGMError):  # its own editor names the mistake
                derived = edits.convert_to_table(Model(variables), owner).variables
                return Subject(derived, owner, derived[owner].distribution, title, True, step)
        return Subject(variables, owner, own, title, False, step)


def _makes_table(variables: Variables, name: str) -> bool:
    family = (variables[each] for each in (name, *variables[name].parents))
    is_discrete = bool(variables[name].states) and all(each.states or each.is_parameter for each in family)
    return is_discrete and variables.site(name).row_count <= MOST_DERIVED_ROWS
