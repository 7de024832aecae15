import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Tests never touch the user's own settings."""
    monkeypatch.setenv("PGMSTUDIO_HOME", str(tmp_path / "home"))
