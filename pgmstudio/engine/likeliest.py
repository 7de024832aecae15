"""The one most probable explanation, of any model."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pgmstudio.engine.assignment import Assignment
from pgmstudio.engine.explanation import Explanation, k_most_probable
from pgmstudio.engine.memory import budget
from pgmstudio.engine.query import Findings
from pgmstudio.engine.time.inference import best_in_time
from pgmstudio.engine.unrolled import checked_names, copies_of, has_fixed_probability, repeats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import NoExactAnswer, TooLarge
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import instances_of
from pgmstudio.model.unrolling import Unrolled, unroll_plates, unrolled

MOST_UNROLLED_NODES = 5000


def most_probable(
    model: Model,
    evidence: Findings | None = None,
    *,
    targets: Iterable[str] | None = None,
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
) -> Explanation:
    """The most probable states of all discrete nodes, or of `targets`, taken together.

    In time this is the Viterbi path; linear-Gaussian nodes in time get theirs too, which is the smoothed mean.
    """
    if not repeats(model, steps):
        return k_most_probable(model, 1, evidence, targets=targets, do=do, memory=memory)[0]
    model = posed(model, evidence, do, steps)
    asked = None if targets is None else checked_names(model, targets)
    if model.variables.in_time and not has_fixed_probability(model) and set(asked or ()) <= model.variables.keys():
        flat = unroll_plates(model)
        try:
            best = best_in_time(flat, None if asked is None else copies_of(flat, asked), budget(memory))
        except (NoExactAnswer, TooLarge):
            if len(flat.model.variables) * model.time.steps > MOST_UNROLLED_NODES:
                raise
        else:
            found = [name for name, copies in flat.members.items() if all(each in best.positions for each in copies)]
            return _regrouped(flat, best, found if asked is None else asked)
    flat, names = unrolled(model), list(model.variables.states) if asked is None else asked
    return _regrouped(flat, k_most_probable(flat.model, 1, targets=copies_of(flat, names), memory=memory)[0], names)


def likeliest_path(model: Model, memory: float | str | None = None) -> Explanation:
    """Nodes without children are summed out. Else the states with the surest emissions would win in every gap."""
    variables = model.variables
    hidden = [name for name in variables.states if variables.children[name] or variables[name].is_in_field]
    return most_probable(model, targets=hidden if any(variables[n].in_time for n in hidden) else None, memory=memory)


def _regrouped(flat: Unrolled, best: Explanation, names: list[str]) -> Explanation:
    positions = {name: _shaped(flat, name, best.positions) for name in names}
    return replace(best, assignment=Assignment(flat.source.variables, positions), positions=positions)


def _shaped(flat: Unrolled, name: str, found: Mapping[str, Any]) -> Any:
    """The copies have a value each, or one along time."""
    model, copies = flat.source, copies_of(flat, [name])
    if name not in model.variables or not (variable := model.variables[name]).repeats:
        return found[copies[0]]
    instances = instances_of(model, variable.plates)
    steps = [model.time.steps] * variable.in_time
    inner = [length := variable.domain.length] * (length > 1)
    values = np.stack([found[copy] for copy in copies], axis=int(flat.model.variables[copies[0]].in_time))
    if not instances.is_dense:
        dense = np.full((steps[0] if steps else 1, int(np.prod(instances.shape)), *inner), np.nan if length else -1)
        dense[:, instances.keys] = values.reshape(len(dense), -1, *inner)
        values = dense
    return values.reshape(*steps, *instances.shape, *inner)
