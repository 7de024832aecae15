"""A model's variables, and what can be read off them together."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations

from pgmstudio.model.distributions.potential import Weights
from pgmstudio.model.distributions.rows import Rows
from pgmstudio.model.domains import Site
from pgmstudio.model.errors import unknown_node
from pgmstudio.model.frozen import FrozenMap
from pgmstudio.model.looks import Arrow, TwoHeaded, Undirected, lag_of
from pgmstudio.model.misfits import find_misfits
from pgmstudio.model.variable import Link, Variable

Scope = tuple[str, ...]


class Variables(FrozenMap[str, Variable]):
    """By name, in the order in which they were declared."""

    def __missing__(self, name: str) -> Variable:
        raise unknown_node(name, self)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {name: [] for name in self}
        for name, variable in self.items():
            for parent in variable.parents:
                children[parent].append(name)
        return children

    @cached_property
    def states(self) -> dict[str, tuple[str, ...]]:
        """Of the discrete ones."""
        return {name: variable.states for name, variable in self.items() if variable.states}

    @cached_property
    def arrows(self) -> tuple[Arrow, ...]:
        return tuple([arrow for variable in self.values() for arrow in variable.arrows])

    @cached_property
    def special(self) -> dict[str, Variable]:
        """All but the plain random nodes of a Bayesian network, so that one walk serves all the lists below."""
        return {
            name: v
            for name, v in self.items()
            if v.repeats
            or v.is_parameter
            or v.confounded_with
            or v.potentials
            or v.tie is not None
            or v.role != "random"
        }

    @cached_property
    def unfinished(self) -> list[str]:
        return [name for name, variable in self.items() if not variable.is_finished]

    @cached_property
    def parameters(self) -> list[str]:
        return [name for name, variable in self.special.items() if variable.is_parameter]

    @cached_property
    def in_time(self) -> list[str]:
        return [name for name, variable in self.special.items() if variable.in_time]

    @cached_property
    def in_plates(self) -> list[str]:
        return [name for name, variable in self.special.items() if variable.plates]

    @property
    def repeats(self) -> bool:
        return bool(self.in_time or self.in_plates)

    @cached_property
    def misfits(self) -> dict[str, str]:
        """The nodes whose arrows break a rule of time or plates, each with a clause that says how."""
        return find_misfits(self) if self.repeats else {}

    @cached_property
    def two_headed(self) -> list[TwoHeaded]:
        """Each with the node that was declared first in front."""
        rank = {name: position for position, (name, v) in enumerate(self.special.items()) if v.confounded_with}
        pairs = ((a, b) for a in rank for b in sorted(self[a].confounded_with, key=rank.__getitem__))
        return [TwoHeaded(a, b) for a, b in pairs if rank[a] < rank[b]]

    @cached_property
    def potentials(self) -> dict[Scope, Weights]:
        """Those over two or more nodes."""
        return {(*others, name): weights for name, v in self.special.items() for others, weights in v.potentials}

    @cached_property
    def undirected(self) -> dict[Undirected, list[Scope]]:
        """Each two nodes that share a potential, the one declared first in front; and those potentials."""
        rank = {name: position for position, name in enumerate(self)} if self.potentials else {}
        links: dict[Undirected, list[Scope]] = {}
        for scope in sorted(self.potentials, key=len):
            for a, b in combinations(sorted(scope, key=rank.__getitem__), 2):
                links.setdefault(Undirected(a, b), []).append(scope)
        return links

    @cached_property
    def ties(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name, variable in self.special.items():
            if variable.tie is not None:
                groups.setdefault(variable.tie, []).append(name)
        return groups

    def tied_with(self, name: str) -> list[str]:
        return [other for other in self.ties.get(self[name].tie or "", ()) if other != name]

    def has_arrow(self, arrow: Arrow) -> bool:
        if isinstance(arrow, Undirected):
            return arrow in self.undirected
        tail, head = arrow[0], self.get(arrow[1])
        if head is None or isinstance(arrow, TwoHeaded):
            return head is not None and tail in head.confounded_with
        return head.link(tail, lag_of(arrow)) is not None

    def checked(self, names: str | Iterable[str]) -> list[str]:
        """One name or several, each known and each once."""
        return [self[name].name for name in dict.fromkeys([names] if isinstance(names, str) else names)]

    def site(self, name: str, parents: Iterable[str] | None = None, *, step: int | None = None) -> Site:
        """Other `parents` give the site of a potential, and a `step` that of an initial distribution."""
        variable = self[name]
        if parents is not None:
            return Site(name, variable.domain, {parent: self[parent].domain for parent in parents})
        links = variable.links_at(step)
        return Site(name, variable.domain, {link.key: link.domain(self[link.parent].domain) for link in links})

    def family(self, name: str, step: int | None = None) -> "Variables":
        """One distribution of a node as a plain network, with a parent for each key. Plain nodes need no other."""
        variable = self[name]
        if not variable.links or not self.repeats:
            return self
        members = {}
        for link in variable.links_at(step):
            parent = self[link.parent]
            is_fixed = parent.is_parameter and not parent.repeats
            members[link.key] = parent if is_fixed else Variable(link.key, link.domain(parent.domain))
        links = tuple(map(Link, members))
        return Variables(
            {
                **members,
                name: Variable(name, variable.domain, links, variable.distribution_at(step), role=variable.role),
            }
        )

    def parameter_count(self, name: str | None = None, sharing: bool = True) -> int:
        """The free parameters of one node, or of all. With `sharing`, nodes that are tied count once.

        A node that repeats counts once for each of its distributions, however many instances it has.
        """
        if name is None:
            repeats = {member for members in self.ties.values() for member in members[1:]} if sharing else ()
            return sum(map(self.parameter_count, self)) - sum(self.form_parameter_count(n, None) for n in repeats)
        return sum(self.form_parameter_count(name, step) for step in self[name].forms)

    def form_parameter_count(self, name: str, step: int | None) -> int:
        variable, site = self[name], self.site(name, step=step)
        if (distribution := variable.distribution_at(step)) is None:
            return site.row_count * max(0, len(variable.states) - 1) * (variable.role != "decision")
        return distribution.free_parameters(site) + sum(each.weights.entries - 1 for each in variable.potentials)

    def why_no_numbers(self, name: str) -> str:
        """What keeps a node's distribution from being computed with, as a clause; empty if nothing does."""
        variable = self[name]
        if variable.role == "decision":
            return f"{name} is a decision, and no option is chosen for it"
        if name in self.misfits:
            return self.misfits[name]
        for step in variable.forms:
            where = "" if step is None else f" for slice {step}"
            if (distribution := variable.distribution_at(step)) is None:
                return f"{name} has no {'table' if variable.states else 'distribution'}{where}"
            if variable.confounded_with:
                return f"{name} shares a hidden cause with {min(variable.confounded_with)}, and that has no numbers"
            is_sound = isinstance(distribution, Rows) and not distribution.is_draft
            if not is_sound and (flaw := distribution.flaw(self.site(name, step=step))):
                return f"{flaw}{where and ','}{where}"
        return ""

    def table_entries(self) -> int:
        return self._entries

    @cached_property
    def _entries(self) -> int:
        own = sum(each.entries for v in self.values() for each in (v.distribution, *v.initial) if each is not None)
        return own + sum(weights.entries for weights in self.potentials.values())


def carried_names(names: Iterable[str], then: Variables, now: Variables) -> list[str]:
    """The same nodes after an edit: one that was renamed is known by its place, and one that is gone is dropped."""
    pairs = zip(then, now, strict=True) if then is not now and len(then) == len(now) else ()
    renamed = {old: new for old, new in pairs if old not in now and new not in then}
    return [renamed.get(name, name) for name in names if name in now or name in renamed]
