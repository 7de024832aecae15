"""What happens on an exception that nothing expected: the work is kept, a log is written, and the user is told."""

import sys
import traceback
from contextlib import suppress
from datetime import datetime
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from pgmstudio.gui.main_window import MainWindow
from pgmstudio.gui.settings import log_path
from pgmstudio.version import __version__

LARGEST_LOG = 1_000_000


def write_log(text: str) -> bool:
    path = log_path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w" if path.exists() and path.stat().st_size > LARGEST_LOG else "a", encoding="utf-8") as file:
            file.write(f"{datetime.now().isoformat(timespec='seconds')} {__version__} {sys.platform}\n{text}\n")
        return True
    return False


class CrashReporter:
    """To be `sys.excepthook`. A fault that recurs, as one in painting would, is reported once."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._seen = window, set[str]()
        self.box: QMessageBox | None = None

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        text = "".join(traceback.format_exception(kind, error, trace))
        if (place := "".join([kind.__name__, *traceback.format_tb(trace)])) in self._seen:
            return
        self._seen.add(place)
        if sys.stderr is not None:
            sys.stderr.write(text)
        is_logged, is_kept = write_log(text), False
        with suppress(Exception):  # this may be what failed
            is_kept = self._window.recovery.flush()
        # Later, since the fault may have come in the middle of painting.
        QTimer.singleShot(0, self._window, lambda: self._tell(text, is_logged, is_kept))

    def _tell(self, text: str, is_logged: bool, is_kept: bool) -> None:
        if self.box is not None and self.box.isVisible():
            return
        work = (
            "Your unsaved work is kept, and comes back if the program closes. You can go on."
            if is_kept
            else "Your work could not be kept automatically. Save it now, under a new name."
        )
        where = f"\n\nThe details are in {log_path()}" * is_logged
        self.box = QMessageBox(QMessageBox.Icon.Warning, "PGM Studio", "", parent=self._window)
        self.box.setTextFormat(Qt.TextFormat.PlainText)
        self.box.setText(f"Something went wrong inside PGM Studio.\n\n{work}{where}")
        self.box.setDetailedText(text)
        self.box.open()
