"""What is watched: the probability of a state, or an expected value. Either is a weighted share of one node."""

from typing import NamedTuple

import numpy as np

from pgmstudio.engine.network import Network, Node
from pgmstudio.engine.query import Query
from pgmstudio.engine.sensitivity.circuit import hidden_name, nodes_of
from pgmstudio.graph.decisions import payoffs
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer
from pgmstudio.model.variables import Variables

TOTAL = "Total utility"


class Aim(NamedTuple):
    """The watched number is `least + span * (shares · the posterior of node)`."""

    text: str
    network: Network
    node: str
    shares: Floats
    least: float = 0
    span: float = 1
    is_probability: bool = True


def is_total(variables: Variables, target: str) -> bool:
    """A node of that name comes first."""
    return target == TOTAL and target not in variables and bool(payoffs(variables))


def total_aim(query: Query, network: Network) -> Aim:
    """A chain of gauges holds the weighted mean of the utilities so far, so that no table spans them all."""
    gauges: list[Node] = []
    least = span = 0.0
    for name in payoffs(query.model.variables):
        parents, means = ((), np.ravel(query.known[name])) if name in query.known else _amounts(query, name)
        least, span = least + float(means.min()), span + float(np.ptp(means))
        shares = (means - means.min()) / (span or 1)
        if gauges:
            parents, shares = (gauges[-1].name, *parents), np.r_[shares + 1 - shares.max(), shares].clip(0, 1)
        gauges.append(_gauge(name, parents, shares))
    return _gauged(f"E[{TOTAL}{' | evidence' if query.evidence else ''}]", network, gauges, least, span)


def _gauge(name: str, parents: tuple[str, ...], shares: Floats) -> Node:
    """A hidden node whose first state has these probabilities."""
    return Node(hidden_name(name, "gauge"), 2, parents, np.stack([shares, 1 - shares], axis=1))


def _gauged(text: str, network: Network, gauges: list[Node], least: float, span: float) -> Aim:
    """The last gauge is watched."""
    return Aim(text, Network([*nodes_of(network), *gauges]), gauges[-1].name, np.array([1.0, 0]), least, span, False)


def _amounts(query: Query, name: str) -> tuple[tuple[str, ...], Floats]:
    variable = query.model.variables[name]
    return ((name,), np.asarray(variable.discrete.numbers)) if variable.states else _means(query, name)


def aim_of(query: Query, network: Network, target: str, state: str | None) -> Aim:
    variable = query.model.variables[target]
    if target in query.known:
        why = "a fixed parameter" if variable.is_parameter else "settled by a finding"
        raise InvalidQuery(f"{target} is {why}, so no probability can move it. Choose another target.")
    given = " | evidence" if query.evidence else ""
    if state is not None or not variable.domain.is_numeric:
        state = variable.states[0] if state is None else state
        return Aim(
            f"P({target} = {state}{given})",
            network,
            target,
            np.eye(1, len(variable.states), variable.position(state))[0],
        )
    if variable.domain.length > 1:
        raise InvalidQuery(f"{target} is a vector. The target must be a state or a single number.")
    parents, means = ((), variable.discrete.numbers) if variable.states else _means(query, target)
    assert means is not None
    least, span = float(means.min()), float(np.ptp(means))
    shares = (means - least) / (span or 1)
    if variable.states:
        return Aim(f"E[{target}{given}]", network, target, shares, least, span, False)
    return _gauged(f"E[{target}{given}]", network, [_gauge(target, parents, shares)], least, span)


def _means(query: Query, target: str) -> tuple[tuple[str, ...], Floats]:
    """Some discrete nodes, and the target's posterior mean for each combination of their states."""
    assert query.hybrid is not None
    if target in query.hybrid.linear:
        cluster = next(query.hybrid.clusters_for([target]))
        sizes, means = cluster.parents, cluster.marginal(target).mean
    else:
        sizes, law = query.hybrid.lone(target)
        means = law.moments()[0]
    if not np.isfinite(means).all():
        raise NoExactAnswer(f"{target} has no finite expected value.")
    return tuple(sizes), np.broadcast_to(means[:, 0], int(np.prod(list(sizes.values()))))
