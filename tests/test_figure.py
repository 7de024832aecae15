from itertools import combinations

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.figure.arrange import align, distribute
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layout import automatic_layout, with_positions
from pgmstudio.figure.spacing import switch_view
from pgmstudio.figure.typeset import typeset
from pgmstudio.model.edits.looks import with_looks
from pgmstudio.model.looks import Selection
from tests.support import example, random_model


def overlaps(model):
    def overlap(a, b):
        across, down = 2 * abs(a.x - b.x) / (a.width + b.width), 2 * abs(a.y - b.y) / (a.height + b.height)
        return (np.hypot(across, down) if a.is_round else max(across, down)) < 1

    return sum(overlap(a, b) for a, b in combinations(Diagram(model).nodes.shapes.values(), 2))


@pytest.mark.parametrize("view", ["bars", "notation"])
@pytest.mark.parametrize("seed", range(4))
def test_layout_places_every_node_clear_of_the_others_and_below_its_parents(seed, view):
    model = with_looks(random_model(seed, nodes=26 + 40 * seed, most_states=20, most_parents=2), view=view)
    placed = automatic_layout(edits.place(model, dict.fromkeys(list(model.variables)[:9], (5, 5))))
    positions = placed.looks.positions
    assert (set(positions), overlaps(placed)) == (set(model.variables), 0)
    assert all(positions[parent][1] < positions[child][1] for parent, child in model.arrows)


@pytest.mark.parametrize("seed", range(6))
def test_switching_views_never_makes_nodes_overlap(seed):
    model, rng = random_model(seed, nodes=20, most_states=6), np.random.default_rng(seed)
    model = edits.place(model, {name: rng.integers(8, size=2) * 60 for name in model.variables})
    for view in ("notation", "bars", "notation"):
        model = switch_view(model, view)
        assert overlaps(model) == 0


def test_switching_there_and_back_restores_a_tight_figure():
    model = with_looks(pgm.Model().add("A").add("B").add("C"), view="notation")
    model = edits.place(model, {"A": (0, 0), "B": (90, 0), "C": (45, 90)})
    bars = switch_view(model, "bars")
    assert bars.looks.positions["A"][1] == bars.looks.positions["B"][1]
    assert switch_view(bars, "notation") == model


def test_a_file_with_some_positions_keeps_them():
    model = example("burglary").add("new")
    placed = with_positions(model)
    assert overlaps(placed) == 0
    assert "new" in placed.looks.positions


@pytest.mark.parametrize("view", ["bars", "notation"])
def test_arrows_end_on_outlines(view):
    diagram = Diagram(edits.bend_arrow(with_looks(example("student"), view=view), ("Grade", "Letter"), 0.4))
    for (parent, child), curve in diagram.arrows.shapes.items():
        assert diagram.nodes[parent].distance(curve.start) == pytest.approx(0, abs=1e-9)
        assert diagram.nodes[child].distance(curve.end) == pytest.approx(0, abs=1e-9)


def test_align_and_distribute():
    model, chosen = example("student"), Selection(("Difficulty", "Grade", "SAT"))
    assert len({Diagram(align(Diagram(model), chosen, 1, 1)).nodes[name].bounds[3] for name in chosen.nodes}) == 1
    a, b, c = (Diagram(distribute(Diagram(model), chosen, 0)).nodes[name].bounds for name in chosen.nodes)
    assert b[0] - a[2] == pytest.approx(c[0] - b[2])


def test_typesetting():
    assert typeset(r"\theta_{dn}", 20).width > typeset(r"\theta", 20).width
    assert typeset(r"\frac{", 20) is None
