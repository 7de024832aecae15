"""The engine as the window uses it from another process: sent only what changed, it keeps its plans."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.posterior import Diagnostics, Posterior, Waiting
from pgmstudio.engine.summaries import Summary
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.findings import Evidence, with_force
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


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


class Beliefs(Mapping[str, Floats]):
    """The discrete nodes' marginals, in one array, which is quick to send; and summaries of the continuous ones."""

    def __init__(self, posterior: Posterior | PGMError | None = None) -> None:
        marginals = dict(posterior) if isinstance(posterior, Posterior) else {}
        discrete = {name: each.probabilities for name, each in marginals.items() if each.states}
        ends = accumulate(map(len, discrete.values()), initial=0)
        self._cells = dict(zip(discrete, pairwise(ends), strict=True))
        self._values = np.concatenate([[], *discrete.values()])
        self.summaries = {name: Summary.of(each) for name, each in marginals.items() if not each.states}
        self.errors = {name: each.error.tolist() for name, each in marginals.items() if each.error is not None}
        """The standard errors of those that were sampled."""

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


@dataclass
class _Held:
    model: Model = field(default_factory=Model)
    prior: tuple[int | None, Posterior | PGMError, Beliefs] | None = None
    """With the memory budget under which it was sought."""


_held = _Held()


def answer(update: Update, evidence: Evidence, memory: int | None) -> Answer:
    model = _updated_model(update)
    if _held.prior is None or _held.prior[0] != memory:
        _held.prior = memory, (attempt := _attempt(model, {}, memory)), Beliefs(attempt)
    _, prior, priors = _held.prior
    posterior = _attempt(model, evidence, memory) if evidence else prior
    if isinstance(posterior, PGMError):
        return Answer(priors, error=posterior)
    log_evidence = log_partition = None
    with suppress(PGMError):
        log_partition = posterior.log_partition
        log_evidence = posterior.log_evidence
    observed = {name: with_force(finding, False) for name, finding in evidence.items()}
    seen = Beliefs(_attempt(model, observed, memory) if observed != evidence else None)
    posteriors = Beliefs(posterior) if evidence else priors
    return Answer(priors, posteriors, log_evidence, posterior.waiting, None, seen, posterior.diagnostics, log_partition)


def _updated_model(update: Update) -> Model:
    if update.changed or update.names is not None:
        known = _held.model.variables | {variable.name: variable for variable in update.changed}
        names = known if update.names is None else update.names
        _held.model, _held.prior = Model(Variables({name: known[name] for name in names})), None
    return _held.model


def _attempt(model: Model, evidence: Evidence, memory: int | None) -> Posterior | PGMError:
    try:
        return infer_available(model, evidence, memory)
    except PGMError as error:
        return error
