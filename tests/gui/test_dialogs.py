"""Small things that dialogs and menus do for their user."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from pgmstudio.gui.canvas.hits import Hit
from pgmstudio.gui.commands.context_menu import show_context_menu
from pgmstudio.gui.dialogs.finding import FindingDialog
from pgmstudio.gui.dialogs.reader import Reader
from pgmstudio.model.findings import Excluded, FixedProbability, Observed
from tests.gui.user import column_texts


def test_a_state_is_ticked_by_its_name_or_its_box(user):
    user.open("student")
    dialog = FindingDialog(user.window, user.document, "Grade")
    dialog.open()

    def click_name(position):
        user.click(dialog.table.visualItemRect(dialog.table.item(position, 0)).center(), widget=dialog.table.viewport())

    user.wait()
    click_name(1)
    user.click_cell(dialog.table, 1)
    assert user.model.evidence == {"Grade": Observed("B")}
    user.choose(dialog.kinds, "Excluded")
    click_name(0)
    user.click_cell(dialog.table, 2)
    assert user.model.evidence == {"Grade": Excluded("A", "C")}
    click_name(2)
    assert user.model.evidence == {"Grade": Excluded("A")}
    dialog.kinds.setCurrentText("Fixed probability")
    assert column_texts(dialog.table) == ["1/3"] * 3
    dialog.accept()
    assert user.document.project.evidence == {"Grade": FixedProbability([1 / 3] * 3)}


def test_a_context_menu_has_only_what_applies(user):
    def titles():
        show_context_menu(user.window, Hit("Grade"), QPoint(50, 50))
        menu = QApplication.activePopupWidget()
        found = {action.text(): action.isEnabled() for action in menu.actions()}
        menu.close()
        return found

    user.open("student")
    user.click(user.title("Grade"))
    assert "Retract finding" not in titles() and all(titles().values())
    user.click(user.state("Grade", "A"))
    assert "Retract finding" in titles()


def test_a_search_in_vain_says_so_and_stays_on_the_page(user, tmp_path):
    pages = {name: tmp_path / f"{name}.md" for name in "abc"}
    for name, path in pages.items():
        path.write_text(f"The **page** {name}")
    reader = Reader(user.window, "Pages", pages)
    reader.show()
    for wanted, position, is_found in (("page c", 2, True), ("page d", 2, False), ("page a", 0, True)):
        reader.search.setText(wanted)
        reader.search.returnPressed.emit()
        assert (reader.contents.currentRow(), reader.remark.isHidden()) == (position, is_found)
    reader.close()
