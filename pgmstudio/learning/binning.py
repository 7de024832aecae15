"""Numbers as intervals: a node's bins, chosen from the rows of a table."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pgmstudio.formats.data import Column, DataTable
from pgmstudio.learning import cuts as cutting
from pgmstudio.learning.dataset import as_bound, bound_columns, readings, weights_of
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Discrete
from pgmstudio.model.edits.domains import with_domain
from pgmstudio.model.edits.kinds import interval_name
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.learning import Bins

_TARGET_CLASSES = 4
_METHODS = ("quantiles", "width", "target", "hand")


def rebinned(model: Model, table: DataTable) -> Model:
    """With cut points and means from these rows alone, by each node's saved Bins. Cut points set by hand stay.

    So do the bins that a locked or tied distribution refers to, and those of a node that has no numbers here.
    """
    learning, found = model.learning, bound_columns(model, table)
    chosen = {name: bins for name in found if (bins := learning.binding(name).bins) and _may_move(model, name)}
    for name in sorted(chosen, key=lambda name: chosen[name].by == "target"):
        old = model.variables[name].discrete
        if not len(_known(model, table, name, found[name][0])[0]):
            continue
        new = binned_domain(model, table, name, chosen[name], cuts_of(old) if chosen[name].by == "hand" else None)
        if len(new.states) == len(old.states) and old.states != _names(old.intervals or ()):
            new = replace(new, states=old.states, labels=old.labels)
        model = with_domain(model, name, new, for_refit=True)
    return model


def _may_move(model: Model, name: str) -> bool:
    variables, variable = model.variables, model.variables[name]
    if not variable.states or not variable.discrete.intervals or variable.is_in_field:
        return False
    is_plain = variable.discrete.intervals == _intervals(cuts_of(variable.discrete))
    users = (name, *variables.children[name])
    return is_plain and not any(each in model.learning.locked or variables.tied_with(each) for each in users)


def cuts_of(domain: Discrete) -> list[float]:
    return sorted(low for low, _ in domain.intervals or ())[1:]


def binned_domain(
    model: Model, table: DataTable, name: str, bins: Bins, cuts: Sequence[float] | None = None
) -> Discrete:
    """The outer intervals are open, so that any later number fits. Each state's value is the mean in its bin."""
    column = column_of(model, table, name)
    values, weights, rows = _known(model, table, name, column)
    if cuts is not None:
        cuts = _checked(name, cuts)
    elif bins.by not in _METHODS or not isinstance(bins.count, int) or bins.count < 1:
        raise InvalidModel(f"Bin {name} by quantiles, width, target or hand, into a whole number of bins above 0.")
    elif bins.by == "hand":
        raise InvalidModel(f"Give the cut points of {name}.")
    elif not len(values):
        raise InvalidModel(f"{name} cannot be binned, because the column “{column.name}” has no numbers.")
    else:
        limits.require(bins.count, limits.STATES, name, "states")
        if bins.by == "width":
            cuts = cutting.by_width(values, bins.count)
        elif bins.by == "target" and (is_known := (classes := _classes(model, table, name, bins)[rows]) >= 0).any():
            cuts = cutting.by_target(values[is_known], weights[is_known], classes[is_known], bins.count)
        else:
            cuts = cutting.by_quantiles(values, weights, bins.count)
    intervals, positions = _intervals(cuts), np.searchsorted(cuts, values, "right")
    totals, sums = (np.bincount(positions, each, len(intervals)).tolist() for each in (weights, weights * values))
    means = (s / total if total else _inside(*ends) for s, total, ends in zip(sums, totals, intervals, strict=True))
    return Discrete(_names(intervals), tuple(means), intervals)


def column_of(model: Model, table: DataTable, name: str) -> Column:
    variable, heading = model.variables[name], model.learning.binding(name).column
    columns = (heading and table.columns_for(variable, heading)) or bound_columns(model, table).get(name, [])
    if len(columns) != 1:
        raise InvalidModel(f"{name} is a vector." if columns else f"{name} has no column in this table.")
    return columns[0]


def _numbers(model: Model, name: str, column: Column) -> Floats:
    """Malformed cells are left out here; encoding the table reports them."""
    return as_bound(column, model.learning.binding(name)).try_numbers().values


def _known(model: Model, table: DataTable, name: str, column: Column) -> tuple[Floats, Floats, Indices]:
    values, weights = _numbers(model, name, column), weights_of(model, table)
    rows = np.flatnonzero(~np.isnan(values) & (weights > 0))
    return values[rows], weights[rows], rows


def _classes(model: Model, table: DataTable, name: str, bins: Bins) -> Indices:
    """A target that is a number, or is itself binned against one, counts by its quartiles."""
    if bins.target in ("", name):
        raise InvalidModel(f"Binning {name} against a target needs another node as the target.")
    target, binding = model.variables[bins.target], model.learning.binding(bins.target)
    column = column_of(model, table, target.name)
    if target.states and not (binding.bins and binding.bins.by == "target"):
        return np.asarray(next(readings(target, binding, [column]))[1].values, dtype=np.intp)
    values, weights, rows = _known(model, table, target.name, column)
    classes = np.full(len(table), -1, dtype=np.intp)
    if len(rows):
        classes[rows] = np.searchsorted(cutting.by_quantiles(values, weights, _TARGET_CLASSES), values, "right")
    return classes


def _checked(name: str, cuts: Sequence[float]) -> list[float]:
    try:
        numbers = sorted({float(cut) + 0.0 for cut in cuts} - {-math.inf, math.inf})
    except (TypeError, ValueError):
        numbers = []
    if (not numbers and len(cuts)) or any(map(math.isnan, numbers)):
        raise InvalidModel(f"The cut points of {name} must be numbers.")
    return numbers


def _intervals(cuts: Sequence[float]) -> tuple[tuple[float, float], ...]:
    return tuple(pairwise([-math.inf, *cuts, math.inf]))


def _names(intervals: Sequence[tuple[float, float]]) -> tuple[str, ...]:
    names = tuple(map(interval_name, intervals)) if len(intervals) > 1 else ("any",)
    is_exact = all(float(f"{low:.10g}") == low for low, _ in intervals)
    return names if is_exact else tuple(f"{low!r} to {high!r}" for low, high in intervals)


def _inside(low: float, high: float) -> float:
    """What an empty bin stands for."""
    ends = [end for end in (low, high) if math.isfinite(end)]
    return sum(ends) / len(ends) if ends else 0.0
