"""Finding room for nodes that an edit has added."""

from collections.abc import Sequence

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import grown, meet
from pgmstudio.model.core import Model
from pgmstudio.model.edits import move
from pgmstudio.model.looks import Selection

STEP, MOST_STEPS = 30, 200


def with_room_made(model: Model, added: Sequence[str], before: Model) -> Model:
    """They move up together, with their new plates, until they cover no older node, nor a region they are not in."""
    old, regions = Diagram(before), tuple(region for region in model.regions if region not in before.regions)
    box = Diagram(model).bounds(Selection(tuple(added), regions=regions))
    foreign = [frame.bounds for region, frame in old.regions.items() if set(model.members(region)).isdisjoint(added)]
    if box is None:
        return model
    for rise in range(0, MOST_STEPS * STEP, STEP):
        needed = grown((box[0], box[1] - rise, box[2], box[3] - rise), STEP)
        if not (any(meet(needed, frame) for frame in foreign) or old.nodes.touching(needed)):
            return move(model, Selection(tuple(added)), 0, -rise)
    return model
