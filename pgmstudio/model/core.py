"""The model: one immutable value with the mathematics, the evidence and the looks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError as SorterCycle
from graphlib import TopologicalSorter
from typing import Literal, get_args

from numpy.typing import ArrayLike

from pgmstudio.model import limits, specs
from pgmstudio.model.domains import Discrete, Site
from pgmstudio.model.errors import CycleError, InvalidModel, InvalidQuery, suggestion
from pgmstudio.model.findings import Finding
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Arrow, Looks
from pgmstudio.model.specs import Spec
from pgmstudio.model.variable import Link, Variable
from pgmstudio.model.variables import Variables
from pgmstudio.model.workbench import Recipe

Mark = Literal["exposure", "outcome", "adjusted", "unmeasured"]
MARKS: tuple[Mark, ...] = get_args(Mark)


@dataclass(frozen=True, repr=False)
class Model:
    variables: Variables = field(default_factory=Variables)
    evidence: FrozenMap[str, Finding] = field(default_factory=FrozenMap)
    looks: Looks = field(default_factory=Looks)
    title: str = ""
    notes: str = ""
    properties: tuple[str, ...] = ()
    marks: FrozenMap[str, Mark] = field(default_factory=FrozenMap)
    workbench: FrozenMap[int, Recipe] = field(default_factory=FrozenMap)

    @classmethod
    def of(cls, variables: Iterable[Variable]) -> Model:
        """A model of variables given in any order, checked as a whole."""
        by_name: dict[str, Variable] = {}
        for variable in variables:
            if by_name.setdefault(variable.name, variable) is not variable:
                raise InvalidModel(f"Two nodes are called “{variable.name}”.")
        checked = Variables(by_name)
        limits.require_model(len(checked), checked.table_entries())
        for name in checked:
            check_variable(checked, name)
        topological_order(checked)
        return cls(checked)

    def add(
        self,
        name: str,
        states: Iterable[object] | None = None,
        *,
        parents: Sequence[str] = (),
        table: ArrayLike | None = None,
        distribution: Spec | None = None,
    ) -> Model:
        """This model with one more node, whose states are yes and no unless it is given others or is continuous.

        `table` has a row for each combination of the parents' states, the last parent changing fastest,
        or an axis for each parent. `distribution` is any other kind. With neither, the table is uniform and
        marked as invented.
        """
        if name in self.variables:
            raise InvalidModel(f"There already is a node called “{name}”.")
        if isinstance(states, str) or not isinstance(states, Iterable | None):
            raise InvalidModel(f"Give the states of {name} as a list of names.")
        if not isinstance(distribution, Spec | None) or (distribution is not None and table is not None):
            raise InvalidModel(f"Give {name} either a table, or a distribution such as pgm.gaussian(...).")
        limits.require(len(self.variables) + 1, limits.NODES, "The model", "nodes")
        spec, given = distribution or specs.table(table), [parents] if isinstance(parents, str) else list(parents)
        given += [each for each in spec.mentions if each in self.variables and each not in given]
        domains = {parent: self.variables[parent].domain for parent in given}
        own = None if states is None else Discrete(tuple(map(str, states)))
        variable = Variable(name, spec.domain(own, domains), tuple(map(Link, given)))
        if own not in (None, variable.domain):
            raise InvalidModel(f"The distribution of {name} does not suit these states.")
        model = self.with_variables(replace(variable, distribution=spec.build(Site(name, variable.domain, domains))))
        check_variable(model.variables, name)
        return model

    def with_variables(self, *variables: Variable) -> Model:
        """With these variables added or replaced, unchecked: for edits that keep the model whole.

        One whose distribution is no longer that of its tie leaves the tie.
        """
        changed = {variable.name: variable for variable in variables}
        updated = self.variables.updated(changed)
        for tie in {variable.tie for variable in variables if variable.tie is not None}:
            members = sorted(updated.ties[tie], key=changed.__contains__)
            form = updated[members[0]].shared_form
            strays = (updated[name] for name in members if name in changed and updated[name].shared_form != form)
            updated = updated.updated({stray.name: replace(stray, tie=None) for stray in strays})
        return replace(self, variables=updated)

    @property
    def arrows(self) -> list[Arrow]:
        return [(parent, name) for name, variable in self.variables.items() for parent in variable.parents]

    @property
    def all_arrows(self) -> list[Arrow]:
        """The two-headed and the undirected ones too."""
        return [*self.arrows, *self.variables.two_headed, *self.variables.undirected]

    def marked(self, mark: Mark) -> list[str]:
        return [name for name in self.variables if self.marks.get(name) == mark] if self.marks else []

    def __repr__(self) -> str:
        return f"<Model {self.title!r}: {len(self.variables)} nodes, {len(self.arrows)} arrows>"


def require_model(model: object) -> None:
    if not isinstance(model, Model):
        raise InvalidQuery(f"The first argument must be a model, not {type(model).__name__}. pgm.load reads one.")


def topological_order(variables: Variables) -> list[str]:
    """The names, parents before children."""
    try:
        return list(TopologicalSorter({name: v.parents for name, v in variables.items()}).static_order())
    except SorterCycle as error:
        cycle = error.args[1]
        raise CycleError(f"The arrows form a cycle: {' → '.join(cycle)}.", cycle[:-1]) from None


def check_variable(variables: Variables, name: str) -> None:
    variable = variables[name]
    for parent in (*variable.parents, *(other for potential in variable.potentials for other in potential.others)):
        if parent not in variables:
            hint = suggestion(parent, variables)
            raise InvalidModel(f"The parent “{parent}” of {variable.name} is not a node.{hint}")
    for other in variable.confounded_with:
        if other == variable.name or other not in variables or variable.name not in variables[other].confounded_with:
            raise InvalidModel(f"The two-headed arrow from {variable.name} to “{other}” needs another node at its end.")
    if variable.distribution is not None:
        variable.distribution.check(variables.site(name))
    if variable.is_in_field and variable.links:
        raise InvalidModel(f"{name} is in a random field, so no arrow can lead into it.")
    for others, weights in variable.potentials:
        if len({*others, name}) <= max(1, len(others)) or not all(variables[n].is_in_field for n in (*others, name)):
            raise InvalidModel(f"A potential of {name} must be over different nodes of a random field.")
        weights.check(variables.site(name, others))
