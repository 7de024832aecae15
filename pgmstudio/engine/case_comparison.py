"""What `compare_cases` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, UnknownName, counted, suggestion
from pgmstudio.model.findings import Evidence

if TYPE_CHECKING:
    import pandas as pd


class Measure(NamedTuple):
    """One number about a node or an instance: a state's probability, or a mean or sd."""

    target: str
    name: str
    is_probability: bool


class Outcome(NamedTuple):
    """One case. `values` and `errors` have an entry for each measure, with NaN for none."""

    findings: Evidence
    values: Floats
    errors: Floats
    """The standard errors of what was sampled."""
    is_exact: tuple[bool, ...]
    reason: str = ""
    """Why some or all values are missing."""
    log_evidence: float | None = None
    has_exact_evidence: bool = True
    expected_utility: float | None = None
    """Of an influence diagram, whose open decisions are taken at their best."""


@dataclass(frozen=True, eq=False, repr=False)
class CaseComparison:
    model: Model
    measures: tuple[Measure, ...]
    cases: Mapping[str, Outcome]
    reference: str = ""
    """The case from which differences are taken, if any."""

    @cached_property
    def _positions(self) -> dict[tuple[str, str], int]:
        return {(measure.target, measure.name): at for at, measure in enumerate(self.measures)}

    def value(self, case: str, target: str, measure: str) -> float:
        """`measure` is a state, "mean" or "sd". Raises if the case has no answer."""
        if case not in self.cases:
            raise UnknownName(f"There is no case “{case}”.{suggestion(case, self.cases)}")
        if (target, measure) not in self._positions:
            raise UnknownName(f"The comparison has no “{measure}” of “{target}”.")
        if math.isnan(found := float(self.cases[case].values[self._positions[target, measure]])):
            raise InvalidQuery(f"The case “{case}” has no answer. {self.cases[case].reason}")
        return found

    def differences(self, case: str) -> Floats:
        """From the reference, or NaN."""
        other = self.cases.get(self.reference)
        return self.cases[case].values - (math.nan if other is None else other.values)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each case and measure."""
        import pandas as pd

        titles = "case target measure value error exact difference log_evidence expected_utility reason"
        rows = [
            (name, *measure[:2], *numbers, each.log_evidence, each.expected_utility, each.reason)
            for name, each in self.cases.items()
            for measure, *numbers in zip(
                self.measures, each.values, each.errors, each.is_exact, self.differences(name), strict=True
            )
        ]
        return pd.DataFrame(rows, columns=titles.split()).astype({"log_evidence": float, "expected_utility": float})

    def __repr__(self) -> str:
        targets = {measure.target for measure in self.measures}
        return f"<CaseComparison: {counted(len(self.cases), 'case')}, {counted(len(targets), 'target')}>"
