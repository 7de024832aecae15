"""Formulas: parsed by a grammar, never by eval, and evaluated for a batch of values at once."""
