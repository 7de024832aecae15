"""Many shapes of one kind. Their bounds are one array, and a shape is made when it is first asked for."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Generic, TypeVar

import numpy as np

from pgmstudio.figure.shapes import Bounds, Curve, Outline
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.looks import Point

Key = TypeVar("Key", bound=Hashable)
Shape = TypeVar("Shape", Outline, Curve)


def as_array(tuples: Iterable[Sequence[float]], width: int) -> Floats:
    """Several times quicker than `np.array`."""
    return np.fromiter(chain.from_iterable(tuples), np.float64).reshape(-1, width)


def touches(bounds: Floats, region: Bounds) -> Flags:
    left, top, right, bottom = bounds.T
    return np.asarray((left <= region[2]) & (right >= region[0]) & (top <= region[3]) & (bottom >= region[1]))


class Layer(Generic[Key, Shape]):
    """In drawing order. A row of `bounds` holds its shape, perhaps with room to spare."""

    def __init__(self, shapes: dict[Key, Shape]) -> None:
        self.keys: list[Key] = list(shapes)
        self.bounds = as_array((shape.bounds for shape in shapes.values()), 4)
        self.given: dict[Key, Shape] = shapes
        """The shapes that are not made on demand."""
        self._made: dict[Key, Shape] = {}
        self._make: Callable[[Key], Shape] = shapes.__getitem__

    @classmethod
    def on_demand(
        cls, keys: list[Key], bounds: Floats, make: Callable[[Key], Shape], rows: dict[Key, int] | None = None
    ) -> "Layer[Key, Shape]":
        layer = cls({})
        layer.keys, layer.bounds, layer._make = keys, bounds, make
        if rows is not None:
            layer.rows = rows
        return layer

    @cached_property
    def rows(self) -> dict[Key, int]:
        return rows_by_key(self.keys)

    @property
    def shapes(self) -> dict[Key, Shape]:
        return {key: self[key] for key in self.keys}

    def __getitem__(self, key: Key) -> Shape:
        if (shape := self._made.get(key)) is None:
            own = self.keys[self.rows[key]]  # a two-headed arrow equals its reverse, but bends the other way
            shape = self._made[own] = self.given.get(own) or self._make(own)
        return shape

    def __setitem__(self, key: Key, shape: Shape) -> None:
        self.bounds[self.rows[key]] = shape.bounds
        self.given[key] = self._made[key] = shape

    def __contains__(self, key: object) -> bool:
        return key in self.rows

    def take_over(self, earlier: "Layer[Key, Shape]", changed: Flags) -> None:
        """Keep the shapes that a layer with the same keys has made, except in these rows."""
        self._made = {key: shape for key, shape in earlier._made.items() if key not in earlier.given}
        for row in np.flatnonzero(changed).tolist() if self._made else ():
            self._made.pop(self.keys[row], None)

    def rows_of(self, keys: Iterable[Key]) -> Indices:
        """Of those that it has."""
        return np.array([row for key in keys if (row := self.rows.get(key)) is not None], dtype=np.intp)

    def only(self, keys: list[Key]) -> "Layer[Key, Shape]":
        part = Layer.on_demand(keys, self.bounds[self.rows_of(keys)], self.__getitem__)
        part.given = {key: shape for key, shape in self.given.items() if key in part}
        return part

    def rows_touching(self, region: Bounds) -> list[int]:
        rows: list[int] = np.flatnonzero(touches(self.bounds, region)).tolist()
        return rows

    def touching(self, region: Bounds) -> list[Key]:
        return list(map(self.keys.__getitem__, self.rows_touching(region)))

    def at(self, point: Point, reach: float) -> Key | None:
        """The topmost shape that the point is inside of, or else the nearest within reach."""
        near = self.touching((point[0] - reach, point[1] - reach, point[0] + reach, point[1] + reach))
        distances = {key: max(0, self[key].distance(point)) for key in reversed(near)}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= reach else None


def rows_by_key(keys: Sequence[Key] | Mapping[Key, object]) -> dict[Key, int]:
    return dict(zip(keys, range(len(keys)), strict=True))
