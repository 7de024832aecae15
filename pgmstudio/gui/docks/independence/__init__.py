"""The independence dock: what the graph alone says about influence."""
