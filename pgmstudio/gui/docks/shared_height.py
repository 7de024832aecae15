"""The height of the docks below the canvas: one that needs more borrows it, and gives it back."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar


class SharedHeight(QObject):
    """A height that the user has dragged to stays, except for a dock that is opened for the first time."""

    growing = Signal(int)

    def __init__(self, window: QMainWindow, first: QDockWidget) -> None:
        super().__init__(window)
        self._window, self._front = window, first
        self._gauge = first
        """The last that was laid out in front. Those behind keep the height that they once had."""
        self._opened: set[QDockWidget] = set()
        self._borrowers: set[QDockWidget] = set()
        self._usual = self._left_at = 0
        self._settling = QTimer(self, singleShot=True, interval=0)
        self._settling.timeout.connect(self._measure)

    def _height_of(self, frame: QDockWidget) -> int:
        """With its tabs, as Qt counts when it resizes docks."""
        bars = self._window.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
        has_tab = any(not other.isHidden() for other in self._window.tabifiedDockWidgets(frame))
        return frame.height() + has_tab * max((bar.height() for bar in bars if bar.isVisible()), default=0)

    def _measure(self) -> None:
        self._gauge, self._left_at = self._front, self._height_of(self._front)

    def suit(self, frame: QDockWidget, need: int) -> None:
        """For the dock that has come to the front. A `need` of 0 is content with the usual height."""
        present = self._height_of(frame if self._gauge.isFloating() else self._gauge)
        if present != self._left_at and not self._settling.isActive():
            self._borrowers.clear()
        if not self._borrowers:
            self._usual = present
        if need and frame not in self._opened:
            self._opened.add(frame)
            self._borrowers.add(frame)
        if frame in self._borrowers or (self._borrowers and not need):
            height = max(need, present) if need else self._usual
            if height > present:
                self.growing.emit(height - present)
            self._window.resizeDocks([frame], [height], Qt.Orientation.Vertical)
        self._front = frame
        self._settling.start()
