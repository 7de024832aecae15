"""Writing NET. A model in time becomes a class with temporal clones."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from pgmstudio.formats.exchange import exporting
from pgmstudio.formats.exchange.exporting import are_unbroken, identifier, number_text, own_properties, safe_names
from pgmstudio.formats.exchange.expressions import HUGIN
from pgmstudio.formats.exchange.expressions.writing import is_boolean
from pgmstudio.formats.hugin import bodies
from pgmstudio.formats.hugin.clones import static_clones
from pgmstudio.formats.hugin.placing import NODE_SIZE
from pgmstudio.formats.hugin.reader import OF_POTENTIAL, TAG
from pgmstudio.formats.hugin.syntax import items, quoted
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete, Site
from pgmstudio.model.errors import FileError, listed
from pgmstudio.model.variable import Variable

TITLE = "Hugin NET"
_KEPT = (
    *("tables", "distributions", "states", "the numbers and intervals of states", "continuous values", "labels"),
    *("the roles of decisions and utilities", "descriptions"),
)
_RESERVED = {
    *("net", "class", "node", "discrete", "continuous", "decision", "utility", "function", "temporal", "instance"),
    *("potential", "normal", "data", "states", "label", "position", "infinity", "true", "false"),
    *HUGIN.functions,
    *HUGIN.draws,
}
_PROPERTY = re.compile(r'\w+ = (?:[^";{}%=]|"(?:[^"\\]|\\.)*+")*+', re.S)


def write(model: Model, as_class: bool = False) -> tuple[bytes, list[str]]:
    def holds(_: Distribution, site: Site) -> bool:
        return not site.domain.states and flat.variables[site.name].role != "utility"

    flat, unrolled = exporting.nearest_form(model, TITLE, lambda *_: True, _holds_time)
    flat, tabulated = exporting.nearest_form(flat, TITLE, holds, _holds_time)
    losses = list(dict.fromkeys(unrolled + tabulated))
    writer = _Writer(flat, as_class or bool(flat.variables.in_time))
    text = "\n".join(writer.lines())
    return text.encode(), losses + writer.losses + exporting.remaining_losses(flat, TITLE, _KEPT, TAG)


def write_class(model: Model) -> tuple[bytes, list[str]]:
    return write(model, as_class=True)


def _holds_time(model: Model) -> bool:
    variables = model.variables.values()
    if any(
        variable.role != "random" or (isinstance(variable.distribution, Formula) and not variable.states)
        for variable in variables
    ):
        return False
    is_plain = all(variable.in_time and variable.initial_count <= 1 for variable in variables)
    return is_plain or static_clones(model) is not None


def _safe(name: str) -> str:
    return f"{safe}_" if (safe := identifier(name)) in _RESERVED else safe


class _Writer:
    def __init__(self, model: Model, is_class: bool) -> None:
        self.model, self.variables, self.is_class = model, model.variables, is_class
        self.ids = safe_names(self.variables, _safe)
        self.losses = [f"The node “{old}” is written as “{new}”." for old, new in self.ids.items() if old != new]
        self.masters = (static_clones(model) if self.variables.in_time else None) or {}
        self.clones = {master: self.ids[clone] for clone, master in self.masters.items()}
        self.has_first_slice = bool(self.variables.in_time) and not self.masters
        if self.has_first_slice:
            prefix = "T_"
            while any(each.startswith(prefix) for each in self.ids.values()):
                prefix = f"T{prefix}"
            self.clones = {name: prefix + each for name, each in self.ids.items()}
        self.functions = self._functions()
        self.corners = self._corners()
        if sketched := [
            n for n, v in self.variables.items() if v.role != "decision" and not all(map(v.distribution_at, v.forms))
        ]:
            self.losses.append(f"No numbers are written for {listed(sketched)}, and readers of NET fill in defaults.")

    def _functions(self) -> dict[str, str]:
        """The expressions of the formulas that no other kind of node depends on."""
        found: dict[str, str] = {}
        needed: set[str] = set()
        for name in reversed(list(topological_order(self.variables))):
            variable = self.variables[name]
            is_free = name not in needed and variable.role == "random" and not variable.states
            if is_free and (text := bodies.function_text(variable.distribution, self.variables.site(name), self.ids)):
                found[name] = text
            else:
                needed.update(variable.parents)
        return found

    def _corners(self) -> dict[str, tuple[int, int]]:
        positions = {name: at for name, at in self.model.looks.positions.items() if name in self.variables}
        if not positions:
            return {}
        points = np.array(list(positions.values())) * (1, 1 if self.is_class else -1)
        corners = (points - points.min(axis=0) + 20).round().astype(int).tolist()
        found = {self.ids[name]: (x, y) for name, (x, y) in zip(positions, corners, strict=True)}
        if self.has_first_slice:  # the clones go on the left
            shift = max(x for x, _ in found.values()) + 2 * NODE_SIZE[0]
            earlier = {self.clones[name]: found[self.ids[name]] for name in positions}
            found = earlier | {name: (x + shift, y) for name, (x, y) in found.items()}
        return found

    def lines(self) -> Iterator[str]:
        model = self.model
        header = {"inputs": "()", "outputs": "()"} if self.is_class else {}
        header["node_size"] = "({} {})".format(*NODE_SIZE)
        header |= {key: quoted(text) for key, text in (("label", model.title), ("HR_Desc", model.notes)) if text}
        if self.clones:
            header["HR_DBN_Num_Slices"] = f'"{max(1, model.time.steps - self.has_first_slice)}"'
        heading = f"class {_safe(model.title or 'Model')}" if self.is_class else "net"
        yield _block(heading, header | _properties(model.properties), is_closed=not self.is_class)
        for name, variable in self.variables.items():
            if name not in self.masters:
                yield _block(f"{self._kind(variable)} {self.ids[name]}", self._attributes(variable))
        static = {master: self.variables[clone] for clone, master in self.masters.items()}
        for master, clone in self.clones.items():
            looks = self._attributes(static[master]) if static else self._position(clone)
            own = {key: text for key, text in looks.items() if key not in ("states", "subtype", "state_values")}
            yield _block(f"temporal {clone} : {self.ids[master]}", own)
        for name, variable in self.variables.items():
            if self.has_first_slice:
                yield self._potential(variable, 0, self.clones[name], self.clones)
            yield self._potential(variable, None, self.ids[name], self.ids)
        yield "}\n" * self.is_class

    def _kind(self, variable: Variable) -> str:
        if variable.domain.length > 1 or (variable.role == "decision" and not variable.states):
            raise FileError(f"{TITLE} has no place for {variable.name}, a vector or a decision without states.")
        if variable.role != "random":
            return variable.role
        return "node" if variable.states else "function" if variable.name in self.functions else "continuous node"

    def _position(self, node: str) -> dict[str, str]:
        return {"position": "({} {})".format(*self.corners[node])} if node in self.corners else {}

    def _attributes(self, variable: Variable) -> dict[str, str]:
        name, domain = variable.name, variable.domain
        found = {"label": quoted(variable.label or name)} | self._position(self.ids[name])
        if isinstance(domain, Discrete):
            found |= {"states": f"({' '.join(map(quoted, domain.states))})"} | self._subtype(name, domain)
        if variable.notes:
            found["HR_Desc"] = quoted(variable.notes)
        return found | {key: text for key, text in _properties(variable.properties).items() if key not in found}

    def _subtype(self, name: str, domain: Discrete) -> dict[str, str]:
        """Hugin needs values that rise, and intervals that follow one another."""
        values, intervals, found = domain.values, domain.intervals, {}
        if intervals and are_unbroken(intervals):
            ends = number_text(np.array([intervals[0][0], *(high for _, high in intervals)]))
            found, intervals = {"subtype": "interval", "state_values": f"({ends.replace('inf', 'infinity')})"}, None
        elif values and bodies.rises(values):
            found, values = {"subtype": "number", "state_values": f"({number_text(np.array(values))})"}, None
        if values or intervals:
            self.losses.append(f"The {'numbers' if values else 'intervals'} of the states of {name} are left out.")
        return {"subtype": "boolean"} if is_boolean(domain) else found

    def _potential(self, variable: Variable, step: int | None, node: str, ids: Mapping[str, str]) -> str:
        site, form = self.variables.site(variable.name, step=step), variable.distribution_at(step)
        names = {link.key: (self.clones if link.lag else ids)[link.parent] for link in variable.links_at(step)}
        body = {}
        if variable.name in self.functions:
            body = {"model_nodes": "()", "model_data": f"({self.functions[variable.name]})"}
        elif isinstance(form, Table) or (isinstance(form, Amounts) and variable.role == "utility" and not site.inputs):
            body = {"data": bodies.table_data(form.rows, site)}
        elif form is not None:
            if variable.role == "utility" or (gaussian := bodies.gaussian_form(form, site)) is None:
                raise FileError(
                    f"{TITLE} has no place for the {form.title.lower()} of {variable.name}: its continuous nodes are "
                    "linear and normal, and its utilities tables. Discretise it or its parents, or save a project."
                )
            body = {"data": bodies.normal_data(gaussian, site, names)}
        for key, text in _properties(variable.properties, OF_POTENTIAL).items():
            if step is None and (key not in ("experience", "fading") or len(items(text)) == site.row_count):
                body.setdefault(key, text)
        return _block(f"potential ({node}{' | ' * bool(names)}{' '.join(names.values())})", body)


def _properties(properties: tuple[str, ...], prefix: str = "") -> dict[str, str]:
    own = [text.removeprefix(prefix) for text in own_properties(properties, TAG) if text.startswith(prefix)]
    pairs = (text.partition(" = ") for text in own if _PROPERTY.fullmatch(text))
    return {key: value for key, _, value in pairs}


def _block(heading: str, attributes: Mapping[str, str], is_closed: bool = True) -> str:
    return (
        f"{heading}\n{{\n" + "".join(f"    {key} = {text};\n" for key, text in attributes.items()) + "}\n" * is_closed
    )
