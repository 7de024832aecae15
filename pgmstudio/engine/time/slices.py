"""The sums and maxima within the slices of a stage, all of which the kernel does."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pgmstudio.engine import exact, memory
from pgmstudio.engine.kernel import Logs, Machine, Plan, Problem
from pgmstudio.engine.kernel.batch import Batch
from pgmstudio.engine.time.course import Course, Slot, Stage
from pgmstudio.engine.time.terms import Term, floor_of, logs_of, patterns, peak
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import ImpossibleEvidence

SAFE_FLOOR = -650
"""If the least entries of all factors multiply to more than e to this, nothing can underflow."""


def impossible_at(step: int) -> ImpossibleEvidence:
    error = ImpossibleEvidence(f"The evidence is impossible from slice {step:,} on.")
    error.step = step
    return error


class Slices:
    """Places count from the start of the stage."""

    def __init__(self, course: Course, stage: Stage, terms: list[Term], limit: int, is_maximum: bool) -> None:
        self.stage, self.terms, self.limit, self.is_maximum = stage, terms, limit, is_maximum
        self.count = stage.stop - stage.start
        slots = dict.fromkeys([*stage.before, *stage.after, *(slot for term in terms for slot in term.scope)])
        self.sizes = {slot: len(course.variables[slot[0]].states) for slot in slots}
        self.number = {slot: number for number, slot in enumerate(slots)}

    def size(self, slots: Sequence[Slot]) -> int:
        return math.prod(self.sizes[slot] for slot in slots)

    def states(self, slots: Sequence[Slot], cells: Indices) -> dict[Slot, Indices]:
        """Of each slot, at these cells of a table over all of them."""
        if len(slots) < 2:
            return dict.fromkeys(slots, cells)
        return dict(zip(slots, np.unravel_index(cells, [self.sizes[slot] for slot in slots]), strict=True))

    def cells(self, slots: Sequence[Slot], states: Mapping[Slot, Any]) -> Any:
        return np.ravel_multi_index([states[s] for s in slots], [self.sizes[s] for s in slots]) if slots else 0

    def plan(self, scopes: Sequence[Sequence[Slot]], keep: Sequence[Slot]) -> tuple[Plan, list[Floats]]:
        """And the factors of ones that must follow, for kept variables that no scope has."""
        absent = [slot for slot in keep if not any(slot in scope for scope in scopes)]
        *numbered, kept = (tuple(self.number[s] for s in each) for each in (*scopes, *([s] for s in absent), keep))
        problem = Problem(tuple(numbered), tuple(self.sizes.values()), keep=kept, is_maximum=self.is_maximum)
        with memory.lock:
            return exact.finished_plan(problem, self.limit), [np.zeros((self.sizes[slot], 1)) for slot in absent]

    def batches(self, terms: Sequence[Term], keep: Sequence[Slot], places: Indices) -> Iterator[tuple[slice, Batch]]:
        plan, ones = self.plan([term.scope for term in terms], keep)
        length = Batch.chunk_size(plan)
        for chunk in (slice(start, start + length) for start in range(0, len(places), length)):
            yield chunk, Batch(plan, [*(term.at(places[chunk]) for term in terms), *ones])

    def product(self, terms: Sequence[Term], keep: Sequence[Slot], places: Indices) -> Floats:
        """Entries by places."""
        memory.require_bytes(24 * self.size(keep) * len(places), self.limit)
        found = np.empty((self.size(keep), len(places)))
        for chunk, batch in self.batches(terms, keep, places):
            found[:, chunk] = batch.totals
        return found

    def patterns(self, terms: Sequence[Term]) -> tuple[Indices, Indices | None]:
        varying = [term for term in terms if term.codes is not None]
        if len(varying) == 1:
            return varying[0].examples, varying[0].codes
        return patterns([term.codes for term in varying], self.count)  # type: ignore[misc]


class Stepwise:
    """Messages passed one slice at a time, without ever forming a matrix over the interface. All are logarithms."""

    def __init__(self, slices: Slices) -> None:
        self._slices, stage = slices, slices.stage
        memory.require_bytes(40 * slices.count * max(map(slices.size, (stage.before, stage.after))), slices.limit)
        self._floor = sum(term.floor for term in slices.terms)
        self._forward: list[Floats] = []
        self._backward: list[Floats] = []

    def _machine(self, messages: list[list[Slot]], keep: list[Slot]) -> tuple[Machine, list[Floats]]:
        plan, ones = self._slices.plan([*messages, *(term.scope for term in self._slices.terms)], keep)
        return memory.machine(plan, self._slices.limit), [each.view(Logs) for each in ones]

    def _factors(self, place: int, *messages: Floats) -> list[Floats]:
        return [*(each.view(Logs) for each in messages), *(term.column(place) for term in self._slices.terms)]

    def _passed(self, machine: Machine, factors: list[Floats]) -> tuple[Floats, float]:
        if self._slices.is_maximum:
            logs = machine.maximise(factors, {})[1]
        elif self._floor + floor_of(np.asarray(factors[0])) < SAFE_FLOOR:
            logs = machine.logarithms(factors, {})
        else:
            total, values = machine.run(factors, {})
            return logs_of(values), total
        return logs - peak(logs), float(logs.max())

    def forward(self, start: Floats) -> tuple[Floats, float]:
        """The last message, and the logarithm of what it was divided by."""
        slices, stage, scales, self._forward = self._slices, self._slices.stage, [], [start]
        with memory.lock:
            machine, ones = self._machine([stage.before], stage.after)
            for place in range(slices.count):
                message, scale = self._passed(machine, self._factors(place, self._forward[-1]) + ones)
                if scale == -math.inf:
                    raise impossible_at(stage.start + place)
                self._forward.append(message)
                scales.append(scale)
        return self._forward[-1], math.fsum(scales)

    def backward(self, end: Floats) -> Floats:
        stage, found = self._slices.stage, [end]
        if not stage.before:  # as in the first slice: there is nothing to pass back
            self._backward = found * self._slices.count
            return np.zeros(1)
        with memory.lock:
            machine, ones = self._machine([stage.after], stage.before)
            for place in reversed(range(self._slices.count)):
                found.append(self._passed(machine, self._factors(place, found[-1]) + ones)[0])
        self._backward = found[-2::-1]
        return found[-1]

    def pasts(self, places: Indices) -> Floats:
        """The messages into these slices, entries by places."""
        return np.array([self._forward[place] for place in places.tolist()]).T

    def futures(self, places: Indices) -> Floats:
        """The messages back into them."""
        return np.array([self._backward[place] for place in places.tolist()]).T

    def beliefs(self, smoothed: bool, out: Floats) -> None:
        """Over the interface after each slice, a row for each."""
        logs = np.array(self._forward[1:])
        out[:] = normalised(logs + np.array(self._backward) if smoothed else logs, 1)

    def path(self, end: int) -> Indices:
        """The best states of the interface, before the first slice and after each."""
        slices, stage, found = self._slices, self._slices.stage, [end]
        with memory.lock:
            machine, _ = self._machine([stage.before, stage.after], [])
            for place in reversed(range(slices.count)):
                only = logs_of(np.arange(slices.size(stage.after)) == found[-1])
                machine.maximise(self._factors(place, self._forward[place], only), {})
                states = machine.best_states()
                found.append(slices.cells(stage.before, {slot: states[slices.number[slot]] for slot in stage.before}))
        return np.array(found[::-1])


def normalised(logs: Floats, axis: int) -> Floats:
    """What is possible stays above zero, even if no float is small enough for it."""
    with np.errstate(under="ignore"):
        values = np.exp(logs - logs.max(axis=axis, keepdims=True))
        values /= values.sum(axis=axis, keepdims=True)
    return np.asarray(np.maximum(values, math.ulp(0), out=values, where=logs > -np.inf))
