"""The weights of a Markov random field. They need not sum to anything."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.domains import Domain, Groups, Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Categorical
from pgmstudio.model.records import Invented, Kind, Weight


class FieldRecord(Kind):
    """A node of a random field. Its one row has its own weight for each state."""

    rows: list[list[Weight]]
    invented: Invented = False


class Weights(Rows):
    """As a node's distribution: its own potential, one row, which makes it a node of a random field."""

    title = "Random field"
    record = FieldRecord

    @classmethod
    def blank(cls, site: Site) -> Weights:
        return cls(np.ones((1, len(site.domain.states))))

    def columns(self, site: Site) -> Sequence[str]:
        return site.domain.states

    def check(self, site: Site) -> None:
        if site.inputs:
            raise InvalidModel(f"A potential cannot be over {site.inputs[0]}, which is continuous.")
        super().check(site)

    def free_parameters(self, site: Site) -> int:
        return self.entries - 1

    def raw_law(self, site: Site, values: Values) -> Categorical:
        """Uniform: the weights come in as potentials."""
        return Categorical(np.full((1, self.rows.shape[1]), 1 / self.rows.shape[1]))

    def with_parent(self, site: Site, parent: str, domain: Domain) -> Distribution:
        raise InvalidModel(f"{site.name} is in a random field, so no arrow can lead into it. Draw a link instead.")

    def _blank_row(self) -> Floats:
        return np.ones(self.rows.shape[1])

    def with_own_states(self, site: Site, groups: Groups) -> Weights:
        """A new state has weight 0 of its own, and 1 with others. Merged ones add up, or with others are averaged."""
        parts = [self.rows[:, list(group)] for group in groups]
        if not site.parents:
            return Weights(np.stack([part.sum(axis=1) for part in parts], axis=1), self.invented)
        rows = np.stack([part.mean(axis=1) if part.size else np.ones(len(part)) for part in parts], axis=1)
        return Weights(rows, self.invented | any((part != part[:, :1]).any() for part in parts))


class Potential(NamedTuple):
    """Weights over several nodes. It is kept by the last of them, whose states are its columns."""

    others: tuple[str, ...]
    weights: Weights
