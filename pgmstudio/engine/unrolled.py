"""Putting a question about time or plates to the unrolled network."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from pgmstudio.engine.query import Findings
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import InvalidQuery, UnknownName
from pgmstudio.model.findings import FixedProbability
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import find_instance, node_of, place_of
from pgmstudio.model.unrolling import Unrolled, unrolled


class Question(NamedTuple):
    model: Model
    evidence: Findings | None
    do: Findings | None
    names: list[str] | None


def repeats(model: Model, steps: int | None = None) -> bool:
    require_model(model)
    if steps is not None and not model.variables.in_time:
        raise InvalidQuery("No node of this model is in time, so it has no steps.")
    return model.variables.repeats


def checked_names(model: Model, names: str | Iterable[str]) -> list[str]:
    """Of nodes and instances of a posed model, each once."""
    names = list(dict.fromkeys([names] if isinstance(names, str) else names))
    for name in names:
        variable = model.variables[node_of(model.variables, name)]
        if instance := find_instance(model.variables, name):
            if variable.in_time and instance.coordinates[0] >= model.time.steps:
                raise UnknownName(
                    f"There is no {name}: the last slice is {model.time.steps - 1:,}. Ask for more steps."
                )
            place_of(model, instance)
    return names


def copies_of(flat: Unrolled, names: Iterable[str]) -> list[str]:
    """A node stands for all its instances."""
    found: list[str] = []
    for name in names:
        instance = find_instance(flat.source.variables, name)
        found += [flat.members[instance.node][place_of(flat.source, instance)]] if instance else flat.members[name]
    return list(dict.fromkeys(found))


def instance_of(flat: Unrolled, name: str, found: Mapping[str, Any], at: Callable[[Any, int], Any]) -> Any:
    """The answer about one instance. If only the plates are unrolled, `at` takes a slice from a copy's answer."""
    instance = find_instance(flat.source.variables, name)
    assert instance is not None
    copies = flat.members[instance.node]
    step, place = divmod(place_of(flat.source, instance), len(copies))
    return at(found[copies[place]], step) if flat.model.variables[copies[place]].in_time else found[copies[place]]


def has_fixed_probability(model: Model) -> bool:
    """Only the engine for plain networks fits those."""
    return any(isinstance(finding, FixedProbability) for finding in model.evidence.values())


def plain_question(
    model: Model, evidence: Findings | None, do: Findings | None, steps: int | None, names: Iterable[str] | None = None
) -> Question:
    """The same question about a network without time or plates."""
    if not repeats(model, steps):
        return Question(model, evidence, do, None if names is None else model.variables.checked(names))
    flat = unrolled(model := posed(model, evidence, do, steps))
    return Question(flat.model, None, None, None if names is None else copies_of(flat, checked_names(model, names)))
