"""Baum-Welch. All sequences are joined into one chain, so many short ones cost no more than one long one.

In the chain, a node's initial and usual distributions are stacked, and an input picks the one for each slice.
"""

from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.memory import budget
from pgmstudio.engine.rows.columns import distinct_rows
from pgmstudio.engine.time.counts import Counts
from pgmstudio.engine.time.course import Course, Slot
from pgmstudio.learning.parameters.cases import Cases, Place, gaps, is_known
from pgmstudio.learning.parameters.observations import Expected
from pgmstudio.learning.parameters.repeated import Repeated
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete, Domain, Site, combinations
from pgmstudio.model.edits.relinking import with_parents
from pgmstudio.model.errors import ImpossibleEvidence, NoExactAnswer
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.links import Link
from pgmstudio.model.misfits import after_time
from pgmstudio.model.progress import Progress
from pgmstudio.model.series import Series
from pgmstudio.model.tabulation import tabulate
from pgmstudio.model.timeline import Time
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables


class Family(NamedTuple):
    """The cases of one place. `free` has the positions, among its parents and then itself, that the engine fills."""

    times: Indices
    free: dict[int, Slot]
    columns: list[NDArray[Any]]
    kinds: Indices | None
    """If all is discrete, the kind of each slice; `columns` then has an entry for each kind."""


class Chain:
    """For open nodes that lie in the same plates. Each instance of those in each sequence is a stretch."""

    def __init__(self, data: Repeated) -> None:
        self._data, variables = data, data.variables
        self._late = after_time(variables)
        self._width = len(data.parts[0].instances(variables[data.open[0]].plates))
        self._lengths = np.repeat([part.model.time.steps for part in data.parts], self._width)
        self._lead = max([1, *(link.lag for name in data.open for link in variables[name].links)])
        """So many slices of interventions come first, to give the first stretch something to look back at."""
        self._starts = self._lead + np.cumsum(self._lengths) - self._lengths
        self._steps = self._lead + int(self._lengths.sum())
        self._names = (name for number in count() if (name := f"input {number}") not in variables)
        self._nodes: dict[str, Variable] = {}
        self._evidence: dict[str, Series] = {}
        self._renamed: dict[str, dict[str, str]] = {}
        self._times = {name: self._times_of(name) for name in data.open}
        for name in data.open:
            self._add(variables[name])
        self._families: dict[Place, Family] = {}

    def _times_of(self, name: str) -> Indices:
        """Where each of a node's places is in the chain."""
        if not self._data.variables[name].in_time:
            return np.asarray(self._starts + (self._lengths - 1) * (name in self._late))
        steps = self._data.steps(name)
        sequences = np.repeat(np.arange(len(self._data.parts)), self._lengths[:: self._width] * self._width)
        return np.asarray(self._starts[sequences * self._width + np.arange(len(steps)) % self._width] + steps)

    def _is_carried(self, variable: Variable) -> bool:
        """Whether it is a static state that is not known, which each slice then copies from the one before."""
        is_early = not variable.in_time and variable.name not in self._late
        return is_early and bool(variable.states) and variable.name not in self._data.certain

    def _input(self, domain: Domain, times: Indices | slice, values: NDArray[Any]) -> Link:
        name, whole = next(self._names), np.zeros((self._steps, *values.shape[1:]))
        whole[times] = values
        self._nodes[name], self._evidence[name] = Variable(name, domain, in_time=True), Series(whole, True)
        return Link(name)

    def _add(self, variable: Variable) -> None:
        data, name, times, links = self._data, variable.name, self._times[variable.name], []
        self._renamed[name] = {}
        for link in variable.links:
            if data.is_given(link):
                domain, values = link.domain(data.variables[link.parent].domain), data.given(name)[link.key]
                spread = (
                    (times, values) if variable.in_time else (slice(self._lead, None), values.repeat(self._lengths, 0))
                )
                links.append(self._input(domain, *spread))
                self._renamed[name][link.key] = links[-1].key
            else:
                links.append(Link(link.parent, link.lag))
        if self._is_carried(variable):
            is_later = np.ones(self._steps, dtype=np.bool_)
            is_later[times] = False
            links = [self._input(Discrete(), slice(None), is_later), *links, Link(name, 1)]
        elif first := len(variable.initial):
            phases = Discrete(tuple(map(str, range(first + 1))))
            links.insert(0, self._input(phases, times, data.steps(name).clip(max=first)))
        values, forced = gaps(variable.domain, self._steps).copy(), np.arange(self._steps) < self._lead
        values[forced], values[times], forced[times] = 0, data.values(name), data.forced(name)
        node = Variable(name, variable.domain, tuple(links), in_time=True)
        self._nodes[name] = replace(node, initial=(None,) * node.initial_count)
        self._evidence[name] = Series(values, forced)

    def _distribution(self, variables: Variables, name: str) -> Distribution:
        variable, renamed, is_carried = variables[name], self._renamed[name], self._is_carried(variables[name])
        if not variable.initial and not is_carried:
            assert variable.distribution is not None
            return variable.distribution.with_names(renamed)
        wanted = {link.key: self._nodes[link.parent].domain for link in self._nodes[name].links[1:]}
        parts = []
        for step in (*range(len(variable.initial)), None):
            site, form = variables.site(name, step=step), variable.distribution_at(step)
            if variable.states and not site.inputs:
                form = Table(tabulate(variables.family(name, step), name))
            if not isinstance(form, Table | Softmax if variable.states else Gaussian):
                raise NoExactAnswer(f"{name} has initial slices, and is no table, softmax or Gaussian in each.")
            parts.append((form, Site(name, site.domain, {renamed.get(k, k): d for k, d in site.parents.items()})))
        if is_carried:
            copy = Site(name, variable.domain, {Link(name, 1).key: variable.domain})
            parts.append((Table(np.eye(len(variable.states))), copy))
        wide: list[Any] = [with_parents(form, site, wanted) for form, site in parts]
        return wide[0].with_rows(np.vstack([each.rows for each in wide]), False)  # type: ignore[no-any-return]

    def __call__(self, model: Model, progress: Progress) -> Expected:
        data = self._data
        made = {n: replace(self._nodes[n], distribution=self._distribution(model.variables, n)) for n in data.open}
        course = Course(Model(Variables(self._nodes | made), FrozenMap(self._evidence), time=Time(self._steps)))
        total, cases = 0.0, {}
        for members in course.groups(data.open):
            try:
                counts = Counts(course, members, budget(None))
            except ImpossibleEvidence as error:
                raise data.impossible(self._where(error.step or 0), members) from None
            total += counts.log_total()
            for place in ((name, step) for name in members for step in data.variables[name].forms):
                cases[place] = self._expected(counts, place)
            progress(len(cases) / sum(len(data.variables[name].forms) for name in data.open))
        return Expected(total, cases)

    def _where(self, time: int) -> str:
        stretch = int(np.searchsorted(self._starts, time, "right")) - 1
        instance = f" of instance {stretch % self._width:,}" * (self._width > 1)
        return f"Slice {time - self._starts[stretch]:,}{instance}{self._data.within(stretch // self._width)}"

    def _family(self, place: Place, free_nodes: set[str]) -> Family:
        data, seen = self._data, self._data.seen(place)
        links = [*data.variables[place[0]].links_at(place[1]), Link(place[0])]
        free = {at: (link.parent, link.lag) for at, link in enumerate(links) if link.parent in free_nodes}
        columns, times = [*seen.parents, seen.own], self._times[place[0]][data.positions(place)]
        used = np.argsort(times)
        for column in (each for at, each in enumerate(columns) if at not in free):
            used = used[is_known(column)[used]]  # a gap that the engine leaves has no finding below it
        if any(column.ndim > 1 for column in columns):
            return Family(times[used], free, [column[used] for column in columns], None)
        first, kinds = distinct_rows((each[used] for at, each in enumerate(columns) if at not in free), len(used))
        return Family(times[used], free, [column[used[first]] for column in columns], kinds)

    def _expected(self, counts: Counts, place: Place) -> Cases:
        if place not in self._families:
            self._families[place] = self._family(place, counts.free)
        times, free, columns, kinds = self._families[place]
        scope, known = list(free.values()), len(columns[0])
        weights = counts.joints(scope, times) if kinds is None else counts.summed(scope, times, kinds, known)
        grid = combinations({str(at): len(self._nodes[name].states) for at, (name, _) in free.items()})
        *parents, own = (
            grid[str(at)].repeat(known) if at in free else np.concatenate([column] * weights.shape[1])
            for at, column in enumerate(columns)
        )
        return Cases(parents, own, weights.T.ravel())
