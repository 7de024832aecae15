"""Learning and checking as a user asks for them in Python."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.learning.dataset import encode
from pgmstudio.learning.structure.search import learn_arrows
from pgmstudio.model import limits
from pgmstudio.model.edits.learning import with_learning
from pgmstudio.model.learning import Search
from tests.structure_models import CAUSES, DECLINE, STATINS, ecology_rows, random_data, sketch, statin_rows

TRUE_ARROWS = {*((cause, DECLINE) for cause in CAUSES), (DECLINE, "Survey"), (DECLINE, "Count")}
ROWS = ecology_rows(0, 1500, blank=0)


@pytest.fixture
def statins(tmp_path):
    (tmp_path / "statins.dag").write_text(STATINS)
    return pgm.load(tmp_path / "statins.dag")


@pytest.mark.parametrize(("seed", "bins"), [(0, None), (1, {"Count": 4})])
def test_the_true_arrows_are_found_despite_blanks(seed, bins):
    rows = {"ID": np.arange(20_000), "Site": np.ones(20_000), **ecology_rows(seed)}
    with pytest.warns(pgm.LossWarning, match=r"ID \(ID\) and Site \(constant\)"):
        model = pgm.learn(rows, forbidden=[("Survey", "*")], bins=bins)
    assert set(model.arrows) == TRUE_ARROWS
    assert all(each.is_settled for each in model.learning.found)
    drought = pgm.infer(model)["Drought"].probabilities[model.variables["Drought"].states.index("yes")]
    assert drought == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("method", ["hill-climbing", "pc", "chow-liu"])
def test_only_constraints_settle_a_chain(method):
    def settled(**rules):
        model = pgm.learn(ROWS, columns=["Drought", DECLINE, "Count"], method=method, **rules)
        return [each.is_settled for each in model.learning.found]

    assert settled() == [False, False]
    assert settled(tiers=["Drought", [DECLINE, "Count"]]) == [True, True]


@pytest.mark.parametrize("method", ["hill-climbing", "pc"])
@pytest.mark.parametrize("seed", [0, 2])
def test_a_continuous_cause_does_not_settle_the_wrong_direction(statins, method, seed):
    model = pgm.learn(statin_rows(seed), method=method)
    backwards = [each for each in model.learning.found if (each.child, each.parent) in statins.arrows]
    assert backwards and not any(each.is_settled for each in backwards)


@pytest.mark.parametrize("options", [{"method": "chow-liu"}, {"max_parents": 1}])
def test_a_lack_of_room_for_a_collider_settles_nothing(options):
    columns = ["Drought", "Predators", DECLINE, "Survey"]
    model = pgm.learn(ecology_rows(0, 5000, blank=0), columns=columns, required=[("Drought", DECLINE)], **options)
    settled = {(each.parent, each.child): each.is_settled for each in model.learning.found}
    assert settled == {("Drought", DECLINE): True, (DECLINE, "Predators"): False, (DECLINE, "Survey"): True}


def test_naive_bayes_has_the_textbook_posterior():
    frame = pd.DataFrame(ROWS)[[DECLINE, "Survey", "Damage", "Count"]]
    model = pgm.learn(frame, target=DECLINE, prior=0)
    joint = []
    for state in model.variables[DECLINE].states:
        own = frame[frame[DECLINE] == state]
        mean, sd = own.Count.mean(), own.Count.std(ddof=0)
        density = np.exp(-(((50 - mean) / sd) ** 2) / 2) / sd
        joint.append(len(own) * (own.Survey == "yes").mean() * (own.Damage == "Mild").mean() * density)
    posterior = pgm.infer(model, {"Survey": "yes", "Damage": "Mild", "Count": 50})[DECLINE].probabilities
    assert posterior == pytest.approx(np.array(joint) / sum(joint))


def test_tan_joins_features_that_the_class_does_not_separate():
    model = pgm.learn(ROWS, method="tan", target="Survey", columns=["Survey", DECLINE, "Count", "Damage"])
    assert set(model.arrows) == {("Survey", DECLINE), ("Survey", "Count"), ("Survey", "Damage"), (DECLINE, "Count")}


def test_what_is_locked_hidden_or_unchanged_is_kept():
    model = pgm.Model().add("Drought", table=[0.5, 0.5]).add("Hidden").add("Grazing", parents=["Drought"]).add(DECLINE)
    model = model.add("Survey", parents=["Hidden"]).add("Predators", parents=["Drought"])
    model = with_learning(pgm.edits.place(model, {"Survey": (5.0, 7.0)}), locked=("Grazing",))
    model = replace(model, evidence=model.evidence.updated({"Survey": pgm.Observed("yes")}), notes="Ours")
    learnt = learn_arrows(model, encode(model, ROWS), Search())
    assert all(learnt.variables[name] is model.variables[name] for name in ("Drought", "Hidden", "Grazing"))
    assert ("Hidden", "Survey") in learnt.arrows and ("Drought", "Predators") not in learnt.arrows
    assert (learnt.looks, learnt.evidence, learnt.notes) == (model.looks, model.evidence, "Ours")
    assert not any(each.parent == "Hidden" or each.child == "Grazing" for each in learnt.learning.found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("Survey", "Drought")], "forbidden": [("Survey", "*")]}, "Survey → Drought is required, but"),
        ({"required": [("Survey", "Drought")], "tiers": ["Drought", "Survey"]}, "earlier tier"),
        ({"required": [("Survey", "Drought"), ("Drought", "Survey")]}, "cycle: .*Survey"),
        ({"required": [("Survey", "Count"), ("Drought", "Count")], "max_parents": 1}, "Drought and Survey, but"),
        ({"required": [("Count", "Survey")]}, "Bin Count"),
        ({"required": ("Count", "Survey")}, "list of pairs"),
        ({"forbidden": [("Survy", "Count")]}, "Did you mean “Survey”"),
        ({"tiers": ["Count", "Count"]}, "two tiers"),
        ({"method": "tan"}, "need a class"),
        ({"target": "Count"}, "Count is continuous"),
        ({"method": "k2"}, "hill-climbing, pc"),
        ({"alpha": 2}, "alpha must be between"),
        ({"restart": 2}, "Did you mean “restarts”"),
        ({"model": pgm.Model().add("Survey", in_time=True)}, "without time or plates"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(pgm.PGMError, match=message):
        pgm.learn(ROWS, **options)


def test_a_sketch_is_checked_against_numbers_and_categories(statins):
    check = pickle.loads(pickle.dumps(pgm.check_independences(statins, statin_rows(1, diet_on_ldl=-10))))
    assert {each.statement for each in check.tests} == set(map(str, pgm.independences(statins)))
    broken = {"Diet ⊥ LDL | Statin", "Diet ⊥ LDL | SES", "SES ⊥ LDL | Statin"}  # the last by way of Diet
    assert {each.statement for each in check.contradicted} == broken
    few = pgm.check_independences(statins, {name: each[:9] for name, each in statin_rows(1).items()})
    assert {each.verdict for each in few.tests} == {"too few rows to tell"}


def test_false_alarms_are_at_their_level(statins):
    checks = [pgm.check_independences(statins, statin_rows(seed, 300)) for seed in range(20)]
    assert 0.02 < np.mean([each.p < 0.05 for check in checks for each in check.tests if each.p is not None]) < 0.09
    assert sum(bool(check.contradicted) for check in checks) <= 3


def test_unmeasured_nodes_are_in_no_test(statins):
    rows = {name: column for name, column in statin_rows(0, 200).items() if name != "SES"}
    check = pgm.check_independences(replace(statins, marks=statins.marks.updated({"LDL": "unmeasured"})), rows)
    assert set(check.unmeasured) == {"SES", "LDL"} and "SES" in check.notes[0]
    used = [{each.x, each.y, *each.given} for each in check.tests]
    assert used and not any(each & {"SES", "LDL"} for each in used)
    assert {"Statin", "Diet"} not in [{each.x, each.y} for each in check.tests]


def test_a_large_diagram_is_capped_and_says_so(monkeypatch):
    monkeypatch.setattr(limits, "CHECKED_INDEPENDENCES", 10)
    check = pgm.check_independences(sketch("ABCDEFGH"), random_data(0, [2] * 8)[1])
    assert len(check.tests) == 10 and not check.is_complete and "only 10 pairs" in check.notes[0]
    assert {end for each in check.tests for end in (each.x, each.y)} == set("ABCDEFGH")


def test_missing_values_for_a_given_model_go_by_column_or_node_and_no_other_name():
    noise = np.random.default_rng(0).normal(size=(2, 200))
    rows = pd.DataFrame({"a": np.where(np.arange(200) < 6, -999, noise[0]), "b": noise.sum(axis=0)})
    model = pgm.edits.rename_node(pgm.from_columns(rows), "a", "Age")
    for name in ("a", "Age"):
        assert len(pgm.learn(rows, model, missing={name: -999}).arrows) == 1
        assert pgm.check_independences(model, rows, missing={name: -999}).contradicted
    for option in ("missing", "keep"):
        with pytest.raises(pgm.PGMError, match="no column “aa”"):
            pgm.learn(rows, model, **{option: {"aa": -999}})
    with pytest.raises(pgm.PGMError, match="bins by column"):
        pgm.from_columns(rows, bins=3)


def test_case_counts_may_be_named_as_the_weights_of_a_given_model():
    rows = {"a": ["x", "y"], "NumCases": [30, 10]}
    sketched = pgm.from_columns(rows)
    for model in (pgm.learn(rows, sketched, weights="NumCases", prior=0), pgm.fit(sketched, rows, weights="NumCases")):
        assert pgm.infer(model)["a"].probabilities == pytest.approx([0.75, 0.25])


def test_a_comparison_gives_no_scores_that_ignore_what_was_asked():
    apart = pgm.Model().add("S").add("T")
    joined, rows = pgm.edits.add_arrow(apart, "S", "T"), {"S": ["yes", "no"] * 9, "T": ["yes", "no"] * 9}
    with pytest.raises(pgm.PGMError, match="arrows of S, for want of data"):
        pgm.compare_structures(apart, joined, {"T": rows["T"]})
    implied, bdeu, bic = (
        pgm.compare_structures(apart, joined, rows, **options).scores
        for options in ({"sample_size": 50}, {"sample_size": 50, "score": "bdeu"}, {})
    )
    assert implied == bdeu != bic
