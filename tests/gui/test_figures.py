"""File > Export figure, and copying as a picture."""

import re

import pytest
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.figure.export import in_view
from pgmstudio.gui.dialogs.export_figure import ExportFigure
from pgmstudio.gui.docks.independence.dock import Independence
from pgmstudio.gui.docks.independence.separation import Separation
from pgmstudio.gui.figure_jobs import SKETCHED_MARKS
from pgmstudio.model.looks import Selection
from tests.test_figure_export import lda, links_of, nodes_of, words_of


def opened(user):
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    user.keys("Ctrl+Shift+X")
    [dialog] = [each for each in user.window.findChildren(ExportFigure) if each.isVisible()]
    user.wait(dialog.export.isEnabled)
    return dialog


def choose(user, dialog, box, value):
    box.setCurrentIndex(box.findData(value))
    user.wait(dialog.export.isEnabled)


def test_a_sketch_is_exported_in_every_format(user, tmp_path, choose_path):
    user.open_model(in_view(lda(), "notation"), tmp_path / "lda.pgms")
    dialog = opened(user)
    choose(user, dialog, dialog.unfolding, "unrolled")
    assert "w[2,2]" in nodes_of(dialog.drawing)
    dialog.dpi.setValue(192)
    user.push(dialog.transparent)
    choose_path(tmp_path / "missing" / "a")
    user.push(dialog.export)
    user.wait(lambda: "cannot be written" in user.window.banner.message)
    dialog = opened(user)
    choose_path(tmp_path / "figure")
    for ending in (".svg", ".png", ".pdf", ".tex"):
        choose(user, dialog, dialog.unfolding, "compact")
        choose(user, dialog, dialog.kind, ending)
        user.push(dialog.export)
        user.wait_for_answer()
        dialog = opened(user)
        assert dialog.kind.currentData() == ending
    width, height = map(int, re.search(r'width="(\d+)" height="(\d+)"', (tmp_path / "figure.svg").read_text()).groups())
    image, pdf = QImage(str(tmp_path / "figure.png")), (tmp_path / "figure.pdf").read_bytes()
    assert (image.width(), image.height(), image.pixelColor(0, 0).alpha(), image.allGray()) == (
        2 * width,
        2 * height,
        0,
        True,
    )
    w, h = image.width(), image.height()
    for edge in (QRect(0, 0, w, 8), QRect(0, h - 8, w, 8), QRect(0, 0, 8, h), QRect(w - 8, 0, 8, h)):
        assert any(bytes(image.copy(edge).constBits())), "there is ink near each edge"
    page = map(float, re.search(rb"/MediaBox \[0 0 (\S+) (\S+)\]", pdf).groups())
    assert (list(page), b"/Subtype /Image" in pdf) == (pytest.approx([0.75 * width, 0.75 * height], abs=1), False)
    assert "(phi) -- (w)" in (tmp_path / "figure.tex").read_text()
    choose(user, dialog, dialog.kind, ".png")
    dialog.dpi.setValue(9600)
    assert (dialog.export.isEnabled(), "the limit is" in dialog.message.text()) == (False, True)
    assert user.steps == 0


def test_trails_bars_and_the_selection_reach_the_figure_and_the_clipboard(user):
    user.open("burglary")
    user.click(user.state("John", "yes"))
    user.window.docks.bring_up(Independence).turn_to(Separation)
    user.document.select(Selection(("Burglary", "Earthquake")))
    user.wait(lambda: user.emphasis.arrows)
    user.wait_for_answer()
    dialog = opened(user)
    assert {link.ends for link in links_of(dialog.drawing) if "open" in link.style.name} == {
        ("Burglary", "Alarm"),
        ("Earthquake", "Alarm"),
    }
    assert "1.63%" in words_of(dialog.drawing)
    user.push(dialog.selected)
    user.wait(dialog.export.isEnabled)
    assert set(nodes_of(dialog.drawing)) == {"Burglary", "Earthquake"}
    user.push(dialog.copy)
    user.wait_for_answer()
    data = QApplication.clipboard().mimeData()
    assert b'aria-label="Burglary"' in data.data("image/svg+xml").data()
    assert data.data("image/png").data()[1:4] == b"PNG"


def test_a_picture_does_not_replace_what_was_copied_while_it_was_drawn(user):
    user.open("burglary")
    user.window.commands.run("copy-picture")
    QApplication.clipboard().setText("later")
    user.wait_for_answer()
    assert (QApplication.clipboard().text(), QApplication.clipboard().image().isNull()) == ("later", True)


def test_a_large_figure_is_previewed(user, tmp_path):
    pgm.save(pgm.unroll(pgm.hidden_markov_model(), 90), tmp_path / "long.pgms")
    user.open(tmp_path / "long.pgms")
    dialog = opened(user)
    with_figure = dialog.preview.grab().toImage()
    dialog.preview.show_drawing(None, None, False)
    assert len(dialog.drawing.marks) > SKETCHED_MARKS and with_figure != dialog.preview.grab().toImage()
