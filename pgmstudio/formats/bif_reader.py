"""Reading the Bayesian Interchange Format, as bnlearn, JavaBayes, pgmpy and pyAgrum write it."""

import math
import re
from functools import partial

from pgmstudio.formats.bif_names import with_own_names
from pgmstudio.formats.bif_tables import LIST, QUOTED, Probabilities, distribution_of, names_in, unquote
from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.recipes import refused
from pgmstudio.formats.exchange.tokens import Scanner, without_comments
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import listed

SIGNATURE = r"(?im)(?:^|\*/)[ \t]*(?:network|variable)\b[^{<\n]*+\s*\{"
_KEYWORD = re.compile(r"[\s;]*(\w+|\S|\Z)")
_BLOCK_NAME = re.compile(rf'((?:[^{{}}";]++|{QUOTED})*+)\{{')
_TYPE = re.compile(rf'\s*(\w+)\s*(?:\[[^\]\n]*\]\s*)?\{{((?:[^{{}}";]++|{QUOTED})*+)\}}')
_FAMILY = re.compile(rf"\s*\({LIST}\)\s*\{{")
_BEFORE_BAR = re.compile(rf'^(?:[^"|]++|{QUOTED})*')
_ROW = re.compile(rf"[\s;]*+\({LIST}\)([^;{{}}()]*+)(?:;|(?=\}}))")
_NUMBERS = re.compile(r"([^;{}()]*+)(?:;|(?=\}))")
# A property runs to its semicolon, or to where the next statement plainly starts: some files leave it out.
_PROPERTY = re.compile(rf"((?:{QUOTED}|[^;\n]|\n(?!\s*(?:property\b|type\b|\}})))*+);?")
_COORDINATE = r"\s*+([-+]?\d++\.?\d*+(?:[eE][-+]?\d++)?)\s*+"
_POSITION = re.compile(rf"position\s*=\s*\({_COORDINATE},{_COORDINATE}\)")
_TEXT_PROPERTY = re.compile(r"(label|notes)\s*=\s*(.*)", re.S)
_HEADING = re.compile(r"\A(?:\\\\[^\n]*+\n)++")
"""BNfinder starts its comments with backslashes."""
_MOST_BARE = 0.1
"""If a larger share of the variables have no probability block, the file counts as cut short."""


def read(text: str) -> tuple[Model, list[str]]:
    """The model, and a sentence for each thing in the file that it lacks."""
    text = _HEADING.sub(lambda found: "\n" * found[0].count("\n"), text)
    return _Reader(without_comments(text, "//", blocks=True, string=QUOTED)).read()


class _Reader(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.found = Import(self.line)
        self.blocks: dict[str, Probabilities] = {}

    def read(self) -> tuple[Model, list[str]]:
        found, properties = self.found, []
        in_network = False  # some writers close the network's braces at the very end
        while keyword := self._keyword(
            "variable", "probability", *(("property", "}") if in_network else ("network", ""))
        ):
            if keyword == "network":
                title, in_network = unquote(self.expect(_BLOCK_NAME, "a name and “{”")[1]), True
                found.title = "" if title.lower() == "unknown" else title
            elif keyword == "}":
                in_network = False
            elif keyword == "property":
                properties.append(self._property())
            elif keyword == "variable":
                self._variable()
            else:
                self._probability()
        texts, found.properties = _take_texts(properties)
        found.notes = texts.get("notes", "")
        self._join()
        model, losses = found.finish()
        marked = [name for name, block in self.blocks.items() if block.parents and block.is_noisy_max]
        if whole := [name for name in marked if isinstance(model.variables[name].distribution, Table)]:
            losses.append(f"{listed(whole)}: marked as noisy-MAX, but every row is given, so they are read as tables.")
        return with_own_names(model), losses

    def _keyword(self, *allowed: str) -> str:
        match = self.expect(_KEYWORD, "a keyword")
        if (keyword := match[1].lower()) not in allowed:
            self.at = match.start(1)
            self.unexpected(" or ".join(f"“{word}”" for word in allowed if word))
        return keyword

    def _property(self) -> str:
        return self.expect(_PROPERTY, "a property")[1].strip()

    def _variable(self) -> None:
        name = unquote(self.expect(_BLOCK_NAME, "a variable's name and “{”")[1])
        if self.found.find(name):
            self.fail(f"The variable “{name}” is declared twice.")
        node, properties = self.found.add(Node(name, self.at, ())), []
        while (keyword := self._keyword("type", "property", "}")) != "}":
            if keyword == "type":
                kind, names = self.expect(_TYPE, "“discrete [n] { states }”").groups()
                if kind.lower() != "discrete":
                    self.fail(f"{name} is of type “{kind}”, but BIF has only discrete variables.")
                node.states = names_in(names)
            elif position := _POSITION.fullmatch(unquote(text := self._property())):
                node.position = float(position[1]), float(position[2])
            else:
                properties.append(text)
        if len(set(node.states or ())) < len(node.states or ()):  # rows are keyed by name, so renaming cannot help
            self.fail(f"{name} cannot have two states with the same name.", node.at)
        texts, node.properties = _take_texts(properties)
        node.label, node.notes = texts.get("label", ""), texts.get("notes", "")

    def _probability(self) -> None:
        family = self.expect(_FAMILY, "“( child | parents ) {”")[1]
        child = _BEFORE_BAR.findall(family)[0]
        names = [*self._variable_names(child), *self._variable_names(family[len(child) + 1 :])]
        if not names:
            self.fail("This probability block names no variable.")
        if earlier := self.blocks.get(names[0]):
            if not earlier.is_placeholder:
                self.fail(f"There are two probability blocks for {names[0]}.")
            self.found.losses.append(
                f"{names[0]} has two probability blocks. The first is a placeholder, and is left out."
            )
        block = self.blocks[names[0]] = Probabilities(self.at, names[1:])
        text, match, rows = self.text, _ROW.match, block.rows
        while True:
            at = self.at
            while row := match(text, at):
                at = row.end()
                rows.append((row[1], row[2], row.start(1)))
            self.at = at
            keyword = self._keyword("table", "default", "property", "}", "(")
            if keyword == "}":
                return
            if keyword == "(":
                self.at -= 1
                self.unexpected("a row such as “(yes, no) 0.1, 0.9;”")
            if keyword == "property":
                block.properties.append(self._property())
            elif keyword in block.lists:
                self.fail(f"The block of {names[0]} has two “{keyword}” lines.")
            else:
                numbers = self.expect(_NUMBERS, "numbers and “;”")
                block.lists[keyword] = numbers[1], numbers.start()

    def _variable_names(self, text: str) -> list[str]:
        return [text.strip()] if self.found.find(text) else names_in(text)

    def _join(self) -> None:
        """Gives each variable its block."""
        found, entries = self.found, 0
        if not found.nodes:
            self.fail("The file declares no variable.", 0)
        for name, block in self.blocks.items():
            node, *parents = (found.node(member, block.at) for member in (name, *block.parents))
            node.parents, node.recipe_at = block.parents, block.at
            if block.rows or block.lists:
                entries += (size := math.prod(len(member.states or ()) for member in (node, *parents)))
                limits.require_table(name, size)
                node.recipe = partial(distribution_of, block, self)
        limits.require_model(len(found.nodes), entries)
        bare = [node for node in found.nodes if node.recipe_at is None]
        if len(bare) > _MOST_BARE * len(found.nodes):
            names = listed([node.id for node in bare], 4)
            self.fail(
                f"The file ends without a probability block for {names}. It may be cut short.", len(self.text.rstrip())
            )
        for node in bare:
            node.recipe = refused("the file has no probability block for it, and may be cut short")


def _take_texts(properties: list[str]) -> tuple[dict[str, str], list[str]]:
    """The label and the notes, and the remaining properties."""
    texts, others = {}, []
    for text in properties:
        if match := _TEXT_PROPERTY.fullmatch(unquote(text)):
            texts[match[1]] = unquote(match[2])
        else:
            others.append(text)
    return texts, others
