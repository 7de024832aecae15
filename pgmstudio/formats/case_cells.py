"""A finding as the text of one cell: yes, do(yes), not(low or mid), likelihood(0.8 : 0.2), fixed(…), observed()."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from pgmstudio.formats.data.notation import Notation
from pgmstudio.formats.data.states import GAP, match_states, why_no_state
from pgmstudio.formats.data.words import is_gap_marker, quoted, tidy
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.findings import (
    Excluded,
    Finding,
    FixedProbability,
    Intervention,
    Likelihood,
    Measured,
    Observed,
    Shaded,
    Weighted,
    with_force,
)
from pgmstudio.model.numbers import parse_number, parse_numbers
from pgmstudio.model.variable import Variable

_CALL = re.compile(r"(do|not|likelihood|fixed|observed)\s*\((.*)\)", re.IGNORECASE | re.DOTALL)
_NETICA_SET = re.compile(r"(~?)\s*\{(.*)\}", re.DOTALL)


def cell_of(variable: Variable, finding: Finding) -> Cell:
    """Where a state's name would be misread, such as one with “or” in it, its position stands for it: #0."""
    for cell in _spellings(variable, finding):
        with suppress(PGMError):
            if not isinstance(cell, str) or finding_in(variable, tidy(cell), Notation(".")) == finding:
                return cell
    raise InvalidQuery(f"The finding on {variable.name} cannot be written so that it reads back the same.")


def _spellings(variable: Variable, finding: Finding) -> Iterator[Cell]:
    for spell in (str, lambda state: f"#{variable.position(state)}"):
        match finding:
            case Observed(state):
                yield spell(state)
            case Intervention(state):
                yield f"do({spell(state)})"
            case Excluded(states):
                yield f"not({' or '.join(map(spell, states))})"
            case Weighted():
                word = "likelihood" if isinstance(finding, Likelihood) else "fixed"
                yield f"{word}({' : '.join(map(repr, finding.weights))})"
            case Measured((number,), False) if float(f"{number:.16g}") == number:  # all that a workbook keeps
                yield number
            case Measured(numbers, forced):
                text = f"[{' '.join(map(repr, numbers))}]" if len(numbers) > 1 or not forced else repr(numbers[0])
                yield f"do({text})" if forced else text
            case Shaded():
                yield "observed()"


def is_spelt_out(variable: Variable, text: str) -> bool:
    """Whether it is more than the state or the number that any table of data may have."""
    is_special = _CALL.fullmatch(text) or _NETICA_SET.fullmatch(text) or text.startswith(("#", "["))
    return text not in variable.states and bool(is_special or variable.domain.length > 1)


def finding_in(variable: Variable, text: str, notation: Notation) -> Finding | None:
    """Not yet checked against the variable."""
    if text not in variable.states and (found := _NETICA_SET.fullmatch(text)) and variable.states:
        return _netica_set(variable, found[2], bool(found[1]), notation)
    if text in variable.states or not (found := _CALL.fullmatch(text)):
        return _value(variable, text, notation)
    word, inner = found[1].lower(), found[2].strip()
    if word == "observed" and not inner:
        return Shaded()
    if word in ("do", "observed"):
        if (value := _value(variable, inner, notation)) is None:
            raise InvalidQuery(f"{quoted(text)} names no value.")
        return with_force(value, word == "do")
    if word == "not":
        parts = [inner] if inner in variable.states else re.split(r"\s+or\s+", inner)
        return Excluded(_state(variable, part, notation) for part in parts)
    weights = map(parse_number, re.split(r"[:;]" if re.search("[:;]", inner) else r",\s+|,(?=\d*\.)", inner))
    return (Likelihood if word == "likelihood" else FixedProbability)(list(weights))


def _value(variable: Variable, text: str, notation: Notation) -> Finding | None:
    if variable.states:
        position = _position(variable, text, notation)
        return None if position == GAP else Observed(variable.states[position])
    if is_gap_marker(text):
        return None
    length = variable.domain.length
    if length == 1 and not np.isnan(number := notation.read([text])[0]):
        return Measured((float(number),))
    return Measured(tuple(parse_numbers(text, length)))


def _position(variable: Variable, text: str, notation: Notation) -> int:
    numbers = notation.read([text])
    (position,) = match_states(variable, [text], numbers, is_numeric=False, has_indices=True)
    if position < GAP:
        raise InvalidQuery(f"{quoted(text)} {why_no_state(variable, text, numbers[0], notation)}")
    return position


def _state(variable: Variable, text: str, notation: Notation) -> str:
    if (position := _position(variable, text.strip(), notation)) == GAP:
        raise InvalidQuery(f"{quoted(text)} is not a state of {variable.name}.")
    return variable.states[position]


def _netica_set(variable: Variable, inner: str, is_negated: bool, notation: Notation) -> Finding | None:
    """{a, b} is one of these states, ~{a, b} none of them, and {a 0.8, b 0.2} a likelihood."""
    parts = [part.split() for part in inner.split(",") if part.strip()]
    if not is_negated and parts and all(len(part) == 2 for part in parts):
        weights = {_state(variable, state, notation): parse_number(weight) for state, weight in parts}
        return Likelihood([weights.get(state, 0.0) for state in variable.states])
    named = {_state(variable, " ".join(part), notation) for part in parts}
    excluded = [state for state in variable.states if (state in named) == is_negated]
    return Excluded(excluded) if excluded else None
