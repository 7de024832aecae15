"""Removing, copying and pasting whole parts of a diagram."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.edits.arrows import remove_arrow, remove_two_headed
from pgmstudio.model.edits.fields import remove_potentials
from pgmstudio.model.edits.looks import move, next_note, with_looks
from pgmstudio.model.edits.nodes import rename_nodes, unused_name
from pgmstudio.model.looks import Point, Selection, TwoHeaded, Undirected
from pgmstudio.model.variable import Variable

Priors = Mapping[str, Floats]


class Clipping(NamedTuple):
    """Part of a diagram. `stubs` are the nodes in it that only stand for parents outside."""

    model: Model
    stubs: tuple[str, ...] = ()


def everything(model: Model) -> Selection:
    return Selection(tuple(model.variables), (), tuple(model.looks.notes))


def remove(model: Model, selection: Selection, priors: Priors | None = None) -> Model:
    """Children that stay are averaged over the parents that they lose, by `priors` where it has them."""
    gone = {model.variables[name].name for name in selection.nodes}
    cut = [*selection.arrows, *(arrow for arrow in model.all_arrows if not gone.isdisjoint(arrow))]
    links = [arrow for arrow in selection.arrows if isinstance(arrow, Undirected)]
    model = remove_potentials(
        model, lambda scope: not gone.isdisjoint(scope) or any(set(link) <= set(scope) for link in links)
    )
    for arrow in dict.fromkeys(cut):
        if isinstance(arrow, TwoHeaded):
            model = remove_two_headed(model, *arrow)
        elif arrow[1] not in gone and not isinstance(arrow, Undirected):
            model = remove_arrow(model, *arrow, (priors or {}).get(arrow[0]))
    looks = model.looks
    bends = looks.bends.without(arrow for arrow in looks.bends if arrow[1] in gone)
    return with_looks(_without_entries(model, gone), bends=bends, notes=looks.notes.without(selection.notes))


def _without_entries(model: Model, names: set[str]) -> Model:
    """With nothing filed under these names. Arrows from them are the caller's to see to."""
    looks = model.looks
    model = with_looks(model, positions=looks.positions.without(names), colors=looks.colors.without(names))
    return replace(
        model,
        variables=model.variables.without(names),
        evidence=model.evidence.without(names),
        marks=model.marks.without(names),
    )


def extract(model: Model, selection: Selection, priors: Priors | None = None) -> Clipping:
    """The selected nodes and notes, whole: a parent that is not selected comes along as a stub with its prior."""
    variables, chosen = model.variables, set(selection.nodes)
    outsiders = tuple(dict.fromkeys(p for name in selection.nodes for p in variables[name].parents if p not in chosen))
    known = {
        name: Table([prior])
        for name in outsiders
        if variables[name].states and (prior := (priors or {}).get(name)) is not None
    }
    stubs = (Variable(name, variables[name].domain, distribution=known.get(name)) for name in outsiders)
    ties = Selection(arrows=tuple(arrow for arrow in variables.two_headed if not chosen.issuperset(arrow)))
    model = remove_potentials(remove(model, ties), lambda scope: not chosen.issuperset(scope)).with_variables(*stubs)
    part = remove(model, everything(model) - selection - Selection(outsiders))
    bends = part.looks.bends.without(arrow for arrow in part.looks.bends if arrow[1] not in chosen)
    return Clipping(
        with_looks(Model(part.variables, part.evidence, part.looks, marks=part.marks), bends=bends), outsiders
    )


def missing_parents(model: Model, clipping: Clipping) -> tuple[str, ...]:
    """The stubs for which the model has no node of the same name and states."""
    theirs = clipping.model.variables
    return tuple(n for n in clipping.stubs if n not in model.variables or model.variables[n].domain != theirs[n].domain)


def paste(model: Model, clipping: Clipping, offset: Point = (0, 0)) -> tuple[Model, Selection]:
    """Add a clipping under unused names, and also return what was added. Missing parents are averaged out."""
    part, missing = clipping.model, missing_parents(model, clipping)
    priors = {name: table.rows[0] for name in missing if isinstance(table := part.variables[name].distribution, Table)}
    part, shared = remove(part, Selection(missing), priors), set(clipping.stubs) - set(missing)
    limits.require_model(
        len(model.variables) + len(part.variables), model.variables.table_entries() + part.variables.table_entries()
    )
    taken, names = {*model.variables, *part.variables}, {}
    for name in part.variables:
        if name in model.variables and name not in shared:
            names[name] = unused_name(name, taken)
            taken.add(names[name])
    part = rename_nodes(move(part, everything(part), *offset), names)
    part = _without_entries(part, shared)
    notes = dict(enumerate(part.looks.notes.values(), start=next_note(model)))
    looks, model = model.looks, replace(model, marks=model.marks.updated(part.marks))
    joined = with_looks(
        replace(model.with_variables(*part.variables.values()), evidence=model.evidence.updated(part.evidence)),
        positions=looks.positions.updated(part.looks.positions),
        colors=looks.colors.updated(part.looks.colors),
        bends=looks.bends.updated(part.looks.bends),
        notes=looks.notes.updated(notes),
    )
    return joined, Selection(tuple(part.variables), (), tuple(notes))
