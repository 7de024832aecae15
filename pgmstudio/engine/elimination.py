"""Variable elimination as the textbook does it, keeping every factor to be looked at. `infer` does not use it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pgmstudio.engine.factor import Factor
from pgmstudio.engine.inference import Findings, evidence_weights
from pgmstudio.engine.posterior import missing_numbers
from pgmstudio.engine.workbench import Derived, conditional_title, derive, node_table, subscripted
from pgmstudio.graph import elimination as symbolic
from pgmstudio.graph.elimination import Clique
from pgmstudio.graph.questions import require_no_hidden_causes
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, PGMError, listed
from pgmstudio.model.findings import Intervention, as_evidence, state_weights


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
    require_no_hidden_causes(model, "Elimination")
    variables, kept = model.variables, model.variables.checked(targets)
    findings = dict(model.evidence) if evidence is None else as_evidence(variables, evidence)
    weights = {name: state_weights(variables[name], finding) for name, finding in findings.items()}
    seen = {
        n: variables[n].states[int(np.argmax(w))]
        for n, w in weights.items()
        if np.count_nonzero(w) == 1 and n not in kept
    }
    tables = [name for name in variables if not isinstance(findings.get(name), Intervention)]
    soft = [name for name in findings if name not in seen]
    scopes = [[v for v in (*variables[name].parents, name) if v not in seen] for name in tables] + [
        [name] for name in soft
    ]
    shown = {name: f"{name} = {seen[name]}" if name in seen else name for name in variables}
    names = [conditional_title([shown[name]], [shown[p] for p in variables[name].parents]) for name in tables]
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
    factors = []
    for node, name in zip(tables, names, strict=False):
        if not model.variables[node].has_numbers:
            raise missing_numbers(model.variables, "The factors", node)
        table = node_table(model, node, name).factor
        factors.append(Derived(name, table.reduce({v: seen[v] for v in table.variables if v in seen})))
    weights = evidence_weights(model, findings)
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
    require_no_hidden_causes(model, "The junction tree")
    scopes = [(*variable.parents, name) for name, variable in model.variables.items()]
    sizes = {name: len(variable.states) for name, variable in model.variables.items()}
    return symbolic.junction_tree(symbolic.steps(scopes, symbolic.min_fill_order(scopes, sizes)))
