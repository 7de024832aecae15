"""Saving, copying, exporting and printing what is too large to do while the window waits."""

import shutil
import subprocess
import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QApplication, QProgressDialog, QToolButton

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.figure.pdf import to_pdf
from pgmstudio.formats import files
from pgmstudio.formats.examples import example_path
from pgmstudio.gui import clipboard, picture, saving
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.figures import Contents, Output, figure_of, file_contents
from pgmstudio.model.errors import FileError


@pytest.fixture
def large(user, tmp_path, monkeypatch):
    """A changed project that counts as large."""
    monkeypatch.setattr(saving, "QUICK_NODES", 1)
    user.open_model(edits.place(pgm.Model().add("A").add("B"), {"A": (0, 0), "B": (300, 0)}), tmp_path / "a.pgms")
    rename(user, "A", "First")
    return user


@pytest.fixture
def gate(monkeypatch):
    """The next saves wait until this is set."""
    opened, write = threading.Event(), files.write_file
    monkeypatch.setattr(files, "write_file", lambda *arguments: opened.wait(20) and write(*arguments))
    yield opened
    opened.set()


def rename(user, old, new):
    assert user.document.edit("Rename", lambda model: edits.rename_node(model, old, new))


def test_an_edit_during_a_save_stays_unsaved(large, gate):
    document, saved = large.document, large.document.project
    large.keys("Ctrl+S")
    assert document.is_modified and "A" in pgm.load(document.path).variables
    rename(large, "B", "Second")
    gate.set()
    large.wait(lambda: not large.window.storage.saver.is_busy)
    assert document.is_modified and pgm.load(document.path) == saved
    document.undo()
    assert not document.is_modified


@pytest.mark.parametrize("keys", ["Ctrl+W", "Ctrl+S"])
def test_closing_and_saving_again_wait_for_a_save_and_ask_nothing(large, gate, monkeypatch, keys):
    monkeypatch.setattr("pgmstudio.gui.storage.ask", lambda *_, **__: pytest.fail("It asked."))
    document = large.document
    large.keys("Ctrl+S")
    threading.Timer(0.05, gate.set).start()
    large.keys(keys)
    assert not document.is_modified and pgm.load(document.path) == document.project


def test_a_save_that_fails_later_says_so_and_keeps_the_work(large, monkeypatch):
    def refuse(*_):
        raise FileError("The disk is full.")

    monkeypatch.setattr(files, "write_file", refuse)
    large.keys("Ctrl+S")
    large.wait(lambda: "disk is full" in large.window.banner.message)
    assert large.document.is_modified
    large.answer_dialog("Save")
    large.keys("Ctrl+W")
    assert large.document.is_modified


def test_a_large_copy_is_pasted_here_at_once_and_elsewhere_when_written(large):
    run = large.window.commands.run
    for command in ("canvas", "select-all", "copy", "paste"):
        run(command)
    assert len(large.model.variables) == 4
    early = QApplication.clipboard().mimeData().data(clipboard.MODEL_TYPE)
    large.wait_for_answer()
    clipboard._last_copied.clear()  # as in another copy of the program
    assert list(clipboard.take_clipping().model.variables) == ["First", "B"]
    (data := QMimeData()).setData(clipboard.MODEL_TYPE, early)
    QApplication.clipboard().setMimeData(data)
    run("paste")
    assert "not finished copying" in large.window.banner.message
    run("copy")
    clipboard.put_text("later")
    large.wait_for_answer()
    assert clipboard.text() == "later"


def test_an_export_is_of_the_model_as_it_was_when_asked_for(large, tmp_path, choose_path):
    choose_path(tmp_path / "a.bif")
    large.window.commands.run("export.bif")
    assert large.window.workspace.long_jobs.jobs
    rename(large, "B", "Second")
    large.wait_for_answer()
    assert list(pgm.load(tmp_path / "a.bif").variables) == ["First", "B"]


def test_printing_shows_progress_and_can_be_cancelled(large, tmp_path, monkeypatch):
    def choose(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "page.pdf"))
        dialog.printer().setColorMode(QPrinter.ColorMode.GrayScale)  # which takes the way of a printer
        return True

    def paint(*arguments):
        steps.append(large.window.findChild(QProgressDialog).value())
        if len(steps) == 3:
            large.answer_dialog("Cancel")
        return renderer_of(*arguments)

    steps, renderer_of = [], picture.renderer_of
    monkeypatch.setattr(QPrintDialog, "exec", choose)
    monkeypatch.setattr(picture, "MARKS_AT_ONCE", 2)
    monkeypatch.setattr(picture, "renderer_of", paint)
    large.wait_for_answer()
    large.window.commands.run("print")
    large.wait_for_answer()
    assert steps == [0, 2, 4] and QApplication.activeModalWidget() is None


def lettered(name):
    return figure_of(edits.place(pgm.Model().add(name), {name: (0, 0)}), Contents())


def test_a_pdf_stores_each_letter_once_and_leaves_other_scripts_to_qt(app):
    assert file_contents(lettered("aaaaaaa"), Output(".pdf")).count(b"/Form") == to_pdf(lettered("a")).count(b"/Form")
    assert b"/Producer" in file_contents(lettered("雨"), Output(".pdf"))


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs pdftoppm")
@pytest.mark.parametrize("example", ["lda", "drilling"])
def test_a_pdf_looks_as_qt_paints_it(app, example):
    def pixels(pdf):
        shown = subprocess.run(["pdftoppm", "-gray", "-r", "100", "-"], input=pdf, capture_output=True, check=True)
        assert not shown.stderr
        image = QImage.fromData(shown.stdout)
        return np.array(image.constBits(), dtype=int).reshape(image.height(), -1)[:, : image.width()]

    drawing = figure_of(pgm.load(example_path(example)), Contents(legend=True))
    ours, theirs = pixels(to_pdf(drawing)), pixels(picture.pdf_of(drawing))
    assert (abs(ours - theirs) > 100).sum() < 0.04 * (theirs < 128).sum()


def test_copying_in_a_page_whose_button_is_called_copy_is_no_fault(large):
    inspector = large.window.docks.bring_up(Inspector)
    inspector.copy = QToolButton(inspector)
    inspector.copy.show()
    inspector.copy.setFocus()
    clipboard.put_text("earlier")
    large.window.commands.run("copy")
    assert QApplication.focusWidget() is inspector.copy and clipboard.text() == "earlier"
