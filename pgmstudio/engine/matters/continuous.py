"""The mutual information of two nodes of which at least one is continuous."""

from functools import cached_property

import numpy as np

from pgmstudio.engine.gaussian import Cluster
from pgmstudio.engine.matters.divergence import mixture_information, normal_information
from pgmstudio.engine.query import Query
from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import NoExactAnswer, listed

MOST_COMPONENTS = 128


class ContinuousPairs:
    """For nodes that need no sampling. Where there is no exact answer, the error's text is a clause that says why."""

    def __init__(self, query: Query) -> None:
        self._query, self._variables = query, query.model.variables

    def bits(self, first: str, second: str) -> float:
        numeric = [name for name in (first, second) if not self._variables[name].states]
        assert self._query.hybrid is not None
        if other := [name for name in numeric if name not in self._query.hybrid.linear]:
            raise NoExactAnswer(f"{other[0]} is continuous, and not normal")
        if len(numeric) == 2:
            return self._between_numbers(first, second)
        return self._with_states(numeric[0], second if numeric[0] == first else first)

    def _cluster(self, *names: str) -> Cluster:
        assert self._query.hybrid is not None
        return next(self._query.hybrid.clusters_for(names, together=True))

    @cached_property
    def _whole(self) -> Cluster | None:
        """Without discrete nodes there is one joint normal, which serves every pair."""
        assert self._query.hybrid is not None
        return None if self._variables.states else self._cluster(*self._query.hybrid.linear)

    def _between_numbers(self, first: str, second: str) -> float:
        cluster = self._whole or self._cluster(first, second)
        law, cut = cluster.marginal(first, second), self._variables[first].domain.length
        possible = self._query.joint(cluster.parents) > 0 if cluster.parents else [True]
        means, roots = law.mean[possible], law.root[possible]
        if (means != means[0]).any() or (roots != roots[0]).any():
            raise NoExactAnswer(
                f"{first} and {second} are a mixture over {listed(list(cluster.parents), 3)}, which has no closed form"
            )
        return normal_information(roots[0, :cut], roots[0, cut:])

    def _with_states(self, numeric: str, discrete: str) -> float:
        if self._variables[numeric].domain.length > 1:
            raise NoExactAnswer(f"{numeric} is a vector, whose information about states has no closed form")
        cluster, count = self._cluster(numeric), len(self._variables[discrete].states)
        law, parents = cluster.marginal(numeric), cluster.parents
        if discrete in parents:
            states = np.indices(list(parents.values()))[list(parents).index(discrete)].ravel()
            joint = self._query.joint(parents) * (states == np.arange(count)[:, None])
        else:
            joint = self._query.joint([discrete, *parents]).reshape(count, -1)
        possible = joint.any(axis=0)
        shapes = np.column_stack([_without_rounding(law.mean[:, 0], law.root[:, 0, 0]), law.root[:, 0, 0]])
        distinct, which = np.unique(shapes[possible], axis=0, return_inverse=True)
        if np.count_nonzero(distinct[:, 1]) > MOST_COMPONENTS:
            raise NoExactAnswer(f"{numeric} is a mixture of more than {MOST_COMPONENTS} normals")
        merged = np.array([np.bincount(which.ravel(), row) for row in joint[:, possible]], dtype=np.float64)
        return mixture_information(merged, *distinct.T)


def _without_rounding(means: Floats, deviations: Floats) -> Floats:
    """Certain values that differ only as 0.1 + 0.2 does from 0.3 are one value."""
    scale = abs(means).max() or 1
    return np.where(deviations > 0, means, np.round(means / scale, 13) * scale)
