"""Which of our identifiers, distributions and models in time XDSL can hold as they are."""

import re
from itertools import pairwise

from pgmstudio.formats.exchange.exporting import are_unbroken, identifier
from pgmstudio.formats.exchange.expressions import GENIE, Untranslatable, expression_of
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.domains import Discrete, Site
from pgmstudio.model.formulas.syntax import spelt_name
from pgmstudio.model.misfits import after_time
from pgmstudio.model.variables import Variables


def safe_id(name: str) -> str:
    return name if re.fullmatch(r"\w+", name) and name[0].isalpha() else identifier(name)


def holds_time(model: Model) -> bool:
    """How GeNIe spells nodes that feed only the first slice or hang on the last is not documented."""
    variables = model.variables
    if variables.misfits or after_time(variables):
        return False
    for variable in map(variables.__getitem__, variables.in_time):
        lags = {link.lag for link in variable.links}
        if any(link.first_only for link in variable.links):
            return False
        if variable.initial and not all(variables[name].states for name in variable.parents):
            return False
        if variable.initial and not variable.states and variable.role != "utility":
            return False
        if len({form is None for form in (variable.distribution, *variable.initial)}) > 1:
            return False
        if any(a != b for step, (a, b) in enumerate(pairwise(variable.initial), 1) if step not in lags):
            return False  # GeNIe has a table only for each slice that gains a parent
    return True


def holds(variables: Variables, form: Distribution, site: Site) -> bool:
    own = variables[site.name]
    if isinstance(form, NoisyMax):  # a node is of one kind in all slices
        forms = [(own.distribution_at(step), variables.site(site.name, step=step)) for step in own.forms]
        return all(isinstance(each, NoisyMax) and strengths_of(each, at) is not None for each, at in forms)
    if site.domain.states:
        return bool(inner_edges(form, site))
    try:
        return (bool(site.inputs) or own.role != "utility") and bool(expression_of(form, GENIE, site))
    except Untranslatable:
        return False


def strengths_of(form: NoisyMax, site: Site) -> list[list[int]] | None:
    """For each parent its states, with one that has no effect last. None if GeNIe cannot hold it."""
    if form.ranking != tuple(sorted(form.ranking)):
        return None
    strengths = []
    for span in form.spans(site).values():
        rows = form.rows[span]
        idle = [at for at, row in enumerate(rows) if row[-1] == 1 and not row[:-1].any()]
        if not idle:
            return None
        strengths.append([*(at for at in range(len(rows)) if at != idle[-1]), idle[-1]])
    return strengths


def inner_edges(form: Distribution | None, site: Site) -> list[float]:
    """Of a node that only says in which interval its one continuous parent falls. Empty for any other."""
    if not isinstance(form, Formula) or not isinstance(site.domain, Discrete) or site.inputs != list(site.parents):
        return []
    intervals = site.domain.intervals or ()
    is_parent = [text.strip() for text in form.texts] == list(map(spelt_name, site.inputs))
    return [high for _, high in intervals[:-1]] if is_parent and are_unbroken(intervals) else []
