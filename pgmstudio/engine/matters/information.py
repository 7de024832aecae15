"""What to observe next: how much each node would tell about a target, under the present evidence."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgmstudio.engine import exact
from pgmstudio.engine.matters.common import obstacle, posed_query, require_target
from pgmstudio.engine.matters.continuous import ContinuousPairs
from pgmstudio.engine.matters.divergence import entropy, information_terms
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.settling import Settled, settled
from pgmstudio.graph.influence import Given
from pgmstudio.model.core import Model
from pgmstudio.model.edits.nodes import checked_cost
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer, TooLarge
from pgmstudio.model.progress import Progress, reporting
from pgmstudio.model.repetition import find_instance, node_of

ROUNDING = 1e-26
"""Independent nodes get at most this many bits from the rounding of their probabilities."""


class Informant(NamedTuple):
    node: str
    bits: float | None
    """Its mutual information with the target. None if there is a `reason`; infinite if it reveals a real number."""
    share: float | None = None
    """Of the target's entropy. A continuous target has none."""
    cost: float | None = None
    reason: str = ""
    """Why there is no figure, as a clause."""

    @property
    def bits_per_cost(self) -> float | None:
        """Infinite for what is informative and free."""
        if self.bits is None or self.cost is None:
            return None
        return self.bits / self.cost if self.cost else math.inf if self.bits else 0.0


class Ranking(list[Informant]):
    """The most informative first, and those without a figure last."""

    entropy: float | None = None
    """The bits that are still unknown about a discrete target."""
    target: str = ""
    remark: str = ""
    """What was assumed about open decisions."""

    @property
    def summary(self) -> str:
        if self.entropy == 0:
            return f"{self.target} is certain already."
        said = "" if self.entropy is None else f"The uncertainty about {self.target} is {self.entropy:#.4g} bits. "
        if not self or self[0].bits is None:
            return said.strip()
        if not self[0].bits:
            return f"{said}No node{' with a figure' * (self[-1].bits is None)} tells anything about {self.target}."
        return f"{said}{self[0].node} tells the most{'' if said else f' about {self.target}'}."

    def by_cost(self) -> list[Informant]:
        """The most bits per cost first. Nodes without a cost follow, in their order."""
        return sorted(self, key=lambda row: _descending(row.bits_per_cost))


def mutual_information(
    model: Model,
    target: str,
    evidence: Findings | None = None,
    *,
    candidates: Iterable[str] | None = None,
    costs: Mapping[str, float | None] | None = None,
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Ranking:
    """Rank the `candidates`, by default all random nodes that are not yet known, by what they tell about `target`.

    `costs` take the place of those saved with the nodes. The other arguments are as for `infer`.
    Open decisions keep to the policies that are best now.
    """
    with settled(model, evidence, memory, do, steps) as asked:
        return _ranking(asked, target, candidates, costs, memory, progress)


def _ranking(
    asked: Settled,
    target: str,
    candidates: Iterable[str] | None = None,
    costs: Mapping[str, float | None] | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Ranking:
    """A decision is chosen and not observed, even when it has a policy."""
    wanted = [candidates] if isinstance(candidates, str) else list(candidates or ())
    query, names = posed_query(*asked.question, memory, asked.copies([target, *wanted]))
    require_target(query, target)
    variables, given = query.model.variables, Given.of(query.model.variables, query.evidence)
    given = replace(given, observed=given.observed.union(variables.parameters))
    if candidates is None:
        names = [name for name, each in variables.items() if each.role == "random" and name not in given.observed]
    unranked = {target, *(asked.solution.order if asked.solution else ())}
    names = [name for name in names if name not in unranked]
    if decision := next((name for name in names if variables[name].role == "decision"), None):
        raise InvalidQuery(f"{decision} is a decision, which is chosen and not observed.")
    prices = _prices(asked.source, query, names, costs or {})

    connected = given.reached([target]) - given.observed
    reasons = {n: why for n in names if n in connected and (why := obstacle(query, target) or obstacle(query, n))}
    answerable = [name for name in names if name in connected and name not in reasons]
    bits, unknown = _information(query, target, answerable, reasons, progress)

    def row(name: str) -> Informant:
        if name in reasons:
            return Informant(name, None, None, prices[name], reasons[name])
        own = min(bits.get(name, 0.0), math.inf if unknown is None else unknown)
        own = own if own > ROUNDING * (1 if unknown is None else min(1, 1e6 * unknown)) else 0.0
        return Informant(name, own, None if unknown is None else own / unknown if own else 0.0, prices[name])

    ranking = Ranking(sorted(map(row, names), key=lambda each: _descending(each.bits)))
    ranking.target, ranking.entropy, ranking.remark = target, unknown, asked.remark
    return ranking


def _descending(figure: float | None) -> float:
    """Figures that differ only by rounding keep the model's order."""
    return 1 if figure is None else -float(f"{figure:.11g}")


def _prices(model: Model, query: Query, names: list[str], costs: Mapping[str, float | None]) -> dict[str, float | None]:
    """The cost of a node that repeats holds for each of its instances."""
    costs = {name: checked_cost(name, cost) for name, cost in costs.items() if node_of(model.variables, name)}

    def price(name: str) -> float | None:
        instance = find_instance(model.variables, name)
        return costs.get(name, costs.get(instance.node if instance else name, query.model.variables[name].cost))

    return {name: price(name) for name in names}


def _information(
    query: Query, target: str, names: list[str], reasons: dict[str, str], progress: Progress | None
) -> tuple[dict[str, float], float | None]:
    """The bits of each node, and the target's entropy. Nodes that prove to have no figure join the `reasons`."""
    network = query.network
    discrete = [name for name in names if name in network.number and target in network.number]
    others = [name for name in names if name not in network.number or not discrete]
    split = 0.5 if others else 1
    if target in network.number:
        bits, unknown = _among_states(query, target, discrete, progress, split)
    else:
        query.run(())  # impossible evidence is an error whatever the target
        bits, unknown = {}, None
    pairs = ContinuousPairs(query)
    for name in reporting(others, progress, split if target in network.number else 0):
        try:
            bits[name] = pairs.bits(target, name)
        except NoExactAnswer as error:
            reasons[name] = str(error)
        except TooLarge:
            reasons[name] = f"its joint distribution with {target} does not fit the memory budget"
    return bits, unknown


def _among_states(
    query: Query, target: str, names: list[str], progress: Progress | None, end: float
) -> tuple[dict[str, float], float]:
    """One run for each state of the target gives every node's posterior under it, and its own probability.

    A fixed probability enters as the likelihood that makes it hold now, so the runs add up to the present posterior.
    """
    network, weights = query.network, query.fitted
    own = weights.get(target, np.ones(network.size(target)))
    totals, rows = [], []
    for state in reporting(np.flatnonzero(own).tolist(), progress, 0, end):
        alone = own * (np.arange(len(own)) == state)
        log_total, values = exact.marginals(network, weights | {target: alone}, names, query.limit)
        if log_total > -math.inf:
            totals.append(log_total)
            rows.append(network.normalise(values))
    if not totals:
        query.run(())  # raises, naming the findings that conflict
    shares = np.exp(np.array(totals) - max(totals))
    shares /= shares.sum()
    bits = np.bincount(network.owners, information_terms(shares, np.array(rows)))
    return {name: float(bits[network.number[name]]) for name in names}, entropy(shares)
