"""Small inputs of the kinds on which inference engines go wrong."""

import math

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete
from pgmstudio.model.variable import Link, Variable
from tests.support import assert_matches_enumeration, example


def naive_bayes(chances):
    model = pgm.Model().add("class", ["first", "second"], table=[0.5, 0.5])
    for number, (first, second) in enumerate(chances):
        model = model.add(f"c{number}", parents=["class"], table=[[first, 1 - first], [second, 1 - second]])
    return model, {f"c{number}": "yes" for number in range(len(chances))}


def test_impossible_evidence_names_the_conflict_and_nothing_else():
    model = pgm.Model().add("A").add("B").add("D").add("C", parents=["A", "B"], table=[[1, 0]] * 3 + [[0, 1]])
    with pytest.raises(pgm.ImpossibleEvidence) as caught:
        pgm.infer(model, {"A": "no", "D": "yes", "B": "no", "C": "yes"}, targets=["D"])
    assert set(caught.value.nodes) == {"A", "B", "C"}
    assert "A = no, B = no and C = yes" in str(caught.value)


def test_underflow():
    posterior = pgm.infer(*naive_bayes([(0.01, 0.02)] * 201 + [(0.02, 0.01)] * 200))
    assert posterior["class"]["second"] == pytest.approx(2 / 3, abs=1e-10)
    assert posterior.log_evidence / math.log(10) == pytest.approx(-741.618, abs=5e-4)


@pytest.mark.parametrize("seed", [None, 1])
def test_underflow_inside_one_table(seed):
    chances = [(0.999, 0.001)] * 400 + [(0.001, 0.999)] * 401
    if seed:
        np.random.default_rng(seed).shuffle(chances)
    assert pgm.infer(*naive_bayes(chances))["class"]["second"] == pytest.approx(0.999, abs=1e-9)


def test_underflow_inside_a_matrix_product():
    """Two copies of a 60-state variable, each with evidence that is 1e-400 against the other's favourite."""
    model = pgm.Model().add("A", range(60)).add("B", range(60), parents=["A"], table=np.eye(60))
    evidence = {}
    for parent, favourite in (("A", 0), ("B", 1)):
        chances = np.where(np.arange(60) == favourite, 1, 1e-100)
        for number in range(4):
            model = model.add(f"{parent}{number}", parents=[parent], table=np.stack([chances, 1 - chances], axis=1))
            evidence[f"{parent}{number}"] = "yes"
    posterior = pgm.infer(model, evidence)
    np.testing.assert_allclose(posterior["A"].probabilities[:2], 0.5)
    assert posterior["A"]["2"] > 0
    assert posterior.log_evidence == pytest.approx(math.log(2 / 60) - 400 * math.log(10))


def test_likelihoods_of_any_scale():
    model = pgm.Model().add("A").add("B", parents=["A"], table=[[1, 0], [0, 1]])
    posterior = pgm.infer(model, {"A": pgm.Likelihood([1e300, 1e-300]), "B": pgm.Likelihood([1e-300, 3e300])})
    assert posterior["A"]["no"] == pytest.approx(0.75)
    assert posterior.log_evidence == pytest.approx(math.log(2))


def test_equal_factors_are_not_merged():
    assert pgm.infer(*naive_bayes([(0.9, 0.1)] * 2))["class"]["first"] == pytest.approx(0.987805, abs=1e-6)


def test_a_diamond():
    model, evidence = example("sprinkler"), {"Wet grass": "yes"}
    assert_matches_enumeration(model, evidence, pgm.infer(model, evidence))


def test_a_pedigree_with_related_parents():
    passes = [np.array([1, 0]), np.array([0.5, 0.5]), np.array([0, 1])]
    mendel = [np.convolve(a, b) for a in passes for b in passes]
    model = pgm.Model().add("a", range(3), table=[0.81, 0.18, 0.01]).add("b", range(3), table=[0.81, 0.18, 0.01])
    for child, parents in {"c": "ab", "d": "ab", "e": "cd", "f": "ec"}.items():
        model = model.add(child, range(3), parents=list(parents), table=mendel)
    assert_matches_enumeration(model, {"f": "2"}, pgm.infer(model, {"f": "2"}))


def test_a_chain_of_5000():
    step = Table([[0.9999, 0.0001], [0.0001, 0.9999]])
    chain = [Variable(f"x{n}", Discrete(), (Link(f"x{n - 1}"),), step) for n in range(1, 5000)]
    model = pgm.Model.of([Variable("x0", distribution=Table([[0.5, 0.5]])), *chain])
    posterior = pgm.infer(model, {"x4999": "yes"})
    for n in (0, 2500, 4998):
        assert posterior[f"x{n}"]["yes"] == pytest.approx(0.5 + 0.5 * 0.9998 ** (4999 - n))


def test_a_hub_with_300_children():
    model, _ = naive_bayes([(0.9, 0.2)] * 300)
    assert pgm.infer(model, {"c0": "yes"})["c299"]["yes"] == pytest.approx((0.81 + 0.04) / 1.1)


def test_80_one_state_parents_and_unconnected_parts():
    model = pgm.Model().add("alone", table=[0.1, 0.9])
    for number in range(80):
        model = model.add(f"p{number}", ["only"])
    model = model.add("child", parents=[f"p{number}" for number in range(80)], table=[0.3, 0.7])
    model = pgm.edits.reorder_parents(model, "child", model.variables["child"].parents[::-1])
    posterior = pgm.infer(model, {"p3": "only"})
    assert [posterior["child"]["yes"], posterior["alone"]["yes"], posterior["p7"]["only"]] == pytest.approx(
        [0.3, 0.1, 1]
    )


def test_models_with_nothing_to_compute():
    assert len(pgm.infer(pgm.Model())) == 0
    assert pgm.infer(pgm.Model().add("A", ["only"]))["A"]["only"] == 1


@pytest.mark.parametrize("state", ["0", 0, np.int64(0)])
def test_names_are_not_taken_for_positions(state):
    assert pgm.infer(pgm.Model().add("A", ["1", "0"]), {"A": state})["A"].probabilities.tolist() == [0, 1]


def test_parent_order_is_the_declared_one():
    rows = [[0.1, 0.9], [0.2, 0.8], [0.3, 0.7], [0.4, 0.6]]
    model = pgm.Model().add("A", [0, 1]).add("B", [0, 1]).add("C", parents=["B", "A"], table=rows)
    assert pgm.infer(model, {"A": 0, "B": 1})["C"]["yes"] == pytest.approx(0.3)


def test_an_observed_target_is_zero_off_its_state():
    table = pgm.joint(example("burglary"), ["Alarm", "John"], {"Alarm": "no"})
    np.testing.assert_allclose(table.values, [[0, 0], [0.05, 0.95]])


def test_an_irrelevant_likelihood_changes_nothing():
    posterior = pgm.infer(example("burglary"), {"Burglary": pgm.Likelihood([0.9, 0.1])}, targets=["Earthquake"])
    assert posterior["Earthquake"]["yes"] == pytest.approx(0.002)


def test_intervention_with_evidence():
    model = example("sprinkler")
    assert pgm.infer(model, {"Rain": "no"}, do={"Sprinkler": "on"})["Wet grass"]["yes"] == pytest.approx(0.9)
    assert pgm.infer(model, do={"Sprinkler": "on", "Rain": "yes"})["Wet grass"]["yes"] == pytest.approx(0.99)


@pytest.mark.parametrize("repeats", [{}, {"in_time": True}, {"plates": ["N"]}])
def test_a_value_is_refused_where_rounding_would_decide(repeats):
    model = pgm.edits.add_plate(pgm.Model(), "N", size=1).add("Sick", table=[0.5, 0.5], **repeats)
    model = model.add("Heat", parents=["Sick"], distribution=pgm.gaussian([39, 37], sd=1), **repeats)
    assert pgm.infer(model, {"Heat": [1e6] if repeats else 1e6})["Sick"].probabilities.flat[0] == 1
    with pytest.raises(pgm.InvalidQuery, match="Heat is too far"):
        pgm.infer(model, {"Heat": [1e18] if repeats else 1e18})
