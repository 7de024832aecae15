"""Data as fitting reads it, whether it came as rows, as sequences or bound to plates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmstudio.learning.parameters.cases import Cases, Place
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import ImpossibleEvidence, listed
from pgmstudio.model.laws import Categorical
from pgmstudio.model.progress import Progress
from pgmstudio.model.tabulation import is_computed, law_of
from pgmstudio.model.variables import Variables
from pgmstudio.model.walks import closure

CHUNK = 2**20


class Expected(NamedTuple):
    log_likelihood: float
    cases: dict[Place, Cases]


Step = Callable[[Model, Progress], Expected]
"""An E-step."""


class Observations(ABC):
    """`model` has sound numbers wherever some are to be fitted."""

    count: int
    """Of rows, slices or instances."""
    weight: float
    unit: str
    observed: set[str]
    """The nodes that have a value of their own somewhere."""
    certain: set[str]
    """Those whose value is known everywhere, fixed parameters and what formulas make of such included."""

    def __init__(self, model: Model) -> None:
        self.model, self.variables = model, model.variables
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.mute = {name: why for name in self.variables if (why := self.variables.why_no_numbers(name))}
        """The nodes that have no numbers and get none, such as decisions. Their values are taken as given."""

    @abstractmethod
    def seen(self, place: Place) -> Cases:
        """With gaps."""

    @abstractmethod
    def where(self, place: Place, position: int) -> str:
        """Names one of those cases, to start a sentence."""

    @abstractmethod
    def expectation(self, model: Model) -> Step:
        """For the `open` nodes, in models that differ from this one only in their numbers."""

    @cached_property
    def relevant(self) -> set[str]:
        """The nodes that the likelihood depends on."""
        return closure({n: () if n in self.mute else v.parents for n, v in self.variables.items()}, self.observed)

    @cached_property
    def latent(self) -> set[str]:
        """Those of them that are never seen, and do not just follow from what is."""
        found = self.relevant - self.observed - self.certain
        drawn = {name for name in found if not is_computed(self.variables[name])}
        return closure({name: found.intersection(self.variables.children[name]) for name in found}, drawn)

    @cached_property
    def open(self) -> list[str]:
        """Those of them whose family has gaps."""
        counted = ((name, v) for name, v in self.variables.items() if name in self.relevant and name not in self.mute)
        return [name for name, v in counted if not self.certain.issuperset((name, *v.parents))]

    @cached_property
    def closed(self) -> list[Place]:
        """The distributions that have a say in the likelihood, and whose families have no gaps."""
        told = self.observed.difference(self.open, self.mute)
        drawn = (v for name, v in self.variables.items() if name in told and not v.is_parameter)
        return [(variable.name, step) for variable in drawn for step in variable.forms]

    def log_likelihood(self, variables: Variables, place: Place) -> float:
        """Of a closed place."""
        cases = self.seen(place)
        logs = case_logs(variables.family(*place), place[0], cases)
        if len(impossible := np.flatnonzero((logs == -np.inf) & (cases.weights > 0))):
            raise self.impossible(self.where(place, int(impossible[0])), [place[0]])
        return float(cases.weights @ np.where(cases.weights > 0, logs, 0))

    def impossible(self, where: str, suspects: Collection[str]) -> ImpossibleEvidence:
        locked = [name for name in suspects if name in self.model.learning.locked]
        if locked and not self.variables.in_time:
            cause = f"the numbers of {listed(locked)}, which {'are' if len(locked) > 1 else 'is'} locked"
        else:
            kept = ", whose zeros a fit in time keeps" if self.variables.in_time else ", which the fit does not change"
            cause = f"the numbers of {listed(list(suspects))}{kept}"
        return ImpossibleEvidence(f"{where} is impossible under {cause}.", suspects)


def case_logs(family: Variables, name: str, cases: Cases) -> Floats:
    """The log probability or density of each case. A number that follows from its parents has none."""
    variable, site, logs = family[name], family.site(name), np.zeros(len(cases))
    if not variable.states and is_computed(variable):
        return logs
    length = max(1, CHUNK // (len(variable.states) + variable.domain.length**2) // (1 + len(site.inputs)))
    for part in (slice(start, start + length) for start in range(0, len(cases), length)):
        law, own = law_of(family, name, {key: each[part] for key, each in cases.values(site).items()}), cases.own[part]
        with np.errstate(divide="ignore", over="ignore"):
            if isinstance(law, Categorical):
                logs[part] = np.log(law.probabilities[np.arange(len(own)) % len(law.probabilities), own])
            else:
                logs[part] = law.log_density(own)[0]
    return logs
