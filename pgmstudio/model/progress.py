"""How a long routine reports the share of its work that is done."""

from collections.abc import Callable

Progress = Callable[[float], object]


def part_of(progress: Progress | None, start: float, span: float) -> Progress:
    """For a step that counts from 0 to 1 by itself, and is so much of the whole."""
    return (lambda share: progress(min(1.0, start + span * share))) if progress else lambda _: None
