"""The strength of each arrow: how much of the child's probability moves when the parent alone changes state.

The distance between two rows is their total variation, half the sum of their differences, from 0 to 1.
"""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.matters.common import discrete_beliefs, obstacle, posed_query
from pgmstudio.engine.query import Findings
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import InvalidQuery, listed
from pgmstudio.model.laws import draw_states
from pgmstudio.model.progress import Progress, reporting

MEASURES = {
    "average": "The share of the child's probability that a change of the parent moves, on average.",
    "maximum": "The share of the child's probability that a change of the parent moves, at most.",
    "weighted": "The share of the child's probability that a change of the parent moves, in the states likely now.",
}
DRAWN_CONTEXTS = 4096


class Strength(NamedTuple):
    parent: str
    child: str
    strength: float | None
    """None if there is a `reason`."""
    exact: bool = True
    """False for a large noisy-MAX of three or more states, where the other parents' states are drawn at random."""
    reason: str = ""
    """As a clause."""


def arrow_strengths(
    model: Model,
    evidence: Findings | None = None,
    *,
    measure: str = "average",
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> list[Strength]:
    """The strongest first. Only the measure "weighted" depends on the evidence, which is as for `infer`."""
    if measure not in MEASURES:
        raise InvalidQuery(f"There is no measure “{measure}”. The measures are {listed(list(MEASURES))}.")
    query, _ = posed_query(model, evidence, do, steps, memory)
    variables, is_weighted = query.model.variables, measure == "weighted"
    compiled, rows = Compiled.of(variables), []
    if is_weighted:
        weights = discrete_beliefs(query, [name for name in variables if variables.children[name]])
    else:
        weights = {name: np.full(len(states), 1 / len(states)) for name, states in variables.states.items()}
    for child in reporting([name for name, each in variables.items() if each.links], progress):
        parents = [name for name in variables[child].parents if name not in compiled.parameters]
        if is_weighted and child in query.compiled.cut and variables[child].role != "decision":
            rows += [Strength(parent, child, 0.0) for parent in parents]  # an intervention cuts them
        elif reason := _why_not(compiled, child) or next((obstacle(query, p) for p in parents if p not in weights), ""):
            rows += [Strength(parent, child, None, reason=reason) for parent in parents]
        else:
            found = _strengths(compiled, child, {parent: weights[parent] for parent in parents}, measure == "maximum")
            rows += [Strength(parent, child, *each) for parent, each in zip(parents, found, strict=True)]
        fixed = (name for name in variables[child].parents if name in compiled.parameters)
        rows += [Strength(parent, child, None, reason=f"{parent} is a fixed parameter") for parent in fixed]
    return sorted(rows, key=lambda row: 1 if row.strength is None else -round(row.strength, 12))


def _why_not(compiled: Compiled, child: str) -> str:
    variables, variable = compiled.source, compiled.source[child]
    if variable.role != "random":
        return f"{child} is a {variable.role}"
    if child in compiled.missing:
        return compiled.missing[child]
    if child in compiled.oversized:
        return f"the table of {child} would be too large"
    family = (name for name in (child, *variable.parents) if name not in compiled.parameters)
    return next((f"{name} is continuous" for name in family if not variables[name].states), "")


def _strengths(
    compiled: Compiled, child: str, weights: Mapping[str, Floats], largest: bool
) -> list[tuple[float, bool]]:
    if child not in compiled.tables:
        distribution = compiled.source[child].distribution
        assert isinstance(distribution, NoisyMax)
        return _of_noisy_max(distribution, compiled.source.site(child), weights, largest)
    shares = list(weights.values())
    table, found = compiled.tables[child].reshape(*map(len, shares), -1), []
    for axis, own in enumerate(shares):
        contexts = reduce(np.multiply.outer, shares[:axis] + shares[axis + 1 :], np.ones(())).ravel()
        rows = np.moveaxis(table, axis, 0).reshape(len(own), len(contexts), -1)
        found.append((_spread(rows, own, contexts, largest), True))
    return found


def _spread(rows: Floats, own: Floats, contexts: Floats, largest: bool) -> float:
    """`rows` has axes for the parent's state, the other parents' states, and the child's state."""
    total = 0.0
    for state in range(len(own) - 1):
        distances = abs(rows[state + 1 :] - rows[state]).sum(axis=2) / 2
        if largest:
            total = max(total, float(distances.max()))
        else:
            total += float((own[state] + own[state + 1 :]) @ distances @ contexts) / (len(own) - 1)
    return min(1.0, total)


def _of_noisy_max(
    distribution: NoisyMax, site: Site, weights: Mapping[str, Floats], largest: bool
) -> list[tuple[float, bool]]:
    """Without its table: the chance that the child is no stronger than a state is a product, a factor for each parent.

    With two states a distance is linear in each factor, so the average factor stands for all of a parent's states.
    Another cause can only hide an effect, so a distance is largest where the other parents have none.
    """
    below = distribution.normalised[:, distribution.ranking[::-1]].cumsum(axis=1)
    own = [below[span] for span in distribution.spans(site).values()]
    is_binary, has_rest = below.shape[1] <= 2, [bool((each[:, 0] == each[:, -1]).any()) for each in own]
    is_exact = is_binary or (largest and all(has_rest))
    weakest = [each[each.sum(axis=1).argmax(), None] for each in own]
    if is_exact:
        factors = weakest if largest else [w[None] @ each for w, each in zip(weights.values(), own, strict=True)]
    else:
        rng = np.random.default_rng(0)
        even = (np.arange(DRAWN_CONTEXTS) + 0.5) / DRAWN_CONTEXTS
        drawn = [
            each[draw_states(w[None], rng.permutation(even))] for w, each in zip(weights.values(), own, strict=True)
        ]
        factors = [np.vstack(pair) for pair in zip(weakest, drawn, strict=True)] if largest else drawn
    stack = np.array([np.broadcast_to(below[-1], factors[0].shape), *factors, np.ones_like(factors[0])])
    before, after = stack.cumprod(axis=0), stack[::-1].cumprod(axis=0)[::-1]
    contexts, found = np.full(stack.shape[1], 1 / stack.shape[1]), []
    for position, (shares, each) in enumerate(zip(weights.values(), own, strict=True)):
        rows = np.diff(each[:, None] * before[position] * after[position + 2], prepend=0)
        found.append((_spread(rows, shares, contexts, largest), is_exact))
    return found
