"""What a new instance of a node would be, as one of its inputs runs over a range."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.engine.plates.data import Block, Data
from pgmstudio.engine.plates.draws import completed, core_draws, prepared
from pgmstudio.engine.plates.linear import Linear
from pgmstudio.engine.plates.solution import Draws
from pgmstudio.engine.query import Findings
from pgmstudio.engine.sampling.estimates import check_settings
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.domains import Continuous
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import find_instance, node_of, place_of
from pgmstudio.model.walks import closure

DRAWS = 2000
CHUNK_ROWS = 2**18


class Curve(NamedTuple):
    values: Floats
    mean: Floats
    sd: Floats
    """Of the mean function."""
    predictive_sd: Floats
    """Of a new observation: with the noise."""
    exact: bool


def curve(
    model: Model, node: str, along: str, values: ArrayLike, evidence: Findings | None = None, *, seed: int | None = 0
) -> Curve:
    """The posterior predictive of a continuous node in a plate, with the other inputs at their data's mean.

    The new instance lies in the same outer plates as the first one, or as one that is named, such as y[2,0].
    """
    require_model(model)
    check_settings(DRAWS, seed)
    model, name = posed(model, evidence), node_of(model.variables, node)
    variables, grid = model.variables, _checked(values)
    if variables[name].domain != Continuous() or not variables[name].plates or variables[name].is_parameter:
        raise InvalidQuery(f"A curve is of a random number in a plate, which {name} is not.")
    if variables[along].domain != Continuous() or name not in closure(variables.children, [along]) - {along}:
        raise InvalidQuery(f"A curve runs along a number that {name} depends on, which {along} is not.")
    parts, rng = prepared(model, [name], f"The curve of {name}"), np.random.default_rng(seed)
    new = _NewInstance(parts.data, name, along, rng)
    solution = parts.solutions.get(name)
    latent = [each for each in new.outside if each not in parts.data.certain]
    is_exact = not new.is_random and (isinstance(solution, Linear) or not latent)
    if is_exact:
        new.draws = parts.data.certain | (solution.sigma_points() if isinstance(solution, Linear) else {})
    else:
        new.draws = completed(parts.data, core_draws(parts, DRAWS, rng), new.outside, DRAWS, rng)
    count = max((len(new.draws[each]) for each in latent), default=1 if is_exact else DRAWS)
    place = place_of(model, instance) if (instance := find_instance(variables, node)) else 0
    pieces = np.array_split(grid, min(len(grid), 1 + len(grid) * count // CHUNK_ROWS))
    means, noises = np.concatenate([new.moments(place, piece, count) for piece in pieces], axis=2)
    spread = means.var(axis=0)
    return Curve(grid, means.mean(axis=0), np.sqrt(spread), np.sqrt(spread + noises.mean(axis=0)), is_exact)


def _checked(values: ArrayLike) -> Floats:
    try:
        grid = np.array(values, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        grid = np.empty(0)
    if grid.ndim != 1 or not len(grid) or not np.isfinite(grid).all():
        raise InvalidQuery("The values of a curve must be a list of finite numbers.")
    limits.require(len(grid), limits.CURVE_POINTS, "This curve", "points")
    return grid


class _NewInstance:
    """Its ancestors are typical if they have data, `outside` if instances share them, and else drawn afresh."""

    def __init__(self, data: Data, name: str, along: str, rng: np.random.Generator) -> None:
        self._data, self._name, self._along, self._rng = data, name, along, rng
        self._typical: Draws = {}
        self.outside: list[str] = []
        self.draws: Draws = {}
        self.is_random = False
        moved, pending = closure(data.variables.children, [along]), [name]
        for child in pending:
            for link in data.variables[child].links:
                parent, series = data.variables[link.parent], data.findings[link.parent]
                is_own = parent.plates >= data.variables[name].plates
                if link.aggregate:
                    if link.parent not in data.certain:
                        raise InvalidQuery(f"A curve cannot follow {link.key}, whose terms are not all known.")
                elif link.parent == along or link.parent in pending:
                    continue
                elif (parent.is_parameter and not link.index) or (is_own and series.is_known.any()):
                    known = data.certain[link.parent][0] if parent.is_parameter else series.values[series.is_known]
                    self._typical[link.parent] = np.array(
                        [np.bincount(known).argmax() if parent.states else known.mean(0)]
                    )
                elif is_own or data.is_formula(link.parent) or (link.parent in moved and not series.count):
                    self.is_random |= not data.is_formula(link.parent)
                    pending.append(link.parent)
                else:
                    self.outside.append(link.parent)

    def moments(self, place: int, grid: Floats, count: int) -> Floats:
        """The mean and the variance, for each draw and value."""
        self._rows = np.arange(count).repeat(len(grid))
        self._made = self._typical | {self._along: np.tile(grid, count)[:, None]}
        means, variances = self._law(self._name, np.full(len(self._rows), place)).moments()
        pair = (np.broadcast_to(each.reshape(-1), len(self._rows)) for each in (means, variances))
        return np.stack(list(pair)).reshape(2, count, -1)

    def _law(self, name: str, places: Indices) -> Any:
        data, block, values = self._data, Block(name, None, places), dict[str, NDArray[Any]]()
        for link in sorted(data.links(block), key=lambda each: bool(each.index)):
            parent, at = link.parent, data.picked(name, link, data.places(block, link), values)
            if link.aggregate:
                values[link.key] = data.seen(name, link, data.certain[parent])[0, at]
            elif parent in self._made:
                values[link.key] = self._made[parent]
            elif parent in self.outside:
                values[link.key] = self.draws[parent][self._rows % len(self.draws[parent]), at]
            else:
                values[link.key] = self._law(parent, at).sample(self._rng, len(at))
                self._made |= {} if link.index else {parent: values[link.key]}
        return data.law(block, values)
