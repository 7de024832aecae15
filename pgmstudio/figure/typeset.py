"""LaTeX mathematics as outlines, without TeX."""

from functools import lru_cache
from typing import NamedTuple

from pgmstudio.model import limits


class Formula(NamedTuple):
    svg: str
    """Black outlines, which need no font."""
    width: float
    height: float
    baseline: float
    """From the top."""


@lru_cache(maxsize=4096)
def typeset(latex: str, size: float) -> Formula | None:
    """None if the text is not LaTeX that can be typeset."""
    latex = latex.strip().strip("$")
    if not latex or len(latex) > limits.LATEX_CHARACTERS:
        return None
    import ziamath

    ziamath.config.svg2 = False  # Qt and older viewers know no <symbol>
    try:
        root = ziamath.Latex(latex, size=size, inline=True).svgxml()
    except Exception:  # the LaTeX parser's errors have no common base
        return None
    from xml.etree.ElementTree import tostring

    _, top, width, height = map(float, root.attrib["viewBox"].split())
    return Formula(tostring(root, encoding="unicode"), width, height, -top)
