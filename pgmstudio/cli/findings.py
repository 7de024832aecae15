"""Findings as the command line spells them."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from pgmstudio.cli import common
from pgmstudio.engine.unrolled import repeats
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidModel, InvalidQuery, unknown_node
from pgmstudio.model.findings import Excluded, Finding, FixedProbability, Likelihood, as_finding, with_force
from pgmstudio.model.numbers import parse_number, parse_real
from pgmstudio.model.observations import with_findings
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import find_instance, node_of
from pgmstudio.model.variable import Variable


def add_findings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("evidence", "Any of these replaces the evidence that is saved in the project.")
    for flags, value, text in (
        (("-e", "--evidence"), "NAME=STATE", "observe a state or a value: x=1.5, Rain[2]=yes or Rain=yes,,no"),
        (("-x", "--exclude"), "NAME=STATE", "exclude a state"),
        (("--likelihood",), "NAME=W1,W2", "a likelihood, with a number for each state"),
        (("--fix",), "NAME=P1,P2", "fix a node's probabilities"),
        (("--do",), "NAME=STATE", "intervene"),
    ):
        group.add_argument(*flags, metavar=value, action="extend", nargs=1, default=[], help=text)
    group.add_argument("--no-evidence", action="store_true", help="ignore the saved evidence")


def add_question(parser: ArgumentParser) -> None:
    """The options of every analysis of a model under some findings."""
    common.add_steps(parser)
    common.add_memory(parser)
    common.add_json(parser)
    add_findings(parser)


def question_of(model: Model, options: Namespace) -> tuple[Model, dict[str, Finding] | None]:
    """The model and the evidence to pass on. One with time or plates holds its own."""
    return (posed_by(model, options), None) if repeats(model, options.steps) else (model, findings_of(model, options))


def findings_of(model: Model, options: Namespace) -> dict[str, Finding]:
    """On a model without time or plates."""
    findings = _given(model, options, "exclude", "evidence", "likelihood", "fix", "do")
    return findings if findings or options.no_evidence else dict(model.evidence)


def posed_by(model: Model, options: Namespace, adds: bool = False) -> Model:
    """A model with time or plates, with the findings in place of its own; or, if it `adds`, on top of them."""
    evidence, do = _given(model, options, "exclude", "evidence", "likelihood", "fix"), _given(model, options, "do")
    if adds:
        model = with_findings(model, evidence, model.variables)
    replaces = not adds and (evidence or do or options.no_evidence)
    return posed(model, evidence if replaces else None, do, options.steps)


def _given(model: Model, options: Namespace, *kinds: str) -> dict[str, Any]:
    findings: dict[str, Any] = {}
    for option in kinds:
        for word in getattr(options, option):
            name, value = _split(model, word)
            earlier, variable = findings.get(name), model.variables[node_of(model.variables, name)]
            if option == "exclude":
                findings[name] = Excluded(*getattr(earlier, "states", ()), value)
            elif option not in ("evidence", "do"):
                kind = Likelihood if option == "likelihood" else FixedProbability
                findings[name] = kind([*map(parse_number, value.split(","))])
            elif variable.repeats and name == variable.name:
                findings[name] = _observations(variable, value)
            else:
                findings[name] = with_force(_observation(variable, value), option == "do")
            if option != "exclude" and earlier not in (None, findings[name]):
                raise InvalidQuery(f"There are two findings on {name}.")
    return findings


def _observation(variable: Variable, text: str) -> Finding:
    """A number that is no state's name may lie in a state's interval."""
    if variable.states and text not in variable.states:
        with suppress(InvalidModel):
            text = variable.discrete.state_of(parse_real(text)) or text
    return as_finding(replace(variable, distribution=None) if variable.repeats else variable, text)  # inputs too


def _observations(variable: Variable, text: str) -> list[Any]:
    """Commas part the values, and an empty one is a gap. Semicolons part vectors, or the rows of two axes."""
    entry = cache(lambda word: _observation(variable, word) if word else None)
    if variable.in_time + len(variable.plates) == 2 and variable.domain.length < 2:
        return [[entry(word.strip()) for word in row.split(",")] if row else [] for row in text.split(";")]
    separator = ";" if ";" in text or variable.domain.length > 1 else ","
    return [entry(text)] if text in variable.states else [entry(word.strip()) for word in text.split(separator)]


def _split(model: Model, word: str) -> tuple[str, str]:
    """A name or a state may itself hold an equals sign."""
    variables = model.variables
    cuts = [(word[:at], word[at + 1 :]) for at, character in enumerate(word) if character == "="]
    if not cuts:
        raise InvalidQuery(f"“{word}” is not of the form NAME=VALUE.")
    tidied = ((a.strip(), b.strip()) for a, b in cuts)
    known = [cut for cut in (*cuts, *tidied) if cut[0] in variables or find_instance(variables, cut[0])]
    if not known:
        raise unknown_node(cuts[0][0], variables)
    return next((cut for cut in known if cut[1] in variables[node_of(variables, cut[0])].states), known[0])
