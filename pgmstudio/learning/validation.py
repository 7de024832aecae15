"""Cross-validation that makes the model anew inside each fold, and testing a model as it stands."""

from numbers import Integral

import numpy as np

from pgmstudio.engine.rows.columns import gaps_of
from pgmstudio.engine.rows.forecast import forecast, require_target
from pgmstudio.formats.data import DataTable, Source, read_table
from pgmstudio.learning.assessment import Tested, Validation, summarise
from pgmstudio.learning.dataset import Dataset, try_encode
from pgmstudio.learning.folds import Trainer, cases_in, held_out
from pgmstudio.learning.prediction import LISTED_FAULTS, encode_evidence
from pgmstudio.model import limits
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.errors import InvalidQuery, counted, listed
from pgmstudio.model.progress import Progress, part_of

__all__ = ["Validation", "validate"]

_NUMBER_STRATA = 10
_TRAINING_SHARE = 0.9
"""Of a fold's time, roughly."""


def validate(
    model: Model,
    data: Source,
    target: str,
    folds: int = 5,
    seed: int = 0,
    relearn: bool | None = None,
    progress: Progress | None = None,
) -> Validation:
    """Predict the target in each row with a model that was made without that row's fold.

    Each fold chooses its bins, fits its numbers and, with `relearn`, learns its arrows, by the model's saved
    settings. `relearn` is on if the arrows were learnt. With `folds=0` the model is tested as it stands.
    """
    _check(model, target, folds, seed, relearn)
    table = read_table(data)
    dataset, states = try_encode(model, table), model.variables[target].states
    if target not in dataset.values:
        raise table.origin.error(f"No column matches {target}, so there is nothing to compare its predictions with.")
    limits.require(len(table) * len(states), limits.BATCH_ENTRIES, "The validation", "probabilities")
    truth, weights = dataset.values[target], dataset.weights
    has_truth = ~gaps_of(truth) & (weights > 0)
    if (cases := int(cases_in(weights)[has_truth].sum())) < max(1, folds):
        need = f", too few for {folds} folds" if cases else ""
        raise InvalidQuery(f"{target} has a value in {counted(cases, 'row')}{need}.")
    relearn = bool(folds and (model.learning.search is not None if relearn is None else relearn))
    result, reasons = Validation(target, states, int(folds), relearn, len(table)), dict(dataset.faults)
    is_faulty = np.isin(np.arange(len(table)), list(reasons))
    trainer, parts, runs = Trainer(model, target, relearn) if folds else None, [], max(1, folds)
    splits = held_out(_strata(truth, has_truth), weights, folds, seed) if folds else [weights]
    for fold, tested in enumerate(splits):
        within, start = part_of(progress, fold / runs, 1 / runs), _TRAINING_SHARE * bool(folds)
        training = weights - tested if folds else weights
        made = trainer.trained(table, training, part_of(within, 0, start)) if trainer else model
        rows = np.flatnonzero(has_truth & ~is_faulty & (tested > 0))
        evidence = encode_evidence(made, table.taken(rows), [target])[0]
        values = {**evidence.values, target: truth[rows]}
        found = forecast(made, values, len(rows), target, progress=part_of(within, start, 1 - start))
        failed = found.reasons | evidence.faults
        reasons |= {int(rows[at]): reason for at, reason in failed.items()}
        if len(at := np.delete(np.arange(len(rows)), list(failed))):
            known = has_truth & (training > 0)
            parts.append(Tested.of(found, at, truth[rows[at]], tested[rows[at]], truth[known], training[known]))
        within(1)
    _account(result, table, dataset, has_truth & ~is_faulty, reasons)
    if not parts:
        raise InvalidQuery("No row could be scored. The first is {}: {}".format(*result.faults[0]))
    result.notes += trainer.notes if trainer else []
    summarise(result, parts)
    return result


def _check(model: Model, target: str, folds: int, seed: int, relearn: bool | None) -> None:
    require_model(model)
    if not isinstance(target, str):
        raise InvalidQuery("The target of a validation is the name of one node.")
    require_target(model, target)
    if model.variables[target].domain.length > 1:
        raise InvalidQuery(f"{target} is a vector. Validate a node that has states, or is one number.")
    limits.require(len(model.variables[target].states), limits.VALIDATED_STATES, "The target", "states")
    if not isinstance(folds, Integral) or folds < 0 or folds == 1:
        raise InvalidQuery("Give 2 or more folds, or 0 to test the model as it stands.")
    if not isinstance(seed, Integral) or seed < 0:
        raise InvalidQuery("The seed must be a whole number, 0 or more.")
    if relearn and not folds:
        raise InvalidQuery("With 0 folds the model is tested as it stands, so its arrows cannot be learnt anew.")


def _strata(truth: Floats, has_truth: Flags) -> Indices:
    """A number counts by its decile. Rows without a value are a stratum too, since they help in training."""
    if truth.ndim > 1:
        cuts = np.quantile(truth[has_truth], np.arange(1, _NUMBER_STRATA) / _NUMBER_STRATA)
        return np.where(has_truth, np.searchsorted(cuts, truth[:, 0]), -1)
    return np.where(has_truth, truth, -1).astype(np.intp)


def _account(result: Validation, table: DataTable, dataset: Dataset, tried: Flags, reasons: dict[int, str]) -> None:
    """Each row is scored, blank or unscored."""
    result.unscored, result.blank = len(reasons), int((~tried).sum()) - len(dataset.faults)
    result.scored = result.rows - result.blank - result.unscored
    result.faults = [(table.place(row), reasons[row]) for row in sorted(reasons)[:LISTED_FAULTS]]
    if result.blank:
        lack = f"no value of {result.target}{'' if dataset.weights.all() else ', or no weight'}"
        result.notes.append(f"{counted(result.blank, 'row')} had {lack}, and could not be tested.")
    if reasons:
        place, reason = result.faults[0]
        result.notes.append(f"{counted(len(reasons), 'row')} could not be scored. The first is {place}: {reason}")
    if dataset.faults and result.folds:
        result.notes.append("In training, a cell that cannot be used counted as blank.")
    if dataset.hidden:
        result.notes.append(f"No column was found for {listed(dataset.hidden)}, which counted as unobserved.")
    result.notes += dataset.notes
