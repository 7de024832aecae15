"""The quick cases of `benchmarks/limits.py`, which runs all of them under caps on memory and time."""

import gzip

import pytest

from pgmstudio.formats import disk

campaign = pytest.importorskip("benchmarks.limits", reason="it needs the module resource")
QUICK = [name for name in campaign.CASES if not name.startswith(("DATA_", "FILE_", "LISTED_", "SEARCHED_"))]


@pytest.mark.parametrize("name", QUICK)
def test_input_past_a_limit_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(len(campaign.CASES[name])):
        assert campaign.names_a_limit(campaign.attempt(tmp_path, name, number, 1)[0])


def test_content_that_is_measured_first_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "UNMEASURED_BYTES", 1000)
    monkeypatch.setattr(disk, "BLOCK_BYTES", 300)
    (tmp_path / "a.gz").write_bytes(gzip.compress(content := b"0123456" * 999))
    assert disk.read_bytes(tmp_path / "a.gz") == content
