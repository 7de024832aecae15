"""A figure's arrows with their tags, or the factors that take their place."""

from collections.abc import Iterator, Mapping

from pgmstudio.figure import styles
from pgmstudio.figure.drawing.subject import TAG_SIZE, Subject, shape_name
from pgmstudio.figure.factor_graph import squares
from pgmstudio.figure.lettering import maths, plain
from pgmstudio.figure.links import link_tags, unusual_arrows
from pgmstudio.figure.marks import Label, Link, Mark, Shape, Style, box, straight
from pgmstudio.figure.placing import beside
from pgmstudio.figure.shapes import Outline, curve_between
from pgmstudio.model.looks import Arrow, head_count, lag_of

SQUARE = 10


def single_arrows(subject: Subject) -> Iterator[Mark]:
    diagram, unusual = subject.diagram, unusual_arrows(subject.model)
    for arrow, curve in diagram.arrows.shapes.items():
        if not subject.names.issuperset(arrow):
            continue
        (tail, head), heads = arrow, head_count(arrow)
        style = _style(subject, [arrow], unusual)
        yield Link(style, curve, heads, (shape_name(tail, lag_of(arrow) * bool(diagram.ghost_shifts)), head))
        for lag in diagram.ghost_shifts if not lag_of(arrow) else ():
            if (tail, lag) in diagram.ghosts and (head, lag) in diagram.ghosts:
                shift = diagram.ghost_shifts[lag]
                start, control, end = ((x + shift, y) for x, y in curve[:3])
                earlier = curve._replace(start=start, control=control, end=end)
                yield Link(styles.GHOST_ARROW, earlier, heads, (shape_name(tail, lag), shape_name(head, lag)))


def bundles(subject: Subject) -> Iterator[Mark]:
    unusual = unusual_arrows(subject.model)
    for bundle, arrows in subject.diagram.bundled.items():
        if subject.names.issuperset(arrows[0]):
            yield Link(
                _style(subject, arrows, unusual),
                subject.diagram.bundles[bundle],
                head_count(bundle),
                (bundle[0], bundle[1]),
            )


def _style(subject: Subject, arrows: list[Arrow], unusual: Mapping[Arrow, bool]) -> Style:
    """Of one line for these arrows, which are of one kind."""
    usual = styles.INFORMATION if all(arrow in unusual for arrow in arrows) else styles.ARROW
    style = (styles.UNDIRECTED, usual, styles.CONFOUNDING)[head_count(arrows[0])]
    style = styles.FADED if subject.trails.fades_arrows else styles.CUT if all(map(unusual.get, arrows)) else style
    return next(filter(None, map(subject.trails.arrows.get, arrows)), style)


def factors(subject: Subject) -> Iterator[Mark]:
    for number, (centre, ends, scope) in enumerate(squares(subject.diagram), start=1):
        if subject.names.issuperset(scope):
            own = f"\0factor {number}"
            for name, end in zip(scope, ends, strict=True):
                yield Link(styles.SPOKE, straight(centre, end), 0, (own, subject.diagram.end(name)))
            yield Shape(styles.FACTOR, Outline(*centre, SQUARE, SQUARE), own)


def lines(subject: Subject) -> Iterator[Mark]:
    nodes = subject.diagram.nodes
    for start, end, style, has_head, bend in subject.trails.lines:
        if (start, 0) in subject.outlines and (end, 0) in subject.outlines:
            yield Link(style, curve_between(nodes[start], nodes[end], bend), int(has_head), (start, end))


def arrow_tags(subject: Subject) -> Iterator[list[Label]]:
    """The places that each remark on an arrow may take."""
    diagram = subject.diagram
    shown = {curve.at(0.5): curve for arrow, curve in diagram.arrows.shapes.items() if subject.names.issuperset(arrow)}
    for centre, text, _ in link_tags(diagram):
        if centre in shown and (text := text.removesuffix("?").strip()):  # a broken rule is the editor's business
            lag = maths(text.replace("−", "-"), 15) if text[2:].isdecimal() and text[1] == "−" else None
            is_loop = shown[centre].lead is not None
            around = box(Link(styles.ARROW, shown[centre]).bounds) if is_loop else Outline(*centre, 1, 1)
            yield beside(around, lag or plain(text, TAG_SIZE))
