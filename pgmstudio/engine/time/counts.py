"""Smoothed posteriors over whole families, for each slice or summed over many: the E-step of Baum-Welch."""

from collections.abc import Iterator, Sequence

import numpy as np

from pgmstudio.engine.time.blockwise import Blockwise
from pgmstudio.engine.time.course import Slot
from pgmstudio.engine.time.discrete import CHUNK, Messages
from pgmstudio.model.arrays import Floats, Indices

MOST_KINDS = 256
"""Of slices, for each of which the transitions are summed by a matrix product of its own."""


class Counts(Messages):
    """The `times` must rise, and lie in the last stage."""

    def joints(self, scope: Sequence[Slot], times: Indices) -> Floats:
        """A row for each of these slices."""
        return self._joint(len(self._stages) - 1, scope, times - self._stages[-1].stage.start, True)

    def summed(self, scope: Sequence[Slot], times: Indices, kinds: Indices, count: int) -> Floats:
        """The sum of those rows, for each of `count` kinds of slice."""
        size = self._stages[-1].size(scope)
        found, rest = np.zeros((count, size)), np.ones(len(times), dtype=np.bool_)
        for kind, at, sums in self._transitions(scope, times, kinds) if count <= MOST_KINDS else ():
            found[kind], rest[at] = sums, False
        times, kinds, length = times[rest], kinds[rest], max(1, CHUNK // size)
        for part in (slice(start, start + length) for start in range(0, len(times), length)):
            cells = kinds[part, None] * size + np.arange(size)
            found += np.bincount(cells.ravel(), self.joints(scope, times[part]).ravel(), found.size).reshape(count, -1)
        return found

    def _transitions(
        self, scope: Sequence[Slot], times: Indices, kinds: Indices
    ) -> Iterator[tuple[int, Indices, Floats]]:
        """Where the scope spans the interface, without forming a matrix for each slice."""
        slices, chain, stage = self._stages[-1], self._chains[-1], self._stages[-1].stage
        spans = set(scope) <= {*stage.before, *stage.after} and not set(scope) <= set(stage.after)
        if not (spans and isinstance(chain, Blockwise)):
            return
        self._smoothing  # noqa: B018
        grid = np.indices([slices.size(stage.after)] * 2).reshape(2, -1)
        cells = slices.cells(scope, slices.states(stage.before, grid[0]) | slices.states(stage.after, grid[1]))
        for kind in np.unique(kinds).tolist():
            at = np.flatnonzero(kinds == kind)
            if (pairs := chain.pairs(times[at] - stage.start, MOST_KINDS)) is not None:
                yield kind, at, np.bincount(cells, pairs.ravel(), slices.size(scope)).astype(np.float64)
