"""Rows of data for a plain network, and their E-step."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from pgmstudio.engine.rows.columns import values_of
from pgmstudio.engine.rows.expectation import Expectation
from pgmstudio.engine.rows.statistics import Moments
from pgmstudio.learning.parameters.cases import Cases, Place, gaps, is_known, moments
from pgmstudio.learning.parameters.observations import Expected, Observations, Step, case_logs
from pgmstudio.model.arrays import Flags, Floats, Values
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import NoExactAnswer, counted
from pgmstudio.model.laws import Categorical
from pgmstudio.model.progress import Progress
from pgmstudio.model.tabulation import law_of, parameter_values
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


class RowObservations(Observations):
    unit = "row"

    def __init__(self, model: Model, values: Values, weights: Floats, title: Callable[[int], str]) -> None:
        """`title` names a row."""
        super().__init__(model)
        self.weights, self.count, self.weight, self._title = weights, len(weights), float(weights.sum()), title
        self.values = {name: column for name, column in values.items() if self.variables[name].role != "utility"}
        self.observed = {name for name, column in self.values.items() if values_of(column).any()}
        for name, value in parameter_values(self.variables).items():
            self.values.setdefault(name, np.broadcast_to(value, (self.count, 1)))
        self._known: dict[str, Flags] = {}
        self._read()
        self.certain = {name for name, known in self._known.items() if known.all()}
        self._seen: dict[str, Cases] = {}

    def _read(self) -> None:
        """Works out formulas, and sets aside the values that no exact E-step can use."""
        blocks: dict[str, dict[str, Flags]] = {}
        for name in topological_order(self.variables):
            variable = self.variables[name]
            self.values.setdefault(name, gaps(variable.domain, self.count))
            if name not in self.observed and name not in self.mute and isinstance(variable.distribution, Formula):
                self._work_out(name)
            blocks[name] = {} if name in self.mute else self._blocks(variable, blocks)
            for reason, rows in blocks[name].items() if name in self.observed else ():
                self._set_aside(name, rows, reason)
            self._known[name] = is_known(self.values[name])

    def _work_out(self, name: str) -> None:
        parents = self.variables[name].parents
        rows = reduce(np.logical_and, map(self._known.__getitem__, parents), np.ones(self.count, dtype=np.bool_))
        if rows.any() and self.variables[name].role == "random" and self.variables.children[name]:
            law: Any = law_of(self.variables, name, {parent: self.values[parent][rows] for parent in parents})
            self.values[name] = column = self.values[name].copy()
            column[rows] = law.probabilities.argmax(axis=1) if isinstance(law, Categorical) else law.value

    def _blocks(self, variable: Variable, blocks: dict[str, dict[str, Flags]]) -> dict[str, Flags]:
        """For each reason, the rows in which the node depends on something that cannot be summed out."""
        found: dict[str, Flags] = {}
        unknown = [parent for parent in variable.parents if not self._known[parent].all()]
        numbers = [parent for parent in unknown if not self.variables[parent].states]
        for parent in unknown:
            reasons = dict(blocks[parent])
            if parent in self.mute:
                reasons[f"{parent} is blank and has no numbers"] = ~self._known[parent]
            elif parent in numbers and not (_is_linear(variable, numbers) and _is_linear(self.variables[parent], [])):
                reason = f"{parent} is blank and continuous, and it and {variable.name} are not jointly normal"
                reasons[reason] = ~self._known[parent]
            found |= {reason: rows | found.get(reason, False) for reason, rows in reasons.items()}
        return found

    def _set_aside(self, name: str, rows: Flags, reason: str) -> None:
        has_values = values_of(self.values[name])
        if not (lost := int(np.count_nonzero(rows & has_values))):
            return
        if lost == np.count_nonzero(has_values):
            raise NoExactAnswer(f"{name} cannot be fitted, because wherever it has a value, {reason}.")
        self.values[name] = column = self.values[name].copy()
        column[rows] = -1 if column.ndim == 1 else np.nan
        self.warnings.append(f"In {counted(lost, 'row')} the value of {name} is not used, because {reason}.")

    def seen(self, place: Place) -> Cases:
        if (name := place[0]) not in self._seen:
            parents = [self.values[parent] for parent in self.variables[name].parents]
            self._seen[name] = Cases(parents, self.values[name], self.weights)
        return self._seen[name]

    def where(self, place: Place, position: int) -> str:
        return self._title(position)

    def expectation(self, model: Model) -> Step:
        """The engine sees the open nodes, and their other parents as roots whose likelihood is taken off again."""
        inside = set(self.open)
        given = dict.fromkeys(p for name in self.open for p in self.variables[name].parents if p not in inside)
        roots = Variables({name: self._root(name) for name in given})
        offset = 0.0
        for name in roots:
            cases = Cases([], self.values[name], self.weights).whole
            offset += float(cases.weights @ case_logs(roots, name, cases))

        def narrowed(model: Model) -> Model:
            return Model(roots.updated({name: model.variables[name] for name in self.open}))

        columns = {name: self.values[name] for name in (*given, *self.open) if name in given or name in self.observed}
        engine = Expectation(narrowed(model), columns, self.weights, skips_barren=True)
        sites = {name: self.variables.site(name) for name in self.open}

        def step(model: Model, progress: Progress) -> Expected:
            found = engine(narrowed(model), progress)
            if len(found.impossible):
                raise self.impossible(self._title(int(found.impossible[0])), self._suspects(model))
            cases: dict[Place, Cases] = {}
            for name, site in sites.items():
                if name in found.moments:
                    cases[name, None] = _from_moments(site, found.moments[name])
                elif name in found.counts:
                    cases[name, None] = Cases.tallied(site, found.counts[name])
                elif found.cases.get(name):
                    parts = (Cases([each[p] for p in site.parents], each[name], w) for each, w in found.cases[name])
                    cases[name, None] = Cases.pooled(list(parts))
            return Expected(found.log_likelihood - offset, cases)

        return step

    def _root(self, name: str) -> Variable:
        domain = self.variables[name].domain
        if domain.states:
            return Variable(name, domain, distribution=Table.uniform(1, len(domain.states)))
        means, variances = moments(self.values[name], self.weights)
        row = np.r_[means, np.diag(np.where(variances > 0, variances, 1)).ravel()]
        return Variable(name, domain, distribution=Gaussian([row], False, domain.length))

    def _suspects(self, model: Model) -> list[str]:
        """The nodes that can rule something out."""
        forms = {name: model.variables[name].distribution for name in self.open}
        return [name for name, form in forms.items() if not (isinstance(form, Rows) and form.rows.all())] or self.open


def _is_linear(variable: Variable, unknown: list[str]) -> bool:
    return not variable.states and bool(variable.distribution and variable.distribution.is_linear_gaussian(unknown))


def _from_moments(site: Site, found: Moments) -> Cases:
    """One case for each row, at its mean, with all the rest as spread."""
    rows, is_used = np.arange(site.row_count), found.weights > 0
    means = np.divide(found.sums, found.weights[:, None], out=np.zeros_like(found.sums), where=is_used[:, None])
    spread = found.products - found.sums[:, :, None] * means[:, None]
    is_real = spread.diagonal(axis1=1, axis2=2) > 1e-14 * found.products.diagonal(axis1=1, axis2=2)
    means, parents, stride = means + found.centre, [], site.row_count
    for key, domain in site.parents.items():
        stride //= len(domain.states) or 1
        parents.append(rows // stride % len(domain.states) if domain.states else means[:, site.input_span(key)])
    return Cases(parents, means[:, len(site.inputs) :], found.weights, spread * is_real[:, None] * is_real[:, :, None])
