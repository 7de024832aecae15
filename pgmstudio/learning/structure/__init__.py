"""Arrows from data: searches, scores, tests of independence and comparisons."""
