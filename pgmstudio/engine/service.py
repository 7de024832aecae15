"""The engine as the window uses it from another process: sent only what changed, it keeps its plans."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from pgmstudio.engine.decisions.advice import Advice, Option
from pgmstudio.engine.decisions.solution import solve
from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.posterior import Diagnostics, Marginal, Posterior, Waiting
from pgmstudio.engine.summaries import BINS, Summary
from pgmstudio.engine.tracks import Track
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.findings import Evidence, with_force
from pgmstudio.model.focus import Focus, focused
from pgmstudio.model.observations import inputs_of
from pgmstudio.model.repetition import steps_of
from pgmstudio.model.timeline import Time
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

MOST_PLACES_WITH_PRIORS = 50_000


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


def _summary(marginal: Marginal) -> Summary:
    """The bins of a few certain amounts, such as a utility's, run from the least to the greatest."""
    summary, mixture = Summary.of(marginal), marginal.mixture
    if not summary.edges or not marginal.exact or 2 * np.count_nonzero(summary.masses) > len(summary.masses):
        return summary
    means, spreads = mixture.law.moments()
    is_possible = mixture.weights > 0
    values = np.broadcast_to(means[:, 0], len(is_possible))[is_possible]
    if spreads.any() or np.ptp(values) <= 1e-9 * abs(values[0]):
        return summary
    masses, edges = np.histogram(values, BINS, weights=mixture.weights[is_possible])
    return summary._replace(edges=edges.tolist(), masses=masses.tolist())


class Beliefs(Mapping[str, Floats]):
    """The discrete nodes' marginals, in one array, which is quick to send; and summaries of the continuous ones."""

    def __init__(self, posterior: Posterior | PGMError | None = None, places: Mapping[str, int] | None = None) -> None:
        """Of a node that repeats, it has the instance at one of `places`."""
        marginals = dict(posterior) if isinstance(posterior, Posterior) else {}
        for name, place in (places or {}).items():
            if isinstance(whole := marginals.pop(name, None), Marginals) and 0 <= place < len(whole):
                marginals[name] = whole.at(place)
        discrete = {name: each.probabilities for name, each in marginals.items() if each.states}
        ends = accumulate(map(len, discrete.values()), initial=0)
        self._cells = dict(zip(discrete, pairwise(ends), strict=True))
        self._values = np.concatenate([[], *discrete.values()])
        self.summaries = {name: _summary(each) for name, each in marginals.items() if not each.states}
        self.errors = {name: each.error.tolist() for name, each in marginals.items() if each.error is not None}
        """The standard errors of those that were sampled."""
        self.advice: Advice | None = None
        """Of an influence diagram. The marginals are then those under the best policies."""
        self.unsolved: PGMError | None = None
        """Why an influence diagram has none."""

    def options(self, name: str) -> list[Option] | None:
        return self.advice.options.get(name) if self.advice else None

    def __getitem__(self, name: str) -> Floats:
        return self._values[slice(*self._cells[name])]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)

    def __bool__(self) -> bool:
        return bool(self._cells or self.summaries)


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


_held = _Held()


def answer(update: Update, question: Model, memory: int | None, focus: Focus, filtered: bool) -> Answer:
    """`question` has all but the variables."""
    model, _held.repeated = replace(question, variables=_updated_model(update).variables), None
    if model.variables.repeats:
        return _answer_repeated(model, memory, focus, filtered)
    evidence = model.evidence
    if _held.prior is None or _held.prior[0] != memory:
        _held.prior = memory, *_decided(model, {}, memory)
    _, prior, priors = _held.prior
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
    if {"decision", "utility"} <= {variable.role for variable in model.variables.values()}:
        try:
            solution = solve(model, evidence, memory=memory)
            model, advice = solution.model, Advice.of(solution)
        except PGMError as error:
            unsolved = error
    found = Beliefs(posterior := _attempt(model, evidence, memory))
    found.advice, found.unsolved = advice, unsolved
    return posterior, found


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
    """The priors are left out where they would be a long job of their own."""
    if not any(variable.distribution for variable in model.variables.values()):
        return Answer()
    posterior = _attempt(model, None, memory, filtered)
    if isinstance(posterior, PGMError):
        return Answer(error=posterior)
    blank = replace(model, evidence=inputs_of(model), time=Time(steps_of(model)))
    tracks = {
        name: Track.of(each)
        for name, each in posterior.items()
        if isinstance(each, Marginals) and not model.variables[name].is_parameter
    }
    key = memory, replace(blank, variables=Variables())
    if _held.prior is None or _held.prior[0] != key:
        is_quick = sum(len(track.values) for track in tracks.values()) <= MOST_PLACES_WITH_PRIORS
        is_same = blank.evidence == model.evidence
        prior = posterior if is_same else _attempt(blank, None, memory) if is_quick else None
        _held.prior = key, prior, Beliefs()
    _held.repeated = model, posterior, _totals(posterior)
    return replace(refocused(focus), tracks=tracks, chains=getattr(posterior, "chains", {}))


def refocused(focus: Focus) -> Answer:
    """The last answer at another slice or instance, without its tracks and chains."""
    assert _held.repeated is not None and _held.prior is not None
    model, posterior, rest = _held.repeated
    places = _places(model, focus)
    return replace(rest, priors=Beliefs(_held.prior[1], places), posteriors=Beliefs(posterior, places))


def beliefs(model: Model, memory: int | None, focus: Focus, filtered: bool) -> Beliefs:
    """What the bars would show under this model's evidence. It keeps nothing, so any worker may be asked."""
    if not model.variables.repeats:
        return _decided(model, model.evidence, memory)[1]
    return Beliefs(_attempt(model, None, memory, filtered), _places(model, focus))


def _places(model: Model, focus: Focus) -> dict[str, int]:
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
