"""Influence diagrams in the window."""

import pytest
from PySide6.QtCore import QPointF

from pgmstudio import edits
from pgmstudio.figure.layout import with_positions
from pgmstudio.gui import clipboard
from pgmstudio.gui.canvas.faces import answered_face
from pgmstudio.gui.docks.decisions.dock import Decisions
from pgmstudio.gui.docks.decisions.information import Information
from pgmstudio.gui.docks.decisions.outcomes import Outcomes
from pgmstudio.gui.docks.decisions.policies import Policies
from pgmstudio.gui.docks.problems import find_problems
from tests.gui.user import check_undo_redo_and_reopen, column_texts, drop_stock
from tests.job_data import DECLINE, decline_model
from tests.support import example


def page(user, kind):
    found = user.bring_up(Decisions, kind)
    user.wait(lambda: not found.inquiry.is_pending)
    return found


def card(user, name):
    user.wait_for_answer()
    return [each.text for each in answered_face(user.document, name).options or ()]


def test_a_fence_is_drawn_priced_and_chosen(user, tmp_path):
    places = {"Drought": (0, 0), "Predators": (200, 0), "Grazing": (400, 0), DECLINE: (200, 130), "Survey": (0, 130)}
    user.open_model(edits.place(decline_model(), places), tmp_path / "a.pgms")
    for title, name, at in (
        ("Decision", "Fence", (600, 0)),
        ("Utility", "Cost", (600, 150)),
        ("Utility", "Loss", (420, 150)),
    ):
        steps = user.steps
        drop_stock(user, title, user.canvas.camera.screen_rect((*at, *at)).center())
        user.type(name)
        assert (user.model.variables[name].role, user.steps) == (title.lower(), steps + 1)
    user.window.workspace.fit_requested.emit()
    user.wait()
    for tail, head in (("Fence", "Grazing"), ("Fence", "Cost"), (DECLINE, "Loss")):
        user.drag(user.rim(tail), QPointF(user.title(head)))
    for name, numbers in (("Grazing", ["0", "0.4"]), ("Cost", ["-5", "0"]), ("Loss", ["-100", "0"])):
        user.click(user.title(name))
        user.window.docks.bring_up(type(user.table))
        user.wait()
        user.click_cell(user.table.view, 0, 0)
        user.type(*numbers)
    assert card(user, "Fence") == ["★ -34.89", "-38.303"]
    assert user.document.belief(DECLINE)[0] == pytest.approx(0.2989) and not find_problems(user.document)
    information = page(user, Information)
    assert [column_texts(information.list, part)[0] for part in range(3)] == ["Drought", "Fence", "0.2688"]
    user.click(user.state("Fence", "no"))
    assert not card(user, "Fence") and user.window.docks[Decisions].headline.text() == "Expected utility -38.3032"
    check_undo_redo_and_reopen(user, tmp_path / "a.pgms")


def test_the_pages_follow_the_selection_and_the_findings(user):
    user.open("drilling")
    assert (card(user, "Survey"), card(user, "Drill")) == (["★ 121.75", "35"], ["☆ 35", "0"])
    page(user, Policies)
    user.click(user.title("Drill"))
    policies = page(user, Policies)
    assert column_texts(policies.list, 2) == ["yes", "yes", "no", "yes"]
    user.push(policies.copy)
    assert clipboard.text().splitlines()[4].endswith("not reached")
    assert column_texts(page(user, Outcomes).list) == ["-430", "-30", "270", "1070"]
    user.click(user.state("Echo", "flat"))
    assert "Choose an option for Survey" in page(user, Policies).list.placeholder
    assert find_problems(user.document)[0].nodes == ("Echo", "Survey")
    user.click(user.state("Survey", "yes"))
    assert card(user, "Drill") == ["-304.71", "★ -30"]


def test_one_click_settles_an_order(user, tmp_path):
    model = edits.set_role(example("drilling").add("Peek", parents=["Reservoir"]), "Peek", "decision")
    user.open_model(with_positions(model), tmp_path / "a.pgms")
    dock = user.window.docks[Decisions]
    assert "decided first" in page(user, Policies).list.placeholder and not card(user, "Drill")
    user.push(next(button for button in dock.fixes if button.text() == "Peek first"))
    user.wait_for_answer()
    assert (dock.headline.text(), user.steps) == ("Expected utility 255", 1)


def test_a_cancelled_page_can_be_tried_again(user):
    user.open("drilling")
    information = page(user, Information)
    information.accuracy.setValue(80)
    user.window.workspace.analyses.cancel()
    user.wait(information.retry.isVisible)
    user.wait()
    assert not column_texts(information.list)
    user.push(information.retry)
    user.wait(lambda: not information.inquiry.is_pending)
    assert column_texts(information.list) == ["Reservoir", "Echo"] and information.retry.isHidden()
