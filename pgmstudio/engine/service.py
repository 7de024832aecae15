"""The engine as the window uses it from another process: sent only what changed, it keeps its plans."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pgmstudio.engine.beliefs import Beliefs
from pgmstudio.engine.cases import instance_names, place_count
from pgmstudio.engine.decisions.advice import Advice
from pgmstudio.engine.decisions.diagram import plain
from pgmstudio.engine.decisions.solution import solve
from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.posterior import Diagnostics, Posterior, Waiting
from pgmstudio.engine.settling import is_influence_diagram
from pgmstudio.engine.tracks import Track
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, PGMError
from pgmstudio.model.findings import Evidence, with_force
from pgmstudio.model.focus import Focus, focused
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.observations import inputs_of
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import Instance, find_instance, instance_name, place_of, steps_of
from pgmstudio.model.timeline import Time
from pgmstudio.model.unrolling.excerpt import Excerpt
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

MOST_PLACES_WITH_PRIORS, MOST_SOLVED = 50_000, 5000
NOT_FILTERED = "The best policies count all findings. Choose the smoothed numbers in the Timeline dock to see them."


class Update(NamedTuple):
    """How to get one set of variables from the one sent before."""

    names: list[str] | None
    changed: list[Variable]

    @classmethod
    def between(cls, sent: Variables | None, wanted: Variables) -> "Update":
        if sent is None:
            return cls(list(wanted), list(wanted.values()))
        changed = [variable for name, variable in wanted.items() if variable is not sent.get(name)]
        return cls(None if list(sent) == list(wanted) else list(wanted), changed)


@dataclass(frozen=True)
class Answer:
    priors: Beliefs = field(default_factory=Beliefs)
    posteriors: Beliefs = field(default_factory=Beliefs)
    log_evidence: float | None = None
    waiting: Waiting = field(default_factory=lambda: Waiting({}, None, {}))
    error: PGMError | None = None
    seen: Beliefs = field(default_factory=Beliefs)
    """If there are interventions: the posteriors had they been mere observations."""
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    log_partition: float | None = None
    tracks: Mapping[str, Track] = field(default_factory=dict)
    """For the nodes that repeat."""
    chains: Mapping[str, Any] = field(default_factory=dict)
    """If MCMC ran: the `Chains` of each latent node."""


@dataclass
class _Held:
    model: Model = field(default_factory=Model)
    prior: tuple[object, Posterior | PGMError | None, Beliefs] | None = None
    """With all else that it depends on."""
    repeated: tuple[Model, Posterior, Answer] | None = None
    """The last question about a model with time or plates, for another focus."""
    solved: Answer | PGMError | None = None
    """If that is an influence diagram: the answer about its unrolled network, or why there is none."""


_held = _Held()


def answer(update: Update, question: Model, memory: int | None, focus: Focus, filtered: bool) -> Answer:
    """`question` has all but the variables."""
    model, _held.repeated = replace(question, variables=_updated_model(update).variables), None
    if isinstance(model, Excerpt):
        return _answer_excerpt(model, memory)
    if model.variables.repeats:
        return _answer_repeated(model, memory, focus, filtered)
    if _held.prior is None or _held.prior[0] != memory:
        _held.prior = memory, *_decided(model, {}, memory)
    return _answer_plain(model, memory, *_held.prior[1:])


def _answer_plain(model: Model, memory: int | None, prior: Posterior | PGMError | None, priors: Beliefs) -> Answer:
    evidence = model.evidence
    posterior, posteriors = _decided(model, evidence, memory) if evidence or prior is None else (prior, priors)
    if isinstance(posterior, PGMError):
        return Answer(priors, error=posterior)
    observed = {
        name: finding if model.variables[name].role == "decision" else with_force(finding, False)
        for name, finding in evidence.items()
    }
    seen = _decided(model, observed, memory)[1] if observed != evidence else Beliefs()
    waiting = posterior.waiting
    if posteriors.unsolved is not None:
        names = [name for name in waiting.reasons if model.variables[name].role == "decision"]
        reasons = {name: f"the best option for {name} cannot be found; Problems says why" for name in names}
        waiting = waiting._replace(reasons={**waiting.reasons, **reasons})
    return replace(_totals(posterior), priors=priors, posteriors=posteriors, seen=seen, waiting=waiting)


def _decided(model: Model, evidence: Evidence, memory: int | None) -> tuple[Posterior | PGMError, Beliefs]:
    """Open decisions follow their best policies. If those cannot be found, what depends on them waits."""
    advice = unsolved = None
    if is_influence_diagram(model):
        try:
            solution = solve(model, evidence, memory=memory)
            model, advice = solution.model, Advice.of(solution)
        except PGMError as error:
            unsolved = error
    found = Beliefs(posterior := _attempt(model, evidence, memory))
    found.advice, found.unsolved = advice, unsolved
    return posterior, found


def _solved(model: Model, memory: int | None) -> Answer | PGMError | None:
    """About all slices and instances of an influence diagram that repeats. Other models get None."""
    if not is_influence_diagram(model):
        return None
    try:
        whole = posed(model)
        count = sum(place_count(whole, name) for name in whole.variables)
        limits.require(count, MOST_SOLVED, "Unrolled to be solved in the window, the diagram", "nodes")
        flat, evidence = plain(whole, None, None)
    except PGMError as error:
        return error
    return _answer_plain(replace(flat, evidence=FrozenMap(evidence)), memory, *_decided(flat, {}, memory))


def _renamed(found: Answer, sources: Mapping[str, str]) -> Answer:
    nodes = {name: found.waiting.nodes[source] for name, source in sources.items() if source in found.waiting.nodes}
    priors, posteriors, seen = (each.renamed(sources) for each in (found.priors, found.posteriors, found.seen))
    return replace(found, priors=priors, posteriors=posteriors, seen=seen, waiting=found.waiting._replace(nodes=nodes))


def _answer_excerpt(model: Excerpt, memory: int | None) -> Answer:
    """The whole project's numbers, for the copies that are drawn. A node that only aggregates those has none."""
    whole = model.whole
    instances = {
        name: instance
        for name in model.variables
        if (instance := Instance(name, ()) if name in whole.variables else find_instance(whole.variables, name))
    }
    if isinstance(solved := _solved(whole, memory), Answer):
        return _renamed(solved, {name: name for name in instances})
    if isinstance(posterior := _attempt(whole, None, memory), PGMError):
        return Answer(error=posterior)

    def drawn(found: Posterior | PGMError | None) -> Beliefs:
        known = found if isinstance(found, Posterior) else {}
        marginals = {name: known[each.node] for name, each in instances.items() if each.node in known}
        places = {name: place_of(whole, each) for name, each in instances.items() if each.coordinates}
        return Beliefs(marginals, places)

    made = _renamed(_totals(posterior), {name: each.node for name, each in instances.items()})
    made = replace(made, priors=drawn(_prior(whole, posterior, memory)), posteriors=drawn(posterior))
    made.posteriors.unsolved = solved
    return made


def _totals(posterior: Posterior) -> Answer:
    log_evidence = log_partition = None
    with suppress(PGMError):
        log_partition = posterior.log_partition
    with suppress(PGMError):
        log_evidence = posterior.log_evidence
    return Answer(
        log_evidence=log_evidence,
        log_partition=log_partition,
        waiting=posterior.waiting,
        diagnostics=posterior.diagnostics,
    )


def _answer_repeated(model: Model, memory: int | None, focus: Focus, filtered: bool) -> Answer:
    if not any(variable.distribution for variable in model.variables.values()):
        return Answer()
    posterior = _attempt(model, None, memory, filtered)
    if isinstance(posterior, PGMError):
        return Answer(error=posterior)
    tracks = {
        name: Track.of(each)
        for name, each in posterior.items()
        if isinstance(each, Marginals) and not model.variables[name].is_parameter
    }
    _prior(model, posterior, memory)
    _held.repeated = model, posterior, _totals(posterior)
    _held.solved = InvalidQuery(NOT_FILTERED) if filtered and is_influence_diagram(model) else _solved(model, memory)
    if isinstance(_held.solved, Answer):
        tracks |= _tracks(posed(model), _held.solved.posteriors)
    return replace(refocused(focus), tracks=tracks, chains=getattr(posterior, "chains", {}))


def _tracks(model: Model, found: Beliefs) -> dict[str, Track]:
    """Gathered from the unrolled network."""
    tracks = {}
    for node in (name for name, each in model.variables.items() if each.repeats and not each.is_parameter):
        names = instance_names(model, node, np.arange(place_count(model, node)))
        is_sampled = any(name in found.errors for name in names)
        if names and all(name in found for name in names):
            tracks[node] = Track(np.array([found[name] for name in names]), None, is_sampled)
        elif names and all(name in found.summaries for name in names):
            means, sds = zip(*((found.summaries[name].mean, found.summaries[name].sd) for name in names), strict=True)
            tracks[node] = Track(np.array(means), np.array(sds), is_sampled)
    return tracks


def _prior(model: Model, posterior: Posterior, memory: int | None) -> Posterior | PGMError | None:
    """It is kept; and left out where it would be a long job of its own."""
    blank = replace(model, evidence=inputs_of(model), time=Time(steps_of(model)))
    key = memory, blank
    if _held.prior is None or _held.prior[0] != key:
        latent = (each for name, each in posterior.items() if not model.variables[name].is_parameter)
        is_quick = sum(len(each) for each in latent if isinstance(each, Marginals)) <= MOST_PLACES_WITH_PRIORS
        is_same = blank.evidence == model.evidence
        prior = posterior if is_same else _attempt(blank, None, memory) if is_quick else None
        _held.prior = key, prior, Beliefs()
    return _held.prior[1]


def refocused(focus: Focus) -> Answer:
    """The last answer at another slice or instance, without its tracks and chains."""
    assert _held.repeated is not None and _held.prior is not None
    model, posterior, rest = _held.repeated
    if isinstance(_held.solved, Answer):
        return _renamed(_held.solved, _in_focus(model, focus))
    places = places_in_focus(model, focus)
    found = Beliefs(posterior, places)
    found.unsolved = _held.solved
    return replace(rest, priors=Beliefs(_held.prior[1], places), posteriors=found)


def beliefs(model: Model, memory: int | None, focus: Focus, filtered: bool) -> Beliefs:
    """What the bars would show under this model's evidence. Any worker may be asked."""
    if isinstance(model, Excerpt):
        return _answer_excerpt(model, memory).posteriors
    if not model.variables.repeats:
        return _decided(model, model.evidence, memory)[1]
    if not filtered and isinstance(solved := _solved(model, memory), Answer):
        return solved.posteriors.renamed(_in_focus(model, focus))
    return Beliefs(_attempt(model, None, memory, filtered), places_in_focus(model, focus))


def _in_focus(model: Model, focus: Focus) -> dict[str, str]:
    """For each node, the name in the unrolled network of what its card shows."""
    found = {name: each.repeats and focused(model, focus, name) for name, each in model.variables.items()}
    return {name: instance_name(*each.instance) if each else name for name, each in found.items()}


def places_in_focus(model: Model, focus: Focus) -> dict[str, int]:
    """For each node that repeats, the place of the instance that its card shows; -1 if there is none."""
    repeating = (name for name, variable in model.variables.items() if variable.repeats)
    return {name: found.place if (found := focused(model, focus, name)) else -1 for name in repeating}


def _updated_model(update: Update) -> Model:
    if update.changed or update.names is not None:
        known = _held.model.variables | {variable.name: variable for variable in update.changed}
        names = known if update.names is None else update.names
        _held.model, _held.prior = Model(Variables({name: known[name] for name in names})), None
    return _held.model


def _attempt(
    model: Model, evidence: Evidence | None, memory: int | None, filtered: bool = False
) -> Posterior | PGMError:
    try:
        return infer_available(model, evidence, memory, filtered)
    except PGMError as error:
        return error
