"""From what a reader found, in any order, to a checked model and a list of what it lacks.

A reader makes an `Import`, adds a `Node` for each that the file declares, fills in the rest, and calls `finish`.
Everything refers to nodes by the file's own identifiers.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NoReturn

from pgmstudio.formats.exchange.declared import Node, distinct
from pgmstudio.model import limits
from pgmstudio.model.core import Model, check_variable, require_acyclic
from pgmstudio.model.domains import Domain
from pgmstudio.model.edits.looks import COLOR_PATTERN, LARGEST_BEND, tidy
from pgmstudio.model.errors import CycleError, FileError, PGMError, TooLarge, suggestion
from pgmstudio.model.findings import Finding, as_finding
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.links import Link
from pgmstudio.model.looks import Group, Looks, Note, Point
from pgmstudio.model.observations import with_finding
from pgmstudio.model.timeline import Time
from pgmstudio.model.variables import Variables


class Import:
    def __init__(self, line_of: Callable[[int], int] = int) -> None:
        self.line_of = line_of
        self.title = self.notes = ""
        self.properties: list[str] = []
        self.nodes: list[Node] = []
        self.steps: int | None = None
        self.evidence: dict[str, object] = {}
        """A state's name, a number or a Finding; for a node in time, a list of them with None for gaps."""
        self.cases: list[tuple[str, dict[str, object]]] = []
        self.bends: dict[tuple[str, str], float] = {}
        self.losses: list[str] = []
        self.names: dict[str, str] = {}
        """For each identifier the name that it got. Recipes may use it."""
        self._by_id: dict[str, Node] = {}
        self._plain_links: dict[str, Link] = {}
        self._plain_domains: dict[tuple[str, ...], Domain] = {}
        self._groups: dict[str, Group] = {}
        self._depths = {"": 0}
        self._texts: list[tuple[Note, str]] = []

    def fail(self, cause: str, at: int) -> NoReturn:
        raise FileError(f"line {self.line_of(at)}: {cause}") from None

    def add(self, node: Node) -> Node:
        """It may be changed until `finish`. If an identifier is used twice, references mean the first."""
        limits.require(len(self.nodes) + 1, limits.NODES, "The model", "nodes")
        self.nodes.append(node)
        self._by_id.setdefault(node.id.strip(), node)
        return node

    def find(self, identifier: str) -> Node | None:
        return self._by_id.get(identifier.strip())

    def node(self, identifier: str, at: int) -> Node:
        return self.find(identifier) or self.fail(
            f"“{identifier.strip()[:100]}” is not declared.{suggestion(identifier[:100], self._by_id)}", at
        )

    def domain_of(self, node: Node) -> Domain:
        """As it will be, for a file that refers to states by their places."""
        domain: Domain = self._located(node, self._domain, node.id.strip(), node)
        return domain

    def add_group(self, wanted: str, inside: str = "", label: str = "", notes: str = "") -> str:
        """Returns the name that it got, for `Node.group`, `add_text` and `inside`."""
        name = wanted.strip() or "Group"
        while name in self._groups:
            name = f"{name}_{len(self._groups) + 1}"
        self._depths[name] = self._depths[inside] + 1
        limits.require(self._depths[name], limits.NESTING, f"The group {name}", "levels")
        self._groups[name] = Group(inside, "" if label.strip() == name else label.strip(), notes, collapsed=True)
        return name

    def add_text(self, text: str, centre: Point, color: str | None = None, group: str = "") -> None:
        if text.strip() and _is_point(centre):
            self._texts.append((Note(text.strip(), tidy(centre), color if _is_color(color) else None), group))

    def finish(self) -> tuple[Model, list[str]]:
        if not self.nodes:
            raise FileError("The file declares no node.")
        nodes = dict(zip(distinct([node.id.strip() or "Node" for node in self.nodes]), self.nodes, strict=True))
        for name, node in nodes.items():
            self.names.setdefault(node.id.strip(), name)
            if name != node.id.strip():
                self.losses.append(f"A node with the blank or repeated name “{node.id.strip()}” is called “{name}”.")
        variables = self._variables(nodes)
        model = Model(variables, FrozenMap(), self._looks(nodes, variables), self.title.strip(), self.notes.strip())
        model = replace(model, properties=tuple(self.properties), time=Time(max(1, self.steps or Time.steps)))
        titles = distinct([title.strip() or "Case" for title, _ in self.cases])
        cases = {
            title: self._findings(model, given, f"The case “{title}”")
            for title, (_, given) in zip(titles, self.cases, strict=True)
        }
        evidence = self._findings(model, self.evidence, "The evidence")
        return replace(model, evidence=evidence, cases=FrozenMap(cases)), list(dict.fromkeys(self.losses))

    def _located(self, node: Node, work: Callable[..., Any], *arguments: object) -> Any:
        try:
            return work(*arguments)
        except TooLarge:
            raise
        except PGMError as error:
            if str(error).startswith("line "):
                raise
            self.fail(str(error) if node.id.strip() in str(error) else f"{node.id.strip()}: {error}", _place(node))

    def _variables(self, nodes: dict[str, Node]) -> Variables:
        domains = {name: self._located(node, self._domain, name, node) for name, node in nodes.items()}
        links = {name: self._links(node) for name, node in nodes.items()}
        try:  # first, since an arrow too many also makes a table too short
            require_acyclic({name: [link.parent for link in own if not link.lag] for name, own in links.items()})
        except CycleError as error:
            self.fail(str(error), _place(nodes[error.nodes[0]]))
        made, entries = {}, 0
        for name, node in nodes.items():
            variable = made[name] = self._located(node, node.variable, name, links[name], domains, self.losses)
            for each in (variable.distribution, *variable.initial):
                entries += each.entries if each else 0
            limits.require_model(len(nodes), entries)
        variables = Variables(made)
        for name, node in nodes.items():
            if node.role != "random" or Link in map(type, node.parents):
                self._located(node, check_variable, variables, name)
        return variables

    def _links(self, node: Node) -> tuple[Link, ...]:
        links = []
        for parent in node.parents:
            given = parent if isinstance(parent, str) else parent.parent
            known = self.names.get(given) or self.names[self.node(given, _place(node)).id.strip()]
            if isinstance(parent, str):  # shared between children, so that its key is worked out once
                links.append(self._plain_links.get(known) or self._plain_links.setdefault(known, Link(known)))
            else:
                links.append(replace(parent, parent=known))
        return tuple(links)

    def _domain(self, name: str, node: Node) -> Domain:
        """Nodes with the same plain states share one."""
        if node.states is None or node.values is not None or node.intervals is not None or node.state_labels:
            return node.domain(name, self.losses)
        if (domain := self._plain_domains.get(tuple(node.states))) is None:
            domain = node.domain(name, self.losses)
            self._plain_domains[domain.states] = domain
        return domain

    def _looks(self, nodes: dict[str, Node], variables: Variables) -> Looks:
        positions = {name: tidy(n.position) for name, n in nodes.items() if n.position and _is_point(n.position)}
        if len(positions) > 1 and len(set(positions.values())) == 1:
            positions = {}  # some programs write zeros for a network that was never drawn
        bends = {
            arrow: round(max(-LARGEST_BEND, min(LARGEST_BEND, bend)), 3)
            for (tail, head), bend in self.bends.items()
            if abs(bend) >= 1e-3 and variables.has_arrow(arrow := (self.names.get(tail, ""), self.names.get(head, "")))
        }
        group_of: dict[str | int, str] = {name: node.group for name, node in nodes.items() if node.group}
        group_of |= {number: group for number, (_, group) in enumerate(self._texts, 1) if group}
        return Looks(
            positions=FrozenMap(positions),
            colors=FrozenMap({name: n.color.lower() for name, n in nodes.items() if n.color and _is_color(n.color)}),
            bends=FrozenMap(bends),
            notes=FrozenMap({number: note for number, (note, _) in enumerate(self._texts, 1)}),
            groups=FrozenMap(self._groups),
            group_of=FrozenMap(group_of),
        )

    def _findings(self, model: Model, given: dict[str, object], subject: str) -> FrozenMap[str, Finding]:
        findings: dict[str, Finding] = {}
        for identifier, value in given.items():
            if (name := self.names.get(identifier.strip())) is None:
                self.losses.append(f"{subject} has a finding on “{identifier}”, which is not a node.")
                continue
            try:
                if (variable := model.variables[name]).repeats:
                    findings.update(with_finding(model, name, value).evidence)
                else:
                    findings[name] = as_finding(variable, value.strip() if isinstance(value, str) else value)
            except PGMError as error:
                self.losses.append(f"{subject} has a finding on {name} that is left out. {error}")
        return FrozenMap(findings)


def _place(node: Node) -> int:
    return node.at if node.recipe_at is None else node.recipe_at


def _is_point(point: Iterable[float]) -> bool:
    return all(map(math.isfinite, point))


def _is_color(color: str | None) -> bool:
    return bool(color and re.fullmatch(COLOR_PATTERN, color))
