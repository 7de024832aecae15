"""Cutting a continuous node into states, at places chosen from its prior."""

import math
from collections.abc import Sequence

import numpy as np

from pgmstudio.engine.inference import infer
from pgmstudio.engine.mixture import Mixture
from pgmstudio.model import edits, limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.domains import Continuous
from pgmstudio.model.edits.kinds import cut_into_states
from pgmstudio.model.errors import InvalidModel, InvalidQuery, TooLarge


def discretise(
    model: Model, name: str, bins: int = 8, *, by: str = "probability", cuts: Sequence[float] | None = None
) -> Model:
    """With so many intervals of equal "probability" or "width", or with these inner `cuts`. The outer ones are open.

    Each state counts as the prior mean within it. The result is a plain table if no parent is continuous.
    """
    if model.variables[name].domain != Continuous() or by not in ("probability", "width"):
        raise InvalidQuery(f"Only a single number can be discretised, by probability or by width; {name} cannot.")
    prior = infer(model, {}, targets=[name])[name].mixture
    limits.require(bins if cuts is None else len(cuts) + 1, limits.STATES, name, "states")
    inner = sorted(set(_suggested_cuts(prior, bins, by) if cuts is None else map(float, cuts)))
    if not inner or not all(map(math.isfinite, inner)):
        raise InvalidQuery("There must be at least two states, and the cuts between them must be finite.")
    edges = [-math.inf, *inner, math.inf]
    model = cut_into_states(model, name, edges, _means(prior, np.array(inner)))
    if any(not model.variables[parent].states for parent in model.variables[name].parents):
        return model
    try:
        return edits.convert_to_table(model, name)
    except (InvalidModel, TooLarge):
        return model  # it still falls on the intervals by its own distribution


def _suggested_cuts(prior: Mixture, bins: int, by: str) -> list[float]:
    low, high = prior.span()
    if by == "width":
        cuts = np.linspace(low, high, max(0, bins + 1))[1:-1].tolist()
    else:
        cuts = [prior.quantile(step / bins, rounds=6) for step in range(1, bins)]
    if prior.law.is_whole:
        return [math.floor(cut) + 1.0 for cut in cuts]
    gaps = abs(np.diff([low, *cuts, high]))
    nearest = np.minimum(gaps[:-1], gaps[1:])
    digits = (2 - math.floor(math.log10(gap or (high - low) / bins or 1)) for gap in nearest)
    return [round(cut, places) + 0.0 for cut, places in zip(cuts, digits, strict=True)]


def _means(prior: Mixture, inner: Floats) -> list[float]:
    ends = np.r_[
        min(prior.quantile(1e-6, rounds=4), inner[0]) - 1e-9,
        inner,
        max(prior.quantile(1 - 1e-6, rounds=4), inner[-1]) + 1e-9,
    ]
    grid = np.linspace(ends[:-1], ends[1:], 401, axis=1)
    masses = np.diff(prior.tail(np.nextafter(grid, -np.inf).ravel(), False).reshape(grid.shape), axis=1) + 1e-300
    middles = (grid[:, 1:] + grid[:, :-1]) / 2
    means = (masses * (np.round(middles) if prior.law.is_whole else middles)).sum(axis=1) / masses.sum(axis=1)
    return [float(f"{mean:.10g}") for mean in means]
