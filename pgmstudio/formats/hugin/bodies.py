"""What a potential says in a file that we write."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from pgmstudio.formats.exchange.exporting import number_text
from pgmstudio.formats.exchange.expressions import HUGIN, Untranslatable, expression_of
from pgmstudio.formats.exchange.expressions.linear import as_gaussian
from pgmstudio.formats.exchange.expressions.terms import number
from pgmstudio.model.arrays import Floats
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.domains import Discrete, Site
from pgmstudio.model.formulas.syntax import parse


def nested(cells: list[str], sizes: list[int]) -> str:
    """In a pair of parentheses for each parent, the last innermost."""
    for size in reversed(sizes):
        cells = ["(" + "\n\t".join(cells[at : at + size]) + ")" for at in range(0, len(cells), size)]
    return cells[0]


def table_data(rows: Floats, site: Site) -> str:
    words, width = number_text(rows).split(), rows.shape[1]
    if site.domain.states:
        words = [f"({' '.join(words[at : at + width])})" for at in range(0, len(words), width)]
    return nested(words, site.sizes or [1] * (not site.domain.states))


def normal_data(gaussian: Gaussian, site: Site, names: Mapping[str, str]) -> str:
    def normal(row: Floats) -> str:
        bias, *weights, variance = number_text(row).split()
        addends = (
            f" {'-' if weight[0] == '-' else '+'} {weight.lstrip('-')} * {names[key]}"
            for weight, key in zip(weights, site.inputs, strict=True)
        )
        return f"normal ({bias}{''.join(addends)}, {variance.lstrip('-')})"

    return nested(list(map(normal, gaussian.rows)), [len(each.states) for each in site.parents.values() if each.states])


def gaussian_form(form: Distribution, site: Site) -> Gaussian | None:
    """The same distribution, as Hugin's continuous nodes have it."""
    if any(domain.length > 1 for domain in (site.domain, *site.parents.values())) or form.flaw(site):
        return None
    match form:
        case Gaussian():
            return form
        case Amounts():
            return Gaussian(np.pad(form.rows, ((0, 0), (0, 1))))
        case Formula():
            return as_gaussian(parse(form.texts[0]), number(0), site)
        case Family(family="normal"):
            return as_gaussian(parse(form.texts[0]), parse(form.texts[1]), site)
    return None


def function_text(form: Distribution | None, site: Site, names: Mapping[str, str]) -> str:
    """Empty if no function node can say it."""
    keeps_values = all(rises(each.values or ()) for each in site.parents.values() if isinstance(each, Discrete))
    if isinstance(form, Formula) and not site.domain.states and keeps_values:
        with suppress(Untranslatable):
            return expression_of(form, HUGIN, site, names)
    return ""


def rises(values: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(values))
