"""Reading the Bayesian Interchange Format, as bnlearn, JavaBayes, pgmpy and pyAgrum write it."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NoReturn

import numpy as np

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete
from pgmstudio.model.edits import place
from pgmstudio.model.errors import CycleError, FileError, InvalidModel, UnknownName, listed, suggestion
from pgmstudio.model.looks import Point
from pgmstudio.model.variable import Link, Variable
from pgmstudio.model.variables import Variables

_QUOTED = r'"[^"\n]*"'
_STRING_OR_COMMENT = re.compile(rf"{_QUOTED}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_KEYWORD = re.compile(r"[\s;]*(\w+|\S|\Z)")
_BLOCK_NAME = re.compile(rf'((?:{_QUOTED}|[^{{}}";])*+)\{{')
_TYPE = re.compile(rf'\s*(\w+)\s*(?:\[[^\]\n]*\]\s*)?\{{((?:{_QUOTED}|[^{{}}";])*+)\}}')
_LIST = rf'((?:[^()"{{}};]++|{_QUOTED}|\([^()"{{}};]*\))*+)'
_FAMILY = re.compile(rf"\s*\({_LIST}\)\s*\{{")
_BEFORE_BAR = re.compile(rf'^(?:{_QUOTED}|[^"|])*')
_ROW = re.compile(rf"[\s;]*\({_LIST}\)([^;{{}}()]*+)(?:;|(?=\}}))")
_NUMBERS = re.compile(r"([^;{}()]*+)(?:;|(?=\}))")
# A property runs to its semicolon, or to where the next statement plainly starts: some files leave it out.
_PROPERTY = re.compile(rf"((?:{_QUOTED}|[^;\n]|\n(?!\s*(?:property\b|type\b|\}})))*+);?")
_POSITION = re.compile(r"position\s*=\s*\(\s*([-+]?\d+\.?\d*)\s*,\s*([-+]?\d+\.?\d*)\s*\)")
_TEXT_PROPERTY = re.compile(r"(label|notes)\s*=\s*(.*)", re.S)


@dataclass
class _Probabilities:
    """A probability block as written. Each part comes with its offset in the text."""

    at: int
    parents: list[str]
    rows: list[tuple[str, str, int]] = field(default_factory=list)
    lists: dict[str, tuple[str, int]] = field(default_factory=dict)
    properties: list[str] = field(default_factory=list)


def read(text: str) -> tuple[Model, list[str]]:
    """The model, and a sentence for each thing in the file that it lacks."""
    return _Reader(text).read()


class _Reader:
    def __init__(self, text: str) -> None:
        has_comments = "//" in text or "/*" in text
        self.text = _STRING_OR_COMMENT.sub(_drop_comment, text) if has_comments else text
        self.at = 0
        self.title = ""
        self.properties: list[str] = []
        self.variables: dict[str, Variable] = {}
        self.positions: dict[str, Point] = {}
        self.blocks: dict[str, _Probabilities] = {}
        self.losses: list[str] = []

    def read(self) -> tuple[Model, list[str]]:
        try:
            self._statements()
            model = self._assemble()
        except CycleError as error:
            self._fail(str(error), self.blocks[error.nodes[0]].at)
        except (InvalidModel, UnknownName) as error:
            self._fail(str(error))
        notes, properties = _take_texts(self.properties)
        model = replace(
            model,
            title="" if self.title.lower() == "unknown" else self.title,
            notes=notes.get("notes", ""),
            properties=properties,
        )
        return place(model, self.positions), self.losses

    def _fail(self, cause: str, at: int | None = None) -> NoReturn:
        line = self.text.count("\n", 0, self.at if at is None else at) + 1
        raise FileError(f"line {line}: {cause}") from None

    def _expect(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        match = pattern.match(self.text, self.at)
        if match is None:
            self._unexpected(wanted)
        self.at = match.end()
        return match

    def _unexpected(self, wanted: str) -> NoReturn:
        rest = self.text[self.at :]
        if "}" not in rest:
            self._fail(f"The file ends where {wanted} should be. It seems to be cut short.", len(self.text.rstrip()))
        found = rest.lstrip()
        self._fail(f"Expected {wanted}, but found “{found[:200].splitlines()[0][:40]}”.", len(self.text) - len(found))

    def _keyword(self, *allowed: str) -> str:
        match = _KEYWORD.match(self.text, self.at)
        assert match is not None
        if (keyword := match[1].lower()) not in allowed:
            self.at = match.start(1)
            self._unexpected(" or ".join(f"“{word}”" for word in allowed if word))
        self.at = match.end()
        return keyword

    def _property(self) -> str:
        return self._expect(_PROPERTY, "a property")[1].strip()

    def _statements(self) -> None:
        in_network = False  # some writers close the network's braces at the very end
        while keyword := self._keyword(
            "variable", "probability", *(("property", "}") if in_network else ("network", ""))
        ):
            if keyword == "network":
                self.title, in_network = _unquote(self._expect(_BLOCK_NAME, "a name and “{”")[1]), True
            elif keyword == "}":
                in_network = False
            elif keyword == "property":
                self.properties.append(self._property())
            elif keyword == "variable":
                self._variable()
            else:
                self._probability()

    def _variable(self) -> None:
        name = _unquote(self._expect(_BLOCK_NAME, "a variable's name and “{”")[1])
        if name in self.variables:
            self._fail(f"The variable “{name}” is declared twice.")
        states, properties = [], []
        while (keyword := self._keyword("type", "property", "}")) != "}":
            if keyword == "type":
                kind, names = self._expect(_TYPE, "“discrete [n] { states }”").groups()
                if kind.lower() != "discrete":
                    self._fail(f"{name} is of type “{kind}”, but BIF has only discrete variables.")
                states = _names(names)
            elif position := _POSITION.fullmatch(_unquote(text := self._property())):
                self.positions[name] = float(position[1]), float(position[2])
            else:
                properties.append(text)
        texts, others = _take_texts(properties)
        label, notes = texts.get("label", ""), texts.get("notes", "")
        self.variables[name] = Variable(
            name, Discrete(tuple(states)), label=label, label_is_latex=not label, notes=notes, properties=others
        )

    def _probability(self) -> None:
        family = self._expect(_FAMILY, "“( child | parents ) {”")[1]
        child = _BEFORE_BAR.findall(family)[0]
        names = [*self._variable_names(child), *self._variable_names(family[len(child) + 1 :])]
        if not names:
            self._fail("This probability block names no variable.")
        if names[0] in self.blocks:
            self._fail(f"There are two probability blocks for {names[0]}.")
        block = self.blocks[names[0]] = _Probabilities(self.at, names[1:])
        while True:
            while row := _ROW.match(self.text, self.at):
                self.at = row.end()
                block.rows.append((row[1], row[2], row.start(1)))
            keyword = self._keyword("table", "default", "property", "}", "(")
            if keyword == "}":
                return
            if keyword == "(":
                self.at -= 1
                self._unexpected("a row such as “(yes, no) 0.1, 0.9;”")
            if keyword == "property":
                block.properties.append(self._property())
            elif keyword in block.lists:
                self._fail(f"The block of {names[0]} has two “{keyword}” lines.")
            else:
                numbers = self._expect(_NUMBERS, "numbers and “;”")
                block.lists[keyword] = numbers[1], numbers.start()

    def _variable_names(self, text: str) -> list[str]:
        return [text.strip()] if text.strip() in self.variables else _names(text)

    def _assemble(self) -> Model:
        if not self.variables:
            self._fail("The file declares no variable.", 0)
        entries = 0
        for name, block in self.blocks.items():
            for member in (name, *block.parents):
                if member not in self.variables:
                    self._fail(f"“{member}” is not declared.{suggestion(member, self.variables)}", block.at)
            if block.rows or block.lists:
                size = math.prod(len(self.variables[member].states) for member in (name, *block.parents))
                limits.require_table(name, size)
                entries += size
        limits.require_model(len(self.variables), entries)
        if bare := [name for name in self.variables if name not in self.blocks]:
            cause = f"The file ends without a probability block for {listed(bare, 4)}. It may be cut short."
            self._fail(cause, len(self.text.rstrip()))
        variables = dict(self.variables)
        for name, block in self.blocks.items():
            self.at = block.at
            linked = replace(variables[name], links=tuple(map(Link, block.parents)))
            variables[name] = replace(linked, distribution=self._table(linked, block))
        return Model.of(variables.values())

    def _table(self, variable: Variable, block: _Probabilities) -> Table | None:
        if not block.rows and not block.lists:
            return None
        name, width = variable.name, len(variable.states)
        parents = [self.variables[parent] for parent in block.parents]
        height = math.prod(len(parent.states) for parent in parents)
        rows = np.full((height, width), np.nan)
        if "default" in block.lists:
            rows[:] = self._numbers([block.lists["default"]], width, f"The default row of {name}")
        if "table" in block.lists:
            flat = self._numbers([block.lists["table"]], height * width, f"The table of {name}")
            rows[:] = flat.reshape(width, height).T  # the child changes slowest
        if block.rows:
            numbers = self._numbers([row[1:] for row in block.rows], width, f"This row of {name}")
            rows[self._row_numbers(name, parents, block)] = numbers
        if len(missing := np.flatnonzero(np.isnan(rows[:, 0]))) == 0:
            return Table.imported(rows)
        if any(text.split() == ["function", "max"] for text in block.properties):
            self.losses.append(f"{name} is a noisy-MAX whose rows may or may not include the leak, so it has no table.")
            return None
        first = Variables(self.variables | {name: variable}).site(name).describe_row(int(missing[0]))
        self._fail(f"{name} lacks {len(missing):,} of its {height:,} rows, such as the one for {first}.", block.at)

    def _row_numbers(self, name: str, parents: list[Variable], block: _Probabilities) -> list[int]:
        """Rows are keyed by the names of states, in any order."""
        usual: dict[str, int] = {}
        if len(block.rows) == math.prod(len(parent.states) for parent in parents) and not any(
            "," in state or '"' in state for parent in parents for state in parent.states
        ):
            usual = {", ".join(key): row for row, key in enumerate(product(*(p.states for p in parents)))}
        found: dict[int, None] = {}
        for key, _, at in block.rows:
            if (row := usual.get(key)) is None:
                self.at, row = at, 0
                whole = len(parents) == 1 and key.strip() in parents[0].discrete.positions
                states = [key.strip()] if whole else _names(key)
                if len(states) != len(parents):
                    self._fail(f"{name} has {len(parents)} parents, but this row names {len(states)} states.")
                for parent, state in zip(parents, states, strict=True):
                    row = row * len(parent.states) + parent.position(state)
            if row in found:
                self._fail(f"The row ({key.strip()}) of {name} is given twice.", at)
            found[row] = None
        return list(found)

    def _numbers(self, lists: list[tuple[str, int]], count: int, subject: str) -> Floats:
        """A row of `count` probabilities for each list."""
        words = [text.replace(",", " ").split() for text, _ in lists]
        try:
            numbers = np.array(words, dtype=np.float64)
            if numbers.shape[1] == count and numbers.min() >= 0 and numbers.max() <= 1e300:
                return numbers
        except ValueError:
            pass
        for row, (_, at) in zip(words, lists, strict=True):
            for word in row:
                try:
                    if not 0 <= float(word) <= 1e300:
                        raise ValueError
                except ValueError:
                    self._fail(f"{subject} has “{word[:40]}”, which is not a probability.", at)
            if len(row) != count:
                self._fail(f"{subject} needs {count:,} numbers, but has {len(row):,}.", at)
        self._fail(f"{subject} cannot be read.")


def _drop_comment(match: re.Match[str]) -> str:
    """Line breaks stay, so that messages name the right line."""
    return match[0] if match[0][0] == '"' else " " + "\n" * match[0].count("\n")


def _unquote(text: str) -> str:
    text = text.strip()
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _names(text: str) -> list[str]:
    """Split on commas where there are any, since a bare name may then hold spaces."""
    has_commas = "," in re.sub(_QUOTED, "", text)
    bare = r'[^,"]+' if has_commas else r'[^\s"]+'
    return [_unquote(word) for word in re.findall(f"{_QUOTED}|{bare}", text) if word.strip()]


def _take_texts(properties: list[str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The label and the notes, and the remaining properties."""
    texts, others = {}, []
    for text in properties:
        if match := _TEXT_PROPERTY.fullmatch(_unquote(text)):
            texts[match[1]] = _unquote(match[2])
        else:
            others.append(text)
    return texts, tuple(others)
