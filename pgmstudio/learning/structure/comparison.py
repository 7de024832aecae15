"""How two structures differ, and how well each suits the data."""

from collections.abc import Sequence
from dataclasses import dataclass

from pgmstudio.formats.data import Source
from pgmstudio.learning.dataset import Dataset, encode
from pgmstudio.learning.structure.climbing import differing_parts
from pgmstudio.learning.structure.patterns import Pattern, arrows_of
from pgmstudio.learning.structure.sample import Sample
from pgmstudio.learning.structure.scores import Graph, Scores
from pgmstudio.learning.structure.settings import require_plain, with_options
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, counted, listed
from pgmstudio.model.learning import Pair, Score, Search


@dataclass(frozen=True)
class Comparison:
    """What changes from the first model to the second."""

    shared: tuple[Pair, ...]
    added: tuple[Pair, ...]
    removed: tuple[Pair, ...]
    reversed: tuple[Pair, ...]
    """As they point in the second."""
    class_distance: int
    """The pairs of nodes that the two equivalence classes join differently (structural Hamming distance)."""
    only_first: tuple[str, ...] = ()
    only_second: tuple[str, ...] = ()
    scores: tuple[float, float] | None = None
    """Higher is better. With blanks, the parts that differ are scored on the same rows."""

    @property
    def skeleton_distance(self) -> int:
        return len(self.added) + len(self.removed)

    @property
    def distance(self) -> int:
        return self.skeleton_distance + len(self.reversed)

    @property
    def is_equivalent(self) -> bool:
        return not (self.class_distance or self.only_first or self.only_second)

    def __str__(self) -> str:
        lines = [f"{counted(len(self.shared), 'arrow')} shared."]
        for title, arrows in (("Added", self.added), ("Removed", self.removed), ("Reversed, now", self.reversed)):
            lines += [f"{title}: {', '.join(map(' → '.join, arrows))}."] * bool(arrows)
        for which, names in (("first", self.only_first), ("second", self.only_second)):
            lines += [f"Only in the {which}: {listed(names)}."] * bool(names)
        if self.is_equivalent:
            lines.append("They imply the same independences.")
        elif self.class_distance:
            lines.append(f"Their equivalence classes differ in {counted(self.class_distance, 'link')}.")
        if self.scores:
            lines.append(f"Scores: {self.scores[0]:,.1f} and {self.scores[1]:,.1f}; higher is better.")
        return "\n".join(lines)


def compare_structures(
    a: Model,
    b: Model,
    data: "Source | Dataset | None" = None,
    *,
    score: Score | None = None,
    sample_size: float | None = None,
) -> Comparison:
    """Nodes are matched by name. With `data`, which is read as the first model reads it, each gets a score."""
    for model in (a, b):
        require_plain(model, "Comparing structures")
    names = sorted({*a.variables, *b.variables})
    first, second = _graph(a, names), _graph(b, names)
    old, new = dict.fromkeys(_arrows(a)), dict.fromkeys(_arrows(b))
    only_first, only_second = (tuple(n for n in x.variables if n not in y.variables) for x, y in ((a, b), (b, a)))
    scores = None
    if data is not None:
        if only_first or only_second:
            lone = listed([*only_first, *only_second])
            raise InvalidQuery(f"Scores can be compared only over the same nodes, and only one model has {lone}.")
        given = {name: value for name, value in (("score", score), ("sample_size", sample_size)) if value is not None}
        scores = _both_scores(Scores(Sample.of(a, encode(a, data)), with_options(Search(), given)), first, second)
    return Comparison(
        shared=tuple(arrow for arrow in new if arrow in old),
        added=tuple((p, c) for p, c in new if (p, c) not in old and (c, p) not in old),
        removed=tuple((p, c) for p, c in old if (p, c) not in new and (c, p) not in new),
        reversed=tuple((p, c) for p, c in new if (c, p) in old),
        class_distance=len({frozenset(mark) for mark in _marks(first) ^ _marks(second)}),
        only_first=only_first,
        only_second=only_second,
        scores=scores,
    )


def _total(scores: Scores, graph: Graph) -> float:
    sample, total = scores.sample, 0.0
    for node in sample.columns:
        _require_scorable(sample, graph, node)
        if not (cases := sample.cases(sample.rows_with([node, *graph[node]]))):
            raise InvalidQuery(f"No row has values for {sample.names[node]} and all its parents, so it has no score.")
        total += scores.family(node, graph[node]) * sample.total / cases
    return total


def _require_scorable(sample: Sample, graph: Graph, node: int) -> None:
    if sample.sizes[node] and (numbers := sample.split(graph[node].intersection(sample.columns))[1]):
        child, parent = sample.names[node], sample.names[numbers[0]]
        raise InvalidQuery(f"No score covers the discrete {child} with the continuous parent {parent}. Bin {parent}.")


def _both_scores(scores: Scores, first: Graph, second: Graph) -> tuple[float, float]:
    measured, names = scores.sample.columns, scores.sample.names
    ends = {end for arrow in {*arrows_of(first)} ^ {*arrows_of(second)} for end in arrow}
    if lacking := [names[node] for node in sorted(ends.difference(measured))]:
        raise InvalidQuery(f"No score can tell the two apart in the arrows of {listed(lacking)}, for want of data.")
    total = _total(scores, first)
    for node in measured:
        _require_scorable(scores.sample, second, node)
    return total, total + sum(scores.change(first, part) for part in differing_parts(first, second))


def _arrows(model: Model) -> list[Pair]:
    return [(parent, name) for name, variable in model.variables.items() for parent in variable.parents]


def _graph(model: Model, names: Sequence[str]) -> Graph:
    number, variables = {name: node for node, name in enumerate(names)}, model.variables
    return [frozenset(map(number.__getitem__, variables[n].parents if n in variables else ())) for n in names]


def _marks(graph: Graph) -> set[tuple[int, int]]:
    """The arrows of the equivalence class, in which a link without a direction counts both ways."""
    pattern = Pattern.of(graph)
    return {*arrows_of(pattern.parents), *arrows_of(pattern.undirected)}
