import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits


def child_of(sizes, states=("low", "mid", "high")):
    model = pgm.Model()
    for at, size in enumerate(sizes):
        model = model.add(f"P{at}", states=[f"s{n}" for n in range(size)])
    return model.add("Y", states=states, parents=list(model.variables))


def typed(model, rows):
    for row, values in rows.items():
        model = edits.set_cells(model, "Y", [row] * len(values), range(len(values)), values)
    return model


def test_two_extremes_give_straight_lines():
    model = edits.interpolate_rows(typed(child_of([3, 2]), {0: [0.8, 0.2, 0], 5: [0, 0.2, 0.8]}), "Y")
    table = model.variables["Y"].distribution
    assert table.rows[:, 2] == pytest.approx([0, 0.4, 0.2, 0.6, 0.4, 0.8])
    assert table.invented.tolist() == [False, True, True, True, True, False]


def test_a_row_for_each_parent_sets_its_weight():
    rows = {0: [0.1, 0.9], 4: [0.5, 0.5], 2: [0.3, 0.7], 1: [0.2, 0.8], 7: [0.8, 0.2]}
    model = edits.interpolate_rows(typed(child_of([2, 2, 2], ("yes", "no")), rows), "Y")
    assert model.variables["Y"].distribution.rows[:, 0] == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])


@pytest.mark.parametrize("seed", range(25))
def test_monotone_rows_give_a_monotone_table(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 5, random.integers(2, 5))
    sizes[0] = 3
    grid = np.indices(sizes).reshape(len(sizes), -1).T
    drive = grid @ random.normal(size=len(sizes))
    below = 1 / (1 + np.exp(drive[:, None] - [-0.5, 1]))
    truth = np.diff(below, prepend=0, append=1)
    known = {int(drive.argmin()), int(drive.argmax())}
    base = grid[drive.argmin()]
    known |= {at for at, row in enumerate(grid) if (row != base).sum() == 1}
    model = typed(child_of(sizes), {row: truth[row] for row in known})
    if len(known) < len(grid):
        model = edits.interpolate_rows(model, "Y")
    rows = model.variables["Y"].distribution.rows
    assert np.allclose(rows.sum(axis=1), 1) and rows.min() >= 0 and (rows[[*known]] == truth[[*known]]).all()
    cumulative = rows.cumsum(axis=1).reshape(*sizes, 3)
    for axis, trend in enumerate(pgm.monotonicity(model, "Y")):
        steps = np.diff(cumulative, axis=axis)
        assert trend.is_monotone and ((steps > -1e-9).all() or (steps < 1e-9).all())


def test_an_exception_is_named():
    rows = dict(enumerate([[0.9, 0.1], [0.5, 0.5], [0.2, 0.8], [0.3, 0.7]]))
    first, second = pgm.monotonicity(typed(child_of([2, 2], ("low", "high")), rows), "Y")
    assert (first.direction, first.exceptions, second.exceptions) == ("later", (), ((2, 3),))
    assert "goes back by 0.1, from the row for P0 = s1, P1 = s0 to P1 = s1" in str(second)


@pytest.mark.parametrize(
    ("rows", "message"), [({0: [1, 0, 0]}, "two rows"), ({0: [1, 0, 0], 3: [0, 0.5, 0.4]}, "P0 = s1, P1 = s1 must sum")]
)
def test_too_little_to_interpolate(rows, message):
    with pytest.raises(pgm.InvalidModel, match=message):
        edits.interpolate_rows(typed(child_of([2, 2]), rows), "Y")
