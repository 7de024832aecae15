"""The XDSL element for each node."""

import numpy as np

from pgmstudio.formats.exchange.exporting import Identifiers, are_unbroken, number_text
from pgmstudio.formats.exchange.expressions import GENIE, Untranslatable, expression_of
from pgmstudio.formats.exchange.markup import Element
from pgmstudio.formats.xdsl.equations import intervals_of
from pgmstudio.formats.xdsl.fitting import inner_edges, strengths_of
from pgmstudio.formats.xdsl.remains import NO_NUMBERS, remains_in
from pgmstudio.model import limits
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import FileError, listed
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

_STAND_INS = "XDSL needs numbers for every node, so {} got stand-ins, which other programs will take for real."
_NUMBERS = "XDSL holds either rising, unbroken intervals or numbers for states, so some are left out of {}."
_LAGS = "The temporal parents of {} are written in rising order of their lags. Compare with GeNIe."
_ONE_STATE = "GeNIe may refuse nodes with one state: {}."


class NodeWriter:
    def __init__(self, variables: Variables, names: Identifiers) -> None:
        self.variables, self.names = variables, names
        self.affected: dict[str, dict[str, None]] = {each: {} for each in (_STAND_INS, _NUMBERS, _LAGS, _ONE_STATE)}
        self.edges: dict[str, list[float]] = {}
        """Of the equations that have a node for their intervals."""
        for name, variable in variables.items():
            edges = inner_edges(variable.distribution, variables.site(name))
            if edges and self.edges.setdefault(variable.parents[0], edges) != edges:
                raise FileError(f"XDSL has room for only one set of intervals of {variable.parents[0]}.")

    def losses(self) -> list[str]:
        return [sentence.format(listed(list(names))) for sentence, names in self.affected.items() if names]

    def declaration(self, name: str) -> Element:
        variable, remains = self.variables[name], remains_in(self.variables[name].properties)
        rest = remains.get("variable") or Element("")
        body = self._definition(variable, 0, rest)
        if variable.distribution is None and (original := self._original(variable, body, remains)):
            self.affected[_STAND_INS].pop(name, None)
            return original
        element = Element(
            body.tag, body.attributes | rest.attributes | ({"dynamic": "plate"} if variable.in_time else {})
        )
        extras = {each.get("id"): each.attributes for each in rest.all("state")}
        for state in self.names.states[name].values():
            element.children.append(Element("state", {"id": state, **extras.get(state, {})}))
        if len(variable.states) == 1:
            self.affected[_ONE_STATE][name] = None
        if variable.states and not inner_edges(variable.distribution, self.variables.site(name)):
            self._add_state_numbers(element, variable)
        taken = "state", "definition", "discretization", "deterministic"
        element.children += [*body.children, *(each for each in rest.children if each.tag not in taken)]
        if variable.distribution is None and variable.role != "decision":
            element.add("property", "true", id=NO_NUMBERS)
        return element

    def temporal_definitions(self, name: str) -> list[Element]:
        variable = self.variables[name]
        rest, lags = remains_in(variable.properties).get("variable"), {link.lag for link in variable.links} - {0}
        if len(lags) > 1:
            self.affected[_LAGS][name] = None
        return [self._definition(variable, lag, rest or Element("")) for lag in sorted(lags)]

    def _original(self, variable: Variable, body: Element, remains: dict[str, Element]) -> Element | None:
        """What was not understood goes back as it came, if it still has the same name, states and parents."""

        def outline(element: Element) -> object:
            return element.get("id"), element.text_of("parents").split()

        for element in remains["original"].children if "original" in remains else ():
            is_same = [each.get("id") for each in element.all("state")] == list(variable.states)
            if is_same and outline(element) == outline(body) and not variable.initial:
                return element if (element.get("dynamic") == "plate") == variable.in_time else None
        return None

    def _add_state_numbers(self, element: Element, variable: Variable) -> None:
        values, intervals = variable.discrete.values, variable.discrete.intervals
        fits = are_unbroken(intervals or ())
        if intervals and fits:
            element.add("intervals", number_text(np.array([intervals[0][0], *(high for _, high in intervals)])))
        elif values:
            element.add("pointvalues", number_text(np.array(values)))
        if intervals and (values or not fits):
            self.affected[_NUMBERS][variable.name] = None

    def _definition(self, variable: Variable, order: int, rest: Element) -> Element:
        """The parents of one order, and numbers that cover those of the lower orders too."""
        step = order if order < len(variable.initial) else None
        form, site = variable.distribution_at(step), self.variables.site(variable.name, step=step)
        links = sorted(variable.links_at(step), key=lambda link: link.lag)
        if (keys := [link.key for link in links]) != list(site.parents):
            form = form and form.with_parent_order(site, keys)
            site = Site(site.name, site.domain, {key: site.parents[key] for key in keys})
        element = Element("", {"id": self.names.nodes[variable.name], **({"order": str(order)} if order else {})})
        if parents := [self.names.nodes[link.parent] for link in links if link.lag == order]:
            element.add("parents", " ".join(parents))
        if form is None and variable.role != "decision":
            self.affected[_STAND_INS][variable.name] = None
        if variable.role == "decision" and not variable.states:
            raise FileError(f"XDSL has no place for the continuous decision {variable.name}. Discretise it first.")
        if variable.role == "decision":
            element.tag = "decision"
        elif variable.states:
            self._add_table(element, form, site, self._is_deterministic(variable, rest))
        elif variable.role == "utility":
            self._add_utility(element, form, site)
        else:
            self._add_equation(element, form, site, rest)
        return element

    def _is_deterministic(self, variable: Variable, rest: Element) -> bool:
        """Only if it came so, since other readers know only tables."""
        forms = map(variable.distribution_at, variable.forms)
        return bool(rest.first("deterministic")) and all(
            isinstance(form, Table) and not form.is_draft and np.isin(form.rows, (0, 1)).all() for form in forms
        )

    def _add_table(self, element: Element, form: Distribution | None, site: Site, is_deterministic: bool) -> None:
        states = list(self.names.states[site.name].values())
        if isinstance(form, NoisyMax):
            element.tag, strengths = "noisymax", strengths_of(form, site) or []
            if strengths:
                element.add("strengths", " ".join(str(at) for own in strengths for at in own))
            spans = form.spans(site).values()
            order = [span.start + at for span, own in zip(spans, strengths, strict=True) for at in own]
            element.add("parameters", number_text(form.rows[[*order, -1]]))
        elif isinstance(form, Table) and is_deterministic:
            element.tag = "deterministic"
            element.add("resultingstates", " ".join(states[at] for at in form.rows.argmax(axis=1)))
        else:
            count = len(states)
            limits.require_table(site.name, count * (site.row_count if form is None or not site.inputs else count))
            plain = Table(np.eye(count)) if form and site.inputs else form or Table.uniform(site.row_count, count)
            assert isinstance(plain, Table)
            element.tag = "cpt"
            element.add("probabilities", number_text(plain.rows))

    def _add_utility(self, element: Element, form: Distribution | None, site: Site) -> None:
        if site.inputs and any(self.variables[p].role != "utility" for p in self.variables[site.name].parents):
            raise FileError(
                f"In XDSL the parents of the utility {site.name} must all have states, or all be utilities. "
                "Discretise the continuous ones, or save a project."
            )
        limits.require_table(site.name, site.row_count)
        form = form or Amounts(np.zeros((site.row_count, 1 + len(site.inputs))))
        if not site.parents.keys() - site.inputs and site.inputs and isinstance(form, Amounts) and not form.rows[0, 0]:
            element.tag = "mau"
            element.add("weights", number_text(form.rows[0, 1:]))
        elif isinstance(form, Amounts) and not site.inputs:
            element.tag = "utility"
            element.add("utilities", number_text(form.rows))
        elif not site.inputs:
            raise FileError(f"XDSL needs a table of amounts for the utility {site.name}.")
        else:
            element.tag = "maux"
            element.add("expression", self._expression(form, site))

    def _add_equation(self, element: Element, form: Distribution | None, site: Site, rest: Element) -> None:
        element.tag, bounds = "equation", dict((rest.first("definition") or Element("")).attributes)
        edges, old = self.edges.get(site.name), rest.first("discretization")
        if edges and edges != [high for _, high in intervals_of(rest)[:-1]]:
            reach, old = (edges[-1] - edges[0]) or 1, Element("discretization")
            bounds = {"lower": repr(edges[0] - reach), "upper": repr(edges[-1] + reach)}
            for edge in (*edges, edges[-1] + reach):
                old.add("interval", upper=repr(edge))
        text = f"{element.get('id')}={self._expression(form, site) if form else 0}"
        element.children += [Element("definition", bounds, text), *filter(None, [old])]

    def _expression(self, form: Distribution, site: Site) -> str:
        members = site.name, *site.parents
        states = {name: list(self.names.states[name].values()) for name in members}
        try:
            return expression_of(form, GENIE, site, {name: self.names.nodes[name] for name in members}, states)
        except Untranslatable as error:
            raise FileError(f"{site.name} cannot be written as an equation, because {error}.") from None
