"""Exact inference for many rows of data at once, on the kernel's batch axis.

Rows come as `values`: for each node a column of positions of states with -1 for gaps, or of numbers in the shape
(rows, length) with NaN. A node without a column is hidden.
"""
