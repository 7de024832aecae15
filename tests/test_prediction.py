"""Scoring tables, in Python and on the command line."""

import csv
import gc
import io
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats import sample_xlsx
from pgmstudio.formats.data import read_table
from pgmstudio.learning import prediction
from tests.support import example

TEXT = (
    "ID;Heat;Sick;Test;Note\n"
    "007;38,5;yes;yes;=1+1\n"
    '008;;maybe;no;"a;b, ""c"""\n'
    "009;37;no;perhaps;高\n"
    "010;3x;no;no;\n"
    "011;36,6;;;-\n"
)


@pytest.fixture
def model():
    model = pgm.Model().add("Sick", table=[0.2, 0.8]).add("Test", parents="Sick", table=[[0.9, 0.1], [0.3, 0.7]])
    return model.add("Heat", parents="Sick", distribution=pgm.gaussian([39, 37], sd=1))


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "cases.csv").write_text(TEXT, encoding="utf-8-sig")
    return path


def test_each_row_gets_probabilities_or_a_reason(model, data):
    found = pgm.predict(model, data, "Sick")
    assert list(found) == ["P(Sick=yes)", "P(Sick=no)", "Sick predicted", "reason"]
    evidence = [{"Heat": 38.5, "Test": "yes"}, {"Test": "no"}, None, None, {"Heat": 36.6}]
    wanted = [pgm.infer(model, each)["Sick"].probabilities if each else [np.nan] * 2 for each in evidence]
    np.testing.assert_allclose(found.iloc[:, :2], wanted)
    assert found["Sick predicted"].tolist() == ["yes", "no", np.nan, np.nan, "no"]
    assert [bool(reason) for reason in found.reason] == [False, False, True, True, False]
    assert "perhaps" in found.reason[2] and "3x" in found.reason[3]


def test_targets_and_saved_evidence_are_no_evidence(model):
    frame = pd.DataFrame({"Sick": ["yes", "no"], "Heat": [45.0, 30.0], "Test": ["yes", None]}, index=["a", "b"])
    found = pgm.predict(pgm.edits.set_finding(model, "Test", "no"), frame, ["Sick", "Heat"])
    assert found.index.tolist() == ["a", "b"]
    np.testing.assert_allclose(found["P(Sick=yes)"], [3 / 7, 0.2])
    np.testing.assert_allclose(found["Heat mean"], [37 + 6 / 7, 37.4])
    assert found["Heat sd"]["b"] == pytest.approx((1 + 4 * 0.16) ** 0.5)


def test_an_impossible_row_says_so_even_far_from_the_target(model):
    model = model.add("A").add("B", parents="A", table=np.eye(2))
    found = pgm.predict(model, {"A": ["yes", "yes"], "B": ["yes", "no"]}, "Sick")
    np.testing.assert_allclose(found["P(Sick=yes)"], [0.2, np.nan])
    assert "impossible" in found.reason[1]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_a_file_is_streamed_with_its_own_columns(model, data, suffix, monkeypatch):
    whole, shares = pgm.predict(model, data, "Sick"), []
    monkeypatch.setattr(prediction, "CHUNK_ROWS", 2)
    scoring = pgm.write_predictions(
        model, data, "Sick", path := data.with_name(f"out.{suffix}"), progress=shares.append
    )
    columns = read_table(path).columns
    assert list(columns) == scoring.titles == ["line", "ID", "Sick", "Note", *whole]
    assert columns["line"].texts() == list("23456")
    assert columns["ID"].texts() == ["007", "008", "009", "010", "011"]
    assert columns["Note"].texts()[1:3] == ['a;b, "c"', "高"]
    assert columns["reason"].texts() == whole.reason.tolist()
    np.testing.assert_allclose(columns["P(Sick=no)"].numbers(), whole["P(Sick=no)"], rtol=1e-14)
    assert suffix == "xlsx" or "'=1+1" in path.read_text("utf-8")
    assert (scoring.rows, scoring.scored, [place for place, _ in scoring.faults]) == (5, 3, ["line 4", "line 5"])
    assert pickle.loads(pickle.dumps(scoring)).preview[0][:4] == [2, "007", "yes", "=1+1"]
    assert shares == sorted(shares) and shares[-1] == 1


def test_many_ids_and_measurements_come_through_unchanged(model, tmp_path):
    rows = [[f"{at:06}", str(10**18 + at), repr(36 + at / 997), "x"] for at in range(3000)]
    (data := tmp_path / "in.csv").write_text("\n".join(map(",".join, [["Key", "Long", "Heat", "reason"], *rows])))
    scoring = pgm.write_predictions(model, data, "Sick", tmp_path / "out.csv", all_columns=True)
    titles, *lines = csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert titles[1:5] == ["Key", "Long", "Heat", "reason (data)"]
    assert [[a, b, float(c)] for _, a, b, c, *_ in lines] == [[a, b, float(c)] for a, b, c, _ in rows]
    assert scoring.hidden == ("Test",) and "Test" in scoring.notes[0]


def test_no_file_is_damaged(model, data, monkeypatch):
    with pytest.raises(pgm.FileError, match="data itself"):
        pgm.write_predictions(model, data, "Sick", data)
    with pytest.raises(pgm.FileError, match="written as"):
        pgm.write_predictions(model, data, "Sick", data.with_suffix(".doc"))
    (book := data.with_suffix(".xlsx")).write_text("old")
    monkeypatch.setattr(sample_xlsx, "ROWS", 4)
    with pytest.raises(pgm.TooLarge, match="CSV"):
        pgm.write_predictions(model, data, "Sick", book)
    assert (data.read_text("utf-8-sig"), book.read_text()) == (TEXT, "old")


def test_what_cannot_be_scored_at_all_is_refused(model, data):
    for subject, source, targets, words in (
        (model, data, "Sik", "Did you mean"),
        (model, data, [], "at least one"),
        (model, {"Other": [1]}, "Sick", "No column matches"),
        (model, {"Sick": ["yes"]}, "Sick", "no evidence"),
        (model.add("k", distribution=pgm.parameter()), data, "k", "fixed parameter"),
        (model.add("Draft", parents="Sick", table=[[1, 1], [1, 1]]), data, "Draft", "sums to 2"),
        (example("umbrella"), data, "Rain", "Unroll"),
    ):
        with pytest.raises(pgm.PGMError, match=words):
            pgm.predict(subject, source, targets)


def test_the_command_prints_what_it_would_write(model, data, capsys):
    pgm.save(model, file := data.with_name("model.pgms"))
    words = ["predict", str(file), str(data), "-t", "Sick"]
    assert main(words) == 0
    printed = capsys.readouterr()
    assert "3 of 5 rows" in printed.err and "line 4" in printed.err
    assert main([*words, "-o", str(output := data.with_name("out.csv"))]) == 0
    assert output.read_text("utf-8-sig") == printed.out
    assert main([*words, "-o", str(data)]) == 1


def test_memory_does_not_grow_with_the_rows(model, tmp_path, monkeypatch):
    monkeypatch.setattr(prediction, "CHUNK_ROWS", 2000)
    data, held = read_table(pgm.sample(model, 40_000, seed=0)), []
    gc.disable()  # so that a cycle which holds a chunk shows
    tracemalloc.start()
    try:
        output = tmp_path / "out.csv"
        pgm.write_predictions(
            model, data, "Sick", output, progress=lambda _: held.append(tracemalloc.get_traced_memory()[0])
        )
    finally:
        tracemalloc.stop()
        gc.enable()
    assert held[-1] - held[len(held) // 4] < 200_000
