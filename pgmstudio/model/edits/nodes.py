"""Adding, naming and describing nodes."""

import math
import re
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import count
from numbers import Real

from pgmstudio.model.core import Model
from pgmstudio.model.edits.evidence import with_each_evidence
from pgmstudio.model.edits.looks import place
from pgmstudio.model.edits.workbench import with_each_recipe
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.formulas.syntax import with_names
from pgmstudio.model.looks import Point, with_ends
from pgmstudio.model.repetition import find_instance, instance_name
from pgmstudio.model.specs import Spec
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables
from pgmstudio.model.workbench import Typed, renamed


def unused_name(wanted: str, taken: Container[str]) -> str:
    """`wanted` if it is free, or else the same with the next free number: Rain 2, X3."""
    if wanted not in taken:
        return wanted
    numbered = re.fullmatch(r"(.*?)(\d{1,9})", wanted)
    stem, first = (numbered[1], int(numbered[2]) + 1) if numbered else (f"{wanted} ", 2)
    return next(name for number in count(first) if (name := f"{stem}{number}") not in taken)


def add_node(
    model: Model, name: str, position: Point, states: tuple[str, ...] | None = None, distribution: Spec | None = None
) -> Model:
    return place(model.add(name, states, distribution=distribution), {name: position})


def rename_node(model: Model, name: str, new_name: str) -> Model:
    if model.variables[name].name != new_name and new_name in model.variables:
        raise InvalidModel(f"There already is a node called “{new_name}”.")
    if new_name != name and any(
        isinstance(r, Typed) and {name, new_name} <= set(r.variables) for r in model.workbench.values()
    ):
        raise InvalidModel(f"A factor on the workbench has both {name} and {new_name}.")
    return rename_nodes(model, {name: new_name})


def rename_nodes(model: Model, names: Mapping[str, str]) -> Model:
    """Rename several at once. The caller sees to it that the new names are distinct."""
    variables, parameters = {}, {name: names[name] for name in model.variables.parameters if name in names}
    for name, variable in model.variables.items():
        if not names.keys().isdisjoint(
            (name, *variable.parents, *variable.confounded_with, *(o for p in variable.potentials for o in p.others))
        ):
            links = tuple(link.renamed(names) for link in variable.links)
            keys = {old.key: new.key for old, new in zip(variable.links, links, strict=True) if old != new}
            potentials = tuple(p._replace(others=tuple(names.get(o, o) for o in p.others)) for p in variable.potentials)
            variable = replace(_with_keys(variable, keys), potentials=potentials)
            partners = frozenset(names.get(other, other) for other in variable.confounded_with)
            variable = replace(variable, name=names.get(name, name), links=links, confounded_with=partners)
        if variable.length_formula:
            variable = replace(variable, length_formula=with_names(variable.length_formula, parameters))
        variables[variable.name] = variable
    looks = model.looks
    arrows = {arrow: with_ends(arrow, *(names.get(end, end) for end in arrow)) for arrow in looks.bends}
    looks = replace(
        looks,
        positions=looks.positions.renamed(names),
        colors=looks.colors.renamed(names),
        bends=looks.bends.renamed(arrows),
        group_of=looks.group_of.renamed(dict(names.items())),
    )

    def new_name(name: str) -> str:
        found = find_instance(model.variables, name)
        return instance_name(names.get(found.node, found.node), found.coordinates) if found else names.get(name, name)

    sized = {
        n: replace(p, size=with_names(p.size, parameters)) for n, p in model.plates.items() if isinstance(p.size, str)
    }
    changed = with_each_evidence(with_each_recipe(model, lambda r: renamed(r, new_name)), lambda e: e.renamed(names))
    marks = model.marks.renamed({name: new_name(name) for name in model.marks})
    changed = replace(changed, learning=model.learning.renamed(names))
    return replace(
        changed, variables=Variables(variables), marks=marks, looks=looks, plates=model.plates.updated(sized)
    )


def _with_keys(variable: Variable, keys: dict[str, str]) -> Variable:
    return variable.with_each_form(lambda form, _: form.with_names(keys))


def describe_node(
    model: Model, name: str, *, label: str | None = None, label_is_latex: bool | None = None, notes: str | None = None
) -> Model:
    """Set whichever of these is given."""
    old = model.variables[name]
    return model.with_variables(
        replace(
            old,
            label=old.label if label is None else label,
            label_is_latex=old.label_is_latex if label_is_latex is None else label_is_latex,
            notes=old.notes if notes is None else notes,
        )
    )


def checked_cost(name: str, cost: float | None) -> float | None:
    if cost is not None and not (isinstance(cost, Real) and 0 <= cost < math.inf):
        raise InvalidModel(f"The cost of observing {name} must be a finite number that is not negative.")
    return None if cost is None else float(cost)


def set_cost(model: Model, name: str, cost: float | None) -> Model:
    """What it costs to observe a node; None takes the cost away."""
    old, cost = model.variables[name], checked_cost(name, cost)
    return model if cost == old.cost else model.with_variables(replace(old, cost=cost))
