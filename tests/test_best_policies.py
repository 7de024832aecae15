"""Analyses of an influence diagram, whose open decisions follow their best policies."""

import json
from dataclasses import replace

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.cli import main
from pgmstudio.engine import service
from pgmstudio.engine.cases import utility_gain
from pgmstudio.engine.decisions.diagram import EarlyEvidence
from pgmstudio.engine.sensitivity.aims import TOTAL
from pgmstudio.engine.settling import UNDER_POLICIES, settled
from pgmstudio.engine.versions import compare
from pgmstudio.figure.layout import with_positions
from pgmstudio.figure.tikz import to_tikz
from pgmstudio.gui.figures import Contents, figure_of
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import MissingNumbers
from pgmstudio.model.focus import Focus
from pgmstudio.model.ordering import monotonicity
from tests.support import example


def with_roles(model, decisions, utilities):
    for role, names in (("decision", decisions), ("utility", utilities)):
        for name in names:
            model = edits.set_role(model, name, role)
    return model


def stall(size=20, rent=50):
    """Each customer brings 4 on average, so the stall pays with 13 of them."""
    model = (
        pgm.Model()
        .add("Open")
        .add("Buys", table=[0.4, 0.6])
        .add("Takings", parents=["Buys", "Open"], distribution=pgm.amounts([10, 0, 0, 0]))
        .add("Rent", parents=["Open"], distribution=pgm.amounts([-rent, 0]))
    )
    model = with_roles(model, ["Open"], ["Takings", "Rent"])
    return edits.add_plate(model, "Customers", size, ["Buys", "Takings"]) if size else model


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, model, *words):
        pgm.save(model, path := tmp_path / "a.pgms")
        code = main([command, str(path), *map(str, words)])
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("model", [example("drilling"), example("test-and-treat"), stall(40)])
def test_derivatives_of_the_total_utility_are_those_of_solving_again(model):
    found = pgm.sensitivity(model, TOTAL)
    assert found.posterior == pytest.approx(pgm.solve(model).expected_utility) and UNDER_POLICIES in found.caveat
    bars = found.bars(None)
    assert bars
    for bar in bars:
        assert model.variables[bar.entry.node].role == "random"
        low, high = (pgm.solve(bar.entry.applied(model, bar.value + step)).expected_utility for step in (-1e-6, 1e-6))
        assert bar.derivative == pytest.approx((high - low) / 2e-6, rel=1e-5)


def test_a_failure_to_solve_stops_only_what_depends_on_it():
    model, early = example("drilling"), {"Echo": "flat"}
    with pytest.raises(EarlyEvidence), settled(model, early) as found:
        pgm.infer(found.model, found.evidence)
    blank = edits.set_role(stall(0).add("Mood", parents=["Open"]), "Mood", "decision").add("Sun", table=[0.3, 0.7])
    assert pgm.sensitivity(blank, "Sun").posterior == pytest.approx(0.3)


def test_the_commands_say_that_they_follow_the_policies(run):
    model = example("drilling")
    _, out, _ = run("matters", model, "-t", "Reservoir", "--json")
    found = json.loads(out)["observe"]
    assert found["remark"] == UNDER_POLICIES and not {"Drill", "Survey"} & {row["node"] for row in found["rows"]}
    assert next(row["bits"] for row in found["rows"] if row["node"] == "Echo") > 0
    assert "E[Total utility] = 121.75" in run("sensitivity", model, "-t", TOTAL)[1]
    _, out, err = run("sample", stall(), "-n", 5)
    assert UNDER_POLICIES in err and {line.split(",")[0] for line in out.splitlines()} == {"Open", "yes"}
    code, _, err = run("query", model)
    assert code == 1 and "run `decide`" in err


def test_a_continuous_node_is_listed_with_the_reason_for_having_no_worth(run):
    model = stall(0).add("Price", distribution=pgm.gaussian(50, variance=10))
    assert "Price" in (last := run("decide", model, "--information")[1].splitlines()[-1]) and "Discretise" in last


def test_versions_differ_in_amounts_utility_and_policy():
    found = compare(stall(), stall(rent=90), "Buys[3]")
    assert [each.text for each in found.changes] == ["Rent (Open = yes) from -50 to -90"]
    assert found.shifts[-1][2:] == pytest.approx((30, 0))
    assert found.remarks[-1] == "Open: no is best in place of yes."
    assert compare(stall(), stall(rent=60)).remarks[-1] == "The best policies are the same."
    assert compare(stall(0, 1), stall(0, 9), "Takings").shifts[0][1:] == ("mean", pytest.approx(4), 0)


def test_a_report_has_no_gaps_under_open_decisions(run, tmp_path):
    page = tmp_path / "a.html"
    assert run("report", example("test-and-treat"), "-t", "Complication", "-e", "Fever=yes", "-o", page) == (0, "", "")
    text = page.read_text(encoding="utf-8")
    assert "Value of information" in text and "impossible" not in text and text.count(UNDER_POLICIES) == 3
    assert run("report", stall(), "-t", "Buys", "-o", page) == (0, "", "")
    assert "Buys[0]" in page.read_text(encoding="utf-8")


def test_cases_differ_in_expected_utility():
    found = pgm.compare_cases(stall(), ["Open"], {"Free": {}, "Shut": {"Open": "no"}}, reference="Free")
    assert (utility_gain(found, "Free"), utility_gain(found, "Shut")) == (None, pytest.approx(-30))


def test_unrolling_keeps_the_cases_and_the_pin():
    model = edits.set_finding(edits.set_finding(stall(3), "Buys", ["yes", None, "no"]), "Open", "yes")
    flat = pgm.unroll(edits.pin_case(edits.clear_evidence(edits.save_case(model, "Two")), "Two"))
    assert (flat.cases["Two"], flat.looks.pinned_case) == (pgm.unroll(model).evidence, "Two")
    assert len(flat.cases["Two"]) == 3 and not flat.evidence


def test_a_figure_tells_the_two_stars_apart():
    model = with_positions(example("drilling"))
    drawn = figure_of(model, Contents(view="bars"), service.beliefs(model, None, Focus(), False))
    page = to_tikz(drawn, False)
    assert page.count("[best]") == page.count("[best single]") == 1


def test_placeholders_are_not_judged_monotone():
    model = edits.add_arrow(pgm.Model().add("A", table=[0.5, 0.5]).add("B", table=[0.5, 0.5]), "A", "B")
    blank = replace(model.variables["B"], distribution=Table.uniform(2, 2))
    with pytest.raises(MissingNumbers, match="placeholders"):
        monotonicity(model.with_variables(blank), "B")


def test_python_ranks_and_weighs_under_the_best_policies():
    model = example("drilling")
    solved = pgm.solve(model).model
    ranking = pgm.mutual_information(model, "Reservoir")
    assert ranking.remark == UNDER_POLICIES
    assert ranking == [
        row for row in pgm.mutual_information(solved, "Reservoir") if row.node not in ("Drill", "Survey")
    ]
    assert ranking[0].bits > 0
    found = pgm.finding_impacts(stall(), "Takings[0]", do={"Buys[0]": "yes"})
    assert (found.prior, found.posterior) == pytest.approx((4, 10)) and str(found).startswith(UNDER_POLICIES)
    priced = pgm.mutual_information(stall(), "Takings[1]", candidates="Buys", costs={"Buys": 2})
    assert (len(priced), priced[0].node, priced[0].cost) == (20, "Buys[1]", 2)
    with pytest.raises(pgm.InvalidQuery, match="Buys repeats"):
        pgm.finding_impacts(stall(), "Buys")


def test_python_samples_under_the_policies_that_its_interventions_make_best(tmp_path):
    model = stall(0, rent=5)
    assert set(pgm.sample(model, 20, seed=0)["Open"]) == {"no"}
    assert set(pgm.sample(model, 20, seed=0, do={"Buys": "yes"})["Open"]) == {"yes"}
    assert set(pgm.sample(model, 20, {"Open": "yes"}, seed=0)["Open"]) == {"yes"}
    pgm.write_samples(stall(), tmp_path / "a.csv", 3, seed=0)
    assert [line.split(",")[0] for line in (tmp_path / "a.csv").read_text("utf-8-sig").split()] == [
        "Open",
        *["yes"] * 3,
    ]


def test_steps_set_the_horizon_of_the_policies():
    model = edits.set_in_time(stall(0, rent=10), ["Buys", "Takings"], True)
    assert [pgm.sample(model, 1, steps=steps, seed=0)["Open"][0] for steps in (2, 3)] == ["no", "yes"]


@pytest.mark.parametrize("size", [0, 3])
def test_infer_names_the_way_out_of_an_open_decision(size):
    with pytest.raises(MissingNumbers, match=r"pgm\.solve\(model\)\.model"):
        pgm.infer(stall(size))
