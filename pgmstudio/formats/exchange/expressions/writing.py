"""One of our formulas or families in a tool's language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from pgmstudio.formats.exchange.expressions import terms
from pgmstudio.formats.exchange.expressions.dialects import Dialect
from pgmstudio.formats.exchange.expressions.parsing import SHARED_OPERATORS, parse
from pgmstudio.formats.exchange.expressions.terms import BINDING, Untranslatable, call, filled, leaf, number
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.domains import Discrete, Site
from pgmstudio.model.formulas import syntax
from pgmstudio.model.formulas.evaluation import CONSTANTS
from pgmstudio.model.formulas.syntax import Term

_IN_SIMPLER_WORDS = {
    "logistic": "1 / (1 + exp(-a))",
    "logit": "log(a / (1 - a))",
    "sign": "if(a > 0, 1, if(a < 0, -1, 0))",
    "round": "sign(a) * floor(abs(a) + 0.5)",
    "xor": "(a and not b) or (b and not a)",
    "%": "a - b * floor(a / b)",
}
_FOLDS = {"sum": "+", "any": "or", "all": "and"}
_LOGIC = ("and", "or", "not")


def expression_of(
    distribution: Distribution,
    dialect: Dialect,
    site: Site,
    names: Mapping[str, str | float] | None = None,
    states: Mapping[str, Sequence[str]] | None = None,
) -> str:
    """By the key of a parent or the node's own name: `names` has its identifier or number, `states` its states'."""
    if any(domain.length > 1 for domain in (site.domain, *site.parents.values())):
        raise Untranslatable(f"{dialect.title} has no vectors")
    if flaw := distribution.flaw(site):
        raise Untranslatable(flaw)
    writer = _Writer(dialect, site, names or {}, states or {})
    match distribution:
        case Formula():
            return writer.text(writer.outcome(syntax.parse(distribution.texts[0]), site.name))
        case Family():
            return writer.draw(distribution.family, [syntax.parse(text) for text in distribution.texts])
        case Amounts():
            return writer.text(writer.number(terms.by_row([affine(row, site) for row in distribution.rows], site)))
        case Gaussian():
            mean = terms.by_row([affine(row[:-1], site) for row in distribution.rows], site)
            return writer.draw(
                "normal", [mean, terms.by_row([number(row[-1] ** 0.5) for row in distribution.rows], site)]
            )
    raise Untranslatable(f"a {distribution.title.lower()} is no expression")


def affine(row: Sequence[float], site: Site) -> Term:
    """A bias, plus a weight times each continuous parent."""
    total = number(row[0])
    for name, weight in zip(site.inputs, row[1:], strict=True):
        total = call("-" if weight < 0 else "+", total, call("*", number(abs(weight)), leaf("name", name)))
    return total


@dataclass(frozen=True)
class _Writer:
    """Its methods turn our trees into the dialect's, as `parse` gives them."""

    dialect: Dialect
    site: Site
    names: Mapping[str, str | float]
    states: Mapping[str, Sequence[str]]

    def draw(self, family: str, arguments: Sequence[Term]) -> str:
        name, draw = next(((n, each) for n, each in self.dialect.draws.items() if each.family == family), ("", None))
        if draw is None and family == "exponential" and "Gamma" in self.dialect.draws:
            return self.draw("gamma", [number(1), *arguments])
        if draw is None:
            raise Untranslatable(f"{self.dialect.title} has no {family} family")
        own = [self.identifier(self.site.name)] * self.dialect.draws_name_the_node
        return self.text(call(f"{name}()", *own, *(self.number(filled(each, arguments)) for each in draw.theirs)))

    def identifier(self, key: str) -> Term:
        meant = self.names.get(key, key)
        return leaf("name", meant) if isinstance(meant, str) else number(meant)

    def domain(self, term: Term) -> Discrete | None:
        domain = self.site.parents.get(term.word) if term.kind == "name" else None
        return domain if isinstance(domain, Discrete) else None

    def gives_states(self, term: Term) -> bool:
        is_choice = term.kind == "call" and term.word == "if"
        return any(map(self.gives_states, term.parts[1:])) if is_choice else term.kind == "text"

    def outcome(self, term: Term, owner: str) -> Term:
        """A value for the node, or to compare a parent with."""
        domain = self.site.domain if owner == self.site.name else self.site.parents[owner]
        if not isinstance(domain, Discrete):
            return self.number(term)
        if term.kind == "call" and term.word == "if":
            return self.applied("if", [self.truth(term.parts[0]), *(self.outcome(p, owner) for p in term.parts[1:])])
        if term.kind == "text" and term.word in domain.positions:
            position = domain.positions[term.word]
            if self.dialect.has_typed_truth and (domain.values or domain.intervals or is_boolean(domain)):
                if domain.intervals:
                    raise Untranslatable(f"it names an interval of {owner}")
                return number(domain.values[position]) if domain.values else leaf("name", term.word)
            return leaf(
                "text" if self.dialect.quotes_states else "name", self.states.get(owner, domain.states)[position]
            )
        if self.domain(term) is None and domain.values and self.dialect.states_count_as == "values":
            return self.number(term)
        raise Untranslatable(f"it does not give the states of {owner} by name")

    def truth(self, term: Term) -> Term:
        word, parts = term.word, term.parts
        if term.kind == "call" and word in _LOGIC:
            return self.applied(word, [self.truth(part) for part in parts])
        if term.kind != "call" or BINDING.get(word) != BINDING["=="]:
            return self.applied("!=", [self.number(term), number(0)])
        for node, other in (parts, parts[::-1]):
            if self.domain(node) and self.gives_states(other) and word in ("==", "!="):
                return self.applied(word, [self.identifier(node.word), self.outcome(other, node.word)])
        return self.applied(word, [self.number(part) for part in parts])

    def number(self, term: Term) -> Term:
        word, parts = term.word, term.parts
        if term.kind == "number":
            return leaf("number", word)
        if term.kind == "text":
            raise Untranslatable("it computes with the name of a state")
        if domain := self.domain(term):
            if domain.numbers is None:
                raise Untranslatable(f"it compares the states of {word} with those of another node")
            if domain.values and not domain.intervals and self.dialect.states_count_as == "values":
                return self.identifier(word)
            return self.number(terms.by_state(word, domain.states, [number(each) for each in domain.numbers]))
        if term.kind == "name":
            return self.identifier(word) if word in self.site.parents else number(CONSTANTS[word])
        if word in _LOGIC or BINDING.get(word) == BINDING["=="]:
            return self.applied("if", [self.truth(term), number(1), number(0)])
        if word == "if":
            return self.applied(word, [self.truth(parts[0]), *map(self.number, parts[1:])])
        if word == "[]" and parts[0].word == "[,]":
            tests = [call("==", parts[1], number(place)) for place in range(len(parts[0].parts))]
            return self.number(terms.chosen(tests, parts[0].parts))
        if word in ("sum", "mean", "any", "all"):
            total = reduce(lambda a, b: call(_FOLDS.get(word, "+"), a, b), parts, number(word == "all"))
            return self.number(call("/", total, number(len(parts))) if word == "mean" else total)
        if word in _IN_SIMPLER_WORDS and self.name_of(word, len(parts)) is None:
            return self.number(filled(_IN_SIMPLER_WORDS[word], parts))
        return self.number(parts[0]) if word == "+x" else self.applied(word, [self.number(part) for part in parts])

    def name_of(self, word: str, count: int) -> str | None:
        letters = [leaf("name", letter) for letter in "abcd"[:count]]
        simple = terms.spelt(call(word, *letters))
        return next(
            (
                n
                for n, each in self.dialect.functions.items()
                if each == simple or (n.lower() == word and callable(each))
            ),
            None,
        )

    def applied(self, word: str, parts: list[Term]) -> Term:
        if word in ("-x", *SHARED_OPERATORS, *self.dialect.operators.values()):
            return call(word, *parts)
        if word in self.dialect.written:
            return filled(parse(self.dialect.written[word], self.dialect), parts)
        if word.startswith("[") or (name := self.name_of(word, len(parts))) is None:
            raise Untranslatable(f"{self.dialect.title} has no {'vectors' if word[0] == '[' else f'function {word}'}")
        return call(f"{name}()", *parts)

    def text(self, term: Term, least: int = 0) -> str:
        """Signs and powers get brackets wherever two tools might disagree."""
        word, parts = term.word, term.parts
        if term.kind != "call":
            return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"' if term.kind == "text" else word
        if word.endswith("()"):
            return f"{word[:-1]}{', '.join(map(self.text, parts))})"
        sign = next((theirs for theirs, ours in self.dialect.operators.items() if ours == word), word.rstrip("x"))
        if word == "if":
            binding, text = 0, "{} ? {} : {}".format(*(self.text(part, 1) for part in parts))
        elif len(parts) == 1:
            binding, text = 0, sign + self.text(parts[0], terms.TIGHTEST)
        else:
            binding = BINDING[word]
            left = binding + (word == "^" or binding == BINDING["=="])
            text = f"{self.text(parts[0], left)} {sign} {self.text(parts[1], binding + 1)}"
        return text if binding >= least else f"({text})"


def is_boolean(domain: Discrete) -> bool:
    return domain.states == ("false", "true") and not (domain.values or domain.intervals)
