"""A kind of distribution that the program does not have, written as its author would: all in one module."""

from dataclasses import dataclass

import numpy as np

from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Categorical
from pgmstudio.model.records import Kind


class VoteRecord(Kind):
    doubt: float


@dataclass(frozen=True)
class Vote(Distribution):
    """It copies a parent chosen at random, or with the probability `doubt` tosses a coin."""

    doubt: float = 0.5
    title = "Vote"
    record = VoteRecord

    @classmethod
    def blank(cls, site):
        return cls()

    @classmethod
    def from_record(cls, record, name, domain):
        return cls(record.doubt)

    def to_record(self):
        return VoteRecord(self.doubt)

    def check(self, site):
        if any(len(each.states) != 2 for each in (site.domain, *site.parents.values())):
            raise InvalidModel(f"The vote {site.name} and its parents need two states each.")

    def free_parameters(self, site):
        return 1

    def raw_law(self, site, values):
        against = sum(values[parent] for parent in site.parents) / len(site.parents) if site.parents else 0.5
        second = np.atleast_1d(self.doubt / 2 + (1 - self.doubt) * against)
        return Categorical(np.stack([1 - second, second], axis=1))
