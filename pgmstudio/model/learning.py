"""How a model is tied to data and learnt from it. It is saved, so that later files and folds are treated alike.

These values are written to a project file as they are.
"""

from collections.abc import Callable, Container, Mapping
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

Pair = tuple[str, str]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Cutting = Literal["quantiles", "width", "target", "hand"]
Method = Literal["hill-climbing", "pc", "chow-liu", "naive-bayes", "tan"]
Rule = Literal["required", "forbidden"]
Score = Literal["bic", "bdeu"]


class Setting(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    def but(self, **changes: object) -> Self:
        return replace(self, **changes)


class Bins(Setting, frozen=True):
    """How a node's intervals were chosen. `target` is the node that they should tell about."""

    by: Cutting = "quantiles"
    count: Positive = 4
    target: str = ""


class Binding(Setting, frozen=True):
    """Where a node finds its data. `aliases` maps texts to states, and `missing` has more texts that mean a gap."""

    column: str = ""
    aliases: Mapping[str, str] = {}
    missing: tuple[str, ...] = ()
    bins: Bins | None = None


class Fitting(Setting, frozen=True):
    """`prior` counts as so many rows of data, spread evenly or as the current numbers say. 0 is maximum likelihood."""

    prior: Annotated[float, Meta(ge=0)] = 0.0
    towards: Literal["uniform", "current"] = "uniform"
    restarts: Count | None = None
    iterations: Positive = 500
    tolerance: Annotated[float, Meta(ge=0)] = 1e-8
    seed: Count = 0


class Search(Setting, frozen=True):
    """How arrows are looked for. `target` is a classifier's class, and `resamples` the size of the bootstrap."""

    method: Method = "hill-climbing"
    score: Score = "bic"
    sample_size: Annotated[float, Meta(gt=0)] = 1.0
    alpha: Annotated[float, Meta(gt=0, lt=1)] = 0.01
    max_parents: Count | None = None
    tabu: Count = 10
    restarts: Count = 10
    resamples: Count = 0
    target: str = ""
    seed: Count = 0


class Found(Setting, frozen=True):
    """A learnt arrow. `strength` is the share of resamples that joined its ends, in either direction."""

    parent: str
    child: str
    is_settled: bool = True
    strength: Annotated[float, Meta(ge=0, le=1)] | None = None


class Learning(Setting, frozen=True):
    """No arrow may enter one of the `roots`, leave one of the `leaves`, or run to an earlier one of the `tiers`."""

    bindings: Mapping[str, Binding] = {}
    weight_column: str = ""
    locked: tuple[str, ...] = ()
    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    roots: tuple[str, ...] = ()
    leaves: tuple[str, ...] = ()
    tiers: Mapping[str, Positive] = {}
    fitting: Fitting | None = None
    search: Search | None = None
    found: tuple[Found, ...] = ()

    def binding(self, name: str) -> Binding:
        return self.bindings.get(name) or Binding()

    def ban(self, parent: str, child: str) -> str:
        """Why this arrow may not be learnt, as a clause; empty if it may."""
        if parent in self.leaves:
            return f"arrows out of {parent} are forbidden"
        if child in self.roots:
            return f"arrows into {child} are forbidden"
        if parent in self.tiers and self.tiers[parent] > self.tiers.get(child, self.tiers[parent]):
            return f"{child} is in an earlier tier than {parent}"
        return "it is forbidden" if (parent, child) in self.forbidden else ""

    def renamed(self, names: Mapping[str, str]) -> "Learning":
        return self._carried(lambda name: names.get(name, name))

    def within(self, nodes: Container[str]) -> "Learning":
        return self._carried(lambda name: name if name in nodes else "")

    def _carried(self, to: Callable[[str], str]) -> "Learning":
        """`to` gives each node's new name, or an empty one if it is gone."""

        def nodes(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(filter(None, map(to, names)))

        def pairs(old: tuple[Pair, ...]) -> tuple[Pair, ...]:
            return tuple((to(a), to(b)) for a, b in old if to(a) and to(b))

        def binding(name: str, old: Binding) -> Binding:
            old = old if old.column or to(name) == name else old.but(column=name)
            if old.bins is None or not old.bins.target:
                return old
            return old.but(bins=old.bins.but(target=to(old.bins.target)) if to(old.bins.target) else Bins("hand"))

        search = self.search
        if search is not None and search.target:
            search = search.but(target=to(search.target)) if to(search.target) else None
        new = self.but(
            bindings={to(name): binding(name, each) for name, each in self.bindings.items() if to(name)},
            locked=nodes(self.locked),
            required=pairs(self.required),
            forbidden=pairs(self.forbidden),
            roots=nodes(self.roots),
            leaves=nodes(self.leaves),
            tiers={to(name): tier for name, tier in self.tiers.items() if to(name)},
            search=search,
            found=tuple(
                f.but(parent=to(f.parent), child=to(f.child)) for f in self.found if to(f.parent) and to(f.child)
            ),
        )
        return self if new == self else new
