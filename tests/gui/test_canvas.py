import pytest
from PySide6.QtCore import QByteArray, QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.gui.canvas import hits
from pgmstudio.gui.canvas.stock import MIME_TYPE
from pgmstudio.gui.docks.palette import Palette
from pgmstudio.gui.document import Document
from pgmstudio.gui.widgets import tooltip
from tests.gui.user import ALT, LEFT, NO_KEYS, SHIFT
from tests.support import random_model


@pytest.fixture
def user(user):
    user.open("burglary")
    return user


def test_clicks_on_a_state(user):
    for keys, finding in ((NO_KEYS, pgm.Observed("no")), (SHIFT, pgm.Excluded("no")), (ALT, pgm.Intervention("no"))):
        user.click(user.state("Alarm", "no"), keys)
        assert user.model.evidence == {"Alarm": finding}
        user.click(user.state("Alarm", "no"), keys)
        assert user.model.evidence == {}


def test_the_bars_are_repainted(user):
    def color():
        area = user.area("Burglary")
        return (
            user.canvas.grab()
            .toImage()
            .pixelColor(QPointF(area.left() + 0.3 * area.width(), user.state("Burglary", "yes").y() - 8).toPoint())
        )

    before = color()
    user.click(user.state("Alarm", "yes"))
    user.wait_for_answer()
    assert color() != before


def test_a_drag_is_one_step_that_snaps_and_starts_no_inference(user):
    answer, start = user.document.answer, user.title("Mary")
    user.drag(start, start + QPointF(90, 3))
    assert user.model.looks.positions["Mary"][0] > 360
    assert user.model.looks.positions["Mary"][1] == user.model.looks.positions["John"][1]
    assert (user.steps, user.document.answer, user.window.answers.worker.jobs) == (
        1,
        answer,
        type(user.window.answers.worker.jobs)(),
    )


@pytest.mark.parametrize("key", ["Escape", "Del", "Ctrl+N"])
def test_a_drag_ends_cleanly(user, key):
    document, start = user.document, user.title("Mary")
    user.hold_and_move(start, start + QPointF(60, 20))
    user.keys(key)
    user.release(start + QPointF(60, 20))
    assert (document.model, document.is_modified) == (document.saved, False)


def test_rubber_band_nudge_and_align(user):
    user.drag(user.area("Burglary").topLeft() - QPointF(14, 14), user.area("Alarm").center())
    assert set(user.document.selection.nodes) == {"Burglary", "Alarm"}
    user.keys("Shift+Right", "Down")
    assert user.model.looks.positions["Alarm"] == (150, 131)
    user.command("align left")
    assert user.model.looks.positions["Alarm"] == (10, 131)
    user.command("green")
    assert set(user.model.looks.colors) == {"Burglary", "Alarm"}


def test_bending_straightening_and_deleting_an_arrow(user):
    def middle():
        return user.canvas.camera.to_screen(user.canvas.diagram.arrows["Alarm", "John"].at(0.5))

    start, prior = middle(), user.document.belief("John")[0]
    user.drag(start, start + QPointF(-20, -20))
    assert middle().x() < start.x() - 10
    user.double_click(middle())
    assert user.model.looks.bends == {}
    user.keys("Del")
    assert user.rows("John")[0][0] == pytest.approx(prior)


def test_renaming_in_place_refuses_a_taken_name_and_stays_open(user):
    user.double_click(user.title("John"))
    user.type("Mary")
    assert "already" in user.window.banner.message
    user.type(" Jane")
    assert user.model.variables["Mary Jane"].parents == ("Alarm",)
    assert not user.window.banner.isVisible()


def test_copy_and_paste_between_tabs(user):
    user.click(user.title("Alarm"))
    user.click(user.title("John"), SHIFT)
    priors = user.document.belief("John")
    user.keys("Ctrl+C", "Ctrl+N", "Ctrl+V", "Ctrl+D")
    user.wait_for_answer()
    assert user.model.arrows == [("Alarm", "John"), ("Alarm 2", "John 2")]
    assert user.document.belief("John 2") == pytest.approx(priors)
    assert not user.area("Alarm").intersects(user.area("Alarm 2"))
    user.keys("Ctrl+X")
    assert list(user.model.variables) == ["Alarm", "John"]


def test_a_child_keeps_its_parents_and_table_through_cut_paste_and_duplicate(user):
    user.click(user.title("John"))
    user.keys("Ctrl+X", "Ctrl+V", "Ctrl+D")
    for name in ("John", "John 2"):
        assert (user.model.variables[name].parents, user.rows(name)) == (("Alarm",), [[0.9, 0.1], [0.05, 0.95]])
    user.keys("Ctrl+N", "Ctrl+V")
    assert "lacks Alarm" in user.window.banner.message


def test_the_palette(user):
    data = QMimeData()
    data.setData(MIME_TYPE, QByteArray(b"Three levels"))
    user.canvas.dropEvent(QDropEvent(QPointF(700, 330), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS))
    user.type("Risk")
    assert user.model.variables["Risk"].states == ("low", "medium", "high")
    user.push(user.window.docks[Palette].tiles["Arrow"])
    user.drag(user.title("Mary"), user.title("Risk"))
    assert user.model.variables["Risk"].parents == ("Mary",)
    user.push(user.window.docks[Palette].tiles["Note"])
    user.type("Ask Mary")
    assert user.model.looks.notes[2].text == "Ask Mary"


def test_zoom_keeps_the_point_under_the_pointer_and_the_overview_leads_back(user):
    at = user.title("John")
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(user.canvas, wheel)
    assert user.canvas.camera.zoom > 1.5
    assert (user.title("John") - at).manhattanLength() < 0.01
    user.drag(at, at + QPointF(50, 0), button=Qt.MouseButton.MiddleButton)
    assert user.title("John").x() == pytest.approx(at.x() + 50, abs=1)
    user.click(user.canvas.overview.rect().center(), widget=user.canvas.overview)
    assert user.canvas.centre()[1] == pytest.approx(130, abs=10)
    user.keys("Ctrl+0")
    assert not user.canvas.overview.isVisible()


def test_the_context_menu_observes_in_the_notation_view(user):
    user.keys("Ctrl+1")
    at = user.title("John").toPoint()
    QApplication.sendEvent(
        user.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, user.canvas.mapToGlobal(at))
    )
    menu = QApplication.activePopupWidget()
    menu.actions()[0].menu().actions()[1].trigger()
    menu.close()
    assert user.model.evidence == {"John": pgm.Observed("no")}


def test_layout_brings_every_node_into_view_and_undo_restores(user):
    model = random_model(0, nodes=26, most_parents=1)
    model = edits.place(model, {name: (9000 * (n % 3), 0) for n, name in enumerate(model.variables)})
    user.window.workspace.add(Document(model, "heap"))
    user.keys("Ctrl+L")
    user.wait(lambda: user.steps == 1)
    areas = [user.area(name) for name in model.variables]
    assert all(user.canvas.rect().contains(area.toRect()) for area in areas)
    assert sum(a.intersects(b) for a in areas for b in areas) == 26
    user.keys("Ctrl+Z")
    assert user.model is model


def test_users_text_stays_text_in_a_tooltip(user):
    user.document.edit("Rename", lambda model: edits.rename_node(model, "John", "<b>x"))
    assert "&lt;b&gt;x" in tooltip(hits.description(user.document, hits.Hit("<b>x")))


def test_a_picture_and_a_printed_page_show_the_diagram(user, tmp_path):
    from PySide6.QtPrintSupport import QPrinter

    from pgmstudio.gui import picture

    user.command("dark")
    user.keys("Ctrl+Shift+C")
    user.wait_for_answer()
    image = QApplication.clipboard().image()
    assert (image.pixelColor(0, 0).name(), image.allGray(), image.width() > 1000) == ("#ffffff", False, True)
    printer = QPrinter()
    printer.setOutputFileName(str(tmp_path / "page.pdf"))
    picture.print_to(printer, picture.as_shown(user.document))
    assert (tmp_path / "page.pdf").stat().st_size > 10_000  # the letters are outlines


def test_no_two_commands_share_a_shortcut(user):
    keys = [key.toString() for action in user.window.commands.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
