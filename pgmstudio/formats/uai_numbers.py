"""The numbers of a UAI file, in order. Line breaks mean nothing there, but errors name the line."""

import re
from itertools import islice

import numpy as np

from pgmstudio.model.arrays import Floats
from pgmstudio.model.errors import FileError


class Numbers:
    def __init__(self, text: str) -> None:
        self._text = re.sub("#.*", "", text)
        self._words = re.finditer(r"\S+", self._text)
        self._position = 0

    def error(self, message: str) -> FileError:
        """At the word that was read last."""
        return FileError(f"line {self._text.count(chr(10), 0, self._position) + 1}: {message}")

    def word(self, what: str) -> str:
        match = next(self._words, None)
        if match is None:
            raise self.error(f"The file ends before {what}. It seems to be cut short.")
        self._position = match.start()
        return match[0]

    def whole(self, what: str) -> int:
        word = self.word(what)
        if not word.isdecimal() or len(word) > 18:
            raise self.error(f"Expected {what}, as a whole number, but found “{word[:40]}”.")
        return int(word)

    def weights(self, count: int, what: str) -> Floats:
        found = np.fromiter(map(self._weight, islice(self._words, count)), dtype=np.float64)
        if len(found) < count:
            raise self.error(f"The file ends within {what}. It seems to be cut short.")
        return found

    def _weight(self, match: re.Match[str]) -> float:
        self._position = match.start()
        try:
            number = float(match[0])
        except ValueError:
            raise self.error(f"Expected a number such as 0.25, but found “{match[0][:40]}”.") from None
        if not 0 <= number <= 1e300:
            raise self.error(f"A weight must be from 0 to 1e300, not {match[0][:40]}. Logarithms are not read.")
        return number

    def require_end(self, what: str) -> None:
        if match := next(self._words, None):
            self._position = match.start()
            raise self.error(f"“{match[0][:40]}” follows {what}, where the file should end.")
