import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

import pgmstudio as pgm
from pgmstudio.formats.files import write_file
from pgmstudio.gui.settings import home
from pgmstudio.gui.spare_copy import SpareCopy
from pgmstudio.gui.workers import Cancelled, Job
from tests.gui.user import LEFT, NO_KEYS
from tests.support import ROOT, example

EDIT_AND_WAIT = """
import sys, time
from pathlib import Path
from pgmstudio import edits
from pgmstudio.gui import app, recovery, settings
recovery.INTERVAL_MS = 50
window = app.open_window([Path(sys.argv[1])])
while window.workspace.current is None:
    app.QApplication.processEvents()
window.document.edit("Observe", lambda model: edits.set_finding(model, "John", "yes"))
while not any(settings.home().glob("recovery/*/*.unsaved")):
    app.QApplication.processEvents()
print("autosaved", flush=True)
time.sleep(60)
"""


@pytest.fixture
def path(tmp_path):
    pgm.save(example("burglary"), tmp_path / "alarm.pgms")
    return tmp_path / "alarm.pgms"


@pytest.mark.parametrize("file_changes", [False, True])
def test_work_is_recovered_after_a_kill(start, path, file_changes):
    user = start()
    with subprocess.Popen([sys.executable, "-c", EDIT_AND_WAIT, path], stdout=subprocess.PIPE, cwd=ROOT) as other:
        assert other.stdout.readline().strip() == b"autosaved"
        user.window.recovery.restore()
        assert user.window.workspace.documents == []  # it belongs to a program that still runs
        other.kill()
    if file_changes:
        pgm.save(example("student"), path)
    user.window.recovery.restore()
    assert (user.model.evidence, user.document.is_modified) == ({"John": pgm.Observed("yes")}, True)
    assert user.document.path == (None if file_changes else path)
    user.window.recovery.restore()
    assert len(user.window.workspace.documents) == 1


def test_bound_data_is_autosaved_only_when_it_changes(start, path):
    user = start()
    user.open(path)
    recovery, document, files = user.window.recovery, user.document, []
    for change in (
        lambda model: pgm.edits.set_finding(model.add("Log", in_time=True), "Log", ["yes", None, "no"]),
        lambda model: pgm.edits.set_finding(model, "John", "yes"),
        lambda model: pgm.edits.set_finding(model, "Log[1]", "no"),
    ):
        document.edit("Edit", change)
        assert recovery.flush()
        files += [(each.name, each.stat().st_ino) for each in home().glob("recovery/*/*.data")]
    assert len(files) == 3 and files[0] == files[1] != files[2]
    assert SpareCopy(next(home().glob("recovery/*/"))).read().project == document.project


def test_a_prompt_comes_before_unsaved_work_is_lost(user, path):
    user.open(path)
    user.click(user.state("John", "yes"))
    user.answer_dialog("Cancel")
    assert not user.window.close()
    user.answer_dialog("Save")
    user.keys("Ctrl+W")
    assert (user.window.workspace.current, list(pgm.load(path).evidence)) == (None, ["John"])
    user.click_cell(user.window.tabs.gallery.recent, 0)
    user.wait_for_answer()
    user.click(user.state("Mary", "yes"))
    user.answer_dialog("Don’t save")
    user.keys("Ctrl+W")
    assert list(pgm.load(path).evidence) == ["John"]


def test_a_file_changed_by_another_program_is_not_overwritten_unasked(user, path):
    user.open(path)
    user.click(user.state("John", "yes"))
    pgm.save(example("student"), path)
    user.answer_dialog("Cancel")
    user.keys("Ctrl+S")
    assert (pgm.load(path), user.document.is_modified) == (example("student"), True)
    user.answer_dialog("Overwrite")
    user.keys("Ctrl+S")
    assert (pgm.load(path), user.document.is_modified) == (user.model, False)


def test_saving_takes_in_what_is_still_being_typed(user, path):
    user.open(path)
    user.click(user.title("John"))
    user.click_cell(user.table.view, 0)
    user.type("0.8", enter=False)
    user.keys("Ctrl+S")
    assert pgm.load(path).variables["John"].distribution.rows[0].tolist() == [0.8, 0.2]


def test_a_broken_file_leaves_the_open_project_untouched(user, path):
    user.open("student")
    path.write_bytes(path.read_bytes()[:600])
    user.open(path)
    assert "alarm.pgms, line" in user.window.banner.message
    assert (user.model, len(user.window.workspace.documents)) == (example("student"), 1)


def test_a_dropped_bif_is_laid_out_and_never_overwritten(user, tmp_path, choose_path):
    write_file(pgm.Model(example("student").variables), source := tmp_path / "student.bif")
    before, data = source.read_bytes(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(source)])
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))
    user.wait_for_answer()
    assert len(set(user.model.looks.positions.values())) == 5
    user.click(user.state("SAT", "high"))
    choose_path(tmp_path / "student.pgms")
    user.keys("Ctrl+S")
    assert (source.read_bytes(), pgm.load(tmp_path / "student.pgms")) == (before, user.model)
    choose_path(tmp_path / "out.bif")
    user.command("interchange")
    user.wait_for_answer()
    assert "no place for the evidence" in user.window.banner.message


def test_a_long_job_can_be_cancelled(user):
    import time

    results = []
    user.window.workspace.long_jobs.submit(Job("Sleeping", time.sleep, (60,), results.append))
    user.wait(user.window.status.cancel.isVisible)
    user.wait()
    user.push(user.window.status.cancel)
    assert isinstance(results[0], Cancelled)
    user.open("student")


def test_a_worker_that_dies_costs_no_work(user):
    import multiprocessing

    user.open("burglary")
    for child in multiprocessing.active_children():
        child.kill()
        child.join()
    user.click(user.state("Alarm", "yes"))
    user.wait_for_answer()
    user.keys("F5")
    assert user.shown_posterior("John") == "0.900000"
