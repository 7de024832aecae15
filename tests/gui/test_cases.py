"""The Cases dock, driven as a person does."""

import csv

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from pgmstudio import edits
from pgmstudio.gui.docks.cases.dock import CaseTable
from pgmstudio.gui.docks.evidence import Evidence
from tests.gui.user import ALT, column_texts
from tests.job_data import DECLINE, decline_model
from tests.test_cases import CASES, DECLINES, with_cases


def opened(user, model, tmp_path):
    user.open_model(model, tmp_path / "a.pgms")
    user.command("Compare cases")
    dock = user.window.docks[CaseTable]
    dock.targets.chosen.emit([DECLINE])
    user.wait_for_answer()
    return dock


def save_as(user, dock, name, then=""):
    user.answer_text(name, then)
    user.push(dock.save)
    user.wait_for_answer()


def test_save_compare_export_and_edit(user, tmp_path, choose_path):
    dock = opened(user, decline_model(), tmp_path)
    save_as(user, dock, "Baseline")
    for name, state, keys in (("Drought", "Drought", ()), ("Both", "Grazing", (ALT,)), ("Fence", "Drought", ())):
        user.click(user.state(state, "no" if keys else "yes"), *keys)
        save_as(user, dock, name)
    assert column_texts(dock.list, 1) == ["0.383032", "0.699040", "0.658000", "0.298900"]
    assert dock.chart.values == pytest.approx(dict(zip(CASES, DECLINES, strict=True)))

    user.click_cell(dock.list, 0)
    user.push(dock.pin)
    user.wait_for_answer()
    assert (
        column_texts(dock.list, 1)[1] == "0.699040  (+0.316008)"
        and "Baseline" in user.window.docks[Evidence].cases.legend.text()
    )
    assert user.document.pinned[DECLINE][0] == pytest.approx(DECLINES[0])
    user.keys("Ctrl+C")
    assert "0.69904" in QApplication.clipboard().text().replace(",", ".")
    choose_path(tmp_path / "out.csv")
    dock.export_results.trigger()
    user.wait_for_answer()
    rows = list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [float(cell) for cell in rows[2][1:3]] == pytest.approx([0.69904, 0.316008])

    before = column_texts(dock.list, 1)
    user.document.edit("Convert", lambda model: edits.convert_to_table(model, DECLINE))
    user.document.edit("Grow", lambda model: edits.add_arrow(model.add("Fire"), "Fire", DECLINE))
    user.document.edit("Add state", lambda model: edits.add_state(model, "Drought", "severe"))
    user.wait_for_answer()
    assert "Fire" in dock.comparison.model.variables and column_texts(dock.list, 1) == before
    user.document.edit("Edit", lambda model: edits.set_table(model, "Drought", [1, 0, 0]))
    user.wait_for_answer()
    assert column_texts(dock.list, 1)[1] == "0.699040  (±0)"


def test_nothing_is_overwritten_unasked(user, tmp_path, choose_path, monkeypatch):
    dock = opened(user, with_cases(decline_model(), CASES), tmp_path)
    choose_path(tmp_path / "cases.xlsx")
    dock.export_cases.trigger()
    save_as(user, dock, "Drought", then="Cancel")
    assert user.steps == 0
    user.click_cell(dock.list, 1)
    user.answer_dialog("Replace")
    user.push(dock.renew)
    assert not user.model.cases["Drought"]
    user.answer_text("Nothing")
    user.push(dock.rename)
    user.click_cell(dock.list, 2)
    user.push(dock.apply)
    user.keys("Del")
    assert list(user.model.cases) == ["Baseline", "Nothing", "Both"] and list(user.model.evidence) == ["Grazing"]
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "cases.xlsx"), ""))
    user.push(dock.load)
    user.wait_for_answer()
    assert column_texts(dock.list) == ["Baseline", "Nothing", "Both", "Drought", "Fence"] and user.steps == 5


def test_reasons_and_cancel(user, tmp_path):
    model = edits.set_table(with_cases(decline_model(), CASES), "Drought", [0, 1])
    dock = opened(user, model, tmp_path)
    user.click_cell(dock.list, 1)
    assert column_texts(dock.list, 1)[:2] == ["0.247600", "–"] and "Drought = yes" in dock.remark.text()
    dock.targets.chosen.emit(["Survey"])
    dock.stop.click()
    user.wait_for_answer()
    assert dock.comparison is None and dock.stop.text() == "Resume"
    user.push(dock.stop)
    user.wait_for_answer()
    assert dock.chart.title == "P(Survey = positive)"
