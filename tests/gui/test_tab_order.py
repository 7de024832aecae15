"""Tab visits every control once, in reading order, and Shift+Tab retraces its way."""

from itertools import pairwise

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QScrollArea, QWidget

from pgmstudio.gui.dialogs import columns, help, prompts
from pgmstudio.gui.dialogs.export_figure import ExportFigure
from pgmstudio.gui.dialogs.factor import FactorDialog
from pgmstudio.gui.dialogs.finding import FindingDialog
from pgmstudio.gui.dialogs.report import ExportReport
from pgmstudio.gui.dialogs.shape import ShapeDialog
from pgmstudio.gui.docks.results import Results
from pgmstudio.model.looks import Selection
from tests.gui.test_looks import pages

MOST_PRESSES = 150


def place(widget):
    """Of what is not scrolled out of view."""
    return widget.visibleRegion().boundingRect().translated(widget.mapTo(widget.window(), QPoint()))


def name(widget):
    return f"{type(widget).__name__} {widget.accessibleName() or widget.property('text')!r}"


def controls_of(whole):
    found = [
        each
        for each in whole.findChildren(QWidget)
        if each.isVisible()
        and each.isEnabled()
        and each.window() is whole.window()
        and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not each.focusProxy()
    ]
    return [
        a for a in found if not (isinstance(a, QScrollArea) and any(a.isAncestorOf(b) for b in found if b is not a))
    ]


def walk(start, key=Qt.Key.Key_Tab, within=None):
    """Until the focus comes round, or leaves. A table may use some presses for its cells."""
    window, visited = start.window(), [start]
    start.setFocus()
    for _ in range(MOST_PRESSES):
        QTest.keyClick(visited[-1], key)
        if (now := window.focusWidget()) is visited[-1] and isinstance(now, QAbstractItemView):
            continue
        if now in visited or not (within or window).isAncestorOf(now):
            break
        visited.append(now)
    return visited


def faults_of(whole):
    if not (controls := controls_of(whole)):
        return
    if whole.isWindow():
        first = min(controls, key=lambda each: (place(each).top() // 20, place(each).left()))
    else:
        first = walk(controls[0], Qt.Key.Key_Backtab, whole)[-1]
    visited = walk(first, within=whole)
    yield from (f"{name(each)} is passed over" for each in controls if each not in visited)
    for before, after in pairwise(visited):
        a, b = place(before), place(after)
        if not b.isEmpty() and b.top() < a.bottom() and b.left() < a.right() and not before.isAncestorOf(after):
            yield f"{name(after)} comes after {name(before)}"
    if walk(visited[-1], Qt.Key.Key_Backtab, whole) != visited[::-1]:
        yield "Shift+Tab takes another way"


def test_every_page_of_every_dock(user, tmp_path):
    faults = [f"{title}: {fault}" for title, panel, _ in pages(user, tmp_path) for fault in faults_of(panel)]
    assert not faults


def test_the_window_is_read_by_columns_and_docks_behind_others_are_left_out(user):
    user.open("student")
    user.document.select(Selection(("Grade",)))
    results = user.bring_up(Results)
    visited = walk(user.canvas)
    assert all(user.window.rect().intersects(place(each)) for each in visited)
    assert not any(user.table.isAncestorOf(each) for each in visited)
    docks = [
        frame.windowTitle()
        for each in visited
        for frame in user.window.docks.frames.values()
        if frame.isAncestorOf(each)
    ]
    assert list(dict.fromkeys(docks)) == ["Results", "Inspector", "Evidence", "Palette", "Outline"]
    assert next(filter(results.isAncestorOf, visited)) is results.selected_only


def test_every_dialog(user):
    user.open("student")
    window, document, faults, seen = user.window, user.document, [], []

    def check():
        dialog = next(each for each in QApplication.topLevelWidgets() if each.isVisible() and each is not window)
        try:
            dialog.activateWindow()
            user.wait(dialog.isActiveWindow)
            faults.extend(f"{dialog.windowTitle()}: {fault}" for fault in faults_of(dialog))
            seen.append(dialog.windowTitle())
        finally:
            dialog.reject()

    openers = [
        lambda: ExportFigure(window, window.workspace, document).open(),
        lambda: ExportReport(window, window.workspace, document, ["Grade"]).open(),
        lambda: ShapeDialog(window, window.workspace).open(),
        lambda: FactorDialog(window, document.model, None, print).open(),
        lambda: FindingDialog(window, document, "Grade").open(),
        lambda: columns._ask_for_uses(window, "Columns", "", {"a": ["1"], "b": ["2"]}, {"Grade": (False, "Grade")}, {}),
        lambda: prompts.ask(window, "Save?", "", "Save", "Discard"),
        lambda: prompts.ask_for_text(window, "Rename", "The name:"),
        *(lambda show=show: show(window) for show in (help.show_keys, help.show_manual, help.show_about)),
    ]
    for count, opener in enumerate(openers, start=1):
        QTimer.singleShot(0, window, check)
        opener()
        user.wait(lambda count=count: len(seen) == count)
    assert not faults
