"""The attached table as a model's nodes read it. What a change of the model leaves alone is not read again. No Qt."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data import Column, Reading
from pgmstudio.gui.attached import Attached, Choice, table_of
from pgmstudio.gui.data_edits import profile_under
from pgmstudio.learning.dataset import bound_columns, readings, weight_column
from pgmstudio.learning.matching import Match, match
from pgmstudio.learning.profiles import Profile
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.errors import FileError
from pgmstudio.model.learning import Learning
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

T = TypeVar("T")


def as_read(model: Model) -> Model:
    """Only what decides how cells are read, so that arrows, numbers and evidence ask the worker nothing new."""
    variables = {
        name: Variable(
            name, v.domain, label=v.label, label_is_latex=v.label_is_latex, in_time=v.in_time, plates=v.plates
        )
        for name, v in model.variables.items()
        if not v.is_parameter
    }
    learning = Learning(model.learning.bindings, model.learning.weight_column)
    return Model(Variables(variables), learning=learning)


class Part(NamedTuple):
    """One column as it was read."""

    column: str
    values: NDArray[Any]
    faulty: Indices
    reasons: list[str]

    @staticmethod
    def of(column: Column, reading: Reading) -> "Part":
        return Part(column.name, reading.values, np.fromiter(reading.faults, np.intp), list(reading.faults.values()))

    @property
    def gaps(self) -> int:
        is_gap = np.isnan(self.values) if self.values.dtype.kind == "f" else self.values < 0
        return int(np.count_nonzero(is_gap)) - len(self.faulty)

    def faults_in(self, rows: range) -> dict[int, str]:
        start, stop = np.searchsorted(self.faulty, [rows.start, rows.stop]).tolist()
        return dict(zip(self.faulty[start:stop].tolist(), self.reasons[start:stop], strict=True))


class Matched:
    def __init__(self, model: Model, attached: Attached, earlier: "Matched | None") -> None:
        self.model, self.attached, self.table = model, attached, table_of(attached)
        self._earlier = earlier._kept if earlier is not None and earlier.table is self.table else {}
        self._kept: dict[Hashable, Any] = {}
        self.problems = {name: problem for name in model.variables if (problem := self._problem(name))}
        self.bound = bound_columns(self._only([n for n in model.variables if n not in self.problems]), self.table)
        self.weighing = weight_column(model, self.table)

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = self._earlier[key] if key in self._earlier else compute()
        found: T = self._kept[key]
        return found

    def key_of(self, node: str) -> Hashable:
        binding = msgspec.json.encode(self.model.learning.binding(node))
        return node, self.model.variables[node].domain, binding, *(column.name for column in self.bound[node])

    def parts(self, node: str) -> list[Part]:
        variable, binding = self.model.variables[node], self.model.learning.binding(node)
        found = readings(variable, binding, self.bound[node])
        return self.kept(("parts", self.key_of(node)), lambda: [Part.of(*each) for each in found])

    def match(self, node: str) -> Match:
        """Of a node that has a column."""
        return self.kept(("match", self.key_of(node)), lambda: match(self._only([node]), self.table)[node])

    @cached_property
    def unmatched(self) -> dict[str, Match]:
        """The nodes without a column, against the columns without a node."""
        used = {column for columns in self.bound.values() for column in columns}
        free = replace(self.table, columns={n: c for n, c in self.table.columns.items() if c not in used}, repeated={})
        return match(self._only([name for name in self.model.variables if name not in self.bound]), free)

    @cached_property
    def weights(self) -> Part | None:
        if (column := self.weighing) is None:
            return None
        return self.kept(("weights", column.name), lambda: Part.of(column, column.try_weights()))

    @cached_property
    def all_parts(self) -> list[Part]:
        """The columns that nodes take, the weights, and other columns of numbers that have malformed cells."""
        parts = [*(part for node in self.bound for part in self.parts(node)), *filter(None, [self.weights])]
        used = {part.column for part in parts}
        for name, column in self.table.columns.items():
            if name not in used and (faults := self.profile(column, self.attached.choice(name)).malformed):
                parts.append(Part.of(column, Reading(np.empty(0), faults)))
        return parts

    @cached_property
    def faulty_rows(self) -> Indices:
        is_faulty = np.zeros(len(self.table), dtype=bool)
        for part in self.all_parts:
            is_faulty[part.faulty] = True
        return np.flatnonzero(is_faulty)

    def profile(self, column: Column, choice: Choice) -> Profile:
        key = "profile", column.name, choice.missing, choice.kind == "states"
        return self.kept(key, lambda: profile_under(column, choice))

    def _only(self, names: list[str]) -> Model:
        return Model(Variables({name: self.model.variables[name] for name in names}), learning=self.model.learning)

    def _problem(self, name: str) -> str:
        try:
            bound_columns(self._only([name]), self.table)
        except FileError as error:
            return str(error)
        return ""


_latest: list[Matched] = []


def matched(model: Model, attached: Attached) -> Matched:
    if _latest and _latest[0].attached.bare != attached.bare:
        _latest.clear()  # before the next table is read, to halve the peak of memory
    if not _latest or (_latest[0].model, _latest[0].attached) != (model, attached):
        _latest[:] = [Matched(model, attached, next(iter(_latest), None))]
    return _latest[0]
