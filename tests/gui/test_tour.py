from PySide6.QtCore import QPointF

from pgmstudio.gui.tour import STOPS


def test_the_tour_goes_on_with_each_gesture(user, look=lambda _: None):
    tour = user.window.tour
    user.push(user.window.tabs.gallery.tour)
    user.wait_for_answer()
    look(1)

    def type_a_cell():
        user.click(user.title("Alarm"))
        user.click_cell(user.table.view, 0)
        user.type("0.5")

    def add_a_node():
        user.double_click(user.area("Earthquake").center() + QPointF(130, 110))
        user.type("Radio")

    gestures = (
        lambda: [user.click(user.state(name, "yes")) for name in ("John", "Mary")],
        lambda: user.click(user.state("Mary", "yes")),
        type_a_cell,
        add_a_node,
        lambda: user.drag(user.rim("Earthquake"), user.title("Radio")),
        lambda: user.command("Notation"),
    )
    for position, gesture in enumerate(gestures):
        assert tour.isVisible() and tour.position == position
        gesture()
    look(2)
    user.keys("Ctrl+N")
    assert not tour.isVisible()
    user.keys("Ctrl+Shift+Tab")
    assert tour.position == len(STOPS) - 1 and tour.next.text() == "Finish"
    user.push(tour.next)
    assert not tour.isVisible()
