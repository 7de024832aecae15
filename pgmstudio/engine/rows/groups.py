"""Sorting rows into groups that one plan serves, and finding each group's terms."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.hybrid import Hybrid
from pgmstudio.engine.memory import require_bytes
from pgmstudio.engine.network import Node
from pgmstudio.engine.rows.clusters import ClusterTerm
from pgmstudio.engine.rows.columns import gaps_of, split_by
from pgmstudio.engine.rows.sweep import Sweep
from pgmstudio.engine.rows.terms import Chunk, LawTerm, Observation, TableTerm, Term
from pgmstudio.model.arrays import Flags, Indices, Values
from pgmstudio.model.errors import InvalidQuery, MissingNumbers, TooLarge
from pgmstudio.model.variables import Variables

PLANNING_WORK = 5000
"""Planning for one node takes about as long as so much arithmetic."""
FIRST_ROWS = 100


class Group(NamedTuple):
    rows: Indices
    known: frozenset[str]
    """The nodes that all of the rows observe."""
    seen: frozenset[str]
    """Those that any of them does."""


def require_plain(variables: Variables) -> None:
    if variables.repeats:
        raise InvalidQuery(
            "This model repeats in time or plates, so one row cannot describe it. Unroll it first, and give each "
            "unrolled node a column."
        )


class Rows:
    """A model's structure together with rows of data. `nodes` has the tables of each node, as in `Compiled`."""

    def __init__(self, compiled: Compiled, nodes: Mapping[str, Sequence[Node]], values: Values, count: int) -> None:
        require_plain(compiled.source)
        self._compiled, self._nodes, variables = compiled, nodes, compiled.variables
        self._sizes = {node.name: node.size for each in nodes.values() for node in each}
        self._sizes |= {name: len(states) for name, states in variables.states.items()}
        self._single = {name: np.zeros(1, dtype=np.intp) for name, size in self._sizes.items() if size == 1}
        self.values = {n: values[n] for n in compiled.order if n in values and n not in self._single}
        self.count = count
        self._gaps = {name: gaps for name, column in self.values.items() if (gaps := gaps_of(column)).any()}
        self._blank = {
            name: np.asarray(np.isnan(c).all(axis=1)) for name, c in self.values.items() if c.shape[1:] > (1,)
        }
        self.refused: list[tuple[Indices, str]] = []
        """The rows that have no exact answer, with the reasons as clauses."""

    def chunk(self, compiled: Compiled, nodes: Mapping[str, Sequence[Node]]) -> Chunk:
        """All rows, with the numbers of a model of this structure."""
        tables = {node.name: node for each in nodes.values() for node in each}
        return Chunk(compiled.variables, tables, {**compiled.parameters, **self._single}, self.values, self.count)

    def groups(self, targets: Sequence[str] = ()) -> Iterator[Group]:
        """Within a group, whatever must be known for an exact answer is known in all rows or in none."""
        vital = [self._gaps[name] for name in self._vital() if name in self._gaps]
        for rows in split_by(vital, np.arange(self.count)):
            hybrid = self._hybrid(group := self.group(rows))
            in_part = (n for n in self._blank if n not in group.known and n not in hybrid.linear)
            for name, reason in ({n: f"{n} has a gap, and is not normal" for n in in_part} | hybrid.sampled).items():
                is_refused = self._sees(name, rows) | (name in targets and name in hybrid.sampled)
                if is_refused.any():
                    self.refused.append((rows[is_refused], reason))
                    rows = rows[~is_refused]
            is_whole = np.ones(len(rows), dtype=np.bool_)
            for gaps in (self._gaps[name] for name in self.group(rows).seen if name in self._gaps):
                is_whole &= ~gaps.take(rows)
            parts = (rows[is_whole], rows[~is_whole]) if is_whole.sum() > 200 else (rows,)
            yield from (self.group(part) for part in parts if len(part))

    def group(self, rows: Indices) -> Group:
        parts = rows[:FIRST_ROWS], rows  # the first few mostly settle it
        gapped = {n for n, gaps in self._gaps.items() if any(gaps[part].any() for part in parts)}
        known = frozenset(self.values.keys() - gapped)
        return Group(rows, known, known.union(n for n in gapped if any(self._sees(n, part).any() for part in parts)))

    def planned(self, group: Group, plan: Callable[[Group], Sweep], limit: int) -> Iterator[tuple[Group, Sweep]]:
        """Where one plan for the group would be dear, each pattern of gaps gets its own."""
        uneven = [self._gaps[name] for name in sorted(group.seen - group.known)]
        try:
            sweep = plan(group)
            require_bytes(8 * sweep.floats, limit)
        except TooLarge:
            if len(split_by(uneven, group.rows)) == 1:
                raise
        else:
            if not uneven or sweep.work <= PLANNING_WORK * sum(term.nodes for term in sweep.terms):
                yield group, sweep
                return
        for part in map(self.group, split_by(uneven, group.rows)):
            require_bytes(8 * (sweep := plan(part)).floats, limit)
            yield part, sweep

    def terms(self, group: Group, asked: Iterable[str]) -> list[Term]:
        """Of the nodes that are asked for, if they have exact answers, and all that bears on them or the findings."""
        compiled, known, hybrid = self._compiled, group.known, self._hybrid(group)
        anchors = self._nodes[""]
        wanted = [*group.seen, *(n for n in asked if n not in hybrid.sampled), *(p for a in anchors for p in a.parents)]
        needed = compiled.dag.with_ancestors(wanted)
        if lacking := [name for name in compiled.missing if name in needed]:
            raise MissingNumbers(f"The rows cannot be computed, because {compiled.missing[lacking[0]]}.", lacking)
        terms: list[Term] = []
        for name in ("", *(name for name in compiled.order if name in needed and name not in hybrid.linear)):
            for node in self._nodes.get(name, ()):
                sizes = {n: self._sizes[n] for n in (*node.parents, node.name) if n not in self._single}
                terms.append(TableTerm(node.name, sizes, known))
            if name not in self._nodes:
                terms.append(LawTerm(compiled.variables, name, known))
            if name in self._sizes and name in group.seen and name not in known:
                terms.append(Observation(name, self._sizes[name]))
        return [*terms, *(ClusterTerm(compiled.variables, names, known, group.seen) for names in hybrid.groups(needed))]

    def _sees(self, name: str, rows: Indices) -> Flags:
        blanks = self._blank.get(name, self._gaps.get(name))
        return np.full(len(rows), name in self.values) if blanks is None else ~blanks[rows]

    def _hybrid(self, group: Group) -> Hybrid:
        known = {**self._compiled.parameters, **{name: self.values[name] for name in group.known}}
        return Hybrid(self._compiled, known, 0)

    def _vital(self) -> Iterator[str]:
        """The continuous nodes in the family of any node that is not linear-Gaussian."""
        variables, continuous = self._compiled.variables, set(self._compiled.continuous)
        for name in self._compiled.order if continuous else ():
            variable = variables[name]
            inputs = [parent for parent in variable.parents if parent in continuous]
            if variable.states or not (variable.distribution and variable.distribution.is_linear_gaussian(inputs)):
                yield from (each for each in (*inputs, name) if each in continuous)
