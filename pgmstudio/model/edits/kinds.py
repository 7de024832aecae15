"""Giving a node another distribution, which may change its domain and so its children's distributions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pgmstudio.model import specs
from pgmstudio.model.core import Model, check_variable
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Constant, Family, Formula, Written
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Discrete, Domain, Interval
from pgmstudio.model.edits.arrows import add_arrow, remove_arrow, reorder_parents
from pgmstudio.model.edits.evidence import set_finding
from pgmstudio.model.edits.ties import share
from pgmstudio.model.errors import InvalidModel, MissingNumbers
from pgmstudio.model.findings import Intervention, Measured, Observed
from pgmstudio.model.specs import Spec
from pgmstudio.model.tabulation import reason_of, tabulate


def set_distribution(model: Model, name: str, spec: Spec) -> Model:
    """Nodes that a formula mentions become parents. If only the numbers change, tied nodes change too."""
    old = model.variables[name]
    bare = model.with_variables(replace(old, distribution=None, tie=None))
    for parent in spec.mentions:
        if parent in model.variables and parent not in old.parents:
            bare = add_arrow(bare, parent, name)
    site = bare.variables.site(name)
    site = replace(site, domain=spec.domain(old.domain, site.parents))
    distribution = spec.build(site)
    if (
        old.is_in_field
        and type(distribution) is not Weights
        and any(name in scope for scope in model.variables.potentials)
    ):
        raise InvalidModel(f"{name} has undirected links. Remove those before giving it another kind of distribution.")
    if site.domain == old.domain and tuple(site.parents) == old.parents:
        changed = share(model, name, distribution)
    else:
        changed = _with_domain(bare, name, site.domain, distribution)
    check_variable(changed.variables, name)
    return set_finding(changed, name, None) if isinstance(distribution, Constant) else changed


def _with_domain(model: Model, name: str, domain: Domain, distribution: Distribution | None) -> Model:
    """Children keep what they can, as if the arrow were removed and drawn again."""
    variables = model.variables
    if domain == variables[name].domain:
        return model.with_variables(replace(variables[name], distribution=distribution))
    children = [child for child in variables.children[name] if not isinstance(variables[child].distribution, Written)]
    bends, model = model.looks, set_finding(model, name, None)
    for child in children:
        model = remove_arrow(model, name, child)
    model = model.with_variables(replace(model.variables[name], domain=domain, distribution=distribution))
    for child in children:
        model = reorder_parents(add_arrow(model, name, child), child, variables[child].parents)
    return replace(model, looks=bends)


def set_texts(model: Model, name: str, texts: Sequence[str]) -> Model:
    """Retype a formula, or a family's arguments. What is wrong is kept as typed."""
    present = model.variables[name].distribution
    if isinstance(present, Family):
        return set_distribution(
            model, name, specs.family(present.family, **dict(zip(present.arguments, texts, strict=True)))
        )
    return set_distribution(model, name, specs.formula(texts[0]))


def set_parameter(model: Model, name: str, value: float) -> Model:
    """The slider's range grows to hold the value."""
    present = model.variables[name].distribution
    if not isinstance(present, Constant):
        raise InvalidModel(f"{name} is not a fixed parameter.")
    return share(model, name, Constant(float(value), min(present.low, float(value)), max(present.high, float(value))))


def set_formula_domain(model: Model, name: str, is_discrete: bool) -> Model:
    """Whether a formula gives one of some states, or a number."""
    variable = model.variables[name]
    if not isinstance(variable.distribution, Formula) or is_discrete == bool(variable.states):
        return model
    model = _with_domain(model, name, Discrete() if is_discrete else Continuous(), variable.distribution)
    return set_texts(model, name, variable.distribution.texts)


def convert_to_table(model: Model, name: str) -> Model:
    """The same distribution as a plain table. Parameters are taken at their present values, and stop being parents."""
    variables, old = model.variables, model.variables[name]
    if reason := variables.why_no_numbers(name):
        raise InvalidModel(f"{name} cannot become a table, because {reason}.")
    assert old.distribution is not None
    try:
        rows = old.distribution.rows if isinstance(old.distribution, Weights) else tabulate(variables, name)
    except MissingNumbers as error:
        raise InvalidModel(f"{name} cannot become a table, because {reason_of(error)}.") from None
    table = (
        Table.conditional(rows, old.distribution.invented_count > 0)
        if old.is_in_field
        else Table(rows, old.distribution.invented_count > 0)
    )
    for parameter in (parent for parent in old.parents if variables[parent].is_parameter):
        model = remove_arrow(model.with_variables(replace(model.variables[name], distribution=None)), parameter, name)
    return (
        model
        if type(old.distribution) is Table
        else set_distribution(model, name, specs.table()._replace(build=lambda _: table))
    )


def interval_name(interval: Interval) -> str:
    low, high = (f"{end:.10g}" for end in interval)
    return (
        f"below {high}" if interval[0] == -np.inf else f"{low} and up" if interval[1] == np.inf else f"{low} to {high}"
    )


def cut_into_states(
    model: Model, name: str, edges: Sequence[float], values: Sequence[float], states: Sequence[str] = ()
) -> Model:
    """Make a number discrete. Its distribution stays, and falls on the intervals; children see the `values`."""
    variables, old = model.variables, model.variables[name]
    if old.domain != Continuous() or old.is_parameter:
        raise InvalidModel(f"Only a random number can be discretised, and {name} is not one.")
    intervals = tuple(pairwise(map(float, edges)))
    domain = Discrete(tuple(states or map(interval_name, intervals)), tuple(map(float, values)), intervals)
    changed = [replace(old, domain=domain)]
    for child in (variables[each] for each in variables.children[name]):
        if child.distribution is not None:
            distribution = child.distribution.with_parent_discretised(
                variables.site(child.name), name, np.array(values)
            )
            changed.append(replace(child, distribution=distribution))
    finding = model.evidence.get(name)
    model = set_finding(model, name, None).with_variables(*changed)
    if isinstance(finding, Measured):
        state = domain.states[int(np.searchsorted(edges[1:-1], finding.value[0], side="right"))]
        model = set_finding(model, name, Intervention(state) if finding.is_forced else Observed(state))
    return model
