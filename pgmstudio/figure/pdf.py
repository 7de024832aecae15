"""A figure's SVG as a PDF. Each letter is stored once, where Qt's writer would store its outline at every use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring

from pydyf import PDF, Array, Dictionary, Stream, String

from pgmstudio.figure.lettering import EM, one_line
from pgmstudio.figure.marks import Drawing, short
from pgmstudio.figure.svg import size_of, to_svg

POINTS_PER_UNIT, LONGEST_PAGE = 0.75, 14_400
_BULGE = 0.5523
"""How far along its tangents a cubic curve has its control points, to make a quarter circle."""
_HREF = "{http://www.w3.org/1999/xlink}href"
_MEASURES = "x", "y", "width", "height", "cx", "cy", "rx", "ry"


class BeyondShapes(Exception):
    """The figure has text that needs a font, or a colour that LaTeX gave by name."""


def page_size(drawing: Drawing) -> tuple[int, int]:
    """In points, and no larger than a PDF may be."""
    width, height = size_of(drawing)
    scale = min(POINTS_PER_UNIT, LONGEST_PAGE / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def to_pdf(drawing: Drawing, transparent: bool = False) -> bytes:
    _title, letters, *body = fromstring(to_svg(drawing, transparent))
    (width, height), (across, down) = page_size(drawing), size_of(drawing)
    start = f"{width / across:.8f} 0 0 {-height / down:.8f} 0 {height} cm 4 M"
    document, forms, file = PDF(), Dictionary(), BytesIO()
    for letter in letters:
        bounds = Array([-4 * EM, -4 * EM, 4 * EM, 4 * EM])
        document.add_object(form := Stream(list(_painted(letter)), {"Subtype": "/Form", "BBox": bounds}, compress=True))
        forms[letter.get("id")] = form.reference
    document.add_object(marks := Stream([start, *(line for each in body for line in _painted(each))], compress=True))
    page = {"Type": "/Page", "Parent": document.pages.reference, "MediaBox": Array([0, 0, width, height])}
    document.add_page(Dictionary(page | {"Resources": Dictionary({"XObject": forms}), "Contents": marks.reference}))
    document.info.update(Title=String(one_line(drawing.title)), Creator=String("PGM Studio"))
    document.write(file, version=b"1.4")
    return file.getvalue()


def _painted(element: Element) -> Iterator[str]:
    tag, given = element.tag.rpartition("}")[2], element.attrib
    if tag == "use":
        yield f"q 1 0 0 1 {given['x']} 0 cm /{given[_HREF][1:]} Do Q"
        return
    fills, strokes = given.get("fill") != "none", given.get("stroke", "none") != "none"
    yield "q"
    if fills and "fill" in given:
        yield f"{_color(given['fill'])} rg"
    if strokes:
        yield f"{_color(given['stroke'])} RG {given.get('stroke-width', 1)} w [{given.get('stroke-dasharray', '')}] 0 d"
    if tag == "g":
        for kind, by in re.findall(r"(\w+)\((.*?)\)", given["transform"]):
            yield f"1 0 0 1 {by} cm" if kind == "translate" else f"{by} 0 0 {by} 0 0 cm"
        for child in element:
            yield from _painted(child)
    else:
        yield from _path(given["d"]) if tag == "path" else _rounded_box(tag, given)
        yield "nfSB"[fills + 2 * strokes]
    yield "Q"


def _color(text: str) -> str:
    if not re.fullmatch("#[0-9a-fA-F]{6}", text):
        raise BeyondShapes
    return _numbers([part / 255 for part in bytes.fromhex(text[1:])], 4)


def _numbers(values: Sequence[float], digits: int = 2) -> str:
    return " ".join([short(value, digits) for value in values])


def _path(text: str) -> Iterator[str]:
    at = [0.0, 0.0]
    for command, rest in re.findall("([A-Za-z])([^A-Za-z]*)", text):
        points = list(map(float, rest.replace(",", " ").split()))
        if (operator := {"M2": "m", "L2": "l", "Q4": "c", "C6": "c", "Z0": "h"}.get(f"{command}{len(points)}")) is None:
            raise BeyondShapes
        if command == "Q":  # PDF has only cubic curves
            ends = zip([*at, *points[2:]], points[:2] * 2, strict=True)
            points = [*((end + 2 * control) / 3 for end, control in ends), *points[2:]]
        at = points[-2:] or at
        yield f"{_numbers(points)} {operator}"


def _rounded_box(tag: str, given: Mapping[str, str]) -> Iterator[str]:
    """An ellipse is one that is all corners."""
    if tag not in ("rect", "ellipse"):
        raise BeyondShapes
    x, y, width, height, cx, cy, rx, ry = (float(given.get(key, 0)) for key in _MEASURES)
    if not rx:
        yield f"{_numbers([x, y, width, height])} re"
        return
    if tag == "rect":
        cx, cy, rx, ry = x + width / 2, y + height / 2, min(rx, width / 2), min(rx, height / 2)
    else:
        width, height = 2 * rx, 2 * ry
    for turn, (right, below) in enumerate([(1, -1), (1, 1), (-1, 1), (-1, -1)]):
        x, y, dx, dy = cx + right * width / 2, cy + below * height / 2, right * rx, below * ry
        arc = [(x - dx, y), (x - dx * (1 - _BULGE), y), (x, y - dy * (1 - _BULGE)), (x, y - dy)]
        first, *others = arc[::-1] if turn % 2 else arc
        yield f"{_numbers(first)} {'l' if turn else 'm'} {' '.join(map(_numbers, others))} c"
    yield "h"
