"""The E step of EM: what a plain model expects of the gaps in rows of data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count

import numpy as np

from pgmstudio.engine.compiled import Compiled, chain_nodes
from pgmstudio.engine.memory import budget
from pgmstudio.engine.network import Node
from pgmstudio.engine.rows.clusters import ClusterTerm
from pgmstudio.engine.rows.columns import distinct_rows, values_of
from pgmstudio.engine.rows.groups import Group, Rows, require_plain
from pgmstudio.engine.rows.statistics import Moments, effect_counts
from pgmstudio.engine.rows.sweep import Sweep
from pgmstudio.engine.rows.terms import Chunk, LawTerm, TableTerm
from pgmstudio.graph.dag import unnameable
from pgmstudio.model.arrays import Flags, Floats, Indices, Values
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.errors import NoExactAnswer, counted
from pgmstudio.model.progress import Progress
from pgmstudio.model.walks import closure

Weighted = list[tuple[Values, Floats]]

KEPT_TERMS = 100_000
"""Past so many, the plans of rows that go one by one are made anew in each call, to bound the memory."""


@dataclass(frozen=True, eq=False)
class Expected:
    """Impossible rows count for nothing in the log-likelihood and the statistics."""

    log_likelihood: float
    """Weighted. With undirected potentials it is off by a constant for each row, which depends on them alone."""
    impossible: Indices
    counts: dict[str, Floats]
    """For each discrete node without continuous parents, in the shape of its table: (rows, states).

    For a noisy-MAX in the shape of its own `rows`: how often each state of each parent, and last the leak, had
    each effect. Either way, scaling each row to 1 is the exact M step.
    """
    moments: dict[str, Moments]
    """For each continuous node with a Gaussian distribution."""
    row_logs: Floats
    """Each row's log-likelihood."""
    cases: dict[str, Weighted]
    """For each softmax: values of its family, with their expected weights."""


class Expectation:
    """Prepared once, then called with each iteration's model, which may differ from the first only in its numbers.

    The first model must have usable numbers too. Raises NoExactAnswer if a row observes a node that is not
    linear-Gaussian, or a descendant of it, but not its continuous parents; and TooLarge if one row is past the budget.

    With `skips_barren`, a row adds nothing to the statistics of a node if it has no value of it or of a descendant.
    Such a row would only echo the node's numbers, which slows EM and overstates the data.
    """

    def __init__(
        self,
        model: Model,
        values: Values,
        weights: Floats,
        memory: float | str | None = None,
        *,
        skips_barren: bool = False,
    ) -> None:
        require_plain(model.variables)
        compiled = Compiled.of(model.variables)
        first, self._kinds = distinct_rows(values.values(), len(weights))
        self._weights = np.asarray(np.bincount(self._kinds, weights, len(first)), dtype=np.float64)
        self._rows = rows = Rows(compiled, _nodes(compiled), {n: c[first] for n, c in values.items()}, len(first))
        self._telling = _telling(compiled, {n: c[first] for n, c in values.items()}, len(first)) if skips_barren else {}
        lacking = closure(compiled.source.children, compiled.missing)
        self._asked = [name for name in compiled.order if name not in lacking]
        groups = list(rows.groups())
        if rows.refused:
            refused = np.flatnonzero(np.isin(self._kinds, rows.refused[0][0]))
            raise NoExactAnswer(
                f"The gaps in {counted(len(refused), 'row')} cannot be filled exactly, because {rows.refused[0][1]}. "
                f"The first is row {refused[0] + 1:,} of the data."
            )
        self._parts: list[tuple[Indices, Sweep | None]] = []
        room = KEPT_TERMS
        for group, sweep in (part for each in groups for part in rows.planned(each, self._plan, budget(memory))):
            self._parts.append((group.rows, sweep if room > 0 else None))
            room -= len(sweep.terms)
        self._centres = {name: np.zeros(model.variables[name].domain.length) for name in compiled.continuous}
        self._centres |= {name: value[0] for name, value in compiled.parameters.items()}
        for name in self._centres.keys() & rows.values.keys():
            column = rows.values[name]
            self._centres[name] = np.nansum(column, axis=0) / np.isfinite(column).sum(axis=0).clip(min=1)
        self._gaussian = [n for n in compiled.continuous if isinstance(model.variables[n].distribution, Gaussian)]

    def __call__(self, model: Model, progress: Progress | None = None) -> Expected:
        compiled = Compiled.of(model.variables)
        nodes, variables = _nodes(compiled), compiled.variables
        whole, logs, done = self._rows.chunk(compiled, nodes), np.empty(len(self._weights)), 0
        tallies = {name: np.zeros(node.factor.shape) for name, node in whole.tables.items()}
        moments = {name: Moments.empty(variables.site(name), self._centres) for name in self._gaussian}
        cases: dict[str, Weighted] = {n: [] for n, v in variables.items() if isinstance(v.distribution, Softmax)}
        telling = self._telling | {n.name: flags for name, flags in self._telling.items() for n in nodes.get(name, ())}
        for rows, sweep in self._chunks():
            masks = {name: flags[rows] for name, flags in telling.items()}
            chunk, weights = whole.taken(rows, sweep.reads), self._weights[rows]
            logs[rows] = _tally(sweep, chunk, weights, masks, tallies, moments, cases)
            done += len(rows)
            if progress:
                progress(done / len(logs))
        counts = {}
        for name in (name for name in nodes if name and name not in compiled.missing):
            noisy, chain = variables[name].distribution, [tallies[node.name] for node in nodes[name]]
            is_chain = isinstance(noisy, NoisyMax) and variables[name].parents
            counts[name] = effect_counts(noisy, variables.site(name), chain) if is_chain else chain[0]  # type: ignore[arg-type]
        total = float(self._weights @ np.where(logs > -np.inf, logs, 0))
        return Expected(total, np.flatnonzero(logs[self._kinds] == -np.inf), counts, moments, logs[self._kinds], cases)

    def _plan(self, group: Group) -> Sweep:
        return Sweep(self._rows.terms(group, self._asked), 10 * len(group.rows))

    def _chunks(self) -> Iterator[tuple[Indices, Sweep]]:
        for rows, kept in self._parts:
            sweep = kept or self._plan(self._rows.group(rows))
            yield from ((rows[part], sweep) for part in sweep.chunks(len(rows)))


def _nodes(compiled: Compiled) -> dict[str, list[Node]]:
    """With every noisy-MAX as a chain, however small."""
    nodes, names = dict(compiled.nodes), map(unnameable, count(1, 2))
    for name, variable in compiled.variables.items():
        if isinstance(variable.distribution, NoisyMax) and variable.parents:
            nodes[name] = list(chain_nodes(variable, variable.distribution, compiled.variables.site(name), names))
    return nodes


def _telling(compiled: Compiled, values: Values, count: int) -> dict[str, Flags]:
    """For each node that is barren in some rows, the other rows."""
    found: dict[str, Flags] = {}
    for name in reversed(compiled.order):
        own = values_of(values[name]) if name in values else np.zeros(count, dtype=np.bool_)
        found[name] = reduce(np.logical_or, (found[child] for child in compiled.variables.children[name]), own)
    return {name: flags for name, flags in found.items() if not flags.all()}


def _tally(
    sweep: Sweep,
    chunk: Chunk,
    weights: Floats,
    masks: dict[str, Flags],
    tallies: dict[str, Floats],
    moments: dict[str, Moments],
    cases: dict[str, Weighted],
) -> Floats:
    factors = [term.factor(chunk) for term in sweep.terms]
    wanted = [at for at, term in enumerate(sweep.terms) if isinstance(term, TableTerm) or factors[at].cases]
    named = ((at, term.name) for at, term in enumerate(sweep.terms) if isinstance(term, TableTerm | LawTerm))
    logs, posteriors = sweep.expected(factors, weights, wanted, {at: masks[n] for at, n in named if n in masks})
    for at, posterior in zip(wanted, posteriors, strict=True):
        term = sweep.terms[at]
        if isinstance(term, TableTerm):
            cells = np.broadcast_to(term.cells(chunk), posterior.shape)
            np.add.at(tallies[term.name].reshape(-1), cells.ravel(), posterior.ravel())
        elif isinstance(term, LawTerm) and term.name in moments:
            moments[term.name].add(chunk.variables.site(term.name), factors[at], {}, posterior)
        elif isinstance(term, LawTerm) and term.name in cases:
            used = np.flatnonzero(posterior)
            values = {name: each[used % len(each)] for name, each in factors[at].cases.items()}
            cases[term.name].append((values, posterior.ravel()[used]))
        elif isinstance(term, ClusterTerm):
            for name in moments.keys() & term.spans.keys():
                moments[name].add(chunk.variables.site(name), factors[at], term.spans, posterior * masks.get(name, 1))
    return logs
