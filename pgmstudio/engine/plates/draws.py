"""Joint draws of whole nodes in plates, without unrolling."""

from collections.abc import Collection

import numpy as np

from pgmstudio.engine.memory import budget
from pgmstudio.engine.plates.data import Data
from pgmstudio.engine.plates.parts import Parts
from pgmstudio.engine.plates.questions import needs_whole_network, solved, without_observations
from pgmstudio.engine.plates.solution import Draws
from pgmstudio.engine.sampling.estimates import check_settings
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer
from pgmstudio.model.walks import closure


def prepared(model: Model, targets: Collection[str], subject: str) -> Parts:
    """The solved parts of a posed model that is to be drawn from."""
    if model.variables.in_time:
        raise InvalidQuery(f"{subject} needs a model without time. Use sample_sequences, or unroll the model.")
    if reason := needs_whole_network(model):
        raise InvalidQuery(f"{subject} cannot be had, because {reason}. Use sample.")
    parts = solved(model, targets, budget(None))
    if culprit := next(iter(parts.waiting.values()), None):
        raise parts.lacking.error(subject, culprit)
    return parts


def require_room(data: Data, names: Collection[str], count: int) -> None:
    values = sum(data.count(name) * (data.variables[name].domain.length or 1) for name in names)
    limits.require(int(count) * values, limits.DRAWN_VALUES, f"{count:,} draws", "values")


def core_draws(parts: Parts, count: int, rng: np.random.Generator, may_approximate: bool = True) -> Draws:
    """Of the latent nodes that bear on the evidence. What is left out follows from its parents."""
    try:
        if reason := next((parts.unsolved[name] for name in sorted(parts.core) if name not in parts.solutions), ""):
            raise NoExactAnswer(reason)
        solutions = dict.fromkeys(each for name, each in parts.solutions.items() if name in parts.core)
        found = {name: values for each in solutions for name, values in each.draw(rng, count).items()}
    except NoExactAnswer as error:
        if not may_approximate:
            raise NoExactAnswer(f"There are no exact draws, because {error}.") from None
        from pgmstudio.engine import mcmc

        data, drawn = parts.data, mcmc.draw(parts.data.model, count, int(rng.integers(2**31)))
        shapes = {name: data.findings[name].values.shape for name in parts.core if name not in data.certain}
        found = {name: np.reshape(drawn[name], (count, *shape)) for name, shape in shapes.items()}
    return {name: values for name, values in found.items() if name in parts.core}


def completed(
    data: Data, start: Draws, names: Collection[str], count: int, rng: np.random.Generator, afresh: bool = False
) -> Draws:
    """With these nodes drawn from their parents where `start` lacks them. Findings stay, unless `afresh`."""
    values = dict(start) | {n: v for n, v in data.certain.items() if not afresh or _is_imposed(data, n)}
    parents = {name: () if name in values else data.variables[name].parents for name in data.order}
    needed = closure(parents, names) - values.keys()
    require_room(data, needed, count)
    for name in (name for name in data.order if name in needed):
        series = data.findings[name]
        values[name], kept = data.drawn(name, values, count, rng), series.forced if afresh else series.is_known
        values[name][:, kept] = series.values[kept]
    return {name: np.broadcast_to(values[name], (count, *values[name].shape[1:])) for name in names}


def _is_imposed(data: Data, name: str) -> bool:
    return data.variables[name].is_parameter or bool(data.findings[name].forced.all())


def drawn(
    model: Model, count: int, seed: int | None, *, replicate: bool, prior: bool = False, may_approximate: bool = True
) -> tuple[Data, Draws]:
    """Of every random node of a posed model. With `replicate`, the nodes that have findings are drawn afresh."""
    check_settings(count, seed)
    parts = prepared(without_observations(model) if prior else model, (), "A sample")
    data, rng = parts.data, np.random.default_rng(seed)
    if culprit := next(iter(data.missing), None):
        raise parts.lacking.error("A sample", culprit)
    names = [name for name, variable in model.variables.items() if not variable.is_parameter]
    require_room(data, names, count)
    start = core_draws(parts, count, rng, may_approximate)
    if replicate:
        start = {n: v for n, v in start.items() if not data.is_informative(n) and not data.is_formula(n)}
    return data, completed(data, start, names, count, rng, replicate)
