"""Testing the independences that a diagram implies against data."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from pgmstudio.formats.data import Source, read_table
from pgmstudio.graph.dag import Dag
from pgmstudio.graph.independences import Independence, pairwise_independences
from pgmstudio.graph.lazy import found
from pgmstudio.graph.separators import Separators
from pgmstudio.learning.dataset import Dataset, encode
from pgmstudio.learning.profiles import ByColumn
from pgmstudio.learning.structure.outcome import Kind
from pgmstudio.learning.structure.preparation import Kinds, with_nodes
from pgmstudio.learning.structure.sample import Sample
from pgmstudio.learning.structure.settings import checked, require_static
from pgmstudio.learning.structure.significance import Tests
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import counted, listed
from pgmstudio.model.learning import Search
from pgmstudio.model.progress import Progress, part_of

Verdict = Literal["contradicted", "consistent", "too few rows to tell"]

_STEPS_PER_STATEMENT = 10


@dataclass(frozen=True)
class Tested:
    x: str
    y: str
    given: tuple[str, ...]
    test: Kind
    rows: float
    statistic: float
    degrees: float
    effect: float
    """Cramér's V for states; otherwise a partial correlation, which has a sign only between two numbers."""
    p: float | None
    adjusted_p: float | None
    """By Holm's method, over all the tests that could be made."""
    verdict: Verdict

    @property
    def statement(self) -> str:
        return str(Independence((self.x,), (self.y,), self.given))

    def __str__(self) -> str:
        figures = "" if self.p is None else f", effect {self.effect:.3f}, adjusted p {self.adjusted_p:.2g}"
        return f"{self.statement}: {self.verdict} ({self.test}, {self.rows:,.0f} rows{figures})"


@dataclass(frozen=True)
class Check:
    tests: tuple[Tested, ...]
    """The smallest p first, and then those that could not be made."""
    alpha: float
    unmeasured: tuple[str, ...] = ()
    """The nodes that are so marked, or have no usable column."""
    is_complete: bool = True
    notes: tuple[str, ...] = ()

    @property
    def contradicted(self) -> tuple[Tested, ...]:
        return tuple(each for each in self.tests if each.verdict == "contradicted")

    @property
    def summary(self) -> str:
        if not self.tests:
            return "The diagram implies no independence between measured nodes, so data cannot contradict it."
        made = sum(each.p is not None for each in self.tests)
        untold = f" Too few rows to tell for {len(self.tests) - made:,} more." * (made < len(self.tests))
        if not made:
            return "The rows are too few to test any independence."
        count = len(self.contradicted) or "none"
        return (
            f"The data contradicts {count} of {counted(made, 'independence')} tested, at level {self.alpha:g}.{untold}"
        )

    def __str__(self) -> str:
        return "\n".join([self.summary, *map(str, self.contradicted), *self.notes])


def check_independences(
    model: Model,
    data: "Source | Dataset",
    alpha: float = 0.05,
    *,
    bins: Kinds | None = None,
    missing: ByColumn = (),
    keep: ByColumn = (),
    weights: str | None = None,
    progress: Progress | None = None,
) -> Check:
    """`alpha` bounds the chance of any false alarm. A node that is only sketched takes its kind from its column."""
    require_static(model, "Testing independences")
    checked(Search(alpha=alpha))
    marked = model.marked("unmeasured")
    if not isinstance(data, Dataset):
        data = read_table(data)
        model = with_nodes(model, data, None, bins, missing, keep, weights)
    dataset = encode(model, data)
    sample = Sample.of(model, dataset)
    number = {sample.names[node]: node for node in sample.columns if sample.names[node] not in marked}
    unmeasured = [name for name in model.variables if name not in number]
    statements, cap = _statements(Dag.of(model.variables), unmeasured, part_of(progress, 0, 0.3))
    tests, outcomes, report = Tests(sample), [], part_of(progress, 0.3, 0.7)
    for done, ((x,), (y,), given) in enumerate(statements):
        report(done / len(statements))
        outcomes.append(tests.run(number[x], number[y], [number[name] for name in given]))
    adjusted = iter(holm([each.p for each in outcomes if each.p is not None]))
    results = []
    for ((x,), (y,), given), outcome in zip(statements, outcomes, strict=True):
        p = None if outcome.p is None else next(adjusted)
        verdict: Verdict = "too few rows to tell" if p is None else "contradicted" if p <= alpha else "consistent"
        results.append(Tested(x, y, given, *outcome, p, verdict))
    results.sort(key=lambda each: (2 if each.p is None else each.p, -abs(each.effect)))
    unmeasured = [name for name in unmeasured if not model.variables[name].is_parameter]
    lacking = [name for name in unmeasured if name not in marked]
    notes = [*[f"Taken as unmeasured, for want of a usable column: {listed(lacking)}."] * bool(lacking), *dataset.notes]
    report(1)
    return Check(tuple(results), alpha, tuple(unmeasured), not cap, tuple(filter(None, [cap, *notes])))


def holm(values: Sequence[float]) -> list[float]:
    order = np.argsort(values)
    adjusted = np.empty(len(values))
    adjusted[order] = np.minimum(np.maximum.accumulate(np.array(values)[order] * np.arange(len(values), 0, -1)), 1)
    return [float(each) for each in adjusted]


def _statements(dag: Dag, unmeasured: Collection[str], progress: Progress) -> tuple[list[Independence], str]:
    """All that there are, or else one for each pair up to the limit; and a sentence on what was left out."""
    most, measured = limits.CHECKED_INDEPENDENCES, dag.in_order(dag.parents.keys() - unmeasured)
    if len(measured) * (len(measured) - 1) // 2 <= most:
        search = pairwise_independences(dag, unmeasured)
        statements = list(islice(found(islice(search, most * _STEPS_PER_STATEMENT)), most + 1))
        if len(statements) <= most and next(search, False) is False:
            return statements, ""
    statements, pairs = [], _spread_pairs(measured)
    for a, b in islice(pairs, most * _STEPS_PER_STATEMENT):
        progress(len(statements) / most)
        if a not in dag.parents[b] and b not in dag.parents[a]:
            separator = next(found(Separators(dag, [a], [b], barred=unmeasured).smallest_first()), None)
            statements += [] if separator is None else [Independence((a,), (b,), tuple(dag.in_order(separator)))]
        if len(statements) == most:
            break
    if next(pairs, None) is None:
        return (
            statements,
            "The diagram is large, so each pair of nodes was tested given only its smallest separating set.",
        )
    return statements, f"The diagram is large, so only {len(statements):,} pairs of nodes were tested, spread over all."


def _spread_pairs(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Every node comes up early."""
    for offset in range(1, len(names)):
        yield from zip(names, names[offset:], strict=False)
