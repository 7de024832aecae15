"""Giving a node other values altogether, as when its column is read in another way."""

from dataclasses import replace
from functools import partial

import numpy as np

from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Written
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete, Domain
from pgmstudio.model.edits.evidence import with_each_finding
from pgmstudio.model.edits.relinking import relinked
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.findings import Finding, Intervention, Measured, Observed, Shaded
from pgmstudio.model.series import GAP, Series
from pgmstudio.model.variable import Variable


def with_domain(model: Model, name: str, domain: Domain, *, for_refit: bool = False) -> Model:
    """Distributions that no longer suit become absent, and are unlocked. Findings are carried if they can be.

    `for_refit` keeps what only a fit can put right: the kind of a child's distribution, and numbers of the same shape.
    """
    variables, old = model.variables, model.variables[name]
    if old.is_in_field or old.is_parameter or old.role == "utility":
        raise InvalidModel(f"{name} is a utility, a fixed parameter or in a random field, so its kind cannot change.")
    if _meaning(domain) == _meaning(old.domain):
        return model if domain == old.domain else model.with_variables(replace(old, domain=domain))
    is_alike = for_refit and len(domain.states) == len(old.states)
    names = dict(zip(old.states, domain.states, strict=False))

    def carried(member: Variable, form: Distribution, step: int | None) -> Distribution | None:
        if is_alike:
            for link in member.links_at(step):
                form = form.with_state_names(link.key, names) if link.parent == name else form
            return form.with_state_names(None, names) if member.name == name else form
        if isinstance(form, Written):  # a formula of a number, or for one, holds for any bins
            return form if _is_quantity(old.domain) and _is_quantity(domain) else None
        return form if for_refit and member.name != name and not isinstance(form, Table) else None

    changed = {}
    for member in (variables[each] for each in (name, *variables.children[name])):
        if for_refit and not is_alike and member.name != name:
            member = relinked(variables, member, member.links, domains={name: domain})
        changed[member.name] = member.with_each_form(partial(carried, member))
    changed[name] = replace(changed[name], domain=domain)
    locked = tuple(n for n in model.learning.locked if n not in changed or changed[n].distribution is not None)
    model = replace(model.with_variables(*changed.values()), learning=model.learning.but(locked=locked))
    return with_each_finding(model, name, partial(_carried, old.domain, domain))


def _meaning(domain: Domain) -> object:
    return (domain.states, domain.intervals) if isinstance(domain, Discrete) else domain


def _is_quantity(domain: Domain) -> bool:
    return not isinstance(domain, Discrete) or domain.intervals is not None


def _carried(old: Domain, new: Domain, finding: Finding) -> Finding | None:
    match finding:
        case Shaded():
            return finding
        case _ if max(old.length, new.length) > 1:
            return None
        case Measured(value, is_forced):
            heir = _heir(old, new, value[0])
        case Observed(state) | Intervention(state):
            heir, is_forced = _heir(old, new, old.states.index(state)), isinstance(finding, Intervention)
        case Series():
            return _carried_series(old, new, finding)
        case _:
            return None
    if heir is None:
        return None
    return (
        (Intervention if is_forced else Observed)(new.states[int(heir)]) if new.states else Measured((heir,), is_forced)
    )


def _carried_series(old: Domain, new: Domain, series: Series) -> Series | None:
    distinct, codes = np.unique(series.values[series.is_known], return_inverse=True)
    heirs = [_heir(old, new, value) for value in distinct.tolist()]
    if None in heirs or not heirs:
        return None
    values = np.full(len(series.values), GAP if new.states else np.nan)
    values[series.is_known] = np.array(heirs)[codes.ravel()]
    return Series(values if new.states else values[:, None], series.forced)


def _heir(old: Domain, new: Domain, value: float) -> float | None:
    """A number or a state's position, as the same in the new domain."""
    if isinstance(old, Discrete):
        at = int(value)
        if old.intervals is not None:
            low, high = old.intervals[at]
            spans = new.intervals or () if isinstance(new, Discrete) else ()
            return next((place for place, (start, end) in enumerate(spans) if start <= low and high <= end), None)
        if old.states[at] in new.states:
            return new.states.index(old.states[at])
        if not old.is_numeric or old.numbers is None:
            return None
        value = float(old.numbers[at])
    if not isinstance(new, Discrete):
        return value
    if new.intervals is not None:
        return new.positions.get(new.state_of(value) or "")
    return next((at for at, number in enumerate(() if new.numbers is None else new.numbers) if number == value), None)
