"""What a sensitivity analysis answers with. These are plain values, which know how to say what they hold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from pgmstudio.engine.sensitivity.entries import Entry
from pgmstudio.model.arrays import Floats
from pgmstudio.model.core import Model
from pgmstudio.model.numbers import format_number, format_probability

BAR_HEADINGS = ("Entry", "Value", "From", "To", "Target from", "Target to", "Derivative")
CHANGE_HEADINGS = ("Entry", "Value", "New value", "Change", "In log-odds")


def format_value(value: float) -> str:
    """An entry, without trailing zeros, and never passed off as 1."""
    return format_number(value, 6 if value < 0.9999 else 14)


@dataclass(frozen=True)
class Watched:
    """The target, such as "P(Rain = yes)" or "E[Profit]", and what it is now."""

    text: str
    posterior: float
    is_probability: bool

    def format(self, number: float) -> str:
        return format_probability(min(number, 1)) if self.is_probability else format_number(number)


@dataclass(frozen=True)
class Effect(ABC):
    watched: Watched
    entry: Entry
    text: str
    value: float
    derivative: float
    nodes: tuple[str, ...]
    """Those that use the entry: several if it is tied, or repeats in time or a plate."""

    @property
    def subject(self) -> str:
        return self.text + f", which {len(self.nodes):,} nodes share," * (len(self.nodes) > 1)

    @property
    @abstractmethod
    def sentence(self) -> str: ...

    def _moving(self, start: float, end: float, before: float, after: float) -> str:
        texts = [self.watched.format(each) for each in (before, after)]
        if texts[0] == texts[1]:
            texts = [format_number(each, 13) for each in (before, after)]
        return (
            f"Changing {self.subject} from {format_value(start)} to {format_value(end)} moves {self.watched.text}"
            f" from {texts[0]} to {texts[1]}."
        )


@dataclass(frozen=True)
class Bar(Effect):
    """With the entry at `start` the target is `low`, and at `end` it is `high`; so `low` may be the larger."""

    start: float
    end: float
    low: float
    high: float

    @property
    def sentence(self) -> str:
        if self.low == self.high:
            span = f"from {format_value(self.start)} to {format_value(self.end)}"
            return f"Changing {self.subject} {span} leaves {self.watched.text} at {self.watched.format(self.low)}."
        return self._moving(self.start, self.end, self.low, self.high)

    @property
    def numbers(self) -> tuple[float, ...]:
        """Under BAR_HEADINGS, after the text."""
        return self.value, self.start, self.end, self.low, self.high, self.derivative


@dataclass(frozen=True, eq=False)
class Curve(Bar):
    """The target at each of `values`, which run from 0 to 1, or else from `start` to `end`."""

    values: Floats
    posteriors: Floats


@dataclass(frozen=True)
class Change(Effect):
    """With the entry at `new`, the target is `reached`."""

    new: float
    reached: float
    log_odds: float
    """By how much the entry's natural log-odds change; infinite from or to 0 or 1."""

    @property
    def sentence(self) -> str:
        return self._moving(self.value, self.new, self.watched.posterior, self.reached)

    @property
    def cells(self) -> tuple[str, ...]:
        """Under CHANGE_HEADINGS."""
        shifts = (f"{each:+.4g}".replace("inf", "∞") for each in (self.new - self.value, self.log_odds))
        return self.text, format_value(self.value), format_value(self.new), *shifts

    def applied(self, model: Model) -> Model:
        return self.entry.applied(model, self.new)
