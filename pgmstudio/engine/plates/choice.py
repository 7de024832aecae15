"""Choosing the method for a model with plates: exact without unrolling, exact unrolled, or MCMC."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from pgmstudio.engine.marginals import Belief, Marginals
from pgmstudio.engine.memory import budget
from pgmstudio.engine.mixtures import Mixtures, Part
from pgmstudio.engine.plates.data import Data
from pgmstudio.engine.plates.parts import Parts
from pgmstudio.engine.plates.questions import needs_whole_network, solved
from pgmstudio.engine.plates.remainder import Remainder
from pgmstudio.engine.plates.solution import Method
from pgmstudio.engine.posterior import Diagnostics, Marginal, Posterior, Waiting
from pgmstudio.engine.repeated import RepeatedPosterior, infer_repeated
from pgmstudio.engine.sampling.estimates import BATCHES, CLOSED_FORM, UNROLLED, Settings
from pgmstudio.engine.unrolled import checked_names
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer, listed
from pgmstudio.model.laws import Point
from pgmstudio.model.repetition import find_instance, node_of, place_of, require_slices


def infer_any(
    model: Model,
    targets: Iterable[str] | None,
    settings: Settings,
    memory: float | str | None,
    filtered: bool = False,
    may_wait: bool = False,
) -> Posterior:
    """Of a posed model. With `may_wait`, nodes that lack numbers are left out instead of raising."""
    names = list(model.variables) if targets is None else checked_names(model, targets)
    if model.variables.in_time:
        if settings.method == "mcmc":
            raise InvalidQuery("The method “mcmc” needs a model without time. Unroll the model first.")
        counted = None if filtered else _counted_in_time(model, names, settings, memory)
        if counted is not None:
            return counted
        require_slices(model)
        return infer_repeated(model, names, settings, memory, filtered, may_wait)
    if settings.method == "mcmc":
        return _with_reason(_sampled(model, names, settings, may_wait), "this method was asked for")
    if settings.method not in ("auto", "exact"):
        found = infer_repeated(model, names, settings, memory, False, may_wait)
        return _with_reason(found, "this method was asked for, and it runs on the unrolled network")
    if reason := needs_whole_network(model):
        found = infer_repeated(model, names, settings, memory, False, may_wait)
        return _with_reason(found, f"{reason}, so the plates were unrolled")
    return _by_parts(model, names, settings, budget(memory), may_wait)


def _sampled(model: Model, names: list[str], settings: Settings, may_wait: bool) -> Posterior:
    from pgmstudio.engine import mcmc

    return mcmc.run(model, names, settings, may_wait)


def _with_reason(found: Posterior, clause: str, method: str | None = None) -> Posterior:
    """The sentence goes before whatever the method itself has to say."""
    own = found.diagnostics
    first = clause if clause.split()[0].strip(",") in found._variables else clause[0].upper() + clause[1:]
    return replace(
        found, diagnostics=own._replace(method=method or own.method, reason=f"{first}. {own.reason}".strip())
    )


def _counted_in_time(model: Model, names: list[str], settings: Settings, memory: Any) -> Posterior | None:
    """The closed form, where time is just more data: every node in it is known, or has no children."""
    variables = model.variables
    parents = {parent for name in variables.in_time for parent in variables[name].parents}
    priors = [p for p in parents if not (variables[p].states or variables[p].in_time or variables[p].is_parameter)]
    if settings.method not in ("auto", "exact") or not priors or needs_whole_network(model):
        return None
    chained = [name for name in variables.in_time if variables.children[name]]
    if any(name not in model.evidence and not variables[name].is_parameter for name in chained):
        return None
    if not Data(model).certain.keys() >= set(chained):
        return None
    parts = solved(model, list(variables), budget(memory))
    return None if parts.waiting or parts.unsolved else _assembled(parts, names, None, budget(memory))


def _by_parts(model: Model, names: list[str], settings: Settings, limit: int, may_wait: bool) -> Posterior:
    nodes = list(dict.fromkeys(node_of(model.variables, name) for name in names))
    parts = solved(model, nodes, limit)
    waiting = parts.lacking
    if not may_wait and (name := next((name for name in nodes if name in waiting.nodes), None)):
        raise waiting.error(f"The posterior of {name}", waiting.nodes[name])
    rest = [name for name in nodes if name in parts.unsolved and name not in parts.data.certain]
    if not rest:
        return _assembled(parts, names, None, limit)
    remainder, clause = Remainder(parts, rest), parts.unsolved[rest[0]]
    try:
        found = remainder.unrolled(rest, limit, limits.NODES if settings.method == "exact" else limits.UNROLLED_UNASKED)
        found = _with_reason(found, f"{clause}, but the unrolled network has an exact answer", UNROLLED)
    except NoExactAnswer as error:
        clause = ", and ".join(filter(None, [clause, str(error)]))
        if settings.method == "exact":
            raise NoExactAnswer(f"There is no exact answer for {listed(rest, 3)}, because {clause}.") from None
        found = _sampled(remainder.model, rest, settings, may_wait)
        found = _with_reason(found, f"there is no exact answer for {listed(rest, 3)}, because {clause}")
    return _assembled(parts, names, found, limit)


def _assembled(parts: Parts, names: list[str], rest: Posterior | None, limit: int) -> Posterior:
    """`rest` has the nodes that the parts left unsolved."""
    model, waiting = parts.data.model, parts.lacking
    if rest is not None:
        own = rest.waiting
        waiting = Waiting({**waiting.nodes, **own.nodes}, waiting.evidence, {**waiting.reasons, **own.reasons})
    whole = cache(lambda node: rest[node] if rest is not None and node in rest else _marginal(parts, node))
    marginals: dict[str, Marginal] = {}
    for name in (name for name in names if node_of(model.variables, name) not in waiting.nodes):
        instance = find_instance(model.variables, name)
        marginals[name] = whole(instance.node).at(place_of(model, instance)) if instance else whole(name)  # type: ignore[attr-defined]

    @cache
    def total(_: bool) -> float:
        if not (left := parts.core - parts.solutions.keys()):
            return parts.log_evidence()
        if rest is not None and rest.exact and all(_is_member(name, parts, rest) for name in left):
            return parts.log_evidence([n for n in parts.core if _is_member(n, parts, rest)]) + rest.log_evidence
        if rest is not None and not rest.exact:
            return rest.log_evidence  # which says why there is none
        remainder = Remainder(parts, left)
        try:
            return parts.log_evidence() + remainder.unrolled([], limit, limits.UNROLLED_UNASKED).log_evidence
        except NoExactAnswer:
            raise NoExactAnswer(f"P(evidence) is not known, because {parts.unsolved[min(left)]}.") from None

    if waiting.evidence is None:
        with suppress(NoExactAnswer):
            total(True)  # impossible evidence raises, whatever the targets
    fields: Any = {"_variables": model.variables, "_names": dict.fromkeys(marginals), "_values": np.empty(0)}
    fields |= {"_totals": total, "waiting": waiting, "_others": marginals, "_model": model}
    if rest is not None:
        return replace(rest, **fields)
    methods = list(dict.fromkeys(method for each in parts.solutions.values() for method in each.methods))
    methods = methods or [Method(BATCHES, "no node that was asked for depends on a latent one")]
    name = CLOSED_FORM if any(method.name == CLOSED_FORM for method in methods) else BATCHES
    found = RepeatedPosterior(**fields, diagnostics=Diagnostics(name))
    return _with_reason(found, ", and ".join(method.reason for method in methods))


def _is_member(name: str, parts: Parts, rest: Posterior) -> bool:
    """Whether a node's own distribution counts in the evidence of the rest."""
    return rest._variables.get(name) is parts.data.variables[name]


def _marginal(parts: Parts, name: str) -> Marginal:
    data, variable = parts.data, parts.data.variables[name]
    belief: Belief
    if name not in data.certain:
        belief = parts.beliefs[name]
    elif variable.states:
        belief = data.certain[name][0]
    else:
        values = data.certain[name][0]
        belief = Mixtures([Part.single(np.arange(len(values)), Point(values))], variable.domain.length)
    steps = data.model.time.steps if variable.in_time else None
    found = Marginals(variable, belief, data.instances(variable.plates), steps)
    return found if variable.repeats else found.at(0)
