"""How much each present finding moves a target."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.inference import infer
from pgmstudio.engine.matters.common import posed_query, require_target
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.settling import settled
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import ImpossibleEvidence, InvalidQuery, MissingNumbers, NoExactAnswer, TooLarge
from pgmstudio.model.findings import describe
from pgmstudio.model.numbers import format_number, format_percent
from pgmstudio.model.progress import Progress, reporting

UNMOVED = 1e-11


class Impact(NamedTuple):
    """A belief is the target's probabilities, or if it is continuous its mean. It is None if there is a `reason`."""

    node: str
    finding: str
    without: Floats | None
    """The belief given all the other findings."""
    alone: Floats | None
    """The belief given only this one."""
    shift: float | None
    """How far it moves the belief on top of the others: the share of probability moved, or the change of the mean."""
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Impacts:
    target: str
    states: tuple[str, ...]
    """Empty if the target is continuous."""
    prior: Floats | None
    """The belief given no finding. The options chosen for decisions hold throughout."""
    posterior: Floats
    rows: list[Impact]
    """The largest shift first."""
    remark: str = ""
    """What was assumed about open decisions."""

    @property
    def subjects(self) -> list[str]:
        """What each number of a belief is."""
        if self.states:
            return [f"P({self.target} = {state})" for state in self.states]
        return [f"the mean of {name}" for name in element_names(self.target, len(self.posterior))]

    def position(self, state: str | None = None) -> int:
        """Of a state in a belief. By default, of the first of two, or else of that which the evidence raises most."""
        if state is None:
            return 0 if len(self.states) <= 2 or self.prior is None else int(np.argmax(self.posterior - self.prior))
        if state not in self.states:
            raise InvalidQuery(f"{self.target} has no state “{state}”.")
        return self.states.index(state)

    def text(self, number: float) -> str:
        return format_percent(number) if self.states else format_number(number, 4)

    def summary(self, position: int = 0) -> str:
        subject, now = self.subjects[position], self.text(self.posterior[position])
        if not self.rows or self.prior is None:
            return f"{subject[0].upper()}{subject[1:]} is {now}."
        return f"The evidence {self._move(self.prior, self.posterior, position, subject)}."

    def sentence(self, row: Impact, position: int = 0) -> str:
        subject, is_only = self.subjects[position], len(self.rows) == 1
        parts = []
        if row.without is not None:
            move = self._move(row.without, self.posterior, position, subject)
            parts.append(f"{'' if is_only else 'On top of the other findings, '}{row.finding} {move}.")
        if row.alone is not None and self.prior is not None and not is_only:
            move = self._move(self.prior, row.alone, position, "that" if parts else subject)
            parts.append(f"Alone, {'it' if parts else row.finding} {move}.")
        return " ".join([*parts, *filter(None, [row.reason])])

    def _move(self, before: Floats, after: Floats, position: int, subject: str) -> str:
        old, new = float(before[position]), float(after[position])
        if not change(before, after, position):
            return f"leaves {subject} at {self.text(new)}"
        verb = "raises" if new > old else "lowers"
        if self.text(old) == self.text(new):
            digits = next(count for count in range(3, 18) if f"{old:.{count}g}" != f"{new:.{count}g}")
            return f"{verb} {subject} from {old:.{digits}g} to {new:.{digits}g}"
        return f"{verb} {subject} from {self.text(old)} to {self.text(new)}"

    def __str__(self) -> str:
        position = self.position()
        sentences = (self.sentence(row, position) for row in self.rows)
        return "\n".join(filter(None, [self.remark, self.summary(position), *sentences]))


def finding_impacts(
    model: Model,
    target: str,
    evidence: Findings | None = None,
    *,
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Impacts:
    """The target's belief without each finding or intervention, and with it alone. Arguments are as for `infer`.

    Open decisions keep to the policies that are best now.
    """
    with settled(model, evidence, memory, do, steps) as asked:
        query, _ = posed_query(*asked.question, memory, asked.copies([target]))
        return replace(_impacts(query, target, progress), remark=asked.remark)


def _impacts(query: Query, target: str, progress: Progress | None) -> Impacts:
    require_target(query, target)
    variables, findings = query.model.variables, query.evidence
    states = variables[target].states
    names = frozenset(name for name in findings if variables[name].role != "decision")

    def belief(kept: frozenset[str]) -> Floats:
        given = {name: each for name, each in findings.items() if name in kept or name not in names}
        found = infer(query.model, given, targets=[target], method="exact", memory=query.limit)[target]
        return found.probabilities if states else np.atleast_1d(found.mean)

    posterior = belief(names)

    @cache
    def attempt(kept: frozenset[str]) -> tuple[Floats | None, str]:
        """Taking an intervention away can make the rest impossible, or uncover a node without numbers."""
        try:
            return posterior if kept == names else belief(kept), ""
        except (ImpossibleEvidence, MissingNumbers, NoExactAnswer, TooLarge) as error:
            return None, str(error)

    def impact(name: str) -> Impact:
        (without, first), (alone, second) = attempt(names - {name}), attempt(frozenset([name]))
        reason = " ".join(f"{case}: {why}" for case, why in (("Without it", first), ("Alone", second)) if why)
        shift = None if without is None else _distance(without, posterior, bool(states))
        return Impact(name, describe(name, findings[name]), without, alone, shift, reason)

    rows = [impact(name) for name in reporting([name for name in findings if name in names], progress)]
    rows.sort(key=lambda row: 1 if row.shift is None else -row.shift)
    return Impacts(target, states, attempt(frozenset())[0], posterior, rows)


def change(before: Floats | None, after: Floats | None, position: int) -> float | None:
    """In one number of a belief."""
    return None if before is None or after is None else float(_gaps(before, after)[position])


def _gaps(before: Floats, after: Floats) -> Floats:
    """What is only rounding is no change."""
    return np.where(np.isclose(before, after, rtol=UNMOVED, atol=0), 0, after - before)


def _distance(first: Floats, second: Floats, are_probabilities: bool) -> float:
    gaps = abs(_gaps(first, second))
    return float(gaps.sum() / 2 if are_probabilities else np.linalg.norm(gaps))
