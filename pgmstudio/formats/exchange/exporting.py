"""Making a model fit another program's format: identifiers that it accepts, and the nearest exact form of the rest."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pgmstudio.formats.losses import left_out
from pgmstudio.formats.plain_network import written_out
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.formula import Written
from pgmstudio.model.distributions.linear import Amounts, Linear
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Interval, Site, combinations
from pgmstudio.model.errors import FileError, MissingNumbers, listed
from pgmstudio.model.formulas import syntax
from pgmstudio.model.laws import Point
from pgmstudio.model.tabulation import law_of, reason_of, tabulate
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

Holds = Callable[[Distribution, Site], bool]
"""Whether a format can say this distribution as it is. Tables, and amounts without weights, are never asked about."""

_TAG = re.compile(r"(XDSL|NET|DNE): ")


def tagged(tag: str, text: str) -> str:
    """A property that only the format XDSL, NET or DNE can take back. Those of BIF and XMLBIF are free text."""
    return f"{tag}: {text}"


def own_properties(properties: Iterable[str], tag: str = "") -> list[str]:
    """Those that came from this format, without the tag."""
    return [text.removeprefix(f"{tag}: ") if tag else text for text in properties if _tag_of(text) == tag]


def _tag_of(text: str) -> str:
    return match[1] if (match := _TAG.match(text)) else ""


def identifier(name: str, first: str = "x", longest: int | None = None) -> str:
    """ASCII letters, digits and underscores, with `first` in front unless it starts with a letter."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    safe = re.sub(r"[^A-Za-z0-9_]+", "_", letters.replace("<", "lt_").replace(">", "gt_"))
    safe = safe if safe == name else safe.strip("_")
    return (safe if safe[:1].isalpha() else first + safe)[:longest]


def safe_names(
    names: Iterable[str], safe: Callable[[str], str] = identifier, fold: Callable[[str], str] = str
) -> dict[str, str]:
    """Distinct, even after `fold`. A name that is safe already stays; one that clashes gets a number."""
    wanted = {name: safe(name) for name in names}
    if len(set(map(fold, wanted.values()))) == len(wanted):
        return wanted
    written, taken, counts = {}, set(), dict[str, int]()
    for name in sorted(wanted, key=lambda each: wanted[each] != each):
        stem = found = wanted[name]
        while fold(found) in taken:
            counts[stem] = counts.get(stem, 1) + 1
            ending = f"_{counts[stem]}"
            found = stem + ending if safe(stem + ending) == stem + ending else stem[: -len(ending)] + ending
        taken.add(fold(found))
        written[name] = found
    return {name: written[name] for name in wanted}


class Identifiers:
    """How the nodes and their states are written; `losses` tells each that differs."""

    def __init__(
        self,
        model: Model,
        node: Callable[[str], str] = identifier,
        state: Callable[[str], str] | None = None,
        fold: Callable[[str], str] = str,
    ) -> None:
        self.nodes = safe_names(model.variables, node, fold)
        self.states = {name: safe_names(v.states, state or node, fold) for name, v in model.variables.items()}
        self.losses = [f"The node “{old}” is written as “{new}”." for old, new in self.nodes.items() if old != new]
        for name, states in self.states.items():
            if changed := [f"“{old}” as “{new}”" for old, new in states.items() if old != new]:
                self.losses.append(f"States of {name} are written otherwise: {listed(changed)}.")


def nearest_form(
    model: Model,
    format_name: str,
    holds: Holds = lambda *_: False,
    holds_time: Callable[[Model], bool] | None = None,
    holds_parameters: bool = False,
    holds_fields: bool = False,
) -> tuple[Model, list[str]]:
    """With only tables, plain amounts, what the format `holds`, and sketched nodes; and a sentence for each change.

    Plates are unrolled, and so is time unless the format holds that of this model. Parameters are folded in,
    or with `holds_parameters` only into the distributions that it does not hold.
    """
    variables = model.variables
    if not holds_fields and (field := [name for name, variable in variables.items() if variable.is_in_field]):
        raise FileError(
            f"{format_name} has no place for the random field of {listed(field, 3)}. Write UAI, or save a project."
        )
    has_inputs = any(variables[name].repeats for name in variables.parameters)
    if variables.in_time and not model.plates and not has_inputs and holds_time and holds_time(model):
        changes: list[str] = []
    else:
        model, changes = written_out(model, format_name)
    if holds_parameters and model.variables.parameters:
        present = model.variables
        plain_ones = {
            name: variable
            for name, variable in _without_parameters(model).variables.items()
            if (form := present[name].distribution) and not holds(form, present.site(name))
        }
        model = replace(model, variables=present.updated(plain_ones))
    elif parameters := model.variables.parameters:
        changes.append(f"Fixed parameters are left out, and their present values are used: {listed(parameters)}.")
        model = _without_parameters(model)
    variables = model.variables
    foreign = {
        (name, step): site.row_count * (len(variable.states) or 1)
        for name, variable in variables.items()
        for step in variable.forms
        if not isinstance(form := variable.distribution_at(step), Table | Weights | None)
        and not (isinstance(form, Amounts) and form.rows.shape[1] == 1 and not variable.states)
        and not holds(form, site := variables.site(name, step=step))
    }
    for (name, _), size in foreign.items():
        limits.require_table(name, size)
    limits.require_model(len(variables), sum(foreign.values()))
    changed: dict[str, Variable] = {}
    for name, step in foreign:
        plain = _tabulated(variables.family(name, step), name, format_name)
        changed[name] = changed.get(name, variables[name]).with_form(step, plain)
    if changed:
        changes.append(f"The distributions of {listed(list(changed))} are written as plain tables.")
    return replace(model, variables=variables.updated(changed)), changes


def with_plain_tables(model: Model, format_name: str, holds_fields: bool = False) -> tuple[Model, list[str]]:
    """For a format that knows only discrete nodes and full tables."""
    if continuous := [name for name, each in model.variables.items() if not (each.states or each.is_parameter)]:
        raise FileError(
            f"{format_name} has no place for continuous nodes. Discretise {listed(continuous)}, or save a project."
        )
    return nearest_form(model, format_name, holds_fields=holds_fields)


def _without_parameters(model: Model) -> Model:
    variables = model.variables
    values = {name: form.value for name, v in variables.items() if isinstance(form := v.distribution, Constant)}

    def folded(variable: Variable) -> Variable:
        def change(form: Distribution, step: int | None) -> Distribution:
            site = variables.site(variable.name, step=step)
            used = {parent: values[parent] for parent in site.parents if parent in values}
            if isinstance(form, Written):
                terms = {parent: f"({value!r})" if value < 0 else repr(value) for parent, value in used.items()}
                return replace(form, texts=tuple(syntax.with_terms(text, terms) for text in form.texts))
            for parent, value in used.items() if isinstance(form, Linear) else ():
                plain = form.without_parent(site, parent, [value])
                assert isinstance(plain, Rows) and isinstance(form, Rows)  # a softmax may become a table
                form = plain.with_rows(plain.rows, form.invented)  # nothing is lost, so nothing is marked
                site = replace(site, parents={key: each for key, each in site.parents.items() if key != parent})
            return form

        links = tuple(link for link in variable.links if link.parent not in values)
        changed = replace(variable.with_each_form(change), links=links, length_formula="")
        if changed.initial_count < len(changed.initial):
            raise FileError(f"A parameter feeds only the first slice of {variable.name}. Unroll the model first.")
        return changed

    kept = {name: v if values.keys().isdisjoint(v.parents) else folded(v) for name, v in variables.items()}
    return replace(model, variables=Variables(kept).without(values), evidence=model.evidence.without(values))


def _tabulated(family: Variables, name: str, format_name: str) -> Distribution:
    variable, site = family[name], family.site(name)
    form = variable.distribution
    assert form is not None
    if site.inputs or not (variable.states or variable.role == "utility"):
        continuous = [each for each in (*variable.parents, name) if not family[each].states]
        raise FileError(
            f"{format_name} has no place for the {form.title.lower()} of {name}. "
            f"Discretise {listed(continuous)}, or save a project."
        )
    try:
        if flaw := form.flaw(site):
            raise MissingNumbers(flaw, [name])
        if variable.states:
            return Table(tabulate(family, name), form.invented_count > 0)
        law = law_of(family, name, combinations(dict(zip(site.parents, site.sizes, strict=True))))
        if not isinstance(law, Point):
            raise MissingNumbers("it is a utility that is not certain", [name])
        return Amounts(np.broadcast_to(law.value, (site.row_count, 1)), False)
    except MissingNumbers as error:
        raise FileError(f"{name} cannot be written as a table, because {reason_of(error)}.") from None


def are_unbroken(intervals: Sequence[Interval]) -> bool:
    """Whether there are some, and each starts where the one before ends."""
    return bool(intervals) and all(a[1] == b[0] for a, b in pairwise(intervals))


def number_text(numbers: Floats, separator: str = " ") -> str:
    """The shortest that reads back to the same floats."""
    return separator.join([text.removesuffix(".0") for text in map(repr, numbers.ravel().tolist())])


def remaining_losses(model: Model, format_name: str, kept: Collection[str], tag: str = "") -> list[str]:
    """What `left_out` names, and what every exchange format loses. `tag` is that of the format's own properties."""

    def having(test: Callable[[Variable], object]) -> list[str]:
        return [name for name, variable in model.variables.items() if test(variable)]

    def has_foreign(properties: Iterable[str]) -> bool:
        return any(_tag_of(text) != tag for text in properties)

    sentences = {
        "The placeholder rows of {} are written as ordinary numbers.": having(lambda v: v.invented_count),
        "Rows of {} do not sum to 1, and other programs may refuse or rescale them.": having(lambda v: v.is_draft),
        "The LaTeX labels of {} become plain text.": having(lambda v: v.latex),
        "Properties that came from another format are left out of {}.": ["the model"] * has_foreign(model.properties)
        + having(lambda v: has_foreign(v.properties)),
    }
    return left_out(model, format_name, kept) + [text.format(listed(n)) for text, n in sentences.items() if n]
