"""A whole job with mouse and keyboard alone: draw the burglary network, fill it in, and ask it questions."""

from PySide6.QtCore import QPoint

import pgmstudio as pgm


def draw_burglary(user):
    user.push(user.window.tabs.gallery.new)
    for name, x in (("Burglary", 200), ("Earthquake", 500)):
        user.double_click(QPoint(x, 60))
        user.type(name)
    user.drag(user.rim("Burglary"), QPoint(350, 190))
    user.type("Alarm")
    user.drag(user.rim("Earthquake"), user.title("Alarm"))
    for name, x in (("John", 200), ("Mary", 500)):
        user.drag(user.rim("Alarm"), QPoint(x, 320))
        user.type(name)


def test_course_homework(user, tmp_path, choose_path):
    draw_burglary(user)
    arrows = [("Burglary", "Alarm"), ("Earthquake", "Alarm"), ("Alarm", "John"), ("Alarm", "Mary")]
    assert (user.model.arrows, user.steps) == (arrows, 6)

    user.hold_and_move(user.rim("Mary"), user.title("Burglary"))
    assert "Burglary → Alarm → Mary → Burglary" in str(user.canvas.gesture.refusal)
    user.release(user.title("Burglary"))
    assert user.model.arrows == arrows

    typed = {
        "Burglary": ".001",
        "Earthquake": ".002",
        "Alarm": ".95 .94 .29 .001",
        "John": ".90 .05",
        "Mary": ".70 .01",
    }
    for name, numbers in typed.items():
        user.click(user.title(name))
        user.click_cell(user.table.view, 0)
        user.type(*numbers.split())
    assert user.shown_posterior("John") == "0.052139"

    user.click(user.state("John", "yes"))
    user.click(user.state("Mary", "yes"))
    assert user.shown_posterior("Burglary") == "0.284172"
    assert user.window.status.probability.text() == "P(evidence) = 0.0020841"
    user.click(user.state("Earthquake", "yes"))
    assert user.shown_posterior("Burglary") == "0.003262"
    user.click(user.state("Earthquake", "yes"))
    assert user.shown_posterior("Burglary") == "0.284172"

    finished, steps = user.model, user.steps
    user.keys(*["Ctrl+Z"] * steps)
    assert (user.model, user.document.is_modified) == (pgm.Model(), False)
    user.keys(*["Ctrl+Shift+Z"] * steps)
    choose_path(tmp_path / "homework")
    user.keys("Ctrl+S", "Ctrl+W")
    user.open(tmp_path / "homework.pgms")
    assert user.model == finished
    assert user.shown_posterior("Burglary") == "0.284172"


def test_by_keyboard_alone(user):
    user.keys("Ctrl+N", "N")
    user.type("Rain")
    user.keys("P")
    user.type("20%")
    user.keys("Alt+0", "C")
    user.type("Wet")
    user.keys("P")
    user.type("0.9", "1/10")
    user.keys("Alt+0", "1", "N")
    user.type("Mud")
    user.keys("Ctrl+F")
    user.type("wet")
    user.keys("A")
    user.type("mud")
    user.keys("Shift+A", "Return", "\\", "]")
    user.wait_for_answer()
    assert user.model.arrows == [("Rain", "Wet"), ("Wet", "Mud")]
    assert user.model.looks.bends == {("Wet", "Mud"): 0.06}
    assert abs(user.document.belief("Rain")[0] - 0.18 / 0.26) < 1e-12
