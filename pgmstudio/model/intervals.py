"""95% intervals for the cells of a fitted distribution. They are closed forms, cheap enough for painting."""

import math

from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Interval, Site

Z = 1.959963984540054
FEWEST_FREEDOMS = 3
"""With fewer degrees of freedom the quantiles below are not accurate, and an interval would say next to nothing."""


def row_interval(distribution: Distribution | None, site: Site, row: int, column: int) -> Interval | None:
    """None if the row has no data, was changed since the fit, or was never seen whole; and for a covariance or
    a cell that was held fixed."""
    if not isinstance(distribution, Rows) or (support := distribution.support) is None:
        return None
    value, size = float(distribution.rows[row, column]), float(support.basis[row])
    if not (support.counts[row] > 0 and size > 0):
        return None
    error = float(support.errors[row, column]) if support.errors.size else math.nan
    if isinstance(distribution, Table):
        return _wilson(min(value, 1.0), size) if len(site.domain.states) > 1 and error != 0 else None
    factor = Z
    if isinstance(distribution, Gaussian):
        if (freedoms := size - 1 - len(site.inputs)) < FEWEST_FREEDOMS:
            return None
        if (cell := column - distribution.coefficients[0].size) >= 0:
            if cell % (distribution.outputs + 1):
                return None
            return value * size / _chi_square(Z, freedoms), value * size / _chi_square(-Z, freedoms)
        factor = _student(freedoms)
    return (value - factor * error, value + factor * error) if error > 0 else None


def _wilson(p: float, size: float) -> Interval:
    pull = Z * Z / size
    middle, half = (p + pull / 2) / (1 + pull), math.sqrt(pull * p * (1 - p) + pull * pull / 4) / (1 + pull)
    return (max(0.0, middle - half) if p > 0 else 0.0), (min(1.0, middle + half) if p < 1 else 1.0)


def _student(freedoms: float) -> float:
    """The 97.5% quantile, by its expansion in 1 / freedoms."""
    s = Z * Z
    terms = (
        (s + 1) / 4,
        ((5 * s + 16) * s + 3) / 96,
        (((3 * s + 19) * s + 17) * s - 15) / 384,
        ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160,
    )
    return Z * (1 + sum(term * freedoms**-power for power, term in enumerate(terms, 1)))


def _chi_square(z: float, freedoms: float) -> float:
    """The quantile that matches a standard normal's `z`, by the Cornish-Fisher expansion."""
    s, root = z * z, math.sqrt(2 * freedoms)
    terms = (
        2 * (s - 1) / 3,
        z * (s - 7) / 9,
        -4 * ((3 * s + 7) * s - 16) / 405,
        z * ((9 * s + 256) * s - 433) / 2430,
        8 * (((12 * s - 243) * s - 923) * s + 1472) / 51030,
    )
    return freedoms + z * root + sum(term * root**-power for power, term in enumerate(terms))
