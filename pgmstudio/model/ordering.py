"""Tables whose states are in order: filling rows from a few, and checking that each parent pushes one way."""

from typing import Literal, NamedTuple

import numpy as np

from pgmstudio.model.arrays import Flags, Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import InvalidModel, MissingNumbers, counted
from pgmstudio.model.tabulation import tabulate

SLACK = 1e-9


def interpolated(sizes: list[int], rows: Floats, known: Flags) -> Floats:
    """Every row as a mixture of the two known rows that are next to it on one scale.

    The scale is a row's mean position among the states. It is fitted as a sum of the parents' positions, and then held
    between the known rows that lie on either side in every parent, so that monotone rows give a monotone table.
    """
    scale = rows[known] @ np.arange(rows.shape[1])
    sizes = [size for size in sizes if size > 1]
    places = np.array(np.unravel_index(np.flatnonzero(known), sizes)).T
    shares = places / (np.array(sizes) - 1)
    slopes = _slopes(shares, scale)
    signs = np.sign(slopes) * (abs(slopes) > SLACK)
    shape = [size if sign else 1 for size, sign in zip(sizes, signs, strict=True)]
    fitted = np.full(shape, scale.mean() - shares.mean(axis=0) @ slopes)
    least, most, cells = np.full(shape, scale.min()), np.full(shape, scale.max()), tuple((places * (signs != 0)).T)
    np.maximum.at(least, cells, scale)
    np.minimum.at(most, cells, scale)
    for axis in np.flatnonzero(signs).tolist():
        fitted += slopes[axis] * np.linspace(0, 1, sizes[axis]).reshape(-1, *[1] * (len(sizes) - axis - 1))
        rising = (*[slice(None)] * axis, slice(None, None, int(signs[axis])))
        np.maximum.accumulate(least[rising], axis, out=least[rising])
        np.minimum.accumulate(np.flip(most[rising], axis), axis, out=np.flip(most[rising], axis))
    wanted = np.broadcast_to(np.clip(fitted, np.minimum(least, most), np.maximum(least, most)), sizes).ravel()
    levels, which = np.unique(scale.round(12), return_inverse=True)
    means = (np.bincount(which, column) / np.bincount(which) for column in rows[known].T)
    return np.where(known[:, None], rows, np.stack([np.interp(wanted, levels, column) for column in means], axis=1))


def _slopes(shares: Floats, scale: Floats) -> Floats:
    """By least squares, unless rows that differ in one parent alone show that it pushes the other way."""
    slopes: Floats = np.linalg.lstsq(shares - shares.mean(axis=0), scale - scale.mean(), rcond=None)[0]
    for axis, own in enumerate(shares.T):
        others = np.unique(np.delete(shares, axis, axis=1), axis=0, return_inverse=True)[1]
        spread = own - (np.bincount(others, own) / np.bincount(others))[others]
        if abs(lean := spread @ scale) > SLACK and lean * slopes[axis] <= 0:
            slopes[axis] = lean / (spread @ spread)
    return slopes


class Trend(NamedTuple):
    """What a later state of one parent does to a node, in the sense of first-order stochastic dominance."""

    parent: str
    direction: Literal["later", "earlier", "none"]
    """Which of the node's states it favours, on the whole."""
    exceptions: tuple[tuple[int, int], ...]
    """The pairs of neighbouring rows that go against that, the worst first."""
    sentence: str

    @property
    def is_monotone(self) -> bool:
        return not self.exceptions

    def __str__(self) -> str:
        return self.sentence


def monotonicity(model: Model, name: str) -> list[Trend]:
    """For each parent: does the node move one way as the parent goes through its states, whatever the others are?"""
    variable, site = model.variables[name], model.variables.site(name)
    if reason := model.variables.why_no_numbers(name):
        raise MissingNumbers(f"The order cannot be checked, because {reason}.", [name])
    if not variable.states or not site.parents:
        raise InvalidModel(f"{name} needs states and parents for its table to be monotone or not.")
    if isinstance(own := variable.distribution, Rows) and own.invented_count == len(own.rows):
        raise MissingNumbers(f"The order cannot be checked, because the numbers of {name} are placeholders.", [name])
    beyond = 1 - tabulate(model.variables, name).cumsum(axis=1)[:, :-1]
    return [_trend(site, parent, beyond) for parent, domain in site.parents.items() if domain.states]


def _trend(site: Site, parent: str, beyond: Floats) -> Trend:
    """`beyond` has, for each row and state, the probability of the later states."""
    axis, states = list(site.parents).index(parent), site.domain.states
    grid = np.arange(site.row_count).reshape(-1, site.sizes[axis], int(np.prod(site.sizes[axis + 1 :])))
    before, after = grid[:, :-1].ravel(), grid[:, 1:].ravel()
    gains = beyond[after] - beyond[before]
    if not (abs(gains) > SLACK).any():
        return Trend(parent, "none", (), f"{parent} has no effect on {site.name}.")
    is_later = gains.sum() >= 0
    faults = (-gains if is_later else gains).max(axis=1)
    worst = np.argsort(-faults, kind="stable")[: np.count_nonzero(faults > SLACK)]
    pairs = tuple(zip(before[worst].tolist(), after[worst].tolist(), strict=True))
    first, *_, last = site.parents[parent].states
    sentence = f"From {first} to {last}, {parent} moves {site.name} towards {states[-1 if is_later else 0]}"
    if pairs:
        start, end = site.describe_row(pairs[0][0]), site.row_states(pairs[0][1])[parent]
        sentence += (
            f", except in {counted(len(pairs), 'step')}. The worst goes back by {faults[worst[0]]:.3g}, "
            f"from the row for {start} to {parent} = {end}"
        )
    return Trend(parent, "later" if is_later else "earlier", pairs, f"{sentence}.")
