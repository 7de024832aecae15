"""The total utility as a sum of tables over discrete nodes, with the continuous ones averaged out."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.gaussian import linear_weights, spans_of
from pgmstudio.engine.hybrid import Hybrid
from pgmstudio.engine.memory import require_bytes
from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.domains import combinations
from pgmstudio.model.errors import NoExactAnswer, TooLarge
from pgmstudio.model.laws import Numeric
from pgmstudio.model.tabulation import is_computed, law_of
from pgmstudio.model.walks import closure

Scope = tuple[str, ...]

SAFE_DEPTH = 100
"""More continuous nodes than this are taken parents first, or a long chain would recurse too deeply."""


class Term(NamedTuple):
    """`values` has an axis for each node of the scope."""

    scope: Scope
    values: Floats

    def over(self, scope: Sequence[str]) -> Floats:
        """With an axis for each of these, of length 1 where it has none."""
        if scope == self.scope:
            return self.values
        sizes = dict(zip(self.scope, self.values.shape, strict=True))
        turned = self.values.transpose([self.scope.index(name) for name in scope if name in sizes])
        return turned.reshape([sizes.get(name, 1) for name in scope])

    def narrowed(self) -> "Term":
        """Without the nodes that make no difference to it."""
        values = self.values
        if not self.scope:
            return self
        varies = [np.count_nonzero(values != values.take([0], axis)) > 0 for axis in range(values.ndim)]
        scope = tuple(name for name, is_kept in zip(self.scope, varies, strict=True) if is_kept)
        return Term(scope, values[(*(slice(None) if is_kept else 0 for is_kept in varies), ...)])


def merged(terms: Iterable[Term]) -> list[Term]:
    """The same sum, with each term that fits into a wider one added to that."""
    kept: list[Term] = []
    for term in sorted(terms, key=lambda each: -len(each.scope)):
        members = set(term.scope)
        at = next((at for at, wide in enumerate(kept) if members.issubset(wide.scope)), None)
        if at is None:
            kept.append(term)
        else:
            kept[at] = Term(kept[at].scope, np.asarray(kept[at].values + term.over(kept[at].scope)))
    return kept


class Utilities:
    """`known` has the parameters and the continuous findings, and `hybrid` comes with any of the latter."""

    def __init__(self, compiled: Compiled, known: Values, hybrid: Hybrid | None, limit: int) -> None:
        self._variables, parents = compiled.source, compiled.dag.parents
        self._compiled, self._known, self._hybrid, self._limit = compiled, known, hybrid, limit
        self._unknown = {
            name: [p for p in parents[name] if not self._variables[p].states and p not in known]
            for name in compiled.continuous
        }
        self._informed = closure(self._unknown, known.keys() & self._unknown.keys())
        self._means: dict[tuple[str, int], list[Term]] = {}
        self.is_certain = True
        """Whether the terms are the utility itself, and no mere mean of it."""

    def terms(self, names: Sequence[str]) -> list[Term]:
        above = closure(self._unknown, self._unknown.keys() & names)
        if len(above) > SAFE_DEPTH:
            for name in filter(above.__contains__, self._compiled.order):
                with suppress(NoExactAnswer, TooLarge):
                    self._mean(name, 0)
        return [term for name in names for term in self._mean(name, 0)]

    def _mean(self, name: str, element: int) -> list[Term]:
        if (name, element) not in self._means:
            self._means[name, element] = self._find_mean(name, element)
        return self._means[name, element]

    def _find_mean(self, name: str, element: int) -> list[Term]:
        variables, form = self._variables, self._variables[name].distribution
        assert form is not None
        if name in self._known:
            return [Term((), self._known[name][0, element, ...])]
        if name in self._informed:
            return [self._conditioned(name, element)]
        self.is_certain &= is_computed(variables[name])
        if not form.is_linear_gaussian(unknown := self._unknown[name]):
            return [self._tabulated(name, element)]
        sizes = self._sizes([name])
        bias, *slopes = self._coefficients(name, element, sizes)
        if not unknown:
            return [_term(sizes, bias)]
        terms = [_term(sizes, bias).narrowed()]
        owners = [(parent, at) for parent in unknown for at in range(variables[parent].domain.length)]
        for owner, slope in zip(owners, slopes, strict=True):
            if np.count_nonzero(slope):
                weight = _term(sizes, slope).narrowed()
                terms += [self._product(term, weight) for term in self._mean(*owner)]
        return merged(terms)

    def _product(self, term: Term, weight: Term) -> Term:
        if not weight.scope:
            return Term(term.scope, np.asarray(term.values * weight.values))
        scope = tuple(dict.fromkeys(term.scope + weight.scope))
        require_bytes(8 * math.prod([len(self._variables[each].states) for each in scope]), self._limit)
        return Term(scope, term.over(scope) * weight.over(scope))

    def _coefficients(self, name: str, element: int, sizes: dict[str, int]) -> list[Floats]:
        """For each row: the mean if the unknown parents are 0, then the weight of each of their elements."""
        variables, form, unknown = self._variables, self._variables[name].distribution, self._unknown[name]
        if type(form) is Amounts and len(sizes) + len(unknown) == len(variables[name].parents):
            return list(form.rows.T)
        zeros = {parent: np.zeros((1, variables[parent].domain.length)) for parent in unknown}
        values = {**self._known, **combinations(sizes), **zeros}
        slopes = linear_weights(variables, name, values, spans_of(variables, unknown))
        return [self._mean_at(name, values)[:, element], *(weights[:, element] for _, weights in slopes)]

    def _conditioned(self, name: str, element: int) -> Term:
        """Of a node that a continuous finding below it tells of."""
        assert self._hybrid is not None
        self.is_certain = False
        cluster = next(self._hybrid.clusters_for([name]))
        return _term(cluster.parents, cluster.marginal(name).mean[:, element])

    def _tabulated(self, name: str, element: int) -> Term:
        """Any function will do, if discrete nodes determine all that it depends on."""
        above = closure(self._unknown, self._unknown[name])
        steps = [each for each in self._compiled.order if each in above]
        if noisy := [each for each in steps if not is_computed(self._variables[each])]:
            raise NoExactAnswer(
                f"There is no exact expected utility, because {name} is not linear in {noisy[0]}, "
                f"which is continuous and random. Discretise {noisy[0]}."
            )
        sizes = self._sizes([*steps, name])
        values = {**self._known, **combinations(sizes)}
        for each in (*steps, name):
            values[each] = self._mean_at(each, values)
        return _term(sizes, values[name][:, element])

    def _mean_at(self, name: str, values: Values) -> Floats:
        law = law_of(self._variables, name, values)
        assert isinstance(law, Numeric)
        return law.moments()[0]

    def _sizes(self, names: Sequence[str]) -> dict[str, int]:
        states = self._variables.states
        sizes = {p: len(states[p]) for name in names for p in self._variables[name].parents if p in states}
        require_bytes(8 * math.prod(sizes.values()) * (len(sizes) + len(names) + 4), self._limit)
        return sizes


def _term(sizes: dict[str, int], values: Floats) -> Term:
    shape = tuple(sizes.values())
    return Term(tuple(sizes), values.reshape(shape) if len(values) > 1 or not shape else np.full(shape, values[0]))
