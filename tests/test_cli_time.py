"""The command line on models with time or plates, and the tables that it writes."""

import io
import json
import math
import shlex

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.formats import long_samples
from pgmstudio.formats.results import evidence_title
from pgmstudio.formats.timeline import write_timeline
from pgmstudio.model.posing import posed
from tests.support import example
from tests.test_repetition import umbrella
from tests.test_structure_repetition import lda

SEEN = "-e Umbrella=yes,yes,no,yes,yes"
FILTERED, SMOOTHED = [0.8182, 0.8834, 0.1907, 0.7308, 0.8673], [0.8673, 0.8204, 0.3075, 0.8204, 0.8673]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(name, words="", model=None, code=0):
        pgm.save(model or example("umbrella"), "m.pgms")
        assert main([name, "m.pgms", *shlex.split(words)]) == code
        out, error = capsys.readouterr()
        assert not (code and out)
        return error if code else json.loads(out) if "--json" in words else out

    return command


def rain(answer):
    return pytest.approx(answer["posteriors"]["Rain"]["yes"], abs=5e-5)


def test_the_umbrella_is_filtered_smoothed_predicted_and_explained(run):
    assert rain(run("query", f"{SEEN} --filtered --json")) == FILTERED
    assert rain(run("query", f"{SEEN} --steps 6 --json")) == [*SMOOTHED, 0.6469]
    best = run("query", f"{SEEN} --most-probable --json")["explanations"][0]
    assert best["states"]["Rain"] == ["yes", "yes", "no", "yes", "yes"]
    assert best["log_probability"] == pytest.approx(math.log(0.5 * 0.9**4 * 0.8 * 0.7**2 * 0.3**2))
    assert "2  0.307484" in run("query", SEEN)
    assert "2  no" in run("query", f"{SEEN} --most-probable")
    assert len(run("query", f"{SEEN} --most-probable 3 -t Rain --json")["explanations"]) == 3
    assert run("query", "--joint -t Rain[0] -t Rain[1] --json")["joint"][0]["probability"] == pytest.approx(0.35)


def test_gaps_instances_and_interventions_mean_what_they_do_in_python(run):
    answer = run("query", "-e Umbrella=yes,,no -x Umbrella[3]=no -e Rain[0]=no --do Rain=,,yes --json")
    post = pgm.infer(umbrella(), {"Umbrella": ["yes", None, "no", "yes"], "Rain[0]": "no"}, do={"Rain[2]": "yes"})
    assert rain(answer) == post["Rain"]["yes"].tolist()
    assert answer["log_evidence"] == pytest.approx(math.log(0.5 * 0.2 * 0.1 * 0.69))


def test_each_sequence_of_a_file_is_answered_and_written(run, tmp_path):
    rows = [f"=A,{day},{state}" for day, state in enumerate(["yes", "yes", "no", "yes", "yes"], 3)]
    (tmp_path / "d.csv").write_text("\n".join(["Town,day,Umbrella", "B,3,no", *rows]))
    assert "as --by" in run("query", "--data d.csv", code=1)
    both = run("query", "--data d.csv --by Town --json --filtered --most-probable -o out.csv")
    assert rain(both["sequences"]["=A"]) == FILTERED
    assert both["log_evidence"] == pytest.approx(math.log(0.45 * 0.0343037))
    table = pd.read_csv("out.csv")
    assert table["sequence"].tolist() == ["B", *["'=A"] * 5]
    assert table["Rain: yes (filtered)"].tolist() == pytest.approx([1 / 9, *FILTERED], abs=5e-5)
    assert table["Rain: most likely"].tolist() == ["no", "yes", "yes", "no", "yes", "yes"]
    one = run("query", "--data d.csv --by Town --sequence B --do Rain[1]=yes --steps 3 --json")
    assert rain(one) == [1 / 9, 1, 0.7]


def test_a_timeline_labels_its_numbers(tmp_path):
    model = edits.add_plate(umbrella().add("=Flood", parents=["Rain"]), "People", 2, ["Umbrella"])
    model = model.add("Level", distribution=pgm.gaussian(3, sd=2), in_time=True)
    write_timeline(pgm.infer(model, {"Umbrella": [[None, "no"], ["yes", None]]}), tmp_path / "t.xlsx")
    table = pd.read_excel(tmp_path / "t.xlsx", engine="calamine")
    assert table["Umbrella[t,1]: no (smoothed)"][0] == table["Umbrella[t,0]: yes (smoothed)"][1] == 1
    assert table[["t", "Level: sd (smoothed)", "=Flood: yes (static)"]].to_numpy() == pytest.approx(
        np.array([[0, 2, 0.5], [1, 2, 0.5]])
    )
    write_timeline(pgm.infer(umbrella(), method="weighting", samples=500), tmp_path / "t.csv")
    assert "Rain: yes ± (smoothed, sampled)" in pd.read_csv(tmp_path / "t.csv")


def test_plates_are_observed_printed_and_written(run):
    model = edits.add_plate(pgm.Model().add("Bias", table=[0.5, 0.5]), "N", 3)
    model = model.add("Flip", parents=["Bias"], table=[[0.9, 0.1], [0.5, 0.5]], plates=["N"])
    answer = run("query", "-e Flip=yes,,yes --json -o out.csv", model)
    assert answer["posteriors"]["Flip"]["yes"] == pytest.approx([1, (0.9**3 + 0.5**3) / (0.81 + 0.25), 1])
    assert pd.read_csv("out.csv").query("N == 1")["probability"].iloc[0] == pytest.approx(0.854 / 1.06)
    assert "1  0.805660" in run("query", "-e Flip=yes,,yes", model)
    assert run("info", "--json", lda())["plates"] == {"N": "N", "D": "D", "K": "K"}
    assert run("dsep", "z[0,1],z[1,1] w[2,1] -g theta[1] --json", lda())["d_separated"]
    assert run("dsep", "z[0,0] z[0,1] --json", edits.describe_plate(lda(), "N", size=10**6))["d_separated"]


def test_samples_come_wide_or_long(run, monkeypatch):
    vehicle = example("vehicle")
    wide, long = (pd.read_csv(io.StringIO(run("sample", f"-n 9 --seed 1 {more}", vehicle))) for more in ("", "--long"))
    assert long["Speed"].tolist() == wide[[f"Speed[{t}]" for t in range(20)]].to_numpy().ravel().tolist()
    assert long["Driver"].tolist() == wide["Driver"].repeat(20).tolist()
    monkeypatch.setattr(long_samples, "ROWS_AT_ONCE", 8)
    run("sample", "-n 5 --steps 4 --long --do Rain[1]=no --seed 0 -o s.csv")
    assert pd.read_csv("s.csv").query("t == 1")[["sequence", "Rain"]].to_numpy().tolist() == [
        [n, "no"] for n in range(5)
    ]
    assert len(run("query", "--data s.csv --json")["sequences"]) == 5


def test_unrolling_and_structure(run):
    run("unroll", "--steps 3 -o flat.pgms")
    assert pgm.load("flat.pgms").variables == pgm.unroll(example("umbrella"), 3).variables
    assert run("dsep", "Rain[0] Rain[2] -g Rain[1] --json")["d_separated"]
    assert run("adjust", "Umbrella[0] Rain[1] --json")["sets"] == [["Rain[0]"]]
    assert run("info", "--json")["unshared_parameters"] == 23


@pytest.mark.parametrize(
    ("command", "words", "cause"),
    [
        ("query", "-e Umbrella=yes,maybe", "no state “maybe”"),
        ("query", f"{SEEN} --steps 2", "past the 2 steps"),
        ("query", "--steps 0", "at least 1"),
        ("query", "-t Rain[9]", "last slice is 5"),
        ("query", "--by id", "needs --data"),
        ("query", "--sequence B", "no sequence “B”"),
        ("query", "--filtered --most-probable", "cannot be --filtered"),
        ("query", "-o out.pdf", ".csv or .xlsx"),
        ("sample", "--long --steps 2000 -o out.xlsx", "not 2,000,000"),
        ("unroll", "--steps 1000000 -o flat.pgms", "2,000,000 nodes"),
        ("unroll", "-o m.pgms", "the input itself"),
    ],
)
def test_errors_name_their_cause(run, command, words, cause):
    assert cause in run(command, words, code=1)


def test_only_an_observed_real_number_makes_a_density():
    model = pgm.Model().add("n", distribution=pgm.family("poisson", rate=2), in_time=True)
    model = model.add("x", distribution=pgm.gaussian(0, sd=1), in_time=True)
    model = model.add("u", distribution=pgm.parameter(), in_time=True)
    assert evidence_title(posed(model, {"n": [1], "u": [2]}, {"x": [3]})) == "P(evidence)"
    assert evidence_title(posed(model, {"x": [None, 1]}, {"x": [3]})) == "Density of the evidence"
