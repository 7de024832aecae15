"""Structural answers against networkx, against brute force, and against the numbers."""

import random
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.graph.dag import Dag
from pgmstudio.graph.independences import local_independences, marriages
from pgmstudio.graph.influence import Given, reasoning_patterns
from tests.support import as_networkx, enumerate_joint, example, margin, random_model, random_sketch, sketch, subsets


def question(model, seed):
    rng = random.Random(seed)
    names = rng.sample(list(model.variables), len(model.variables))
    x, y, z = rng.choice([1, 1, 2]), rng.choice([1, 1, 2]), rng.randrange(4)
    return set(names[:x]), set(names[x : x + y]), set(names[x + y : x + y + z])


@pytest.mark.parametrize("seed", range(40))
def test_d_separation_agrees_with_networkx(seed):
    model = random_sketch(seed, 14, 0.18, hidden=seed % 3)
    for case in range(20):
        assert pgm.d_separated(model, *question(model, case)) == nx.is_d_separator(
            as_networkx(model), *question(model, case)
        )


@pytest.mark.parametrize("seed", range(10))
def test_d_separation_is_numeric_independence(seed):
    model = random_sketch(seed, 6, 0.35)
    for name in model.variables:
        model = edits.make_random(edits.set_table(model, name), name, seed=seed * 10 + int(name[1:]))
    joint = enumerate_joint(model)
    for x, y, z in permutations(model.variables, 3):
        table = margin(model, joint, z, x, y)
        gap = abs(
            table * table.sum((1, 2), keepdims=True) - table.sum(1, keepdims=True) * table.sum(2, keepdims=True)
        ).max()
        assert pgm.d_separated(model, x, y, [z]) == (gap < 1e-14)


@pytest.mark.parametrize("seed", range(30))
def test_trails_are_all_the_simple_paths_and_explain_the_verdict(seed):
    model = random_sketch(seed, 8, 0.3, hidden=seed % 3)
    xs, ys, zs = question(model, seed)
    skeleton = as_networkx(model).to_undirected()
    expected = [p for x in xs for p in nx.all_simple_paths(skeleton, x, ys) if (xs | ys).isdisjoint(p[1:-1])]
    trails = list(pgm.trails(model, xs, ys, zs))
    assert sorted(t.nodes for t in trails) == sorted(tuple(n for n in p if n in model.variables) for p in expected)
    active = list(pgm.trails(model, xs, ys, zs, active_only=True))
    assert set(active) == {trail for trail in trails if trail.is_active}
    assert bool(active) != pgm.d_separated(model, xs, ys, zs)
    assert all(model.variables.has_arrow(arrow) for trail in trails for arrow in trail.arrows)


def test_trails_come_lazily():
    trails = pgm.trails(pgm.textbook_shape("fully connected", 40, 2), "x1", "x40", ["x20"])
    assert [len(next(trails).nodes) for _ in range(50)] == [2] + [3] * 38 + [4] * 11


def test_a_colliders_descendant_opens_it_and_is_named():
    model = sketch("A -> C <- B  C -> D")
    assert [pgm.d_separated(model, "A", "B", given) for given in ([], ["C"], ["D"])] == [True, False, False]
    assert next(pgm.trails(model, "A", "B", "D")).explanation() == [
        "C is a collider and its descendant D is observed, which opens it."
    ]


def test_a_likelihood_acts_as_an_observed_child():
    variables = sketch("A -> C <- B  C -> D").variables
    assert Given.of(variables, {"C": pgm.Likelihood([0.9, 0.2])}).influenced(["A"]) == {"B", "C", "D"}
    assert Given.of(variables, {"C": pgm.Observed("yes")}).influenced(["A"]) == {"B"}
    assert Given.of(variables, {"C": pgm.Intervention("yes")}).influenced(["A"]) == set()


def test_minimal_against_smallest():
    assert pgm.minimal_separators(sketch("A -> {X B}  B -> X  C -> {B Y}"), "X", "Y") == [{"C"}, {"A", "B"}]


@pytest.mark.parametrize("seed", range(60))
def test_minimal_separators_equal_brute_force_and_come_smallest_first(seed):
    model = random_sketch(seed, 10, 0.3, hidden=seed % 3)
    graph, xs, ys = as_networkx(model), {"v9"}, {f"v{seed % 5}"}
    valid = [s for s in subsets(set(model.variables) - xs - ys) if nx.is_d_separator(graph, xs, ys, s)]
    found = pgm.minimal_separators(model, xs, ys)
    assert sorted(map(sorted, found)) == sorted(sorted(s) for s in valid if not any(other < s for other in valid))
    assert list(map(len, found)) == sorted(map(len, found))


def test_exponentially_many_sets_are_refused_or_limited(monkeypatch):
    model = sketch(" ".join(f"X -> a{n} -> b{n} -> Y" for n in range(30)))
    assert [len(each) for each in pgm.minimal_separators(model, "X", "Y", limit=3)] == [30] * 3
    monkeypatch.setattr("pgmstudio.model.limits.LISTED_SETS", 50)
    with pytest.raises(pgm.TooLarge, match="limit"):
        pgm.minimal_separators(model, "X", "Y")


@pytest.mark.parametrize("seed", range(15))
def test_blankets_implied_independences_and_the_moral_graph(seed):
    model = random_sketch(seed, 8, 0.3, hidden=seed % 3)
    graph, names, dag = as_networkx(model), set(model.variables), Dag.of(model.variables)
    for name in names:
        needed = {other for other in names - {name} if not nx.is_d_separator(graph, name, other, names - {name, other})}
        assert pgm.markov_blanket(model, name) == needed
    for claim in (*pgm.independences(model), *local_independences(dag)):
        assert nx.is_d_separator(graph, *map(set, claim))
    links = {frozenset(link) for link in nx.moral_graph(graph).edges if names.issuperset(link)}
    assert set(map(frozenset, marriages(dag) + model.arrows)) == links


@pytest.mark.parametrize("seed", range(25))
def test_reversible_arrows_equal_those_of_all_equivalent_graphs(seed):
    def v_structures(arrows):
        graph = nx.DiGraph(arrows)
        return {
            (c, frozenset((a, b)))
            for c in graph
            for a, b in combinations(graph.pred[c], 2)
            if b not in nx.all_neighbors(graph, a)
        }

    model, reversible = random_sketch(seed, 6, 0.45), set()
    for flips in product([1, -1], repeat=len(model.arrows)):
        arrows = [arrow[::way] for arrow, way in zip(model.arrows, flips, strict=True)]
        if nx.is_directed_acyclic_graph(nx.DiGraph(arrows)) and v_structures(arrows) == v_structures(model.arrows):
            reversible |= set(model.arrows) - set(arrows)
    assert set(pgm.reversible_arrows(model)) == reversible


def test_patterns_of_reasoning():
    variables, grade = example("student").variables, {"Grade": pgm.Observed("C")}
    assert reasoning_patterns(variables, {}, grade) == {
        "Difficulty": "evidential",
        "Intelligence": "evidential",
        "SAT": "mixed",
        "Letter": "causal",
    }
    assert reasoning_patterns(variables, grade, grade | {"SAT": pgm.Observed("high")}) == {
        "Difficulty": "intercausal",
        "Intelligence": "evidential",
    }
    assert reasoning_patterns(variables, {}, {"Grade": pgm.Intervention("C")}) == {"Letter": "causal"}


@pytest.mark.parametrize("seed", range(15))
def test_reversing_an_arrow_keeps_the_joint(seed):
    model = random_model(seed, nodes=6)
    graph = as_networkx(model)
    for arrow in model.arrows:
        if len(list(nx.all_simple_paths(graph, *arrow))) > 1:
            with pytest.raises(pgm.CycleError):
                edits.reverse_arrow(model, *arrow)
        else:
            turned = edits.reverse_arrow(model, *arrow)
            assert arrow[::-1] in turned.arrows
            np.testing.assert_allclose(enumerate_joint(turned), enumerate_joint(model), atol=1e-15)


def test_the_minimal_imap_depends_on_the_order():
    model = example("burglary")
    orders = (
        "Burglary Earthquake Alarm John Mary",
        "Mary John Alarm Burglary Earthquake",
        "Mary John Earthquake Burglary Alarm",
    )
    assert [pgm.minimal_imap(model, order.split()).variables.parameter_count() for order in orders] == [10, 13, 31]
    assert len(pgm.minimal_imap(edits.remove_table(model, "John"), orders[1].split()).arrows) == 6


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("as_table", [False, True])
def test_a_minimal_imap_is_an_imap_with_the_same_joint_and_no_spare_arrow(seed, as_table):
    model = random_model(seed, nodes=5)
    names = list(model.variables)
    source = pgm.joint(model, names) if as_table else model
    imap = pgm.minimal_imap(source, random.Random(seed).sample(names, 5))
    np.testing.assert_allclose(margin(imap, enumerate_joint(imap), *names), enumerate_joint(model), atol=1e-12)
    assert pgm.check_imap(imap, source) is None
    for arrow in imap.arrows:
        assert pgm.check_imap(edits.remove_arrow(imap, *arrow), source) is not None


@pytest.mark.parametrize("model", [*(random_model(seed, nodes=6) for seed in range(10)), example("or-gate")])
def test_an_order_along_the_arrows_gives_the_imap_of_the_joint_table(model):
    names = list(nx.topological_sort(as_networkx(model)))
    model = model.add("Idle", parents=names[-1:], table=[[0.3, 0.7]] * len(model.variables[names[-1]].states))
    names.append("Idle")
    imap, expected = pgm.minimal_imap(model, names), pgm.minimal_imap(pgm.joint(model, names), names)
    assert imap.arrows == expected.arrows and not imap.variables["Idle"].parents
    np.testing.assert_allclose(enumerate_joint(imap), enumerate_joint(expected), atol=1e-12)


def test_a_counter_example_gives_the_two_probabilities():
    graph = sketch("X1 -> Y -> X2")
    assert str(pgm.check_imap(graph, example("or-gate"))) == (
        "The graph implies X2 ⊥ X1 | Y, but P(X2 = 1 | Y = 1) = 0.6667, while P(X2 = 1 | Y = 1, X1 = 0) = 1."
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("John", "John"), "both X and Y"),
        (("John", "Mary", ["Mary"]), "both Y and Z"),
        (("Jon", "Mary"), "“John”"),
        (([], "Mary"), "at least one"),
    ],
)
def test_bad_questions_name_the_cause(arguments, message):
    with pytest.raises(pgm.PGMError, match=message):
        pgm.d_separated(example("burglary"), *arguments)
