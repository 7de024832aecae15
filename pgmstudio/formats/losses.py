"""Saying what a format has no place for."""

from collections.abc import Collection

from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import DEFAULT_STATES
from pgmstudio.model.errors import listed
from pgmstudio.model.findings import Shaded


def left_out(model: Model, format_name: str, kept: Collection[str] = (), lost: Collection[str] = ()) -> list[str]:
    """A sentence that names each part which the model has and which is not among `kept`; or is among `lost`."""
    variables, looks = model.variables.values(), model.looks
    discrete = [variable.discrete for variable in variables if variable.states]
    shaded = [name for name, finding in model.evidence.items() if isinstance(finding, Shaded)]
    parts = {
        "tables": any(isinstance(variable.distribution, Table) for variable in variables),
        "distributions": any(not isinstance(variable.distribution, Table | None) for variable in variables),
        "states": any(domain.states != DEFAULT_STATES for domain in discrete),
        "the numbers and intervals of states": any(domain.values or domain.intervals for domain in discrete),
        "continuous values": len(discrete) < len(variables),
        "ties": any(len(members) > 1 for members in model.variables.ties.values()),
        "undirected links": model.variables.potentials,
        "two-headed arrows": model.variables.two_headed,
        "the evidence": any(not isinstance(finding, Shaded) for finding in model.evidence.values()),
        f"the shading of {listed(shaded, 3)} as observed without a value": shaded,
        "the other sequences": len(model.time.sequences) > 1,
        "cases": model.cases,
        "the costs of observing": any(variable.cost is not None for variable in variables),
        "groups": looks.groups,
        "the roles of decisions and utilities": any(variable.role != "random" for variable in variables),
        "the labels of states": any(domain.labels for domain in discrete),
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
    gone = [name for name, part in parts.items() if part and (name in lost if lost else name not in kept)]
    return [f"{format_name} has no place for {listed(gone, len(parts))}."] if gone else []
