"""The structural questions as Python and the command line ask them: by name, with the names checked.

With time or plates they are put to the unrolled graph. Rain[0] is one instance, and Rain all of them.
"""

from collections.abc import Iterator

from pgmstudio.graph import independences as implied
from pgmstudio.graph import trails as walks
from pgmstudio.graph.causal import Effect, Instrument, Study
from pgmstudio.graph.dag import Dag
from pgmstudio.graph.independences import Independence
from pgmstudio.graph.influence import Given
from pgmstudio.graph.lazy import Search, first_page, found
from pgmstudio.graph.separators import Nodes, Separators
from pgmstudio.graph.trails import Trail
from pgmstudio.graph.unfolded import Names, unfolded
from pgmstudio.model import limits
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, TooLarge, listed
from pgmstudio.model.looks import Arrow


def distinct(model: Model, optional: int = 0, **groups: Names) -> list[Nodes]:
    """Each group as a set of known nodes that no other group has. Only the last `optional` ones may be empty."""
    sets: dict[str, Nodes] = {}
    for title, names in groups.items():
        nodes = frozenset(model.variables.checked(names))
        if not nodes and len(sets) < len(groups) - optional:
            raise InvalidQuery(f"Name at least one node as {title}.")
        for other, taken in sets.items():
            if shared := sorted(nodes & taken):
                raise InvalidQuery(f"{listed(shared)} cannot be in both {other} and {title}.")
        sets[title] = nodes
    return list(sets.values())


def _asked(model: Model, x: Names, y: Names, given: Names, trims_plates: bool = False) -> tuple[Given, Nodes, Nodes]:
    model, (x, y, given) = unfolded(model, x, y, given, trims_plates=trims_plates)
    xs, ys, zs = distinct(model, 1, X=x, Y=y, Z=given)
    return Given(Dag.of(model.variables), zs), xs, ys


def d_separated(model: Model, x: Names, y: Names, given: Names = ()) -> bool:
    """Whether every trail between x and y is blocked. Saved evidence plays no part."""
    known, xs, ys = _asked(model, x, y, given, trims_plates=True)
    return known.separates(xs, ys)


def trails(model: Model, x: Names, y: Names, given: Names = (), *, active_only: bool = False) -> Iterator[Trail]:
    """The trails between x and y, found one at a time: the shortest active one, then the others by length."""
    return (walks.active_trails if active_only else walks.all_trails)(*_asked(model, x, y, given))


def minimal_separators(model: Model, x: Names, y: Names, *, limit: int | None = None) -> list[set[str]]:
    """The sets that d-separate x and y and of which no node can be spared, smallest first."""
    model, (x, y) = unfolded(model, x, y)
    return _sets(Separators(Dag.of(model.variables), *distinct(model, X=x, Y=y)).smallest_first(), limit)


def markov_blanket(model: Model, name: str) -> set[str]:
    """Parents, children and the children's other parents."""
    model, (own,) = unfolded(model, [name], with_children=True)
    return set().union(*map(Dag.of(model.variables).markov_blanket, model.variables.checked(own))) - set(own)


def independences(model: Model) -> Iterator[Independence]:
    """For each two measured nodes without an arrow between them, each minimal measured set that separates them."""
    model = unfolded(model)[0]
    return found(implied.pairwise_independences(Dag.of(model.variables), model.marked("unmeasured")))


def reversible_arrows(model: Model) -> list[Arrow]:
    """The arrows that point the other way in some graph with the same independences."""
    require_no_hidden_causes(model, "The equivalence class")
    require_directed(model, "The equivalence class")
    return implied.reversible_arrows(Dag.of(unfolded(model)[0].variables))


def require_directed(model: Model, subject: str) -> None:
    if model.variables.potentials:
        raise InvalidQuery(f"{subject} needs a model without undirected links.")


def require_no_hidden_causes(model: Model, subject: str) -> None:
    if pairs := model.variables.two_headed:
        raise InvalidQuery(
            f"{subject} needs every cause to be a node. Make the hidden cause of {listed(pairs[0])} one."
        )


def unfolded_study(
    model: Model, exposure: Names | None = None, outcome: Names | None = None, adjusted: Names | None = None
) -> tuple[Model, list[list[str]]]:
    """A plain network, and its exposure, outcome and adjusted nodes: those that are given, or else the marked ones."""
    given = {"exposure": exposure, "outcome": outcome, "adjusted": adjusted}
    marked = {mark: [name for name, each in model.marks.items() if each == mark] for mark in given}
    return unfolded(model, *(marked[mark] if names is None else names for mark, names in given.items()))


def study(model: Model, exposure: Names | None = None, outcome: Names | None = None) -> Study:
    """The model's marks, with the exposure and the outcome replaced where they are given."""
    require_directed(model, "A causal question")
    model, (exposure, outcome, _) = unfolded_study(model, exposure, outcome)
    xs, ys = distinct(model, exposure=exposure, outcome=outcome)
    if fixed := sorted((xs | ys).intersection(model.variables.parameters)):
        raise InvalidQuery(f"{fixed[0]} is a fixed parameter. Only a random node can be an exposure or an outcome.")
    adjusted, unmeasured = frozenset(model.marked("adjusted")), frozenset(model.marked("unmeasured"))
    return Study(Dag.of(model.variables), xs, ys, adjusted - xs - ys, unmeasured - xs - ys)


def adjustment_sets(
    model: Model,
    exposure: Names | None = None,
    outcome: Names | None = None,
    *,
    effect: Effect = "total",
    limit: int | None = None,
) -> list[set[str]]:
    """Minimal adjustment sets, smallest first. `[set()]` means that none is needed, `[]` that none exists.

    Nodes marked adjusted are in every set, and those marked unmeasured in none.
    """
    return _sets(study(model, exposure, outcome).adjustment_sets(_effect(effect)), limit)


def adjustment_faults(
    model: Model,
    exposure: Names | None = None,
    outcome: Names | None = None,
    adjusted: Names | None = None,
    *,
    effect: Effect = "total",
) -> list[str]:
    """Why adjusting for these nodes, or else the marked ones, does not give the effect. Empty if it does."""
    model, (exposure, outcome, named) = unfolded_study(model, exposure, outcome, adjusted)
    marked = study(model, exposure, outcome)
    chosen = marked.adjusted if adjusted is None else named
    groups = distinct(
        model, 2, exposure=marked.exposure, outcome=marked.outcome, adjusted=chosen, unmeasured=marked.unmeasured
    )
    return Study(marked.dag, *groups).faults(_effect(effect))


def instruments(model: Model, exposure: str | None = None, outcome: str | None = None) -> list[Instrument]:
    """Each candidate instrument, with the nodes that must be given."""
    return list(found(study(model, exposure, outcome).instruments()))


def front_door_sets(
    model: Model, exposure: Names | None = None, outcome: Names | None = None, *, limit: int | None = None
) -> list[set[str]]:
    """Minimal sets of mediators that identify the effect, smallest first."""
    return _sets(study(model, exposure, outcome).front_door_sets(), limit)


def _effect(effect: Effect) -> Effect:
    if effect not in ("total", "direct"):
        raise InvalidQuery(f"The effect must be total or direct, not “{effect}”.")
    return effect


def _sets(search: Search[Nodes], limit: int | None) -> list[set[str]]:
    if limit is not None and limit < 1:
        raise InvalidQuery("The limit must be at least 1.")
    page = first_page(search, limit or limits.LISTED_SETS)
    if limit is None and not page.is_complete:
        raise TooLarge(f"There are more than {limits.LISTED_SETS:,} such sets. Give a limit to get the first ones.")
    return list(map(set, page.items))
