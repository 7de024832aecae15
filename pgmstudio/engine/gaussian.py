"""Exact linear-Gaussian algebra: one joint normal for each combination of a cluster's discrete parents."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from pgmstudio.engine.memory import format_bytes
from pgmstudio.model.arrays import Floats, Values
from pgmstudio.model.domains import combinations
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.laws import CERTAIN, Normal, Point
from pgmstudio.model.tabulation import law_of
from pgmstudio.model.variables import Variables


def free_parents(
    variables: Variables, names: Sequence[str], known: Values, floats_each: int, limit: int
) -> dict[str, int]:
    """The sizes of these nodes' discrete parents that are not known, if their combinations fit the budget."""
    sizes = {
        p: len(variables[p].states)
        for n in names
        for p in variables[n].parents
        if variables[p].states and p not in known
    }
    if (needed := 8 * math.prod(sizes.values()) * (floats_each + len(sizes))) > limit:
        figure = format_bytes(needed) if needed < 1e15 else "more than a petabyte"
        raise TooLarge(
            f"The exact mixture for {names[0]} would need {figure} of memory; the budget is {format_bytes(limit)}."
        )
    return sizes


class Cluster:
    """Continuous nodes, parents first, that are linear in each other. Those that are `known` are conditioned on."""

    def __init__(self, variables: Variables, names: Sequence[str], known: Values, limit: int) -> None:
        self.spans = spans_of(variables, names)
        length = self.spans[names[-1]].stop
        self.parents = free_parents(variables, names, known, 4 * length * (length + 1), limit)
        count = math.prod(self.parents.values())
        mean, root = np.zeros((count, length)), np.zeros((count, length, length))
        unknown = {name: span for name, span in self.spans.items() if name not in known}
        zeros = {name: np.zeros((1, span.stop - span.start)) for name, span in unknown.items()}
        values = {**known, **combinations(self.parents), **zeros}
        for name, span in self.spans.items():
            mean[:, span], noise = mean_and_root(variables, name, values)
            root[:, span, span] = noise
            for element, weight in linear_weights(variables, name, values, unknown):
                mean[:, span] += weight * mean[:, element, None]
                root[:, span, : span.start] += weight[:, :, None] * root[:, element, None, : span.start]
        self.observed = [name for name in names if name in known]
        elements = [element for name in self.observed for element in range(length)[self.spans[name]]]
        seen = np.concatenate([np.empty((1, 0)), *(known[name] for name in self.observed)], axis=1)
        self.law, self.log_likelihood, self.atoms = Normal(mean, root).given(elements, seen)
        self.law.root[(self.law.root**2).sum(axis=2) <= CERTAIN**2 * (root**2).sum(axis=2)] = 0

    def marginal(self, *names: str) -> Normal:
        elements = np.r_[tuple(self.spans[name] for name in names)]
        mean, root = self.law.mean[:, elements], self.law.root[:, elements]
        return Normal(mean, np.sqrt((root**2).sum(axis=2, keepdims=True)) if len(elements) == 1 else root)

    def sample(self, values: Values, rng: np.random.Generator, count: int) -> dict[str, Floats]:
        """Given draws of the discrete parents."""
        rows = np.zeros(count, dtype=np.intp)
        for parent, size in self.parents.items():
            rows = rows * size + values[parent]
        noise, drawn = rng.standard_normal((count, self.law.mean.shape[1])), self.law.mean[rows]
        order = np.argsort(rows, kind="stable")
        for same in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1):
            drawn[same] += noise[same] @ self.law.root[rows[same[0]]].T
        return {name: drawn[:, span] for name, span in self.spans.items() if name not in self.observed}


def spans_of(variables: Variables, names: Sequence[str]) -> dict[str, slice]:
    """Where each node is in a vector of them all."""
    ends = accumulate((variables[name].domain.length for name in names), initial=0)
    return dict(zip(names, (slice(*pair) for pair in pairwise(ends)), strict=True))


def linear_weights(
    variables: Variables, name: str, values: Values, unknown: Mapping[str, slice]
) -> Iterator[tuple[int, Floats]]:
    """For each element of the node's `unknown` parents: its place, and its weight in the node's mean."""
    for parent in (each for each in variables[name].parents if each in unknown):
        span = unknown[parent]
        for element, unit in enumerate(np.eye(span.stop - span.start), start=span.start):
            # Set to i, a parent leaves its weight in the imaginary part, with no subtraction to lose digits.
            yield element, mean_and_root(variables, name, {**values, parent: 1j * unit[None]})[0].imag


def mean_and_root(variables: Variables, name: str, values: Values) -> tuple[Floats, Floats | float]:
    law = law_of(variables, name, values)
    if isinstance(law, Normal):
        return law.mean, law.root
    assert isinstance(law, Point)
    return law.value, 0
