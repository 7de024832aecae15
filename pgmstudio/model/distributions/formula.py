"""What the kinds that are written as formulas share, and deterministic nodes."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.caching import cached_property
from pgmstudio.model.distributions.base import Distribution, Law
from pgmstudio.model.domains import Discrete, Domain, Site
from pgmstudio.model.errors import InvalidModel, listed
from pgmstudio.model.formulas import evaluation, syntax
from pgmstudio.model.formulas.syntax import FormulaError
from pgmstudio.model.laws import Categorical, Point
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


def checked_numbers(value: Floats, length: int, name: str, spreads: bool = False) -> Floats:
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
        return Point(
            checked_numbers(evaluation.as_numbers(value, syntax.parse(self.texts[0])), domain.length or 1, site.name)
        )

    def is_linear_gaussian(self, unknown: Collection[str]) -> bool:
        return evaluation.is_linear(self.texts[0], unknown)
