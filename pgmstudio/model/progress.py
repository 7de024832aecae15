"""How a long routine reports the share of its work that is done."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Progress = Callable[[float], object]
T = TypeVar("T")
REPORTS = 50


def part_of(progress: Progress | None, start: float, span: float) -> Progress:
    """For a step that counts from 0 to 1 by itself, and is so much of the whole."""
    return (lambda share: progress(min(1.0, start + span * share))) if progress else lambda _: None


def reporting(items: Collection[T], progress: Progress | None, start: float = 0, end: float = 1) -> Iterator[T]:
    """The items, with the share done reported now and then."""
    for done, item in enumerate(items, start=1):
        yield item
        if progress is not None and (done == len(items) or not done % (1 + len(items) // REPORTS)):
            progress(start + (end - start) * done / len(items))
