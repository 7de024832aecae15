"""A named family, such as normal or Poisson, whose arguments are formulas."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.arrays import Values
from pgmstudio.model.distributions.base import Distribution, Law
from pgmstudio.model.distributions.formula import Written, checked_numbers
from pgmstudio.model.domains import Discrete, Domain, Groups, Site
from pgmstudio.model.errors import InvalidModel, listed, suggestion
from pgmstudio.model.families import COUNTS, SIGNATURES, Scalar
from pgmstudio.model.formulas import evaluation, syntax
from pgmstudio.model.laws import Categorical, Dirichlet, Normal
from pgmstudio.model.records import Kind


def success_order(domain: Domain) -> int:
    """A Bernoulli's p is for the first state, unless the states count as 0 and 1 in that order."""
    return (
        -1 if isinstance(domain, Discrete) and domain.numbers is not None and domain.numbers.tolist() == [0, 1] else 1
    )


class FamilyRecord(Kind):
    """A named family, with a formula for each argument."""

    family: str
    arguments: dict[str, str]
    invented: bool = False


@dataclass(frozen=True)
class Family(Written):
    """`texts` are its arguments, in the order of its signature."""

    family: str = "normal"
    title = "Family"
    record = FamilyRecord

    def __post_init__(self) -> None:
        if self.family not in SIGNATURES:
            raise InvalidModel(f"There is no family “{self.family}”.{suggestion(self.family, SIGNATURES)}")
        if len(self.texts) != len(self.arguments):
            raise InvalidModel(f"The {self.family} family takes {listed(self.arguments)}.")

    @classmethod
    def blank(cls, site: Site, family: str = "normal") -> Family:
        if family not in ("categorical", "dirichlet"):
            return cls(tuple(SIGNATURES[family].defaults.values()), True, family)
        count = len(site.domain.states) if family == "categorical" else site.domain.length
        return cls((f"[{', '.join([f'1/{count}' if family == 'categorical' else '1'] * count)}]",), True, family)

    @classmethod
    def from_record(cls, record: FamilyRecord, name: str, domain: Domain) -> Family:
        needed = list(SIGNATURES[record.family].defaults if record.family in SIGNATURES else record.arguments)
        if set(record.arguments) != set(needed):
            raise InvalidModel(f"The {record.family} family takes {listed(needed)}.")
        return cls(tuple(record.arguments[key] for key in needed), record.invented, record.family)

    def to_record(self) -> Kind:
        return FamilyRecord(self.family, dict(zip(self.arguments, self.texts, strict=True)), self.is_invented)

    @property
    def arguments(self) -> list[str]:
        return list(SIGNATURES[self.family].defaults)

    def suits(self, domain: Domain) -> bool:
        """A family of numbers also suits states that have numbers or intervals."""
        if self.family in ("bernoulli", "categorical"):
            return len(domain.states) == 2 if self.family == "bernoulli" else bool(domain.states)
        if isinstance(domain, Discrete):
            return domain.intervals is not None or (domain.is_numeric and self.family in COUNTS)
        return self.family == "normal" or (domain.length > 1) == (self.family == "dirichlet")

    def flaw(self, site: Site) -> str:
        return (
            super().flaw(site)
            if self.suits(site.domain)
            else f"the {self.family} family does not suit the values of {site.name}"
        )

    def free_parameters(self, site: Site) -> int:
        """The arguments that are plain numbers."""
        lengths = {"categorical": len(site.domain.states) - 1, "dirichlet": site.domain.length}
        return sum(lengths.get(self.family, 1) for text in self.texts if not syntax.names_in(text))

    def raw_law(self, site: Site, values: Values) -> Law:
        domain, family = site.domain, self.family
        length = len(domain.states) if family == "categorical" else domain.length or 1
        given = [
            checked_numbers(evaluation.numbers(text, site.parents, values), length, site.name, family != "categorical")
            for text in self.texts
        ]
        if not np.all(SIGNATURES[family].holds(*given)):
            raise InvalidModel(f"in the {family} distribution of {site.name}, {SIGNATURES[family].rule}")
        match family:
            case "bernoulli":
                return Categorical(np.concatenate([given[0], 1 - given[0]][:: success_order(domain)], axis=1))
            case "categorical":
                return Categorical(given[0] / given[0].sum(axis=1, keepdims=True))
            case "normal":
                return Normal(given[0], given[1][:, :, None] * np.eye(length))
            case "dirichlet":
                return Dirichlet(given[0])
            case "exponential":
                return Scalar("gamma", (np.ones_like(given[0]), given[0]))
        return Scalar(family, tuple(np.broadcast_arrays(*given)))

    def is_linear_gaussian(self, unknown: Collection[str]) -> bool:
        if self.family != "normal":
            return False
        return evaluation.is_linear(self.texts[0], unknown) and not any(
            t.word in unknown for t in syntax.names_in(self.texts[1])
        )

    def with_own_states(self, site: Site, groups: Groups) -> Distribution:
        """A vector of probabilities, or a single one, follows the states that it belongs to."""
        if self.family not in ("bernoulli", "categorical") or self.is_draft:
            return self
        text, domain = self.texts[0], site.domain
        if self.family == "categorical":
            parts = syntax.elements(text)
            if len(parts) < len(domain.states) and (self.mentions or not parts):  # it is, or holds, a vector
                parts = [f"({text})[{position}]" for position in range(len(domain.states))]
        else:
            parts = [f"({text})", f"1 - ({text})"][:: success_order(domain)]
        if len(parts) != len(domain.states):
            return self
        sums = (" + ".join(parts[position] for position in group) or "0" for group in groups)
        text = f"[{', '.join(sums)}]"
        limits.require(len(text), limits.FORMULA_CHARACTERS, f"The formula of {site.name}", "characters")
        return replace(self, family="categorical", texts=(text,))
