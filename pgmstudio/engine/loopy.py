"""Loopy belief propagation: exact on a tree, and otherwise an approximation whose error is unknown."""

from collections import defaultdict

import numpy as np

from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC
from pgmstudio.engine.mixture import Mixture
from pgmstudio.engine.posterior import Diagnostics, Marginal
from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling.estimates import Run
from pgmstudio.engine.sampling.sources import no_support
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import InvalidQuery, Unreliable
from pgmstudio.model.laws import Point

ROUNDS, TOLERANCE, DAMPING = 1000, 1e-10, 0.3


def _log_sum(logs: Floats, axes: tuple[int, ...]) -> Floats:
    largest = np.nan_to_num(logs.max(axis=axes, keepdims=True), neginf=0)
    return np.asarray(np.log(np.exp(logs - largest).sum(axis=axes, keepdims=True)) + largest)


def estimate(query: Query, names: list[str]) -> Run:
    """Messages are logarithms, and all factors of one shape send theirs at once."""
    network, variables = query.network, query.model.variables
    certain = {
        n: Marginal(variables[n], Mixture(Point(query.known[n]), np.ones(1)))
        for n in names
        if not variables[n].states and n in query.known
    }
    names = [name for name in names if name not in certain]
    if not names:
        return Run(certain, Diagnostics("loopy"))
    if others := [name for name in names if name not in network.number]:
        raise InvalidQuery(f"Belief propagation answers discrete nodes alone, and not {others[0]}.")
    groups: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for name in network.dag.in_order(network.relevant(names, query.fitted)):
        groups[tuple(map(network.size, network.scope(name)))].append(name)
    cells = np.arange(len(network.owners))
    with np.errstate(divide="ignore", under="ignore"):
        tables: list[Floats] = []
        places: list[list[Indices]] = []
        for shape, members in groups.items():
            logs = [
                LOGARITHMIC.encode(network.factors[network.number[name]], query.fitted.get(name)) for name in members
            ]
            tables.append(np.stack([each.reshape(shape) for each in logs]))
            ends = zip(*map(network.scope, members), strict=True)
            places.append([np.array([cells[network.cells[end]] for end in each]) for each in ends])
        beliefs = _propagate(query, tables, places)
    marginals = {name: Marginal(variables[name], beliefs[network.cells[name]], exact=False) for name in names}
    return Run(marginals | certain, Diagnostics("loopy"))


def _propagate(query: Query, tables: list[Floats], places: list[list[Indices]]) -> Floats:
    network, messages = query.network, [[np.zeros(cells.shape) for cells in each] for each in places]
    size, starts = len(network.owners), [cells.start for cells in network.cells.values()]
    everywhere = np.concatenate([np.empty(0, np.intp), *(cells.ravel() for each in places for cells in each)])
    before = np.full(size, np.inf)
    for done in range(ROUNDS):
        # Zeros are counted apart, so that a message can be divided out of a belief that it has ruled out.
        sent = np.concatenate([[], *(message.ravel() for each in messages for message in each)])
        sums, zeros = (
            np.bincount(everywhere, np.nan_to_num(sent, neginf=0), size),
            np.bincount(everywhere, np.isneginf(sent), size),
        )
        logs = np.where(zeros > 0, -np.inf, sums)
        if np.isneginf(largest := np.maximum.reduceat(logs, starts)).any() or any(
            t.ndim == 1 and np.isneginf(t).any() for t in tables
        ):
            raise no_support(query, "Belief propagation ruled out every state of a node.")
        beliefs = network.normalise(np.exp(logs - largest[network.owners]))
        change, before = abs(beliefs - before).max(), beliefs
        for table, cells, own in zip(tables, places, messages, strict=True):
            incoming = [
                np.where(zeros[at] > np.isneginf(old), -np.inf, sums[at] - np.nan_to_num(old, neginf=0)).reshape(
                    len(table), *(-1 if axis == slot else 1 for axis in range(len(cells)))
                )
                for slot, (at, old) in enumerate(zip(cells, own, strict=True))
            ]
            for slot, old in enumerate(own):
                product = sum((each for other, each in enumerate(incoming) if other != slot), table)
                new = _log_sum(product, tuple(1 + axis for axis in range(len(cells)) if axis != slot)).reshape(
                    old.shape
                )
                new -= np.nan_to_num(_log_sum(new, (1,)), neginf=0)
                change = max(change, abs(np.exp(new) - np.exp(old)).max())
                own[slot] = new if done < 20 else DAMPING * old + (1 - DAMPING) * new
        if change < TOLERANCE:
            return beliefs
    raise Unreliable(f"Belief propagation did not settle in {ROUNDS:,} rounds, so it has no answer.")
