"""Many cases at once in plain floats, against one einsum over all the factors."""

import numpy as np
import pytest

from pgmstudio.engine.kernel import Plan, Problem
from pgmstudio.engine.kernel.plain_batch import PlainBatch


@pytest.mark.parametrize("seed", range(60))
def test_totals_and_masked_expectations(seed):
    rng = np.random.default_rng(seed)
    sizes, cases = tuple(rng.integers(2, 4 if seed % 3 else 12, 5).tolist()), [1, 3, 9, 40][seed % 4]
    scopes = tuple(tuple(rng.permutation(5)[: rng.integers(1, 4)].tolist()) for _ in range(rng.integers(1, 7)))
    tensors = [rng.random((*(sizes[v] for v in scope), rng.choice([1, cases]))) for scope in scopes]
    factors, shares = [tensor.reshape(-1, tensor.shape[-1]) for tensor in tensors], rng.random((1, cases))
    masks = {leaf: rng.random(cases) < 0.6 for leaf in range(len(scopes)) if rng.random() < 0.4}
    operands = [each for tensor, scope in zip(tensors, scopes, strict=True) for each in (tensor, [*scope, 5])]

    def joint(scope):
        found = np.einsum(*operands, [*scope, 5], optimize=True)
        return found.reshape(-1, found.shape[-1])

    keep = scopes[0][:2]
    np.testing.assert_allclose(PlainBatch(Plan(Problem(scopes, sizes, keep=keep)), factors).totals, joint(keep))
    found = PlainBatch(Plan(Problem(scopes, sizes)), factors, range(len(scopes))).expected(shares, masks)
    for leaf, scope in enumerate(scopes):
        each = joint(scope) * shares * masks.get(leaf, 1)
        np.testing.assert_allclose(found[leaf], each if factors[leaf].shape[1] > 1 else each.sum(axis=1, keepdims=True))
