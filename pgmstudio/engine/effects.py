"""What seeing an exposure says about an outcome, beside what setting it does."""

from typing import NamedTuple

from pgmstudio.engine.inference import infer
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.findings import Finding, Intervention, Observed


class Contrast(NamedTuple):
    """The outcome's distribution for one state of the exposure; None where the evidence rules that out."""

    state: str
    seen: Floats | None
    done: Floats | None


def seeing_and_doing(model: Model, exposure: str, outcome: str, memory: int | None = None) -> list[Contrast]:
    """Under the saved findings on all other nodes."""

    def outcome_under(finding: Finding) -> Floats | None:
        evidence = {**model.evidence.without([outcome]), exposure: finding}
        try:
            return infer(model, evidence, targets=[outcome], method="exact", memory=memory)[outcome].probabilities
        except ImpossibleEvidence:
            return None

    states, _ = (model.variables[name].discrete.states for name in (exposure, outcome))
    return [Contrast(state, outcome_under(Observed(state)), outcome_under(Intervention(state))) for state in states]
