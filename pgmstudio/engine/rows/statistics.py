"""Expected sufficient statistics of the nodes that are not plain tables."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.rows.terms import Factor
from pgmstudio.model.arrays import Floats
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.domains import Site


class Moments(NamedTuple):
    """Of z = (the continuous parents' elements as in `Site.inputs`, the node's own) - `centre`.

    The first axis of the others is the row of the distribution. The centre is near the mean, to save digits.
    """

    centre: Floats
    weights: Floats
    sums: Floats
    products: Floats

    @classmethod
    def empty(cls, site: Site, centres: Mapping[str, Floats]) -> "Moments":
        centre = np.concatenate([centres[name] for name in _members(site)])
        rows, length = site.row_count, len(centre)
        return cls(centre, np.zeros(rows), np.zeros((rows, length)), np.zeros((rows, length, length)))

    def add(self, site: Site, factor: Factor, spans: Mapping[str, slice], posterior: Floats) -> None:
        """`spans` says where the factor's roots have the nodes that may be uncertain."""
        used = np.flatnonzero(posterior.ravel())  # the means of a case that cannot happen may be anything
        weights, members = posterior.ravel()[used], _members(site)
        rows = np.broadcast_to(site.rows_of(factor.cases), posterior.size)[used]
        parts = [factor.cases[name][used % len(factor.cases[name])] for name in members]
        points = np.concatenate(parts, axis=1) - self.centre
        weighted, count = points * weights[:, None], len(self.weights)
        self.weights[:] += np.bincount(rows, weights, count)
        for element in range(len(self.centre)):
            self.sums[:, element] += np.bincount(rows, weighted[:, element], count)
            for other in range(element + 1):
                self.products[:, element, other] += np.bincount(rows, weighted[:, element] * points[:, other], count)
                self.products[:, other, element] = self.products[:, element, other]
        if factor.roots is not None:
            roots, which = factor.roots
            own, row_of = np.zeros((len(roots), len(self.centre), roots.shape[2])), np.zeros(len(roots), dtype=np.intp)
            row_of[which[used]], start = rows, 0
            for name, part in zip(members, parts, strict=True):
                own[:, start : start + part.shape[1]] = roots[:, spans[name]] if name in spans else 0
                start += part.shape[1]
            shares = np.bincount(which[used], weights, len(roots))[:, None, None]
            np.add.at(self.products, row_of, shares * (own @ own.swapaxes(1, 2)))


def _members(site: Site) -> list[str]:
    return [*(parent for parent, domain in site.parents.items() if not domain.states), site.name]


def effect_counts(noisy: NoisyMax, site: Site, chain_counts: Sequence[Floats]) -> Floats:
    """How often each state of each parent, and the leak, had each effect; from the counts of the chain's tables."""
    effects, rank = noisy.normalised, np.argsort(noisy.ranking)
    states, counts, before = np.arange(len(rank)), np.zeros(noisy.rows.shape), noisy.normalised[-1:]
    winner = np.where(rank[:, None] < rank, states[:, None], states)
    for span, table, found in zip(noisy.spans(site).values(), noisy.chain(site), chain_counts, strict=True):
        slopes = np.divide(found, table, out=np.zeros(table.shape), where=table > 0).reshape(len(before), -1, len(rank))
        if span.start:
            joint = slopes[states[:, None], :, winner].transpose(2, 0, 1) * effects[span, None]
        else:
            joint = slopes[0][:, winner] * before[0, :, None] * effects[span, None]
            counts[-1] = joint.sum(axis=(0, 2))
        counts[span], before = joint.sum(axis=1), np.eye(len(rank))
    return counts
