"""How two versions of a model differ: in structure, in numbers, and in what they say of some targets."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.decisions.solution import solve
from pgmstudio.engine.inference import infer
from pgmstudio.engine.policy_changes import policy_changes
from pgmstudio.engine.sensitivity.aims import TOTAL
from pgmstudio.engine.settling import is_influence_diagram, settled
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import ProbabilityRows, Table
from pgmstudio.model.domains import Discrete, Site, combinations
from pgmstudio.model.errors import InvalidQuery, PGMError, counted, listed
from pgmstudio.model.findings import Evidence
from pgmstudio.model.looks import Arrow, arrow_text
from pgmstudio.model.numbers import format_number
from pgmstudio.model.progress import Progress, reporting
from pgmstudio.model.repetition import plate_size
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

    def __str__(self) -> str:
        """A dash stands for a state that only the other version has."""
        before, after = ("–" if math.isnan(each) else format_number(each) for each in (self.before, self.after))
        return f"{self.node}, {self.measure}: {before} → {after}"


@dataclass(frozen=True)
class Differences:
    changes: tuple[Change, ...]
    shifts: tuple[Shift, ...] = ()
    """Those of the targets, and of an influence diagram's expected utility."""
    remarks: tuple[str, ...] = ()
    """How the best policies have changed."""

    def __str__(self) -> str:
        lines = [
            f"{each.kind}: {each.text}" + ("" if each.effect is None else f" (alone, it moves {each.effect:.3g})")
            for each in self.changes
        ]
        shifts = map(str, self.shifts)
        return "\n".join([*(lines or ["The structure and the numbers are the same."]), *shifts, *self.remarks])


def compare(
    first: Model,
    second: Model,
    targets: str | Iterable[str] = (),
    evidence: Evidence | None = None,
    *,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> Differences:
    """Nodes, parents and states are matched by name. Both answer under the same evidence: by default the second's."""
    names = [targets] if isinstance(targets, str) else list(targets)
    shared = [name for name in second.variables if name in first.variables]
    own = sorted(filter(None, (_node_change(first, second, name) for name in shared)), key=lambda each: -each.size)
    findings = second.evidence if evidence is None else evidence
    utility, remarks = _decided(first, second, findings, memory)
    if not names:
        return Differences((*_structural(first, second), *own), utility, remarks)

    def answer(model: Model, which: str) -> dict[tuple[str, str], float]:
        try:
            return dict(_numbers(model, names, findings, memory))
        except PGMError as error:
            raise InvalidQuery(f"The {which} version cannot answer. {error}") from error

    before, after = answer(first, "earlier"), answer(second, "later")
    swappable = [at for at, each in enumerate(own) if _is_swappable(first, second, each.nodes[0])][:MOST_TRIED_ALONE]
    for at in reporting(swappable, progress):
        try:
            alone = answer(first.with_variables(second.variables[own[at].nodes[0]]), "mixed")
        except PGMError:
            continue  # the findings may be possible only with several of the changes
        own[at] = own[at]._replace(effect=max(abs(alone[key] - value) for key, value in before.items()))
    own.sort(key=lambda each: -(each.effect or 0))
    shifts = (Shift(*key, before.get(key, math.nan), after.get(key, math.nan)) for key in after | before)
    return Differences((*_structural(first, second), *own), (*shifts, *utility), remarks)


def _decided(
    first: Model, second: Model, findings: Evidence, memory: float | str | None
) -> tuple[tuple[Shift, ...], tuple[str, ...]]:
    """Of two influence diagrams: the change in expected utility, and in the best policies."""
    if first.question == second.question or not (is_influence_diagram(first) and is_influence_diagram(second)):
        return (), ()
    try:
        old, new = (solve(*_posed(each, findings), memory=memory) for each in (first, second))
        remarks = policy_changes(old, new)
    except PGMError as error:
        return (), (f"The best policies cannot be compared. {error}",)
    shift = Shift(TOTAL, "expected", old.expected_utility, new.expected_utility)
    return (shift,), ("Each version is under its own best policies.", *remarks) if old.order or new.order else ()


def _posed(model: Model, findings: Evidence) -> tuple[Model, Evidence | None]:
    """Findings that are a model's own are asked about over all its slices."""
    return model, None if findings == model.evidence else findings


def _numbers(
    model: Model, names: list[str], findings: Evidence, memory: float | str | None
) -> Iterator[tuple[tuple[str, str], float]]:
    if repeating := [name for name in names if name in model.variables and model.variables[name].repeats]:
        raise InvalidQuery(f"{repeating[0]} repeats. Name one of its instances, such as {repeating[0]}[0].")
    with settled(*_posed(model, findings), memory) as found:
        posterior = infer(found.model, found.evidence, targets=names, method="exact", memory=memory)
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
    for plate in (each for each in second.plates if each in first.plates and second.members(each)):
        before, after = (plate_size(model, plate) or model.plates[plate].size for model in (first, second))
        if before != after:
            yield Change("Plate size", tuple(second.members(plate))[:1], f"{plate} from {before} to {after}")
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
    if change := _parameter_change(first, second, name):
        return change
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


def _parameter_change(first: Model, second: Model, name: str) -> Change | None:
    """Of amounts, a Gaussian or a noisy-MAX that has kept its shape: the number that has moved most."""
    old, new, site = first.variables[name].distribution, second.variables[name].distribution, first.variables.site(name)
    if not isinstance(old, Rows) or not isinstance(new, type(old)) or isinstance(old, Table):
        return None
    if site != second.variables.site(name) or not (gaps := abs(new.rows - old.rows)).any():
        return None
    row, column = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
    titles, given = old.columns(site), old.describe_row(site, row)
    where = ", ".join(filter(None, [titles[column] * (len(titles) > 1), given]))
    text = f"{name}{f' ({where})' * bool(where)} from {old.rows[row, column]:.6g} to {new.rows[row, column]:.6g}"
    more = _more_rows(int(gaps.any(axis=1).sum()))
    return Change("Numbers", (name,), text + more, float(gaps.max()) if isinstance(old, ProbabilityRows) else 0.0)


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
    return Change("Numbers", (name,), text + _more_rows(count), float(gaps[row, state]))


def _more_rows(changed: int) -> str:
    return f", and {counted(changed - 1, 'more row')}" * (changed > 1)


def _is_swappable(first: Model, second: Model, name: str) -> bool:
    old, new = first.variables[name], second.variables[name]
    is_same_site = first.variables.site(name) == second.variables.site(name)
    return is_same_site and replace(old, distribution=new.distribution, notes=new.notes, label=new.label) == new
