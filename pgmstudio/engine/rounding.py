"""Findings so far out that rounding, not the model, would decide between their explanations."""

import numpy as np

from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.errors import InvalidQuery

FAINTEST = -1e9
"""Below this log density, rounding reaches the sixth digit of a probability."""


def is_blurred(logs: Floats) -> Flags:
    """For log densities with the rival cases along the first axis."""
    largest = logs.max(axis=0)
    if not (is_faint := largest < FAINTEST).any():
        return np.asarray(is_faint)
    with np.errstate(invalid="ignore"):
        return np.asarray(is_faint & ((logs > largest * (1 + 1e-13) - 50).sum(axis=0) > 1))


def require_sharp(logs: Floats, subject: str) -> None:
    if logs.size and is_blurred(logs).any():
        raise InvalidQuery(f"A value of {subject} is too far from what the model expects for an accurate answer.")
