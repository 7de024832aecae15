"""Influence diagrams, solved exactly on the kernel, from the last decision back to the first."""
