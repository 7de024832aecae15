"""Summing over nested plates from the inside out, and handing the posteriors back in.

A stage sums out the connected unknowns of one level, for all its instances at once. What is left is a message
about unknowns further out. Those of the instances that lie in one outer instance are multiplied.
"""

import math
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.kernel import Plan, Problem
from pgmstudio.engine.kernel.batch import Batch
from pgmstudio.engine.plates.cases import cases_of
from pgmstudio.engine.plates.factors import MOST_AXES, Slot, Term, Unknown
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import NoExactAnswer, TooLarge, listed
from pgmstudio.model.walks import closure

WORTH_A_SEARCH = 1e8
"""Nanoseconds, as in a plan's cost."""
Owners = Callable[[frozenset[str], frozenset[str]], Indices]


class Coded(NamedTuple):
    """A posterior over a term's slots, laid out as its factor is."""

    logs: Floats
    codes: Indices

    def rows(self, chosen: Indices | slice = slice(None)) -> Floats:
        """Of probabilities. What is possible stays above zero, even if no float is small enough for it."""
        codes = self.codes[chosen]
        logs = self.logs if len(codes) > self.logs.shape[1] else self.logs.take(codes, axis=1)
        weights = np.exp(logs)
        weights = np.where(logs > -np.inf, np.maximum(weights / weights.sum(axis=0), math.ulp(0)), 0.0)
        return np.ascontiguousarray(weights.T).take(codes, axis=0) if logs is self.logs else weights.T


@lru_cache(maxsize=256)
def _plan(problem: Problem) -> Plan:
    try:
        plan = Plan(problem)
    except TooLarge:
        raise TooLarge("its discrete nodes are too densely connected") from None
    if plan.cost > WORTH_A_SEARCH:
        plan.improve(1)
    return plan


class Stage:
    def __init__(self, terms: list[Term], limit: int) -> None:
        self.terms, self.count, self._limit = terms, len(terms[0].codes), limit
        self.inner = list(dict.fromkeys(s.unknown for term in terms for s in term.slots if s.unknown in term.own))
        self.outer: list[Slot] = []
        numbers = {unknown: number for number, unknown in enumerate(self.inner)}
        self._scopes = tuple(
            tuple(numbers[s.unknown] if s.unknown in term.own else self._number(s) for s in term.slots)
            for term in terms
        )
        self._sizes = tuple(each.size for each in (*self.inner, *(slot.unknown for slot in self.outer)))
        self._keep = tuple(range(len(self.inner), len(self._sizes)))
        self.cases = cases_of(((term.codes, term.logs.shape[1]) for term in terms), self.count)
        self.message: Term | None = None
        self.driver: Slot | None = None
        """The outer slot that settles which instances the others are about."""

    def _number(self, slot: Slot) -> int:
        for number, other in enumerate(self.outer):
            if other.unknown is slot.unknown and np.array_equal(other.at, slot.at):
                return len(self.inner) + number
        self.outer.append(slot)
        return len(self.inner) + len(self.outer) - 1

    def _batches(self, rows: Indices, keep: tuple[int, ...], held: int) -> Iterator[tuple[slice, Batch]]:
        """The caller holds so many entries for each row."""
        plan = _plan(Problem(self._scopes, self._sizes, keep=keep))
        entries = sum(plan.schedule.entries)
        if (
            max(map(len, plan.schedule.axes)) > MOST_AXES
            or 2 * plan.schedule.memory + 32 * held * len(rows) > self._limit
            or held * len(rows) > limits.BATCH_ENTRIES
            or entries * (len(rows) - 1) > 10 * limits.BATCH_ENTRIES
        ):
            names = list(dict.fromkeys(slot.unknown.name for term in self.terms for slot in term.slots))
            raise TooLarge(f"summing over {listed(names, 3)} would need too much memory or time")
        for start in range(0, len(rows), step := Batch.chunk_size(plan)):
            part = slice(start, start + step)
            logs = [t.logs if t.logs.shape[1] == 1 else t.logs.take(t.codes[rows[part]], axis=1) for t in self.terms]
            yield part, Batch(plan, logs)

    def totals(self, also: Unknown | None = None) -> Floats:
        """For each case the table over the outer slots, and then one inner unknown if that is given."""
        keep = self._keep + (() if also is None else (self.inner.index(also),))
        entries = math.prod(self._sizes[each] for each in keep)
        examples = self.cases.examples
        parts = ((len(examples[part]), batch.totals) for part, batch in self._batches(examples, keep, entries))
        return np.concatenate([np.broadcast_to(totals, (entries, count)) for count, totals in parts], axis=1)

    def lifted(self, owners: Owners) -> list[Slot]:
        """The outer slots for each instance of the driver, which it sets."""
        if len({slot.unknown for slot in self.outer}) < len(self.outer):
            raise _tangle(slot.unknown for slot in self.outer)
        for driver in sorted(self.outer, key=lambda slot: -len(slot.unknown.places)):
            slots = [Slot(slot.unknown, _carried(slot, driver, owners)) for slot in self.outer]
            if all(
                len(new.unknown.places) == 1 or np.array_equal(new.at[driver.at], old.at)
                for new, old in zip(slots, self.outer, strict=True)
            ):
                self.driver = driver
                return slots
        raise _tangle(slot.unknown for slot in self.outer)

    def send(self, logs: Floats, slots: list[Slot]) -> float:
        """Makes the message, and returns the logarithm of the scale that was taken out of it."""
        assert self.driver is not None
        owner, at = self.driver
        if (count := len(owner.places)) == 1:
            sums = (logs * self.cases.sizes).sum(axis=1, keepdims=True)
        else:
            if len(logs) * max(count, self.count) > limits.BATCH_ENTRIES:
                raise TooLarge(f"the messages to {owner.name} would be too large")
            sizes, sums = np.bincount(at, minlength=count), np.zeros((len(logs), count))
            codes = self.cases.codes if (at[1:] >= at[:-1]).all() else self.cases.codes[np.argsort(at, kind="stable")]
            sums[:, sizes > 0] = np.add.reduceat(logs.take(codes, axis=1), (sizes.cumsum() - sizes)[sizes > 0], axis=1)
        scale = np.nan_to_num(sums.max(axis=0), neginf=0)
        self.message = Term(owner.level, slots, sums - scale, np.arange(count))
        return float(scale.sum())

    def posteriors(self, outside: Coded | None, wanted: Collection[Term]) -> dict[Term, Coded]:
        """Given the posterior of the message."""
        leaves = [leaf for leaf, term in enumerate(self.terms) if term in wanted]
        cases, kept, codes = self.cases, np.zeros((1, 1)), self.cases.codes
        if outside is not None and self.driver is not None:
            kept, codes = outside.logs, outside.codes[self.driver.at]
            cases = cases_of([(cases.codes, len(cases.examples)), (codes, kept.shape[1])], self.count)
        parts: dict[int, list[Floats]] = {leaf: [] for leaf in leaves}
        held = sum(len(self.terms[leaf].logs) for leaf in leaves)
        for part, batch in self._batches(cases.examples, self._keep, held):
            rows = cases.examples[part]
            found = batch.posteriors(kept if kept.shape[1] == 1 else kept.take(codes[rows], axis=1), leaves)
            for leaf, logs in found.items():
                parts[leaf].append(np.broadcast_to(logs, (len(logs), len(rows))))
        return {self.terms[leaf]: Coded(np.concatenate(parts[leaf], axis=1), cases.codes) for leaf in leaves}

    def draw(self, rng: np.random.Generator, count: int, states: dict[Unknown, Indices]) -> None:
        """Adds the inner unknowns to `states`, which has the outer ones, in the shape (draws, instances)."""
        states |= {unknown: np.empty((count, self.count), dtype=np.intp) for unknown in self.inner}
        for part, batch in self._batches(np.arange(self.count), self._keep, 1) if self.inner else ():
            kept = {n: states[s.unknown][:, s.at[part]].ravel() for n, s in zip(self._keep, self.outer, strict=True)}
            drawn = batch.sample(rng, np.tile(np.arange(len(range(self.count)[part])), count), kept)
            for number, unknown in enumerate(self.inner):
                states[unknown][:, part] = drawn[number].reshape(count, -1)


def _carried(slot: Slot, driver: Slot, owners: Owners) -> Indices:
    inner, outer = driver.unknown, slot.unknown
    if len(outer.places) == 1 or not outer.plates <= inner.plates or outer.name == inner.name:
        at = np.arange(len(inner.places)) % len(outer.places)
    else:  # an instance with nothing inside it must still agree with the other terms about it
        at = np.searchsorted(outer.places, owners(inner.plates, outer.plates)[inner.places]) % len(outer.places)
    at[driver.at] = slot.at
    return at


def _tangle(unknowns: Iterator[Unknown]) -> NoExactAnswer:
    return NoExactAnswer(f"the instances of {listed(sorted({each.name for each in unknowns}), 3)} do not nest")


def ready_groups(terms: list[Term]) -> Iterator[list[Term]]:
    """The sets of terms that share unknowns of their own level, about which no other level has more to say."""
    awaited = {slot.unknown for term in terms for slot in term.slots if slot.unknown not in term.own}
    neighbours: dict[Term | Unknown, list[Term | Unknown]] = {term: list(term.own) for term in terms}
    for term in terms:
        for unknown in term.own:
            neighbours.setdefault(unknown, []).append(term)
    rank, seen, is_stuck = {term: at for at, term in enumerate(terms)}, set[Term | Unknown](), True
    for term in (term for term in terms if term not in seen):
        seen |= (group := closure(neighbours, [term]))
        if awaited.isdisjoint(group):
            is_stuck = False
            yield sorted((each for each in group if isinstance(each, Term)), key=rank.__getitem__)
    if is_stuck:
        raise _tangle(iter(awaited))
