import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.gui.docks.compare import Compare
from pgmstudio.gui.document import Document
from tests.gui.user import SHIFT, column_texts

GRADES = [[0.3, 0.4, 0.3], [0.9, 0.08, 0.02], [0.05, 0.25, 0.7], [0.5, 0.3, 0.2]]


@pytest.fixture
def user(user):
    user.open("student")
    user.click(user.title("Grade"))
    user.click_cell(user.table.view, 0)
    return user


def test_posteriors_move_while_typing_and_escape_takes_it_back(user):
    user.click(user.title("Difficulty"))
    user.click_cell(user.table.view, 0)
    user.type("0.1", enter=False)
    user.wait_for_answer()
    assert (user.document.belief("Difficulty")[0], user.steps) == (pytest.approx(0.1), 0)
    user.keys("Escape")
    assert user.model is user.document.saved


def test_a_number_being_typed_goes_to_its_own_node_when_another_is_clicked(user):
    user.type("0.2", enter=False)
    user.click(user.title("SAT"))
    assert (user.rows("Grade")[0][0], user.rows("SAT")[0][0], user.steps) == (0.2, 0.95, 1)


def test_a_draft_is_marked_named_and_normalised(user):
    user.type("1/2")
    user.wait_for_answer()
    assert user.table.grid.index(0, 3).data() == "1.2"
    assert "the table of Grade sums to 1.2" in user.window.status.text.text()
    assert (user.document.belief("Letter"), user.document.belief("SAT") is None) == (None, False)
    user.push(user.table.buttons["normalise"])
    assert user.rows("Grade") == [pytest.approx([5 / 12, 4 / 12, 3 / 12]), *GRADES[1:]]


def test_bad_text_is_refused_and_stays_to_be_put_right(user):
    user.type("a third")
    assert ("not a probability" in user.window.banner.message, user.steps) == (True, 0)
    user.type("0.31")
    assert user.rows("Grade")[0][0] == 0.31


def test_opening_a_cell_without_typing_changes_no_digit(user):
    user.push(user.table.buttons["random"])
    before = user.model
    user.click_cell(user.table.view, 1)
    user.keys("Return", "Return")
    assert user.model is before


def test_commands_apply_to_the_selected_rows(user):
    user.click_cell(user.table.view, 1, 1, SHIFT)
    user.push(user.table.buttons["uniform"])
    assert user.rows("Grade") == [[1 / 3] * 3] * 2 + GRADES[2:]
    user.keys("Del")
    assert (user.rows("Grade")[1], "Grade" in user.model.variables) == ([0, 0, 1 / 3], True)


@pytest.mark.parametrize(
    "text",
    [
        "0.1\t0.2\t0.7\r\n0.255\t0.245\t0.5\r\n",
        "10%\t20%\t70%\n25,5 %\t24,5 %\t50 %\n\n",
        "10\t20\t70\n25,5\t24,5\t50",
        "0,1;0,2;0,7\n0,255;0,245;0,5",
        "0.1, 0.2, 0.7\n0.255,0.245,0.5",
        "0,1 0,2 0,7\n0,255 0,245 1/2",
        "Intelligence\tDifficulty\tC\tA\tB\nHIGH\teasy\t0.5\t0.255\t0.245\nlow\teasy\t0.7\t0.1\t0.2",
        "Difficulty\teasy\teasy\nIntelligence\tlow\thigh\nA\t.1\t.255\nB\t.2\t.245\nC\t.7\t.5",
    ],
    ids=range(8),
)
def test_pasting_from_a_spreadsheet(user, text):
    user.paste(text)
    assert (user.rows("Grade"), user.steps) == ([[0.1, 0.2, 0.7], [0.255, 0.245, 0.5], *GRADES[2:]], 1)


@pytest.mark.parametrize("text", ["90,10\n20,80", "0,9\n0,2"])
def test_a_lone_comma_parts_percentages_or_marks_decimals(user, text):
    user.click(user.title("SAT"))
    user.click_cell(user.table.view, 0)
    user.paste(text)
    assert user.rows("SAT") == [[0.9, 0.1], [0.2, 0.8]]


def test_a_pasted_row_that_sums_to_97_is_marked_and_not_changed(user):
    user.paste("10\t20\t70\n25,5\t21,5\t50\n")
    assert user.rows("Grade")[1] == [0.255, 0.215, 0.5]
    assert user.model.variables["Grade"].distribution.draft_rows.tolist() == [1]


@pytest.mark.parametrize(
    ("text", "message"),
    [("0.1\t0.9\tx", "“x”"), ("1\t0\t0\n" * 5, "5 × 3"), ("", "no numbers"), ("1,0\n0,1", "two numbers or one")],
)
def test_a_paste_that_does_not_fit_changes_nothing(user, text, message):
    user.paste(text)
    assert (message in user.window.banner.message, user.steps) == (True, 0)


@pytest.mark.parametrize("with_headings", [False, True])
@pytest.mark.parametrize("transposed", [False, True])
def test_copied_cells_paste_back_exactly(user, transposed, with_headings):
    if transposed:
        user.push(user.table.buttons["transpose"])
    user.push(user.table.buttons["random"])
    random = user.rows("Grade")
    user.click_cell(user.table.view, 0)
    user.keys("Ctrl+A")
    user.table.copy(with_headings)
    assert QApplication.clipboard().text().count("\n") == (3 + 2 * with_headings if transposed else 4 + with_headings)
    user.keys("Ctrl+Z", "Ctrl+V")
    assert user.rows("Grade") == random


def test_dragging_a_parent_reorders_and_clicking_it_filters(user):
    corner = user.table.view.corner
    user.drag(QPoint(10, 10), QPoint(corner.width() - 10, 10), corner)
    assert user.model.variables["Grade"].parents == ("Intelligence", "Difficulty")
    assert user.rows("Grade") == [GRADES[row] for row in (0, 2, 1, 3)]
    user.click(QPoint(10, 10), widget=corner)
    user.keys("Down", "Down", "Down", "Return")
    assert user.table.grid.rowCount() == 2
    user.click_cell(user.table.view, 1)
    user.type("0.125")
    assert user.rows("Grade")[3][0] == 0.125


def test_a_million_cells(user):
    model = pgm.Model().add("A", range(500)).add("B", range(500)).add("C", range(4), parents=["A", "B"])
    user.window.workspace.add(Document(automatic_layout(model), "large"))
    user.wait()
    user.click(user.title("C"))
    user.click_cell(user.table.view, 249_999, 2)
    user.type("0.5")
    assert user.model.variables["C"].distribution.draft_rows.tolist() == [249_999]


def test_interpolate_fills_the_selected_rows_between_the_others_in_one_step(user):
    user.push(user.table.buttons["interpolate"])
    assert "Select the rows" in user.window.banner.message and user.steps == 0
    user.click(user.title("Letter"))
    user.click_cell(user.table.view, 1)
    user.click_cell(user.table.view, 1, 1, SHIFT)
    user.push(user.table.buttons["interpolate"])
    best, middle, worst = user.rows("Letter")
    assert (best, worst, user.steps) == ([0.1, 0.9], [0.99, 0.01], 1)
    assert 0.1 < middle[0] < 0.99 and middle[0] != 0.4 and sum(middle) == pytest.approx(1)
    assert user.model.variables["Letter"].distribution.invented.tolist() == [False, True, False]


def test_the_monotone_check_gives_its_verdict_and_goes_to_the_exception(user):
    user.click(user.title("Letter"))
    user.push(user.table.buttons["monotone"])
    assert "The table is monotone." in user.window.banner.message
    user.click_cell(user.table.view, 2)
    user.type("0.35")
    user.click_cell(user.table.view, 0)
    user.push(user.table.buttons["monotone"])
    assert "not monotone" in user.window.banner.message and user.table.view.currentIndex().row() == 2


def test_the_sums_stay_in_view_beside_a_state_diagram(user):
    user.open("machine-wear")
    user.click(user.title("Machine"))
    view = user.bring_up(type(user.table)).view
    assert user.table.diagram.isVisible() and not view.horizontalScrollBar().maximum()
    user.click_cell(view, 1, 1)
    user.type("0.123456")
    assert view.viewport().rect().contains(view.visualRect(user.table.grid.index(1, 4)))


def test_compare_shows_how_an_edit_moves_the_chosen_target(user):
    user.click(user.title("Intelligence"))
    user.click_cell(user.table.view, 0)
    user.type("0.5")
    compare = user.bring_up(Compare)
    assert "Choose targets" in compare.verdict.toPlainText() and compare.list.isColumnHidden(2)
    user.pick(compare.targets, "SAT")
    before, after = (low * 0.95 + (1 - low) * 0.2 for low in (0.7, 0.5))
    assert f"SAT, low: {before:g} → {after:g}" in compare.verdict.toPlainText()
    assert column_texts(compare.list, 2) == [f"{before - after:.3g}"]
