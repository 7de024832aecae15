"""The message before each block of a chain that does not forget its start. `Sweeps` checks what is found here."""

from functools import cached_property
from typing import Any

import numpy as np

from pgmstudio.engine.kernel.arithmetic import MAXIMUM, PLAIN, Arithmetic
from pgmstudio.engine.kernel.batch import log_product
from pgmstudio.engine.time.terms import peak
from pgmstudio.model.arrays import Floats, Indices

MOST_WORD_ENTRIES, LONGEST_WORD, USES_OF_A_LETTER = 2**20, 8, 16
FEWEST_STATES_FOR_THE_BLAS = 6
"""With fewer, a call for each matrix costs more than its arithmetic."""


class Transfers:
    """The matrices of the blocks, then of their pairs, and so on. Both directions go down the same tree."""

    def __init__(self, logs: Floats, arithmetic: Arithmetic) -> None:
        """`logs` is states before by states after by blocks."""
        self.logs, self._arithmetic, self._pairs = logs, arithmetic, list[tuple[Floats, Floats]]()
        level = np.exp(logs - peak(logs, (0, 1))) if arithmetic is PLAIN else logs
        blank = arithmetic.encode(np.eye(len(logs)), None)[:, :, None]
        while (count := level.shape[2]) > 1:
            level = np.concatenate([level, blank], axis=2) if count % 2 else level
            self._pairs.append((level[:, :, ::2].copy(), level[:, :, 1::2].copy()))
            level = scaled(_product(*self._pairs[-1], arithmetic), (0, 1), arithmetic)

    def starts(self, start: Floats, is_backward: bool) -> Floats:
        """The logarithms of the message into each block, given those of the one into the chain."""
        arithmetic, near = self._arithmetic, int(is_backward)
        found = (np.exp(start) if arithmetic is PLAIN else start)[:, None]
        for pair in reversed(self._pairs):
            matrices = pair[1].swapaxes(0, 1) if is_backward else pair[0]
            outer, found = found[:, : matrices.shape[2]], np.empty((len(found), 2 * matrices.shape[2]))
            found[:, near::2] = outer
            found[:, 1 - near :: 2] = scaled(_product(outer[None], matrices, arithmetic)[0], 0, arithmetic)
        found = found[:, : self.logs.shape[2]]
        return np.log(found) if arithmetic is PLAIN else found


def scaled(values: Floats, axis: Any, arithmetic: Arithmetic) -> Floats:
    """Plain numbers to a sum of 1, and logarithms to a largest of 0."""
    return np.asarray(values / np.add.reduce(values, axis) if arithmetic is PLAIN else values - peak(values, axis))


def _product(left: Floats, right: Floats, arithmetic: Arithmetic) -> Floats:
    """Of matrices that are stacked along the last axis."""
    if arithmetic is not PLAIN:
        return log_product(left[None], right[None], arithmetic is MAXIMUM).reshape(len(left), right.shape[1], -1)
    if len(right) < FEWEST_STATES_FOR_THE_BLAS:
        return np.asarray(np.einsum("ijb,jkb->ikb", left, right))
    return np.matmul(*(np.ascontiguousarray(each.transpose(2, 0, 1)) for each in (left, right))).transpose(1, 2, 0)


def word_length(letters: int, states: int, count: int) -> int:
    """How many slices to take as one step, if slices have so many kinds; 0 if even single ones are too many to list."""
    if letters + 1 > count // USES_OF_A_LETTER:
        return 0
    lengths = (n for n in range(1, LONGEST_WORD + 1) if (letters + 1) ** n * states**2 <= MOST_WORD_ENTRIES)
    return min(lengths, key=lambda n: (letters + 1) ** n + count / n, default=0)  # matrices made, and used


class Words:
    """The matrix of every run of `length` slices. A blank letter, which changes nothing, fills the end of a block."""

    def __init__(self, singles: Floats, letters: Indices, last: int, length: int, arithmetic: Arithmetic) -> None:
        """`singles` has a matrix for each letter. `letters` is steps by blocks, with `last` steps in the last block."""
        (blank, states, _), (steps, blocks), self._arithmetic = singles.shape, letters.shape, arithmetic
        singles = np.concatenate([singles, arithmetic.encode(np.eye(states), None)[None]])
        self._table = singles.transpose(1, 2, 0)
        for _ in range(length - 1):  # one product puts every letter before every word
            out = np.empty((1, singles.size // states, self._table.size // states))
            arithmetic.matrix_product(singles.reshape(1, -1, states), self._table.reshape(1, states, -1), out)()
            self._table = out.reshape(*singles.shape, -1).transpose(1, 2, 0, 3).reshape(states, states, -1)
        padded = np.empty((steps + -steps % length, blocks), np.int32)
        padded[:steps], padded[steps:], padded[last:, -1] = letters, blank, blank
        self.codes: Indices = padded[::length]
        """Words by blocks."""
        for at in range(1, length):
            self.codes = self.codes * (blank + 1) + padded[at::length]

    @cached_property
    def matrices(self) -> Floats:
        return np.ascontiguousarray(self._table.transpose(2, 0, 1))

    def _at(self, codes: Indices) -> Floats:
        if len(self._table) < FEWEST_STATES_FOR_THE_BLAS or self._arithmetic is not PLAIN:
            return self._table.take(codes, 2, mode="wrap")
        return self.matrices.take(codes, 0).transpose(1, 2, 0)

    def transfers(self, every: int) -> Floats:
        """The logarithms of each block's product. Plain numbers are scaled after `every` so many words."""
        found, scales, is_plain = self._at(self.codes[0]), np.zeros(1), self._arithmetic is PLAIN
        for done, codes in enumerate(self.codes[1:], 1):
            if is_plain and done % every == 0:
                scales = scales + rescale_rows(found)
            found = _product(found, self._at(codes), self._arithmetic)
        return np.log(found) + scales if is_plain else found


def rescale_rows(matrices: Floats) -> Floats:
    """To sums of 1, in place. Returns the logarithms of what they were, relative to the largest of each matrix."""
    sums = matrices.sum(axis=1, keepdims=True)
    matrices /= np.where(sums > 0, sums, 1)
    return scaled(np.log(sums), 0, MAXIMUM)


def passed(message: Floats, steps: list[Floats], arithmetic: Arithmetic, every: int) -> Floats:
    """Through matrices, and vectors that stand for diagonal ones. Plain numbers are scaled after `every` so many."""
    if arithmetic is PLAIN:
        for at in range(0, len(steps), every):
            for step in steps[at : at + every]:
                message = message.dot(step) if step.ndim == 2 else message * step
            message /= message.sum()
        return message
    total: Any = np.maximum.reduce if arithmetic is MAXIMUM else np.logaddexp.reduce
    column, terms = message[:, None].copy(), np.empty((len(message),) * 2)
    message = column[:, 0]
    for step in steps:
        if step.ndim == 2:
            total(np.add(step, column, terms), 0, None, message)
        else:
            message += step
    return scaled(message, 0, arithmetic)
