"""Equation nodes, and the nodes that are added where one of GeNIe's does the work of two of ours."""

import math
from collections.abc import Container
from contextlib import suppress
from itertools import pairwise

import numpy as np

from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.expressions import GENIE, Untranslatable, distribution_of, parse
from pgmstudio.formats.exchange.expressions.terms import call, leaf
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.markup import Element
from pgmstudio.formats.exchange.recipes import NotUnderstood, Recipe
from pgmstudio.formats.exchange.tokens import is_number
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.domains import Continuous, Discrete, Interval, Site
from pgmstudio.model.errors import PGMError
from pgmstudio.model.formulas.syntax import Term, spelt_name

Added = list[tuple[Node, list[Node]]]
"""Each new node, with those that it is drawn near."""

_DRAWS = {f"{name.lower()}()" for name in GENIE.draws}


def define(found: Import, node: Node, element: Element, added: Added) -> None:
    parts = element.all("definition", "expression")
    text = parts[0].text.strip() if len(parts) == 1 else ""
    if element.tag == "equation":
        subject, _, text = text.partition("=")
        text = text if subject.strip() == node.id else ""
    if not text.strip():
        node.recipe = _recipe(None, f"it does not have one equation of the form {node.id}=…")
        return
    node.recipe = _recipe(text.strip(), text.strip())
    with suppress(PGMError):  # the recipe will say why
        _split_draws(found, node, parse(text, GENIE), text.strip(), added)


def _recipe(expression: str | Term | None, text: str) -> Recipe:
    def recipe(site: Site) -> Distribution:
        if expression is None:
            raise NotUnderstood(text)
        try:
            return distribution_of(expression, GENIE, site)
        except Untranslatable as error:
            raise NotUnderstood(f"{error} (its expression is {text})") from None

    return recipe


def _split_draws(found: Import, node: Node, tree: Term, text: str, added: Added) -> None:
    """If an expression is no one family, each random part becomes a node, which leaves a formula."""
    if not any(term.word.lower() in _DRAWS for term in tree.walk() if term.kind == "call"):
        return
    parents = filter(None, (found.find(str(parent)) for parent in node.parents))
    domains = {each.id: Discrete(tuple(each.states)) if each.states else Continuous() for each in parents}
    if _translates(tree, Site(node.id, Continuous(), domains)):
        return
    draws: dict[str, Term] = {}

    def split(term: Term) -> Term:
        if term.kind != "call":
            return term
        term = call(term.word, *map(split, term.parts))
        if term.word.lower() not in _DRAWS:
            return term
        draws[name := unused_id(found, f"{node.id}_{term.word[:-2]}", draws)] = term
        return leaf("name", name)

    rest = split(tree)
    site = Site(node.id, Continuous(), domains | dict.fromkeys(draws, Continuous()))
    if not all(_translates(term, site) for term in (rest, *draws.values())):
        return
    for name, term in draws.items():
        draw = Node(name, node.at, parents=_mentioned(term, site), recipe=_recipe(term, text), in_time=node.in_time)
        added.append((found.add(draw), [node]))
        found.losses.append(f"The node {name} is added for a random part of the equation of {node.id}.")
    node.parents, node.recipe = _mentioned(rest, site), _recipe(rest, text)


def _translates(term: Term, site: Site) -> bool:
    try:
        return bool(distribution_of(term, GENIE, site))
    except Untranslatable:
        return False


def _mentioned(term: Term, site: Site) -> list[str]:
    words = {each.word for each in term.walk() if each.kind == "name"}
    return [parent for parent in site.parents if parent in words]


def unused_id(found: Import, stem: str, taken: Container[str] = ()) -> str:
    name, number = stem, 1
    while found.find(name) or name in taken:
        name = f"{stem}_{(number := number + 1)}"
    return name


def intervals_of(equation: Element) -> list[Interval]:
    """The outer two are open, since a value past the bounds counts for the nearest interval."""
    discretisation = equation.first("discretization") or Element("")
    uppers = [each.get("upper") for each in discretisation.all("interval")]
    if not all(map(is_number, uppers[:-1])):
        discretisation.fail("Each interval needs a number as its upper end.")
    intervals = list(pairwise([-math.inf, *map(float, uppers[:-1]), math.inf])) if uppers else []
    if not all(low < high for low, high in intervals):
        discretisation.fail("The upper ends of these intervals do not rise.")
    return intervals


def interval_names(equation: Element) -> list[str]:
    """Those without a label get one that GeNIe accepts as an identifier."""
    labels = [each.get("label") for each in (equation.first("discretization") or equation).all("interval")]
    spelt = [
        f"below_{high:g}" if low == -math.inf else f"from_{low:g}" + f"_to_{high:g}" * (high < math.inf)
        for low, high in intervals_of(equation)
    ]
    signs = str.maketrans("-.", "mp", "+")
    return [label or name.translate(signs) for label, name in zip(labels, spelt, strict=True)]


def is_identity(element: Element, count: int) -> bool:
    """Whether a table only names the intervals of its one parent."""
    part = element.first("probabilities")
    if part is None or len(element.all("state")) != count or element.all("intervals", "pointvalues"):
        return False
    numbers = part.numbers(f"The table of {element.get('id')}")
    return len(numbers) == count**2 and np.array_equal(numbers, np.eye(count).ravel())


def binned(site: Site) -> Distribution:
    """The interval in which the one parent falls."""
    return Formula((spelt_name(next(iter(site.parents))),))
