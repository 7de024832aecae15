"""Information as arithmetic on arrays, in bits."""

import math

import numpy as np

from pgmstudio.model.arrays import Floats

NEGLIGIBLE = 1e-300
REACH = np.array([-9, -7, -5.5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5.5, 7, 9])
"""In standard deviations: where a normal component cuts the line into pieces for quadrature."""
POINTS_PER_PIECE = 16
COLLINEAR = 1e-7


def entropy(probabilities: Floats) -> float:
    *rest, _ = np.sort(probabilities[probabilities > 0])
    others = math.fsum(rest)  # the logarithm of the largest comes from these, since it may round to 1
    return -(math.fsum(p * math.log(p) for p in rest) + (1 - others) * math.log1p(-others)) / math.log(2) + 0.0


def information_terms(shares: Floats, conditionals: Floats) -> Floats:
    """From P(t) and a row P(x | t) for each t: a term for each x, whose sum is the mutual information.

    Each is of the form p log(p/q) - p + q. That is never negative, and rounding in p enters it only squared.
    """
    shares, conditionals = shares[shares > NEGLIGIBLE], conditionals[shares > NEGLIGIBLE]
    overall = shares @ conditionals
    gaps = conditionals - overall
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log1p(gaps / overall)
    terms = conditionals * np.where(np.isfinite(logs), logs, 0) - gaps
    return np.asarray(shares @ terms.clip(min=0) / math.log(2))


def table_information(joint: Floats) -> float:
    """Between the rows and the columns of a joint distribution."""
    joint = joint[joint.any(axis=1)]
    shares = joint.sum(axis=1)
    return float(information_terms(shares, joint / shares[:, None]).sum())


def mixture_information(joint: Floats, means: Floats, deviations: Floats) -> float:
    """Between the rows of `joint` and a number that is normal, or certain, with a column for each component.

    Certain values are outcomes of their own. The rest is integrated in pieces that are narrow for every component.
    """
    is_point = deviations == 0
    values, which = np.unique(means[is_point], return_inverse=True)
    points = np.array([np.bincount(which, row, len(values)) for row in joint[:, is_point]])
    means, deviations = means[~is_point, None], deviations[~is_point, None]
    means = means - (means.mean() if len(means) else 0)
    cuts = np.unique(means + deviations * REACH)
    nodes, weights = np.polynomial.legendre.leggauss(POINTS_PER_PIECE)
    halves = np.diff(cuts)[:, None] / 2
    at, widths = (cuts[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()
    masses = np.exp(-0.5 * ((at - means) / deviations) ** 2) * widths / (deviations * math.sqrt(2 * math.pi))
    return table_information(np.hstack([points, joint[:, ~is_point] @ masses]))


def normal_information(first: Floats, second: Floats) -> float:
    """Between two vectors that are these matrices times the same standard normals. Infinite if they share a part."""
    first, second = sorted((_row_basis(first), _row_basis(second)), key=len)
    if not len(first):
        return 0.0
    sines = np.linalg.svd(first - first @ second.T @ second, compute_uv=False)  # of the canonical angles
    if sines.min() < 1e-12:
        return math.inf
    return float(-np.log2(sines[sines < 1 - 1e-15]).sum()) + 0.0


def _row_basis(root: Floats) -> Floats:
    lengths = np.linalg.norm(root, axis=1)
    _, sizes, directions = np.linalg.svd(root[lengths > 0] / lengths[lengths > 0, None], full_matrices=False)
    return np.asarray(directions[sizes > COLLINEAR])
