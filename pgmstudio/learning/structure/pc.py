"""PC-stable (Colombo and Maathuis): remove each link that some set separates, then direct what can be directed."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations

import numpy as np

from pgmstudio.learning.structure.outcome import Outcome
from pgmstudio.learning.structure.patterns import Arrow, Pattern, arrows_of
from pgmstudio.learning.structure.rules import Rules
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.arrays import Flags
from pgmstudio.model.progress import Progress

Given = tuple[int, ...]
Test = Callable[[int, int, Given], Outcome]
Collider = tuple[int, int, int]

MOST_SETS = 36
"""Of one size above 1, at one end of a link."""
LARGEST_SET_AT_HUBS = 6
_LARGEST_AFTER_SCORES = 2
"""Links that a score has chosen need less testing."""


class PC:
    def __init__(self, test: Test, rules: Rules, alpha: float, within: Graph | None = None) -> None:
        """It starts from every link that is allowed, or only from those of the graph `within`."""
        self.test, self.rules, self.alpha = cache(test), rules, alpha
        self.fixed = arrows_of(rules.fixed)
        self._kept = {_link(*arrow) for arrow in self.fixed}
        arrows = np.argwhere(rules.allowed).tolist() if within is None else arrows_of(within)
        self.links = self._kept | {_link(*arrow) for arrow in arrows}
        self._largest_at_hubs = LARGEST_SET_AT_HUBS if within is None else _LARGEST_AFTER_SCORES
        self._separators: dict[Arrow, list[Given]] = {}
        self._weakest: dict[Arrow, float] = {}

    def run(self, progress: Progress) -> Graph:
        self.thin(progress)
        graph, rules = self._directed().extension(), self.rules
        for node, parents in enumerate(graph):
            free = sorted(parents - rules.fixed[node], key=lambda each: -self._weakest.get(_link(each, node), 0))
            graph[node] -= set(free[max(0, rules.most_parents - len(rules.fixed[node])) :])
        return graph

    def borne_out(self, progress: Progress) -> Pattern:
        """After `thin`, the directions that no test speaks against, as in conservative PC (Ramsey and others).

        The ban on continuous parents of discrete nodes plays no part.
        """
        pattern, neighbours = self._known(self.rules.known), self._neighbours()
        triples, sure, possible = list(self._triples(neighbours)), [], set()
        for done, (link, middle) in enumerate(triples):
            progress(done / len(triples))
            separators = self._all_separators(link, middle, neighbours)
            holds_middle, arms = {middle in given for given in separators}, [(end, middle) for end in link]
            if False in holds_middle and all(pattern.can_direct(*arm) for arm in arms):
                possible.update(arms)
            if holds_middle == {False}:
                sure.append((link, middle))
            elif holds_middle != {True}:
                pattern.doubt(*link)
        for arm in possible:
            if arm[::-1] in possible:
                pattern.doubt(*arm)
        for link, middle in sure:
            if not pattern.collide(*link, middle):
                pattern.doubt(*link)
        pattern.propagate()
        return pattern

    def _all_separators(self, link: Arrow, middle: int, neighbours: list[set[int]]) -> list[Given]:
        """The smallest ones, those a node larger, and the smallest with the middle node put in or taken out."""
        smallest = self._separators_of(link, neighbours)
        sets = [set(given) ^ {middle} for given in smallest]
        sets += map(set, self._sets(neighbours, link, len(smallest[0]) + 1) if smallest else ())
        return [*smallest, *(tuple(each) for each in sets if self._best_p(link, [each]) > self.alpha)]

    def _triples(self, neighbours: list[set[int]]) -> Iterator[tuple[Arrow, int]]:
        """Each pair without a link, with each node that is linked to both."""
        for middle in np.flatnonzero(self.rules.is_measured).tolist():
            yield from (
                (link, middle) for link in combinations(sorted(neighbours[middle]), 2) if link not in self.links
            )

    def _neighbours(self) -> list[set[int]]:
        measured = set(np.flatnonzero(self.rules.is_measured).tolist())
        return [each & measured for each in Pattern(len(self.rules.fixed), self.links).adjacent]

    def thin(self, progress: Progress) -> None:
        """The neighbours are frozen for each size of set, and every set is tried, so no order matters."""
        size, pending = 0, sorted(self.links - self._kept)
        while pending:
            neighbours, undecided = self._neighbours(), []
            for done, link in enumerate(pending):
                progress(1 - 0.6**size * (1 - 0.4 * done / len(pending)))
                outcomes = {given: self.test(*link, given) for given in self._sets(neighbours, link, size)}
                told = {given: each.p for given, each in outcomes.items() if each.p is not None}
                separators = [given for given, p in told.items() if p > self.alpha]
                if separators or not (told or size):
                    self._separators[link] = separators
                    self.links.remove(link)
                elif told:  # otherwise larger sets would have too few rows as well
                    effect = min(abs(outcomes[given].effect) for given in told)
                    self._weakest[link] = min(effect, self._weakest.get(link, effect))
                    undecided.append(link)
            size, pending = size + 1, undecided

    def _sets(self, neighbours: list[set[int]], link: Arrow, size: int) -> Iterator[Given]:
        """Around a hub they would be too many, so only the neighbours most tied to both ends are combined."""
        for end in link:
            others = sorted(neighbours[end].difference(link)) if size else []
            count = len(others)
            while size > 1 and math.comb(count, size) > MOST_SETS:
                count -= 1
            if count < len(others):
                if size > self._largest_at_hubs:
                    continue
                others.sort(key=lambda other: -min(abs(self.test(*_link(each, other), ()).effect) for each in link))
            yield from combinations(sorted(others[:count]), size)

    def _colliders(self) -> list[Collider]:
        """The clearest first. A middle node is one if the ends look more independent without it than with it."""
        neighbours, found = self._neighbours(), []
        for link, middle in self._triples(neighbours):
            separators = self._separators_of(link, neighbours)
            apart = self._best_p(link, [set(given) - {middle} for given in separators])
            joined = self._best_p(link, [{*given, middle} for given in separators])
            if apart > max(joined, self.alpha) and joined >= 0:
                found.append((joined, -apart, (link[0], middle, link[1])))
        return [collider for *_, collider in sorted(found)]

    def _separators_of(self, link: Arrow, neighbours: list[set[int]]) -> list[Given]:
        """A pair that the constraints keep apart has not been tested yet."""
        size = 0
        while link not in self._separators:
            told = {given: self._best_p(link, [set(given)]) for given in self._sets(neighbours, link, size)}
            if (best := max(told.values(), default=-1)) < 0 or best > self.alpha:
                self._separators[link] = [given for given, p in told.items() if p > self.alpha]
            size += 1
        return self._separators[link]

    def _best_p(self, link: Arrow, sets: list[set[int]]) -> float:
        """-1 if no test can tell."""
        values = (self.test(*link, tuple(sorted(given))).p for given in sets)
        return max((p for p in values if p is not None), default=-1.0)

    def _known(self, allowed: Flags) -> Pattern:
        pattern = Pattern(len(allowed), self.links)
        for arrow in self.fixed:
            pattern.direct(*arrow)
        for link in sorted(self.links - self._kept, key=lambda link: (-self._weakest[link], link)):
            for parent, child in (link, link[::-1]):
                if not allowed[parent, child]:
                    (pattern.direct if pattern.can_direct(parent, child) else pattern.unlink)(parent, child)
        return pattern

    def _directed(self) -> Pattern:
        """Knowledge first, then each collider that agrees with all before it, then Meek's rules."""
        pattern = self._known(self.rules.allowed)
        for a, middle, b in self._colliders():
            pattern.collide(a, b, middle)
        pattern.propagate()
        return pattern


def _link(a: int, b: int) -> Arrow:
    return (a, b) if a < b else (b, a)
