"""Exact answers where all that is hidden, and that findings depend on, is discrete."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np
from numpy.random import Generator

from pgmstudio.engine.marginals import Belief
from pgmstudio.engine.mixtures import Mixtures, Part
from pgmstudio.engine.time import blockwise
from pgmstudio.engine.time.course import Course, Slot
from pgmstudio.engine.time.slices import Slices, Stepwise, normalised
from pgmstudio.engine.time.terms import Term, Terms, logs_of
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import NoExactAnswer
from pgmstudio.model.laws import ATOM, Point
from pgmstudio.model.walks import closure

CHUNK = 2**20


class Messages:
    """The forward pass over one independent group of nodes, and what follows from it.

    With `maximised`, it takes maxima: over the nodes that have children, and over these.
    """

    def __init__(
        self, course: Course, members: list[str], limit: int, maximised: Collection[str] | None = None
    ) -> None:
        self._course, variables = course, course.variables
        needed = {*(s for name in members for s in course.sources[name]), *(maximised or ())}
        needed |= {name for name in members if variables[name].is_in_field}
        self.free = {name for name in members if name in needed and variables[name].states} - course.full
        self._terms = Terms(course, self.free, limit)
        self.loose, self.sure_steps = self._loose(members)
        """The nodes that depend on an unknown continuous value, and the first slice that has such a value."""
        self._stages = [
            Slices(course, stage, self._terms.of(stage, members), limit, maximised is not None)
            for stage in course.stages(members, self.free)
        ]
        self._chains = [blockwise.Blockwise(s) if blockwise.suits(s) else Stepwise(s) for s in self._stages]
        self._beliefs: dict[tuple[int, bool], Floats] = {}
        self._end, scales = np.zeros(1), []
        for slices, chain in zip(self._stages, self._chains, strict=True):
            self._end, scale = chain.forward(self._end)
            scales += [scale, *(term.log_scale(slices.count) for term in slices.terms)]
        self.log_weight = math.fsum(scales) + float(
            (np.logaddexp if maximised is None else np.maximum).reduce(self._end)
        )

    def _loose(self, members: list[str]) -> tuple[set[str], int]:
        course, found = self._course, set[str]()
        unknown = {s for name in members for s in course.sources[name] if s not in self.free}
        if not unknown:
            return found, course.steps
        children = {name: [child for child in members if name in course.sources[child]] for name in members}
        for name in members:
            record = course.records[name]
            is_loose = (
                np.concatenate([self._terms.is_loose(name, span) for span in course.spans(name)]) & ~record.forced
            )
            if is_loose.any():
                below, first = (
                    closure(children, [name]) if name in self.free else {name},
                    course.times(name)[is_loose][0],
                )
                later = (course.records[each].informs[course.times(each) >= first] for each in below)
                if (is_loose & record.informs).any() or (name in self.free and any(map(np.any, later))):
                    source = next(each for each in course.sources[name] if each in unknown)
                    raise NoExactAnswer(
                        f"There is no exact answer, because {name} depends on {source}, which is continuous and not "
                        "always observed, and the model is not linear-Gaussian."
                    )
                found |= below
        return found, min(int(course.times(name)[~course.records[name].known][0]) for name in unknown)

    @cached_property
    def _smoothing(self) -> None:
        message = np.zeros(len(self._end))
        for chain in reversed(self._chains):
            message = chain.backward(message)

    def log_total(self) -> float:
        atoms = 0.0
        for number, slices in enumerate(self._stages):
            for term in slices.terms:
                if term.atoms is not None:
                    codes = np.zeros(slices.count, dtype=np.intp) if term.codes is None else term.codes
                    places = np.flatnonzero(term.atoms.max(axis=0)[codes])
                    atoms += (self._joint(number, term.scope, places, True) * term.atoms.T[codes[places]]).sum()
        return self.log_weight - ATOM * round(atoms)

    def _interfaces(self, number: int, smoothed: bool, room: Floats | None = None) -> Floats:
        """The posterior after each slice of a stage. If it is new, it is made in `room`."""
        if (number, smoothed) not in self._beliefs:
            if smoothed:
                self._smoothing  # noqa: B018
            slices = self._stages[number]
            room = np.empty((slices.count, slices.size(slices.stage.after))) if room is None else room
            self._chains[number].beliefs(smoothed, room)
            self._beliefs[number, smoothed] = room
        return self._beliefs[number, smoothed]

    def _joint(self, number: int, scope: Sequence[Slot], places: Indices, smoothed: bool) -> Floats:
        """A row for each of these rising places of a stage."""
        slices, chain, stage = self._stages[number], self._chains[number], self._stages[number].stage
        if not scope or not len(places):
            return np.ones((len(places), slices.size(scope)))
        if set(scope) <= set(stage.after):
            rows = self._interfaces(number, smoothed)
            rows = rows if len(places) == slices.count else rows[places]
            if list(scope) == stage.after:
                return rows
            states = slices.states(stage.after, np.arange(rows.shape[1]))
            cells = slices.cells(scope, states)
            if slices.size(scope) <= 64:
                summed = rows @ (cells[:, None] == np.arange(slices.size(scope))).astype(np.float64)
            else:
                summed = rows[:, np.argsort(cells)].reshape(len(rows), slices.size(scope), -1).sum(axis=2)
            return np.asarray(summed / summed.sum(axis=1, keepdims=True))
        if smoothed:
            self._smoothing  # noqa: B018
        found = []
        for part in self._chunks(slices, places):
            messages = [(stage.before, chain.pasts(part)), *([(stage.after, chain.futures(part))] if smoothed else [])]
            found.append(
                normalised(slices.product(self._among(slices, part, messages), scope, np.arange(len(part))), 0).T
            )
        return np.concatenate(found)

    @staticmethod
    def _chunks(slices: Slices, places: Indices) -> list[Indices]:
        length = max(1, CHUNK // max(slices.size(slices.stage.before), slices.size(slices.stage.after)))
        return [places[start : start + length] for start in range(0, len(places), length)]

    @staticmethod
    def _among(slices: Slices, places: Indices, messages: list[tuple[list[Slot], Floats]]) -> list[Term]:
        """The terms of these places alone, and messages into them."""
        own = np.arange(len(places))
        terms = [t if t.codes is None else Term(t.scope, t.at(places), own) for t in slices.terms]
        return terms + [Term(tuple(scope), logs, own) for scope, logs in messages]

    def belief(self, name: str, smoothed: bool) -> Belief:
        """Of a loose node, only in the sure slices."""
        course, variable, record = self._course, self._course.variables[name], self._course.records[name]
        stop, parts = self.sure_steps if name in self.loose else course.steps, []
        rows = np.empty((min(stop, len(record.known)), len(variable.states)))
        done = 0
        for number, slices in enumerate(self._stages):
            stage = slices.stage
            if name not in stage.nodes or stage.start >= stop:
                continue
            count = min(stop, stage.stop) - stage.start
            room, done = rows[done : done + count], done + count
            if stage.after == [(name, 0)] and count == slices.count:  # a long copy would cost a tenth of the time
                room[:] = self._interfaces(number, smoothed, room)
                continue
            places = np.arange(count)
            if name in self.free:
                room[:] = self._joint(number, [(name, 0)], places, smoothed)
                continue
            own = course.places(name, stage.start + places)
            gaps, known = places[~record.known[own]], own[record.known[own]]
            cases = self._joint(number, list(self._terms.parents(name, stage.start)), gaps, smoothed)
            if variable.states:
                room[:] = self._terms.weights(name, stage.start + places)
            else:
                parts.append(Part.single(known, Point(record.values[known])))
            for chunk, law, is_shared in self._terms.laws(name, stage.start + gaps):
                if variable.states:
                    room[gaps[chunk]] = _mixed(cases[chunk], law.probabilities, is_shared, room[gaps[chunk]])
                else:
                    parts.append(Part(own[gaps[chunk]], law, cases[chunk], is_shared))
        return rows[:done] if variable.states else Mixtures(parts, variable.domain.length)

    def interface(self, step: int, rng: Generator, count: int) -> dict[Slot, Indices]:
        """Draws of what a slice sees of those before it, given their evidence."""
        number = next(at for at, slices in enumerate(self._stages) if step < slices.stage.stop)
        slices = self._stages[number]
        weights = normalised(self._chains[number].pasts(np.array([step - slices.stage.start]))[:, 0], 0)
        return slices.states(slices.stage.before, rng.choice(len(weights), count, p=weights))

    def path(self) -> dict[str, Indices]:
        """After a pass of maxima: the best states of the free nodes."""
        end, found = int(self._end.argmax()), {name: list[Indices]() for name in self.free}
        for slices, chain in zip(self._stages[::-1], self._chains[::-1], strict=True):
            cells, stage = chain.path(end), slices.stage
            end, states = int(cells[0]), slices.states(stage.after, cells[1:])
            inner = [(name, 0) for name in stage.nodes if name in self.free and (name, 0) not in states]
            states |= {slot: np.empty(slices.count, dtype=np.intp) for slot in inner}
            for part in self._chunks(slices, np.arange(slices.count if inner else 0)):
                sides = ((stage.before, cells[part]), (stage.after, cells[part + 1]))
                messages = [(slots, logs_of(np.arange(slices.size(slots))[:, None] == at)) for slots, at in sides]
                for chunk, batch in slices.batches(self._among(slices, part, messages), [], np.arange(len(part))):
                    best = batch.sample(None, np.arange(len(part[chunk])), {})
                    for slot in inner:
                        states[slot][part[chunk]] = best[slices.number[slot]]
            for name in self.free.intersection(stage.nodes):
                found[name].append(states[name, 0])
        return {name: np.concatenate(parts[::-1]) for name, parts in found.items()}


def _mixed(cases: Floats, probabilities: Floats, is_shared: bool, weights: Floats) -> Floats:
    """A childless node's posterior from that of its parents, which already reflects the weights of its own finding."""
    count, width = cases.shape
    tables = np.broadcast_to(probabilities, ((1 if is_shared else count) * width, weights.shape[1]))
    if is_shared and (weights == 1).all():
        return cases @ tables
    tables = tables.reshape(-1, width, weights.shape[1]) * (weights / weights.max(axis=1, keepdims=True))[:, None]
    totals = tables.sum(axis=2, keepdims=True)
    return np.asarray(np.einsum("nk,nks->ns", cases, tables / np.where(totals > 0, totals, 1)))
