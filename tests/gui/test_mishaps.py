"""Kills, full disks and dying workers: a clear message, nothing lost, and the program goes on."""

import os
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.gui import history
from pgmstudio.gui.attached import Choice
from pgmstudio.gui.settings import home
from pgmstudio.gui.spare_copy import Origin, SpareCopy, Work
from pgmstudio.gui.workers import Job
from pgmstudio.model.learning import Bins
from tests.support import example

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits and permissions")


def edited(user, path):
    pgm.save(example("burglary"), path)
    user.open(path)
    user.click(user.state("John", "yes"))
    return user.document


def as_after_a_kill(user):
    """A copy of the autosaved work, with the empty lock of a program that was killed while it took it."""
    assert user.window.recovery.flush()
    (folder,) = home().glob("recovery/*/")
    left = shutil.copytree(folder, folder.with_name("left"))
    (left / "lock").write_bytes(b"")
    user.window.workspace.remove(user.document)
    return left


@contextmanager
def no_room():
    import resource

    old, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old)
        signal.signal(signal.SIGXFSZ, handler)


def test_recovery_brings_back_the_table_and_the_numbers_on_trial(user, tmp_path):
    document, table = edited(user, tmp_path / "a.pgms"), tmp_path / "rows.csv"
    table.write_text("John,Age\nyes,3\n")
    user.window.workspace.attach(table)
    document.set_data(document.data.choosing({"Age": Choice(Bins("hand"), ("?",), (2.5,))}))
    assert user.window.recovery.flush()
    document.propose("Fit", "Fitted.", edits.set_table(document.project, "Burglary", [0.5, 0.5]))
    left = as_after_a_kill(user)
    user.window.recovery.restore()
    back = user.document
    assert (back.project, back.proposal, back.data) == (document.project, document.proposal, document.data)
    assert user.window.recovery.flush() and list(home().glob("recovery/*")) == [left]  # never two for a kill to find
    user.keys("Ctrl+S")
    user.wait(lambda: not left.exists())


@on_linux
def test_work_on_a_path_that_is_not_unicode_is_kept(tmp_path):
    copy, model = SpareCopy.within(tmp_path), example("coin")
    copy.write(Work(Origin("caf\udce9", path := tmp_path / "caf\udce9.pgms", None), model, model))
    assert (copy.read().origin.path, copy.read().project) == (path, model)


def test_damaged_work_is_set_aside_and_litter_goes(user, tmp_path):
    edited(user, path := tmp_path / "a.pgms")
    left = as_after_a_kill(user)
    (left / "work.unsaved").write_bytes((left / "work.unsaved").read_bytes()[:400])
    left.with_name("empty").mkdir()
    for _ in range(2):
        user.window.recovery.restore()
    assert "cannot be read" in user.window.banner.message and user.window.recovery.flush()
    assert list(home().glob("recovery/*/*")) == [left / "work.kept"] and not left.with_name("empty").exists()
    (litter := tmp_path / ".a.pgms.0123abcd.tmp").touch()
    assert user.window.storage.save(edited(user, path)) and not litter.exists()


@on_linux
def test_a_full_disk_costs_nothing_and_hides_nothing(user, tmp_path):
    edited(user, path := tmp_path / "a.pgms")
    as_after_a_kill(user)
    recovery, banner = user.window.recovery, user.window.banner
    with no_room():
        recovery.restore()
        assert not user.window.storage.save(user.document) and "a.pgms cannot be written" in banner.message
        assert not recovery.flush() and not recovery.flush() and "Autosave is not working" in banner.message
    assert pgm.load(path) == example("burglary") and not any(tmp_path.rglob("*.tmp"))
    assert recovery.flush() and user.window.storage.save(user.document)
    assert list(pgm.load(path).evidence) == ["John"]


@on_linux
def test_a_read_only_folder_is_named_and_another_will_do(user, tmp_path, choose_path):
    with tempfile.TemporaryDirectory() as folder:
        document, own = edited(user, path := Path(folder) / "a.pgms"), os.geteuid()
        path.parent.chmod(0o555)
        os.seteuid(own or 65534)  # root may write anywhere
        try:
            assert not user.window.storage.save(document)
        finally:
            os.seteuid(own)
        assert "Permission denied" in user.window.banner.message and pgm.load(path) == example("burglary")
    choose_path(tmp_path / "b.pgms")
    user.keys("Ctrl+Shift+S")
    assert pgm.load(tmp_path / "b.pgms") == document.project


def test_two_copies_of_the_program_on_one_file_lose_neither_version(start, tmp_path, choose_path):
    first, path = start(), tmp_path / "a.pgms"
    edited(first, path)
    second = start()
    second.open(path)
    second.click(second.state("Mary", "yes"))
    assert first.window.recovery.flush()
    second.window.recovery.restore()
    assert len(second.window.workspace.documents) == 1 and first.window.storage.save(first.document)
    choose_path(tmp_path / "b.pgms")
    second.answer_dialog("Save as…")
    second.keys("Ctrl+S")
    assert [list(pgm.load(tmp_path / name).evidence) for name in ("a.pgms", "b.pgms")] == [["John"], ["Mary"]]


def test_a_worker_killed_while_idle_is_replaced_without_a_word(user, tmp_path):
    edited(user, tmp_path / "a.pgms")
    user.wait_for_answer()
    process = user.window.answers.worker._link[0]
    process.kill()
    process.join()
    user.click(user.state("Alarm", "yes"))
    user.wait_for_answer()
    assert user.document.belief("Mary")[0] == pytest.approx(0.7)


def test_a_job_that_fails_in_any_way_says_so_and_the_next_one_runs(user):
    worker, results = user.window.workspace.long_jobs, []
    for function, argument in ((os._exit, 9), (bytearray, 2**60), (id, threading.Lock()), (abs, -3)):
        worker.submit(Job("Trying", function, (argument,), results.append))
    user.wait(lambda: len(results) == 4)
    for result, words in zip(results, ("was stopped", "ran out of memory", "internal error", "3"), strict=True):
        assert words in str(result)


def test_a_closed_project_gives_up_its_history(user, tmp_path):
    document = edited(user, tmp_path / "a.pgms")
    assert user.steps == 1
    user.keys("Ctrl+S", "Ctrl+W")
    assert not document.history.done


def test_history_counts_the_data_that_is_out_of_sight(monkeypatch):
    monkeypatch.setattr(history, "KEPT_BYTES", 50_000)
    steps = history.History(plain := pgm.Model().add("A", in_time=True))
    for state in ("yes", "no") * 4:
        steps.push("Load", edits.add_sequence(edits.set_finding(plain, "A", [state] * 10_000), "Other"))
    assert 1 <= len(steps.done) < 3
