"""The engine as the window uses it from another process: sent only what changed, it keeps its plans."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.inference import infer_available
from pgmstudio.engine.posterior import Posterior, Waiting
from pgmstudio.model.core import Model
from pgmstudio.model.errors import PGMError
from pgmstudio.model.findings import Evidence, Intervention, Observed
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable, Variables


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
    """Marginals in one array, which is quick to send."""

    def __init__(self, posterior: Posterior | PGMError | None = None) -> None:
        self._cells, self._values = posterior.packed() if isinstance(posterior, Posterior) else ({}, np.empty(0))

    def __getitem__(self, name: str) -> Floats:
        return self._values[self._cells[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __len__(self) -> int:
        return len(self._cells)


@dataclass(frozen=True)
class Answer:
    priors: Beliefs = field(default_factory=Beliefs)
    posteriors: Beliefs = field(default_factory=Beliefs)
    log_evidence: float | None = None
    waiting: Waiting = field(default_factory=lambda: Waiting({}, None))
    error: PGMError | None = None
    seen: Beliefs = field(default_factory=Beliefs)
    """If there are interventions: the posteriors had they been mere observations."""


@dataclass
class _Held:
    model: Model = field(default_factory=Model)
    prior: tuple[int | None, Posterior | PGMError] | None = None
    """With the memory budget under which it was sought."""


_held = _Held()


def answer(update: Update, evidence: Evidence, memory: int | None) -> Answer:
    model = _updated_model(update)
    if _held.prior is None or _held.prior[0] != memory:
        _held.prior = memory, _attempt(model, {}, memory)
    prior = _held.prior[1]
    priors = Beliefs(prior)
    posterior = _attempt(model, evidence, memory) if evidence else prior
    if isinstance(posterior, PGMError):
        return Answer(priors, error=posterior)
    log_evidence = posterior.log_evidence if posterior.waiting.evidence is None else None
    forced = {name: Observed(each.state) for name, each in evidence.items() if isinstance(each, Intervention)}
    seen = _attempt(model, {**evidence, **forced}, memory) if forced else None
    return Answer(priors, Beliefs(posterior), log_evidence, posterior.waiting, seen=Beliefs(seen))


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
