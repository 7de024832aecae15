"""The joint distribution as a product of factors: in parts for the window, as LaTeX, and as text."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from pgmstudio.model.core import Model
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.edits import unused_name

T = TypeVar("T")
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


class Part(NamedTuple):
    """p(variables | given; parameters), or a potential ψ(variables). `node` is the one whose editor has it."""

    node: str | None
    variables: tuple[str, ...]
    given: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    is_potential: bool = False

    def arguments(self, symbol: Callable[[str], T], bar: str = " | ") -> list[T | str]:
        """What goes between the brackets."""
        sections = ("", self.variables), (bar, self.given), ("; ", self.parameters)
        pairs = ((", " if at else mark, symbol(name)) for mark, names in sections for at, name in enumerate(names))
        return [piece for pair in pairs for piece in pair][1:]


class Equation(NamedTuple):
    joint: Part
    is_normalised_by_z: bool
    hidden: list[str]
    factors: list[Part]


def equation(model: Model) -> Equation:
    """Potentials come first. A node's own is left out if its weights are all 1, unless the node has no other."""
    variables, (terms, hidden) = model.variables, factorise(model)
    fields = {name: v.distribution for name, v in variables.items() if isinstance(v.distribution, Weights)}
    linked, fixed = {name for scope in variables.potentials for name in scope}, set(variables.parameters)
    scopes = [(name,) for name, own in fields.items() if name not in linked or (own.rows != 1).any()]
    factors = [Part(scope[-1], scope, is_potential=True) for scope in (*scopes, *variables.potentials)]
    factors += [
        Part(node, (node,), tuple(p for p in parents if p not in fixed), tuple(p for p in parents if p in fixed))
        for node, parents in terms
        if node not in fields
    ]
    used = tuple(name for name in variables.parameters if variables.children[name])
    joint = Part(None, tuple(node for node, _ in terms if node in variables), (), used)
    return Equation(joint, bool(fields), hidden, factors)


def factorise(model: Model) -> Product:
    """Parents before children, and otherwise in the model's order. A fixed parameter has no term."""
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
    fixed = set(model.variables.parameters)
    return Product([term for term in ordered.values() if term.node not in fixed], hidden)


def latex_symbol(model: Model, name: str) -> str:
    variable = model.variables.get(name)
    if variable is not None and variable.latex:
        return variable.label.strip().strip("$")
    if short := LETTER_AND_NUMBER.fullmatch(name):
        return f"{short[1]}_{{{short[2]}}}" if short[2] else short[1]
    return rf"\text{{{name.translate(str.maketrans(_TEX_SPECIALS))}}}"


def as_latex(model: Model) -> str:
    return _written(
        model, lambda name: latex_symbol(model, name), r" \mid ", r"\, ", r"\sum_{{{}}} ", r"\psi", r"\frac{1}{Z}"
    )


def as_text(model: Model) -> str:
    return _written(model, str, " | ", " ", "Σ[{}] ", "ψ", "(1/Z)")


def _written(model: Model, symbol: Callable[[str], str], bar: str, times: str, total: str, psi: str, scale: str) -> str:
    def written(part: Part) -> str:
        return f"{psi if part.is_potential else 'p'}({''.join(part.arguments(symbol, bar))})"

    joint, has_z, hidden, factors = equation(model)
    summed = total.format(", ".join(map(symbol, hidden))) if hidden else ""
    return f"{written(joint)} = {summed}{times.join([*[scale] * has_z, *map(written, factors)])}"


def format_count(count: int) -> str:
    """In full, unless it is astronomical."""
    if count < 10**15:
        return f"{count:,}"
    exponent, fraction = divmod(math.log10(count), 1)
    return f"{10**fraction:.2f} × 10{f'{exponent:.0f}'.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
