"""A factor as rows of text: a column for each variable, then a column of numbers."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from pgmstudio.engine.factor import Factor, require_factor
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.formats.table_text import split_cells
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.numbers import parse_number


def value_rows(states: Mapping[str, Sequence[str]], values: Floats, title: str) -> list[list[Cell]]:
    """NaN, which stands for an undefined entry, is an empty cell."""
    entries = zip(product(*states.values()), values.ravel().tolist(), strict=True)
    return [[*states, title], *([*key, "" if math.isnan(value) else value] for key, value in entries)]


def parse_factor(text: str, known: Mapping[str, Sequence[str]]) -> Factor:
    """The first row names the variables. Rows may come in any order, but each combination must be there once.

    Names and states that match those in `known` but for their case are taken as those.
    """
    header, *rows = split_cells(text)
    if len(header) < 2 or not rows or not all(header[:-1]):
        raise InvalidModel(
            "A table needs a first row of names, a column for each variable, and a last column of numbers."
        )
    names = [_spelt(name, list(known)) for name in header[:-1]]
    if len(set(names)) < len(names):
        raise InvalidModel("Two columns have the same name.")
    entries: dict[tuple[str, ...], float] = {}
    for line, row in enumerate(rows, start=2):
        key = tuple(_spelt(cell, known.get(name, ())) for name, cell in zip(names, row, strict=False))
        try:
            if not all(key) or key in entries:
                raise InvalidModel("its states are missing, or were given before.")
            entries[key] = parse_number(row[-1])
        except InvalidModel as error:
            raise InvalidModel(f"In row {line}, {error}") from None
    states = {name: list(dict.fromkeys(key[at] for key in entries)) for at, name in enumerate(names)}
    states.update({name: list(known[name]) for name in names if set(known.get(name, ())) == set(states[name])})
    if math.prod(require_factor(states)) > len(entries):
        absent = next(key for key in product(*states.values()) if key not in entries)
        raise InvalidModel(
            f"The table has no row for {', '.join(f'{n} = {s}' for n, s in zip(names, absent, strict=True))}."
        )
    return Factor(states, np.array([entries[key] for key in product(*states.values())]))


def _spelt(word: str, spellings: Sequence[str]) -> str:
    alike = [] if word in spellings else [each for each in spellings if each.casefold() == word.casefold()]
    return alike[0] if len(alike) == 1 else word
