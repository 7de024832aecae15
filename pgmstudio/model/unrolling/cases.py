"""Saved cases, carried over to the unrolled network."""

from collections.abc import Iterator
from dataclasses import replace

from pgmstudio.model.core import Model
from pgmstudio.model.edits.cases import apply_case, pin_case
from pgmstudio.model.findings import Finding
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.observations import finding_at, inputs_of
from pgmstudio.model.series import Series
from pgmstudio.model.unrolling.copies import Unrolled


def with_cases(flat: Unrolled) -> Model:
    """Inputs have become numbers of the network, so a case with other inputs cannot be had there."""
    source, pinned = flat.source, flat.source.looks.pinned_case
    if flat.model is source or not source.cases:
        return flat.model
    cases = {
        name: FrozenMap(dict(_findings(flat, case)))
        for name in source.cases
        if inputs_of(case := apply_case(source, name)) == inputs_of(source)
    }
    return pin_case(replace(flat.model, cases=FrozenMap(cases)), pinned if pinned in cases else None)


def _findings(flat: Unrolled, case: Model) -> Iterator[tuple[str, Finding]]:
    for name, finding in case.evidence.without(inputs_of(case)).items():
        for place, copy in enumerate(flat.members[name]):
            own = finding_at(case.variables[name], finding, place) if isinstance(finding, Series) else finding
            if own is not None:
                yield copy, own
