"""A long stage with a small interface, as a hidden Markov model: the kernel gives its transitions and emissions."""

import math
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.engine import memory
from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC, MAXIMUM, PLAIN
from pgmstudio.engine.time.course import Slot
from pgmstudio.engine.time.slices import Slices, impossible_at, normalised
from pgmstudio.engine.time.sweeps import Sweeps, Tables, Underflow, quick_arithmetic
from pgmstudio.engine.time.terms import Term
from pgmstudio.model.arrays import Floats, Indices

FEWEST_SLICES = 12
MOST_STATES, MOST_STATES_FOR_MAXIMA = 750, 128
MOST_GATHERED = 20_000
"""Entries of unusual transition matrices for an average slice. Beyond, a run of the kernel costs less."""
STEP_ENTRIES, FEW_STATES = 4096, 6
TURNED_BLOCKS = 256
"""So many are transposed at a time, to stay in the processor's nearest cache."""


def _split(slices: Slices) -> tuple[list[Term], list[Term]]:
    """The terms that reach the slices before, perhaps through variables within the slice; and the others."""
    after = set(slices.stage.after)
    reached = set(slices.stage.before) - after
    for _ in slices.terms:
        reached.update(s for t in slices.terms if not reached.isdisjoint(t.scope) for s in t.scope if s not in after)
    return [t for t in slices.terms if reached & {*t.scope}], [t for t in slices.terms if not reached & {*t.scope}]


def _merged(slices: Slices, terms: list[Term], scope: list[Slot]) -> Term:
    if [term.scope for term in terms] == [tuple(scope)]:
        return terms[0]
    examples, codes = slices.patterns(terms)
    return Term(tuple(scope), slices.product(terms, scope, examples), codes)


def suits(slices: Slices) -> bool:
    states = slices.size(slices.stage.after)
    if slices.count < FEWEST_SLICES or states > (MOST_STATES_FOR_MAXIMA if slices.is_maximum else MOST_STATES):
        return False
    examples, codes = slices.patterns(_split(slices)[0])
    unusual = 0 if codes is None else 1 - np.bincount(codes).max() / slices.count
    return bool(unusual * states**2 <= MOST_GATHERED and 64 * len(examples) * states**2 <= slices.limit)


class Blockwise:
    """It answers as `Stepwise` does."""

    def __init__(self, slices: Slices) -> None:
        self._slices, stage, count = slices, slices.stage, slices.count
        self._states = states = slices.size(stage.after)
        memory.require_bytes(8 * count * (6 * states + 4), slices.limit)
        entries = STEP_ENTRIES * (2 if slices.is_maximum else 1)  # without the BLAS, only long rows are quick
        blocks = min(max(24, entries // states) * (1 + count // 500_000), int(4 * count**0.5), count // 32) or 1
        least = -(-count // blocks)
        self._length = min(range(least, least + least // 8 + 1), key=lambda n: -count % n)  # the fullest last block
        self._blocks = -(-count // self._length)
        moving, emitting = _split(slices)
        keep = list(dict.fromkeys([*stage.before, *stage.after]))
        self._moves, self._emits = _merged(slices, moving, keep), _merged(slices, emitting, stage.after)
        grid = slices.states(keep, np.arange(slices.size(keep)))
        rows, columns = (slices.cells(side, grid) for side in (stage.before, stage.after))
        self._transitions = np.full((self._moves.logs.shape[1], states, states), -np.inf)
        self._transitions[:, np.atleast_1d(rows), np.atleast_1d(columns)] = self._moves.logs.T
        self._codes = None if self._moves.codes is None else self._blocked(self._moves.codes).astype(np.intp)
        self._tables: dict[bool, Tables] = {}

    def _blocked(self, values: NDArray[Any], out: NDArray[Any] | None = None) -> NDArray[Any]:
        """From slices to steps by blocks. The last block is filled up with zeros."""
        out = np.empty((self._length, self._blocks), values.dtype) if out is None else out
        whole = (self._blocks - 1) * self._length
        blocks, rest = values[:whole].reshape(-1, self._length), values[whole:]
        for at in range(0, len(blocks), TURNED_BLOCKS):
            out[:, :-1][:, at : at + TURNED_BLOCKS] = blocks[at : at + TURNED_BLOCKS].T
        out[: len(rest), -1], out[len(rest) :, -1] = rest, 0
        return out

    def _tabled(self, is_plain: bool) -> Tables:
        if is_plain not in self._tables:
            emits, codes = self._emits, self._moves.codes
            arithmetic = PLAIN if is_plain else MAXIMUM if self._slices.is_maximum else LOGARITHMIC
            # One allocation for all: fresh memory costs as much as the arithmetic, and a large piece comes cheaper.
            room = np.empty((3, self._length + 1, self._states, self._blocks))
            emissions, emit_codes = self._emissions(is_plain, room[2, 1:])
            self._tables = {
                is_plain: Tables(
                    arithmetic,
                    np.exp(self._transitions) if is_plain else self._transitions,
                    0 if codes is None else int(np.bincount(codes).argmax()),
                    self._codes,
                    emissions.swapaxes(0, 1),
                    room,
                    self._slices.count - (self._blocks - 1) * self._length,
                    self._moves.floor + emits.floor,
                    emits,
                    emit_codes,
                    [],
                )
            }
        return self._tables[is_plain]

    def _emissions(self, is_plain: bool, out: Floats) -> tuple[Floats, Indices | None]:
        """Steps by states by blocks; and their patterns, if there are several and slices share them."""
        emits = self._emits
        if emits.is_in_order:
            for state, logs in enumerate(emits.logs):
                self._blocked(logs, out[:, state])
            return np.exp(out, out=out) if is_plain else out, None
        table = np.exp(emits.logs) if is_plain else emits.logs
        if emits.codes is None:
            return np.broadcast_to(table, out.shape), None
        for own, step in zip(codes := self._blocked(emits.codes), out, strict=True):
            table.take(own, 1, step, "wrap")
        return out, codes

    def _swept(self, start: Floats, is_backward: bool) -> Sweeps:
        is_narrow = self._emits.floor > -340 and self._moves.floor + self._emits.floor > -600
        if is_narrow and not self._slices.is_maximum and False not in self._tables:
            try:
                return Sweeps(self._tabled(True), start, is_backward)
            except Underflow:
                pass
        return Sweeps(self._tabled(False), start, is_backward)

    def forward(self, start: Floats) -> tuple[Floats, float]:
        self._forward = sweeps = self._swept(start, False)
        scales, count = sweeps.logs(sweeps.scales), self._slices.count
        if (total := float(scales.sum())) == -math.inf:
            raise impossible_at(
                self._slices.stage.start + int(np.argmin(np.isfinite(sweeps.messages[1:].max(axis=1).T)))
            )
        merged = (term for term in (self._moves, self._emits) if term not in self._slices.terms)
        total += sweeps.log_scale + sum(term.log_scale(count) for term in merged)
        return sweeps.logs(sweeps.messages[-1, :, -1]), total

    def backward(self, end: Floats) -> Floats:
        self._backward = sweeps = self._swept(end, True)
        return sweeps.logs(sweeps.messages[0, :, 0])

    def pasts(self, places: Indices) -> Floats:
        return self._forward.logs(self._forward.messages[places % self._length, :, places // self._length].T)

    def futures(self, places: Indices) -> Floats:
        return self._backward.logs(self._backward.messages[places % self._length + 1, :, places // self._length].T)

    def pairs(self, places: Indices, most_patterns: int) -> Floats | None:
        """The sum over these slices of the smoothed posterior of the interface before and after.

        None if plain numbers cannot be trusted with it, or the slices have too many different transitions.
        """
        if len(self._transitions) > most_patterns:
            return None
        total, length, codes = np.zeros((self._states, self._states)), 2**17 // self._states, self._moves.codes
        for code, logs in enumerate(self._transitions):
            own, matrix = places if codes is None else places[codes[places] == code], np.exp(logs)
            for part in (own[start : start + length] for start in range(0, len(own), length)):
                sides = map(np.ascontiguousarray, (self.pasts(part), self.futures(part) + self._emits.at(part)))
                past, future = (np.exp(side - side.max(axis=0)) for side in sides)
                sums = (past * (matrix @ future)).sum(axis=0)
                if not sums.min() > 1e-200:
                    return None
                total += matrix * ((past / sums) @ future.T)
        return total

    @quick_arithmetic()
    def beliefs(self, smoothed: bool, out: Floats) -> None:
        sides = [self._forward, self._backward] if smoothed else [self._forward]
        whole = (self._blocks - 1) * self._length
        found, rest = out[:whole].reshape(-1, self._length, self._states), out[whole:]
        length = max(16, 2**16 // self._states // self._blocks)
        for start in range(0, self._length, length):  # in pieces that stay in the processor's cache
            parts = [side.messages[start + 1 : start + 1 + length] for side in sides]
            if all(side.is_plain for side in sides):
                values = parts[0] * (parts[1] if smoothed else 1)
                values /= np.add.reduce(values, axis=1, keepdims=True)
            else:
                values = normalised(reduce(np.add, map(Sweeps.logs, sides, parts)), 1)
            found[:, start : start + length] = values[..., :-1].transpose(2, 0, 1)
            rest[start : start + length] = values[: max(0, len(rest) - start), :, -1]

    @quick_arithmetic()
    def path(self, end: int) -> Indices:
        """Each block is traced back from a guess of its last state, and again from where the next block starts.

        If they still do not meet, all are traced from each state that some block proves to end in.
        """
        ends = self._forward.messages[-1].argmax(axis=0)
        ends[-1] = end
        if (links := self._forward.links()) is not None:
            for block in reversed(range(1, self._blocks)):
                ends[block - 1] = end = links[block][end]
        found = self._traced(ends)
        if (found[0, 1:] != ends[:-1]).any() and not self._forward.tables.shortcuts:
            ends[:-1] = found[0, 1:]
            found = self._traced(ends, found)
        if (found[0, 1:] != ends[:-1]).any():
            guesses, firsts, others = ends.tolist(), found[0].tolist(), dict[int, Indices]()
            for block in reversed(range(self._blocks - 1)):
                if (state := firsts[block + 1]) != guesses[block]:
                    if state not in others:
                        others[state] = self._traced(np.full(block + 1, state)).astype(np.int16)
                    found[:, block] = others[state][:, block]
                    firsts[block] = int(found[0, block])
        return np.append(found[0, 0], found[1:].T.ravel()[: self._slices.count])

    def _traced(self, ends: Indices, known: Indices | None = None) -> Indices:
        """Of the first so many blocks. It stops once it has met the `known` paths, which it overwrites."""
        count, states, last = len(ends), self._states, self._forward.tables.last
        found = np.empty((self._length + 1, count), dtype=np.intp) if known is None else known
        found[-1] = ends
        columns = np.ascontiguousarray(self._transitions.swapaxes(1, 2)).reshape(-1, states)
        for j in reversed(range(self._length)):
            picked = found[j + 1] if self._codes is None else found[j + 1] + self._codes[j, :count] * states
            best = _best(columns, picked, self._forward.messages[j, :, :count])
            if j >= last and count == self._blocks:
                best[-1] = found[j + 1, -1]
            if known is not None and j % 4 == 0 and (best == found[j]).all():
                break
            found[j] = best
        return found


def _best(columns: Floats, picked: Indices, messages: Floats) -> Indices:
    """For each block, the first state at which its message and its column add up to most."""
    states = len(messages)
    if states > FEW_STATES:
        return np.asarray(np.add(scores := columns.take(picked, axis=0), messages.T, scores).argmax(axis=1))
    # argmax is slow along a short axis, so the states that come before the best one are counted.
    scores = columns.T.take(picked, axis=1, mode="clip")
    scores += messages
    is_worse = scores[:-1] < np.maximum.reduce(scores)
    for state in range(1, states - 1):
        is_worse[state] &= is_worse[state - 1]
    return np.asarray(np.add.reduce(is_worse.view(np.uint8), dtype=np.uint8))
