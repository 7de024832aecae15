"""Nodes from the columns of a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Literal, TypeAlias

from pgmstudio.formats.data import Column, DataTable, Source, read_table
from pgmstudio.formats.data.words import folded, quoted
from pgmstudio.learning.binning import binned_domain, column_of, cuts_of
from pgmstudio.learning.dataset import bound_columns, weight_column
from pgmstudio.learning.profiles import ByColumn, Profile, profile, profile_of, texts_for
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Continuous, Discrete, Domain
from pgmstudio.model.edits.domains import with_domain
from pgmstudio.model.edits.nodes import unused_name
from pgmstudio.model.errors import InvalidModel, UnknownName, listed, suggestion
from pgmstudio.model.learning import Binding, Bins, Learning
from pgmstudio.model.variable import Variable

__all__ = ["Kind", "Profile", "add_columns", "describe_data", "from_columns", "profile", "set_kind"]

Kind: TypeAlias = Literal["states", "number"] | Bins | int | Sequence[float]
"""A whole number is so many bins by quantiles, and a list has cut points."""


def describe_data(data: Source, *, missing: ByColumn = (), keep: ByColumn = ()) -> dict[str, Profile]:
    """What each column holds, and why it would be left out of a model."""
    table = read_table(data)
    _require_named(table, missing, keep)
    return {each.name: each for each in profile(table, missing, keep)}


def from_columns(
    data: Source,
    columns: Iterable[str] | None = None,
    *,
    bins: Mapping[str, Kind] | None = None,
    missing: ByColumn = (),
    keep: ByColumn = (),
    weights: str | None = None,
) -> Model:
    """A model without arrows or numbers, with a node for each of the `columns`, or else each that is not flagged.

    `bins` gives a column a count of bins, cut points, a `Bins`, "states" or "number". `missing` has more values that
    mean a gap, and `keep` markers such as NA that are states. `weights` is the column that weighs the rows.
    """
    table = read_table(data)
    _require_named(table, missing, keep)
    if not isinstance(bins, Mapping | None):
        raise InvalidModel("Give the bins by column, such as bins={“Age”: 4}.")
    learning = Learning(weight_column=weight_heading(table, weights) if weights else "")
    model = add_columns(Model(learning=learning), table, columns, bins, missing=missing, keep=keep)
    if not model.variables:
        reasons = listed([f"{each.name} ({each.flag})" for each in profile(table, missing, keep) if each.flag])
        raise table.origin.error(f"No column makes a node.{f' Left out: {reasons}.' * bool(reasons)}")
    return model


def add_columns(
    model: Model,
    table: DataTable,
    names: Iterable[str] | None = None,
    kinds: Mapping[str, Kind] | None = None,
    *,
    missing: ByColumn = (),
    keep: ByColumn = (),
) -> Model:
    """Nodes without distributions, bound to their columns. A column that has a node already is passed over.

    Without `names`, all columns are taken but the weights, and the flagged ones that are not in `kinds`.
    """
    chosen = {column_named(table, name).name: kind for name, kind in (kinds or {}).items()}
    listing = table.columns if names is None else [names] if isinstance(names, str) else names
    used = {column for columns in bound_columns(model, table).values() for column in columns}
    weighing, taken = weight_column(model, table), set(model.variables)
    nodes, bindings, binned = [], dict(model.learning.bindings), {}
    for column in dict.fromkeys(column_named(table, name) for name in listing):
        kind, gaps = chosen.get(column.name), texts_for(column.name, missing)
        if column in used or (names is None and column is weighing):
            continue
        found = profile_of(column, gaps, texts_for(column.name, keep), as_states=_is(kind, "states"))
        if found.flag and names is None and kind is None:
            continue
        taken.add(name := unused_name(column.name, taken))
        kind = found.kind if kind is None else kind
        nodes.append(Variable(name, _domain(found, kind)))
        twins = set(map(folded, found.states)) if found.gap_texts else set()  # NA would be taken for a state Na
        bindings[name] = Binding(column.name, missing=(*gaps, *(t for t in found.gap_texts if folded(t) in twins)))
        if not isinstance(kind, str):
            binned[name] = kind
    limits.require(len(taken), limits.NODES, "The model", "nodes")
    model = replace(model.with_variables(*nodes), learning=model.learning.but(bindings=bindings))
    for name in sorted(binned, key=lambda name: getattr(binned[name], "by", "") == "target"):
        model = set_kind(model, table, name, binned[name])
    return model


def set_kind(
    model: Model, table: DataTable, node: str, kind: Kind, cuts: Sequence[float] | None = None, *, keep: ByColumn = ()
) -> Model:
    """Read a node's column as states, as a number or in bins. Bins by hand without `cuts` keep the present ones."""
    column, binding, old = column_of(model, table, node), model.learning.binding(node), model.variables[node]
    bins = None
    if isinstance(kind, str):
        kept = (*old.states, *texts_for(column.name, keep))
        named = column.recoded(binding.aliases if kind == "states" and not binding.bins else {}, old.states)
        domain = _domain(
            profile_of(named, binding.missing, kept * (kind == "states"), as_states=kind == "states"), kind
        )
        if domain.states and set(domain.states) == set(old.states):
            domain = old.domain
    else:
        bins, cuts = _as_bins(node, kind, cuts)
        if bins.by == "hand" and cuts is None and old.states and old.discrete.intervals:
            cuts = cuts_of(old.discrete)
        if bins.by == "target" and bins.target and bins.target not in model.variables:
            owners = {columns[0]: name for name, columns in bound_columns(model, table).items()}
            bins = bins.but(target=owners.get(column_named(table, bins.target), bins.target))
        domain = binned_domain(model, table, node, bins, cuts)
    aliases = {text: state for text, state in binding.aliases.items() if state in domain.states}
    model = with_domain(model, node, domain)
    bindings = {**model.learning.bindings, node: binding.but(column=column.name, aliases=aliases, bins=bins)}
    return replace(model, learning=model.learning.but(bindings=bindings))


def _as_bins(node: str, kind: object, cuts: Sequence[float] | None) -> tuple[Bins, Sequence[float] | None]:
    if isinstance(kind, Integral):
        kind = Bins(count=int(kind))
    if isinstance(kind, Bins):
        return (kind if cuts is None else Bins("hand")), cuts
    if not isinstance(kind, Iterable):
        raise InvalidModel(f"Give the bins of {node} as a count, a list of cut points or a pgm.Bins, not {kind!r}.")
    return Bins("hand"), list(kind)


def _is(kind: Kind | None, word: str) -> bool:
    return isinstance(kind, str) and kind == word


def _domain(found: Profile, kind: Kind) -> Domain:
    """For bins, the number that they will cut."""
    if isinstance(kind, str) and kind not in ("states", "number"):
        raise InvalidModel(f"A column is read as “states”, as a “number” or in bins, not as {quoted(kind)}.")
    if found.flag == "empty":
        raise InvalidModel(f"The column {quoted(found.name)} has no values.")
    if _is(kind, "states"):
        limits.require(found.distinct, limits.STATES, f"A node for {quoted(found.name)}", "states")
        return Discrete(found.states)
    if found.kind == "states" and found.range is None:
        words = listed([quoted(state) for state in found.states], 5)
        raise InvalidModel(f"The column {quoted(found.name)} does not hold numbers alone, but {words}.")
    return Continuous()


def weight_heading(table: DataTable, name: str) -> str:
    """What to save as the column of weights. Case counts weigh the rows without that."""
    return "" if table.case_counts is not None and table.case_counts.name == name else column_named(table, name).name


def column_named(table: DataTable, name: str) -> Column:
    if (column := table.find(str(name))) is None:
        hint = suggestion(name, table.columns) or f" The columns are {listed(list(table.columns))}."
        raise UnknownName(f"There is no column {quoted(str(name))}.{hint}")
    return column


def _require_named(table: DataTable, *options: ByColumn) -> None:
    for name in (name for option in options if isinstance(option, Mapping) for name in option):
        column_named(table, name)
