"""Bends round obstacles, against trying each bend on each box."""

import numpy as np
import pytest

from pgmstudio.figure.detours import CLEARANCE, detours
from pgmstudio.figure.shapes import Outline, curve_between


@pytest.mark.parametrize("count", [3, 64, 150])
def test_the_bend_is_the_slightest_that_meets_the_fewest_shapes(count):
    rng = np.random.default_rng(count)
    shapes = [Outline(*rng.uniform(0, 1200, 2), 60, 40) for _ in range(count)]
    boxes = np.array([shape.bounds for shape in shapes])
    arrows = {(str(n), str(n + 1)): (shapes[n], shapes[n + 1]) for n in range(min(count - 1, 15))}

    def cost(ends, bend):
        points = np.array([curve_between(*ends, bend).at(t) for t in np.linspace(0, 1, 60)])[:, None]
        inside = (boxes[:, :2] - CLEARANCE < points) & (points < boxes[:, 2:] + CLEARANCE)
        return inside.all(axis=2).any(axis=0).sum() + 3 * abs(bend)

    for arrow, bend in detours(arrows, boxes).items():
        assert cost(arrows[arrow], bend) == min(cost(arrows[arrow], step / 25) for step in range(-10, 11))
