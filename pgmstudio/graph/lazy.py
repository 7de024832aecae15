"""Lists that may be exponentially long. A search yields None now and then, so that its caller can give up."""

import time
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
Search = Iterator[T | None]


class Page(NamedTuple, Generic[T]):
    items: list[T]
    is_complete: bool


def found(search: Search[T]) -> Iterator[T]:
    return (item for item in search if item is not None)


def first_page(search: Search[T], count: int, seconds: float = float("inf")) -> Page[T]:
    """Up to `count` items, or as many as were found in time."""
    items: list[T] = []
    deadline = time.monotonic() + seconds
    for item in search:
        if item is not None:
            if len(items) == count:
                return Page(items, False)
            items.append(item)
        if time.monotonic() > deadline:
            return Page(items, False)
    return Page(items, True)
