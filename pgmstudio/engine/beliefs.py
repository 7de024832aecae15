"""What the bars show of a posterior, in a form that is quick to send between processes."""

from collections.abc import Iterator, Mapping
from copy import copy
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from pgmstudio.engine.decisions.advice import Advice, Option
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.posterior import Marginal
from pgmstudio.engine.summaries import BINS, Summary
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import PGMError


def _summary(marginal: Marginal) -> Summary:
    """The bins of a few certain amounts, such as a utility's, run from the least to the greatest."""
    summary, mixture = Summary.of(marginal), marginal.mixture
    if not summary.edges or not marginal.exact or 2 * np.count_nonzero(summary.masses) > len(summary.masses):
        return summary
    means, spreads = mixture.law.moments()
    is_possible = mixture.weights > 0
    values = np.broadcast_to(means[:, 0], len(is_possible))[is_possible]
    if spreads.any() or np.ptp(values) <= 1e-9 * abs(values[0]):
        return summary
    masses, edges = np.histogram(values, BINS, weights=mixture.weights[is_possible])
    return summary._replace(edges=edges.tolist(), masses=masses.tolist())


class Beliefs(Mapping[str, Floats]):
    """The discrete nodes' marginals, in one array, which is quick to send; and summaries of the continuous ones."""

    def __init__(
        self, posterior: Mapping[str, Any] | PGMError | None = None, places: Mapping[str, int] | None = None
    ) -> None:
        """Of a node that repeats, it has the instance at one of `places`."""
        marginals = dict(posterior) if isinstance(posterior, Mapping) else {}
        for name, place in (places or {}).items():
            if isinstance(whole := marginals.pop(name, None), Marginals) and 0 <= place < len(whole):
                marginals[name] = whole.at(place)
        discrete = {name: each.probabilities for name, each in marginals.items() if each.states}
        ends = accumulate(map(len, discrete.values()), initial=0)
        self._cells = dict(zip(discrete, pairwise(ends), strict=True))
        self._values = np.concatenate([[], *discrete.values()])
        self.summaries = {name: _summary(each) for name, each in marginals.items() if not each.states}
        self.errors = {name: each.error.tolist() for name, each in marginals.items() if each.error is not None}
        """The standard errors of those that were sampled."""
        self.advice: Advice | None = None
        """Of an influence diagram. The marginals are then those under the best policies."""
        self.unsolved: PGMError | None = None
        """Why an influence diagram has none."""

    def renamed(self, sources: Mapping[str, str]) -> "Beliefs":
        """Only these nodes, each with the numbers of its source. The options of every decision stay."""

        def taken(found: Mapping[str, Any]) -> dict[str, Any]:
            return {name: found[source] for name, source in sources.items() if source in found}

        made = copy(self)
        made._cells, made.summaries, made.errors = taken(self._cells), taken(self.summaries), taken(self.errors)
        if self.advice is not None:
            made.advice = self.advice._replace(options={**self.advice.options, **taken(self.advice.options)})
        return made

    def options(self, name: str) -> list[Option] | None:
        return self.advice.options.get(name) if self.advice else None

    def __getitem__(self, name: str) -> Floats:
        return self._values[slice(*self._cells[name])]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def __bool__(self) -> bool:
        return bool(self._cells or self.summaries)
