"""A plan: the matrix products of a forward and a backward pass, priced before anything is allocated."""

import math
from collections import Counter
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

from pgmstudio.engine.kernel.search import quick_tree
from pgmstudio.engine.kernel.tree import LARGE_PRODUCT_COST, MAXIMUM_COST, SMALL_STEP, Tree
from pgmstudio.model.caching import cached_property

Scope = tuple[int, ...]

# Nanoseconds that the search takes, roughly. Counting work, not time, makes plans repeatable.
ANNEALING_MOVE_COST = 8000
LONGEST_SEARCH = 1e9


@dataclass(frozen=True)
class Problem:
    """Sum the product of factors with these scopes over all variables but `keep`; or find `marginals`."""

    scopes: tuple[Scope, ...]
    sizes: tuple[int, ...]
    marginals: Scope = ()
    keep: Scope = ()
    is_maximum: bool = False
    """Maxima get no help from the BLAS, so they call for other trees."""
    wants_slopes: bool = False
    """In place of marginals: the total's derivative by every entry of every factor."""


class Step(NamedTuple):
    """result[batch, rows, columns] = the sum over inner of left[batch, rows, inner] right[batch, inner, columns]."""

    left: int
    right: int
    result: int
    batch: Scope
    rows: Scope
    inner: Scope
    columns: Scope
    products: int


class Plan:
    """Tensors are numbered: the factors, factors of ones, the tree's inner nodes, then the backward pass."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        uses = Counter(variable for scope in (*problem.scopes, problem.keep) for variable in scope)
        # A factor of ones for each variable that only one factor has makes every sum part of a matrix product.
        ones = [(variable,) for variable, count in uses.items() if count == 1]
        self.leaves: list[Scope] = [*problem.scopes, *ones]
        self.leaves += [()] * (2 - len(self.leaves))
        self.tree = quick_tree(self.leaves, problem.sizes, problem.keep)
        self.tree.product_cost = MAXIMUM_COST if problem.is_maximum else LARGE_PRODUCT_COST
        self.is_improved = False
        self.cost = self.tree.cost()
        """About how many nanoseconds a run takes."""

    def improve(self, runs: float) -> None:
        """Search on for about as long as so many runs would take."""
        self.is_improved = True
        moves = int(min(self.cost * runs, LONGEST_SEARCH) / ANNEALING_MOVE_COST)
        if is_worth_annealing := moves > 5 * len(self.leaves):
            self.tree.anneal(moves)
        if runs > 1:
            self.tree.flatten()
        if is_worth_annealing or runs > 1:
            self.__dict__.pop("schedule", None)
            self.cost = self.tree.cost()

    @cached_property
    def schedule(self) -> "Schedule":
        return Schedule(self.problem, self.tree)

    @cached_property
    def for_slopes(self) -> "Plan":
        """Of a finished plan: the same tree, with a backward pass that reaches every factor."""
        plan = copy(self)
        plan.__dict__.pop("schedule", None)
        plan.problem = replace(self.problem, marginals=(), wants_slopes=True)
        return plan


class Schedule:
    """The steps in levels, each level needing only those before it, and the order of each tensor's axes."""

    def __init__(self, problem: Problem, tree: Tree) -> None:
        self.problem = problem
        self.total = tree.root
        self.axes: list[Scope] = [()] * len(tree.legs)
        self.entries = [tree.size(legs) for legs in tree.legs]
        self.consumer: dict[int, int] = {}
        """For each tensor of the forward pass, the one that is made from it."""
        self.seed = self._new_tensor(())
        """The derivative of the total by itself, 1."""
        forward = self._forward(tree)
        self.marginals: list[int] = []
        self.slopes: list[int] = []
        self.levels = self._in_levels([*reversed(forward.values()), *self._backward(tree, forward)])
        large = [step for level in self.levels for step in level if step.products > SMALL_STEP]
        self.scratch = max((self.entries[tensor] for step in large for tensor in step[:3]), default=0)
        gathered = sum(step.products for level in self.levels for step in level if step.products <= SMALL_STEP)
        # Besides the tensors: three scratch areas, as much again for logarithms, indices, and the answer.
        self.memory = 8 * (sum(self.entries) + 6 * self.scratch + 6 * gathered + 2 * self.entries[self.total])
        """The most bytes that a run needs."""
        self.memory += 8 * 3 * sum(self.entries[tensor] for tensor in self.slopes)

    def size(self, variables: Scope) -> int:
        return math.prod(map(self.problem.sizes.__getitem__, variables))

    def _new_tensor(self, axes: Scope) -> int:
        self.axes.append(axes)
        self.entries.append(self.size(axes))
        return len(self.axes) - 1

    def _forward(self, tree: Tree) -> dict[int, Step]:
        """Each tensor is laid out for the step that reads it, so that only results are ever rearranged."""
        steps = {}
        self.axes[tree.root] = self.problem.keep
        for node in tree.top_down():
            left, right = tree.children[node]
            wanted = self.axes[node]
            if wanted and wanted[-1] not in tree.legs[right]:
                left, right = right, left  # the result's fastest axis stays the fastest
            a, b = tree.legs[left], tree.legs[right]
            batch = tuple([v for v in wanted if v in a and v in b])
            rows, columns = tuple([v for v in wanted if v not in b]), tuple([v for v in wanted if v not in a])
            inner = tuple(sorted((a & b) - tree.legs[node]))
            self.axes[left], self.axes[right] = batch + rows + inner, batch + inner + columns
            self.consumer[left] = self.consumer[right] = node
            products = self.entries[node] * self.size(inner)
            steps[node] = Step(left, right, node, batch, rows, inner, columns, products)
        return steps

    def _backward(self, tree: Tree, forward: dict[int, Step]) -> list[Step]:
        """A variable's marginal is the smallest tensor that has it, times the total's derivative by that."""
        leaves = range(len(self.problem.scopes) if self.problem.wants_slopes else 0)
        if not self.problem.marginals and not leaves:
            return []
        smallest: dict[int, int] = {}
        for tensor in sorted(range(tree.root), key=self.entries.__getitem__, reverse=True):
            smallest.update(dict.fromkeys(tree.legs[tensor], tensor))
        needed = {tree.root}
        for tensor in (*leaves, *map(smallest.__getitem__, self.problem.marginals)):
            while tensor not in needed:
                needed.add(tensor)
                tensor = self.consumer[tensor]

        derivative, steps = {tree.root: self.seed}, []
        for node, (left, right, _, batch, rows, inner, columns, products) in forward.items():
            for child in needed.intersection((left, right)):
                below = forward.get(child)
                axes = below.batch + below.rows + below.columns if below else self.axes[child]
                derivative[child] = result = self._new_tensor(axes)
                if child == left:
                    steps.append(Step(derivative[node], right, result, batch, rows, columns, inner, products))
                else:
                    steps.append(Step(left, derivative[node], result, batch, inner, rows, columns, products))
        for variable in self.problem.marginals:
            tensor, result = smallest[variable], self._new_tensor((variable,))
            others = tuple([v for v in self.axes[tensor] if v != variable])
            steps.append(Step(tensor, derivative[tensor], result, (variable,), (), others, (), self.entries[tensor]))
            self.marginals.append(result)
        self.slopes = [derivative[leaf] for leaf in leaves]
        return steps

    def _in_levels(self, steps: list[Step]) -> list[list[Step]]:
        ready = [0] * len(self.axes)
        levels: list[list[Step]] = []
        for step in steps:
            level = max(ready[step.left], ready[step.right])
            if level == len(levels):
                levels.append([])
            levels[level].append(step)
            ready[step.result] = level + 1
        return levels
