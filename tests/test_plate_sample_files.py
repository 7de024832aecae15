"""Samples of a model with plates go to a file without the unrolled network, as they go to a frame."""

import pandas as pd
import pytest

import pgmstudio as pgm
from pgmstudio.formats import samples
from pgmstudio.formats.examples import example_path


def test_the_file_has_the_rows_of_the_frame(tmp_path):
    coin = pgm.load(example_path("coin"))
    pgm.write_samples(coin, tmp_path / "a.csv", 50, seed=1)
    written, frame = pd.read_csv(tmp_path / "a.csv", float_precision="round_trip"), pgm.sample(coin, 50, seed=1)
    assert written.astype(str).to_dict("list") == frame.astype(str).to_dict("list")


def test_a_long_run_is_drawn_in_parts_that_differ(tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "CELLS_AT_ONCE", 5000)
    pgm.write_samples(pgm.load(example_path("coin")), tmp_path / "a.csv", 2001, seed=1)
    bias = pd.read_csv(tmp_path / "a.csv")["Bias"]
    assert (len(bias), bias.nunique(), bias.mean()) == (2001, 2001, pytest.approx(10 / 14, abs=0.01))
