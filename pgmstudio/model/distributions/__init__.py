"""The kinds of distribution. All share the interface in `base`, and `registry` lists them."""
