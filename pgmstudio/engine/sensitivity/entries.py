"""One probability of a model: what it is called, how far it is varied, and what its row does meanwhile."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.table import ProbabilityRows
from pgmstudio.model.edits.tables import Initial, set_cells
from pgmstudio.model.errors import InvalidModel, InvalidQuery, UnknownName, suggestion
from pgmstudio.model.numbers import format_number, parse_number
from pgmstudio.model.variables import Variables

MOST_SUGGESTED = 2000


class Entry(NamedTuple):
    """A cell of a table or a noisy-MAX. `step` is the initial slice whose table it is in, if any."""

    node: str
    row: int
    column: int
    step: int | None = None

    def table(self, variables: Variables) -> ProbabilityRows:
        table = variables[self.node].distribution_at(self.step)
        if not isinstance(table, ProbabilityRows):
            raise InvalidQuery(f"{self.node} has no table of probabilities.")
        if not (0 <= self.row < len(table.rows) and 0 <= self.column < table.rows.shape[1]):
            raise InvalidQuery(f"The table of {self.node} has no cell in row {self.row} and column {self.column}.")
        return table

    def value(self, variables: Variables) -> float:
        return float(self.table(variables).normalised[self.row, self.column])

    def text(self, variables: Variables) -> str:
        table, variable = self.table(variables), variables[self.node]
        given = table.describe_row(variables.site(self.node, step=self.step), self.row)
        if isinstance(table, NoisyMax):
            given = "leak" if self.row == len(table.rows) - 1 else f"only {given}"
        when = f"[{'t' if self.step is None else self.step}]" * variable.in_time
        return f"P({self.node}{when} = {variable.states[self.column]}{given and ' | '}{given})"

    def row_at(self, variables: Variables, value: float) -> Floats:
        """The other entries keep their proportions. If they are all 0, they get equal shares."""
        if not 0 <= value <= 1:
            raise InvalidQuery(f"A probability lies between 0 and 1, and {format_number(value)} does not.")
        row: Floats = self.table(variables).normalised[self.row].copy()
        if len(row) == 1:
            raise InvalidQuery(f"{self.node} has only one state, so its probability cannot vary.")
        row[self.column] = 0
        row = row / row.sum() if row.any() else np.full(len(row), 1 / (len(row) - 1))
        row *= 1 - value
        row[self.column] = value
        return row

    def applied(self, model: Model, value: float) -> Model:
        """The model with this entry at a value, in every table that shares it."""
        row = self.row_at(model.variables, value)
        owner = self.node if self.step is None else Initial(self.node, self.step)
        return set_cells(model, owner, [self.row] * len(row), range(len(row)), row)


def find_entry(variables: Variables, text: str) -> Entry:
    """From its text, in which spaces and the enclosing P( ) may be left out."""
    wanted = "".join(text.split())
    near: list[str] = []
    for name, variable in variables.items():
        if not wanted.startswith((bare := "".join(name.split()), f"P({bare}")):
            continue
        for step in variable.forms:
            if isinstance(table := variable.distribution_at(step), ProbabilityRows):
                for row, column in np.ndindex(table.rows.shape):
                    own = (entry := Entry(name, row, column, step)).text(variables)
                    if "".join(own.split()) in (wanted, f"P({wanted})"):
                        return entry
                    near += [own] * (len(near) < MOST_SUGGESTED)
    hint = suggestion(text, near) or f" Write it like “{near[0] if near else 'P(Rain = yes | Cloudy = no)'}”."
    raise UnknownName(f"No table has the entry “{text}”.{hint}")


@dataclass(frozen=True)
class Spread:
    """How far each entry is varied: by an amount, by a share of its value, or from 0 to 1."""

    kind: Literal["absolute", "relative", "full"] = "relative"
    amount: float = 0.1

    def __post_init__(self) -> None:
        if self.kind not in ("absolute", "relative", "full") or not 0 < self.amount <= 1:
            raise InvalidQuery("The range must be an amount up to 1, such as 0.05; a share up to 100%; or “full”.")

    @classmethod
    def of(cls, given: "Spread | float | str") -> "Spread":
        """A number is an amount, a percentage is a share, and "full" is everything."""
        if isinstance(given, Spread):
            return given
        text = str(given).strip().lstrip("±")
        if text == "full":
            return cls("full")
        try:
            amount = parse_number(text)
        except InvalidModel:
            amount = 0
        return cls("relative" if text.endswith("%") else "absolute", amount)

    def ends(self, values: Floats) -> Floats:
        """The lower ends, and the upper ones."""
        reach = 1.0 if self.kind == "full" else self.amount * (values if self.kind == "relative" else 1.0)
        return np.array([np.maximum(values - reach, 0), np.minimum(values + reach, 1)])

    def __str__(self) -> str:
        if self.kind == "full":
            return "from 0 to 1"
        return f"by ±{self.amount:g}" if self.kind == "absolute" else f"by ±{100 * self.amount:g}% of its value"
