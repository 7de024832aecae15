"""Ancestral sampling, a column at a time."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pgmstudio.engine.compiled import Compiled
from pgmstudio.engine.kernel.tracing import search_rows
from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.distributions.base import Law
from pgmstudio.model.tabulation import law_of

Columns = dict[str, NDArray[Any]]
MOST_GUIDED_ROWS = 4096
UNSETTLED = -1


def code_type(states: int) -> type[np.integer[Any]]:
    return np.int8 if states < 127 else np.int16


class Guide:
    """A table's rows cut into 256 equal slices. One random byte picks a slice, which almost always settles the
    state; only where a slice holds a boundary is a full random number drawn. So the result is exact."""

    def __init__(self, table: Floats, parents: dict[str, int]) -> None:
        self._table, self._parents = table, parents
        self._totals = totals = table.cumsum(axis=1)
        bounds, starts = totals[:, :-1] / totals[:, -1:] * 256, 257 * np.arange(len(table))[:, None]
        first, last = (
            np.bincount((starts + cut(bounds).astype(np.intp)).ravel(), minlength=257 * len(table))
            .reshape(-1, 257)
            .cumsum(axis=1)[:, :256]
            for cut in (np.ceil, np.floor)
        )
        self._slices = np.where(first == last, first, UNSETTLED).astype(np.int8).ravel()
        self._index_type = np.uint16 if len(table) <= 256 else np.uint32

    def draw(self, values: Values, rng: Generator, count: int) -> NDArray[np.int8]:
        index: NDArray[Any] = rng.bit_generator.random_raw(-(-count // 8)).view(np.uint8)[:count]
        if self._parents:
            rows: Any = None
            for parent, size in self._parents.items():
                codes = (
                    values[parent].view(np.uint8)
                    if values[parent].dtype == np.int8 and len(self._table) <= 256
                    else values[parent].astype(self._index_type)
                )
                rows = codes if rows is None else rows * size + codes
            index = np.multiply(rows, 256, dtype=self._index_type) + index
        states: NDArray[np.int8] = self._slices.take(index, mode="wrap")
        if len(open_ := np.flatnonzero(states == UNSETTLED)):
            rows, within = np.divmod(index[open_].astype(np.intp), 256)
            uniform, width = np.minimum((within + rng.random(len(rows))) / 256, 1 - 2**-53), self._table.shape[1]
            states[open_] = search_rows(self._totals.ravel(), rows * width, width, uniform)
        return states


class Forward:
    def __init__(self, compiled: Compiled) -> None:
        self._variables, self._tables = compiled.variables, compiled.tables
        self._guides: dict[str, Guide | None] = {}

    def law(self, name: str, values: Values) -> Law:
        return law_of(self._variables, name, values)

    def draw(self, name: str, values: Values, rng: Generator, count: int) -> NDArray[Any]:
        if name not in self._guides:
            table, site = self._tables.get(name), self._variables.site(name)
            sizes = {parent: size for parent, size in zip(site.parents, site.sizes, strict=True) if size > 1}
            is_guided = (
                table is not None and len(table) <= MOST_GUIDED_ROWS and max([table.shape[1], *sizes.values()]) < 127
            )
            self._guides[name] = Guide(table, sizes) if table is not None and is_guided else None
        if guide := self._guides[name]:
            return guide.draw(values, rng, count)
        states = len(self._variables[name].states)
        step, parts = max(1, 2**21 // (states or self._variables[name].domain.length ** 2)), []
        for start in range(0, count, step):  # so that a row of probabilities for each sample is never held at once
            own = {
                p: values[p] if len(values[p]) == 1 else values[p][start : start + step]
                for p in self._variables[name].parents
            }
            parts.append(self.law(name, own).sample(rng, min(step, count - start)))
        return np.concatenate(parts).astype(code_type(states) if states else np.float64, copy=False)

    def fill(self, values: Columns, names: Iterable[str], rng: Generator, count: int) -> None:
        """Draw those of these nodes, given parents first, that have no values yet."""
        for name in names:
            if name not in values:
                values[name] = self.draw(name, values, rng, count)


_FORWARDS: WeakKeyDictionary[Compiled, Forward] = WeakKeyDictionary()


def forward_for(compiled: Compiled) -> Forward:
    if compiled not in _FORWARDS:
        _FORWARDS[compiled] = Forward(compiled)
    return _FORWARDS[compiled]
