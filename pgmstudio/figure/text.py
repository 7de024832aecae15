"""The size of text, estimated without a font, so that a diagram has the same shapes on every machine."""

import unicodedata
from functools import lru_cache

_WIDTHS = {**dict.fromkeys("iljI.,:;!|' ", 0.29), **dict.fromkeys('ftr()[]/-"', 0.39), **dict.fromkeys("mwMW%@", 0.92)}


@lru_cache(maxsize=16384)
def text_width(text: str, size: float) -> float:
    """In a sans-serif font of this pixel size, erring on the wide side."""
    return size * sum(map(_character_width, text[:400]))


@lru_cache(maxsize=4096)
def _character_width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05
    return 0.71 if character.isupper() else 0.6


def wrap(text: str, size: float, width: float) -> list[str]:
    """Lines no wider than `width`, broken at spaces where there are any."""
    lines = []
    for paragraph in text.splitlines() or [""]:
        start, space, used = 0, None, 0.0
        for at, character in enumerate(paragraph):
            used += size * _character_width(character)
            if character == " ":
                space = at
            elif used > width and at > start:
                lines.append(paragraph[start : at if space is None else space])
                start, space = at if space is None else space + 1, None
                used = text_width(paragraph[start : at + 1], size)
        lines.append(paragraph[start:])
    return lines
