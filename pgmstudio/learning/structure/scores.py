"""Scores of families, each computed once. With blanks, two families are only ever compared on the same rows."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from pgmstudio.learning.structure.gaussian_scores import GaussianScores
from pgmstudio.learning.structure.sample import Sample
from pgmstudio.learning.structure.table_scores import TableScores
from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.learning import Search

Parents = frozenset[int]
Graph = list[Parents]
"""Each node's parents."""
Move = dict[int, Parents]
"""New parents for some nodes."""

DIGITS = 6
"""Gains are rounded, so that those of equivalent graphs tie exactly."""


class Scores:
    def __init__(self, sample: Sample, settings: Search) -> None:
        self.sample = sample
        # The price of a parameter is that of all rows, or a column with few values would get its arrows cheaply.
        cost = math.log(max(sample.total, 2)) / 2
        self._tables, self._gaussians = TableScores(sample, settings, cost), GaussianScores(sample, cost)
        self._measured = frozenset(sample.columns)
        self._discrete = frozenset(sample.split(sample.columns)[0])
        self._families: dict[tuple[int, Parents, Parents], float] = {}

    def family(self, child: int, parents: Parents, among: Parents = frozenset()) -> float:
        """Over the rows that have values for the family and for `among`."""
        parents = self._scored(child, parents)
        key = (child, parents, (among & self.sample.gappy) - parents - {child})
        if key not in self._families:
            self._families[key] = self._kind(child).family(child, sorted(parents), key[2])
        return self._families[key]

    def additions(self, child: int, parents: Parents, candidates: Flags) -> Floats:
        """For each node, the gain from making it one more parent; -inf unless it is a candidate."""
        gains = np.full(len(candidates), -np.inf)
        if len(nodes := np.flatnonzero(candidates)):
            gains[nodes] = self._kind(child).additions(child, sorted(self._scored(child, parents)), nodes)
        return gains.round(DIGITS)

    def change(self, graph: Sequence[Parents] | Mapping[int, Parents], changes: Mapping[int, Parents]) -> float:
        """The gain from giving some nodes other parents, over the rows in which all concerned have values."""
        among = self.concerned(pair for c, new in changes.items() for pair in ((c, new), (c, graph[c])))
        gains = (self.family(c, new, among) - self.family(c, graph[c], among) for c, new in changes.items())
        return round(sum(gains), DIGITS)

    def concerned(self, families: Iterable[tuple[int, Parents]]) -> Parents:
        """The nodes with gaps in any of these families."""
        if not self.sample.gappy:
            return frozenset()
        return self.sample.gappy & {n for child, parents in families for n in (child, *self._scored(child, parents))}

    def _scored(self, child: int, parents: Parents) -> Parents:
        """The user's own arrows may come from nodes that no score can take in."""
        return parents & (self._discrete if child in self._discrete else self._measured)

    def _kind(self, child: int) -> TableScores | GaussianScores:
        return self._tables if child in self._discrete else self._gaussians
