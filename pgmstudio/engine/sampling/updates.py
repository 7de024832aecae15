"""The steps of a Gibbs sweep. Variables that share no factor are independent given the rest, and are drawn at once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.random import Generator

from pgmstudio.model.arrays import Floats

LogFactor = tuple[list[int], Floats]
"""Its variables, and logarithms with an axis for each."""

MOST_LOOKUPS = 512
"""For each chain in one step, so that the step's arrays stay in the processor's cache."""


class Update:
    """The rows of some variables' factors in one table, and how the others' states pick a row of each factor."""

    def __init__(self, members: dict[int, list[LogFactor]], sizes: Sequence[int]) -> None:
        from scipy.sparse import csr_array

        self._variables = np.array(list(members))
        size, lines = sizes[self._variables[0]], max(map(len, members.values())) * len(members)
        tables, height = [np.zeros((1, size))], 1  # a variable with fewer factors than the others reads this row
        self._starts = np.zeros((lines, 1))
        entries = [(0, 0, 0)]
        for place, (variable, factors) in enumerate(members.items()):
            for line, (scope, logs) in zip(count(place, len(members)), factors):
                stride = 1
                for other in (each for each in reversed(scope) if each != variable):
                    entries.append((stride, line, other))
                    stride *= sizes[other]
                tables.append(np.moveaxis(logs, scope.index(variable), -1).reshape(-1, size))
                self._starts[line], height = height, height + stride
        strides, rows, columns = np.array(entries).T
        self._strides = csr_array((strides.astype(np.float64), (rows, columns)), shape=(lines, len(sizes)))
        self._logs = np.ascontiguousarray(np.concatenate(tables).T)

    def redraw(self, states: Floats, rng: Generator) -> None:
        """In place; `states` is variables by chains."""
        rows = (self._strides @ states + self._starts).astype(np.intp)
        logs = self._logs.take(rows.reshape(-1, len(self._variables), states.shape[1]), axis=1, mode="clip").sum(axis=1)
        totals = np.exp(logs - logs.max(axis=0))
        for state in range(1, len(totals)):  # quicker than cumsum along a short first axis
            totals[state] += totals[state - 1]
        states[self._variables] = (totals[:-1] <= rng.random(totals.shape[1:]) * totals[-1]).sum(axis=0)


def updates_for(factors: Sequence[LogFactor], sizes: Sequence[int]) -> list[Update]:
    """Colours the variables so that neighbours differ, and groups those of one colour and much the same shape."""
    held: list[list[LogFactor]] = [[] for _ in sizes]
    for factor in factors:
        for variable in factor[0]:
            held[variable].append(factor)
    colours: dict[int, int] = {}
    groups: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    for variable, own in enumerate(held):
        taken = {colours.get(other) for scope, _ in own for other in scope}
        colours[variable] = next(colour for colour in count() if colour not in taken)
        groups[colours[variable], sizes[variable], 1 << (len(own) - 1).bit_length()].append(variable)
    updates = []
    for (_, size, lines), members in groups.items():
        for start in range(0, len(members), step := max(1, MOST_LOOKUPS // (size * lines))):
            updates.append(Update({variable: held[variable] for variable in members[start : start + step]}, sizes))
    return updates
