"""Posteriors, joint distributions and P(evidence) of a model: exact where that can be had, and sampled where not."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pgmstudio.engine import answers
from pgmstudio.engine.factor import Factor, require_factor
from pgmstudio.engine.mixture import Mixture
from pgmstudio.engine.posterior import Diagnostics, Posterior
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.sampling import estimates
from pgmstudio.engine.unrolled import plain_question, repeats
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.domains import element_names
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, NoExactAnswer, TooLarge, listed
from pgmstudio.model.laws import Point
from pgmstudio.model.posing import posed
from pgmstudio.model.progress import Progress

METHODS = ("auto", "exact", "rejection", "weighting", "gibbs", "loopy", "particle", "mcmc")
WAY_OUT = "Give an option as evidence, or infer from pgm.solve(model).model, which follows the best policies."


def infer(
    model: Model,
    evidence: Findings | None = None,
    *,
    targets: Iterable[str] | None = None,
    do: Findings | None = None,
    steps: int | None = None,
    filtered: bool = False,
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
    A model in time gets `steps` slices. With `filtered`, each is given only the evidence up to it.
    """
    if method not in METHODS:
        raise InvalidQuery(f"There is no method “{method}”. The methods are {listed(METHODS)}.")
    settings = estimates.Settings(method, samples, seed, progress)
    is_repeated = repeats(model, steps)
    if method == "particle" and not model.variables.in_time:
        raise InvalidQuery("The particle filter needs a model in time.")
    try:
        if is_repeated or method == "mcmc":
            from pgmstudio.engine.plates.choice import infer_any  # a plain network need not wait for those engines

            return infer_any(posed(model, evidence, do, steps), targets, settings, memory, filtered)
        query = Query(model, evidence, do, memory)
        names = None if targets is None else model.variables.checked(targets)
        query.require_numbers(model.variables if names is None else names)
        return answers.answer(query, names, settings)
    except MissingNumbers as error:
        from pgmstudio.engine.settling import is_influence_diagram, waits_for_decision

        if is_influence_diagram(model) and waits_for_decision(model, error):
            error.add_note(WAY_OUT)  # a note shows only in Python; the window and the command line have their own ways
        raise


def infer_available(
    model: Model, evidence: Findings | None = None, memory: int | None = None, filtered: bool = False
) -> Posterior:
    """The posteriors that depend on no draft or absent distribution; the others are in `waiting`."""
    if repeats(model):
        from pgmstudio.engine.plates.choice import infer_any

        return infer_any(posed(model, evidence), None, estimates.Settings(), memory, filtered, may_wait=True)
    return answers.available(model, evidence, memory)


def joint(
    model: Model,
    variables: Iterable[str],
    evidence: Findings | None = None,
    *,
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
) -> Factor:
    """The exact joint posterior of some discrete variables. The other arguments are as for `infer`."""
    model, evidence, do, names = plain_question(model, evidence, do, steps, variables)
    query = Query(model, evidence, do, memory)
    states = {name: model.variables[name].discrete.states for name in names or ()}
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
    steps: int | None = None,
    seed: int | None = 0,
    memory: float | str | None = None,
) -> Moments:
    """The joint posterior mean and covariance of numeric variables: by default, of all random continuous ones."""
    model, evidence, do, variables = plain_question(model, evidence, do, steps, variables)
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
