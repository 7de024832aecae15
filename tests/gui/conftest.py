import gc
import multiprocessing
import sys

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from pgmstudio.gui import workers
from pgmstudio.gui.app import application
from pgmstudio.gui.main_window import MainWindow
from tests.gui.user import User

PRELOADED = [f"pgmstudio.gui.{name}" for name in ("worker_process", "analyses", "learning_jobs", "figures")]


@pytest.fixture(scope="session")
def app(qapp):
    """Workers are forked from one that has done the imports, which saves a second in each test. Self-tests spawn."""
    if sys.platform == "linux":
        workers.START_METHOD = "forkserver"
        multiprocessing.set_forkserver_preload([*PRELOADED, "pandas", "scipy.special", "lark"])
    return application()


@pytest.fixture
def start(app, qtbot):
    """Opens windows, and sees that they leave nothing running. qtbot fails a test if a slot raises."""
    windows = []

    def open_window():
        windows.append(window := MainWindow())
        window.showNormal()
        window.resize(1366, 768)
        window.activateWindow()
        User(window).wait(window.isActiveWindow)
        return User(window)

    gc.disable()  # as in the program: a worker's thread must not destroy Qt objects
    yield open_window
    for window in windows:
        window.shut_down()
        window.deleteLater()
    app.clipboard().clear()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qtbot.waitUntil(lambda: not multiprocessing.active_children())
    gc.enable()


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def choose_path(monkeypatch):
    """Stands in for the system's file dialog."""
    return lambda path: monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
