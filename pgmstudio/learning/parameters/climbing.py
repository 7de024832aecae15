"""EM from one start. Without gaps, its first M-step is the answer."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from pgmstudio.learning.parameters.cases import Cases, Place
from pgmstudio.learning.parameters.observations import Expected, Observations, Step
from pgmstudio.learning.parameters.targets import Target, with_forms
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.learning import Fitting
from pgmstudio.model.progress import Progress

Stop = Literal["complete data", "converged", "iteration limit", "rounding"]


class Run(NamedTuple):
    """The traces begin with the start. The objective is the log-likelihood plus the log prior, and never falls."""

    log_likelihoods: tuple[float, ...]
    objectives: tuple[float, ...]
    stopped: Stop

    @property
    def iterations(self) -> int:
        return len(self.objectives) - 1


class Point(NamedTuple):
    """A distribution for each target, and what the data say under them."""

    forms: Sequence[Distribution]
    cases: list[Cases]
    log_likelihood: float
    objective: float


class Climber:
    def __init__(self, data: Observations, targets: list[Target], settings: Fitting) -> None:
        self.data, self.targets, self._settings = data, targets, settings
        gapped = set(data.open)
        self._is_open = [any(name in gapped for name, _ in target.places) for target in targets]
        self.moves = [is_open or t.estimator.is_iterative for is_open, t in zip(self._is_open, targets, strict=True)]
        """For each target, whether it takes part in the iterations."""
        self._step: Step | None = None
        self._closed: dict[Place, tuple[Distribution | None, float]] = {}

    @cached_property
    def _settled(self) -> dict[int, Distribution]:
        rng = _generator(0, 0)
        still = ((at, target.estimator) for at, target in enumerate(self.targets) if not self.moves[at])
        return {at: each.estimate(each.task.seen.whole, each.start(rng, True)) for at, each in still}

    def start(self, number: int) -> list[Distribution]:
        rng, settled = _generator(self._settings.seed, number), self._settled
        return [settled.get(at) or target.estimator.start(rng, not number) for at, target in enumerate(self.targets)]

    def placed(self, model: Model, forms: Sequence[Distribution]) -> Model:
        pairs = zip(self.targets, forms, strict=True)
        return with_forms(model, {place: form for target, form in pairs for place in target.places})

    def _expected(self, forms: Sequence[Distribution], progress: Progress) -> Expected:
        data, model = self.data, self.placed(self.data.model, forms)
        for name, step in data.closed:
            form = model.variables[name].distribution_at(step)
            if self._closed.get((name, step), (None,))[0] is not form:
                self._closed[name, step] = form, data.log_likelihood(model.variables, (name, step))
        if data.open and self._step is None:
            self._step = data.expectation(model)
        expected = self._step(model, progress) if self._step else Expected(0.0, {})
        total = math.fsum([expected.log_likelihood, *(each for _, each in self._closed.values())])
        return Expected(total, expected.cases)

    def log_likelihood(self, forms: Sequence[Distribution]) -> float:
        return self._expected(forms, lambda _: None).log_likelihood

    def point(self, forms: Sequence[Distribution], progress: Progress) -> Point:
        """The E-step."""
        data, expected, cases = self.data, self._expected(forms, progress), []
        for target, is_open in zip(self.targets, self._is_open, strict=True):
            told = (place for place in target.places if place[0] in data.relevant)
            parts = [expected.cases[p] if p in expected.cases else data.seen(p).whole for p in told] if is_open else []
            cases.append(Cases.pooled(parts) if parts else target.estimator.task.seen.whole)
        return Point(forms, cases, expected.log_likelihood, expected.log_likelihood + self._penalty(forms))

    def _penalty(self, forms: Sequence[Distribution]) -> float:
        return math.fsum(target.estimator.penalty(form) for target, form in zip(self.targets, forms, strict=True))

    def _maximised(self, point: Point) -> list[Distribution]:
        parts = zip(self.targets, point.cases, point.forms, self.moves, strict=True)
        return [target.estimator.estimate(cases, form) if moves else form for target, cases, form, moves in parts]

    def climb(self, number: int, progress: Progress, watch: Callable[[float], None]) -> tuple[Run, Point]:
        settings, share = self._settings, 0.0
        enough = settings.tolerance * self.data.weight

        def within(part: float) -> None:
            progress(min(1.0, share + part / (settings.iterations + 1)))

        point = self.point(self.start(number), within)
        trace = [(point.log_likelihood, point.objective)]
        watch(point.log_likelihood)
        stopped: Stop = "iteration limit" if any(self.moves) else "complete data"
        for iteration in range(1, 1 + settings.iterations * any(self.moves)):
            share = max(share, iteration / (settings.iterations + 1))
            new = self.point(self._maximised(point), within)
            if (gain := new.objective - point.objective) < 0:
                is_level = -gain <= max(enough, 1e-11 * (abs(point.objective) + self.data.weight))
                stopped = "converged" if is_level else "rounding"
                point = new if is_level and iteration == 1 else point  # the start is no estimate
                break
            point = new
            trace.append((point.log_likelihood, point.objective))
            watch(point.log_likelihood)
            if gain <= enough:
                stopped = "converged"
                break
            if enough:  # gains shrink about geometrically
                share = max(share, 1 - math.log(gain / enough) / math.log((trace[1][1] - trace[0][1]) / enough))
            within(0)
        log_likelihoods, objectives = zip(*trace, strict=True)
        return Run(log_likelihoods, objectives, stopped), point


def _generator(seed: int, number: int) -> np.random.Generator:
    return np.random.default_rng([seed, number])
