"""In an unrolled view that is cut short, a verdict is the whole project's, or there is none."""

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.gui.docks.causal.dock import Causal
from pgmstudio.gui.docks.causal.effect import SeeingAndDoing
from pgmstudio.gui.docks.gate import HIDDEN_FINDINGS, Gate
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.one_node import OneNode
from pgmstudio.gui.docks.independence.reasoning import Reasoning
from pgmstudio.gui.docks.independence.separation import BY_HAND, Separation
from pgmstudio.gui.docks.workbench.dock import Workbench
from pgmstudio.gui.docks.workbench.elimination import EliminationSteps
from pgmstudio.gui.docks.workbench.query import Query
from pgmstudio.gui.presentation import with_unrolled_view
from pgmstudio.model.looks import Selection
from pgmstudio.model.unrolling.undrawn import missing_connection
from tests.gui.user import column_texts

EITHER = [[0.9, 0.1], [0.8, 0.2], [0.7, 0.3], [0.1, 0.9]]


def two_causes():
    model = edits.add_plate(pgm.Model().add("A", table=[0.3, 0.7]).add("B", table=[0.4, 0.6]), "N", 4)
    return model.add("Y", parents=["A", "B"], table=EITHER, plates=["N"])


def show_cut_short(user, model):
    user.show(model)
    assert user.document.edit_project("Unroll", lambda project: with_unrolled_view(project, 2))
    user.wait_for_answer()


def test_a_finding_that_is_not_drawn_counts(user):
    model = edits.set_finding(two_causes(), "Y", [None, None, None, "yes"])
    show_cut_short(user, edits.set_mark(edits.set_mark(model, ["A"], "exposure"), ["B"], "outcome"))
    user.document.select(Selection(("A", "B")))
    separation = user.bring_up(Independence, Separation)
    assert "are connected" in separation.verdict.text() and str(separation.trails.items[0]) == "A → Y[3] ← B"
    separation.source.setCurrentIndex(BY_HAND)
    assert "are separated" in separation.verdict.text()

    user.document.select(Selection(("A",)))
    assert "B, Y[0] and Y[1]" in user.bring_up(Independence, OneNode).meaning.toPlainText()
    assert user.bring_up(Independence, Reasoning).list.placeholder == HIDDEN_FINDINGS
    seen = column_texts(user.bring_up(Causal, SeeingAndDoing).list, 2)
    assert float(seen[0]) == pytest.approx(0.4 * 0.9 / (0.4 * 0.9 + 0.6 * 0.8), abs=1e-6)
    yes, no = 0.3 * (0.4 * 0.9 + 0.6 * 0.8), 0.7 * (0.4 * 0.7 + 0.6 * 0.1)
    assert float(column_texts(user.bring_up(Workbench, Query).table, 1)[0]) == pytest.approx(yes / (yes + no), abs=1e-6)
    assert not user.bring_up(Workbench, EliminationSteps).derivation.tables


def test_a_graph_that_lacks_parents_is_refused_and_the_whole_is_offered(user):
    show_cut_short(user, two_causes().add("Any", ["no", "yes"], distribution=pgm.formula("any(Y)")))
    dock = user.bring_up(Independence)
    gate = user.window.docks.frames[Independence].findChild(Gate)
    assert not dock.isVisible() and "Any depends on instances of Y that are not drawn" in gate.remark.text()
    user.push(gate.button)
    user.wait_for_answer()
    assert dock.isVisible() and "Y[3]" in user.model.variables


def test_a_node_after_time_needs_the_last_slice_to_be_drawn():
    model = pgm.Model().add("X", table=[0.5, 0.5], in_time=True).add("End", parents=["X"], table=EITHER[:2])
    model = edits.set_steps(model, 5)
    reasons = [missing_connection(model, copies) for copies in (3, 5)]
    assert "End depends on the project’s last slice" in reasons[0] and not reasons[1]
