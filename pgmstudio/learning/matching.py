"""How a table fits an existing model: which column each node takes, and which values are none of its states."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from pgmstudio.formats.data import Column, DataTable
from pgmstudio.formats.data.words import folded
from pgmstudio.learning.dataset import bound_columns, free_columns, readings
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import FileError
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

_MOST_STRAYS = 100
_MOST_SUGGESTIONS = 3
_TRUTHS = {"1": "yes", "y": "yes", "t": "yes", "0": "no", "n": "no", "f": "no"}


class Stray(NamedTuple):
    """A value that a node cannot take. `suggestion` is a state, or empty."""

    text: str
    rows: int
    first_row: int
    suggestion: str = ""


class Match(NamedTuple):
    node: str
    column: str = ""
    """Empty if it has none. For a vector, the first."""
    suggestions: tuple[str, ...] = ()
    """For a node without a column, the free columns that might be its own."""
    strays: tuple[Stray, ...] = ()
    """The commonest, up to a hundred."""
    faulty_rows: int = 0
    problem: str = ""
    """Why no column could be chosen, such as two of the same name."""


def match(model: Model, table: DataTable) -> dict[str, Match]:
    """For each node but the fixed parameters."""
    problems = {name: _problem(model, name, table) for name, v in model.variables.items() if not v.is_parameter}
    clear = Variables({name: model.variables[name] for name, problem in problems.items() if not problem})
    found = bound_columns(Model(clear, learning=model.learning), table)
    free = free_columns(model, table, found)
    return {
        name: _matched(model, name, found[name])
        if name in found
        else Match(name, suggestions=_likely_columns(model.variables[name], free), problem=problem)
        for name, problem in problems.items()
    }


def _problem(model: Model, name: str, table: DataTable) -> str:
    try:
        bound_columns(Model(Variables({name: model.variables[name]}), learning=model.learning), table)
    except FileError as error:
        return str(error)
    return ""


def _matched(model: Model, name: str, columns: list[Column]) -> Match:
    variable, strays, faulty = model.variables[name], [], set[int]()
    for column, reading in readings(variable, model.learning.binding(name), columns):
        faulty.update(reading.faults)
        rows = np.array(list(reading.faults), dtype=np.intp)
        cells = column.cells.taken(rows).as_text()
        counts, firsts = cells.counts(), rows[np.unique(cells.codes, return_index=True)[1]]
        for code in np.argsort(-counts, kind="stable")[:_MOST_STRAYS].tolist():
            text = cells.labels[code]
            strays.append(Stray(text, int(counts[code]), int(firsts[code]), _likely_state(text, variable.states)))
    return Match(name, columns[0].name, (), tuple(strays), len(faulty))


def _likely_state(text: str, states: Sequence[str]) -> str:
    truth = Discrete((_TRUTHS.get(text.lower(), text),))
    own = Discrete(tuple(states))
    if len(states) == 2 and own.numbers is not None and truth.numbers is not None and set(own.numbers) == {0, 1}:
        return next((s for s, number in zip(states, own.numbers, strict=True) if number == truth.numbers[0]), "")
    return next(iter(_near(text, states)), "")


def _near(text: str, names: Sequence[str]) -> list[str]:
    """The one name that starts as the text does, or the reverse; and then those that are spelt nearly like it."""
    key, known = folded(text), {folded(name): name for name in names}
    begun = [each for each in known if each.startswith(key) or key.startswith(each)]
    close = get_close_matches(key, known, n=_MOST_SUGGESTIONS)
    return [known[each] for each in dict.fromkeys([*begun * (len(begun) == 1), *close])]


def _likely_columns(variable: Variable, free: list[Column]) -> tuple[str, ...]:
    """By their headings, and then by holding the node's states."""
    states = set(map(folded, variable.states))
    holding = (
        c.name for c in free if 1 < len(c.cells.labels) <= len(states) and states >= set(map(folded, c.cells.labels))
    )
    return tuple(dict.fromkeys([*_near(variable.name, [c.name for c in free]), *holding]))[:_MOST_SUGGESTIONS]
