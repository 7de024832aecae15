"""Starting the program's window."""

import gc
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFont, QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

from pgmstudio.formats.examples import RESOURCES
from pgmstudio.gui.main_window import MainWindow
from pgmstudio.gui.settings import home
from pgmstudio.version import __version__


def application() -> QApplication:
    app = QApplication.instance()
    app = app if isinstance(app, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName("PGM Studio")
    app.setApplicationVersion(__version__)
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    if app.font().family() in ("Sans Serif", "DejaVu Sans") and QFontDatabase.hasFamily("Inter"):
        app.setFont(QFont("Inter", 10))  # the desktop has named no font of its own
    return app


def open_window(paths: Sequence[Path] = ()) -> MainWindow:
    """Show the window, with recovered work and these files."""
    app = application()
    window = MainWindow()
    window.start_workers()
    for path in paths:
        window.storage.open(path)
    window.show()
    QTimer.singleShot(0, window, window.recovery.restore)
    _collect_garbage_here(app)
    return window


def run(paths: Sequence[Path]) -> int:
    window = open_window(paths)
    sys.excepthook = partial(_report, window)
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

    def collect() -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)

    gc.freeze()
    gc.disable()
    timer = QTimer(app, interval=500)
    timer.timeout.connect(collect)
    timer.start()


def _report(window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    text, log = "".join(traceback.format_exception(kind, error, trace)), home() / "errors.log"
    sys.__excepthook__(kind, error, trace)
    with suppress(OSError), log.open("a", encoding="utf-8") as file:
        file.write(f"{datetime.now().isoformat(timespec='seconds')} {__version__}\n{text}\n")
    window.recovery.autosave()
    window.workspace.failed.emit(f"Something went wrong inside PGM Studio: {error!r}\nThe details are in {log}.")
