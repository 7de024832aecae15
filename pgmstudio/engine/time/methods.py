"""Answering one independent group of nodes, by the first method that suits it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from pgmstudio.engine import answers
from pgmstudio.engine.marginals import Belief
from pgmstudio.engine.memory import format_bytes
from pgmstudio.engine.mixtures import Mixtures
from pgmstudio.engine.posterior import Diagnostics, Posterior
from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling import estimates
from pgmstudio.engine.sampling.estimates import Settings
from pgmstudio.engine.time.course import Course
from pgmstudio.engine.time.discrete import Messages
from pgmstudio.engine.time.kalman import Kalman
from pgmstudio.engine.time.linear import linear_part
from pgmstudio.engine.time.particles import Particles
from pgmstudio.engine.time.slices import impossible_at
from pgmstudio.engine.time.tallies import POINTS, RUNS
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import ImpossibleEvidence, InvalidQuery, NoExactAnswer, TooLarge, Unreliable
from pgmstudio.model.unrolling import unrolled

MOST_UNROLLED_NODES = 600
MOST_UNROLLED_BYTES = 200_000_000
FEWEST_PARTICLES, USUAL_PARTICLES, USUAL_DRAWS = 4096, 32_768, 10_000_000


@dataclass
class Group:
    course: Course
    members: list[str]
    wanted: list[str]
    filtered: bool
    limit: int
    beliefs: dict[str, Belief] = field(default_factory=dict)
    errors: dict[str, Floats] = field(default_factory=dict)
    total: Callable[[], float] | None = None
    """The logarithm of its share of the unnormalised sum."""
    diagnostics: Diagnostics = field(default_factory=lambda: Diagnostics(estimates.MESSAGES))
    _messages: Messages | None = None

    @property
    def _open(self) -> list[str]:
        return [name for name in self.wanted if name not in self.beliefs]

    def _is_smoothed(self, name: str) -> bool:
        return not self.filtered or not self.course.variables[name].in_time

    def solve(self, settings: Settings) -> None:
        reason = ""
        if settings.method != "particle" or self.course.full.issuperset(self.members):
            try:
                return self.exactly()
            except (NoExactAnswer, TooLarge) as error:
                if settings.method == "exact" or (self.diagnostics.method != estimates.MESSAGES and self.total is None):
                    raise
                reason = str(error)
        return self._by_particles(settings, reason)

    def exactly(self) -> None:
        course, linear = self.course, linear_part(self.course, self.members)
        is_chained = any(course.sources[name] for name in linear)
        if is_chained and course.informed.intersection(self.members).issubset(linear):
            self.diagnostics = Diagnostics(estimates.KALMAN_FILTER if self.filtered else estimates.KALMAN_SMOOTHER)
            try:
                kalman = Kalman(course, linear, self.wanted, self.limit)
            except NoExactAnswer:
                with suppress(NoExactAnswer, TooLarge):
                    return self._by_unrolling()
                raise
            self.beliefs = {
                name: kalman.belief(name, self._is_smoothed(name)) for name in self.wanted if name in linear
            }
            self.total = _constant(kalman.log_total())
            if not self._open:
                return
        try:
            self._by_messages()
        except (NoExactAnswer, TooLarge):
            with suppress(NoExactAnswer, TooLarge):
                return self._by_unrolling()
            raise

    def _by_messages(self) -> None:
        self._messages = messages = Messages(self.course, self.members, self.limit)
        self.beliefs |= {n: messages.belief(n, self._is_smoothed(n)) for n in self._open if n not in messages.loose}
        self.total = _constant(messages.log_total())
        if self._open:
            raise NoExactAnswer(
                f"There is no exact answer for {self._open[0]}, because it depends on a continuous value that is not "
                "observed, and the model is not linear-Gaussian."
            )

    def _by_unrolling(self) -> None:
        """A short network may be exact where the interface is too large, or switches are hidden."""
        course, steps = self.course, self.course.steps
        if len(course.variables) * steps * (-(-steps // 2) if self.filtered else 1) > MOST_UNROLLED_NODES:
            raise TooLarge("The unrolled network would be too long.")
        if any(course.variables[name].is_in_field for name in course.variables):
            raise NoExactAnswer("Potentials of other groups would count in its total.")
        held = course.full - course.cut - set(self.members)

        def answered(count: int, names: Collection[str]) -> tuple[Posterior, dict[str, list[str]]]:
            flat = unrolled(course.narrowed(self.members, count, held), count)
            copies = {n: flat.members[n][-1 if self.filtered else 0 :] for n in names}
            query = Query(flat.model, None, None, min(self.limit, MOST_UNROLLED_BYTES))
            return answers.answer(query, [each for own in copies.values() for each in own], Settings("exact")), copies

        try:
            found = [answered(steps, self._open)]
        except ImpossibleEvidence:
            for count in range(1, steps + 1):
                try:
                    answered(count, ())
                except ImpossibleEvidence:
                    raise impossible_at(count - 1) from None
            raise
        repeated = [name for name in self._open if course.variables[name].in_time]
        found[:0] = [answered(count, repeated) for count in range(1, steps if self.filtered else 1)]
        self.total = _constant(found[-1][0].log_partition)
        for name in self._open:
            marginals, variable = (
                [post[c] for post, copies in found for c in copies.get(name, ())],
                course.variables[name],
            )
            self.beliefs[name] = (
                np.array([each.probabilities for each in marginals])
                if variable.states
                else Mixtures.of([each.mixture for each in marginals], variable.domain.length)
            )
        self.diagnostics = Diagnostics("exact")

    def _by_particles(self, settings: Settings, reason: str) -> None:
        """Where the first slices have exact answers, the particles start after them."""
        course, names, messages = self.course, self._open, self._messages
        start = 0 if messages is None else messages.sure_steps % course.steps
        steps = course.steps - start
        count = settings.samples or min(USUAL_PARTICLES, max(FEWEST_PARTICLES, USUAL_DRAWS // steps))
        estimates.check_settings(count if settings.samples is None else settings.samples, settings.seed)
        if count < (fewest := 8 * RUNS):
            raise InvalidQuery(f"The particle filter needs at least {fewest} samples.")
        variables = [course.variables[name] for name in self.members]
        width = 2 + sum((v.domain.length or 1) * (1 + max(v.initial_count, not v.in_time)) for v in variables)

        def needed(count: int) -> int:
            return 8 * width * (count * (4 if self.filtered else 4 + steps) + POINTS * steps // 2)

        def run(count: int) -> Particles:
            rng = np.random.default_rng(settings.seed)
            particles = Particles(course, self.members, count, rng, start)
            first = messages.interface(start, rng, particles.count) if messages and start else {}
            with np.errstate(under="ignore"):
                particles.run(names, not self.filtered, first, settings.progress or (lambda _: None))
            return particles

        if needed(count) > self.limit:
            raise TooLarge(
                f"{reason} The particle filter would need {format_bytes(needed(count))} of memory; the budget is "
                f"{format_bytes(self.limit)}. Ask for fewer steps{'' if self.filtered else ' or filter'}.".strip()
            )
        try:
            particles = run(count)
        except Unreliable:
            if settings.samples or needed(8 * count) > self.limit or count * steps > USUAL_DRAWS:
                raise
            particles = run(8 * count)
        for name in names:
            belief, error = particles.tallies[name].belief(), particles.tallies[name].errors
            if messages and start and course.variables[name].in_time:
                sure, error = messages.belief(name, not self.filtered), np.pad(error, ((start, 0), (0, 0)))
                belief = _joined(sure, belief)
            self.beliefs[name], self.errors[name] = belief, error
        self.total = self.total or particles.log_total
        method = estimates.PARTICLE_FILTER if self.filtered else estimates.PARTICLE_SMOOTHER
        self.diagnostics = Diagnostics(method, reason, particles.count, particles.size)


def _constant(value: float) -> Callable[[], float]:
    """It keeps no messages alive."""
    return lambda: value


def _joined(early: Belief, late: Belief) -> Belief:
    if isinstance(early, Mixtures) and isinstance(late, Mixtures):
        return Mixtures([*early.parts, *late.parts], late.length)
    return np.concatenate([early, late])
