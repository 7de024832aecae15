"""Where the instances of crossed plates are drawn."""

from itertools import combinations

import pytest

import pgmstudio as pgm
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layout import automatic_layout
from pgmstudio.figure.marks import Label
from pgmstudio.gui.figures import Contents, figure_of
from pgmstudio.model.edits.regions import with_first_instances
from tests.support import example


@pytest.mark.parametrize(
    ("name", "downwards"),
    [("university", ["Ability", "Grade", "Difficulty"]), ("lda", ["alpha", "theta", "z", "w", "phi", "beta"])],
)
def test_crossed_plates_face_each_other_with_their_instances_in_order(name, downwards):
    nodes = Diagram(model := pgm.unroll(with_first_instances(example(name), 4))).nodes
    rows = [[nodes[each] for each in model.variables if each.split("[")[0] == node] for node in downwards]
    for upper, lower in combinations(rows, 2):
        assert max(outline.y for outline in upper) < min(outline.y for outline in lower)
    assert all([outline.x for outline in row] == sorted(outline.x for outline in row) for row in rows)
    for one, other in combinations([outline for row in rows for outline in row], 2):
        assert (
            abs(one.x - other.x) >= (one.width + other.width) / 2
            or abs(one.y - other.y) >= (one.height + other.height) / 2
        )


def test_a_figure_of_bars_names_the_instance_that_it_shows():
    def texts(view):
        return [
            mark.words.text for mark in figure_of(example("university"), Contents(view)).marks if type(mark) is Label
        ]

    assert "The bars are for Students: Ada, Courses: Logic" in texts("bars")
    assert not any("bars" in text for text in texts("notation"))


def test_an_empty_plate_beside_a_collapsed_time_region_can_be_laid_out():
    model = pgm.edits.add_group(pgm.Model().add("A", in_time=True), "G", ["A"], collapsed=True)
    assert automatic_layout(pgm.edits.add_plate(model, "N")).looks.positions.keys() == {"A"}
