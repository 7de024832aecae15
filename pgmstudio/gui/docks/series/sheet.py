"""A grid of findings: a row for each slice or instance, a column for each node; and the text in its cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.errors import InvalidQuery, listed
from pgmstudio.model.findings import Excluded, Finding, Intervention, Likelihood, Measured, Observed
from pgmstudio.model.numbers import format_numbers, parse_number
from pgmstudio.model.observations import finding_at, fraction_fault, fractions_in, single, with_entries
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

_FORCED = re.compile(r"do(?:\s*\((.+)\)|\s+(.+))", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Order:
    """The instance in each row. It equals only itself, which is quick to tell."""

    positions: Indices

    @cached_property
    def rows(self) -> Indices:
        return np.argsort(self.positions)


class Column(NamedTuple):
    node: str
    title: str
    offset: int = 0
    stride: int = 1
    order: Order | None = None

    def place(self, row: int) -> int:
        return self.offset + (int(self.order.positions[row]) if self.order else row) * self.stride

    def places(self, rows: range) -> slice | Indices:
        if self.order:
            return self.offset + self.order.positions[rows.start : rows.stop] * self.stride
        return slice(self.place(rows.start), self.place(rows.stop), self.stride)


class Sheet(NamedTuple):
    columns: Sequence[Column] = ()
    length: int = 0
    row_title: Callable[[int], str] = str
    can_grow: bool = False
    """Whether a row past the end may be typed into."""
    unsized: str = ""
    """A plate that has no size yet, and takes that of what is pasted."""


def require_size(sheet: Sheet) -> None:
    if sheet.unsized:
        raise InvalidQuery(f"The plate {sheet.unsized} has no size yet. Type one in the inspector, or paste a column.")


def finding_in(model: Model, column: Column, row: int) -> Finding | None:
    series = model.evidence.get(column.node)
    is_there = isinstance(series, Series)
    return finding_at(model.variables[column.node], series, column.place(row)) if is_there else None  # type: ignore[arg-type]


def finding_text(finding: Finding | None, digits: int = 6) -> str:
    match finding:
        case Observed(state):
            return state
        case Intervention(state):
            return f"do({state})"
        case Measured(value, forced):
            return f"do({format_numbers(value, digits)})" if forced else format_numbers(value, digits)
        case Excluded(states):
            return f"not {', '.join(states)}"
        case Likelihood():
            return " : ".join(f"{weight:.{digits}g}" for weight in finding.weights)
    return ""


def _state(variable: Variable, text: str) -> str:
    """The start of a name is enough, if only one state has it. Numbers are taken as they are."""
    folded, states = text.casefold(), variable.states
    same = [state for state in states if state == text] or [state for state in states if state.casefold() == folded]
    started = [state for state in states if state.casefold().startswith(folded)] if text[0].isalpha() else []
    if len(found := same or started) > 1:
        raise InvalidQuery(f"“{text}” could be {listed(found).replace(' and ', ' or ')}.")
    try:
        return found[0] if found else variable.discrete.state_of(float(text)) or text
    except ValueError:
        return text


def typed_finding(variable: Variable, text: str) -> object:
    """What `finding_text` writes can be typed."""
    if not (text := text.strip()):
        return None
    if text in variable.states:
        return Observed(text)
    if forced := _FORCED.fullmatch(text):
        inner = (forced[1] or forced[2]).strip()
        return Intervention(_state(variable, inner) if variable.states and inner else inner)
    if variable.states and text.lower().startswith("not "):
        return Excluded(*(_state(variable, part.strip()) for part in text[4:].split(",") if part.strip()))
    if variable.states and text.count(":") == len(variable.states) - 1 > 0:
        return Likelihood(*map(parse_number, text.split(":")))
    return Observed(_state(variable, text) if variable.states else text)


def with_cells(model: Model, column: Column, rows: range, entries: Series) -> Model:
    for place in fractions_in(variable := model.variables[column.node], entries)[:1]:
        raise InvalidQuery(fraction_fault(variable, entries, place))
    return with_entries(model, column.node, np.r_[column.places(rows)], entries)


def with_filled(model: Model, column: Column, rows: range, value: object) -> Model:
    return with_cells(model, column, rows, single(model.variables[column.node], value))


def share_titles(variables: Variables, name: str) -> tuple[str, ...]:
    """For a vector of probabilities: the states that they are of, or else their numbers. Nothing for other nodes."""

    def is_family(node: str, family: str) -> bool:
        own = variables[node].distribution
        return isinstance(own, Family) and own.family == family

    length = variables[name].domain.length * is_family(name, "dirichlet")
    users = (variables[child].states for child in variables.children[name] if is_family(child, "categorical"))
    return next((states for states in users if len(states) == length), tuple(map(str, range(length))))
