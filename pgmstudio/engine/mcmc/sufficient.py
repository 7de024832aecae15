"""Many normal observations with a fixed design, reduced once to a few rows with the same likelihood."""

from collections.abc import Sequence

import numpy as np

from pgmstudio.engine.mcmc.blanket import Blanket
from pgmstudio.engine.mcmc.factors import Factor, Normal
from pgmstudio.engine.mcmc.nodes import Array
from pgmstudio.engine.mcmc.shapes import design, is_linear
from pgmstudio.engine.mcmc.state import State
from pgmstudio.engine.rows.columns import distinct_rows

FEWEST_ROWS = 50


class Summary(Normal):
    """A row for each cell: the observations that read the same unknowns and have the same spread.

    The triangle of a QR decomposition keeps their sum of squares, and does not cancel as raw sums would.
    """

    def __init__(self, whole: Normal, cells: Array, columns: Array, owners: dict[str, Array]) -> None:
        order, counts = np.argsort(cells, kind="stable"), np.bincount(cells)
        starts, width = counts.cumsum() - counts, columns.shape[1]
        super().__init__(whole.network, whole.node, whole.rows[order[starts]])
        self.counts, self._owners = counts, {name: each[order[starts]] for name, each in owners.items()}
        triangles = np.zeros((len(counts), width, width))
        for cell, members in enumerate(np.split(order, starts[1:])):
            triangles[cell, : len(members)] = np.linalg.qr(columns[members], mode="r")
        self._slopes, self._rest = triangles[:, :, :-1].swapaxes(1, 2).copy(), triangles[:, :, -1]

    def residuals(self, state: State) -> Array:
        unknowns = np.concatenate([state[name].take(places, axis=1) for name, places in self._owners.items()], axis=2)
        self.network.spend(state.chains * self._slopes.size // 4)
        found = (unknowns.swapaxes(0, 1) @ self._slopes).swapaxes(0, 1) + self._rest
        return np.asarray(found.reshape(-1, found.shape[2]))


def summarised(factors: Sequence[Factor]) -> list[Factor]:
    return [(isinstance(each, Normal) and _summary(each)) or each for each in factors]


def _summary(factor: Normal) -> Summary | None:
    network, node = factor.network, factor.node
    if node.length > 1 or len(node.free) or len(factor.rows) < FEWEST_ROWS:
        return None
    names = network.in_order(network.movers([link.parent for link in factor.mean_links]))
    if not names or not is_linear(network, node, factor.mean_links, names):
        return None
    blankets, state = [Blanket(network, [factor], [name]) for name in names], State(network, 1)
    if any(each.serial or each.nodes[0].known.any() or not each.is_fixed(factor) for each in blankets):
        return None
    owners = {each.names[0]: each.owners(factor, state)[0] for each in blankets}
    keys = list(owners.values())
    for link in factor.spread_links:
        if link.aggregate or network.movers([picker.parent for picker in link.index]):
            return None
        if network.movers([link.parent]):
            keys.append(factor.inputs.places(state, link).ravel())
        else:
            values = factor.inputs.gathered(state, link.key)
            keys += list(values.reshape(len(values), -1).T)
    cells = distinct_rows(keys, len(factor.rows))[1]
    if (cells.max() + 1) * (1 + sum(each.nodes[0].length for each in blankets)) > len(cells):
        return None
    columns = design(factor, state, blankets)[:, 0]
    return Summary(factor, cells, columns, owners) if np.isfinite(columns).all() else None
