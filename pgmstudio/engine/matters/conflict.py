"""Findings that are possible together, but fit each other badly.

Findings from one coherent case tend to make each other more likely. Jensen's measure is the logarithm of the product
of their own probabilities over their joint probability, so above 0 they speak against each other.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.inference import infer
from pgmstudio.engine.matters.common import discrete_beliefs, posed_query
from pgmstudio.engine.query import Findings, Query
from pgmstudio.model.core import Model
from pgmstudio.model.errors import TooLarge, listed
from pgmstudio.model.findings import Excluded, Observed, describe
from pgmstudio.model.numbers import format_log_probability, format_percent
from pgmstudio.model.progress import Progress, reporting

FLAGGED_BITS = 1.0
"""A conflict is flagged when it at least halves a probability."""
ROUNDING = 1e-9
MOST_TRACED = 3
"""So many findings get an opponent, and so many rare cases are tried. Each takes a query for every finding."""


class Fit(NamedTuple):
    """How one finding fits the others. A likelihood or a measured value has no probability, only the ratio."""

    node: str
    finding: str
    bits: float
    """log2 of its prior probability over its probability given the others: above 0, they speak against it."""
    prior: float | None
    given_others: float | None
    opponent: str = ""
    """The finding whose retraction would help this one most."""

    @property
    def is_flagged(self) -> bool:
        return self.bits >= FLAGGED_BITS

    @property
    def verdict(self) -> str:
        if self.bits > 0:
            return "conflicts" if self.is_flagged else "slight"
        return "fits" if self.bits else "unrelated"

    @property
    def sentence(self) -> str:
        if not self.bits:
            return f"The other findings say nothing about {self.finding}."
        text = f"The other findings make {self.finding} {_likelier(self.bits)}"
        if self.prior is not None and self.given_others is not None:
            text += f": {format_percent(self.given_others)}, against {format_percent(self.prior)} without them"
        return f"{text}." + f" It is most at odds with {self.opponent}." * bool(self.opponent)


class RareCase(NamedTuple):
    """A state that the findings raise by more than they conflict, and under which they do not conflict."""

    node: str
    state: str
    prior: float
    posterior: float


@dataclass(frozen=True)
class Conflict:
    bits: float
    """Jensen's measure."""
    rows: list[Fit]
    """The worst fit first."""
    rare_case: RareCase | None = None
    left_out: tuple[str, ...] = ()
    """Fixed probabilities, which are no events and so have no probability."""

    @property
    def is_flagged(self) -> bool:
        return self.bits >= FLAGGED_BITS or any(row.is_flagged for row in self.rows)

    @property
    def verdict(self) -> str:
        if len(self.rows) < 2:
            return "It takes two observed findings to make a conflict."
        if self.bits >= FLAGGED_BITS:
            return "The findings conflict."
        if self.is_flagged:
            return "The findings do not conflict as a whole, but some fit the others badly."
        return "The findings fit together a little badly." if self.bits > 0 else "The findings do not conflict."

    @property
    def sentences(self) -> list[str]:
        """The verdict, and then the grounds for it."""
        said = [self.verdict]
        if self.bits:
            said.append(
                f"Together they are {_likelier(self.bits)} than if they "
                f"were unrelated (conflict measure {self.bits:+.3g} bits)."
            )
        said += [row.sentence for row in self.rows if row.is_flagged]
        if case := self.rare_case:
            said.append(
                f"A rare case would explain it: the findings raise {case.node} = {case.state} from "
                f"{format_percent(case.prior)} to {format_percent(case.posterior)}."
            )
        if self.is_flagged:
            said.append("Check that the findings were entered rightly, and that the model covers a case like this.")
        if self.left_out:
            said.append(f"A fixed probability is no observation, so this leaves out {listed(self.left_out)}.")
        return said

    def __str__(self) -> str:
        return "\n".join(self.sentences)


def finding_conflicts(
    model: Model,
    evidence: Findings | None = None,
    *,
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Conflict:
    """How well the observed findings fit each other. Interventions hold throughout. Arguments are as for `infer`."""
    query, _ = posed_query(model, evidence, do, steps, memory)
    findings, forced = query.evidence, query.compiled.cut
    names = [name for name in findings if name not in forced and name not in query.fixed]
    everything = frozenset(names)

    def given(kept: frozenset[str]) -> Findings:
        return {name: each for name, each in findings.items() if name in kept or name in forced}

    @cache
    def log2(kept: frozenset[str], *seen: tuple[str, str]) -> float:
        found = infer(query.model, {**given(kept), **dict(seen)}, targets=(), method="exact", memory=memory)
        return found.log_evidence / math.log(2)

    def measure(*seen: tuple[str, str]) -> float:
        """Among the cases in which some states hold."""
        base = log2(frozenset(), *seen)
        return math.fsum(log2(frozenset([name]), *seen) - base for name in names) - (log2(everything, *seen) - base)

    def fit(name: str) -> Fit:
        own, among = log2(frozenset([name])), log2(everything) - log2(everything - {name})
        is_event = isinstance(findings[name], Observed | Excluded)
        prior, given_others = (min(1.0, 2**each) if is_event else None for each in (own, among))
        return Fit(name, describe(name, findings[name]), _tidy(own - among), prior, given_others)

    log2(everything)  # first, so that an error is about the evidence as a whole
    rows = sorted(map(fit, reporting(names, progress, 0, 0.7)), key=lambda row: -row.bits)
    for position in reporting([at for at, row in enumerate(rows[:MOST_TRACED]) if row.is_flagged], progress, 0.7):
        if len(names) > 2 and (other := _opponent(rows[position].node, names, log2)):
            rows[position] = rows[position]._replace(opponent=describe(other, findings[other]))
    bits = _tidy(measure())
    rare_case = None
    if bits >= FLAGGED_BITS:
        before, after = (Query(query.model, given(kept), None, memory) for kept in (frozenset[str](), everything))
        cases = _raised_states(before, after, bits)[:MOST_TRACED]
        rare_case = next((case for case in cases if measure((case.node, case.state)) < FLAGGED_BITS), None)
    return Conflict(bits, rows, rare_case, tuple(query.fixed))


def _opponent(name: str, names: list[str], log2: Callable[[frozenset[str]], float]) -> str | None:
    def chance_without(*others: str) -> float:
        kept = frozenset(names).difference(others)
        return log2(kept) - log2(kept - {name})

    best = max((other for other in names if other != name), key=chance_without)
    return best if chance_without(best) - chance_without() >= FLAGGED_BITS / 2 else None


def _raised_states(before: Query, after: Query, bits: float) -> list[RareCase]:
    """The states that the findings raise by at least so many bits, the most probable first."""
    variables = after.model.variables
    names = [name for name in variables if name not in after.evidence and variables[name].role == "random"]
    try:
        priors, posteriors = discrete_beliefs(before, names), discrete_beliefs(after, names)
    except TooLarge:
        return []
    cases = [
        RareCase(name, state, float(prior), float(posterior))
        for name in posteriors
        if name in priors
        for state, prior, posterior in zip(variables[name].states, priors[name], posteriors[name], strict=True)
        if prior > 0 and posterior > 0 and np.log2(posterior) - np.log2(prior) >= bits
    ]
    return sorted(cases, key=lambda case: -case.posterior)


def _tidy(bits: float) -> float:
    return bits if abs(bits) > ROUNDING else 0.0


def _likelier(bits: float) -> str:
    return f"{_times(bits)} {'less' if bits > 0 else 'more'} likely"


def _times(bits: float) -> str:
    """Two to this power, whatever its sign, as in "3.2 times"."""
    if abs(bits) < 0.07:
        return "slightly"
    if abs(bits) > 30:
        return f"{format_log_probability(abs(bits) * math.log(2))} times"
    return f"{2 ** abs(bits):,.{int(abs(bits) < 3.3)}f} times"
