"""What a newcomer expects of copying, typing, keys and narrow docks."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

import pgmstudio as pgm
from pgmstudio.gui import clipboard
from pgmstudio.gui.docks.causal.dock import Causal
from pgmstudio.gui.docks.factorisation.product import Product
from pgmstudio.gui.docks.independence import implied
from pgmstudio.gui.docks.independence.against_data import AgainstData
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.outline import Outline
from pgmstudio.gui.docks.workbench.dock import Workbench
from pgmstudio.gui.docks.workbench.elimination import EliminationSteps
from tests.gui.test_learning import choose_file, run
from tests.gui.user import column_texts
from tests.support import example


def test_copy_takes_all_independences_or_says_where_it_stopped(user, monkeypatch):
    model = pgm.Model()
    for name in "ABCDEFGH":
        model = model.add(name)
    user.show(model)
    page = user.bring_up(Independence, implied.Implied)
    page.copy()
    user.wait_for_answer()
    assert len(page.list.items) < len(set(clipboard.text().splitlines())) == 8 * 7 // 2
    monkeypatch.setattr(implied, "MOST_COPIED", 25)
    page.copy()
    user.wait_for_answer()
    assert len(clipboard.text().splitlines()) == 25 and "first 25" in user.window.banner.message


def test_latex_typed_as_a_name_is_one_step_and_can_be_typed_over(user):
    user.keys("Ctrl+N", "N")
    user.type(r"\theta_d")
    assert (user.model.variables["theta_d"].label, user.document.node, user.steps) == (r"\theta_d", "theta_d", 1)
    user.keys("F2")
    assert user.canvas.editor.field.text() == r"\theta_d"
    user.keys("Return", "F2")
    user.type("Topic")
    assert (user.model.variables["Topic"].label, user.steps) == ("", 2)


def test_the_keys_for_marks_work_in_the_outline_and_the_causal_dock(user):
    user.open("burglary")
    dock, outline = user.bring_up(Causal), user.window.docks[Outline]
    user.click_cell(outline.list, 0)
    user.keys("X")
    user.click_cell(outline.list, 1)
    user.click_cell(dock.contents, 0)
    user.keys("O")
    user.retype(outline.search, "jo", enter=False)
    assert (dict(user.model.marks), outline.search.text()) == ({"Alarm": "exposure", "Burglary": "outcome"}, "jo")


def test_a_test_on_data_names_its_table_and_is_not_out_of_date_at_once(user, tmp_path, monkeypatch):
    user.show(pgm.Model().add("A").add("B"))
    page = user.bring_up(Independence, AgainstData)
    for name in ("one.csv", "two.csv"):
        (tmp_path / name).write_text("A,B\n" + "yes,yes\nyes,no\nno,yes\nno,no\n" * 20)
    choose_file(monkeypatch, tmp_path / "one.csv")
    check = run(user, page)
    user.document.set_data(user.document.data.restamped())
    assert (page.file.text(), page.remark.text()) == ("one.csv", check.summary)
    choose_file(monkeypatch, tmp_path / "two.csv")
    user.push(page.file)
    assert page.is_shown and page.file.text() == "two.csv" and "has changed" in page.remark.text()


def test_elimination_shows_whole_numbers_without_scrolling_sideways(user):
    user.open("burglary")
    user.click(user.state("John", "yes"))
    user.click(user.state("Mary", "yes"))
    page = user.bring_up(Workbench, EliminationSteps)
    user.pick(page.asked, "Burglary")
    for _ in range(3):
        assert page.derivation.findChild(QScrollArea).horizontalScrollBar().maximum() == 0
        for table in page.derivation.tables.values():
            last = table.rows.columnCount() - 1
            assert table.horizontalScrollBar().maximum() == 0 and len(column_texts(table, last)) > 1
            assert table.sizeHintForColumn(last) <= table.columnWidth(last)
        user.push(page.forward)


def test_a_button_is_not_left_hovered_by_its_menu(user):
    user.open("burglary")
    button = user.window.toolbar.aims["Graph"]
    user.move(button.rect().center(), button)
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    button.menu().show()
    button.menu().hide()
    assert not button.underMouse()


def test_no_line_of_a_product_ends_in_a_product_sign(app):
    product = Product()
    product.show_model(example("lda"))
    for width in range(300, 900, 10):
        product.resize(width, 200)
        product._lay_out()
        ends = {area.y(): piece for _, piece, area in product._placed}
        assert not any(getattr(piece, "latex", "").startswith(r"\prod") for piece in ends.values()), width
