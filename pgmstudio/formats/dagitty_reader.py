"""Reading DAGitty's text, in its present form (`dag { A -> B }`) and its legacy one (two blocks of lines)."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from typing import NoReturn
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pgmstudio.model import limits
from pgmstudio.model.core import Mark, Model
from pgmstudio.model.edits.looks import LARGEST_BEND, place, with_looks
from pgmstudio.model.errors import CycleError, FileError, InvalidModel, listed
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import TWO_HEADED_BEND, Arrow, Point, TwoHeaded
from pgmstudio.model.variable import Link, Variable

PIXELS_PER_UNIT = 100
DEEPEST = 50

_HEADER = r"(?:^|['\"(])[ \t]*(?:strict\s+)?(dag|pdag|mag|pag|digraph|graph)\b[ \t]*(?:[\w.]+|\"[^\"\n]*\")?\s*\{"
_LEGACY_NODE = r"(\S+)[ \t]+([01EOAUS]+)(?:[ \t]+@(\S+))?[ \t]*"
_LEGACY = rf"\A\s*{_LEGACY_NODE}\n(?:{_LEGACY_NODE}\n)*+\s*?(?:\n|\Z)"
SIGNATURE = rf"(?im){_HEADER}|(?-i:{_LEGACY})|\A[^\n<>]*(?:->|<-)"

_TOKEN = re.compile(r'[\s;]*(?:("(?:\\"|[^"\n])*+")|(<->|<-@|@->|@-@|@--|--@|->|<-|--)|(-?[\w.]+(?:-[\w.]+)*)|(\S)|\Z)')
_FLAGS: dict[Mark, str] = {
    "exposure": "exposure e source",
    "outcome": "outcome o target",
    "adjusted": "adjusted a selected s",
    "unmeasured": "latent l u unobserved",
}
_MARKS = {flag: mark for mark, flags in _FLAGS.items() for flag in flags.split()}


@dataclass
class _Graph:
    """As written. Each arrow comes with its line and perhaps its control point."""

    nodes: dict[str, Point | None] = field(default_factory=dict)
    marks: dict[str, Mark] = field(default_factory=dict)
    arrows: dict[Arrow, tuple[int, Point | None]] = field(default_factory=dict)
    ignored: dict[str, None] = field(default_factory=dict)
    losses: list[str] = field(default_factory=list)

    def mark(self, node: str, flag: str) -> None:
        if self.marks.setdefault(node, _MARKS[flag]) != _MARKS[flag]:
            self.losses.append(f"{node} is marked {self.marks[node]}, and so not {_MARKS[flag]} as well.")
        elif flag in ("selected", "s"):
            self.losses.append(f"{node} is a selection node, and is marked adjusted: both are conditioned on.")


def read(text: str) -> tuple[Model, list[str]]:
    graph = _legacy(text) if re.match(_LEGACY, text + "\n") else _Parser(text).graph
    if not graph.nodes:
        raise FileError("The diagram has no nodes.")
    ignored = [f"These attributes are left out: {listed(list(graph.ignored))}."] if graph.ignored else []
    try:
        return _model(graph), graph.losses + ignored
    except CycleError as error:
        cycle = [*error.nodes, error.nodes[0]]
        raise FileError(f"line {max(graph.arrows[arrow][0] for arrow in pairwise(cycle))}: {error}") from None
    except InvalidModel as error:
        raise FileError(str(error)) from None


def _point(text: str, line: int) -> Point:
    try:
        x, y = map(float, text.split(","))
        if not abs(x) + abs(y) < 1e12:
            raise ValueError
    except ValueError:
        raise FileError(f"line {line}: “{text[:40]}” is not a position of the form x,y.") from None
    return x, y


def _legacy(text: str) -> _Graph:
    graph, lines = _Graph(), iter(enumerate(text.split("\n"), start=1))
    for number, line in lines:
        if node := re.fullmatch(_LEGACY_NODE, line.strip()):
            name = unquote(node[1])
            graph.nodes[name] = _point(node[3], number) if node[3] else None
            for flag in node[2].strip("01").lower():
                graph.mark(name, flag)
        elif graph.nodes:
            break
    rows, names = [(number, line.split()) for number, line in lines if line.strip()], list(graph.nodes)
    if len(rows) == len(names) and all(len(row) == len(names) and set(row) <= {"0", "1"} for _, row in rows):
        for parent, (number, row) in zip(names, rows, strict=True):  # an adjacency matrix
            graph.arrows.update(
                {(parent, child): (number, None) for child, cell in zip(names, row, strict=True) if cell == "1"}
            )
        return graph
    for number, (first, *words) in rows:
        if unknown := [w for w in (first, *words) if unquote(w) not in graph.nodes and (w is first or w[0] != "@")]:
            raise FileError(f"line {number}: “{unquote(unknown[0])}” is not among the nodes listed above.")
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if word[0] != "@":
                control = _point(following[1:], number) if following.startswith("@") else None
                graph.arrows[unquote(first), unquote(word)] = number, control
    return graph


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.graph = text, _Graph()
        header = re.search(_HEADER, text, re.I | re.M)
        self.at = header.end() if header else 0
        self.line = text.count("\n", 0, self.at) + 1
        if header and header[1].lower() in ("mag", "pag"):
            self._fail(f"This is a {header[1].upper()}, whose arrows mean something else than a DAG's.")
        self._advance()
        self._statements(0 if header is None else 1)
        if header and (rest := text[self.at :].strip(" \t\n;'\")")):
            self._fail(f"The diagram has ended, but “{rest[:40]}” follows.")

    def _fail(self, cause: str) -> NoReturn:
        raise FileError(f"line {self.line}: {cause}")

    def _advance(self) -> None:
        match = _TOKEN.match(self.text, self.at)
        assert match is not None
        self.line += match[0].rstrip().count("\n")
        self.at, self.edge, self.sign = match.end(), match[2], match[4]
        self.word = match[1][1:-1].replace('\\"', '"') if match[1] else match[3]

    def _unexpected(self, wanted: str) -> NoReturn:
        found = self.word or self.edge or self.sign
        self._fail(f"Expected {wanted}, but found “{found}”." if found else f"The text ends where {wanted} should be.")

    def _take_word(self, wanted: str) -> str:
        if (word := self.word) is None:
            self._unexpected(wanted)
        self._advance()
        return str(word)

    def _statements(self, depth: int) -> list[str]:
        """Up to the closing brace, which is left as the current token. Returns the nodes named."""
        if depth > DEEPEST:
            self._fail(f"Braces are nested more than {DEEPEST} deep.")
        named: dict[str, None] = {}
        while (self.sign != "}") if depth else (self.word is not None or self.edge or self.sign):
            if self.sign == ",":
                self._advance()
            elif self.word is not None and re.match(r"\s*=", self.text[self.at : self.at + 80]):
                self._attribute()  # of the whole diagram, such as its bounding box
            else:
                named.update(dict.fromkeys(self._statement(depth)))
        return list(named)

    def _statement(self, depth: int) -> list[str]:
        graph, ends = self.graph, self._operand(depth)
        named, line = list(ends), self.line
        arrows: list[Arrow] = []
        while edge := self.edge:
            if edge not in ("->", "<-", "<->"):
                self._fail(f"The link “{edge}” has no direction, so this is not a DAG.")
            self._advance()
            starts, ends = ends, self._operand(depth)
            limits.require(
                len(graph.arrows) + len(arrows) + len(starts) * len(ends), limits.ARROWS, "The diagram", "arrows"
            )
            arrows += [
                (a, b) if edge == "->" else (b, a) if edge == "<-" else TwoHeaded(a, b)
                for a, b in product(starts, ends)
            ]
            named += ends
        position = None
        for key, value in self._attributes():
            if key == "pos":
                position = _point(value, self.line)
            elif key in _MARKS and not arrows:
                for node in named:
                    graph.mark(node, key)
            else:
                graph.ignored[key] = None
        graph.arrows.update(dict.fromkeys(arrows, (line, position)))
        if position and not arrows:
            graph.nodes.update(dict.fromkeys(named, position))
        return named

    def _operand(self, depth: int) -> list[str]:
        if self.sign != "{":
            name = self._take_word("a node's name" if depth == 0 else "a node's name or “}”")
            self.graph.nodes.setdefault(name, None)
            return [name]
        self._advance()
        group = self._statements(depth + 1)
        self._advance()
        return group

    def _attribute(self) -> tuple[str, str]:
        key = self._take_word("an attribute or “]”").lower()
        if self.sign != "=":
            return key, ""
        self._advance()
        return key, self._take_word("a value")

    def _attributes(self) -> list[tuple[str, str]]:
        found: list[tuple[str, str]] = []
        if self.sign == "[":
            self._advance()
            while self.sign != "]":
                found.append(self._attribute())
                if self.sign == ",":
                    self._advance()
            self._advance()
        return found


def _model(graph: _Graph) -> Model:
    parents: dict[str, list[Link]] = {name: [] for name in graph.nodes}
    partners: dict[str, set[str]] = {name: set() for name in graph.nodes}
    for arrow in graph.arrows:
        if isinstance(arrow, TwoHeaded):
            partners[arrow[0]].add(arrow[1])
            partners[arrow[1]].add(arrow[0])
        else:
            parents[arrow[1]].append(Link(arrow[0]))
    model = Model.of(Variable(n, links=tuple(parents[n]), confounded_with=frozenset(partners[n])) for n in graph.nodes)
    places = {name: complex(*point) for name, point in graph.nodes.items() if point}
    bends = {}
    for arrow in model.all_arrows:
        control, (tail, head) = graph.arrows[arrow][1], map(places.get, arrow)
        if control and tail is not None and head is not None and tail != head:
            bend = ((complex(*control) - tail) / (head - tail)).imag / 2 - TWO_HEADED_BEND * isinstance(
                arrow, TwoHeaded
            )
            bends[arrow] = round(max(-LARGEST_BEND, min(LARGEST_BEND, bend)), 3)
    scale = _scale(np.array(list(set(places.values()))[:1000]))
    model = place(model, {name: (scale * point.real, scale * point.imag) for name, point in places.items()})
    bent = FrozenMap({arrow: bend for arrow, bend in bends.items() if bend})
    return with_looks(replace(model, marks=FrozenMap(graph.marks)), view="notation", bends=bent)


def _scale(points: NDArray[np.complex128]) -> float:
    """DAGitty's units are arbitrary: unless they suit as they are, neighbours are put a fair distance apart."""
    if len(points) < 2:
        return PIXELS_PER_UNIT
    typical = max(1e-9, float(np.median(np.sort(abs(points[:, None] - points), axis=1)[:, 1])))
    return PIXELS_PER_UNIT if 80 <= typical * PIXELS_PER_UNIT <= 300 else 130 / typical
