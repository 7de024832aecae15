"""Posteriors beside their priors, as rows for a spreadsheet."""

from collections.abc import Iterable, Mapping

from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model.core import Model
from pgmstudio.model.findings import describe
from pgmstudio.model.table import Floats

HEADER = ("Node", "State", "Prior", "Posterior", "Finding")


def result_rows(
    model: Model, names: Iterable[str], priors: Mapping[str, Floats], posteriors: Mapping[str, Floats]
) -> list[list[Cell]]:
    """A row for each state. A number that is not known is an empty cell."""
    rows: list[list[Cell]] = []
    for name in names:
        states = model.variables[name].states
        prior, posterior = (
            each[name].tolist() if name in each else [""] * len(states) for each in (priors, posteriors)
        )
        finding = describe(name, model.evidence[name]) if name in model.evidence else ""
        rows += [[name, *cells, finding] for cells in zip(states, prior, posterior, strict=True)]
    return rows
