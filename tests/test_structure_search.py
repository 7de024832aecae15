"""The searches, against enumeration and a d-separation oracle."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.learning.dataset import Dataset
from pgmstudio.learning.structure.outcome import Outcome
from pgmstudio.learning.structure.patterns import Pattern, arrows_of
from pgmstudio.learning.structure.pc import PC
from pgmstudio.learning.structure.rules import Rules
from pgmstudio.learning.structure.sample import Sample
from pgmstudio.learning.structure.scores import Scores
from pgmstudio.learning.structure.search import learn_arrows
from pgmstudio.learning.structure.trees import best_arborescence
from pgmstudio.model.edits.learning import with_learning
from pgmstudio.model.learning import Search
from tests.structure_models import all_graphs, random_arrows, random_data, sketch

METHODS = ("hill-climbing", "pc", "chow-liu", "naive-bayes", "tan")


def graph_of(model):
    return [frozenset("ABCDEFGHIJ".index(parent) for parent in each.parents) for each in model.variables.values()]


def signature(graph):
    """Links and colliders, which decide equivalence (Verma and Pearl)."""
    links = frozenset(map(frozenset, arrows_of(graph)))
    pairs = ((frozenset(pair), child) for child, parents in enumerate(graph) for pair in combinations(parents, 2))
    return links, frozenset(each for each in pairs if each[0] not in links)


@pytest.mark.parametrize("sizes", [(2, 3, 2, 3), (0, 0, 0, 0), (2, 0, 3, 0)])
@pytest.mark.parametrize(("method", "most"), [("hill-climbing", 3), ("chow-liu", 1)])
def test_the_best_of_all_graphs_is_found(sizes, method, most):
    for seed in range(4):
        model, dataset = random_data(seed, sizes)
        forbidden = [(0, 1), (2, 3)] * (seed % 2)
        model = with_learning(model, forbidden=(("A", "B"), ("C", "D")) * (seed % 2))
        settings = Search(method, score="bdeu" if seed == 2 else "bic")
        scores = Scores(Sample.of(model, dataset), settings)
        best = max(
            sum(map(scores.family, range(4), graph))
            for graph in all_graphs(4)
            if max(map(len, graph)) <= most
            and not any((p, c) in forbidden or (sizes[c] and not sizes[p]) for p, c in arrows_of(graph))
        )
        found = graph_of(learn_arrows(model, dataset, settings))
        assert sum(map(scores.family, range(4), found)) == pytest.approx(best, abs=1e-3)


def test_the_heaviest_tree_agrees_with_networkx():
    for seed in range(20):
        gains = np.random.default_rng(seed).random((8, 8))
        gains = gains + 2 * gains.T * (seed % 2)
        np.fill_diagonal(gains, -np.inf)
        arrows = [(p, c, {"weight": gains[c, p]}) for c, p in product(range(7), range(8)) if c != p]
        best = nx.maximum_spanning_arborescence(nx.DiGraph(arrows))
        assert set(zip(best_arborescence(gains).tolist(), range(7), strict=True)) == set(best.edges)


def test_directed_are_the_arrows_that_all_equivalent_graphs_share():
    classes = {}
    for graph in all_graphs(4):
        classes.setdefault(signature(graph), []).append(graph)
    assert len(classes) == 185
    for members in classes.values():
        arrows = arrows_of(members[0])
        for known in (set(each) for size in range(3) for each in combinations(arrows, size)):
            rivals = [set(arrows_of(each)) for each in members if known <= set(arrows_of(each))]
            pattern = Pattern.of(members[0], lambda *arrow, known=known: arrow in known)
            assert set(arrows_of(pattern.parents)) == set.intersection(*rivals)
            assert set(arrows_of(pattern.extension())) in rivals


def test_pc_with_an_oracle_finds_the_equivalence_class():
    model, dataset = random_data(0, [2] * 7, 10)
    rules = Rules(model, Sample.of(model, dataset), Search("pc"))
    for seed in range(25):
        truth = nx.DiGraph(random_arrows(np.random.default_rng(seed), range(7), 0.35))
        truth.add_nodes_from(range(7))

        def oracle(x, y, given, truth=truth):
            return Outcome("G", 1, p=float(nx.is_d_separator(truth, x, y, set(given))))

        pc = PC(oracle, rules, 0.05)
        graph, pattern = pc.run(lambda _: None), pc.borne_out(lambda _: None)
        expected = [frozenset(truth.pred[node]) for node in range(7)]
        assert signature(graph) == signature(expected)
        assert pattern.parents == Pattern.of(expected).parents


def test_colliders_that_disagree_settle_nothing():
    """A hidden cause of 1 and 2 makes each look like a collider."""
    model, dataset = random_data(0, [2] * 4, 10)
    truth = nx.DiGraph([(0, 1), ("hidden", 1), ("hidden", 2), (3, 2)])

    def oracle(x, y, given):
        return Outcome("G", 1, p=float(nx.is_d_separator(truth, x, y, set(given))))

    pc = PC(oracle, Rules(model, Sample.of(model, dataset), Search("pc")), 0.05)
    assert len(arrows_of(pc.run(lambda _: None))) == 3
    assert not arrows_of(pc.borne_out(lambda _: None).parents)


def test_pc_gives_a_dag_when_tests_conflict():
    model, dataset = random_data(0, [2] * 7, 10)
    model = with_learning(model, forbidden=(("A", "B"), ("B", "C"), ("C", "A")))
    rules = Rules(model, Sample.of(model, dataset), Search("pc"))
    for seed in range(20):
        random = np.random.default_rng(seed)
        graph = PC(lambda *_, random=random: Outcome("G", 1, p=random.random()), rules, 0.95).run(lambda _: None)
        assert nx.is_directed_acyclic_graph(nx.DiGraph(arrows := arrows_of(graph)))
        assert arrows and not {(0, 1), (1, 2), (2, 0)} & set(arrows)


@pytest.mark.parametrize("method", METHODS)
def test_constraints_are_honoured(method):
    for seed in range(4):
        model, dataset = random_data(seed, (2, 3, 2, 2, 0, 0, 0), 300, 0.1 * (seed % 2), seed > 1)
        rules = {"required": (("C", "E"),), "forbidden": (("B", "C"), ("F", "G")), "tiers": {"B": 1, "D": 2, "G": 1}}
        model = with_learning(model, **rules, roots=("A",), leaves=("E",))
        learnt = learn_arrows(model, dataset, Search(method, max_parents=2, restarts=2, target="A"))
        pgm.Model.of(learnt.variables.values())  # which refuses a cycle
        assert ("C", "E") in learnt.arrows and len(learnt.arrows) > 2
        assert not any(
            model.learning.ban(*arrow) or (arrow[0] in "EFG" and arrow[1] in "ABCD") for arrow in learnt.arrows
        )
        assert max(len(each.parents) for each in learnt.variables.values()) <= 2
        assert {(each.parent, each.child) for each in learnt.learning.found} == set(learnt.arrows)


@pytest.mark.parametrize("method", ["hill-climbing", "pc", "tan"])
@pytest.mark.parametrize("sizes", [(2, 3, 2, 2), (2, 0, 0, 3)])
def test_the_order_of_rows_and_columns_does_not_matter(method, sizes):
    model, dataset = random_data(3, sizes, 150, 0.1)
    settings, shares = Search(method, restarts=1, resamples=4, target="A"), []
    first = learn_arrows(model, dataset, settings, shares.append)
    shuffled = dataset.taken(np.random.default_rng(0).permutation(150))
    second = learn_arrows(pgm.Model.of(reversed(list(model.variables.values()))), shuffled, settings)
    assert first.learning.found == second.learning.found != ()
    assert shares == sorted(shares) and shares[-1] == 1


def test_weights_count_as_repeated_rows():
    model, dataset = random_data(2, (2, 3, 0, 0, 2), 300, 0.05, weighted=True)
    repeats = dataset.taken(np.repeat(np.arange(300), dataset.weights.astype(int)))
    plain = Dataset(repeats.values, np.ones(len(repeats)))
    for settings in (Search(restarts=1), Search("pc")):
        assert (
            learn_arrows(model, dataset, settings).learning.found == learn_arrows(model, plain, settings).learning.found
        )


def test_a_column_of_mostly_blanks_attracts_no_arrows():
    for seed in range(5):
        model, dataset = random_data(seed, (2, 2, 3), 2000)
        random = np.random.default_rng(seed)
        noise = np.where(random.random(2000) < 0.97, -1, random.integers(3, size=2000))
        learnt = learn_arrows(model, Dataset({**dataset.values, "C": noise}, dataset.weights), Search())
        assert not any("C" in arrow for arrow in learnt.arrows)


def test_comparison():
    old = sketch("ABCDE", [("A", "B"), ("B", "C"), ("C", "D")])
    changes = pgm.compare_structures(old, sketch("ABCDF", [("A", "B"), ("C", "B"), ("A", "D")]))
    assert (changes.shared, changes.reversed) == ((("A", "B"),), (("C", "B"),))
    assert (changes.added, changes.removed) == ((("A", "D"),), (("C", "D"),))
    assert (changes.skeleton_distance, changes.distance, changes.class_distance) == (2, 3, 4)
    assert (changes.only_first, changes.only_second, changes.is_equivalent) == (("E",), ("F",), False)


@pytest.mark.parametrize("blank", [0, 0.2])
def test_just_equivalent_graphs_score_alike(blank):
    _, dataset = random_data(1, (2, 2, 2), 300, blank)
    models = [sketch("ABC", [("ABC"[p], "ABC"[c]) for p, c in arrows_of(graph)]) for graph in all_graphs(3)]
    for other in models:
        result = pgm.compare_structures(models[4], other, dataset)
        assert result.is_equivalent == (signature(graph_of(models[4])) == signature(graph_of(other)))
        assert result.is_equivalent == (abs(result.scores[0] - result.scores[1]) < 1e-4)
