"""The model: one immutable value with the mathematics, the evidence and the looks."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError as SorterCycle
from graphlib import TopologicalSorter
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.errors import CycleError, InvalidModel, InvalidQuery, suggestion
from pgmstudio.model.findings import Finding
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Arrow, Looks
from pgmstudio.model.table import Table
from pgmstudio.model.variable import DEFAULT_STATES, Discrete, Link, Variable, Variables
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
        for variable in checked.values():
            _check_family(checked, variable)
        topological_order(checked)
        return cls(checked)

    def add(
        self,
        name: str,
        states: Iterable[object] = DEFAULT_STATES,
        *,
        parents: Sequence[str] = (),
        table: ArrayLike | None = None,
    ) -> Model:
        """This model with one more node.

        `table` has a row for each combination of the parents' states, the last parent changing fastest,
        or an axis for each parent. Left out, it is uniform and marked as invented.
        """
        if name in self.variables:
            raise InvalidModel(f"There already is a node called “{name}”.")
        if isinstance(states, str) or not isinstance(states, Iterable):
            raise InvalidModel(f"Give the states of {name} as a list of names.")
        limits.require(len(self.variables) + 1, limits.NODES, "The model", "nodes")
        parents = [parents] if isinstance(parents, str) else parents
        variable = Variable(name, Discrete(tuple(map(str, states))), tuple(map(Link, parents)))
        sizes = [len(self.variables[parent].states) for parent in parents]
        return self.with_variables(replace(variable, distribution=shaped_table(variable, sizes, table)))

    def with_variables(self, *variables: Variable) -> Model:
        """With these variables added or replaced, unchecked: for edits that keep the model whole."""
        return replace(self, variables=self.variables.updated({v.name: v for v in variables}))

    @property
    def arrows(self) -> list[Arrow]:
        return [(parent, name) for name, variable in self.variables.items() for parent in variable.parents]

    @property
    def all_arrows(self) -> list[Arrow]:
        """The two-headed ones too."""
        return [*self.arrows, *self.variables.two_headed]

    def marked(self, mark: Mark) -> list[str]:
        return [name for name in self.variables if self.marks.get(name) == mark] if self.marks else []

    def __repr__(self) -> str:
        return f"<Model {self.title!r}: {len(self.variables)} nodes, {len(self.arrows)} arrows>"


def require_model(model: object) -> None:
    if not isinstance(model, Model):
        raise InvalidQuery(f"The first argument must be a model, not {type(model).__name__}. pgm.load reads one.")


def shaped_table(variable: Variable, parent_sizes: Sequence[int], values: ArrayLike | None) -> Table:
    """A table from numbers that a user gave, or a uniform one."""
    rows, states = math.prod(parent_sizes), len(variable.states)
    limits.require_table(variable.name, rows * states)
    if values is None:
        return Table.uniform(rows, states)
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InvalidModel(f"The table of {variable.name} must be rows of numbers of one length.") from None
    if array.shape not in ((rows, states), (*parent_sizes, states), (rows * states,)):
        raise InvalidModel(
            f"The table of {variable.name} needs the shape {(rows, states)}, a row for each combination "
            f"of its parents' states, but has the shape {array.shape}."
        )
    try:
        return Table(array.reshape(rows, states))
    except InvalidModel as error:
        raise InvalidModel(f"In the table of {variable.name}: {error}") from None


def topological_order(variables: Variables) -> list[str]:
    """The names, parents before children."""
    try:
        return list(TopologicalSorter({name: v.parents for name, v in variables.items()}).static_order())
    except SorterCycle as error:
        cycle = error.args[1]
        raise CycleError(f"The arrows form a cycle: {' → '.join(cycle)}.", cycle[:-1]) from None


def _check_family(variables: Variables, variable: Variable) -> None:
    for parent in variable.parents:
        if parent not in variables:
            hint = suggestion(parent, variables)
            raise InvalidModel(f"The parent “{parent}” of {variable.name} is not a node.{hint}")
    for other in variable.confounded_with:
        if other == variable.name or other not in variables or variable.name not in variables[other].confounded_with:
            raise InvalidModel(f"The two-headed arrow from {variable.name} to “{other}” needs another node at its end.")
    if variable.distribution is not None:
        needed = (math.prod(variables.parent_sizes(variable.name)), len(variable.states))
        limits.require_table(variable.name, math.prod(needed))
        found = variable.distribution.rows.shape
        if found != needed:
            raise InvalidModel(
                f"The table of {variable.name} has {found[0]} rows of {found[1]} numbers, "
                f"but its parents and states call for {needed[0]} rows of {needed[1]}."
            )
