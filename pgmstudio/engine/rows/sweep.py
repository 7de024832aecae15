"""Summing the product of some terms for a chunk of rows: in plain floats, and again in logarithms where need be."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from pgmstudio.engine.kernel import Plan, Problem
from pgmstudio.engine.kernel.batch import Batch
from pgmstudio.engine.kernel.machine import SAFE_TOTAL
from pgmstudio.engine.kernel.plain_batch import PlainBatch
from pgmstudio.engine.kernel.plan import ANNEALING_MOVE_COST, LONGEST_SEARCH
from pgmstudio.engine.rows.terms import Factor, Term
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.laws import ATOM

PRODUCT_COST = 4.0
"""For ranking trees. The BLAS does little for the large steps of one row, so they cost about what small ones do."""
CHUNK_FLOATS = 2**23
LONGEST_CHUNK = 4096
SHORT_CHUNK = 64
"""With fewer rows, calling NumPy costs more than the arithmetic, so more memory is worth it."""


@lru_cache(maxsize=16)
def _plan(problem: Problem, runs: int) -> Plan:
    """Kept, since the chunks of a file and the folds of a validation mostly ask for the same."""
    plan = Plan(problem)
    plan.tree.product_cost = PRODUCT_COST
    moves = int(min(plan.tree.cost() * runs / 100, LONGEST_SEARCH) / ANNEALING_MOVE_COST)
    if moves > 5 * len(plan.leaves):
        plan.tree.anneal(min(moves, 50 * len(plan.leaves)))
    return plan


class Sweep:
    def __init__(self, terms: Sequence[Term], rows: int, keep: Sequence[str] = ()) -> None:
        """`rows` says how much planning is worth while."""
        self.terms = terms
        self._leaves = [at for at, term in enumerate(terms) if term.free]
        sizes = {name: size for term in terms for name, size in term.free.items()}
        number = {name: at for at, name in enumerate(sizes)}
        scopes = tuple(tuple(number[name] for name in terms[at].free) for at in self._leaves)
        problem = Problem(scopes, tuple(sizes.values()), keep=tuple(number[name] for name in keep))
        self._plan = _plan(problem, 4 ** (rows.bit_length() // 2))
        schedule, own = self._plan.schedule, sum(term.floats for term in terms)
        self.reads = list(dict.fromkeys(name for term in terms for name in term.reads))
        self.floats = own + 2 * sum(schedule.entries)
        """About how many each row needs at once."""
        self.work = self.floats + sum(step.products for level in schedule.levels for step in level) // 4

    def chunks(self, rows: int) -> Iterator[slice]:
        length = max(
            1, min(LONGEST_CHUNK, CHUNK_FLOATS // self.floats), min(SHORT_CHUNK, 2 * CHUNK_FLOATS // self.floats)
        )
        return (slice(start, start + length) for start in range(0, rows, length))

    def totals(self, factors: Sequence[Factor], rows: int) -> Floats:
        """Logarithms, in the shape (states of the kept nodes, rows)."""
        return self._run(factors, rows, None, (), {})[0]

    def expected(
        self, factors: Sequence[Factor], weights: Floats, wanted: Sequence[int], masks: Mapping[int, Flags]
    ) -> tuple[Floats, list[Floats]]:
        """Each row's log-likelihood, and for some terms the weighted posteriors in the shapes of their factors.

        A term that has a mask counts only those rows.
        """
        logs, found = self._run(factors, len(weights), weights, [at for at in wanted if self.terms[at].free], masks)
        if any(factor.has_atoms for factor in factors):
            logs -= ATOM * np.round(logs / ATOM).clip(min=0)
        counted = np.where(logs > -np.inf, weights, 0)
        return logs[0], [
            found[at] if at in found else _like(counted * masks.get(at, 1), factors[at].entries) for at in wanted
        ]

    def _run(
        self,
        factors: Sequence[Factor],
        rows: int,
        weights: Floats | None,
        wanted: Sequence[int],
        masks: Mapping[int, Flags],
    ) -> tuple[Floats, dict[int, Floats]]:
        constant = sum(
            (f.logs for f, term in zip(factors, self.terms, strict=True) if not term.free), np.zeros((1, rows))
        )
        scale, plain = constant.copy(), []
        leaf_of = {at: leaf for leaf, at in enumerate(self._leaves)}
        leaves, found = [leaf_of[at] for at in wanted], {}
        masks = {leaf_of[at]: masks[at] for at in wanted if at in masks}
        with np.errstate(all="ignore"):
            for factor in (factors[at] for at in self._leaves):
                if factor.is_log:
                    scale += (largest := factor.entries.max(axis=0))
                plain.append(np.exp(factor.entries - largest.clip(min=-1e308)) if factor.is_log else factor.entries)
            batch = PlainBatch(self._plan, plain, leaves)
            logs, is_possible = np.log(batch.totals) + scale, scale[0] > -np.inf
            is_safe = ((batch.totals > SAFE_TOTAL) & (batch.totals < np.inf)).all(axis=0) & is_possible
            if weights is not None and wanted:
                found = batch.expected(np.where(is_safe, weights / batch.totals, 0), masks)
            again = np.flatnonzero(is_possible & ~is_safe)
            parts = [factors[at].taken(again).logs for at in self._leaves] if len(again) else []
            if parts and not (np.isfinite(batch.totals).all() and _has_only_true_zeros(parts)):
                exact = Batch(self._plan, parts)
                logs[:, again] = exact.totals + constant[:, again]
                if weights is not None and wanted:
                    for leaf, part in exact.posteriors(np.log(weights[None, again]), leaves).items():
                        where = again if found[leaf].shape[1] > 1 else slice(None)
                        found[leaf][:, where] += _like(
                            np.exp(part) * (masks[leaf][again] if leaf in masks else 1), found[leaf]
                        )
        return logs, {at: found[leaf_of[at]] for at in wanted}


def _has_only_true_zeros(factors: Sequence[Floats]) -> bool:
    """Whether these logarithms are too close together for any product to be tiny, be it scaled by the largest."""
    spans = (each.max(initial=0) - each.min(where=each > -np.inf, initial=0) for each in factors)
    return bool(sum(spans) < -np.log(SAFE_TOTAL))


def _like(weighted: Floats, factor: Floats) -> Floats:
    return weighted if factor.shape[1] > 1 else weighted.sum(axis=1, keepdims=True)
