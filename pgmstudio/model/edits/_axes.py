"""Changes to a table along the axis of one parent."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.table import SUM_TOLERANCE, Table


def regroup(
    table: Table, sizes: Sequence[int], axis: int, groups: Sequence[Sequence[int]], weights: ArrayLike | None = None
) -> Table:
    """Give the parent at `axis` a state for each group of its old states.

    A group of one keeps its rows, an empty group gets uniform ones, and a larger group gets the average of
    its rows under `weights`, the parent's prior. Without weights the average is a guess, and is marked.
    """
    shape = (math.prod(sizes[:axis]), sizes[axis], math.prod(sizes[axis + 1 :]))
    states = table.rows.shape[1]
    old_rows, old_marks = table.rows.reshape(*shape, states), table.invented.reshape(shape)
    rows = np.full((shape[0], len(groups), shape[2], states), 1 / states)
    marks = np.ones(rows.shape[:3], dtype=bool)
    prior = np.zeros(sizes[axis]) if weights is None else np.asarray(weights, dtype=float)
    if prior.shape != (sizes[axis],) or not (prior >= 0).all():
        raise InvalidModel(f"The weights must be {sizes[axis]} probabilities, one for each state.")
    for position, group in enumerate(map(list, groups)):
        if not group:
            continue
        members = old_rows[:, group]
        known = prior[group].sum() > 0
        average = np.average(members, axis=1, weights=prior[group] if known else None)
        # Equal rows come through to the last bit, so that adding and removing a parent changes nothing.
        differ = (members != members[:, :1]).any(axis=(1, 3))
        had_draft = (abs(members.sum(axis=3) - 1) > SUM_TOLERANCE).any(axis=1)
        rows[:, position] = np.where(differ[..., None], average, members[:, 0])
        marks[:, position] = old_marks[:, group].any(axis=1) | (differ & (had_draft | (not known)))
    return Table(rows.reshape(-1, states), marks.ravel())
