"""What random gestures have run into."""

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.gui.docks.results import Results
from pgmstudio.gui.docks.table.editor import TableEditor
from pgmstudio.model.looks import Selection
from tests.support import example


def test_a_dock_behind_another_takes_no_keys_and_shows_no_node_that_is_gone(user):
    user.open("burglary")
    rows = user.window.docks.bring_up(Results).list
    user.wait(rows.hasFocus)
    user.window.docks.bring_up(TableEditor, focus=False)
    user.wait()
    user.document.edit("Delete", lambda model: edits.remove(model, Selection(("Burglary",))))
    assert rows.model().index(0, 0).data() != "Burglary" and not rows.hasFocus()


def test_a_group_may_go_while_its_name_is_typed(user):
    user.open("burglary")
    user.document.edit("Group", lambda model: edits.add_group(model, "Calls", ["John", "Mary"]))
    user.canvas.editor.rename_group("Calls")
    user.document.undo()
    user.keys("Return")
    assert user.canvas.editor.field is None and not user.model.looks.groups


def test_unrolling_keeps_no_rule_about_a_node_that_is_gone():
    assert not pgm.unroll(edits.set_locked(example("umbrella"), "Rain")).learning.locked


@pytest.mark.filterwarnings("ignore::pgmstudio.LossWarning")
def test_a_softmax_of_a_parameter_alone_is_exported(tmp_path):
    model = pgm.Model().add("a", distribution=pgm.parameter(2))
    model = model.add("B", parents=["a"], distribution=pgm.softmax([0, 0], [[1], [0]]))
    pgm.save(model, tmp_path / "a.xdsl")
    assert pgm.infer(pgm.load(tmp_path / "a.xdsl"))["B"]["yes"] == pytest.approx(0.880797)
