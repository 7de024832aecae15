"""What belongs to the program as a whole: the manual, the About box, faults, and files that the system hands over."""

import subprocess
import sys

from PySide6.QtCore import QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from pgmstudio.formats.examples import example_path
from pgmstudio.gui.app import FileOpener
from pgmstudio.gui.crash import CrashReporter
from pgmstudio.gui.dialogs.reader import Reader, manual_pages
from pgmstudio.gui.settings import home, log_path
from tests.support import ROOT


def test_the_manual_has_every_page_and_follows_only_its_own_links(user):
    assert set(ROOT.glob("docs/*.md")) <= set(manual_pages().values())
    user.keys("F1")
    reader = user.window.findChild(Reader)
    reader.page.anchorClicked.emit(QUrl("docs/time.md#three-views"))
    assert reader.page.textCursor().selectedText() == "Three views"
    reader.page.anchorClicked.emit(QUrl("../LICENSE"))
    assert reader.page.path.name == "time.md"
    reader.search.setText("Jeffrey")
    reader.search.returnPressed.emit()
    assert reader.page.textCursor().selectedText() == "Jeffrey"


def test_the_about_box_shows_the_licence(user):
    user.command("About")
    assert "Permission is hereby granted" in user.window.findChild(Reader).page.toPlainText()


def test_an_unexpected_exception_keeps_the_work_and_is_logged_once(user):
    user.keys("Ctrl+N", "N")
    user.type("Precious")
    report = CrashReporter(user.window)
    for _ in range(2):
        report(KeyError, KeyError("<b>odd"), None)
    assert "Precious" in next(home().glob("recovery/*/*.unsaved")).read_text()
    assert log_path().read_text().count("<b>odd") == 1
    user.wait(lambda: report.box)
    assert report.box.isVisible() and "work is kept" in report.box.text()


FAULTY_PAINTING = """
import sys
from PySide6.QtWidgets import QStyledItemDelegate, QTableWidget
from pgmstudio.gui.app import application

class Faulty(QStyledItemDelegate):
    __module__ = "pgmstudio.faulty"
    def paint(self, painter, option, index):
        [][index.row()]

app = application()

class Later(Faulty):
    __module__ = "pgmstudio.faulty"
    def paint(self, painter, option, index):
        {}[index.row()]

sys.excepthook = lambda kind, *_: print(kind.__name__)
table = QTableWidget(1, 1)
table.show()
for delegate in Faulty(), Later():
    table.setItemDelegate(delegate)
    try:
        table.grab()
    except LookupError as error:
        print(type(error).__name__)
"""


def test_a_fault_in_painting_is_an_exception_and_does_not_end_the_process():
    done = subprocess.run([sys.executable, "-c", FAULTY_PAINTING], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["IndexError", "KeyError"])


def test_a_file_that_the_system_hands_over_opens(user):
    QApplication.instance().installEventFilter(opener := FileOpener(user.window))
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(example_path("sprinkler"))))
    QApplication.instance().removeEventFilter(opener)
    user.wait(lambda: user.window.workspace.current)
    assert user.model.title == "Sprinkler"
