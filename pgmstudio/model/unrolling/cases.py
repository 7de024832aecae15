"""Saved cases, carried over to the unrolled network."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

from pgmstudio.model.core import Model
from pgmstudio.model.edits.cases import apply_case, pin_case
from pgmstudio.model.errors import LossWarning, listed
from pgmstudio.model.findings import Finding
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.observations import finding_at, inputs_of
from pgmstudio.model.repetition import evidence_steps
from pgmstudio.model.series import Series
from pgmstudio.model.unrolling.copies import Unrolled


def with_cases(flat: Unrolled) -> Model:
    """Warns of what cannot come along."""
    source, pinned = flat.source, flat.source.looks.pinned_case
    if flat.model is source:
        return flat.model
    timed = (at[0] for node, at in flat.origins.values() if source.variables[node].in_time)
    for loss in unrolling_losses(source, 1 + max(timed, default=0)):
        warnings.warn(loss, LossWarning, stacklevel=3)
    cases = {name: FrozenMap(dict(_findings(flat, case))) for name, case in _carried(source).items()}
    return pin_case(replace(flat.model, cases=FrozenMap(cases)), pinned if pinned in cases else None)


def unrolling_losses(model: Model, steps: int) -> list[str]:
    """A sentence for each part of the saved cases and sequences that a network of so many slices lacks."""
    carried, losses = _carried(model), []
    if lost := [f"“{name}”" for name in model.cases if name not in carried]:
        losses.append(f"Cases with other values of the fixed inputs are left out: {listed(lost)}.")
    if longer := [f"“{name}”" for name, case in carried.items() if evidence_steps(case) > steps]:
        losses.append(f"Findings after slice {steps - 1:,} are left out of {listed(longer)}.")
    if len(model.time.sequences) > 1:
        losses.append(f"Only the evidence of the sequence “{model.time.sequence}” is kept.")
    return losses


def _carried(model: Model) -> dict[str, Model]:
    """Inputs become numbers of the network, so a case with other inputs cannot be had there."""
    cases = {name: apply_case(model, name) for name in model.cases}
    return {name: case for name, case in cases.items() if inputs_of(case) == inputs_of(model)}


def _findings(flat: Unrolled, case: Model) -> Iterator[tuple[str, Finding]]:
    for name, finding in case.evidence.without(inputs_of(case)).items():
        for place, copy in enumerate(flat.members[name]):
            own = finding_at(case.variables[name], finding, place) if isinstance(finding, Series) else finding
            if own is not None:
                yield copy, own
