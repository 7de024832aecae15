"""Reading XMLBIF 0.3, and the dialect of 1998, whose tables have the child slowest."""

from __future__ import annotations

import math
import re
from itertools import pairwise

import numpy as np

from pgmstudio.formats.exchange import recipes
from pgmstudio.formats.exchange.declared import Node
from pgmstudio.formats.exchange.importing import Import
from pgmstudio.formats.exchange.markup import Element, parse
from pgmstudio.formats.exchange.recipes import NotUnderstood, Recipe
from pgmstudio.formats.exchange.tokens import is_number
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import listed
from pgmstudio.model.variable import Role

_ROLES: dict[str, Role] = {"decision": "decision", "utility": "utility"}
_CHANCE = ("", "nature", "chance", "discrete")
_POSITION = re.compile(r"\(([^(),]*),([^(),]*)\)")
_WEKA_STATE = re.compile(r"'\\'(.*)\\''|'(.*)'", re.S)


def read(text: str) -> tuple[Model, list[str]]:
    """The model, and a sentence for each thing in the file that it lacks."""
    root = parse(text)
    found = Import(root.line_of)
    network, *others = root.all("network") or root.fail("There is no <NETWORK>.")
    if others:
        found.losses.append(f"The file holds {len(others) + 1:,} networks, and only the first is read.")
    found.title = network.text_of("name")
    texts, found.properties = _properties(network, "notes", "detailed")
    found.notes = texts.get("notes") or texts.get("detailed", "")
    found.properties += [f"detailed = {texts['detailed']}"] if len(texts) == 2 else []
    for element in network.all("variable"):
        _variable(found, element)
    for element in network.all("definition", "probability"):
        _definition(found, element)
    if bare := [node.id for node in found.nodes if node.recipe is None and node.role != "decision"]:
        found.losses.append(f"The file has no table for {listed(bare)}.")
    _report_others(found, network, "name", "property", "variable", "definition", "probability")
    return found.finish()


def _report_others(found: Import, element: Element, *known: str) -> None:
    for tag in sorted(element.tags().difference(known)):
        found.losses.append(f"Each <{tag.upper()}> in a <{element.tag.upper()}> is left out.")


def _properties(element: Element, *keys: str) -> tuple[dict[str, str], list[str]]:
    """Those of the form “key = value” with these keys, and the rest."""
    texts, others = {}, []
    for each in element.all("property"):
        text = each.text.strip()
        key, is_pair, value = text.partition("=")
        if is_pair and key.strip() in keys and key.strip() not in texts:
            texts[key.strip()] = value.strip()
        elif text:
            others.append(text)
    return texts, others


def _variable(found: Import, element: Element) -> None:
    name, kind = element.text_of("name"), (element.get("type") or element.text_of("type")).lower()
    if kind not in (*_CHANCE, *_ROLES):
        element.fail(f"{name} is of type “{kind[:40]}”, but XMLBIF has only nature, decision and utility.")
    texts, others = _properties(element, "position", "label", "notes", "description", "fast")
    states = [_unquoted(each.text.strip()) for each in element.all("outcome", "value")]
    node = found.add(Node(name, element.at, None if kind == "utility" else states, role=_ROLES.get(kind, "random")))
    node.label, node.notes = texts.pop("label", "") or texts.pop("description", ""), texts.pop("notes", "")
    if (place := _POSITION.fullmatch(texts.get("position", ""))) and all(map(is_number, place.groups())):
        node.position = float(place[1]), float(place[2])
        del texts["position"]
    _take_intervals(node, texts.pop("fast", ""))
    for text in others:
        if text.startswith("observed ") and (state := text.removeprefix("observed ").strip()) in states:
            found.evidence[name] = state
        elif text != "weight = None":  # pgmpy's way to say nothing
            node.properties.append(text)
    node.properties += [f"{key} = {value}" for key, value in texts.items()]
    _report_others(found, element, "name", "type", "outcome", "value", "property")


def _unquoted(state: str) -> str:
    match = "'" in state and _WEKA_STATE.fullmatch(state)
    return (match[1] or match[2] or state) if match else state


def _take_intervals(node: Node, declaration: str) -> None:
    """pyAgrum declares a discretised variable as X[0,1.5,3]. Its other forms say no more than the outcomes do."""
    edges = declaration.rpartition("[")[2].removesuffix("]").split(",") if declaration.endswith("]") else []
    if node.states and len(edges) == len(node.states) + 1 > 2 and all(map(is_number, edges)):
        node.intervals = list(pairwise(map(float, edges)))


def _definition(found: Import, element: Element) -> None:
    subject = element.only("for") or element.fail("This definition has no <FOR>.")
    node = found.node(subject.text, subject.at)
    if node.recipe_at is not None:
        element.fail(f"There are two definitions for {node.id}.")
    node.recipe_at = element.at
    node.parents = [found.node(each.text, each.at).id for each in element.all("given")]
    node.properties += _properties(element)[1]
    table = element.only("table")
    if element.all("entry", "default"):
        node.recipe = _by_entries(element, node.id)
    elif table and table.text.strip():
        numbers = table.numbers(f"The table of {node.id}")
        is_old = element.tag == "probability"
        is_percent = bool(node.states) and _is_in_per_cent(numbers, len(node.states or ()), is_old)
        found.losses += ["Tables whose rows all sum to 100 are read as percentages."] * is_percent
        node.recipe = (
            recipes.table(numbers, weights=is_percent, child_first=is_old) if node.states else recipes.amounts(numbers)
        )
    if node.recipe and node.role == "decision":
        found.losses.append(f"The table of the decision {node.id} is left out.")
    _report_others(found, element, "for", "given", "table", "entry", "default", "property")


def _by_entries(element: Element, name: str) -> Recipe:
    """The dialect of 1998 may list rows by their parents' states, with a default for the rest."""

    def recipe(site: Site) -> Distribution | None:
        width = len(site.domain.states)
        if site.inputs or not width or element.first("table"):
            raise NotUnderstood("its <ENTRY> rows are not the only table of a node with states")
        limits.require_table(name, site.row_count * width)
        rows = np.full((site.row_count, width), math.nan)
        positions = [{state: at for at, state in enumerate(domain.states)} for domain in site.parents.values()]
        for entry in filter(None, [element.only("default"), *element.all("entry")]):
            states, row = [_unquoted(each.text.strip()) for each in entry.all("value", "outcome")], 0
            numbers = (entry.only("table") or entry).numbers(f"This row of {name}")
            if len(numbers) != width:
                entry.fail(f"This row of {name} needs {width:,} numbers, but has {len(numbers):,}.")
            if entry.tag == "default":
                rows[:] = numbers
                continue
            if len(states) != len(positions) or not all(map(dict.__contains__, positions, states)):
                entry.fail(f"This row of {name} does not name one state of each parent.")
            for state, known in zip(states, positions, strict=True):
                row = row * len(known) + known[state]
            rows[row] = numbers
        if len(missing := np.flatnonzero(np.isnan(rows[:, 0]))):
            element.fail(f"{name} lacks the row for {site.describe_row(int(missing[0]))}.")
        return recipes.table(rows)(site)

    return recipe


def _is_in_per_cent(numbers: Floats, width: int, child_first: bool) -> bool:
    if len(numbers) % width:
        return False
    rows = numbers.reshape(width, -1).T if child_first else numbers.reshape(-1, width)
    return bool((abs(rows.sum(axis=1) - 100) <= 0.1).all())
