"""Groups and the focus, by mouse and keyboard."""

import pytest
from PySide6.QtCore import QPointF

import pgmstudio as pgm
from pgmstudio.figure.groups import button_bounds
from pgmstudio.figure.marks import Shape
from pgmstudio.gui import picture
from pgmstudio.gui.canvas import hits
from pgmstudio.gui.canvas.group_painter import more_bounds
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.outline import Outline
from pgmstudio.model.looks import Selection
from tests.gui.user import column_texts

EXAM = Selection(groups=("Exam",))


def on_screen(user, bounds):
    return user.canvas.camera.screen_rect(bounds).center()


def box(user, group="Exam"):
    return on_screen(user, user.canvas.diagram.boxes[group].bounds)


def collapse(user, name, *nodes):
    user.document.select(Selection(nodes))
    user.keys("Ctrl+G")
    user.type(name)
    user.keys("Shift+Return")


@pytest.fixture
def exam(user):
    user.open("student")
    collapse(user, "Exam", "Difficulty", "Grade")
    return user


def test_grouping_collapsing_and_opening_are_one_step_each_and_ask_nothing(exam):
    user, diagram = exam, exam.canvas.diagram
    closed, answer = user.model, user.document.answer
    assert (user.steps, diagram.boxes.keys, user.document.selection) == (2, ["Exam"], EXAM)
    assert "Grade" not in diagram.nodes and len(diagram.bundles.keys) == 2
    user.double_click(box(user))
    assert user.steps == 3 and "Grade" in diagram.nodes
    user.click(on_screen(user, button_bounds(diagram.groups["Exam"].bounds, False)))
    assert user.steps == 4 and user.model == closed
    user.keys("Return", "F2")
    user.type("Test")
    assert list(diagram.groups) == ["Test"]
    user.keys("Ctrl+Shift+G")
    assert not user.model.looks.groups and set(user.document.selection.nodes) == {"Difficulty", "Grade"}
    assert user.document.is_answered and user.document.answer is answer


def test_a_box_is_dragged_copied_and_deleted_whole(exam):
    user, before = exam, exam.model.looks.positions
    user.drag(box(user), box(user) - QPointF(60, 0))
    assert {name for name, at in user.model.looks.positions.items() if at != before[name]} == {"Difficulty", "Grade"}
    user.keys("Ctrl+C", "Ctrl+V")
    assert user.canvas.diagram.boxes.keys == ["Exam", "Exam 2"] and len(user.model.variables) == 7
    user.keys("Del")
    assert list(user.model.looks.groups) == ["Exam"] and "2 nodes inside Exam 2" in user.window.banner.message
    user.keys("Ctrl+A")
    assert "Grade" not in user.document.selection.nodes and user.document.selection.groups == ("Exam",)


def test_a_dropped_node_joins_a_box_but_an_arrow_does_not(exam):
    user = exam
    user.drag(user.rim("Letter"), box(user))
    assert user.steps == 2
    user.drag(user.title("Letter"), box(user))
    assert user.steps == 3 and "Letter" in user.canvas.diagram.hiding.boxes["Exam"]


def test_a_box_tells_of_findings_and_problems(exam):
    user = exam
    user.document.edit(
        "Edit", lambda model: pgm.edits.set_finding(model, "Difficulty", model.variables["Difficulty"].states[0])
    )
    user.document.edit("Edit", lambda model: pgm.edits.set_cells(model, "Grade", [2], [0], 0.5))
    assert user.canvas.scene.signs("Exam") == ("2 nodes", 1, 1, 0)
    assert "Findings on Difficulty" in hits.description(user.document, user.canvas.hit_at(box(user)))


def test_the_outline_shows_the_nesting_and_opens_the_way(exam):
    user = exam
    user.document.select(Selection(("Letter",)) | EXAM)
    user.keys("Ctrl+G")
    user.type("Course")
    user.push(user.window.docks[Inspector].group.toggle)
    user.keys("Alt+2")
    dock, steps = user.window.docks[Outline], user.steps
    assert column_texts(dock.list)[:5] == ["Course", "Exam", "Difficulty", "Grade", "Letter"]
    assert [line.depth for line in dock.lines] == [0, 1, 2, 2, 1, 0, 0] and user.canvas.diagram.boxes.keys == ["Course"]
    user.click_cell(dock.list, 3)
    assert (user.document.node, user.steps, user.canvas.diagram.boxes.keys) == ("Grade", steps + 1, [])
    user.keys("Ctrl+Z")
    assert user.document.selection == Selection(groups=("Course",))


def test_a_drag_never_takes_hidden_nodes_out_of_a_plate(user):
    user.open("lda")
    plate = min(user.model.plates, key=lambda each: len(user.model.members(each)) < 2)
    inner = max(user.model.members(plate), key=lambda name: len(user.model.variables[name].plates))
    collapse(user, "Exam", inner)
    before = user.model
    user.drag(box(user), QPointF(8, 8))
    assert user.model is before and "Open the group Exam" in user.window.banner.message


def test_the_focus_widens_moves_and_leaves_no_trace(exam):
    user, document, canvas = exam, exam.document, exam.canvas
    assert "Letter" not in {m.name for m in picture.as_shown(document, None, False).marks if isinstance(m, Shape)}
    canvas.zoom_by(0.8)
    project, camera = document.project, canvas.camera
    user.click(user.title("Letter"))
    user.keys("Shift+F")
    assert set(canvas.diagram.nodes.keys) == {"Letter", "Grade"} and document.lens.beyond == {"Grade": 2}
    assert {m.name for m in picture.as_shown(document).marks if isinstance(m, Shape)} == {"", "Letter", "Grade"}
    user.drag(user.title("Grade"), user.title("Grade") + QPointF(80, 0))
    user.push(canvas.focus_bar.widen)
    assert len(canvas.diagram.nodes.keys) == 4 and "4 of 5 nodes" in canvas.focus_bar.text.text()
    user.keys("-", "Ctrl+A")
    assert set(document.selection.nodes) == {"Letter", "Grade"}
    user.click(on_screen(user, more_bounds(canvas.diagram.nodes["Grade"])))
    assert document.lens.neighbourhood == ("Grade", 1)
    user.window.workspace.reveal(Selection(("SAT",)))
    assert document.lens.neighbourhood == ("SAT", 1)
    user.keys("Escape")
    assert document.project is project and document.lens is None and not canvas.focus_bar.isVisible()
    assert canvas.diagram.boxes.keys == ["Exam"] and canvas.camera == camera


def test_findings_and_renaming_keep_the_focus_and_layout_ends_it(user):
    user.open("student")
    user.click(user.title("Difficulty"))
    user.keys("Shift+M")
    assert set(user.canvas.diagram.nodes.keys) == {"Difficulty", "Grade", "Intelligence"}
    places = user.document.drawn.looks.positions
    user.click(user.state("Grade", user.model.variables["Grade"].states[0]))
    assert "Grade" in user.model.evidence and user.document.drawn.looks.positions is places
    user.double_click(user.title("Difficulty"))
    user.type("Level")
    assert user.document.lens.neighbourhood == ("Level", 0)
    user.document.edit("Move", lambda model: pgm.edits.move(model, Selection(("SAT",)), 7, 7))
    assert user.document.lens is None and len(user.canvas.diagram.nodes.keys) == 5
