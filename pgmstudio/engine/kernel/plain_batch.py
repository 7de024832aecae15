"""One plan for many cases at once, in plain floats: several times as fast as `Batch`.

Inside, a tensor has an axis for each variable and a last one for the cases. Products read their operands through
views, since moving the entries would cost as much as the arithmetic.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from string import ascii_letters

import numpy as np

from pgmstudio.engine.kernel.batch import leading_to
from pgmstudio.engine.kernel.plan import Plan, Scope
from pgmstudio.model.arrays import Flags, Floats

CASES = -1
"""The last axis, named as if it were a variable."""
FEW_CASES, FEW_ENTRIES = 8, 128
"""With fewer cases, or with more entries that are each used often, a matrix product for each case is quickest."""


class PlainBatch:
    """Factors and answers are as in `Batch`. A case whose total is tiny must be repeated there."""

    def __init__(self, plan: Plan, factors: Sequence[Floats], leaves: Collection[int] = ()) -> None:
        """`expected` will be about the factors in `leaves`."""
        self._schedule = schedule = plan.schedule
        self._sizes, self._leaves, self._children = plan.problem.sizes, leaves, plan.tree.children
        self._scopes = [*plan.leaves, *schedule.axes[len(plan.leaves) :]]
        ones = (np.ones((entries, 1)) for entries in schedule.entries[len(factors) : len(plan.leaves)])
        self._tensors = tensors = {leaf: self._spread(factor, leaf) for leaf, factor in enumerate([*factors, *ones])}
        self._needed, pending, self._order = leading_to(schedule, leaves), [schedule.total], []
        while pending:  # depth first, so that a result is read while it is still in the processor's cache
            self._order.append(node := pending.pop())
            pending += [child for child in self._children[node] if child in self._children]
        for node in reversed(self._order):
            left, right = self._children[node]
            tensors[node] = _product(tensors[left], tensors[right], *self._layout(left, right, node))
            if not leaves:
                del tensors[left], tensors[right]
        self.totals = _flat(tensors[schedule.total])

    def expected(self, shares: Floats, masks: Mapping[int, Flags]) -> dict[int, Floats]:
        """Each factor times the derivative by it of the sum of `shares * totals`, over the cases in its mask if any.

        For a factor that all cases have in common, that is summed over them. It can be asked only once.
        """
        tensors, total, found = self._tensors, self._schedule.total, {}
        slopes, apart = {total: self._spread(shares, total)}, leading_to(self._schedule, masks) - masks.keys()
        for node in (node for node in self._order if node in slopes):
            slope, pair = slopes.pop(node), {child: tensors.pop(child) for child in self._children[node]}
            for child, other in zip(pair, reversed(pair), strict=True):
                if child in self._needed:
                    a, b = slope, pair[other]
                    if child in masks:
                        a, b = (a * masks[child], b) if a.size < b.size or b.shape[-1] == 1 else (a, b * masks[child])
                    is_summed = pair[child].shape[-1] == 1 and child not in apart
                    own = (_summed if is_summed else _product)(a, b, *self._layout(node, other, child))
                    if child in self._children:
                        slopes[child] = own
                    else:
                        found[child] = _flat(own * pair[child])
        return found

    def _spread(self, flat: Floats, tensor: int) -> Floats:
        return flat.reshape(*map(self._sizes.__getitem__, self._scopes[tensor]), -1)

    def _layout(self, left: int, right: int, result: int) -> tuple[Scope, Scope, Scope]:
        return self._scopes[left], self._scopes[right], self._scopes[result]


def _flat(tensor: Floats) -> Floats:
    return tensor.reshape(-1, tensor.shape[-1])


def _product(left: Floats, right: Floats, a: Scope, b: Scope, wanted: Scope) -> Floats:
    """`a` and `b` are the operands' variables. Those that are not wanted are summed out."""
    if right.shape[-1] == 1:
        left, right, a, b = right, left, b, a
    cases = right.shape[-1]
    if left.shape[-1] == 1:
        return _by_matrices(left[..., 0], right, _matrices(a, (*b, CASES), (*wanted, CASES), True))
    entries = (left.size + right.size) // cases
    if cases < FEW_CASES or (entries > FEW_ENTRIES and _products(left, right, a, b) > 8 * entries):
        found = _by_matrices(left, right, _matrices((*a, CASES), (*b, CASES), (*wanted, CASES), False))
        return found if cases < FEW_CASES else np.ascontiguousarray(found)  # einsum needs the cases side by side
    return np.asarray(np.einsum(_subscripts(a, b, wanted), left, right))


def _summed(left: Floats, right: Floats, a: Scope, b: Scope, wanted: Scope) -> Floats:
    """As `_product`, and summed over the cases."""
    if left.shape[-1] != right.shape[-1]:
        left, right = left.sum(axis=-1, keepdims=True), right.sum(axis=-1, keepdims=True)
    is_small = _products(left, right, a, b) <= left.size + right.size
    inner = tuple(v for v in a if v not in wanted and is_small)  # summed afterwards, so that they stay in place
    parts = _by_matrices(left, right, _matrices((*a, CASES), (*b, CASES), (*inner, *wanted), False))
    return np.asarray(parts.sum(axis=tuple(range(len(inner)))) if inner else parts)[..., None]


def _products(left: Floats, right: Floats, a: Scope, b: Scope) -> int:
    """For one case."""
    return math.prod(dict(zip((*a, *b), (*left.shape[:-1], *right.shape[:-1]), strict=True)).values())


@lru_cache(maxsize=2**12)
def _subscripts(a: Scope, b: Scope, wanted: Scope) -> str:
    letters = dict(zip(dict.fromkeys((CASES, *a, *b)), ascii_letters, strict=False))
    return "{},{}->{}".format(*("".join(letters[v] for v in (*scope, CASES)) for scope in (a, b, wanted)))


Matrices = tuple[Scope, Scope, Scope, int, int, int]


@lru_cache(maxsize=2**12)
def _matrices(a: Scope, b: Scope, wanted: Scope, is_long: bool) -> Matrices:
    """How to transpose both operands and the result; and how many axes are the batch, the rows and the stack.

    Where the cases are a long side of the matrices, the right operand's other own axes are stacked, and stay in place.
    """
    batch = [v for v in wanted if v in a and v in b]
    rows, inner = [v for v in a if v not in b], [v for v in b if v not in wanted]
    columns = [v for v in b if v not in a]
    stack, columns = (columns[:-1], columns[-1:]) if is_long else ([], columns)
    return (
        tuple(map(a.index, batch + rows + inner)),
        tuple(map(b.index, batch + stack + inner + columns)),
        tuple(map((batch + stack + rows + columns).index, wanted)),
        len(batch),
        len(rows),
        len(stack),
    )


def _by_matrices(left: Floats, right: Floats, matrices: Matrices) -> Floats:
    first, second, back, batch, rows, stack = matrices
    left, right = left.transpose(first), right.transpose(second)
    heights, inner, lead = left.shape[batch : batch + rows], left.shape[batch + rows :], right.shape[: batch + stack]
    widths, depth = right.shape[batch + stack + len(inner) :], math.prod(inner)
    left, right = left.reshape(*lead[:batch], *(1,) * stack, -1, depth), right.reshape(*lead, depth, -1)
    product = left * right if depth == 1 else left @ right
    return product.reshape((*lead, *heights, *widths)).transpose(back)
