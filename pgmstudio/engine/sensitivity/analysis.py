"""Sensitivity to the numbers: a tornado of all entries, the curve of one, and the least change that meets a wish."""

import math
from collections.abc import Collection
from functools import cached_property, partial

import numpy as np

from pgmstudio.engine import exact
from pgmstudio.engine.decisions.solution import Solution
from pgmstudio.engine.query import Findings, Query
from pgmstudio.engine.sensitivity.aims import aim_of, is_total, total_aim
from pgmstudio.engine.sensitivity.circuit import Circuit
from pgmstudio.engine.sensitivity.entries import Entry, Spread, find_entry
from pgmstudio.engine.sensitivity.records import Bar, Change, Curve, Watched
from pgmstudio.engine.sensitivity.responses import ROUNDING, responses
from pgmstudio.engine.sensitivity.roots import log_odds, nearest_root
from pgmstudio.engine.settling import UNDER_POLICIES, settled
from pgmstudio.engine.unrolled import checked_names, copies_of, repeats
from pgmstudio.graph.decisions import payoffs
from pgmstudio.model import limits
from pgmstudio.model.arrays import Flags, Floats, Indices
from pgmstudio.model.core import Model
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer, listed
from pgmstudio.model.posing import posed
from pgmstudio.model.progress import Progress, reporting
from pgmstudio.model.repetition import node_of
from pgmstudio.model.unrolling import Unrolled, unroll_plates, unrolled

MOST_SHARED = 20_000
NEARLY = 1e-12
MEASURES = ("absolute", "log-odds")


def sensitivity(
    model: Model,
    target: str,
    state: str | None = None,
    evidence: Findings | None = None,
    *,
    spread: Spread | float | str = "10%",
    do: Findings | None = None,
    steps: int | None = None,
    memory: float | str | None = None,
    progress: Progress | None = None,
) -> "Sensitivity":
    """How P(target = state | evidence) depends on each probability in the model's tables.

    Without a `state` it is the expected value of a numeric target, or else the probability of its first state.
    `spread` is how far the bars vary each entry: "10%" of its value, an amount such as 0.05, or "full".
    The rest of an entry's row keeps its proportions. The other arguments are as for `infer`.
    Open decisions keep to the policies that are best now, and the target may be "Total utility".
    """
    flat = None
    if repeats(model, steps):
        flat, evidence, do = unrolled(model := posed(model, evidence, do, steps)), None, None
        copies = [target] if is_total(model.variables, target) else copies_of(flat, checked_names(model, target))
        if len(copies) != 1:
            raise InvalidQuery(f"{target} repeats. Name one instance{f', such as {copies[-1]}' if copies else ''}.")
        target = copies[0]
    query = Query(model if flat is None else flat.model, evidence, do, memory)
    with settled(model, query.evidence if flat is None else None, memory) as found:
        if found.solution is not None:
            query, flat = Query(found.model, None, None, memory), flat or unroll_plates(model)
        return Sensitivity(query, flat, target, state, spread, progress, found.solution)


class Sensitivity:
    """If the query is about an unrolled network, `flat` says so, and the entries are those of its source."""

    def __init__(
        self,
        query: Query,
        flat: Unrolled | None,
        target: str,
        state: str | None,
        spread: Spread | float | str = "10%",
        progress: Progress | None = None,
        solution: Solution | None = None,
    ) -> None:
        self._solution, self.remark = solution, UNDER_POLICIES if solution else ""
        """What was assumed about open decisions."""
        self.spread, self._query, self._progress = Spread.of(spread), query, progress
        self._source = query.model if flat is None else flat.source
        self.target, is_sum = target, is_total(variables := query.model.variables, target)
        self._nodes = payoffs(variables) if is_sum else [variables[target].name]
        if is_sum and state is not None:
            raise InvalidQuery(f"The total utility is a number, and has no state “{state}”.")
        if query.fixed:
            raise NoExactAnswer(
                f"Sensitivity cannot be computed under the fixed probability of {listed(list(query.fixed))}."
                " Retract it, or enter it as a likelihood."
            )
        query.require_numbers(self._nodes)
        query.require_exact(self._nodes)
        self._circuit = circuit = Circuit.of(query, flat)
        self._aim = aim = total_aim(query, circuit.network) if is_sum else aim_of(query, circuit.network, target, state)
        self._responses = responses(query, circuit, aim, aim.network.relevant([aim.node], query.weights))
        self.posterior = aim.least + aim.span * self._responses.share
        self.text = aim.text
        self.watched = Watched(aim.text, self.posterior, aim.is_probability)

    @property
    def left_out(self) -> list[str]:
        """The nodes that may bear on the target through numbers that are not probabilities in a table."""
        above = self._query.compiled.dag.with_ancestors([*self._nodes, *self._query.evidence])
        variables = self._source.variables
        others = (name for name in self._circuit.others if variables[node_of(variables, name)].role != "decision")
        return [name for name in others if name in above or self._query.model.variables[name].is_in_field]

    @property
    def caveat(self) -> str:
        """The remark and a sentence about `left_out`, or nothing."""
        names = self.left_out
        said = f"Only probabilities in tables are varied, not the numbers of {listed(names, 4)}." if names else ""
        return f"{self.remark} {said}".strip()

    def why_no_change(self, wanted: float) -> str:
        if self.is_at(wanted):
            return f"{self.text} is already {self.watched.format(wanted)}."
        return f"No change of one unlocked entry brings {self.text} to {self.watched.format(wanted)}."

    def derivatives(self, node: str, step: int | None = None) -> Floats:
        """By every entry of a node's table, in its shape. `step` picks the table of an initial slice."""
        table = (entry := Entry(node, 0, 0, step)).table(self._source.variables)
        if (start := self._circuit.place(entry)) is None:
            return np.zeros(table.rows.shape)
        return self._aim.span * self._responses.derivatives[start : start + table.rows.size].reshape(table.rows.shape)

    def bars(self, count: int | None = 10) -> list[Bar]:
        """The entries that move the target furthest within their ranges, the widest first. None is all that do."""
        places, ends, posteriors = self._swings
        widths = abs(posteriors[1] - posteriors[0])
        best = _least(-widths, np.flatnonzero(widths > 0), count)
        numbers = np.concatenate([ends[:, best], posteriors[:, best]]).T.tolist()
        return [Bar(*self._about(self._circuit.entry(p)), *each) for p, each in zip(places[best], numbers, strict=True)]

    def curve(
        self,
        entry: Entry | str,
        start: float | None = None,
        end: float | None = None,
        points: int = 101,
        whole: bool = True,
    ) -> Curve:
        """The exact curve of one entry, and its values at `start` and `end`, which default to the ends of its range.

        Unless it is `whole`, the points lie between those two.
        """
        entry = find_entry(self._source.variables, entry) if isinstance(entry, str) else entry
        usual = self.spread.ends(np.array(entry.value(self._source.variables))).tolist()
        ends = [own if given is None else given for own, given in zip(usual, (start, end), strict=True)]
        for value in ends:
            entry.row_at(self._source.variables, value)
        values, place = (
            np.r_[ends, np.linspace(0, 1, points) if whole else np.linspace(min(ends), max(ends), points)],
            self._circuit.place(entry),
        )
        lines = self._responses.lines.only(self._responses.lines.places == place)
        if len(lines.places):
            shares = lines.at(values)
        elif place is not None and place in self._responses.shared:
            shares = np.array([self._inferred(entry, value) for value in reporting(values, self._progress)])
        else:
            shares = np.full(len(values), self._responses.share)
        found = self._aim.least + self._aim.span * shares
        low, high = found[:2].tolist()
        return Curve(*self._about(entry), ends[0], ends[1], low, high, values[2:], found[2:])

    def changes(
        self, wanted: float, count: int | None = 10, by: str = "absolute", locked: Collection[str] | None = None
    ) -> list[Change]:
        """Changes of one entry each that bring the target to a value, the smallest first.

        `by` is "absolute" or "log-odds". Nodes that are `locked`, by default those locked in the model, are left out.
        """
        if by not in MEASURES:
            raise InvalidQuery(f"There is no measure “{by}”. The measures are {listed(MEASURES)}.")
        if not math.isfinite(wanted) or (self._aim.is_probability and not 0 <= wanted <= 1):
            raise InvalidQuery(f"{self.text} cannot be {wanted:g}.")
        circuit, share = self._circuit, (wanted - self._aim.least) / (self._aim.span or 1)
        if self.is_at(wanted):
            return []
        names = self._source.variables.checked(self._source.learning.locked if locked is None else locked)
        closed = {circuit.key(Entry(name, 0, 0, step)) for name in names for step in self._source.variables[name].forms}
        is_open = self._is_listed & np.array([key not in closed for key in circuit.keys], bool)[circuit.tables]
        lines, shared = self._responses.lines.only(is_open[self._responses.lines.places]), self._shared(is_open)
        roots = [
            nearest_root(partial(self._inferred, circuit.entry(p)), circuit.values[p], self._responses.share, share, by)
            for p in reporting(shared, self._progress)
        ]
        places, new = np.r_[lines.places, shared], np.r_[lines.solved(share), roots]
        old = circuit.values[places]
        shifts = log_odds(old, new)
        sizes = abs(new - old) if by == "absolute" else np.minimum(abs(shifts), 1e6 + abs(new - old))
        return [
            Change(*self._about(circuit.entry(places[at])), float(new[at]), wanted, float(shifts[at]))
            for at in _least(sizes, np.flatnonzero(np.isfinite(new) & (new != old)), count)
        ]

    def is_at(self, wanted: float) -> bool:
        return math.isclose(wanted, self.posterior, rel_tol=ROUNDING)

    @cached_property
    def _is_listed(self) -> Flags:
        """A policy has no best option in an impossible situation, so the certainties that rule one out are kept."""
        circuit, policies = self._circuit, self._solution.policies.values() if self._solution else ()
        seen = [name for each in policies if len(each.possible) < len(each) for name in each.parents]
        if not seen:
            return circuit.is_listed
        above = self._query.compiled.dag.with_ancestors(seen)
        is_above = np.array([any(name in above for name in circuit.copies[key]) for key in circuit.keys], bool)
        return np.asarray(circuit.is_listed & ~(is_above[circuit.tables] & np.isin(circuit.values, (0, 1))))

    @cached_property
    def _swings(self) -> tuple[Indices, Floats, Floats]:
        circuit, lines = self._circuit, self._responses.lines
        lines, shared = lines.only(self._is_listed[lines.places]), self._shared(self._is_listed)
        places = np.concatenate([lines.places, shared])
        ends = self.spread.ends(circuit.values[places])
        shares = np.empty_like(ends)
        shares[:, : len(lines.places)] = lines.at(ends[:, : len(lines.places)])
        for at in reporting(range(len(lines.places), len(places)), self._progress):
            low, high = (self._inferred(circuit.entry(places[at]), value) for value in ends[:, at])
            shares[:, at] = low, low if math.isclose(low, high, rel_tol=ROUNDING) else high
        return places, ends, self._aim.least + self._aim.span * shares

    def _shared(self, is_wanted: Flags) -> Indices:
        places = self._responses.shared[is_wanted[self._responses.shared]]
        limits.require(len(places), MOST_SHARED, "This analysis", "entries that several nodes share")
        return places

    def _inferred(self, entry: Entry, value: float) -> float:
        """An entry that is used several times has no short formula. Where the evidence is impossible, the limit."""
        aim, query = self._aim, self._query
        for each in (value, min(max(value, NEARLY), 1 - NEARLY)):
            network = self._circuit.factors_at(aim.network, entry, each)
            log_total, values = exact.marginals(network, query.weights, [aim.node], query.limit)
            if log_total > -math.inf:
                break
        return float(aim.shares @ values[network.cells[aim.node]])

    def _about(self, entry: Entry) -> tuple[Watched, Entry, str, float, float, tuple[str, ...]]:
        circuit, variables = self._circuit, self._source.variables
        place, nodes = circuit.place(entry), tuple(circuit.copies.get(circuit.key(entry), ()))
        derivative = 0.0 if place is None else self._aim.span * float(self._responses.derivatives[place])
        return self.watched, entry, entry.text(variables), entry.value(variables), derivative, nodes


def _least(sizes: Floats, among: Indices, count: int | None) -> Indices:
    if count is not None and count < 0:
        raise InvalidQuery("The count cannot be negative.")
    if count and count < len(among):
        among = among[sizes[among] <= np.partition(sizes[among], count - 1)[count - 1]]
    return np.asarray(among[np.argsort(sizes[among], kind="stable")[:count]])
