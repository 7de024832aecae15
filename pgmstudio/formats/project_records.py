"""Between a model and the records that a project file holds."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import TypeVar

import msgspec

from pgmstudio.formats import project_schema as schema
from pgmstudio.formats.project_columns import cells_record, to_cells
from pgmstudio.formats.project_findings import evidence_reader, evidence_record, within
from pgmstudio.formats.project_variables import to_variable, variable_record
from pgmstudio.model import workbench
from pgmstudio.model.core import Model
from pgmstudio.model.edits import add_group, bend_arrow, pin_case
from pgmstudio.model.edits.workbench import set_factor
from pgmstudio.model.errors import InvalidModel, listed
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.learning import Learning
from pgmstudio.model.looks import TIME, Arrow, Lagged, Looks, Note, TwoHeaded, Undirected, lag_of
from pgmstudio.model.plates import Plate, Plates
from pgmstudio.model.repetition import find_instance
from pgmstudio.model.timeline import Time

Record = TypeVar("Record", bound=msgspec.Struct)


def data_record(model: Model) -> schema.Project:
    """Only the parts that can hold bound data."""
    return schema.Project(
        format="pgmstudio",
        version=1,
        plates={name: schema.Plate(p.index, p.size, p.label, list(p.instances)) for name, p in model.plates.items()},
        variables=[],
        evidence=evidence_record(model, model.evidence),
        time=_time_record(model),
        cells=[cells_record(model, each) for each in model.cells],
    )


def to_record(model: Model) -> schema.Project:
    looks, learning = model.looks, model.learning.within(model.variables)  # never write what cannot be opened
    record = msgspec.structs.replace(
        data_record(model),
        title=model.title,
        notes=model.notes,
        properties=list(model.properties),
        variables=[variable_record(variable) for variable in model.variables.values()],
        two_headed_arrows=[(a, b) for a, b in model.variables.two_headed],
        cases={name: evidence_record(model, each) for name, each in model.cases.items()},
        marks=dict(model.marks),
        learning=None if learning == Learning() else learning,
        workbench=[_recipe_record(*entry) for entry in model.workbench.items()],
        looks=schema.Looks(
            looks.view,
            looks.spread,
            dict(looks.positions),
            dict(looks.colors),
            [
                schema.Bend(*arrow, bend, isinstance(arrow, TwoHeaded), isinstance(arrow, Undirected), lag_of(arrow))
                for arrow, bend in looks.bends.items()
            ],
            [schema.Note(key, note.text, note.position, note.color) for key, note in looks.notes.items()],
            looks.shows_factors,
            {name: box for name, box in looks.regions.items() if name in model.plates},
            looks.regions.get(TIME),
            looks.unfolding,
            looks.copies,
            _group_records(looks),
            looks.pinned_case,
        ),
    )
    return _with_own_defaults(record)


def _with_own_defaults(record: Record) -> Record:
    """msgspec omits a default only if it is that very object, which it is not in a model that came from a worker."""
    changes: dict[str, object] = {}
    for name, default in _defaults(type(record)):
        value = getattr(record, name)
        if isinstance(value, msgspec.Struct):
            changes[name] = _with_own_defaults(value)
        elif name == "bindings":
            changes[name] = {node: _with_own_defaults(binding) for node, binding in value.items()}
        elif value == default:
            changes[name] = default
    return msgspec.structs.replace(record, **changes)


@cache
def _defaults(kind: type[msgspec.Struct]) -> list[tuple[str, object]]:
    return [(field.name, field.default) for field in msgspec.structs.fields(kind)]


def _group_records(looks: Looks) -> dict[str, schema.Group]:
    records = {
        name: schema.Group([], group.inside, group.label, group.notes, group.collapsed)
        for name, group in looks.groups.items()
    }
    for member, group in looks.group_of.items():
        records[group].members.append(member)
    return records


def to_model(project: schema.Project) -> Model:
    partners: dict[str, frozenset[str]] = defaultdict(frozenset)
    for a, b in project.two_headed_arrows:
        partners[a], partners[b] = partners[a] | {b}, partners[b] | {a}
    model = Model.of(to_variable(record, partners.get(record.name, frozenset())) for record in project.variables)
    variables, looks = model.variables, project.looks
    for first, *others in variables.ties.values():
        form = variables[first].shared_form
        if strays := [name for name in others if variables[name].shared_form != form]:
            raise InvalidModel(f"{first} and {strays[0]} are tied, but their distributions differ.")
    notes = FrozenMap({note.id: Note(note.text, note.position, note.color) for note in looks.notes})
    if len(notes) < len(looks.notes):
        raise InvalidModel("Two notes have the same id.")
    for name in (
        *looks.positions,
        *looks.colors,
        *partners,
        *(n for n in project.marks if not find_instance(variables, n)),
    ):
        if name not in variables:
            raise InvalidModel(f"The project mentions “{name}”, which is not a node.")
    learning = project.learning or Learning()
    if learning.within(variables) != learning:
        raise InvalidModel("The part called “learning” mentions a name that is not a node.")
    model = _with_plates(model, project)
    model = replace(
        model,
        title=project.title,
        notes=project.notes,
        properties=tuple(project.properties),
        marks=FrozenMap(project.marks),
        learning=learning,
        looks=Looks(
            looks.view,
            looks.spread,
            FrozenMap(looks.positions),
            FrozenMap(looks.colors),
            notes=notes,
            shows_factors=looks.shows_factors,
            regions=FrozenMap(looks.regions | ({TIME: looks.time_region} if looks.time_region else {})),
            unfolding=looks.unfolding,
            copies=looks.copies,
        ),
    )
    for bend in looks.bends:
        model = bend_arrow(model, _arrow(bend), bend.bend)
    for name, group in looks.groups.items():
        model = add_group(
            model,
            name,
            group.members,
            inside=group.inside,
            label=group.label,
            notes=group.notes,
            collapsed=group.collapsed,
        )
    for record in project.workbench:
        model = set_factor(model, record.id, _recipe(record))
    return _with_findings(model, project)


def _arrow(bend: schema.Bend) -> Arrow:
    ends = bend.parent, bend.child
    if bend.two_headed or bend.undirected:
        return TwoHeaded(*ends) if bend.two_headed else Undirected(*ends)
    return Lagged(*ends, bend.lag) if bend.lag else ends


def _with_plates(model: Model, project: schema.Project) -> Model:
    plates = {}
    for name, record in project.plates.items():
        if not name.strip():
            raise InvalidModel("A plate needs a name.")
        with within(f"the plate {name}"):
            plates[name] = Plate(record.index, record.size, record.label, tuple(record.instances))
    model = replace(model, plates=Plates(plates))
    mentions = [(f"the node {name}", model.variables[name].plates) for name in model.variables.in_plates]
    for part, names in (*mentions, ("the looks", project.looks.regions.keys())):
        with within(part):
            for name in sorted(names):
                model.plates[name]
    for name, (left, top, right, bottom) in (
        *project.looks.regions.items(),
        ("time", project.looks.time_region or (0,) * 4),
    ):
        if left > right or top > bottom:
            raise InvalidModel(f"The region of {name} must be given as its left, top, right and bottom.")
    for each in project.cells:
        with within(f"the cells of {listed(each.plates)}"):
            model = replace(model, cells=(*model.cells, to_cells(model, each)))
    return model


def _with_findings(model: Model, project: schema.Project) -> Model:
    read, time, sequences, cases = evidence_reader(model), project.time or schema.Time(), {}, {}
    if time.sequences.get(time.sequence):
        raise InvalidModel(f"“{time.sequence}” is the current sequence, so its findings belong in the evidence.")
    for name, records in (time.sequences or {time.sequence: {}}).items():
        with within(f"the sequence “{name}”"):
            sequences[name] = read(records)
    for name, records in project.cases.items():
        with within(f"the case “{name}”"):
            cases[name] = read(records)
    with within("the pinned case"):
        model = pin_case(replace(model, cases=FrozenMap(cases)), project.looks.pinned_case or None)
    return replace(model, evidence=read(project.evidence), time=Time(time.steps, time.sequence, FrozenMap(sequences)))


def _time_record(model: Model) -> schema.Time | None:
    time = model.time
    others = time.sequences.items() if len(time.sequences) > 1 else ()
    record = schema.Time(time.steps, time.sequence, {name: evidence_record(model, each) for name, each in others})
    return None if record == schema.Time() else record


def _recipe(record: schema.Recipe) -> workbench.Recipe:
    match record:
        case schema.NodeTable(_, node):
            return workbench.NodeTable(node)
        case schema.Typed(_, states, values):
            return workbench.Typed(tuple(states), tuple(map(tuple, states.values())), tuple(values))
    return workbench.Operation(record.verb, tuple(record.inputs), record.variable, record.state)


def _recipe_record(number: int, recipe: workbench.Recipe) -> schema.Recipe:
    match recipe:
        case workbench.NodeTable(node):
            return schema.NodeTable(number, node)
        case workbench.Typed(variables, states, values):
            return schema.Typed(number, dict(zip(variables, map(list, states), strict=True)), list(values))
    return schema.Operation(number, recipe.verb, list(recipe.inputs), recipe.variable, recipe.state)
