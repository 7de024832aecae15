"""Fixed probabilities: finding the likelihoods under which they hold (Jeffrey's rule).

Their logarithms minimise a convex function, which has no minimum exactly when the probabilities conflict.
Newton's method finds it where proportional fitting would crawl: among nodes that nearly determine each other.
"""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np

from pgmstudio.engine import exact
from pgmstudio.engine.conflicts import explain_impossible
from pgmstudio.engine.network import Network, Weights
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.findings import Evidence, describe_all

TOLERANCE = 1e-11
SMALL_JOINT = 4096
LONGEST_STEP, WIDEST_SPREAD, ROUNDS = 30, 700, 150

Oracle = Callable[[Weights], tuple[float, Floats]]
"""Under some likelihoods: the logarithm of the total, and the fixed nodes' marginals one after another."""


def fit(network: Network, weights: Weights, fixed: Weights, evidence: Evidence, limit: int) -> Weights:
    """`weights`, which must be possible, plus a likelihood on each node of `fixed`."""
    if not fixed:
        return weights

    def by_kernel(likelihoods: Weights) -> tuple[float, Floats]:
        log_total, values = exact.marginals(network, weights | likelihoods, fixed, limit)
        values = values if log_total > -math.inf else np.zeros(len(network.owners))
        return log_total, np.concatenate([values[network.cells[name]] for name in fixed])

    spans = dict(
        zip(fixed, (slice(*ends) for ends in pairwise(accumulate(map(len, fixed.values()), initial=0))), strict=True)
    )
    current = by_kernel({})[1]
    for name, wanted in fixed.items():
        if (ruled_out := (wanted > 0) & (current[spans[name]] == 0)).any():
            raise explain_impossible(network, weights | {name: 1.0 * ruled_out}, evidence, limit)
    oracle: Oracle = by_kernel
    if len(fixed) in range(2, 13) and math.prod(map(len, fixed.values())) <= SMALL_JOINT:
        table = exact.joint(network, weights, list(fixed), limit).values
        if table[table > 0].min() > 1e-100:
            oracle = _by_table(table, fixed)
    if likelihoods := _solve(oracle, spans, np.concatenate(list(fixed.values()))):
        return weights | likelihoods
    findings = describe_all({name: evidence[name] for name in fixed})
    raise ImpossibleEvidence(f"The fixed probabilities conflict: {findings} cannot all be met.", fixed)


def _solve(oracle: Oracle, spans: dict[str, slice], wanted: Floats) -> Weights | None:
    allowed = np.flatnonzero(wanted)

    def likelihoods(logs: Floats) -> Weights:
        return {name: np.exp(logs[span] - logs[span].max()) for name, span in spans.items()}

    def assess(logs: Floats) -> tuple[float, Floats]:
        log_total, marginals = oracle(likelihoods(logs))
        scale = sum(logs[span].max() for span in spans.values())
        return float(log_total + scale - logs[allowed] @ wanted[allowed]), marginals

    logs = np.where(wanted > 0, 0, -np.inf)
    for span in spans.values():  # one proportional sweep, which settles a single node
        objective, marginals = assess(logs)
        own = allowed[(allowed >= span.start) & (allowed < span.stop)]
        if objective == -math.inf or not marginals[own].all():
            return None
        logs[own] += np.log(wanted[own]) - np.log(marginals[own])
    objective, marginals = assess(logs)
    for _ in range(ROUNDS):
        if abs(marginals - wanted).max() <= TOLERANCE:
            return likelihoods(logs)
        if max(np.ptp(logs[span][wanted[span] > 0]) for span in spans.values()) > WIDEST_SPREAD:
            break
        covariance = np.diag(np.full(len(wanted), 1e-13))
        for span in spans.values():
            for cell in span.start + np.flatnonzero(marginals[span]):
                alone = logs.copy()
                alone[span], alone[cell] = -np.inf, 0
                covariance[cell] += marginals[cell] * (oracle(likelihoods(alone))[1] - marginals)
        step = np.zeros(len(wanted))
        step[allowed] = np.linalg.lstsq(covariance[np.ix_(allowed, allowed)], (wanted - marginals)[allowed], rcond=0)[0]
        step *= min(1, LONGEST_STEP / abs(step).max())
        while (tried := assess(logs + step))[0] > objective + 1e-12 * (1 + abs(objective)):
            step /= 2
        logs, (objective, marginals) = logs + step, tried
    return None


def _by_table(table: Floats, fixed: Weights) -> Oracle:
    """A pass over the joint of the fixed nodes costs microseconds, where the kernel's may cost seconds."""
    states = np.indices([len(each) for each in fixed.values()]).reshape(len(fixed), -1)

    def oracle(likelihoods: Weights) -> tuple[float, Floats]:
        with np.errstate(divide="ignore"):
            logs = np.log(table) + sum(
                np.log(each)[row] for each, row in zip(likelihoods.values(), states, strict=True)
            )
        log_total = float(np.logaddexp.reduce(logs))
        shares = np.exp(logs - (log_total if log_total > -math.inf else 0))
        return log_total, np.concatenate([np.bincount(row, shares) for row in states])

    return oracle
