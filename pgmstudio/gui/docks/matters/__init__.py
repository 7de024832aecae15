"""The dock of what matters."""
