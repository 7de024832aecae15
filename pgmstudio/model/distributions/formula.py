"""The kinds that are written as formulas: deterministic nodes and named families; and fixed parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.distributions.base import Distribution, Law
from pgmstudio.model.domains import Continuous, Discrete, Domain, Groups, Site
from pgmstudio.model.errors import InvalidModel, listed, suggestion
from pgmstudio.model.families import COUNTS, SIGNATURES, Scalar
from pgmstudio.model.formulas import evaluation, syntax
from pgmstudio.model.formulas.syntax import FormulaError
from pgmstudio.model.laws import Categorical, Dirichlet, Normal, Point
from pgmstudio.model.records import Kind


@dataclass(frozen=True)
class Written(Distribution):
    """Texts are kept as typed, even where they are wrong."""

    texts: tuple[str, ...]
    is_invented: bool = False

    @cached_property
    def is_draft(self) -> bool:
        try:
            return not all(map(syntax.parse, self.texts))
        except FormulaError:
            return True

    @property
    def invented_count(self) -> int:
        return int(self.is_invented)

    @cached_property
    def mentions(self) -> Collection[str]:
        return dict.fromkeys(term.word for text in self.texts for term in syntax.names_in(text))

    def check(self, site: Site) -> None:
        pass

    def mistake(self, site: Site) -> tuple[int, FormulaError] | None:
        """The first text that is wrong whatever the parents' values, and how."""
        for position, text in enumerate(self.texts):
            try:
                evaluation.evaluate(text, site.parents, evaluation.any_values(site.parents))
            except FormulaError as error:
                return position, error
        return None

    def flaw(self, site: Site) -> str:
        found = self.mistake(site)
        return "" if found is None else located(site.name, found[1])

    def free_parameters(self, site: Site) -> int:
        return 0

    def _rewritten(self, change: Callable[[str], str]) -> Self:
        texts = tuple(map(change, self.texts))
        return self if texts == self.texts else replace(self, texts=texts)

    def with_names(self, names: dict[str, str]) -> Self:
        return self._rewritten(lambda text: syntax.with_names(text, names))

    def with_state_names(self, parent: str | None, states: dict[str, str]) -> Self:
        return self._rewritten(lambda text: syntax.with_states(text, parent, states))


def located(name: str, error: FormulaError) -> str:
    return f"in the formula of {name}, at character {error.position + 1}, {str(error).rstrip('.')}"


def success_order(domain: Domain) -> int:
    """A Bernoulli's p is for the first state, unless the states count as 0 and 1 in that order."""
    return (
        -1 if isinstance(domain, Discrete) and domain.numbers is not None and domain.numbers.tolist() == [0, 1] else 1
    )


def _fitted(value: Floats, length: int, name: str, spreads: bool = False) -> Floats:
    if value.shape[1] != length and not (spreads and value.shape[1] == 1):
        raise InvalidModel(f"a formula of {name} gives {value.shape[1]} numbers where {length} are needed")
    if not np.isfinite(value).all():
        raise InvalidModel(f"a formula of {name} is undefined, infinite or indexed out of range for some parent values")
    return np.broadcast_to(value, (len(value), length))


class FormulaRecord(Kind):
    text: str
    invented: bool = False


@dataclass(frozen=True)
class Formula(Written):
    title = "Formula"
    record = FormulaRecord

    @classmethod
    def blank(cls, site: Site) -> Formula:
        names, states = list(map(syntax.spelt_name, site.parents)), site.domain.states
        if not states:
            return cls((" + ".join(names) or "0",), True)
        is_logic = names and all(len(each.states) == 2 for each in (site.domain, *site.parents.values()))
        return cls((" or ".join(names) if is_logic else syntax.spelt_text(states[0]),), True)

    @classmethod
    def from_record(cls, record: FormulaRecord, name: str, domain: Domain) -> Formula:
        return cls((record.text,), record.invented)

    def to_record(self) -> Kind:
        return FormulaRecord(self.texts[0], self.is_invented)

    def check(self, site: Site) -> None:
        if len(self.texts) != 1:
            raise InvalidModel(f"{site.name} needs exactly one formula.")

    def raw_law(self, site: Site, values: Values) -> Law:
        value, domain = evaluation.evaluate(self.texts[0], site.parents, values), site.domain
        if isinstance(value, evaluation.Named) and isinstance(domain, Discrete):
            positions = np.array([domain.positions.get(state, -1) for state in value.domain.states])[value.positions]
            if positions.min() >= 0:
                return Categorical(1.0 * (positions[:, None] == np.arange(len(domain.states))))
            if value.domain.numbers is None:
                state = value.domain.states[value.positions[positions.argmin()]]
                raise InvalidModel(
                    f"the formula of {site.name} gives “{state}”, but its states are {listed(domain.states)}"
                )
        return Point(_fitted(evaluation.as_numbers(value, syntax.parse(self.texts[0])), domain.length or 1, site.name))

    def is_linear_gaussian(self, unknown: Collection[str]) -> bool:
        return evaluation.is_linear(self.texts[0], unknown)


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
            _fitted(evaluation.numbers(text, site.parents, values), length, site.name, family != "categorical")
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
            parts = syntax.elements(text) or [f"({text})[{position}]" for position in range(len(domain.states))]
        else:
            parts = [f"({text})", f"1 - ({text})"][:: success_order(domain)]
        if len(parts) != len(domain.states):
            return self
        sums = (" + ".join(parts[position] for position in group) or "0" for group in groups)
        return replace(self, family="categorical", texts=(f"[{', '.join(sums)}]",))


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
