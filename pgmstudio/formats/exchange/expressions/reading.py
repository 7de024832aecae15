"""A tool's expression as one of our distributions."""

from collections.abc import Mapping
from dataclasses import dataclass

from pgmstudio.formats.exchange.expressions.dialects import Dialect, Draw, Meaning
from pgmstudio.formats.exchange.expressions.draws import DRAW, drawn, is_random
from pgmstudio.formats.exchange.expressions.linear import as_gaussian
from pgmstudio.formats.exchange.expressions.parsing import parse
from pgmstudio.formats.exchange.expressions.terms import Untranslatable, by_state, call, filled, leaf, number, spelt
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula, Written
from pgmstudio.model.domains import Discrete, Site
from pgmstudio.model.formulas import syntax
from pgmstudio.model.formulas.syntax import Term

Names = Mapping[str, str | float]
"""For a word in an expression, the parent's key (or the node's own name) or the number that it stands for."""


def distribution_of(expression: str | Term, dialect: Dialect, site: Site, names: Names | None = None) -> Distribution:
    """A Formula, a Family or a Gaussian. Words that are not in `names` are taken for the keys themselves."""
    return distribution_from(translated(expression, dialect, site, names), site)


def distribution_from(term: Term, site: Site) -> Distribution:
    """Of what `translated` gave."""
    if not is_random(term):
        return checked(Formula((spelt(term),)), site)
    family, arguments = drawn(term)
    gaussian = as_gaussian(arguments[0], arguments[1], site) if family == "normal" else None
    return gaussian or checked(Family(tuple(map(spelt, arguments)), family=family), site)


def formula_of(expression: str | Term, dialect: Dialect, site: Site, names: Names | None = None) -> str:
    """For an expression in which nothing is random."""
    term = translated(expression, dialect, site, names)
    if is_random(term):
        raise Untranslatable("it has a random part")
    return checked(Formula((spelt(term),)), site).texts[0]


def checked(distribution: Written, site: Site) -> Written:
    if mistake := distribution.mistake(site):
        raise Untranslatable(str(mistake[1]).rstrip("."))
    if flaw := distribution.flaw(site):
        raise Untranslatable(flaw)
    return distribution


def translated(expression: str | Term, dialect: Dialect, site: Site, names: Names | None = None) -> Term:
    """In our operators, functions and names. A random part is a call of DRAW + its family."""
    tree = parse(expression, dialect) if isinstance(expression, str) else expression
    return _Translator(dialect, site, names or {}).term(tree, bool(site.domain.states))


@dataclass(frozen=True)
class _Translator:
    dialect: Dialect
    site: Site
    names: Names

    def term(self, term: Term, may_be_state: bool = False) -> Term:
        if term.kind == "name":
            return self.name(term.word, may_be_state)
        if term.kind != "call":
            return term
        word, parts = term.word, term.parts
        if word == "#":
            return self.position(self.key(parts[0].word))
        if word.endswith("()") and word.lower() != "if()":
            return self.function(word[:-2], parts)
        if word.lower() in ("if", "if()"):
            if len(parts) != 3:
                raise Untranslatable("if takes 3 arguments")
            return call("if", self.term(parts[0]), *(self.term(part, may_be_state) for part in parts[1:]))
        if word in ("==", "!="):
            return self.comparison(word, *parts)
        return call(word, *map(self.term, parts))

    def comparison(self, word: str, a: Term, b: Term) -> Term:
        """States are compared by name if one side spells a state, and otherwise by what they count as."""
        domains = [self.site.parents.get(self.key(side.word)) if side.kind == "name" else None for side in (a, b)]
        are_nodes = all(isinstance(each, Discrete) for each in domains)
        by_name = (are_nodes and (domains[0] == domains[1] or self.dialect.has_typed_truth)) or any(
            map(self.spells_state, (a, b))
        )
        return call(word, self.term(a, by_name), self.term(b, by_name))

    def spells_state(self, term: Term) -> bool:
        if term.kind == "call":
            return term.word.lower() in ("if", "if()") and any(map(self.spells_state, term.parts[1:]))
        return (self.name(term.word, True) if term.kind == "name" else term).kind == "text"

    def key(self, word: str) -> str:
        return str(self.names.get(word, word))

    def name(self, word: str, may_be_state: bool) -> Term:
        meant = self.names.get(word, word)
        if not isinstance(meant, str):
            return number(meant)
        if (domain := self.site.parents.get(meant)) is not None:
            if not isinstance(domain, Discrete) or may_be_state:
                return leaf("name", meant)
            if self.dialect.states_count_as == "positions":
                return self.position(meant)
            if domain.values or domain.intervals or {state.lower() for state in domain.states} == {"true", "false"}:
                return leaf("name", meant)
            raise Untranslatable(f"it computes with {meant}, whose states have no numbers")
        is_state = any(word in domain.states for domain in (self.site.domain, *self.site.parents.values()))
        if may_be_state and is_state and not self.dialect.quotes_states:
            return leaf("text", word)
        if (constant := self.dialect.constants.get(word)) and constant not in self.site.parents:
            return leaf("name", constant)
        raise Untranslatable(f"“{word}” is not one of its parents")

    def position(self, key: str) -> Term:
        domain = self.site.parents.get(key)
        if not isinstance(domain, Discrete):
            raise Untranslatable(f"“{key}” is not a parent with states")
        positions = list(range(len(domain.states)))
        if domain.numbers is not None and domain.numbers.tolist() == positions:
            return call("+x", leaf("name", key))  # the sign makes it a number, even in a comparison
        return by_state(key, domain.states, [number(position) for position in positions])

    def function(self, word: str, given: tuple[Term, ...]) -> Term:
        known: dict[str, Meaning | Draw] = {**self.dialect.functions, **self.dialect.draws}
        fold = str.lower if self.dialect.ignores_case else str
        meaning = next((each for name, each in known.items() if fold(name) == fold(word)), None)
        if meaning is None:
            raise Untranslatable(f"PGM Studio does not translate the function {word}")
        if isinstance(meaning, Draw) and self.dialect.draws_name_the_node:
            if not given or given[0].kind != "name" or self.key(given[0].word) != self.site.name:
                raise Untranslatable(f"{word} is not applied to the node itself")
            given = given[1:]
        parts = [self.term(part) for part in given]
        if callable(meaning):
            if not parts:
                raise Untranslatable(f"{word} has no arguments")
            return meaning(parts)
        templates = meaning.ours if isinstance(meaning, Draw) else (meaning,)
        count = len({name.word for each in templates for name in syntax.names_in(each)} & {*"abcd"})
        if len(parts) != count:
            raise Untranslatable(f"{word} with {len(parts)} arguments has no counterpart in PGM Studio")
        results = [filled(each, parts) for each in templates]
        return call(DRAW + meaning.family, *results) if isinstance(meaning, Draw) else results[0]
