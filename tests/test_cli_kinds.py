"""Samples, continuous nodes, approximate answers and explanations on the command line."""

import json
import math

import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats.examples import GALLERY, SHELVES, example_path
from tests.support import example


@pytest.fixture
def run(capsys):
    def command(name, model, words="", code=0):
        assert main([name, str(example_path(model) if isinstance(model, str) else model), *words.split()]) == code
        out, error = capsys.readouterr()
        assert not (code and out)
        return error if code else json.loads(out) if "--json" in words else out

    return command


@pytest.mark.parametrize("name", [name for name in GALLERY if name not in ("statins", *SHELVES["Decisions"])])
def test_every_example_is_described_answered_and_sampled(run, name):
    names = list(example(name).variables)
    assert list(run("info", name, "--json")["variables"]) == list(run("query", name, "--json")["posteriors"]) == names
    words = "--no-evidence" * bool(example(name).plates)  # under their data, most have no exact draws
    assert names[-1] in run("query", name, words)
    assert names[-1] in run("info", name)
    assert len(run("sample", name, f"-n 7 {words}").splitlines()) == 8


def test_a_seed_gives_the_rows_that_python_gets(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = "-n 300 --seed 5 -e John=yes --blank 10%"
    expected = pgm.sample(example("burglary"), 300, {"John": "yes"}, seed=5, blank=0.1)
    assert run("sample", "burglary", words) == expected.to_csv(index=False, lineterminator="\n")
    assert run("sample", "burglary", f"{words} -o a.csv") == ""
    assert (tmp_path / "a.csv").read_text() == expected.to_csv(index=False, lineterminator="\n")


def test_a_value_is_observed_or_forced(run):
    answer = run("query", "heights", "-e Daughter=180 --json")
    variance = 0.16 * 36 + 0.16 * 49 + 25
    assert answer["posteriors"]["Mother"] == pytest.approx(
        {"mean": 165 + 14.4 / variance * 15, "sd": math.sqrt(36 - 14.4**2 / variance)}
    )
    assert run("query", "heights", "--do Daughter=180 --json")["posteriors"]["Mother"]["mean"] == pytest.approx(165)
    assert "Density of the evidence = " in run("query", "heights", "-e Daughter=180")


def test_vectors_and_intervals(run, tmp_path):
    model = pgm.Model().add("v", distribution=pgm.gaussian([1, 2], variance=4, length=2)).add("age", ["young", "old"])
    pgm.save(pgm.edits.set_state_numbers(model, "age", intervals=[(0, 40), (40, 100)]), path := tmp_path / "a.pgms")
    assert run("query", path, "-e age=52.5 --json")["posteriors"] == {
        "v": {"mean": [1, 2], "sd": [2, 2]},
        "age": {"young": 0, "old": 1},
    }
    assert run("query", path, "-e v=3,-4 -t v").split()[-4:] == ["mean[1]", "-4", "sd[1]", "0"]


@pytest.mark.parametrize("method", ["rejection", "weighting", "gibbs"])
def test_a_sampled_answer_has_errors_and_diagnostics(run, method):
    words = f"-e Grade=C -t Intelligence --method {method} --samples 20000 --seed 2"
    answer = run("query", "student", f"{words} --json")
    same = pgm.infer(example("student"), {"Grade": "C"}, targets=["Intelligence"], method=method, samples=20000, seed=2)
    assert answer["posteriors"]["Intelligence"] == same["Intelligence"].to_dict()
    assert (
        abs(answer["posteriors"]["Intelligence"]["high"] - 0.0789)
        < 4 * answer["standard_errors"]["Intelligence"]["high"]
    )
    assert (answer["exact"], answer["diagnostics"]["method"]) == (False, method)
    text = run("query", "student", words)
    assert ("±" in text, "effective size" in text, "R-hat" in text) == (True, True, method == "gibbs")


def test_a_random_field_has_a_partition_function(run):
    assert run("query", "ising", "--json")["log_partition"] == pytest.approx(pgm.infer(example("ising")).log_partition)
    assert "Approximate, from loopy belief propagation" in run("query", "ising", "--method loopy")


def test_the_most_probable_explanations(run):
    first, second = run("query", "burglary", "-e John=yes -e Mary=yes --most-probable 2 --json")["explanations"]
    assert math.exp(first["log_probability"]) == pytest.approx(0.999 * 0.998 * 0.001 * 0.9 * 0.7)
    assert (first["states"]["Burglary"], second["states"]["Burglary"]) == ("no", "yes")
    assert run("query", "burglary", "-e John=yes -e Mary=yes -t Alarm --most-probable").split()[-2:] == ["Alarm", "yes"]


@pytest.mark.parametrize(
    ("name", "model", "words", "message"),
    [
        ("query", "heights", "-e Son=tall", "must be a number"),
        ("query", "heights", "-x Son=3", "must be a number"),
        ("query", "heights", "--most-probable", "no discrete node"),
        ("query", "greenhouse", "-e Heater=3", "fixed parameter"),
        ("query", "burglary", "--most-probable 0", "at least one"),
        ("query", "burglary", "--most-probable --method gibbs", "always exact"),
        ("sample", "burglary", "-n 0", "at least 1"),
        ("sample", "statins", "", "has no table"),
        ("sample", "or-gate", "-e X1=1 -e Y=0", "X1"),
    ],
)
def test_an_error_comes_before_any_output(run, name, model, words, message):
    assert message in run(name, model, words, code=1)


def test_a_table_is_bound_to_a_plate(run, tmp_path):
    model = pgm.edits.add_plate(pgm.Model(), "N").add("p", distribution=pgm.family("beta", alpha=1, beta=1))
    pgm.save(
        model.add("Toss", parents=["p"], plates=["N"], distribution=pgm.family("bernoulli", p="p")), tmp_path / "a.pgms"
    )
    (data := tmp_path / "a.csv").write_text("Toss\nyes\nyes\nno\n")
    assert run("query", tmp_path / "a.pgms", f"--data {data} -t p --json")["posteriors"]["p"]["mean"] == pytest.approx(
        0.6
    )
