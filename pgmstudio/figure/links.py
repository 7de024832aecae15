"""Which arrows are drawn apart, and the tags that say a lag, the first slice, an index or an aggregate."""

from collections.abc import Iterator
from typing import NamedTuple

from pgmstudio.figure.diagram import Diagram
from pgmstudio.model.core import Model
from pgmstudio.model.findings import is_forced
from pgmstudio.model.looks import Arrow, Point
from pgmstudio.model.misfits import link_fault


class Tag(NamedTuple):
    centre: Point
    text: str
    is_fault: bool = False


def unusual_arrows(model: Model) -> dict[Arrow, bool]:
    """The two-headed, undirected and information arrows and those that an intervention cuts, with whether it does."""
    forced = {name for name, finding in model.evidence.items() if is_forced(finding)}
    cut: dict[Arrow, bool] = {link.arrow(name): True for name in forced for link in model.variables[name].links}
    return (
        {arrow: False for v in model.variables.special.values() if v.role == "decision" for arrow in v.arrows}
        | cut
        | {arrow: not forced.isdisjoint(arrow) for arrow in model.variables.two_headed}
        | dict.fromkeys(model.variables.undirected, False)
    )


def link_tags(diagram: Diagram) -> Iterator[Tag]:
    """Textbook notation tags only what it cannot show otherwise."""
    variables, on_bars = diagram.model.variables, diagram.model.looks.view == "bars"
    for name, variable in variables.items() if variables.repeats and not diagram.model.looks.shows_factors else ():
        for link in variable.links:
            parent = variables[link.parent]
            words = [f"t−{link.lag}"] if link.lag and not diagram.ghost_shifts else []
            words += ["first"] * link.first_only + ["last"] * (parent.in_time and not variable.in_time)
            if on_bars:
                words += [link.aggregate] if link.aggregate else [f"[{picker.key}]" for picker in link.index]
            is_fault = on_bars and name in variables.misfits and bool(link_fault(variables, link, name))
            if (words or is_fault) and link.arrow(name) in diagram.arrows:
                yield Tag(diagram.arrows[link.arrow(name)].at(0.5), " ".join([*words, *["?"] * is_fault]), is_fault)
