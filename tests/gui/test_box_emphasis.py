"""A collapsed group shows what the docks point out inside it."""

import pytest

from pgmstudio import edits
from pgmstudio.gui.canvas.tag_painter import box_tag
from pgmstudio.gui.emphasis import Emphasis, Tone


def test_a_box_shows_shades_tags_and_weights(user):
    user.open("burglary")
    user.document.edit("Group", lambda model: edits.add_group(model, "Calls", ["John", "Mary"], collapsed=True))
    user.wait_for_answer()
    pictures = []
    for emphasis in (
        Emphasis(),
        Emphasis(shades={"John": 0.1}),
        Emphasis(shades={"John": 0.1, "Mary": 1}),
        Emphasis(tags={"John": ("first", Tone.NOTABLE)}),
        Emphasis(weights={("Alarm", "John"): 0.1}),
        Emphasis(weights={("Alarm", "John"): 0.1, ("Alarm", "Mary"): 1}),
    ):
        user.window.workspace.emphasise(user, emphasis)
        image = user.canvas.grab().toImage()
        pictures.append(bytes(image.constBits()))
    assert len(set(pictures)) == len(pictures)


@pytest.mark.parametrize(("nodes", "text"), [("A", "A: 1"), ("ABC", "B: 2, and 1 more"), ("C", None)])
def test_its_tag_names_the_node_with_the_deepest_shade(nodes, text):
    emphasis = Emphasis(tags={"A": ("1", Tone.OPEN), "B": ("2", Tone.OPEN)}, shades={"A": 0.2, "B": 0.9})
    assert box_tag(nodes, emphasis) == (text and (text, Tone.OPEN))
