"""The joint distribution as a product of factors: in parts for the window, as LaTeX, and as text."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from pgmstudio.figure.indices import Indexing, Range, Subscripted, Symbol
from pgmstudio.figure.tex import SPECIALS
from pgmstudio.figure.typeset import implied_latex
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.edits import unused_name
from pgmstudio.model.looks import TIME
from pgmstudio.model.unrolling.copies import with_subscripts

T = TypeVar("T")
_AS_TEXT = str.maketrans(SPECIALS | {"\n": " "})
LETTER_AND_NUMBER = re.compile(r"([A-Za-z])(?:_?([0-9]+))?")
_IN_INDEX = re.compile(
    r"(?P<subscript>(?<=[A-Za-z])_(\{[\w,]+\}|[A-Za-z0-9]$))|[^\W\d_]{2}\w*( [^\W\d]\w*)*|[^A-Za-z0-9 :,()+*/.-]"
)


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
    variables: tuple[Symbol, ...]
    given: tuple[Symbol, ...] = ()
    parameters: tuple[Symbol, ...] = ()
    is_potential: bool = False
    over: tuple[Range, ...] = ()
    """The products that it is inside, outermost first."""

    def arguments(self, symbol: Callable[[Symbol], T], bar: str = " | ") -> list[T | str]:
        """What goes between the brackets."""
        sections = ("", self.variables), (bar, self.given), ("; ", self.parameters)
        pairs = ((", " if at else mark, symbol(name)) for mark, names in sections for at, name in enumerate(names))
        return [piece for pair in pairs for piece in pair][1:]


class Equation(NamedTuple):
    joint: Part
    is_normalised_by_z: bool
    hidden: list[Symbol]
    factors: list[Part]

    @property
    def right_side(self) -> list[Part | Range | str]:
        """With the product signs. Each reaches to the end, or to the "]" of the "[" that is before it."""
        return list(_nested(list(enumerate(self.factors)), 0))


def _nested(factors: list[tuple[int, Part]], depth: int) -> Iterator[Part | Range | str]:
    """A product stands where its last factor would, so that what its factors are given comes before it."""
    groups: dict[Range | int, list[tuple[int, Part]]] = {}
    for position, part in factors:
        groups.setdefault(part.over[depth] if len(part.over) > depth else position, []).append((position, part))
    for key, group in sorted(groups.items(), key=lambda item: item[1][-1][0]):
        if isinstance(key, Range):
            is_followed = group[-1][0] < factors[-1][0]
            yield from (*"[" * is_followed, key, *_nested(group, depth + 1), *"]" * is_followed)
        else:
            yield group[0][1]


def equation(model: Model) -> Equation:
    """Potentials come first. A node's own is left out if its weights are all 1, unless the node has no other."""
    variables, (terms, hidden) = model.variables, factorise(model)
    fields = {name: v.distribution for name, v in variables.items() if isinstance(v.distribution, Weights)}
    linked, fixed = {name for scope in variables.potentials for name in scope}, set(variables.parameters)
    scopes = [(name,) for name, own in fields.items() if name not in linked or (own.rows != 1).any()]
    indexing, causes = Indexing(model), dict(zip(hidden, variables.two_headed, strict=True))
    regions = {name: indexing.regions(causes.get(name, [name])) for name in (*variables, *hidden)}

    def potential(scope: tuple[str, ...]) -> Part:
        running = indexing.regions(scope)
        symbols = tuple(indexing.symbol(name, regions[name], running) for name in scope)
        return Part(scope[-1], symbols, is_potential=True, over=indexing.ranges(running))

    def conditional(term: Term, step: int | None) -> Part:
        running, variable = regions[term.node], variables.get(term.node)
        links = variable.links_at(step) if variable else ()
        given = [indexing.parent(link, running, step) for link in links if link.parent not in fixed]
        given += [indexing.symbol(name, regions[name], running, step) for name in term.parents if name in causes]
        parameters = tuple(indexing.parent(link, running, step) for link in links if link.parent in fixed)
        ranges = indexing.ranges(running, variable.initial_count if variable else 0)
        over = tuple(each for each in ranges if step is None or each.region != TIME)
        return Part(
            term.node, (indexing.symbol(term.node, running, running, step),), tuple(given), parameters, over=over
        )

    def whole(names: list[str]) -> tuple[Symbol, ...]:
        return tuple(indexing.symbol(name, regions[name]) for name in names)

    factors = [potential(scope) for scope in (*scopes, *variables.potentials)]
    for term in (term for term in terms if term.node not in fields):
        initial = range(variables[term.node].initial_count if term.node in variables else 0)
        factors += [conditional(term, step) for step in (*initial, None)]
    used = [name for name in variables.parameters if variables.children[name]]
    joint = Part(None, whole([node for node, _ in terms if node in variables]), (), whole(used))
    return Equation(joint, bool(fields), list(whole(hidden)), factors)


def factorise(model: Model) -> Product:
    """Parents in the same slice before children, and otherwise in the model's order. A fixed parameter has no term."""
    parents = {name: tuple(link.parent for link in v.links if not link.lag) for name, v in model.variables.items()}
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


def latex_symbol(model: Model, symbol: Symbol) -> str:
    if isinstance(symbol, Subscripted):
        values = [
            (letter, _latex_index(each) if isinstance(each, str) else latex_symbol(model, each))
            for letter, each in symbol.subscripts.items()
        ]
        text = latex_symbol(model, symbol.name)
        if values:
            text = with_subscripts(text, values, "" if all(len(v) == 1 and v.isalpha() for _, v in values) else ",")
        return rf"\text{{{symbol.aggregate}}}({text})" if symbol.aggregate else text
    variable = model.variables.get(symbol)
    if variable is not None and variable.latex:
        return variable.label.strip().strip("$")
    if short := LETTER_AND_NUMBER.fullmatch(symbol):
        return f"{short[1]}_{{{short[2]}}}" if short[2] else short[1]
    return (variable is not None and not variable.label and implied_latex(symbol)) or _latex_text(symbol)


def _latex_text(text: str) -> str:
    return rf"\text{{{text.translate(_AS_TEXT)}}}"


def _latex_index(text: str) -> str:
    """The words in a plate's size or index are set as text."""
    return _IN_INDEX.sub(lambda found: found["subscript"] or _latex_text(found[0]), text)


def text_symbol(symbol: Symbol) -> str:
    if isinstance(symbol, str):
        return symbol
    text = symbol.name + (f"[{','.join(map(text_symbol, symbol.subscripts.values()))}]" if symbol.subscripts else "")
    return f"{symbol.aggregate}({text})" if symbol.aggregate else text


def latex_product(over: Range) -> str:
    index, first, last = map(_latex_index, over[1:])
    return rf"\prod_{{{index}={first}}}^{{{last}}}" if last else rf"\prod_{{{index} \in {first}}}"


def text_product(over: Range) -> str:
    return f"Π[{over.letter}={over.first}..{over.last}]" if over.last else f"Π[{over.letter} in {over.first}]"


class _Spelling(NamedTuple):
    bar: str
    times: str
    total: str
    psi: str
    scale: str
    product: Callable[[Range], str]
    brackets: dict[str, str]


_LATEX = _Spelling(
    r" \mid ", r"\, ", r"\sum_{{{}}} ", r"\psi", r"\frac{1}{Z}", latex_product, {"[": r"\Bigl[", "]": r"\Bigr]"}
)
_TEXT = _Spelling(" | ", " ", "Σ[{}] ", "ψ", "(1/Z)", text_product, {"[": "(", "]": ")"})


def as_latex(model: Model) -> str:
    """That product in LaTeX."""
    return _written(model, lambda name: latex_symbol(model, name), _LATEX)


def as_text(model: Model) -> str:
    """The joint distribution as a product."""
    return _written(model, text_symbol, _TEXT)


def _written(model: Model, symbol: Callable[[Symbol], str], spelling: _Spelling) -> str:
    def written(item: Part | Range | str) -> str:
        if isinstance(item, Part):
            return f"{spelling.psi if item.is_potential else 'p'}({''.join(item.arguments(symbol, spelling.bar))})"
        return spelling.product(item) if isinstance(item, Range) else spelling.brackets[item]

    whole = equation(model)
    pieces = [spelling.total.format(", ".join(map(symbol, whole.hidden)))] * bool(whole.hidden)
    pieces += [spelling.scale] * whole.is_normalised_by_z
    before: Part | Range | str = "]" if whole.is_normalised_by_z else "["
    for item in whole.right_side:
        gap = "" if before == "[" or item == "]" else " " if isinstance(before, Range) else spelling.times
        pieces.append(gap + written(item))
        before = item
    return f"{written(whole.joint)} = {''.join(pieces)}"
