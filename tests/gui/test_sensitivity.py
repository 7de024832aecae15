import pytest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.gui.docks.sensitivity.dock import CurvePage, Sensitivity, Tornado, Tuning
from pgmstudio.gui.proposal_bar import ProposalBar
from tests.gui.user import column_texts
from tests.support import example
from tests.test_sensitivity import decline


def opened(user, model, path):
    user.open_model(model, path / "model.pgms")
    dock = user.window.docks.bring_up(Sensitivity)
    user.wait()
    return dock


def fill(user, page, field, text):
    user.retype(field, text)
    user.wait(lambda: not page.inquiry.is_pending)


def test_from_a_bar_to_its_row_its_curve_and_a_tuned_entry(user, tmp_path):
    dock = opened(user, edits.set_locked(decline(), ["Predators"]), tmp_path)
    tornado = dock.turn_to(Tornado)
    assert tornado.list.placeholder.startswith("Choose a target")
    user.click(user.title("Decline"))
    user.wait(lambda: tornado.items)
    texts = column_texts(tornado.list)
    user.click_cell(tornado.list, texts.index("P(Decline = yes | only Grazing = yes)"))
    assert (user.document.node, user.table.view.currentIndex().row(), tornado.is_shown) == ("Decline", 4, True)
    user.click_cell(tornado.list, texts.index("P(Drought = yes)"))
    assert user.emphasis.tags["Drought"][0] == "varied" and "Survey" not in user.emphasis.tints
    user.push(tornado.copy)
    assert "P(Drought = yes)\t0.3\t0.27\t" in QApplication.clipboard().text()

    curve = dock.turn_to(CurvePage)
    fill(user, curve, curve.start, "0.2")
    fill(user, curve, curve.end, "0.4")
    assert curve.sentence.text().endswith("from 0.2 to 0.4 moves P(Decline = yes) from 0.337888 to 0.428176.")
    fill(user, curve, curve.end, "4")
    assert "between 0 and 1" in curve.message.text()

    tuning, before = dock.turn_to(Tuning), user.document.project
    fill(user, tuning, tuning.wanted, "0.428176")
    texts = column_texts(tuning.list)
    assert "P(Predators = yes)" not in texts
    for text in ("P(Grazing = yes)", "P(Drought = yes)"):
        user.click_cell(tuning.list, texts.index(text))
        user.wait_for_answer()
        assert user.document.belief("Decline")[0] == pytest.approx(0.428176)
    assert user.document.project is before and user.rows("Grazing") == [[0.4, 0.6]]
    user.push(user.window.findChild(ProposalBar).apply)
    user.wait(lambda: "already" in tuning.list.placeholder)
    assert user.steps == 1 and user.rows("Drought")[0] == pytest.approx([0.4, 0.6])
    user.document.undo()
    assert user.document.project is before


def test_in_the_unrolled_view_a_change_reaches_the_shared_table(user, tmp_path):
    model = edits.set_finding(example("umbrella"), "Umbrella[1]", pgm.Observed("yes"))
    dock = opened(user, model, tmp_path)
    user.push(dock.parentWidget().button)
    user.wait_for_answer()
    dock.target.node.chosen.emit(["Rain[2]"])
    tuning = dock.turn_to(Tuning)
    user.wait()
    fill(user, tuning, tuning.wanted, "60%")
    assert f"{user.document.belief('Rain[2]')[0]:.6f}" in tuning.note.text()
    user.click_cell(tuning.list, column_texts(tuning.list).index("P(Rain[t] = yes | Rain[t-1] = yes)"))
    user.wait_for_answer()
    assert user.document.belief("Rain[2]")[0] == pytest.approx(0.6)
    assert user.document.proposed.variables["Rain"].initial == model.variables["Rain"].initial
    curve = dock.turn_to(CurvePage)
    curve.node.chosen.emit(["Rain[0]"])
    user.wait(lambda: curve.items)
    assert column_texts(curve.list) == ["P(Rain[0] = yes)", "P(Rain[0] = no)"]


def test_the_other_pages_have_something_to_show_at_once(user):
    user.open("drilling")
    tornado = user.bring_up(Sensitivity, Tornado)
    user.wait(lambda: tornado.items)
    curve = user.bring_up(Sensitivity, CurvePage)
    user.wait(lambda: curve.items)
    assert curve.items[0].text == tornado.items[0].text == "P(Reservoir = dry)"
    user.click_cell(curve.list, 2)
    user.bring_up(Sensitivity, Tornado)
    user.choose(tornado.kind, "from 0")
    user.wait_for_answer()
    user.bring_up(Sensitivity, CurvePage)
    assert curve.items[0].text == "P(Reservoir = rich)"
    assert user.bring_up(Sensitivity, Tuning).note.text() == "The target is now 121.75."
