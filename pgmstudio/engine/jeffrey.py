"""Fixed probabilities: finding the likelihoods under which they hold (Jeffrey's rule, fitted iteratively)."""

import math
from collections.abc import Callable

import numpy as np

from pgmstudio.engine import exact
from pgmstudio.engine.conflicts import explain_impossible
from pgmstudio.engine.network import Network, Weights
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.findings import Evidence, describe_all
from pgmstudio.model.table import Floats

TOLERANCE = 1e-11
SMALL_JOINT = 4096
Marginal = Callable[[Weights, str], Floats]


def fit(network: Network, weights: Weights, fixed: Weights, evidence: Evidence, limit: int) -> Weights:
    """`weights`, which must be possible, plus a likelihood on each node of `fixed`."""

    def by_kernel(likelihoods: Weights, name: str) -> Floats:
        outcome = exact.marginals(network, weights | likelihoods, [name], limit)
        return outcome.values[network.cells[name]] if outcome.log_total > -math.inf else 0 * fixed[name]

    for name, wanted in fixed.items():
        if (ruled_out := (wanted > 0) & (by_kernel({}, name) == 0)).any():
            raise explain_impossible(network, weights | {name: 1.0 * ruled_out}, evidence, limit)
    marginal: Marginal = by_kernel
    sweeps = 200
    if len(fixed) in range(2, 13) and math.prod(map(len, fixed.values())) <= SMALL_JOINT:
        table = exact.joint(network, weights, list(fixed), limit).values
        if table[table > 0].min() > 1e-100:
            marginal, sweeps = _by_table(table, fixed), 5000
    likelihoods = {name: np.ones(len(wanted)) for name, wanted in fixed.items()}
    if _converges(marginal, likelihoods, fixed, sweeps):
        return weights | likelihoods
    findings = describe_all({name: evidence[name] for name in fixed})
    raise ImpossibleEvidence(f"The fixed probabilities conflict: {findings} could not all be met.", fixed)


def _converges(marginal: Marginal, likelihoods: Weights, fixed: Weights, sweeps: int) -> bool:
    for _ in range(sweeps):
        settled = True
        for name, wanted in fixed.items():
            current, allowed = marginal(likelihoods, name), wanted > 0
            if not (current[allowed].all() and likelihoods[name][allowed].all()):
                return False
            if abs(current - wanted).max() > TOLERANCE or current[~allowed].any():
                logs = np.log(likelihoods[name][allowed]) + np.log(wanted[allowed]) - np.log(current[allowed])
                likelihoods[name], settled = np.zeros(len(wanted)), False
                likelihoods[name][allowed] = np.exp(logs - logs.max())
        if settled:
            return True
    return False


def _by_table(table: Floats, fixed: Weights) -> Marginal:
    """Sweeps over the joint of the fixed nodes cost microseconds, where the kernel's may cost seconds."""
    states = dict(zip(fixed, np.indices([len(each) for each in fixed.values()]).reshape(len(fixed), -1), strict=True))

    def marginal(likelihoods: Weights, name: str) -> Floats:
        weighted = math.prod((each[states[other]] for other, each in likelihoods.items()), start=table)
        sums: Floats = np.bincount(states[name], weighted).astype(np.float64)
        return sums / (sums.sum() or 1)

    return marginal
