"""Sequences drawn forwards, as a long table. Only nodes on a loop through time are drawn slice by slice."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pgmstudio.engine.memory import budget, format_bytes
from pgmstudio.engine.query import Findings
from pgmstudio.engine.sampling.estimates import check_settings
from pgmstudio.engine.sampling.forward import code_type
from pgmstudio.engine.sampling.frames import headings, sample
from pgmstudio.engine.time.course import Course
from pgmstudio.engine.time.inference import prepared
from pgmstudio.engine.unrolled import repeats
from pgmstudio.model.arrays import Indices
from pgmstudio.model.core import Model
from pgmstudio.model.edits import unused_name
from pgmstudio.model.errors import InvalidQuery, TooLarge
from pgmstudio.model.posing import posed
from pgmstudio.model.repetition import steps_of
from pgmstudio.model.tabulation import tabulate
from pgmstudio.model.unrolling import unroll_plates, unrolled

if TYPE_CHECKING:
    import pandas as pd

CHUNK = 2**20
FEW_SEQUENCES, MOST_WALKED_ENTRIES = 50, 100_000


class _Drawing:
    """Values are slices by sequences, and then elements. A static node has one slice."""

    def __init__(self, course: Course, count: int, rng: Generator) -> None:
        self._course, self._count, self._rng = course, count, rng
        self.values = {name: record.values[:, None].repeat(count, axis=1) for name, record in course.records.items()}

    def draw_all(self) -> None:
        course = self._course
        above = {name: course.with_ancestors([name]) for name in course.order if name not in course.full}
        loops = {tuple(each for each in above if each in own and name in above[each]): 0 for name, own in above.items()}
        for loop in sorted(loops, key=lambda each: len(above[each[0]])):
            if course.variables[loop[0]].is_in_field:
                continue
            if len(loop) > 1 or loop[0] in course.sources[loop[0]]:
                self._loop(loop)
                continue
            variable = course.variables[loop[0]]
            length = max(1, CHUNK // self._count // (len(variable.states) or variable.domain.length**2))
            for span in course.spans(loop[0]):
                for start in range(0, len(span), length):
                    self._draw(loop[0], span[start : start + length])

    def draw_fields(self, fields: list[str]) -> None:
        """They have no parents, but a static one may tie the slices together."""
        course = self._course
        model = replace(
            course.model,
            variables=course.variables.without(name for name in course.variables if name not in fields),
            evidence=course.model.evidence.without(name for name in course.variables if name not in fields),
        )
        is_alike = not model.evidence and len(model.variables.in_time) == len(fields)
        flat = unrolled(model, 1 if is_alike else course.steps)
        rows = sample(flat.model, self._count * (course.steps if is_alike else 1), seed=int(self._rng.integers(2**62)))
        for name in fields:
            self.values[name][:] = np.reshape([rows[each].cat.codes for each in flat.members[name]], (-1, self._count))

    def _parents(self, name: str, times: Indices) -> dict[str, NDArray[Any]]:
        found = {}
        for link in self._course.links(name, int(times[0])):
            values = self.values[link.parent]
            found[link.key] = values[(times - link.lag) % len(values)].reshape(-1, *values.shape[2:])
        return found

    def _draw(self, name: str, times: Indices) -> None:
        own = self.values[name]
        if len(times := times[~self._course.records[name].forced[times % len(own)]]):
            law = self._course.law(name, int(times[0]), self._parents(name, times))
            own[times % len(own)] = law.sample(self._rng, len(times) * self._count).reshape(-1, *own.shape[1:])

    def _loop(self, loop: tuple[str, ...]) -> None:
        course, variables = self._course, self._course.variables
        head = min(course.steps, max(variables[name].initial_count for name in loop))
        parents = [variables[link.parent] for name in loop for link in course.links(name, head)]
        is_walked = (
            self._count < FEW_SEQUENCES
            and all(each.states or (each.is_parameter and not each.in_time) for each in parents)
            and all(0 < variables.site(n).row_count * len(variables[n].states) <= MOST_WALKED_ENTRIES for n in loop)
        )
        for times in np.arange(head if is_walked else course.steps)[:, None]:
            for name in loop:
                self._draw(name, times)
        for sequence in range(self._count if is_walked and head < course.steps else 0):
            self._walk(loop, head, sequence)

    def _walk(self, loop: tuple[str, ...], head: int, sequence: int) -> None:
        """Through tables held as lists, since a NumPy call for each slice would take a hundred times as long."""
        course, times = self._course, np.arange(self._course.steps)
        paths, nodes = {name: self.values[name][:, sequence].tolist() for name in loop}, []
        for name in loop:
            totals = tabulate(course.family(name, head), name).cumsum(axis=1)
            rows, inner, stride = np.zeros(course.steps, dtype=np.intp), [], 1
            for link in reversed(course.links(name, head)):
                if link.parent in paths:
                    inner.append((paths[link.parent], link.lag, stride))
                elif course.variables[link.parent].states:
                    rows += stride * self.values[link.parent][:, sequence].take(times - link.lag, mode="wrap").astype(
                        np.intp
                    )
                stride *= len(course.variables[link.parent].states) or 1
            uniform = self._rng.random(course.steps).tolist()
            nodes.append((paths[name], (totals / totals[:, -1:]).tolist(), rows.tolist(), inner, uniform))
        for step in range(head, course.steps):
            for path, table, offsets, inner, uniform in nodes:
                if path[step] < 0:
                    row = offsets[step]
                    for parent, lag, stride in inner:
                        row += parent[step - lag] * stride
                    path[step] = bisect_right(table[row], uniform[step])
        for name, path in paths.items():
            self.values[name][:, sequence] = path


def sample_sequences(
    model: Model, n: int = 1, *, steps: int | None = None, do: Findings | None = None, seed: int | None = None
) -> pd.DataFrame:
    """A row for each slice of each of `n` sequences, with a column for each random node. Saved evidence is ignored."""
    import pandas as pd

    if not repeats(model) or not model.variables.in_time:
        raise InvalidQuery("No node of this model is in time. Use sample for its rows.")
    check_settings(n, seed)
    model = posed(model, {}, do, steps if steps is not None or do else steps_of(model))
    course, waiting = prepared(unroll_plates(model))
    if waiting.reasons:
        raise waiting.error("A sample", next(iter(waiting.reasons)))
    count, variables = n * course.steps, course.variables
    if (needed := count * (16 + sum(16 * v.domain.length or 4 for v in variables.values()))) > budget(None):
        raise TooLarge(f"{count:,} rows would need {format_bytes(needed)}. Draw fewer sequences at a time.")
    drawing = _Drawing(course, n, np.random.default_rng(seed))
    if fields := [name for name, variable in variables.items() if variable.is_in_field]:
        drawing.draw_fields(fields)
    drawing.draw_all()
    columns: list[Any] = []
    for name, variable in variables.items():
        if not variable.is_parameter:
            values = np.broadcast_to(drawing.values[name], (course.steps, *drawing.values[name].shape[1:]))
            flat = values.swapaxes(0, 1).reshape(count, -1).T
            if variable.states:
                columns.append(
                    pd.Categorical.from_codes(
                        flat[0].astype(code_type(len(variable.states))), pd.Index(variable.states)
                    )
                )
            else:
                columns += list(flat.copy())
    data = dict(zip(headings(course.model, False), columns, strict=True))
    axes = {"sequence": np.arange(n).repeat(course.steps), "t": np.tile(np.arange(course.steps), n)}
    return pd.DataFrame({unused_name(key, data): column for key, column in axes.items()} | data, copy=False)
