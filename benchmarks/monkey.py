"""A user who does anything at all, with real pointer and key events."""

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from pgmstudio.gui.canvas.stock import STOCK
from pgmstudio.gui.docks.palette import Palette
from pgmstudio.model.looks import Selection
from tests.gui.user import ALT, CTRL, LEFT, NO_KEYS, SHIFT, User, drop_stock

WORDS = [
    "a",
    "b b",
    "<b>",
    "=1",
    '"',
    "50% & up",
    "0",
    "1",
    "2",
    "3",
    "0.3",
    "-1",
    "1e400",
    "nan",
    "x\\y",
    "yes",
    "N",
    "",
]
KEYS = ["Return", "Escape", "Tab", "Delete", "Space", "Up", "Down", "Left", "Right", "F2", "Home", "End", "Backspace"]
KEYS += ["Shift+Down", "Shift+Right", "Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+X", "Ctrl+D", "Ctrl+G", "Ctrl+Z", "Ctrl+Y"]
RIGHT = Qt.MouseButton.RightButton


def on_top():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


class Monkey(User):
    def __init__(self, window, rng):
        super().__init__(window)
        self.rng, self.trail, self.commands, self._turns, self._depth = rng, [], set(), 0, 0
        self._watch = QTimer(window, interval=30)
        self._watch.timeout.connect(self._watch_for_dialog)
        self._watch.start()

    def gesture(self):
        """Returns its kind."""
        weights = {self.run_command: 20, self.use_dock: 32, self.show_dock: 5, self.press_key: 6, self.use_palette: 6}
        weights |= {self.click_canvas: 14, self.drag_canvas: 12, self.open_menu: 3, self.turn_wheel: 2}
        weights |= {self.act_on_selection: 20}
        (chosen,) = self.rng.choices(list(weights), list(weights.values()))
        self.trail.append(chosen.__name__)
        chosen()
        self.finish_dialogs()
        return chosen.__name__

    def finish_dialogs(self):
        while on_top():
            self._use_top()
        self._turns = 0
        for dialog in self.window.findChildren(QDialog):
            if isValid(dialog) and dialog.isVisible():
                self._use_within(dialog)
                isValid(dialog) and dialog.close()

    def _watch_for_dialog(self):
        """A dialog may block the gesture that opened it, and so may one that it opens in turn."""
        if on_top() and self._loops() > self._depth:
            QTimer.singleShot(0, self.window, self._use_blocking)

    def _loops(self):
        return self.window.thread().loopLevel()

    def _use_blocking(self):
        if self._loops() > self._depth:
            outer, self._depth = self._depth, self._loops()
            try:
                self._use_top()
            finally:
                self._depth = outer

    def _use_top(self):
        self._turns += 1
        if (top := on_top()) is None:
            return
        if self._turns > 6:
            top.close()
        elif isinstance(top, QMenu) and (actions := [each for each in top.actions() if each.isEnabled()]):
            action = self.rng.choice(actions)
            self.trail.append(action.text())
            self.click(top.actionGeometry(action).center(), widget=top)
        elif self.rng.random() < 0.3:
            self.keys("Return")
        else:
            self._use_within(top)

    def _keyboard(self):
        self._top = on_top() or QApplication.activeWindow() or self.window  # PySide drops the handle with its widget
        return self._top.windowHandle()

    def _anywhere(self, widget):
        return QPoint(self.rng.randrange(max(1, widget.width())), self.rng.randrange(max(1, widget.height())))

    def _modifier(self):
        return self.rng.choice([NO_KEYS] * 6 + [SHIFT, CTRL, ALT])

    def _type(self):
        names = [name for name in self._names() if name.isascii() and name.isprintable()]  # QTest aborts on others
        self.trail.append(word := self.rng.choice([*WORDS, *names[:4]]))
        self.type(word, enter=self.rng.random() < 0.8)

    def _names(self):
        return list(self.canvas.diagram.nodes.shapes) if self.window.workspace.current else []

    def _place(self):
        """Mostly a part of a node or the edge of a region."""
        rng, names, regions = self.rng, self._names(), list(self.model.looks.regions.values())
        if (roll := rng.random()) < 0.7 and names:
            area = self.area(name := rng.choice(names))
            inside = area.topLeft() + QPointF(area.width() * rng.random(), area.height() * rng.random())
            point = rng.choice([self.title(name), self.rim(name), inside])
        elif roll < 0.8 and regions:
            point = rng.choice(
                [(area := self.canvas.camera.screen_rect(rng.choice(regions))).topLeft(), area.bottomRight()]
            )
        else:
            point = QPointF(-1, -1)
        return point if self.canvas.rect().contains(point.toPoint()) else self._anywhere(self.canvas)

    def choose(self, name):
        """From its menu."""
        action = self.window.commands.actions[name]
        menu = next(each for each in action.associatedObjects() if isinstance(each, QMenu))
        self.trail.append(name)
        self.commands.add(name)
        menu.popup(self.window.pos())
        menu.setActiveAction(action)
        self.keys("Return")
        menu.close()

    def run_command(self):
        names = [name for name, action in self.window.commands.actions.items() if action.isEnabled()]
        fresh = [name for name in names if name not in self.commands]
        self.choose(self.rng.choice(fresh if fresh and self.rng.random() < 0.3 else names))

    def act_on_selection(self):
        """Chance clicks seldom select an arrow, a group or several nodes, which many commands need."""

        def some(things, count):
            return tuple(self.rng.sample(list(things), min(count, len(things))))

        model, commands = self.document.drawn, self.window.commands
        self.document.select(Selection())
        before = {name for name, action in commands.actions.items() if action.isEnabled()}
        nodes, groups = some(model.variables, self.rng.choice([1, 1, 3])), some(model.looks.groups, 1)
        choices = [Selection(nodes), Selection(arrows=some(model.all_arrows, 1)), Selection(nodes, groups=groups)]
        self.document.select(self.rng.choice(choices + [Selection(groups=groups)] * len(groups)))
        names = [name for name, action in commands.actions.items() if action.isEnabled()]
        rare = [name for name in names if "group" in name or "focus" in name]
        names = [name for name in names if name not in before]
        fresh = [name for name in names + rare if name not in self.commands]
        if pool := self.rng.choice([fresh, fresh, rare]) or names:
            self.choose(self.rng.choice(pool))

    def show_dock(self):
        self.choose(
            self.rng.choice([name for name in self.window.commands.actions if name.startswith(("dock-", "page-"))])
        )

    def use_dock(self):
        frames = [
            each for each in self.window.docks.frames.values() if each.isVisible() and not each.property("behind")
        ]
        below = [each for each in frames if self.window.dockWidgetArea(each) == Qt.DockWidgetArea.BottomDockWidgetArea]
        self._use_within(self.rng.choice([self.window, *(each.widget() or each for each in frames + below * 5)]))

    def _use_within(self, parent):
        rng, shown = self.rng, [each for each in parent.findChildren(QWidget) if each.isVisible() and each.isEnabled()]
        takers = [
            each for each in shown if each.focusPolicy() != Qt.FocusPolicy.NoFocus or isinstance(each, QAbstractButton)
        ]
        widget = rng.choice(takers if takers and rng.random() < 0.85 else shown or [parent])
        self.trail.append(f"{type(parent).__name__}/{type(widget).__name__} {widget.accessibleName()}")
        point, roll = self._anywhere(widget), rng.random()
        is_text = isinstance(widget, QLineEdit | QAbstractSpinBox | QPlainTextEdit)
        if isinstance(widget, QAbstractItemView) and widget.model() is not None:
            rows = widget.model().rowCount(widget.rootIndex())
            cell = widget.visualRect(widget.model().index(rng.randrange(max(1, min(rows, 4))), 0, widget.rootIndex()))
            widget = widget.viewport()
            point = QPoint(point.x(), cell.center().y()) if rows else point
        handle, at = self._spot(point, widget)
        end = self._spot(self._anywhere(widget), widget)[1]
        if roll < 0.12:
            QTest.mouseDClick(handle, LEFT, NO_KEYS, at)
        elif roll < 0.24:
            QTest.mousePress(handle, LEFT, NO_KEYS, at)
            isValid(handle) and QTest.mouseMove(handle, end)
            isValid(handle) and QTest.mouseRelease(handle, LEFT, NO_KEYS, end)
        else:
            QTest.mouseClick(handle, RIGHT if roll < 0.3 else LEFT, self._modifier(), at)
        self.wait()
        if is_text:
            self.keys("Ctrl+A")
        if is_text or rng.random() < 0.3:
            self._type()
        elif rng.random() < 0.3:
            self.press_key()

    def click(self, point, keys=NO_KEYS, widget=None, button=LEFT):
        """In one go, since a popup may be gone by the release."""
        handle, at = self._spot(point, widget)
        QTest.mouseMove(handle, at)
        isValid(handle) and QTest.mouseClick(handle, button, keys, at)
        self.wait()

    def press_key(self):
        self.trail.append(key := self.rng.choice(KEYS))
        self.keys(key)

    def use_palette(self):
        self.trail.append(title := self.rng.choice(list(STOCK)))
        tile = self.window.docks[Palette].tiles[title]
        self.push(tile) if tile.isVisible() and self.rng.random() < 0.5 else drop_stock(self, title, self._place())
        if title in ("Arrow", "Link", "Hidden cause"):
            self.drag_canvas()
        elif self.rng.random() < 0.5:
            self._type()

    def click_canvas(self):
        if self.rng.random() < 0.2:
            self.double_click(self._place())
            self._type()
        else:
            self.click(self._place(), self._modifier())

    def drag_canvas(self):
        start, end, keys, canvas = self._place(), self._place(), self._modifier(), self.canvas
        self.press(start, keys)
        self.move((QPointF(start) + QPointF(end)) / 2, canvas)
        self.move(end, canvas)
        if self.rng.random() < 0.15:
            self.press_key()
        self.release(end, keys, canvas)

    def open_menu(self):
        self.click(self._place(), button=RIGHT)

    def turn_wheel(self):
        at, turn = QPointF(self._place()), QPoint(0, self.rng.choice([-120, 120]))
        phase, buttons = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
        event = QWheelEvent(at, self.canvas.mapToGlobal(at), QPoint(), turn, buttons, self._modifier(), phase, False)
        QApplication.sendEvent(self.canvas, event)
