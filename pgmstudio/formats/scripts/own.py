"""A script that rebuilds a model with PGM Studio's own calls, to go on from in code."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pgmstudio.formats.losses import left_out
from pgmstudio.formats.scripts.literals import call, literal
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import FileError
from pgmstudio.model.findings import Excluded, Finding, Intervention, Measured, Observed, Weighted
from pgmstudio.model.observations import finding_at
from pgmstudio.model.repetition import instances_of
from pgmstudio.model.series import Series
from pgmstudio.model.variable import Variable

LOST = (
    "the other sequences",
    "cases",
    "groups",
    "the labels of states",
    "the workbench",
    "descriptions",
    "colours",
    "bends",
    "text notes",
)


def write(model: Model) -> tuple[bytes, list[str]]:
    """Nodes first, then arrows, then numbers: lagged arrows may lead both ways."""
    variables = model.variables
    parts = [
        ['"""A model from PGM Studio."""', "", "import pgmstudio as pgm", "from pgmstudio import edits"],
        ["model = pgm.Model()", *_plates(model), *(line for each in variables.values() for line in _node(each))],
        list(_arrows(model)),
        [line for name in variables for line in _numbers(model, name)],
        list(_rest(model)),
    ]
    text = "\n\n".join("\n".join(part) for part in parts if part) + "\n"
    return text.encode(), left_out(model, "The script", lost=LOST)


def _edit(function: str, *arguments: object, **keywords: object) -> str:
    given = {key: literal(value) for key, value in keywords.items() if value is not None}
    return "model = " + call(f"edits.{function}", "model", *map(literal, arguments), **given)


def _plates(model: Model) -> Iterator[str]:
    for name, plate in model.plates.items():
        yield _edit("add_plate", name, plate.size, index=plate.index)
        if plate.label or plate.instances:
            yield _edit("describe_plate", name, label=plate.label or None, instances=plate.instances or None)
    for cells in model.cells:
        yield _edit("set_combinations", cells.plates, cells.coordinates)


def _node(variable: Variable) -> Iterator[str]:
    name, domain, own = variable.name, variable.domain, variable.distribution
    start = _spec(own, Site(name, domain, {})) if isinstance(own, Constant) else f"pgm.gaussian(length={domain.length})"
    yield "model = " + call(
        "model.add",
        repr(name),
        literal(variable.states) if variable.states else f"distribution={start}",
        in_time="True" * variable.in_time,
        plates=literal(sorted(variable.plates)) if variable.plates else "",
    )
    if variable.states and (variable.discrete.values or variable.discrete.intervals):
        yield _edit("set_state_numbers", name, values=variable.discrete.values, intervals=variable.discrete.intervals)
    if variable.label:
        yield _edit(
            "describe_node", name, label=variable.label, label_is_latex=None if variable.label_is_latex else False
        )


def _arrows(model: Model) -> Iterator[str]:
    for name, variable in model.variables.items():
        for link in variable.links:
            yield _edit("add_arrow", link.parent, name, lag=link.lag or None)
        for link in variable.links:
            if (plain := replace(link, index=(), aggregate=None)) != link or link.first_only:
                yield _edit("change_arrow", plain.key, name, link.key, first_only=link.first_only or None)


def _numbers(model: Model, name: str) -> Iterator[str]:
    variable = model.variables[name]
    if variable.role != "random":
        yield _edit("set_role", name, variable.role)
    if variable.role != "decision" and not all(map(variable.distribution_at, variable.forms)):
        yield _edit("remove_table", name)
    for step in () if variable.is_parameter else variable.forms:
        if (own := variable.distribution_at(step)) is not None:
            spec = _spec(own, model.variables.site(name, step=step))
            yield call(
                "model = edits.set_distribution", "model", repr(name), spec, step="" if step is None else str(step)
            )
    if variable.cost is not None:
        yield _edit("set_cost", name, variable.cost)
    if variable.length_formula:
        yield _edit("set_length", name, variable.length_formula)


def _spec(own: Distribution, site: Site) -> str:
    match own:
        case Constant():
            return call("pgm.parameter", *map(literal, (own.value, own.low, own.high)))
        case Formula():
            return call("pgm.formula", repr(own.texts[0]))
        case Family():
            return call("pgm.family", repr(own.family), **dict(zip(own.arguments, map(repr, own.texts), strict=True)))
        case NoisyMax():
            effects = ", ".join(f"{key!r}: {literal(own.rows[span])}" for key, span in own.spans(site).items())
            ranking = literal(own.ranking) if list(own.ranking) != sorted(own.ranking) else ""
            return call("pgm.noisy_max", f"{{{effects}}}", literal(own.rows[-1]), ranking=ranking)
        case Gaussian() | Softmax() | Amounts():
            parts = [_lean(own.coefficients[:, :, 0]), _lean(own.coefficients[:, :, 1:]) if site.inputs else "0"]
            if isinstance(own, Gaussian):
                spread = own.rows[:, -(own.outputs**2) :].reshape(-1, own.outputs, own.outputs)
                return call("pgm.gaussian", *parts[: 1 + bool(site.inputs)], variance=_lean(spread))
            return call(f"pgm.{own.title.lower()}", *parts)
    if not isinstance(own, Table | Weights):
        raise FileError(f"The script has no call for the {own.title.lower()} of {site.name}. Save a project.")
    return call("pgm.field" if isinstance(own, Weights) else "pgm.table", literal(own.rows))


def _lean(numbers: np.typing.NDArray[np.float64]) -> str:
    return literal(numbers.squeeze())


def _rest(model: Model) -> Iterator[str]:
    variables = model.variables
    for scope, weights in variables.potentials.items():
        yield _edit("add_potential", scope, weights.rows)
    yield from (_edit("add_two_headed", *pair) for pair in variables.two_headed)
    yield from (_edit("tie", members) for members in variables.ties.values() if len(members) > 1)
    yield from (_edit("set_mark", name, mark) for name, mark in model.marks.items())
    if variables.in_time:
        yield _edit("set_steps", model.time.steps)
    for name, finding in model.evidence.items():
        yield call("model = edits.set_finding", "model", repr(name), _evidence(model, variables[name], finding))
    if model.looks.positions:
        yield f"model = edits.place(model, {dict(model.looks.positions)!r})"


def _evidence(model: Model, variable: Variable, finding: Finding | None) -> str:
    match finding:
        case None:
            return "None"
        case Observed(state):
            return repr(state)
        case Intervention(state):
            return f"pgm.Intervention({state!r})"
        case Measured(value, forced):
            text = literal(value if len(value) > 1 else value[0])
            return f"pgm.Measured({value!r}, True)" if forced else text
        case Excluded(states):
            return f"pgm.Excluded({literal(states)})"
        case Weighted():
            return f"pgm.{type(finding).__name__}({literal(finding.weights)})"
        case Series():
            count = len(instances_of(model, variable.plates))
            entries = [
                _evidence(model, variable, finding_at(variable, finding, at))
                for at in range(-(-len(finding) // count) * count)
            ]
            if variable.in_time and variable.plates:
                entries = [f"[{', '.join(entries[at : at + count])}]" for at in range(0, len(entries), count)]
            return f"[{', '.join(entries)}]"
    return "pgm.Shaded()"
