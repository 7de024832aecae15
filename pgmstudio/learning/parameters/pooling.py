"""The E-step for nodes that repeat: as rows or as one chain where they allow it, and otherwise unrolled."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pgmstudio.learning.parameters.cases import Cases, Place
from pgmstudio.learning.parameters.chain import Chain
from pgmstudio.learning.parameters.observations import Expected, Step
from pgmstudio.learning.parameters.repeated import Repeated
from pgmstudio.learning.parameters.rows import RowObservations
from pgmstudio.learning.parameters.targets import with_forms
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.errors import NoExactAnswer, TooLarge, listed
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.links import Link
from pgmstudio.model.progress import Progress
from pgmstudio.model.unrolling import unrolled
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

MOST_UNKNOWN_NUMBERS = 600
"""In an unrolled sequence, whose joint normal costs the cube of this."""


class RepeatedObservations(Repeated):
    def expectation(self, model: Model) -> Step:
        nodes = [self.variables[name] for name in self.open]
        links = [link for node in nodes for link in node.links if not self.is_given(link)]
        is_flat = len({node.plates for node in nodes}) == 1 and not any(
            link.index or link.aggregate or link.parent in self.mute for link in links
        )
        are_alike = is_flat and len({node.in_time for node in nodes}) == 1
        if are_alike and not any(node.initial or self.forced(node.name).any() for node in nodes):
            return self._as_rows(model)
        if is_flat and any(node.in_time for node in nodes) and all(node.in_time or not node.initial for node in nodes):
            try:
                (chain := Chain(self))(model, lambda _: None)
            except NoExactAnswer:
                pass
            else:
                return chain
        return self._unrolled(model)

    def _as_rows(self, model: Model) -> Step:
        """Each instance is a row of a plain network, which has a root for each parent that is given."""
        nodes, values, origins = {}, {}, dict[str, Place]()
        for name in self.open:
            variable = model.variables[name]
            for link in filter(self.is_given, variable.links):
                if link.key not in self.open:
                    nodes[link.key] = Variable(link.key, link.domain(self.variables[link.parent].domain))
                    values[link.key] = self.given(name)[link.key]
            nodes[name] = Variable(name, variable.domain, tuple(map(Link, variable.keys)), variable.distribution)
            values[name], origins[name] = self.values(name), (name, None)
        plain, first = replace(Model(Variables(nodes)), learning=model.learning), (self.open[0], None)
        rows = RowObservations(plain, values, np.ones(len(values[first[0]])), lambda row: self.where(first, row))
        self.warnings += rows.warnings
        return _pooled([(rows, origins)])

    def _unrolled(self, model: Model) -> Step:
        """Sequences of one length, with the same interventions, are rows of one unrolled network."""
        groups: dict[object, list[int]] = {}
        for number, part in enumerate(self.parts):
            forced = tuple(part.findings[name].forced.tobytes() for name in self.open)
            groups.setdefault((part.model.time.steps, forced), []).append(number)
        firsts = [self.parts[numbers[0]] for numbers in groups.values()]
        unknown = [self.variables[name] for name in self.open if name not in self.certain]
        for amount, limit, unit in (
            (sum(part.count(name) for part in firsts for name in self.open), limits.UNROLLED_UNASKED, "nodes"),
            (
                max(sum(p.count(v.name) * v.domain.length for v in unknown) for p in firsts),
                MOST_UNKNOWN_NUMBERS,
                "values of continuous nodes with gaps in one sequence",
            ),
        ):
            if amount > limit:
                raise TooLarge(
                    f"With gaps in {listed([v.name for v in unknown])} this model is fitted by unrolling it, which "
                    f"would give {amount:,} {unit}; the limit is {limit:,}. Cut the data into shorter sequences of "
                    "one length, or use fewer instances."
                )
        return _pooled([self._copies(model, numbers) for numbers in groups.values()])

    def _copies(self, model: Model, numbers: list[int]) -> tuple[RowObservations, dict[str, Place]]:
        parts = [self.parts[number] for number in numbers]
        inputs = (v for v in model.variables.values() if v.is_parameter and v.repeats)
        free = model.variables.updated({v.name: replace(v, distribution=None) for v in inputs})
        flat = unrolled(replace(model, variables=free, evidence=FrozenMap()), parts[0].model.time.steps)
        nodes, values, origins = dict(flat.model.variables), {}, {}
        for name, copies in flat.members.items():
            variable, forced = self.variables[name], parts[0].findings[name].forced
            columns = np.stack([part.column(name) for part in parts], axis=1)
            for position, copy in enumerate(copies):
                values[copy] = columns[position]
                if name in self.open and not forced[position]:
                    step = flat.origins[copy].coordinates[0] if variable.in_time else None
                    origins[copy] = name, step if step is not None and step < len(variable.initial) else None
                else:
                    nodes[copy] = Variable(copy, variable.domain)
        plain = Model(Variables(nodes))
        rows = RowObservations(plain, values, np.ones(len(parts)), lambda row: f"“{self.titles[numbers[row]]}”")
        self.warnings += rows.warnings
        return rows, origins


def _pooled(networks: list[tuple[RowObservations, dict[str, Place]]]) -> Step:
    """Each network comes with the place whose distribution each of its nodes has."""
    steps = [rows.expectation(rows.model) if rows.open else None for rows, _ in networks]

    def forms(model: Model, origins: dict[str, Place]) -> Iterator[tuple[Place, Distribution]]:
        for copy, (name, step) in origins.items():
            if (form := model.variables[name].distribution_at(step)) and not form.mentions:
                yield (copy, None), form

    def pooled(model: Model, progress: Progress) -> Expected:
        total, parts = 0.0, dict[Place, list[Cases]]()
        for number, ((rows, origins), step) in enumerate(zip(networks, steps, strict=True)):
            plain = with_forms(rows.model, dict(forms(model, origins)))
            found = step(plain, lambda _: None) if step else Expected(0.0, {})
            total += found.log_likelihood + sum(rows.log_likelihood(plain.variables, place) for place in rows.closed)
            for copy, place in origins.items():
                own = copy, None
                parts.setdefault(place, []).append(found.cases[own] if own in found.cases else rows.seen(own).whole)
            progress((number + 1) / len(networks))
        return Expected(total, {place: Cases.pooled(each) for place, each in parts.items()})

    return pooled
