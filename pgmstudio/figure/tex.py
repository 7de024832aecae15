"""Users' text and labels as TeX that pdflatex accepts, and that can do nothing but print."""

import re
import unicodedata

from pgmstudio.figure.typeset import GREEK

UNKNOWN_CHARACTER = r"\pgmchar"
_SIGNS = {
    **{letter: name for name, letter in GREEK.items()},
    **{"≈": "approx", "≠": "neq", "≤": "leq", "≥": "geq", "×": "times", "±": "pm", "→": "to", "←": "leftarrow"},
    **{"↔": "leftrightarrow", "∞": "infty", "·": "cdot", "µ": "mu", "∈": "in", "∼": "sim"},
}
SPECIALS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}"},
}
_TEXT = {
    **SPECIALS,
    **{character: f"$\\{name}$" for character, name in _SIGNS.items()},
    **{'"': r"\texttt{\char34}", "`": "{`}", "−": "$-$", "°": r"$^\circ$"},
    **{"–": "{--}", "—": "{---}", "“": "{``}", "”": "{''}", "‘": "{`}", "’": "{'}", "…": r"\dots{}"},
    **{character: f"$^{digit}$" for digit, character in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{character: f"$_{digit}$" for digit, character in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{
        "ß": r"\ss{}",
        "æ": r"\ae{}",
        "Æ": r"\AE{}",
        "œ": r"\oe{}",
        "Œ": r"\OE{}",
        "ø": r"\o{}",
        "Ø": r"\O{}",
        "ı": r"\i{}",
    },
    **{"ł": r"\l{}", "Ł": r"\L{}", "¿": "?`", "¡": "!`", "£": r"\pounds{}", "€": r"\texteuro{}", "§": r"\S{}"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)
_ARGUMENTS = {
    name: count
    for count, names in enumerate(
        [
            " ".join(_SIGNS.values())
            + " varepsilon vartheta varpi varrho varsigma varphi ell hbar partial nabla prime "
            "star ast dagger top bot perp mid le ge ne ll gg propto equiv simeq notin subset subseteq cup cap setminus "
            "emptyset forall exists neg land lor wedge vee oplus otimes odot circ bullet mp div dots ldots cdots vdots "
            "rightarrow Rightarrow mapsto sum prod int log ln exp sin cos tan tanh max min arg det Pr langle rangle "
            "lfloor rfloor lceil rceil vert Vert imath jmath quad qquad",
            "hat widehat bar overline underline tilde widetilde vec dot ddot check breve acute grave sqrt "
            "mathbf mathrm mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname",
            "frac tfrac dfrac binom overset underset",
        ]
    )
    for name in names.split()
}
"""The only commands that a label may use. Each prints something, and none reads, writes or defines."""
_SYNONYMS = {"bm": "boldsymbol", "mathscr": "mathcal"}
_TOKEN = re.compile(r"\\text(?:rm|bf|it|sf|tt)?\s*\{[^{}\\]*\}|\\[A-Za-z]+|\\.|\S", re.S)
DEEPEST = 12


def tex_text(text: str) -> str:
    """Doubled hyphens and apostrophes are kept from joining."""
    doubled = (character in "-'" and character == after for character, after in zip(text, text[1:] + " ", strict=False))
    return "".join(_character(each) + "{}" * is_doubled for each, is_doubled in zip(text, doubled, strict=True))


def _character(character: str) -> str:
    if character in _TEXT or " " <= character <= "~":
        return _TEXT.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if not (accents and letter.isascii() and letter.isalpha() and _ACCENTS.keys() >= set(accents)):
        return f"{UNKNOWN_CHARACTER}{{{ord(character):04X}}}"
    for accent in accents:
        letter = f"\\{_ACCENTS[accent]}{{{letter}}}"
    return letter


def tex_maths(latex: str) -> str | None:
    """The label parsed and written anew; None if it is malformed or uses any other command."""
    tokens = [token for token in _TOKEN.findall(latex)[::-1] if token not in (r"\left", r"\right")]
    try:
        written = _sequence(tokens, 0)
    except (ValueError, IndexError):
        return None
    return None if tokens else written


def _sequence(tokens: list[str], depth: int) -> str:
    """Up to a closing brace. `tokens` is a stack."""
    written, scripts, last = "", set[str](), ""
    while tokens and tokens[-1] != "}":
        if tokens[-1] in ("^", "_", "'"):
            sign = tokens.pop()
            level = "_" if sign == "_" else "^"
            if level in scripts and not (last == "'" and level == "^"):
                raise ValueError("a double script")
            scripts.add(level)
            piece = sign if sign == "'" else sign + _argument(tokens, depth)
        else:
            sign, piece, scripts = "", _atom(tokens, depth), set()
        written += " " * bool(piece[0].isalpha() and re.search(r"\\[A-Za-z]+$", written)) + piece
        last = sign
    return written


def _argument(tokens: list[str], depth: int) -> str:
    is_group, atom = tokens[-1] == "{", _atom(tokens, depth + 1)
    return atom if is_group else f"{{{atom}}}"


def _atom(tokens: list[str], depth: int) -> str:
    token = tokens.pop()
    name = _SIGNS.get(token) or (_SYNONYMS.get(token[1:], token[1:]) if token[0] == "\\" else "")
    if depth > DEEPEST or (name == "sqrt" and tokens[-1] == "["):
        raise ValueError("too intricate")
    if token == "{":
        inner = _sequence(tokens, depth + 1)
        return f"{{{inner}{tokens.pop()}"
    if name in _ARGUMENTS:
        return f"\\{name}" + "".join(_argument(tokens, depth) for _ in range(_ARGUMENTS[name]))
    if text := re.fullmatch(r"(\\text\w*)\s*\{(.*)\}", token, re.S):
        return f"{text[1]}{{{tex_text(text[2])}}}"
    if re.fullmatch(r"[A-Za-z0-9+\-=<>()\[\]|/*,.;:!?@]|\\[,;:! {}|%#&_$]", token):
        return token
    raise ValueError("not allowed")
