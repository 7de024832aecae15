"""Plates, by mouse and keyboard: the lecture figures."""

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui.docks.inspector import Inspector
from pgmstudio.gui.docks.problems import find_problems
from pgmstudio.gui.docks.series.instances import Instances
from pgmstudio.gui.docks.series.values import Values
from pgmstudio.model.looks import Selection
from tests.gui.user import SHIFT, check_undo_redo_and_reopen, column_texts, drop_file, drop_stock

LDA = {
    "alpha": (r"\alpha", -300, 60),
    "theta": (r"\theta_d", -170, 60),
    "z": ("z_{dn}", -30, 60),
    "w": ("w_{dn}", 100, 60),
    "phi": (r"\phi_k", 100, -110),
    "beta": (r"\beta", 250, -110),
}


def plate_round(user, name, *nodes):
    user.keys("Alt+0", "Escape")
    for node in nodes:
        user.click(user.title(node), SHIFT)
    user.keys("Shift+P")
    user.type(name)


def caption(user, plate):
    return user.canvas.camera.screen_rect(user.canvas.diagram.regions[plate].caption_bounds).center()


def draw_lda(user):
    user.keys("Ctrl+N", "Ctrl+1")
    middle, inspector = QPointF(user.canvas.rect().center()), user.window.docks[Inspector]
    for name, (label, x, y) in LDA.items():
        user.double_click(middle + QPointF(x, y))
        user.type(name)
        user.retype(inspector.label.field, label)
    for parent, child in (("alpha", "theta"), ("theta", "z"), ("z", "w"), ("phi", "w"), ("beta", "phi")):
        user.drag(user.rim(parent), user.title(child))
    user.click(user.title("w"))
    user.keys("S")
    for name in ("alpha", "beta"):
        user.click(user.title(name))
        user.command("Fixed parameter")
    plate_round(user, "N", "z", "w")
    plate_round(user, "D", "theta", "z", "w")
    plate_round(user, "K", "phi")


def test_lecture_steps_one_to_four(user, tmp_path, choose_path):
    draw_lda(user)
    plates = {name: set(variable.plates) for name, variable in user.model.variables.items()}
    assert plates == {"alpha": set(), "theta": {"D"}, "z": {"D", "N"}, "w": {"D", "N"}, "phi": {"K"}, "beta": set()}
    assert user.model.evidence == {"w": pgm.Shaded()} and not user.window.banner.isVisible()

    before = user.model.looks.positions
    user.drag(caption(user, "D"), caption(user, "D") + QPointF(-15, 35))
    moved = {name for name, at in user.model.looks.positions.items() if at != before[name]}
    assert moved == {"theta", "z", "w"} and user.model.variables["z"].plates == {"D", "N"}
    frames, home = {name: frame.bounds for name, frame in user.canvas.diagram.regions.items()}, user.title("z")
    user.drag(home, home + QPointF(0, -150))
    assert not user.model.variables["z"].plates
    assert {name: frame.bounds for name, frame in user.canvas.diagram.regions.items()} == frames
    user.hold_and_move(user.title("z"), home)
    assert user.canvas.gesture.lit == {"D", "N"}
    user.release(home)
    assert user.model.variables["z"].plates == {"D", "N"}

    user.window.commands.run("copy-latex")
    assert all(rf"\prod_{{{index}=" in QApplication.clipboard().text() for index in "dnk")
    user.keys("Ctrl+5")
    assert "w[2,2]" in user.model.variables
    choose_path(tmp_path / "lda.pgms")
    check_undo_redo_and_reopen(user, tmp_path / "lda.pgms")


def test_lecture_step_five_overlapping_plates(user):
    user.keys("Ctrl+N", "Ctrl+1")
    middle, inspector = QPointF(user.canvas.rect().center()), user.window.docks[Inspector]
    for name, size, offset in (("Students", "3", -70), ("Questions", "4", 70)):
        drop_stock(user, "Plate", middle + QPointF(offset, offset / 6))
        user.type(name)
        user.retype(inspector.region.fields["Size"], size)
    left, right = (user.canvas.camera.screen_rect(user.canvas.diagram.regions[n].bounds) for n in user.model.plates)
    for name, at in (
        ("Ability", left.topLeft() + QPointF(55, 50)),
        ("Difficulty", right.topRight() + QPointF(-55, 50)),
        ("Answer", left.intersected(right).center() + QPointF(0, 40)),
    ):
        user.double_click(at)
        user.type(name)
    for parent in ("Ability", "Difficulty"):
        user.drag(user.rim(parent), user.title("Answer"))
    user.keys("Ctrl+5")
    assert (len(user.model.variables), len(user.model.arrows)) == (19, 24)
    user.keys("Ctrl+3")
    assert len(user.model.variables) == 3


def coin():
    model = pgm.Model().add("Bias", ["0.2", "0.5", "0.8"], table=[1 / 3] * 3)
    return model.add("Toss", ["heads", "tails"], parents=["Bias"], table=[[0.2, 0.8], [0.5, 0.5], [0.8, 0.2]])


def test_lecture_step_six_typed_and_from_a_file(user, tmp_path):
    user.show(coin())
    plate_round(user, "N", "Toss")
    user.retype(user.window.docks[Inspector].region.fields["Size"], "5")
    user.window.commands.run("page-values")
    values = user.window.docks[Instances].findChild(Values)
    user.click_cell(values.grid, 0)
    user.type("h", "h", "t", "h", "h")
    user.wait_for_answer()
    assert user.document.belief("Bias") == pytest.approx([0.0112, 0.2730, 0.7158], abs=5e-5)
    assert values.summary.text().startswith("Exact")

    (path := tmp_path / "tosses.csv").write_text("n,toss\nfirst,HEADS\nsecond,\nthird,tails\n")
    user.answer_dialog("OK")
    drop_file(user, path, caption(user, "N"))
    user.wait(lambda: user.model.plates["N"].size == 3)
    user.wait_for_answer()
    assert user.model.plates["N"].instances == ("first", "second", "third")
    assert column_texts(values.grid) == ["heads", "heads  0.5000", "tails"]


def test_the_rule_on_plates_is_explained_with_a_way_out(user):
    user.show(pgm.edits.add_plate(coin().add("Win"), "N", 3, ["Toss"]))
    user.drag(user.rim("Toss"), user.title("Win"))
    section = user.window.docks[Inspector].link
    assert "pick one Toss by an index or aggregate" in section.remark.text()
    assert "by an index" in find_problems(user.document)[0].text
    user.choose(section.way, "any")
    user.click(user.title("Win"))
    user.keys("P")
    user.click_cell(user.table.view, 0)
    user.type("1", "0")
    user.wait_for_answer()
    assert user.document.belief("Win")[1] == pytest.approx((0.8**3 + 0.5**3 + 0.2**3) / 3)


def test_a_table_gets_a_prior_in_one_action(user):
    model = pgm.edits.add_plate(pgm.Model().add("Toss", table=[0.5, 0.5]), "N", 4, ["Toss"])
    user.show(pgm.edits.set_finding(model, "Toss", ["yes", "yes", "yes", "no"]))
    user.document.select(Selection(("Toss",)))
    user.command("Give the table a prior")
    user.wait_for_answer()
    assert user.document.answer.posteriors.summaries["theta_Toss"].mean[0] == pytest.approx(4 / 6)
    assert user.document.answer.diagnostics.is_exact


def test_resizing_copying_and_deleting_a_plate(user):
    user.show(pgm.edits.add_plate(coin(), "N", 2, ["Toss"]))
    corner = user.canvas.camera.screen_rect(user.canvas.diagram.regions["N"].bounds).topLeft()
    user.drag(corner, user.area("Bias").topLeft() - QPointF(20, 20))
    assert user.model.members("N") == ["Bias", "Toss"]
    user.keys("Ctrl+C", "Ctrl+N", "Ctrl+V")
    assert user.model.members("N") == ["Bias", "Toss"]
    user.document.select(Selection(regions=("N",)))
    user.keys("Del")
    assert not user.model.plates and len(user.model.variables) == 2
