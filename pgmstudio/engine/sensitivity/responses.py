"""The posterior as a function of each entry, for all entries at once, from two backward passes.

One pass weighs what speaks for the target, the other what speaks against it. Both totals are linear in an entry that
one factor uses, so the posterior is a mixture of its values with that entry at 0 and at 1.
"""

import math
from typing import NamedTuple

import numpy as np

from pgmstudio.engine import exact
from pgmstudio.engine.kernel import Outcome
from pgmstudio.engine.query import Query
from pgmstudio.engine.sensitivity.aims import Aim
from pgmstudio.engine.sensitivity.circuit import Circuit, sums_of_others
from pgmstudio.model.arrays import Flags, Floats, Indices

ROUNDING = 1e-11
"""A difference this small beside its terms is rounding: the entry has no effect."""
LARGEST_LOG = 690


class Lines(NamedTuple):
    """For some entries, with each at 0 and then at 1: the target's share, and P(evidence) over what it is now."""

    places: Indices
    shares: Floats
    totals: Floats

    def at(self, values: Floats) -> Floats:
        low, high = (1 - values) * self.totals[0], values * self.totals[1]
        return np.asarray((low * self.shares[0] + high * self.shares[1]) / (low + high))

    def solved(self, share: float) -> Floats:
        """The value of each entry that gives this share, or NaN."""
        low, high = (self.shares - share) * self.totals
        is_reached = (np.sign(low) != np.sign(high)) & (self.totals > 0).all(axis=0)
        return np.asarray(np.divide(low, low - high, out=np.full(len(low), np.nan), where=is_reached) + 0.0)

    def only(self, which: Flags) -> "Lines":
        return Lines(self.places[which], self.shares.compress(which, axis=1), self.totals.compress(which, axis=1))


class Responses(NamedTuple):
    share: float
    derivatives: Floats
    """Of the share, at every place."""
    lines: Lines
    """Of the entries that have an effect and are used once."""
    shared: Indices
    """The places that several factors use, and that may have an effect."""


def responses(query: Query, circuit: Circuit, aim: Aim, members: set[str]) -> Responses:
    network = aim.network
    is_member = np.zeros(len(network.sizes), dtype=bool)
    is_member[[network.number[name] for name in members]] = True
    cells = np.flatnonzero(is_member[circuit.owners] & (circuit.places >= 0))
    now, slopes = _slopes(query, aim, members, cells)
    places, is_first = circuit.places[cells], circuit.columns[cells] == 0
    values, rows = circuit.values[places], is_first.cumsum() - 1
    rest_of_row, owners = sums_of_others(values, rows), circuit.owners[cells[is_first]]
    whole = np.flatnonzero(rest_of_row == 0)
    rest_of_row[whole] = np.bincount(rows)[rows[whole]] - 1
    rest, outside = np.empty_like(slopes), np.empty_like(slopes)
    for side, slope in enumerate(slopes):
        masses = values * slope
        rest[side] = sums_of_others(masses, rows)
        if len(whole):
            rest[side, whole] = np.bincount(rows, slope * (values == 0))[rows[whole]]
        outside[side] = sums_of_others(np.bincount(rows, masses).astype(np.float64, copy=False), owners)[rows]
    rest /= rest_of_row
    rising, falling = slopes[0] * now[1] + rest[1] * now[0], slopes[1] * now[0] + rest[0] * now[1]
    derivatives = np.where(abs(rising - falling) > ROUNDING * (rising + falling), rising - falling, 0)

    ends = np.array([outside + rest, outside + slopes])
    totals = ends[:, 0] + ends[:, 1]
    shares = np.divide(ends[:, 0], totals, out=np.full(totals.shape, now[0]), where=totals > 0)
    moves = ((derivatives != 0) | (abs(shares[1] - shares[0]) > ROUNDING)) & (totals[0] > 0) & (totals[1] > 0)
    is_shared = circuit.is_shared[places]
    return Responses(
        now[0],
        np.bincount(places, derivatives, len(circuit.values)).astype(np.float64, copy=False),
        Lines(places, shares, totals).only(moves & ~is_shared),
        np.unique(places[is_shared]) if is_shared.any() else places[:0],
    )


def _slopes(query: Query, aim: Aim, members: set[str], cells: Indices) -> tuple[list[float], Floats]:
    """For and against the target, and over P(evidence): the totals, and their derivatives by these cells."""
    own = query.weights.get(aim.node, 1.0)
    sides = {side: each for side, each in enumerate((own * aim.shares, own * (1 - aim.shares))) if each.any()}
    outcomes = exact.slopes(aim.network, [query.weights | {aim.node: w} for w in sides.values()], members, query.limit)
    totals, logs = [-math.inf] * 2, np.full((2, len(cells)), -np.inf)
    for side, outcome in zip(sides, outcomes, strict=True):
        totals[side], logs[side] = outcome.log_total, outcome.values[cells]
    log_evidence = query.possible(Outcome(float(np.logaddexp(totals[0], totals[1])), logs)).log_total
    logs -= log_evidence
    if logs.max(initial=0) > LARGEST_LOG:  # a zero that holds back more than a float can: the proportion is kept
        logs -= np.maximum(logs.max(axis=0) - LARGEST_LOG, 0)
    now = [math.exp(each - max(totals)) for each in totals]
    return [each / sum(now) for each in now], np.exp(logs)
