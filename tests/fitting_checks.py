"""What the tests of fitting share. The oracle is the plain engine, which knows nothing of EM."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.model.distributions.gaussian import Gaussian
from pgmstudio.model.distributions.softmax import Softmax
from pgmstudio.model.distributions.table import ProbabilityRows
from pgmstudio.model.edits.ties import share
from pgmstudio.model.learning import Fitting


def numbers(model, name, step=None):
    return model.variables[name].distribution_at(step).rows


def counts(model, name, step=None):
    return model.variables[name].distribution_at(step).counts


def report(model, data=None, **settings):
    found = pgm.fit_report(model, data, Fitting(**settings))
    for run in found.runs:
        assert run.stopped != "rounding" and all(a <= b for a, b in pairwise(run.objectives))
    return found


def with_blanks(frame, share=0.2, seed=0, columns=None):
    blank = np.random.default_rng(seed).random(frame.shape) < share
    return frame.mask(blank & np.isin(frame.columns, frame.columns if columns is None else columns))


def locking(model, *names):
    return replace(model, learning=model.learning.but(locked=names))


def rows_likelihood(frame):
    """One query for each distinct row."""
    rows = frame.astype(object).value_counts(dropna=False)
    cases = [({n: v for n, v in zip(frame, row, strict=True) if not pd.isna(v)}, k) for row, k in rows.items()]
    return lambda model: sum(k * pgm.infer(model, evidence, targets=[]).log_evidence for evidence, k in cases)


def nudged(model, names, rng, size):
    """With the numbers of these nodes moved by `size` along a random direction; zeros stay."""
    for name in names:
        for step in model.variables[name].forms:
            form = model.variables[name].distribution_at(step)
            noise = size * rng.standard_normal(form.rows.shape)
            if isinstance(form, ProbabilityRows):
                rows = form.rows * np.exp(noise)
                rows /= rows.sum(axis=1, keepdims=True)
            elif isinstance(form, Softmax):
                rows = form.rows + noise
            else:
                assert isinstance(form, Gaussian)
                rows, tail = form.rows + noise, form.outputs**2
                rows[:, -tail:] = form.rows[:, -tail:] * np.exp(noise[:, -1:])
            model = share(model, name, form.with_rows(rows, False), step)
    return model


def assert_stationary(found, likelihood, names=None, slope=0.02):
    """The fit's log-likelihood is the engine's, and has no slope there."""
    assert found.log_likelihood == pytest.approx(likelihood(found.model), rel=1e-9)
    up, down = (nudged(found.model, names or found.fitted, np.random.default_rng(1), size) for size in (1e-4, -1e-4))
    assert abs(likelihood(up) - likelihood(down)) / 2e-4 < slope
