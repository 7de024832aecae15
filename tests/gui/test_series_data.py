"""Data in the Timeline and Instances docks: typed, pasted and dropped."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QLabel

import pgmstudio as pgm
from pgmstudio.gui.docks.series.cells import Cells
from pgmstudio.gui.docks.series.curve import CurvePage
from pgmstudio.gui.docks.series.instances import Instances
from pgmstudio.gui.docks.series.predictive import checked_node
from pgmstudio.gui.docks.series.values import Values
from pgmstudio.model.edits.sequences import all_sequences
from tests.gui.test_plates import coin
from tests.gui.test_time import timeline
from tests.gui.user import column_texts, drop_file


def page(user, name, kind):
    user.window.commands.run(f"page-{name}")
    user.wait_for_answer()
    return user.window.docks[Instances].findChild(kind)


def headings(grid, orientation=Qt.Orientation.Horizontal):
    count = grid.cells.columnCount() if orientation == Qt.Orientation.Horizontal else grid.cells.rowCount()
    return [grid.cells.headerData(at, orientation) for at in range(count)]


def paste(user, grid, row, column, text):
    user.click_cell(grid, row, column)
    user.paste(text)


def schools():
    """The inner plate is drawn first."""
    model = pgm.edits.add_plate(pgm.edits.add_plate(pgm.Model(), "Pupils"), "Schools")
    model = (
        model.add("a", distribution=pgm.gaussian(0, variance=100), plates=["Schools"])
        .add("x", distribution=pgm.parameter(1.5), plates=["Pupils", "Schools"])
        .add("y", distribution=pgm.family("normal", mean="a + x", sd=1), plates=["Pupils", "Schools"])
    )
    return pgm.with_data(model, {"school": ["North"] * 3 + ["South"] * 2, "x": range(5), "y": [5, 6, 7, 8, 9]})


def check_an_input_is_never_blank_in_silence(user):
    model = pgm.edits.add_plate(pgm.Model(), "N").add("x", distribution=pgm.parameter(1.5), plates=["N"])
    model = model.add("mean", distribution=pgm.family("normal", mean="x", sd=1), plates=["N"])
    model = model.add("t", distribution=pgm.family("normal", mean="mean", sd=1), plates=["N"])
    user.show(pgm.edits.describe_plate(pgm.with_data(model, {"x": [3, 4], "t": [5, 6]}), "N", size=3))
    values, before = page(user, "values", Values), user.model
    assert column_texts(values.grid) == ["3", "4", "1.5"]
    assert "own value" in values.grid.cells.index(2, 0).data(Qt.ItemDataRole.ToolTipRole)
    user.click_cell(values.grid, 1, 0)
    user.keys("Del")
    assert "cannot be blank in row 1, where t" in user.window.banner.message
    paste(user, values.grid, 2, 2, "7")
    assert "Give x a value first" in user.window.banner.message and user.model is before
    for column in (2, 0):
        user.click_cell(values.grid, 1, column)
        user.keys("Del")
    assert column_texts(values.grid) == ["3", "1.5", "1.5"] and "no data" not in values.summary.text()
    user.document.edit("Retract", lambda model: pgm.edits.set_finding(model, "x", None))
    assert values.summary.text().startswith("x has no data in 1 row where t")


def check_a_pasted_column_sizes_a_plate(user):
    user.show(pgm.edits.add_plate(coin(), "N", nodes=["Toss"]))
    grid = page(user, "values", Values).grid
    grid.setFocus()
    user.type("h")
    assert "has no size yet" in user.window.banner.message and not user.model.evidence
    user.paste("tails\nheads\nheads\n")
    assert user.model.plates["N"].size == 3 and column_texts(grid) == ["tails", "heads", "heads"]


def check_outer_plates_come_first(user):
    user.show(schools())
    grid = page(user, "values", Values).grid
    assert headings(grid, Qt.Orientation.Vertical) == ["North, 0", "North, 1", "North, 2", "South, 0", "South, 1"]
    assert column_texts(grid, 1) == list("56789")
    paste(user, grid, 2, 1, "17\n18\n")
    assert column_texts(grid, 1) == ["5", "6", "17", "18", "9"]
    user.click_cell(grid, 3, 1)
    assert dict(user.document.focus) == {"Schools": 1, "Pupils": 0} and grid.currentIndex().row() == 3
    curve = page(user, "curve", CurvePage)
    user.wait(lambda: curve.fit is not None)
    assert (curve.fit.x.tolist(), curve.fit.y.tolist()) == ([3, 4], [18, 9])


def test_data_in_plates(user):
    """They share a window, whose workers are slow to start."""
    check_an_input_is_never_blank_in_silence(user)
    check_a_pasted_column_sizes_a_plate(user)
    check_outer_plates_come_first(user)


def test_a_predictive_check_is_of_the_observed_node():
    assert [checked_node(schools(), name) for name in ("a", "x", "y", None)] == ["y"] * 4


def test_reading_selecting_and_copying_in_the_timeline(user, monkeypatch):
    asked, flags = [], Cells.flags
    monkeypatch.setattr(Cells, "flags", lambda cells, index: asked.append(0) or flags(cells, index))
    model = pgm.edits.add_plate(pgm.Model(), "Sensors")
    model = model.add("v", in_time=True, distribution=pgm.gaussian(np.array([1, 2]), variance=4, length=2))
    model = model.add("Seen", in_time=True, plates=["Sensors"], table=[0.5, 0.5])
    user.show(pgm.with_data(model, {"sensor": ["a", "b"], "t": [0, 0], "Seen": ["yes", "no"]}))
    grid = timeline(user).grid
    assert headings(grid) == ["v", "Seen[t, a]"] and column_texts(grid)[0] == "1 ± 2,  2 ± 2"
    paste(user, grid, 0, 0, "[1.5, 2]\n[3, 4]\n")
    assert user.model.evidence["v"].values.tolist() == [[1.5, 2], [3, 4]]

    user.open("umbrella")
    dock = timeline(user)
    dock.steps.setValue(20_000)
    asked.clear()
    user.click(QPoint(20, 8), widget=dock.grid.horizontalHeader().viewport())
    dock.grid.setFocus()
    user.keys("Ctrl+A")
    dock.grab()
    assert dock.grid.selectionModel().selection()[0].height() > 20_000 and 0 < len(asked) < 5000

    paste(user, dock.grid, 0, 1, "no")
    user.click_cell(dock.grid, 0, 0)
    user.keys("Ctrl+C")
    user.click_cell(dock.grid, 0, 1)
    user.keys("Ctrl+V")
    assert pgm.model.observations.finding_on(user.model, "Umbrella[0]") is None
    paste(user, dock.grid, 0, 0, "do(no)\n\nnot no\n")
    assert [dock.grid.cells.index(row, 0).data(Qt.ItemDataRole.EditRole) for row in range(3)] == [
        "do(no)",
        "",
        "not no",
    ]


def drop_table(user, path, text, *answers):
    """Each answer sets the uses of some columns in one dialog. Returns what the dialogs said and suggested."""
    shown, timer = [], QTimer(interval=5)

    def answer():
        if dialog := QApplication.activeModalWidget():
            boxes = {box.accessibleName().removeprefix("Use of "): box for box in dialog.findChildren(QComboBox)}
            shown.append((dialog.findChild(QLabel).text(), [box.currentText() for box in boxes.values()]))
            for name, use in answers[len(shown) - 1].items() if len(shown) <= len(answers) else ():
                boxes[name].setCurrentText(use)
            dialog.done(len(shown) <= len(answers))

    path.write_text(text.replace("|", "\n"))
    before = user.model
    timer.timeout.connect(answer)
    timer.start()
    drop_file(user, path, user.canvas.rect().center())
    user.wait(lambda: user.model is not before or len(shown) > len(answers))
    timer.stop()
    return shown


def check_the_columns_of_sequences_can_be_chosen(user, tmp_path):
    def seen(*names):
        return [all_sequences(user.model)[name]["Observation"].values.tolist() for name in names]

    user.show(pgm.hidden_markov_model(["dry", "wet"], ["lo", "hi"]))
    path = tmp_path / "data.csv"
    first, again = drop_table(
        user, path, "id,t,cases|p,0,lo|p,2,hi|q,0,hi", {"cases": "Node: State"}, {"cases": "Node: Observation"}
    )
    assert first[1] == ["Sequence", "Time", "Not used"] and "“lo”" in again[0] and again[1][2] == "Node: State"
    assert seen("p", "q") == [[0, -1, 1], [1]]
    [(remark, uses)] = drop_table(user, path, "site,year,Observation|A,2001,lo|A,2002,hi|B,2003,hi|B,2004,lo", {})
    assert uses == ["Sequence", "Time", "Node: Observation"] and "“by”" not in remark
    assert seen("A", "B") == [[0, 1], [1, 0]]
    drop_table(user, path, "Patient ID;Visit;Observation|u;1;lo|u;2;hi|u;4;hi|v;1;lo")
    drop_table(user, path, "Patient ID;Call;Observation|w;1;lo|w;2;hi|w;4;hi|x;1;lo", {"Call": "Time"})
    assert seen("u", "w") == [[0, 1, -1, 1]] * 2


def counts():
    model = pgm.Model().add("Level", in_time=True, distribution=pgm.gaussian(0, variance=1))
    return model.add("Cases", in_time=True, distribution=pgm.family("poisson", rate="exp(Level)"))


def check_counts_are_whole_and_likeliest_belongs_to_its_project(user):
    user.open("umbrella")
    umbrella, dock = user.document, timeline(user)
    user.push(dock.likeliest)
    user.keys("Ctrl+N")
    user.document.edit("Make", lambda _: pgm.edits.set_steps(counts(), 3))
    assert user.document is not umbrella and not timeline(user).likeliest.isChecked()
    user.click_cell(dock.grid, 0, 1)
    user.type("2", "2.5")
    assert "must be a whole number, not 2.5" in user.window.banner.message and user.model.evidence["Cases"].count == 1
    user.push(dock.likeliest)
    user.wait_for_answer()
    user.wait(lambda: "Likeliest: " in dock.summary.text())
    assert "Log-likelihood" in dock.summary.text()
    with pytest.raises(pgm.PGMError, match=r"Cases.*whole number, not 2\.5"):
        pgm.with_sequences(counts(), {"Cases": [1, 2.5]})


def test_data_in_time(user, tmp_path):
    check_the_columns_of_sequences_can_be_chosen(user, tmp_path)
    check_counts_are_whole_and_likeliest_belongs_to_its_project(user)
