"""The Data dock's edits of a model. Those that take the attached table are jobs for a worker. No Qt."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import Outline, node_size
from pgmstudio.figure.spacing import free_position, separated
from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.data.words import is_gap_marker
from pgmstudio.gui.attached import Attached, Choice, table_of
from pgmstudio.learning.binning import column_of
from pgmstudio.learning.columns import Kind, add_columns, set_kind
from pgmstudio.learning.dataset import weight_column
from pgmstudio.learning.profiles import Profile, profile_of
from pgmstudio.model.core import Model
from pgmstudio.model.edits.learning import with_learning
from pgmstudio.model.edits.looks import place
from pgmstudio.model.findings import Finding, as_evidence
from pgmstudio.model.learning import Binding, Bins
from pgmstudio.model.looks import Point
from pgmstudio.model.variable import Variable

GRID_GAP = 40
GRID_SHAPE = 2.8
"""Width by height: that of the canvas above a dock."""


def kept_markers(column: Column, choice: Choice) -> tuple[str, ...]:
    """Markers such as NA that the user has struck from what means missing. Among numbers they stay gaps."""
    markers = () if choice.missing is None else tuple(filter(is_gap_marker, column.cells.labels))
    kept = tuple(marker for marker in markers if marker not in (choice.missing or ()))
    return kept if kept and (choice.kind or profile_of(column, choice.missing or ()).kind) == "states" else ()


def profile_under(column: Column, choice: Choice) -> Profile:
    return profile_of(column, choice.missing or (), kept_markers(column, choice), as_states=choice.kind == "states")


def _kind(choice: Choice) -> Kind | None:
    return choice.cuts if choice.cuts and isinstance(choice.kind, Bins) else choice.kind


def _target(model: Model, choice: Choice) -> list[str]:
    """The column that must be a node too, for these bins to be chosen again in each fold."""
    target = choice.kind.target if isinstance(choice.kind, Bins) else ""
    return [target] if target and target not in model.variables else []


def with_columns(model: Model, table: DataTable, attached: Attached, names: Sequence[str] | None) -> Model:
    """Nodes without places, under the choices made so far. None means all columns that are not flagged."""
    choices = {name: choice for name, choice in attached.choices if name in table.columns}
    if names is None:
        free = (name for name, column in table.columns.items() if column is not weight_column(model, table))
        names = [name for name in free if not profile_under(table.columns[name], attached.choice(name)).flag]
    names = list(names)
    for name in names:  # it grows, since a target may have one of its own
        names += [target for target in _target(model, attached.choice(name)) if target not in names]
    chosen = {name: choices[name] for name in names if name in choices}
    return add_columns(
        model,
        table,
        names,
        {name: kind for name, choice in chosen.items() if (kind := _kind(choice)) is not None},
        missing={name: choice.missing or () for name, choice in chosen.items()},
        keep={name: kept_markers(table.columns[name], choice) for name, choice in chosen.items()},
    )


def with_nodes(model: Model, attached: Attached, names: Sequence[str] | None = None, at: Point | None = None) -> Model:
    """Nodes for these columns, or for all unflagged ones that have none: in a grid at a point, or under the rest."""
    return _placed(model, with_columns(model, table_of(attached), attached, names), at)


def _placed(old: Model, model: Model, at: Point | None = None) -> Model:
    sizes = {n: node_size(v, model.looks.view) for n, v in model.variables.items() if n not in old.variables}
    if not sizes:
        return model
    step = max(width for width, _ in sizes.values()) + GRID_GAP
    area = sum(step * (height + GRID_GAP) for _, height in sizes.values())
    across, names = min(len(sizes), math.ceil(math.sqrt(area * GRID_SHAPE) / step)), list(sizes)
    centres, top = dict[str, Point](), 0.0
    for line in (names[start : start + across] for start in range(0, len(names), across)):
        centres |= {name: (at * step, top + sizes[name][1] / 2) for at, name in enumerate(line)}
        top += max(sizes[name][1] for name in line) + GRID_GAP
    diagram, block = Diagram(old), Outline(0, 0, across * step - GRID_GAP, top - GRID_GAP)
    if at is None:
        left, _, right, bottom = diagram.bounds() or (0, 0, 0, 0)
        at = (left + right) / 2, bottom + 2 * GRID_GAP + block.height / 2
    x, y = free_position(diagram, replace(block, x=at[0], y=at[1]))
    x, y = round(x - (across - 1) * step / 2), round(y - block.height / 2)
    return place(model, {name: (x + dx, y + dy) for name, (dx, dy) in centres.items()})


def with_choices(model: Model, attached: Attached, choices: Mapping[str, Choice]) -> Model:
    """For nodes, by their names. One that has grown is moved off its neighbours."""
    table, before = table_of(attached), model
    for name, choice in choices.items():
        if choice.missing is not None:
            model = _with_missing(model, table, name, choice)
        if (kind := _kind(choice)) is not None:
            model = set_kind(with_nodes(model, attached, _target(model, choice)), table, name, kind)
    return _parted(before, model)


def with_own_states(model: Model, attached: Attached, names: Sequence[str]) -> Model:
    """These nodes take the states, or the numbers, that their columns hold."""
    table, before = table_of(attached), model
    for name in names:
        found = profile_of(column_of(model, table, name), model.learning.binding(name).missing)
        model = set_kind(model, table, name, found.kind)
    return _parted(before, model)


def _parted(before: Model, model: Model) -> Model:
    return model if model.variables is before.variables else place(model, separated(Diagram(model).nodes.shapes))


def _with_missing(model: Model, table: DataTable, name: str, choice: Choice) -> Model:
    """A node that has numbers keeps its states and cut points: the table may be a later one, to be scored."""
    variable, old, missing = model.variables[name], model.learning.binding(name), choice.missing or ()
    model = _rebound(model, name, old.but(missing=missing))
    if variable.distribution is not None or not variable.states:
        return model
    if old.bins is not None:
        return set_kind(model, table, name, old.bins)
    column = column_of(model, table, name)
    kept = kept_markers(column, choice._replace(kind="states"))
    is_affected = kept or set(old.missing) - set(missing) or set(variable.states) & set(missing)
    return set_kind(model, table, name, "states", keep=kept) if is_affected else model


def _rebound(model: Model, name: str, binding: Binding) -> Model:
    bindings = {**model.learning.bindings, model.variables[name].name: binding}
    return with_learning(model, bindings={node: each for node, each in bindings.items() if each != Binding()})


def with_column(model: Model, name: str, column: str) -> Model:
    """Without a column's name, the node goes by its own."""
    return _rebound(model, name, model.learning.binding(name).but(column=column))


def with_meanings(model: Model, name: str, meanings: Mapping[str, str | None]) -> Model:
    """Each text means a state, a gap if that is empty, or nothing special if None."""
    old = model.learning.binding(name)
    aliases = {text: state for text, state in {**old.aliases, **meanings}.items() if state}
    missing = *(text for text in old.missing if text not in meanings), *(t for t in meanings if meanings[t] == "")
    return _rebound(model, name, old.but(aliases=aliases, missing=missing))


def with_case(model: Model, findings: Mapping[str, Finding | None]) -> Model:
    """A row replaces all findings on single nodes, so that the answers are for that row alone."""
    stale = [name for name in model.evidence if is_single(model.variables[name])]
    singles = (name for name in findings if name in model.variables and is_single(model.variables[name]))
    known = as_evidence(model.variables, {name: findings[name] for name in singles})  # they may predate an edit
    return replace(model, evidence=model.evidence.without(stale).updated(known))


def is_single(variable: Variable) -> bool:
    """Whether one row can be a finding on it."""
    return not variable.repeats and not variable.is_parameter
