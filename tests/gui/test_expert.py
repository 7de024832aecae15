"""A whole job with mouse and keyboard: a model from expert opinion, its cases, its sensitivity and a decision."""

import shutil

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui import clipboard, settings
from pgmstudio.gui.docks.cases.dock import CaseTable
from pgmstudio.gui.docks.decisions.information import Information
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.matters.dock import Matters
from pgmstudio.gui.docks.matters.observe import ObserveNext
from pgmstudio.gui.docks.palette import Palette
from pgmstudio.gui.docks.sensitivity.dock import CurvePage, Sensitivity, Tornado
from tests.gui.test_cases import save_as
from tests.gui.test_decisions import card, page
from tests.gui.test_node_kinds import choose_kind, first, type_cells
from tests.gui.test_report import dialog_for
from tests.gui.test_sensitivity import fill
from tests.gui.user import ALT, check_undo_redo_and_reopen, column_texts
from tests.job_data import DECLINE

CASES = ["0.383032", "0.699040", "0.658000", "0.298900"]


def give_numbers(user, name, *numbers):
    user.keys("Alt+5")
    user.click(user.title(name))
    type_cells(user, 0, *numbers)


def draw(user):
    user.push(user.window.tabs.gallery.new)
    for name, x in (("Drought", 130), ("Predators", 360), ("Grazing", 590)):
        user.double_click(QPoint(x, 60))
        user.type(name)
    user.drag(user.rim("Drought"), QPoint(360, 190))
    clipboard.put_text(DECLINE)
    user.keys("Ctrl+V", "Return")
    for name in ("Predators", "Grazing"):
        user.drag(user.rim(name), user.title(DECLINE))
    user.drag(user.rim(DECLINE), QPoint(360, 320))
    user.type("Survey")
    for name, *numbers in (("Drought", ".3"), ("Predators", ".2"), ("Grazing", ".4"), ("Survey", ".85", ".10")):
        give_numbers(user, name, *numbers)
    for name in user.model.variables:
        user.click(user.title(name))
        user.push(user.window.docks[Inspector].notes.field)
        user.type("Rangers' <b>log</b>", enter=False)
    choose_kind(user, DECLINE, "Noisy-OR or MAX")
    type_cells(user, 0, ".6", ".5", ".3", ".05")


def soften(user, kind, *numbers):
    user.click(user.title("Drought"))
    user.keys("E")
    dialog = QApplication.activeModalWidget()
    user.choose(dialog.kinds, kind)
    user.click_cell(dialog.table, 0)
    user.type(*numbers)
    assert QApplication.activeModalWidget() is dialog
    user.keys("Return")


def weigh_evidence(user):
    assert first(user, DECLINE) == 0.383032
    user.push(user.table.bar.as_table)
    assert column_texts(user.table.view)[0] == "0.867"
    user.push(user.table.bar.as_table)
    user.click(user.state("Survey", "yes"))
    assert (first(user, DECLINE), first(user, "Drought")) == (0.840690, 0.483596)
    user.click(user.state("Survey", "yes"))
    soften(user, "Likelihood", ".8", ".2")
    assert (first(user, "Drought"), first(user, DECLINE)) == (0.631579, 0.532720)
    soften(user, "Fixed", "80%")
    assert first(user, DECLINE) == 0.608752
    user.keys("Ctrl+Shift+E")


def compare_cases(user, choose_path, path):
    user.command("Compare cases")
    dock = user.window.docks[CaseTable]
    user.push(dock.targets)
    user.type("Pobl")
    save_as(user, dock, "Baseline")
    for name, node, keys in (("Drought", "Drought", ()), ("Both", "Grazing", (ALT,)), ("No grazing", "Drought", ())):
        user.click(user.state(node, "no" if keys else "yes"), *keys)
        save_as(user, dock, name)
    assert column_texts(dock.list, 1) == CASES
    choose_path(path)
    dock.export_results.trigger()
    user.wait_for_answer()
    assert "0.2989" in path.read_text(encoding="utf-8")
    user.keys("Ctrl+Shift+E")


def find_what_matters(user, look):
    user.click(user.title(DECLINE))
    user.command("Observe next")
    user.wait_for_answer()
    ranks = user.window.docks[Matters].turn_to(ObserveNext).list
    assert column_texts(ranks) == ["Survey", "Drought", "Predators", "Grazing"]
    assert column_texts(ranks, 1) == ["0.4401", "0.1302", "0.0560", "0.0323"]
    look(3)
    user.command("Tornado")
    tornado = user.window.docks[Sensitivity].turn_to(Tornado)
    user.wait(lambda: tornado.items)
    user.click_cell(tornado.list, column_texts(tornado.list).index("P(Drought = yes)"))
    look(4)
    curve = user.window.docks[Sensitivity].turn_to(CurvePage)
    fill(user, curve, curve.start, ".2")
    fill(user, curve, curve.end, ".4")
    assert curve.sentence.text().endswith("from 0.337888 to 0.428176.")
    look(5)


def add_node(user, title, name):
    user.push(user.window.docks[Palette].tiles[title])
    user.type(name)
    user.command("Automatic layout")
    user.wait_for_answer()


def price_a_fence(user, look):
    steps = user.steps
    for title, name in (("Decision", "Fence"), ("Utility", "Cost"), ("Utility", "Loss")):
        add_node(user, title, name)
    for tail, head in (("Fence", "Grazing"), ("Fence", "Cost"), (DECLINE, "Loss")):
        user.drag(user.rim(tail), user.title(head))
    for name, *numbers in (("Grazing", "0", ".4"), ("Cost", "-5", "0"), ("Loss", "-100", "0")):
        give_numbers(user, name, *numbers)
    assert card(user, "Fence") == ["★ -34.89", "-38.303"]
    assert [column_texts(page(user, Information).list, part)[0] for part in (0, 2)] == ["Drought", "0.2688"]
    look(6)
    user.keys("Alt+0", *["Ctrl+Z"] * (user.steps - steps))


def grow_the_model(user):
    add_node(user, "Node", "Fire")
    before = pgm.infer(user.model)
    user.click(user.title(DECLINE))
    user.command("Convert to a table")
    user.drag(user.rim("Fire"), user.title(DECLINE))
    user.click(user.title("Drought"))
    user.push(user.window.docks[Inspector].states.buttons["add"])
    user.type("severe")
    assert user.model.variables["Drought"].states[2] == "severe" and "Fire" in user.model.variables[DECLINE].parents
    assert all(before[name].probabilities[0] == first(user, name) for name in before)
    assert user.model.variables[DECLINE].distribution.invented_count == 24
    user.command("Compare cases")
    user.wait_for_answer()
    assert column_texts(user.window.docks[CaseTable].list, 1) == CASES

    user.keys("Alt+5")
    user.click(user.title(DECLINE))
    user.click_cell(user.table.view, 0)
    clipboard.put_text("86,5\t13,5\n80,5\t16,5\n70\t30\n")
    user.keys("Ctrl+V")
    assert user.rows(DECLINE)[:3] == [[0.865, 0.135], [0.805, 0.165], [0.7, 0.3]]
    assert user.model.variables[DECLINE].distribution.draft_rows.tolist() == [1]


def test_a_model_from_expert_opinion(user, tmp_path, choose_path, look=lambda _: None):
    draw(user)
    look(1)
    weigh_evidence(user)
    compare_cases(user, choose_path, tmp_path / "cases.csv")
    look(2)
    find_what_matters(user, look)
    price_a_fence(user, look)
    grow_the_model(user)
    look(7)

    choose_path(tmp_path / "decline.html")
    user.push(dialog_for(user, ".html").export)
    user.wait_for_answer()
    assert "&lt;b&gt;log" in (tmp_path / "decline.html").read_text(encoding="utf-8")
    choose_path(tmp_path / "decline.xdsl")
    user.command("GeNIe")
    user.wait_for_answer()
    assert "placeholder" in user.window.banner.message and "Grazing" in user.window.banner.message
    look(8)

    unsaved = user.document.project
    assert user.window.recovery.flush()
    (folder,) = (settings.home() / "recovery").glob("*/")
    shutil.copytree(folder, folder.with_name("left-by-a-kill"))
    choose_path(tmp_path / "decline.pgms")
    check_undo_redo_and_reopen(user, tmp_path / "decline.pgms")
    user.window.recovery.restore()
    assert user.document.project == unsaved and user.document.is_modified
    assert user.rows("Drought") == [pytest.approx([0.3, 0.7, 0])]
