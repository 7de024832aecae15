"""Probabilities as people type and read them."""

import math
import re
from collections.abc import Sequence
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


def parse_real(text: str) -> float:
    """Any finite number, with a sign."""
    bare = text.strip().removeprefix("-").removeprefix("−")
    try:
        return parse_number(bare) * (1 if bare == text.strip() else -1) + 0.0
    except InvalidModel:
        raise InvalidModel(f"“{text.strip()[:40]}” is not a number.") from None


def parse_limit(text: str) -> float:
    """A number, or inf with or without a sign."""
    word = text.strip().lower().replace("∞", "inf").replace("−", "-")
    return float(word) if word in ("inf", "-inf", "+inf") else parse_real(text)


def parse_numbers(text: str, count: int = 0) -> list[float]:
    """Parted by semicolons if there are any, or else by commas or spaces. One number may have a decimal comma."""
    inner = text.strip().strip("[]()")
    return [parse_real(part) for part in re.split(";" if ";" in inner or count == 1 else r"[,\s]+", inner)]


def format_number(number: float, digits: int = 6) -> str:
    is_plain = 10**digits <= abs(number) < 1e9
    return f"{number:.0f}" if is_plain else f"{number + 0.0:.{digits}g}"


def format_numbers(numbers: Sequence[float], digits: int = 10) -> str:
    texts = [format_number(number, digits) for number in numbers]
    return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"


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
