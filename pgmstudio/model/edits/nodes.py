"""Adding, naming and describing nodes."""

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import count

from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import place
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.looks import Point
from pgmstudio.model.variable import DEFAULT_STATES, Variables


def unused_name(wanted: str, taken: Container[str]) -> str:
    """`wanted` if it is free, or else the same with the next free number: Rain 2, X3."""
    if wanted not in taken:
        return wanted
    numbered = re.fullmatch(r"(.*?)(\d{1,9})", wanted)
    stem, first = (numbered[1], int(numbered[2]) + 1) if numbered else (f"{wanted} ", 2)
    return next(name for number in count(first) if (name := f"{stem}{number}") not in taken)


def add_node(model: Model, name: str, position: Point, states: tuple[str, ...] = DEFAULT_STATES) -> Model:
    return place(model.add(name, states), {name: position})


def rename_node(model: Model, name: str, new_name: str) -> Model:
    if model.variables[name].name != new_name and new_name in model.variables:
        raise InvalidModel(f"There already is a node called “{new_name}”.")
    return rename_nodes(model, {name: new_name})


def rename_nodes(model: Model, names: Mapping[str, str]) -> Model:
    """Rename several at once. The caller sees to it that the new names are distinct."""
    variables = {}
    for name, variable in model.variables.items():
        if name in names or any(parent in names for parent in variable.parents):
            links = tuple(replace(link, parent=names.get(link.parent, link.parent)) for link in variable.links)
            variable = replace(variable, name=names.get(name, name), links=links)
        variables[variable.name] = variable
    looks = model.looks
    arrows = {(a, b): (names.get(a, a), names.get(b, b)) for a, b in looks.bends}
    looks = replace(
        looks,
        positions=looks.positions.renamed(names),
        colors=looks.colors.renamed(names),
        bends=looks.bends.renamed(arrows),
    )
    return replace(model, variables=Variables(variables), evidence=model.evidence.renamed(names), looks=looks)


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
