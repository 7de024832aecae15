"""Linear-Gaussian nodes with gaps. Rows with the same gaps and the same discrete parents share their covariances."""

import math
from collections.abc import Container, Sequence

import numpy as np

from pgmstudio.engine.gaussian import joint_normal, mean_and_root, spans_of
from pgmstudio.engine.rows.columns import distinct_rows
from pgmstudio.engine.rows.terms import Chunk, Factor, Term, density_factor, has_full_support
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.distributions.linear import Linear
from pgmstudio.model.laws import CERTAIN, matches
from pgmstudio.model.variables import Variables


class ClusterTerm(Term):
    """The density of what each row observes of these nodes, for each combination of their discrete parents."""

    def __init__(self, variables: Variables, names: Sequence[str], known: frozenset[str], seen: Container[str]) -> None:
        self.spans = spans_of(variables, names)
        parents = dict.fromkeys(parent for name in names for parent in variables[name].parents)
        self._given = [parent for parent in parents if parent in known]
        self._observed = [name for name in names if name in seen]
        free = {p: size for p in parents if p not in known and (size := len(variables[p].states)) > 1}
        super().__init__(free, dict.fromkeys([*self._given, *self._observed]))
        self._length = self.spans[names[-1]].stop
        self.floats *= 3 * self._length * (self._length + 1)
        # In a formula, a known number may also set a weight or a spread.
        in_formulas = {
            p for n in names if not isinstance(variables[n].distribution, Linear) for p in variables[n].parents
        }
        self._shaping = [parent for parent in self._given if variables[parent].states or parent in in_formulas]

    def factor(self, chunk: Chunk) -> Factor:
        seen = np.full((chunk.rows, self._length), np.nan)
        for name in self._observed:
            seen[:, self.spans[name]] = chunk.values[name]
        first, kinds = distinct_rows([np.isnan(seen), *(chunk.values[name] for name in self._shaping)], chunk.rows)
        models = self.cases(chunk.taken(first, self._given), self._given)
        roots = joint_normal(chunk.variables, self.spans, models, self.size * len(first))[1]
        which = (np.arange(self.size)[:, None] * len(first) + kinds).ravel()

        cases, means = self.cases(chunk, self._given), np.empty((len(which), self._length))
        for name, span in self.spans.items():
            means[:, span] = mean_and_root(chunk.variables, name, cases)[0]
            cases.setdefault(name, means[:, span])
        with np.errstate(over="ignore", invalid="ignore"):
            logs, atoms = _condition(means, roots, which, np.tile(seen, (self.size, 1)))
        factor = density_factor(logs, atoms, (self.size, chunk.rows))
        return factor._replace(
            cases=cases | {n: means[:, span] for n, span in self.spans.items()}, roots=(roots, which)
        )

    def may_be_zero(self, chunk: Chunk) -> bool:
        return not all(has_full_support(chunk.variables, name) for name in self._observed)


def _condition(means: Floats, roots: Floats, which: Indices, seen: Floats) -> tuple[Floats, Indices]:
    """As `Normal.given`, but in place, with gaps, and for many means to a root. Gives log densities and atoms."""
    is_seen = ~np.isnan(seen)
    root_sees = np.zeros(roots.shape[:2], dtype=np.bool_)
    root_sees[which] = is_seen
    before = np.sqrt(np.einsum("nij,nij->ni", roots, roots))
    logs, atoms = np.zeros(len(means)), np.zeros(len(means), dtype=np.intp)
    for element in np.flatnonzero(root_sees.any(axis=0)):
        row, value, sees = roots[:, element].copy(), seen[:, element], is_seen[:, element]
        variance = (row**2).sum(axis=1)
        is_idle = ~root_sees[:, element] | (variance <= (CERTAIN * before[:, element]) ** 2)
        variance[is_idle], row[is_idle] = 1, 0
        miss, is_atom = np.where(sees, value - means[:, element], 0), sees & is_idle[which]
        logs -= np.where(is_idle[which], 0, miss**2 / variance[which] + np.log(2 * math.pi * variance)[which]) / 2
        if is_atom.any():
            logs[is_atom & ~matches(value, means[:, element], before[which, element])] = -np.inf
            atoms += is_atom
        gain = (roots @ row[:, :, None]) / variance[:, None, None]
        means += gain[which, :, 0] * miss[:, None]
        width = 1 + np.flatnonzero(row.any(axis=0)).max(initial=0)  # later nodes' noise has not reached this one
        roots[:, :, :width] -= gain * row[:, None, :width]
    means[is_seen] = seen[is_seen]
    roots[root_sees | (np.einsum("nij,nij->ni", roots, roots) <= (CERTAIN * before) ** 2)] = 0
    return np.where(np.isnan(logs), -np.inf, logs), atoms
