"""Saying what a format has no place for."""

from collections.abc import Collection

from pgmstudio.model.core import Model
from pgmstudio.model.domains import DEFAULT_STATES
from pgmstudio.model.errors import listed


def left_out(model: Model, format_name: str, kept: Collection[str]) -> list[str]:
    """A sentence that names each part which the model has and which is not among `kept`."""
    variables, looks = model.variables.values(), model.looks
    parts = {
        "tables": any(variable.distribution for variable in variables),
        "states": any(variable.states != DEFAULT_STATES for variable in variables),
        "two-headed arrows": model.variables.two_headed,
        "the evidence": model.evidence,
        "causal marks": model.marks,
        "the workbench": model.workbench,
        "labels": any(variable.label for variable in variables),
        "descriptions": model.title
        or model.notes
        or any(variable.notes or variable.properties for variable in variables),
        "colours": looks.colors,
        "bends": looks.bends,
        "text notes": looks.notes,
    }
    lost = [name for name, part in parts.items() if part and name not in kept]
    return [f"{format_name} has no place for {listed(lost, len(parts))}."] if lost else []
