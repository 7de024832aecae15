"""The neighbourhood that the canvas shows in place of the whole model. It is neither saved nor undone."""

from typing import NamedTuple

from pgmstudio.figure.neighbourhood import MOST_NODES, Neighbourhood, beyond, cut_out, nodes_in
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.variables import carried_names

HOLDS_STILL = "The focus has a layout of its own. Press Escape to leave it and arrange the diagram."


class Lens(NamedTuple):
    neighbourhood: Neighbourhood
    picture: Model
    beyond: dict[str, int]
    """How many neighbours of a node are left out."""

    @classmethod
    def on(cls, model: Model, neighbourhood: Neighbourhood, earlier: Model | None = None) -> "Lens":
        names = nodes_in(model, neighbourhood)
        limits.require(len(names), MOST_NODES, f"This neighbourhood of {neighbourhood.node}", "nodes")
        return cls(neighbourhood, cut_out(model, names, neighbourhood.node, earlier), beyond(model, names))

    def following(self, old: Model, new: Model) -> "Lens | None":
        """None once its node is gone, or it has grown too large."""
        try:
            for node in carried_names([self.neighbourhood.node], old.variables, new.variables):
                return Lens.on(new, self.neighbourhood._replace(node=node), self.picture)
        except TooLarge:
            pass
        return None

    @property
    def wider(self) -> Neighbourhood | None:
        """The Markov blanket lies between one step and two."""
        node, steps = self.neighbourhood
        return Neighbourhood(node, max(2, steps + 1)) if self.beyond else None

    @property
    def narrower(self) -> Neighbourhood | None:
        node, steps = self.neighbourhood
        return Neighbourhood(node, max(1, steps - 1)) if steps != 1 else None


def is_rearranged(before: Model, after: Model) -> bool:
    """Whether an edit did something to the whole diagram that a neighbourhood would not show."""
    old, new = before.looks, after.looks
    if old is new or (old.view, old.unfolding) != (new.view, new.unfolding):
        return False
    has_moved = not set(new.positions.values()) <= set(old.positions.values())
    return has_moved or not (new.notes.items() <= old.notes.items() and new.groups.items() <= old.groups.items())
