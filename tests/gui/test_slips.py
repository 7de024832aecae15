"""Small sequences of gestures in which input could go astray."""

from PySide6.QtCore import QPoint

import pgmstudio as pgm
from pgmstudio.gui.dialogs.export_figure import ExportFigure
from pgmstudio.gui.dialogs.picker import Picker
from pgmstudio.gui.docks.data.columns import Columns
from pgmstudio.gui.docks.data.dock import Data
from pgmstudio.gui.docks.independence.separation import Separation
from pgmstudio.gui.docks.palette import Palette
from pgmstudio.gui.docks.series.grid import SeriesGrid
from tests.gui.test_data_dock import drop_on_window
from tests.gui.user import CTRL, SHIFT
from tests.job_data import decline_cases, write_cases


def test_a_paste_lands_where_the_cursor_jumped(user):
    user.open("burglary")
    user.click(user.title("Alarm"))
    user.click_cell(user.table.view, 2)
    user.keys("Ctrl+Home")
    user.paste("0.5\n0.25")
    assert [row[0] for row in user.rows("Alarm")] == [0.5, 0.25, 0.29, 0.001]


def test_typing_goes_through_the_menu_of_states(user):
    user.show(pgm.edits.add_plate(pgm.Model(), "N", size=5).add("Toss", plates=["N"]))
    grid = next(each for each in user.window.findChildren(SeriesGrid) if each.isVisible())
    user.click_cell(grid, 0)
    user.type(*"yyyyn")
    user.wait_for_answer()
    assert pgm.infer(user.model)["Toss"].probabilities[:, 0].tolist() == [1, 1, 1, 1, 0]


def test_a_node_at_the_edge_only_nudges_the_view(user):
    user.keys("Ctrl+N")
    user.double_click(QPoint(200, 20))
    user.type("A")
    assert (user.area("A").center() - QPoint(200, 20)).manhattanLength() < 40 and user.area("A").top() >= -1


def test_separation_starts_from_the_selection(user):
    user.open("burglary")
    user.click(user.title("Burglary"))
    user.click(user.title("Earthquake"), SHIFT)
    user.command("Separation")
    assert "are separated" in user.window.findChild(Separation).verdict.text()


def test_columns_can_be_painted_while_they_are_out_of_date(user, tmp_path):
    drop_on_window(user, write_cases(decline_cases(50, 0), tmp_path / "a.csv"))
    columns = user.window.docks[Data].turn_to(Columns)
    user.keys("Alt+5")
    user.open("burglary")
    assert columns.list.rows.rowCount() > len(columns.survey.columns) and not columns.list.grab().isNull()


def test_a_new_arrow_goes_round_a_node_in_its_way(user):
    user.show(pgm.Model().add("A").add("B").add("C"))
    for head in "BC":
        user.drag(user.rim("A"), user.title(head))
    assert list(user.model.looks.bends) == [("A", "C")] and user.steps == 2
    user.keys("Ctrl+Z")
    user.click(user.title("A"))
    user.keys("A")
    user.type("C")
    assert list(user.model.looks.bends) == [("A", "C")]


def test_ctrl_and_shift_intervene_where_the_desktop_takes_alt(user):
    user.open("sprinkler")
    user.click(user.state("Sprinkler", "on"), CTRL | SHIFT)
    assert dict(user.model.evidence) == {"Sprinkler": pgm.Intervention("on")}


def test_a_file_dialog_starts_where_the_project_last_exported_to(user, tmp_path, choose_path):
    user.open("sprinkler")
    workspace = user.window.workspace
    choose_path(tmp_path / "figure.svg")
    user.keys("Ctrl+Shift+X")
    dialog = user.window.findChild(ExportFigure)
    user.wait(dialog.export.isEnabled)
    user.push(dialog.export)
    user.wait(lambda: workspace.folder() == tmp_path)
    user.open("burglary")
    assert workspace.folder() != tmp_path


def test_a_large_unrolled_view_starts_small_enough_to_read(user):
    user.open("lda")
    user.keys("Ctrl+5")
    assert 3 <= user.document.project.looks.copies < 8 and len(user.model.variables) <= 48


def test_enter_goes_from_strength_to_strength_of_a_noisy_or(user):
    model = pgm.Model().add("A").add("B")
    user.show(model.add("C", distribution=pgm.noisy_or({"A": 0.9, "B": 0.9}, leak=0)))
    user.click(user.title("C"))
    user.keys("P")
    user.type(".6", ".5", ".05")
    assert user.model.variables["C"].distribution.rows[:, 0].tolist() == [0.6, 0, 0.5, 0, 0.05]


def test_a_notice_about_a_step_goes_with_the_next_change_to_the_nodes(user):
    user.open("burglary")
    user.document.noticed.emit("So it was.")
    user.click(user.state("John", "yes"))
    assert user.window.banner.isVisible()
    user.document.edit("Rename", lambda model: pgm.edits.rename_node(model, "John", "Jo"))
    assert not user.window.banner.isVisible()


def test_redo_keeps_in_view_a_diagram_that_was(user):
    user.open("burglary")
    user.document.edit("Move", lambda model: pgm.edits.place(model, {"John": (3000, 0)}))
    assert not user.canvas.shows_all()
    user.keys("Ctrl+Z", "Ctrl+Shift+Z")
    assert user.canvas.shows_all() and user.model.looks.positions["John"] == (3000, 0)


def test_the_command_finder_prefers_the_start_of_a_word(user):
    user.keys("Ctrl+N", "Ctrl+K")
    user.type("bif", enter=False)
    assert "XML" not in user.window.findChild(Picker).list.topLevelItem(0).text(0)


def test_a_double_click_on_the_palette_adds_one_node(user):
    user.keys("Ctrl+N")
    tile = user.window.docks[Palette].tiles["Node"]
    user.double_click(tile.rect().center(), tile)
    user.type("Only")
    assert list(user.model.variables) == ["Only"]
