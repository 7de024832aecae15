"""Named sets of findings, put by to come back to."""

from dataclasses import replace

from pgmstudio.model.core import Model
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.errors import InvalidModel, UnknownName, suggestion
from pgmstudio.model.frozen import FrozenMap


def save_case(model: Model, name: str) -> Model:
    """The present evidence, in place of any case of that name."""
    if not name.strip():
        raise InvalidModel("A case needs a name.")
    return replace(model, cases=model.cases.updated({name: model.evidence}))


def _known(model: Model, name: str) -> str:
    if name not in model.cases:
        raise UnknownName(f"There is no case “{name}”.{suggestion(name, model.cases)}")
    return name


def apply_case(model: Model, name: str) -> Model:
    return replace(model, evidence=model.cases[_known(model, name)])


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
