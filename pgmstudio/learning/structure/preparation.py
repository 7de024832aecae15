"""A model made ready for a search: nodes for a table's columns, and constraints as Python gives them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from pgmstudio.formats.data import DataTable
from pgmstudio.formats.data.words import folded
from pgmstudio.learning.columns import Kind, add_columns, column_named, from_columns, set_kind, weight_heading
from pgmstudio.learning.dataset import bound_columns, free_columns
from pgmstudio.learning.profiles import ByColumn, profile_of, texts_for
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete
from pgmstudio.model.edits.learning import with_learning
from pgmstudio.model.errors import InvalidQuery, listed
from pgmstudio.model.learning import Pair

Names = str | Iterable[str]
Tiers = Mapping[str, int] | Iterable[Names]
Kinds = Mapping[str, Kind] | Kind
"""By column, or one for every column of numbers."""
ANY = "*"


def with_nodes(
    model: Model | None,
    table: DataTable,
    columns: Iterable[str] | None,
    bins: Kinds | None,
    missing: ByColumn,
    keep: ByColumn,
    weights: str | None,
) -> Model:
    """A given model gains only the `columns` that are named. Its placeholders take their kinds from the data."""
    if model is not None:
        missing, keep = (_by_heading(model, table, each) for each in (missing, keep))
    if bins is not None and not isinstance(bins, Mapping):
        saved = {name for name, binding in model.learning.bindings.items() if binding.bins} if model else set()
        model = with_nodes(model, table, columns, None, missing, keep, weights)
        for name in bound_columns(model, table):
            is_newly_binned = model.learning.binding(name).bins and name not in saved
            if (model.variables[name].domain.length == 1 or is_newly_binned) and name not in model.learning.locked:
                model = set_kind(model, table, name, bins, keep=keep)
        return model
    if model is None:
        return from_columns(table, columns, bins=bins, missing=missing, keep=keep, weights=weights)
    model = with_reading(model, table, missing, weights)
    bins = {node_named(model, name, required=False): kind for name, kind in (bins or {}).items()}
    for name, found in bound_columns(model, table).items():
        if name not in bins and is_placeholder(model, name):
            holds = profile_of(found[0], model.learning.binding(name).missing, texts_for(found[0].name, keep))
            model = model if holds.flag == "empty" else set_kind(model, table, name, holds.kind, keep=keep)
    new = {name: kind for name, kind in bins.items() if name not in model.variables}
    old = {name: kind for name, kind in bins.items() if name in model.variables}
    model = add_columns(model, table, [*each_of(columns or ()), *new], new, missing=missing, keep=keep)
    for name, kind in old.items():
        model = set_kind(model, table, name, kind, keep=keep)
    return model


def _by_heading(model: Model, table: DataTable, texts: ByColumn) -> ByColumn:
    """A node's name stands for its column. Any other name is refused, or its gaps would pass for values."""
    if not isinstance(texts, Mapping):
        return texts
    bound = bound_columns(model, table)
    return {
        (bound[name][0] if name in bound and table.find(name) is None else column_named(table, name)).name: own
        for name, own in texts.items()
    }


def with_reading(model: Model, table: DataTable, missing: ByColumn, weights: str | None) -> Model:
    """With more texts that mean a gap, and a column of weights."""
    if weights:
        model = with_learning(model, weight_column=weight_heading(table, weights))
    bindings = dict(model.learning.bindings)
    for name, columns in bound_columns(model, table).items():
        if texts := texts_for(columns[0].name, missing):
            old = model.learning.binding(name)
            bindings[name] = old.but(missing=tuple(dict.fromkeys((*old.missing, *texts))))
    return with_learning(model, bindings=bindings)


def is_placeholder(model: Model, name: str) -> bool:
    """Whether a node has the states yes and no only because every new node does."""
    variables, binding = model.variables, model.learning.binding(name)
    family = (variables[each] for each in (name, *variables.children[name]))
    has_numbers = any(each.distribution is not None and not _is_invented(each.distribution) for each in family)
    return variables[name].domain == Discrete() and not (
        has_numbers or binding.aliases or name in model.learning.locked
    )


def _is_invented(distribution: object) -> bool:
    return isinstance(distribution, Table) and bool(distribution.invented.all())


def left_out(model: Model, table: DataTable, missing: ByColumn, keep: ByColumn) -> str:
    """A sentence that names every column that no node takes, or nothing."""
    free = {column.name: column for column in free_columns(model, table, bound_columns(model, table))}
    reasons = [
        f"{name} ({profile_of(column, texts_for(name, missing), texts_for(name, keep)).flag or 'no node for it'})"
        for name, column in free.items()
    ]
    return f"Columns left out: {listed(reasons, len(reasons))}." if reasons else ""


def with_constraints(model: Model, required: Iterable[Pair], forbidden: Iterable[Pair], tiers: Tiers | None) -> Model:
    """Added to the saved ones, except that tiers replace them. In a forbidden arrow, * stands for every node."""
    old, banned = model.learning, _pairs(model, forbidden, "forbidden")
    ranks: Any = old.tiers if tiers is None else tiers
    if not isinstance(ranks, Mapping):
        members = [
            (node_named(model, name), rank) for rank, tier in enumerate(each_of(ranks), 1) for name in each_of(tier)
        ]
        ranks = dict(members)
        if twice := [name for name, rank in members if ranks[name] != rank]:
            raise InvalidQuery(f"{twice[0]} cannot be in two tiers.")
    if not all(isinstance(rank, int) and rank >= 1 for rank in ranks.values()):
        raise InvalidQuery("Tiers are numbered from 1.")
    learning = old.but(
        required=tuple(dict.fromkeys((*old.required, *_pairs(model, required, "required")))),
        forbidden=tuple(dict.fromkeys((*old.forbidden, *((a, b) for a, b in banned if a and b)))),
        roots=tuple(dict.fromkeys((*old.roots, *(b for a, b in banned if not a)))),
        leaves=tuple(dict.fromkeys((*old.leaves, *(a for a, b in banned if not b)))),
        tiers={node_named(model, name): rank for name, rank in ranks.items()},
    )
    return replace(model, learning=learning)


def node_named(model: Model, name: str, *, required: bool = True) -> str:
    """By its own name or its column's."""
    if name in model.variables:
        return name
    alike = [n for n in model.variables if folded(str(name)) in (folded(n), folded(model.learning.binding(n).column))]
    return alike[0] if len(alike) == 1 else model.variables[name].name if required else name


def each_of(names: Any) -> list[Any]:
    return [names] if isinstance(names, str) else list(names)


def _pairs(model: Model, arrows: Iterable[Any], rule: str) -> list[Pair]:
    """An end that stands for every node is empty."""
    pairs = []
    for arrow in each_of(arrows):
        if not isinstance(arrow, tuple | list) or len(arrow) != 2:
            raise InvalidQuery(f"Give the {rule} arrows as a list of pairs, such as [(“A”, “B”)].")
        is_open = rule == "forbidden" and ANY not in model.variables
        parent, child = ("" if is_open and end == ANY else node_named(model, str(end)) for end in arrow)
        if parent == child:
            raise InvalidQuery(f"A {rule} arrow needs two different nodes.")
        pairs.append((parent, child))
    return pairs
