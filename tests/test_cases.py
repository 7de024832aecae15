"""Cases side by side, and to and from tables."""

import json
import math
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.engine.cases import compare_cases
from pgmstudio.formats.case_files import export_cases, import_cases, read_cases
from pgmstudio.formats.case_results import comparison_rows, value_text
from pgmstudio.formats.examples import example_path
from pgmstudio.model.frozen import FrozenMap
from tests.job_data import DECLINE, decline_model

NO_GRAZING = pgm.Intervention("no")
CASES = {
    "Baseline": {},
    "Drought": {"Drought": "yes"},
    "Fence": {"Grazing": NO_GRAZING},
    "Both": {"Drought": "yes", "Grazing": NO_GRAZING},
}
DECLINES = [0.383032, 0.699040, 0.298900, 0.658000]


def with_cases(model, cases):
    for name, findings in cases.items():
        model = edits.clear_evidence(edits.save_case(edits.set_findings(model, findings), name))
    return model


def without_cases(model):
    return replace(model, cases=FrozenMap())


def test_values_differences_and_the_frame():
    found = compare_cases(edits.pin_case(with_cases(decline_model(), CASES), "Baseline"), [DECLINE])
    frame = found.to_frame().query("measure == 'yes'")
    assert list(frame.case) == list(CASES) and frame.exact.all()
    assert list(frame.value) == pytest.approx(DECLINES)
    assert list(frame.difference) == pytest.approx(np.array(DECLINES) - DECLINES[0])
    assert list(np.exp(frame.log_evidence)) == pytest.approx([1, 0.3, 1, 0.3])


def test_a_case_without_an_answer_does_not_stop_the_others():
    model = pgm.Model().add("A", table=[0.5, 0.5]).add("B", parents=["A"], table=[[1, 0], [0.5, 0.5]])
    model = model.add("Draft", table=[0.5, 0.4])
    found = compare_cases(model, ["A"], {"Never": {"A": "yes", "B": "no"}, "Wait": {"Draft": "no"}, "B": {"B": "yes"}})
    assert "A = yes" in found.cases["Never"].reason and np.isnan(found.cases["Never"].values).all()
    assert found.value("B", "A", "yes") == pytest.approx(2 / 3)
    with pytest.raises(pgm.InvalidQuery, match="no answer"):
        found.value("Never", "A", "yes")
    partly = compare_cases(model, None, {"B": {"B": "yes"}})
    assert "sums to 0.9" in partly.cases["B"].reason and partly.value("B", "A", "yes") == pytest.approx(2 / 3)


def test_continuous_targets_and_sampled_numbers():
    model = pgm.Model().add("x", distribution=pgm.family("normal", mean=0, sd=1))
    model = model.add("y", distribution=pgm.family("normal", mean="x", sd=1)).add(
        "z", distribution=pgm.formula("x * x")
    )
    found = compare_cases(model, ["x", "z"], {"Seen": {"y": 2}, "Set": {"y": pgm.Intervention(2)}})
    assert [found.value(case, "x", "mean") for case in found.cases] == pytest.approx([1, 0])
    assert found.value("Seen", "x", "sd") == pytest.approx(0.5**0.5)
    seen = found.cases["Seen"]
    assert abs(seen.values[2] - 1.5) < 5 * seen.errors[2] and value_text(found.measures[2], seen, 2).startswith("≈")
    headings, first, _ = comparison_rows(found)
    assert "z, mean: standard error" in headings and "approximate" in first[-1] and "density" in first[-1]


def test_targets_in_time_share_their_slices():
    model = pgm.load(example_path("umbrella"))
    rain, umbrella = model.variables
    yes, no = model.variables[umbrella].states
    cases = {"Short": {umbrella: [yes]}, "Long": {umbrella: [no] * (model.time.steps + 2)}}
    found = compare_cases(model, [rain], cases)
    for name, evidence in cases.items():
        expected = pgm.infer(model, evidence, steps=model.time.steps + 2)[rain].probabilities
        assert found.cases[name].values == pytest.approx(expected.ravel())
    far = compare_cases(model, [f"{rain}[40]"], cases)
    assert far.cases["Short"].values == pytest.approx(
        pgm.infer(model, cases["Short"], steps=41)[rain].probabilities[40]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((["Drougth"],), "Did you mean “Drought”"), ((None, ["Boht"]), "Did you mean “Both”"), (([],), "no target")],
)
def test_bad_questions_are_named(arguments, cause):
    with pytest.raises(pgm.PGMError, match=cause):
        compare_cases(with_cases(decline_model(), CASES), *arguments)


def test_cases_survive_edits():
    model = edits.add_arrow(with_cases(decline_model(), CASES).add("Fire"), "Fire", "Survey")
    model = edits.rename_node(edits.add_state(model, "Drought", "severe"), "Grazing", "Goats")
    assert [each.values[0] for each in compare_cases(model, [DECLINE]).cases.values()] == pytest.approx(DECLINES)


AWKWARD = ["=1+1", "do(NA)", "NA", "a or b", 'say "hi"; 高', "007", "7", " padded ", "#0", "{x}", "<r>x"]


def awkward():
    model = pgm.Model().add("Case", AWKWARD).add("=A", ["1", "2", "3"]).add("IDnum").add("a b").add("A_B")
    model = model.add("x", distribution=pgm.gaussian()).add("v", distribution=pgm.family("normal", mean="[1, 2]", sd=1))
    model = model.add("T", in_time=True).add("u", distribution=pgm.gaussian(), in_time=True)
    cases = {"Nothing": {}, "=SUM(A1)": {"x": 0.1 + 0.2, "IDnum": "no", "a b": "yes"}, "007": {"x": -1.234, "=A": "2"}}
    for at, state in enumerate(AWKWARD):
        kinds = pgm.Observed(state), pgm.Intervention(state), pgm.Excluded(state, AWKWARD[at - 1])
        cases |= {f"{at}, {number}": {"Case": finding} for number, finding in enumerate(kinds)}
    cases["Soft"] = {"=A": pgm.Likelihood(1 / 3, 1e-300, 2), "IDnum": pgm.FixedProbability(0.8, 0.2)}
    cases["Numbers"] = {"x": pgm.Measured((1234.0,), True), "v": [0.25, 0.75], "T": pgm.Shaded(), "=A": pgm.Shaded()}
    cases["Time"] = {"T": ["yes", None, NO_GRAZING, pgm.Likelihood(1, 2)], "u[2]": pgm.Measured((-2.5,), True)}
    return with_cases(model, cases)


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx"])
def test_every_kind_of_finding_comes_back(tmp_path, ending):
    model, path = awkward(), tmp_path / f"cases{ending}"
    export_cases(model, path)
    assert list(import_cases(without_cases(model), path).cases.items()) == list(model.cases.items())
    if ending == ".xlsx":
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(path).active for cell in row)


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
@pytest.mark.parametrize("example", ["coin", "lda", "polynomial-regression", "university", "tracking", "student"])
def test_the_examples_findings_come_back(tmp_path, example, ending):
    model = edits.save_case(without_cases(pgm.load(example_path(example))), "As it is")
    export_cases(model, tmp_path / f"a{ending}")
    assert import_cases(without_cases(model), tmp_path / f"a{ending}").cases == model.cases


def test_a_table_as_typed_and_nothing_overwritten(tmp_path):
    path = tmp_path / "typed.csv"
    path.write_text(
        "case;drought;Grazing;Who\nBoth;YES;;me\nNew;Likelihood(0,8 : 20%);DO( no );\nNew;;;\nBaseline;;;\n"
    )
    with pytest.warns(pgm.LossWarning) as notes:
        model = import_cases(with_cases(decline_model(), CASES), path)
    assert list(model.cases) == [*CASES, "Both (2)", "New", "New (2)"] and "“Who”" in str(notes[0].message)
    assert model.cases["New"] == {"Drought": pgm.Likelihood(0.8, 0.2), "Grazing": NO_GRAZING}


def test_netica_cases(tmp_path):
    path, model = tmp_path / "a.cas", pgm.Model().add("A", ["a", "b", "c"]).add("B")
    path.write_text("// ~->[CASE-1]->~\nIDnum\tA\tB\n7\t{a, b}\t*\n8\t~{a}\t#1\n9\t{a .8, c .1}\tyes\n")
    assert read_cases(model, path).cases == {
        "7": {"A": pgm.Excluded("c")},
        "8": {"A": pgm.Excluded("a"), "B": pgm.Observed("no")},
        "9": {"A": pgm.Likelihood(0.8, 0, 0.1), "B": pgm.Observed("yes")},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Case,Drought\nA,yes\nB,maybe\n", "line 3, column “Drought”: “maybe” is not a state"),
        ("Case,Drought\nA,do(maybe)\n", "line 2, column “Drought”: “maybe” is not a state"),
        ("Case,Drought\nA,fixed(0.5 : 0.2)\n", "sum to 0.7"),
        ("Case,Rain\nA,yes\n", "No column is named after a node"),
    ],
)
def test_bad_tables_are_refused_with_the_place(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(pgm.FileError, match=cause):
        import_cases(decline_model(), tmp_path / "a.csv")


def test_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pgm.save(with_cases(decline_model(), CASES), "a.pgms")
    pgm.save(decline_model(), "bare.pgms")
    assert main(["cases", "a.pgms", "-t", DECLINE, "--reference", "Baseline"]) == 0
    assert "+0.316008" in capsys.readouterr().out
    assert main(["cases", "a.pgms", "--export", "cases.xlsx"]) == 0
    assert main(["cases", "bare.pgms", "--from", "cases.xlsx", "--json", "-o", "out.csv", "--save", "b.pgms"]) == 0
    cases = json.loads(capsys.readouterr().out)["cases"]
    assert [each["targets"][DECLINE]["yes"] for each in cases.values()] == pytest.approx(DECLINES)
    assert cases["Both"]["log_evidence"] == pytest.approx(math.log(0.3)) and list(pgm.load("b.pgms").cases) == list(
        CASES
    )
    assert "0.69904" in (tmp_path / "out.csv").read_text(encoding="utf-8")
    assert main(["cases", "bare.pgms"]) == 1 and "no cases" in capsys.readouterr().err
    assert main(["cases", "a.pgms", "--from", "cases.xlsx", "-o", "cases.xlsx"]) == 1
