"""What lies behind a figure's nodes: the frames of plates, slices and groups, and notes."""

from collections.abc import Iterator

from pgmstudio.figure import shapes, styles
from pgmstudio.figure.drawing.subject import Subject
from pgmstudio.figure.lettering import Words, plain
from pgmstudio.figure.marks import BLACK, GREY, LEFT, WHITE, Label, Mark, Shape, box, mixed
from pgmstudio.figure.placing import in_corners
from pgmstudio.figure.regions import CAPTION_HEIGHT, CAPTION_MARGIN
from pgmstudio.figure.shapes import grown
from pgmstudio.model.grouping import contents
from pgmstudio.model.looks import TIME

CAPTION_SIZE = 15


def frames(subject: Subject, step: int | None) -> Iterator[tuple[Shape, list[Label]]]:
    """Each with the places that its caption may take."""

    def slice_title(lag: int) -> Words:
        latex = f"t - {lag}" if lag else "t" if step is None or not subject.on_cards else f"t = {step}"
        return Words(rf"\text{{slice }}{latex}", CAPTION_SIZE, True)

    for lag, bounds in subject.diagram.ghost_frames().items() if TIME in subject.regions else ():
        words = slice_title(lag).within(bounds[2] - bounds[0] - 2 * CAPTION_MARGIN)
        yield Shape(styles.GHOST_SLICE, box(bounds)), in_corners(bounds, words, True, GREY)
    held = contents(subject.model.looks)
    for group, (bounds, title, _) in subject.diagram.groups.items():
        if {*subject.names, *subject.notes}.issuperset(held[group]):
            words = plain(str(title), CAPTION_SIZE).within(bounds[2] - bounds[0] - 2 * CAPTION_MARGIN)
            yield Shape(styles.GROUP, box(bounds)), in_corners(bounds, words, True, GREY)
    for region, (bounds, caption, _) in subject.diagram.regions.items():
        if region in subject.regions:
            words = plain(caption, CAPTION_SIZE) if isinstance(caption, str) else Words(caption.latex, 18, True)
            words = slice_title(0) if region == TIME else words
            words = words.within(bounds[2] - bounds[0] - 2 * CAPTION_MARGIN, CAPTION_HEIGHT)
            style = styles.SLICE if region == TIME else styles.PLATE
            places = in_corners(bounds, words, region == TIME, BLACK)
            others = [subject.diagram.regions[other].bounds for other in subject.regions]
            places.sort(key=lambda place: sum(shapes.holds(other, place.at) for other in others))  # whose is it?
            yield Shape(style, box(bounds)), places


def notes(subject: Subject) -> Iterator[Mark]:
    for key in filter(subject.diagram.notes.__contains__, subject.notes):
        note, outline = subject.model.looks.notes[key], subject.diagram.notes[key]
        if note.color:
            yield Shape(styles.NOTE, outline, fill=mixed(WHITE, note.color, 0.16))
        left, top, _, _ = grown(outline.bounds, -shapes.NOTE_PADDING)
        for number, line in enumerate(shapes.note_lines(note)):
            if line.strip():
                words = plain(line, 14).within(outline.width - shapes.NOTE_PADDING)
                yield Label(words, (left, top + (number + 0.5) * shapes.NOTE_LINE), LEFT)
