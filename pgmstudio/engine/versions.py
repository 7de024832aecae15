"""How two versions of a model differ: in structure, in numbers, and in what they say of some targets."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.inference import infer
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete, Site, combinations
from pgmstudio.model.errors import InvalidQuery, PGMError, counted, listed
from pgmstudio.model.findings import Evidence
from pgmstudio.model.looks import Arrow, arrow_text
from pgmstudio.model.numbers import format_number
from pgmstudio.model.tabulation import tabulate
from pgmstudio.model.variable import Variable

NOISE = 1e-12
MOST_TRIED_ALONE = 50


class Change(NamedTuple):
    kind: str
    nodes: tuple[str, ...]
    """One node, or the ends of an arrow."""
    text: str
    size: float = 0.0
    """The largest change of a probability in the node's table."""
    effect: float | None = None
    """The most that this change alone moves a number of the targets."""


class Shift(NamedTuple):
    """`measure` is a state, or the mean or the sd of a continuous node."""

    node: str
    measure: str
    before: float
    after: float


@dataclass(frozen=True)
class Differences:
    changes: tuple[Change, ...]
    shifts: tuple[Shift, ...] = ()

    def __str__(self) -> str:
        lines = [
            f"{each.kind}: {each.text}" + ("" if each.effect is None else f" (alone, it moves {each.effect:.3g})")
            for each in self.changes
        ]
        shifts = (f"{s.node}, {s.measure}: {format_number(s.before)} → {format_number(s.after)}" for s in self.shifts)
        return "\n".join([*(lines or ["The structure and the numbers are the same."]), *shifts])


def compare(
    first: Model,
    second: Model,
    targets: str | Iterable[str] = (),
    evidence: Evidence | None = None,
    *,
    memory: float | str | None = None,
    progress: Callable[[float], None] | None = None,
) -> Differences:
    """Nodes, parents and states are matched by name. Both answer under the same evidence: by default the second's."""
    names = [targets] if isinstance(targets, str) else list(targets)
    shared = [name for name in second.variables if name in first.variables]
    own = sorted(filter(None, (_node_change(first, second, name) for name in shared)), key=lambda each: -each.size)
    if not names:
        return Differences((*_structural(first, second), *own))
    findings = second.evidence if evidence is None else evidence

    def answer(model: Model, which: str) -> dict[tuple[str, str], float]:
        try:
            return dict(_numbers(model, names, findings, memory))
        except PGMError as error:
            raise InvalidQuery(f"The {which} version cannot answer. {error}") from error

    before, after = answer(first, "earlier"), answer(second, "later")
    swappable = [at for at, each in enumerate(own) if _is_swappable(first, second, each.nodes[0])][:MOST_TRIED_ALONE]
    for done, at in enumerate(swappable):
        if progress:
            progress(done / len(swappable))
        try:
            alone = answer(first.with_variables(second.variables[own[at].nodes[0]]), "mixed")
        except PGMError:
            continue  # the findings may be possible only with several of the changes
        own[at] = own[at]._replace(effect=max(abs(alone[key] - value) for key, value in before.items()))
    own.sort(key=lambda each: -(each.effect or 0))
    shifts = (Shift(*key, before.get(key, math.nan), after.get(key, math.nan)) for key in after | before)
    return Differences((*_structural(first, second), *own), tuple(shifts))


def _numbers(
    model: Model, names: list[str], findings: Evidence, memory: float | str | None
) -> Iterator[tuple[tuple[str, str], float]]:
    if repeating := [name for name in names if model.variables[name].repeats]:
        raise InvalidQuery(f"{repeating[0]} repeats. Unroll both versions, and name one of its instances.")
    posterior = infer(model, findings, targets=names, method="exact", memory=memory)
    for name in names:
        marginal = posterior[name]
        if marginal.states:
            yield from (((name, state), value) for state, value in marginal.to_dict().items())
            continue
        for measure in ("mean", "sd"):
            values = np.atleast_1d(getattr(marginal, measure)).tolist()
            yield from (((name, measure + f"[{at}]" * (len(values) > 1)), value) for at, value in enumerate(values))


def _structural(first: Model, second: Model) -> Iterator[Change]:
    for kind, here, there in (("Node added", second, first), ("Node removed", first, second)):
        yield from (Change(kind, (name,), name) for name in here.variables if name not in there.variables)
    old, new = dict.fromkeys(first.all_arrows), dict.fromkeys(second.all_arrows)

    def is_turned(arrow: Arrow, others: dict[Arrow, None]) -> bool:
        return type(arrow) is tuple and arrow[::-1] in others

    for arrow in (each for each in new if each not in old):
        yield Change("Arrow reversed" if is_turned(arrow, old) else "Arrow added", tuple(arrow), arrow_text(arrow))
    for arrow in (each for each in old if each not in new and not is_turned(each, new)):
        yield Change("Arrow removed", tuple(arrow), arrow_text(arrow))


def _node_change(first: Model, second: Model, name: str) -> Change | None:
    old, new = first.variables[name], second.variables[name]
    conversion = f"{name}: from {_kind(old)} to {_kind(new)}"
    if (old.role, old.in_time, old.plates, bool(old.states)) != (new.role, new.in_time, new.plates, bool(new.states)):
        return Change("Kind", (name,), conversion)
    gained, lost = ([s for s in a.states if s not in b.states] for a, b in ((new, old), (old, new)))
    if gained or lost:
        parts = (f"{verb} {listed(states)}" for verb, states in (("gained", gained), ("lost", lost)) if states)
        return Change("States", (name,), f"{name} {' and '.join(parts)}")
    if old.states and _meanings(old.discrete) != _meanings(new.discrete):
        return Change("States", (name,), f"{name}: its states stand for other numbers")
    is_same = _numbers_of(old) == _numbers_of(new)
    if is_same and first.variables.site(name) == second.variables.site(name):
        return None
    if old.distribution and new.distribution and (old.initial, old.potentials) == (new.initial, new.potentials):
        with suppress(PGMError):  # it may have no table, or too large a one
            return _table_change(first, second, name)
    if is_same or not (old.distribution or new.distribution):
        return None
    return Change("Numbers", (name,), name if _kind(old) == _kind(new) else conversion)


def _meanings(domain: Discrete) -> list[dict[str, object]]:
    return [dict(zip(domain.states, part or (), strict=False)) for part in (domain.values, domain.intervals)]


def _numbers_of(variable: Variable) -> tuple[object, ...]:
    return variable.keys, variable.distribution, variable.initial, variable.potentials


def _kind(variable: Variable) -> str:
    own = variable.role if variable.role != "random" else getattr(variable.distribution, "title", "no numbers")
    places = sorted(variable.plates) + ["time"] * variable.in_time
    return f"{own.lower()} in {listed(places)}" if places else own.lower()


def _table_change(first: Model, second: Model, name: str) -> Change | None:
    """Over all parents of either version, and the states that both have."""
    sites = first.variables.site(name), second.variables.site(name)
    states = {
        parent: [s for s in domain.states if all(s in site.parents.get(parent, domain).states for site in sites)]
        for parent, domain in {**sites[1].parents, **sites[0].parents}.items()
        if domain.states
    }
    sizes, own = {parent: len(each) for parent, each in states.items()}, sites[1].domain.states
    limits.require_table(name, math.prod(sizes.values()) * len(own))
    grid = combinations(sizes)

    def aligned(model: Model, site: Site) -> Floats:
        variable, places = model.variables[name], {}
        for parent in site.parents.keys() & states.keys():
            places[parent] = np.array([*map(site.parents[parent].states.index, states[parent])], int)[grid[parent]]
        form = variable.distribution
        rows = form.rows if isinstance(form, Table) else tabulate(model.variables, name)  # a draft stays as typed
        return rows[site.rows_of(places)][:, [*map(variable.position, own)]]

    old, new = np.broadcast_arrays(aligned(first, sites[0]), aligned(second, sites[1]))
    gaps = abs(new - old)
    if not (count := int((gaps > NOISE).any(axis=1).sum())):
        return None
    row, state = map(int, np.unravel_index(gaps.round(12).argmax(), gaps.shape))
    given = ", ".join(f"{parent} = {states[parent][grid[parent][row]]}" for parent in states)
    text = f"P({name} = {own[state]}{' | ' * bool(given)}{given}) from {old[row, state]:.6g} to {new[row, state]:.6g}"
    more = f", and {counted(count - 1, 'more row')}" * (count > 1)
    return Change("Numbers", (name,), text + more, float(gaps[row, state]))


def _is_swappable(first: Model, second: Model, name: str) -> bool:
    old, new = first.variables[name], second.variables[name]
    is_same_site = first.variables.site(name) == second.variables.site(name)
    return is_same_site and replace(old, distribution=new.distribution, notes=new.notes, label=new.label) == new
