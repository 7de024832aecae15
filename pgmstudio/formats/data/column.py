"""One column of data, read as texts, as numbers or as a variable's states."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data.cells import Cells
from pgmstudio.formats.data.notation import Notation, currency_signs, is_number, marks_shown, why_no_number
from pgmstudio.formats.data.origin import Origin
from pgmstudio.formats.data.states import GAP, UNMATCHED, match_floats, match_states, why_no_state
from pgmstudio.formats.data.words import folded, is_gap_marker, quoted, text_of
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.errors import FileError, counted
from pgmstudio.model.variable import Variable

Faults = dict[int, str]
"""Rows, from 0 and in order, each with a sentence on why its value cannot be used."""


class Reading(NamedTuple):
    values: NDArray[Any]
    """A faulty cell is a gap here."""
    faults: Faults


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    name: str
    cells: Cells
    origin: Origin

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<Column {quoted(self.name)}: {counted(len(self), 'row')}>"

    def texts(self, start: int = 0, stop: int | None = None) -> list[str]:
        return self.cells.texts(start, stop)

    @property
    def blanks(self) -> Flags:
        return self.cells.blanks

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it has numbers, and besides them only blanks and markers such as NA."""
        labels, floats = self.cells.labels, self.cells.floats
        has_numbers = any(map(is_number, labels)) or (floats is not None and not np.isnan(floats).all())
        return has_numbers and all(is_number(label) or is_gap_marker(label) for label in labels)

    @cached_property
    def spelt(self) -> Floats:
        """The number that each label spells, or NaN."""
        return self.origin.notation.read(self.cells.labels)

    @cached_property
    def notation(self) -> Notation:
        """Under which any part of the column is read as the whole is."""
        given = self.origin.notation
        marks, signs = marks_shown(self.cells.labels), currency_signs(self.cells.labels)
        return replace(given, in_column=given.in_column | marks, currencies=given.currencies | signs)

    def taken(self, rows: Indices | slice, origin: Origin) -> "Column":
        """`origin` is that of those rows."""
        return Column(self.name, self.cells.taken(rows), replace(origin, notation=self.notation))

    def recoded(self, meanings: Mapping[str, str], exact: Container[str] = ()) -> "Column":
        """With some texts replaced, by nothing for a gap. So are other spellings of them, unless they are `exact`."""
        if not meanings:
            return self
        cells, keys = self.cells, list(meanings)
        alike = {folded(key): meanings[key] for key in keys}
        numbers = zip(Notation(".").read(keys).tolist(), meanings.values(), strict=True)
        equal = {number: meaning for number, meaning in numbers if number == number}

        def meaning(text: str, number: float) -> str:
            if text in meanings or text in exact:
                return meanings.get(text, text)
            return equal.get(number, text) if number == number else alike.get(folded(text), text)

        codes, floats, texts = cells.codes, cells.floats, list(map(meaning, cells.labels, self.spelt.tolist()))
        for number, text in equal.items():
            if floats is not None and (is_equal := floats == number).any():
                codes, floats = np.where(is_equal, np.intp(len(texts)), codes), np.where(is_equal, np.nan, floats)
                texts.append(text)
        declared = tuple(filter(None, map(meaning, cells.declared, Notation(".").read(cells.declared).tolist())))
        recoded = replace(Cells.coded(codes, texts, floats), declared=declared)
        return Column(self.name, recoded, replace(self.origin, notation=self.notation))

    def levels(self) -> tuple[Indices, tuple[str, ...]]:
        """Codes, -1 for blanks, and the distinct texts in order of first appearance."""
        cells = self.cells.as_text()
        return cells.codes.astype(np.intp), cells.labels

    def numbers(self) -> Floats:
        """NaN for gaps."""
        return self.faultless(self.try_numbers())

    def positions(self, variable: Variable) -> NDArray[np.int16]:
        """Each row's state, -1 for gaps."""
        return self.faultless(self.try_positions(variable))

    def weights(self) -> Floats:
        return self.faultless(self.try_weights())

    def try_weights(self) -> Reading:
        """A faulty weight is 0."""
        values, faults = self.try_numbers()
        for row in np.flatnonzero(~(values >= 0)).tolist():
            faults.setdefault(row, "A weight cannot be negative." if values[row] < 0 else "The weight is missing.")
        return Reading(np.where(values >= 0, values, 0.0), dict(sorted(faults.items())))

    def try_numbers(self) -> Reading:
        cells, spelt = self.cells, self.spelt
        values = np.append(spelt, np.nan).take(cells.codes)
        faulty = [code for code in np.flatnonzero(np.isnan(spelt)).tolist() if not is_gap_marker(cells.labels[code])]
        faults = _faults(cells, faulty, lambda code: why_no_number(cells.labels[code], self.notation.currencies))
        return Reading(values if cells.floats is None else np.where(cells.codes < 0, cells.floats, values), faults)

    def try_positions(self, variable: Variable) -> Reading:
        cells, spelt = self.cells, self.spelt
        found = match_states(
            variable, cells.labels, spelt, is_numeric=self.is_numeric, has_indices=self.origin.is_netica
        )
        positions = np.array([*found, GAP], dtype=np.int16).take(cells.codes)
        faulty = [code for code, position in enumerate(found) if position == UNMATCHED]
        faults = _faults(
            cells, faulty, lambda code: why_no_state(variable, cells.labels[code], spelt[code], self.notation)
        )
        if cells.floats is not None:
            rows = np.flatnonzero(~np.isnan(cells.floats))
            positions[rows] = match_floats(variable, cells.floats[rows])
            rows = rows[positions[rows] == UNMATCHED]
            for row, number in zip(rows.tolist(), cells.floats[rows].tolist(), strict=True):
                faults[row] = f"{quoted(text := text_of(number))} {why_no_state(variable, text, number, self.notation)}"
        return Reading(np.maximum(positions, GAP), dict(sorted(faults.items())))

    def faultless(self, reading: Reading) -> NDArray[Any]:
        """Raises at the first fault."""
        if not reading.faults:
            return reading.values
        row, reason = next(iter(reading.faults.items()))
        others = len(reading.faults) - 1
        more = f" The column has {counted(others, 'more such value')}." if others else ""
        raise self.error(row, reason + more)

    def error(self, row: int, cause: str) -> FileError:
        return self.origin.error(cause, f"{self.origin.place(int(row))}, column {quoted(self.name)}")


def _faults(cells: Cells, faulty: list[int], explain: Callable[[int], str]) -> Faults:
    if not faulty:
        return {}
    reasons = {code: f"{quoted(cells.labels[code])} {explain(code)}" for code in faulty}
    rows = np.flatnonzero(np.isin(cells.codes, faulty))
    return dict(zip(rows.tolist(), map(reasons.__getitem__, cells.codes[rows].tolist()), strict=True))
