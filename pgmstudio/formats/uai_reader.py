"""Reading the format of the UAI inference competitions: a list of tables whose product is the model."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pgmstudio.formats.uai_numbers import Numbers
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.distributions.potential import Potential, Weights
from pgmstudio.model.distributions.table import Table
from pgmstudio.model.domains import Discrete, combinations
from pgmstudio.model.errors import CycleError, FileError, counted
from pgmstudio.model.variable import Link, Variable

SIGNATURE = r"(?i)\A(?:\s|#.*)*+(?:MARKOV|BAYES)(?:\s|#.*)++\d++(?![ \t]*@)"

Scope = tuple[str, ...]
Domains = dict[str, Discrete]


class Factor(NamedTuple):
    """The last variable of the scope changes fastest."""

    scope: Scope
    values: Floats


def read(text: str) -> tuple[Model, list[str]]:
    """The format has no names, so the nodes are x0, x1, … and their states 0, 1, …"""
    numbers = Numbers(text)
    is_directed = numbers.word("MARKOV or BAYES").upper() == "BAYES"
    domains = _domains(numbers)
    factors = _factors(numbers, domains)
    network = _network(domains, factors) if is_directed else None
    if isinstance(network, Model):
        return network, []
    notes = [f"The file says BAYES, but {network}. It is read as a random field, the product of its tables."]
    return _field(domains, factors), notes if is_directed else []


def _domains(numbers: Numbers) -> Domains:
    count, domains = numbers.whole("the number of variables"), {}
    limits.require(count, limits.NODES, "The model", "nodes")
    by_size: dict[int, Discrete] = {}
    for name in (f"x{number}" for number in range(count)):
        size = numbers.whole(f"the number of states of {name}")
        limits.require(size, limits.STATES, name, "states")
        if not size:
            raise numbers.error(f"{name} needs at least one state.")
        if size not in by_size:
            by_size[size] = Discrete(tuple(map(str, range(size))))
        domains[name] = by_size[size]
    limits.require_model(count, sum(len(domain.states) for domain in domains.values()))
    return domains


def _factors(numbers: Numbers, domains: Domains) -> list[Factor]:
    scopes, entries, names = [], 0, list(domains)
    for number in range(1, numbers.whole("the number of tables") + 1):
        scope, size = [], 1
        for _ in range(numbers.whole(f"the number of variables in table {number}")):
            if (position := numbers.whole(f"a variable of table {number}")) >= len(names):
                raise numbers.error(f"Table {number} has variable {position}, but they run from 0 to {len(names) - 1}.")
            scope.append(names[position])
            limits.require(size := size * len(domains[scope[-1]].states), limits.TABLE_ENTRIES, "A table", "entries")
        limits.require_model(len(names), entries := entries + size)
        scopes.append((tuple(scope), size))
    factors = []
    for number, (members, size) in enumerate(scopes, 1):
        if (stated := numbers.whole(f"the number of entries in table {number}")) != size:
            raise numbers.error(f"Table {number} says it has {stated} entries, but its variables call for {size}.")
        factors.append(Factor(members, numbers.weights(size, f"table {number}")))
    numbers.require_end("the last table")
    return factors


def _network(domains: Domains, factors: list[Factor]) -> Model | str:
    """Or else, as a clause, why the tables are no Bayesian network. Rescaling their rows would change the answers."""
    own = {factor.scope[-1]: factor for factor in factors if len(set(factor.scope)) == len(factor.scope) > 0}
    if not len(own) == len(factors) == len(domains):
        return "it has not exactly one table for each variable"
    tables = {name: Table.imported(own[name].values.reshape(-1, len(each.states))) for name, each in domains.items()}
    if drafts := sum(table.is_draft for table in tables.values()):
        return f"rows of {counted(drafts, 'table')} do not sum to 1"
    try:
        return Model.of(Variable(n, domains[n], tuple(map(Link, own[n].scope[:-1])), tables[n]) for n in domains)
    except CycleError:
        return "its arrows form a cycle"


def _field(domains: Domains, factors: list[Factor]) -> Model:
    """Tables over the same variables are multiplied. Constants go to the nodes in turn, which keeps them in range."""
    names, constants = list(domains), 0
    merged = {frozenset([name]): Factor((name,), np.ones(len(each.states))) for name, each in domains.items()}
    for factor in factors:
        if not factor.scope and not names:
            raise FileError("There is a table, but no variable.")
        key = frozenset(factor.scope or [names[constants % len(names)]])
        constants += not factor.scope
        scope, earlier = merged.get(key) or (tuple(dict.fromkeys(factor.scope)), np.ones(1))
        try:
            with np.errstate(over="raise", under="raise" if key in merged else "ignore"):
                merged[key] = Factor(scope, earlier * _laid_out(factor, scope, domains))
            if merged[key].values.max() > 1e300:
                raise FloatingPointError
        except FloatingPointError:
            raise FileError(f"The product of the tables over {', '.join(scope)} is out of a float's range.") from None
    own, potentials = {}, defaultdict(list)
    for (*others, last), values in merged.values():
        weights = Weights(values.reshape(-1, len(domains[last].states)))
        if others:
            potentials[last].append(Potential(tuple(others), weights))
        else:
            own[last] = weights
    return Model.of(Variable(n, domains[n], distribution=own[n], potentials=tuple(potentials[n])) for n in names)


def _laid_out(factor: Factor, scope: Scope, domains: Domains) -> Floats:
    """Its values for another order of its variables. One that it lists twice gives the diagonal."""
    if factor.scope in (scope, ()):
        return factor.values
    sizes = {name: len(domains[name].states) for name in scope}
    grid, cells = combinations(sizes), np.zeros(math.prod(sizes.values()), dtype=np.intp)
    for name in factor.scope:
        cells = cells * sizes[name] + grid[name]
    return factor.values[cells]
