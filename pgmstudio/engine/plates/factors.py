"""Factors with a batch axis, and how a node's distribution becomes one."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.plates.cases import Column, cases_of
from pgmstudio.engine.plates.data import Block, Data
from pgmstudio.engine.rounding import require_sharp
from pgmstudio.model import limits
from pgmstudio.model.arrays import Flags, Floats, Indices, Values
from pgmstudio.model.distributions.base import Law
from pgmstudio.model.errors import NoExactAnswer, TooLarge
from pgmstudio.model.laws import Categorical
from pgmstudio.model.links import Link

MOST_AXES = 30
CHUNK_ENTRIES = 2**17


@dataclass(frozen=True, eq=False)
class Unknown:
    """Some places of a discrete node, or of a total. Unknowns of one level have the same instances."""

    name: str
    plates: frozenset[str]
    places: Indices
    size: int
    level: Hashable


class Slot(NamedTuple):
    """For each row of a term, which instance of the unknown it is about."""

    unknown: Unknown
    at: Indices


@dataclass(eq=False)
class Term:
    level: Hashable
    slots: list[Slot]
    logs: Floats
    """In the shape (combinations of the slots' states, cases)."""
    codes: Indices
    """For each row, its case."""
    block: Block | None = None
    """The places that it stands for, unless it is a message."""
    own: set[Unknown] = field(init=False)
    """The unknowns that have an instance for each row."""

    def __post_init__(self) -> None:
        alike = (slot for slot in self.slots if slot.unknown.level == self.level)
        self.own = {unknown for unknown, at in alike if np.array_equal(at, np.arange(len(unknown.places)))}


class Family:
    """Some places of a node with their parents. The slots are the latent parents, then the node if it is latent."""

    def __init__(
        self,
        data: Data,
        block: Block,
        certain: Values,
        unknowns: Mapping[str, list[Unknown]],
        totals: Mapping[str, Unknown],
    ) -> None:
        self._data, self.block, self.slots = data, block, list[Slot]()
        self._links = sorted(data.links(block), key=lambda link: bool(link.index))
        self._first = {link: data.places(block, link) for link in self._links}
        self._sources = {k: data.seen(block.name, k, certain[k.parent])[0] for k in self._links if k.parent in certain}
        self._spans: dict[Link, range] = {}
        """For a latent parent its slots: one, or one for each candidate of a latent index."""
        for link in (link for link in self._links if link not in self._sources):
            start, choices = len(self.slots), [totals[link.key]] if link.aggregate else unknowns[link.parent]
            self.slots += [_slot(choices, places) for places in self._candidates(link)]
            self._spans[link] = range(start, len(self.slots))
        self._parents = [slot.unknown.size for slot in self.slots]
        self.width = math.prod(self._parents)
        """How many combinations of states the latent parents have."""
        if block.name in unknowns:
            self.slots.append(_slot(unknowns[block.name], block.rows))
        self._entries = math.prod(slot.unknown.size for slot in self.slots)
        if len(self.slots) > MOST_AXES or self._entries > limits.TABLE_ENTRIES:
            raise TooLarge(f"the table of {block.name} would be too large")

    def _candidates(self, link: Link) -> Iterator[Indices]:
        sizes = {k: len(self._data.variables[k.parent].states) for k in link.index if k not in self._sources}
        if math.prod(sizes.values()) > MOST_AXES:
            raise TooLarge(f"{self.block.name} picks among too many instances of {link.parent}")
        known = {k.key: self._sources[k][self._first[k]] for k in link.index if k in self._sources}
        for states in product(*map(range, sizes.values())):
            pickers = known | {k.key: np.array([state]) for k, state in zip(sizes, states, strict=True)}
            yield self._data.picked(self.block.name, link, self._first[link], pickers)

    def values(self, rows: Indices) -> dict[str, NDArray[Any]]:
        """The parents, for these rows in turn and within each for every combination of the latent ones."""
        grid = np.unravel_index(np.arange(self.width), self._parents) if self._parents else ()
        states, found = [np.tile(each, len(rows)) for each in grid], dict[str, NDArray[Any]]()
        for link in self._links:
            if link in self._sources:
                source = self._sources[link]
                found[link.key] = source if len(source) == 1 else source.take(self.places(link, rows, found), axis=0)
                continue
            choice: Any = 0
            for picker in (each for each in link.index if each not in self._sources):
                choice = choice * len(self._data.variables[picker.parent].states) + found[picker.key]
            candidates = [states[at] for at in self._spans[link]]
            found[link.key] = np.choose(choice, candidates) if link.index else candidates[0]
            if link.aggregate not in (None, "any"):
                found[link.key] = found[link.key][:, None] / self._divisors(link, rows)
        return found

    def places(self, link: Link, rows: Indices, values: Values) -> Indices:
        """Of a parent, laid out as `values` is."""
        return self._data.picked(self.block.name, link, self._first[link][rows].repeat(self.width), values)

    def _divisors(self, link: Link, rows: Indices) -> Floats:
        if link.aggregate != "mean":
            return np.ones((1, 1))
        data, shared = self._data, self._data.shared(self.block.name, link)
        sizes = np.bincount(data.owners(data.variables[link.parent].plates, shared), None, len(data.instances(shared)))
        return np.asarray(sizes.clip(min=1)[self._first[link][rows]].repeat(self.width)[:, None], dtype=np.float64)

    def law(self, rows: Indices) -> Law:
        return self._data.law(self.block, self.values(rows))

    def _columns(self, muted: Flags) -> Iterator[Column]:
        """All that the factor of a row depends on."""
        variable, series = self._data.variables[self.block.name], self._data.findings[self.block.name]
        if not variable.states and not muted.all():
            yield self.block.rows, len(self.block.rows)
        if self.block.name in self._data.certain and variable.states:
            yield series.values[self.block.rows], len(variable.states)
        yield muted, 1 + bool(muted.any())
        for link, first in self._first.items():
            if link in self._sources and self._sources[link].ndim == 1 and not link.index:
                yield self._sources[link][first], len(link.domain(self._data.variables[link.parent].domain).states)
            elif link in self._sources or link.aggregate == "mean":
                yield first, int(first.max()) + 1

    def term(self, level: Hashable, muted: Flags) -> Term:
        cases = cases_of(self._columns(muted), len(muted))
        if len(cases.examples) * self._entries > limits.BATCH_ENTRIES:
            raise TooLarge(f"the tables of the instances of {self.block.name} would be too large")
        logs, live = np.zeros((self._entries, len(cases.examples))), np.flatnonzero(~muted[cases.examples])
        for start in range(0, len(live), step := max(1, CHUNK_ENTRIES // self._entries)):
            chosen = live[start : start + step]
            logs[:, chosen] = self._logs(cases.examples[chosen]).reshape(len(chosen), -1).T
        return Term(level, self.slots, logs, cases.codes, self.block)

    def _logs(self, rows: Indices) -> Floats:
        law, name, count = self.law(rows), self.block.name, len(rows) * self.width
        own = self._data.findings[name].values[self.block.rows[rows]].repeat(self.width, axis=0)
        if isinstance(law, Categorical):
            table = np.broadcast_to(law.probabilities, (count, law.probabilities.shape[1]))
            with np.errstate(divide="ignore"):
                return np.log(table[np.arange(count), own] if name in self._data.certain else table)
        logs, atoms = law.log_density(own)
        if self.width > 1 and np.ptp(atoms):
            raise NoExactAnswer(f"{name} has a density in some cases and a certain value in others")
        require_sharp(np.broadcast_to(logs, count).reshape(len(rows), -1).T, name)
        return np.broadcast_to(logs, count)


def _slot(choices: list[Unknown], places: Indices) -> Slot:
    if len(choices) == 1:
        return Slot(choices[0], places)
    for unknown in choices:
        at = np.searchsorted(unknown.places, places).clip(max=len(unknown.places) - 1)
        if unknown.places[at[0]] == places[0] and np.array_equal(unknown.places[at], places):
            return Slot(unknown, at)
    raise NoExactAnswer(f"the instances of {choices[0].name} are picked across plates")
