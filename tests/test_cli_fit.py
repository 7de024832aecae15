"""`pgmstudio fit`."""

import json

import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.model.learning import Fitting
from tests.fitting_checks import numbers


@pytest.fixture
def fit(tmp_path, capsys):
    def run(model, text, *options):
        pgm.save(model, tmp_path / "model.pgms")
        (tmp_path / "data.csv").write_text(text)
        files = [str(tmp_path / name) for name in ("model.pgms", "data.csv", "out.pgms")]
        code = main(["fit", *files[:2], "-o", files[2], *options])
        return None if code else pgm.load(files[2]), *capsys.readouterr()

    return run


def test_it_reports_and_saves_its_settings(fit):
    model = pgm.Model().add("A").add("B", parents=["A"]).add("C")
    fitted, out, _ = fit(model, "A,B\nyes,yes\nyes,\nno,no\n", "--prior", "2", "--lock", "B", "--seed", "3")
    assert numbers(fitted, "A")[0] == pytest.approx([0.6, 0.4]) and fitted.learning.fitting == Fitting(prior=2, seed=3)
    assert "Fitted 1 node to 3 rows" in out and "B (it is locked)" in out and "no values of C" in out
    _, out, err = fit(fitted, "A,B\nyes,yes\n,no\n", "--json", "--lock", "")
    found = json.loads(out)
    assert (found["fitted"], found["hidden"], found["stopped"]) == (["A", "B"], ["C"], "converged")
    assert found["runs"][0]["log_likelihoods"][-1] == found["log_likelihood"] and "no values of C" in err


def test_it_takes_sequences(fit):
    model = pgm.Model().add("S", parents=["S[t-1]"], in_time=True)
    fitted, _, _ = fit(model, "who,S\na,yes\na,no\nb,yes\nb,yes\n", "--by", "who")
    assert numbers(fitted, "S")[0].tolist() == [0.5, 0.5] and numbers(fitted, "S", 0).tolist() == [[1, 0]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("A\nyes\nperhaps\n", [], "perhaps"),
        ("A\nyes\n", ["--prior", "nan"], "prior"),
        ("A\nyes\n", ["--by", "x"], "--by"),
    ],
)
def test_a_fault_is_one_message_and_no_file(fit, tmp_path, text, options, message):
    fitted, out, err = fit(pgm.Model().add("A"), text, *options)
    assert fitted is None and not out and message in err and not (tmp_path / "out.pgms").exists()


def test_it_takes_a_column_of_weights(fit):
    fitted, _, _ = fit(pgm.Model().add("A"), "A,n\nyes,3\nno,1\n", "--weights", "n")
    assert numbers(fitted, "A").tolist() == [[0.75, 0.25]]
