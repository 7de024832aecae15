"""Between a variable, with its domain and distribution, and its record in a project file."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from pgmstudio.formats import project_schema as schema
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Constant, Family, Formula
from pgmstudio.model.distributions.linear import Amounts, Gaussian, Softmax
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.potential import Potential, Weights
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.support import Support
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Discrete, Domain
from pgmstudio.model.errors import InvalidModel, listed
from pgmstudio.model.families import SIGNATURES
from pgmstudio.model.variable import Link, Role, Variable

_ROW_RECORDS: dict[type, Any] = {
    Table: schema.Table,
    Weights: schema.Field,
    Gaussian: schema.Gaussian,
    Softmax: schema.Softmax,
    Amounts: schema.Amounts,
}


def to_variable(record: schema.Variable, confounded_with: frozenset[str]) -> Variable:
    try:
        domain = _domain(record)
        links = tuple(map(_link, record.parents))
        distribution, *initial = (
            None if each is None else _supported(_distribution(each, record.name, domain), each)
            for each in (record.distribution, *record.initial)
        )
        potentials = tuple(
            Potential(tuple(each.others), Weights(*_numbers(each, record.name, len(domain.states))))
            for each in record.potentials
        )
        if len({each.others for each in potentials}) < len(potentials):
            raise InvalidModel("Two potentials are over the same nodes.")
    except InvalidModel as error:
        raise InvalidModel(f"In the node {record.name}: {error}") from None
    variable = Variable(
        record.name,
        domain,
        links,
        distribution,
        record.label,
        record.label_is_latex,
        record.notes,
        tuple(record.properties),
        confounded_with,
        record.tie,
        potentials,
        record.in_time,
        tuple(initial),
        frozenset(record.plates),
        record.length_formula,
        record.role,
        record.cost,
    )
    return variable if initial else replace(variable, initial=(None,) * variable.initial_count)


def _link(record: str | schema.Link) -> Link:
    if isinstance(record, str):
        return Link(record)
    return Link(record.parent, record.lag, record.first_only, tuple(map(_link, record.index)), record.aggregate)


def _link_record(link: Link) -> str | schema.Link:
    if link.key == link.parent and not link.first_only:
        return link.parent
    return schema.Link(link.parent, link.lag, link.first_only, list(map(_link_record, link.index)), link.aggregate)


def variable_record(variable: Variable) -> schema.Variable:
    domain = variable.domain
    record = schema.Variable(
        name=variable.name,
        role=cast(Role, sys.intern(variable.role)),  # msgspec knows the default only by identity
        cost=variable.cost,
        length_formula=variable.length_formula,
        in_time=variable.in_time,
        plates=sorted(variable.plates),
        parents=list(map(_link_record, variable.links)),
        label=variable.label,
        label_is_latex=variable.label_is_latex,
        notes=variable.notes,
        properties=list(variable.properties),
        tie=variable.tie,
        initial=[None if each is None else _distribution_record(each) for each in variable.initial],
        distribution=None if variable.distribution is None else _distribution_record(variable.distribution),
        potentials=[schema.Potential(list(others), *_row_fields(weights)) for others, weights in variable.potentials],
    )
    if isinstance(domain, Continuous):
        record.length = domain.length
    else:
        record.states, record.state_labels = list(domain.states), list(domain.labels)
        record.values = None if domain.values is None else list(map(float, domain.values))
        record.intervals = None if domain.intervals is None else [(_end(a), _end(b)) for a, b in domain.intervals]
    return record


def _end(number: float) -> schema.End:
    return float(number) if math.isfinite(number) else "inf" if number > 0 else "-inf"


def _domain(record: schema.Variable) -> Domain:
    if record.length is not None and (record.states, record.values, record.intervals) == (None, None, None):
        return Continuous(record.length)
    if record.states is None or record.length is not None:
        raise InvalidModel("A node needs either states or, if it is continuous, a length.")
    return Discrete(
        tuple(record.states),
        None if record.values is None else tuple(record.values),
        None if record.intervals is None else tuple((float(low), float(high)) for low, high in record.intervals),
        tuple(record.state_labels),
    )


def _distribution(record: schema.Distribution, name: str, domain: Domain) -> Distribution:
    count = len(domain.states)
    match record:
        case schema.Formula(text, invented):
            return Formula((text,), invented)
        case schema.Family(family, arguments, invented):
            needed = list(SIGNATURES[family].defaults if family in SIGNATURES else arguments)
            if set(arguments) != set(needed):
                raise InvalidModel(f"The {family} family takes {listed(needed)}.")
            return Family(tuple(arguments[key] for key in needed), invented, family)
        case schema.Parameter(value, low, high):
            return Constant(value, low, high)
        case schema.Gaussian():
            return Gaussian(*_numbers(record, name), domain.length or 1)
        case schema.Amounts():
            return Amounts(*_numbers(record, name))
    if not count:
        raise InvalidModel("This kind of distribution needs states, and the node is continuous.")
    match record:
        case schema.Softmax():
            return Softmax(*_numbers(record, name), count)
        case schema.NoisyMax():
            return NoisyMax(*_numbers(record, name, count), record.ranking)
    return (Table if isinstance(record, schema.Table) else Weights)(*_numbers(record, name, count))


def _supported(distribution: Distribution, record: schema.Distribution) -> Distribution:
    support: schema.Support | None = getattr(record, "support", None)
    if support is None or not isinstance(distribution, Rows):
        return distribution
    if len(set(map(len, support.errors or ()))) > 1:
        raise InvalidModel("Its rows of standard errors differ in length.")
    fields: tuple[Any, ...] = support.counts, support.basis, support.errors  # NumPy reads None as NaN
    return distribution.with_support(Support(*fields))


def _support_field(table: Rows) -> dict[str, Any]:
    def spelt(numbers: Floats) -> Any:
        return np.where(np.isnan(numbers), None, numbers).tolist()  # type: ignore[call-overload]

    if (own := table.support) is None:
        return {}
    basis = None if np.array_equal(own.basis, own.counts, equal_nan=True) else spelt(own.basis)
    return {"support": schema.Support(spelt(own.counts), basis, spelt(own.errors) if own.errors.size else None)}


def _numbers(record: schema.WithRows, name: str, width: int = 0) -> tuple[Any, Flags]:
    """The rows, and which of them are invented. Without a `width`, the first row sets it."""
    rows: Sequence[Sequence[object]] = record.rows
    width = width or (len(rows[0]) if rows else 1)
    if set(map(len, rows)) != {width}:
        raise InvalidModel(f"Each row in the table of {name} needs {width} numbers.")
    invented = np.full(len(rows), record.invented is True)
    if isinstance(record.invented, list):
        if max(record.invented, default=0) >= len(invented):
            raise InvalidModel("Its table marks a row that it does not have.")
        invented[record.invented] = True
    return rows, invented


def _distribution_record(distribution: Distribution) -> schema.Distribution:
    match distribution:
        case Formula():
            return schema.Formula(distribution.texts[0], distribution.is_invented)
        case Family():
            arguments = dict(zip(distribution.arguments, distribution.texts, strict=True))
            return schema.Family(distribution.family, arguments, distribution.is_invented)
        case Constant():
            return schema.Parameter(float(distribution.value), float(distribution.low), float(distribution.high))
        case NoisyMax():
            ranking = list(map(int, distribution.ranking))
            unusual = None if ranking == sorted(ranking) else ranking
            return schema.NoisyMax(*_row_fields(distribution), unusual, **_support_field(distribution))
    assert isinstance(distribution, Rows)
    record: schema.Distribution = _ROW_RECORDS[type(distribution)](
        *_row_fields(distribution), **_support_field(distribution)
    )
    return record


def _row_fields(table: Rows) -> tuple[Any, schema.Invented]:
    some = 0 < table.invented_count < len(table.rows)
    # A view passes through msgspec untouched, so a large table is not turned into lists all at once.
    return table.rows.data, np.flatnonzero(table.invented).tolist() if some else table.invented_count > 0
