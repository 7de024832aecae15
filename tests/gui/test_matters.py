"""The dock of what matters, driven as a person does."""

import pytest

import pgmstudio as pgm
from pgmstudio.gui import clipboard
from pgmstudio.gui.docks.matters.arrows import Arrows
from pgmstudio.gui.docks.matters.conflicts import Conflicts
from pgmstudio.gui.docks.matters.dock import Matters
from pgmstudio.gui.docks.matters.findings import Findings
from pgmstudio.gui.docks.matters.observe import ObserveNext
from pgmstudio.gui.emphasis import Tone
from tests.gui.user import check_undo_redo_and_reopen, column_texts
from tests.job_data import DECLINE, decline_model

COST = 4


def turn_to(user, kind):
    page = user.window.docks[Matters].turn_to(kind)
    user.wait_for_answer()
    return page


@pytest.fixture
def page(user, tmp_path):
    user.open_model(decline_model(), tmp_path / "decline.pgms")
    user.command("Observe next")
    assert turn_to(user, ObserveNext).list.placeholder.startswith("Choose the node")
    user.click(user.title(DECLINE))
    return turn_to(user, ObserveNext)


def test_an_expert_ranks_observations_and_prices_them(user, page, tmp_path):
    assert column_texts(page.list) == ["Survey", "Drought", "Predators", "Grazing"]
    assert column_texts(page.list, 1) == ["0.4401", "0.1302", "0.0560", "0.0323"]
    assert (user.emphasis.tags["Survey"][0], user.emphasis.shades["Survey"]) == ("0.4401 bits", 1)
    user.click_cell(page.list, 2)
    assert (user.document.node, page.target.names) == ("Predators", [DECLINE])

    user.click_cell(page.list, 0, COST)
    user.type("100", "2,5", "-1")
    user.wait_for_answer()
    assert (column_texts(page.list, COST), user.steps) == (["100", "2.5", "–", "–"], 2)
    assert "not negative" in user.window.banner.message
    page.order.setCurrentIndex(1)
    assert column_texts(page.list)[:2] == ["Drought", "Survey"]
    user.push(page.copy)
    assert clipboard.text().startswith("Node\tBits\tShare\tCost\tBits per cost\nDrought\t0.130200")

    user.click_cell(page.list, 2, COST - 1)
    user.type("7", enter=False)
    user.keys("Ctrl+S")
    assert pgm.load(tmp_path / "decline.pgms").variables["Predators"].cost == 7
    check_undo_redo_and_reopen(user, tmp_path / "decline.pgms")


def test_the_pages_follow_the_findings_and_share_the_target(user, page):
    for name, state in (("Survey", "negative"), ("Drought", "yes"), ("Predators", "yes")):
        user.click(user.state(name, state))
    user.wait_for_answer()
    assert column_texts(page.list) == ["Grazing"]

    findings = turn_to(user, Findings)
    assert column_texts(findings.list, 2) == ["−37.9 points", "+21.1 points", "+17.5 points"]
    assert f"Survey = negative lowers P({DECLINE} = yes) from 83.3% to 45.4%" in findings.sentence.text()

    conflicts = turn_to(user, Conflicts)
    assert conflicts.prose.toPlainText().startswith("The findings conflict.")
    assert user.emphasis.tags == {"Survey": ("conflicts", Tone.BIASING)}

    arrows = turn_to(user, Arrows)
    assert user.emphasis.weights[DECLINE, "Survey"] == pytest.approx(0.75)
    arrows.measure.setCurrentIndex(1)
    user.window.workspace.analyses.cancel()
    assert (arrows.list.placeholder, user.emphasis.weights) == ("Cancelled.", {})
    user.wait()
    user.push(arrows.retry)
    user.wait_for_answer()
    assert column_texts(arrows.list, 2) == ["0.7500", "0.5700", "0.4750", "0.2850"]
    user.click_cell(arrows.list, 1)
    assert user.document.selection.arrows == (("Drought", DECLINE),)

    user.click(user.state(DECLINE, "yes"))
    assert "already known" in turn_to(user, ObserveNext).list.placeholder
    assert not user.emphasis.tags
