"""The factors of a group of rows. A node that all of them observe is sliced away; the others are `free`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.kernel import Logs
from pgmstudio.engine.network import Node
from pgmstudio.model.arrays import Floats, Indices, Values
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.domains import combinations
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.laws import ATOM, Categorical
from pgmstudio.model.tabulation import law_of
from pgmstudio.model.variables import Variables


class Chunk(NamedTuple):
    """Some rows, and the numbers to use on them."""

    variables: Variables
    tables: Mapping[str, Node]
    fixed: Values
    """The parameters, and the nodes that have one state."""
    values: Values
    rows: int

    def taken(self, rows: Indices, names: Iterable[str]) -> "Chunk":
        return self._replace(values={name: self.values[name].take(rows, axis=0) for name in names}, rows=len(rows))


class Factor(NamedTuple):
    entries: Floats
    """In the shape (entries, rows), or with one column for all rows."""
    is_log: bool = False
    has_atoms: bool = False
    cases: Values = FrozenMap()
    """Of nodes that are no tables: the values, or the means, for each entry and row."""
    roots: tuple[Floats, Indices] | None = None
    """Of a cluster: the roots of the covariances, and which one each entry and row has."""

    @property
    def logs(self) -> Floats:
        with np.errstate(divide="ignore"):
            return self.entries if self.is_log else np.log(self.entries)

    def taken(self, rows: Indices) -> "Factor":
        """The entries alone."""
        return Factor(self.entries.take(rows, axis=1) if self.entries.shape[1] > 1 else self.entries, self.is_log)


class Term(ABC):
    nodes = 1

    def __init__(self, free: Mapping[str, int], reads: Iterable[str]) -> None:
        self.free, self.reads = dict(free), list(reads)
        self.size = math.prod(self.free.values())
        self.floats = self.size
        """About how many it needs for each row."""

    @abstractmethod
    def factor(self, chunk: Chunk) -> Factor: ...

    @abstractmethod
    def may_be_zero(self, chunk: Chunk) -> bool:
        """Whether it can make a row impossible."""

    def cases(self, chunk: Chunk, names: Iterable[str]) -> dict[str, NDArray[Any]]:
        """Values for each combination of the free nodes and, changing faster, each row."""
        free = {name: states.repeat(chunk.rows) for name, states in combinations(self.free).items()}
        known = {name: np.tile(chunk.values[name].T, self.size).T for name in names}
        return {**chunk.fixed, **known, **free}


class Observation(Term):
    """The findings on a node that only some of the rows observe."""

    def __init__(self, name: str, size: int) -> None:
        super().__init__({name: size}, [name])

    def factor(self, chunk: Chunk) -> Factor:
        states = chunk.values[self.reads[0]]
        return Factor(((states == np.arange(self.size, dtype=states.dtype)[:, None]) | (states < 0)).astype(np.float64))

    def may_be_zero(self, chunk: Chunk) -> bool:
        return False  # it always leaves a state


class TableTerm(Term):
    def __init__(self, name: str, sizes: Mapping[str, int], known: frozenset[str]) -> None:
        """`sizes` are those of the table's axes."""
        self.name, self._strides, stride = name, {}, 1
        for member in reversed(list(sizes)):
            self._strides[member], stride = stride, stride * sizes[member]
        super().__init__({n: size for n, size in sizes.items() if n not in known}, (n for n in sizes if n in known))

    @cached_property
    def _offsets(self) -> Indices:
        steps = (states * self._strides[name] for name, states in combinations(self.free).items())
        return sum(steps, np.zeros(1, dtype=np.intp))[:, None]

    def cells(self, chunk: Chunk) -> Indices:
        """Where each entry of the factor is in the flat table."""
        steps = (np.multiply(chunk.values[name], self._strides[name], dtype=np.intp) for name in self.reads)
        return self._offsets + sum(steps, np.zeros(1, dtype=np.intp))

    def factor(self, chunk: Chunk) -> Factor:
        table = chunk.tables[self.name].factor
        return Factor(np.asarray(table).take(self.cells(chunk)), type(table) is Logs)

    def may_be_zero(self, chunk: Chunk) -> bool:
        table = chunk.tables[self.name].factor
        return bool(table.min() == (-np.inf if type(table) is Logs else 0))


class LawTerm(Term):
    """A node of any kind whose continuous parents are known. If it is continuous and not known, its factor is 1."""

    def __init__(self, variables: Variables, name: str, known: frozenset[str]) -> None:
        variable, self.name = variables[name], name
        members = (*variable.parents, name)
        free = {n: size for n in members if n not in known and (size := len(variables[n].states)) > 1}
        super().__init__(free, (n for n in members if n in known))
        width = len(variable.states) + variable.domain.length**2
        self.floats *= 4 * width * (1 + len(variables.site(name).inputs))

    def factor(self, chunk: Chunk) -> Factor:
        cases, shape = self.cases(chunk, self.reads), (self.size, chunk.rows)
        law = law_of(chunk.variables, self.name, cases)
        if isinstance(law, Categorical):
            chances = law.probabilities[np.arange(math.prod(shape)) % len(law.probabilities), cases[self.name]]
            return Factor(chances.reshape(shape), cases=cases)
        if self.name not in cases:
            return Factor(np.ones(shape), cases=cases)
        with np.errstate(over="ignore"):
            return density_factor(*law.log_density(cases[self.name]), shape)._replace(cases=cases)

    def may_be_zero(self, chunk: Chunk) -> bool:
        return not has_full_support(chunk.variables, self.name)


def has_full_support(variables: Variables, name: str) -> bool:
    form = variables[name].distribution
    return isinstance(form, Gaussian) and variables[name].domain.length == 1 and bool(form.covariances.all())


def density_factor(logs: Floats, atoms: NDArray[Any], shape: tuple[int, int]) -> Factor:
    """A value that has a probability outweighs one that has only a density."""
    logs, atoms = (np.broadcast_to(each, math.prod(shape)).reshape(shape) for each in (logs, atoms))
    if not atoms.any():
        return Factor(logs, True)
    fewest = np.where(logs > -np.inf, atoms, atoms.max()).min(axis=0)
    extra = np.where(logs > -np.inf, atoms - fewest, 0)
    return Factor(logs + ATOM * extra, True, bool(extra.any()))
