"""The samplers that give independent draws: exact, rejection and likelihood weighting.

Rows come in chunks of a fixed size, each with its own random stream, so a seed gives the same rows on any number
of threads.
"""

import math
import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count as count_up

import numpy as np
from numpy.random import Generator

from pgmstudio.engine import exact, memory
from pgmstudio.engine.kernel import Machine, Problem
from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling.forward import Columns, code_type, forward_for
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer, PGMError, TooLarge, Unreliable
from pgmstudio.model.laws import ATOM, Categorical, Numeric

"""Called with the share of the work that is done."""

MOST_DRAWN_VALUES = 3e9
"""Rejection gives up if it would have to draw more than this, beyond what was asked for."""
THREADS = min(4, os.cpu_count() or 1)


@dataclass(frozen=True)
class Batch:
    values: Columns
    """A column of length 1 holds for every row."""
    count: int
    log_weights: Floats | None = None
    atoms: float = 0
    """How often ATOM is in the largest weight."""

    def rows(self, chosen: slice | Flags) -> "Batch":
        count = len(np.empty(self.count, dtype=np.bool_)[chosen])
        values = {name: column if len(column) != self.count else column[chosen] for name, column in self.values.items()}
        return Batch(values, count, None if self.log_weights is None else self.log_weights[chosen], self.atoms)


def no_support(query: Query, cause: str) -> PGMError:
    """The error for a run that found nothing possible. Evidence that is known to be impossible raises that."""
    with suppress(NoExactAnswer, TooLarge):
        query.run(())
    return Unreliable(cause)


class Source(ABC):
    """Draws the `wanted` nodes and all that they need."""

    def __init__(self, query: Query, wanted: Collection[str]) -> None:
        self.query, self.forward, compiled = query, forward_for(query.compiled), query.compiled
        fields = [name for scope, _ in compiled.potentials for name in scope]
        core, needed = (compiled.dag.with_ancestors([*query.evidence, *fields, *more]) for more in ((), wanted))
        self.core, self.order = ([name for name in compiled.order if name in each] for each in (core, needed))
        width = sum(8 * compiled.variables[name].domain.length or 1 for name in self.order)
        width += 8 * len(self.core)  # the kernel draws these as full-size integers
        self.chunk = 2 ** min(17, max(10, int(math.log2(2**25 / (width or 1)))))

    def given(self) -> Columns:
        variables = self.query.model.variables
        return {
            n: v.astype(code_type(len(variables[n].states))) if variables[n].states else v
            for n, v in self.query.known.items()
        }

    def complete(self, discrete: Columns, rng: Generator, count: int) -> Batch:
        """From posterior draws of the discrete nodes that the evidence bears on, draws of all."""
        variables, values = self.query.model.variables, self.given()
        values.update({n: v.astype(code_type(len(variables[n].states))) for n, v in discrete.items() if n in variables})
        for cluster in self.query.hybrid.clusters if self.query.hybrid else ():
            values.update(cluster.sample(values, rng, count))
        self.forward.fill(values, self.order, rng, count)
        return Batch(values, count)

    @abstractmethod
    def batches(self, count: int, seed: int | None) -> Iterator[Batch]: ...


class Independent(Source):
    @abstractmethod
    def draw(self, rng: Generator, count: int) -> Batch: ...

    def batches(self, count: int, seed: int | None) -> Iterator[Batch]:
        sizes = (min(self.chunk, count - start) for start in range(0, count, self.chunk))
        return self._in_parallel(sizes, seed, count > self.chunk)

    def _in_parallel(self, sizes: Iterator[int], seed: int | None, is_long: bool) -> Iterator[Batch]:
        streams = np.random.SeedSequence(seed)
        jobs = ((np.random.Generator(np.random.SFC64(streams.spawn(1)[0])), size) for size in sizes)
        if not is_long:
            yield from (self.draw(*job) for job in jobs)
            return
        with ThreadPoolExecutor(THREADS) as pool:
            pending: deque[Future[Batch]] = deque()
            for job in jobs:
                pending.append(pool.submit(self.draw, *job))
                if len(pending) > THREADS:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)


class Exact(Independent):
    """Back down the kernel's tree for what the evidence bears on, then forwards. Without evidence, only forwards."""

    def __init__(self, query: Query, wanted: Collection[str]) -> None:
        super().__init__(query, wanted)
        self._machine: Machine | None = None
        if self.core:
            network, weights = query.network, query.fitted
            nodes = network.dag.in_order(network.relevant(weights))
            slices = exact.sliced(network, nodes, exact.certain_states(weights), weights)
            with memory.lock:
                self._machine = Machine(exact.finished_plan(Problem(slices.scopes, network.sizes), query.limit))
            query.possible(self._machine.run(slices.factors, slices.weights))

    def draw(self, rng: Generator, count: int) -> Batch:
        drawn = {} if self._machine is None else self._machine.sample(rng, count)
        names = list(self.query.network.number) if drawn else []
        return self.complete({names[variable]: states for variable, states in drawn.items()}, rng, count)


class Weighting(Independent):
    """Observed nodes are set, not drawn, and each row is weighted by how well it accounts for them."""

    sets_findings = True

    def __init__(self, query: Query, wanted: Collection[str], exploration: float = 0) -> None:
        """With probability `exploration`, a discrete node is drawn evenly from its possible states instead."""
        super().__init__(query, wanted)
        self._exploration = exploration
        with np.errstate(divide="ignore"):
            self._logs = {name: np.log(each) for name, each in query.fitted.items() if name not in query.compiled.cut}
            tables = ((name, query.compiled.tables.get(name)) for name in self._logs if name in query.known)
            self._columns = {
                name: np.log(table[:, query.known[name][0]]) for name, table in tables if table is not None
            }

    def draw(self, rng: Generator, count: int) -> Batch:
        values, log_weights, atoms = self._weighted(rng, count)
        self.forward.fill(values, self.order, rng, count)
        return Batch(values, count, log_weights, atoms[log_weights.argmax()])

    def _weighted(self, rng: Generator, count: int) -> tuple[Columns, Floats, Floats]:
        compiled, log_weights, atoms = self.query.compiled, np.zeros(count), np.zeros(count)
        values = {n: v for n, v in self.given().items() if self.sets_findings or n not in self._logs}
        for name in self.core:
            if name in compiled.cut:
                continue
            if name in self._columns and name in values:
                log_weights += self._columns[name][compiled.variables.site(name).rows_of(values)]
            elif name in values:
                law = self.forward.law(name, values)
                if isinstance(law, Categorical):
                    with np.errstate(divide="ignore"):
                        log_weights += np.log(law.probabilities[:, values[name][0]])
                else:
                    logs, extra = law.log_density(values[name])
                    self._require_reachable(name, law, logs, extra)
                    log_weights += logs + ATOM * extra
                    atoms += extra
            elif self._exploration and isinstance(law := self.forward.law(name, values), Categorical):
                own, possible = law.probabilities, law.probabilities > 0
                proposal = (1 - self._exploration) * own + self._exploration * possible / possible.sum(
                    axis=1, keepdims=True
                )
                values[name] = Categorical(proposal).sample(rng, count)
                cells = np.arange(len(own)), values[name]
                log_weights += np.log(own[cells] / proposal[cells])
            else:
                values[name] = self.forward.draw(name, values, rng, count)
            if name in self._logs:
                log_weights += self._logs[name][values[name]]
        for scope, logs in compiled.potentials:
            cell = compiled.variables.site(scope[-1], scope).rows_of(values)
            log_weights += logs[cell]
        return values, log_weights, atoms

    def _require_reachable(self, name: str, law: Numeric, logs: Floats, atoms: Floats) -> None:
        """No draw of a continuous parent hits a value exactly, so cases without noise would seem to be ruled out."""
        variables, atoms = self.query.model.variables, np.broadcast_to(atoms, logs.shape)
        is_missed, hits = np.isneginf(logs) & (atoms > 0), atoms[logs > -np.inf]
        if not is_missed.any() or not len(hits) or hits.max() >= atoms[is_missed].max():
            return
        if any(not variables[p].states and p not in self.query.known for p in variables[name].parents):
            means = law.moments()[0]
            missed = np.broadcast_to(means, (len(logs), means.shape[1]))[is_missed]
            if (missed % 1).any() and 2 * len(np.unique(missed, axis=0)) > len(missed):
                raise Unreliable(
                    f"Likelihood weighting cannot match the value of {name} where that has no noise of its own."
                )


class Rejection(Weighting):
    """Every node is drawn, and rows that disagree with the findings are thrown away."""

    sets_findings = False

    def __init__(self, query: Query, wanted: Collection[str]) -> None:
        if measured := [name for name in query.measured if name not in query.compiled.cut]:
            raise InvalidQuery(
                f"Rejection cannot match the value of {measured[0]}. Let the method be chosen automatically."
            )
        super().__init__(query, wanted)
        self.log_ceiling = sum(
            logs.max() for logs in (*self._logs.values(), *(logs for _, logs in query.compiled.potentials))
        )
        self.tried = self.accepted = 0

    def draw(self, rng: Generator, count: int) -> Batch:
        values, log_weights, _ = self._weighted(rng, count)
        with np.errstate(invalid="ignore"):
            kept = Batch(values, count).rows(log_weights - self.log_ceiling > -rng.standard_exponential(count))
        if kept.count:
            self.forward.fill(kept.values, self.order, rng, kept.count)
        return kept

    def batches(self, count: int, seed: int | None) -> Iterator[Batch]:
        sizes = (min(self.chunk, 4096 << min(number, 10)) for number in count_up())
        for number, batch in enumerate(self._in_parallel(sizes, seed, True)):
            missing = count - self.accepted
            self.tried, self.accepted = (
                self.tried + min(self.chunk, 4096 << min(number, 10)),
                self.accepted + batch.count,
            )
            if batch.count:
                yield batch.rows(slice(missing))
            if self.accepted >= count:
                return
            hopeful = (self.accepted + 3 * math.sqrt(self.accepted) + 5) / self.tried
            if count * (1 / hopeful - 10) * len(self.core) > MOST_DRAWN_VALUES or (
                not self.accepted and self.tried > 4e6
            ):
                cause = (
                    f"Only {self.accepted:,} of {self.tried:,} draws agreed with the evidence: too few for rejection."
                )
                raise no_support(self.query, f"{cause} Try another method, or fewer samples.")
