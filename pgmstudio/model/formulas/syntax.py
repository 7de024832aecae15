"""The grammar of formulas, and edits to their text that keep the rest as typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from pgmstudio.model import limits
from pgmstudio.model.errors import InvalidModel

GRAMMAR = r"""
?start: either | either "if" either "else" start -> choice
?either: both | either OR both -> binary
?both: negation | both AND negation -> binary
?negation: comparison | NOT negation -> unary
?comparison: sum | sum COMPARE sum -> binary
?sum: product | sum SIGN product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | SIGN signed -> unary
?power: atom | atom POWER signed -> binary
?atom: NUMBER -> number | TEXT -> text | (NAME | QUOTED_NAME) -> name
    | NAME "(" [start ("," start)*] ")" -> call
    | OPEN start ("," start)* "]" -> vector
    | atom OPEN start "]" -> index
    | "(" start ")"
OR: "or"
AND: "and"
NOT: "not"
OPEN: "["
COMPARE: "==" | "!=" | "<=" | ">=" | "<" | ">" | "="
SIGN: "+" | "-"
TIMES: /\*(?!\*)/ | "/" | "%"
POWER: "^" | "**"
NUMBER: /(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?/
TEXT: /"([^"]|"")*"/ | /'[^']*'/
NAME: /[^\W\d]\w*/
QUOTED_NAME: /`([^`]|``)+`/
%ignore /\s+/
"""
KEYWORDS = ("and", "or", "not", "if", "else")
_LOOSER_THAN_SUMS = (*KEYWORDS, "==", "!=", "<", "<=", ">", ">=")


class FormulaError(InvalidModel):
    """`position` is the place in the formula's text, from 0."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


class Term(NamedTuple):
    """`kind` is number, text, name or call. Operators are calls too. The span is that of `word` in the text."""

    kind: str
    word: str
    span: tuple[int, int]
    parts: tuple[Term, ...] = ()
    depth: int = 0

    def walk(self) -> Iterator[Term]:
        yield self
        for part in self.parts:
            yield from part.walk()


def _term(kind: str, token: Any, word: str, *parts: Term | None) -> Term:
    given = tuple(part for part in parts if part is not None)
    depth = 1 + max((part.depth for part in given), default=0)
    span = token.span if isinstance(token, Term) else (token.start_pos, token.end_pos)
    if depth > limits.FORMULA_DEPTH:
        raise FormulaError(f"it is more than {limits.FORMULA_DEPTH} operations deep", span[0])
    return Term(kind, word, span, given, depth)


def _unquoted(token: str) -> str:
    return token[1:-1].replace(2 * token[0], token[0]) if token[0] in "\"'`" else str(token)


class _Builder:
    number = staticmethod(lambda c: _term("number", c[0], str(c[0])))
    text = staticmethod(lambda c: _term("text", c[0], _unquoted(c[0])))
    name = staticmethod(lambda c: _term("name", c[0], _unquoted(c[0])))
    call = staticmethod(lambda c: _term("call", c[0], c[0].lower(), *c[1:]))
    vector = staticmethod(lambda c: _term("call", c[0], "[,]", *c[1:]))
    index = staticmethod(lambda c: _term("call", c[1], "[]", c[0], c[2]))
    choice = staticmethod(lambda c: _term("call", c[1], "if", c[1], c[0], c[2]))
    unary = staticmethod(lambda c: _term("call", c[0], "not" if c[0] == "not" else f"{c[0]}x", c[1]))
    binary = staticmethod(lambda c: _term("call", c[1], {"**": "^", "=": "=="}.get(c[1], str(c[1])), c[0], c[2]))


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", transformer=_Builder())


@lru_cache(maxsize=4096)
def parse(text: str) -> Term:
    from lark import UnexpectedInput

    if len(text) > limits.FORMULA_CHARACTERS:
        raise FormulaError(f"it has {len(text):,} characters, and the limit is {limits.FORMULA_CHARACTERS:,}")
    try:
        tree: Term = _parser().parse(text)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise FormulaError("it ends too soon" if text.strip() else "it is empty", len(text)) from None
        position = error.pos_in_stream or 0
        raise FormulaError(f"“{token or text[position]}” is not expected here", position) from None
    return tree


def names_in(text: str) -> list[Term]:
    """None, if the text cannot be parsed."""
    try:
        return [term for term in parse(text).walk() if term.kind == "name"]
    except FormulaError:
        return []


def spelt_name(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) and name not in KEYWORDS else f"`{name.replace('`', '``')}`"


def spelt_text(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _rewritten(text: str, find: Callable[[Term], dict[Term, str]]) -> str:
    try:
        changes = find(parse(text))
    except FormulaError:
        return text
    for term in sorted(changes, key=lambda each: each.span, reverse=True):
        text = text[: term.span[0]] + changes[term] + text[term.span[1] :]
    return text


def with_names(text: str, names: dict[str, str]) -> str:
    return with_terms(text, {old: spelt_name(new) for old, new in names.items() if old != new})


def with_terms(text: str, terms: dict[str, str]) -> str:
    """With a formula, which must need no brackets, in place of each of these names."""
    return _rewritten(
        text, lambda tree: {t: terms[t.word] for t in tree.walk() if t.kind == "name" and t.word in terms}
    )


def with_states(text: str, node: str | None, states: dict[str, str]) -> str:
    """With other names for the states that a parent is compared with; or, for None, that the formula gives."""

    def outcomes(term: Term) -> list[Term]:
        is_choice = term.kind == "call" and term.word == "if"
        return [leaf for branch in term.parts[1:] for leaf in outcomes(branch)] if is_choice else [term]

    def find(tree: Term) -> dict[Term, str]:
        tests = (term.parts for term in tree.walk() if term.kind == "call" and term.word in ("==", "!="))
        sides = (
            [tree] if node is None else [s for pair in tests if ("name", node) in (p[:2] for p in pair) for s in pair]
        )
        return {
            t: spelt_text(states[t.word])
            for side in sides
            for t in outcomes(side)
            if t.kind == "text" and t.word in states
        }

    return _rewritten(text, find)


def elements(text: str) -> list[str]:
    """The texts of a list's elements, each fit to be a term of a sum; nothing if the formula is no list."""
    tree = parse(text)
    if tree[:2] != ("call", "[,]"):
        return []
    depth, cuts = 0, [tree.span[0]]
    for token in _parser().lex(text[tree.span[0] :]):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if (token == "," and depth == 1) or depth == 0:
            cuts.append(tree.span[0] + token.start_pos)
        if depth == 0:
            break
    texts = (text[start + 1 : end].strip() for start, end in pairwise(cuts))
    return [
        f"({each})" if part.word in _LOOSER_THAN_SUMS and part.parts else each
        for each, part in zip(texts, tree.parts, strict=True)
    ]
