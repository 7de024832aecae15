import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

import pgmstudio as pgm
from pgmstudio.gui import data_edits, data_jobs
from pgmstudio.gui.attached import Attached, Choice
from pgmstudio.gui.data_reading import as_read
from pgmstudio.gui.docks.data import blocks
from pgmstudio.gui.docks.data.columns import Columns
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.data.rows import Cases
from pgmstudio.gui.document import Document
from pgmstudio.gui.worker_process import open_for_display
from pgmstudio.learning.binning import cuts_of
from pgmstudio.model import edits
from pgmstudio.model.findings import Observed
from pgmstudio.model.learning import Bins
from pgmstudio.model.textbook import hidden_markov_model
from tests.gui.user import LEFT, NO_KEYS, column_texts, drop_file


def settle(user):
    workspace = user.window.workspace
    for _ in range(2):  # a survey is followed by the cells in view
        user.wait(lambda: not workspace.tables.jobs and not workspace.long_jobs.jobs)


def drop_on_window(user, path):
    drop_file(user, path, QPointF(600, 200), user.window)
    settle(user)


def pick(user, box, text):
    box.setCurrentIndex(box.findText(text))
    assert box.isVisible() and box.currentText() == text
    box.activated.emit(box.currentIndex())
    settle(user)


def enter(user, field, text):
    user.push(field)
    user.keys("Ctrl+A", "Backspace")
    user.type(text)
    settle(user)


def test_from_a_dropped_file_to_nodes_and_back_after_saving(user, tmp_path, choose_path):
    path = tmp_path / "trees.csv"
    frame = pd.DataFrame({"ID": range(200), "Site": "North", "Height": np.arange(200) / 2})
    frame["Damage"], frame["Region"] = ["None", "Mild", "", "unknown"] * 50, ["NA", "EU"] * 100
    frame["Count"] = [1, 2] * 100
    frame.to_csv(path, sep=";", index=False, encoding="utf-8-sig")
    drop_on_window(user, path)
    dock = user.window.docks[Data]
    page = dock.turn_to(Columns)
    side = page.side
    assert user.document.name == "trees" and not user.document.is_modified
    assert column_texts(page.list, 1) == ["ID", "Constant", "Number", "3 states", "2 states", "2 states"]
    assert column_texts(page.list, 3) == ["", "", "", "25.0%", "", ""]

    user.click_cell(page.list, 3)
    enter(user, side.missing, "unknown")
    user.click_cell(page.list, 2)
    pick(user, side.kind, "Bins by quantiles")
    assert side.histogram.cuts == pytest.approx([25, 50, 75], abs=0.5) and user.steps == 0
    user.click_cell(page.list, 5)
    pick(user, side.kind, "Row weights")
    assert "weights total 300" in dock.summary.text()

    user.click_cell(page.list, 3)
    dragged = page.list.dragged()
    user.canvas.dropEvent(QDropEvent(QPointF(200, 120), Qt.DropAction.CopyAction, dragged, LEFT, NO_KEYS))
    settle(user)
    assert user.model.variables["Damage"].states == ("None", "Mild")
    assert (user.area("Damage").center() - QPointF(200, 120)).manhattanLength() < 3
    assert page.make_all.text() == "Make 2 nodes"
    user.push(page.make_all)
    settle(user)
    assert list(user.model.variables) == ["Damage", "Height", "Region"] and user.steps == 3
    assert set(user.model.variables["Region"].states) == {"NA", "EU"}
    assert user.model.learning.binding("Height").bins == Bins("quantiles", 4)
    areas = [user.area(name) for name in user.model.variables]
    assert all(user.canvas.rect().contains(area.toRect()) for area in areas)
    assert sum(a.intersects(b) for a in areas for b in areas) == len(areas)

    def cuts():
        return cuts_of(user.model.variables["Height"].discrete)

    user.click_cell(page.list, 2)
    enter(user, side.cuts, "10; 60")
    assert cuts() == [10, 60] and side.kind.currentText() == "Bins by hand"
    user.drag(QPointF(side.histogram.x_of(60), 30), QPointF(side.histogram.x_of(80), 30), side.histogram)
    settle(user)
    assert cuts() == pytest.approx([10, 80], abs=1)
    user.keys("Ctrl+Z")
    settle(user)
    assert side.cuts.text() == "10; 60"
    enter(user, side.cuts, "ten")
    assert "ten" in user.window.banner.message and cuts() == [10, 60]

    choose_path(project := tmp_path / "model.pgms")
    user.keys("Ctrl+S", "Ctrl+W")
    assert "trees.csv" not in project.read_text(encoding="utf-8")
    user.open(project)
    assert user.document.data.path == path.resolve() and cuts() == [10, 60] and user.window.toolbar.isVisible()
    user.window.docks.bring_up(Data)
    frame[:50].to_csv(path, index=False)
    for _ in range(2):
        user.window.data_keeper.look_at_file()
    settle(user)
    assert dock.summary.text().startswith("50 rows") and cuts() == [10, 60]
    path.write_text("a,b\n1,2\n1,2\n3,4,5\n")
    for _ in range(2):
        user.window.data_keeper.look_at_file()
    settle(user)
    assert "line 4" in dock.notes.text() and dock.reading.isVisible() and not column_texts(page.list)


def test_matching_a_model_and_stepping_through_rows(user, tmp_path, monkeypatch):
    model = pgm.Model().add("Rain", table=[0.2, 0.8]).add("Wet", parents=["Rain"], table=[[0.9, 0.1], [0.1, 0.9]])
    pgm.save(model, tmp_path / "rain.pgms")
    rows = ["yes,yes", "no,<b>damp</b>", "no,", *["no,no"] * 20_000, "maybe,yes"]
    (path := tmp_path / "days.csv").write_text("\n".join(["rain,Lawn", *rows]))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(tmp_path / "rain.pgms"), str(path)], ""))
    user.keys("Ctrl+O")
    settle(user)
    dock = user.window.docks[Data]
    match = dock._stack.currentWidget()
    assert len(user.window.workspace.documents) == 1 and column_texts(match.nodes, 1) == ["rain", "—"]
    user.click_cell(match.nodes, 1)
    pick(user, match.source, "Lawn")
    assert [column_texts(match.strays, part) for part in (0, 1)] == [["<b>damp</b>"], ["1"]]
    assert "&lt;b&gt;" in match.strays.rows.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert dock.survey.faulty_rows == 2
    user.click_cell(match.strays, 0, 2)
    user.type("yes")
    settle(user)
    assert user.model.learning.binding("Wet").aliases == {"<b>damp</b>": "yes"} and dock.survey.faulty_rows == 1

    page, steps = dock.turn_to(Cases), user.steps
    settle(user)
    user.click_cell(page.grid, 0)
    settle(user)
    assert dict(user.model.evidence) == {"Rain": Observed("yes"), "Wet": Observed("yes")}
    pick(user, page.target, "Withhold Rain")
    user.keys("Down")
    settle(user)
    user.wait_for_answer()
    assert dict(user.model.evidence) == {"Wet": Observed("yes")}
    assert f"Rain is no, to which the model gives {0.08 / 0.26:.1%}" in page.verdict.text()
    assert user.emphasis.tags["Rain"][0] == "in this row: no"
    user.push(page.next)
    settle(user)
    assert not user.model.evidence
    user.push(page.next_fault)
    settle(user)
    assert page.row == len(rows) - 1 and page.verdict.text().startswith("Line 20005") and user.steps == steps + 1
    cell = page.cells.index(page.row, 0)
    user.wait(lambda: cell.data() == "maybe")
    assert "not a state of Rain" in cell.data(Qt.ItemDataRole.ToolTipRole)
    assert sum(len(block.places) for block in page.cells.blocks.values()) <= 3 * blocks.ROWS
    user.keys("Ctrl+Z")
    assert not user.model.evidence and not user.emphasis.tags and user.steps == steps
    user.push(page.is_evidence)
    user.click_cell(page.grid, 0)
    settle(user)
    assert not user.model.evidence

    user.window.workspace.add(Document(hidden_markov_model(), "In time"))
    user.wait()
    drop_file(user, path, QPointF(3, 3))  # beside the time region
    assert user.document.data.path == path.resolve() and user.steps == 0


def attach(tmp_path, **columns):
    pd.DataFrame(columns).to_csv(path := tmp_path / "table.csv", index=False)
    return Attached(path).restamped()


def test_choices_made_before_the_nodes_are_used(tmp_path):
    x = np.arange(100) + 0.5
    data = attach(tmp_path, x=x, y=np.where(x < 30, "low", "high"), z=["a", "b", "NA", "?"] * 25)
    data = data.choosing({"x": Choice(Bins("target", 2, "y")), "z": Choice(missing=("?",))})
    previewed = data_jobs.survey(pgm.Model(), data).columns
    model = data_edits.with_nodes(pgm.Model(), data, ["x"])
    assert list(model.variables) == ["x", "y"]
    assert cuts_of(model.variables["x"].discrete) == list(previewed[0].cuts) == [30]
    model = data_edits.with_nodes(model, data)
    assert set(model.variables["z"].states) == {"a", "b", "NA"} and previewed[2].gaps == 25
    assert data_edits.with_choices(model, data, {"z": Choice(missing=("?", "NA"))}).variables["z"].states == ("a", "b")


def test_a_model_with_numbers_keeps_its_cut_points_when_a_value_is_called_missing(tmp_path):
    data = attach(tmp_path, x=[-99] * 50 + list(range(50))).choosing({"x": Choice(Bins("width", 2))})
    sketch, choices = data_edits.with_nodes(pgm.Model(), data), {"x": Choice(missing=("-99",))}
    assert cuts_of(data_edits.with_choices(sketch, data, choices).variables["x"].discrete) == pytest.approx(
        [24.5], abs=1
    )
    fitted = edits.set_table(sketch, "x", [0.3, 0.7])
    changed = data_edits.with_choices(fitted, data, choices)
    assert changed.variables == fitted.variables and data_jobs.survey(as_read(changed), data).columns[0].gaps == 50


def test_a_sketch_takes_its_states_from_the_data(tmp_path):
    (path := tmp_path / "diagram.txt").write_text("dag { Age -> Diet }")
    model, data = open_for_display(path)[0].model, attach(tmp_path, age=np.arange(40) / 3, diet=["good", "poor"] * 20)
    assert data_jobs.survey(as_read(model), data).faulty_rows == 40
    model = data_edits.with_own_states(model, data, ["Age", "Diet"])
    assert model.arrows == [("Age", "Diet")] and data_jobs.survey(as_read(model), data).faulty_rows == 0
    assert open_for_display(data.path.rename(tmp_path / "table.txt")) is None


def test_another_sheet_is_offered_when_one_is_refused(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Empty")
        pd.DataFrame({"a": ["x", "y"], "b": [1, 2]}).to_excel(book, sheet_name="Cases", index=False)
    survey = data_jobs.survey(pgm.Model(), Attached(path, "Empty"))
    assert "empty" in survey.refusal and survey.sheets == ("Empty", "Cases")
    assert data_jobs.survey(pgm.Model(), Attached(path, "Cases")).rows == 2
