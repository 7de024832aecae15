"""The weights of a formula that is linear in the continuous parents, taken from its tree so that none is rounded."""

import numpy as np

from pgmstudio.formats.exchange.expressions.terms import spelt
from pgmstudio.model import limits
from pgmstudio.model.arrays import Floats
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.domains import Site, combinations
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.formulas import evaluation
from pgmstudio.model.formulas.syntax import Term


def as_gaussian(mean: Term, spread: Term, site: Site) -> Gaussian | None:
    if site.domain.states or _varies(spread, site):
        return None
    is_root = spread.kind == "call" and spread.word == "sqrt"
    means, spreads = weights_of(mean, site), weights_of(spread.parts[0] if is_root else spread, site)
    if means is None or spreads is None or spreads.min() < 0 or max(abs(means).max(), spreads.max()) > 1e75:
        return None
    return Gaussian(np.concatenate([means, spreads[:, :1] ** (1 if is_root else 2)], axis=1))


def weights_of(term: Term, site: Site) -> Floats | None:
    """For each combination of the discrete parents' states, a bias and a weight for each continuous parent."""
    shape = site.row_count, 1 + len(site.inputs)
    if shape[0] * (shape[1] + len(site.parents)) > limits.TABLE_ENTRIES:
        return None
    states = combinations({key: len(domain.states) for key, domain in site.parents.items() if domain.states})
    places = {name: place for place, name in enumerate(site.inputs, 1)}

    def plain(part: Term) -> Floats:
        if _varies(part, site):
            raise InvalidModel("It is not linear.")
        return evaluation.numbers(spelt(part), site.parents, states)

    def weights(part: Term) -> Floats:
        word, parts = part.word, part.parts
        if not _varies(part, site):
            return np.pad(plain(part), ((0, 0), (0, shape[1] - 1)))
        if part.kind == "name" and word in places:
            return np.eye(1, shape[1], places[word])
        match word if part.kind == "call" else "":
            case "+" | "-":
                return weights(parts[0]) + (1 if word == "+" else -1) * weights(parts[1])
            case "+x" | "-x":
                return (1 if word == "+x" else -1) * weights(parts[0])
            case "*":
                fixed, other = parts[::-1] if _varies(parts[0], site) else parts
                return plain(fixed) * weights(other)
            case "/":
                return weights(parts[0]) / plain(parts[1])
            case "if":
                return np.where(plain(parts[0]) != 0, weights(parts[1]), weights(parts[2]))
        raise InvalidModel("It is not linear.")

    try:
        with np.errstate(all="ignore"):
            found = np.broadcast_to(weights(term), shape) + 0.0
    except ValueError:
        return None
    return found if np.isfinite(found).all() else None


def _varies(term: Term, site: Site) -> bool:
    if term.kind == "name":
        return term.word in site.parents and not site.parents[term.word].states
    return any(_varies(part, site) for part in term.parts)
