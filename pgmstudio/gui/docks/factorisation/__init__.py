"""The factorisation dock: the joint as a product, and its parameters."""
