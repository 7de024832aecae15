"""The states that a column's texts make: which are gaps, which are the same, and in what order they come."""

import math
import re
from collections.abc import Collection, Iterable, Mapping

from pgmstudio.formats.data.notation import is_number
from pgmstudio.formats.data.words import folded, is_gap_marker

_ANSWERS = (("yes", "no"), ("true", "false"), ("y", "n"), ("t", "f"), ("on", "off"), ("present", "absent"))
_NAMES = ("Na", "Nan")
_REGIONS = frozenset({"emea", "apac", "latam", "europe", "asia", "africa", "oceania"})
_SCALES = [
    scale.split()
    for scale in (
        "none zero verylow low mild slight normal average medium mid med moderate high severe veryhigh critical",
        "tiny small short medium large big long tall huge",
        "never rarely seldom sometimes often usually always",
        "stronglydisagree disagree neutral agree stronglyagree",
        "verypoor poor bad fair average good verygood excellent",
        "child young adult middle old",
        "cold cool mild warm hot",
        "mon tue wed thu fri sat sun",
        "monday tuesday wednesday thursday friday saturday sunday",
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "january february march april may june july august september october november december",
    )
]


def gap_texts(labels: Collection[str]) -> list[str]:
    """The markers that mean a gap in this company. NA is a state beside EU, - beside +, and * beside **."""
    markers = [label for label in labels if len(label) < 5 and is_gap_marker(label)]
    others = [label for label in labels if not is_gap_marker(label)] if markers else []
    is_answer = any(set(map(str.lower, others)) <= set(pair) for pair in _ANSWERS)
    is_code = (re.fullmatch("[A-Z]{2}", each) or each.lower() in _REGIONS for each in others)
    has_codes = not is_answer and (any(is_code) or (len(others) == 1 and not is_number(others[0])))
    signs = {"-": any(each in ("+", "++", "--", "+/-") for each in others), "*": "**" in others, "NA": has_codes}
    return [marker for marker in markers if not signs.get(marker) and (is_answer or marker not in _NAMES)]


def merged(counts: Mapping[str, int]) -> dict[str, int]:
    """Texts that differ only in case, spaces and underscores, under their commonest spelling."""
    groups: dict[str, list[str]] = {}
    for text in counts:
        key = folded(text)
        is_genotype = len(key) == 2 and key[0] == key[1]  # AA, Aa and aa
        groups.setdefault(text if is_genotype or is_number(key) else key, []).append(text)
    return {
        min(texts, key=lambda text: (-counts[text], text)): sum(counts[text] for text in texts)
        for texts in groups.values()
    }


def ordered(states: Iterable[str]) -> list[str]:
    """Yes before no, a known scale from its low end, and otherwise by the alphabet and the numbers in the names."""
    by_name = sorted(states, key=_natural)
    keys = set(map(folded, by_name))
    if scale := next((scale for scale in (*_ANSWERS, *_SCALES) if keys.issubset(scale)), None):
        return sorted(by_name, key=lambda state: scale.index(folded(state)))
    answer = next((pair for pair in _ANSWERS[:2] if keys.issuperset(pair)), ())
    return sorted(by_name, key=lambda state: answer.index(folded(state)) if folded(state) in answer else 2)


def _natural(state: str) -> tuple[float, int, list[str | float], str]:
    """So that <5, 5-12 and 12+ come in that order, and a2 before a10."""
    text = state.casefold()
    start = re.match(r"(?:(<|≤|below|under)|(>|≥|above|over))?[=\s(\[]*(-?\d+(?:\.\d+)?|-inf)", text)
    parts = [float(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", text))]
    return (float(start[3]), bool(start[2]) - bool(start[1]), parts, state) if start else (math.inf, 0, parts, state)
