"""Drawing from parents to children: the chains' first states, and the nodes that no evidence depends on."""

import numpy as np
from numpy.random import Generator

from pgmstudio.engine.mcmc.factors import Factor, log_density
from pgmstudio.engine.mcmc.nodes import Array, Network, Node
from pgmstudio.engine.mcmc.scales import ALMOST_ONE, TINY, Scale
from pgmstudio.engine.mcmc.state import Inputs, State
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.errors import MissingNumbers
from pgmstudio.model.families import SIGNATURES
from pgmstudio.model.laws import Categorical

REACHES = (np.inf, 10, 2, 2, 0.5, 0.1, 0.01)
"""How far from its prior mean a number may start. Each is tried on the chains that still have no possible state."""
LOG_REACH = 2


def _shaped(values: Array, chains: int) -> Array:
    return values.reshape(chains, len(values) // chains, *values.shape[1:])


class Forward:
    def __init__(self, network: Network) -> None:
        self._nodes = [node for node in network.nodes.values() if len(node.ahead)]
        self._inputs = [Inputs.of(network, node, node.ahead) for node in self._nodes]

    def filled(self, state: State, rng: Generator) -> State:
        for node, inputs in zip(self._nodes, self._inputs, strict=True):
            drawn = node.law(inputs.given(state)).sample(rng, state.chains * len(node.ahead))
            if node.family in ("gamma", "beta", "dirichlet"):  # a draw that rounds to an end would upset its children
                drawn = drawn.clip(TINY, None if node.family == "gamma" else ALMOST_ONE)
            state.network.spend(4 * state.chains * len(node.ahead) * (node.states or node.length), 3)
            state = state.placed(node.name, node.ahead, _shaped(drawn, state.chains))
        return state


def dispersed(network: Network, factors: list[Factor], chains: int, rng: Generator) -> State:
    """Draws from the prior, reined in where a vague one would give numbers that nothing can be computed with."""
    state, is_possible, failure = None, np.zeros(chains, dtype=np.bool_), None
    own = {factor.node.name: factor for factor in factors if factor.family}
    for reach in REACHES:
        trial = State(network, chains)
        for node in network.nodes.values():
            if node.name in own:
                _require_rule(own[node.name], trial)
            try:
                trial = _started(trial, node, reach, rng) if len(node.free) else trial
            except MissingNumbers as error:
                failure = error
                break
        else:
            state = trial if state is None else state.where(is_possible, trial)
            if (is_possible := log_density(factors, state) > -np.inf).all():
                break
    if state is None:
        assert failure is not None
        raise failure
    return state


def _started(state: State, node: Node, reach: float, rng: Generator) -> State:
    inputs, count = Inputs.of(state.network, node, node.free), state.chains * len(node.free)
    law = node.law(inputs.given(state))
    drawn = _shaped(law.sample(rng, count), state.chains)
    if isinstance(law, Categorical):  # a rare state may be the one that explains the evidence
        drawn[::2] = _shaped(Categorical(np.sign(law.probabilities)).sample(rng, count), state.chains)[::2]
    elif not law.is_whole and node.family != "uniform":
        scale = Scale(node, inputs)
        mean = np.exp(law.arguments[0]) if node.family == "log-normal" else law.moments()[0]  # type: ignore[attr-defined]
        mean = _shaped(np.broadcast_to(mean, (count, node.length)), state.chains)
        centre, point = (scale.unbounded(each, state, rng) for each in (mean, drawn))
        limit = (reach if node.family == "normal" else min(reach, LOG_REACH)) * rng.uniform(0.5, 1, point.shape)
        drawn = scale.natural(centre + np.clip(point - centre, -limit, limit), state)[0]
    return state.placed(node.name, node.free, drawn)


def _require_rule(factor: Factor, state: State) -> None:
    """The steps take a broken rule, such as a negative sd, for a density of 0, so it is reported here.

    Overflow and underflow are no fault of the model, and a start nearer the middle avoids them.
    """
    if isinstance(factor.node.distribution, Family):
        arguments, holds = factor.arguments(state), SIGNATURES[factor.family].holds
        tamed = [np.where(each == 0, TINY, np.minimum(each, 1e14)) for each in arguments]
        if not (holds(*arguments) | holds(*tamed) | ~np.isfinite(sum(arguments))).all():
            factor.node.law(factor.inputs.given(state))
