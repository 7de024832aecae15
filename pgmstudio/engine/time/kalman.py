"""The Kalman filter and smoother. A long stage is cut into blocks, which advance at once.

Each block is first summed up as a function of its unknown start, which gives all the starts. They are only trusted if
each block then ends where the next one begins.
"""

import math
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from pgmstudio.engine.memory import require_bytes
from pgmstudio.engine.mixtures import Mixtures, Part
from pgmstudio.engine.time import roots
from pgmstudio.engine.time.course import Course
from pgmstudio.engine.time.linear import System
from pgmstudio.engine.time.slices import impossible_at
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import NoExactAnswer, TooLarge
from pgmstudio.model.laws import Normal, Point

STEP_ENTRIES = 2**18
REPAIRS = 3
NUDGE, MOST_MOVED = 1e-13, 1e-8
"""Findings changed by the first share, some 500 times their rounding, may move the state by the second."""
State = tuple[Floats, Floats]


class _Run:
    """One stage. Its arrays are steps by rows by columns by blocks; the rows are the shown nodes', then the last u."""

    def __init__(self, system: System, start: State, nudge: float) -> None:
        self.system, self._nudge, count = system, nudge, system.stage.stop - system.stage.start
        blocks = min(
            int(2 * count**0.5), count // 16, STEP_ENTRIES // ((system.height + system.before) * system.width + 1)
        )
        self.is_ever_certain = False
        """Whether some part of the state has no spread in some slice."""
        if blocks < 4 or not self._filter(start, count, blocks):
            self._filter(start, count, 1)
        logs = _flat(self._logs, count)
        self.log_density = float(logs.sum())
        self.impossible = int(logs.argmin()) if logs.min() == -math.inf else None

    @property
    def states(self) -> Floats:
        """The filtered means, up to where the findings are impossible."""
        return _flat(self._states, self.system.stage.stop - self.system.stage.start)[: self.impossible]

    def _findings(self, times: Indices) -> Floats:
        seen = self.system.findings(times)
        return seen * (1 + self._nudge * np.sin(times**2.0 + np.arange(len(seen))[:, None])) if self._nudge else seen

    def _filter(self, start: State, count: int, blocks: int) -> bool:
        system, length = self.system, -(-count // blocks)
        blocks = -(-count // length)
        self._last = count - (blocks - 1) * length
        self._times = system.stage.start + np.arange(length * blocks).clip(max=count - 1).reshape(blocks, length).T
        sizes = [*system.shown.values(), system.before]
        self._means = [np.empty((length, size, 1, blocks)) for size in sizes]
        self._loadings = [np.empty((length, size, system.after, blocks)) for size in sizes]
        self._noises = [np.empty((length, size, size, blocks)) for size in sizes]
        self._logs, self._states = np.empty((length, blocks)), np.empty((length, system.after, blocks))
        mean, root = self._starts(start) if blocks > 1 else start
        for _ in range(1 + REPAIRS):
            ends = self._sweep(mean, root)
            if blocks == 1:
                return True
            slack = 1e-9 * roots.norms(root)[:, None] + 1e-300
            pairs = zip((mean, root), ends, (slack + 1e-12 * abs(mean), slack), strict=True)
            if all((abs(own[..., 1:] - end[..., :-1]) <= most[..., 1:]).all() for own, end, most in pairs):
                return True
            mean[..., 1:], root[..., 1:] = (each[..., :-1] for each in ends)
        return False

    def _sweep(self, mean: Floats, root: Floats) -> State:
        system, size = self.system, self.system.after
        for j, times in enumerate(self._times):
            step = roots.advance(mean, root, system.matrices(times), self._findings(times), size, looks_back=True)
            mean, root, self._logs[j], at = step.means[:size], step.loadings[:size], step.log_density, size
            self._states[j] = mean[:, 0]
            self.is_ever_certain = self.is_ever_certain or not root.diagonal().all()
            for means, loadings, noises in zip(self._means, self._loadings, self._noises, strict=True):
                rows = slice(at, at := at + means.shape[1])
                means[j], loadings[j], noises[j] = (
                    step.means[rows],
                    step.loadings[rows],
                    roots.square(step.residuals[rows]),
                )
            if j == self._last - 1:
                self.end = mean[..., -1:].copy(), root[..., -1:].copy()
        if self._last < len(self._times):  # steps past the end pass everything back unchanged
            self._means[-1][self._last :, ..., -1] = self._noises[-1][self._last :, ..., -1] = 0
            self._loadings[-1][self._last :, ..., -1] = np.eye(size)
        return mean, root

    def _starts(self, start: State) -> State:
        system, size, blocks = self.system, self.system.after, self._times.shape[1]
        mean, root = np.eye(size, 1 + size, 1)[:, :, None].repeat(blocks, axis=2), np.zeros((size, size, blocks))
        surprises = [np.zeros((size, 1 + size, blocks))]
        for times in self._times:
            seen = self._findings(times)
            step = roots.advance(mean, root, system.matrices(times)[: len(seen) + size], seen, size)
            mean, root = step.means, step.loadings
            surprises.append(step.surprises.copy())
        # All that a block's findings say of its start, as so many findings of 0 with standard noise.
        stack = np.roll(np.concatenate(surprises), -1, 1).transpose(2, 0, 1)
        told = np.roll(np.asarray(np.linalg.qr(stack, "r"))[:, :size], 1, 2)
        summary = np.zeros((2 * size, 1 + 3 * size, blocks))
        summary[:size, : 1 + size], summary[size:, : 1 + size] = told.transpose(1, 2, 0), mean
        summary[:size, 1 + size : 1 + 2 * size], summary[size:, 1 + 2 * size :] = np.eye(size)[:, :, None], root
        found = [start]
        for block in range(blocks - 1):
            step = roots.advance(*found[-1], summary[..., block, None], np.zeros((size, 1)), size)
            found.append((step.means, step.loadings))
        return np.concatenate([each[0] for each in found], axis=2), np.concatenate([each[1] for each in found], axis=2)

    def _back(self, j: int, mean: Floats, covariance: Floats, row: int = -1) -> State:
        loadings = self._loadings[row][j]
        return self._means[row][j] + roots.times(loadings, mean), self._noises[row][j] + roots.spread(
            loadings, covariance
        )

    def smooth(self, end: State) -> State:
        """From the posterior of u after the stage to that before it."""
        (length, blocks), size = self._times.shape, self.system.after
        found = [end]
        if blocks > 1:
            own, weights = (np.zeros((size, 1, blocks)), np.zeros((size, size, blocks))), np.eye(size)[:, :, None]
            for j in reversed(range(length)):
                own, weights = self._back(j, *own), roots.times(self._loadings[-1][j], weights)
            for block in range(blocks - 1, 0, -1):
                mean, noise, part = (each[..., block, None] for each in (*own, weights))
                found.append((mean + roots.times(part, found[-1][0]), noise + roots.spread(part, found[-1][1])))
        state = tuple(np.concatenate([each[side] for each in found[::-1]], axis=2) for side in (0, 1))
        self._smoothed = [
            (np.empty_like(m), np.empty_like(n)) for m, n in zip(self._means[:-1], self._noises, strict=False)
        ]
        for j in reversed(range(length)):
            for row, (means, covariances) in enumerate(self._smoothed):
                means[j], covariances[j] = self._back(j, state[0], state[1], row)
            state = self._back(j, state[0], state[1])
        return state[0][..., :1], state[1][..., :1]

    def fill(self, name: str, smoothed: bool, mean: Floats, root: Floats) -> None:
        """Writes a node's law in each slice, a few blocks at a time, so that no temporary is as large as the answer."""
        row, (length, blocks) = list(self.system.shown).index(name), self._times.shape
        means, noises = self._smoothed[row] if smoothed else (self._means[row], self._noises[row])
        group = max(16, STEP_ENTRIES // noises[..., 0].size)
        for first in range(0, blocks, group):
            own, places = np.s_[..., first : first + group], slice(first * length, (first + group) * length)
            covariances, loadings = noises[own], self._loadings[row][own]
            if not smoothed:
                covariances = covariances + np.einsum("tijb,tkjb->tikb", loadings, loadings)
            count = len(mean[places])
            mean[places] = _flat(means[own], count)[:, :, 0]
            root[places] = np.moveaxis(roots.cholesky(np.moveaxis(_flat(covariances, count), 0, -1)), -1, 0)


def _flat(array: Floats, count: int) -> Floats:
    """With slices as the first axis."""
    return np.moveaxis(array, -1, 0).reshape(len(array) * array.shape[-1], *array.shape[1:-1])[:count]


def _runs(systems: list[System], nudge: float = 0) -> Iterator[_Run]:
    state: State = np.empty((0, 1, 1)), np.empty((0, 0, 1))
    for system in systems:
        yield (run := _Run(system, state, nudge))
        state = run.end


def _is_stable(runs: list[_Run]) -> bool:
    """What is certain is never corrected by later findings, so rounding in it may grow from slice to slice."""
    if not any(run.is_ever_certain for run in runs):
        return True
    size, most = 0.0, MOST_MOVED if runs[-1].impossible is None else MOST_MOVED / 100  # a small miss is enough for that
    for run, nudged in zip(runs, _runs([run.system for run in runs], NUDGE), strict=True):
        ours = run.states
        theirs = _flat(nudged._states, len(ours))
        sizes = np.fmax.accumulate(abs(ours).max(axis=1, initial=size))
        if (abs(ours - theirs) > most * sizes[:, None]).any():
            return False
        size = sizes.max(initial=size)
    return True


class Kalman:
    """The filter over one independent group of linear nodes, and what follows from it."""

    def __init__(self, course: Course, members: list[str], wanted: Collection[str], limit: int) -> None:
        self._course, hidden = course, set(members) - course.full
        systems = [System(course, stage, hidden.intersection(wanted)) for stage in course.stages(members, hidden)]
        floats = (
            (s.stage.stop - s.stage.start)
            * (2 + s.after + sum(n * (3 * n + s.after + 3) for n in (*s.shown.values(), s.before)))
            for s in systems
        )
        require_bytes(8 * sum(floats), limit)
        self._runs: list[_Run] = []
        with np.errstate(all="ignore"):
            for run in _runs(systems):
                self._runs.append(run)
                if run.impossible is not None:
                    break
            if not _is_stable(self._runs):
                raise NoExactAnswer(
                    f"There is no accurate answer for {min(hidden)}: findings without noise fix the state in slice "
                    "after slice, and their rounding grows. Give the observed nodes a small variance."
                )
        if run.impossible is not None:
            raise impossible_at(run.system.stage.start + run.impossible)
        self._require_finite(members[0], np.array(self.log_total()))

    @staticmethod
    def _require_finite(name: str, *arrays: Floats) -> None:
        if not all(np.isfinite(each).all() for each in arrays):
            raise TooLarge(f"{name} grows past the largest number that can be held. Ask for fewer steps.")

    def log_total(self) -> float:
        return math.fsum(run.log_density for run in self._runs)

    @cached_property
    def _smoothing(self) -> None:
        size = self._runs[-1].system.after
        state = np.zeros((size, 1, 1)), np.eye(size)[:, :, None]
        for run in reversed(self._runs):
            state = run.smooth(state)

    def belief(self, name: str, smoothed: bool) -> Mixtures:
        record, size, at = self._course.records[name], self._course.variables[name].domain.length, 0
        mean, root = np.empty((len(record.known), size)), np.empty((len(record.known), size, size))
        with np.errstate(all="ignore"):
            if smoothed:
                self._smoothing  # noqa: B018
            for run in (each for each in self._runs if name in each.system.shown):
                places = slice(at, at := at + run.system.stage.stop - run.system.stage.start)
                run.fill(name, smoothed, mean[places], root[places])
        self._require_finite(name, mean, root)
        gaps, known = np.flatnonzero(~record.known), np.flatnonzero(record.known)
        law = Normal(mean[gaps], root[gaps]) if len(known) else Normal(mean, root)
        return Mixtures([Part.single(gaps, law), Part.single(known, Point(record.values[known]))], mean.shape[1])
