"""One node's distribution in each of many rows, given the rest of the row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.memory import budget
from pgmstudio.engine.mixtures import Part, law_rows
from pgmstudio.engine.rows.clusters import ClusterTerm
from pgmstudio.engine.rows.groups import Group, Rows, require_plain
from pgmstudio.engine.rows.reasons import IMPOSSIBLE, reasons_for
from pgmstudio.engine.rows.sweep import Sweep
from pgmstudio.engine.rows.terms import Chunk, Factor, LawTerm, Term
from pgmstudio.model.arrays import Floats, Indices, Values
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, MissingNumbers
from pgmstudio.model.laws import Normal, Numeric
from pgmstudio.model.progress import Progress
from pgmstudio.model.tabulation import law_of
from pgmstudio.model.walks import closure

__all__ = ["IMPOSSIBLE", "Forecast", "forecast", "most_probable_states", "require_target"]


@dataclass(frozen=True, eq=False)
class Forecast:
    """The first axis is the row. A row that has a reason has NaN. What does not suit the target has no columns."""

    logs: Floats
    """Of the probability of each state."""
    means: Floats
    deviations: Floats
    log_densities: Floats
    """At the true number, if that was given."""
    ranks: Floats
    """The probability of a number below the true one, and half that of an equal one."""
    reasons: dict[int, str]

    @property
    def probabilities(self) -> Floats:
        """What is possible stays above zero."""
        return np.where(self.logs == -np.inf, 0, np.maximum(np.exp(self.logs), 5e-324))

    def refuse(self, reasons: dict[int, str]) -> None:
        self.reasons.update(reasons)
        for numbers in (self.logs, self.means, self.deviations, self.log_densities, self.ranks):
            numbers[list(reasons)] = np.nan


def most_probable_states(logs: Floats) -> Indices:
    """Of those that only rounding tells apart, the first."""
    logs = np.asfortranarray(logs)  # maxima along a short last axis are slow
    return np.asarray((logs >= logs.max(axis=1, keepdims=True) - 1e-12).argmax(axis=1))


def require_target(model: Model, target: str) -> None:
    require_plain(model.variables)
    if model.variables[target].is_parameter:
        raise InvalidQuery(f"{target} is a fixed parameter, so there is nothing to predict.")


def forecast(
    model: Model,
    values: Values,
    count: int,
    target: str,
    *,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Forecast:
    """The target's own values are no evidence. If it is one number, they are the truth to compare with."""
    require_target(model, target)
    compiled, variable = Compiled.of(model.variables), model.variables[target]
    truth = values.get(target) if variable.domain.length == 1 else None
    rows = Rows(compiled, compiled.nodes, {name: values[name] for name in values if name != target}, count)
    widths = len(variable.states), *[variable.domain.length] * 2, *[int(truth is not None)] * 2
    logs, means, deviations, densities, ranks = (np.full((count, width), np.nan) for width in widths)
    found, whole = Forecast(logs, means, deviations, densities, ranks, {}), rows.chunk(compiled, compiled.nodes)
    plan, done = partial(_plan, rows, whole, target), 0
    for group, sweep in (part for each in rows.groups([target]) for part in rows.planned(each, plan, budget(memory))):
        for at in (group.rows[part] for part in sweep.chunks(len(group.rows))):
            _answer_each(found, at, sweep, whole, target, truth)
            done += len(at)
            if progress:
                progress(done / count)
    for refused, reason in rows.refused:
        found.refuse(dict.fromkeys(refused.tolist(), f"This row has no exact answer, because {reason}."))
    return found


def _plan(rows: Rows, whole: Chunk, target: str, group: Group) -> Sweep:
    """Of the terms that no free node joins to the target, only those stay that may make a row impossible."""
    terms, states = rows.terms(group, [target]), whole.variables[target].states
    own = [] if states else [_holder(terms, target)]
    keep = [target] * (len(states) > 1) if states else list(terms[own[0]].free)
    links: dict[int | str, list[int | str]] = defaultdict(list)
    for at, term in enumerate(terms):
        for name in term.free:
            links[at].append(name)
            links[name].append(at)
    starts: list[int | str] = [*own, *keep, *(at for at, term in enumerate(terms) if term.may_be_zero(whole))]
    needed = closure(links, starts)
    return Sweep([term for at, term in enumerate(terms) if at in needed], len(group.rows), keep)


def _holder(terms: Sequence[Term], target: str) -> int:
    return next(
        at
        for at, term in enumerate(terms)
        if (isinstance(term, ClusterTerm) and target in term.spans)
        or (isinstance(term, LawTerm) and term.name == target)
    )


def _answer_each(found: Forecast, at: Indices, sweep: Sweep, whole: Chunk, target: str, truth: Floats | None) -> None:
    """If a formula is undefined in some of the rows, they are found by halving."""
    pending = [at]
    while pending:
        rows = pending.pop()
        try:
            _answer(found, rows, sweep, whole.taken(rows, sweep.reads), target, truth)
        except MissingNumbers as error:
            if len(rows) > 1:
                pending += np.array_split(rows, 2)
            else:
                found.refuse({int(rows[0]): str(error)})


def _answer(found: Forecast, at: Indices, sweep: Sweep, chunk: Chunk, target: str, truth: Floats | None) -> None:
    factors = [term.factor(chunk) for term in sweep.terms]
    pairs = zip(sweep.terms, factors, strict=True)
    logs = sweep.totals([factor if term.free else _levelled(factor) for term, factor in pairs], chunk.rows)
    reasons = reasons_for(sweep, factors, chunk, logs)
    with np.errstate(all="ignore"):
        logs -= logs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        if found.logs.shape[1]:
            found.logs[at] = logs.T
        else:
            own = _holder(sweep.terms, target)
            _describe(found, at, _law(sweep.terms[own], factors[own], chunk, target), logs, truth)
    found.refuse({int(at[position]): reason for position, reason in reasons.items()})


def _levelled(factor: Factor) -> Factor:
    """Of a term without free nodes, only zeros matter. A tiny density would round the other terms away."""
    return Factor(np.where(factor.entries > -np.inf, 0, -np.inf), True) if factor.is_log else factor


def _law(term: Term, factor: Factor, chunk: Chunk, target: str) -> Numeric:
    if isinstance(term, ClusterTerm) and factor.roots is not None:
        roots, which = factor.roots
        return Normal(factor.cases[target], roots[:, term.spans[target]][which])
    law = law_of(chunk.variables, target, factor.cases)
    assert isinstance(law, Numeric)
    return law


def _describe(found: Forecast, at: Indices, law: Numeric, logs: Floats, truth: Floats | None) -> None:
    """`law` has a component for each entry of `logs`, which are those of the components' weights."""
    each, by_row = np.arange(len(at)), np.arange(logs.size).reshape(logs.shape).T.ravel()
    part = Part(each, law_rows(law, by_row), np.exp(logs.T))
    found.means[at], covariances = part.moments_of(each)
    found.deviations[at] = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    if truth is not None:
        value = truth[at, 0]
        densities = part.law.log_density(value.repeat(len(logs))[:, None])[0].reshape(-1, len(logs))
        found.log_densities[at, 0] = np.logaddexp.reduce(densities + logs.T, axis=1)
        tails = (part.tail_of(each, part.law, x, False, 0) for x in (value, np.nextafter(value, -np.inf)))
        found.ranks[at, 0] = sum(tails) / 2
