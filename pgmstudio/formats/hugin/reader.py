"""Reading NET and .oobn."""

import re
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.exporting import tagged
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.recipes import NotUnderstood, Recipe, table
from pgmstudio.formats.exchange.tokens import is_number
from pgmstudio.formats.hugin import placing
from pgmstudio.formats.hugin.classes import Library, Member, Scope, flatten
from pgmstudio.formats.hugin.clones import Clones, over
from pgmstudio.formats.hugin.potentials import Meaning, constant_value, parameter
from pgmstudio.formats.hugin.syntax import Attributes, fail, items, parse, text_of
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import listed
from pgmstudio.model.links import Link
from pgmstudio.model.variable import Role

TAG = "NET"
OF_POTENTIAL = "potential "
_UNDERSTOOD = re.compile(
    r"label|position|states|subtype|state_values|node_size|inputs|outputs|model_nodes|model_data|data"
    r"|HR_(?:Desc|HTML_Desc|NodeSize|DBN_Num_Slices|State_\d+)"
)
_ROLES: dict[str, Role] = {"decision": "decision", "utility": "utility"}
_WITH_STATES = ("node", "decision", "discrete function")


def read(text: str, folder: Path | None = None) -> tuple[Model, list[str]]:
    """A class that the text lacks is looked for in `folder`, in a file of its name."""
    library, target = Library(parse(text), folder), Import()
    main = library.main()
    library.size(main)
    if unused := [name for name in library.own if name not in library.sizes]:
        target.losses.append(f"Classes that {main.name or 'the network'} does not use are left out: {listed(unused)}.")
    scope = Scope(main)
    reader = _Reader(flatten(scope, library, target), target)
    reader.add_nodes()
    for name, position in placing.positions(scope).items():
        if node := target.find(name):
            node.position = position
    target.title = text_of(main.attributes, "label") or main.name
    target.notes = text_of(main.attributes, "HR_Desc")
    target.properties = _properties(main.attributes)
    if reader.clones.chains and re.fullmatch("[0-9]{1,6}", slices := text_of(main.attributes, "HR_DBN_Num_Slices")):
        target.steps = int(slices) + reader.clones.are_first_slice
    return target.finish()


class _Reader:
    def __init__(self, members: list[Member], target: Import) -> None:
        self.target, self.members = target, {member.id: member for member in members}
        if len(self.members) < len(members):
            twice = next(member for member in members if self.members[member.id] is not member)
            fail(f"{twice.id} is the name of a node, and also of one in an instance.", twice.line)
        self.parents = {name: member.parents() for name, member in self.members.items()}
        self.clones = Clones(self.members, self.parents)
        self.kinds = {name: self.members[self.clones.master(name)].declaration.kind for name in self.members}
        self.has_functions = any("function" in kind for kind in self.kinds.values())
        self.constants = self._constants()

    def _constants(self) -> dict[str, float]:
        """The values of the function nodes that depend on nothing random."""
        functions = {name: self.parents[name] for name, kind in self.kinds.items() if kind == "function"}
        values: dict[str, float] = {}
        try:
            for name in TopologicalSorter({name: each.values() for name, each in functions.items()}).static_order():
                if name in functions and all(parent in values for parent in functions[name].values()):
                    known = {local: values[parent] for local, parent in functions[name].items()}
                    if (value := constant_value(self.members[name].potential, known)) is not None:
                        values[name] = value
        except CycleError:
            pass  # named with its line when the model is checked
        return values

    def add_nodes(self) -> None:
        clones = self.clones
        for name, member in self.members.items():
            if name in clones.chains and clones.are_first_slice:
                continue
            node = self.target.add(self._described(member))
            parents = self._real_parents(name)
            node.in_time = bool(clones.chains) and name not in clones.chains
            if name in self.constants and not self.parents[name]:
                node.in_time, node.recipe = False, partial(_parameter, self.constants[name])
            elif node.in_time:
                self._connect(name, node, parents)
            else:
                node.parents, node.recipe = list(parents.values()), self._recipe(name, node, parents)
        if clones.are_first_slice:
            self.target.losses.append(f"The temporal clones {listed(list(clones.chains), 3)} become slice 0.")
        elif clones.chains:
            self.target.losses.append(
                f"Slice 0 is Hugin's T1. The temporal clones {listed(list(clones.chains), 3)} stand before it."
            )

    def _connect(self, name: str, node: Node, parents: dict[str, str]) -> None:
        clones = self.clones
        node.parents = links = clones.links(list(parents.values()))

        def at(step: int | None) -> Recipe:
            if step == 0 and clones.are_first_slice:
                clone = clones.first[name]
                return self._recipe(clone, node, {own: clones.master(p) for own, p in self.parents[clone].items()})
            return self._recipe(name, node, {own: clones.link_at(p, step).key for own, p in parents.items()})

        node.recipe = at(None)
        node.initial = [at(step) for step in range(max((link.lag for link in links), default=0))]
        if clones.are_first_slice and not node.initial and clones.starts_apart(name):
            # Only a node with a lagged parent can have a distribution of its own for slice 0.
            node.parents, node.initial = [*links, Link(name, 1)], [at(0)]
            self.target.losses.append(f"{name} differs in slice 0, so it gets an idle arrow from the slice before.")

    def _real_parents(self, name: str) -> dict[str, str]:
        """Without those that Hugin only computes the table from, between one propagation and the next."""
        kind, parents = self.kinds[name], self.parents[name]
        if kind == "function" or not self.has_functions:
            return parents
        kept = {
            own: parent
            for own, parent in parents.items()
            if (self.kinds[parent] == kind if kind == "discrete function" else self.kinds[parent] != "function")
        }
        if cut := [parent for own, parent in parents.items() if own not in kept]:
            self.target.losses.append(
                f"The functional links from {listed(cut)} to {name} are left out, so it does not follow changes there."
            )
        return kept

    def _recipe(self, name: str, node: Node, keys: dict[str, str]) -> Recipe:
        potential = self.members[name].potential
        is_plain = self.kinds[name] == "node" and not potential.attributes and len(potential.children) == 1
        if is_plain and potential.numbers is not None and not node.in_time:
            return table(potential.numbers, weights=True)  # most nodes, by the shortest way
        meaning = Meaning(self.kinds[name], potential, node, self.target)
        numbers = {own: self.constants[p] for own, p in self.parents[name].items() if p in self.constants}
        names: dict[str, str | float] = {**numbers, **keys}

        def recipe(site: Site) -> Distribution:
            if not all(key in site.parents for key in keys.values()):
                raise NotUnderstood("a parent of it had to be renamed")
            return over(site, list(keys.values()), lambda narrow: meaning.distribution(narrow, names))

        return recipe

    def _described(self, member: Member) -> Node:
        attributes, kind = member.declaration.attributes, self.kinds[member.id]
        node = Node(
            member.id,
            member.scope.own_line or member.declaration.line,
            recipe_at=member.line,
            role=_ROLES.get(kind, "random"),
            label=text_of(attributes, "label").strip() or member.declaration.name,
            notes=text_of(attributes, "HR_Desc"),
            properties=_properties(attributes) + _properties(member.potential.attributes, OF_POTENTIAL),
            group=member.scope.group,
        )
        if kind in _WITH_STATES:
            _add_states(node, self.members[self.clones.master(member.id)].declaration.attributes)
        numbers = member.potential.numbers
        if kind == "decision" and numbers is not None and numbers.size and numbers.min() != numbers.max():
            self.target.losses.append(f"The policy that the file holds for the decision {member.id} is left out.")
        return node


def _parameter(value: float, _: Site) -> Distribution:
    return parameter(value)


def _add_states(node: Node, attributes: Attributes) -> None:
    subtype = text_of(attributes, "subtype")
    states = items(attributes.get("states", ""))
    if subtype in ("number", "interval") and "state_values" in attributes:
        words = items(attributes["state_values"])
        if wrong := [word for word in words if not is_number(word)]:
            fail(f"The state values of {node.id} have “{wrong[0][:40]}”, which is not a number.", node.at)
        values = [float(word) for word in words]
        count = len(values) - (subtype == "interval")
        states = states or [""] * count
        if count != len(states):
            fail(f"{node.id} has {len(states)} states, but state values for {max(count, 0)}.", node.at)
        node.values, node.intervals = (values, None) if subtype == "number" else (None, list(pairwise(values)))
    elif subtype == "boolean":
        if len(states) not in (0, 2):
            fail(f"{node.id} is Boolean, but has {len(states)} states.", node.at)
        states = [given.strip() or meant for given, meant in zip(states or ["", ""], ("false", "true"), strict=True)]
        node.values = None if [state.lower() for state in states] == ["false", "true"] else (0, 1)
    if not states:
        fail(f"{node.id} has no states.", node.at)
    node.states = states
    if "HR_State_" in "".join(attributes):
        described = ((at, state, text_of(attributes, f"HR_State_{at}").strip()) for at, state in enumerate(states))
        lines = [f"{state or f'State {at}'}: {text}" for at, state, text in described if text]
        node.notes = "\n\n".join(filter(None, [node.notes, "\n".join(lines)]))


def _properties(attributes: Attributes, prefix: str = "") -> list[str]:
    return [
        tagged(TAG, f"{prefix}{key} = {value}")
        for key, value in attributes.items()
        if value != '""' and not _UNDERSTOOD.fullmatch(key)
    ]
