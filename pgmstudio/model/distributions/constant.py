"""Fixed parameters."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pgmstudio.model.arrays import Values
from pgmstudio.model.distributions.base import Distribution, Law
from pgmstudio.model.domains import Continuous, Domain, Site
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.laws import Point
from pgmstudio.model.records import Kind


class ParameterRecord(Kind):
    """A fixed number, and the ends of its slider."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Constant(Distribution):
    """A fixed parameter: no random variable, but a number for formulas to use. The ends are its slider's."""

    value: float = 1.0
    low: float = 0.0
    high: float = 2.0
    title = "Parameter"
    long_title = "Fixed parameter"
    record = ParameterRecord

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.value, self.low, self.high))) or self.low >= self.high:
            raise InvalidModel("A parameter must be finite, and its slider's low end below its high end.")

    @classmethod
    def domain_for(cls, present: Domain | None) -> Domain:
        return Continuous()

    @classmethod
    def blank(cls, site: Site) -> Constant:
        return cls()

    @classmethod
    def from_record(cls, record: ParameterRecord, name: str, domain: Domain) -> Constant:
        return cls(record.value, record.low, record.high)

    def to_record(self) -> Kind:
        return ParameterRecord(float(self.value), float(self.low), float(self.high))

    def check(self, site: Site) -> None:
        if site.parents or site.domain != Continuous():
            raise InvalidModel(f"The parameter {site.name} must be one number, without parents.")

    def free_parameters(self, site: Site) -> int:
        return 1

    def raw_law(self, site: Site, values: Values) -> Law:
        return Point(np.array([[self.value]]))

    def with_parent(self, site: Site, parent: str, domain: Domain) -> Distribution:
        raise InvalidModel(f"{site.name} is a fixed parameter, so no arrow can lead into it.")
