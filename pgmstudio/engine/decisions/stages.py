"""Backward induction. A stage finds the expected utility of each option in each situation, and hands the best on.

What it hands on is one more term of the utility, over what the decision knows. Since nothing is forgotten, that term
can stand for all that the decision affects, and no earlier stage need look past it.
"""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.engine import exact, memory
from pgmstudio.engine.decisions.utilities import Scope
from pgmstudio.engine.kernel import Problem, Runner
from pgmstudio.engine.network import Network
from pgmstudio.graph.decisions import Agenda, bearing
from pgmstudio.model.arrays import Floats

TERMS_AT_ONCE = 6
FAINT = 1e-250
"""A situation less likely than this has lost digits in plain floats."""


class Stage(NamedTuple):
    decision: str | None
    """The last stage has none: it averages over what is left."""
    parents: Scope
    """The requisite ones: what is known and bears on the terms."""
    terms: list[int]
    """Each stage adds a term of its own after those of the utility."""
    present: set[str]
    known: set[str]


class Outline:
    """A diagram without its numbers. `fixed` nodes are sliced away, and `seen` has all that have a finding.

    Only findings that rule a state out can be impossible, so only those in `strict` need checking.
    """

    def __init__(
        self,
        network: Network,
        terms: Sequence[Scope],
        fixed: Collection[str],
        seen: Collection[str],
        strict: Collection[str],
    ) -> None:
        self.network, self.fixed = network, fixed
        self.terms = [tuple([name for name in scope if name not in fixed]) for scope in terms]
        parents = network.dag.parents
        self.scopes = {name: tuple([n for n in (*parents[name], name) if n not in fixed]) for name in parents}
        self.evidence = network.relevant(seen)
        self.checks = self.evidence if strict or network.anchors else set()

    def stages(self, agenda: Agenda, order: Sequence[str], taken: Collection[str]) -> Iterator[Stage]:
        """From the last decision to the first, without those that are `taken`."""
        dag, scopes = self.network.dag, dict(enumerate(self.terms))
        number = len(scopes)
        for at in reversed(range(len(order))):
            if (decision := order[at]) in taken:
                continue
            below = dag.with_descendants([decision]) if decision not in self.fixed else set()
            terms = [term for term, scope in scopes.items() if not below.isdisjoint(scope)]
            targets = {name for term in terms for name in scopes.pop(term)}
            known = {name for name in agenda.known(decision, order[:at]) if name in self.scopes} | {decision}
            present = dag.with_ancestors(targets | known) | self.evidence
            requisite = bearing(dag, self.scopes, present, targets, known)[1] - {decision}
            scopes[number] = parents = tuple(dag.in_order(requisite))
            number += 1
            yield Stage(decision, parents, terms, present, known)
        present = dag.with_ancestors(name for scope in scopes.values() for name in scope)
        yield Stage(None, (), list(scopes), present | self.evidence, set())


class _Sum(NamedTuple):
    """One run of the kernel, for some terms. Its first kept variable picks the probability or a term's gains or
    losses, so that no factor is negative and nothing is lost to a shift."""

    nodes: list[str]
    terms: list[int]
    runner: Callable[[], Runner]
    shape: tuple[int, ...]


class Program:
    """A stage, planned and priced."""

    def __init__(self, outline: Outline, stage: Stage, scopes: Sequence[Scope], limit: int) -> None:
        self.stage, size = stage, outline.network.size
        keep = stage.parents if stage.decision is None else (*stage.parents, stage.decision)
        self.shape = tuple(map(size, keep))
        self.memory = 8 * math.prod(self.shape)
        memory.require_bytes(4 * self.memory, limit)
        self._direct = [
            (term, [scopes[term].index(n) for n in keep if n in scopes[term]], _spread(keep, self.shape, scopes[term]))
            for term in stage.terms
            if stage.known.issuperset(scopes[term])
        ]
        rest = [term for term in stage.terms if not stage.known.issuperset(scopes[term])]
        groups = [rest[at : at + TERMS_AT_ONCE] for at in range(0, len(rest), TERMS_AT_ONCE)]
        checks = outline.checks if stage.decision is None else set()  # only impossible evidence sums to 0
        self._sums = []
        self._parts: dict[int, tuple[Floats, Floats]] = {}
        for terms in groups or [[]] * bool(checks):
            targets = {name for term in terms for name in scopes[term]}
            present = outline.network.dag.with_ancestors(targets | stage.known) if len(groups) > 1 else stage.present
            needed = bearing(outline.network.dag, outline.scopes, present | outline.evidence, targets, stage.known)[0]
            nodes = outline.network.dag.in_order(needed | checks)
            factors = [*(outline.scopes[name] for name in nodes), *(("", *scopes[term]) for term in terms)]
            # Numbered afresh, stages of the same form share a plan.
            number = {name: at for at, name in enumerate(dict.fromkeys(n for scope in factors for n in scope))}
            problem = Problem(
                tuple([tuple([number[name] for name in scope]) for scope in factors]),
                tuple([size(name) if name else 1 + 2 * len(terms) for name in number]),
                keep=tuple([number[name] for name in ("", *keep) if name in number]),
            )
            runner = exact.prepared_sum(problem, limit)
            self._sums.append(_Sum(nodes, terms, runner, (-1, *_spread(keep, self.shape, number))))

    def run(self, factors: Mapping[str, Floats], terms: Sequence[Floats]) -> Floats:
        """An axis for each parent and one for the options; NaN in situations that cannot arise."""
        total = np.zeros(self.shape)
        for term, axes, spread in self._direct:
            total += terms[term].transpose(axes).reshape(spread)
        for nodes, numbers, runner, shape in self._sums:
            inputs = [factors[name] for name in nodes]
            inputs += [self._split(term, terms[term], at, len(numbers)) for at, term in enumerate(numbers)]
            machine = runner()
            sums = machine.run(inputs, {}).values
            if not sums.size:
                return total + np.nan
            sums = sums.reshape(shape)
            if (chances := sums[0]).min() < FAINT:
                if ((chances > 0) & (chances < FAINT)).any():
                    logs = machine.logarithms(inputs, {}).reshape(shape)
                    sums = np.exp(logs - np.where(chances > 0, logs[0], 0))
                chances = np.where(chances > 0, sums[0], np.nan)
            if numbers:
                total += (sums[1] - sums[2] if len(numbers) == 1 else (sums[1::2] - sums[2::2]).sum(axis=0)) / chances
        return total

    def _split(self, term: int, values: Floats, at: int, count: int) -> Floats:
        """A term as a factor. It is kept, since the kernel skips work on an array that it has seen."""
        if term not in self._parts or self._parts[term][0] is not values:
            parts = np.ones((1 + 2 * count, *values.shape))
            gains = np.maximum(values, 0, out=parts[2 * at + 1, ...])
            np.subtract(gains, values, out=parts[2 * at + 2, ...])
            self._parts[term] = values, parts
        return self._parts[term][1]


def _spread(keep: Scope, shape: tuple[int, ...], members: Collection[str]) -> list[int]:
    return [size if name in members else 1 for name, size in zip(keep, shape, strict=True)]


def programs(outline: Outline, stages: Sequence[Stage], limit: int) -> list[Program]:
    scopes = [*outline.terms, *(stage.parents for stage in stages)]
    cells = sum(math.prod(map(outline.network.size, (*s.parents, s.decision))) for s in stages if s.decision)
    memory.require_bytes(32 * cells, limit)
    return [Program(outline, stage, scopes, limit) for stage in stages]
