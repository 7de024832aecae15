"""Distributions as people state them, before it is known which node they are for."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.distributions.base import Distribution
from pgmstudio.model.distributions.constant import Constant
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.distributions.formula import Formula
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.linear import Amounts
from pgmstudio.model.distributions.noisy_max import NoisyMax
from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Continuous, Discrete, Domain, Site
from pgmstudio.model.errors import InvalidModel, listed
from pgmstudio.model.families import SIGNATURES
from pgmstudio.model.formulas import evaluation, syntax
from pgmstudio.model.numbers import complement

Parents = Mapping[str, Domain]
_TESTS = ("and", "or", "not", "xor", "any", "all", "==", "!=", "<", "<=", ">", ">=")


class Spec(NamedTuple):
    build: Callable[[Site], Distribution]
    domain: Callable[[Domain | None, Parents], Domain]
    """From the node's present domain, if it has one, to that or another that suits."""
    mentions: Sequence[str] = ()
    """Nodes of these names become parents."""
    rewritten: "Callable[[Callable[[str], str]], Spec] | None" = None
    """If it has formulas: the same with each of them changed."""


def blank(kind: type[Distribution]) -> Spec:
    return Spec(kind.blank, lambda present, _: kind.domain_for(present))


def _shaped(site: Site, what: str, values: ArrayLike, *shape: int) -> Floats:
    """Given once for all rows or for each, with or without the axes of length 1."""
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InvalidModel(f"The {what} of {site.name} must be numbers.") from None
    for rows in (1, site.row_count):
        if array.squeeze().shape == np.empty((rows, *shape), dtype=np.bool_).squeeze().shape:
            return np.broadcast_to(array.reshape(rows, *shape), (site.row_count, *shape))
    if array.ndim == 0:
        return np.broadcast_to(array, (site.row_count, *shape))
    raise InvalidModel(
        f"The {what} of {site.name} needs the shape {shape}, "
        f"once or for each of {site.row_count} rows, not {array.shape}."
    )


def table(values: ArrayLike | None = None) -> Spec:
    """A row for each combination of the parents' states, or an axis for each parent. Left out, it is uniform."""

    def build(site: Site) -> Distribution:
        limits.require_table(site.name, site.row_count * len(site.domain.states))
        if values is None:
            return (Softmax if site.inputs else Table).blank(site)
        return Table(as_rows(site, values))

    return blank(Table)._replace(build=build)


def as_rows(site: Site, values: ArrayLike) -> Floats:
    shape = site.row_count, len(site.domain.states)
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InvalidModel(f"The table of {site.name} must be rows of numbers of one length.") from None
    if array.shape not in (shape, (*site.sizes, shape[1]), (shape[0] * shape[1],)):
        raise InvalidModel(
            f"The table of {site.name} needs the shape {shape}, a row for each combination "
            f"of its parents' states, but has the shape {array.shape}."
        )
    return array.reshape(shape)


def gaussian(
    bias: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    *,
    variance: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    length: int | None = None,
) -> Spec:
    """Normal round bias + weights · (the continuous parents). Give `variance` or `sd`, never a bare spread.

    Each may be given once, or for each combination of the discrete parents' states.
    For a vector, `weights` has a row for each element, and `variance` is one number or the covariance matrix.
    """
    if variance is not None and sd is not None:
        raise InvalidModel("Give either variance or sd.")
    if sd is not None and (np.asarray(sd) < 0).any():
        raise InvalidModel("A standard deviation cannot be negative.")
    spread = variance if sd is None else np.square(sd)

    def build(site: Site) -> Distribution:
        if bias is None and weights is None and spread is None:
            return Gaussian.blank(site)
        if spread is None or (weights is None and site.inputs):
            raise InvalidModel(
                f"The Gaussian of {site.name} needs {'variance or sd' if spread is None else 'weights'}."
            )
        size = site.domain.length or 1
        limits.require_table(site.name, site.row_count * size * (1 + len(site.inputs) + size))
        parts = (
            _shaped(site, "bias", 0 if bias is None else bias, size, 1),
            _shaped(site, "weights", 0 if weights is None else weights, size, len(site.inputs)),
        )
        covariance = _shaped(
            site, "variance", np.eye(size) * np.asarray(spread) if np.ndim(spread) == 0 else spread, size, size
        )
        return Gaussian(
            np.concatenate(
                [each.reshape(site.row_count, -1) for each in (np.concatenate(parts, axis=2), covariance)], axis=1
            ),
            False,
            size,
        )

    return Spec(build, lambda present, _: Gaussian.domain_for(present) if length is None else Continuous(length or 1))


def amounts(values: ArrayLike | None = None, weights: ArrayLike = 0) -> Spec:
    """A certain number for each combination of the discrete parents' states, plus weights · (the continuous ones)."""

    def build(site: Site) -> Distribution:
        limits.require_table(site.name, site.row_count * (1 + len(site.inputs)))
        parts = (
            _shaped(site, "amounts", 0 if values is None else values, 1),
            _shaped(site, "weights", weights, len(site.inputs)),
        )
        return Amounts(np.concatenate(parts, axis=1), values is None)

    return blank(Amounts)._replace(build=build)


def softmax(bias: ArrayLike, weights: ArrayLike) -> Spec:
    """Each state's score is its bias + its row of weights · (the continuous parents)."""

    def build(site: Site) -> Distribution:
        states = len(site.domain.states)
        parts = _shaped(site, "bias", bias, states, 1), _shaped(site, "weights", weights, states, len(site.inputs))
        return Softmax(np.concatenate(parts, axis=2).reshape(site.row_count, -1), False, states)

    return blank(Softmax)._replace(build=build)


def logistic(bias: ArrayLike, weights: ArrayLike) -> Spec:
    """The log odds of the first of two states are bias + weights · (the continuous parents)."""

    def build(site: Site) -> Distribution:
        first = np.concatenate(
            [_shaped(site, "bias", bias, 1), _shaped(site, "weights", weights, len(site.inputs))], axis=1
        )
        return Softmax(np.concatenate([first, np.zeros_like(first)], axis=1), False, 2)

    return blank(Softmax)._replace(build=build)


def noisy_max(
    effects: Mapping[str, ArrayLike] | None = None,
    leak: ArrayLike | None = None,
    *,
    ranking: Sequence[int] | None = None,
) -> Spec:
    """The node's states run from the strongest to none, unless `ranking` gives their positions so. So do each parent's.

    `effects` has for each parent a distribution for each of its states, the last perhaps left out: its effect
    alone, leak aside.
    """

    def build(site: Site) -> Distribution:
        count, made = len(site.domain.states), NoisyMax.blank(site, ranking)
        rows, marks = made.rows.copy(), made.invented.copy()
        for parent, span in made.spans(site).items():
            if effects is None or parent not in effects:
                continue
            given, size = np.atleast_2d(np.asarray(effects[parent], dtype=np.float64)), span.stop - span.start
            if given.shape not in ((size - 1, count), (size, count)):
                raise InvalidModel(
                    f"The effects of {parent} on {site.name} need the shape {(size - 1, count)}, not {given.shape}."
                )
            rows[span][: len(given)], marks[span] = given, False
        if leak is not None:
            rows[-1:] = as_rows(Site(site.name, site.domain, {}), leak)
        marks[-1] = effects is None
        return made.with_rows(rows, marks)

    return blank(NoisyMax)._replace(build=build, mentions=list(effects or ()))


def noisy_or(strengths: Mapping[str, float], leak: float = 0) -> Spec:
    """For each two-state parent, the probability that its first state alone, leak aside, gives the node's first."""
    return noisy_max({name: [p, complement(p)] for name, p in strengths.items()}, [leak, complement(leak)])


def _mentions(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(term.word for text in texts for term in syntax.names_in(text)))


def _trial(text: str, parents: Parents, length: int = 1) -> evaluation.Value:
    """A text that is wrong gives a vector of this length."""
    try:
        return evaluation.evaluate(text, parents, evaluation.any_values(parents))
    except syntax.FormulaError:
        return np.zeros((1, length))


def formula(text: str) -> Spec:
    """A deterministic node. Unless it is given states, a test makes it yes or no, and a number continuous."""

    def domain(present: Domain | None, parents: Parents) -> Domain:
        if isinstance(present, Discrete):
            return present
        value = _trial(text, parents, present.length if present else 1)  # a typo must not cost the children's weights
        if isinstance(value, evaluation.Named):
            return present or Discrete(tuple(dict.fromkeys(value.domain.states)))
        is_test = (
            present is None
            and bool(syntax.names_in(text))
            and syntax.parse(text)[:2] in {("call", word) for word in _TESTS}
        )
        return Discrete() if is_test else Continuous(value.shape[1])

    return Spec(lambda _: Formula((text,)), domain, _mentions([text]), lambda change: formula(change(text)))


def family(name: str, **arguments: str | ArrayLike) -> Spec:
    """A named family. Each argument is a number, a list of numbers, or a formula."""
    texts = {
        key: value if isinstance(value, str) else repr(np.asarray(value).tolist()) for key, value in arguments.items()
    }
    defaults = SIGNATURES[name].defaults if name in SIGNATURES else {}
    made = Family(tuple((defaults | texts).get(key, "") for key in defaults), not arguments, name)
    if arguments and texts.keys() != defaults.keys():
        raise InvalidModel(f"The {name} family takes {listed(made.arguments)}.")

    def domain(present: Domain | None, parents: Parents) -> Domain:
        trials = [_trial(text, parents) for text in made.texts]
        length = max(1 if isinstance(value, evaluation.Named) else value.shape[1] for value in trials)
        if (
            present is not None
            and made.suits(present)
            and (present.states or length in (1, present.length) or not arguments)
        ):
            return present
        if name in ("bernoulli", "categorical"):
            return Discrete() if name == "bernoulli" else Discrete(tuple(map(str, range(length))))
        return Continuous(length if name in ("normal", "dirichlet") else 1)

    def rewritten(change: Callable[[str], str]) -> Spec:
        return family(name, **{key: change(text) for key, text in texts.items()})

    return Spec(lambda site: made if arguments else Family.blank(site, name), domain, _mentions(made.texts), rewritten)


def parameter(value: float = 1, low: float | None = None, high: float | None = None) -> Spec:
    """A fixed number. `low` and `high` are the ends of its slider."""
    reach = abs(value) or 1
    made = Constant(
        float(value), float(value - reach if low is None else low), float(value + reach if high is None else high)
    )
    return blank(Constant)._replace(build=lambda _: made)


def field(weights: ArrayLike | None = None) -> Spec:
    """A node of a Markov random field, with its own weight for each state."""
    spec = blank(Weights)
    return spec if weights is None else spec._replace(build=lambda site: Weights(as_rows(site, weights)))
