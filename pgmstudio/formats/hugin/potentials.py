"""What a potential means for each kind of node: a table, normal distributions, amounts, or expressions."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pgmstudio.formats.exchange import recipes
from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.expressions import HUGIN, Untranslatable, formula_of
from pgmstudio.formats.exchange.expressions.reading import Names
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.recipes import NotUnderstood
from pgmstudio.formats.hugin.models import distribution_of_model, model_text, rows_of, selector_names
from pgmstudio.formats.hugin.syntax import Potential
from pgmstudio.model import limits
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Site
from pgmstudio.model.errors import FileError, InvalidModel
from pgmstudio.model.formulas import evaluation

_NUMBER = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?+[0-9]++)?+"
_NORMAL = re.compile(rf"[\s()]*+normal\s*+\(([^(),]*+),\s*+({_NUMBER})\s*+\)")
_ADDEND = re.compile(rf"([-+\s]*+)(?:({_NUMBER})(?:\s*+\*\s*+([^\W\d][\w.]*+))?+|([^\W\d][\w.]*+))\s*+")
_ROUNDING = 1e-5
"""Hugin stores six digits."""


@dataclass
class Meaning:
    kind: str
    potential: Potential
    node: Node
    target: Import

    def distribution(self, site: Site, names: Names) -> Distribution:
        """`names` has the key or the number for each name in the potential."""
        if len(self.potential.children) > 1:
            raise NotUnderstood("it shares a potential with other nodes, as in a chain graph")
        if self.kind == "missing":
            raise NotUnderstood("its class is missing")
        if self.kind == "continuous node" and "data" in self.potential.attributes:
            return _gaussian(self.potential.attributes["data"], site, names)
        if self.kind in ("continuous node", "function"):
            if not model_text(self.potential):
                raise NotUnderstood("the file gives none that PGM Studio knows")
            return self._modelled(site, names, False)
        if "data" in self.potential.attributes:
            raise FileError(f"{site.name} is not continuous, but its data are normal distributions.")
        stored = self._stored(site)
        if not model_text(self.potential):
            return stored or self._default(site)
        try:
            modelled = self._modelled(site, names, True)
        except NotUnderstood as error:
            if stored is None:
                raise
            return self._instead(stored, str(error))
        if stored and not np.allclose(rows_of(modelled, site), stored.rows, rtol=_ROUNDING, atol=_ROUNDING):
            return self._instead(stored, "its expression gives other numbers")
        if type(modelled) in (Table, Amounts):
            self._keep_text(f"The expression of {site.name} becomes a table, and its text a note.")
        return modelled

    def _stored(self, site: Site) -> Rows | None:
        if (numbers := self.potential.numbers) is None:
            return None
        recipe = recipes.amounts(numbers) if self.kind == "utility" else recipes.table(numbers, weights=True)
        found = recipe(site)
        assert isinstance(found, Rows)
        return found

    def _default(self, site: Site) -> Rows:
        if site.inputs:
            raise NotUnderstood(f"the file gives none, and {site.inputs[0]} has no states")
        limits.require_table(site.name, site.row_count * (len(site.domain.states) or 1))
        default = "amounts of 0" if self.kind == "utility" else "a uniform table"
        self.target.losses.append(f"The file has no numbers for {site.name}, so it gets {default}, as in Hugin.")
        if self.kind == "utility":
            return Amounts(np.zeros((site.row_count, 1)), True)
        return Table.uniform(site.row_count, len(site.domain.states))

    def _modelled(self, site: Site, names: Names, is_table: bool) -> Distribution:
        try:
            return distribution_of_model(self.potential, site, names, is_table)
        except (Untranslatable, InvalidModel) as error:
            self._keep_text()
            raise NotUnderstood(f"its expression cannot be translated: {str(error).rstrip('.')}") from None

    def _instead(self, stored: Rows, reason: str) -> Rows:
        self._keep_text(
            f"{self.node.id} uses the table that the file holds, because {reason}. The text is in its notes."
        )
        return stored

    def _keep_text(self, loss: str = "") -> None:
        selectors = selector_names(self.potential)
        heading = f"Hugin expressions, by the states of {', '.join(selectors)}" if selectors else "Hugin expression"
        if (note := f"{heading}: {' '.join(model_text(self.potential).split())}") not in self.node.notes:
            self.node.notes = f"{self.node.notes}\n\n{note}".strip()
        self.target.losses += [loss] * bool(loss)


def constant_value(potential: Potential, names: Names) -> float | None:
    """Of a function node, if the numbers in `names` settle it."""
    with suppress(Untranslatable, InvalidModel):
        text = formula_of(model_text(potential), HUGIN, Site("", Continuous(), {}), names)
        if abs(value := float(evaluation.numbers(text, {}, {})[0, 0])) < 1e150:
            return value
    return None


def parameter(value: float) -> Constant:
    return Constant(value, min(0, 2 * value), max(0, 2 * value) or float(not value))


def _gaussian(text: str, site: Site, names: Names) -> Gaussian:
    """One normal(mean, variance) for each combination of the discrete parents' states."""
    columns = {key: column for column, key in enumerate(site.inputs, 1)}
    limits.require_table(site.name, site.row_count * (len(columns) + 2))
    if (count := len(re.findall(r"\bnormal\s*\(", text))) != site.row_count:
        raise FileError(f"{site.name} needs {site.row_count:,} normal distributions, but has {count:,}.")
    rows, at = np.zeros((count, len(columns) + 2)), 0
    for row in rows:
        if (found := _NORMAL.match(text, at)) is None:
            raise FileError(
                f"The data of {site.name} must each be normal (mean, variance), with a variance of 0 or more."
            )
        at, mean, row[-1] = found.end(), found[1], float(found[2])
        place = 0
        while place < len(mean) or not place:
            if (addend := _ADDEND.match(mean, place)) is None or (place and not addend[1]):
                raise FileError(f"The mean of {site.name} is not a weighted sum: “{mean.strip()[:60]}”.")
            place, parent = addend.end(), addend[3] or addend[4]
            if parent and names.get(parent) not in columns:
                raise NotUnderstood(f"its mean uses {parent}, which is not a continuous parent")
            weight = math.copysign(min(float(addend[2] or 1), 1e200), (-1) ** addend[1].count("-"))
            row[columns[str(names[parent])] if parent else 0] += weight
    if text[at:].strip("() \t\n"):
        raise FileError(f"The data of {site.name} go on after the last normal distribution.")
    return Gaussian(rows)
