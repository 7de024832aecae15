"""What is slow to load is loaded aside soon after the start, or it would hold the window when first needed."""

from threading import Thread

from PySide6.QtCore import QObject, QTimer

from pgmstudio.figure.typeset import math_font
from pgmstudio.model.formulas.syntax import parse

AFTER_MS = 700


def warm_up_soon(window: QObject) -> None:
    QTimer.singleShot(AFTER_MS, window, lambda: Thread(target=_load).start())


def _load() -> None:
    math_font()
    parse("0")
