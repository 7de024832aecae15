"""`pgmstudio matters`."""

import json

import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats.examples import example_path
from tests.job_data import DECLINE, decline_model


@pytest.fixture
def run(tmp_path, capsys):
    pgm.save(decline_model(), tmp_path / "decline.pgms")

    def run(*words, file=tmp_path / "decline.pgms"):
        code, printed = main(["matters", str(file), *words]), capsys.readouterr()
        return printed.err if code else printed.out

    return run


def test_it_ranks_by_bits_or_by_cost(run):
    assert run("-t", DECLINE, "--top", "1").splitlines()[-1].split() == ["Survey", "0.4401", "45.8%"]
    found = json.loads(run("-t", DECLINE, "--cost", "Grazing=0", "--cost", "Survey=4", "--by-cost", "--json"))
    assert [(row["node"], row["bits_per_cost"]) for row in found["observe"]["rows"][:3]] == [
        ("Grazing", "inf"),
        ("Survey", pytest.approx(0.11, abs=1e-4)),
        ("Drought", None),
    ]


def test_every_analysis_takes_findings_and_prints_both_ways(run):
    words = "-t", DECLINE, "-e", "Survey=negative", "-e", "Drought=yes", "--do", "Grazing=no"
    words += "--observe", "--findings", "--conflicts", "--arrows", "--measure", "maximum", "--state", "no"
    found = json.loads(run(*words, "--json"))
    assert [row["node"] for row in found["observe"]["rows"]] == ["Predators"]
    assert found["findings"]["rows"][0]["without"][0] == pytest.approx(0.658)
    assert found["conflicts"]["bits"] > 0
    assert found["arrows"]["rows"][0]["strength"] == pytest.approx(0.75)
    assert f"Survey = negative raises P({DECLINE} = no) from 34.2% to" in run(*words)


def test_a_model_in_time_takes_steps(run):
    text = run("-t", "Rain[1]", "--steps", "3", "--no-evidence", "--among", "Umbrella", file=example_path("umbrella"))
    assert "Umbrella[1] tells the most" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Name the target"),
        (("-t", "Survy"), "Did you mean “Survey”"),
        (("-t", "Survey", "--cost", "Drought"), "NAME=COST"),
        (("-t", "Survey", "--cost", "Drought=-1"), "not negative"),
        (("-t", "Survey", "--by-cost"), "needs costs"),
        (("-t", "Survey", "--measure", "maximum"), "goes with --arrows"),
        (("-t", "Survey", "--findings", "--state", "maybe"), "no state “maybe”"),
    ],
)
def test_a_wrong_question_gets_a_plain_message(run, words, message):
    assert message in run(*words)
