"""`pgmstudio decide`."""

import json

import pytest

from pgmstudio.cli import main
from pgmstudio.formats.examples import example_path

DRILLING = ["decide", str(example_path("drilling"))]


def test_json_has_the_policies_the_outcome_and_the_worth_of_information(capsys):
    assert not main([*DRILLING, "--json", "--outcome", "--information", "Reservoir"])
    found = json.loads(capsys.readouterr().out)
    assert found["expected_utility"] == pytest.approx(125 + 26.75 - 30)
    assert [row["best"] for row in found["policies"]["Drill"]["rows"][:4]] == [["yes"], ["yes"], ["no"], []]
    assert found["outcome"]["values"] == [-430, -30, 270, 1070]
    assert found["information"][0]["value"] == pytest.approx(0.3 * 300 + 0.15 * 1100 - 121.75)


def test_findings_and_refusals(capsys):
    assert not main([*DRILLING, "-e", "Survey=no", "--information", "--accuracy", "90%"])
    assert "Expected utility: 35\n" in capsys.readouterr().out
    for words, cause in ((["-e", "Echo=flat"], "comes after Survey"), (["--before", "Drill"], "--information")):
        assert main([*DRILLING, *words]) and cause in capsys.readouterr().err
