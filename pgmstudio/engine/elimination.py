"""Variable elimination as the textbook does it, keeping every factor to be looked at. `infer` does not use it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pgmstudio.engine.factor import Factor
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.workbench import Derived, conditional_title, derive, node_table, subscripted
from pgmstudio.graph import elimination as symbolic
from pgmstudio.graph.elimination import Clique
from pgmstudio.graph.questions import require_no_hidden_causes
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, PGMError, listed
from pgmstudio.model.findings import as_evidence, is_forced, state_weights, without_shading
from pgmstudio.model.variables import Scope


@dataclass(frozen=True)
class Step:
    variable: str | None
    """None for the last step, which multiplies what is left and normalises it."""
    inputs: list[str]
    output: str
    scope: list[str]
    fill: list[tuple[str, str]]
    entries: int
    """In the product."""
    operations: int
    """Multiplications and additions."""
    result: Derived | None = None
    """Its one input is the product."""


@dataclass(frozen=True)
class Elimination:
    steps: list[Step]
    remark: str = ""
    """Why some steps have no numbers."""

    @property
    def order(self) -> list[str]:
        return [step.variable for step in self.steps if step.variable is not None]

    @property
    def operations(self) -> int:
        return sum(step.operations for step in self.steps)

    @property
    def largest(self) -> int:
        return max(step.entries for step in self.steps)

    @property
    def answer(self) -> Factor | None:
        return None if self.steps[-1].result is None else self.steps[-1].result.factor


def eliminate(
    model: Model, targets: Iterable[str], evidence: Findings | None = None, order: Sequence[str] = ()
) -> Elimination:
    """Sum out every other unobserved variable: those in `order` first, then the rest by weighted min-fill.

    The scopes, the fill-in and the cost need no numbers.
    """
    potentials, families = _scopes(model, "Elimination")
    variables, kept = model.variables, model.variables.checked(targets)
    if fixed := [name for name in (*kept, *variables.checked(order)) if variables[name].is_parameter]:
        raise InvalidQuery(f"{fixed[0]} is a fixed parameter, which has no distribution to ask for or to sum over.")
    findings = without_shading(model.evidence if evidence is None else as_evidence(variables, evidence))
    weights = {name: state_weights(variables[name], finding) for name, finding in findings.items()}
    seen = {
        n: variables[n].states[int(np.argmax(w))]
        for n, w in weights.items()
        if np.count_nonzero(w) == 1 and n not in kept
    }
    tables = [name for name in families if variables[name].is_in_field or not is_forced(findings.get(name))]
    soft = [name for name in findings if name not in seen]
    scopes = [[v for v in scope if v not in seen] for scope in (*map(families.__getitem__, tables), *potentials)]
    scopes += [[name] for name in soft]
    shown = {name: f"{name} = {seen[name]}" if name in seen else name for name in variables}
    names = [conditional_title([shown[name]], [shown[p] for p in families[name][:-1]]) for name in tables]
    names = [
        f"ψ{title[1:]}" if variables[name].is_in_field else title for name, title in zip(tables, names, strict=True)
    ]
    names += [f"ψ({', '.join(map(shown.__getitem__, scope))})" for scope in potentials]
    names += [f"λ({name})" for name in soft]
    sizes, first = {name: len(variable.states) for name, variable in variables.items()}, variables.checked(order)
    if wrong := [name for name in first if name in seen or name in kept]:
        raise InvalidQuery(f"{listed(wrong)} cannot be eliminated, being observed or asked for.")
    begun = symbolic.steps(scopes, first)
    used = {number for step in begun for number in step.factors}
    left = [scope for number, scope in enumerate(scopes + [step.scope for step in begun]) if number not in used]
    plan = symbolic.steps(scopes, [*first, *symbolic.min_fill_order(left, sizes, kept)])
    used = {number for step in plan for number in step.factors}
    groups = [*(step.factors for step in plan), [n for n in range(len(scopes) + len(plan)) if n not in used]]

    steps = []
    for number, (step, group) in enumerate(zip([*plan, None], groups, strict=True), start=1):
        scope = kept if step is None else step.scope
        size = math.prod(sizes[name] for name in scope)
        entries = size * (1 if step is None else sizes[step.variable])
        names.append(
            f"{subscripted('τ', number)}({', '.join(scope)})"
            if step
            else conditional_title(kept, ["evidence"] * bool(findings))
        )
        operations = entries * max(0, len(group) - 1) + entries - (size if step else 1)
        steps.append(
            Step(
                step and step.variable,
                [names[n] for n in group],
                names[-1],
                scope,
                step.fill if step else [],
                entries,
                operations,
            )
        )
    try:
        _compute(steps, groups, _initial_factors(model, findings, tables, soft, seen, names))
    except PGMError as error:
        return Elimination(steps, str(error))
    except FloatingPointError:
        return Elimination(steps, "From here on the numbers are too small for plain floats. The bars are not affected.")
    return Elimination(steps)


def _initial_factors(
    model: Model, findings: Findings, tables: list[str], soft: list[str], seen: dict[str, str], names: list[str]
) -> list[Derived]:
    query, variables = Query(model, findings, None, None), model.variables
    if culprit := next(iter(query.compiled.missing), None):
        raise query.waiting.error("The factors", culprit)
    whole = [node_table(model, node, name).factor for node, name in zip(tables, names, strict=False)]
    whole += [
        Factor({v: variables[v].states for v in scope}, each.rows.ravel())
        for scope, each in variables.potentials.items()
    ]
    factors = [
        Derived(name, f.reduce({v: seen[v] for v in f.variables if v in seen}))
        for name, f in zip(names, whole, strict=False)
    ]
    weights = query.fitted
    return factors + [Derived(f"λ({n})", Factor({n: model.variables[n].states}, weights[n])) for n in soft]


def _compute(steps: list[Step], groups: list[list[int]], factors: list[Derived]) -> None:
    """Fills in the steps' results, as far as they can be had."""
    total = 0
    for position, (step, group) in enumerate(zip(steps, groups, strict=True)):
        limits.require(total := total + step.entries, limits.TABLE_ENTRIES, "The steps so far", "entries")
        with np.errstate(under="raise"):
            product = derive("The product", "multiply", tuple(factors[number] for number in group))
        if step.variable is None:
            states = {name: product.factor.states[name] for name in step.scope}
            product = replace(product, factor=Factor(states, product.factor.broadcast(states)))
        factors.append(derive(step.output, "marginalise" if step.variable else "normalise", (product,), step.variable))
        steps[position] = replace(step, result=factors[-1])


def junction_tree(model: Model) -> list[Clique]:
    """The cliques of the moral graph as triangulated by weighted min-fill, each with its parent and separator."""
    potentials, families = _scopes(model, "The junction tree")
    scopes = [*families.values(), *potentials]
    sizes = {name: len(variable.states) for name, variable in model.variables.items()}
    return symbolic.junction_tree(symbolic.steps(scopes, symbolic.min_fill_order(scopes, sizes)))


def _scopes(model: Model, subject: str) -> tuple[list[Scope], dict[str, Scope]]:
    """Of the potentials, and of each random node's own factor."""
    require_no_hidden_causes(model, subject)
    variables = model.variables
    if continuous := variables.keys() - variables.states.keys() - set(variables.parameters):
        raise InvalidQuery(f"{subject} needs discrete nodes, and {min(continuous)} is continuous.")
    families = {name: (*(p for p in variables[name].parents if variables[p].states), name) for name in variables.states}
    return list(variables.potentials), families
