"""Whether the arrows say enough about the order of the decisions."""

import math
from collections.abc import Iterable
from itertools import combinations, islice

from pgmstudio.engine.decisions.diagram import Diagram, Layout
from pgmstudio.model.errors import InvalidQuery, NodesError, listed

MOST_ORDERS = 24


class AmbiguousOrder(NodesError, InvalidQuery):
    """No arrows say which of the two decisions in `nodes` comes first, and it makes a difference."""


def require_order(diagram: Diagram) -> None:
    """Where the structure leaves a doubt, the orders are tried, unless they are too many."""
    layout, agenda = diagram.layout, diagram.layout.agenda
    if layout.doubt is None:
        layout.doubt = next(iter(_doubts(layout)), False)
    if not isinstance(layout.doubt, tuple):
        return
    orders = list(islice(agenda.orders(), MOST_ORDERS + 1))
    (first, second), figures = layout.doubt, "That may change the best options."
    if len(orders) <= MOST_ORDERS:
        values = [float(diagram.induce(order)[-1]) for order in orders]
        for (one, a), (other, b) in combinations(zip(orders, values, strict=True), 2):
            swapped = [name for name, rival in zip(one, other, strict=True) if name != rival]
            if len(swapped) == 2 and abs(one.index(swapped[0]) - one.index(swapped[1])) == 1 and not _same(a, b):
                first, second = swapped
                figures = f"The expected utility is {a:.6g} with {first} first, and {b:.6g} with {second} first."
                break
        else:
            return
    extra = agenda.dag.in_order((agenda.observed(first) ^ agenda.observed(second)) - diagram.fixed.keys())
    reason = (
        f" Only one of them sees {listed(extra)}, and the later would remember what the earlier saw." if extra else ""
    )
    raise AmbiguousOrder(
        f"No arrows say whether {first} or {second} is decided first.{reason} {figures} "
        "Draw an arrow from the earlier decision to the later one.",
        [first, second],
    )


def _same(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-300)


def _doubts(layout: Layout) -> Iterable[tuple[str, str]]:
    """Each decision that, taken as late as it can be, would use what only another has observed; and that other."""
    agenda, fixed = layout.agenda, layout.outline.fixed
    if not agenda.unordered:
        return
    observed = {name: agenda.observed(name).difference(fixed) for name in agenda.order}
    for name in layout.open:
        peers = [b if a == name else a for a, b in agenda.unordered if name in (a, b)]
        if informed := [peer for peer in peers if not observed[peer] <= observed[name]]:
            stages = layout.outline.stages(agenda, agenda.latest([name]), layout.forced)
            used = set(next(stage for stage in stages if stage.decision == name).parents)
            yield from ((name, peer) for peer in informed if peer in used or used & observed[peer] - observed[name])
