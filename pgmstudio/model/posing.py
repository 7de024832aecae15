"""A question about a model with time or plates, as a model that holds its findings."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.findings import (
    Intervention,
    Measured,
    Observed,
    Shaded,
    with_force,
)
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.inputs import require_input_data
from pgmstudio.model.observations import inputs_of, with_finding, with_findings
from pgmstudio.model.repetition import evidence_steps, instances_of
from pgmstudio.model.series import Series


def posed(
    model: Model,
    evidence: Mapping[str, object] | None = None,
    do: Mapping[str, object] | None = None,
    steps: int | None = None,
) -> Model:
    """The model with a question's findings as its evidence, and with `time.steps` the number of slices asked for."""
    for title, given in (("evidence", evidence), ("do", do)):
        if given is not None and not hasattr(given, "items"):
            raise InvalidQuery(f'The {title} must map names to lists of states, as in {{"Rain": ["yes", None]}}.')
    saved = model.evidence if evidence is None else inputs_of(model)
    model = replace(model, evidence=saved.without(name for name, each in saved.items() if isinstance(each, Shaded)))
    given = dict(evidence.items()) if evidence is not None else {}
    model = with_findings(model, given, given)
    for name, value in do.items() if do is not None else ():
        model = _intervened(model, name, value, may_replace=evidence is None)
    require_input_data(model)
    longest = evidence_steps(model)
    if steps is None:
        findings = replace(model, evidence=model.evidence.without(inputs_of(model)))
        asked = evidence_steps(findings) if evidence is not None else 0
        steps = asked or max(longest, model.time.steps)
    elif isinstance(steps, bool) or not isinstance(steps, int | np.integer) or steps < 1:
        raise InvalidQuery(f"The number of steps must be a whole number of at least 1, not {steps!r}.")
    limits.require(int(steps), limits.STEPS, "The timeline", "slices")
    model = replace(model, time=replace(model.time, steps=int(steps)))
    return _cut_to_steps(model, may_lose=evidence is None and not do) if longest > steps else model


def _intervened(model: Model, name: str, value: object, may_replace: bool) -> Model:
    alone = with_finding(replace(model, evidence=FrozenMap()), name, value)
    for node, finding in alone.evidence.items():
        old, is_series = model.evidence.get(node), isinstance(finding, Series)
        if model.variables[node].is_parameter or not isinstance(finding, Series | Observed | Intervention | Measured):
            raise InvalidQuery(f"An intervention needs one state or value of a random node, not this for {name}.")
        if isinstance(finding, Series):
            if finding.soft:
                raise InvalidQuery(f"An intervention needs one state or value for {name}.")
            places, length = (
                np.flatnonzero(finding.is_known),
                max(len(finding), len(old) if isinstance(old, Series) else 0),
            )
            old = old if isinstance(old, Series) else Series.empty(model.variables[node].domain)
            clashes = old.taken(places).count > 0
            finding = old.overwritten(places, Series(finding.values[places], True)).resized(length)
        if not may_replace and (clashes if is_series else old is not None):
            raise InvalidQuery(f"{name} cannot be in both the evidence and do.")
        findings = model.evidence.updated({node: finding if is_series else with_force(finding, True)})
        model = replace(model, evidence=findings, plates=alone.plates)
    return model


def _cut_to_steps(model: Model, may_lose: bool) -> Model:
    """Saved evidence is cut to the slices that are asked for. Evidence given with the question must fit them."""
    cut = {}
    for name, series in model.evidence.items():
        if isinstance(series, Series) and (variable := model.variables[name]).in_time:
            cut[name] = series.resized(min(len(series), model.time.steps * len(instances_of(model, variable.plates))))
            if cut[name].count < series.count and not (may_lose or variable.is_parameter):
                raise InvalidQuery(f"The evidence on {name} goes on past the {model.time.steps:,} steps asked for.")
    return replace(model, evidence=model.evidence.updated(cut))
