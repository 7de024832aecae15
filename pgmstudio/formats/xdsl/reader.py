"""Reading XDSL."""

from dataclasses import replace
from itertools import pairwise

from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.markup import Element, parse
from pgmstudio.formats.exchange.recipes import Recipe, refused
from pgmstudio.formats.exchange.tokens import is_number
from pgmstudio.formats.xdsl import equations
from pgmstudio.formats.xdsl.definitions import PARTS, recipe_of
from pgmstudio.formats.xdsl.looks_reader import middle, read_looks
from pgmstudio.formats.xdsl.remains import NO_NUMBERS, as_properties, as_property, without
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import listed
from pgmstudio.model.links import Link

_UTILITIES = "utility", "mau", "maux"
_ANCHORS, _STATIC = ("init", "anchor"), ("", "normal", "contemporal", "term", "terminal")
_ABOVE = 80


def read(text: str) -> tuple[Model, list[str]]:
    """The model, and a sentence for each thing in the file that it lacks."""
    return _Reader(parse(text)).read()


class _Reader:
    def __init__(self, root: Element) -> None:
        self.root, self.found = root, Import(root.line_of)
        self.declared = [(self._node(each), each) for nodes in root.all("nodes") for each in nodes.children]
        self.elements = {node.id: element for node, element in reversed(self.declared)}
        self.added: equations.Added = []
        equation_elements = ((name, each) for name, each in self.elements.items() if each.tag == "equation")
        self.intervals = {name: equations.intervals_of(each) for name, each in equation_elements}
        self.bins: dict[str, str] = {}
        """For an equation, the node that says in which interval it falls."""

    def read(self) -> tuple[Model, list[str]]:
        root, found = self.root, self.found
        for node, element in self.declared:
            self._define(node, element)
        self._time()
        for case in (case for cases in root.all("cases") for case in cases.all("case")):
            found.cases.append((case.get("name"), self._findings(case)))
        if root.get("rejectoutliers") == "true" and self.intervals:
            found.losses.append("GeNIe rejects samples outside the bounds of an equation; here no bound applies.")
        found.title = root.get("id")
        found.properties += as_properties(without(root, ("version", "id"), ("nodes", "dynamic", "cases", "extensions")))
        read_looks(found, root)
        for node, served in self.added:
            node.group = served[0].group
            if places := [each.position for each in served if each.position]:
                x, y = middle(places)
                node.position = x, y - _ABOVE * (len(places) == 1)
        model, losses = found.finish()
        return self._with_originals(model), losses

    def _with_originals(self, model: Model) -> Model:
        """An element that was not understood is kept whole."""
        changed = {}
        for node, element in self.declared:
            variable = model.variables.get(node.id)
            if node.recipe and variable and variable.distribution is None and self.elements[node.id] is element:
                original = as_property(Element("original", children=[element]))
                changed[node.id] = replace(variable, properties=(*variable.properties, original))
        return replace(model, variables=model.variables.updated(changed)) if changed else model

    def _node(self, element: Element) -> Node:
        kind, name, timing = element.tag, element.get("id"), element.get("dynamic").lower()
        if timing not in ("plate", *_ANCHORS, *_STATIC):
            element.fail(f"{name} has dynamic=“{timing[:40]}”, which is not a known place in time.")
        is_number_valued = kind in (*_UTILITIES, "equation") or not (kind in PARTS or element.first("state"))
        node = Node(name, element.at, None if is_number_valued else element.each("state", "id"))
        node.role = "utility" if kind in _UTILITIES else "decision" if kind == "decision" else "random"
        node.parents, node.in_time = _parents(element), timing == "plate"
        if edges := element.only("intervals"):
            node.intervals = list(pairwise(edges.numbers(f"The intervals of {name}").tolist()))
        if values := element.only("pointvalues"):
            node.values = values.numbers(f"The values of {name}").tolist()
        return self.found.add(node)

    def _define(self, node: Node, element: Element) -> None:
        if NO_NUMBERS in element.each("property", "id"):
            node.recipe = None
        elif element.tag in ("equation", "maux"):
            equations.define(self.found, node, element, self.added)
        else:
            node.recipe = recipe_of(element, list(node.states or ()))
        if self.intervals and element.tag not in ("equation", "maux", "mau", "decision") and node.recipe:
            self._index_by_intervals(node, element)
        node.properties += _remains(element)

    def _index_by_intervals(self, node: Node, element: Element) -> None:
        """Our tables need parents with states, so a node for the intervals comes between an equation and a table."""
        parents = [str(parent) for parent in node.parents]
        for place, parent in enumerate(parents):
            if not (intervals := self.intervals.get(parent)):
                continue
            if len(parents) == 1 and element.tag == "cpt" and equations.is_identity(element, len(intervals)):
                node.intervals, node.recipe = intervals, equations.binned
                return
            if parent not in self.bins:
                source, equation = self.found.node(parent, node.at), self.elements[parent]
                labels = equations.interval_names(equation)
                name = self.bins[parent] = equations.unused_id(self.found, f"{parent}_interval")
                made = Node(name, equation.at, labels, None, intervals, parents=[parent], recipe=equations.binned)
                self.added.append((self.found.add(replace(made, in_time=source.in_time)), [source, node]))
                self.found.losses.append(f"The node {name} is added for the intervals of {parent}, which tables use.")
            parents[place] = self.bins[parent]
        node.parents = parents

    def _time(self) -> None:
        orders: dict[str, dict[int, Element]] = {}
        for dynamic in self.root.all("dynamic"):
            self.found.steps = _count(dynamic, "numslices", limits.STEPS) if dynamic.get("numslices") else None
            for element in dynamic.children:
                name, order = self.found.node(element.get("id"), element.at).id, _count(element, "order", limits.LAG)
                if orders.setdefault(name, {}).setdefault(order, element) is not element:
                    element.fail(f"{name} has two definitions of order {order}.")
        anchors = {name for name, each in self.elements.items() if each.get("dynamic").lower() in _ANCHORS}
        for node in self.found.nodes:
            if node.id in orders or (node.in_time and not anchors.isdisjoint(node.parents)):
                self._repeat(node, orders.get(node.id, {}), anchors)
        if several := [name for name, own in orders.items() if len(own) > 1]:
            self.found.losses.append(
                f"The temporal parents of {listed(several)} are taken in rising order of lag. Compare with GeNIe."
            )

    def _repeat(self, node: Node, orders: dict[int, Element], anchors: set[str]) -> None:
        """The table of each order covers the ordinary parents, those of the lower orders, and its own."""
        links = [Link(str(parent), first_only=parent in anchors) for parent in node.parents]
        has_anchor = any(link.first_only for link in links)
        recipes: list[Recipe | None] = [node.recipe]
        for order in range(1, max(orders, default=1) + 1):
            if (element := orders.get(order)) is None:
                recipes.append(refused("the file gives none") if order == 1 and has_anchor else recipes[-1])
                continue
            if not _parents(element):
                element.fail(f"This definition of {node.id} names no temporal parent.")
            links += [Link(self.found.node(parent, element.at).id, order) for parent in _parents(element)]
            if element.tag in ("equation", "maux"):
                recipes.append(refused("its expression has temporal parents"))
            else:
                recipes.append(node.recipe and recipe_of(element, list(node.states or ())))
        node.parents, node.initial, node.recipe = links, recipes[:-1], recipes[-1]

    def _findings(self, case: Element) -> dict[str, object]:
        findings: dict[str, object] = {}
        for each in case.children:
            name, node = each.get("node"), self.found.find(each.get("node"))
            others = each.attributes.keys() - {"node"}
            if each.tag != "evidence" or others not in ({"state"}, {"value"}) or (node and node.in_time):
                what = f"a finding on {name}" if name else f"a <{each.tag}>"
                self.found.losses.append(f"The case “{case.get('name')}” has {what} that is left out.")
            else:
                value = each.get("value")
                findings[name] = float(value) if is_number(value) else value or each.get("state")
        return findings


def _parents(element: Element) -> list[str]:
    return parents.text.split() if (parents := element.only("parents")) else []


def _count(element: Element, attribute: str, limit: int) -> int:
    text = element.get(attribute)
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= limit):
        element.fail(f"The {attribute} must be a whole number from 1 to {limit:,}, not “{text[:40]}”.")
    return int(text)


def _remains(element: Element) -> list[str]:
    kind = element.tag
    known = "state", "parents", "intervals", "pointvalues", *(PARTS[kind] if kind in PARTS else element.tags())
    rest = without(element, ("id", "dynamic"), set(known))
    if rest.children:
        rest.children = [each for each in rest.children if each.get("id") != NO_NUMBERS]
    rest.children += [each for each in element.children if len(each.attributes) > 1 and each.tag == "state"]
    rest.children += [without(each) for each in element.children if each.tag == "definition" and each.attributes]
    if kind == "deterministic":
        rest.add("deterministic")
    rest.tag = "variable"
    return as_properties(rest)
