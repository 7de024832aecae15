"""Text that is still being typed, and what workers bring later."""

import re

from PySide6.QtCore import QPointF
from PySide6.QtPrintSupport import QPrintDialog

from pgmstudio import edits
from pgmstudio.gui.docks.arrangement import DOCKS
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.settings import home
from pgmstudio.gui.spare_copy import SpareCopy
from pgmstudio.model.looks import Selection
from tests.support import example


def autosaved(user):
    assert user.window.recovery.flush()
    return [SpareCopy(folder).read().project for folder in home().glob("recovery/*/")]


def test_a_note_or_a_name_is_autosaved_while_it_is_typed(user):
    user.show(example("burglary"))
    editor, before = user.window.canvas.editor, user.document.project
    editor.add_note((0, 0))
    for text, whole in (("Ask", "Ask"), (" Mary", "Ask Mary")):
        user.type(text, enter=False)
        (kept,) = autosaved(user)
        assert [note.text for note in kept.looks.notes.without(before.looks.notes).values()] == [whole]
    assert user.document.project is before
    user.keys("Escape")
    assert autosaved(user) == []

    editor.rename("John")
    user.type("Mary", enter=False)
    assert autosaved(user) == [before]  # the name is taken
    user.type("am", enter=False)
    assert "Maryam" in autosaved(user)[0].variables
    user.keys("Return")
    assert autosaved(user) == [user.document.project] and "Maryam" in user.model.variables


def test_the_name_of_a_plate_or_a_group_is_autosaved_while_it_is_typed(user):
    user.show(edits.add_group(example("university"), "Skills", ["Ability"]))
    user.window.canvas.editor.rename_plate("Courses")
    user.type("Classes", enter=False)
    assert list(autosaved(user)[0].plates) == ["Students", "Classes"]
    user.keys("Escape")
    user.window.canvas.editor.rename_group("Skills")
    user.type("Gifts", enter=False)
    assert list(autosaved(user)[0].looks.groups) == ["Gifts"]
    user.keys("Escape")
    user.document.select(Selection(("Grade",)))
    user.retype(user.window.docks[Inspector].name, "Mark", enter=False)
    assert "Mark" in autosaved(user)[0].variables


def test_a_layout_that_lands_after_undo_leaves_the_step_to_redo(user):
    user.show(edits.place(example("burglary"), {"John": (900, 900)}))
    document, run, jobs = user.document, user.window.commands.run, user.window.workspace.long_jobs
    looks = document.project.looks
    document.edit("Observe", lambda model: edits.set_finding(model, "John", "yes"))
    run("layout")
    run("undo")
    user.wait(lambda: not jobs.jobs)
    run("redo")
    assert "John" in document.project.evidence and document.project.looks is looks
    run("undo")
    run("layout")
    user.wait(lambda: not jobs.jobs)
    assert document.history.done[-1].title == "Automatic layout"


def test_the_first_panels_are_made_one_at_a_time_behind_the_gallery(user):
    docks, first = user.window.docks, {spec.panel for spec in DOCKS if spec.at_first}
    docks.prepare()
    assert len(docks.panels) == 2
    user.wait(lambda: docks.panels.keys() == first)
    assert not any(panel.isVisible() for panel in docks.panels.values())
    user.show(example("burglary"))
    assert sum(panel.is_shown for panel in docks.panels.values()) == 5


def test_printing_to_a_file_gives_a_page_of_the_chosen_size(user, tmp_path, monkeypatch):
    path, pages = tmp_path / "page.pdf", []

    def choose(dialog):
        dialog.printer().setOutputFileName(str(path))
        pages.append(dialog.printer().pageLayout().fullRectPoints().size().toTuple())
        return True

    monkeypatch.setattr(QPrintDialog, "exec", choose)
    user.show(example("burglary"))
    user.window.commands.run("print")
    user.wait(lambda: path.exists() and not user.window.workspace.long_jobs.jobs)
    size = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", path.read_bytes()).groups()
    assert [tuple(round(float(side)) for side in size)] == pages and path.stat().st_size > 10_000


def test_a_drag_ends_when_an_edit_lands_and_does_not_undo_it(user):
    user.show(example("burglary"))
    start, before = user.title("John"), user.model.looks.positions
    user.hold_and_move(start, start + QPointF(40, 40))
    user.document.edit("Rename", lambda model: edits.rename_node(model, "Mary", "May"))
    user.move(start + QPointF(60, 60))
    user.release(start + QPointF(60, 60))
    assert "May" in user.model.variables and user.model.looks.positions["John"] == before["John"]
