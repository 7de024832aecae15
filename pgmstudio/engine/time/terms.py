"""The factors of a stage's slices. Slices with the same findings share one, so a long sequence needs few."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.kernel import Logs
from pgmstudio.engine.memory import require_bytes
from pgmstudio.engine.mixtures import law_rows
from pgmstudio.engine.rounding import require_sharp
from pgmstudio.engine.time.course import Course, Slot, Stage
from pgmstudio.model import limits
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.domains import combinations
from pgmstudio.model.laws import ATOM, Normal
from pgmstudio.model.links import Link

CHUNK = 2**17
ALIKE = 3.0
"""Patterns whose largest logarithms lie this close share one scale, which saves a pass over the slices."""


def logs_of(values: Any) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values, dtype=np.float64))


def peak(logs: Floats, axis: Any = None) -> Floats:
    """The largest, or 0 where all are impossible."""
    largest = np.maximum.reduce(logs, axis)
    return np.where(largest > -np.inf, largest, 0.0)


def floor_of(logs: Floats) -> float:
    least = logs.min(initial=0)
    return float(least if least > -np.inf else logs.min(where=logs > -np.inf, initial=0))


@dataclass
class Term:
    scope: tuple[Slot, ...]
    logs: Floats
    """Entries by patterns. It is scaled on creation, so that no pattern has an entry above 0."""
    codes: Indices | None
    """The pattern of each slice, unless there is only one. The integers may be narrow."""
    atoms: Floats | None = None
    """How often ATOM is in each entry."""

    def __post_init__(self) -> None:
        peaks = peak(self.logs, 0)
        self._peaks = peaks.max(keepdims=True) if len(peaks) > 1 and peaks.max() - peaks.min() < ALIKE else peaks
        self.logs = self.logs - self._peaks if self._peaks.any() else self.logs
        self._only = self.logs[:, 0].view(Logs)

    def log_scale(self, count: int) -> float:
        """What the scaling took from so many slices."""
        if self.codes is None or len(self._peaks) == 1:
            return float(self._peaks[0] * count)
        return float(self._peaks.take(self.codes).sum())

    @cached_property
    def floor(self) -> float:
        return floor_of(self.logs)

    @cached_property
    def examples(self) -> Indices:
        """A place for each pattern."""
        assert self.codes is not None
        return _examples(self.codes, self.logs.shape[1])

    def at(self, places: Indices) -> Floats:
        return self.logs if self.codes is None else self.logs.take(self.codes[places], axis=1)

    def column(self, place: int) -> Floats:
        return self._only if self.codes is None else self.logs[:, self.codes[place]].view(Logs)


def patterns(columns: Sequence[NDArray[Any]], count: int) -> tuple[Indices, Indices | None]:
    """A place for each distinct row of these columns, and the number of each place's row."""
    codes: Any = None
    size = 1
    for column in (each for each in columns if len(each) > 1):
        if column.dtype.kind == "f":
            return (every := np.arange(count)), every
        if (width := int(column.max()) - (low := int(column.min())) + 1) > 1:
            own = np.subtract(column, low, dtype=np.intp) if low or column.dtype.kind == "b" else column
            codes, size = own if codes is None else np.multiply(codes, width, dtype=np.intp) + own, size * width
        if size > 4 * count:
            distinct, codes = np.unique(codes, return_inverse=True)
            size = len(distinct)
    if codes is None:
        return np.zeros(1, dtype=np.intp), None
    examples = _examples(codes, size)
    is_there = examples >= 0
    return examples[is_there], codes if is_there.all() else (is_there.cumsum() - 1)[codes]


def _examples(codes: Indices, size: int) -> Indices:
    """For each code a place that has it, or -1. The first few places often have them all."""
    examples = np.full(size, -1)
    for part in (codes[: 50 * size], codes):
        examples[part] = np.arange(len(part))
        if examples.min() >= 0:
            break
    return examples


class Terms:
    """`free` nodes are variables of the kernel. The others enter by the likelihood of their findings."""

    def __init__(self, course: Course, free: Collection[str], limit: int) -> None:
        self._course, self._free, self._limit = course, free, limit

    def of(self, stage: Stage, members: list[str]) -> list[Term]:
        course, found = self._course, []
        for name in stage.nodes:
            is_directed = not course.variables[name].is_in_field and name not in course.cut
            if is_directed and (name in self._free or name in course.informed):
                found.append(self._distribution(name, stage))
            if name in self._free and (course.records[name].soft or course.records[name].known.any()):
                found.append(self._findings(name, stage))
        return found + [self._potential(stage, *each) for each in course.potentials(stage, members)]

    def parents(self, name: str, step: int) -> dict[Slot, int]:
        """The free ones, with their sizes."""
        links = (link for link in self._course.links(name, step) if link.parent in self._free)
        return {(link.parent, link.lag): len(self._course.variables[link.parent].states) for link in links}

    def laws(self, name: str, times: Indices) -> Iterator[tuple[slice, Any, bool]]:
        """In chunks of these slices, the laws for each slice and each case of the free parents.

        The flag says that the slices share their laws, which are then given once.
        """
        if not len(times):
            return
        course, step = self._course, int(times[0])
        sizes = {Link(*slot).key: size for slot, size in self.parents(name, step).items()}
        variable, cases = course.variables[name], math.prod(sizes.values())
        width = cases * (len(variable.states) or variable.domain.length**2)
        limits.require_table(name, width)
        grid, length = combinations(sizes), max(1, CHUNK // width)
        for chunk in (slice(start, start + length) for start in range(0, len(times), length)):
            known = {key: each for key, each in course.parent_values(name, times[chunk]).items() if key not in grid}
            count = max(map(len, known.values()), default=1)
            values = {key: each if len(each) == 1 else each.repeat(cases, axis=0) for key, each in known.items()}
            yield chunk, course.law(name, step, values | {key: np.tile(grid[key], count) for key in grid}), count == 1

    def _columns(self, name: str, stage: Stage) -> list[NDArray[Any]]:
        record = self._course.records[name]
        span = self._course.span(name, stage)
        if not record.soft:
            return [record.values[span]]
        kinds, numbers = np.zeros(len(record.known), dtype=np.intp), dict[int, int]()
        kinds[list(record.soft)] = [numbers.setdefault(id(each), len(numbers) + 1) for each in record.soft.values()]
        return [record.values[span], kinds[span]]

    def weights(self, name: str, times: Indices) -> Floats:
        """A discrete node's findings, as a row for each of these slices."""
        record, places = self._course.records[name], self._course.places(name, times)
        states = np.arange(len(self._course.variables[name].states))
        rows = np.asarray((record.values[places, None] == states) | ~record.known[places, None], dtype=np.float64)
        for row in np.flatnonzero(np.isin(places, list(record.soft))) if record.soft else ():
            rows[row] = record.soft[places[row]]
        return rows

    def _findings(self, name: str, stage: Stage) -> Term:
        examples, codes = patterns(self._columns(name, stage), stage.stop - stage.start)
        return Term(((name, 0),), logs_of(self.weights(name, stage.start + examples).T), codes)

    def is_loose(self, name: str, times: Indices) -> Flags:
        """Where a continuous parent is unknown."""
        course, found = self._course, np.zeros(len(times), dtype=np.bool_)
        for link in course.links(name, int(times[0])):
            if link.parent not in course.full and link.parent not in self._free:
                found |= ~course.records[link.parent].known[course.places(link.parent, times, link.lag)]
        return found

    def _distribution(self, name: str, stage: Stage) -> Term:
        course, is_free, record = self._course, name in self._free, self._course.records[name]
        sizes, states = self.parents(name, stage.start), len(course.variables[name].states)
        columns = [] if is_free else self._columns(name, stage)
        columns += [record.forced[course.span(name, stage)]] if record.forced.any() else []
        for link in course.links(name, stage.start):
            if link.parent not in self._free:
                columns.append(course.records[link.parent].values[course.span(link.parent, stage, link.lag)])
        examples, codes = patterns(columns, stage.stop - stage.start)
        times, cases = stage.start + examples, math.prod(sizes.values())
        limits.require_table(name, cases * (states or 1))
        require_bytes(32 * len(times) * cases * (states if is_free else 1), self._limit)
        logs, atoms = np.zeros((cases * (states if is_free else 1), len(times))), None
        places, is_loose = course.places(name, times), self.is_loose(name, times)
        if is_free:  # no finding depends on a loose node, so any distribution will do
            logs[:, is_loose & ~record.forced[places]] = -math.log(states)
        used = np.flatnonzero((~record.forced[places] if is_free else record.informs[places]) & ~is_loose)
        for chunk, law, is_shared in self.laws(name, times[used]):
            own, count = (chunk if len(used) == len(times) else used[chunk]), len(used[chunk])
            if states:
                rows, shape = law.probabilities, ((1 if is_shared else count) * cases, states)
                rows = (rows if rows.shape == shape else np.broadcast_to(rows, shape)).reshape(-1, cases, states)
                if not is_free and is_shared and not record.soft:
                    rows = rows[0].T[record.values[places[own]]]
                elif not is_free:
                    rows = rows @ self.weights(name, times[own])[:, :, None]
                logs[:, own] = logs_of(rows.reshape(len(rows), -1).T)
                continue
            densities, extra = _densities(law, is_shared, record.values.take(places[own], axis=0), cases)
            if extra.any():
                atoms = np.zeros_like(logs) if atoms is None else atoms
                atoms[:, own], densities = extra, densities + ATOM * extra
            logs[:, own] = densities
            require_sharp(densities, name)
        return Term((*sizes, *[(name, 0)] * is_free), logs, codes, atoms)

    def _potential(self, stage: Stage, scope: tuple[str, ...], rows: Floats) -> Term:
        course = self._course
        known = {n: course.records[n].values[course.span(n, stage)] for n in scope if n not in self._free}
        examples, codes = patterns(list(known.values()), stage.stop - stage.start)
        sizes = {name: len(course.variables[name].states) for name in scope}
        grid = combinations({name: sizes[name] for name in scope if name in self._free})
        cells = tuple(grid[n][:, None] if n in grid else known[n][examples % len(known[n])][None] for n in scope)
        return Term(
            tuple((n, 0) for n in scope if n in grid), logs_of(rows.reshape(list(sizes.values()))[cells]), codes
        )


def _densities(law: Any, is_shared: bool, values: Floats, cases: int) -> tuple[Floats, Floats]:
    """Cases by slices; and the atoms beyond those that every possible case has."""
    if is_shared and isinstance(law, Normal):
        heights, atoms = law.log_density(law.mean)
        if not atoms.any():  # each case is worked out once, and not again for each slice
            whitening = np.linalg.inv(np.linalg.qr(law.root.swapaxes(1, 2), mode="r")) * math.sqrt(0.5)
            with np.errstate(over="ignore"):
                scores = np.einsum("cij,cin->cjn", whitening, np.ascontiguousarray(values.T) - law.mean[:, :, None])
                np.subtract(heights[:, None], logs := np.einsum("cjn,cjn->cn", scores, scores), out=logs)
            return np.broadcast_to(logs, (cases, len(values))), np.zeros(1)
    law = law_rows(law, np.tile(np.arange(cases), len(values))) if is_shared else law
    logs, atoms = (
        np.broadcast_to(each, len(values) * cases).reshape(-1, cases).T
        for each in law.log_density(values.repeat(cases, axis=0))
    )
    if not atoms.any():
        return logs, np.zeros(1)
    is_possible = logs > -np.inf
    return logs, np.where(is_possible, atoms - atoms.min(axis=0, where=is_possible, initial=atoms.max()), 0.0)
