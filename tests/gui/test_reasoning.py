"""The reasoning docks, by mouse and keyboard."""

import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui import theme
from pgmstudio.gui.docks.causal.adjustment import Adjustment
from pgmstudio.gui.docks.causal.dock import Causal
from pgmstudio.gui.docks.causal.effect import SeeingAndDoing
from pgmstudio.gui.docks.causal.instruments import Instruments
from pgmstudio.gui.docks.factorisation.dock import Factorisation
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.graphs import RelatedGraphs
from pgmstudio.gui.docks.independence.imaps import IMapCheck, MinimalIMap
from pgmstudio.gui.docks.independence.implied import Implied
from pgmstudio.gui.docks.independence.one_node import OneNode
from pgmstudio.gui.docks.independence.reasoning import Reasoning
from pgmstudio.gui.docks.independence.separation import Separation
from pgmstudio.gui.docks.results import Results
from pgmstudio.gui.docks.workbench.dock import Workbench
from pgmstudio.gui.docks.workbench.elimination import EliminationSteps
from pgmstudio.gui.docks.workbench.factors import Factors
from pgmstudio.gui.docks.workbench.junction import JunctionTree
from pgmstudio.gui.docks.workbench.query import Query
from pgmstudio.gui.document import Document
from pgmstudio.gui.emphasis import Tone
from pgmstudio.model.looks import TwoHeaded
from tests.gui.user import ALT, SHIFT, column_texts

STATINS = """dag { Age -> {Statin Stroke}  SES -> {Statin Diet}  Diet -> Stroke  Statin -> {LDL Stroke}
LDL -> Stroke  {Statin Stroke} -> Clinic  Preference -> Statin }"""


def open_dock(user, dock):
    actions = [action for button in user.window.toolbar.aims.values() for action in button.menu().actions()]
    next(action for action in actions if action.text().startswith(dock.__name__)).trigger()
    user.wait()
    return user.window.docks[dock]


def page(user, dock, kind):
    panel = open_dock(user, dock)
    user.click_cell(panel.contents, list(dock.pages.values()).index(kind))
    user.wait_for_answer()
    return panel.findChild(kind)


def mark(user, name, key):
    user.click(user.title(name))
    user.keys(key)
    user.wait_for_answer()


def test_observing_a_colliders_descendant_connects_its_parents(user):
    user.open("burglary")
    dock = page(user, Independence, Separation)
    user.pick(dock.xs, "burglary")
    user.pick(dock.ys, "earthquake")
    assert "are separated" in dock.verdict.text()
    assert user.emphasis.arrows["Burglary", "Alarm"] is Tone.BLOCKED
    user.click(user.state("John", "yes"))
    assert "are connected given John" in dock.verdict.text()
    user.wait_for_answer()
    assert "Alarm is a collider and its descendant John is observed" in dock.explanation.toPlainText()
    assert user.emphasis.arrows["Burglary", "Alarm"] is Tone.OPEN
    user.click(user.state("Burglary", "yes"))
    assert "Burglary is given, so it cannot also be X or Y" in dock.verdict.text()
    user.keys("Ctrl+Z", "Alt+5")
    assert not user.emphasis.arrows


def test_sets_a_separator_chosen_by_hand_and_renaming(user):
    user.open("burglary")
    dock = page(user, Independence, Separation)
    user.click(user.title("John"))
    user.click(user.title("Burglary"), SHIFT)
    user.push(dock.xs)
    user.type("mary", enter=False)
    user.keys("Ctrl+Return", "Escape")
    user.wait_for_answer()
    assert column_texts(dock.separators) == ["{Alarm}"]
    user.click_cell(dock.separators, 0)
    user.double_click(user.title("Alarm"))
    user.type("Bell")
    assert dock.verdict.text().startswith("John, Mary and Burglary are separated given Bell")


def test_trails_are_paged(user):
    user.window.workspace.add(Document(pgm.textbook_shape("fully connected", 40, 2), "dense"))
    dock = page(user, Independence, Separation)
    user.pick(dock.xs, "x1")
    user.pick(dock.ys, "x40")
    assert column_texts(dock.trails)[20:] == ["Show more…"]
    user.click_cell(dock.trails, 20)
    user.wait_for_answer()
    assert len(dock.trails.items) == 40


def test_one_node_and_patterns_of_reasoning(user):
    user.open("student")
    dock = page(user, Independence, OneNode)
    user.click(user.title("Difficulty"))
    assert set(user.emphasis.tints) == {"Grade", "Letter"}
    user.click_cell(dock.kinds, 1)
    assert set(user.emphasis.tints) == {"Grade", "Intelligence"}
    dock = page(user, Independence, Reasoning)
    for name, state in (("Grade", "C"), ("SAT", "high")):
        user.click(user.state(name, state))
        user.wait_for_answer()
    rows = [column_texts(dock.list, part) for part in range(3)]
    assert rows == [
        ["Intelligence", "Difficulty"],
        ["evidential", "intercausal"],
        ["high: 7.89% → 57.8%", "hard: 62.9% → 76.0%"],
    ]


def test_imaps_and_related_graphs(user):
    user.open("burglary")
    dock = page(user, Independence, MinimalIMap)
    assert "4 arrows and 10 parameters" in dock.summary.toPlainText().splitlines()[0]
    user.push(dock.backwards)
    user.wait_for_answer()
    assert "6 arrows and 13 parameters" in dock.summary.toPlainText()
    user.push(dock.open)
    check = page(user, Independence, IMapCheck)
    user.pick(check.other, "burglary")
    assert "is an I-map of Burglary" in check.result.toPlainText()
    user.keys("Alt+0", "Shift+A")
    user.type("Mary John")
    user.keys("Del")
    user.wait_for_answer()
    assert "not an I-map" in check.result.toPlainText()
    user.open("sprinkler")
    graphs, before = page(user, Independence, RelatedGraphs), user.document.belief("Wet grass")
    assert column_texts(graphs.list) == ["Cloudy → Sprinkler", "Cloudy → Rain"]
    user.click_cell(graphs.list, 1)
    user.push(graphs.reverse)
    user.wait_for_answer()
    assert (user.model.variables["Cloudy"].parents, user.document.belief("Wet grass")) == (
        ("Rain",),
        pytest.approx(before),
    )
    graphs.kind.setCurrentIndex(1)
    assert column_texts(graphs.list) == ["Sprinkler — Rain"]


def test_an_imap_check_against_a_pasted_table(user):
    user.keys("Ctrl+N", "N")
    user.type("A")
    user.keys("N")
    user.type("B")
    check = page(user, Independence, IMapCheck)
    for last, verdict in (("60", "is an I-map"), ("10", "not an I-map")):
        QApplication.clipboard().setText(f"A\tB\tcount\nyes\tyes\t10\nyes\tno\t20\nno\tyes\t30\nno\tno\t{last}\n")
        user.push(check.pasted)
        user.wait_for_answer()
        assert verdict in check.result.toPlainText()


def test_the_factorisation_lights_nodes_and_counts_parameters(user):
    user.open("burglary")
    dock = open_dock(user, Factorisation)
    assert dock.total.text() == "10 free parameters; the full joint has 31"
    user.move(dock.product.area_of("Alarm").center(), dock.product)
    assert list(user.emphasis.tints) == ["Alarm"]
    user.move(user.title("John"))
    assert dock.product.lit == {"John"}
    user.keys("Ctrl+N")
    user.push(dock.buttons["shape"])
    user.keys("Return")
    user.push(dock.buttons["latex"])
    assert QApplication.clipboard().text().endswith(r"p(x_{3} \mid x_{2})\, p(x_{4} \mid x_{3})")
    assert dock.total.text() == "7 free parameters; the full joint has 15"


def test_the_workbench_multiplies_and_shows_which_entries_made_a_result(user):
    user.open("burglary")
    dock = page(user, Workbench, Factors)
    user.pick(dock.buttons["add"], "P(John")
    user.pick(dock.buttons["add"], "type")
    user.type("Alarm", enter=False)
    user.keys("Tab")
    user.type("3", "1/2")
    user.keys("Return")
    user.pick(dock.buttons["multiply"], "John")
    user.pick(dock.buttons["marginalise"], "Alarm")
    product, result = dock.derivation.tables.values()
    user.click_cell(result, 1)
    assert dock.derivation.sum.text() == "0.775 = 0.3 + 0.475"
    assert [index.row() for index in product.selectionModel().selectedRows()] == [1, 3]
    user.pick(dock.buttons["normalise"], "whole")
    user.pick(dock.buttons["reduce"], "yes")
    assert column_texts(list(dock.derivation.tables.values())[-1]) == ["0.778571"]


def test_a_conditional_query_and_the_junction_tree(user):
    user.open("or-gate")
    dock = page(user, Workbench, Query)
    user.pick(dock.asked, "X1")
    user.pick(dock.given, "Y")
    assert column_texts(dock.table, 2) == ["0.666667", "0.333333", "0", "1"]
    user.click(user.state("X2", "1"))
    user.wait_for_answer()
    assert column_texts(dock.table, 2) == ["0.5", "0.5", "undefined", "undefined"]
    user.open("sprinkler")
    picture = page(user, Workbench, JunctionTree).picture
    user.move(picture.areas[1].center(), picture)
    assert (set(picture.cliques[1].separator), len(user.emphasis.tints)) == ({"Sprinkler", "Rain"}, 3)


def test_stepping_through_elimination_in_a_chosen_order(user):
    user.open("burglary")
    user.click(user.state("John", "yes"))
    user.click(user.state("Mary", "yes"))
    dock = page(user, Workbench, EliminationSteps)
    user.pick(dock.asked, "Burglary")
    user.click_cell(dock.order.list, dock.order.names.index("Earthquake"))
    user.push(dock.order.up)
    user.wait_for_answer()
    user.click_cell(dock.order.list, 0)
    assert dock.formula.text() == "τ₁(Burglary, Alarm) = Σ[Earthquake] P(Earthquake) P(Alarm | Burglary, Earthquake)"
    user.push(dock.forward)
    assert column_texts(list(dock.derivation.tables.values())[-1], 1) == ["0.592243", "0.00149335"]
    user.push(dock.forward)
    assert column_texts(list(dock.derivation.tables.values())[-1], 1) == ["0.284172", "0.715828"]
    user.keys("Ctrl+Shift+E")
    user.wait_for_answer()
    user.click_cell(dock.order.list, dock.order.names.index("Alarm"))
    user.push(dock.order.up)
    user.wait_for_answer()
    user.click_cell(dock.order.list, 0)
    assert (dock.order.names[0], len(user.emphasis.lines)) == ("Alarm", 5)


def test_a_causal_diagram(user, tmp_path, choose_path):
    QApplication.clipboard().setText(STATINS)
    user.keys("Ctrl+N", "Ctrl+V")
    user.wait_for_answer()
    mark(user, "Statin", "X")
    mark(user, "Stroke", "O")
    dock = page(user, Causal, Adjustment)
    assert dock.paths.rows.titles == ("Paths: 2 causal, 2 open biasing",)
    assert (user.emphasis.arrows["Statin", "LDL"], user.emphasis.arrows["SES", "Diet"]) == (Tone.OPEN, Tone.BIASING)
    assert set(column_texts(dock.sets)) == {"{Age, SES}", "{Age, Diet}"}
    dock.effect.setCurrentIndex(1)
    user.wait_for_answer()
    assert set(column_texts(dock.sets)) == {"{Age, LDL, SES}", "{Age, Diet, LDL}"}
    dock.effect.setCurrentIndex(0)

    for name, fault in (("LDL", "blocks part of the effect"), ("Clinic", "opens a collider")):
        mark(user, name, "J")
        assert f"Adjusting for {name} {fault}" in dock.verdict.toPlainText()
        mark(user, name, "J")
    mark(user, "SES", "U")
    assert column_texts(dock.sets) == ["{Age, Diet}"]
    mark(user, "Diet", "U")
    assert "No adjustment set exists" in dock.verdict.toPlainText()
    assert "Statin ← SES → Diet → Stroke is still open" in dock.verdict.toPlainText()
    assert column_texts(page(user, Causal, Instruments).instruments) == ["Preference"]

    user.keys("Ctrl+Z", "Ctrl+Z")
    implied = page(user, Independence, Implied).list
    user.click_cell(implied, 20)
    user.wait_for_answer()
    assert {"Age ⊥ SES", "Diet ⊥ LDL | Statin"} <= set(column_texts(implied))
    user.click_cell(page(user, Causal, Adjustment).sets, 0)
    user.wait_for_answer()
    assert "gives the total effect" in dock.verdict.toPlainText()

    finished, steps = user.model, user.steps
    user.keys(*["Ctrl+Z"] * steps)
    assert user.model == pgm.Model()
    user.keys(*["Ctrl+Y"] * steps)
    choose_path(tmp_path / "statins")
    user.keys("Ctrl+S")
    assert pgm.load(tmp_path / "statins.pgms") == finished


def test_seeing_beside_doing(user):
    user.keys("Ctrl+N")
    user.double_click(QPoint(350, 60))
    user.type("Severity")
    for name, at in (("Treatment", QPoint(200, 220)), ("Death", QPoint(500, 220))):
        user.drag(user.rim("Severity"), at)
        user.type(name)
    user.drag(user.rim("Treatment"), user.title("Death"))
    for name, numbers in (("Treatment", ".8 .2"), ("Death", ".5 .6 .1 .2")):
        user.click(user.title(name))
        user.keys("P")
        user.type(*numbers.split())
    mark(user, "Treatment", "X")
    mark(user, "Death", "O")
    table = page(user, Causal, SeeingAndDoing).list
    assert (column_texts(table, 2)[:2], column_texts(table, 3)[:2]) == (
        ["0.420000", "0.280000"],
        ["0.300000", "0.400000"],
    )

    user.keys("Alt+6")
    middle = user.canvas.camera.to_screen(user.canvas.diagram.arrows["Severity", "Treatment"].at(0.5)).toPoint()
    solid = user.canvas.grab().toImage().pixelColor(middle)
    user.click(user.state("Treatment", "yes"), ALT)
    user.wait_for_answer()
    results = user.window.docks[Results].list
    assert (results.rows.titles[3], column_texts(results, 3)[4], column_texts(results, 4)[4]) == (
        "If only observed",
        "0.420000",
        "0.300000",
    )
    assert user.canvas.grab().toImage().pixelColor(middle) != solid


def test_drawing_bending_and_revealing_a_hidden_cause(user):
    user.open("burglary")
    user.press(user.rim("John"), SHIFT)
    user.move(user.title("Mary"))
    user.release(user.title("Mary"))
    user.wait_for_answer()
    assert (user.document.belief("John"), "hidden cause" in user.window.status.text.text()) == (None, True)
    middle = user.canvas.camera.to_screen(user.canvas.diagram.arrows[TwoHeaded("Mary", "John")].at(0.5))
    user.drag(middle, middle + QPointF(0, 20))
    assert list(user.model.looks.bends) == [TwoHeaded("John", "Mary")]
    user.command("hidden cause a node")
    assert (user.shown_posterior("John"), user.model.marks) == ("0.052139", {"U": "unmeasured"})


def test_a_verdict_takes_the_colours_of_a_new_theme(user):
    user.open("student")
    user.click(user.title("Grade"))
    meaning = page(user, Independence, OneNode).meaning
    for title, colors in (("Dark", theme.DARK), ("Light", theme.LIGHT)):
        user.command(title)
        assert f"color:{colors.text.name()}" in meaning.toHtml()
