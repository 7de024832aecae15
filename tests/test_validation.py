"""Cross-validation, and its measures."""

import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats.data import read_table
from pgmstudio.learning import metrics
from pgmstudio.learning.folds import Trainer, held_out
from pgmstudio.learning.parameters.fitting import fit
from pgmstudio.learning.structure.search import learn


@pytest.fixture
def model():
    model = pgm.Model().add("Sick", table=[0.3, 0.7]).add("Test", parents="Sick", table=[[0.9, 0.1], [0.2, 0.8]])
    return model.add("Heat", parents="Sick", distribution=pgm.gaussian([39, 37], sd=1))


def values(result):
    return [measure.value for measure in result.measures.values()]


def test_a_model_as_it_stands_gets_the_measures_worked_by_hand(model):
    data = {"Sick": ["yes", "no", "yes", "no", None, "no"], "Test": ["yes", "yes", "no", "no", "no", "?!"]}
    result = pgm.validate(model, data | {"NumCases": [4, 1, 2, 3, 1, 1]}, "Sick", folds=0)
    a, b = 27 / 41, 3 / 59
    loss = -(4 * math.log(a) + math.log(1 - a) + 2 * math.log(b) + 3 * math.log(1 - b)) / 10
    assert values(result) == pytest.approx([0.7, loss, (4 * (1 - a) ** 2 + a**2 + 2 * (1 - b) ** 2 + 3 * b**2) / 5])
    assert result.measures["accuracy"].baseline == pytest.approx(0.6)
    assert result.confusion.tolist() == [[4, 2], [1, 3]]
    assert result.roc["yes"].area == pytest.approx((4 * 3 + (4 * 1 + 2 * 3) / 2) / 24)
    np.testing.assert_allclose(result.calibration["yes"], [[b, a], [0.4, 0.8], [5, 5]])
    assert (result.rows, result.scored, result.blank, result.unscored) == (6, 4, 1, 1)
    assert "1 row had no value of Sick" in str(result) and "?!" in str(pickle.loads(pickle.dumps(result)))


def test_the_area_is_the_chance_of_ranking_a_pair_rightly_and_thinning_keeps_the_curve():
    rng = np.random.default_rng(0)
    scores, weights = rng.random(1500).round(3), rng.random(1500)
    is_true = rng.random(1500) < scores
    with np.errstate(divide="ignore"):
        curve = metrics.roc_curve(np.log(scores), is_true, weights)
    wins = (np.sign(scores[is_true, None] - scores[~is_true]) + 1) / 2
    assert curve.area == pytest.approx(np.average(wins, weights=np.outer(weights[is_true], weights[~is_true])))
    assert len(curve.true_positive_rate) <= 300
    assert np.trapezoid(curve.true_positive_rate, curve.false_positive_rate) == pytest.approx(curve.area, abs=1e-3)


@pytest.mark.parametrize("weights", [np.ones(53), np.arange(53) % 7 * 1.0, np.linspace(0.1, 2, 53)])
def test_folds_share_out_each_stratum(weights):
    strata = np.arange(53) % 3 // 2
    folds = np.array(list(held_out(strata, weights, 5, 0)))
    np.testing.assert_allclose(folds.sum(axis=0), weights)
    cases = folds > 0 if (weights % 1).any() else folds
    for stratum in (strata == 0, strata == 1, strata >= 0):
        assert np.ptp(cases[:, stratum].sum(axis=1)) <= 1
    assert (folds == list(held_out(strata, weights, 5, 0))).all()
    assert (folds != list(held_out(strata, weights, 5, 1))).any()


def test_leaving_one_out_equals_counting_by_hand():
    model, counts = pgm.Model().add("A").add("B", parents="A"), np.array([[3, 1], [2, 4]])
    data = {"A": ["yes", "yes", "no", "no"], "B": ["yes", "no", "yes", "no"], "NumCases": counts.ravel()}
    own = (counts - 1 + 0.25) / (counts.sum(axis=1, keepdims=True) - 1 + 0.5)
    measure = pgm.validate(model, data, "B", folds=10).measures["log loss"]
    assert measure.value == pytest.approx(-(counts * np.log(own)).sum() / 10)
    assert measure.baseline == pytest.approx(-math.log(4.5 / 10))


def test_noise_does_not_beat_the_baseline():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(120, 25))).add_prefix("x").assign(y=["a", "b"] * 60)
    bins = dict.fromkeys(data.columns[:-1], pgm.Bins("target", 4, "y"))
    learnt = learn(data, bins=bins, method="tan", target="y")
    assert pgm.validate(learnt, data, "y", folds=0).roc["a"].area > 0.8
    result = pgm.validate(learnt, data, "y", folds=3)
    assert result.relearnt and result.roc["a"].area < 0.62
    assert not result.measures["log loss"].beats_baseline


@pytest.mark.filterwarnings("ignore:The data have no values of Hidden")
def test_nothing_that_was_learnt_before_reaches_a_fold(model):
    """Two models that learnt from different rows must give the very same folds."""
    model = model.add("Rare", list("abc"), parents="Test", table=[[0.5, 0.49, 0.01]] * 2)
    model = model.add("Gate", distribution=pgm.noisy_or({"Test": 0.7}, 0.1))
    model = model.add("Count", distribution=pgm.family("poisson", rate=3))
    data = pgm.sample(model, 150, seed=0).mask(np.random.default_rng(0).random((150, 6)) < 0.1)
    other, results = pgm.sample(model, 80, seed=1).assign(Heat=lambda d: -d.Heat, Test=["yes", "no"] * 40), []
    model = model.add("Hidden", table=[0.4, 0.6])
    model = pgm.edits.add_arrow(model, "Hidden", "Sick")
    for rows in (data, other):
        fitted = fit(model, rows, prior=50, towards="current", iterations=2, restarts=0)
        binned = learn(rows[["Sick", "Test", "Heat"]], bins={"Heat": pgm.Bins("target", 3, "Sick")})
        cases = (fitted, "Sick"), (fitted, "Count"), (binned, "Sick")
        results.append([values(pgm.validate(each, data, target, folds=2)) for each, target in cases])
    assert results[0] == results[1]


def test_arrows_changed_by_hand_are_held_and_a_binned_target_keeps_its_cuts(model):
    data = pgm.sample(model.add("Noise"), 400, seed=0)
    learnt = learn(data, bins={"Heat": 3}, tiers=[["Sick"], ["Test", "Heat", "Noise"]])
    edited = pgm.edits.add_arrow(pgm.edits.remove_arrow(learnt, "Sick", "Test"), "Heat", "Noise")
    trainer = Trainer(edited, "Heat", relearn=True)
    fold = trainer.trained(read_table(data), np.arange(400) % 2 * 1.0, lambda _: None)
    assert ("Heat", "Noise") in fold.arrows and ("Sick", "Test") not in fold.arrows
    assert fold.variables["Heat"].states == learnt.variables["Heat"].states
    assert all(words in " ".join(trainer.notes) for words in ("Heat → Noise", "Sick → Test", "cut points"))
    assert "too good" in str(pgm.validate(learnt, data, "Sick", folds=2, relearn=False))


def test_a_number_gets_errors_densities_and_intervals(model):
    data, shares = pgm.sample(model, 3000, seed=0), []
    result = pgm.validate(model, data, "Heat", progress=shares.append)
    assert values(result) == pytest.approx([1, -math.log(2 * math.pi * math.e) / 2], abs=0.04)
    assert result.measures["RMSE"].baseline == pytest.approx(data.Heat.std(), abs=0.005)
    assert all(measure.beats_baseline and 0 < measure.spread < 0.1 for measure in result.measures.values())
    np.testing.assert_allclose(result.coverage.observed, result.coverage.predicted, atol=0.03)
    assert np.diff(shares).min() > -1e-12 and shares[-1] == pytest.approx(1)


def test_a_fit_without_a_prior_says_what_its_zeros_did():
    data = {"A": ["yes"] * 6 + ["no"] * 6, "B": ["yes"] * 5 + ["no"] * 7, "C": ["yes"] * 11 + ["no"]}
    model = fit(pgm.Model().add("A").add("B", parents="A").add("C"), data, prior=0)
    result = pgm.validate(model, data, "B", folds=12)
    assert (result.scored, result.unscored, result.measures["log loss"].value) == (11, 1, math.inf)
    assert "impossible" in str(result) and "infinite" in str(result)


def test_what_cannot_be_validated_is_refused(model):
    data = {"Sick": ["yes", "no", None], "Test": ["?!", "?!", "no"]}
    for target, settings, words in (
        ("Sick", {"folds": 1}, "2 or more"),
        ("Sick", {"folds": 3}, "2 rows, too few"),
        ("Sick", {"seed": -1}, "seed"),
        ("Sick", {"folds": 0, "relearn": True}, "as it stands"),
        ("Sick", {"folds": 0}, "No row could be scored"),
        ("Heat", {}, "No column matches Heat"),
        (["Sick"], {}, "one node"),
    ):
        with pytest.raises(pgm.PGMError, match=words):
            pgm.validate(model, data, target, **settings)


@pytest.mark.parametrize(("target", "measure", "words"), [("Sick", "log loss", "AUC"), ("Heat", "RMSE", "95%")])
def test_the_command(model, tmp_path, capsys, target, measure, words):
    pgm.save(model, file := tmp_path / "model.pgms")
    pgm.write_samples(model, data := tmp_path / "data.csv", 100, seed=0)
    line = ["validate", str(file), str(data), "-t", target, "--folds", "3", "--seed", "4"]
    assert main(line) == 0 and words in capsys.readouterr().out
    assert main([*line, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["measures"][measure.lower().replace(" ", "_")]
    assert printed["folds"] == list(pgm.validate(model, data, target, 3, 4).measures[measure].folds)


def test_the_confusion_matrix_of_a_target_with_hundreds_of_states():
    rows = {"y": [f"s{at}" for at in range(300)] * 2, "x": ["a", "b"] * 300}
    result = pgm.validate(pgm.from_columns(rows, ["y", "x"]), rows, "y", folds=2)
    assert result.confusion.sum(axis=1).tolist() == [2] * 300
