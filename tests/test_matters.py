"""What to observe next, against enumeration and closed forms."""

import math
import pickle

import numpy as np
import pytest
from scipy import integrate, stats

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine import exact
from pgmstudio.engine.matters.information import mutual_information
from pgmstudio.model.edits.nodes import set_cost
from pgmstudio.model.errors import InvalidModel, InvalidQuery, MissingNumbers
from pgmstudio.model.variable import Variable
from tests.job_data import DECLINE, decline_model
from tests.support import enumerate_joint, margin, random_evidence, random_model


def bits_of(pair):
    return stats.entropy(pair.ravel(), np.outer(pair.sum(axis=1), pair.sum(axis=0)).ravel(), base=2)


def by_node(ranking):
    return {row.node: row.bits for row in ranking}


def test_the_experts_model_is_ranked_from_a_run_for_each_state_of_the_target(monkeypatch):
    runs, shares, marginals = [], [], exact.marginals
    monkeypatch.setattr(exact, "marginals", lambda *given: runs.append(1) or marginals(*given))
    ranking = mutual_information(decline_model(), DECLINE, progress=shares.append)
    assert [row.node for row in ranking] == ["Survey", "Drought", "Predators", "Grazing"]
    assert [round(row.bits, 4) for row in ranking] == [0.4401, 0.1302, 0.0560, 0.0323]
    assert ranking.entropy == pytest.approx(stats.entropy([0.383032, 0.616968], base=2))
    assert ranking[0].share == pytest.approx(ranking[0].bits / ranking.entropy)
    assert (len(runs), shares) == (2, [0.5, 1])
    assert pickle.loads(pickle.dumps(ranking)).entropy == ranking.entropy


@pytest.mark.parametrize("seed", range(40))
def test_information_equals_enumeration_under_every_kind_of_finding(seed):
    model, rng = random_model(seed, nodes=6), np.random.default_rng(seed)
    target, fixed = rng.choice(list(model.variables), 2, replace=seed % 4 == 1).tolist()
    evidence = {name: each for name, each in random_evidence(model, rng).items() if name not in (target, fixed)}
    joint = enumerate_joint(model, evidence)
    if not joint.any():
        with pytest.raises(pgm.ImpossibleEvidence):
            mutual_information(model, target, evidence)
        return
    now = margin(model, joint, fixed)
    if seed % 2 and np.count_nonzero(now) > 1:  # Jeffrey's rule
        wanted = rng.random(len(now)) * (now > 0)
        evidence[fixed] = pgm.FixedProbability(wanted / wanted.sum())
        joint = joint * (wanted / np.where(now > 0, now, 1)).reshape([-1 if n == fixed else 1 for n in model.variables])
    ranking = mutual_information(model, target, evidence, candidates=model.variables)
    expected = {name: bits_of(margin(model, joint, target, name)) for name in model.variables if name != target}
    assert by_node(ranking) == pytest.approx(expected, abs=1e-10)
    assert ranking.entropy == pytest.approx(stats.entropy(margin(model, joint, target), base=2), abs=1e-10)
    assert (np.diff([row.bits for row in ranking]) < 1e-10).all()


def test_a_very_rare_target_keeps_its_digits():
    model = pgm.Model().add("T", table=[1e-20, 1]).add("Copy", parents=["T"], table=np.eye(2))
    model = model.add("Noise", parents=["T"], table=[[0.3, 0.7]] * 2)
    ranking = mutual_information(model, "T")
    assert ranking.entropy == pytest.approx(1e-20 * (math.log2(1e20) + math.log2(math.e)), rel=1e-9, abs=0)
    assert [row.share for row in ranking] == pytest.approx([1, 0])


def test_costs_rank_by_bits_per_cost_and_stay_with_their_nodes(tmp_path):
    model = set_cost(set_cost(decline_model(), "Survey", 100), "Drought", 2)
    pgm.save(edits.rename_node(model, "Survey", "Count"), tmp_path / "a.pgms")
    ranking = mutual_information(pgm.load(tmp_path / "a.pgms"), DECLINE, costs={"Grazing": 0})
    assert [(row.node, row.cost) for row in ranking.by_cost()] == [
        ("Grazing", 0),
        ("Drought", 2),
        ("Count", 100),
        ("Predators", None),
    ]
    assert ranking[0].bits_per_cost == pytest.approx(0.004401, abs=1e-6)
    for bad in (-1, math.nan, math.inf, "3"):
        with pytest.raises(InvalidModel, match="cost of observing Survey"):
            mutual_information(model, DECLINE, costs={"Survey": bad})
    with pytest.raises(pgm.PGMError, match="Did you mean “Survey”"):
        mutual_information(model, DECLINE, costs={"Survy": 1})


def test_what_cannot_be_ranked_is_said_plainly():
    model = decline_model().with_variables(Variable("Fence", role="decision"), Variable("Blank"))
    model = model.add("Sheep", parents=["Fence", "Grazing"], table=[[0.1, 0.9], [0.2, 0.8], [0.9, 0.1], [0.2, 0.8]])
    rows = {row.node: row for row in mutual_information(model, DECLINE)}
    assert (rows["Sheep"].bits, rows["Blank"].bits, "Fence" in rows) == (None, 0, False)
    assert rows["Sheep"].reason == "Fence is a decision, and no option is chosen for it"
    assert by_node(mutual_information(model, DECLINE, {"Fence": "no"}))["Sheep"] > 0
    with pytest.raises(MissingNumbers, match="no option is chosen"):
        mutual_information(model, "Sheep")
    with pytest.raises(InvalidQuery, match="Fence is a decision"):
        mutual_information(model, "Fence")
    with pytest.raises(InvalidQuery, match="Survey is already known"):
        mutual_information(model, "Survey", {"Survey": "positive"})


def test_normal_nodes_have_the_closed_form():
    model = pgm.Model().add("X", distribution=pgm.gaussian(1, variance=4))
    model = model.add("Y", parents=["X"], distribution=pgm.gaussian(0, [0.5], variance=1))
    model = model.add("Z", parents=["X"], distribution=pgm.gaussian(0, [1], variance=2))
    model = model.add("Twice", distribution=pgm.formula("2 * X")).add("Square", distribution=pgm.formula("X * X"))
    ranking = mutual_information(model, "X")
    assert by_node(ranking) == pytest.approx({"Twice": math.inf, "Z": math.log2(3) / 2, "Y": 0.5, "Square": None})
    assert "not jointly normal" in ranking[-1].reason
    assert (ranking.entropy, ranking[1].share) == (None, None)
    assert by_node(mutual_information(model, "X", {"Y": 3.0}))["Z"] == pytest.approx(0.5)


def test_a_normal_mixture_equals_adaptive_integration_in_both_directions():
    laws, prior = [stats.norm(40, 0.5), stats.norm(45, 10)], 0.383032
    model = decline_model().add("Nests", parents=[DECLINE], distribution=pgm.gaussian([40, 45], sd=[0.5, 10]))

    def term(x):
        densities = np.array([law.pdf(x) for law in laws])
        mixed = densities @ [prior, 1 - prior]
        return mixed * stats.entropy(densities * [prior, 1 - prior] / mixed, base=2)

    left = integrate.quad(term, -50, 140, points=[35, 39, 41, 45], limit=200)[0]
    expected = stats.entropy([prior, 1 - prior], base=2) - left
    assert by_node(mutual_information(model, DECLINE))["Nests"] == pytest.approx(expected, abs=1e-8)
    backwards = by_node(mutual_information(model, "Nests"))
    assert backwards[DECLINE] == pytest.approx(expected, abs=1e-8)
    assert 0 < backwards["Drought"] < 0.1302
    seen = {"Nests": 41.0}
    pair = pgm.joint(model, [DECLINE, "Survey"], seen).values
    assert by_node(mutual_information(model, DECLINE, seen))["Survey"] == pytest.approx(bits_of(pair))


def test_a_number_that_states_determine_counts_as_those_states():
    model = decline_model().add("Loss", distribution=pgm.formula("10 * (Survey == 'positive')"))
    found = by_node(mutual_information(model, DECLINE))
    assert found["Loss"] == pytest.approx(found["Survey"])


def test_a_model_in_time_is_asked_about_an_instance():
    model = pgm.Model().add("Rain", parents=["Rain[t-1]"], table=[[0.7, 0.3], [0.3, 0.7]], in_time=True)
    ranking = mutual_information(set_cost(model, "Rain", 2), "Rain[2]", steps=3, costs={"Rain[0]": 5})
    assert [(row.node, row.cost) for row in ranking] == [("Rain[1]", 2), ("Rain[0]", 5)]
    assert ranking[0].bits == pytest.approx(1 - stats.entropy([0.7, 0.3], base=2))
    with pytest.raises(InvalidQuery, match="one of its instances"):
        mutual_information(model, "Rain", steps=3)


def test_normal_vectors_have_the_closed_form():
    weights = np.array([[1.0, 2.0], [0.0, -1.0]])
    model = pgm.Model().add("X", distribution=pgm.gaussian([0, 0], variance=1, length=2))
    model = model.add("Y", parents=["X"], distribution=pgm.gaussian([0, 0], weights, variance=1, length=2))
    expected = math.log2(np.linalg.det(np.eye(2) + weights @ weights.T)) / 2
    assert mutual_information(model, "X")[0].bits == pytest.approx(expected)
