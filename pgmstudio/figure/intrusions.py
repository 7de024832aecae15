"""Where a picture says something false: a node inside a frame that it is not in, or frames that meet for no reason."""

from itertools import combinations

from pgmstudio.figure.diagram import Diagram
from pgmstudio.figure.shapes import meet


def outsiders(diagram: Diagram) -> set[tuple[str, str]]:
    """Each a region, and a node that touches its frame without being in it."""
    return {
        (region, name)
        for region, frame in diagram.regions.items()
        for name in set(diagram.nodes.touching(frame.bounds)).difference(diagram.model.members(region))
    }


def collisions(diagram: Diagram) -> set[tuple[str, str]]:
    """The regions whose frames meet though they share no node."""
    members = {region: set(diagram.model.members(region)) for region in diagram.regions}
    return {
        (a, b)
        for a, b in combinations(sorted(members), 2)
        if members[a].isdisjoint(members[b]) and meet(diagram.regions[a].bounds, diagram.regions[b].bounds)
    }


def intrusion_count(diagram: Diagram) -> int:
    boxes = (
        set(diagram.hiding.boxes[group]).isdisjoint(diagram.model.members(region))
        for region, frame in diagram.regions.items()
        for group in diagram.boxes.touching(frame.bounds)
    )
    return len(outsiders(diagram)) + len(collisions(diagram)) + sum(boxes)
