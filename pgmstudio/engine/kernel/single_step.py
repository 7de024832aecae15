"""A sum so small that planning it would cost more than it saves: one small step, with every factor as an operand."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from pgmstudio.engine.kernel.arithmetic import Arithmetic
from pgmstudio.engine.kernel.gathering import grid_cells
from pgmstudio.engine.kernel.machine import Runner
from pgmstudio.engine.kernel.plan import Problem
from pgmstudio.model.arrays import Floats

MOST_OPERANDS = 16_000
"""Up to so many, a run is about as quick as that of a plan."""


class SingleStep(Runner):
    """The grid has an axis for each of the problem's sizes, so each must belong to a variable that a factor has."""

    def __init__(self, problem: Problem) -> None:
        size = problem.sizes.__getitem__
        cells = grid_cells(problem.sizes, (problem.keep, *problem.scopes))
        starts = list(accumulate([math.prod(map(size, scope)) for scope in problem.scopes[:-1]], initial=0))
        cells[1:] += np.array(starts)[:, None]
        self._targets, self._operands, self._count = cells[0], cells[1:], math.prod(map(size, problem.keep))

    @staticmethod
    def suits(problem: Problem, limit: int) -> bool:
        operands = math.prod(problem.sizes) * len(problem.scopes)
        return 0 < operands <= min(MOST_OPERANDS, limit // 64)

    def _compute(self, arithmetic: Arithmetic, factors: Sequence[Floats], weights: Mapping[int, Floats]) -> None:
        entries = np.concatenate([arithmetic.encode(each, weights.get(at)) for at, each in enumerate(factors)], None)
        products = arithmetic.times.reduce(entries.take(self._operands))
        self._total = arithmetic.sums(products, self._targets, self._count)
