"""Shapes made on demand and distances found in arrays, against making and comparing them one by one."""

import random
from itertools import combinations

import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.figure.crowding import Crowd
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import Outline, curve_between, holds
from pgmstudio.figure.shown import Shown
from pgmstudio.figure.spacing import room_between, switch_view
from pgmstudio.model.looks import Selection, TwoHeaded


@pytest.mark.parametrize("seed", range(12))
def test_every_pair_that_is_too_near_is_found(seed):
    rng = random.Random(seed)
    reach, gap = rng.choice([200, 1500, 5000]), rng.choice([1, 24])
    outlines = [
        Outline(*(rng.uniform(-reach, reach) for _ in "xy"), *(rng.uniform(20, 280) for _ in "wh"), rng.random() < 0.5)
        for _ in range(60)
    ]
    crowd, found = Crowd.of(outlines), {}
    for a, b in crowd.near_pairs(gap):
        found |= {(min(i, j), max(i, j)): room for i, j, room in zip(a, b, crowd.room(a, b, gap), strict=True)}
    rooms = {(i, j): room_between(outlines[i], outlines[j], gap) for i, j in combinations(range(60), 2)}
    near = {pair: room for pair, room in rooms.items() if room < 1}
    assert {pair: room for pair, room in found.items() if room < 1} == pytest.approx(near)
    assert crowd.has_overlap(gap) == bool(near)


def scattered(rng):
    model = pgm.Model()
    for number in range(12):
        model = model.add(f"N{number}", parents=rng.sample(list(model.variables), min(2, number)))
    return edits.place(model, {name: (rng.randrange(900), rng.randrange(900)) for name in model.variables})


@pytest.mark.parametrize("seed", range(4))
def test_no_shape_outlives_an_edit_that_changes_it(seed):
    rng = random.Random(seed)
    diagram = Shown(model := edits.add_group(scattered(rng), "G", ["N3", "N4"]))
    for _ in range(30):
        name = rng.choice(list(model.variables))
        model = rng.choice(
            [
                edits.move(model, Selection((name,)), 40, -25),
                edits.bend_arrow(model, rng.choice([*model.looks.bends, model.arrows[0]]), rng.choice([0, 0.3])),
                edits.describe_node(model, name, label="a long label " * rng.randrange(3)),
                edits.set_collapsed(model, ["G"], rng.random() < 0.5),
                switch_view(model, rng.choice(["bars", "notation"])),
            ]
        )
        diagram.follow(model)
        nodes = Shown(model).nodes.shapes
        assert diagram.nodes.shapes == nodes
        assert diagram.nodes.bounds.tolist() == [list(outline.bounds) for outline in nodes.values()]
        for (tail, head), bounds, spoke in zip(
            diagram.arrows.keys, diagram.arrows.bounds, diagram.spokes(), strict=True
        ):
            curve = curve_between(nodes[tail], nodes[head], model.looks.bends.get((tail, head), 0))
            assert diagram.arrows[tail, head] == curve and all(holds(bounds, curve.at(t)) for t in (0, 0.5, 1))
            assert tuple(spoke) == (*nodes[tail].centre, *nodes[head].centre)


def test_a_two_headed_arrow_is_the_same_curve_from_either_end():
    model = edits.add_two_headed(scattered(random.Random(0)), "N0", "N1")
    assert Diagram(model).arrows[TwoHeaded("N1", "N0")] == Diagram(model).arrows[TwoHeaded("N0", "N1")]
