"""The terms of the log density: one factor for each node, with a term for each instance that counts."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from pgmstudio.engine.mcmc.nodes import Array, Network, Node
from pgmstudio.engine.mcmc.state import Given, Inputs, State, computed, flat
from pgmstudio.model.distributions.family import Family, success_order
from pgmstudio.model.distributions.potential import Potential
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.families import COUNTS, RECIPES, SIGNATURES
from pgmstudio.model.formulas import evaluation, syntax
from pgmstudio.model.laws import Categorical, Dirichlet, matches, special
from pgmstudio.model.links import Link
from pgmstudio.model.misfits import widest


class Factor(ABC):
    def __init__(self, network: Network, node: Node, rows: Array, links: tuple[Link, ...] | None = None) -> None:
        self.network, self.node, self.rows = network, node, rows
        self.links = node.variable.links if links is None else links
        self.inputs = Inputs(network, node.instances, self.links, rows)
        self.family = ""

    @cached_property
    def movers(self) -> set[str]:
        return self.network.movers([self.node.name, *(link.parent for link in self.links)])

    def terms(self, state: State) -> Array:
        """By chain and row. What is impossible or undefined gives -inf."""
        logs = np.fmax(self._logs(state), -np.inf)
        return (logs if len(logs) > 1 else logs.repeat(state.chains * len(self.rows))).reshape(state.chains, -1)

    @abstractmethod
    def _logs(self, state: State) -> Array: ...

    def own(self, state: State) -> Array:
        values = state[self.node.name]
        return flat(values if len(self.rows) == self.node.size else values.take(self.rows, axis=1))

    def arguments(self, state: State) -> list[Array]:
        """Of a named family."""
        given = self.inputs.given(state)
        return [self._argument(text, given) for text in self.node.distribution.texts]

    def _argument(self, text: str, given: Given) -> Array:
        found = self._literals.get(text)
        return evaluation.numbers(text, self.node.site.parents, given) if found is None else found

    @cached_property
    def _literals(self) -> dict[str, Array]:
        texts = self.node.distribution.texts
        return {text: evaluation.numbers(text, {}, {}) for text in texts if not syntax.names_in(text)}

    def bare(self, position: int) -> Link | None:
        """The parent that is the whole of this argument."""
        term = syntax.parse(self.node.distribution.texts[position])
        link = self.inputs.links.get(term.word) if term.kind == "name" else None
        return None if link is None or link.aggregate else link


def _chosen(rows: Array, positions: Array) -> Array:
    return np.asarray(rows[np.arange(len(rows)), positions])


class Discrete(Factor):
    def __init__(self, network: Network, node: Node, rows: Array) -> None:
        super().__init__(network, node, rows)
        self.family = node.family
        link = self.bare(0) if self.family == "categorical" else None
        self._vector = link if link and network.nodes[link.parent].family == "dirichlet" else None
        self._table = np.log(node.distribution.normalised).ravel() if type(node.distribution) is Table else None

    def successes(self, state: State) -> Array:
        """Of a Bernoulli node."""
        return np.asarray(self.own(state) == (success_order(self.node.variable.domain) < 0))

    def _logs(self, state: State) -> Array:
        node = self.node
        if self.family == "bernoulli":
            p = self.arguments(state)[0][:, 0]
            return np.asarray(np.log(np.where(self.successes(state), p, 1 - p) * ((p >= 0) & (p <= 1))))
        own, given = self.own(state), self.inputs.given(state)
        if self._table is not None:
            return self._table.take(node.site.rows_of(given) * node.states + own)
        if self._vector is not None:  # one element of each vector, without gathering the rest
            cells = self.inputs.flat_places(state, self._vector) * node.states + own
            return np.asarray(np.log(state[self._vector.parent].take(cells)))
        self.network.spend(len(own) * node.states, 2)
        if self.family == "categorical":
            p = self.arguments(state)[0]
            return np.asarray(np.log(_chosen(p, own) * SIGNATURES["categorical"].holds(p).all(axis=1)))
        law = node.law(given)
        assert isinstance(law, Categorical)
        return np.asarray(np.log(_chosen(law.probabilities, own)))


class Named(Factor):
    """A family of numbers other than the normal."""

    def __init__(self, network: Network, node: Node, rows: Array) -> None:
        super().__init__(network, node, rows)
        self.family = node.family

    def _logs(self, state: State) -> Array:
        family, x, arguments = self.family, self.own(state), self.arguments(state)
        holds = SIGNATURES[family].holds(*arguments)
        self.network.spend(3 * x.size)
        if family == "dirichlet":
            logs = Dirichlet(np.broadcast_to(arguments[0], (len(arguments[0]), x.shape[1]))).log_density(x)[0]
            return np.where(holds.all(axis=1), np.minimum(logs, 0, where=logs == np.inf, out=logs), -np.inf)
        if family == "exponential":
            family, arguments = "gamma", [np.ones((1, 1)), *arguments]
        recipe = RECIPES[family]
        low, high = recipe.support(*arguments)
        holds = holds & (x >= low) & (x <= high) & (not recipe.is_whole or x % 1 == 0)
        logs = recipe.log_density(special(), x, *arguments)
        return np.where(holds & (logs < np.inf), logs, -np.inf)[:, 0]


class Normal(Factor):
    """The normal family, or the Gaussian kind. Constant terms are left out."""

    def __init__(self, network: Network, node: Node, rows: Array) -> None:
        super().__init__(network, node, rows)
        self.family, self.is_written = "normal", isinstance(node.distribution, Family)
        self.counts: Array | int = 1
        """How many observations each row stands for."""
        texts = node.distribution.texts if self.is_written else ()
        discrete = [key for key, domain in node.site.parents.items() if domain.states]
        keys = [[term.word for term in syntax.names_in(text)] for text in texts] or [list(node.site.parents), discrete]
        self.mean_links, self.spread_links = (
            [by for link in self.links if link.key in each for by in (link, *link.index)] for each in keys
        )
        if not self.is_written:
            try:
                self._roots = np.linalg.cholesky(node.distribution.covariances)
            except np.linalg.LinAlgError:
                raise InvalidQuery(
                    f"MCMC needs a density for {node.name}, but its variance is 0 in some case or direction."
                ) from None
            self._inverses = np.linalg.inv(self._roots)

    def mean(self, state: State) -> Array:
        node, given = self.node, self.inputs.given(state)
        if self.is_written:
            return self._argument(node.distribution.texts[0], given)
        return np.asarray(node.distribution.scores(node.site, given))

    def residuals(self, state: State) -> Array:
        return np.asarray(self.own(state) - self.mean(state))

    def spread(self, state: State) -> Array:
        """The standard deviations; or for the Gaussian kind, the rows of its table."""
        node, given = self.node, self.inputs.given(state)
        if self.is_written:
            return self._argument(node.distribution.texts[1], given)
        return node.site.rows_of(given)

    def whitened(self, spread: Array, columns: Array) -> Array:
        """Columns of residuals in units of the spread."""
        if self.is_written:
            return np.asarray(columns / spread[:, :, None])
        inverses = self._inverses[spread]
        return np.asarray(columns * inverses if self.node.length == 1 else inverses @ columns)

    def coloured(self, spread: Array, noise: Array) -> Array:
        return np.asarray(noise * spread if self.is_written else (self._roots[spread] @ noise[:, :, None])[:, :, 0])

    def _logs(self, state: State) -> Array:
        spread = self.spread(state)
        scores = self.whitened(spread, self.residuals(state)[:, :, None])[:, :, 0]
        logs = np.log(spread if self.is_written else self._roots.diagonal(axis1=1, axis2=2)[spread])
        scale = logs[:, 0] * self.node.length if logs.shape[1] == 1 else logs.sum(axis=1)
        if not isinstance(self.counts, int):
            scale = (scale.reshape(-1, min(len(scale), len(self.rows))) * self.counts).ravel()
            scale = scale if len(scale) == len(scores) else np.tile(scale, state.chains)
        return np.asarray(-0.5 * np.einsum("ij,ij->i", scores, scores) - scale)


class Constraint(Factor):
    """A formula node that is observed."""

    @cached_property
    def movers(self) -> set[str]:
        return self.network.movers(self.node.variable.parents)

    def _logs(self, state: State) -> Array:
        found, own = computed(self.node, self.inputs.given(state)), self.own(state)
        return np.where(found == own if self.node.states else matches(found, own).all(axis=1), 0, -np.inf)


class Weighted(Factor):
    """Soft findings, or a field node's own weights."""

    def __init__(self, network: Network, node: Node, rows: Array, weights: Array) -> None:
        super().__init__(network, node, rows, ())
        self._table = np.log(np.broadcast_to(weights, (len(rows), node.states)))

    def _logs(self, state: State) -> Array:
        self.network.spend(state.chains * len(self.rows))
        return np.ravel(self._table[np.arange(len(self.rows)), self.own(state).reshape(state.chains, -1)])


class Joint(Factor):
    """A potential over several nodes."""

    def __init__(self, network: Network, owner: Node, potential: Potential) -> None:
        scope = [network.nodes[name] for name in (*potential.others, owner.name)]
        driver = network.nodes[(widest([each.variable for each in scope]) or owner.variable).name]
        super().__init__(network, driver, np.arange(driver.size), tuple(Link(each.name) for each in scope))
        self._table = np.log(potential.weights.rows).reshape([each.states for each in scope])

    def _logs(self, state: State) -> Array:
        given = self.inputs.given(state)
        return np.asarray(self._table[tuple(given[link.key] for link in self.links)])


def density(network: Network, node: Node, rows: Array) -> Factor:
    """Of a random node, given its parents."""
    return (Discrete if node.states else Normal if node.family == "normal" else Named)(network, node, rows)


def factors_of(network: Network) -> list[Factor]:
    found: list[Factor] = []
    for node in network.nodes.values():
        rows = np.flatnonzero((node.known if node.is_computed else node.live) & ~node.forced)
        if node.soft:
            places = sorted(node.soft)
            found.append(Weighted(network, node, np.array(places), np.array([node.soft[at] for at in places])))
        found += [Joint(network, node, potential) for potential in node.variable.potentials]
        if not len(rows):
            continue
        if node.variable.is_in_field:
            found.append(Weighted(network, node, rows, node.distribution.rows))
        elif node.is_computed:
            found.append(Constraint(network, node, rows))
            if node.length and any(network.nodes[name].family in _DENSE for name in found[-1].movers):
                raise InvalidQuery(
                    f"MCMC cannot condition on the exact value of {node.name}, a formula of continuous nodes. "
                    "Give it some noise, as a normal node."
                )
        else:
            found.append(density(network, node, rows))
    return found


_DENSE = SIGNATURES.keys() - {"bernoulli", "categorical", *COUNTS}


def log_density(factors: list[Factor], state: State) -> Array:
    """Of each chain."""
    return sum((factor.terms(state).sum(axis=1) for factor in factors), np.zeros(state.chains))
