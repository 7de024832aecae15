"""A solution boiled down to what a window shows, small enough to send from one process to another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.decisions.information import Prospect, information_values
from pgmstudio.engine.decisions.policy import are_best
from pgmstudio.engine.decisions.solution import Solution, solve
from pgmstudio.engine.summaries import BINS
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.progress import Progress

MOST_ADVISED = 60
MOST_ROWS = 10_000
SHARES = 0.05, 0.25, 0.5, 0.75, 0.95
BEST, BEST_BLIND = "★", "☆"


def format_utility(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e8 else f"{value + 0.0:.5g}"


class Option(NamedTuple):
    name: str
    value: float
    mark: str
    """BEST if no policy does better; BEST_BLIND if only one that heeds what is seen does."""

    @property
    def text(self) -> str:
        return f"{self.mark} {format_utility(self.value)}".strip()


def options_of(solution: Solution, decision: str) -> list[Option]:
    options = solution.options[decision]
    values = np.array(list(options.values()))
    mark = BEST if are_best(values, solution.expected_utility).any() else BEST_BLIND
    return [
        Option(name, value, mark if is_best else "")
        for (name, value), is_best in zip(options.items(), are_best(values, values.max()), strict=True)
    ]


class Advice(NamedTuple):
    expected_utility: float
    options: Mapping[str, list[Option]]
    """Of the first decisions, if there are very many."""
    order: tuple[str, ...]
    notes: list[str]

    @classmethod
    def of(cls, solution: Solution) -> "Advice":
        options = {name: options_of(solution, name) for name in solution.order[:MOST_ADVISED]}
        return cls(solution.expected_utility, options, solution.order, solution.notes)


class Sheet(NamedTuple):
    """The first rows of a table that has `length` of them."""

    headings: list[str]
    rows: list[list[str | float]]
    length: int


def policy_sheet(model: Model, decision: str, memory: int | None) -> tuple[Sheet, list[Option]]:
    solution = solve(model, memory=memory)
    policy = solution.policies[decision]
    sheet = Sheet(policy.headings, list(policy.records(policy.possible[:MOST_ROWS])), len(policy.possible))
    return sheet, options_of(solution, decision)


class Risk(NamedTuple):
    """The total utility. `edges` has the ends of bins, or if it `is_discrete` the values themselves."""

    sheet: Sheet
    mean: float
    sd: float
    edges: Floats
    masses: Floats
    is_discrete: bool
    is_exact: bool


def risk_of(model: Model, memory: int | None) -> Risk:
    outcome = (solution := solve(model, memory=memory)).outcome
    is_discrete = outcome.is_discrete and len(outcome.values) <= 4 * BINS
    edges, masses = (outcome.values, outcome.probabilities) if is_discrete else outcome.mixture.histogram(BINS)
    if outcome.is_discrete:
        columns = outcome.values, outcome.probabilities, outcome.probabilities.cumsum().clip(max=1)
        rows = np.stack(columns, axis=1)[:MOST_ROWS].tolist()
        sheet = Sheet(["Total utility", "Probability", "This or less"], rows, len(outcome.values))
    else:
        sheet = Sheet(["Total utility", "This or less"], [[outcome.quantile(s), s] for s in SHARES], len(SHARES))
    return Risk(sheet, solution.expected_utility, outcome.sd, edges, masses, is_discrete, outcome.exact)


def prospects(
    model: Model, decision: str | None, accuracy: float | None, memory: int | None, progress: Progress | None
) -> list[Prospect]:
    return information_values(solve(model, memory=memory), decision, accuracy, progress)
