"""Which state of a variable a cell's text means."""

import math
import re
from collections.abc import Sequence

import numpy as np

from pgmstudio.formats.data.notation import Notation, currency_signs, is_number, why_no_number
from pgmstudio.formats.data.words import by_folded, folded, is_gap_marker, quoted, text_of
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import listed
from pgmstudio.model.variable import Variable

GAP, UNMATCHED = -1, -2
_BOOLEANS = {"true": 1.0, "false": 0.0}


def match_states(
    variable: Variable, texts: Sequence[str], numbers: Floats, *, is_numeric: bool, has_indices: bool
) -> list[int]:
    """For each text and the number that it spells: a state's position, GAP or UNMATCHED."""
    domain, alike = variable.discrete, by_folded(variable.states)
    spelt: dict[float, list[str]] = {}
    for state, number in zip(domain.states, _spelt(domain).tolist(), strict=True):
        spelt.setdefault(number, []).append(state)

    def position(text: str, number: float) -> int:
        if text in domain.positions:
            return domain.positions[text]
        names = alike.get(folded(text), [])
        names = [name for name in names if name.strip().casefold() == text.casefold()] or names
        if names and (math.isnan(number) or " " not in text + names[0]):  # 15 is not the state "1 5"
            return domain.positions[names[0]] if len(names) == 1 else UNMATCHED
        if is_gap_marker(text):
            return GAP
        if has_indices and re.fullmatch(r"#\d{1,5}", text):
            return int(text[1:]) if int(text[1:]) < len(domain.states) else UNMATCHED
        if text.lower() in _BOOLEANS:
            return _boolean_position(domain, _BOOLEANS[text.lower()])
        if math.isnan(number) or (not is_numeric and re.match(r"0\d", text)):
            return UNMATCHED
        named = spelt.get(number, [])
        return domain.positions.get(named[0] if len(named) == 1 else domain.state_of(number) or "", UNMATCHED)

    return list(map(position, texts, numbers.tolist()))


def match_floats(variable: Variable, floats: Floats) -> Indices:
    """Numbers between the same two landmarks of a domain are matched alike, so one of them stands for all."""
    domain = variable.discrete
    landmarks = np.unique([*_spelt(domain), *(domain.values or ()), *np.ravel(domain.intervals or ())])
    spans = np.searchsorted(landmarks, floats, "left") + np.searchsorted(landmarks, floats, "right")
    examples = np.full(2 * len(landmarks) + 1, np.nan)
    examples[spans] = floats
    texts = [text_of(number) for number in examples.tolist()]
    found = match_states(variable, texts, examples, is_numeric=True, has_indices=False)
    return np.asarray(np.take(found, spans), dtype=np.intp)


def why_no_state(variable: Variable, text: str, number: float, notation: Notation) -> str:
    domain = variable.discrete
    if math.isnan(number) and (rivals := by_folded(domain.states).get(folded(text))):
        return f"could be the state {' or '.join(map(quoted, rivals))} of {variable.name}."
    if domain.is_numeric and math.isnan(number) and is_number(text):
        return why_no_number(text, notation.currencies)
    is_date = re.fullmatch(r"\d\d?[-. ][A-Za-z]{3}|[A-Za-z]{3}-\d\d|\d{4}-\d\d-\d\d", text)
    hint = " A spreadsheet may have turned the state into a date." if is_date else ""
    if domain.intervals and not math.isnan(number):
        hint = " None of their intervals holds this number."
    elif domain.intervals:
        return f"is neither a number nor a state of {variable.name}.{hint}"
    return f"is not a state of {variable.name}, whose states are {listed(domain.states)}.{hint}"


def _spelt(domain: Discrete) -> Floats:
    """A state such as $10 goes by its name alone, or 10 € would be taken for it."""
    return Notation(".").read(["" if currency_signs([state]) else state for state in domain.states])


def _boolean_position(domain: Discrete, truth: float) -> int:
    """TRUE is also yes, present or 1, where the other state is the opposite."""
    meanings = Discrete(domain.states).numbers
    if meanings is None or sorted(meanings) != [0, 1]:
        return UNMATCHED
    return int(np.flatnonzero(meanings == truth)[0])
