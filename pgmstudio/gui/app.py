"""Starting the program's window."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QFont, QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

from pgmstudio.formats.examples import RESOURCES
from pgmstudio.gui.crash import CrashReporter
from pgmstudio.gui.main_window import MainWindow
from pgmstudio.gui.overrides import guard_overrides
from pgmstudio.version import __version__

FIRST_FRAME_MS = 50


def application() -> QApplication:
    guard_overrides()
    app = QApplication.instance()
    app = app if isinstance(app, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName("PGM Studio")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("pgmstudio")  # by which Wayland finds the icon
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    if app.font().family() in ("Sans Serif", "DejaVu Sans") and QFontDatabase.hasFamily("Inter"):
        app.setFont(QFont("Inter", 10))  # the desktop has named no font of its own
    return app


class FileOpener(QObject):
    """On macOS, a file that is double-clicked comes as an event, not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._window.storage.open(Path(event.file()))
            return True
        return False


def open_window(paths: Sequence[Path] = ()) -> MainWindow:
    """Show the window, with recovered work and these files."""
    app = application()
    window = MainWindow()
    window.start_workers()
    if sys.platform == "darwin":  # a filter sees every event, which costs time
        app.installEventFilter(FileOpener(window))
    for path in paths:
        window.storage.open(path)
    window.show()
    QTimer.singleShot(0, window, window.recovery.restore)
    QTimer.singleShot(FIRST_FRAME_MS, window, window.docks.prepare)
    _collect_garbage_here(app)
    return window


def run(paths: Sequence[Path]) -> int:
    window = open_window(paths)
    sys.excepthook = CrashReporter(window)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: _leave(window))
    return QApplication.exec()


def _leave(window: MainWindow) -> None:
    """Asked to stop from outside: unsaved work comes back at the next start."""
    window.workspace.settling.emit()
    window.recovery.flush()
    QApplication.exit(1)


def _collect_garbage_here(app: QApplication) -> None:
    """Left to itself, the collector runs on any thread, and may destroy a Qt object on the wrong one."""

    kept = sys.getallocatedblocks()

    def collect() -> None:
        nonlocal kept
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        # A full collection walks every open model and its history, so, as in Python's own rule, it waits for growth.
        if due[0] and due[2] and sys.getallocatedblocks() > 1.25 * kept:
            gc.collect()
            kept = sys.getallocatedblocks()
        elif due[0]:
            gc.collect(1 if due[1] else 0)

    gc.freeze()
    gc.disable()
    timer = QTimer(app, interval=500)
    timer.timeout.connect(collect)
    timer.start()
