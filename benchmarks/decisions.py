"""Influence diagrams beside pyAgrum's ShaferShenoyLIMIDInference: python -m benchmarks.decisions

Both are given a diagram that is already built, and told that nothing is forgotten. Both find every policy and the
expected utility. "First" starts with no plans and no engine. "Again" keeps them, and changes a likelihood on a root.
"""

import math
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

import pgmstudio as pgm
from benchmarks import common
from pgmstudio.engine import exact, memory
from pgmstudio.engine.decisions.solution import solve
from pgmstudio.graph.decisions import Agenda
from pgmstudio.model.variables import Variables

FILES = (
    "xmlbif/agrumery__OilWildcatter.xml",
    "net/gisodal__oil_wildcatter.net",
    "dne/gisodal__Oil_Wildcatter_Simplified.dnet",
    "dne/gisodal__Car_Buyer_Neapolitan.dnet",
    "dne/ralmond__CostOfTesting.dne",
    "xdsl/agrumery__Pinball.xdsl",
    "xdsl/Simo93-rgb__problema_1.xdsl",
    "net/gisodal__poker_subnet.net",
    "dne/yurifury__feverDBN.dne",
    "xmlbif/agrumery__mikailo.bifxml",
    "xdsl/Simo93-rgb__problema_2_unrolled.xdsl",
    "xdsl/gisodal__Table_15.06.xdsl",
)


def stages(length: int, states: int, is_hidden: bool) -> pgm.Model:
    """A state that each decision moves on, seen plainly or through noise."""
    random, model, names = np.random.default_rng(0), pgm.Model(), [f"s{n}" for n in range(states)]
    for at in range(length + 1):
        parents = [f"X{at - 1}", f"D{at - 1}"] if at else []
        model = model.add(
            f"X{at}", names, parents=parents, table=random.dirichlet([1] * states, 2 * states if at else 1)
        )
        if at:
            amounts = pgm.amounts(random.normal(size=2 * states))
            model = model.add(f"U{at}", parents=[f"X{at}", f"D{at - 1}"], distribution=amounts)
            model = pgm.edits.set_role(model, f"U{at}", "utility")
        if at < length:
            if is_hidden:
                model = model.add(f"Y{at}", parents=[f"X{at}"], table=random.dirichlet([1, 1], states))
            model = pgm.edits.set_role(model.add(f"D{at}", parents=[f"{'XY'[is_hidden]}{at}"]), f"D{at}", "decision")
    return model


def diagrams(corpus: Path) -> Iterator[tuple[str, pgm.Model]]:
    for file in FILES:
        with warnings.catch_warnings(action="ignore"):
            model = pgm.load(corpus / file)
        for name in [name for name, variable in model.variables.items() if variable.is_draft]:  # in per cent
            model = pgm.edits.normalise_rows(model, name, range(model.variables.site(name).row_count))
        yield Path(file).stem.split("__")[1], model
    for length, states, is_hidden in ((3, 3, False), (12, 4, False), (10, 40, False), (4, 4, True), (7, 6, True)):
        yield f"{length} stages, {states} {'hidden ' * is_hidden}states", stages(length, states, is_hidden)


def to_pyagrum(model: pgm.Model) -> Any:
    """It has no utilities of utilities, so it gets the terms of the total."""
    import pyagrum

    diagram, layout = pyagrum.InfluenceDiagram(), solve(model, {}).diagram.layout
    for name, states in model.variables.states.items():
        add = diagram.addDecisionNode if name in layout.open else diagram.addChanceNode
        add(pyagrum.LabelizedVariable(name, name, list(states)))
    for name in model.variables.states:
        for parent in reversed(model.variables[name].parents):
            diagram.addArc(parent, name)
        if name not in layout.open:
            diagram.cpt(name).fillWith(pgm.Factor.of(model, name).values.ravel().tolist())
    for at, term in enumerate(layout.terms):
        diagram.addUtilityNode(pyagrum.LabelizedVariable(name := f"term {at}", name, 1))
        for parent in reversed(term.scope):
            diagram.addArc(parent, name)
        diagram.utility(name).fillWith(term.values.ravel().tolist())
    return diagram


def median_times(*runs: Callable[[int], float]) -> list[float]:
    """Taking turns, and checking that they agree."""
    times: list[list[float]] = [[] for _ in runs]
    for turn in count():
        values = []
        for run, taken in zip(runs, times, strict=True):
            start = time.perf_counter()
            values.append(run(turn))
            taken.append(time.perf_counter() - start)
        if not math.isclose(values[0], values[1], rel_tol=1e-6):
            raise SystemExit(f"The expected utility is {values[0]}, but pyAgrum has {values[1]}.")
        if turn >= 2 and (turn >= 100 or sum(map(sum, times)) > 0.5):
            break
    return [statistics.median(taken) for taken in times]


def compare(model: pgm.Model) -> list[float]:
    import pyagrum

    theirs, order = to_pyagrum(model), Agenda(model.variables).order
    roots = [name for name, v in model.variables.items() if v.states and v.role == "random" and not v.parents]

    def engine() -> Any:
        made = pyagrum.ShaferShenoyLIMIDInference(theirs)
        made.addNoForgettingAssumption(order)
        return made

    def their_value(made: Any) -> float:
        made.makeInference()
        for name in order:
            made.optimalDecision(name)
        return float(made.MEU()["mean"])

    def our_value(asked: pgm.Model, evidence: dict[str, Any]) -> float:
        solution = solve(asked, evidence)
        for policy in solution.policies.values():
            assert len(policy.choices)
        return solution.expected_utility

    def first(_: int) -> float:
        exact._quick_plan.cache_clear()
        exact._single_step.cache_clear()
        memory._machines.clear()
        return our_value(replace(model, variables=Variables(model.variables)), {})

    def likelihood(turn: int) -> list[float]:
        return [1 / (2 + turn)] + [1.0] * (len(model.variables[roots[0]].states) - 1)

    def their_again(turn: int) -> float:
        kept.setEvidence({roots[0]: likelihood(turn)})
        return their_value(kept)

    kept, times = engine(), median_times(first, lambda _: their_value(engine()))
    if roots:
        times += median_times(lambda turn: our_value(model, {roots[0]: pgm.Likelihood(likelihood(turn))}), their_again)
    return times


def main() -> None:
    corpus = common.parser(__doc__).parse_args().networks.parent
    print(f"{'milliseconds':32}" + "".join(f"{title:>10}{'pyAgrum':>10}{'ratio':>8}" for title in ("first", "again")))
    ratios: tuple[list[float], list[float]] = [], []
    for name, model in diagrams(corpus):
        times = common.isolated(compare, model, memory=4e9, seconds=60)
        line = "" if times else "no result"
        for found, ours, theirs in zip(ratios, (times or [])[::2], (times or [])[1::2], strict=False):
            found.append(theirs / ours)
            line += f"{1000 * ours:10.3f}{1000 * theirs:10.3f}{found[-1]:8.2f}"
        print(f"{name:32}{line}", flush=True)
    print(f"{'geometric mean':32}" + "".join(f"{statistics.geometric_mean(found):28.2f}" for found in ratios))


if __name__ == "__main__":
    main()
