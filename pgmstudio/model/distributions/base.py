"""What every kind of distribution answers. Edits get the site as it was before the change."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.arrays import SUM_TOLERANCE, Floats, Values
from pgmstudio.model.domains import Discrete, Domain, Groups, Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Categorical, Numeric, Point, matches
from pgmstudio.model.records import Kind

Law = Categorical | Numeric


class Distribution(ABC):
    title: ClassVar[str]
    long_title: ClassVar[str] = ""
    """For the window's Kind list, where the title says too little."""
    record: ClassVar[type[Kind]]
    """Its shape in a project file."""

    @classmethod
    def domain_for(cls, present: Domain | None) -> Domain:
        """The domain of a node that takes this kind: its present one, if that suits."""
        return present if isinstance(present, Discrete) else Discrete()

    @classmethod
    @abstractmethod
    def blank(cls, site: Site) -> Distribution:
        """What a node gets when it takes this kind."""

    @classmethod
    @abstractmethod
    def from_record(cls, record: Any, name: str, domain: Domain) -> Distribution: ...

    @abstractmethod
    def to_record(self) -> Kind: ...

    @property
    def is_draft(self) -> bool:
        """Whether it is kept as typed, though it cannot be computed with."""
        return False

    @property
    def entries(self) -> int:
        return 0

    @property
    def invented_count(self) -> int:
        return 0

    @property
    def mentions(self) -> Collection[str]:
        """The nodes that it refers to by name."""
        return ()

    @abstractmethod
    def check(self, site: Site) -> None:
        """Raise InvalidModel if it cannot belong to such a node."""

    def flaw(self, site: Site) -> str:
        """Why it cannot be computed with, as a clause; empty if nothing is known against it."""
        return ""

    @abstractmethod
    def free_parameters(self, site: Site) -> int: ...

    @abstractmethod
    def raw_law(self, site: Site, values: Values) -> Law:
        """For a batch of the parents' values. It may be numeric even though the node has states."""

    def law(self, site: Site, values: Values) -> Law:
        law = self.raw_law(site, values)
        return (
            Categorical(_binned(law, site.domain, site.name))
            if isinstance(site.domain, Discrete) and isinstance(law, Numeric)
            else law
        )

    def is_linear_gaussian(self, unknown: Collection[str]) -> bool:
        """Whether it is normal or certain, with a mean linear in these parents and a spread that ignores them."""
        return False

    def with_parent(self, site: Site, parent: str, domain: Domain) -> Distribution:
        """With one more parent, last, that changes nothing."""
        return self

    def without_parent(self, site: Site, parent: str, weights: ArrayLike | None) -> Distribution:
        """`weights` is the parent's prior, or for a continuous one its mean."""
        return self

    def with_parent_order(self, site: Site, parents: Sequence[str]) -> Distribution:
        return self

    def with_parent_states(self, site: Site, parent: str, groups: Groups, weights: ArrayLike | None) -> Distribution:
        return self

    def with_parent_discretised(self, site: Site, parent: str, numbers: Floats) -> Distribution:
        """The parent's new states stand for these numbers."""
        return self

    def with_own_states(self, site: Site, groups: Groups) -> Distribution:
        return self

    def with_names(self, names: dict[str, str]) -> Distribution:
        return self

    def with_state_names(self, parent: str | None, states: dict[str, str]) -> Distribution:
        """Of a parent, or for None of the node itself."""
        return self


def _binned(law: Numeric, domain: Discrete, name: str) -> Floats:
    """The probabilities with which a number falls on each state."""
    if domain.intervals is not None:
        ends = np.array(domain.intervals)
        cuts = np.nextafter(ends, -np.inf)
        cuts[ends == ends.max()] = ends.max()
        lower, upper = (law.tail(cuts.ravel(), side).reshape(-1, *cuts.shape) for side in (False, True))
        probabilities = np.where(lower[..., 0] < 0.5, lower[..., 1] - lower[..., 0], upper[..., 0] - upper[..., 1])
    elif domain.numbers is not None and isinstance(law, Point):
        probabilities = matches(law.value, domain.numbers).astype(np.float64)
    elif domain.numbers is not None and law.is_whole:
        probabilities = np.stack(
            [np.exp(law.log_density(np.array([[number]]))[0]) for number in domain.numbers], axis=1
        )
    else:
        raise InvalidModel(
            f"{name} gets a number, so its states need {'numbers or ' * isinstance(law, Point)}intervals"
        )
    totals = probabilities.sum(axis=1, keepdims=True)
    if len(off := np.flatnonzero(~(abs(totals - 1) <= SUM_TOLERANCE))):
        if isinstance(law, Point):
            raise InvalidModel(f"{name} can be {law.value[off[0], 0]:.6g}, which is not exactly one of its states")
        raise InvalidModel(f"the states of {name} cover {totals[off[0], 0]:.6g} of its probability, not all")
    return np.asarray(probabilities / totals)
