"""Writing a Netica network."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from pgmstudio.formats.exchange import exporting
from pgmstudio.formats.exchange.exporting import number_text, own_properties, safe_names
from pgmstudio.formats.exchange.expressions import Untranslatable
from pgmstudio.formats.netica import drawing
from pgmstudio.formats.netica.equation_writer import equation_of, is_equation
from pgmstudio.formats.netica.equations import rows_of
from pgmstudio.formats.netica.kept import NODE_SET, TAG, statements_of
from pgmstudio.formats.netica.reader import UNTITLED
from pgmstudio.formats.netica.states import thresholds
from pgmstudio.formats.netica.syntax import quoted
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Discrete
from pgmstudio.model.errors import FileError, listed
from pgmstudio.model.findings import (
    Excluded,
    Intervention,
    Likelihood,
    Measured,
    Observed,
    Shaded,
    is_forced,
    state_weights,
)
from pgmstudio.model.links import Link
from pgmstudio.model.looks import Point
from pgmstudio.model.timeline import Time
from pgmstudio.model.variable import Variable

_KINDS = {"random": "NATURE", "decision": "DECISION", "utility": "UTILITY"}
_KEPT = (
    *("tables", "distributions", "states", "the numbers and intervals of states", "continuous values", "the evidence"),
    *("the roles of decisions and utilities", "the labels of states", "labels", "descriptions"),
    *("colours", "bends", "text notes"),
)


def write(model: Model) -> tuple[bytes, list[str]]:
    """The file, and a sentence for each thing that it loses or renames."""
    model, changes = exporting.nearest_form(model, "DNE", is_equation, _holds_time, holds_parameters=True)
    writer = _Writer(model)
    text = "\n".join([*writer.lines(), ""])
    told = [sentence.format(listed(names)) for sentence, names in writer.lost.items()]
    return text.encode(), changes + writer.ids.losses + told + exporting.remaining_losses(model, "DNE", _KEPT, TAG)


def _holds_time(model: Model) -> bool:
    """Netica has delays, but no tables for the first slices and no findings along time."""
    variables = model.variables
    timed = [variables[name] for name in variables.in_time]
    return not any(v.name in model.evidence or any(v.initial) or any(k.first_only for k in v.links) for v in timed)


def _identifier(name: str) -> str:
    return exporting.identifier(name, longest=30)


def _list(items: Iterable[str]) -> str:
    return f"({', '.join(items)})"


def _numbers(numbers: Iterable[float]) -> str:
    return f"({number_text(np.array(list(numbers), dtype=np.float64), ', ').replace('inf', 'INFINITY')})"


def _table(rows: Floats) -> str:
    return "\n\t\t(" + ",\n\t\t ".join(number_text(row, ", ") for row in rows) + ")"


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, variables = model, model.variables
        self.lost: dict[str, list[str]] = {}
        self.equations = {name for name, variable in variables.items() if _has_equation(variable)}
        spoken = {each for name in self.equations for each in (name, *variables[name].parents)}
        self.only_titled = {
            name
            for name, v in variables.items()
            if name not in spoken and any(_identifier(state) != state for state in v.states) and not v.discrete.labels
        }  # states may have titles and no names, and so need no renaming
        named = variables.updated({name: Variable(name, Continuous()) for name in self.only_titled})
        self.ids = exporting.Identifiers(replace(model, variables=named), _identifier)
        places = [*model.looks.positions.values(), *(note.position for note in model.looks.notes.values())]
        lowest = np.min([*places, (0, 0)], axis=0)
        self.shift = np.where(lowest < 0, 100 - lowest, 0)  # Netica shows nothing left of or above 0

    def lose(self, sentence: str, name: str) -> None:
        self.lost.setdefault(sentence, []).append(name)

    def lines(self) -> Iterator[str]:
        model, looks, names = self.model, self.model.looks, self.ids.nodes
        taken = safe_names([*names.values(), *(f"NOTE{number} " for number in looks.notes)], _identifier)
        notes = dict(zip(list(taken.values())[len(names) :], looks.notes.values(), strict=True))
        sets: dict[str, list[str]] = {}
        for name, variable in model.variables.items():
            for text in own_properties(variable.properties, TAG):
                if text.startswith(NODE_SET):
                    sets.setdefault(_identifier(text.removeprefix(NODE_SET)), []).append(names[name])
        colors = {names[name]: color for name, color in looks.colors.items() if name in names}
        for name, color in (colors | {name: note.color for name, note in notes.items() if note.color}).items():
            sets.setdefault(f"Color_{color[1:].lower()}", []).append(name)
        title = _identifier(model.title) if model.title else UNTITLED
        yield from ("// ~->[DNET-1]->~", "", f"bnet {title} {{")
        if model.variables.in_time:
            yield "numdimensions = 1;"
            if model.time.steps != Time.steps:
                self.lose("DNE has no place for {}.", "the number of slices")
        yield from _texts(title=model.title * (model.title != title or title == UNTITLED), comment=model.notes)
        yield from statements_of(model.properties)
        yield "visual V1 {\n\tdefdispform = BELIEFBARS;\n\tnodelabeling = TITLE;"
        yield from (
            f"\tNodeSet {name} {{Color = 0x00{name[-6:]};}};" for name in sets if drawing.COLOR_SET.fullmatch(name)
        )
        yield "\t};"
        for name, variable in model.variables.items():
            yield "\n\t".join([f"\nnode {names[name]} {{", *self.fields(variable), *self.visual(variable), "};"])
        for name, note in notes.items():
            fields = ["kind = CONSTANT;", "discrete = FALSE;", "parents = ();", *_texts(title=note.text)]
            yield "\n\t".join(
                [f"\nnode {name} {{", *fields, f"visual V1 {{center = {self.point(note.position)};}};", "};"]
            )
        yield from (f"NodeSet {name} {{Nodes = {_list(members)};}};" for name, members in sets.items())
        yield "};"

    def point(self, point: Point) -> str:
        return f"({round(point[0] + self.shift[0])}, {round(point[1] + self.shift[1])})"

    def links(self, variable: Variable) -> list[Link]:
        """An equation uses a constant without a link."""
        is_free = variable.name in self.equations
        return [link for link in variable.links if not (is_free and self.model.variables[link.parent].is_parameter)]

    def fields(self, variable: Variable) -> Iterator[str]:
        name, form, links = variable.name, variable.distribution, self.links(variable)
        parents = [self.ids.nodes[link.parent] for link in links]
        yield f"kind = {'CONSTANT' if variable.is_parameter else _KINDS[variable.role]};"
        yield from self.states(variable)
        if isinstance(form, Constant):
            yield from (f"levels = {_numbers([form.low, form.high])};", f"value = {form.value!r};")
        elif form is not None:
            yield f"chance = {'DETERMIN' if isinstance(form, Amounts | Formula) else 'CHANCE'};"
        yield f"parents = {_list(parents)};"
        yield from self.numbers(variable, links)
        if any(link.lag for link in links):
            yield f"delays = {_list(f'({link.lag})' for link in links)};"
        if variable.in_time:
            yield "persist = (1);"
        yield from _texts(title=variable.label or name * (name != self.ids.nodes[name]), comment=variable.notes)
        stays = name not in self.equations
        yield from statements_of(variable.properties, [self.ids.nodes[name], *parents] if stays else ())
        yield from self.finding(variable)

    def states(self, variable: Variable) -> Iterator[str]:
        name, domain = variable.name, variable.domain
        if not isinstance(domain, Discrete):
            if domain.length > 1:
                raise FileError(f"DNE has no place for the vector {name}. Save a project.")
            yield "discrete = FALSE;"
            return
        edges, names = thresholds(domain), tuple(self.ids.states[name].values())
        yield f"discrete = {'FALSE' if edges else 'TRUE'};"
        if names:
            yield f"states = {_list(names)};"
        if domain.titles != names:
            yield f"statetitles = {_list(map(quoted, domain.titles))};"
        if levels := edges or domain.values:
            yield f"levels = {_numbers(levels)};"
        if domain.intervals and not edges:
            self.lose("The intervals of {} have gaps or are out of order, and are left out.", name)
        if (
            edges
            and domain.values
            and not all(map(math.isclose, domain.values, np.convolve(edges, [0.5, 0.5], "valid")))
        ):
            self.lose("The states of {} keep their intervals, but not their numbers.", name)

    def numbers(self, variable: Variable, links: list[Link]) -> Iterator[str]:
        name, form, variables = variable.name, variable.distribution, self.model.variables
        if isinstance(form, Table):
            yield f"probs = {_table(form.rows)};"
        elif name in self.equations and form is not None:
            wanted = {
                link.key: self.ids.nodes[link.parent] + f" {link.lag}" * bool(link.lag) for link in variable.links
            }
            safe = safe_names([self.ids.nodes[name], *wanted.values()], _identifier)
            names = {key: safe[each] for key, each in wanted.items()} | {name: self.ids.nodes[name]}
            owners = {link.key: link.parent for link in links} | {name: name}
            states = {key: list(self.ids.states[owner].values()) for key, owner in owners.items()}
            inputs = [names[link.key] for link in links]
            if any(link.lag for link in links):
                yield f"inputs = {_list(inputs)};"
            site = variables.site(name)
            limits.require_table(name, site.row_count * len(variable.states))
            try:
                rows = rows_of(form, site, variables)
            except Untranslatable as error:
                raise FileError(f"{name} cannot be written, because {error}.") from None
            if rows is not None and variable.states and isinstance(form, Formula):
                yield f"functable = {_list(states[name][position] for position in rows.argmax(axis=1))};"
            elif rows is not None:  # Netica computes with tables alone
                yield f"{'probs' if variable.states else 'functable'} = {_table(rows)};"
            else:
                self.lose("Netica computes with {} only once it has levels and has made tables of the equations.", name)
            yield f"equation = {quoted(equation_of(form, site, names, states, inputs))};"
        elif isinstance(form, Amounts):
            yield f"functable = {_table(form.rows)};"

    def finding(self, variable: Variable) -> Iterator[str]:
        name, finding = variable.name, self.model.evidence.get(variable.name)
        match None if is_forced(finding) and variable.role != "decision" else finding:
            case Observed(state) | Intervention(state):
                yield f"evidence = {self.ids.states[name].get(state) or f'#{variable.position(state)}'};"
            case Measured(value):
                yield f"value = {value[0]!r};"
            case Excluded() | Likelihood() as soft:
                weights = np.array(state_weights(variable, soft))
                yield f"likelihood = {_numbers(weights / max(1, weights.max()))};"
            case _ if not isinstance(finding, Shaded | None):
                self.lose("DNE has no place for the intervention or fixed probability on {}.", name)

    def visual(self, variable: Variable) -> Iterator[str]:
        looks = self.model.looks
        if head := looks.positions.get(variable.name):
            yield f"visual V1 {{\n\t\tcenter = {self.point(head)};"
            for place, link in enumerate(self.links(variable), 1):
                if (bend := looks.bends.get(link.arrow(variable.name))) and (tail := looks.positions.get(link.parent)):
                    yield f"\tlink {place} {{path = {_list(map(self.point, drawing.path_of(bend, tail, head)))};}};"
            yield "\t};"


def _has_equation(variable: Variable) -> bool:
    form = variable.distribution
    return not isinstance(form, Table | Constant | None) and not (isinstance(form, Amounts) and form.rows.shape[1] == 1)


def _texts(**texts: str) -> list[str]:
    return [f"{key} = {quoted(text)};" for key, text in texts.items() if text]
