"""Whether, and how, the effect of an exposure on an outcome can be had from observations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from pgmstudio.graph import trails
from pgmstudio.graph.dag import Dag
from pgmstudio.graph.influence import Given
from pgmstudio.graph.lazy import Search
from pgmstudio.graph.separators import Nodes, Separators
from pgmstudio.graph.trails import Trail
from pgmstudio.model.caching import cached_property
from pgmstudio.model.errors import InvalidQuery, braced
from pgmstudio.model.walks import closure

Effect = Literal["total", "direct"]
VERB = "adjusted for"


class Instrument(NamedTuple):
    name: str
    given: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}, given {', '.join(self.given)}" if self.given else self.name


@dataclass(frozen=True)
class Study:
    dag: Dag
    exposure: Nodes
    outcome: Nodes
    adjusted: Nodes = frozenset()
    unmeasured: Nodes = frozenset()

    @cached_property
    def _causal_nodes(self) -> set[str]:
        """Those on a causal path, after its start."""
        onwards = closure(self.dag.children, self.exposure) - self.exposure
        return onwards & closure(self.dag.parents, self.outcome, self.exposure)

    def _without_effect(self, effect: Effect) -> Dag:
        """The graph less the first arrow of each path that carries the effect. What still connects is bias."""
        heads = self._causal_nodes if effect == "total" else self.outcome
        return self.dag.without_arrows(self.exposure, heads)

    def _forbidden(self, effect: Effect) -> set[str]:
        roots = self._causal_nodes if effect == "total" else self.outcome
        return (
            closure(self.dag.children, roots, self.exposure if effect == "total" else ()) - self.outcome - self.exposure
        )

    def _separators(self, effect: Effect) -> Separators:
        barred = self._forbidden(effect) | self.unmeasured
        return Separators(self._without_effect(effect), self.exposure, self.outcome, self.adjusted, barred)

    def adjustment_sets(self, effect: Effect) -> Search[Nodes]:
        """Minimal sets, smallest first, that hold the adjusted nodes and no unmeasured one."""
        return self._separators(effect).smallest_first()

    def causal_paths(self) -> Iterator[Trail]:
        found = trails.paths(self.dag, self.exposure, self.outcome, lambda *_: True, forwards=True)
        return (trails.describe(Given(self.dag, self.adjusted), path, VERB) for path in found)

    def biasing_paths(self) -> Search[Trail]:
        """The open paths that are not causal."""
        given = Given(self.dag, self.adjusted)
        # Leaving along a causal path, one can only turn round at a collider that adjusting has opened.
        if self._causal_nodes.isdisjoint(given.open_colliders):
            given = Given(self._without_effect("total"), self.adjusted)
        for trail in trails.active_trails(given, self.exposure, self.outcome, VERB):
            yield None if trail.is_causal else trail

    def verdict(self, effect: Effect) -> str:
        """Keeps apart that no adjustment is needed, that none exists, and that the present one fails."""
        chosen = braced(self.adjusted)
        if not self.faults(effect):
            return f"Adjusting for {chosen} gives the {effect} effect." if self.adjusted else "No adjustment is needed."
        if replace(self, adjusted=frozenset())._separators(effect).nearest() is None:
            return f"No adjustment set exists for the {effect} effect."
        return f"Adjusting for {chosen} fails." if self.adjusted else "An adjustment is needed."

    def obstacle(self, effect: Effect) -> str:
        """Why no adjustment set exists: a path that even the fullest one leaves open. Empty if one exists."""
        ancestors = self.dag.with_ancestors(self.exposure | self.outcome) - self.exposure - self.outcome
        fullest = frozenset(ancestors - self._forbidden(effect) - self.unmeasured - self.dag.hidden)
        given = Given(self._without_effect(effect), fullest)
        trail = next(iter(trails.active_trails(given, self.exposure, self.outcome, VERB)), None)
        return f"With all adjusted for that could help, the path {trail} is still open." if trail else ""

    def faults(self, effect: Effect) -> list[str]:
        """Why adjusting for the adjusted nodes does not give the effect; empty if it does."""
        given, faults, blamed = Given(self._without_effect(effect), self.adjusted), [], set()
        still_open = None
        for trail in islice(trails.active_trails(given, self.exposure, self.outcome, VERB), 12):
            colliders = [passage.node for passage in trail.passages if passage.kind == "collider"]
            if not colliders:
                still_open = still_open or trail
            elif (cause := trails.opener(given, colliders[0])) not in blamed:
                blamed.add(cause)
                which = "a collider" if cause == colliders[0] else f"the collider {colliders[0]}"
                faults.append(f"Adjusting for {cause} opens {which}: {trail}.")
        for node in self.dag.in_order(self.adjusted & self._forbidden(effect)):
            if effect == "total" and node in self._causal_nodes:
                faults.insert(0, f"Adjusting for {node} blocks part of the effect: it lies on a causal path.")
            elif node not in blamed:
                above = self.dag.with_ancestors([node])
                source = self.dag.in_order(above & self.outcome or above & self._causal_nodes)[0]
                faults.append(f"Adjusting for {node} distorts the effect: it is a descendant of {source}.")
        if still_open is not None:
            faults.append(f"The {'indirect' if still_open.is_causal else 'biasing'} path {still_open} is open.")
        return faults

    def instruments(self) -> Search[Instrument]:
        """Nodes that are associated with the exposure, and with the outcome only through it, given a set."""
        if len(self.exposure) > 1 or len(self.outcome) > 1:
            raise InvalidQuery("Instruments need exactly one exposure and one outcome.")
        dag = self._without_effect("total")
        barred = self.dag.with_descendants(self.exposure | self.outcome) | self.unmeasured
        for node in self.dag.in_order(self.dag.parents.keys() - barred - self.adjusted):
            # The separator nearest the outcome leaves the most open towards the exposure (van der Zander et al.).
            given = Separators(dag, self.outcome, [node], self.adjusted, barred).nearest()
            works = given is not None and not Given(dag, given).separates([node], self.exposure)
            yield Instrument(node, tuple(self.dag.in_order(given or ()))) if works else None

    def front_door_sets(self) -> Search[Nodes]:
        """Minimal sets that meet Pearl's front-door criterion."""
        dag, exposure = self.dag, self.exposure
        confounded = Given(dag.without_arrows(exposure)).reached(exposure)
        candidates = frozenset(
            dag.with_ancestors(self.outcome) - confounded - self.outcome - self.unmeasured - dag.hidden
        )
        pending: list[Nodes] = [candidates] if self._causal_nodes else []
        tried, listed = set(pending), set()
        for allowed in pending:
            yield None
            if (door := self._front_door_within(allowed)) is None:
                continue
            for node in dag.in_order(door):
                yield None
                if node in door:
                    door = self._front_door_within(door - {node}) or door
            if door not in listed:
                listed.add(door)
                yield door
            narrower = [allowed - {node} for node in dag.in_order(door)]  # any other minimal set lacks one of these
            pending += [each for each in narrower if each not in tried]
            tried.update(narrower)

    def _front_door_within(self, allowed: Nodes) -> Nodes | None:
        """The largest front-door set among nodes that have no open back door from the exposure."""
        while True:
            back_doors = self.dag.without_arrows(allowed)
            leaking = allowed & Given(back_doors, self.exposure).reached(self.outcome)
            if not leaking:
                return allowed if self.outcome.isdisjoint(closure(self.dag.children, self.exposure, allowed)) else None
            allowed -= leaking
