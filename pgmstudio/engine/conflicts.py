"""Finding which findings make the evidence impossible."""

import math

from pgmstudio.engine import exact
from pgmstudio.engine.network import Network, Weights
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.findings import Evidence, describe_all


def explain_impossible(network: Network, weights: Weights, evidence: Evidence, limit: int) -> ImpossibleEvidence:
    """The error for weights under which nothing is possible, naming findings of which none can be spared."""

    def impossible(names: list[str]) -> bool:
        return exact.marginals(network, {name: weights[name] for name in names}, (), limit).log_total == -math.inf

    def needed(background: list[str], candidates: list[str]) -> list[str]:
        """Junker's QuickXplain. The background is possible alone, and impossible with the candidates."""
        if len(candidates) == 1:
            return candidates
        first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        if impossible(background + first):
            return needed(background, first)
        second = needed(background + first, second)
        return second if impossible(background + second) else needed(background + second, first) + second

    names = needed([], [name for name, each in weights.items() if not each.all()])
    findings = describe_all({name: evidence[name] for name in names})
    verdict = "cannot hold together" if len(names) > 1 else "cannot hold in this model"
    return ImpossibleEvidence(f"The evidence is impossible: {findings} {verdict}.", names)
