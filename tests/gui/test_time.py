"""Models in time, by mouse and keyboard."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui.docks.gate import Gate
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.separation import Separation
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.series.lanes import Reducer
from pgmstudio.gui.docks.series.timeline import Timeline
from pgmstudio.model.looks import TIME, Lagged, Selection
from tests.gui.user import ALT, CTRL, check_undo_redo_and_reopen, column_texts, drop_file, drop_stock


def timeline(user):
    user.window.commands.run("timeline")
    user.wait_for_answer()
    return user.window.docks[Timeline]


def numbers(dock, column=0):
    return [text.split()[-1] for text in column_texts(dock.grid, column)[:-1]]


def test_homework_step_seven(user, tmp_path, choose_path):
    user.keys("Ctrl+N")
    middle = QPointF(user.canvas.rect().center())
    drop_stock(user, "Time", middle)
    centre = user.canvas.camera.screen_rect(user.canvas.diagram.regions[TIME].bounds).center()
    user.double_click(centre + QPointF(20, -70))
    user.type("Rain")
    user.drag(user.rim("Rain"), centre + QPointF(20, 75))
    user.type("Umbrella")
    user.press(user.rim("Rain"))
    user.move(user.rim("Rain") + QPointF(40, 0))
    user.move(user.title("Rain"))
    user.release(user.title("Rain"))
    assert user.model.arrows == [Lagged("Rain", "Rain", 1), ("Rain", "Umbrella")]
    user.click_cell(user.table.view, 0)
    user.type(".7", ".3")
    user.choose(user.table.bar.forms, "Initial")
    user.click_cell(user.table.view, 0)
    user.type(".5")
    user.click(user.title("Umbrella"))
    user.click_cell(user.table.view, 0)
    user.type(".9", ".2")

    dock = timeline(user)
    user.click_cell(dock.grid, 0, 1)
    user.type("y", "yes", "N", "y", "y")
    user.push(dock.likeliest)
    user.click(dock.steps.rect().center(), widget=dock.steps)
    user.keys("Up")
    user.wait_for_answer()
    assert numbers(dock) == ["0.8673", "0.8204", "0.3075", "0.8204", "0.8673", "0.6469"]
    assert column_texts(dock.grid, 2)[:5] == ["yes", "yes", "no", "yes", "yes"]
    user.choose(dock.mode, "Filtered")
    user.wait_for_answer()
    assert numbers(dock) == ["0.8182", "0.8834", "0.1907", "0.7308", "0.8673", "0.6469"]
    user.click(QPointF(dock.plots.x_of(2.5), 40), widget=dock.plots)
    user.wait_for_answer()
    assert user.canvas.scene.face("Rain").posterior[0] == pytest.approx(0.1907, abs=5e-5)

    dock.steps.setValue(10_000)
    user.wait_for_answer()
    user.click(QPointF(dock.plots.x_of(9000), 40), widget=dock.plots)
    user.wait_for_answer()
    assert user.canvas.scene.face("Rain").posterior[0] == pytest.approx(0.5)
    user.click(user.state("Umbrella", "no"))
    assert user.model.evidence["Umbrella"].values[user.document.step] == 1 and user.document.step > 8900
    choose_path(tmp_path / "rain.pgms")
    check_undo_redo_and_reopen(user, tmp_path / "rain.pgms")


def test_the_three_views_show_one_model(user):
    user.open("umbrella")
    user.keys("Ctrl+4")
    ghost = user.canvas.camera.screen_rect(user.canvas.diagram.ghosts["Umbrella", 1].bounds).center()
    user.drag(ghost, user.title("Umbrella"))
    assert user.model.variables["Umbrella"].keys == ("Rain", "Umbrella[t-1]")
    user.keys("Ctrl+Z", "Ctrl+3")
    user.drag(user.rim("Umbrella"), user.title("Rain"))
    assert "cycle within a slice" in user.window.status.text.text()

    user.window.commands.run("dock-independence")
    user.wait()
    user.push(user.window.docks.frames[Independence].findChild(Gate).button)
    user.click(user.state("Rain[1]", "no"))
    user.document.select(Selection(("Rain[0]", "Rain[2]")))
    user.wait_for_answer()
    assert user.document.project.evidence["Rain"].values.tolist() == [-1, 1]
    assert "are separated" in user.window.findChild(Separation).verdict.text()
    user.click(user.title("Rain[3]"))
    user.window.commands.run("dock-table")
    user.click_cell(user.table.view, 0)
    user.type(".6")
    assert user.document.project.variables["Rain"].distribution.rows[0, 0] == user.rows("Rain[1]")[0][0] == 0.6
    user.keys("Alt+0", "Del")
    assert "follows the compact one" in user.window.banner.message

    user.window.tabs.view_bar.slider.setValue(3)
    user.push(user.window.tabs.view_bar.unroll)
    user.wait(lambda: len(user.window.workspace.documents) == 2)
    assert len(user.document.project.variables) == 6 and user.document.is_modified
    assert user.model.variables.tied_with("Rain[1]") == ["Rain[2]"]


def test_static_nodes_lags_and_leaving_time(user):
    user.open("vehicle")
    inspector = user.window.docks[Inspector]
    user.document.select(Selection(arrows=(("Driver", "Pedal"),)))
    user.wait()
    user.click(QPointF(8, inspector.link.first_only.height() / 2), widget=inspector.link.first_only)
    assert user.model.variables["Pedal"].link("Driver").first_only
    user.press(user.rim("Radar"), CTRL)
    for point in (user.rim("Radar") + QPointF(30, 0), user.title("Road")):
        handle, at = user._spot(point, None)
        QTest.mouseEvent(QTest.MouseAction.MouseMove, handle, Qt.MouseButton.NoButton, CTRL, at)
    user.release(user.title("Road"), CTRL)
    user.document.select(Selection(arrows=(Lagged("Radar", "Road", 1),)))
    inspector.link.lag.setValue(3)
    assert len(user.model.variables["Road"].initial) == 3
    before = user.document.project
    user.drag(user.title("Radar"), user.area("Driver").center() + QPointF(0, 70))
    assert not user.model.variables["Radar"].in_time
    assert "the arrow Radar[t-3] → Road and the findings on Radar" in user.window.banner.message
    user.keys("Ctrl+Z")
    assert user.document.project is before


def test_the_state_diagram_edits_the_table(user):
    user.keys("Ctrl+N")
    drop_stock(user, "HMM", user.canvas.rect().center())
    user.document.select(Selection(("State",)))
    user.wait()
    diagram = user.table.diagram
    user.click(QPointF(*diagram.label_at((0, 1))), widget=diagram)
    user.keys("Del")
    assert user.rows("State")[0][1] == 0 and sum(user.rows("State")[0]) == pytest.approx(1)
    assert "State" in user.model.variables
    user.drag(QPointF(*diagram.outline(0).centre), QPointF(*diagram.outline(1).centre), widget=diagram)
    user.type("25%")
    rows = np.array(user.rows("State"))
    assert rows[0, 1] == 0.25 and diagram.stationary @ rows == pytest.approx(diagram.stationary)


def test_pasting_loading_intervening_and_exporting(user, tmp_path, choose_path):
    user.open("umbrella")
    dock = timeline(user)
    user.click_cell(dock.grid, 1, 1)
    user.paste("YES\r\n\r\nno\r\n" + "yes\r\n" * 5)
    assert user.model.evidence["Umbrella"].values.tolist() == [-1, 0, -1, 1, 0, 0, 0, 0, 0]
    user.paste("yes\nmaybe\n")
    assert "Line 2" in user.window.banner.message and "maybe" in user.window.banner.message
    user.click(user.state("Rain", "no"), ALT)
    user.click_cell(dock.grid, 3, 0)
    user.type("do y")
    user.wait_for_answer()
    assert column_texts(dock.grid)[1:4:2] == ["do(no)", "do(yes)"] and numbers(dock)[0] == "0.5000"

    (path := tmp_path / "days.csv").write_text("id;day;umbrella\na;1;yes\na;3;no\nb;1;no\n")
    drop_file(user, path, user.canvas.rect().center())
    user.wait_for_answer()
    assert list(user.model.time.sequences) == ["Sequence 1", "a", "b"]
    assert user.model.evidence["Umbrella"].values.tolist() == [0, -1, 1]
    user.choose(dock.sequence, "b")
    choose_path(tmp_path / "out.csv")
    user.push(dock.export_button)
    user.wait_for_answer()
    assert pd.read_csv(tmp_path / "out.csv").iloc[0, 1] == pytest.approx(1 / 9)
    dock.simulate()
    user.wait_for_answer()
    assert user.model.time.sequence == "Simulated 1" and user.model.evidence["Umbrella"].count == dock.steps.value()


def test_impossible_evidence_names_its_slice(user):
    user.open("machine-wear")
    user.document.edit("Observe", lambda model: pgm.edits.set_finding(model, "Machine", ["good", "good", "in repair"]))
    user.wait_for_answer()
    assert "slice 2" in timeline(user).summary.text()


def test_long_plots_reduce_to_what_each_pixel_covers():
    values = np.random.default_rng(0).normal(size=64 * 900)
    for edges in (
        np.arange(0, len(values) + 1, 64 * 3),
        np.array([5, 5, 6, 9, 9, 10]),
        np.array([57599, 57599, 57600]),
    ):
        expected = [values[a : max(b, a + 1)].max() for a, b in pairwise(edges)]
        assert Reducer(values, np.fmax).between(edges).tolist() == expected


def test_losing_findings_out_of_sight_is_told_until_it_is_undone(user):
    user.open("umbrella")
    user.document.edit("Findings", lambda model: pgm.edits.set_finding(model, "Umbrella", ["yes", "no"]))
    user.document.edit("New sequence", lambda model: pgm.edits.add_sequence(model, "Second"))
    assert not user.window.banner.isVisible()
    user.click(user.title("Umbrella"))
    user.keys("Del")
    assert "findings on Umbrella in the sequence “Sequence 1”" in user.window.banner.message
    user.keys("Ctrl+Z")
    assert not user.window.banner.isVisible()


def test_copied_results_name_their_slice_and_the_unrolled_view_refuses_a_paste(user):
    user.open("umbrella")
    user.document.edit("Findings", lambda model: pgm.edits.set_finding(model, "Umbrella", ["yes", "no"]))
    user.document.set_step(1)
    user.document.set_filtered(True)
    user.wait_for_answer()
    user.window.commands.run("copy-results")
    text = QApplication.clipboard().text()
    assert all(part in text for part in ("Posterior (filtered)", "Rain[1]", "Umbrella[1] = no"))
    user.keys("Ctrl+5")
    user.click(user.title("Rain[1]"))
    user.keys("Ctrl+C", "Ctrl+V")
    assert list(user.document.project.variables) == ["Rain", "Umbrella"]
    assert user.window.banner.isVisible()
