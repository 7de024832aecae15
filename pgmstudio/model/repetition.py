"""How often a model's nodes repeat, in time and in plates, and what their instances are called."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Continuous
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, UnknownName, unknown_node
from pgmstudio.model.formulas import evaluation, syntax
from pgmstudio.model.plates import Instances
from pgmstudio.model.series import Series
from pgmstudio.model.tabulation import parameter_values
from pgmstudio.model.variables import Variables

_INSTANCE = re.compile(r"(.+)\[(\d{1,9}(?:, ?\d{1,9})*)\]", re.DOTALL)


def count_from(text: str, variables: Variables) -> int | None:
    """What a formula of fixed parameters comes to, to the nearest whole number; None if it is no such formula."""
    values = {name: value for name, value in parameter_values(variables).items() if not variables[name].repeats}
    try:
        found = evaluation.numbers(text, dict.fromkeys(values, Continuous()), values)
    except syntax.FormulaError:
        return None
    return round(found.item()) if found.size == 1 and math.isfinite(found.item()) else None


def plate_size(model: Model, plate: str) -> int | None:
    """None for a mere symbol."""
    size = model.plates[plate].size
    found = size if isinstance(size, int) else count_from(size, model.variables)
    return found if found is not None and found >= 1 else None


def instances_of(model: Model, plates: Iterable[str]) -> Instances:
    sizes = {}
    for plate in model.plates.in_order(plates):
        if (size := plate_size(model, plate)) is None:
            members = [name for name, variable in model.variables.items() if plate in variable.plates]
            raise MissingNumbers(
                f"The plate {plate} needs a number for its size, in place of {model.plates[plate].size}.", members
            )
        sizes[plate] = size
    return Instances(sizes, model.cells)


def faults_of(model: Model) -> dict[str, str]:
    """The nodes that break a rule of time or plates, or whose index does not fit its plate; with a clause each."""
    variables, faults = model.variables, dict(model.variables.misfits)
    for name, variable in variables.items() if variables.in_plates else ():
        for link in variable.links:
            spare = model.plates.in_order(variables[link.parent].plates - variable.plates)
            for plate, picker in zip(spare, link.index, strict=False):
                if (size := plate_size(model, plate)) not in (None, count := len(variables[picker.parent].states)):
                    faults.setdefault(
                        name,
                        f"{picker.parent} has {count} states to pick {link.parent} by, but {plate} has size {size}",
                    )
            if link.index and not _are_dense(model, variables[link.parent].plates):
                faults.setdefault(name, f"{name} picks {link.parent}, some of whose instances do not exist")
    return faults


def _are_dense(model: Model, plates: frozenset[str]) -> bool:
    return any(plate_size(model, plate) is None for plate in plates) or instances_of(model, plates).is_dense


def evidence_steps(model: Model) -> int:
    """The length of the longest evidence in time."""
    series = ((model.variables[name], each) for name, each in model.evidence.items() if isinstance(each, Series))
    lengths = (-(-len(each) // max(1, len(instances_of(model, v.plates)))) for v, each in series if v.in_time)
    return max(lengths, default=0)


def steps_of(model: Model) -> int:
    return max(model.time.steps, evidence_steps(model))


def instance_name(name: str, coordinates: Sequence[int]) -> str:
    return f"{name}[{','.join(map(str, coordinates))}]" if len(coordinates) else name


class Instance(NamedTuple):
    """The slice comes first among the coordinates, then the plates in the model's order."""

    node: str
    coordinates: tuple[int, ...]


def find_instance(variables: Variables, name: str) -> Instance | None:
    """What a name such as Rain[3] or Answer[2,3] stands for, unless a node has that very name."""
    match = _INSTANCE.fullmatch(name) if isinstance(name, str) and name not in variables else None
    if match is None or (variable := variables.get(match[1])) is None:
        return None
    coordinates = tuple(map(int, match[2].split(",")))
    return Instance(match[1], coordinates) if len(coordinates) == variable.in_time + len(variable.plates) else None


def node_of(variables: Variables, name: str) -> str:
    """The node that is called so, or of which this is an instance."""
    if name in variables:
        return name
    if (found := find_instance(variables, name)) is None:
        raise unknown_node(name, variables)
    return found.node


def place_of(model: Model, instance: Instance) -> int:
    """Its position in the node's series."""
    variable = model.variables[instance.node]
    instances = instances_of(model, variable.plates)
    step, inner = (instance.coordinates[0] if variable.in_time else 0), instance.coordinates[variable.in_time :]
    if (position := int(instances.find(dict(zip(instances.plates, np.array(inner), strict=True)))[0])) < 0:
        raise UnknownName(f"{instance.node} has no instance {instance_name(*instance)}.")
    limits.require(step + 1, limits.STEPS, "The timeline", "slices")
    require_places(instance.node, (step + 1) * len(instances))
    return step * len(instances) + position


def require_places(name: str, count: int) -> None:
    limits.require(count, limits.INSTANCES, name, "instances")


def require_slices(model: Model) -> None:
    """A node in time and in plates has its instances anew in every slice."""
    for variable in model.variables.values():
        if variable.in_time and variable.plates:
            require_places(variable.name, steps_of(model) * len(instances_of(model, variable.plates)))


def require_plain(model: Model, subject: str) -> None:
    if model.variables.repeats:
        raise InvalidQuery(f"{subject} needs a network without time or plates. Unroll the model first.")


def sizeless_plates(model: Model) -> list[str]:
    """Those with nodes whose size is a mere symbol, as in a figure."""
    return [plate for plate in model.plates if plate_size(model, plate) is None and model.members(plate)]
