"""The impact and the conflict of findings, against enumeration."""

import math

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.engine.matters.conflict import finding_conflicts
from pgmstudio.engine.matters.findings import finding_impacts
from pgmstudio.model.variable import Variable
from tests.job_data import DECLINE, decline_model
from tests.support import enumerate_joint, margin, random_evidence, random_model


def posed(seed):
    model, rng = random_model(seed, nodes=5, zeros=0), np.random.default_rng(seed)
    return model, {name: each for name, each in random_evidence(model, rng, 5).items() if name != "v2"}


@pytest.mark.parametrize("seed", range(12))
def test_impacts_equal_enumeration(seed):
    model, evidence = posed(seed)

    def belief(names):
        return margin(model, enumerate_joint(model, {name: evidence[name] for name in names}), "v2")

    found = finding_impacts(model, "v2", evidence)
    assert (found.prior, found.posterior) == (pytest.approx(belief([])), pytest.approx(belief(evidence)))
    assert {row.node for row in found.rows} == evidence.keys()
    for row in found.rows:
        assert row.without == pytest.approx(belief(evidence.keys() - {row.node}))
        assert row.alone == pytest.approx(belief([row.node]))
        assert row.shift == pytest.approx(abs(row.without - found.posterior).sum() / 2, abs=1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_conflicts_equal_enumeration_under_the_interventions(seed):
    model, evidence = posed(seed)
    forced = {name for name, each in evidence.items() if isinstance(each, pgm.Intervention)}
    seen = evidence.keys() - forced

    def chance(names):
        return enumerate_joint(model, {name: evidence[name] for name in {*names, *forced}}).sum()

    found = finding_conflicts(model, evidence)
    assert found.bits == pytest.approx(math.log2(math.prod(chance([n]) for n in seen) / chance(seen)), abs=1e-9)
    assert {row.node for row in found.rows} == seen
    for row in found.rows:
        own, among = chance([row.node]), chance(seen) / chance(seen - {row.node})
        assert row.bits == pytest.approx(math.log2(own / among), abs=1e-9)
        is_event = not isinstance(evidence[row.node], pgm.Likelihood)
        assert (row.prior, row.given_others) == (pytest.approx((own, among)) if is_event else (None, None))


def test_a_fixed_probability_is_fitted_anew_and_has_no_conflict():
    evidence = {"Drought": pgm.FixedProbability(0.8, 0.2), "Survey": "positive"}
    found = finding_impacts(decline_model(), DECLINE, evidence)
    rows = {row.node: row for row in found.rows}
    assert [rows["Survey"].without[0], rows["Drought"].without[0]] == pytest.approx([0.608752, 0.840690], abs=1e-6)
    assert found.sentence(rows["Survey"]).endswith("Alone, it raises that from 38.3% to 84.1%.")
    assert "leaves out Drought" in str(finding_conflicts(decline_model(), evidence))


def test_a_finding_that_only_an_intervention_allows_says_so():
    model = pgm.Model().add("A", table=[1, 0]).add("B", parents=["A"], table=np.eye(2))
    model = model.add("T", parents=["B"], table=[[0.9, 0.1], [0.2, 0.8]])
    seen, forced = finding_impacts(model, "T", {"B": "no"}, do={"A": "no"}).rows
    assert (seen.node, seen.shift, seen.alone, forced.shift) == ("B", 0, None, None)
    assert forced.reason.startswith("Without it: The evidence is impossible")


def test_a_chosen_option_holds_throughout():
    model = pgm.Model().with_variables(Variable("D", role="decision")).add("A")
    model = model.add("T", parents=["D", "A"], table=[[0.9, 0.1], [0.7, 0.3], [0.2, 0.8], [0, 1]])
    found = finding_impacts(model, "T", {"D": "yes", "A": "no"})
    assert str(found).splitlines()[1:] == ["A = no lowers P(T = yes) from 80.0% to 70.0%."]


def test_a_continuous_target_moves_in_its_mean_and_values_conflict_by_their_density():
    model = pgm.Model().add("X", distribution=pgm.gaussian(0, variance=1))
    for name in "YZ":
        model = model.add(name, parents=["X"], distribution=pgm.gaussian(0, [1], variance=1))
    found = finding_impacts(model, "X", {"Y": 4.0, "Z": -1.0})
    assert [(row.without[0], row.alone[0], row.shift) for row in found.rows] == pytest.approx(
        np.array([(-0.5, 2, 1.5), (2, -0.5, 1)])
    )
    apart, together = -17 / 4 - math.log(2), -(32 + 2 + 8) / 6 - math.log(3) / 2
    assert finding_conflicts(model, {"Y": 4.0, "Z": -1.0}).bits == pytest.approx((apart - together) / math.log(2))


def test_a_conflict_names_the_opponent_and_a_rare_case_that_explains_it():
    model = pgm.Model().add("Disease", ["a", "b", "rare"], table=[0.4995, 0.4995, 0.001]).add("Other")
    for name, chances in (("Rash", [0.9, 0.01, 0.9]), ("Cough", [0.01, 0.9, 0.9])):
        model = model.add(name, parents=["Disease"], table=[[p, 1 - p] for p in chances])
    found = finding_conflicts(model, dict.fromkeys(["Rash", "Cough", "Other"], "yes"))
    assert (found.verdict, found.rare_case[:2]) == ("The findings conflict.", ("Disease", "rare"))
    assert {row.node: (row.verdict, row.opponent) for row in found.rows} == {
        "Rash": ("conflicts", "Cough = yes"),
        "Cough": ("conflicts", "Rash = yes"),
        "Other": ("unrelated", ""),
    }
    assert finding_conflicts(model, {"Rash": "yes", "Cough": "no"}).verdict == "The findings do not conflict."
