"""Posteriors, joint distributions and P(evidence) of a model: exact where that can be had, and sampled where not."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pgmstudio.engine import loopy
from pgmstudio.engine.factor import Factor, require_factor
from pgmstudio.engine.mixture import Mixture
from pgmstudio.engine.posterior import Diagnostics, Marginal, Posterior
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.sampling import estimates
from pgmstudio.engine.sampling.sources import Progress
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, NoExactAnswer, TooLarge, listed
from pgmstudio.model.laws import Point
from pgmstudio.model.tabulation import reason_of

METHODS = ("auto", "exact", "rejection", "weighting", "gibbs", "loopy")
_NOTHING = np.empty(0)


def infer(
    model: Model,
    evidence: Findings | None = None,
    *,
    targets: Iterable[str] | None = None,
    do: Findings | None = None,
    method: str = "auto",
    samples: int | None = None,
    seed: int | None = 0,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Posterior:
    """The posterior of every variable, or of `targets`.

    `evidence` maps names to states, values or findings. Left out, it is the project's saved evidence; `{}` is none.
    `do` maps names to what they are forced to be. `memory` is the budget, in bytes or as "2 GB".
    With the method "auto", whatever has no exact answer within the budget is sampled, and says so.
    """
    if method not in METHODS:
        raise InvalidQuery(f"There is no method “{method}”. The methods are {listed(METHODS)}.")
    query = Query(model, evidence, do, memory)
    names = None if targets is None else model.variables.checked(targets)
    query.require_numbers(model.variables if names is None else names)
    return _answer(query, names, estimates.Settings(method, samples, seed, progress))


def infer_available(model: Model, evidence: Findings | None = None, memory: int | None = None) -> Posterior:
    """The posteriors that depend on no draft or absent distribution; the others are in `waiting`."""
    undefined: dict[str, str] = {}
    while True:
        query = Query(model, evidence, None, memory)
        waiting = query.waiting = query.waiting._replace(reasons={**query.waiting.reasons, **undefined})
        names = [name for name in model.variables if name not in waiting.nodes] if waiting.nodes else None
        try:
            return _answer(query, names, estimates.Settings())
        except MissingNumbers as error:  # some formulas prove to be undefined only once their parents have values
            if (culprit := error.nodes[0]) in waiting.reasons:
                raise
            undefined[culprit] = reason_of(error)
            model = model.with_variables(replace(model.variables[culprit], distribution=None))


def _answer(query: Query, targets: list[str] | None, settings: estimates.Settings) -> Posterior:
    variables, reason = query.model.variables, ""
    names = list(variables) if targets is None else targets
    if settings.method == "exact":
        query.require_exact(names)
    if settings.method in ("auto", "exact"):
        try:
            return _exact(query, targets, settings)
        except (NoExactAnswer, TooLarge) as error:
            if settings.method == "exact" or query.fixed:
                raise
            reason = str(error)
    run = loopy.estimate(query, names) if settings.method == "loopy" else estimates.estimate(query, names, settings)
    diagnostics = run.diagnostics._replace(reason=reason)
    return Posterior(variables, dict.fromkeys(names), _NOTHING, run.total, query.waiting, run.marginals, diagnostics)


def _exact(query: Query, targets: list[str] | None, settings: estimates.Settings) -> Posterior:
    """Where the evidence allows exact answers, only the targets that do not are sampled."""
    variables, network = query.model.variables, query.network
    discrete = targets if targets is None else [name for name in targets if name in network.number]
    log_total, values = query.run(discrete, query.fitted)
    values = network.normalise(values)
    values.flags.writeable = False

    @cache
    def total(normalised: bool) -> float:
        if normalised and query.compiled.cut.issuperset([*query.weights, *query.measured]):
            return 0.0
        log_partition = query.log_partition(query.run(()).log_total if query.fixed else log_total)
        return log_partition - query.log_normaliser() if normalised else log_partition

    if targets is None and query.hybrid is None and network.cells.keys() == variables.keys():
        return Posterior(variables, network.cells, values, total, query.waiting)
    cells = {name: network.cells.get(name) for name in (variables if targets is None else targets)}
    rest = [name for name, place in cells.items() if place is None]
    others, diagnostics = _continuous(query, [name for name in rest if name not in query.sampled]), Diagnostics()
    if sampled := [name for name in rest if name in query.sampled]:
        run = estimates.estimate(query, sampled, settings)
        reason = f"There is no exact answer for {listed(sampled, 3)}, because {query.sampled[sampled[0]]}."
        others, diagnostics = others | run.marginals, run.diagnostics._replace(reason=reason)
    return Posterior(variables, cells, values, total, query.waiting, others, diagnostics)


def _continuous(query: Query, names: list[str]) -> dict[str, Marginal]:
    weights: Callable[[tuple[str, ...]], Floats] = cache(
        lambda parents: query.joint(parents) if parents else np.ones(1)
    )
    mixtures = {name: Mixture(Point(query.known[name]), np.ones(1)) for name in names if name in query.known}
    if hybrid := query.hybrid:
        linear = {name for name in names if name in hybrid.linear and name not in mixtures}
        for cluster in hybrid.clusters_for(linear):
            mixtures.update(
                {
                    n: Mixture(cluster.marginal(n), weights(tuple(cluster.parents)))
                    for n in linear.intersection(cluster.spans)
                }
            )
        for name in set(names) - mixtures.keys():
            sizes, law = hybrid.lone(name)
            mixtures[name] = Mixture(law, weights(tuple(sizes)))
    return {name: Marginal(query.model.variables[name], mixture) for name, mixture in mixtures.items()}


def joint(
    model: Model,
    variables: Iterable[str],
    evidence: Findings | None = None,
    *,
    do: Findings | None = None,
    memory: float | str | None = None,
) -> Factor:
    """The exact joint posterior of some discrete variables. The other arguments are as for `infer`."""
    query = Query(model, evidence, do, memory)
    states = {name: model.variables[name].discrete.states for name in model.variables.checked(variables)}
    require_factor(states)
    query.require_numbers(states)
    query.require_exact(states)
    return Factor(states, query.joint(states))


class Moments(NamedTuple):
    """`names` has an entry for each element of a vector."""

    names: list[str]
    mean: Floats
    covariance: Floats
    diagnostics: Diagnostics


def moments(
    model: Model,
    variables: Iterable[str] | None = None,
    evidence: Findings | None = None,
    *,
    do: Findings | None = None,
    seed: int | None = 0,
    memory: float | str | None = None,
) -> Moments:
    """The joint posterior mean and covariance of numeric variables: by default, of all random continuous ones."""
    query = Query(model, evidence, do, memory)
    names = query.compiled.continuous if variables is None else model.variables.checked(variables)
    if not names or (plain := [name for name in names if not model.variables[name].domain.is_numeric]):
        raise InvalidQuery(f"The states of {plain[0]} have no numbers." if names else "There is no continuous node.")
    query.require_numbers(names)
    lengths = [model.variables[name].domain.length or 1 for name in names]
    elements = [element for name, length in zip(names, lengths, strict=True) for element in element_names(name, length)]
    free, hybrid = [name for name in names if name not in query.measured], query.hybrid
    try:
        if hybrid is not None and free and all(name in hybrid.linear for name in free):
            cluster = next(hybrid.clusters_for(free, together=True))
            inner, spread = Mixture(cluster.marginal(*free), query.joint(cluster.parents)).moments
            is_free = np.repeat([name in free for name in names], lengths)
            mean, covariance = np.zeros(len(elements)), np.zeros((len(elements), len(elements)))
            mean[is_free], covariance[np.ix_(is_free, is_free)] = inner, spread
            mean[~is_free] = [value for name in names if name not in free for value in query.measured[name][0]]
            return Moments(elements, mean, covariance, Diagnostics())
    except (NoExactAnswer, TooLarge):
        pass  # and so it is sampled
    run = estimates.estimate(query, names, estimates.Settings(seed=seed), kept=estimates.EVERY_ROW)
    return Moments(elements, *Mixture(Point(run.numbers(model.variables, names)), run.weights).moments, run.diagnostics)
