"""The window. Nothing here computes: it shows models, and asks workers for answers."""
