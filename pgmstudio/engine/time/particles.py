"""The bootstrap particle filter, as several independent runs side by side, and smoothing by backward sampling.

Going back, each path starts from its particle's ancestor and is offered one other particle, which it takes by the
Metropolis rule (Bunch and Godsill's method). That costs no more than filtering, and stays valid where transitions are
deterministic or nodes are static. There it cannot renew the paths, so they are counted, and too few raise Unreliable.
"""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pgmstudio.engine.sampling.estimates import TRUSTED_SIZE
from pgmstudio.engine.time.course import Course, Slot, Stage
from pgmstudio.engine.time.tallies import RUNS, Tally
from pgmstudio.engine.time.terms import logs_of
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import Unreliable
from pgmstudio.model.laws import ATOM, Categorical
from pgmstudio.model.progress import Progress

Cloud = dict[Slot, NDArray[Any]]
"""A value for each particle, or one for all."""
WIDEST_LOG_SPREAD = 2.0


class Generation(NamedTuple):
    cloud: Cloud
    weights: Floats
    ancestors: Indices | None
    """None where there was no resampling."""


def _taken(values: NDArray[Any], chosen: Indices | None) -> NDArray[Any]:
    return values if chosen is None or len(values) == 1 else values.take(chosen, axis=0)


def _log_density(law: Any, value: NDArray[Any]) -> tuple[Floats, Any]:
    if isinstance(law, Categorical):
        return logs_of(law.probabilities[np.arange(len(law.probabilities)), value]), 0
    return law.log_density(value)  # type: ignore[no-any-return]


class Particles:
    def __init__(self, course: Course, members: list[str], count: int, rng: Generator, start: int = 0) -> None:
        self._course, self._members, self._rng, self._start = course, members, rng, start
        self._shape, self.count = (RUNS, count // RUNS), count // RUNS * RUNS
        self._hidden = hidden = [name for name in members if name not in course.full]
        self._stages = course.stages(members, hidden)
        self._reach = max([1, *(lag for stage in self._stages for _, lag in stage.before)])
        lagged = {name for stage in self._stages for name, _ in stage.after}
        self._derived = {n for n in hidden if course.is_formula(n) and n not in lagged and course.variables[n].in_time}
        self._early = [n for n in hidden if not course.variables[n].in_time and n not in course.late]
        self._logs, self.size = np.zeros(RUNS), float(self.count)
        self.tallies: dict[str, Tally] = {}

    def _stage(self, step: int) -> Stage:
        return next(stage for stage in self._stages if step < stage.stop)

    def _recorded(self, name: str, step: int) -> NDArray[Any]:
        at = step if self._course.variables[name].in_time else 0
        return self._course.records[name].values[at : at + 1]

    def _law(self, name: str, step: int, cloud: Cloud) -> Any:
        values = {
            k.key: cloud[k.parent, k.lag] if (k.parent, k.lag) in cloud else self._recorded(k.parent, step - k.lag)
            for k in self._course.links(name, step)
        }
        return self._course.law(name, step, values)

    def _shifted(self, cloud: Cloud, slots: Collection[Slot], chosen: Indices | None = None) -> Cloud:
        variables = self._course.variables
        return {(n, lag + variables[n].in_time): _taken(cloud[n, lag], chosen) for n, lag in slots if (n, lag) in cloud}

    def _resampled(self, weights: Floats) -> Indices:
        """Systematically, each run from its own particles."""
        totals = weights.cumsum(axis=1)
        ends = np.ceil(totals / totals[:, -1:] * self._shape[1] - self._rng.random((RUNS, 1))).astype(np.intp)
        return np.repeat(np.arange(self.count), np.diff(ends, axis=1, prepend=0).ravel())

    def _trust(self, size: float, step: int, cause: str) -> None:
        self.size = min(self.size, size)
        if not size >= TRUSTED_SIZE:
            raise Unreliable(f"At slice {step:,}, {self.count:,} particles are worth only {size:.3g}, because {cause}.")

    def _tally(self, step: int, cloud: Cloud, names: Collection[str], weights: Floats, size: float) -> None:
        for name in names:
            if name in self.tallies:
                place = step if self._course.variables[name].in_time else 0
                worth = self.tallies[name].add(place, cloud[name, 0], weights, size)
                self._trust(worth, step, f"independent runs disagree about {name}")

    def _propose(self, step: int, stage: Stage, cloud: Cloud) -> Floats:
        """Adds a slice to the cloud, and returns the logarithms of its weights."""
        course, logs, atoms = self._course, np.zeros(self.count), np.zeros(self.count)
        for name in stage.nodes:
            variable, record = course.variables[name], course.records[name]
            place = step if variable.in_time else 0
            value = self._recorded(name, step)
            if not record.known[place]:
                value = self._law(name, step, cloud).sample(self._rng, self.count)
                logs += logs_of(record.soft[place])[value] if place in record.soft else 0
                logs += math.log(len(variable.states)) if variable.is_in_field else 0
            elif not record.forced[place] and not variable.is_in_field:
                own, extra = _log_density(law := self._law(name, step, cloud), value)
                self._require_reachable(name, law, own, extra)
                logs, atoms = logs + own, atoms + extra
            cloud[name, 0] = value
        for scope, rows in course.potentials(stage, self._members):
            values = {name: cloud.get((name, 0), self._recorded(name, step)) for name in scope}
            logs += logs_of(rows.ravel()[course.variables.site(scope[-1], scope).rows_of(values)])
        return np.asarray(logs + ATOM * (atoms - atoms.max(where=logs > -np.inf, initial=0)))

    def _require_reachable(self, name: str, law: Any, logs: Floats, atoms: Any) -> None:
        """No draw of a continuous parent hits a value exactly, so cases without noise would seem to be ruled out."""
        course = self._course
        if np.any(atoms) and any(not course.variables[source].states for source in course.sources[name]):
            is_missed = np.isneginf(logs) & (atoms > 0)
            if (is_missed & (law.moments()[0] % 1).any(axis=1)).any() and not ((logs > -np.inf) & (atoms > 0)).any():
                raise Unreliable(f"Particles cannot match the value of {name} where that has no noise of its own.")

    def run(self, wanted: Collection[str], smoothed: bool, first: Mapping[Slot, Any], progress: Progress) -> None:
        """`first` has draws of what the starting slice sees of those before it, where that is not recorded."""
        course, history, stop = self._course, list[Generation](), self._course.steps
        # Static nodes are always tallied: if their particles have collapsed, no answer can be trusted.
        for name in (n for n in self._hidden if n in wanted or (n in self._early and not self._start)):
            variable = course.variables[name]
            self.tallies[name] = Tally(variable, *((self._start, stop) if variable.in_time else (0, 1)))
        cloud, ancestors, logs = dict(first), None, np.full(self._shape, -math.log(self._shape[1]))
        static = [] if smoothed else [(name, 0) for name in self._early]
        for step in range(self._start, stop):
            stage = self._stage(step)
            logs = logs + self._propose(step, stage, cloud).reshape(self._shape)
            if not ((peaks := logs.max(axis=1, keepdims=True)) > -np.inf).all():
                raise Unreliable(
                    f"At slice {step:,} too few particles agreed with the evidence, which is impossible or too rare."
                )
            weights = np.exp(logs - peaks)
            totals = weights.sum(axis=1, keepdims=True)
            weights, logs = weights / totals, logs - peaks - np.log(totals)
            self._logs += (peaks + np.log(totals))[:, 0]
            self._trust(size := RUNS**2 / float((weights**2).sum()), step, "the evidence there is too unlikely")
            if smoothed:
                history.append(Generation(cloud, weights, ancestors))
            else:
                names = [name for name in stage.nodes if name not in self._early] + self._early * (step == stop - 1)
                self._tally(step, cloud, names, weights, size)
            ancestors = self._resampled(weights) if size < self.count / 2 else None
            logs = logs if ancestors is None else np.full(self._shape, -math.log(self._shape[1]))
            cloud = self._shifted(cloud, [*stage.after, *static], ancestors)
            progress((step + 1 - self._start) / (stop - self._start) / (1 + 2 * smoothed))
        if smoothed:
            self._smooth(history, progress)

    def _smooth(self, history: list[Generation], progress: Progress) -> None:
        even, stop = np.full(self._shape, 1 / self._shape[1]), self._course.steps
        chosen, future, sizes = self._resampled(history[-1].weights), list[Cloud](), dict[int, float]()
        for step in range(stop - 1, self._start - 1, -1):
            generation = history.pop()
            chosen = self._renewed(step, generation, chosen, future) if future else chosen
            sizes[step] = self.count**2 / float((np.bincount(chosen) ** 2).sum())
            self._trust(
                sizes[step], step, "the paths have merged, as static nodes and transitions without noise make them"
            )
            future.insert(0, {(n, 0): _taken(generation.cloud[n, 0], chosen) for n in self._stage(step).nodes})
            while len(future) > (self._reach if step > self._start else 0):
                done = step + len(future) - 1
                self._tally(done, future.pop(), self._stage(done).nodes, even, sizes.pop(done))
            chosen = chosen if generation.ancestors is None else generation.ancestors[chosen]
            progress(1 - 2 / 3 * (step - self._start) / (stop - self._start))

    def _renewed(self, step: int, generation: Generation, chosen: Indices, future: list[Cloud]) -> Indices:
        offered = self._rng.permuted(self._resampled(generation.weights).reshape(self._shape), axis=1).ravel()
        for name, lag in self._stage(step).after:
            if not self._course.variables[name].in_time and len(values := generation.cloud[name, lag]) > 1:
                offered = np.where(
                    (values[offered] == values[chosen]).reshape(self.count, -1).all(axis=1), offered, chosen
                )
        (old, _), (new, derived) = (self._fit(step, generation.cloud, each, future) for each in (chosen, offered))
        with np.errstate(invalid="ignore"):
            is_taken = new - old > -self._rng.standard_exponential(self.count)
        for (ahead, name), values in derived.items():
            future[ahead][name, 0] = np.where(is_taken[:, None], values, future[ahead][name, 0])
        return np.where(is_taken, offered, chosen)

    def _fit(
        self, step: int, cloud: Cloud, chosen: Indices, future: list[Cloud]
    ) -> tuple[Floats, dict[tuple[int, str], Floats]]:
        """How well these particles lead to the paths' later values. Formulas within a slice are worked out afresh."""
        course, logs, derived = self._course, np.zeros(self.count), {}
        cloud = self._shifted(cloud, self._stage(step).after, chosen)
        for ahead, values in enumerate(future):
            stage, cloud = self._stage(now := step + 1 + ahead), cloud | values
            for name in stage.nodes:
                links = (link for link in course.links(name, now) if link.parent not in course.full)
                is_forced = course.records[name].forced[now if course.variables[name].in_time else 0]
                if not is_forced and any(link.lag > ahead or link.parent in self._derived for link in links):
                    law = self._law(name, now, cloud)
                    if name in self._derived:
                        cloud[name, 0] = derived[ahead, name] = law.value
                    else:
                        own, atoms = _log_density(law, cloud[name, 0])
                        logs += own + ATOM * atoms
            cloud = self._shifted(cloud, stage.after)
        return logs, derived

    def log_total(self) -> float:
        if (spread := float(self._logs.std(ddof=1))) > WIDEST_LOG_SPREAD:
            raise Unreliable(f"The particle filter's runs differ by {spread:.3g} in log P(evidence). Use more samples.")
        return float(np.logaddexp.reduce(self._logs)) - math.log(RUNS)
