"""Carrying all of a node's distributions over to other parents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Domain, Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.links import Link
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

Priors = Mapping[str, ArrayLike | None]


def relinked(
    before: Variables,
    child: Variable,
    links: Sequence[Link],
    priors: Priors | None = None,
    *,
    domains: Mapping[str, Domain] | None = None,
    heirs: Mapping[str, str] | None = None,
) -> Variable:
    """`child` with these links, and with the distributions that it has in `before` made to fit them.

    A link keeps its numbers if its parent and lag stay, or `heirs` maps its old key to the new one; but not if the
    parent gets another of `domains`. One that goes is averaged out by its `priors`.
    """
    old = before[child.name]
    links = [link if set(link.index) <= set(links) else replace(link, index=()) for link in links]
    new = replace(child, links=tuple(links))
    keys = {(link.parent, link.lag): link.key for link in links}
    heirs = {link.key: keys.get((link.parent, link.lag), "") for link in old.links} | dict(heirs or {})
    weights = {link.key: _prior(before, link, priors or {}) for link in old.links}
    forms = []
    for step in (None, *range(new.initial_count)):
        wanted = {
            link.key: link.domain((domains or {}).get(link.parent) or before[link.parent].domain)
            for link in new.links_at(step)
        }
        form = old.distribution_at(step)
        forms.append(form and _fitted(form, before.site(child.name, step=step), wanted, heirs, weights))
    return replace(new, distribution=forms[0], initial=tuple(forms[1:]))


def _prior(variables: Variables, link: Link, priors: Priors) -> ArrayLike | None:
    if link.aggregate:
        return None
    own = variables[link.parent].distribution
    return [own.value] if isinstance(own, Constant) else priors.get(link.parent)


def _fitted(
    form: Distribution, site: Site, wanted: dict[str, Domain], heirs: Mapping[str, str], weights: Priors
) -> Distribution:
    for key, domain in site.parents.items():
        if wanted.get(heirs[key]) != domain:
            form = form.without_parent(site, key, weights[key])
            site = replace(site, parents={other: each for other, each in site.parents.items() if other != key})
    if names := {key: heir for key, heir in heirs.items() if heir and heir != key}:
        form = form.with_names(names)
        site = replace(site, parents={names.get(key, key): domain for key, domain in site.parents.items()})
    return with_parents(form, site, wanted)


def with_parents(form: Distribution, site: Site, wanted: Mapping[str, Domain]) -> Distribution:
    """With these parents in this order. They include the site's, and the others change nothing."""
    for key, domain in wanted.items():
        if key not in site.parents:
            if isinstance(form, Table) and domain.length:
                if reason := form.flaw(site):
                    raise InvalidModel(f"{site.name} cannot take a continuous parent while {reason}.")
                form = Softmax.like(form, 0)
            form = form.with_parent(site, key, domain)
            site = replace(site, parents={**site.parents, key: domain})
    return form if list(site.parents) == list(wanted) else form.with_parent_order(site, list(wanted))
