"""The kernel on bare factors, against NumPy's einsum."""

import math
from itertools import combinations

import networkx as nx
import numpy as np
import psutil
import pytest

from pgmstudio.engine import memory
from pgmstudio.engine.kernel import Logs, Machine, Plan, Problem, SingleStep
from pgmstudio.engine.kernel.arithmetic import PLAIN
from pgmstudio.graph.elimination import min_fill_order

RUNNERS = [SingleStep, lambda problem: Machine(Plan(problem))]


@pytest.mark.parametrize("make", RUNNERS)
@pytest.mark.parametrize("seed", range(20))
def test_sums_equal_einsum(seed, make):
    rng = np.random.default_rng(seed)
    sizes = tuple(rng.integers(2, 4, 5).tolist())
    scopes = ((4, 0), (3, 1, 2), *(tuple(rng.permutation(5)[: rng.integers(4)].tolist()) for _ in range(seed % 5)))
    keep = tuple(rng.permutation(5)[: seed % 4].tolist())
    factors = [rng.random([sizes[v] for v in reversed(scope)]).T if scope else np.array(0.5) for scope in scopes]
    weights = rng.random(sizes[0])
    operands = [each for pair in zip(factors, scopes, strict=True) for each in pair]
    expected = np.einsum(*operands, weights, [0], keep).ravel()

    runner = make(Problem(scopes, sizes, keep=keep))
    log_total, values = runner.run(factors, {0: weights})
    np.testing.assert_allclose(values * math.exp(log_total), expected)
    np.testing.assert_allclose(runner.logarithms(factors, {0: weights}), np.log(expected))


@pytest.mark.parametrize("make", RUNNERS)
def test_only_true_zeros_are_impossible(make):
    runner = make(Problem(((0,),) * 3, (2,), keep=(0,)))
    faint, logs = np.array([1e-200, 3e-200]), np.array([-2000.0, -2000.0]).view(Logs)
    log_total, values = runner.run([faint, faint, logs], {})
    assert log_total == pytest.approx(-399 * math.log(10) - 2000)
    np.testing.assert_allclose(values, [0.1, 0.9])
    assert runner.run([faint, np.array([1.0, 0]), np.array([0, 1.0])], {}).log_total == -math.inf


def test_a_single_step_respects_the_budget():
    problem = Problem(((0, 1), (1, 2)), (10, 10, 10))
    assert SingleStep.suits(problem, 10**6)
    assert not SingleStep.suits(problem, 10**4)


def test_the_default_budget_is_half_of_memory():
    assert memory.default_budget() == pytest.approx(psutil.virtual_memory().total / 2, rel=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_each_variable_eliminated_has_the_least_fill_in(seed):
    rng = np.random.default_rng(seed)
    sizes = dict(enumerate(rng.integers(1, 6, 25).tolist()))
    scopes = [[v, *rng.permutation(25)[: rng.integers(3)].tolist()] for v in sizes]
    graph = nx.Graph(pair for scope in scopes for pair in combinations(scope, 2) if pair[0] != pair[1])
    graph.add_nodes_from(sizes)

    def fill(variable):
        return sum(sizes[a] * sizes[b] for a, b in combinations(graph[variable], 2) if not graph.has_edge(a, b))

    for variable in min_fill_order(scopes, sizes, keep=[0]):
        assert fill(variable) == min(fill(other) for other in graph if other != 0)
        graph.add_edges_from(list(combinations(graph[variable], 2)))
        graph.remove_node(variable)
    assert list(graph) == [0]


@pytest.mark.parametrize("shape", [(700, 30, 50), (50, 30, 700), (3, 100_000, 2)])
def test_a_product_in_bands_equals_the_whole(shape):
    rng, (rows, inner, columns) = np.random.default_rng(0), shape
    left, right, out = rng.random((2, rows, inner)), rng.random((2, inner, columns)), np.zeros((2, rows, columns))
    PLAIN.matrix_product(left, right, out)()
    np.testing.assert_allclose(out, left @ right)
