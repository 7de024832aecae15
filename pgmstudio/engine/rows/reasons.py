"""Why a row has no answer: zeros in the model, or numbers so far out that rounding would decide."""

from collections.abc import Sequence

import numpy as np

from pgmstudio.engine.rounding import FAINTEST, is_blurred
from pgmstudio.engine.rows.sweep import Sweep
from pgmstudio.engine.rows.terms import Chunk, Factor, TableTerm
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import listed

IMPOSSIBLE = "The values in this row are impossible in the model."


def unseen_cells(form: Distribution | None) -> Flags:
    """The cells of a table that are 0 only because the data of its fit had no such case. Empty for other kinds."""
    if not isinstance(form, Table) or (support := form.support) is None:
        return np.zeros(0, dtype=np.bool_)
    is_free = support.errors != 0 if support.errors.size else True
    return np.asarray((form.rows == 0) & (support.counts > 0)[:, None] & is_free)


def reasons_for(sweep: Sweep, factors: Sequence[Factor], chunk: Chunk, totals: Floats) -> dict[int, str]:
    """By position in the chunk. `totals` are the sweep's."""
    largest = totals.max(axis=0)
    if not (largest < FAINTEST).any():
        return {}
    found = {}
    if len(impossible := np.flatnonzero(largest == -np.inf)):
        found = dict(zip(impossible.tolist(), _zeros(sweep, chunk.taken(impossible, sweep.reads)), strict=True))
    blurred, lowest = is_blurred(totals), np.zeros(chunk.rows)
    for term, factor in zip(sweep.terms, factors, strict=True):
        if factor.cases:
            own = factor.logs.max(axis=0)
            has_overflowed = (own == -np.inf) & (not term.may_be_zero(chunk))
            numbers = [name for name in term.reads if not chunk.variables[name].states]
            rows = np.flatnonzero((has_overflowed | blurred) & (own < lowest) & bool(numbers))
            lowest[rows] = own[rows]
            found |= dict.fromkeys(rows.tolist(), _too_far(numbers))
    return dict.fromkeys(np.flatnonzero(blurred).tolist(), _too_far([])) | found


def _too_far(names: list[str]) -> str:
    among = f" (see {listed(names)})" * bool(names)
    return f"A number in this row is too far from what the model expects for an accurate answer{among}."


def _zeros(sweep: Sweep, chunk: Chunk) -> list[str]:
    """For impossible rows. Halving finds the first table that makes a row possible, if its unseen cells and those
    of the tables before it are allowed."""
    factors, suspects = [term.factor(chunk) for term in sweep.terms], []
    for at, term in enumerate(sweep.terms):
        if isinstance(term, TableTerm) and term.name in chunk.variables:
            unseen = unseen_cells(chunk.variables[term.name].distribution)
            if unseen.any() and (cells := unseen.take(term.cells(chunk))).any():
                suspects.append((at, term.name, cells))
    low, high = np.zeros(chunk.rows, dtype=np.intp), np.full(chunk.rows, len(suspects))
    while (low < high).any():
        middle, trial = (low + high) // 2, list(factors)
        for rank, (at, _, cells) in enumerate(suspects):
            trial[at] = Factor(np.where(cells & (rank <= middle), 0, factors[at].logs), True)
        is_possible = sweep.totals(trial, chunk.rows).max(axis=0) > -np.inf
        low, high = np.where(is_possible, low, np.minimum(middle + 1, high)), np.where(is_possible, middle, high)
    reasons = [
        f"The values in this row are impossible, because {name} was fitted to data that had no such combination. "
        "Fit with a uniform prior to allow it."
        for _, name, _ in suspects
    ] + [IMPOSSIBLE]
    return [reasons[rank] for rank in low]
