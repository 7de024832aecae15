"""Named sets of findings, put by to come back to."""

from collections.abc import Mapping
from dataclasses import replace

from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.errors import InvalidModel, UnknownName, suggestion
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.observations import inputs_of
from pgmstudio.model.timeline import Findings


def save_case(model: Model, name: str) -> Model:
    """The present evidence, in place of any case of that name."""
    if not name.strip():
        raise InvalidModel("A case needs a name.")
    return replace(model, cases=model.cases.updated({name: model.evidence}))


def _known(model: Model, name: str) -> str:
    if name not in model.cases:
        raise UnknownName(f"There is no case “{name}”.{suggestion(name, model.cases)}")
    return name


def case_findings(model: Model, name: str) -> Findings:
    """With the data of any fixed input that came after the case was saved, which applying it must not lose."""
    findings = model.cases[_known(model, name)]
    later = inputs_of(model).without(findings)
    return findings.updated(later) if later else findings


def apply_case(model: Model, name: str) -> Model:
    return replace(model, evidence=case_findings(model, name))


def add_cases(model: Model, cases: Mapping[str, Findings]) -> Model:
    """None is overwritten: one whose name is taken by other findings gets a number, as in Dry (2)."""
    kept = dict(model.cases)
    for name, findings in cases.items():
        free, number = name, 1
        while kept.get(free, findings) != findings or (free != name and free in cases):
            number += 1
            free = f"{name} ({number})"
        kept[free] = findings
    return model if len(kept) == len(model.cases) else replace(model, cases=FrozenMap(kept))


def remove_case(model: Model, name: str) -> Model:
    model = pin_case(model, None) if model.looks.pinned_case == name else model
    return replace(model, cases=model.cases.without([_known(model, name)]))


def rename_case(model: Model, old: str, new: str) -> Model:
    if _known(model, old) == new:
        return model
    if not new.strip() or new in model.cases:
        raise InvalidModel(f"There already is a case called “{new}”." if new.strip() else "A case needs a name.")
    model = replace(model, cases=FrozenMap({new if name == old else name: each for name, each in model.cases.items()}))
    return pin_case(model, new) if model.looks.pinned_case == old else model


def pin_case(model: Model, name: str | None) -> Model:
    """Its posteriors are then marked on the bars."""
    return with_looks(model, pinned_case="" if name is None else _known(model, name))
