"""What `infer` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pgmstudio.model.errors import InvalidQuery, MissingNumbers
from pgmstudio.model.numbers import format_probability
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable, Variables


class Marginal:
    """The distribution of one variable. `marginal["yes"]` is the probability of that state."""

    __slots__ = ("_variable", "probabilities")

    def __init__(self, variable: Variable, probabilities: Floats) -> None:
        self._variable, self.probabilities = variable, probabilities

    @property
    def states(self) -> tuple[str, ...]:
        return self._variable.states

    def __getitem__(self, state: str) -> float:
        return float(self.probabilities[self._variable.position(str(state))])

    def to_dict(self) -> dict[str, float]:
        return dict(zip(self.states, self.probabilities.tolist(), strict=True))

    def __repr__(self) -> str:
        parts = (f"{state} {format_probability(p)}" for state, p in self.to_dict().items())
        return f"{self._variable.name}: {', '.join(parts)}"


class Waiting(NamedTuple):
    """What cannot be answered for want of numbers, and the node whose table is to blame."""

    nodes: Mapping[str, str]
    evidence: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Mapping[str, Marginal]):
    """Maps each name that was asked for to its marginal."""

    _variables: Variables
    _cells: Mapping[str, slice]
    _values: Floats
    _log_evidence: float
    waiting: Waiting
    exact: bool = True

    @property
    def log_evidence(self) -> float:
        """The natural logarithm of P(evidence), fixed probabilities left out."""
        if self.waiting.evidence is not None:
            raise missing_numbers(self._variables, "P(evidence)", self.waiting.evidence)
        return self._log_evidence

    def packed(self) -> tuple[Mapping[str, slice], Floats]:
        """All marginals in one array, and where each is in it."""
        return self._cells, self._values

    def __getitem__(self, name: str) -> Marginal:
        variable = self._variables[name]
        if name not in self._cells:
            raise InvalidQuery(f"{name} was not among the targets.")
        return Marginal(variable, self._values[self._cells[name]])

    def __contains__(self, name: object) -> bool:
        return name in self._cells

    def get(self, name: str, default: Marginal | None = None) -> Marginal | None:  # type: ignore[override]
        return self[name] if name in self._cells else default

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.values()))


def missing_numbers(variables: Variables, subject: str, culprit: str) -> MissingNumbers:
    return MissingNumbers(f"{subject} cannot be computed, because {variables.why_no_numbers(culprit)}.", [culprit])
