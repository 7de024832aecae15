"""Fitting a model's numbers to data."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np

from pgmstudio.engine.rows.reasons import unseen_cells
from pgmstudio.formats.data import Source
from pgmstudio.learning.dataset import Dataset
from pgmstudio.learning.parameters.climbing import Climber, Point, Run
from pgmstudio.learning.parameters.observations import Observations
from pgmstudio.learning.parameters.reading import read, weighted
from pgmstudio.learning.parameters.report import Fit
from pgmstudio.learning.parameters.targets import obstacle, targets_for, with_placeholders
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.errors import ImpossibleEvidence, InvalidQuery, LossWarning, listed, suggestion
from pgmstudio.model.learning import Fitting
from pgmstudio.model.progress import Progress

__all__ = ["Fit", "chosen_settings", "fit", "fit_report", "with_locked"]

RESTARTS = 5
FAINT = 0.01
"""A row of a distribution that was never seen has no data, if it is expected in less than this share of a case."""
MARGIN = 0.01
"""A later start must gain this much to be preferred, so that hidden states keep their meaning where they can."""


def fit(
    model: Model,
    data: "Source | Dataset | None" = None,
    *,
    prior: float | None = None,
    towards: Literal["uniform", "current"] | None = None,
    restarts: int | None = None,
    iterations: int | None = None,
    tolerance: float | None = None,
    seed: int | None = None,
    locked: Iterable[str] | None = None,
    weights: str | None = None,
    progress: Progress | None = None,
    by: str | None = None,
    time: str | None = None,
) -> Model:
    """The model with the numbers that best explain the data: a path or a DataFrame.

    A model in time or plates may do without, and is then fitted to what is bound to it. A keyword that is left out
    is as the model last saved it. `prior` is a weight in rows; by default there is none. `locked` nodes stay.
    `weights` names the column of row weights; `by` and `time` those of sequences and slices, as for `with_sequences`.
    """
    require_model(model)
    if locked is not None:
        model = with_locked(model, locked)
    settings = chosen_settings(
        model, prior=prior, towards=towards, restarts=restarts, iterations=iterations, tolerance=tolerance, seed=seed
    )
    found = fit_report(model, data, settings, progress, weights=weights, by=by, time=time)
    is_cut_short = found.stopped == "iteration limit" and iterations is None
    for warning in (*found.warnings, *["EM has not converged. Allow more `iterations`."] * is_cut_short):
        warnings.warn(warning, LossWarning, stacklevel=2)
    return found.model


def with_locked(model: Model, names: Iterable[str]) -> Model:
    """These in place of any others."""
    return replace(model, learning=model.learning.but(locked=tuple(model.variables.checked(names))))


def chosen_settings(model: Model, **given: Any) -> Fitting:
    """The model's own, but for those that are given and not None."""
    plain = {key: each.item() if isinstance(each, np.generic) else each for key, each in given.items()}
    return (model.learning.fitting or Fitting()).but(**{key: each for key, each in plain.items() if each is not None})


def _checked(settings: Fitting) -> Fitting:
    rules = {"towards": "“uniform” or “current”", "iterations": "a whole number from 1"}
    rules |= dict.fromkeys(("restarts", "seed"), "a whole number from 0")
    fields = msgspec.structs.asdict(settings)
    for key, value in fields.items():
        try:
            msgspec.convert({key: value}, Fitting)
            is_valid = not isinstance(value, float) or value < 1e100
        except msgspec.ValidationError:
            is_valid = False
        if not is_valid:
            raise InvalidQuery(
                f"The setting “{key}” must be {rules.get(key, 'a finite number from 0')}, not {value!r}."
            )
    return msgspec.convert(fields, Fitting)


def fit_report(
    model: Model,
    data: "Source | Dataset | None" = None,
    settings: Fitting | None = None,
    progress: Progress | None = None,
    watch: Callable[[int, float], None] | None = None,
    *,
    weights: str | None = None,
    by: str | None = None,
    time: str | None = None,
) -> Fit:
    """As `fit`, with an account of what was done. `watch` gets the number of the start and each log-likelihood."""
    require_model(model)
    settings = _checked(settings or chosen_settings(model))
    if fields := [name for name, variable in model.variables.items() if variable.is_in_field]:
        raise InvalidQuery(f"Undirected potentials cannot be fitted, and {fields[0]} is in a random field.")
    if weights is not None:
        model, data = weighted(model, data, weights)
    model, observations, unused = read(model, data, by, time)
    variables = model.variables
    obstacles = {(name, step): obstacle(model, name, step) for name, v in variables.items() for step in v.forms}
    places = [place for place, reason in obstacles.items() if not reason]
    seen = observations(with_placeholders(model, places))
    climber = Climber(seen, targets_for(variables, places, seen, settings), settings)
    runs, best, point = _best_run(climber, settings, progress or (lambda _: None), watch)
    forms, log_likelihood, remarks = _finished(climber, point)
    made = climber.placed(model, forms)
    fitted = dict.fromkeys(name for target in climber.targets for name, _ in target.places)
    left_alone = {
        name: obstacles[name, None] or "neither it nor any descendant has data"
        for name in variables
        if name not in fitted
    }
    hidden = [n for n in variables if n not in seen.observed and (n in seen.latent or not obstacles[n, None])]
    if progress:
        progress(1.0)
    return Fit(
        replace(made, learning=model.learning.but(fitting=settings)),
        log_likelihood,
        tuple(runs),
        best,
        seen.count,
        seen.unit,
        tuple(fitted),
        tuple(hidden),
        left_alone,
        {name: count for name in fitted if (count := _empty_rows(made, name))},
        (*remarks, *_on_unseen(made, fitted), *seen.notes),
        (*_on_hidden(seen, hidden, fitted, unused), *seen.warnings),
    )


def _best_run(
    climber: Climber, settings: Fitting, progress: Progress, watch: Callable[[int, float], None] | None
) -> tuple[list[Run], int, Point]:
    """A run in which a variance collapsed has a high likelihood and no worth, so it comes last."""
    restarts = RESTARTS * bool(climber.data.latent) if settings.restarts is None else settings.restarts
    count, runs, done = 1 + restarts * any(climber.moves), list[Run](), 0.0
    best: tuple[tuple[int, float], int, Point] | None = None

    def report(share: float) -> None:
        nonlocal done
        progress(done := max(done, (len(runs) + share) / count))

    for number in range(count):
        run, point = climber.climb(number, report, lambda value: watch(len(runs), value) if watch else None)
        runs.append(run)
        collapsed = sum(t.estimator.collapsed(form) for t, form in zip(climber.targets, point.forms, strict=True))
        if best is None or (-collapsed, point.objective - MARGIN * _unit(climber.data)) > best[0]:
            best = (-collapsed, point.objective), number, point
    assert best is not None
    return runs, *best[1:]


def _unit(data: Observations) -> float:
    """The weight of one case."""
    return min(1.0, data.weight / data.count)


def _finished(climber: Climber, point: Point) -> tuple[list[Distribution], float, list[str]]:
    """Faint rows are given up, unless they prove to matter together. The log-likelihood is that of the result."""
    results = []
    for faint in (FAINT * _unit(climber.data), 0.0):
        parts = zip(climber.targets, point.forms, point.cases, strict=True)
        ends = [target.estimator.finished(form, cases, faint) for target, form, cases in parts]
        forms, log_likelihood = [form for form, _ in ends], point.log_likelihood
        if not all(map(_is_unmoved, point.forms, forms, climber.moves)):
            try:
                log_likelihood = climber.log_likelihood(list(map(_as_computed, point.forms, forms)))
            except ImpossibleEvidence:
                log_likelihood = -math.inf
        results.append((forms, log_likelihood, [remark for _, remarks in ends for remark in remarks]))
        if log_likelihood >= point.log_likelihood - 10 * faint:
            break
    return results[0] if results[0][1] >= results[-1][1] - 10 * FAINT * _unit(climber.data) else results[-1]


def _as_computed(before: Distribution, after: Distribution) -> Distribution:
    """The E-step is prepared for one kind of distribution, and a family may have been fitted as another."""
    return after if type(after) is type(before) else before


def _is_unmoved(before: Distribution, after: Distribution, has_gaps: bool) -> bool:
    """Whether finishing changed no row that the likelihood depends on."""
    if not (isinstance(before, Rows) and isinstance(after, Rows)) or after.counts is None:
        return True
    return not ((before.rows != after.rows).any(axis=1) & (has_gaps | (after.counts > 0))).any()


def _empty_rows(model: Model, name: str) -> int:
    forms = map(model.variables[name].distribution_at, model.variables[name].forms)
    return sum(int((form.counts == 0).sum()) for form in forms if isinstance(form, Rows) and form.counts is not None)


def _on_unseen(model: Model, fitted: Iterable[str]) -> list[str]:
    nodes = (model.variables[name] for name in fitted)
    names = [v.name for v in nodes if any(unseen_cells(v.distribution_at(step)).any() for step in v.forms)]
    if not names:
        return []
    return [
        f"Some states of {listed(names)} never occur in the data, or not with every combination of parents, so the "
        "model now takes them to be impossible there. To allow them, fit with a uniform prior, such as 1."
    ]


def _on_hidden(data: Observations, hidden: list[str], fitted: Iterable[str], unused: tuple[str, ...]) -> list[str]:
    """A node that is marked as unmeasured is no surprise."""
    names, changed, sentences = [n for n in hidden if data.model.marks.get(n) != "unmeasured"], set(fitted), []
    for group, outcome in (
        ([name for name in names if name in data.relevant], "taken to be hidden, and inferred from the rest"),
        ([name for name in names if name not in data.relevant and name not in changed], "left alone"),
    ):
        if group:
            hint = next(filter(None, (suggestion(name, unused) for name in group[:20])), "")
            they = "they are" if len(group) > 1 else "it is"
            sentences.append(f"The data have no values of {listed(group)}, so {they} {outcome}.{hint}")
    return sentences
