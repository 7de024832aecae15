"""The distribution of the total utility."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from pgmstudio.engine import exact
from pgmstudio.engine.decisions.policy import one_hot
from pgmstudio.engine.decisions.utilities import Term, merged
from pgmstudio.engine.inference import infer
from pgmstudio.engine.memory import require_bytes
from pgmstudio.engine.mixture import Mixture
from pgmstudio.engine.network import Network, Node, Weights
from pgmstudio.engine.posterior import Marginal
from pgmstudio.model import limits, specs
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Continuous
from pgmstudio.model.edits.nodes import unused_name
from pgmstudio.model.errors import InvalidQuery, TooLarge
from pgmstudio.model.laws import Point
from pgmstudio.model.variable import Variable

SMALL_JOINT = 2**16
ROUNDING = 1e-13
_TOTAL = Variable("Total utility", Continuous())


class Outcome(Marginal):
    """Like any numeric answer, it has `mean`, `sd`, `quantile` and `cdf`. Unless it is continuous, it has `values`."""

    def __init__(self, mixture: Mixture, error: Floats | None = None) -> None:
        super().__init__(_TOTAL, mixture, error)
        self.is_discrete = self.exact and isinstance(mixture.law, Point)

    @property
    def values(self) -> Floats:
        """The totals that can come about, from the lowest."""
        if not self.is_discrete or not isinstance(law := self.mixture.law, Point):
            raise InvalidQuery("The total utility is continuous: ask for its mean, sd, quantile or cdf.")
        return law.value[:, 0]

    @property
    def probabilities(self) -> Floats:
        return np.reshape(self.mixture.weights, len(self.values))


def certain_outcome(nodes: list[Node], weights: Weights, terms: Sequence[Term], limit: int) -> Outcome:
    """Where the discrete nodes determine the utility."""
    terms = merged(terms)
    sizes = {name: size for term in terms for name, size in zip(term.scope, term.values.shape, strict=True)}
    if (cells := math.prod(sizes.values())) > SMALL_JOINT:
        with suppress(TooLarge):
            return _by_running_sums(nodes, weights, terms, limit)
    limits.require(cells, limits.TABLE_ENTRIES, "The distribution of the total utility", "cases")
    require_bytes(48 * cells, limit)
    totals = sum((term.over(list(sizes)) for term in terms), np.zeros(tuple(sizes.values())))
    return _of_cases(totals.ravel(), exact.joint(Network(nodes), weights, list(sizes), limit).values)


def noisy_outcome(model: Model, payoffs: Sequence[str], limit: int) -> Outcome:
    """Exact for a mixture of normals, and otherwise sampled."""
    if len(payoffs) > 1:
        name = unused_name(_TOTAL.name, model.variables)
        model, payoffs = model.add(name, parents=payoffs, distribution=specs.amounts(0, [1] * len(payoffs))), [name]
    total = infer(model, targets=payoffs, memory=limit)[payoffs[0]]
    if total.exact and isinstance(law := total.mixture.law, Point):
        return _of_cases(np.broadcast_to(law.value[:, 0], len(total.mixture.weights)), total.mixture.weights)
    return Outcome(total.mixture, total.error)


def _by_running_sums(nodes: list[Node], weights: Weights, terms: Sequence[Term], limit: int) -> Outcome:
    """Each partial sum is a hidden node, whose states are its distinct values."""
    sums, nodes = np.zeros(1), [*nodes, Node("\n", 1, (), np.ones((1, 1)))]
    for term in terms:
        amounts, which = _distinct(term.values.ravel())
        if len(sums) * len(amounts) > SMALL_JOINT:
            raise TooLarge("The total utility has too many values.")
        sums, then = _distinct(np.add.outer(sums, amounts).ravel())
        require_bytes(8 * (len(which) * len(amounts) + len(then) * len(sums)), limit // (4 * len(terms)))
        before = nodes[-1].name  # blank, so that no node has it
        nodes.append(Node(before + "\n", len(amounts), term.scope, one_hot(which, len(amounts))))
        nodes.append(Node(before + "\n\n", len(sums), (before, before + "\n"), one_hot(then, len(sums))))
    return _of_cases(sums, exact.joint(Network(nodes), weights, [nodes[-1].name], limit).values)


def _distinct(values: Floats) -> tuple[Floats, Indices]:
    """Those that differ by more than rounding, and the place of each value among them."""
    sorted_values, places = np.unique(values, return_inverse=True)
    is_new = np.diff(sorted_values, prepend=-np.inf) > ROUNDING * abs(sorted_values)
    return sorted_values[is_new], (is_new.cumsum() - 1)[places]


def _of_cases(totals: Floats, chances: Floats) -> Outcome:
    values, places = _distinct(totals[chances > 0])
    return Outcome(Mixture(Point(values[:, None]), np.asarray(np.bincount(places, chances[chances > 0]), np.float64)))
