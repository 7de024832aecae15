"""Setting and retracting the findings that a project holds."""

from dataclasses import replace

from pgmstudio.model.core import Model
from pgmstudio.model.findings import Excluded, Finding, as_finding
from pgmstudio.model.frozen import FrozenMap


def set_finding(model: Model, name: str, finding: object) -> Model:
    """Replace the finding on a node. A state's name or a number observes it; None retracts."""
    variable = model.variables[name]
    if finding is None:
        return replace(model, evidence=model.evidence.without([name]))
    return replace(model, evidence=model.evidence.updated({name: as_finding(variable, finding)}))


def toggle_finding(model: Model, name: str, finding: Finding) -> Model:
    return set_finding(model, name, None if model.evidence.get(name) == finding else finding)


def toggle_excluded(model: Model, name: str, state: str) -> Model:
    current = model.evidence.get(name)
    states = set(current.states if isinstance(current, Excluded) else ()) ^ {state}
    return set_finding(model, name, Excluded(*states) if states else None)


def clear_evidence(model: Model) -> Model:
    return replace(model, evidence=FrozenMap())
