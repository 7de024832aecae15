"""Between a model and the records that a project file holds."""

from collections import defaultdict
from dataclasses import replace

from pgmstudio.formats import project_schema as schema
from pgmstudio.formats.project_variables import to_variable, variable_record
from pgmstudio.model import findings, workbench
from pgmstudio.model.core import Model
from pgmstudio.model.edits import bend_arrow
from pgmstudio.model.edits.workbench import set_factor
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Looks, Note, TwoHeaded, Undirected


def to_record(model: Model) -> schema.Project:
    looks = model.looks
    return schema.Project(
        format="pgmstudio",
        version=1,
        title=model.title,
        notes=model.notes,
        properties=list(model.properties),
        variables=[variable_record(variable) for variable in model.variables.values()],
        evidence={name: _finding_record(finding) for name, finding in model.evidence.items()},
        two_headed_arrows=[(a, b) for a, b in model.variables.two_headed],
        marks=dict(model.marks),
        workbench=[_recipe_record(*entry) for entry in model.workbench.items()],
        looks=schema.Looks(
            looks.view,
            looks.spread,
            dict(looks.positions),
            dict(looks.colors),
            [
                schema.Bend(*arrow, bend, isinstance(arrow, TwoHeaded), isinstance(arrow, Undirected))
                for arrow, bend in looks.bends.items()
            ],
            [schema.Note(key, note.text, note.position, note.color) for key, note in looks.notes.items()],
            looks.shows_factors,
        ),
    )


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
    for name in (*looks.positions, *looks.colors, *project.marks, *partners):
        if name not in variables:
            raise InvalidModel(f"The project mentions “{name}”, which is not a node.")
    evidence = findings.as_evidence(variables, {name: _finding(f) for name, f in project.evidence.items()})
    model = replace(
        model,
        title=project.title,
        notes=project.notes,
        properties=tuple(project.properties),
        evidence=FrozenMap(evidence),
        marks=FrozenMap(project.marks),
        looks=Looks(
            looks.view,
            looks.spread,
            FrozenMap(looks.positions),
            FrozenMap(looks.colors),
            notes=notes,
            shows_factors=looks.shows_factors,
        ),
    )
    for bend in looks.bends:
        ends = bend.parent, bend.child
        arrow = TwoHeaded(*ends) if bend.two_headed else Undirected(*ends) if bend.undirected else ends
        model = bend_arrow(model, arrow, bend.bend)
    for record in project.workbench:
        model = set_factor(model, record.id, _recipe(record))
    return model


def _finding(record: schema.Finding) -> findings.Finding:
    match record:
        case schema.Observed(state):
            return findings.Observed(state)
        case schema.Intervention(state):
            return findings.Intervention(state)
        case schema.Excluded(states):
            return findings.Excluded(*states)
        case schema.Likelihood(weights):
            return findings.Likelihood(weights)
        case schema.Measured(value, forced):
            return findings.Measured(tuple(value), forced)
    return findings.FixedProbability(record.probabilities)


def _finding_record(finding: findings.Finding) -> schema.Finding:
    match finding:
        case findings.Observed(state):
            return schema.Observed(state)
        case findings.Intervention(state):
            return schema.Intervention(state)
        case findings.Excluded(states):
            return schema.Excluded(list(states))
        case findings.Likelihood(weights):
            return schema.Likelihood(list(weights))
        case findings.Measured(value, forced):
            return schema.Measured(list(value), forced)
    return schema.Fixed(list(finding.weights))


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
