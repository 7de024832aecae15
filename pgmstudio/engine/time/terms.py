"""The factors of a stage's slices. Slices with the same findings share one, so a long sequence needs few."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.kernel import Logs
from pgmstudio.engine.kernel.arithmetic import PLAIN, scale_of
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
FEW_VALUES = 16
"""For no more, preparing a normal law costs more than it saves."""
ALIKE = 3.0
"""Patterns whose largest logarithms lie this close share one scale, which saves a pass over the slices."""


def logs_of(values: Any) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values, dtype=np.float64))


def peak(logs: Floats, axis: Any = None) -> Floats:
    return scale_of(np.maximum.reduce(logs, axis))


def floor_of(logs: Floats) -> float:
    least = logs.min(initial=0)
    return float(least if least > -np.inf else logs.min(where=logs > -np.inf, initial=0))


@dataclass(eq=False)
class Term:
    scope: tuple[Slot, ...]
    logs: Floats
    """Entries by patterns. It is scaled in place on creation, so that no pattern has an entry above 0."""
    codes: Indices | None
    """The pattern of each slice, unless there is only one. The integers may be narrow."""
    atoms: Floats | None = None
    """How often ATOM is in each entry."""

    def __post_init__(self) -> None:
        peaks = peak(self.logs, 0)
        self._peaks = peaks.max(keepdims=True) if len(peaks) > 1 and peaks.max() - peaks.min() < ALIKE else peaks
        self.logs -= self._peaks
        self._only = self.logs[:, 0].view(Logs)

    def log_scale(self, count: int) -> float:
        """What the scaling took from so many slices."""
        if self.codes is None or len(self._peaks) == 1:
            return float(self._peaks[0] * count)
        return float((self._peaks if self.is_in_order else self._peaks.take(self.codes)).sum())

    @property
    def is_in_order(self) -> bool:
        """Whether each slice has a pattern of its own. The codes then count up."""
        return self.codes is not None and len(self.codes) == self.logs.shape[1]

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
    """A place for each distinct row of these columns, and the number of each place's row.

    If all differ, or may, they are numbered in order.
    """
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
    if np.count_nonzero(is_there) == count:
        return (every := np.arange(count)), every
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
        chunks = [slice(start, start + length) for start in range(0, len(times), length)]
        if all(len(each) == 1 for each in course.parent_values(name, times[:2], grid).values()):
            law = course.law(name, step, course.parent_values(name, times[:1], grid) | grid)
            yield from ((chunk, law, True) for chunk in chunks)
            return
        for chunk in chunks:
            known, count = course.parent_values(name, times[chunk], grid), len(times[chunk])
            values = {key: each if len(each) == 1 else each.repeat(cases, axis=0) for key, each in known.items()}
            yield chunk, course.law(name, step, values | {key: np.tile(grid[key], count) for key in grid}), False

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
        columns, span = [] if is_free else self._columns(name, stage), course.span(name, stage)
        columns += [record.forced[span]] if record.forced.any() else []
        for link in course.links(name, stage.start):
            if link.parent not in self._free:
                columns.append(course.records[link.parent].values[course.span(link.parent, stage, link.lag)])
        examples, codes = patterns(columns, stage.stop - stage.start)
        times, cases = stage.start + examples, math.prod(sizes.values())
        limits.require_table(name, cases * (states or 1))
        require_bytes(32 * len(times) * cases * (states if is_free else 1), self._limit)
        logs, atoms = np.zeros((cases * (states if is_free else 1), len(times))), None
        places, is_loose = course.places(name, times), self.is_loose(name, times)
        is_drawn = (~record.forced[span] if is_free else record.informs[span]).take(examples, mode="clip")
        if is_free:  # no finding depends on a loose node, so any distribution will do
            logs[:, is_loose & is_drawn] = -math.log(states)
        used = None if (is_used := is_drawn > is_loose).all() else np.flatnonzero(is_used)
        for chunk, law, is_shared in self.laws(name, times if used is None else times[used]):
            own = chunk if used is None else used[chunk]
            if states:
                rows, shape = law.probabilities, ((1 if is_shared else len(times[own])) * cases, states)
                rows = (rows if rows.shape == shape else np.broadcast_to(rows, shape)).reshape(-1, cases, states)
                if not is_free and is_shared and not record.soft:
                    rows = rows[0].T[record.values[places[own]]]
                elif not is_free:
                    rows = rows @ self.weights(name, times[own])[:, :, None]
                logs[:, own] = logs_of(rows.reshape(len(rows), -1).T)
                continue
            if not (is_shared and chunk.start):
                weigh = _weigher(law, is_shared, cases, len(times))
            densities, extra = weigh(record.values.take(places[own], axis=0))
            if extra is not None:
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


def _weigher(law: Any, is_shared: bool, cases: int, count: int) -> Callable[[Floats], tuple[Floats, Floats | None]]:
    """What gives `_densities` of values. A normal law for many is worked out once, and not again for each slice."""
    if is_shared and count > FEW_VALUES and isinstance(law, Normal):
        heights, atoms = law.log_density(law.mean)
        if not atoms.any():
            whitening = np.linalg.inv(np.linalg.qr(law.root.swapaxes(1, 2), mode="r")).swapaxes(1, 2) * math.sqrt(0.5)
            return partial(_normal_densities, heights[:, None], law.mean[:, :, None], whitening)
    return partial(_densities, law, is_shared, cases)


def _normal_densities(logs: Floats, means: Floats, whitening: Floats, values: Floats) -> tuple[Floats, None]:
    misses = np.subtract(values.T, means, out=np.empty((len(logs), *values.T.shape)))
    with np.errstate(over="ignore"):
        PLAIN.matrix_product(whitening, misses, scores := misses if len(values.T) == 1 else np.empty_like(misses))()
        for squares in np.square(scores, out=scores).swapaxes(0, 1):
            logs = np.subtract(logs, squares, out=squares)
    return logs, None


def _densities(law: Any, is_shared: bool, cases: int, values: Floats) -> tuple[Floats, Floats | None]:
    """Cases by slices; and the atoms beyond those that every possible case has."""
    law = law_rows(law, np.tile(np.arange(cases), len(values))) if is_shared else law
    logs, atoms = (
        np.broadcast_to(each, len(values) * cases).reshape(-1, cases).T
        for each in law.log_density(values.repeat(cases, axis=0))
    )
    if not atoms.any():
        return logs, None
    is_possible = logs > -np.inf
    extra = np.where(is_possible, atoms - atoms.min(axis=0, where=is_possible, initial=atoms.max()), 0.0)
    return logs, extra if extra.any() else None
