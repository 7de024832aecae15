"""What Python, the command line and the window must all say, and say alike."""

import json
import warnings

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.formats.results import evidence_title
from pgmstudio.model.unrolling.excerpt import excerpted
from tests.test_best_policies import stall
from tests.test_repetition import umbrella


def driven():
    model = pgm.Model().add("u", distribution=pgm.parameter(0), in_time=True)
    return model.add("x", parents=["u"], distribution=pgm.family("normal", mean="u", sd=1), in_time=True)


def test_unrolling_names_the_cases_that_it_cannot_carry_whole(tmp_path, capsys):
    model = edits.save_case(edits.set_finding(driven(), "u", [5, 5]), "Other")
    model = edits.save_case(edits.set_finding(model, "u", [1, 2]), "Same")
    model = edits.clear_evidence(edits.save_case(edits.set_finding(model, "x", [0, 0, 7]), "Long"))
    with pytest.warns(pgm.LossWarning) as caught:
        assert list(pgm.unroll(model, 2).cases) == ["Same", "Long"]
    said = [str(each.message) for each in caught]
    assert said == [
        "Cases with other values of the fixed inputs are left out: “Other”.",
        "Findings after slice 1 are left out of “Long”.",
    ]
    pgm.save(model, path := tmp_path / "a.pgms")
    assert main(["unroll", str(path), "--steps", "2", "-o", str(tmp_path / "b.pgms")]) == 0
    assert capsys.readouterr().err.splitlines() == [f"pgmstudio: note: {each}" for each in said]
    with warnings.catch_warnings(action="error"):
        assert list(pgm.unroll(edits.remove_case(model, "Other"), 3).cases) == ["Same", "Long"]


def test_a_value_that_the_unrolled_view_does_not_draw_still_makes_a_density():
    project = edits.set_finding(driven(), "x", [None, None, 1.5])
    shown = excerpted(pgm.unroll(project, 2), project, 2)
    assert not shown.evidence and evidence_title(shown.question) == "Density of the evidence"


def test_a_state_of_only_one_version_has_a_dash_or_null(tmp_path, capsys):
    first = pgm.Model().add("A", table=[0.5, 0.5])
    second = edits.add_state(first, "A", "maybe")
    assert "A, maybe: – → 0" in str(pgm.compare(first, second, "A")).splitlines()
    pgm.save(first, tmp_path / "a.pgms")
    pgm.save(second, tmp_path / "b.pgms")
    assert main(["compare", str(tmp_path / "a.pgms"), str(tmp_path / "b.pgms"), "-t", "A", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["shifts"][2] == {
        "node": "A",
        "measure": "maybe",
        "before": None,
        "after": 0,
    }


def test_versions_that_differ_only_in_a_plates_size_are_not_the_same():
    assert str(pgm.compare(stall(20), stall(30))).startswith("Plate size: Customers from 20 to 30")


def test_cases_that_choose_an_option_need_no_utility():
    model = edits.set_role(
        pgm.Model().add("Act").add("B", parents=["Act"], table=[[0.9, 0.1], [0, 1]]), "Act", "decision"
    )
    assert pgm.compare_cases(model, "B", {"Go": {"Act": "yes"}}).value("Go", "B", "yes") == pytest.approx(0.9)


def test_filtered_cases_stay_filtered_beside_a_utility():
    model = umbrella().add("Wet", parents=["Rain"], distribution=pgm.amounts([-1, 0]), in_time=True)
    seen = {"Umbrella": ["yes", "no", "no"]}
    found = pgm.compare_cases(edits.set_role(model, "Wet", "utility"), "Rain[0]", {"Week": seen}, filtered=True)
    filtered = pgm.infer(umbrella(), seen, filtered=True)["Rain[0]"]["yes"]
    assert found.value("Week", "Rain[0]", "yes") == pytest.approx(filtered)
