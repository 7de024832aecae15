"""Linear-Gaussian nodes with gaps. Rows with the same gaps and the same discrete parents share their covariances."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from pgmstudio.engine.gaussian import linear_weights, mean_and_root, spans_of
from pgmstudio.engine.rows.columns import distinct_rows
from pgmstudio.engine.rows.terms import Chunk, Factor, Term, density_factor, has_full_support
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.distributions.linear import Linear
from pgmstudio.model.laws import CERTAIN, matches
from pgmstudio.model.variables import Variables


class ClusterTerm(Term):
    """The density of what each row observes of these nodes, for each combination of their discrete parents."""

    def __init__(self, variables: Variables, names: Sequence[str], known: frozenset[str], seen: Container[str]) -> None:
        self.spans, self.nodes = spans_of(variables, names), len(names)
        parents = dict.fromkeys(parent for name in names for parent in variables[name].parents)
        self._given = [parent for parent in parents if parent in known]
        self._observed = [name for name in names if name in seen]
        free = {p: size for p in parents if p not in known and (size := len(variables[p].states)) > 1}
        super().__init__(free, dict.fromkeys([*self._given, *self._observed]))
        self._length = self.spans[names[-1]].stop
        self._unknown = {name: span for name, span in self.spans.items() if name not in known}
        self.floats *= 2 * self._length * (self._length + 4)
        # In a formula, a known number may also set a weight or a spread.
        in_formulas = {
            p for n in names if not isinstance(variables[n].distribution, Linear) for p in variables[n].parents
        }
        self._shaping = [parent for parent in self._given if variables[parent].states or parent in in_formulas]

    def factor(self, chunk: Chunk) -> Factor:
        seen = np.full((self._length, chunk.rows), np.nan)
        for name in self._observed:
            seen[self.spans[name]] = chunk.values[name].T
        first, kinds = distinct_rows([*np.isnan(seen), *(chunk.values[name] for name in self._shaping)], chunk.rows)
        which = (np.arange(self.size)[:, None] * len(first) + kinds).ravel()
        belief = _Belief(np.tile(seen, self.size), np.tile(np.isnan(seen[:, first]), self.size), which, self.spans)
        models, cases = self.cases(chunk.taken(first, self._given), self._given), self.cases(chunk, self._given)
        for name, span in self._unknown.items():
            models[name], cases[name] = np.zeros((1, span.stop - span.start)), belief.means[span].T
        with np.errstate(over="ignore", invalid="ignore"):
            for name, span in self.spans.items():
                mean, noise = (
                    mean_and_root(chunk.variables, name, cases)[0],
                    mean_and_root(chunk.variables, name, models)[1],
                )
                belief.add(span, mean, noise, linear_weights(chunk.variables, name, models, self._unknown))
        factor = density_factor(
            np.where(np.isnan(belief.logs), -np.inf, belief.logs), belief.atoms, (self.size, chunk.rows)
        )
        cases |= {name: belief.means[span].T for name, span in self.spans.items()}
        return factor._replace(cases=cases, roots=(belief.finished_roots(), which))

    def may_be_zero(self, chunk: Chunk) -> bool:
        return not all(has_full_support(chunk.variables, name) for name in self._observed)


class _Belief:
    """A square-root filter that takes the nodes parents first. Its roots need a column only for each gap.

    Cases lie along the last axis: each has its means, and `which` says whose root and gaps it shares.
    """

    def __init__(self, seen: Floats, gaps: Flags, which: Indices, spans: Mapping[str, slice]) -> None:
        self._seen, self._gaps, self._which = seen, gaps, which
        self._has_column = gaps.copy()
        for span in spans.values():  # the noise of a vector is correlated, so it is all entered before it is observed
            self._has_column[span] |= span.stop - span.start > 1
        self._columns = self._has_column.cumsum(axis=0) - 1
        self._roots = np.zeros((len(gaps), max(1, self._columns.max() + 1), gaps.shape[1]))
        self._scales = np.zeros(gaps.shape)
        """Roughly the variances before any evidence, beside which a tiny one is rounding."""
        self.means, self.logs, self.atoms = np.zeros(seen.shape), np.zeros(len(which)), np.zeros(len(which), np.intp)

    def add(self, span: slice, mean: Floats, noise: Floats | float, weights: Iterable[tuple[int, Floats]]) -> None:
        """One more node, whose mean is that under the present means of its parents."""
        length = span.stop - span.start
        noise = np.broadcast_to(noise, (self._gaps.shape[1], length, length))
        self.means[span], self._scales[span] = mean.T, (noise**2).sum(axis=2).T
        for parent, weight in weights:
            self._roots[span] += weight.T[:, None] * self._roots[parent]
            self._scales[span] += weight.T**2 * self._scales[parent]
        for position, element in enumerate(range(span.start, span.stop)):
            at = np.flatnonzero(self._has_column[element])
            self._roots[span, self._columns[element, at], at] = noise[at, :, position].T
        for element in range(span.start, span.stop):
            if not self._gaps[element].all():
                self._observe(element, span.stop, np.where(self._has_column[element], 0, noise[:, 0, 0] ** 2))

    def _observe(self, element: int, known: int, noise: Floats) -> None:
        """Potter's update of the first `known` elements. `noise` is the variance that the roots do not hold."""
        roots, which = self._roots[:known, : self._columns[known - 1].max() + 1], self._which
        row, value, mean, sees = roots[element].copy(), self._seen[element], self.means[element], ~self._gaps[element]
        variance = (row**2).sum(axis=0) + noise
        is_idle = ~sees | (variance <= CERTAIN**2 * self._scales[element])
        variance[is_idle], row[:, is_idle] = 1, 0
        miss = np.where(is_idle[which], 0, value - mean)
        self.logs -= (miss**2 / variance[which] + np.where(is_idle, 0, np.log(2 * math.pi * variance))[which]) / 2
        if (is_atom := (sees & is_idle)[which]).any():
            self.logs[is_atom & ~matches(value, mean, np.sqrt(self._scales[element])[which])] = -np.inf
            self.atoms += is_atom
        gain = np.einsum("ecn,cn->en", roots, row) / variance
        self.means[:known] += gain[:, which] * miss
        roots -= gain[:, None] * (row / (1 + np.sqrt(noise / variance)))
        np.copyto(mean, value, where=sees[which])
        roots[element][:, sees] = 0

    def finished_roots(self) -> Floats:
        """With the cases first."""
        is_uncertain = np.einsum("ecn,ecn->en", self._roots, self._roots) > CERTAIN**2 * self._scales
        return np.asarray(self._roots * is_uncertain[:, None]).transpose(2, 0, 1)
