"""One direction of message passing along a chain that is cut into blocks, all of which advance at once.

Each block starts from a guess. The result is right once every block starts where the one before it ends, which a
second sweep achieves if the chain forgets its start. Otherwise the starts come from the blocks' transfer matrices.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC, MAXIMUM, PLAIN, Arithmetic, Logs
from pgmstudio.engine.time import starts
from pgmstudio.engine.time.products import product_with
from pgmstudio.engine.time.terms import ALIKE, Term, floor_of, logs_of, peak
from pgmstudio.model.arrays import Floats, Indices

MERGED, AGREED = 1e-13, 1e-11
"""Relative differences in each entry: of two sweeps that count as one, and of a start from the transfer matrices."""
MOST_TRANSFERRED_STATES, MOST_TRANSFERRED_FOR_MAXIMA = 48, 14
CHEAP_TRANSFERS = 4
"""Up to so many entries of a matrix for each slice, transfer matrices cost less than a trial and a second sweep."""
STICKY = 0.9
"""If two states are kept with more than this probability, a short trial first shows whether the chain forgets."""
TRIED_BLOCKS, REMEMBERED, MOST_REPAIRS = 15, 0.7, 6


@contextmanager
def quick_arithmetic() -> Iterator[None]:
    """NumPy copies broadcast rows that are shorter than its buffer, which doubles the time. `errstate` restores it."""
    with np.errstate(all="ignore"):
        np.setbufsize(64)
        yield


class Underflow(Exception):
    """Plain numbers may have lost an entry that is not zero."""


class Tables(NamedTuple):
    """A chain in one arithmetic. Step j of block b is slice b * length + j."""

    arithmetic: Arithmetic
    transitions: Floats
    """Patterns by states before by states after."""
    usual: int
    codes: Indices | None
    """Steps by blocks."""
    emissions: Floats
    """States by steps by blocks."""
    room: Floats
    """For the messages of each direction."""
    last: int
    """How many steps of the last block are slices."""
    log_floor: float
    """Of the least that one step multiplies an entry by."""
    emits: Term
    emit_codes: Indices | None
    """The emissions again, as patterns and as steps by blocks."""
    shortcuts: list[Any]
    """Empty until the chain proves not to forget. Then it holds what both directions find their starts with."""


class Sweeps:
    """`messages[j]` lies before step j of each block, in either direction. Only every few steps are normalised."""

    def __init__(self, tables: Tables, start: Floats, is_backward: bool) -> None:
        self.tables, self.is_plain, self._is_backward = tables, tables.arithmetic is PLAIN, is_backward
        _, length, blocks = tables.emissions.shape
        self._matrices = tables.transitions if is_backward else tables.transitions.swapaxes(1, 2)
        self._usual, self._emissions = self._matrices[tables.usual].copy(), tables.emissions.swapaxes(0, 1)
        self._product = product_with(self._usual, tables.arithmetic)
        self._times = np.multiply if self.is_plain else np.add
        self._least = math.exp(max(-340, -690 - tables.log_floor)) if self.is_plain else 0
        # Where any state can follow any other, one step bounds how far the entries of a message lie apart.
        self._is_mixing = self.is_plain and tables.log_floor > -280 and bool(tables.transitions.all())
        self.log_scale, fall = float(peak(start)), tables.log_floor
        if self._is_mixing and (not is_backward or floor_of(start - self.log_scale) > -30):
            fall = max(fall, math.log(tables.transitions.min()) - ALIKE)  # a slice's best emission sets the pace
        # No entry may fall below e to the -340, since the two directions are multiplied.
        deepest = max(-150, -310 - tables.log_floor)
        self._every = next((n for n in (16, 8, 4, 2) if n * fall > deepest), 1) if self.is_plain else 8
        self.messages, self.scales = tables.room[int(is_backward)], np.empty((-(-length // self._every), blocks))
        self._flow = flow = slice(None, None, -1 if is_backward else 1)
        self._order, self._rows = range(length)[flow], list(self.messages[flow])
        self._starts, self._ends = self._rows[0][:, flow], self._rows[-1][:, flow]
        with quick_arithmetic():
            self._solve(start - self.log_scale)

    def _solve(self, start: Floats) -> None:
        tables, blocks = self.tables, self.tables.emissions.shape[2]
        if self.is_plain and floor_of(start) < math.log(self._least):
            raise Underflow
        first = np.exp(start) if self.is_plain else start
        if not tables.shortcuts and self._settles(first):
            return
        self._starts[:, 0] = first
        self._find_starts(start)
        self._sweep()
        self._repaired(blocks, AGREED)

    def _settles(self, first: Floats) -> bool:
        """Whether a few sweeps from guessed starts get it right."""
        usual = self.tables.transitions[self.tables.usual]
        moves = usual if self.is_plain else np.exp(usual)
        is_sticky = np.count_nonzero(moves.diagonal() > STICKY * moves.sum(axis=1)) > 1
        is_cheap = len(first) ** 2 <= CHEAP_TRANSFERS * max(self._run, 1 if self.is_plain else 0)
        if is_sticky and (is_cheap or self._remembers()):
            return False
        self._starts[:], self._starts[:, 0] = self.tables.arithmetic.one, first
        self._sweep()
        if self._repaired(1, MERGED):
            return True
        return (is_sticky or not self._remembers()) and self._repaired(MOST_REPAIRS, MERGED)

    def _repaired(self, sweeps: int, tolerance: float) -> bool:
        """Each sweep makes at least one more block right."""
        while not self._gap(self._starts[:, 1:], self._ends[:, :-1]) <= tolerance:
            if not sweeps:
                return False
            self._starts[:, 1:] = self._ends[:, :-1]
            self._sweep(may_merge=True)
            sweeps -= 1
        return True

    def _gap(self, a: Floats, b: Floats) -> float:
        """Entries that are both impossible give NaN, which fmax passes over. One alone gives a gap of 1 or more."""
        gaps = abs(a - b) / (a + b if self.is_plain else np.minimum(1 - np.maximum(a, b), 1e300))
        return float(np.fmax.reduce(gaps, axis=None, initial=0))

    def _sweep(self, may_merge: bool = False) -> None:
        """With `may_merge`, it stops where it agrees with the sweep before."""
        rows, length, every = self._rows, len(self._order), self._every
        for start in range(0, length, every):
            done = min(start + every, length)
            target = rows[done]
            old = target.copy() if may_merge and done % 8 == 0 else None
            self._steps(self._order[start:done], rows[start : done + 1])
            self._normalise(target, self.scales[start // every])
            if old is not None and self._gap(target, old) <= MERGED:
                break
        if self.is_plain and not self._is_safe(self.messages[self._flow][: done + 1]):
            raise Underflow

    def _is_safe(self, messages: Floats) -> bool:
        """Whether no entry was small enough for the next step to lose it, and none is undefined."""
        if self._is_mixing:
            return bool(np.isfinite(messages[:: len(messages) - 1].sum()) and self.scales.min() > 0)
        if messages.min() >= self._least:
            return True
        return bool(np.count_nonzero(messages >= self._least) + np.count_nonzero(messages == 0) == messages.size)

    def _normalise(self, message: Floats, scale: Floats) -> None:
        if self.is_plain:
            message *= 1 / np.add.reduce(message, axis=0, out=scale)
        else:
            message -= np.maximum(np.maximum.reduce(message, axis=0, out=scale), -1e300)

    def _steps(self, steps: range, messages: list[Floats]) -> None:
        """Each makes the next message: states by the first blocks, perhaps after an axis for several."""
        tables, times, is_backward, source = self.tables, self._times, self._is_backward, messages[0]
        codes, width = tables.codes, source.shape[-1]
        emissions, last = self._emissions[..., :width], tables.last if width == self.scales.shape[1] else math.inf
        product = self._usual.dot if self.is_plain and source.ndim == 2 else self._product
        scratch = np.empty_like(source)
        for j, target in zip(steps, messages[1:], strict=False):
            entering = times(source, emissions[j], scratch) if is_backward else source
            product(entering, target)
            if codes is not None and len(odd := np.flatnonzero(codes[j, :width] != tables.usual)):
                own = entering[..., odd].reshape(-1, len(self._usual), len(odd)).T
                tables.arithmetic.matrix_product(self._matrices[codes[j, odd]], own, out := np.empty(own.shape))()
                target[..., odd] = out.T.reshape(*target.shape[:-1], -1)
            if not is_backward:
                times(target, emissions[j], target)
            if j >= last:
                target[..., -1] = source[..., -1]
            source = target

    def _remembers(self) -> bool:
        """Whether two different starts mostly stay different over half a block. Tried forward only."""
        states, length, blocks = self.tables.emissions.shape
        if self._is_backward or blocks == 1:
            return False
        both = self.tables.arithmetic.encode(np.exp([np.zeros(states), np.arange(states) % 2]), None)
        first, second = self._advanced(both, length // 2, min(blocks, TRIED_BLOCKS))
        gaps = np.fmax.reduce(first - second) - np.fmin.reduce(first - second)
        return bool(2 * np.count_nonzero(gaps > REMEMBERED) > len(gaps))

    @cached_property
    def _run(self) -> int:
        """How many slices make a word."""
        tables, (states, length, blocks) = self.tables, self.tables.emissions.shape
        run = starts.word_length(len(tables.transitions) * tables.emits.logs.shape[1], states, length * blocks)
        return min(run, int(300 // max(1, -tables.log_floor))) if self.is_plain else run

    def _find_starts(self, start: Floats) -> None:
        tables, run, (states, length, blocks) = self.tables, self._run, self.tables.emissions.shape
        most = MOST_TRANSFERRED_FOR_MAXIMA if tables.arithmetic is MAXIMUM else MOST_TRANSFERRED_STATES
        if states > most // (2 if run > 2 else 1):
            self._start_in_turn(run)
            return
        if not tables.shortcuts:
            if run > 1:
                logs = self._words(run).transfers(self._unscaled(run))
            else:
                logs = self._advanced(tables.arithmetic.encode(np.eye(states), None), length, blocks)
                logs = logs.swapaxes(0, 1) if self._is_backward else logs
            is_wide = self.is_plain and not self._is_mixing  # the entries of a long product may lie any way apart
            tables.shortcuts.append(starts.Transfers(logs, LOGARITHMIC if is_wide else tables.arithmetic))
        found = tables.shortcuts[0].starts(start, self._is_backward)[:, self._flow][:, 1:]
        self._starts[:, 1:] = starts.scaled(np.exp(found), 0, PLAIN) if self.is_plain else found

    def _start_in_turn(self, run: int) -> None:
        """Along the whole chain, `run` slices at a time, where transfer matrices would cost more."""
        tables, codes, (_, length, blocks) = self.tables, self._codes(), self.tables.emissions.shape
        if run and not tables.shortcuts:
            tables.shortcuts.append(self._words(run))
        tables.shortcuts[:] = tables.shortcuts or [None]
        stack = tables.shortcuts[0].matrices if run else tables.transitions
        matrices, message = list(stack.swapaxes(1, 2) if self._is_backward else stack), self._starts[:, 0]
        every = self._unscaled(run)
        for done, block in enumerate(range(blocks)[self._flow][:-1], 1):
            count = tables.last if block == blocks - 1 else length
            own = tables.shortcuts[0].codes[:, block] if run else codes[:count, block]
            steps = [matrices[code] for code in own.tolist()]
            if not run:
                emissions = tables.emissions[:, :count, block].T.copy()
                steps = [each for pair in zip(steps, emissions, strict=True) for each in pair]
            self._starts[:, done] = message = starts.passed(message, steps[self._flow], tables.arithmetic, every)

    def _codes(self) -> Indices:
        return np.zeros(self.tables.emissions.shape[1:], np.intp) if self.tables.codes is None else self.tables.codes

    def _words(self, run: int) -> starts.Words:
        tables, states = self.tables, len(self._usual)
        emits = tables.arithmetic.encode(tables.emits.logs.view(Logs), None)
        singles = self._times(tables.transitions[:, None], emits.T[:, None]).reshape(-1, states, states)
        letters = self._codes() if tables.emit_codes is None else tables.emit_codes
        if tables.codes is not None and tables.emit_codes is not None:
            letters = letters + tables.codes * emits.shape[1]
        return starts.Words(singles, letters, tables.last, run, tables.arithmetic)

    def _unscaled(self, run: int) -> int:
        """How many runs of slices a guess may go without scaling. Its sum falls far more slowly than an entry may."""
        fall = -self.tables.emits.floor - floor_of(logs_of(self._matrices.sum(axis=1))) if self.is_plain else 0
        return int(np.clip(max(300 / max(1, -self.tables.log_floor), 100 / max(1, fall)) // max(1, run), 1, 32))

    def _advanced(self, messages: Floats, count: int, blocks: int) -> Floats:
        """The logarithms of each message after so many steps of the first blocks. These are only for guesses, so an
        underflow here does no harm."""
        source = messages[:, :, None].repeat(blocks, axis=2)
        target, scales = np.empty_like(source), np.zeros(1)
        every = int(np.clip(300 // max(1, -self.tables.log_floor), self._every, 32))
        for start in range(0, count, every):
            steps = self._order[start : min(start + every, count)]
            self._steps(steps, [source, target] * every)
            source, target = (target, source) if len(steps) % 2 else (source, target)
            if self.is_plain and len(steps) == every:
                scales = scales + starts.rescale_rows(source)
        return np.log(source) + scales if self.is_plain else source

    def links(self) -> list[list[int]] | None:
        """If there are transfer matrices: for each block and each state that it may end in, the best to start in."""
        if not self.tables.shortcuts or not isinstance(transfers := self.tables.shortcuts[0], starts.Transfers):
            return None
        return list((transfers.logs + self.messages[0][:, None]).argmax(axis=0).T.tolist())

    def logs(self, messages: Floats) -> Floats:
        return logs_of(messages) if self.is_plain else messages
