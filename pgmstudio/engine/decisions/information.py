"""What it is worth to learn of a node before deciding."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.engine.decisions.policy import are_best
from pgmstudio.engine.decisions.solution import Solution, solve
from pgmstudio.engine.query import Findings
from pgmstudio.model.arrays import SUM_TOLERANCE, Floats
from pgmstudio.model.core import Model
from pgmstudio.model.edits.nodes import unused_name
from pgmstudio.model.errors import InvalidQuery, NodesError, NoExactAnswer, TooLarge, listed
from pgmstudio.model.progress import Progress, reporting
from pgmstudio.model.variable import Link


class NotYetKnown(NodesError, InvalidQuery):
    """The first of `nodes` depends on the decision before which it was to be seen."""


class Worth(NamedTuple):
    node: str
    decision: str
    """The first to learn of it. Later ones remember."""
    value: float
    """The gain in expected utility, before any cost of finding out."""
    without: float
    informed: Solution

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        figures = f"expected utility {self.informed.expected_utility:.6g}, against {self.without:.6g}"
        return f"{self.node} before {self.decision}: worth {self.value:.6g} ({figures})"


def value_of_information(
    model: Model,
    node: str,
    decision: str | None = None,
    evidence: Findings | None = None,
    *,
    accuracy: float | Sequence[float] | None = None,
    likelihoods: ArrayLike | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
) -> Worth:
    """Of seeing `node` before `decision`: by default, before the first decision on which it does not depend.

    A test of it may be seen in its place. `accuracy` is how often that names the true state, given once or for each
    state. `likelihoods` has a row for each state, with the probability of each result.
    """
    base = solve(model, evidence, steps=steps, memory=memory)
    return worth(base, node, decision, reading_table(base.diagram.model, node, accuracy, likelihoods))


def worth(base: Solution, node: str, decision: str | None = None, test: Floats | None = None) -> Worth:
    model, agenda = base.diagram.model, base.diagram.layout.agenda
    informed = _informed(base, node, decision)
    # Where the order was open it made no difference; now only those that must learn of the node do.
    order = agenda.latest(informed)
    first, seen = next(name for name in order if name in informed), node
    if test is not None:
        seen = unused_name(f"Test of {node}", model.variables)
        states = model.variables[node].states
        results = states if test.shape[1] == len(states) else [f"result {at + 1}" for at in range(test.shape[1])]
        model = model.add(seen, results, parents=[node], table=test)
    changed = []
    for at, name in enumerate(order):
        variable = model.variables[name]
        parents = [each for each in (*order[:at][-1:], *[seen] * (name == first)) if each not in variable.parents]
        changed.append(replace(variable, links=(*variable.links, *map(Link, parents))))
    better = solve(model.with_variables(*changed), base.diagram.evidence, memory=base.diagram.limit)
    before, after = base.expected_utility, better.expected_utility
    return Worth(node, first, 0.0 if are_best(np.array(before), after) else after - before, before, better)


class Prospect(NamedTuple):
    node: str
    decision: str
    value: float | None
    note: str


def information_values(
    base: Solution, decision: str | None = None, accuracy: float | None = None, progress: Progress | None = None
) -> list[Prospect]:
    """For each discrete chance node, the most valuable first. One that cannot be valued has the reason instead."""
    model, layout, found = base.diagram.model, base.diagram.layout, []
    _require_open(base, decision)
    names = [n for n, v in model.variables.items() if v.states and v.role == "random" and n not in base.diagram.fixed]
    for name in reporting(names, progress):
        try:
            each = worth(base, name, decision, reading_table(model, name, accuracy, None))
            is_known = name in layout.agenda.known(each.decision)
            found.append(Prospect(name, each.decision, each.value, "Already known then." * is_known))
        except (NodesError, TooLarge, NoExactAnswer) as error:
            found.append(Prospect(name, decision or "", None, str(error)))
    return sorted(found, key=lambda each: 1 if each.value is None else -each.value)


def unvalued(model: Model) -> list[Prospect]:
    """The continuous chance nodes, to follow `information_values`."""
    note = "It is continuous, so no table could hold a policy that sees it. Discretise it."
    chance = (name for name, each in model.variables.items() if each.role == "random" and not each.is_parameter)
    names = (name for name in chance if not model.variables[name].states and name not in model.evidence)
    return [Prospect(name, "", None, note) for name in names]


def _require_open(base: Solution, decision: str | None) -> None:
    if decision is not None and base.diagram.model.variables[decision].name not in base.order:
        raise InvalidQuery(f"{decision} is not a decision that is still open.")
    if not base.order:
        raise InvalidQuery("No decision is open, so information can change nothing.")


def _informed(base: Solution, node: str, decision: str | None) -> list[str]:
    variable = base.diagram.model.variables[node]
    _require_open(base, decision)
    if variable.role != "random" or variable.is_parameter:
        raise InvalidQuery(f"{node} is no chance node, so there is nothing to find out about it.")
    above = base.diagram.layout.agenda.dag.with_ancestors([node])
    wanted = base.order if decision is None else [decision]
    if not (informed := [name for name in wanted if name not in above]):
        raise NotYetKnown(
            f"{node} depends on {listed(wanted)}, so it cannot be seen beforehand. Ask about one of its causes.",
            [node, *wanted],
        )
    return informed


def reading_table(
    model: Model, node: str, accuracy: float | Sequence[float] | None, likelihoods: ArrayLike | None
) -> Floats | None:
    if accuracy is None and likelihoods is None:
        return None
    if accuracy is not None and likelihoods is not None:
        raise InvalidQuery("Give the test either an accuracy or likelihoods.")
    count = len(model.variables[node].discrete.states)
    try:
        table = np.array(likelihoods if accuracy is None else accuracy, dtype=np.float64)
    except (TypeError, ValueError):
        table = np.full(1, np.nan)
    is_sound = bool(((table >= 0) & (table <= 1)).all())
    if accuracy is not None:
        if not is_sound or table.shape not in ((), (1,), (count,)):
            raise InvalidQuery(f"The accuracy must lie between 0 and 1: one number, or one for each state of {node}.")
        right = np.broadcast_to(table, count)[:, None]
        return np.where(np.eye(count), right, (1 - right) / (count - 1)) if count > 1 else np.ones((1, 1))
    if not is_sound or table.ndim != 2 or len(table) != count or (abs(table.sum(axis=1) - 1) > SUM_TOLERANCE).any():
        raise InvalidQuery(f"The likelihoods need a row for each of the {count} states of {node}, each summing to 1.")
    return table
