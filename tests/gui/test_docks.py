import csv

import pytest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui.docks.evidence import Evidence
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.outline import Outline
from pgmstudio.gui.docks.problems import Problems
from pgmstudio.gui.docks.results import Results
from tests.gui.user import SHIFT, column_texts


def test_the_inspector_edits_name_label_and_notes(user):
    user.open("student")
    user.click(user.title("SAT"))
    inspector = user.window.docks[Inspector]
    user.push(inspector.label.field)
    user.type(r"\sigma", enter=False)
    user.push(inspector.notes.field)
    user.type("From the 2020 survey", enter=False)
    user.push(inspector.name)
    user.keys("Ctrl+A")
    user.type("Score", enter=False)
    user.click(user.title("Grade"))
    score = user.model.variables["Score"]
    assert (score.label, score.notes, user.steps, user.document.node) == (r"\sigma", "From the 2020 survey", 3, "Grade")


def test_the_inspector_edits_states_and_keeps_the_numbers(user):
    user.open("student")
    letter = user.shown_posterior("Letter")
    user.click(user.title("Grade"))
    states = user.window.docks[Inspector].states
    user.push(states.buttons["add"])
    user.type("F")
    user.push(states.buttons["up"])
    assert user.model.variables["Grade"].states == ("A", "B", "F", "C")
    user.wait_for_answer()
    user.click_cell(states.tree, 0, 1)
    user.click_cell(states.tree, 1, 1, SHIFT)
    user.push(states.buttons["merge"])
    user.click_cell(states.tree, 1, 1)
    user.keys("Del")
    assert user.model.variables["Grade"].states == ("A or B", "C")
    assert user.shown_posterior("Letter") == letter


@pytest.mark.parametrize(
    ("downs", "typed", "finding"),
    [(2, ["0.8", "20%"], pgm.Likelihood([0.8, 0.2])), (3, ["0.8"], pgm.FixedProbability([0.8, 0.2]))],
)
def test_entering_a_soft_finding(user, downs, typed, finding):
    user.open("burglary")
    user.click(user.title("John"))
    user.keys("E", "Shift+Tab", *["Down"] * downs, "Tab")
    user.type(*typed)
    user.keys("Return")
    user.wait_for_answer()
    assert (user.model.evidence, user.steps, QApplication.activeModalWidget()) == ({"John": finding}, 1, None)
    assert user.document.belief("Alarm") == pytest.approx(pgm.infer(user.model)["Alarm"].probabilities)


def test_impossible_evidence_is_named_and_can_be_retracted(user):
    user.open("or-gate")
    for name, state in (("X2", "0"), ("X1", "1"), ("Y", "0")):
        user.click(user.state(name, state))
    user.wait_for_answer()
    dock = user.window.docks[Evidence]
    assert "X1 = 1 and Y = 0 cannot hold together" in dock.conflict.text()
    assert (column_texts(dock.list), user.document.belief("X1")) == (["X1 = 1", "Y = 0", "X2 = 0"], None)
    user.click_cell(dock.list, 0, 2)
    user.wait_for_answer()
    assert dock.probability.text() == "P(evidence) = 0.25"
    user.push(dock.clear)
    assert user.model.evidence == {}


def test_results_are_shown_copied_and_saved(user, tmp_path, choose_path):
    user.open("burglary")
    user.click(user.state("Alarm", "yes"))
    user.double_click(user.title("John"))
    user.type("=<b>")
    user.keys("Alt+6")
    dock = user.window.docks[Results]
    assert dock.list.model().rowCount() == 10
    user.click(dock.selected_only.rect().topLeft() + type(dock.pos())(8, 10), widget=dock.selected_only)
    user.wait_for_answer()
    assert (column_texts(dock.list, 2), column_texts(dock.list, 3)) == (
        ["0.052139", "0.947861"],
        ["0.900000", "0.100000"],
    )
    user.keys("Ctrl+C")
    data = QApplication.clipboard().mimeData()
    assert data.text().splitlines()[1].startswith("'=<b>\tyes\t0.0521389")
    assert "&lt;b&gt;</td><td>yes" in data.html()
    choose_path(tmp_path / "results.csv")
    dock.save()
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["Posterior"]) for row in rows] == pytest.approx([0.9, 0.1])


def test_the_outline_searches_and_selects(user):
    user.open("car-trouble")
    user.keys("Alt+2")
    user.type("fuel f", enter=False)
    dock = user.window.docks[Outline]
    assert column_texts(dock.list) == ["Fuel filter"]
    user.click_cell(dock.list, 0)
    assert user.document.node == "Fuel filter"


def test_a_click_on_a_problem_goes_to_its_row(user):
    user.open("student")
    user.document.edit("Edit", lambda model: pgm.edits.set_cells(model, "Grade", [2], [0], 0.5))
    user.wait_for_answer()
    user.push(user.window.status.problems)
    user.click_cell(user.window.docks[Problems].list, 0)
    assert (user.document.node, user.table.isVisible(), user.table.view.currentIndex().row()) == ("Grade", True, 2)
