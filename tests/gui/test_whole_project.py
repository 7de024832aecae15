"""A view that draws part of a project gives the project's numbers, and the docks agree on open decisions."""

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine.settling import UNDER_POLICIES
from pgmstudio.gui.docks.compare import Compare
from pgmstudio.gui.docks.decisions.dock import Decisions
from pgmstudio.gui.docks.decisions.policies import Policies
from pgmstudio.gui.docks.explanation import Explanation
from pgmstudio.gui.docks.matters.dock import Matters
from pgmstudio.gui.docks.matters.observe import ObserveNext
from pgmstudio.gui.docks.samples.dock import Samples
from pgmstudio.gui.docks.sensitivity.dock import Sensitivity
from pgmstudio.gui.docks.sensitivity.tornado import Tornado
from pgmstudio.gui.view_bar import unfold
from tests.gui.test_decisions import card, page
from tests.gui.user import column_texts
from tests.test_best_policies import stall, with_roles


def coins(tosses):
    model = pgm.Model().add("Bent", table=[0.5, 0.5]).add("Toss", parents=["Bent"], table=[[0.8, 0.2], [0.5, 0.5]])
    return edits.set_finding(edits.add_plate(model, "N", 12, ["Toss"]), "Toss", tosses)


def bent(heads):
    return pytest.approx(0.8**heads / (0.8**heads + 0.5**heads))


def test_a_decision_counts_the_instances_that_are_not_drawn(user, tmp_path):
    user.open_model(stall(), tmp_path / "a.pgms")
    assert card(user, "Open") == ["★ 30", "0"]
    assert user.document.tracks["Takings"].values.ravel() == pytest.approx([4] * 20)
    unfold(user.document, "unrolled")
    assert card(user, "Open") == ["★ 30", "0"] and "Buys[8]" not in user.model.variables
    assert column_texts(page(user, Policies).list) == ["yes"]
    user.document.edit_project("Findings", lambda model: edits.set_finding(model, "Buys", [None] * 10 + ["no"] * 10))
    assert card(user, "Open") == ["-10", "★ 0"]


def test_bars_marks_and_docks_count_the_findings_that_are_not_drawn(user, tmp_path):
    model = edits.pin_case(edits.save_case(coins([None] * 11 + ["yes"]), "One"), "One")
    user.open_model(edits.set_finding(model, "Toss", [None] * 9 + ["yes"] * 3), tmp_path / "a.pgms")
    unfold(user.document, "unrolled")
    user.wait_for_answer()
    user.wait(lambda: "Toss[0]" in user.document.pinned)
    assert (user.document.belief("Bent")[0], user.document.pinned["Bent"][0]) == (bent(3), bent(1))
    user.document.edit("Finding", lambda shown: edits.set_finding(shown, "Toss[0]", "yes"))
    tornado = user.bring_up(Sensitivity, Tornado)
    tornado.target.node.chosen.emit(["Bent"])
    user.wait(lambda: tornado.items)
    assert tornado.items[0].watched.posterior == bent(4)
    samples = user.bring_up(Samples)
    user.wait(lambda: samples.drawn)
    assert samples.drawn.estimates[0].exact == bent(4)


def test_slices_are_smoothed_by_later_findings(user):
    user.open("umbrella")
    seen = ["no"] * 8 + ["yes"] * 3
    user.document.edit_project("Findings", lambda model: edits.set_finding(model, "Umbrella", seen))
    unfold(user.document, "unrolled")
    user.wait_for_answer()
    assert user.document.belief("Rain[7]") == pytest.approx(pgm.infer(user.document.project)["Rain[7]"].probabilities)


def test_the_card_of_a_repeated_decision_follows_the_focus(user, tmp_path):
    model = pgm.Model().add("Rain", table=[0.5, 0.5]).add("Take", parents=["Rain"])
    model = model.add("Gain", parents=["Rain", "Take"], distribution=pgm.amounts([1, 0, 0, 1]))
    model = edits.add_plate(with_roles(model, ["Take"], ["Gain"]), "Days", 2, ["Rain", "Take", "Gain"])
    user.open_model(edits.set_finding(model, "Rain", ["yes", "no"]), tmp_path / "a.pgms")
    assert card(user, "Take") == ["★ 2", "1"]
    user.document.set_focus({"Days": 1})
    assert card(user, "Take") == ["1", "★ 2"]


def test_an_order_is_settled_in_the_project(user, tmp_path):
    model = pgm.Model().add("Oil", table=[0.5, 0.5]).add("Peek", parents=["Oil"]).add("Drill")
    model = model.add("Gain", parents=["Oil", "Drill"], distribution=pgm.amounts([5, 0, -4, 0]))
    model = edits.add_plate(with_roles(model, ["Peek", "Drill"], ["Gain"]), "Wells", 1, ["Drill", "Gain"])
    user.open_model(model, tmp_path / "a.pgms")
    unfold(user.document, "unrolled")
    page(user, Policies)
    dock = user.window.docks[Decisions]
    (button,) = (each for each in dock.fixes if each.isVisible())
    assert (button.text(), dock.unroll.isVisible()) == ("Peek first", True)
    user.push(button)
    user.wait_for_answer()
    assert dock.headline.text() == "Expected utility 2.5"


def test_the_docks_follow_the_policies_and_share_a_target(user):
    user.open("drilling")
    tornado = user.bring_up(Sensitivity, Tornado)
    user.wait(lambda: tornado.items)
    assert (
        tornado.items[0].watched.posterior == pytest.approx(121.75) and UNDER_POLICIES in tornado.target.remark.text()
    )
    tornado.target.node.chosen.emit(["Reservoir"])
    observe = user.bring_up(Matters, ObserveNext)
    user.wait(lambda: observe.rows)
    assert observe.result.target == "Reservoir" and observe.summary.text().startswith(UNDER_POLICIES)
    observe.target.chosen.emit(["Echo"])
    assert user.bring_up(Compare).targets.names == tornado.target.node.names == ["Echo"]
    explanation = user.bring_up(Explanation)
    user.wait(lambda: explanation.remark.text() == UNDER_POLICIES)
    assert "Survey = yes" in column_texts(explanation.list)[0]
