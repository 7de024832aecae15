"""The layout that keeps plates and time true, for a model with collapsed groups: each box is laid out as a node."""

from dataclasses import replace

from pgmstudio.figure.framed_layout import framed_layout
from pgmstudio.figure.shown import Shown
from pgmstudio.model.core import Model, topological_order
from pgmstudio.model.edits.looks import move, place, with_looks
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.links import Link
from pgmstudio.model.looks import Selection
from pgmstudio.model.variable import Variable
from pgmstudio.model.variables import Variables

LETTER_WIDTH = 8


def boxed_layout(model: Model) -> Model:
    """What a box holds keeps its shape."""
    shown = Shown(model)
    if not shown.boxes.keys:
        return framed_layout(model)
    looks = framed_layout(_with_boxes_as_nodes(shown)).looks
    model = with_looks(model, regions=looks.regions, bends=FrozenMap(), spread=1.0)
    for group, members in shown.hiding.boxes.items():
        if node := next((member for member in members if isinstance(member, str)), None):
            (x, y), box = looks.positions[shown.end(node)], shown.boxes[group]
            model = move(model, Selection(groups=(group,)), x - box.x, y - box.y)
    return place(model, {name: looks.positions[name] for name in shown.nodes.keys})


def _with_boxes_as_nodes(shown: Shown) -> Model:
    """Only its shapes are of use. Arrows that would close a cycle through a box are left out."""
    model, hiding = shown.model, shown.hiding
    nodes: dict[str, Variable] = {}
    for name in topological_order(model.variables):
        own, end = model.variables[name], shown.end(name)
        if name in hiding.box_of:
            label = "n" * round(shown.standing_for(name).width / LETTER_WIDTH)  # which makes it as wide as the box
            own = Variable(end, label=label, plates=own.plates - hiding.regions)
        nodes.setdefault(end, replace(own, links=(), confounded_with=frozenset(), potentials=()))
    rank = {name: position for position, name in enumerate(nodes)}
    for name, variable in model.variables.items():
        for link in variable.links:
            tail, head = shown.end(link.parent), nodes[shown.end(name)]
            is_kept = name in shown.nodes if link.lag else rank[tail] < rank[head.name]
            if is_kept and head.link(tail, link.lag) is None:
                nodes[head.name] = replace(head, links=(*head.links, Link(tail, link.lag)))
    looks = replace(
        model.looks, groups=FrozenMap(), group_of=FrozenMap(), regions=model.looks.regions.without(hiding.regions)
    )
    return replace(model, variables=Variables(nodes), plates=model.plates.without(hiding.regions), looks=looks)
