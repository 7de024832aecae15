"""Reading a Netica network."""

import math
from dataclasses import replace

from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.exporting import tagged
from pgmstudio.formats.exchange.expressions import Untranslatable
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.recipes import refused
from pgmstudio.formats.netica import drawing
from pgmstudio.formats.netica.delays import read_time
from pgmstudio.formats.netica.equations import with_equation
from pgmstudio.formats.netica.kept import NODE_SET, TAG, properties_of
from pgmstudio.formats.netica.states import position_of, read_states
from pgmstudio.formats.netica.syntax import Block, Parser
from pgmstudio.formats.netica.tables import has_entries, table_of
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete
from pgmstudio.model.errors import listed
from pgmstudio.model.findings import Excluded, Likelihood
from pgmstudio.model.links import Link
from pgmstudio.model.variable import Role, Variable

SIGNATURE = r"(?s)\A(?:\s*+//\s*+~->\[DNET-|(?:\s++|//[^\n]*+|/\*.*?\*/)*+(?:bnet\b|define\s++node\b))"
UNTITLED = "Untitled"
_ROLES: dict[str, Role] = {"NATURE": "random", "DECISION": "decision", "UTILITY": "utility"}
_EQUATION_FIELDS = tagged(TAG, "equation ="), tagged(TAG, "inputs =")
_CONSTANT = ("CONSTANT", "ASSUME")


def read(text: str) -> tuple[Model, list[str]]:
    """The model, and a sentence for each thing in the file that it lacks."""
    parser = Parser(text)
    nets = parser.file().all("bnet")
    if not nets:
        parser.fail("The file has no “bnet” block.")
    return _Reader(parser, nets[0], len(nets)).read()


class _Reader:
    def __init__(self, parser: Parser, net: Block, count: int) -> None:
        self.parser, self.net = parser, net
        self.found = Import(parser.line)
        self.constants: dict[str, float] = {}
        self.left_out: dict[str, list[str]] = {}
        if count > 1:
            self.found.losses.append(f"The file has {count} networks. Only the first is opened.")

    def read(self) -> tuple[Model, list[str]]:
        found, net = self.found, self.net
        found.title = net.text("title") or ("" if net.name == UNTITLED else net.name)
        found.notes, found.properties = net.text("comment"), properties_of(net)
        blocks, colors = net.all("node", "param"), drawing.colors(net)
        parents = {parent for block in blocks for parent in block.items("parents")}
        pairs = []
        for block in blocks:
            if _is_text(block) and block.name not in parents:
                text = "\n".join(filter(None, map(block.text, ("title", "comment"))))
                found.add_text(text, drawing.centre(block) or (0, 0), colors.get(block.name))
            else:
                pairs.append((found.add(self._node(block, colors.get(block.name))), block))
        for each in net.all("NodeSet"):
            for node in filter(None, map(found.find, each.items("Nodes"))):
                node.properties += [] if drawing.COLOR_SET.fullmatch(each.name) else [tagged(TAG, NODE_SET + each.name)]
        slow = read_time(found, pairs, self.constants)
        for node, block in pairs:
            self._bends(node, block)
            self._finding(node, block)
        found.losses += [sentence.format(listed(names)) for sentence, names in self.left_out.items()]
        model, losses = found.finish()
        changed = {}
        for (name, variable), (_, block) in zip(model.variables.items(), pairs, strict=True):
            if block.text("equation").strip() and not variable.is_parameter:
                changed[name] = self._with_equation(model, name, block, name in slow, losses)
        return replace(model, variables=model.variables.updated(changed)), losses

    def _node(self, block: Block, color: str | None) -> Node:
        kind = block.text("kind").upper() or "NATURE"
        node = Node(block.name, block.at, parents=block.items("parents"), role=_ROLES.get(kind, "random"), color=color)
        node.label, node.position = " ".join(block.text("title").split()), drawing.centre(block)
        node.properties = properties_of(block)
        if kind != "UTILITY":
            read_states(node, block, self.parser)
        remarks = zip(node.states or (), block.items("statecomments"), strict=False)
        node.notes = "\n".join([block.text("comment"), *(f"{state}: {text}" for state, text in remarks if text)])
        if kind in _CONSTANT:
            self._constant(node, block)
        elif kind in _ROLES:
            node.recipe = table_of(block, self.parser, self.found.losses)
        else:
            is_stub = kind == "DISCONNECTED"
            node.recipe = refused("it stands for a node of another network" if is_stub else f"its kind is {kind[:40]}")
        if kind == "DECISION" and has_entries(block):
            self.left_out.setdefault("The policy that Netica stored is left out of {}.", []).append(node.id)
        if len(block.items("numcases")) > 1:
            self.left_out.setdefault("The experience of each row is left out of {}.", []).append(node.id)
        return node

    def _constant(self, node: Node, block: Block) -> None:
        """A number becomes a parameter, and a state without a number a node that is certain of it."""
        given, levels = self.parser.list_of(block, "value"), self.parser.list_of(block, "levels")
        state, domain = None, self.found.domain_of(node)
        if isinstance(domain, Discrete) and (state := position_of(block.text("evidence"), domain)) is not None:
            given = given or list((domain.values or ())[state : state + 1])
        node.parents = ()
        if given and abs(value := given[0]) < 1e150:
            low, high = min(levels, default=0), max(levels, default=0)
            if not (low <= value <= high and 0 < high - low < math.inf):
                low, high = sorted((0, 2 * value or 1))
            self.constants[node.id], node.states = value, None
            node.recipe = lambda _: Constant(value, low, high)
        elif state is not None:
            node.recipe = lambda site: Table([[float(at == state) for at in range(len(site.domain.states))]])
        else:
            node.recipe = refused("it is a constant without a value")

    def _bends(self, node: Node, block: Block) -> None:
        for place, path in drawing.paths(block).items():
            link = node.parents[place] if 0 <= place < len(node.parents) else ""
            link = Link(link) if isinstance(link, str) else link
            if path and node.position and not link.lag and (parent := self.found.find(link.parent)):
                parent.position = parent.position or path[0]  # a disconnected parent is drawn only as its link
                self.found.bends[parent.id, node.id] = drawing.bend_of(path, parent.position, node.position)

    def _finding(self, node: Node, block: Block) -> None:
        if block.text("kind").upper() in _CONSTANT or not block.fields.keys() & {"evidence", "value", "likelihood"}:
            return
        if node.in_time or node.role == "utility":
            self.left_out.setdefault("The finding is left out of {}.", []).append(node.id)
            return
        word, weights = block.text("evidence") or block.text("value"), self.parser.list_of(block, "likelihood")
        states = (domain := self.found.domain_of(node)).states
        if word:
            state = position_of(word, domain) if isinstance(domain, Discrete) else None
            self.found.evidence[node.id] = word if state is None else states[state]
        elif set(weights) == {0, 1} and len(weights) == len(states):
            self.found.evidence[node.id] = Excluded(s for s, weight in zip(states, weights, strict=True) if not weight)
        elif weights:
            self.found.evidence[node.id] = Likelihood(weights)

    def _with_equation(self, model: Model, name: str, block: Block, is_slow: bool, losses: list[str]) -> Variable:
        variable = model.variables[name]
        notes = [variable.notes]
        if variable.role == "decision":
            losses.append(f"The equation of the decision {name} is only kept in its notes.")
        elif not is_slow:
            try:
                others = tuple(each for each in variable.properties if not each.startswith(_EQUATION_FIELDS))
                return replace(with_equation(model.variables, name, block), properties=others)
            except Untranslatable as error:
                what = "has its table and not its equation" if variable.distribution else "has no distribution"
                cause = "" if variable.distribution else "its equation cannot be translated: "
                losses.append(f"{name} {what}, because {cause}{str(error).rstrip('.')}.")
                notes += losses[-1:] * (variable.distribution is None)
        notes.append(f"Equation in Netica: {block.text('equation').strip()}")
        return replace(
            variable, notes="\n\n".join(filter(None, [notes[0], *(n for n in notes[1:] if n not in notes[0])]))
        )


def _is_text(block: Block) -> bool:
    """Netica draws titles and notes as constants that can have no value."""
    has_values = block.fields.keys() & {"value", "evidence", "levels", "states"}
    return block.text("kind").upper() in _CONSTANT and not has_values and bool(block.text("title").strip())
