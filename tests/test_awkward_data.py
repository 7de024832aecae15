"""Data that would mislead a plain fit or its score: heaps of one value, unseen rows, currencies, lost columns."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats.data import read_table, table_from_text
from pgmstudio.model.errors import LossWarning, PGMError
from pgmstudio.model.variable import Variable


@pytest.fixture
def loans():
    random = np.random.default_rng(0)
    is_bad = random.random(400) < 0.4
    late = np.where(is_bad & (random.random(400) < 0.5), random.exponential(9, 400).round(1), 0)
    income = random.normal(np.where(is_bad, 35, 55), 8).round(1)
    return pd.DataFrame({"y": np.where(is_bad, "bad", "good"), "income": income, "late": late})


def fitted_x(data, parents):
    model = pgm.from_columns(data, bins={"x": "number"})
    for parent in parents:
        model = pgm.edits.add_arrow(model, parent, "x")
    return pgm.fit_report(model, data)


def test_a_heap_of_one_value_is_binned_unless_a_number_is_asked_for(loans):
    assert f"{(loans.late == 0).sum()} of its 400 values are 0" in str(pgm.describe_data(loans)["late"])
    model = pgm.learn(loans)
    assert model.variables["late"].states and not model.variables["income"].states
    assert pgm.predict(model, {"income": [20], "late": [0]}, "y")["P(y=bad)"][0] > 0.95
    assert pgm.validate(model, loans, "y").measures["log loss"].value < 0.3
    for bins in ("number", {"late": "number"}):
        assert not pgm.learn(loans, bins=bins).variables["late"].states
    assert len(pgm.learn(loans, bins=2).variables["late"].states) == 2


def test_a_coarsely_rounded_bell_stays_a_number():
    values = np.random.default_rng(0).normal(0, 1, 5000).round() / 2
    assert pgm.describe_data({"x": values})["x"].kind == "number"


def test_a_constant_row_borrows_its_variance(loans):
    report = fitted_x(loans.rename(columns={"late": "x"}), ["y"])
    found = report.model.variables["x"].distribution
    assert found.covariances.ravel() == pytest.approx([loans.late[loans.y == "bad"].var(ddof=0)] * 2)
    assert found.invented.tolist() == [False, True] and "never varies in 1 row" in " ".join(report.notes)


def test_an_exact_line_stays_exact_beside_a_noisy_one(loans):
    data = loans.assign(x=2 * loans.income + loans.late)
    found = fitted_x(data, ["y", "income"]).model.variables["x"].distribution
    assert found.coefficients[1, 0] == pytest.approx([0, 2], abs=1e-9) and found.covariances[1, 0, 0] < 1e-12


def test_a_row_without_data_takes_pooled_numbers_unless_it_was_typed():
    x = np.random.default_rng(0).normal(60_000, 5000, 30)
    data = {"g": ["N", "N", "W"] * 10, "y": ["a", "b", "b"] * 10, "x": x}
    model = fitted_x(data, ["g", "y"]).model
    found = model.variables["x"].distribution
    assert found.rows[2] == pytest.approx([x.mean(), x.var()]) and found.counts[2] == 0 and found.invented[2]
    typed = pgm.from_columns(data, ["g", "y"]).add("x", parents=["g", "y"], distribution=pgm.gaussian([5] * 4, sd=2))
    found = pgm.fit(typed, data).variables["x"].distribution
    assert (found.coefficients[2, 0, 0], found.covariances[2, 0, 0]) == pytest.approx((5, 4))


def test_validation_tells_of_kept_arrows_lost_weights_and_a_better_baseline(loans):
    model = pgm.edits.add_arrow(pgm.from_columns(loans.assign(w=2), ["y", "income"], weights="w"), "y", "income")
    notes = " ".join(pgm.validate(model, loans, "y").notes)
    assert "too good" in notes and "“w” of weights" in notes and "worse" not in notes
    assert "too good" not in " ".join(pgm.validate(model, loans, "y", relearn=True).notes)
    result = pgm.validate(pgm.fit(model, loans), loans.assign(income=90 - loans.income), "y", folds=0)
    assert "log loss" in result.notes[0] and "worse than the baseline" in result.notes[0]


def test_predict_warns_of_a_renamed_column(loans):
    model = pgm.learn(loans)
    with pytest.warns(LossWarning, match="for income.*“salary”"):
        pgm.predict(model, loans.rename(columns={"income": "salary"}), "y")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pgm.predict(model, loans.drop(columns="income"), "y")
        pgm.predict(model, loans.assign(note="x"), "y")


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["$1,053.88", "-$5", "$-2.5", "7"], [1053.88, -5, -2.5, 7]),
        (["20 €", "1.200,50\u00a0€", "-3€"], [20, 1200.5, -3]),
    ],
)
def test_amounts_in_one_currency_are_numbers(texts, numbers):
    assert table_from_text("\n".join(["a\tb", *(f"{t}\tx" for t in texts)])).columns["a"].numbers().tolist() == numbers


def test_a_long_column_of_prices(tmp_path):
    prices = np.random.default_rng(0).uniform(1, 3000, 40_000).round(2)
    pd.DataFrame({"a": [f"${p:,.2f}" for p in prices], "b": prices}).to_csv(tmp_path / "a.csv", index=False)
    table = read_table(tmp_path / "a.csv")
    assert (table.columns["a"].numbers() == prices).all() and pgm.describe_data(table)["a"].kind == "number"


def test_currencies_are_not_mixed():
    table = read_table({"a": ["$5", "€5"] * 3})
    assert pgm.describe_data(table)["a"].states == ("$5", "€5")
    for part in (table, table.taken(slice(1))):
        with pytest.raises(PGMError, match="several currencies"):
            part.columns["a"].numbers()
    variable = Variable("a", pgm.from_columns({"a": ["$5", "free"]}).variables["a"].domain)
    assert list(read_table({"a": ["$5", "€5"]}).columns["a"].try_positions(variable).faults) == [1]
    assert not read_table({"a": ["$5%", "$5$", "$"]}).columns["a"].is_numeric


def test_every_command_takes_a_sheet_and_a_decimal_mark(loans, tmp_path, capsys):
    data, model = str(tmp_path / "d.csv"), str(tmp_path / "m.pgms")
    loans.assign(income=[f"{n:.3f}".replace(".", ",") for n in loans.income], late=(loans.late * 9).round()).to_csv(
        data, sep=";", index=False, float_format="%d"
    )
    commands = ["learn", data, "-o", model], ["check", model, data], ["predict", model, data, "-t", "y"]
    for command in (*commands, ["validate", model, data, "-t", "y", "--json"]):
        assert main([*command, "--sheet", "Two"]) != 0 and "has no sheets" in capsys.readouterr().err
        assert main([*command, "--decimal", ","]) == 0
        out, err = capsys.readouterr()
        assert ("Binned" in err) == (command[0] == "learn") and "ambiguous" not in out + err
    assert json.loads(out)["scored"] == 400
