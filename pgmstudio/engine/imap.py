"""I-maps: whether a graph's independences hold in a distribution, and the minimal graph for an order."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.factor import Factor
from pgmstudio.engine.inference import joint
from pgmstudio.graph.dag import Dag
from pgmstudio.graph.independences import Independence
from pgmstudio.graph.influence import Given
from pgmstudio.graph.questions import require_directed, require_no_hidden_causes
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import InvalidQuery, listed, suggestion
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Looks
from pgmstudio.model.variable import Link, Variable

TOLERANCE = 1e-9
Distribution = Model | Factor


class CounterExample(NamedTuple):
    """An independence of the graph, and two conditional probabilities that it says should be equal."""

    independence: Independence
    first: str
    second: str

    def __str__(self) -> str:
        return f"The graph implies {self.independence}, but {self.first}, while {self.second}."


def check_imap(graph: Model, distribution: Distribution, tolerance: float = TOLERANCE) -> CounterExample | None:
    """None if every independence that the graph implies holds in another model's prior or in a joint table."""
    require_no_hidden_causes(graph, "An I-map")
    require_directed(graph, "An I-map")
    order = [name for name in topological_order(graph.variables) if name not in graph.variables.parameters]
    _require_variables(distribution, order)
    for position, name in enumerate(order):
        parents = list(Dag.of(graph.variables).parents[name])
        others = [other for other in _relevant(distribution, name, order[:position]) if other not in parents]
        if others and _gaps(table := _joint(distribution, [*parents, *others, name]), others).max() > tolerance:
            for other in list(others):  # the fewer it names, the easier it is to follow
                if len(others) > 1 and _gaps(table.marginalise(other), set(others) - {other}).max() > tolerance:
                    table = table.marginalise(other)
                    others.remove(other)
            return _counter_example(table, parents, others)
    return None


def minimal_imap(distribution: Distribution, order: Sequence[str], tolerance: float = TOLERANCE) -> Model:
    """Each node gets as parents a minimal set of those before it that makes it independent of the rest of them.

    A model with all its numbers is judged by them, and the result has the same joint distribution.
    A sketch is judged by d-separation, and the result is a sketch.
    """
    if len(set(order)) < len(order):
        raise InvalidQuery("The order names a node twice.")
    _require_variables(distribution, order)
    source = distribution if isinstance(distribution, Model) else None
    is_sketch = source is not None and not is_judged_by_numbers(source)
    variables = []
    ancestral = _ancestral_families(source, order) if source is not None else {}
    for position, name in enumerate(order):
        parents = ancestral[name] if name in ancestral else _relevant(distribution, name, order[:position])
        table = None
        if not is_sketch:
            family = _own_table(source, parents, name) or _joint(distribution, [*parents, name])
            spared: list[str] = []
            for parent in parents:
                spared += [parent] if _gaps(family, [*spared, parent]).max() <= tolerance else []
            parents, values = [p for p in parents if p not in spared], family.marginalise(*spared).values
            table = Table.conditional(values.reshape(-1, values.shape[-1]))
        old = (
            distribution.variables[name]
            if isinstance(distribution, Model)
            else Variable(name, Discrete(distribution.states[name]))
        )
        variables.append(
            replace(
                old,
                links=tuple(map(Link, parents)),
                distribution=table,
                confounded_with=frozenset(),
                tie=None,
                potentials=(),
            )
        )
    looks = Looks() if source is None else source.looks
    positions = FrozenMap({name: looks.positions[name] for name in order if name in looks.positions})
    return replace(Model.of(variables), looks=Looks(looks.view, looks.spread, positions))


def is_judged_by_numbers(model: Model) -> bool:
    return all(
        variable.states and not model.variables.why_no_numbers(name) for name, variable in model.variables.items()
    )


def _require_variables(distribution: Distribution, names: Sequence[str]) -> None:
    known = distribution.variables
    if missing := [name for name in names if name not in known]:
        raise InvalidQuery(f"The distribution lacks {listed(missing)}.{suggestion(missing[0], known)}")
    if isinstance(distribution, Factor) and (distribution.values.min() < 0 or not distribution.values.any()):
        raise InvalidQuery("A joint table needs numbers that are not negative, and not all zero.")


def _relevant(distribution: Distribution, name: str, earlier: Sequence[str]) -> list[str]:
    """The earlier nodes that may matter to this one given all the others. A model's graph rules many out."""
    if isinstance(distribution, Factor):
        return list(earlier)
    reached = Given(Dag.of(distribution.variables), frozenset(earlier)).reached([name])
    return [other for other in earlier if other in reached]


def _ancestral_families(model: Model, order: Sequence[str]) -> dict[str, list[str]]:
    """For as long as the order follows the arrows, only a node's own parents can matter to it."""
    dag, positions = Dag.of(model.variables), {name: position for position, name in enumerate(order)}
    families: dict[str, list[str]] = {}
    for name in () if dag.anchors else order:
        if not all(parent in families for parent in dag.parents[name]):
            break
        families[name] = sorted(dag.parents[name], key=positions.__getitem__)
    return families


def _own_table(model: Model | None, parents: list[str], name: str) -> Factor | None:
    """It stands in for the family's joint if these are the node's parents, and all their combinations can occur."""
    if model is None or model.variables.repeats or Dag.of(model.variables).hidden:
        return None
    variables = model.variables
    own, tables = variables[name], [variables[parent].distribution for parent in parents]
    if type(own.distribution) is not Table or set(own.parents) != set(parents):
        return None
    if not all(type(table) is Table and table.rows.all() for table in tables):
        return None
    states = {each: variables[each].discrete.states for each in (*own.parents, name)}
    values = own.distribution.normalised.reshape([*map(len, states.values())])
    return _joint(Factor(states, values), [*parents, name])


def _joint(distribution: Distribution, names: list[str]) -> Factor:
    if isinstance(distribution, Model):
        return joint(distribution, names, {})
    kept = distribution.marginalise(*(set(distribution.variables) - set(names)))
    return Factor(states := {name: kept.states[name] for name in names}, kept.broadcast(states))


def _conditionals(table: Factor, ignored: Sequence[str] | set[str]) -> Floats:
    """Of the last variable given the others but `ignored`, in the table's shape; NaN where that is undefined."""
    values = table.marginalise(*ignored).broadcast(table.states)
    with np.errstate(invalid="ignore"):
        return np.broadcast_to(values / values.sum(axis=-1, keepdims=True), table.values.shape)


def _gaps(table: Factor, ignored: Sequence[str] | set[str]) -> Floats:
    """How much ignoring some variables changes each conditional probability, as a share of it, so rare events count."""
    full, coarse = _conditionals(table, ()), _conditionals(table, ignored)
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(abs(full - coarse) / np.maximum(full, coarse))


def _counter_example(table: Factor, parents: list[str], others: list[str]) -> CounterExample:
    name, full, coarse = table.variables[-1], _conditionals(table, ()), _conditionals(table, others)
    cell = np.unravel_index(np.nanargmax(abs(full - coarse)), full.shape)
    said = {v: f"{v} = {table.states[v][at]}" for v, at in zip(table.variables, cell, strict=True)}
    gap = abs(full[cell] - coarse[cell]) / max(full[cell], coarse[cell])
    digits = max(4, 2 - math.floor(math.log10(gap)))

    def sentence(conditions: list[str], value: float) -> str:
        given = f" | {', '.join(said[condition] for condition in conditions)}" if conditions else ""
        return f"P({said[name]}{given}) = {value:.{digits}g}"

    claim = Independence((name,), tuple(others), tuple(parents))
    return CounterExample(claim, sentence(parents, coarse[cell]), sentence(parents + others, full[cell]))
