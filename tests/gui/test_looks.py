"""Every page and dialog fits a small screen, names its controls, and lets the keyboard through."""

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QTabBar, QWidget

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.gui.dialogs.factor import FactorDialog
from pgmstudio.gui.docks.arrangement import DOCKS
from pgmstudio.gui.docks.learn.dock import Learn
from pgmstudio.gui.docks.outline import lines_of
from pgmstudio.gui.docks.pages import Paged
from pgmstudio.gui.docks.panel import RowList
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.model.core import Model
from tests.gui.user import drop_file

EXAMPLES = {"Timeline": "umbrella", "Instances": "polynomial-regression", "Decisions": "drilling"}
MOST_STOPS_INSIDE = 80  # a table's cells, or a page's links
DIALOGS = ["finding", "save-case", "fill", "insert-shape", "export-figure", "export-report", "manual", "keys", "about"]


def pages(user, folder):
    """Each in turn, in front, with a model that gives it something to show."""
    user.open("student")
    student = user.document
    pgm.sample(user.model, 50, seed=0).to_csv(folder / "rows.csv", index=False)
    drop_file(user, folder / "rows.csv", QPoint(5, 5))
    user.wait(lambda: student.data is not None)
    user.click(user.title("Grade"))
    for spec in DOCKS:
        user.open(EXAMPLES[spec.title]) if spec.title in EXAMPLES else user.window.workspace.switch_to(student)
        panel = user.window.docks.bring_up(spec.panel)
        for title, kind in panel.pages.items() if isinstance(panel, Paged) else [("", None)]:
            page = panel.turn_to(kind) if kind else panel
            user.wait()
            yield f"{spec.title} {title}", panel, page


def faults_of(whole):
    """Controls that a screen reader cannot name, or that Tab does not leave."""
    stops = [
        each
        for each in whole.findChildren(QWidget)
        if each.isVisible()
        and each.isEnabled()
        and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not each.focusProxy()
    ]
    for control in stops:
        what = f"{type(control).__name__} in {type(control.parentWidget()).__name__}"
        if not QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name):
            yield f"{what} has no name"
        control.setFocus()
        for _ in range(MOST_STOPS_INSIDE):
            QTest.keyClick(control, Qt.Key.Key_Tab)
            if control.window().focusWidget() is not control or len(stops) == 1:
                break
        else:
            yield f"{what} keeps the focus"


def test_every_page_fits_its_dock(user, tmp_path):
    too_wide = [
        title
        for title, panel, page in pages(user, tmp_path)
        if page.minimumSizeHint().width() > page.width()
        or (isinstance(panel, Paged) and panel.above.minimumSize().width() > page.width())
        or page.mapTo(panel, page.rect().topRight()).x() >= panel.width()
    ]
    assert not too_wide and user.window.size().toTuple() == (1366, 768)
    bars = user.window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
    user.wait(lambda: all(bar.sizeHint().width() <= bar.width() for bar in bars if bar.isVisible()), seconds=5)
    assert all(user.window.docks.frames[spec.panel].isVisible() for spec in DOCKS if spec.at_first)


def test_every_control_has_a_name_and_passes_the_focus_on(user, tmp_path):
    faults = [f"{title}: {fault}" for title, panel, _ in pages(user, tmp_path) for fault in faults_of(panel)]
    seen = []

    def inspect():
        dialog = next(each for each in user.window.findChildren(QDialog) if each.isVisible())
        faults.extend(f"{dialog.windowTitle()}: {fault}" for fault in faults_of(dialog))
        seen.append(dialog.windowTitle())
        dialog.reject()

    user.click(user.title("Grade"))
    openers = [user.window.commands.actions[name].trigger for name in DIALOGS]
    for count, opener in enumerate([*openers, lambda: FactorDialog(user.window, user.model, None, print).open()], 1):
        QTimer.singleShot(0, inspect)
        opener()
        user.wait(lambda count=count: len(seen) == count, seconds=5)
    assert not faults, "\n".join(faults)


def test_the_toolbar_leads_to_every_dock_that_is_hidden_at_first(user):
    user.open("burglary")
    offered = {
        a.text().partition("\t")[0]: a for each in user.window.toolbar.aims.values() for a in each.menu().actions()
    }
    assert set(offered) >= {spec.title for spec in DOCKS if not spec.at_first}
    offered["Learn"].trigger()
    assert user.window.docks[Learn].is_shown


def test_a_growing_dock_covers_no_node(user):
    user.keys("Ctrl+N")
    for name, y in (("Top", 50), ("Bottom", user.canvas.height() - 60)):
        user.double_click(QPoint(300, y))
        user.type(name)
    user.window.docks.bring_up(Learn)
    user.wait()
    assert all(user.canvas.rect().contains(user.area(name).toRect()) for name in ("Top", "Bottom"))


@pytest.mark.parametrize(("example", "node"), [("umbrella", "Rain"), ("car-trouble", "Battery flat")])
def test_the_table_keeps_room_for_its_title(user, example, node):
    user.open(example)
    user.click(user.title(node))
    title = user.window.docks[TableEditor].title
    assert title.width() >= title.sizeHint().width()


def test_a_list_cuts_no_number_short(app):
    numbers = RowList("Numbers", ("Name", "Value"))
    numbers.rows.numeric = (1,)
    numbers.fix_column(1, 60)
    numbers.show_texts([("small", "-0.000123456")])
    assert numbers.columnWidth(1) > QApplication.fontMetrics().horizontalAdvance("-0.000123456")


def test_the_outline_counts_in_order():
    model = Model()
    for name in ("A10", "b", "A2", "A1"):
        model = edits.add_node(model, name, (0, 0))
    assert [line.name for line in lines_of(model, "")] == ["A1", "A2", "A10", "b"]
