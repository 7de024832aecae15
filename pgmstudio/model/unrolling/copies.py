"""What both kinds of unrolling share: the result, the limits, and how a copy is named and labelled."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.findings import Finding, Measured
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Looks
from pgmstudio.model.plates import Plates
from pgmstudio.model.repetition import Instance, instance_name, instances_of
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

_SUBSCRIPT = re.compile(r"_(?:\{([^{}]*)\}|(\w))(?=\s*\$?\s*$)")


class Unrolled(NamedTuple):
    source: Model
    model: Model
    members: Mapping[str, list[str]]
    """For each node of the source its copies, in the order of a series."""
    origins: Mapping[str, Instance]
    """The reverse. A node that only picks or aggregates for another has no origin."""


def require_room(model: Model, steps: int) -> None:
    if steps < 1:
        raise InvalidModel("Unrolling needs at least one slice.")
    sizes = {plates: len(instances_of(model, plates)) for plates in {v.plates for v in model.variables.values()}}
    counts = [(v, sizes[v.plates] * (steps if v.in_time else 1)) for v in model.variables.values()]
    limits.require(sum(count for _, count in counts), limits.NODES, "The unrolled network", "nodes")
    entries = sum(count * v.distribution.entries for v, count in counts if v.distribution is not None)
    limits.require(entries, limits.MODEL_ENTRIES, "The unrolled network", "table entries")


def has_named_instances(model: Model, variable: Variable) -> bool:
    """Whether the labels of its copies show them; those are plain text, whatever signs the names have."""
    return not variable.latex and any(model.plates[plate].instances for plate in variable.plates)


def copy_label(model: Model, instance: Instance) -> str:
    """A subscript of index letters, as in z_{dn}, gets their numbers. Plain text gets the instances' names."""
    variable, numbers = model.variables[instance.node], ",".join(map(str, instance.coordinates))
    if has_named_instances(model, variable):
        names = [()] * (len(instance.coordinates) - len(variable.plates))
        named = [*names, *(model.plates[plate].instances for plate in model.plates.in_order(variable.plates))]
        words = (own[at] if own else str(at) for own, at in zip(named, instance.coordinates, strict=True))
        return f"{variable.label or variable.name}[{', '.join(words)}]"
    if not variable.latex or not numbers:
        return variable.label and instance_name(variable.label, instance.coordinates)
    plates = model.plates.in_order(variable.plates)
    letters = ["t"] * (len(instance.coordinates) - len(plates)) + [model.plates[plate].index for plate in plates]
    return with_subscripts(variable.label, list(zip(letters, map(str, instance.coordinates), strict=True)))


def with_subscripts(latex: str, values: Sequence[tuple[str, str]], separator: str = ",") -> str:
    """Each value goes in the place of its index letter, or else they all go in a subscript of their own."""
    found, by_letter = _SUBSCRIPT.search(latex), dict(values)
    written = re.sub(r"[\s,]", "", found[1] or found[2] or "") if found else ""
    if found and sorted(written) == sorted(letter for letter, _ in values):
        return f"{latex[: found.start()].lstrip('$')}_{{{separator.join(by_letter[each] for each in written)}}}"
    base = latex.strip("$")
    is_atom = re.fullmatch(r"\w|\\[A-Za-z]+(\{[^{}]*\})?", base)
    return f"{base if is_atom else f'{{{base}}}'}_{{{separator.join(value for _, value in values)}}}"


def with_input(variable: Variable, finding: Finding | None) -> Variable:
    """A fixed input that has data becomes a parameter of that value."""
    own = variable.distribution
    if not isinstance(own, Constant) or not isinstance(finding, Measured):
        return variable
    value = finding.value[0]
    return replace(variable, distribution=Constant(value, min(own.low, value), max(own.high, value)), tie=None)


def assembled(
    source: Model, variables: Iterable[Variable], evidence: Mapping[str, Finding], origins: Mapping[str, Instance]
) -> Model:
    by_name: dict[str, Variable] = {}
    for variable in variables:
        if by_name.setdefault(variable.name, variable) is not variable:
            raise InvalidModel(f"Unrolling would give two nodes called “{variable.name}”. Rename one.")
    whole = Variables(by_name)
    lonely = [replace(whole[members[0]], tie=None) for members in whole.ties.values() if len(members) == 1]
    colors, marks = source.looks.colors, source.marks
    looks = Looks(
        source.looks.view, colors=FrozenMap({n: colors[o.node] for n, o in origins.items() if o.node in colors})
    )
    marked = {n: mark for n, o in origins.items() if (mark := marks.get(n) or marks.get(o.node))} if marks else {}
    return replace(
        source,
        variables=whole.updated({variable.name: variable for variable in lonely}),
        evidence=FrozenMap(evidence),
        looks=replace(looks, shows_factors=source.looks.shows_factors),
        marks=FrozenMap(marked),
        time=source.question.time,
        plates=Plates(),
        cells=(),
        learning=source.learning.within(whole),
        cases=FrozenMap(),
    )
