"""Gibbs sampling of the discrete nodes that the evidence bears on, in many chains at once."""

import math
from collections.abc import Collection, Iterator
from graphlib import TopologicalSorter
from itertools import chain
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pgmstudio.engine import exact
from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC
from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling.forward import code_type
from pgmstudio.engine.sampling.sources import Batch, Source, no_support
from pgmstudio.engine.sampling.updates import updates_for
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer, TooLarge, Unreliable
from pgmstudio.model.laws import draw_states
from pgmstudio.model.progress import Progress

CHAINS = 128
FEWEST_SWEEPS, MOST_HELD_SWEEPS = 64, 4096
MIXED = 1.05
"""The largest R-hat that is accepted."""
STARTING_TRIES = 50


def chain_statistics(sums: Floats, squares: Floats, length: int) -> tuple[Floats, Floats, float]:
    """From the sums of some quantities, and of their squares, over each half of each chain (halves by chains by
    quantities): their standard errors, their effective sample sizes, and the greatest split R-hat."""
    means = sums / length
    within = np.maximum(0, (squares - sums * means) / (length - 1)).mean(axis=(0, 1))
    between = means.reshape(-1, means.shape[2]).var(axis=0, ddof=1)
    variance, errors = (
        within * (length - 1) / length + between,
        means.mean(axis=0).std(axis=0, ddof=1) / math.sqrt(means.shape[1]),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        varies = variance > 1e-24
        sizes = np.where(varies, variance / errors**2, np.inf)
        return (
            errors,
            np.minimum(sizes, 2 * length * means.shape[1]),
            math.sqrt(np.where(varies, variance / within, 1).max(initial=1)),
        )


def unexplored_share(counts: Floats) -> Floats:
    """An error for each state that few chains ever entered or left, from counts as for `chain_statistics`.

    Such a state may be sticky and not rare, and then more sweeps say little: only the number of chains bounds it.
    """
    visits = counts.sum(axis=0)
    is_still = (visits == 0) | (visits == visits.sum(axis=1, keepdims=True))
    return np.asarray(is_still.mean(axis=0) ** 8 / (4 * CHAINS))


def state_counts(states: Indices, size: int) -> Floats:
    """From sweeps by chains: halves by chains by states."""
    group = np.arange(len(states))[:, None] // (len(states) // 2) * CHAINS + np.arange(CHAINS)
    return (
        np.bincount((group * size + states).ravel(), minlength=2 * CHAINS * size)
        .reshape(2, CHAINS, size)
        .astype(np.float64)
    )


class Gibbs(Source):
    def __init__(self, query: Query, wanted: Collection[str], progress: Progress | None = None) -> None:
        super().__init__(query, wanted)
        try:
            network, weights = query.network, query.fitted
        except NoExactAnswer as error:
            raise InvalidQuery(f"Gibbs sampling cannot be used here. {error} Use likelihood weighting.") from None
        members, certain = network.relevant(weights), exact.certain_states(weights)
        nodes = list(
            TopologicalSorter({n: network.dag.parents[n] for n in network.dag.in_order(members)}).static_order()
        )
        slices = exact.sliced(network, nodes, certain, weights)
        self._progress = progress
        self._names = [name for name in nodes if name not in certain and network.size(name) > 1]
        row = {network.number[name]: position for position, name in enumerate(self._names)}
        self._sizes = list(map(network.size, self._names))
        with np.errstate(divide="ignore"):
            logs = [LOGARITHMIC.encode(factor, slices.weights.get(n)) for n, factor in enumerate(slices.factors)]
        scopes = [[row[variable] for variable in scope] for scope in slices.scopes]
        self._factors = [
            (scope, np.reshape(each, [self._sizes[v] for v in scope])) for scope, each in zip(scopes, logs, strict=True)
        ]
        self._own = [self._factors[nodes.index(name)] for name in self._names]
        self._updates = updates_for(self._factors, self._sizes)

    def _start(self, rng: Generator) -> Floats:
        """Spread evenly over what is possible, not by probability, so that chains which cannot meet show it."""
        found, count = np.empty((len(self._names), 0), dtype=np.intp), 16 * CHAINS
        for _ in range(STARTING_TRIES):
            states = np.zeros((len(self._names), count), dtype=np.intp)
            for variable, (scope, logs) in enumerate(self._own):
                states[variable] = draw_states(
                    np.atleast_2d(np.isfinite(logs[tuple(states[scope[:-1]])]) + 1e-300), rng.random(count)
                )
            is_possible = np.ones(count, dtype=np.bool_)
            for scope, logs in self._factors:
                is_possible &= np.isfinite(logs[tuple(states[scope])])
            if (found := np.hstack([found, states[:, is_possible]])).shape[1] >= CHAINS:
                return found[:, :CHAINS].astype(np.float64)
        raise no_support(self.query, "Gibbs sampling found too few starting points that agree with the evidence.")

    def _sweeps(self, states: Floats, rng: Generator, count: int, progress: Progress | None) -> NDArray[Any]:
        """Sweeps by variables by chains."""
        if 2 * count * states.size > self.query.limit:
            raise TooLarge("So many Gibbs samples would not fit the memory budget.")
        kept = np.empty((count, *states.shape), dtype=code_type(max(self._sizes, default=0)))
        for sweep in range(count):
            for update in self._updates:
                update.redraw(states, rng)
            kept[sweep] = states
            if progress and sweep % 16 == 0:
                progress(sweep / count)
        return kept

    def _mixed_sweeps(self, states: Floats, rng: Generator, sweeps: int) -> NDArray[Any]:
        """After a burn-in, at least so many. A run that has not mixed becomes burn-in for one twice as long."""
        self._sweeps(states, rng, min(sweeps, MOST_HELD_SWEEPS // 2), self._progress)
        while True:
            kept = self._sweeps(states, rng, sweeps, self._progress)
            counts = (state_counts(kept[:, variable], size) for variable, size in enumerate(self._sizes))
            r_hat = max((chain_statistics(each, each, sweeps // 2)[2] for each in counts), default=1)
            if r_hat <= MIXED:
                return kept
            if (sweeps := 2 * sweeps) > MOST_HELD_SWEEPS or (r_hat == math.inf and sweeps > 4 * FEWEST_SWEEPS):
                figure = "infinite" if r_hat == math.inf else f"{r_hat:.3g}"
                raise Unreliable(
                    f"The Gibbs chains did not mix: R-hat is {figure}. Tables with zeros can keep them apart."
                )

    def batches(self, count: int, seed: int | None) -> Iterator[Batch]:
        """Rows go by sweep and then by chain. There are at least `count`: as many as it takes the chains to mix."""
        rng, step = np.random.default_rng(seed), self.chunk // CHAINS
        states, sweeps = self._start(rng), max(FEWEST_SWEEPS, 2 * math.ceil(count / CHAINS / 2))
        held = self._mixed_sweeps(states, rng, min(sweeps, MOST_HELD_SWEEPS))
        self.count = max(sweeps, len(held)) * CHAINS
        first = (held[start : start + step] for start in range(0, len(held), step))
        rest = (self._sweeps(states, rng, min(step, sweeps - start), None) for start in range(len(held), sweeps, step))
        for part in chain(first, rest):
            yield self.complete(
                {name: part[:, row].ravel() for row, name in enumerate(self._names)}, rng, len(part) * CHAINS
            )
