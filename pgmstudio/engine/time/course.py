"""A posed model in time, without plates, as every engine for time reads it: findings as arrays, slices in stages."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.model.arrays import Flags, Floats, Indices, Values
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.findings import Finding, state_weights, with_force
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.links import Link
from pgmstudio.model.misfits import after_time
from pgmstudio.model.observations import single
from pgmstudio.model.series import Series
from pgmstudio.model.tabulation import law_of
from pgmstudio.model.walks import closure

Slot = tuple[str, int]
"""A node, and how many slices back. A static node is always 0 back."""


class Record(NamedTuple):
    """What is known of a node, for each slice; a static node has one entry."""

    values: NDArray[Any]
    known: Flags
    forced: Flags
    soft: dict[int, Floats]

    @classmethod
    def fixed(cls, values: NDArray[Any]) -> "Record":
        return cls(values, everywhere := np.ones(len(values), dtype=np.bool_), everywhere, {})

    @property
    def informs(self) -> Flags:
        """Where there is a finding that is no intervention."""
        found = self.known > self.forced
        if self.soft:
            found[list(self.soft)] = True
        return found


class Stage(NamedTuple):
    """Slices of one structure. The first also has the static nodes, and the last those that hang on it."""

    start: int
    stop: int
    nodes: list[str]
    before: list[Slot]
    after: list[Slot]
    """The interface: what is unknown and matters to later slices."""

    @property
    def times(self) -> Indices:
        return np.arange(self.start, self.stop)


class Course:
    def __init__(self, model: Model, missing: Collection[str] = ()) -> None:
        self.model, self.variables, self.steps = model, model.variables, model.time.steps
        self.order, self.late = topological_order(self.variables), after_time(self.variables)
        self.family = cache(self.variables.family)
        self.records = {name: self._record(name) for name in self.order}
        self.full = {name for name, record in self.records.items() if record.known.all()}
        """The nodes that are known throughout."""
        for name in self.order:
            if name not in missing and self.is_formula(name) and self.full.issuperset(self.variables[name].parents):
                self._work_out(name)
        self.cut = {name for name in self.full if self.records[name].forced.all()}

    def _record(self, name: str) -> Record:
        variable, finding = self.variables[name], self.model.evidence.get(name)
        series = finding if isinstance(finding, Series) else single(variable, finding)
        series = series.resized(self.steps if variable.in_time else 1)
        if isinstance(own := variable.distribution, Constant):
            return Record.fixed(np.where(series.is_known[:, None], series.values, own.value))
        weights = {each: np.array(state_weights(variable, each)) for each in set(series.soft.values())}
        return Record(series.values, series.is_known, series.forced, {t: weights[f] for t, f in series.soft.items()})

    def is_formula(self, name: str) -> bool:
        """Whether it is a number that follows from its parents, and has no finding."""
        variable = self.variables[name]
        is_written = all(isinstance(variable.distribution_at(step), Formula) for step in variable.forms)
        return is_written and not variable.states and not self.records[name].known.any()

    def _work_out(self, name: str) -> None:
        parts = []
        for times in self.spans(name):
            value = self.law(name, int(times[0]), self.parent_values(name, times)).value
            parts.append(np.broadcast_to(value, (len(times), value.shape[1])))
        self.records[name] = Record.fixed(np.concatenate(parts))
        self.full.add(name)

    def times(self, name: str) -> Indices:
        """The slice of each entry of its record."""
        if self.variables[name].in_time:
            return np.arange(self.steps)
        return np.array([self.steps - 1 if name in self.late else 0])

    def spans(self, name: str) -> list[Indices]:
        """Those slices, split by the distribution that they have."""
        parts = np.split(self.times(name), range(1, self.variables[name].initial_count + 1))
        return [part for part in parts if len(part)]

    def places(self, name: str, times: Indices, lag: int = 0) -> Indices:
        return (times - lag if lag else times) if self.variables[name].in_time else np.zeros(1, dtype=np.intp)

    def span(self, name: str, stage: Stage, lag: int = 0) -> slice:
        return slice(stage.start - lag, stage.stop - lag) if self.variables[name].in_time else slice(1)

    def links(self, name: str, step: int) -> tuple[Link, ...]:
        return () if name in self.cut else self.variables[name].links_at(step)

    def parent_values(self, name: str, times: Indices, unwanted: Collection[str] = ()) -> dict[str, NDArray[Any]]:
        """As recorded, gaps included, at slices that share a distribution."""
        links = (link for link in self.variables[name].links_at(int(times[0])) if link.key not in unwanted)
        return {k.key: self.records[k.parent].values[self.places(k.parent, times, k.lag)] for k in links}

    def law(self, name: str, step: int, values: Values) -> Any:
        return law_of(self.family(name, min(step, self.variables[name].initial_count)), name, values)

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """For each node, the others that are not known throughout and that its distribution or potentials are over."""
        found = {}
        for name, variable in self.variables.items():
            others = (other for potential in variable.potentials for other in potential.others)
            found[name] = [n for n in (*(() if name in self.cut else variable.parents), *others) if n not in self.full]
        return found

    @cached_property
    def informed(self) -> set[str]:
        """The nodes that have a say in P(evidence)."""
        return {name for name, v in self.variables.items() if v.is_in_field or self.records[name].informs.any()}

    def with_ancestors(self, names: Iterable[str]) -> set[str]:
        return closure(self.sources, names)

    def groups(self, members: Collection[str]) -> list[list[str]]:
        """These nodes, which must include their ancestors, in independent sets with parents first."""
        ties: dict[str, list[str]] = {name: [] for name in self.order if name in members}
        for name in ties:
            for source in self.sources[name]:
                ties[name].append(source)
                ties[source].append(name)
        leaders: dict[str, str] = {}
        found: dict[str, list[str]] = {}
        for name in ties:
            if name not in leaders:
                leaders.update(dict.fromkeys(closure(ties, [name]), name))
            found.setdefault(leaders[name], []).append(name)
        return list(found.values())

    def stages(self, members: list[str], carried: Collection[str]) -> list[Stage]:
        """Only `carried` nodes enter the interface."""
        variables, depths, lasting = self.variables, dict[str, int](), set[str]()
        for name in members:
            variable, links = variables[name], () if name in self.cut else variables[name].links
            for link in links:
                depths[link.parent] = max(link.lag, depths.get(link.parent, 0))
            if variable.in_time or name in self.late:
                lasting.update(link.parent for link in links if not link.first_only)
            for scope in ((*others, name) for others, _ in variable.potentials):
                lasting.update(scope if any(variables[each].in_time for each in scope) else ())
        early = [name for name in members if not variables[name].in_time and name not in self.late]
        late, repeated = [n for n in members if n in self.late], [n for n in members if variables[n].in_time]
        static = [(name, 0) for name in early if name in lasting and name in carried]
        head = min(self.steps, max([1, *(variables[name].initial_count for name in members)]))
        found, before = [], list[Slot]()
        for start, stop in pairwise(sorted({*range(head + 1), self.steps - bool(late), self.steps})):
            after = static + [(n, lag) for n in repeated if n in carried for lag in range(min(stop, depths.get(n, 0)))]
            nodes = early * (start == 0) + repeated + late * (stop == self.steps)
            found.append(Stage(start, stop, nodes, before, after))
            before = [(name, lag + variables[name].in_time) for name, lag in after]
        return found

    def potentials(self, stage: Stage, members: Iterable[str]) -> list[tuple[tuple[str, ...], Floats]]:
        """Scopes and weights of those that hold in a stage, each node's own among them."""
        found = []
        for name in members:
            if (variable := self.variables[name]).is_in_field:
                own: Any = variable.distribution
                found += [((name,), own.rows), *(((*others, name), each.rows) for others, each in variable.potentials)]
        return [
            (scope, rows) for scope, rows in found if not stage.start or any(self.variables[n].in_time for n in scope)
        ]

    def narrowed(self, names: Collection[str], steps: int, held: Collection[str] = ()) -> Model:
        """The first slices, with the interventions and inputs but only these nodes' other findings.

        Those on `held` nodes become interventions: their children see them, but their likelihood does not count.
        """
        evidence: dict[str, Finding] = {}
        for name, finding in self.model.evidence.items():
            record = self.records[name]
            if isinstance(finding, Series):
                finding = Series(finding.values, True) if name in held else finding
                is_whole = name in names or name in held or self.variables[name].is_parameter
                evidence[name] = finding.taken(np.where(is_whole | record.forced[:steps], np.arange(steps), -1))
            elif name in held:
                evidence[name] = with_force(finding, True)
            elif record.forced[0] or (name in names and (steps == self.steps or name not in self.late)):
                evidence[name] = finding
        return replace(self.model, evidence=FrozenMap(evidence), time=replace(self.model.time, steps=steps))
