"""A drawing as a TikZ picture that a person can read and edit."""

import re
from collections.abc import Iterator
from itertools import count

from pgmstudio.figure.marks import BLACK, MARGIN, WHITE, Drawing, Label, Link, Mark, Polygon, Shape, Style, short
from pgmstudio.figure.shapes import CIRCLE
from pgmstudio.figure.tex import UNKNOWN_CHARACTER, tex_maths, tex_text
from pgmstudio.model import limits
from pgmstudio.model.looks import Point

CENTIMETRE = CIRCLE
POINT = 28.45 / CENTIMETRE
LONGEST_CENTIMETRES = 400
"""TeX's lengths end at 575 cm."""
PREAMBLE = r"\usepackage{tikz,amsmath,amssymb}", r"\usetikzlibrary{arrows.meta,shapes.geometric}"
_FONTS = ((19, ""), (17, r"\small "), (15, r"\footnotesize "), (13, r"\scriptsize "), (0, r"\tiny "))
_STAND_IN = (
    "% pdflatex shows a character that it has no font for as its code. XeLaTeX and LuaLaTeX print it, given a font.",
    rf'\providecommand{{{UNKNOWN_CHARACTER}}}[1]{{\ifdefined\Umathchar\symbol{{"#1}}\else{{\tiny\ttfamily[#1]}}\fi}}%',
)


def to_tikz(drawing: Drawing, standalone: bool = True) -> str:
    """A whole document, or a picture to \\input."""
    left, top, right, bottom = drawing.bounds
    side = round(max(right - left, bottom - top) / CENTIMETRE)
    limits.require(side, LONGEST_CENTIMETRES, "A side of this TikZ picture", "centimetres")
    writer = _Writer(drawing)
    body = [f"  {line};" for line in writer.commands()]
    picture = [  # without its %, the end of a line would be a space to the left of the picture
        *(_STAND_IN if any(UNKNOWN_CHARACTER in line for line in body) else ()),
        *(rf"\definecolor{{{name}}}{{HTML}}{{{color[1:].upper()}}}%" for color, name in writer.colors.items()),
        r"\begin{tikzpicture}[",
        "    inner sep=0pt, size/.style 2 args={minimum width=#1cm, minimum height=#2cm},",
        *(f"    {name}/.style={{{options}}}," for name, options in writer.styles.items()),
        "  ]",
        *body,
        r"\end{tikzpicture}",
    ]
    if not standalone:
        return "\n".join([f"% The preamble needs {' '.join(PREAMBLE)}", *picture, ""])
    return "\n".join(
        [r"\documentclass[border=2pt]{standalone}", *PREAMBLE, r"\begin{document}", *picture, "\\end{document}\n"]
    )


def tikz_losses(drawing: Drawing) -> list[str]:
    labels = (mark.label if isinstance(mark, Shape) else mark for mark in drawing.marks)
    words = dict.fromkeys(label.words for label in labels if isinstance(label, Label))
    refused = [each.text for each in words if each.is_maths and tex_maths(each.text) is None]
    unknown = [each.text for each in words if not each.is_maths and UNKNOWN_CHARACTER in tex_text(each.text)]
    return [
        *(f"The label “{text}” is written as plain text: TikZ gets only common mathematics." for text in refused[:3]),
        *(
            f"pdflatex has no font for part of “{text}” and shows codes. Use XeLaTeX, or export PDF."
            for text in unknown[:3]
        ),
    ]


def _length(units: float) -> str:
    return short(units / CENTIMETRE)


class _Writer:
    def __init__(self, drawing: Drawing) -> None:
        self._marks, self._origin = drawing.marks, (drawing.bounds[0] + MARGIN, drawing.bounds[3] - MARGIN)
        self.colors: dict[str, str] = {}
        self.styles: dict[str, str] = {}
        self._usual: dict[str, tuple[str, str]] = {}
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()

    def commands(self) -> Iterator[str]:
        """TikZ must know a node before an arrow names it, so what is drawn before the first node may have to wait."""
        waiting: list[Mark] = []
        last = max((at for at, mark in enumerate(self._marks) if isinstance(mark, Shape) and mark.name), default=-1)
        for at, mark in enumerate(self._marks):
            if at < last and isinstance(mark, Link):
                waiting.append(mark)
            else:
                yield from map(self._command, [mark, *waiting] if at == last else [mark])

    def _command(self, mark: Mark) -> str:
        match mark:
            case Label():
                options = [*[["anchor=west"], [], ["anchor=east"]][int(2 * mark.align)], *self._ink(mark)]
                return rf"\node{_bracketed(options)} at {self._at(mark.at)} {{{_words(mark)}}}"
            case Shape():
                return self._shape(mark)
            case Link():
                return self._link(mark)
            case Polygon():
                return rf"\path[{self._style(mark.style)}] {' -- '.join(map(self._at, mark.corners))} -- cycle"

    def _at(self, point: Point) -> str:
        return f"({_length(point[0] - self._origin[0])},{_length(self._origin[1] - point[1])})"

    def _color(self, color: str) -> str:
        if color in (BLACK, WHITE) or color[1:3] == color[3:5] == color[5:]:
            return {BLACK: "black", WHITE: "white"}.get(color, f"black!{round(100 - int(color[1:3], 16) / 2.55)}")
        return self.colors.setdefault(color, f"pgm{len(self.colors) + 1}")

    def _ink(self, label: Label | None) -> list[str]:
        return [f"text={self._color(label.color)}"] if label and label.color != BLACK else []

    def _style(self, style: Style, *more: str) -> str:
        if style.name not in self.styles:
            options = [*more]
            if style.stroke:
                color = "draw" if style.stroke == BLACK else f"draw={self._color(style.stroke)}"
                options += [color, f"line width={short(style.width * POINT, 1)}pt", style.dash]
            options += [f"fill={self._color(style.fill)}"] if style.fill else []
            options += [f"rounded corners={short(style.radius * POINT, 1)}pt"] if style.radius else []
            self.styles[style.name] = ", ".join(filter(None, options))
        return style.name

    def _name(self, name: str) -> str:
        if name not in self._names:
            stem = "-".join(re.findall("[A-Za-z0-9]+", name))[:24] or "node"
            stem += "0" * (stem == "cycle")  # a keyword in a path
            self._names[name] = next(
                each for n in count(1) if (each := stem if n == 1 else f"{stem}-{n}") not in self._taken
            )
            self._taken.add(self._names[name])
        return f"({self._names[name]})"

    def _shape(self, shape: Shape) -> str:
        outline, label = shape.outline, shape.label
        fill = [f"fill={self._color(shape.fill)}"] if shape.fill else []
        if not (shape.name or label or outline.is_round):
            corners = f"{self._at(outline.bounds[:2])} rectangle {self._at(outline.bounds[2:])}"
            return rf"\path{_bracketed([self._style(shape.style), *fill])} {corners}"
        form = "rectangle" if not outline.is_round else "circle" if outline.width == outline.height else "ellipse"
        own = form, f"size={{{_length(outline.width)}}}{{{_length(outline.height)}}}"
        usual = own if shape.style.name not in self.styles else ("", "")
        usual = self._usual.setdefault(shape.style.name, usual)
        options = [
            self._style(shape.style, *usual),
            *(each for each in own if each not in usual),
            *fill,
            *self._ink(label),
        ]
        words = _words(label) if label else ""
        if label and outline.is_round and label.words.extent[0] > 0.68 * outline.width:
            words = rf"\makebox[0pt]{{{words}}}"  # or TikZ would widen the node
        name = f" {self._name(shape.name)}" if shape.name else ""
        return rf"\node{_bracketed(options)}{name} at {self._at(outline.centre)} {{{words}}}"

    def _link(self, link: Link) -> str:
        curve, tip = link.curve, f">={{Stealth[length={short(link.head_length * POINT, 1)}pt]}}"
        start, end = (
            map(self._name, link.ends) if link.ends and not curve.lead else map(self._at, (curve.start, curve.end))
        )
        (x, y), way = curve.control, "--"
        if curve.bent:
            cubic = (((each[0] + 2 * x) / 3, (each[1] + 2 * y) / 3) for each in (curve.start, curve.end))
            first, second = map(self._at, (curve.lead, curve.control) if curve.lead else cubic)
            way = f".. controls {first} and {second} .."
        options = [self._style(link.style, tip), *[[], ["->"], ["<->"]][link.heads]]
        return rf"\path{_bracketed(options)} {start} {way} {end}"


def _bracketed(options: list[str]) -> str:
    return f"[{', '.join(options)}]" if options else ""


def _words(label: Label) -> str:
    words = label.words
    latex = tex_maths(words.text) if words.is_maths else None
    text = f"${latex}$" if latex else tex_text(words.text)
    if words.is_maths and not latex:
        return rf"\tiny {text}"
    if words.is_shrunk:
        return rf"\resizebox{{{_length(max(2, words.extent[0]))}cm}}{{!}}{{{text}}}"
    return next(font for size, font in _FONTS if words.size >= size) + r"\strut " * (not latex) + text
