"""What a fit did, as numbers and in sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

from pgmstudio.learning.parameters.climbing import Run, Stop
from pgmstudio.model.core import Model
from pgmstudio.model.errors import counted, listed

_STOPS: dict[Stop, str] = {
    "complete data": "No iterations were needed.",
    "converged": "EM converged after {}.",
    "iteration limit": "EM stopped at its limit of {}, before it converged.",
    "rounding": "EM stopped after {}, when rounding errors outweighed its gains.",
}


@dataclass(frozen=True)
class Fit:
    model: Model
    log_likelihood: float
    """Of the data under `model`, weighted, in natural logarithms."""
    runs: tuple[Run, ...]
    """One for each start."""
    best: int
    rows: int
    """Or slices, or instances, as `unit` says."""
    unit: str
    fitted: tuple[str, ...]
    hidden: tuple[str, ...]
    left_alone: Mapping[str, str]
    """Each with the reason, as a clause."""
    empty_rows: Mapping[str, int]
    """For each fitted node that has rows without data, how many."""
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """What nobody should miss: hidden nodes, and values that could not be used."""

    @property
    def traces(self) -> list[tuple[float, ...]]:
        """The log-likelihoods of each run."""
        return [run.log_likelihoods for run in self.runs]

    @property
    def stopped(self) -> Stop:
        return self.runs[self.best].stopped

    @property
    def iterations(self) -> int:
        return self.runs[self.best].iterations

    @property
    def notes(self) -> list[str]:
        """All of it, in sentences."""
        notes = [
            f"Fitted {counted(len(self.fitted), 'node')} to {counted(self.rows, self.unit)}; "
            f"the log-likelihood is {self.log_likelihood:,.3f}.",
            _STOPS[self.stopped].format(counted(self.iterations, "iteration"))
            + f" This was the best of {len(self.runs)} starts." * (len(self.runs) > 1),
            *self.warnings,
        ]
        reasons: dict[str, list[str]] = {}
        for name, reason in self.left_alone.items():
            reasons.setdefault(reason, []).append(name)
        notes += [f"Left alone: {listed(names)} ({reason})." for reason, names in reasons.items()]
        if self.empty_rows:
            empty = [f"{counted(count, 'row')} of {name}" for name, count in self.empty_rows.items()]
            notes.append(f"There is no data for {listed(empty)}.")
        return [*notes, *self.remarks]
