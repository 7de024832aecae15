"""`pgmstudio learn` and `pgmstudio check`."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from tests.job_data import CAUSES, DECLINE, decline_cases, write_cases
from tests.structure_models import STATINS, statin_rows

CASES = decline_cases(5000, 0)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_cases(CASES, "rows.csv")

    def run(line, code=0):
        assert main(shlex.split(line)) == code
        return capsys.readouterr()

    return run


def test_a_model_is_learnt_and_passes_its_check(run):
    printed = run("learn rows.csv -o m.pgms --forbid 'Survey->*' --bins Nests=cuts:45,55 --resamples 2 --json")
    model, arrows = pgm.load("m.pgms"), json.loads(printed.out)["arrows"]
    truth = {*((cause, DECLINE) for cause in CAUSES), (DECLINE, "Survey"), (DECLINE, "Nests")}
    assert {(each["parent"], each["child"]) for each in arrows} == set(model.arrows) == truth
    assert "ID (ID)" in printed.err and len(set(model.looks.positions.values())) == 8
    assert model.learning.leaves == ("Survey",) and {each["strength"] for each in arrows} == {1}
    assert {each["verdict"] for each in json.loads(run("check m.pgms rows.csv --json").out)["tests"]} == {"consistent"}


def test_a_classifier_takes_one_step(run):
    assert "Survey → Grazing" in run("learn rows.csv -o m.pgms --class Survey --columns Drought,Grazing").out


def test_a_sample_size_asks_for_bdeu(run):
    run("learn rows.csv -o m.pgms --columns Drought,Survey --sample-size 10")
    assert pgm.load("m.pgms").learning.search.score == "bdeu"


def test_a_two_headed_arrow_is_checked_but_not_learnt_around(run):
    Path("m.dag").write_text("dag { Drought <-> Survey Region }")
    assert "none of" in run("check m.dag rows.csv").out
    assert "hidden cause of" in run("learn rows.csv -o m.pgms --model m.dag", 1).err


def test_tiers_settle_a_direction_and_are_saved(run):
    assert "direction not settled" in run("learn rows.csv -o m.pgms --columns Survey,Drought").out
    run("learn rows.csv -o m.pgms --model m.pgms --tier Survey --tier Drought")
    printed = run("learn rows.csv -o again.pgms --model m.pgms").out
    assert "Survey → Drought" in printed and "not settled" not in printed


def test_weights_count_as_cases(run):
    rows = CASES[[*CAUSES, DECLINE]].dropna()
    write_cases(rows, "long.csv")
    write_cases(rows.value_counts().reset_index(), "short.csv")
    run("learn long.csv -o long.pgms")
    run("learn short.csv -o short.pgms --weights count")
    long, short = (pgm.infer(pgm.load(name), {"Drought": "yes"})[DECLINE] for name in ("long.pgms", "short.pgms"))
    assert sorted(short.probabilities) == pytest.approx(sorted(long.probabilities))


def test_a_sketch_is_contradicted(run):
    Path("statins.dag").write_text(STATINS)
    pd.DataFrame(statin_rows(1, diet_on_ldl=-10)).to_csv("statins.csv", index=False)
    lines = run("check statins.dag statins.csv").out.splitlines()
    assert lines[0].startswith("The data contradicts 3 of")
    assert lines[3].startswith("Diet ⊥ LDL") and lines[3].endswith("contradicted")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn rows.csv -o m.what", ".pgms"),
        ("learn absent.csv -o m.pgms", "absent.csv"),
        ("learn rows.csv -o m.pgms --class Survy", "Did you mean “Survey”"),
        ("learn rows.csv -o m.pgms --require 'Survey->Drought' --forbid 'Survey->*'", "is required, but"),
        ("learn rows.csv -o m.pgms --alpha 0", "between 0 and 1"),
        ("learn rows.csv -o m.pgms --bins 4 --bins Nests=3", "either once"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, line, message):
    assert message in run(line, 1).err
    assert [each.name for each in Path().iterdir()] == ["rows.csv"]
