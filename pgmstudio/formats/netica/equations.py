"""Equations as our distributions.

Netica computes with a node's table, if it has one. So an equation replaces the table only where both agree.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgmstudio.formats.exchange.expressions import NETICA, Untranslatable, distribution_of, formula_of, parse
from pgmstudio.formats.exchange.expressions.terms import call, filled, leaf, number
from pgmstudio.formats.exchange.tokens import without_comments
from pgmstudio.formats.netica.syntax import Block
from pgmstudio.model.arrays import Floats
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family, success_order
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Discrete, Domain, Site, combinations
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.formulas.syntax import Term
from pgmstudio.model.laws import Categorical, Point
from pgmstudio.model.links import Link
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

LEFT_SIDE = re.compile(r"\s*+(\w++)\s*+(?:\(\s*+(\w*+)[\w\s,|]*+\)\s*+)?=")
_TRIED_ENTRIES = 10_000
"""An equation without a table is tried for all its parents' states if there are no more numbers than this."""
_Names = Mapping[str, str]
_NUMBER = Continuous()


def with_equation(variables: Variables, name: str, block: Block) -> Variable:
    """Raises Untranslatable with the reason."""
    variable = variables[name]
    text = without_comments(block.text("equation"), "//", blocks=True)
    if not (left := LEFT_SIDE.match(text)) or block.name not in (left[1], left[2]):
        raise Untranslatable("it does not start with the name of the node")
    tree = parse(text[left.end() :], NETICA)
    aliases = zip([*block.items("inputs"), *[""] * len(variable.links)], variable.links, strict=False)
    names = {alias or link.parent: link.key for alias, link in aliases} | {block.name: name}
    tree = _without_member(tree)
    words = [word for word in dict.fromkeys(_words(tree)) if word not in names and word not in variable.keys]
    constants = [Link(word) for word in words if word in variables and variables[word].is_parameter]
    site = variables.site(name)
    site = replace(site, parents={**site.parents, **{link.key: variables[link.key].domain for link in constants}})
    _require_no_averaging(tree, site, names)
    is_random = left[1] != block.name
    form = (
        _chances(tree, site, names) if is_random else distribution_of(_by_name(tree, site, names), NETICA, site, names)
    )
    given = variable.distribution
    if isinstance(given, Table | Amounts) or site.row_count * (len(variable.states) or 1) <= _TRIED_ENTRIES:
        rows = rows_of(form, site, variables)
        if isinstance(given, Table | Amounts) and not (rows is not None and _agree(rows, given)):
            raise Untranslatable("the two differ, and Netica computes with the table")
    return replace(variable, links=(*variable.links, *constants), distribution=form)


def _without_member(term: Term) -> Term:
    """With comparisons in place of member(X, a, b)."""
    if term.kind != "call":
        return term
    parts = [_without_member(part) for part in term.parts]
    if term.word == "member()" and len(parts) > 1:
        return call("or()", *(call("==", parts[0], part) for part in parts[1:]))
    return call(term.word, *parts)


def _words(term: Term) -> list[str]:
    return [term.word] if term.kind == "name" else [word for part in term.parts for word in _words(part)]


def _compared_state(term: Term, key: str, domain: Discrete, names: _Names) -> str | None:
    if term.kind == "call" and term.word in ("==", "!=") and all(part.kind == "name" for part in term.parts):
        for node, state in (term.parts, term.parts[::-1]):
            if names.get(node.word) == key and state.word in domain.positions and state.word not in names:
                return state.word
    return None


def _require_no_averaging(term: Term, site: Site, names: _Names) -> None:
    cut = {key: each for key, each in site.parents.items() if isinstance(each, Discrete) and each.intervals}
    if term.kind == "name" and names.get(term.word) in cut:
        raise Untranslatable(f"Netica would average it over each interval of {names[term.word]}")
    if cut and not any(_compared_state(term, key, domain, names) for key, domain in cut.items()):
        for part in term.parts:
            _require_no_averaging(part, site, names)


def _by_name(outcome: Term, site: Site, names: _Names) -> Term:
    """With a state's name for its index, which a node without levels may be given instead."""
    domain = site.domain
    if not isinstance(domain, Discrete):
        return outcome
    if outcome.kind == "call" and outcome.word in ("if", "if()") and outcome.parts:
        return call(outcome.word, outcome.parts[0], *(_by_name(part, site, names) for part in outcome.parts[1:]))
    if domain.values or domain.intervals:
        is_parent = outcome.kind == "name" and names.get(outcome.word) in site.parents
        return call("+", outcome, number(0)) if is_parent else outcome  # by its number, even if the states are alike
    if outcome.kind == "number" and outcome.word.isdecimal() and float(outcome.word) < len(domain.states):
        if _true_state(domain) == domain.states[0]:
            raise Untranslatable(f"{outcome.word} may be the index of a state, or may be true or false")
        return leaf("text", domain.states[int(float(outcome.word))])
    return outcome


def _chances(tree: Term, site: Site, names: _Names) -> Distribution:
    """Of p(X | ...) = ..., whose right side is the probability or density of X."""
    domain = site.domain
    is_about_node = bool(tree.parts) and names.get(tree.parts[0].word) == site.name
    if is_about_node and tree.word[:-2] in NETICA.draws:
        return distribution_of(tree, NETICA, site, names)
    if not isinstance(domain, Discrete):
        raise Untranslatable("it is the density of no family that PGM Studio has")
    if is_about_node and tree.word in ("BernoulliDist()", "NoisyOrDist()"):
        return _true_or_false(tree, site, names)
    if len(domain.states) * tree.span[1] > 10 * _TRIED_ENTRIES:
        raise Untranslatable("it is too long")
    parts = (
        formula_of(_at(tree, state, site, names), NETICA, replace(site, domain=_NUMBER), names)
        for state in domain.states
    )
    return Family((f"[{', '.join(parts)}]",), family="categorical")


def _at(term: Term, state: str, site: Site, names: _Names) -> Term:
    """With the node in this state."""
    domain = site.domain
    assert isinstance(domain, Discrete)
    if other := _compared_state(term, site.name, domain, names):
        return number((other == state) == (term.word == "=="))
    if term.kind == "name" and names.get(term.word) == site.name:
        if domain.values is None or domain.intervals:
            raise Untranslatable("it is the density of no family that PGM Studio has")
        return number(domain.values[domain.positions[state]])
    parts = [_at(part, state, site, names) for part in term.parts]
    if term.word == "if" and parts and parts[0].kind == "number":
        return parts[1 if float(parts[0].word) else 2]
    return call(term.word, *parts) if term.kind == "call" else term


def _true_state(domain: Domain | None) -> str:
    """Of two states such as true and false, or yes and no. Nothing for any others."""
    if not isinstance(domain, Discrete) or domain.numbers is None or domain.is_numeric:
        return ""
    return domain.states[domain.numbers.argmax()] if sorted(domain.numbers) == [0, 1] else ""


def _true_or_false(tree: Term, site: Site, names: _Names) -> Distribution:
    """BernoulliDist(X, p), or NoisyOrDist(X, leak, cause, strength, ...)."""
    arguments = tree.parts[1:]
    is_bernoulli = tree.word == "BernoulliDist()"
    if not _true_state(site.domain) or len(arguments) % 2 == 0 or (is_bernoulli and len(arguments) > 1):
        raise Untranslatable(f"{tree.word[:-2]} needs other arguments, or the states true and false")
    leak, causes = arguments[0], list(zip(arguments[1::2], arguments[2::2], strict=True))
    truths = {key: state for key, domain in site.parents.items() if (state := _true_state(domain))}
    strengths = {names.get(cause.word, ""): float(p.word) for cause, p in causes if p.kind == "number"}
    is_plain = len(causes) == len(site.parents) == len(truths) and strengths.keys() == truths.keys()
    if causes and is_plain and leak.kind == "number" and max(float(leak.word), *strengths.values()) <= 1:
        chances = [strengths[key] * (state == truths[key]) for key in truths for state in site.parents[key].states]
        order = success_order(site.domain)
        return NoisyMax([[p, 1 - p][::order] for p in (*chances, float(leak.word))], ranking=[0, 1][::order])
    rest = filled("1 - a", [leak])
    for cause, strength in causes:
        truth = truths.get(names.get(cause.word, "")) if cause.kind == "name" else None
        rest = filled(
            "a * if(b, 1 - c, 1)", [rest, call("==", cause, leaf("name", truth)) if truth else cause, strength]
        )
    chance = filled("1 - a", [rest]) if causes else leak
    return Family((formula_of(chance, NETICA, replace(site, domain=_NUMBER), names),), family="bernoulli")


def rows_of(form: Distribution, site: Site, variables: Variables) -> Floats | None:
    """Its table, if it has one."""
    fixed = {key: variables[key].distribution for key in site.inputs if key in variables}
    values = {key: np.array([[each.value]]) for key, each in fixed.items() if isinstance(each, Constant)}
    if flaw := form.flaw(site):
        raise Untranslatable(flaw)
    if len(values) < len(site.inputs):
        return None
    if not site.domain.states and isinstance(form, Family | Gaussian):
        return None
    sizes = {key: len(domain.states) for key, domain in site.parents.items() if domain.states}
    try:
        law = form.law(site, {**values, **combinations(sizes)})
    except InvalidModel as error:
        raise Untranslatable(str(error)) from None
    rows = law.probabilities if isinstance(law, Categorical) else law.value if isinstance(law, Point) else None
    return None if rows is None else np.broadcast_to(rows, (site.row_count, rows.shape[1]))


def _agree(rows: Floats, given: Table | Amounts) -> bool:
    """Netica keeps tables in single precision."""
    return not given.invented_count and bool(
        np.allclose(rows, given.rows, rtol=1e-5, atol=2e-7 * isinstance(given, Table))
    )
