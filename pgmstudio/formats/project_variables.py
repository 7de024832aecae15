"""Between a variable, with its domain and distribution, and its record in a project file."""

import math
import sys
from dataclasses import replace
from functools import lru_cache
from typing import cast

from pgmstudio.formats import project_schema as schema
from pgmstudio.model.distributions.potential import Potential, Weights
from pgmstudio.model.distributions.registry import KINDS
from pgmstudio.model.domains import Continuous, Discrete, Domain
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.variable import Link, Role, Variable

_KIND_OF = {kind.record: kind for kind in KINDS}
# Nodes share what is equal. The fewer objects a large model has, the quicker it is sent and the garbage collected.
_NONE = frozenset[str]()
_plain_link, _plain_domain = lru_cache(1024)(Link), lru_cache(64)(Discrete)


def to_variable(record: schema.Variable, confounded_with: frozenset[str]) -> Variable:
    try:
        domain = _domain(record)
        links = tuple(map(_link, record.parents))
        distribution, *initial = (
            None if each is None else _KIND_OF[type(each)].from_record(each, record.name, domain)
            for each in (record.distribution, *record.initial)
        )
        potentials = tuple(
            Potential(tuple(each.others), Weights.from_fields(each, record.name, len(domain.states)))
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
        confounded_with or _NONE,
        record.tie,
        potentials,
        record.in_time,
        tuple(initial),
        frozenset(record.plates) or _NONE,
        record.length_formula,
        record.role,
        record.cost,
    )
    return (
        variable
        if initial or not variable.initial_count
        else replace(variable, initial=(None,) * variable.initial_count)
    )


def _link(record: str | schema.Link) -> Link:
    if isinstance(record, str):
        return _plain_link(record)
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
        initial=[None if each is None else each.to_record() for each in variable.initial],
        distribution=None if variable.distribution is None else variable.distribution.to_record(),
        potentials=[schema.Potential(list(others), *weights.fields()) for others, weights in variable.potentials],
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
    if record.values is None and record.intervals is None and not record.state_labels:
        return _plain_domain(tuple(record.states))
    return Discrete(
        tuple(record.states),
        None if record.values is None else tuple(record.values),
        None if record.intervals is None else tuple((float(low), float(high)) for low, high in record.intervals),
        tuple(record.state_labels),
    )
