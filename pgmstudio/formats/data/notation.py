"""Numbers with a decimal point or comma, and perhaps thousands marks and a currency sign."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import InvalidModel
from pgmstudio.model.numbers import parse_real

_OTHER_MARK = {".": ",", ",": "."}
_NEVER_DECIMAL = " \u00a0\u202f\u2009'’"
_GRAMMARS = {
    mark: re.compile(
        rf"[-+−]?(?:[1-9]\d{{0,2}}(?:(?:[{other}{_NEVER_DECIMAL}]\d{{3}})+|(?:[{other}]\d\d)+[{other}]\d{{3}})"
        rf"|\d+|(?=[{mark}]\d))(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?(?:\s?%)?",
        re.ASCII,
    )
    for mark, other in _OTHER_MARK.items()
}
_THOUSANDS = {mark: str.maketrans("", "", other + _NEVER_DECIMAL) for mark, other in _OTHER_MARK.items()}
_CURRENCIES = "$€£¥₹₩₽₺₪₴₫₱₦฿"
_SIGN, _SPACE = f"[{_CURRENCIES}]", "[ \u00a0\u202f]?"
_AMOUNT = re.compile(rf"([-+−]?){_SIGN}{_SPACE}([^%]+)|([^%]+?){_SPACE}{_SIGN}")
_FIND_SIGN = re.compile(_SIGN).search


def _bare(text: str) -> str:
    """Without its currency sign."""
    return "".join(parts.groups("")) if _FIND_SIGN(text) and (parts := _AMOUNT.fullmatch(text)) else text


def currency_signs(texts: Sequence[str]) -> frozenset[str]:
    """Those that the numbers among the texts carry."""
    joined = "".join(texts)
    present = (sign for sign in _CURRENCIES if sign in joined)
    return frozenset(sign for sign in present if any(sign in text and is_number(text) for text in texts))


def possible_marks(text: str) -> str:
    """The decimal marks under which the text is a number."""
    if text[:1].isalpha():
        return ""
    text = _bare(text)
    return ("." if _GRAMMARS["."].fullmatch(text) else "") + ("," if _GRAMMARS[","].fullmatch(text) else "")


def is_number(text: str) -> bool:
    return bool(possible_marks(text))


def is_ambiguous(text: str) -> bool:
    return ("." in text or "," in text) and len(possible_marks(text)) == 2


def marks_shown(texts: Iterable[str]) -> frozenset[str]:
    """The decimal marks that some text proves to be in use."""
    return frozenset(possible_marks(text) for text in texts if "." in text or "," in text).intersection(_OTHER_MARK)


@dataclass(frozen=True)
class Notation:
    """What a table tells of the numbers, such as 1,234 and 1.234, that can be read in two ways."""

    stated: str | None = None
    shown: frozenset[str] = frozenset()
    doubts_point: bool = False
    in_column: frozenset[str] = frozenset()
    """The marks that the rest of a column shows, when only some of its rows are at hand."""
    currencies: frozenset[str] = frozenset()
    """Likewise its currency signs. Amounts in several currencies cannot be compared, so they are no numbers."""

    def read(self, texts: Sequence[str]) -> Floats:
        """One column's texts; NaN for those that are no number, or could be either of two."""
        if (joined := "".join(texts)).isascii() and joined.isdecimal() and all(texts) and max(map(len, texts)) < 40:
            return np.fromiter(map(float, texts), dtype=np.float64, count=len(texts))
        is_whole = [text.isdecimal() and text.isascii() and len(text) < 40 for text in texts]
        numbers = np.empty(len(texts))
        numbers[is_whole] = list(map(float, compress(texts, is_whole)))
        is_other = ~np.array(is_whole, dtype=bool)
        numbers[is_other] = self._read_marked(list(compress(texts, is_other.tolist())))
        return numbers

    def _read_marked(self, texts: Sequence[str]) -> Floats:
        if (signs := currency_signs(texts)) and len(signs | self.currencies) == 1:
            texts = list(map(_bare, texts))
        possible = [possible_marks(text) for text in texts]
        shown = frozenset(possible).intersection(_OTHER_MARK) | self.in_column or self.shown
        for_comma = self.stated or (min(shown) if len(shown) == 1 else "")
        for_point = for_comma or ("" if shown or self.doubts_point else ".")
        marks = (
            marks if len(marks) < 2 else for_comma if "," in text else for_point if "." in text else "."
            for text, marks in zip(texts, possible, strict=True)
        )
        return np.fromiter(map(_number, texts, marks), dtype=np.float64, count=len(texts))


def why_no_number(text: str, currencies: frozenset[str]) -> str:
    """`currencies` are the signs in its column."""
    if len(currencies) > 1 and currency_signs([text]):
        return f"is in a column of several currencies ({', '.join(sorted(currencies))}). Convert them to one."
    if len(possible_marks(text)) == 2 and (mark := re.search("[.,]", text)):
        return (
            f"is ambiguous, since its {'comma' if mark[0] == ',' else 'point'} may mark decimals or thousands. "
            "Save the numbers without thousands marks and with another count of decimals, or as a workbook."
        )
    return "is not a number."


def _number(text: str, mark: str) -> float:
    try:
        return parse_real(text.translate(_THOUSANDS[mark])) if mark else math.nan
    except InvalidModel:
        return math.nan
