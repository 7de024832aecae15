"""Findings on nodes that repeat in time or plates. The places of all sequences are laid end to end."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.plates.data import Data
from pgmstudio.learning.parameters.cases import Cases, Place
from pgmstudio.learning.parameters.observations import Observations
from pgmstudio.model.arrays import Flags, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, MissingNumbers
from pgmstudio.model.inputs import require_input_data
from pgmstudio.model.links import Link
from pgmstudio.model.repetition import evidence_steps, faults_of
from pgmstudio.model.timeline import Findings, Time


class Part(Data):
    """One sequence."""

    def column(self, name: str) -> NDArray[Any]:
        return np.asarray(self.certain[name][0] if name in self.certain else self.findings[name].values)


class Repeated(Observations):
    """What was seen. An intervention is a case for a node's children, and none for the node itself."""

    def __init__(self, model: Model, sequences: Mapping[str, Findings]) -> None:
        super().__init__(model)
        if faults := faults_of(model):
            raise InvalidQuery(f"The model cannot be fitted, because {next(iter(faults.values()))}.")
        posed = {name: replace(model, evidence=findings) for name, findings in sequences.items() if findings}
        for each in posed.values():
            require_input_data(each)
        self.titles = list(posed)
        self.parts = [Part(replace(m, time=Time(evidence_steps(m) or m.time.steps))) for m in posed.values()]
        for name in (name for part in self.parts[:1] for name in self.variables if name not in part.findings):
            raise MissingNumbers(f"The model cannot be fitted, because {self.parts[0].missing[name]}.", [name])
        for name in (name for part in self.parts for name, series in part.findings.items() if series.soft):
            raise InvalidQuery(f"Fitting needs values, and {name} has a likelihood or excluded states as a finding.")
        self.observed = {name for name in self.variables if any(part.is_informative(name) for part in self.parts)}
        if not self.observed:
            raise InvalidQuery("Fitting needs data: a path, a DataFrame, or values that are bound to the model.")
        self.certain = set(self.variables).intersection(*(part.certain for part in self.parts))
        widest = max(self.observed, key=lambda name: (self.parts[0].count(name), self.variables[name].in_time, name))
        self.count = sum(part.count(widest) for part in self.parts)
        self.weight, self.unit = self.count, "instance" if self.variables[widest].plates else "slice"
        self.values, self.given, self.positions = cache(self._values), cache(self._given), cache(self._positions)
        self._cases = cache(self._gathered)

    def _values(self, name: str) -> NDArray[Any]:
        return np.concatenate([part.column(name) for part in self.parts])

    def forced(self, name: str) -> Flags:
        return np.concatenate([part.findings[name].forced for part in self.parts])

    def steps(self, name: str) -> Indices:
        """The slice of each place."""
        width = len(self.parts[0].instances(self.variables[name].plates))
        return np.concatenate([np.arange(part.count(name)) // width for part in self.parts])

    def _given(self, name: str) -> dict[str, NDArray[Any]]:
        """For each link, what each place sees of that parent; 0 in the slices that lack the link."""
        variable, start = self.variables[name], 0
        domains = {link.key: link.domain(self.variables[link.parent].domain) for link in variable.links}
        count = len(self.values(name))
        found = {
            key: np.zeros((count, d.length)) if d.length else np.zeros(count, np.intp) for key, d in domains.items()
        }
        for part in self.parts if variable.links else ():
            columns = {parent: part.column(parent)[None] for parent in variable.parents}
            for block in part.blocks(name):
                gathered, rows = part.gathered(block, columns), start + block.rows
                for link in part.links(block):
                    found[link.key][rows] = gathered[link.key]
                    is_gap = np.full(len(rows), bool(link.aggregate) and link.parent not in part.certain)
                    for picker in link.index:
                        is_gap |= gathered[picker.key] < 0
                    found[link.key][rows[is_gap]] = np.nan if domains[link.key].length else -1
            start += part.count(name)
        return found

    def _positions(self, place: Place) -> Indices:
        """The places of the node that have this distribution, and are no interventions."""
        name, step = place
        steps, first = self.steps(name), len(self.variables[name].initial)
        return np.flatnonzero((steps >= first if step is None else steps == step) & ~self.forced(name))

    def _gathered(self, place: Place) -> Cases:
        name, at = place[0], self.positions(place)
        parents = [self.given(name)[link.key][at] for link in self.variables[name].links_at(place[1])]
        return Cases(parents, self.values(name)[at], np.ones(len(at)))

    def seen(self, place: Place) -> Cases:
        return self._cases(place)

    def where(self, place: Place, position: int) -> str:
        name, at = place[0], int(self.positions(place)[position])
        ends = np.cumsum([0, *(part.count(name) for part in self.parts)])
        number = int(np.searchsorted(ends, at, "right")) - 1
        return f"The value of {self.parts[number].title(name, at - ends[number])}{self.within(number)}"

    def within(self, sequence: int) -> str:
        return f" in “{self.titles[sequence]}”" * (len(self.parts) > 1)

    def is_given(self, link: Link) -> bool:
        return self.certain.issuperset(each.parent for each in (link, *link.index))
