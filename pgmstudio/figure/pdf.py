"""A figure's SVG as a PDF. Each letter is stored once, where Qt's writer would store its outline at every use."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element, fromstring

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
    names = " ".join(f"/{letter.get('id')} {number} 0 R" for number, letter in enumerate(letters, start=6))
    form = f"/Subtype /Form /BBox [{-4 * EM} {-4 * EM} {4 * EM} {4 * EM}]"
    title = one_line(drawing.title).encode("utf-16-be").hex()
    page = f"/MediaBox [0 0 {width} {height}] /Resources << /XObject << {names} >> >> /Contents 5 0 R"
    return _file(
        [
            b"<< /Type /Catalog /Pages 3 0 R >>",
            f"<< /Title <feff{title}> /Creator (PGM Studio) >>".encode(),
            b"<< /Type /Pages /Kids [4 0 R] /Count 1 >>",
            f"<< /Type /Page /Parent 3 0 R {page} >>".encode(),
            _stream("", "\n".join([start, *(line for element in body for line in _painted(element))])),
            *(_stream(form, "\n".join(_painted(letter))) for letter in letters),
        ]
    )


def _stream(entries: str, content: str) -> bytes:
    packed = zlib.compress(content.encode())
    return f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n".encode() + packed + b"\nendstream"


def _file(objects: list[bytes]) -> bytes:
    """The first is the catalogue, and the second the title."""
    data, table, size = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"), "0000000000 65535 f \n", len(objects) + 1
    for number, content in enumerate(objects, start=1):
        table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 2 0 R >>\nstartxref\n{len(data)}\n%%EOF\n"
    return bytes(data) + f"xref\n0 {size}\n{table}{trailer}".encode()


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
