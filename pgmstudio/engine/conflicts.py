"""Finding which findings make the evidence impossible."""

import math
from collections.abc import Callable

from pgmstudio.engine import exact
from pgmstudio.engine.network import Network, Weights
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.findings import Evidence, describe_all


def minimal_conflict(names: list[str], is_impossible: Callable[[list[str]], bool]) -> list[str]:
    """Some of these, impossible together, of which none can be spared (Junker's QuickXplain)."""

    def needed(background: list[str], candidates: list[str]) -> list[str]:
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        if is_impossible(background + first):
            return needed(background, first)
        second = needed(background + first, second)
        return second if is_impossible(background + second) else needed(background + second, first) + second

    return needed([], names) if names and not is_impossible([]) else []


def impossible(names: list[str], evidence: Evidence) -> ImpossibleEvidence:
    if not names:
        return ImpossibleEvidence("The potentials give every combination of states the weight 0.")
    findings = describe_all({name: evidence[name] for name in names})
    verdict = "cannot hold together" if len(names) > 1 else "cannot hold in this model"
    return ImpossibleEvidence(f"The evidence is impossible: {findings} {verdict}.", names)


def explain_impossible(network: Network, weights: Weights, evidence: Evidence, limit: int) -> ImpossibleEvidence:
    """The error for weights under which nothing is possible."""

    def is_impossible(names: list[str]) -> bool:
        return exact.marginals(network, {name: weights[name] for name in names}, (), limit).log_total == -math.inf

    return impossible(
        minimal_conflict([name for name, each in weights.items() if not each.all()], is_impossible), evidence
    )
