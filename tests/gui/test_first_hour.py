"""Places where a newcomer could be led astray: kinds, focus, the list of commands, and what hides what."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.gui import clipboard
from pgmstudio.gui.docks.decisions.dock import Decisions
from pgmstudio.gui.docks.decisions.outcomes import Outcomes
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.graphs import RelatedGraphs
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.sensitivity.dock import Sensitivity
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.gui.kinds import kind_of
from pgmstudio.model.looks import Selection
from tests.gui.user import column_texts
from tests.support import example


def venture():
    model = pgm.Model().add("Cost", distribution=pgm.family("gamma", shape=25, rate=0.25))
    model, formula = edits.set_role(model.add("Build"), "Build", "decision"), pgm.formula("if(Build, 150 - Cost, 0)")
    return edits.set_role(model.add("Profit", distribution=formula), "Profit", "utility")


def test_a_utility_stays_one_with_a_formula_until_it_is_made_a_chance_node(user):
    user.show(edits.set_role(pgm.Model().add("Build").add("Profit"), "Profit", "utility"))
    user.click(user.title("Profit"))

    def choose(kind):
        user.command(kind)
        return kind_of(user.model.variables["Profit"])

    user.choose(kinds := user.window.docks[Inspector].kind.kinds, "Formula")
    assert kinds.currentText() == "Utility by formula"
    user.click(user.title("Profit"))
    user.keys("P")
    user.type("not Build")  # over the placeholder; and a test leaves a utility a number
    profit = user.model.variables["Profit"]
    assert (profit.role, profit.distribution.texts, profit.states) == ("utility", ("not Build",), ())
    assert choose("Chance") == "Formula"
    user.command("Utility by formula")
    assert user.model.variables["Profit"] == profit
    assert choose("Amounts") == "Utility by amounts"
    user.window.commands.run("kind-decision")
    assert choose("Chance") == "Table"


def test_the_canvas_gets_the_focus_of_a_button_that_goes(user):
    user.show(edits.set_role(example("drilling").add("Peek", parents=["Reservoir"]), "Peek", "decision"))
    user.push(user.bring_up(Decisions).fixes[0])
    user.wait_for_answer()
    assert user.steps == 1 and QApplication.focusWidget() is user.canvas


def test_the_canvas_gets_the_focus_after_a_preview(user):
    user.show(pgm.Model().add("A"))
    user.document.propose("Fit", "", edits.set_table(user.model, "A", [0.2, 0.8]))
    user.wait()
    user.push(user.window.proposal_bar.apply)
    assert user.steps == 1 and QApplication.focusWidget() is user.canvas


def test_commands_say_where_they_lead(user):
    user.show(venture())
    user.click(user.title("Build"))
    user.command("Outcome")
    assert not user.model.marks and user.window.docks[Decisions].findChild(Outcomes).isVisible()
    assert ("Outcome", "Analyse › Decisions") in [entry[:2] for entry in user.window.commands.entries()]
    user.command("Moral")
    page = user.window.docks[Independence].findChild(RelatedGraphs)
    assert page.isVisible() and page.kind.currentText() == "Moral graph"


def test_sampled_quantiles_are_marked_and_short(user):
    user.show(venture())
    texts = column_texts(user.bring_up(Decisions, Outcomes).list)
    assert all(text.startswith("≈ ") and len(text) <= 6 for text in texts)
    assert float(texts[2][2:]) == pytest.approx(150 - 98.67, abs=1)


def test_a_vector_gaussian_has_a_line_for_each_element(user):
    model = pgm.Model().add("D").add("x", distribution=pgm.gaussian())
    own = pgm.gaussian([1, 2], [[3], [4]], variance=[[5, 0.5], [0.5, 6]], length=2)
    user.show(model.add("V", parents=["D", "x"], distribution=own))
    user.click(user.title("V"))
    view = user.table.view
    assert view.grid.frame.states == ("Bias", "× x", "Cov with V[0]", "Cov with V[1]")
    columns = [["1", "2"], ["3", "4"], ["5", "0.5"], [None, "6"]]
    assert [column_texts(view, at) for at in range(4)] == [each * 2 for each in columns]
    user.click_cell(view, 1, 3)
    user.type("7", "8")  # Enter passes over the blank
    user.click_cell(view, 3, 2)
    user.type("-1")
    user.click_cell(view, 2, 1)
    user.paste("30\n40")
    assert user.rows("V") == [[1, 3, 2, 4, 5, 0.5, 0.5, 7], [1, 30, 2, 40, 5, -1, -1, 8]]
    user.keys("Ctrl+A", "Ctrl+C")
    assert np.loadtxt(clipboard.text().splitlines())[2:].tolist() == [[1, 30, 5, -1], [2, 40, -1, 8]]
    before = user.rows("V")
    user.keys("Delete", "Ctrl+V")
    user.table.move_parent(1, 0)
    assert user.rows("V") == before


def test_a_selected_loop_keeps_its_tag(user):
    user.open("umbrella")
    (arrow,) = (each for each in user.model.arrows if each[0] == each[1])
    tag = QRectF(0, 0, 12, 6)
    tag.moveCenter(user.canvas.camera.to_screen(user.canvas.diagram.arrows[arrow].at(0.5)))
    before = user.canvas.grab().copy(tag.toRect()).toImage()
    user.document.select(Selection(arrows=(arrow,)))
    assert user.canvas.grab().copy(tag.toRect()).toImage() == before


def test_a_discretised_card_stays_in_view(user):
    user.show(pgm.Model().add("x", distribution=pgm.gaussian()))
    user.click(user.title("x"))
    user.answer_text("20")
    user.window.commands.run("discretise")
    user.wait(lambda: user.steps)
    assert QRectF(user.canvas.rect()).contains(user.area("x"))


def test_a_tall_dock_gives_its_height_back_unless_the_user_chose_one(user):
    user.open("car-trouble")

    def height_with(dock):
        user.bring_up(dock)
        return user.canvas.height()

    usual, zoom = height_with(TableEditor), user.canvas.camera.zoom
    short = height_with(Sensitivity)
    assert short < usual == height_with(TableEditor) and user.canvas.camera.zoom == zoom
    assert height_with(Sensitivity) == short
    edge = QPointF(user.canvas.width() / 2, user.canvas.height() + 1)
    user.drag(edge, edge + QPointF(0, 40))
    chosen = user.canvas.height()
    assert short < chosen == height_with(TableEditor) == height_with(Sensitivity)


def test_a_fitted_transition_table_and_its_diagram_both_have_room(user):
    model = example("umbrella")
    user.show(pgm.fit(model, pgm.sample(model, 40, seed=1)))
    user.click(user.title("Rain"))
    table = user.bring_up(TableEditor)
    assert table.grid.frame.is_fitted and table.view.horizontalScrollBar().maximum() == 0
    assert table.diagram.outline(1).bounds[0] - table.diagram.outline(0).bounds[2] > 60
