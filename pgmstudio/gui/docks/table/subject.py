"""What the table dock shows for the selection, and the controls that choose among the possibilities."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from pgmstudio.gui.document import Document
from pgmstudio.gui.kinds import kind_of
from pgmstudio.gui.widgets import configure, row
from pgmstudio.gui.workspace import Workspace
from pgmstudio.model import edits
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.linear import Gaussian
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.edits.tables import Owner
from pgmstudio.model.errors import PGMError, listed
from pgmstudio.model.variables import Variables

MOST_DERIVED_ROWS, MOST_CHOICES = 65_536, 200


class Subject(NamedTuple):
    variables: Variables
    owner: Owner = ""
    distribution: Distribution | None = None
    title: str = ""
    is_derived: bool = False


def _owners(document: Document) -> list[Owner]:
    """A node's own numbers come first, then the potentials over all that is selected."""
    selection = document.selection
    names = {*selection.nodes, *(end for arrow in selection.arrows for end in arrow)}
    scopes = sorted((s for s in document.model.variables.potentials if names and names.issubset(s)), key=len)
    return [*filter(None, [document.node]), *scopes[:MOST_CHOICES]]


def _potential_title(owner: Owner) -> str:
    return f"ψ({owner if isinstance(owner, str) else ', '.join(owner)})"


class SubjectBar(QWidget):
    def __init__(self, workspace: Workspace, refresh: Callable[[], None]) -> None:
        super().__init__()
        self._owners: list[Owner] = []
        self.potentials = configure(QComboBox(), accessibleName="Potential", maximumWidth=200)
        self.potentials.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.spread = configure(QComboBox(), accessibleName="How the spread is typed")
        self.spread.addItems(["Type variances", "Type standard deviations"])
        self.as_table = configure(QCheckBox("Show as a table"), toolTip="The table that this amounts to")
        self.setLayout(row(self.potentials, self.spread, self.as_table))
        for signal in (self.potentials.activated, self.spread.activated, self.as_table.clicked):
            signal.connect(lambda _: workspace.settling.emit())
            signal.connect(lambda _: refresh())

    @property
    def takes_sd(self) -> bool:
        return self.spread.currentIndex() == 1

    def choose(self, document: Document) -> Subject:
        variables, owners = document.model.variables, _owners(document)
        if owners != self._owners:
            self._owners = owners
            self.potentials.clear()
            self.potentials.addItems(list(map(_potential_title, owners)))
            self.as_table.setChecked(False)
        owner = owners[self.potentials.currentIndex()] if owners else ()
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
        title += "" if isinstance(own, Table) else f"   ·   {kind_of(variable)}"
        title += f"   ·   shared with {listed(others, 3)}" if (others := variables.tied_with(owner)) else ""
        if has_table and self.as_table.isChecked():
            with suppress(PGMError):  # its own editor names the mistake
                derived = edits.convert_to_table(document.model, owner).variables
                return Subject(derived, owner, derived[owner].distribution, title, True)
        return Subject(variables, owner, own, title)


def _makes_table(variables: Variables, name: str) -> bool:
    family = (variables[each] for each in (name, *variables[name].parents))
    is_discrete = bool(variables[name].states) and all(each.states or each.is_parameter for each in family)
    return is_discrete and variables.site(name).row_count <= MOST_DERIVED_ROWS
