"""A contraction tree: the order in which factors are multiplied, two at a time."""

import math
import random
from collections import Counter
from collections.abc import Sequence

Legs = frozenset[int]

SMALL_STEP = 1200
"""Steps with no more products than this are run together; a NumPy call apiece would cost more."""

# Nanoseconds for a forward and a backward pass, roughly. They only rank trees.
SMALL_PRODUCT_COST = 8.0
LARGE_STEP_COST = SMALL_STEP * SMALL_PRODUCT_COST
LARGE_PRODUCT_COST = 0.2
MAXIMUM_COST = 1.0
LARGE_ENTRY_COST = 2.5
LEVEL_COST = 3000.0


class Tree:
    """Nodes are numbered, the leaves first. A node's legs are the variables that outlive it."""

    def __init__(self, scopes: Sequence[Sequence[int]], sizes: Sequence[int], keep: Sequence[int]) -> None:
        self.sizes = sizes
        self.product_cost = LARGE_PRODUCT_COST
        self.leaf_count = len(scopes)
        self.legs: list[Legs] = [frozenset(scope) for scope in scopes]
        self.children: dict[int, tuple[int, int]] = {}
        self._uses = Counter(variable for scope in (*scopes, keep) for variable in scope)

    @property
    def root(self) -> int:
        return len(self.legs) - 1

    def size(self, legs: Legs) -> int:
        return math.prod(map(self.sizes.__getitem__, legs))

    def joined_legs(self, left: int, right: int) -> Legs:
        a, b = self.legs[left], self.legs[right]
        return (a | b).difference([variable for variable in a & b if self._uses[variable] == 2])

    def join(self, left: int, right: int) -> int:
        self.legs.append(self.joined_legs(left, right))
        for variable in self.legs[left] & self.legs[right]:
            self._uses[variable] -= 1
        self.children[self.root] = (left, right)
        return self.root

    def top_down(self) -> list[int]:
        """The inner nodes, each before its children."""
        order = [self.root] if self.children else []
        for node in order:
            order.extend(child for child in self.children[node] if child >= self.leaf_count)
        return order

    def cost(self) -> float:
        return sum(self._cost(node) for node in self.children)

    def _cost(self, node: int) -> float:
        left, right = self.children[node]
        return self._step_cost(self.legs[left], self.legs[right], self.legs[node])

    def _step_cost(self, left: Legs, right: Legs, result: Legs) -> float:
        products = self.size(left | right)
        if products <= SMALL_STEP:
            return SMALL_PRODUCT_COST * products
        if products > 1e200:
            return 1e200
        entries = self.size(left) + self.size(right) + self.size(result)
        return LARGE_STEP_COST + self.product_cost * products + LARGE_ENTRY_COST * entries

    def _rotation(self, node: int, outer: int, stays: int, leaves: int) -> tuple[float, float, Legs]:
        """If ((stays, leaves), outer) became ((stays, outer), leaves): the two steps' costs, and the new legs."""
        legs = self.legs
        new = (legs[stays] | legs[outer]) & (legs[leaves] | legs[node])
        return self._step_cost(legs[stays], legs[outer], new), self._step_cost(new, legs[leaves], legs[node]), new

    def _rotate(self, node: int, inner: int, outer: int, stays: int, leaves: int, legs: Legs) -> None:
        self.children[inner], self.children[node], self.legs[inner] = (stays, outer), (inner, leaves), legs

    def anneal(self, moves: int) -> None:
        """Lower the cost by about so many random rotations of the costly steps, and keep the best tree seen."""
        rng = random.Random(0)
        costs = {node: self._cost(node) for node in self.children}
        best = sum(costs.values()), dict(self.children), list(self.legs)
        rounds = 12
        for done in range(rounds):
            temperature = 0.12 * (1 - (done + 1) / rounds)
            floor = sum(costs.values()) / 2000
            dear = {node for node, cost in costs.items() if cost > floor}
            costly = [node for node, pair in self.children.items() if node in dear or not dear.isdisjoint(pair)]
            for node in rng.choices(costly, k=moves // rounds) if costly else ():
                bits = rng.getrandbits(2)
                inner, outer = self.children[node][:: 1 if bits & 1 else -1]
                if inner >= self.leaf_count:
                    stays, leaves = self.children[inner][:: 1 if bits & 2 else -1]
                    below, above, legs = self._rotation(node, outer, stays, leaves)
                    if math.log((below + above) / (costs[node] + costs[inner])) <= temperature * rng.expovariate(1):
                        costs[inner], costs[node] = below, above
                        self._rotate(node, inner, outer, stays, leaves, legs)
            if (cost := sum(costs.values())) < best[0]:
                best = cost, dict(self.children), list(self.legs)
        _, self.children, self.legs = best

    def flatten(self) -> None:
        """Trade a few more products for fewer levels: small steps of one level share their NumPy calls."""
        height = [0] * len(self.legs)
        for node in reversed(self.top_down()):
            pending = [node]
            while pending:
                top = pending[-1]
                if (inner := self._lower(top, height)) is not None:
                    pending.append(inner)
                else:
                    height[pending.pop()] = 1 + max(height[child] for child in self.children[top])

    def _lower(self, node: int, height: list[int]) -> int | None:
        """Rotate the tallest grandchild upwards if that is cheap; returns the node that was rebuilt."""
        outer, inner = sorted(self.children[node], key=height.__getitem__)
        if height[inner] < height[outer] + 2:
            return None
        stays, leaves = sorted(self.children[inner], key=height.__getitem__)
        if height[stays] == height[leaves]:
            return None
        below, above, legs = self._rotation(node, outer, stays, leaves)
        if below + above - (self._cost(node) + self._cost(inner)) > LEVEL_COST:
            return None
        self._rotate(node, inner, outer, stays, leaves, legs)
        return inner
