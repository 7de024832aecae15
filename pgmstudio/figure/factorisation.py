"""The joint distribution as a product of factors: in parts for the window, as LaTeX, and as text."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from pgmstudio.model.core import Model
from pgmstudio.model.edits import unused_name

_TEX_SPECIALS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "\n": " "},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}
LETTER_AND_NUMBER = re.compile(r"([A-Za-z])(?:_?([0-9]+))?")


class Term(NamedTuple):
    node: str
    parents: tuple[str, ...]


class Product(NamedTuple):
    terms: list[Term]
    hidden: list[str]
    """Names made up for the causes behind two-headed arrows, which are summed out."""


def factorise(model: Model) -> Product:
    """Parents before children, and otherwise in the model's order."""
    parents = {name: variable.parents for name, variable in model.variables.items()}
    hidden: list[str] = []
    for pair in model.variables.two_headed:
        hidden.append(cause := unused_name(f"u{len(hidden) + 1}", parents))
        parents.update({cause: (), **{name: (*parents[name], cause) for name in pair}})
    ordered: dict[str, Term] = {}
    pending = [*reversed(model.variables), *reversed(hidden)]
    while pending:
        name = pending[-1]
        if waiting := [parent for parent in reversed(parents[name]) if parent not in ordered]:
            pending += waiting
        else:
            ordered.setdefault(pending.pop(), Term(name, parents[name]))
    return Product(list(ordered.values()), hidden)


def latex_symbol(model: Model, name: str) -> str:
    variable = model.variables.get(name)
    if variable is not None and variable.latex:
        return variable.label.strip().strip("$")
    if short := LETTER_AND_NUMBER.fullmatch(name):
        return f"{short[1]}_{{{short[2]}}}" if short[2] else short[1]
    return rf"\text{{{name.translate(str.maketrans(_TEX_SPECIALS))}}}"


def as_latex(model: Model) -> str:
    return _written(model, lambda name: latex_symbol(model, name), r" \mid ", r"\, ", r"\sum_{{{}}} ")


def as_text(model: Model) -> str:
    return _written(model, str, " | ", " ", "Σ[{}] ")


def _written(model: Model, symbol: Callable[[str], str], bar: str, times: str, total: str) -> str:
    def listing(names: list[str] | tuple[str, ...]) -> str:
        return ", ".join(map(symbol, names))

    terms, hidden = factorise(model)
    factors = (f"p({symbol(node)}{bar if parents else ''}{listing(parents)})" for node, parents in terms)
    shown = [node for node, _ in terms if node in model.variables]
    return f"p({listing(shown)}) = {total.format(listing(hidden)) if hidden else ''}{times.join(factors)}"


def format_count(count: int) -> str:
    """In full, unless it is astronomical."""
    if count < 10**15:
        return f"{count:,}"
    exponent, fraction = divmod(math.log10(count), 1)
    return f"{10**fraction:.2f} × 10{f'{exponent:.0f}'.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
