"""One step of the square-root Kalman filter, for many blocks at once: they are the last axis of every array.

The state is mean + root @ u, where u is standard normal. Every quantity of a slice is a row of weights on u and on the
slice's own noise. Conditioning, and finding the next root, both project one row out of those below it. So nothing is
inverted and no variance is a difference, and singular noise needs no special case.
"""

import math
from typing import NamedTuple

import numpy as np

from pgmstudio.model.arrays import Floats
from pgmstudio.model.laws import CERTAIN, matches


def times(left: Floats, right: Floats) -> Floats:
    """Matrix products."""
    if left.shape[2] == 1 and left.shape[1] > 1:
        flat = left[:, :, 0] @ right.reshape(len(right), -1)
        return np.asarray(flat.reshape(len(left), *right.shape[1:]))
    return np.asarray(np.einsum("ijb,jkb->ikb", left, right))


def square(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ijb,kjb->ikb", rows, rows))


def spread(weights: Floats, covariance: Floats) -> Floats:
    return times(times(weights, covariance), weights.swapaxes(0, 1))


def norms(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ijb,ijb->ib", rows, rows)))


def cholesky(covariance: Floats) -> Floats:
    """It may be singular."""
    root = np.zeros_like(covariance)
    for at in range(len(root)):
        column = covariance[at:, at] - np.einsum("ijb,jb->ib", root[at:, :at], root[at, :at])
        is_free = column[0] > 1e-14 * covariance[at, at]
        # Where the variance is only rounding, the covariances may imply a correlation above 1.
        column[1:] *= column[1:] ** 2 <= 1.01 * column[0] * covariance.diagonal().T[at + 1 :]
        root[at:, at] = column * is_free / np.sqrt(np.where(is_free, column[0], 1))
    return root


class Step(NamedTuple):
    """The rows that follow the findings are each `means` + `loadings` @ (the next u) + `residuals` @ other noise."""

    means: Floats
    loadings: Floats
    residuals: Floats
    surprises: Floats
    """How far each finding is from what was expected, in standard deviations."""
    log_density: Floats


def advance(mean: Floats, root: Floats, system: Floats, seen: Floats, size: int, looks_back: bool = False) -> Step:
    """`system` has rows for the findings, for the `size` elements of the next state, and for anything else; and
    columns for 1, the state and the noise. `seen` has NaN for gaps. With `looks_back`, rows for u come last.

    A mean may have more columns than one, which are its weights on something unknown.
    """
    (old, width, blocks), count, own = mean.shape, len(seen), len(system)
    rows = np.zeros((own + old * looks_back, width + system.shape[1] - 1, blocks))
    weights, noise, leading = system[:, 1 : 1 + old], system[:, 1 + old :], count + size
    rows[:own, : width + old] = times(weights, np.concatenate([mean, root], axis=1))
    rows[:own, 0] += system[:, 0]
    rows[:own, width + old :] = noise
    if looks_back:
        rows[own:, width : width + old] = np.eye(old)[:, :, None]
    scales = times(abs(weights[:leading]), norms(root)[:, None])[:, 0] + norms(noise[:leading])
    loadings, logs = np.zeros((len(rows) - count, size, blocks)), np.zeros(blocks)
    for at in range(leading):
        row, below = rows[at], rows[at + 1 :]
        deviation = np.sqrt(np.einsum("wb,wb->b", row[width:], row[width:]))
        is_used = deviation > CERTAIN * scales[at]
        if at < count:
            is_seen = seen[at] == seen[at]
            if (is_atom := is_seen & ~is_used).any():
                logs[is_atom & ~matches(seen[at], row[0], scales[at])] = -np.inf
            is_used &= is_seen
            row[0] -= np.where(is_seen, seen[at], 0)
        inverse = is_used / np.where(is_used, deviation, 1)
        first = 0 if at < count else width
        row[first:] *= inverse
        shares = np.einsum("rwb,wb->rb", below[:, width:], row[width:])
        below[:, first:] -= shares[:, None] * row[first:]
        if at < count:
            logs -= 0.5 * row[0] ** 2 + np.log(np.where(is_used, deviation * math.sqrt(2 * math.pi), 1))
        else:
            loadings[at - count, at - count], loadings[at - count + 1 :, at - count] = deviation * is_used, shares
    # What rounding leaves of a certain element would be the next slice's whole scale, and so pass for a true spread.
    loadings[:size] *= (norms(loadings[:size]) > CERTAIN * scales[count:])[:, None]
    return Step(rows[count:, :width], loadings, rows[count:, width:], rows[:count, :width], logs)
