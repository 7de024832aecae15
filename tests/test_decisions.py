"""Influence diagrams, against the enumeration of strategies and closed forms."""

import math
import warnings
from itertools import islice, product

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio import edits
from pgmstudio.engine import service
from pgmstudio.engine.decisions.diagram import EarlyEvidence
from pgmstudio.engine.decisions.information import NotYetKnown, information_values, value_of_information
from pgmstudio.engine.decisions.order import AmbiguousOrder
from pgmstudio.engine.decisions.solution import solve
from pgmstudio.graph.decisions import Agenda
from pgmstudio.model.errors import InvalidQuery, NoExactAnswer
from pgmstudio.model.focus import Focus
from tests.decision_models import decision, fence_model, random_diagram, utility
from tests.support import SHARED, needs_corpus


def worlds(model, evidence):
    """Every combination of states, with its weight but for the open decisions, and its total utility."""
    states = model.variables.states
    grid = dict(zip(states, np.indices([len(each) for each in states.values()]).reshape(len(states), -1), strict=True))
    weight, total = 1.0, 0.0
    for name, variable in model.variables.items():
        rows = model.variables.site(name).rows_of(grid)
        finding = evidence.get(name)
        if variable.role == "utility":
            total = total + variable.distribution.rows[rows, 0]
        elif variable.role == "random":
            weight = weight * variable.distribution.rows[rows, grid[name]]
        if isinstance(finding, pgm.Likelihood):
            weight = weight * np.array(finding.weights)[grid[name]]
        elif finding is not None:
            weight = weight * (grid[name] == states[name].index(finding))
    return grid, *np.broadcast_arrays(weight, total, next(iter(grid.values())))[:2]


def best_strategy(model, order, evidence):
    """The best value over all policies of all but the last decision, which answers each in the best way."""
    grid, weight, total = worlds(model, evidence)
    known, situations = [], {}
    for name in order:
        known = list(dict.fromkeys([*known, *model.variables[name].parents]))
        cells = np.unique(
            np.array([np.zeros(len(weight)), *(grid[each] for each in known)]), axis=1, return_inverse=True
        )
        situations[name], known = cells[1].ravel(), [*known, name]
    *early, last = [name for name in order if name not in evidence]
    sizes = {name: len(model.variables[name].states) for name in order}
    if math.prod(sizes[name] ** (int(situations[name].max()) + 1) for name in early) > 300:
        return None
    best = -math.inf
    for policies in product(*(product(range(sizes[name]), repeat=situations[name].max() + 1) for name in early)):
        kept = weight
        for name, policy in zip(early, policies, strict=True):
            kept = kept * (np.array(policy)[situations[name]] == grid[name])
        gains = np.bincount(situations[last] * sizes[last] + grid[last], kept * total).reshape(-1, sizes[last])
        best = max(best, gains.max(axis=1).sum() * sizes[last] / kept.sum())
    return best


def followed(model, solution, evidence):
    grid, weight, total = worlds(model, evidence)
    for name, policy in solution.policies.items():
        weight = weight * (policy.choices[solution.model.variables.site(name).rows_of(grid)] == grid[name])
    return weight / weight.sum(), total


@pytest.mark.parametrize("batch", range(3))
def test_policies_are_as_good_as_the_best_of_all_strategies(batch):
    compared = 0
    for seed in range(40 * batch, 40 * batch + 40):
        model, evidence = random_diagram(seed)
        values = [best_strategy(model, order, evidence) for order in islice(Agenda(model.variables).orders(), 6)]
        if None in values:
            continue
        compared += 1
        if max(values) - min(values) > 1e-9:
            with pytest.raises(AmbiguousOrder):
                solve(model, evidence)
            continue
        solution = solve(model, evidence)
        weight, total = followed(model, solution, evidence)
        assert [solution.expected_utility, weight @ total] == pytest.approx([values[0]] * 2, abs=1e-9), seed
        outcome = solution.outcome
        assert outcome.probabilities == pytest.approx([weight[np.isclose(total, v)].sum() for v in outcome.values])
        name = solution.order[seed % len(solution.order)]
        for option, value in solution.options[name].items():
            if not Agenda(model.variables).unordered:
                assert value == pytest.approx(solve(model, {**evidence, name: option}).expected_utility, abs=1e-9)
    assert compared > 25


def test_information_is_worth_what_an_arrow_adds_to_the_best_strategy():
    gains = []
    for seed in range(120):
        model, evidence = random_diagram(seed)
        agenda, node = Agenda(model.variables), next(name for name in model.variables if name[0] == "c")
        name = next(each for each in agenda.order if each not in evidence)
        if not agenda.unordered and name not in agenda.dag.with_ancestors([node]) and node not in agenda.known(name):
            values = [best_strategy(m, agenda.order, evidence) for m in (model, edits.add_arrow(model, node, name))]
            if None not in values:
                gains.append(values[1] - values[0])
                assert value_of_information(model, node, name, evidence).value == pytest.approx(gains[-1], abs=1e-9)
    assert max(gains) > 0.5


def test_the_fence():
    solution = solve(model := fence_model())
    assert solution.options["Fence"] == pytest.approx({"yes": -34.890, "no": -38.3032}, abs=1e-9)
    assert solution.policies["Fence"][()] == "yes"
    assert solution.outcome.values.tolist() == [-105, -5]
    assert pgm.infer(solution.model)["Grazing"]["yes"] == 0
    assert value_of_information(model, "Drought").value == pytest.approx(0.269, abs=5e-4)
    with pytest.raises(pgm.MissingNumbers):
        pgm.infer(model)
    with pytest.raises(NotYetKnown, match="Grazing depends on Fence"):
        value_of_information(model, "Grazing", "Fence")
    ranked = information_values(solution)
    assert ranked[0].node == "Drought" and ranked[-1].value is None and "depends on Fence" in ranked[-1].note


def umbrella(*known):
    model = pgm.Model().add("Rain", table=[0.3, 0.7]).add("Tuesday", table=[0.5, 0.5])
    model = model.add("Forecast", ["wet", "dry", "snow"], parents=["Rain"], table=[[0.8, 0.2, 0], [0.1, 0.9, 0]])
    return utility(decision(model, "Take", known), "Comfort", ["Rain", "Take"], pgm.amounts([-1, -10, -1, 0]))


def test_a_policy_has_only_its_requisite_parents_and_marks_its_rows():
    policy = solve(umbrella("Tuesday", "Forecast")).policies["Take"]
    assert policy.parents == ("Forecast",) and (policy["wet"], policy[{"Forecast": "dry"}]) == ("yes", "no")
    frame = policy.to_frame()
    assert list(frame["Note"]) == ["", "", "impossible"] and list(frame["Probability"]) == pytest.approx(
        [0.31, 0.69, 0]
    )
    assert "impossible" in repr(policy)
    model = decision(decision(pgm.Model(), "A"), "B", ["A"])
    rows = solve(utility(model, "U", ["A", "B"], pgm.amounts([0.1 + 0.2, 0.3, 0, -1]))).policies["B"]
    assert [(row.best, row.note) for row in rows] == [(("yes", "no"), "tie"), (("yes",), "not reached")]


def test_imperfect_information_by_a_node_an_accuracy_or_likelihoods():
    model = umbrella()
    assert value_of_information(model, "Rain").value == pytest.approx(0.7)
    by_node = value_of_information(model, "Forecast", "Take").value
    assert by_node == pytest.approx(1 - 0.31 - 0.6)
    assert value_of_information(model, "Rain", accuracy=[0.8, 0.9]).value == pytest.approx(by_node)
    assert value_of_information(model, "Rain", likelihoods=[[0.8, 0.2, 0], [0.1, 0.9, 0]]).value == pytest.approx(
        by_node
    )
    assert value_of_information(model, "Rain", accuracy=0.5).value == value_of_information(model, "Tuesday").value == 0
    for bad in ({"accuracy": 80}, {"accuracy": "x"}, {"likelihoods": [[1, 1], [0, 1]]}, {"decision": "Rain"}):
        with pytest.raises(InvalidQuery):
            value_of_information(model, "Rain", **bad)


def test_findings_are_known_at_every_decision_unless_they_come_after_one():
    solution = solve(umbrella(), {"Forecast": "dry"})
    assert solution.expected_utility == pytest.approx(-0.6 / 0.69) and "Forecast counts as known" in solution.notes[0]
    assert solve(umbrella(), {"Rain": pgm.FixedProbability([0.05, 0.95])}).expected_utility == pytest.approx(-0.5)
    with pytest.raises(pgm.ImpossibleEvidence, match="snow"):
        solve(umbrella(), {"Forecast": "snow", "Rain": "no"})
    with pytest.raises(EarlyEvidence, match="Choose an option for Fence"):
        solve(fence_model(), {"Survey": "positive"})
    assert solve(fence_model(), {"Survey": "positive", "Fence": "no"}).expected_utility == pytest.approx(-84.069, 1e-5)
    assert solve(fence_model(), {"Grazing": pgm.Intervention("no")}).policies["Fence"][()] == "no"


def test_an_order_that_matters_is_explained_and_an_arrow_settles_it():
    model = decision(umbrella(), "Look", ["Rain"])
    with pytest.raises(AmbiguousOrder, match=r"sees Rain.*-1 with Take first, and -0.3 with Look first") as caught:
        solve(model)
    assert solve(edits.order_decisions(model, caught.value.nodes)).expected_utility == pytest.approx(-1)
    assert solve(edits.order_decisions(model, ["Look", "Take"])).expected_utility == pytest.approx(-0.3)
    assert solve(decision(umbrella(), "Look", ["Tuesday"])).expected_utility == pytest.approx(-1)


def test_utilities_are_added_weighted_or_put_through_a_formula():
    model = utility(umbrella(), "Load", ["Take"], pgm.amounts([-2, 0]))
    assert solve(model).options["Take"] == pytest.approx({"yes": -3, "no": -3})
    weighted = utility(model, "All", ["Comfort", "Load"], pgm.amounts(1, [2, 0.5]))
    assert solve(weighted).options["Take"] == pytest.approx({"yes": -2, "no": -5})
    averse = solve(utility(model, "All", [], pgm.formula("-exp(-(Comfort + Load) / 5)")))
    assert averse.options["Take"] == pytest.approx({"yes": -math.exp(0.6), "no": -0.3 * math.exp(2) - 0.7})


def test_continuous_nodes_that_feed_utilities():
    model = decision(pgm.Model().add("Boom", table=[0.4, 0.6]), "Invest")
    model = model.add("Price", parents=["Boom"], distribution=pgm.gaussian([12, 8], sd=2))
    model = model.add("Quote", parents=["Price"], distribution=pgm.gaussian(0, [1], sd=2))
    linear = utility(model, "Gain", [], pgm.formula("if(Invest, 3 * Price - 27, 0)"))
    solution = solve(linear)
    assert solution.options["Invest"] == pytest.approx({"yes": 1.8, "no": 0})
    assert solution.outcome.exact and solution.outcome.variance == pytest.approx(9 * (4 + 16 * 0.24))
    boom = 0.4 * math.exp(-25 / 16) / (0.4 * math.exp(-25 / 16) + 0.6 * math.exp(-1 / 16))
    assert solve(linear, {"Quote": 7}).options["Invest"]["yes"] == pytest.approx(3 * (7.5 + 2 * boom) - 27)
    skewed = edits.set_distribution(linear, "Price", pgm.family("gamma", shape="if(Boom, 20, 5)", rate=1))
    assert solve(skewed).expected_utility == pytest.approx(6)
    with pytest.raises(NoExactAnswer, match="not linear in Price"):
        solve(utility(model, "Gain", [], pgm.formula("Invest * max(Price - 9, 0)")))
    with pytest.raises(NoExactAnswer, match="Quote is continuous and known"):
        solve(edits.add_arrow(linear, "Quote", "Invest"))


def test_a_noisy_or_of_many_causes_and_a_sum_of_many_utilities():
    model = decision(pgm.Model(), "Act")
    for at in range(30):
        model = model.add(f"c{at}", parents=["Act"], table=[[0.01, 0.99], [0.1, 0.9]])
    causes = list(model.variables)[1:]
    harm = utility(
        model.add("E", distribution=pgm.noisy_or(dict.fromkeys(causes, 0.5))), "U", ["E"], pgm.amounts([-1, 0])
    )
    assert solve(harm).options["Act"] == pytest.approx({"yes": 0.995**30 - 1, "no": 0.95**30 - 1})
    for name in causes:
        model = utility(model, f"u{name}", [name], pgm.amounts([1, 0]))
    binomial = [math.comb(30, k) * 0.1**k * 0.9 ** (30 - k) for k in range(31)]
    assert solve(model).expected_utility == pytest.approx(3)
    assert solve(model).outcome.probabilities == pytest.approx(binomial, rel=1e-9, abs=0)


def test_rare_situations_and_huge_losses_keep_their_digits():
    model = pgm.Model().add("X", table=[0.5, 0.5])
    for name in "AB":
        model = model.add(name, parents=["X"], table=[[2e-200, 1], [1e-200, 1]])
    model = utility(decision(model, "D", ["A", "B"]), "U", ["X", "D"], pgm.amounts([1, 0, -3, 0]))
    assert solve(model).policies["D"].values[0] == pytest.approx([0.2, 0])
    model = decision(pgm.Model().add("X", table=[1e-30, 1]), "D")
    options = solve(utility(model, "U", ["X", "D"], pgm.amounts([-1e20, -1e20, 1, 2]))).options["D"]
    assert options == pytest.approx({"yes": 1 - 1e-10, "no": 2 - 1e-10}, rel=1e-14)


def test_decisions_in_time_follow_the_slices():
    model = pgm.Model().add(
        "Rain", in_time=True, parents=["Rain[t-1]"], table=[[0.9, 0.1], [0.2, 0.8]], initial=[0.5, 0.5]
    )
    model = edits.set_role(model.add("Take", in_time=True, parents=["Rain"]), "Take", "decision")
    model = model.add("U", in_time=True, parents=["Rain", "Take"], distribution=pgm.amounts([-1, -10, -1, 0]))
    solution = solve(edits.set_role(model, "U", "utility"), steps=40)
    assert solution.expected_utility == pytest.approx(-sum(2 / 3 - 0.7**t / 6 for t in range(40)))
    assert solution.policies["Take[39]"].parents == ("Rain[39]",)


def test_decisions_in_a_plate_need_no_order_while_each_minds_its_own():
    model = edits.add_plate(umbrella("Forecast"), "Town", 12, ["Rain", "Forecast", "Take", "Comfort"])
    solution = solve(model)
    assert solution.expected_utility == pytest.approx(-0.91 * 12)
    assert solution.policies["Take[7]"].parents == ("Forecast[7]",)
    with pytest.raises(AmbiguousOrder):
        solve(edits.add_plate(umbrella("Forecast"), "Town", 12, ["Forecast", "Take", "Comfort"]))


def test_the_bars_are_those_under_the_best_policies():
    shown = service.beliefs(umbrella("Forecast"), None, Focus(), False)
    assert shown["Take"] == pytest.approx([0.31, 0.69]) and [each.text for each in shown.options("Take")] == [
        "☆ -1",
        "-3",
    ]
    assert shown.summaries["Comfort"].edges[::45] == [-10, 0]


def test_what_cannot_be_solved_says_why():
    model = pgm.Model().add("X")
    for at in range(50):
        model = model.add(f"s{at}", parents=["X"], table=[[0.7, 0.3], [0.4, 0.6]])
    wide = utility(decision(decision(model, "D0"), "D", ["D0"]), "U", ["X", "D"], pgm.amounts([1, 0, 0, 1]))
    for at in range(50):
        wide = edits.add_arrow(wide, f"s{at}", "D")
    with pytest.raises(pgm.TooLarge):
        solve(wide)
    with pytest.raises(InvalidQuery, match="no utility"):
        solve(model)
    with pytest.raises(pgm.MissingNumbers, match="Rain"):
        solve(edits.set_table(umbrella(), "Rain", [0.3, 0.3]))


@needs_corpus
@pytest.mark.parametrize(
    ("name", "expected"),
    [("xmlbif/agrumery__OilWildcatter.xml", 22.5), ("net/gisodal__oil_wildcatter.net", 22.5)]
    + [(name, None) for name in ("net/gisodal__poker_subnet.net", "xdsl/Simo93-rgb__problema_1.xdsl")],
)
def test_other_programs_diagrams(name, expected):
    with warnings.catch_warnings(action="ignore"):
        solution = solve(pgm.load(SHARED / "corpus" / name))
    assert solution.expected_utility == pytest.approx(solution.outcome.mean if expected is None else expected)
