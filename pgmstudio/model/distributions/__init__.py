"""The kinds of distribution, a module for each. All share the interface in `base`."""
