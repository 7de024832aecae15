"""One matrix times the messages of many blocks. Those are states by blocks, perhaps after an axis for several."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pgmstudio.engine.kernel.arithmetic import LOGARITHMIC, MAXIMUM, PLAIN, Arithmetic
from pgmstudio.model.arrays import Floats

CACHED_ENTRIES = 2**16


def product_with(matrix: Floats, arithmetic: Arithmetic) -> Callable[[Floats, Floats], object]:
    """What multiplies messages by the matrix, into its second argument."""
    if arithmetic is LOGARITHMIC and (least := float(matrix.min())) > -300:
        return partial(_mixed_log_sums, np.exp(matrix), least - 50)
    return partial(np.matmul if arithmetic is PLAIN else _maxima if arithmetic is MAXIMUM else _log_sums, matrix)


def _maxima(matrix: Floats, messages: Floats, out: Floats) -> None:
    columns, group = matrix.T[:, :, None], max(1, CACHED_ENTRIES // out.size)
    for at in range(0, len(matrix), group):
        terms = columns[at : at + group] + messages[..., at : at + group, None, :]
        if at:
            np.maximum(terms[..., 0, :, :], out, out=terms[..., 0, :, :])
        np.maximum.reduce(terms, axis=-3, out=out)


def _mixed_log_sums(matrix: Floats, negligible: float, messages: Floats, out: Floats) -> None:
    """With a plain matrix without zeros. The largest entry of a message reaches every sum, so none needs checking."""
    peaks = np.maximum.reduce(messages, axis=-2, keepdims=True)
    terms = np.fmax(messages - peaks, negligible)  # exp is slow where it underflows
    np.log(np.matmul(matrix, np.exp(terms, out=terms), out), out)
    out += peaks


def _log_sums(matrix: Floats, messages: Floats, out: Floats) -> None:
    stack = messages.reshape(-1, *messages.shape[-2:])
    LOGARITHMIC.matrix_product(np.broadcast_to(matrix, (len(stack), *matrix.shape)), stack, out.reshape(stack.shape))()
