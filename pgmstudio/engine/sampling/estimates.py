"""Posteriors from samples, each with its standard error. A run too poor to trust raises Unreliable."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.mixture import Mixture
from pgmstudio.engine.posterior import Diagnostics, Marginal
from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling.forward import Columns
from pgmstudio.engine.sampling.gibbs import CHAINS, Gibbs, chain_statistics, unexplored_share
from pgmstudio.engine.sampling.sources import Batch, Exact, Rejection, Source, Weighting, no_support
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer, TooLarge, Unreliable
from pgmstudio.model.laws import ATOM, Point
from pgmstudio.model.progress import Progress
from pgmstudio.model.variables import Variables

USUAL_SAMPLES, USUAL_VALUES, MOST_AUTOMATIC_VALUES = 100_000, 20_000_000, 200_000_000
TRUSTED_SIZE, COMFORTABLE_SIZE = 50, 2000
MOST_SUGGESTED = 10_000_000
PILOT_SAMPLES = 4096
UNSEEN = 2
"""A state drawn seldom or never has more error than its count suggests: this many draws' worth is added."""
EVERY_ROW = 2**62
MESSAGES, KALMAN_FILTER, KALMAN_SMOOTHER = "exact message passing", "exact Kalman filter", "exact Kalman smoother"
PARTICLE_FILTER, PARTICLE_SMOOTHER = "particle filter", "particle filter with backward sampling"
BATCHES, CLOSED_FORM, UNROLLED = "exact, plate by plate", "exact, in closed form", "exact, unrolled"
TITLES = {
    **{each: each for each in (BATCHES, CLOSED_FORM, UNROLLED, "MCMC")},
    "exact": "exact",
    "posterior": "exact samples",
    "rejection": "rejection",
    "weighting": "likelihood weighting",
    "gibbs": "Gibbs sampling",
    "loopy": "loopy belief propagation",
} | {each: each for each in (MESSAGES, KALMAN_FILTER, KALMAN_SMOOTHER, PARTICLE_FILTER, PARTICLE_SMOOTHER)}


class Settings(NamedTuple):
    method: str = "auto"
    samples: int | None = None
    seed: int | None = 0
    progress: Progress | None = None


@dataclass(frozen=True)
class Run:
    marginals: dict[str, Marginal]
    diagnostics: Diagnostics
    log_partition: float | None = None
    is_normalised: bool = True
    columns: Columns = field(default_factory=dict)
    """The first rows, if some were to be kept; and their weights."""
    weights: Floats = field(default_factory=lambda: np.empty(0))

    def total(self, normalised: bool) -> float:
        if self.log_partition is None or (normalised and not self.is_normalised):
            raise NoExactAnswer(f"P(evidence) cannot be had from {TITLES[self.diagnostics.method]} here.")
        return self.log_partition

    def numbers(self, variables: Variables, names: Collection[str]) -> Floats:
        """The kept rows of numeric nodes, side by side."""
        scales = {name: variables[name].discrete.numbers for name in names if variables[name].states}
        return np.hstack(
            [self.columns[n] if (scale := scales.get(n)) is None else scale[self.columns[n]][:, None] for n in names]
        )


def source_for(query: Query, wanted: Collection[str], method: str, progress: Progress | None = None) -> Source:
    if method == "gibbs":
        return Gibbs(query, wanted, progress)
    if method == "rejection":
        return Rejection(query, wanted)
    return Weighting(query, wanted) if method == "weighting" else Exact(query, wanted)


def check_settings(count: object, seed: object) -> None:
    if not isinstance(count, int | np.integer) or count < 1:
        raise InvalidQuery("The number of samples must be a whole number of at least 1.")
    if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
        raise InvalidQuery("A seed must be a whole number that is not negative.")


def estimate(query: Query, names: list[str], settings: Settings, kept: int = 0) -> Run:
    """With the method "auto": exact samples if there can be any, else likelihood weighting, else Gibbs."""
    affordable = max(USUAL_SAMPLES // 10, min(USUAL_SAMPLES, USUAL_VALUES // max(1, len(query.model.variables))))
    count = affordable if settings.samples is None else settings.samples
    check_settings(count, settings.seed)

    def run(method: str, count: int) -> Run:
        source, tally = source_for(query, names, method, settings.progress), Tally(query, names, kept)
        deque(tally.counted(source, count, settings), maxlen=0)
        return tally.finish(source, method, settings.seed)

    if settings.method != "auto":
        return run(settings.method, count)
    try:
        return run("posterior", count)
    except (NoExactAnswer, TooLarge):
        if query.fixed:
            raise
    most = (
        max(count, min(20 * count, MOST_AUTOMATIC_VALUES // len(query.model.variables)))
        if settings.samples is None
        else count
    )
    # More weighting is the last resort if the first run failed outright: it would seldom be enough.
    attempts, failures = [("weighting", count)], {}
    attempts += [("gibbs", count)] * query.sampled.keys().isdisjoint(query.evidence)
    attempts += [("weighting", most)] * (most > count)
    for method, size in attempts:
        try:
            found = run(method, size)
            is_thin = method == "weighting" and (found.diagnostics.effective_size or 0) < COMFORTABLE_SIZE
            with suppress(TooLarge):
                found = run(method, most) if is_thin and size < most else found
            return found
        except (Unreliable, TooLarge) as error:
            failures[method] = str(error)
    raise Unreliable(" ".join(["No exact answer could be had.", *failures.values()]))


class Tally:
    """Sums over batches. Weights are held relative to the largest so far."""

    def __init__(self, query: Query, names: list[str], kept: int = 0) -> None:
        self._query, self._variables, self._names, self._room = query, query.model.variables, names, kept
        self._shift, self._atoms, self._count = -math.inf, 0.0, 0
        self._totals = np.zeros(2)
        free = [name for name in names if name not in query.known]
        self._sums = {n: np.zeros((2, len(self._variables[n].states))) for n in free if self._variables[n].states}
        self._chains: dict[str, Floats] = {}
        self._values: dict[str, list[Floats]] = {name: [] for name in free if name not in self._sums}
        self._log_weights: list[Floats] = []
        self._kept: list[Batch] = []

    def counted(self, source: Source, count: int, settings: Settings) -> Iterator[Batch]:
        """The source's batches, each added as it passes."""
        if (
            self._values
            and 24 * count * sum(self._variables[name].domain.length for name in self._values) > self._query.limit
        ):
            raise TooLarge(f"{count:,} samples of the continuous nodes would not fit the memory budget.")
        for batch in source.batches(count, settings.seed):
            self._add(batch, source.count if isinstance(source, Gibbs) else 0)
            if settings.progress:
                settings.progress(min(1, self._count / count))
            yield batch

    def _add(self, batch: Batch, chained_rows: int) -> None:
        logs, weights = batch.log_weights, None
        if (largest := 0 if logs is None else logs.max()) > self._shift:
            for sums in (self._totals[:, None], *self._sums.values()):
                sums *= np.exp(np.array([[1], [2]]) * (self._shift - largest))
            self._shift, self._atoms = largest, batch.atoms
        if logs is not None:
            weights = np.exp(logs - self._shift) if self._shift > -math.inf else np.zeros(batch.count)
        squares = None if weights is None else weights**2
        self._totals += batch.count if weights is None or squares is None else (weights.sum(), squares.sum())
        row = np.arange(self._count, self._count + batch.count) if chained_rows else None
        groups = None if row is None else row // (chained_rows // 2) * CHAINS + row % CHAINS
        for name, sums in self._sums.items():
            states, size = np.broadcast_to(batch.values[name], batch.count).astype(np.intp), sums.shape[1]
            sums += (
                np.bincount(states, None, size)
                if weights is None
                else [np.bincount(states, each, size) for each in (weights, squares)]
            )
            if groups is not None:
                chains = self._chains.setdefault(name, np.zeros((2, CHAINS, size)))
                chains += np.bincount(groups * size + states, None, chains.size).reshape(chains.shape)
        for name, parts in self._values.items():
            parts.append(batch.values[name])
        if self._values or self._count < self._room:
            self._log_weights.append(np.zeros(batch.count) if logs is None else logs)
        if self._count < self._room:
            self._kept.append(batch.rows(slice(self._room - self._count)))
        self._count += batch.count

    def finish(self, source: Source, method: str, seed: int | None) -> Run:
        query, (total, square) = self._query, self._totals
        if not total:
            raise no_support(
                query, f"None of {self._count:,} samples agreed with the evidence, which is impossible or too rare."
            )
        size, r_hat, log_partition = total**2 / square, None, None
        if isinstance(source, Rejection):
            log_partition = math.log(source.accepted / source.tried) + source.log_ceiling
        elif isinstance(source, Weighting):
            log_partition = self._shift - ATOM * self._atoms + math.log(total / self._count)
            self._require_coverage(source, size, seed)
        if log_partition is not None:  # a field's own potential makes up for a draw, which a forced node does not get
            forced = (self._variables[name] for name in query.compiled.cut)
            log_partition -= sum(math.log(len(variable.states)) for variable in forced if variable.is_in_field)
        weights = np.exp(np.concatenate([[], *self._log_weights]) - self._shift) / total
        marginals = {name: self._certain(name) for name in self._names if name in query.known}
        for name in (*self._sums, *self._values):
            marginals[name], quantities = (
                self._marginal(name, weights, size),
                self._chained(name) if isinstance(source, Gibbs) else None,
            )
            if quantities is not None:
                errors, sizes, own = chain_statistics(*quantities, self._count // CHAINS // 2)
                if name in self._sums:
                    errors = np.hypot(errors, np.maximum(UNSEEN / sizes, unexplored_share(quantities[0])))
                marginals[name].error = errors
                size, r_hat = min(size, sizes.min()), max(r_hat or 1, own)
        columns = {
            name: np.concatenate(
                [np.broadcast_to(b.values[name], (b.count, *b.values[name].shape[1:])) for b in self._kept]
            )
            for name in (self._names if self._kept else ())
        }
        diagnostics = Diagnostics(method, "", self._count, float(size), r_hat)
        kept = sum(batch.count for batch in self._kept)
        return Run(
            {name: marginals[name] for name in self._names},
            diagnostics,
            log_partition,
            not query.compiled.has_fields,
            columns,
            weights[:kept],
        )

    def _certain(self, name: str) -> Marginal:
        variable, value = self._variables[name], self._query.known[name]
        return Marginal(
            variable,
            1.0 * (np.arange(len(variable.states)) == value) if variable.states else Mixture(Point(value), np.ones(1)),
        )

    def _marginal(self, name: str, weights: Floats, size: float) -> Marginal:
        """The errors are those of a ratio estimate."""
        variable, (total, square) = self._variables[name], self._totals
        if name in self._sums:
            shares, squares = self._sums[name][0] / total, self._sums[name][1]
            errors = np.sqrt(np.maximum(0, squares * (1 - 2 * shares) + square * shares**2)) / total
            return Marginal(variable, shares, np.hypot(errors, UNSEEN / size))
        values = np.concatenate(self._values[name])
        mixture = Mixture(Point(values), weights)
        return Marginal(variable, mixture, np.sqrt(weights**2 @ (values - mixture.moments[0]) ** 2))

    def _chained(self, name: str) -> tuple[Floats, Floats]:
        if name in self._chains:
            return self._chains[name], self._chains[name]
        values = np.concatenate(self._values[name])
        halves = (values - values.mean(axis=0)).reshape(2, -1, CHAINS, values.shape[1])
        return halves.sum(axis=1), (halves**2).sum(axis=1)

    def _require_coverage(self, source: Weighting, size: float, seed: int | None) -> None:
        """Weights can look even while the rare cause that explains the evidence was never drawn. A pilot run that
        tries rare states on purpose then finds more probability than the main run did."""
        if size < min(TRUSTED_SIZE, 0.5 * self._count):
            enough = 10 ** math.ceil(math.log10(2 * TRUSTED_SIZE * self._count / size))
            raise Unreliable(
                f"The evidence is too rare for likelihood weighting: {self._count:,} samples are worth only {size:.3g}."
                + f" Try {enough:,}." * (enough <= MOST_SUGGESTED)
            )
        free = sum(name not in self._query.known for name in source.core)
        if not free:
            return
        pilot = Weighting(self._query, (), min(0.2, 1.5 / free)).draw(np.random.default_rng(seed), PILOT_SAMPLES)
        assert pilot.log_weights is not None
        ratios = np.exp(np.minimum(300, pilot.log_weights - self._shift - math.log(self._totals[0] / self._count)))
        if ratios.mean() - 4 * ratios.std() / math.sqrt(PILOT_SAMPLES) > 1 + 4 / math.sqrt(size):
            raise Unreliable("Likelihood weighting missed rare states that account for much of the evidence.")
