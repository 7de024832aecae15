"""Giving a node another distribution, which may change its domain and so its children's distributions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import get_args

import numpy as np

from pgmstudio.model import specs
from pgmstudio.model.core import Model, check_variable
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula, Written
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Discrete, Domain, Interval, Site
from pgmstudio.model.edits.arrows import add_link, change_arrow, remove_arrow
from pgmstudio.model.edits.evidence import with_each_finding
from pgmstudio.model.edits.instances import with_instances_carried
from pgmstudio.model.edits.relinking import relinked
from pgmstudio.model.edits.ties import share, untie
from pgmstudio.model.errors import InvalidModel, MissingNumbers
from pgmstudio.model.findings import Finding, Intervention, Measured, Observed
from pgmstudio.model.references import mentioned_links, with_references
from pgmstudio.model.repetition import count_from
from pgmstudio.model.series import GAP, Series
from pgmstudio.model.specs import Spec
from pgmstudio.model.tabulation import reason_of, tabulate
from pgmstudio.model.variable import Role
from pgmstudio.model.variables import Variables


def set_distribution(model: Model, name: str, spec: Spec, step: int | None = None) -> Model:
    """Nodes that a formula mentions become parents. If only the numbers change, tied nodes change too.

    With a `step`, it is the distribution of that initial slice.
    """
    old, spec = model.variables[name], with_references(model.variables, name, spec)
    if old.role == "decision":
        raise InvalidModel(f"{name} is a decision, so it has no distribution. Make it a random node first.")
    bare = model.with_variables(replace(old.with_form(step, None), tie=None))
    for link in mentioned_links(model.variables, name, spec.mentions, with_self=True):
        if (present := bare.variables[name].link(link.parent, link.lag)) is None:
            bare = add_link(bare, link, name)
        elif link.key != present.key and (link.index or link.aggregate):
            bare = change_arrow(bare, present.key, name, link)
    linked = bare.variables[name]
    domain = spec.domain(old.domain, bare.variables.site(name, step=step).parents)
    if step is not None and domain != old.domain:
        raise InvalidModel(f"In slice {step}, {name} must take the same kind of values as in the others.")
    distribution = spec.build(bare.variables.updated({name: replace(linked, domain=domain)}).site(name, step=step))
    if (
        old.is_in_field
        and type(distribution) is not Weights
        and any(name in scope for scope in model.variables.potentials)
    ):
        raise InvalidModel(f"{name} has undirected links. Remove those before giving it another kind of distribution.")
    new = old.with_form(step, distribution)
    is_alike = (new.is_parameter, new.is_in_field) == (old.is_parameter, old.is_in_field)
    if domain != old.domain:
        changed = with_instances_carried(model, _with_domain(bare, name, domain, distribution))
    elif linked.links == old.links:
        changed = share(model if is_alike else untie(model, name), name, distribution, step)
    else:
        changed = share(_with_placeholders(bare, name) if old.distribution else bare, name, distribution, step)
        changed = with_instances_carried(model, changed)
    check_variable(changed.variables, name)
    if new.is_parameter != old.is_parameter:
        changed = with_each_finding(changed, name, lambda _: None)
    return _with_lengths_followed(changed) if new.is_parameter else changed


def _with_placeholders(model: Model, name: str) -> Model:
    """For the initial slices that have no distribution."""
    variable = model.variables[name]
    spec = specs.table() if variable.states else specs.amounts() if variable.role == "utility" else specs.gaussian()
    forms = (form or spec.build(model.variables.site(name, step=step)) for step, form in enumerate(variable.initial))
    return model.with_variables(replace(variable, initial=tuple(forms)))


def _with_domain(model: Model, name: str, domain: Domain, distribution: Distribution | None) -> Model:
    """Children keep what they can, as if the arrow were removed and drawn again."""
    variables, old = model.variables, model.variables[name]
    if domain == old.domain:
        return model.with_variables(replace(old, distribution=distribution))
    children = (variables[child] for child in variables.children[name] if child != name)
    changed = [relinked(variables, child, child.links, domains={name: domain}) for child in children]
    is_resized = bool(domain.length and old.domain.length)
    initial = tuple(form if is_resized and isinstance(form, Written) else None for form in old.initial)
    own = replace(old, domain=domain, distribution=distribution, initial=initial, length_formula="")
    return _with_placeholders(with_each_finding(model, name, lambda _: None).with_variables(own, *changed), name)


def set_role(model: Model, name: str, role: Role) -> Model:
    """A decision gives up its distribution. A utility becomes a number, with a value for each row."""
    old = model.variables[name]
    if role == old.role:
        return model
    if role not in get_args(Role) or old.is_in_field:
        raise InvalidModel(f"{name} can be random, a decision or a utility, unless it is in a random field.")
    model = with_each_finding(model.with_variables(replace(old, role="random")), name, lambda _: None)
    if role == "decision":
        bare = replace(model.variables[name].with_each_form(lambda *_: None), tie=None)
        model = with_instances_carried(model, model.with_variables(bare))
    elif role == "utility" and not (old.domain.length == 1 and isinstance(old.distribution, Formula | Amounts)):
        model = set_distribution(model, name, specs.amounts())
    return model.with_variables(replace(model.variables[name], role=role))


def set_texts(model: Model, name: str, texts: Sequence[str], step: int | None = None) -> Model:
    """Retype a formula, or a family's arguments. What is wrong is kept as typed."""
    present = model.variables[name].distribution_at(step)
    if isinstance(present, Family):
        arguments = dict(zip(present.arguments, texts, strict=True))
        return set_distribution(model, name, specs.family(present.family, **arguments), step)
    return set_distribution(model, name, specs.formula(texts[0]), step)


def set_parameter(model: Model, name: str, value: float) -> Model:
    """The slider's range grows to hold the value. Plates and vectors whose size depends on it follow."""
    present = model.variables[name].distribution
    if not isinstance(present, Constant):
        raise InvalidModel(f"{name} is not a fixed parameter.")
    changed = share(
        model, name, Constant(float(value), min(present.low, float(value)), max(present.high, float(value)))
    )
    return _with_lengths_followed(changed)


def _with_lengths_followed(model: Model) -> Model:
    for vector in [variable for variable in model.variables.values() if variable.length_formula]:
        if count_from(vector.length_formula, model.variables) is not None:
            model = set_length(model, vector.name, vector.length_formula)
    return model


def set_length(model: Model, name: str, length: int | str) -> Model:
    """Of a vector: a number, or a formula of fixed parameters. A Gaussian's numbers start afresh; formulas stay."""
    old, text = model.variables[name], "" if str(length).strip().isdecimal() else str(length).strip()
    if old.states or old.is_parameter:
        raise InvalidModel(f"Only a continuous random node can be a vector, and {name} is not one.")
    if (count := count_from(str(length), model.variables)) is None:
        raise InvalidModel(f"The length of {name} must be a number or a formula of fixed parameters, not “{length}”.")
    if count != old.domain.length and isinstance(old.distribution, Gaussian):
        model = set_distribution(model, name, specs.gaussian(length=count))
    model = _with_domain(model, name, Continuous(count), model.variables[name].distribution)
    check_variable(model.variables, name)
    return model.with_variables(replace(model.variables[name], length_formula=text))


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
    if type(old.distribution) is Table and not any(variables[parent].is_parameter for parent in old.parents):
        return model
    domains = {(variables[n].domain, *variables.site(n).parents.values()) for n in (name, *variables.tied_with(name))}
    if len(domains) > 1 and isinstance(old.distribution, Written):  # one formula then gives each another table
        model = untie(model, name)
    tables = [_as_table(variables.family(name, step), name) for step in old.forms]
    links = tuple(link for link in old.links if not variables[link.parent].is_parameter)
    if links != old.links:
        model = model.with_variables(replace(old, distribution=None, initial=(None,) * len(old.initial)))
        for parameter in set(old.links) - set(links):
            model = remove_arrow(model, parameter.key, name)
    for step, table in zip(model.variables[name].forms, tables, strict=False):
        model = set_distribution(model, name, specs.table()._replace(build=partial(_given, table)), step)
    return model


def _given(table: Table, _: Site) -> Table:
    return table


def _as_table(family: Variables, name: str) -> Table:
    own = family[name].distribution
    assert own is not None
    if isinstance(own, Weights):
        return Table.conditional(own.rows, own.invented_count > 0)
    try:
        return own if type(own) is Table else Table(tabulate(family, name), own.invented_count > 0)
    except MissingNumbers as error:
        raise InvalidModel(f"{name} cannot become a table, because {reason_of(error)}.") from None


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
    if old.domain != Continuous() or old.is_parameter or old.role == "utility":
        raise InvalidModel(f"Only a random number can be discretised, and {name} is not one.")
    intervals = tuple(pairwise(map(float, edges)))
    domain = Discrete(tuple(states or map(interval_name, intervals)), tuple(map(float, values)), intervals)
    changed = {name: replace(old, domain=domain)}
    for child in variables.children[name]:
        change = partial(_with_parent_cut, variables, child, name, domain)
        changed[child] = changed.get(child, variables[child]).with_each_form(change)

    def carried(finding: Finding) -> Finding:
        if isinstance(finding, Series):
            positions = np.searchsorted(edges[1:-1], finding.values[:, 0], side="right")
            return Series(np.where(finding.is_known, positions, GAP), finding.forced)
        if not isinstance(finding, Measured):
            return finding
        state = domain.states[int(np.searchsorted(edges[1:-1], finding.value[0], side="right"))]
        return Intervention(state) if finding.is_forced else Observed(state)

    return with_each_finding(model.with_variables(*changed.values()), name, carried)


def _with_parent_cut(
    variables: Variables, child: str, parent: str, domain: Discrete, form: Distribution, step: int | None
) -> Distribution:
    site = variables.site(child, step=step)
    for link in variables[child].links_at(step):
        if link.parent == parent and not link.aggregate:
            form = form.with_parent_discretised(site, link.key, np.array(domain.values))
            site = replace(site, parents={**site.parents, link.key: domain})
    return form
