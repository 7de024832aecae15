"""What is known before the data is seen: arrows that must or must not be, tiers, and numbers to leave alone."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from pgmstudio.model.core import Model, parents_first
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.learning import Rule


def with_learning(model: Model, **changes: object) -> Model:
    learning = model.learning.but(**changes)
    return model if learning == model.learning else replace(model, learning=learning)


def constrain_arrow(model: Model, parent: str, child: str, rule: Rule | None) -> Model:
    """None leaves the arrow to the data."""
    if model.variables[parent] is model.variables[child]:
        raise InvalidModel("An arrow needs two nodes.")
    if rule not in ("required", "forbidden", None):
        raise InvalidModel(f"An arrow can be required or forbidden, not “{rule}”.")
    pair, old = (parent, child), model.learning
    required, forbidden = (
        (*(each for each in pairs if each != pair), *[pair] * (rule == name))
        for name, pairs in (("required", old.required), ("forbidden", old.forbidden))
    )
    return _consistent(with_learning(model, required=required, forbidden=forbidden))


def constrain_nodes(model: Model, names: str | Iterable[str], way: Literal["in", "out"], forbid: bool = True) -> Model:
    """Forbid, or allow again, every arrow into or out of these nodes."""
    if way not in ("in", "out"):
        raise InvalidModel(f"Arrows go “in” or “out”, not “{way}”.")
    part = "roots" if way == "in" else "leaves"
    return _consistent(with_learning(model, **{part: _toggled(model, getattr(model.learning, part), names, forbid)}))


def set_tier(model: Model, names: str | Iterable[str], tier: int | None) -> Model:
    """Tiers count from 1, and no arrow is learnt from a later one to an earlier one."""
    if tier is not None and tier < 1:
        raise InvalidModel("Tiers are numbered from 1.")
    nodes = _nodes(model, names)
    others = {name: each for name, each in model.learning.tiers.items() if name not in nodes}
    return _consistent(with_learning(model, tiers=others | (dict.fromkeys(nodes, tier) if tier else {})))


def set_locked(model: Model, names: str | Iterable[str], locked: bool = True) -> Model:
    """Learning changes neither the parents nor the numbers of a locked node."""
    return with_learning(model, locked=_toggled(model, model.learning.locked, names, locked))


def _nodes(model: Model, names: str | Iterable[str]) -> dict[str, None]:
    return dict.fromkeys(model.variables[name].name for name in ([names] if isinstance(names, str) else names))


def _toggled(model: Model, old: tuple[str, ...], names: str | Iterable[str], is_on: bool) -> tuple[str, ...]:
    nodes = _nodes(model, names)
    return tuple(dict.fromkeys((*old, *nodes))) if is_on else tuple(name for name in old if name not in nodes)


def _consistent(model: Model) -> Model:
    learning, parents = model.learning, dict[str, list[str]]()
    for parent, child in learning.required:
        if ban := learning.ban(parent, child):
            raise InvalidModel(f"{parent} → {child} cannot be required while {ban}.")
        parents.setdefault(child, []).append(parent)
    parents_first(parents)
    return model
