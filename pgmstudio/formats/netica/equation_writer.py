"""Our formulas, families and Gaussians as Netica's equations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pgmstudio.formats.exchange.expressions import NETICA, Untranslatable, expression_of
from pgmstudio.formats.exchange.expressions.terms import spelt
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family, success_order
from pgmstudio.model.distributions.formula import Formula, Written
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.domains import Continuous, Discrete, Site
from pgmstudio.model.formulas import syntax


def equation_of(
    form: Distribution, site: Site, names: Mapping[str, str], states: Mapping[str, Sequence[str]], inputs: Sequence[str]
) -> str:
    """`names` and `states` are by key, as `expression_of` takes them. Constants are not among the `inputs`."""
    own, given = names[site.name], ", ".join(inputs)
    if isinstance(form, Formula | Amounts):
        return f"{own} ({given}) = {expression_of(form, NETICA, site, names, states)}"
    left = f"p ({own} | {given}) = "
    if not (isinstance(form, Family) and form.family in ("bernoulli", "categorical")):
        return left + expression_of(form, NETICA, site, names, states)
    if flaw := form.flaw(site):
        raise Untranslatable(flaw)
    text = form.texts[0]
    if form.family == "bernoulli":
        parts = [text, f"1 - ({text})"][:: success_order(site.domain)]
    else:
        parts = [spelt(part) for part in tree.parts] if (tree := syntax.parse(text)).word == "[,]" else []
    if len(parts) != len(site.domain.states):
        raise Untranslatable("Netica has no vectors")
    number = replace(site, domain=Continuous())
    *chances, last = (expression_of(Formula((part,)), NETICA, number, names, states) for part in parts)
    choices = (f"{own} == {state} ? ({chance}) : " for state, chance in zip(states[site.name], chances, strict=False))
    return f"{left}{''.join(choices)}({last})"


def is_equation(form: Distribution, site: Site) -> bool:
    """Whether Netica has an equation for it, or it is a constant."""
    if isinstance(form, Constant):
        return True
    if site.domain.states and not isinstance(form, Written) and not site.inputs:
        return False
    domains = {**site.parents, site.name: site.domain}
    states = {key: domain.states for key, domain in domains.items() if isinstance(domain, Discrete)}
    try:
        return bool(equation_of(form, site, {key: key for key in domains}, states, ()))
    except Untranslatable:
        return False
