"""Prior and posterior predictive samples: data sets that the model could have given."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from pgmstudio.engine.plates.draws import drawn
from pgmstudio.engine.plates.solution import Draws
from pgmstudio.engine.query import Findings
from pgmstudio.model.core import Model, require_model
from pgmstudio.model.edits import unused_name
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import instances_of

if TYPE_CHECKING:
    import pandas as pd

HEADINGS = ("draw", "node", "element", "state", "value")


def predictive_arrays(
    model: Model, n: int, evidence: Findings | None = None, *, prior: bool = False, seed: int | None = None
) -> Draws:
    """For each random node: positions of states as (n, instances), or numbers as (n, instances, length)."""
    require_model(model)
    return drawn(posed(model, evidence), n, seed, replicate=True, prior=prior)[1]


def predictive(
    model: Model,
    n: int,
    evidence: Findings | None = None,
    *,
    prior: bool = False,
    seed: int | None = None,
    targets: Iterable[str] | None = None,
) -> pd.DataFrame:
    """`n` replicates as a long table: latent nodes from their posterior, or `prior`, and observed ones drawn afresh.

    A discrete node has a `state`, and a `value` too if its states have numbers. Inputs and interventions stay.
    """
    import pandas as pd

    require_model(model)
    model, chosen = posed(model, evidence), None if targets is None else model.variables.checked(targets)
    arrays = drawn(model, n, seed, replicate=True, prior=prior)[1]
    names = [name for name in arrays if chosen is None or name in chosen]
    states = list(dict.fromkeys(state for name in names for state in model.variables[name].states))
    parts = [_columns(model, name, arrays[name], states) | {"node": at} for at, name in enumerate(names)]

    def column(key: Any, blank: float = -1) -> Any:
        pieces = (np.broadcast_to(p.get(key, blank), arrays[name].shape) for name, p in zip(names, parts, strict=True))
        return np.concatenate([np.full(0, blank), *(piece.ravel() for piece in pieces)])

    def positions(key: Any, labels: Iterable[str] = ()) -> Any:
        codes, index = column(key), pd.Index(list(labels))
        if len(index) and index.is_unique:
            return pd.Categorical.from_codes(codes, index)
        return pd.arrays.IntegerArray(codes, codes < 0)

    present = {key for part in parts for key in part}
    data = {"draw": column("draw")}
    for plate in (plate for plate in model.plates if (plate,) in present):
        data[unused_name(plate, {*data, *HEADINGS})] = positions((plate,), model.plates[plate].instances)
    data["node"] = positions("node", names)
    data |= {key: positions(key, labels) for key, labels in (("element", ()), ("state", states)) if key in present}
    return pd.DataFrame(data | {"value": column("value", np.nan)}, copy=False)


def _columns(model: Model, name: str, values: Any, states: list[str]) -> dict[Any, Any]:
    """Each broadcasts to the shape of the values. Plates are keyed by tuples, since they may have any name."""
    variable, tail = model.variables[name], [1] * (values.ndim - 2)
    found: dict[Any, Any] = {"draw": np.arange(len(values)).reshape(-1, 1, *tail)}
    found |= {(p,): at.reshape(-1, *tail) for p, at in instances_of(model, variable.plates).coordinates.items()}
    if not variable.states:
        return found | {"value": values} | ({"element": np.arange(values.shape[2])} if values.shape[2] > 1 else {})
    found["state"] = np.array([states.index(state) for state in variable.states])[values]
    return found if (numbers := variable.discrete.numbers) is None else found | {"value": numbers[values]}
