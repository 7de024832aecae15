"""The message before each block of a chain that does not forget its start. `Sweeps` checks what is found here."""

from typing import Any

import numpy as np

from pgmstudio.engine.kernel.arithmetic import MAXIMUM, PLAIN, Arithmetic
from pgmstudio.engine.kernel.batch import log_product
from pgmstudio.engine.time.terms import peak
from pgmstudio.model.arrays import Floats, Indices

MOST_WORD_ENTRIES, USES_OF_A_WORD = 2**20, 16


def by_pairs(start: Floats, transfers: Floats, arithmetic: Arithmetic) -> Floats:
    """By joining the blocks' matrices in pairs. Those are states before by states after by blocks."""
    states, _, blocks = transfers.shape
    if blocks == 1:
        return start[:, None]
    transfers = scaled(transfers, (0, 1), arithmetic)
    firsts = transfers[:, :, : blocks - 1 : 2]
    pairs = [_product(firsts, transfers[:, :, 1::2], arithmetic), transfers[:, :, blocks - blocks % 2 :]]
    found = np.empty((states, blocks))
    found[:, ::2] = by_pairs(start, np.concatenate(pairs, axis=2), arithmetic)
    found[:, 1::2] = _product(found[None, :, : blocks - 1 : 2], firsts, arithmetic)
    return scaled(found, 0, arithmetic)


def scaled(values: Floats, axis: Any, arithmetic: Arithmetic) -> Floats:
    """Plain numbers to a sum of 1, and logarithms to a largest of 0."""
    return np.asarray(values / values.sum(axis=axis) if arithmetic is PLAIN else values - peak(values, axis))


def _product(left: Floats, right: Floats, arithmetic: Arithmetic) -> Floats:
    if arithmetic is PLAIN:
        return np.asarray(np.einsum("ijb,jkb->ikb", left, right))
    return log_product(left[None], right[None], arithmetic is MAXIMUM).reshape(len(left), right.shape[1], -1)


def word_length(letters: int, states: int, count: int) -> int:
    """How many slices to take as one step, if slices have so many kinds; 0 if even single ones are too many to list."""
    most = min(MOST_WORD_ENTRIES // states**2, count // USES_OF_A_WORD)
    return next(length for length in (8, 6, 5, 4, 3, 2, 1, 0) if not length or (letters + 1) ** length <= most)


class Words:
    """The matrix of every run of `length` slices. A blank letter, which changes nothing, fills the end of a block."""

    def __init__(self, matrices: Floats, letters: Indices, last: int, length: int, arithmetic: Arithmetic) -> None:
        """`letters` is steps by blocks, and has `last` steps in the last block."""
        blank, states, _ = matrices.shape
        matrices = np.concatenate([matrices, arithmetic.encode(np.eye(states), None)[None]])
        self.matrices = matrices
        for _ in range(length - 1):
            before, self.matrices = self.matrices, np.empty((blank + 1, len(self.matrices), states, states))
            for matrix, out in zip(matrices, self.matrices, strict=True):
                arithmetic.matrix_product(np.broadcast_to(matrix, before.shape), before, out)()
            self.matrices = self.matrices.reshape(-1, states, states)
        letters = np.pad(letters, ((0, -len(letters) % length), (0, 0)), constant_values=blank)
        letters[last:, -1] = blank
        self.codes = letters.T.reshape(letters.shape[1], -1, length) @ (blank + 1) ** np.arange(length)[::-1]
        """Blocks by words."""

    def transfers(self, every: int) -> Floats:
        """Of plain matrices: the logarithms of each block's product, as `by_pairs` takes them."""
        found, scales = self.matrices.take(self.codes[:, 0], axis=0), np.zeros(1)
        word, other = np.empty_like(found), np.empty_like(found)
        for done, codes in enumerate(self.codes.T[1:], 1):
            if done % every == 0:
                sums = found @ np.ones((found.shape[2], 1))
                found /= np.where(sums > 0, sums, 1)
                scales = scales + np.log(sums)
            found, other = np.matmul(found, self.matrices.take(codes, 0, word, "clip"), other), found
        return np.ascontiguousarray((np.log(found) + scales).transpose(1, 2, 0))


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
