"""Evidence on nodes that repeat, from lists, arrays and pandas columns; and a question put to such a model."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.errors import InvalidQuery, PGMError, listed
from pgmstudio.model.families import COUNTS
from pgmstudio.model.findings import (
    Excluded,
    Finding,
    FixedProbability,
    Intervention,
    Likelihood,
    Measured,
    Observed,
    Shaded,
    as_finding,
    is_forced,
    with_force,
)
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.repetition import find_instance, instances_of, place_of, plate_size, require_places
from pgmstudio.model.series import GAP, Series
from pgmstudio.model.variable import Variable

SMALL_RANGE = 100_000


def _is_gap(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value)) or type(value).__name__ == "NAType"


def single(variable: Variable, value: object) -> Series:
    """The series of one finding, or of one gap."""
    if _is_gap(value):
        return Series.empty(variable.domain).resized(1)
    taker = replace(variable, distribution=None) if variable.is_parameter else variable  # an input takes values too
    match finding := as_finding(taker, value):
        case Observed(state) | Intervention(state):
            return Series([variable.position(state)], is_forced(finding))
        case Measured(numbers, forced):
            return Series([numbers], forced and not variable.is_parameter)
        case Excluded() | Likelihood():
            return Series([GAP], False, {0: finding})
    kind = "a fixed probability" if isinstance(finding, FixedProbability) else "such a finding"
    raise InvalidQuery(f"An instance of {variable.name} cannot have {kind}. Unroll the model first.")


def is_count(variable: Variable) -> bool:
    """Whether it has no states, and takes whole numbers in every slice."""
    forms = map(variable.distribution_at, variable.forms)
    return not variable.states and all(isinstance(form, Family) and form.family in COUNTS for form in forms)


def fractions_in(variable: Variable, series: Series) -> Indices:
    """The places where a node that counts, such as a Poisson one, is observed at no whole number."""
    return np.flatnonzero((series.values[:, 0] % 1 > 0) & ~series.forced if is_count(variable) else [])


def fraction_fault(variable: Variable, series: Series, place: int) -> str:
    return f"{variable.name} is a count, so it must be a whole number, not {series.values[place, 0]:.15g}."


def finding_at(variable: Variable, series: Series, place: int) -> Finding | None:
    if place >= len(series) or not series.is_known[place]:
        return series.soft.get(place)
    value, forced = series.values[place], bool(series.forced[place])
    return (
        with_force(Observed(variable.states[value]), forced)
        if variable.states
        else Measured(tuple(value.tolist()), forced)
    )


def _distinct(values: Any) -> tuple[list[Any], Indices]:
    """The distinct values, and for each value its position among them."""
    if hasattr(values, "cat") or hasattr(values, "categories"):
        column = getattr(values, "cat", values)
        return [*column.categories, None], np.asarray(column.codes)
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf" and len(values):
        if values.dtype.kind != "f" and (high := int(values.max())) - (low := int(values.min())) < SMALL_RANGE:
            codes = values.astype(np.intp, copy=False)
            return list(range(low, high + 1)), codes - low if low else codes
        distinct, codes = np.unique(values, return_inverse=True)
        return distinct.tolist(), codes
    values = values.tolist() if isinstance(values, np.ndarray) else values
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.intp, len(values))


def _flat_series(variable: Variable, values: Any) -> Series:
    length = variable.domain.length
    if length:
        try:
            numbers = np.asarray(values, dtype=np.float64).reshape(len(values), length)
        except (TypeError, ValueError):
            pass  # it holds gaps or findings
        else:
            if ((abs(numbers) < 1e150).all(axis=1) | np.isnan(numbers).all(axis=1)).all():
                return Series(numbers)
        values = [tuple(each) if isinstance(each, list | np.ndarray) else each for each in values]
    try:
        distinct, codes = _distinct(values)
    except TypeError:
        raise InvalidQuery(f"The evidence on {variable.name} has more axes than the node has.") from None
    positions = variable.discrete.positions if variable.states and variable.role == "random" else {}
    if positions and all(each is None or (type(each) in (str, int) and str(each) in positions) for each in distinct):
        return Series(
            np.array([GAP if each is None else positions[str(each)] for each in distinct], np.int16).take(codes)
        )
    parts = []
    for number, value in enumerate(distinct):
        try:
            parts.append(single(variable, None if isinstance(value, tuple) and all(map(_is_gap, value)) else value))
        except PGMError as error:
            if len(places := np.flatnonzero(codes == number)):
                raise type(error)(f"At position {places[0]} of its evidence: {error}") from None
            parts.append(single(variable, None))
    return coded_series(variable, parts, codes)


def coded_series(variable: Variable, parts: Sequence[Series], codes: Indices) -> Series:
    """For each code, that one of the `single` entries in `parts`."""
    known = Series(
        np.concatenate([Series.empty(variable.domain).values, *(part.values for part in parts)]),
        [part.forced[0] for part in parts],
        {number: part.soft[0] for number, part in enumerate(parts) if part.soft},
    )
    if known.soft:
        return known.taken(codes)
    return Series(known.values.take(codes, axis=0), known.forced.any() and known.forced[codes])


def _grid(variable: Variable, values: Any, axes: int) -> tuple[tuple[int, ...], Any]:
    """The shape of nested lists or an array, and its entries in one row. Short inner lists are filled with gaps."""
    if hasattr(values, "to_numpy") and not (hasattr(values, "cat") or hasattr(values, "categories")):
        values = values.to_numpy()
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        raise InvalidQuery(f"The evidence on {variable.name} holds dates or durations. Turn them into numbers first.")
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        values = np.where(np.ma.getmaskarray(values), None, values.data)  # type: ignore[call-overload]
    if isinstance(values, np.ndarray) and values.ndim > 1:
        axes = min(axes, values.ndim - (variable.domain.length > 1))
        return values.shape[:axes], values.reshape(-1, *values.shape[axes:])
    if axes == 1 or not len(values) or not isinstance(next(iter(values)), list | tuple | np.ndarray):
        return (len(values),), values
    rows = [_grid(variable, [] if row is None else row, axes - 1) for row in values]
    shape = tuple(
        max(each[axis] for each, _ in rows if len(each) > axis) for axis in range(max(len(r[0]) for r in rows))
    )
    require_places(variable.name, len(rows) * math.prod(shape))
    cells: NDArray[Any] = np.full((len(rows), *shape), None, dtype=object)
    for number, (own, entries) in enumerate(rows):
        for place, entry in zip(np.ndindex(own), entries, strict=True):
            cells[(number, *place)] = entry
    return cells.shape, cells.ravel()


def with_series(model: Model, name: str, values: object) -> Model:
    """With a list, an array or a column as a node's evidence. A plate whose size is a symbol takes the data's."""
    variable = model.variables[name]
    if isinstance(values, str | Mapping) or not hasattr(values, "__len__"):
        first = f"{name}[{','.join('0' * (variable.in_time + len(variable.plates)))}]"
        if isinstance(values, Excluded | Likelihood):
            raise InvalidQuery(f"{name} repeats. Say which instance this finding is on, as {first}.")
        raise InvalidQuery(f"{name} repeats, so its evidence is a list, with None for gaps. Or name one, as {first}.")
    plates = model.plates.in_order(variable.plates)
    if isinstance(values, Series):
        return replace(model, evidence=model.evidence.updated({name: values}))
    shape, entries = _grid(variable, values, variable.in_time + len(plates))
    require_places(name, math.prod(shape))
    series, inner = _flat_series(variable, entries), shape[variable.in_time :]
    if len(inner) == len(plates):
        sized = {p: n for p, n in zip(plates, inner, strict=True) if n and plate_size(model, p) is None}
        model = replace(model, plates=model.plates.updated({p: replace(model.plates[p], size=sized[p]) for p in sized}))
    instances = instances_of(model, plates)
    if inner == instances.shape and not instances.is_dense:
        steps = np.arange(shape[0] if variable.in_time else 1)[:, None]
        whole, series = series, series.taken((steps * math.prod(inner) + instances.keys).ravel())
        if series.count < whole.count:
            raise InvalidQuery(f"The evidence on {name} has values for instances that {listed(plates)} do not have.")
    elif inner not in (instances.shape, (len(instances),)):
        wanted, given = (" by ".join(map(str, each)) or "no" for each in (instances.shape, inner))
        raise InvalidQuery(f"{name} has {wanted} instances in {listed(plates)}, but its evidence has {given}.")
    return replace(model, evidence=model.evidence.updated({name: series}))


def with_entries(model: Model, name: str, places: Indices, entries: Series) -> Model:
    """With these entries of a node's series replaced."""
    old = model.evidence.get(name)
    series = (old if isinstance(old, Series) else Series.empty(model.variables[name].domain)).overwritten(
        places, entries
    )
    return replace(model, evidence=model.evidence.updated({name: series}) if series else model.evidence.without([name]))


def with_finding(model: Model, name: str, value: object) -> Model:
    """On a node or on an instance such as Rain[3]. None retracts."""
    if instance := find_instance(model.variables, name):
        entry = single(model.variables[instance.node], value)
        return with_entries(model, instance.node, np.array([place_of(model, instance)]), entry)
    variable = model.variables[name]
    if _is_gap(value):
        return replace(model, evidence=model.evidence.without([name]))
    if variable.repeats and not isinstance(value, Shaded):
        return with_series(model, name, value)
    return replace(model, evidence=model.evidence.updated({name: as_finding(variable, value)}))


def with_findings(model: Model, given: Mapping[str, object], binding: Container[str]) -> Model:
    """Lists go first. An instance of a `binding` node may fill a gap in its series, but not contradict it."""
    for name in sorted(given, key=lambda each: each not in model.variables):
        instance = find_instance(model.variables, name)
        earlier = finding_on(model, name) if instance and instance.node in binding else None
        model = with_finding(model, name, given[name])
        if earlier is not None and earlier != finding_on(model, name):
            raise InvalidQuery(f"There are two findings on {name}.")
    return model


def finding_on(model: Model, name: str) -> Finding | None:
    """On a node or on an instance."""
    if (instance := find_instance(model.variables, name)) is None:
        return model.evidence.get(name)
    series = model.evidence.get(instance.node)
    is_there = isinstance(series, Series)
    return finding_at(model.variables[instance.node], series, place_of(model, instance)) if is_there else None  # type: ignore[arg-type]


def series_on(model: Model, name: str) -> Series:
    """A node's findings, whether it repeats or not."""
    variable, finding = model.variables[name], model.evidence.get(name)
    if finding is None or isinstance(finding, Shaded):
        return Series.empty(variable.domain)
    return finding if isinstance(finding, Series) else single(variable, finding)


def inputs_of(model: Model) -> FrozenMap[str, Finding]:
    """The data of fixed inputs, which is kept with the evidence but is none."""
    return FrozenMap({name: each for name, each in model.evidence.items() if model.variables[name].is_parameter})
