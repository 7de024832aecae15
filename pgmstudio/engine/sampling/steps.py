"""One ancestral sample, told node by node."""

from typing import NamedTuple

import numpy as np

from pgmstudio.engine.query import Query
from pgmstudio.engine.sampling.forward import forward_for
from pgmstudio.graph.questions import require_directed
from pgmstudio.model.core import Model
from pgmstudio.model.findings import is_forced
from pgmstudio.model.laws import Categorical
from pgmstudio.model.numbers import format_numbers


class Draw(NamedTuple):
    node: str
    given: str
    """The parents' values, which choose the row."""
    row: str
    value: str


def ancestral_steps(model: Model, seed: int, number: int) -> list[Draw]:
    """The sample with this number. Interventions hold; other findings play no part in drawing forwards."""
    require_directed(model, "Ancestral sampling")
    query = Query(model, {name: each for name, each in model.evidence.items() if is_forced(each)}, None, None)
    query.require_numbers(query.compiled.order)
    variables, forward = query.compiled.variables, forward_for(query.compiled)
    values, rng, draws = dict(query.known), np.random.default_rng([seed, number]), []

    def shown(name: str) -> str:
        states = variables[name].states
        return states[values[name][0]] if states else format_numbers(values[name][0].tolist(), 4)

    for name in query.compiled.order:
        row = "set by an intervention"
        if name not in values:
            law = forward.law(name, values)
            values[name] = law.sample(rng, 1)
            if isinstance(law, Categorical):
                row = ", ".join(
                    f"{s} {p:.4g}" for s, p in zip(variables[name].states[:12], law.probabilities[0], strict=False)
                )
            else:
                mean, covariance = law.moments()
                deviation = np.sqrt(covariance[0].diagonal())
                row = f"mean {format_numbers(mean[0].tolist(), 4)}, sd {format_numbers(deviation.tolist(), 4)}"
        draws.append(
            Draw(name, ", ".join(f"{parent} = {shown(parent)}" for parent in variables[name].parents), row, shown(name))
        )
    return draws
