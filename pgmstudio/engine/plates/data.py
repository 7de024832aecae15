"""A posed model's findings as whole columns, and where each instance finds its parents.

A node's places are those of its series. Arrays of values have a leading axis for draws, which may be 1.
"""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.model.arrays import Flags, Indices, Values
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.distributions.base import Law
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.errors import MissingNumbers
from pgmstudio.model.findings import Shaded
from pgmstudio.model.laws import Categorical
from pgmstudio.model.links import Link
from pgmstudio.model.observations import single
from pgmstudio.model.repetition import faults_of, instance_name, instances_of, plate_size, require_places
from pgmstudio.model.series import Series
from pgmstudio.model.tabulation import law_of, reason_of


class Block(NamedTuple):
    """Some places of a node that follow one distribution: that of an initial slice, or else the usual one."""

    name: str
    step: int | None
    rows: Indices

    def only(self, chosen: Any) -> "Block":
        return self._replace(rows=self.rows[chosen])

    def chunks(self, size: int) -> Iterator["Block"]:
        return (self.only(slice(start, start + max(1, size))) for start in range(0, len(self.rows), max(1, size)))


class Data:
    def __init__(self, model: Model, undefined: Mapping[str, str] | None = None) -> None:
        self.model, self.variables = model, model.variables
        self.order = topological_order(self.variables)
        self.instances = cache(lambda plates: instances_of(model, plates))
        self.owners, self._family = cache(self._owners), cache(self.variables.family)
        self.missing: dict[str, str] = dict(undefined or {})
        """The nodes without usable numbers, and why."""
        self.findings: dict[str, Series] = {}
        """Of full length, for each node that has instances."""
        self.certain: dict[str, NDArray[Any]] = {}
        """The values of the nodes that are known in every place."""
        self.settled: set[str] = set()
        """The certain nodes that say nothing of their parents: inputs, interventions and formulas of such."""
        faults = faults_of(model)
        symbols = {plate for plate in model.plates if plate_size(model, plate) is None}
        for name in self.order:
            if unsized := model.plates.in_order(symbols & self.variables[name].plates):
                size = model.plates[unsized[0]].size
                self.missing[name] = f"the plate {unsized[0]} needs a number for its size, in place of {size}"
            else:
                self._read(name, faults.get(name) or self.variables.why_no_numbers(name))

    def _read(self, name: str, fault: str) -> None:
        variable, finding, count = self.variables[name], self.model.evidence.get(name), self.count(name)
        require_places(name, count)
        if not isinstance(finding, Series):
            finding = single(variable, None if isinstance(finding, Shaded) else finding)
        self.findings[name] = series = finding.resized(count)
        if isinstance(variable.distribution, Constant):
            self.certain[name] = np.where(series.is_known[:, None], series.values, variable.distribution.value)[None]
        elif series.is_known.all():
            self.certain[name] = series.values[None]
        if variable.is_parameter or series.forced.all():
            self.settled.add(name)
        elif fault:
            self.missing[name] = fault
        elif self.is_formula(name) and self.certain.keys() >= set(variable.parents) and name not in self.missing:
            try:
                self.certain[name] = self.drawn(name, self.certain, 1, np.random.default_rng(0))
                self.settled.add(name)
            except MissingNumbers as error:
                self.missing[name] = reason_of(error)

    def count(self, name: str) -> int:
        variable = self.variables[name]
        return len(self.instances(variable.plates)) * (self.model.time.steps if variable.in_time else 1)

    def is_formula(self, name: str) -> bool:
        """Whether it is just a function of its parents, with no finding."""
        variable = self.variables[name]
        is_function = all(isinstance(variable.distribution_at(step), Formula) for step in variable.forms)
        return is_function and not self.findings[name].count

    def informs(self, name: str) -> Flags:
        """The places whose findings say something of the node's parents."""
        series = self.findings[name]
        flags = series.is_known & ~series.forced & (name not in self.settled)
        flags[list(series.soft)] = True
        return flags

    def is_informative(self, name: str) -> bool:
        return bool(self.informs(name).any()) if name in self.findings else False

    def latent_parents(self, name: str) -> list[str]:
        return [] if name in self.settled else [p for p in self.variables[name].parents if p not in self.certain]

    def blocks(self, name: str) -> list[Block]:
        variable = self.variables[name]
        width, rows = len(self.instances(variable.plates)), np.arange(self.count(name))
        first = [Block(name, step, rows[step * width : (step + 1) * width]) for step in range(len(variable.initial))]
        return [block for block in (*first, Block(name, None, rows[len(first) * width :])) if len(block.rows)]

    def links(self, block: Block) -> tuple[Link, ...]:
        return self.variables[block.name].links_at(block.step)

    def law(self, block: Block, values: Values) -> Law:
        return law_of(self._family(block.name, block.step), block.name, values)

    def title(self, name: str, place: int) -> str:
        """Such as Answer[2,3]."""
        variable = self.variables[name]
        instances = self.instances(variable.plates)
        step, inner = divmod(place, len(instances))
        return instance_name(name, [step] * variable.in_time + [int(c[inner]) for c in instances.coordinates.values()])

    def _owners(self, inner: frozenset[str], outer: frozenset[str]) -> Indices:
        """For each instance of some plates, its place in others; in a plate that it lacks, the first."""
        own = self.instances(inner)
        if not inner & outer:
            return np.zeros(len(own), dtype=np.intp)
        if inner == outer:
            return np.arange(len(own))
        return np.asarray(self.instances(outer).find(dict.fromkeys(outer, 0) | own.coordinates))

    def shared(self, name: str, link: Link) -> frozenset[str]:
        return self.variables[name].plates & self.variables[link.parent].plates

    def places(self, block: Block, link: Link) -> Indices:
        """Of each row's parent: if it is picked, the first candidate; if aggregated, its place among the totals."""
        child, parent = self.variables[block.name], self.variables[link.parent]
        plates = self.shared(block.name, link) if link.aggregate else parent.plates
        owners = self.owners(child.plates, plates)
        step, inner = np.divmod(block.rows, len(owners)) if child.in_time else (self.model.time.steps - 1, block.rows)
        return owners[inner] + (step - link.lag) * len(self.instances(plates)) if parent.in_time else owners[inner]

    def strides(self, name: str, link: Link) -> dict[Link, int]:
        """For each picker, how far one of its states moves the parent's place."""
        theirs, own = self.instances(self.variables[link.parent].plates), self.variables[name].plates
        steps = [math.prod(theirs.shape[at + 1 :]) for at, plate in enumerate(theirs.plates) if plate not in own]
        return dict(zip(link.index, steps, strict=False))

    def picked(self, name: str, link: Link, first: Indices, values: Values) -> Indices:
        """The places of the parent, given the states of the pickers."""
        for picker, stride in self.strides(name, link).items():
            first = first + stride * values[picker.key].astype(np.intp)
        return first

    def seen(self, name: str, link: Link, values: NDArray[Any]) -> NDArray[Any]:
        """A parent's values, or their totals if the link aggregates them."""
        if not link.aggregate:
            return values
        parent, shared = self.variables[link.parent], self.shared(name, link)
        groups, count = self.owners(parent.plates, shared), len(self.instances(shared))
        numbers = self.summands(link)[values][..., None] if parent.states else values
        numbers = numbers != 0 if link.aggregate in ("count", "any") else numbers
        numbers = numbers.reshape(-1, len(groups), numbers.shape[-1])
        targets = (np.arange(len(numbers))[:, None] * count + groups).ravel()
        totals = np.stack([np.bincount(targets, each.T.ravel(), len(numbers) * count) for each in numbers.T], axis=1)
        totals = totals.reshape(len(numbers), count, -1)
        if link.aggregate == "mean":
            totals = totals / np.bincount(groups, minlength=count).clip(min=1)[:, None]
        totals = totals.reshape(len(values), -1, totals.shape[2])
        return np.asarray(totals[..., 0] == 0, dtype=np.intp) if link.aggregate == "any" else totals

    def summands(self, link: Link) -> NDArray[Any]:
        """What each state of a parent adds to its total."""
        domain = self.variables[link.parent].discrete
        if domain.numbers is None:
            return np.eye(1, len(domain.states)).ravel()
        return 1.0 * (domain.numbers != 0) if link.aggregate in ("count", "any") else domain.numbers

    def gathered(self, block: Block, values: Values, draws: int = 1) -> dict[str, NDArray[Any]]:
        """For the parents among `values`, a batch with the rows of one draw after another."""
        found: dict[str, NDArray[Any]] = {}
        for link in sorted((each for each in self.links(block) if each.parent in values), key=lambda k: bool(k.index)):
            source = self.seen(block.name, link, values[link.parent])
            if source.shape[:2] == (1, 1):
                found[link.key] = source[0]
                continue
            places = self.picked(block.name, link, np.tile(self.places(block, link), draws), found)
            if len(source) > 1:
                places = places + np.arange(draws).repeat(len(block.rows)) * source.shape[1]
            found[link.key] = source.reshape(-1, *source.shape[2:]).take(places, axis=0)
        return found

    def drawn(self, name: str, values: Values, draws: int, rng: np.random.Generator) -> NDArray[Any]:
        """Every place of a node, from its distribution given these values of its parents."""
        variable = self.variables[name]
        width, inner = len(variable.states) or variable.domain.length**2, self.findings[name].values.shape[1:]
        result = np.empty((draws, self.count(name), *inner), dtype=self.findings[name].values.dtype)
        for block in (each for whole in self.blocks(name) for each in whole.chunks(2**22 // (draws * width))):
            law: Any = self.law(block, self.gathered(block, values, draws))
            count = draws * len(block.rows)
            if isinstance(law, Categorical) and len(law.probabilities) == 1:
                sample = rng.choice(width, count, p=law.probabilities[0])
            else:
                sample = law.sample(rng, count)
            result[:, block.rows] = sample.reshape(draws, -1, *inner)
        return result
