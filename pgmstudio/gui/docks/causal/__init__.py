"""The causal dock: what to adjust for, and what else identifies an effect."""
