"""What the Timeline and Instances docks ask of a worker. It must not import Qt."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pgmstudio.engine.inference import infer
from pgmstudio.engine.likeliest import likeliest_path
from pgmstudio.engine.time.sequences import sample_sequences
from pgmstudio.formats.column_files import frame_columns, write_columns
from pgmstudio.formats.data import DataTable, read_table
from pgmstudio.formats.sequences.binding import Bound, bound_sequences
from pgmstudio.formats.sequences.choice import Choice, suggested_choice
from pgmstudio.formats.sequences.keys import NoNodeColumns, UnclearColumns
from pgmstudio.formats.timeline import write_timeline
from pgmstudio.model import edits
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.edits.sequences import all_sequences, set_sequences
from pgmstudio.model.errors import FileError, PGMError, listed
from pgmstudio.model.observations import inputs_of
from pgmstudio.model.repetition import steps_of
from pgmstudio.model.series import Series

PREVIEWED = 6


class Likeliest(NamedTuple):
    paths: dict[str, Indices]
    """Flat, for the discrete nodes in time."""
    log_probability: float


def likeliest(model: Model, memory: int | None) -> Likeliest:
    found, variables = likeliest_path(model, memory), model.variables
    paths = {n: np.ravel(found.positions[n]) for n in variables.in_time if variables[n].states and n in found.positions}
    return Likeliest({name: path[path >= 0].astype(np.int16) for name, path in paths.items()}, found.log_probability)


class ColumnsWanted(PGMError):
    """Its arguments are the reason, the choice so far, and the first cells of each column that can be chosen."""


def _bound_or_asked(model: Model, table: DataTable, choice: Choice | None) -> Bound:
    """Without a choice, the headings must account for every column."""
    try:
        found = bound_sequences(model, table, *(choice or ()), keeps_earlier=True)
        if choice or not found.ignored:
            return found
        reason = f"No node is called {listed(found.ignored).replace(' and ', ' or ')}."
    except UnclearColumns as error:
        reason = error.cause
    except NoNodeColumns:
        reason = "No column goes to a node in time yet."
        if any(model.variables[name].plates for name in model.variables.in_time):
            reason += " A node in a plate also needs a Key column, which names the instances."
    except FileError as error:
        if not choice:
            raise
        reason = str(error)
    guess, names = suggested_choice(model, table)
    raise ColumnsWanted(reason, choice or guess, {name: table.columns[name].texts(0, PREVIEWED) for name in names})


def loaded_sequences(model: Model, path: Path, choice: Choice | None) -> tuple[Model, list[str]]:
    """They join those that have findings already."""
    loaded, notes, _, earlier = _bound_or_asked(model, read_table(path), choice)
    kept = {name: each for name, each in earlier.items() if each}
    new = all_sequences(loaded)
    for name, findings in new.items():
        kept[edits.unused_name(name if len(new) > 1 else path.stem, kept)] = findings
    return set_sequences(loaded, kept, list(kept)[-len(new)]), notes


def simulated(model: Model, seed: int) -> tuple[Model, list[str]]:
    """A new sequence in which the nodes without children are observed, or the chain itself if there are none."""
    variables, steps = model.variables, steps_of(model)
    random = [name for name in variables.in_time if not variables[name].is_parameter]
    seen = [name for name in random if set(variables.children[name]) <= {name}] or random
    blank = replace(
        edits.add_sequence(model, edits.unused_name("Simulated 1", model.time.sequences)), evidence=inputs_of(model)
    )
    drawn = sample_sequences(edits.set_steps(blank, steps), steps=steps, seed=seed)
    table = read_table(drawn)
    for name in seen:
        if (values := table.values_for(variables[name])) is not None:
            blank = edits.set_finding(blank, name, Series(values))
    return blank, [f"Simulated {steps:,} slices of {listed(seen)} as a new sequence."]


def export_timeline(model: Model, path: Path, memory: int | None, filtered: bool, with_likeliest: bool) -> None:
    best = likeliest_path(model, memory) if with_likeliest else None
    write_timeline(infer(model, filtered=filtered, memory=memory), path, best, model.plates)


def export_instances(model: Model, path: Path, memory: int | None, filtered: bool) -> None:
    """Instances that have names go by them."""
    frame = infer(model, filtered=filtered, memory=memory).to_frame()
    titles, columns = frame_columns(frame)
    for position, title in enumerate(frame.columns):
        if title in model.plates and (names := model.plates[title].instances) and not titles[title]:
            titles[title], columns[position] = names, np.nan_to_num(columns[position], nan=-1).astype(np.intp)
    write_columns(path, "Results", titles, len(frame), [columns])
