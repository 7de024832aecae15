"""Projects as JSON. Floats survive exactly, and each row of a table has a line of its own."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from pgmstudio.formats import project_schema as schema
from pgmstudio.model import findings
from pgmstudio.model.core import Model
from pgmstudio.model.edits import bend_arrow
from pgmstudio.model.errors import FileError, InvalidModel, InvalidQuery, UnknownName
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Looks, Note
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Discrete, Link, Variable


def read(text: str) -> tuple[Model, list[str]]:
    try:
        header = msgspec.json.decode(text, type=schema.Header)
        if header.format != "pgmstudio":
            raise FileError('This JSON is not a PGM Studio project: it lacks "format": "pgmstudio".')
        if header.version > schema.VERSION:
            raise FileError(
                f"This project has format version {header.version}, and this PGM Studio reads up to "
                f"version {schema.VERSION}. Update PGM Studio to open it."
            )
        return _model(msgspec.json.decode(text, type=schema.Project)), []
    except msgspec.ValidationError as error:
        raise FileError(_invalid_field(text, str(error))) from None
    except msgspec.DecodeError as error:
        raise FileError(_malformed(text, str(error))) from None
    except RecursionError:
        raise FileError("The JSON is nested far more deeply than any project.") from None
    except (InvalidModel, InvalidQuery, UnknownName) as error:
        raise FileError(str(error)) from None


def write(model: Model) -> tuple[bytes, list[str]]:
    looks = model.looks
    project = schema.Project(
        format="pgmstudio",
        version=1,
        title=model.title,
        notes=model.notes,
        properties=list(model.properties),
        variables=[_variable_record(variable) for variable in model.variables.values()],
        evidence={name: _finding_record(finding) for name, finding in model.evidence.items()},
        looks=schema.Looks(
            looks.view,
            looks.spread,
            dict(looks.positions),
            dict(looks.colors),
            [schema.Bend(*arrow, bend) for arrow, bend in looks.bends.items()],
            [schema.Note(key, note.text, note.position, note.color) for key, note in looks.notes.items()],
        ),
    )
    return b"".join([*_lines(msgspec.to_builtins(project, builtin_types=(memoryview,)), b"\n"), b"\n"]), []


def _malformed(text: str, message: str) -> str:
    if "truncated" in message:
        return f"line {text.rstrip().count(chr(10)) + 1}: The file ends too soon. It seems to be cut short."
    try:
        json.loads(text)  # only for its message, which has the line and the column
    except json.JSONDecodeError as error:
        return f"line {error.lineno}, column {error.colno}: This is not valid JSON ({error.msg})."
    except (ValueError, RecursionError):
        pass
    return f"{message}."


def _invalid_field(text: str, message: str) -> str:
    """Name the node, since nobody counts variables."""
    if position := re.search(r"\$\.variables\[(\d+)\]", message):
        raw = msgspec.json.decode(text, type=dict[str, msgspec.Raw])["variables"]
        record = bytes(msgspec.json.decode(raw, type=list[msgspec.Raw])[int(position[1])]).decode()
        if name := re.search(r'"name"\s*:\s*"((?:[^"\\]|\\.)*)"', record):
            return f"In the node {name[1]}: {message}."
    return f"{message}."


def _model(project: schema.Project) -> Model:
    model = Model.of(map(_variable, project.variables))
    variables, looks = model.variables, project.looks
    notes = FrozenMap({note.id: Note(note.text, note.position, note.color) for note in looks.notes})
    if len(notes) < len(looks.notes):
        raise InvalidModel("Two notes have the same id.")
    for name in (*looks.positions, *looks.colors):
        if name not in variables:
            raise InvalidModel(f"The looks mention “{name}”, which is not a node.")
    evidence = findings.as_evidence(variables, {name: _finding(f) for name, f in project.evidence.items()})
    model = replace(
        model,
        title=project.title,
        notes=project.notes,
        properties=tuple(project.properties),
        evidence=FrozenMap(evidence),
        looks=Looks(looks.view, looks.spread, FrozenMap(looks.positions), FrozenMap(looks.colors), notes=notes),
    )
    for bend in looks.bends:
        model = bend_arrow(model, (bend.parent, bend.child), bend.bend)
    return model


def _variable(record: schema.Variable) -> Variable:
    table = None
    if (stored := record.distribution) is not None:
        if not stored.rows or set(map(len, stored.rows)) != {len(record.states)}:
            raise InvalidModel(f"Each row in the table of {record.name} needs {len(record.states)} numbers.")
        invented = np.full(len(stored.rows), stored.invented is True)
        if isinstance(stored.invented, list):
            if max(stored.invented, default=0) >= len(invented):
                raise InvalidModel(f"The table of {record.name} marks a row that it does not have.")
            invented[stored.invented] = True
        table = Table(stored.rows, invented)
    return Variable(
        record.name,
        Discrete(tuple(record.states)),
        tuple(map(Link, record.parents)),
        table,
        record.label,
        record.label_is_latex,
        record.notes,
        tuple(record.properties),
    )


def _variable_record(variable: Variable) -> schema.Variable:
    stored = None
    if (table := variable.distribution) is not None:
        some = 0 < table.invented_count < len(table.rows)
        invented = np.flatnonzero(table.invented).tolist() if some else table.invented_count > 0
        # A view passes through msgspec untouched, so a large table is not turned into lists all at once.
        stored = schema.Table(memoryview(table.rows), invented)  # type: ignore[arg-type]
    return schema.Variable(
        variable.name,
        list(variable.states),
        list(variable.parents),
        variable.label,
        variable.label_is_latex,
        variable.notes,
        list(variable.properties),
        stored,
    )


def _finding(record: schema.Finding) -> findings.Finding:
    match record:
        case schema.Observed(state):
            return findings.Observed(state)
        case schema.Intervention(state):
            return findings.Intervention(state)
        case schema.Excluded(states):
            return findings.Excluded(*states)
        case schema.Likelihood(weights):
            return findings.Likelihood(weights)
    return findings.FixedProbability(record.probabilities)


def _finding_record(finding: findings.Finding) -> schema.Finding:
    match finding:
        case findings.Observed(state):
            return schema.Observed(state)
        case findings.Intervention(state):
            return schema.Intervention(state)
        case findings.Excluded(states):
            return schema.Excluded(list(states))
        case findings.Likelihood(weights):
            return schema.Likelihood(list(weights))
    return schema.Fixed(list(finding.weights))


def _lines(value: Any, newline: bytes) -> Iterator[bytes]:
    """Indented JSON in which a list of numbers or names stays on one line."""
    inner = newline + b"  "
    if isinstance(value, memoryview):
        rows, chunk = np.asarray(value), 2000
        for start in range(0, len(rows), chunk):
            text = msgspec.json.encode(rows[start : start + chunk].tolist())[1:-1].replace(b",", b", ")
            yield (b"," if start else b"[") + inner + text.replace(b"], ", b"]," + inner)
        yield newline + b"]"
    elif isinstance(value, dict) and value:
        for position, (key, item) in enumerate(value.items()):
            yield (b"," if position else b"{") + inner + msgspec.json.encode(key) + b": "
            yield from _lines(item, inner)
        yield newline + b"}"
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for position, item in enumerate(value):
            yield (b"," if position else b"[") + inner
            yield from _lines(item, inner)
        yield newline + b"]"
    else:
        yield msgspec.json.format(msgspec.json.encode(value), indent=0)
