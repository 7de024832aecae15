"""Questions about structure alone. They need no numbers."""
