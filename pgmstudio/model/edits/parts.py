"""Removing, copying and pasting whole parts of a diagram."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.edits.arrows import remove_arrow, remove_two_headed
from pgmstudio.model.edits.evidence import with_each_evidence
from pgmstudio.model.edits.fields import remove_potentials
from pgmstudio.model.edits.groups import rename_group, ungroup, whole_groups, without_emptied_groups
from pgmstudio.model.edits.instances import with_instances_carried
from pgmstudio.model.edits.looks import move, next_note, with_looks
from pgmstudio.model.edits.nodes import rename_nodes, unused_name
from pgmstudio.model.edits.regions import regions_of, remove_region, rename_plate
from pgmstudio.model.errors import MissingNumbers
from pgmstudio.model.grouping import hiding_of, with_contents
from pgmstudio.model.looks import Point, Selection, TwoHeaded, Undirected, lag_of
from pgmstudio.model.repetition import instances_of, node_of, plate_size
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Variable

Priors = Mapping[str, Floats]


class Clipping(NamedTuple):
    """Part of a diagram. `stubs` are the nodes in it that only stand for parents outside."""

    model: Model
    stubs: tuple[str, ...] = ()


def everything(model: Model) -> Selection:
    return Selection(tuple(model.variables), (), tuple(model.looks.notes), tuple(model.regions))


def remove(model: Model, selection: Selection, priors: Priors | None = None) -> Model:
    """Children that stay are averaged over the parents that they lose, by `priors` where it has them."""
    if not selection:
        return model
    selection = with_contents(model.looks, selection)
    before, gone = model, {model.variables[name].name for name in selection.nodes}
    cut = [*selection.arrows, *(arrow for arrow in model.all_arrows if not gone.isdisjoint(arrow))]
    links = [arrow for arrow in selection.arrows if isinstance(arrow, Undirected)]
    model = remove_potentials(
        model, lambda scope: not gone.isdisjoint(scope) or any(set(link) <= set(scope) for link in links)
    )
    for arrow in dict.fromkeys(cut):
        if isinstance(arrow, TwoHeaded):
            model = remove_two_headed(model, *arrow)
        elif arrow[1] not in gone and not isinstance(arrow, Undirected):
            model = remove_arrow(model, *arrow, (priors or {}).get(arrow[0]), lag_of(arrow))
    looks = (model := with_looks(model, group_of=model.looks.group_of.without(selection.notes))).looks
    bends = looks.bends.without(arrow for arrow in looks.bends if arrow[1] in gone)
    model = with_looks(_without_entries(model, gone), bends=bends, notes=looks.notes.without(selection.notes))
    hidden = hiding_of(before).regions if selection.groups else ()
    emptied = (region for region in hidden if region in model.regions and not model.members(region))
    regions = dict.fromkeys([*selection.regions, *emptied])
    return reduce(remove_region, regions, with_instances_carried(before, without_emptied_groups(before, model)))


def _without_entries(model: Model, names: set[str]) -> Model:
    """With nothing filed under these names. Arrows from them are the caller's to see to."""
    looks = model.looks
    model = with_looks(model, positions=looks.positions.without(names), colors=looks.colors.without(names))
    model = with_looks(model, group_of=looks.group_of.without(names))
    marks = model.marks.without(name for name in model.marks if node_of(model.variables, name) in names)
    model = with_each_evidence(model, lambda evidence: evidence.without(names))
    variables = model.variables.without(names)
    return replace(model, variables=variables, marks=marks, learning=model.learning.within(variables))


def extract(model: Model, selection: Selection, priors: Priors | None = None) -> Clipping:
    """The selected nodes and notes, whole: a parent that is not selected comes along as a stub with its prior."""
    kept, selection = whole_groups(model, selection), with_contents(model.looks, selection)
    model = reduce(ungroup, [group for group in model.looks.groups if group not in kept], model)
    variables, chosen = model.variables, set(selection.nodes)
    outsiders = tuple(dict.fromkeys(p for name in selection.nodes for p in variables[name].parents if p not in chosen))
    known = {
        name: Table([prior])
        for name in outsiders
        if variables[name].states and (prior := (priors or {}).get(name)) is not None
    }
    stubs = (
        Variable(v.name, v.domain, distribution=known.get(v.name), in_time=v.in_time, plates=v.plates)
        for v in map(variables.__getitem__, outsiders)
    )
    regions = tuple({region for name in (*chosen, *outsiders) for region in regions_of(variables[name])})
    model = with_sizes_kept(model, chosen)
    ties = Selection(arrows=tuple(arrow for arrow in variables.two_headed if not chosen.issuperset(arrow)))
    model = remove_potentials(remove(model, ties), lambda scope: not chosen.issuperset(scope)).with_variables(*stubs)
    part = remove(model, everything(model) - selection - Selection(outsiders, regions=regions))
    bends = part.looks.bends.without(arrow for arrow in part.looks.bends if arrow[1] not in chosen)
    boxes = part.looks.regions.without(set(regions) - set(selection.regions))
    looks = replace(part.looks, bends=bends, regions=boxes, pinned_case="")
    return Clipping(replace(part.question, looks=looks, marks=part.marks), outsiders)


def with_sizes_kept(model: Model, chosen: set[str]) -> Model:
    """A plate whose size comes from parameters that stay behind gets it as a number."""
    alone = replace(model, variables=model.variables.without(set(model.variables.parameters) - chosen))
    sizes = {name: plate_size(model, name) for name in model.plates if plate_size(alone, name) is None}
    fixed = {name: replace(model.plates[name], size=size) for name, size in sizes.items() if size}
    return replace(model, plates=model.plates.updated(fixed))


def missing_parents(model: Model, clipping: Clipping) -> tuple[str, ...]:
    """The stubs for which the model has no node of the same name, states and plates."""
    theirs = clipping.model.variables
    ours = {name: (v.domain, regions_of(v)) for name in clipping.stubs if (v := model.variables.get(name))}
    return tuple(name for name in clipping.stubs if ours.get(name) != (theirs[name].domain, regions_of(theirs[name])))


def paste(model: Model, clipping: Clipping, offset: Point = (0, 0)) -> tuple[Model, Selection]:
    """Add a clipping under unused names, and also return what was added. Missing parents are averaged out."""
    part, missing = clipping.model, missing_parents(model, clipping)
    priors = {name: table.rows[0] for name in missing if isinstance(table := part.variables[name].distribution, Table)}
    part, shared = remove(part, Selection(missing), priors), set(clipping.stubs) - set(missing)
    limits.require_model(
        len(model.variables) + len(part.variables), model.variables.table_entries() + part.variables.table_entries()
    )
    taken, names = {*model.variables, *part.variables}, {}
    latest: dict[str, str] = {}  # or each of X1 to X9999 would count past all the others
    for name in part.variables:
        if name in model.variables and name not in shared:
            stem = name.rstrip("0123456789") if name[-1].isdigit() else ""
            start = max(name, latest.get(stem, ""), key=lambda each: (len(each), each)) if stem else name
            names[name] = latest[stem] = unused_name(start, taken)
            taken.add(names[name])
    part = move(part, everything(part), *offset) if any(offset) else part
    part = rename_nodes(part, names) if names else part
    kept = {plate for name in shared for plate in part.variables[name].plates}
    for plate in sorted((part.looks.regions.keys() & model.plates.keys()) - kept):  # its frame was copied too
        part = rename_plate(part, plate, unused_name(plate, {*model.plates, *part.plates}))
    part = _without_entries(part, shared)
    for group in [group for group in part.looks.groups if group in model.looks.groups]:
        part = rename_group(part, group, unused_name(group, {*model.looks.groups, *part.looks.groups}))
    notes = dict(enumerate(part.looks.notes.values(), start=next_note(model)))
    group_of = part.looks.group_of.renamed(dict(zip(part.looks.notes, notes, strict=True)))
    plates = model.plates.updated(part.plates.without(model.plates))  # one of the same name is joined
    cells = model.cells + tuple(each for each in part.cells if model.plates.keys().isdisjoint(each.plates))
    part = _with_own_ties(part, model)
    variables = model.with_variables(*part.variables.values()).variables
    misplaced = [
        name
        for name in part.variables.in_plates
        if isinstance(part.evidence.get(name), Series)
        and not _same_instances(part, Model(variables, plates=plates, cells=cells), part.variables[name].plates)
    ]
    part = replace(part, evidence=part.evidence.without(misplaced))
    new_regions = part.looks.regions.without(model.regions)
    looks, model = model.looks, replace(model, marks=model.marks.updated(part.marks), plates=plates, cells=cells)
    joined = with_looks(
        replace(model, variables=variables, evidence=model.evidence.updated(part.evidence)),
        positions=looks.positions.updated(part.looks.positions),
        colors=looks.colors.updated(part.looks.colors),
        bends=looks.bends.updated(part.looks.bends),
        notes=looks.notes.updated(notes),
        regions=looks.regions.updated(new_regions),
        groups=looks.groups.updated(part.looks.groups),
        group_of=looks.group_of.updated(group_of),
    )
    return joined, Selection(tuple(part.variables), (), tuple(notes), tuple(new_regions))


def _with_own_ties(part: Model, model: Model) -> Model:
    """A tie whose name the model uses for another distribution gets a new one."""
    for tie, names in part.variables.ties.items():
        members, namesakes = [part.variables[name] for name in names], model.variables.ties.get(tie)
        if namesakes and len(members) > 1 and model.variables[namesakes[0]].shared_form != members[0].shared_form:
            free = unused_name(tie, {*model.variables.ties, *part.variables.ties})
            part = part.with_variables(*(replace(member, tie=free) for member in members))
    return part


def _same_instances(a: Model, b: Model, plates: frozenset[str]) -> bool:
    try:
        ours, theirs = instances_of(a, plates), instances_of(b, plates)
    except MissingNumbers:
        return False
    return (ours.plates, ours.shape) == (theirs.plates, theirs.shape) and np.array_equal(ours.keys, theirs.keys)
