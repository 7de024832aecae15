"""Fitting the numbers of a given structure to data: by counting and least squares, or by EM."""
