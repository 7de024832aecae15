"""Unconnected parts, and learnt models, are laid out for a wide window."""

from itertools import combinations

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.layout import automatic_layout, screen_layout
from pgmstudio.figure.packing import PAGE_SHAPE, packed
from pgmstudio.figure.shapes import Outline
from pgmstudio.figure.spacing import room_between


def chain_and_strays(length, strays):
    model = pgm.Model()
    for number in range(length + strays):
        model = model.add(f"N{number}", ["a", "b"], parents=[f"N{number - 1}"] * (0 < number < length))
    return model


def size(model):
    left, top, right, bottom = Diagram(model).bounds()
    return right - left, bottom - top


@pytest.mark.parametrize("seed", range(20))
def test_parts_never_overlap(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(20, 600, (rng.integers(1, 30), 2)).tolist()
    outlines = packed([{str(number): Outline(7, -3, *each)} for number, each in enumerate(sizes)], 10)
    assert len(outlines) == len(sizes)
    assert all(room_between(a, b, 9) >= 1 for a, b in combinations(outlines.values(), 2))


def test_strays_stand_beside_a_tall_part():
    width, height = size(automatic_layout(chain_and_strays(8, 30)))
    assert height == size(automatic_layout(chain_and_strays(8, 0)))[1]
    assert width < PAGE_SHAPE * height


def test_a_tall_model_is_turned_for_the_screen_and_stays_wide_with_strays():
    model = screen_layout(chain_and_strays(8, 12))
    across = [model.looks.positions[f"N{number}"][0] for number in range(8)]
    width, height = size(model)
    assert across == sorted(set(across)) and width > PAGE_SHAPE * height
