"""Drives the real window as a person does: every event enters through the window system's door."""

import time

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

import pgmstudio as pgm
from pgmstudio.figure.shapes import state_bounds
from pgmstudio.formats.examples import example_path
from pgmstudio.gui.canvas.stock import MIME_TYPE
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.gui.document import Document

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT, ALT, CTRL = (
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.AltModifier,
    Qt.KeyboardModifier.ControlModifier,
)


class User:
    def __init__(self, window):
        self.window = window

    document = property(lambda self: self.window.document)
    model = property(lambda self: self.window.document.model)
    canvas = property(lambda self: self.window.canvas)
    table = property(lambda self: self.window.docks[TableEditor])
    emphasis = property(lambda self: self.window.workspace.emphasis)
    steps = property(lambda self: len(self.document.history.done))

    def wait(self, condition=lambda: True, seconds=30):
        deadline = time.monotonic() + seconds
        for _ in range(3):  # a change of layout climbs one level at each turn
            QApplication.processEvents()
        while not condition():
            assert time.monotonic() < deadline, f"Waited in vain. {self.window.banner.message}"
            time.sleep(0.001)
            QApplication.processEvents()

    def wait_for_answer(self):
        workspace = self.window.workspace
        self.wait(lambda: not workspace.long_jobs.jobs and not workspace.analyses.jobs and self.document.is_answered)

    def open(self, what):
        self.window.storage.open(example_path(what) if isinstance(what, str) else what)
        self.wait_for_answer()

    def open_model(self, model, path):
        pgm.save(model, path)
        self.open(path)

    def show(self, model):
        """In a new tab, with its nodes in rows of three."""
        places = {name: (260 * (at % 3), 190 * (at // 3)) for at, name in enumerate(model.variables)}
        self.window.workspace.add(Document(pgm.edits.place(model, places), "Test"))
        self.wait_for_answer()

    def bring_up(self, dock, page=None):
        """The dock, or this page of it, once it has its answer."""
        found = self.window.docks.bring_up(dock)
        found = found if page is None else found.turn_to(page)
        self.wait_for_answer()
        return found

    def _spot(self, point, widget):
        widget = self.canvas if widget is None else widget
        return widget.window().windowHandle(), widget.mapTo(widget.window(), QPointF(point).toPoint())

    def move(self, point, widget=None):
        QTest.mouseMove(*self._spot(point, widget))

    def press(self, point, keys=NO_KEYS, widget=None, button=LEFT):
        handle, at = self._spot(point, widget)
        QTest.mouseMove(handle, at)
        QTest.mousePress(handle, button, keys, at)

    def release(self, point, keys=NO_KEYS, widget=None, button=LEFT):
        handle, at = self._spot(point, widget)
        QTest.mouseRelease(handle, button, keys, at)
        self.wait()

    def click(self, point, keys=NO_KEYS, widget=None):
        self.press(point, keys, widget)
        self.release(point, keys, widget)

    def push(self, button):
        assert button.isVisible()
        self.click(button.rect().center(), widget=button)

    def double_click(self, point, widget=None):
        handle, at = self._spot(point, widget)
        QTest.mouseDClick(handle, LEFT, NO_KEYS, at)
        self.wait()

    def hold_and_move(self, start, end, widget=None, button=LEFT):
        self.press(start, widget=widget, button=button)
        for share in (0.3, 0.7, 1):
            self.move(QPointF(start) + (QPointF(end) - QPointF(start)) * share, widget)

    def drag(self, start, end, widget=None, button=LEFT):
        self.hold_and_move(start, end, widget, button)
        self.release(end, widget=widget, button=button)

    def _keyboard(self):
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        if top is not QApplication.activePopupWidget() and not top.isActiveWindow():
            top.activateWindow()  # a window manager would
            self.wait(top.isActiveWindow)
        return top.windowHandle()

    def keys(self, *shortcuts):
        for shortcut in shortcuts:
            QTest.keySequence(self._keyboard(), QKeySequence(shortcut))
            self.wait()

    def type(self, *lines, enter=True):
        for line in lines:
            for character in line:
                QTest.keyClick(self._keyboard(), character)
            if enter:
                self.keys("Return")

    def retype(self, field, text, enter=True):
        self.push(field)
        self.keys("Ctrl+A")
        self.type(text, enter=enter)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.keys("Ctrl+V")

    def choose(self, combo, text):
        self.push(combo)
        QTest.keyClicks(combo.view(), text)
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)
        self.wait()

    def pick(self, button, text):
        """From the searchable list that this button opens."""
        self.push(button)
        self.type(text)
        self.wait_for_answer()

    def command(self, title):
        self.keys("Ctrl+K")
        self.type(title)

    def area(self, name):
        return self.canvas.camera.screen_rect(self.canvas.diagram.nodes[name].bounds)

    def title(self, name):
        area = self.area(name)
        return (
            area.center()
            if self.model.looks.view == "notation"
            else QPointF(area.center().x(), area.top() + area.height() / 6)
        )

    def rim(self, name):
        return QPointF(self.area(name).right() + 2, self.area(name).center().y())

    def state(self, name, state):
        variable = self.model.variables[name]
        bounds = state_bounds(self.canvas.diagram.nodes[name], len(variable.states), variable.position(state))
        return self.canvas.camera.screen_rect(bounds).center()

    def click_cell(self, view, row, column=0, keys=NO_KEYS):
        index = view.model().index(row, column)
        view.scrollTo(index)
        area = view.visualRect(index)
        self.click(QPoint(area.left() + min(14, area.width() // 2), area.center().y()), keys, view.viewport())

    def shown_posterior(self, name):
        """Of a node's first state, as the inspector shows it."""
        self.click(self.title(name))
        self.wait_for_answer()
        return self.window.docks[Inspector].states.tree.topLevelItem(0).text(2)

    def rows(self, name):
        return self.model.variables[name].distribution.rows.tolist()

    def answer_dialog(self, text):
        """Push this button in the next dialog, which blocks whoever opens it."""
        if dialog := QApplication.activeModalWidget():
            next(button for button in dialog.findChildren(QAbstractButton) if button.text() == text).click()
        else:
            QTimer.singleShot(5, self.window, lambda: self.answer_dialog(text))

    def answer_text(self, text, then=""):
        """Give this text to the next dialog, and push the button `then` in the one after."""
        if dialog := QApplication.activeModalWidget():
            dialog.setTextValue(text)
            dialog.accept()
            if then:
                self.answer_dialog(then)
        else:
            QTimer.singleShot(5, self.window, lambda: self.answer_text(text, then))


def column_texts(view, column=0):
    return [view.model().index(row, column).data() for row in range(view.model().rowCount())]


def drop_stock(user, title, point):
    """The system's drag and drop cannot be driven, so this is its last step."""
    data = QMimeData()
    data.setData(MIME_TYPE, title.encode())
    user.canvas.dropEvent(QDropEvent(QPointF(point), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))
    user.wait()


def drop_file(user, path, point, widget=None):
    data, at = QMimeData(), (widget or user.canvas).mapTo(user.window, QPointF(point))
    data.setUrls([QUrl.fromLocalFile(str(path))])
    user.window.dropEvent(QDropEvent(at, Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))


def check_undo_redo_and_reopen(user, path):
    user.keys("Alt+0")
    finished, steps = user.document.project, user.steps
    first = user.document.history.done[0].before
    user.keys(*["Ctrl+Z"] * steps)
    assert user.document.project is first
    user.keys(*["Ctrl+Y"] * steps)
    assert user.document.project is finished
    user.keys("Ctrl+S", "Ctrl+W")
    user.open(path)
    assert user.document.project == finished
