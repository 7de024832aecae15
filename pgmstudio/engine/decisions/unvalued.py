"""See `information.unvalued`."""

from pgmstudio.engine.decisions.information import unvalued

__all__ = ["unvalued"]
