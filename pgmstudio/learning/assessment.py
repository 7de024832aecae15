"""The result of a validation, and how it is put together from the folds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.rows.forecast import Forecast
from pgmstudio.learning import metrics
from pgmstudio.learning.metrics import Calibration, Measure, Roc, weighted_mean
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.errors import counted, listed
from pgmstudio.model.laws import Normal

_HIGHER_IS_BETTER = ("accuracy", "log density")


@dataclass(eq=False)
class Validation:
    """How well a model predicts rows that it has not seen. Counts are of rows; all else is weighted.

    `measures` has accuracy, log loss and Brier score, or for a number RMSE and log density. The baseline ignores
    the other columns: it gives each state its frequency in the training rows, or a number their mean and spread.
    """

    target: str
    states: tuple[str, ...]
    """None, for a number."""
    folds: int
    """0 if the model was tested as it stands."""
    relearnt: bool
    """Whether each fold learnt its own arrows."""
    rows: int
    scored: int = 0
    blank: int = 0
    """Rows without a value of the target, or with a weight of 0."""
    unscored: int = 0
    faults: list[tuple[str, str]] = field(default_factory=list)
    """The place and the reason of the first rows that could not be scored."""
    measures: dict[str, Measure] = field(default_factory=dict)
    confusion: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """True states down, most probable ones across."""
    roc: dict[str, Roc] = field(default_factory=dict)
    """For each state that some rows have and some have not."""
    calibration: dict[str, Calibration] = field(default_factory=dict)
    """For each state."""
    coverage: Calibration | None = None
    """For a number."""
    notes: list[str] = field(default_factory=list)
    """Sentences to show with the result, the rows that were left out among them."""

    @property
    def title(self) -> str:
        how = f"in {self.folds} folds" if self.folds else "with the model as it stands"
        return f"{self.target}, {how}: {self.scored:,} of {counted(self.rows, 'row')} scored"

    def __str__(self) -> str:
        lines = [
            f"{name}: {m.value:.4g}{'' if math.isnan(m.spread) else f' ± {m.spread:.2g}'} (baseline {m.baseline:.4g})"
            for name, m in self.measures.items()
        ]
        areas = [f"AUC of {state}: {curve.area:.4g} (baseline 0.5)" for state, curve in self.roc.items()]
        return "\n".join([self.title, *lines, *areas, *self.notes])

    def __repr__(self) -> str:
        return f"<Validation of {self.title}>"


class Tested(NamedTuple):
    """The rows of one fold that were scored. `given` has the states' logarithms, or the ranks of the numbers."""

    truth: np.ndarray
    weights: Floats
    given: Floats
    scores: dict[str, Floats]
    baseline: dict[str, Floats]

    @classmethod
    def of(
        cls, found: Forecast, at: Indices, truth: np.ndarray, weights: Floats, known: np.ndarray, counts: Floats
    ) -> "Tested":
        """`at` picks rows of the forecast. The baseline learns from the `known` values, with weights `counts`."""
        if size := found.logs.shape[1]:
            # As if one more row were spread evenly, or a state that training lacks would make its log loss infinite.
            totals = np.bincount(known, counts, size) + min(1, counts.mean()) / size
            flat, logs = np.broadcast_to(np.log(totals / totals.sum()), (len(at), size)), found.logs[at]
            return cls(truth, weights, logs, metrics.state_scores(logs, truth), metrics.state_scores(flat, truth))
        mean = weighted_mean(known[:, 0], counts)
        law = Normal(np.array([[mean]]), np.array([[[math.sqrt(weighted_mean((known[:, 0] - mean) ** 2, counts))]]]))
        scores, baseline = (
            {"RMSE": (truth[:, 0] - means) ** 2, "log density": densities}
            for means, densities in (
                (found.means[at, 0], found.log_densities[at, 0]),
                (mean, law.log_density(truth)[0]),
            )
        )
        return cls(truth, weights, found.ranks[at, 0], scores, baseline)


def summarise(result: Validation, parts: Sequence[Tested]) -> None:
    truth, weights, given = (np.concatenate([part[at] for part in parts]) for at in range(3))
    for name in parts[0].scores:
        value = _average(name, np.concatenate([part.scores[name] for part in parts]), weights)
        baseline = _average(name, np.concatenate([part.baseline[name] for part in parts]), weights)
        each = tuple(_average(name, part.scores[name], part.weights) for part in parts if result.folds)
        result.measures[name] = Measure(value, baseline, name in _HIGHER_IS_BETTER, each)
    if worse := [name for name, measure in result.measures.items() if measure.trails_baseline]:
        result.notes.insert(0, f"By {listed(worse)}, the model is worse than the baseline, which ignores all evidence.")
    if not result.states:
        result.coverage = metrics.interval_coverage(given, weights)
        return
    result.confusion = metrics.confusion_matrix(given, truth, weights)
    for position, state in enumerate(result.states):
        is_true, logs = truth == position, given[:, position]
        result.calibration[state] = metrics.calibration_bins(np.exp(logs), is_true, weights)
        if is_true.any() and not is_true.all():
            result.roc[state] = metrics.roc_curve(logs, is_true, weights)
    if math.isinf(result.measures["log loss"].value):
        result.notes.append(
            "The log loss is infinite, because a true state was given probability 0. A prior prevents that."
        )


def _average(name: str, scores: Floats, weights: Floats) -> float:
    mean = weighted_mean(scores, weights)
    return math.sqrt(mean) if name == "RMSE" else mean
