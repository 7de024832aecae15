"""Tab follows what is on the screen, in every window. Qt would follow the order in which controls were made,
and enter docks that lie behind others."""

from collections.abc import Callable, Iterator
from functools import cache

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QScrollArea, QStatusBar, QWidget

Span = Callable[[QRect], tuple[int, int]]
SPANS: tuple[Span, Span] = (lambda area: (area.top(), area.bottom()), lambda area: (area.left(), area.right()))


def _strips(widgets: list[QWidget], span: Span) -> list[list[QWidget]]:
    """The groups between which a straight cut can pass."""
    strips: list[list[QWidget]] = []
    reach = 0
    for widget in sorted(widgets, key=lambda each: span(each.geometry())[0]):
        start, end = span(widget.geometry())
        if not strips or start > reach:
            strips.append([])
        strips[-1].append(widget)
        reach = max(reach, end)
    return strips


def _as_read(widgets: list[QWidget]) -> list[QWidget]:
    """Line by line where they form lines, and else column by column."""
    for span in SPANS:
        if len(strips := _strips(widgets, span)) > 1:
            return [widget for strip in strips for widget in _as_read(strip)]
    return sorted(widgets, key=lambda each: (each.y(), each.x()))


def tab_stops(whole: QWidget) -> Iterator[QWidget]:
    """The controls in a widget, in reading order."""
    children = whole.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = [each for each in children if each.isVisible() and not each.isWindow() and not each.property("behind")]
    if isinstance(whole, QMainWindow):  # its docks form columns, even where their edges happen to line up
        shown.sort(key=lambda each: (isinstance(each, QStatusBar), each.x(), each.y()))
    for child in shown if isinstance(whole, QMainWindow) else _as_read(shown):
        inner = list(tab_stops(child))
        is_mere_frame = isinstance(child, QScrollArea) and bool(inner)
        takes_tab = child.isEnabled() and child.focusPolicy() & Qt.FocusPolicy.TabFocus
        if takes_tab and not child.focusProxy() and not is_mere_frame:
            yield child
        yield from inner


class _Guide(QObject):
    """Just before Qt handles a Tab, it puts the right neighbour next to the control that has the focus."""

    def follow(self, old: QWidget | None, new: QWidget | None) -> None:
        if new is not None:
            new.installEventFilter(self)
        if old is not None and old is not new:
            old.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_tab = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
        if is_tab and event.type() == QEvent.Type.KeyPress and isinstance(watched, QWidget):
            stops = list(tab_stops(watched.window()))
            if watched in stops and len(stops) > 1:
                at = stops.index(watched)
                QWidget.setTabOrder(stops[at - 1], watched)
                if len(stops) > 2:
                    QWidget.setTabOrder(watched, stops[(at + 1) % len(stops)])
        return False


@cache
def install() -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.focusChanged.connect(_Guide(app).follow)
