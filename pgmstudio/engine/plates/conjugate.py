"""Dirichlet, beta and gamma priors, updated by counting the children that are observed with their pickers."""

from typing import Any

import numpy as np

from pgmstudio.engine.mixtures import Mixtures, Part
from pgmstudio.engine.plates.data import Block, Data
from pgmstudio.engine.plates.passes import Contradiction
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats, Indices
from pgmstudio.model.distributions.family import Family
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.families import Scalar
from pgmstudio.model.formulas import syntax
from pgmstudio.model.laws import Categorical, Dirichlet, Numeric, Point, special
from pgmstudio.model.links import Link
from pgmstudio.model.variable import Variable

PARTNERS = {
    "categorical": ("dirichlet",),
    "bernoulli": ("beta",),
    "binomial": ("beta",),
    "poisson": ("gamma", "exponential"),
}


def family_of(variable: Variable, step: int | None = None) -> str:
    distribution = variable.distribution_at(step)
    return distribution.family if isinstance(distribution, Family) else ""


def is_conjugate(data: Data, name: str, step: int | None, link: Link) -> bool:
    """Whether a parent is a prior that is the whole of the child's last argument, and no part of another."""
    child, prior, family = data.variables[name], data.variables[link.parent], family_of(data.variables[name], step)
    if family_of(prior) not in PARTNERS.get(family, ()) or prior.in_time or link.aggregate:
        return False
    distribution: Any = child.distribution_at(step)
    *others, last = distribution.texts
    fits = len(child.states) == {"categorical": prior.domain.length, "bernoulli": 2}.get(family, 0)
    return (
        fits
        and syntax.parse(last)[:2] == ("name", link.key)
        and not any(term.word == link.key for text in others for term in syntax.names_in(text))
        and not data.latent_parents(link.parent)
        and not data.findings[link.parent].count
    )


class Prior:
    """`arguments` has a row for each instance: the alphas, alpha and beta, or shape and rate."""

    def __init__(self, data: Data, name: str) -> None:
        self._data, self.name = data, name
        block = Block(name, None, np.arange(data.count(name)))
        law: Any = data.law(block, data.gathered(block, data.certain))
        self._family = "dirichlet" if isinstance(law, Dirichlet) else law.family
        own = law.alpha if isinstance(law, Dirichlet) else np.hstack(np.broadcast_arrays(*law.arguments))
        self.arguments: Floats = np.broadcast_to(own, (len(block.rows), own.shape[1]))
        self.chances = np.zeros(self.arguments.shape)
        """For each instance and argument, the probability that a use which could not be counted adds 1 to it."""

    def law(self, arguments: Floats) -> Numeric:
        if self._family == "dirichlet":
            return Dirichlet(arguments)
        return Scalar(self._family, (arguments[:, :1], arguments[:, 1:]))

    @property
    def mean(self) -> Floats:
        if self._family == "gamma":
            return self.arguments[:, :1] / self.arguments[:, 1:]
        shares = self.arguments / self.arguments.sum(axis=1, keepdims=True)
        return np.asarray(shares[:, :1] if self._family == "beta" else shares)

    def _log_normaliser(self, arguments: Floats) -> Floats:
        if self._family == "gamma":
            return np.asarray(special().gammaln(arguments[:, 0]) - arguments[:, 0] * np.log(arguments[:, 1]))
        if self._family == "beta":
            return np.asarray(special().betaln(*arguments.T))
        return np.asarray(special().gammaln(arguments).sum(axis=1) - special().gammaln(arguments.sum(axis=1)))

    def columns(self, block: Block, link: Link) -> Indices:
        """For each state of a child, the argument that counts it."""
        if self._family == "dirichlet":
            return np.arange(self.arguments.shape[1])
        law = self._data.law(block, {link.key: np.ones((1, 1))})
        assert isinstance(law, Categorical)
        return np.asarray(law.probabilities[0] == 0, dtype=np.intp)

    def _uses(self, block: Block, link: Link) -> tuple[Indices, Floats]:
        """For rows whose pickers are known: the instance that each uses, and a binomial's number of trials."""
        data = self._data
        pickers = {k.key: data.findings[k.parent].values[data.places(block, k)] for k in link.index if not k.index}
        places = data.picked(block.name, link, data.places(block, link), pickers)
        if family_of(data.variables[block.name], block.step) != "binomial":
            return places, np.ones(1)
        law: Any = data.law(block, data.gathered(block, data.certain) | {link.key: np.ones((1, 1))})
        return places, law.arguments[0][:, 0]

    def count(self, block: Block, link: Link) -> float:
        """Takes in some observed rows of a child, and returns the logarithm of their probability."""
        (places, trials), before = self._uses(block, link), self.arguments
        values, constant = self._data.findings[block.name].values[block.rows], 0.0
        if values.ndim == 1:
            cells = places * before.shape[1] + self.columns(block, link)[values]
            counts = np.bincount(cells, minlength=before.size).reshape(before.shape)
        else:
            hits = values[:, 0]
            rest = np.ones(len(hits)) if self._family == "gamma" else trials - hits
            if (is_off := (hits < 0) | (hits % 1 != 0) | (rest < 0)).any():
                raise Contradiction([(block.name, int(block.rows[is_off.argmax()]))])
            counts = np.stack([np.bincount(places, each, len(before)) for each in (hits, rest)], axis=1)
            if self._family == "gamma":
                constant = -special().gammaln(hits + 1).sum()
            else:
                constant = -(special().betaln(hits + 1, rest + 1) + np.log1p(trials)).sum()
        self.arguments = before + counts
        return float((self._log_normaliser(self.arguments) - self._log_normaliser(before)).sum() + constant)

    def predicted_counts(self, block: Block, link: Link) -> Part:
        """The beta-binomial or negative binomial distribution of some gaps."""
        (places, trials), s = self._uses(block, link), special()
        a, b = self.arguments[places].T[:, :, None]
        # Beyond this a negative binomial's tail, which shrinks by about 1 + b a step, is below 1e-17.
        top = (
            (a / b + 10 * np.sqrt(a * (1 + b)) / b + 45 / np.log1p(b)).max()
            if self._family == "gamma"
            else trials.max()
        )
        if (top + 1) * len(places) > limits.BATCH_ENTRIES / 5:
            raise TooLarge(f"the gaps in {block.name} have too many possible values")
        x = np.arange(int(top) + 1.0)
        if self._family == "gamma":
            logs = s.gammaln(a + x) - s.gammaln(x + 1) - x * np.log1p(b)
        else:
            rest = (trials[:, None] - x).clip(min=0)
            logs = np.where(x <= trials[:, None], s.betaln(a + x, b + rest) - s.betaln(x + 1, rest + 1), -np.inf)
        return Part(block.rows, Point(x[:, None]), s.softmax(logs, axis=1), is_shared=True)

    def belief(self) -> Mixtures:
        is_mixed = self.chances.sum(axis=1) > 0
        width, plain, mixed = self.arguments.shape[1], np.flatnonzero(~is_mixed), np.flatnonzero(is_mixed)
        weights = np.column_stack([self.chances[mixed], (1 - self.chances[mixed].sum(axis=1)).clip(min=0)])
        components = (self.arguments[mixed, None] + np.eye(width + 1, width)).reshape(-1, width)
        parts = [Part.single(plain, self.law(self.arguments[plain])), Part(mixed, self.law(components), weights)]
        return Mixtures(parts, self._data.variables[self.name].domain.length)

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        arguments = np.tile(self.arguments, (count, 1))
        return self.law(arguments).sample(rng, len(arguments)).reshape(count, len(self.arguments), -1)
