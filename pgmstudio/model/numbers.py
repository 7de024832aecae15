"""Probabilities as people type and read them."""

import math
import re
from fractions import Fraction

from pgmstudio.model.errors import InvalidModel

_DECIMAL = r"(?:\d{1,40}[.,]?\d{0,400}|[.,]\d{1,400})(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"\+?({_DECIMAL})\s*(?:/\s*({_DECIMAL}))?\s*(%?)")


def parse_number(text: str) -> float:
    """Read `0.25`, `0,25`, `25%` or `1/4`."""
    match = _NUMBER.fullmatch(text.strip())
    if not match:
        negative = _NUMBER.fullmatch(text.strip().lstrip("-−"))
        hint = "It cannot be negative." if negative else "Type it as 0.25, 25% or 1/4."
        raise InvalidModel(f"“{text.strip()[:40]}” is not a probability. {hint}")
    top, bottom, percent = match.groups()
    try:
        if not bottom and not percent and (plain := float(top.replace(",", "."))) < 1e300:
            return plain
        exact = Fraction(top.replace(",", ".")) / Fraction((bottom or "1").replace(",", "."))
        return float(exact / 100 if percent else exact)
    except (ZeroDivisionError, OverflowError):
        raise InvalidModel(f"“{text.strip()}” is not a finite number.") from None


def complement(probability: float) -> float:
    """1 - p as done on paper: 0.05 for 0.95, where floats give 0.050000000000000044."""
    return float(1 - Fraction(repr(float(probability))))


def format_probability(probability: float) -> str:
    """Six decimals, or more where those would pass a probability off as 0 or 1."""
    if probability in (0, 1):
        return str(int(probability))
    if probability < 0.001:
        return f"{probability:.6g}"
    text = f"{probability:.6f}"
    return ">0.999999" if text == "1.000000" and probability < 1 else text


def format_percent(probability: float) -> str:
    """Three digits, for a card."""
    percent = 100 * probability
    if probability in (0, 1):
        return f"{percent:.0f}%"
    if percent < 0.01:
        return "<0.01%"
    if percent >= 99.95:
        return ">99.9%"
    return f"{percent:.2f}%" if percent < 9.995 else f"{percent:.1f}%"


def format_log_probability(logarithm: float) -> str:
    """Six digits of a probability that may be too small for a float, from its natural logarithm."""
    if abs(logarithm) < 700:
        return f"{math.exp(logarithm):.6g}"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{10**fraction:.6g}e{exponent:+.0f}"
