"""Posteriors beside their priors, as rows for a spreadsheet."""

from collections.abc import Iterable, Mapping

from pgmstudio.engine.service import Answer
from pgmstudio.formats.spreadsheet import Cell
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.findings import describe


def belief_columns(answer: Answer) -> dict[str, Mapping[str, Floats]]:
    """Under an intervention, the posterior has beside it what merely observing would give."""
    return {
        "Prior": answer.priors,
        **({"If only observed": answer.seen} if answer.seen else {}),
        "Posterior": answer.posteriors,
    }


def result_rows(model: Model, names: Iterable[str], answer: Answer) -> list[list[Cell]]:
    """The headings, then a row for each state. A number that is not known is an empty cell."""
    columns = belief_columns(answer)
    rows: list[list[Cell]] = [["Node", "State", *columns, "Finding"]]
    for name in names:
        states = model.variables[name].states
        numbers = (
            [float(f"{p:.15g}") for p in each[name]] if name in each else [""] * len(states)
            for each in columns.values()
        )
        finding = describe(name, model.evidence[name]) if name in model.evidence else ""
        rows += [[name, *cells, finding] for cells in zip(states, *numbers, strict=True)]
    return rows
