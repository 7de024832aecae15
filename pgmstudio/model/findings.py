"""The kinds of evidence on one variable."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pgmstudio.model.arrays import SUM_TOLERANCE
from pgmstudio.model.errors import InvalidQuery, counted, listed
from pgmstudio.model.numbers import format_numbers, parse_numbers
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


def flattened(arguments: Iterable[Any]) -> list[Any]:
    """Several things may be given one by one, or as one list."""
    return [
        item
        for each in arguments
        for item in (each if isinstance(each, Iterable) and not isinstance(each, str) else [each])
    ]


@dataclass(frozen=True, slots=True)
class Observed:
    """The variable was seen in this state."""

    state: str


@dataclass(frozen=True, slots=True)
class Intervention:
    """The variable was forced into this state, whatever its parents."""

    state: str


@dataclass(frozen=True, slots=True)
class Measured:
    """A continuous variable was seen to have this value, or was forced to."""

    value: tuple[float, ...]
    is_forced: bool = False


@dataclass(frozen=True, slots=True, init=False)
class Excluded:
    """The variable is in none of these states."""

    states: tuple[str, ...]

    def __init__(self, *states: str | Iterable[str]) -> None:
        object.__setattr__(self, "states", tuple(map(str, flattened(states))))


@dataclass(frozen=True, slots=True, init=False)
class Weighted:
    """A finding with a number for each state, in the order of the states."""

    weights: tuple[float, ...]

    def __init__(self, *weights: float | Iterable[float]) -> None:
        try:
            if any(isinstance(each, Mapping | str) for each in weights):
                raise TypeError
            object.__setattr__(self, "weights", tuple(map(float, flattened(weights))))
        except (TypeError, ValueError):
            raise InvalidQuery(f"{type(self).__name__} takes a list with a number for each state.") from None


class Likelihood(Weighted):
    """Something was seen that has these probabilities under the variable's states."""

    __slots__ = ()


class FixedProbability(Weighted):
    """The variable has this distribution after all other findings (Jeffrey's rule)."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Shaded:
    """The variable counts as observed in a figure and for independence, but has no value and moves no number."""


Finding = Observed | Intervention | Excluded | Likelihood | FixedProbability | Measured | Shaded | Series
Evidence = Mapping[str, Finding]


def is_forced(finding: Finding | None) -> bool:
    return isinstance(finding, Intervention) or (isinstance(finding, Measured) and finding.is_forced)


def with_force(finding: Finding, forced: bool) -> Finding:
    """The same state or value, as an intervention or as an observation."""
    if isinstance(finding, Series):
        return Series(finding.values, forced, finding.soft) if forced or finding.forced.any() else finding
    if isinstance(finding, Measured):
        return Measured(finding.value, forced)
    return (
        (Intervention if forced else Observed)(finding.state)
        if isinstance(finding, Observed | Intervention)
        else finding
    )


def is_certain(variable: Variable, finding: Finding) -> bool:
    """Whether it leaves one value possible."""
    return (
        isinstance(finding, Observed | Intervention | Measured | Shaded)
        or sum(map(bool, state_weights(variable, finding))) == 1
    )


def _measured(variable: Variable, value: object) -> Measured:
    if variable.is_parameter:
        raise InvalidQuery(
            f"{variable.name} is a fixed parameter, and cannot be observed. Set its value in the model instead."
        )
    given = (
        value.value
        if isinstance(value, Measured)
        else value.state
        if isinstance(value, Observed | Intervention)
        else value
    )
    length = variable.domain.length
    try:
        numbers = np.array(parse_numbers(given, length) if isinstance(given, str) else given, dtype=np.float64).ravel()
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if len(numbers) != length or not (abs(numbers) < 1e150).all():
        raise InvalidQuery(
            f"{variable.name} is continuous, so its finding must be "
            f"{'a number' if length == 1 else f'{length} numbers'}, not {given!r}."
        )
    return Measured(tuple(numbers.tolist()), isinstance(value, Measured | Intervention) and is_forced(value))


def as_finding(variable: Variable, value: object) -> Finding:
    """A checked finding, from a finding or the name of a state. A number is a name, never a position.

    To choose an option of a decision is to intervene.
    """
    finding = _checked(variable, value)
    if variable.role != "decision" or isinstance(finding, Shaded):
        return finding
    if not isinstance(finding, Observed | Intervention | Measured):
        raise InvalidQuery(f"{variable.name} is a decision, so choose exactly one of its options.")
    return with_force(finding, True)


def _checked(variable: Variable, value: object) -> Finding:
    if isinstance(value, Shaded) and not variable.is_parameter:
        return value
    if not variable.states:
        return _measured(variable, value)
    if isinstance(value, int | float | np.number) and str(value) not in variable.states:
        value = variable.discrete.state_of(float(value)) or value
    if isinstance(value, str | int | float | np.generic):
        value = Observed(str(value))
    match value:
        case Observed(state) | Intervention(state):
            variable.position(state)
            return value
        case Excluded(states):
            positions = sorted({variable.position(state) for state in states})
            if not 0 < len(positions) < len(variable.states):
                raise InvalidQuery(f"Exclude at least one state of {variable.name}, but not all of them.")
            return Excluded(*(variable.states[position] for position in positions))
        case Likelihood() | FixedProbability():
            _check_weights(variable, value)
            return value
    raise InvalidQuery(
        f"The evidence on {variable.name} must be a state's name, Excluded(...), Likelihood([...]) "
        f"or FixedProbability([...]), not {type(value).__name__}."
    )


def as_evidence(variables: Variables, values: Mapping[str, object]) -> dict[str, Finding]:
    """Checked findings; None and NaN stand for no finding."""
    evidence = {}
    for name, value in values.items():
        variable = variables[name]
        if value is not None and not (isinstance(value, float) and math.isnan(value)):
            evidence[name] = as_finding(variable, value)
    return evidence


def _check_weights(variable: Variable, finding: Weighted) -> None:
    weights, name = finding.weights, variable.name
    if len(weights) != len(variable.states):
        raise InvalidQuery(f"{name} has {len(variable.states)} states, but {len(weights)} numbers were given.")
    if not all(0 <= weight < math.inf for weight in weights) or not any(weights):
        raise InvalidQuery(f"The numbers for {name} must be finite, not negative, and not all zero.")
    if isinstance(finding, FixedProbability) and abs(sum(weights) - 1) > SUM_TOLERANCE:
        raise InvalidQuery(f"The fixed probabilities of {name} sum to {sum(weights):.7g}, not 1.")


def state_weights(variable: Variable, finding: Finding) -> list[float]:
    """The finding as a number for each state."""
    match finding:
        case Observed(state) | Intervention(state):
            return [float(each == state) for each in variable.states]
        case Excluded(states):
            return [float(each not in states) for each in variable.states]
    return list(finding.weights) if isinstance(finding, Weighted) else []


def describe(name: str, finding: Finding) -> str:
    match finding:
        case Observed(state):
            return f"{name} = {state}"
        case Intervention(state):
            return f"do({name} = {state})"
        case Excluded(states):
            return f"{name} ≠ {', '.join(states)}"
        case Measured(value, forced):
            text = f"{name} = {format_numbers(value)}"
            return f"do({text})" if forced else text
        case Shaded():
            return f"{name} is observed, without a value"
        case Series():
            return f"{name}: {counted(finding.count, 'value')}"
    kind = "likelihood" if isinstance(finding, Likelihood) else "fixed at"
    return f"{name} {kind} {' : '.join(f'{weight:.6g}' for weight in finding.weights)}"


def describe_all(evidence: Evidence) -> str:
    return listed([describe(name, finding) for name, finding in evidence.items()], most=len(evidence))


def without_shading(evidence: Mapping[str, Finding]) -> dict[str, Finding]:
    """A shaded node has no value, and so moves no number."""
    return {name: finding for name, finding in evidence.items() if not isinstance(finding, Shaded)}
