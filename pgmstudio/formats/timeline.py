"""Posteriors in time as a wide table, with a row for each slice."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine.explanation import Explanation
from pgmstudio.engine.marginals import Marginals
from pgmstudio.engine.posterior import Marginal, Posterior
from pgmstudio.engine.sampling.frames import Headings
from pgmstudio.formats.column_files import Batch, write_columns
from pgmstudio.model import limits
from pgmstudio.model.domains import element_names
from pgmstudio.model.edits import unused_name
from pgmstudio.model.errors import InvalidQuery
from pgmstudio.model.plates import Plate, Plates


class Figures(NamedTuple):
    """A column of an answer, with a value for each place of the node's series."""

    label: str
    values: NDArray[Any]
    states: tuple[str, ...] = ()
    """If it has any, the values are positions among them."""
    is_probability: bool = False


def figures_of(marginal: Marginal) -> Iterator[Figures]:
    """Each state's probability, or each element's mean and sd; a sampled one is followed by its standard error."""
    if isinstance(marginal, Marginals):
        errors = marginal.flat_error
        main = marginal.rows if marginal.states else marginal.mixtures.moments[0]
        covariances = None if marginal.states else marginal.mixtures.moments[1]
    else:
        errors = None if marginal.error is None else marginal.error[None]
        main = np.atleast_2d(marginal.probabilities if marginal.states else marginal.mean)
        covariances = None if marginal.states else marginal.covariance[None]
    for at, label in enumerate(marginal.states or element_names("mean", main.shape[1])):
        yield Figures(label, main[:, at], is_probability=covariances is None)
        if errors is not None:
            yield Figures(f"{label} ±", errors[:, at])
        if covariances is not None:
            yield Figures(label.replace("mean", "sd"), np.sqrt(covariances[:, at, at]))


def path_figures(marginal: Marginal, positions: Any) -> Figures:
    """The most likely states of a discrete node, without the instances that a sparse plate lacks."""
    flat = np.ravel(positions)
    return Figures("most likely", flat[flat >= 0], marginal.states)


def write_timeline(
    posterior: Posterior,
    path: str | os.PathLike[str],
    most_likely: Explanation | None = None,
    plates: Plates | None = None,
) -> None:
    """As .csv or .xlsx. Each heading says whether its numbers are filtered or smoothed, and if they were sampled.

    With the model's `plates`, instances that have names go by them.
    """
    write_timelines({"": (posterior, most_likely)}, Path(path), plates)


def write_timelines(
    answers: Mapping[str, tuple[Posterior, Explanation | None]], path: Path, plates: Plates | None = None
) -> None:
    """Several sequences, one below the other, after a column with their names."""
    tables = [_columns(*answer, plates or Plates()) for answer in answers.values()]
    titles: Headings = {"sequence": tuple(answers)} if len(answers) > 1 else {}
    keyed = len(titles)
    titles |= {title: each.states for table in tables for title, each in table.items()}

    def batch(number: int, table: dict[str, Figures]) -> Batch:
        blanks = {title: -1 if titles[title] else np.nan for title in list(titles)[keyed:]}
        own = [table[title].values if title in table else blank for title, blank in blanks.items()]
        return [np.broadcast_to(each, len(table["t"].values)) for each in (*[number] * keyed, *own)]

    rows = sum(len(table["t"].values) for table in tables)
    write_columns(path, "Results", titles, rows, (batch(*each) for each in enumerate(tables)))


def _title(plate: Plate | None, position: int) -> str:
    return plate.instances[position] if plate and plate.instances else str(position)


def _columns(posterior: Posterior, most_likely: Explanation | None, plates: Plates) -> dict[str, Figures]:
    """What is not in time has one value, for all rows; unless it is in a plate, and has no place here."""
    steps = next((each.steps for each in posterior.values() if isinstance(each, Marginals) and each.steps), None)
    if steps is None:
        raise InvalidQuery("A timeline needs an answer about a node in time.")
    table = {"t": Figures("t", np.arange(steps))}
    for name, marginal in posterior.items():
        names, how = [name], "filtered" if posterior.filtered else "smoothed"
        if isinstance(marginal, Marginals):
            if marginal.steps is None:
                continue
            width = len(table) + len(marginal.instances) * (len(marginal.states) or 2)
            limits.require(width, limits.DATA_COLUMNS, "The table", "columns")
            coordinates = marginal.instances.coordinates
            words = ([_title(plates.get(plate), at) for at in coordinates[plate].tolist()] for plate in coordinates)
            names = [f"{name}[t,{','.join(each)}]" for each in zip(*words, strict=True)] or names
        elif name == marginal._variable.name:
            how = "static"
        remark = f" ({how}{'' if marginal.exact else ', sampled'})"
        own = [each._replace(label=each.label + remark) for each in figures_of(marginal)]
        if most_likely is not None and marginal.states and name in most_likely.positions:
            own.append(path_figures(marginal, most_likely.positions[name]))
        for at, instance in enumerate(names):
            for each in own:
                title = unused_name(f"{instance}: {each.label}", table)
                table[title] = each._replace(values=each.values[at :: len(names)])
    return table
