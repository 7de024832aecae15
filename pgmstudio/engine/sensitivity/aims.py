"""What is watched: the probability of a state, or an expected value. Either is a weighted share of one node."""

from typing import NamedTuple

import numpy as np

from pgmstudio.engine.network import Network, Node
from pgmstudio.engine.query import Query
from pgmstudio.engine.sensitivity.circuit import hidden_name, nodes_of
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer


class Aim(NamedTuple):
    """The watched number is `least + span * (shares · the posterior of node)`."""

    text: str
    network: Network
    node: str
    shares: Floats
    least: float = 0
    span: float = 1
    is_probability: bool = True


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
    gauge = Node(hidden_name(target, "gauge"), 2, parents, np.stack([shares, 1 - shares], axis=1))
    return Aim(
        f"E[{target}{given}]", Network([*nodes_of(network), gauge]), gauge.name, np.array([1.0, 0]), least, span, False
    )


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
